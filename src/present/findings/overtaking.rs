//! How much faster another tracer is than the exhaustive loops, and from how many triangles on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::{Itertools, chain};

use super::chart::led_by;
use super::conditions::Conditions;
use super::factor::Factor;
use super::phrases::is_same_task;
use super::speed::is_sound;
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, round, short};
use crate::plan::outline::Topic;
use crate::present::break_even::{BreakEven, Race, races, rounded, with_build};
use crate::present::charts::Selection;
use crate::present::names::{COURSE_KERNEL, test_of, tracer_of};
use crate::present::onset::noticeable;
use crate::results::column::{Column, Content};
use crate::results::columns::{
    DEVICE, FAULT_RATE, FRAME_TIME, KERNEL, LOOP, QUERY, RAYS_PER_SECOND, TIME, TRACER, TRIANGLES,
};
use crate::results::grouping::{AXES, Rows, agree, axes_except, key};
use crate::results::row::Row;
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::loops::Loop;

const SAID: [Column; 2] = [LOOP, TRIANGLES];

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let (shown, _) = divided(measured);
    let Some((race, others)) = shown.split_first() else {
        return without_factor(measured);
    };
    let factor = Factor::of(race, TIME)?;
    let conditions = Conditions::of(factor.ours, &SAID);
    let at = factor.ours.size();
    let claim = format!("At {at}, {}.", factor.claim(&factor.bounds()));
    let mut sentences = limits(measured, &factor);
    sentences.push(format!(
        "The loop has no tree, and uses {}.",
        test_of(factor.ours)
    ));
    sentences.extend(factor.payback());
    sentences.extend(crossing(race, &conditions.aside(race.ours[0], &SAID), true));
    sentences.extend(growth(race));
    sentences.extend(caveat(race).or_else(|| advice(race)));
    let line = |other| line(measured, other, &conditions, Some(&factor));
    let more = Vec::from_iter(others.iter().filter_map(line));
    Some(Draft::new(Topic::BreakEven, &claim, sentences, conditions).with_more(more))
}

/// For a tracer that was timed beside our loop, but whose times were refused.
fn without_factor<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let ours = measured
        .iter()
        .find(|row| row.is_exhaustive() && row.time_ms.is_some())?;
    let theirs = measured.iter().find(|row| row.has_refused_time())?;
    let claim = format!(
        "How much faster {} is than {} is not known, because its times cannot be true.",
        tracer_of(theirs),
        tracer_of(ours)
    );
    let sentences = vec!["The warnings say why. Its hits were still judged.".into()];
    Some(Draft::new(
        Topic::BreakEven,
        &claim,
        sentences,
        Conditions::of(ours, &SAID),
    ))
}

/// All that could make a factor mislead, beyond what its claim says.
fn limits(measured: &MeasuredRows, factor: &Factor) -> Vec<String> {
    let is_apart = measured.folder_of(factor.theirs) != measured.folder_of(factor.ours);
    let apart =
        is_apart.then(|| "The two are from different runs, perhaps on different machines.".into());
    chain!(factor.on_hardware(), apart, factor.caveats()).collect()
}

fn advice(race: &Race) -> Option<String> {
    Some(match race.break_even(TIME)? {
        BreakEven::Between {
            led_before: true, ..
        } => "With few triangles, the lead changes hands more than once.".into(),
        BreakEven::Between { below, .. } => match race.too_close(TIME) {
            Some([least, _]) if least <= below => {
                "Where it is too close to call, the loop is enough.".into()
            }
            _ => format!("Up to {}, the loop is enough.", counted(below, "triangle")),
        },
        BreakEven::Always { .. } => "Try fewer triangles to find where the loop is enough.".into(),
        BreakEven::Never { .. } => "Try more triangles to find where it is ahead.".into(),
    })
}

