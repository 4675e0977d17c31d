//! The triangle count from which another tracer beats the exhaustive loops.

use std::collections::BTreeMap;

use super::conditions::Conditions;
use super::phrases::is_same_task;
use super::speed::is_sound;
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, round, short};
use crate::plan::outline::Topic;
use crate::present::break_even::{BreakEven, Race, races, rounded, with_build};
use crate::present::charts::Selection;
use crate::present::names::{COURSE_KERNEL, opening, test_of, tracer_of};
use crate::present::onset::noticeable;
use crate::results::column::Column;
use crate::results::columns::{
    DEVICE, FAULT_RATE, FRAME_TIME, KERNEL, LOOP, QUERY, TIME, TRACER, TRIANGLES,
};
use crate::results::grouping::{AXES, Rows, key};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

const SAID: [Column; 2] = [LOOP, TRIANGLES];

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let (shown, _) = divided(measured);
    let (race, others) = shown.split_first()?;
    let conditions = Conditions::of(race.ours[0], &SAID);
    let rival = opening(rival(race));
    let ours = tracer_of(race.ours[0]);
    let (claim, advice) = match race.break_even(TIME)? {
        BreakEven::Between { below, .. } => {
            let enough = match race.too_close(TIME) {
                Some([least, _]) if least <= below => "Where it is too close to call".into(),
                _ => format!("Up to {}", counted(below, "triangle")),
            };
            (
                format!("{rival} takes over as the scene grows."),
                format!("{enough}, the loop is enough."),
            )
        }
        BreakEven::Always { .. } => (
            format!("{rival} beats {ours}."),
            "Try fewer triangles to find where the loop is enough.".into(),
        ),
        BreakEven::Never { .. } => (
            format!("{rival} does not beat {ours} yet."),
            "Try more triangles to find where it does.".into(),
        ),
    };
    let mut sentences = vec![line(race, &conditions, true)?];
    sentences.extend(growth(race));
    sentences.push(caveat(race).unwrap_or(advice));
    let more = Vec::from_iter(
        others
            .iter()
            .filter_map(|race| with_caveat(race, &conditions)),
    );
    Some(Draft::new(Topic::BreakEven, &claim, sentences, conditions).with_more(more))
}

/// For a chart of time against triangles.
pub fn title(chart: &Selection) -> Option<String> {
    let time = *chart.request.raced_times().first()?;
    let races = races(&chart.rows);
    let race = races
        .iter()
        .min_by_key(|race| (chart.is_subdued(race.ours[0]), precedence(race)))?;
    let our_rows = chart.rows.such_that(Row::is_exhaustive);
    let mut said = Vec::from(SAID);
    said.extend(AXES.iter().filter(|axis| !axis.varies(&our_rows)));
    let mut setting = chart.setting(race.ours[0], &said);
    if race.ours[0].kernel != COURSE_KERNEL && said.contains(&KERNEL) {
        setting = format!(" with {}{setting}", test_of(race.ours[0]));
    }
    let mut outcome = in_words(&race.break_even(time)?, false);
    if ![TIME, FRAME_TIME].contains(&time) {
        outcome += ", counting its build";
    }
    Some(against(race, &setting, &outcome))
}

pub fn details(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let (_, rest) = divided(measured);
    Vec::from_iter(rest.iter().filter_map(|race| with_caveat(race, conditions)))
}

/// The races at the task with the most rays, led by `tuned` with the course's test, and then all others.
fn divided<'a>(measured: &MeasuredRows<'a>) -> (Vec<Race<'a>>, Vec<Race<'a>>) {
    let mut all = races(&measured.rows);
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
    let is_unusual = [
        is_elsewhere(race),
        ours.kernel != COURSE_KERNEL,
        ours.schedule != Loop::Tuned,
    ];
    (std::cmp::Reverse(ours.ray_count), is_unusual)
}

/// Whether the driver's tree ran on another device than our loop.
fn is_elsewhere(race: &Race) -> bool {
    race.theirs[0].is_drivers() && race.theirs[0].device != race.ours[0].device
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

fn rival(race: &Race) -> String {
    let theirs = race.theirs[0];
    match is_elsewhere(race) {
        true => format!("{} on {}", tracer_of(theirs), theirs.device),
        false => tracer_of(theirs),
    }
}

fn against(race: &Race, setting: &str, outcome: &str) -> String {
    let ours = tracer_of(race.ours[0]);
    format!("Against {ours}{setting}, {} is {outcome}", rival(race))
}

fn line(race: &Race, conditions: &Conditions, with_bounds: bool) -> Option<String> {
    let aside = conditions.aside(race.ours[0], &SAID);
    Some(against(race, &aside, &outcome(race, with_bounds)?) + ".")
}

fn with_caveat(race: &Race, conditions: &Conditions) -> Option<String> {
    let caveat = caveat(race).map(|caveat| format!(" {caveat}"));
    Some(line(race, conditions, false)? + &caveat.unwrap_or_default())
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
        counted(last[0].triangles, "triangle"),
        ratio(1)?,
        rival(race),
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
            ..
        } => {
            let estimate = counted(rounded(triangles, [below, above]), "triangle");
            let bounds = format!(" (between {} and {})", count(below), count(above));
            let bounds = if with_bounds { &bounds } else { "" };
            format!("faster from about {estimate}{bounds}")
        }
    }
}