/// For a chart of time or of rays per second that has another tracer and one of our loops.
pub fn title(chart: &Selection) -> Option<String> {
    let time = match chart.request.measure {
        speed if speed == RAYS_PER_SECOND => TIME,
        time if matches!(time.content, Content::Timed(_)) => time,
        _ => return None,
    };
    let mut races = races(&chart.rows);
    let is_subdued = |race: &Race| [race.ours[0], race.theirs[0]].map(|row| chart.is_subdued(row));
    races.sort_by_key(|race| (is_subdued(race), precedence(race)));
    let (race, others) = races.split_first()?;
    let factor = Factor::of(race, time)?;
    let our_rows = chart.rows.such_that(Row::is_exhaustive);
    let mut said = Vec::from([LOOP, TRIANGLES, DEVICE]);
    said.extend(AXES.iter().filter(|axis| !axis.varies(&our_rows)));
    let mut setting = chart.setting(factor.ours, &said);
    if factor.ours.kernel != COURSE_KERNEL && said.contains(&KERNEL) {
        setting = format!(" with {}{setting}", test_of(factor.ours));
    }
    let (place, [rival, ours]) = factor.parties(|row| chart.tracer_name(row));
    let built = (![TIME, FRAME_TIME].contains(&time)).then(|| "counting its build".into());
    let lead = chain!(place, built).join(" and ");

    let overtaking = |race: &Race| match race.break_even(time)? {
        BreakEven::Between {
            below,
            above,
            triangles,
            led_before,
            ..
        } if chart.request.along == [TRIANGLES] => {
            let for_good = if led_before { "for good " } else { "" };
            Some(format!(
                "{for_good}at about {}",
                counted(rounded(triangles, [below, above]), "triangle")
            ))
        }
        _ => None,
    };
    let size = match race.heats().len() {
        1 => factor.ours.size(),
        _ => format!(
            "about {}",
            counted(round(factor.ours.triangles as f64, 2) as u64, "triangle")
        ),
    };
    let is_beside = |other: &&Race| {
        is_subdued(other) == is_subdued(race)
            && other.theirs[0].row == race.theirs[0].row
            && agree(
                other.ours[0],
                race.ours[0],
                &axes_except(&[LOOP, TRIANGLES]),
            )
    };
    let second = others.iter().filter(is_beside).exactly_one().ok();
    let second =
        second.and_then(|other| Some((chart.tracer_name(other.ours[0]), overtaking(other)?)));
    let predicate = factor.rough_predicate();
    let claim = match (overtaking(race), second) {
        (Some(first), Some((name, second))) => {
            format!("{rival} overtakes {ours}{setting} {first}, and {name} {second}")
        }
        (Some(first), None) if factor.is_faster() => {
            let times = predicate.trim_end_matches(" as");
            let size = size.trim_end_matches(" triangles");
            format!("{rival} overtakes {ours}{setting} {first}, and at {size} {times}")
        }
        _ => format!("at {size}, {rival} {predicate} {ours}{setting}"),
    };
    Some(led_by(&lead, &(claim + &factor.flaws())))
}

pub fn details(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let (_, rest) = divided(measured);
    Vec::from_iter(
        rest.iter()
            .filter_map(|race| line(measured, race, conditions, None)),
    )
}

/// The races at the task with the most rays, led by `tuned` with the course's test, and then all others.
fn divided<'a>(measured: &MeasuredRows<'a>) -> (Vec<Race<'a>>, Vec<Race<'a>>) {
    let mut all = races(&measured.rows);
    all.retain(|race| Factor::of(race, TIME).is_some());
    // Another sweep's loop may have the same task by chance, on another device.
    let is_planned = |race: &Race| race.theirs.any(|row| row.sweep == race.ours[0].sweep);
    if all.iter().any(is_planned) {
        all.retain(is_planned);
    }
    if !measured.varying.contains(&TRIANGLES) {
        keep_one_task_each(&mut all);
    }
    all.sort_by_key(precedence);
    let task = all.first().map(|race| race.ours[0]);
    all.into_iter()
        .partition(|race| task.is_some_and(|task| is_same_task(task, race.ours[0])))
}

fn precedence(race: &Race) -> impl Ord + use<> {
    let ours = race.ours[0];
    let factor = Factor::of(race, TIME);
    let is_unusual = [
        !factor.as_ref().is_some_and(Factor::is_like_for_like),
        ours.kernel != COURSE_KERNEL,
        ours.schedule != Loop::Tuned,
    ];
    // A user's own tracer is the news, and one of ours beside it only a yardstick.
    let is_ours = race.theirs[0].is_drivers() || race.theirs[0].tracer == CPU_TREE;
    let soundness = factor.as_ref().map(Factor::is_sound);
    (is_ours, Reverse((soundness, ours.ray_count)), is_unusual)
}

/// With one triangle count there is no crossing, and a line for each scale would bury the rest. The
/// task that stays is the first at which both find their hits, since to reject early is fast.
fn keep_one_task_each(races: &mut Vec<Race>) {
    races.sort_by_key(|race| !(is_sound(race.theirs[0]) && is_sound(race.ours[0])));
    let mut kept = BTreeMap::new();
    races.retain(|race| {
        let theirs = race.theirs[0];
        let rival = key(theirs, &[TRACER, DEVICE, QUERY]);
        *kept.entry(rival).or_insert(theirs.row) == theirs.row
    });
}

/// Where the lead changes hands, if several counts were tried.
fn crossing(race: &Race, aside: &str, with_bounds: bool) -> Option<String> {
    let [rival, ours] = [race.theirs[0], race.ours[0]].map(tracer_of);
    let outcome = outcome(race, with_bounds).filter(|_| race.heats().len() > 1)?;
    Some(format!("Against {ours}{aside}, {rival} is {outcome}."))
}

/// A further race. What the `lead` has said of the same tracer is not said again.
fn line(
    measured: &MeasuredRows,
    race: &Race,
    conditions: &Conditions,
    lead: Option<&Factor>,
) -> Option<String> {
    let factor = Factor::of(race, TIME)?;
    let aside = conditions.aside(factor.ours, &[LOOP, TRIANGLES, DEVICE]);
    let at = factor.ours.size();
    let claim = format!("At {at}{aside}, {}.", factor.claim(&factor.bounds()));
    let lead = lead.filter(|lead| lead.theirs.row == factor.theirs.row);
    let told = lead.map_or(Vec::new(), |lead| limits(measured, lead));
    let mut new = limits(measured, &factor);
    new.retain(|limit| !told.contains(limit));
    let payback = factor.payback().filter(|_| lead.is_none());
    let crossing = crossing(race, &aside, false);
    Some(chain!([claim], new, payback, crossing, caveat(race)).join(" "))
}

/// Why one overtakes the other: their times grow at different rates.
fn growth(race: &Race) -> Option<String> {
    let heats = race.heats();
    let [first, .., last] = heats[..] else {
        return None;
    };
    let ratio = |side: usize| {
        let times = round(last[side].time_ms? / first[side].time_ms?, 2);
        Some(match times < 100.0 {
            true => short(times),
            false => count(times as u64),
        })
    };
    Some(format!(
        "From {} to {}, the loop takes {} times as long, because it meets them all, and {} takes {} times as long.",
        count(first[0].triangles),
        last[0].size(),
        ratio(1)?,
        tracer_of(race.theirs[0]),
        ratio(0)?
    ))
}

/// To skip work is fast.
fn caveat(race: &Race) -> Option<String> {
    let worst = Typed.percent(noticeable(&race.theirs, FAULT_RATE)?);
    Some(format!("But up to {worst} of its answers are faults."))
}

fn outcome(race: &Race, with_bounds: bool) -> Option<String> {
    let times = [TIME, with_build(&race.theirs)];
    let [doubt, built_doubt] =
        times.map(
            |time| match race.too_close(time).map(|ends| ends.map(count)) {
                None => String::new(),
                Some([least, most]) if least == most => format!(" (too close to call at {least})"),
                Some([least, most]) => format!(" (too close to call from {least} to {most})"),
            },
        );
    let first = in_words(&race.break_even(TIME)?, with_bounds && doubt.is_empty());
    let built = race.break_even(times[1]).map(|built| {
        let words = in_words(&built, false);
        let doubt = Some(built_doubt)
            .filter(|new| *new != doubt)
            .unwrap_or_default();
        match words
            .replacen(" triangles", "", 1)
            .strip_prefix("faster from")
        {
            _ if first.starts_with(&words) => format!(", also if its build counts{doubt}"),
            Some(from) => format!(", or from{from} if its build counts{doubt}"),
            None => format!("; if its build counts, it is {words}{doubt}"),
        }
    });
    Some(first + &doubt + &built.unwrap_or_default())
}

fn in_words(break_even: &BreakEven, with_bounds: bool) -> String {
    match *break_even {
        BreakEven::Always { first, last } if first == last => {
            format!("faster at {}", counted(first, "triangle"))
        }
        BreakEven::Always { first, last } => format!(
            "faster at every count from {} to {} triangles",
            count(first),
            count(last)
        ),
        BreakEven::Never { last } => {
            format!("not ahead at {}, the most tried", counted(last, "triangle"))
        }
        BreakEven::Between {
            below,
            above,
            triangles,
            led_before,
            ..
        } => {
            let estimate = counted(rounded(triangles, [below, above]), "triangle");
            let bounds = format!(" (between {} and {})", count(below), count(above));
            let bounds = if with_bounds { &bounds } else { "" };
            let for_good = if led_before { " for good" } else { "" };
            format!("faster from about {estimate}{for_good}{bounds}")
        }
    }
}
