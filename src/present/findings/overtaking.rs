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
use crate::present::names::{COURSE_KERNEL, opening, tracer_of};
use crate::present::onset::noticeable;
use crate::results::column::Column;
use crate::results::columns::{DEVICE, FAULT_RATE, LOOP, QUERY, TIME, TRACER, TRIANGLES};
use crate::results::grouping::key;
use crate::tracer::loops::Loop;

const SAID: [Column; 2] = [LOOP, TRIANGLES];

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let (shown, _) = divided(measured);
    let (race, others) = shown.split_first()?;
    let conditions = Conditions::of(race.ours[0], &SAID);
    let rival = opening(rival(race));
    let ours = tracer_of(race.ours[0]);
    let (claim, advice) = match race.break_even(TIME)? {
        BreakEven::Between { below, .. }
            if race
                .too_close(TIME)
                .is_some_and(|[least, _]| least <= below) =>
        {
            (
                format!("{rival} takes over as the scene grows."),
                "Where it is too close to call, the loop is enough.".into(),
            )
        }
        BreakEven::Between { below, .. } => (
            format!("{rival} takes over as the scene grows."),
            format!("Up to {}, the loop is enough.", counted(below, "triangle")),
        ),
        BreakEven::Always { .. } => (
            format!("{rival} beats {ours}."),
            "Try fewer triangles to find where the loop is enough.".into(),
        ),
        BreakEven::Never { .. } => (
            format!("{rival} does not beat {ours} yet."),
            "Try more triangles to find where it does.".into(),
        ),
    };
    let sentences = [
        Some(line(race, &conditions, true)?),
        growth(race),
        Some(caveat(race).unwrap_or(advice)),
    ];
    let more = others
        .iter()
        .filter_map(|race| with_caveat(race, &conditions))
        .collect();
    let sentences = sentences.into_iter().flatten().collect();
    Some(Draft {
        sentences,
        more,
        ..Draft::new(Topic::BreakEven, claim, conditions)
    })
}

pub fn details(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let (_, rest) = divided(measured);
    rest.iter()
        .filter_map(|race| with_caveat(race, conditions))
        .collect()
}

/// The races at the task with the most rays, led by `tuned` with the course's test, and then all others.
fn divided<'a>(measured: &MeasuredRows<'a>) -> (Vec<Race<'a>>, Vec<Race<'a>>) {
    let mut all = races(&measured.rows);
    // Another sweep's loop may have the same task by chance, on another device.
    let is_planned = |race: &Race| {
        race.theirs
            .iter()
            .any(|row| row.sweep == race.ours[0].sweep)
    };
    if all.iter().any(is_planned) {
        all.retain(is_planned);
    }
    if !measured.varying.contains(&TRIANGLES) {
        keep_one_task_each(&mut all);
    }
    all.sort_by_key(|race| {
        let ours = race.ours[0];
        let is_elsewhere = race.theirs[0].is_drivers() && race.theirs[0].device != ours.device;
        (
            std::cmp::Reverse(ours.ray_count),
            is_elsewhere,
            ours.kernel != COURSE_KERNEL,
            ours.schedule != Loop::Tuned,
        )
    });
    let task = all.first().map(|race| race.ours[0]);
    all.into_iter()
        .partition(|race| task.is_some_and(|task| is_same_task(task, race.ours[0])))
}

/// With one triangle count there is no crossing, and a line for each scale would bury the rest. The
/// task that stays is the first at which both find their hits, since to reject early is fast.
fn keep_one_task_each(races: &mut Vec<Race>) {
    races.sort_by_key(|race| !(is_sound(race.theirs[0]) && is_sound(race.ours[0])));
    let mut kept = BTreeMap::new();
    races.retain(|race| {
        let theirs = race.theirs[0];
        *kept
            .entry(key(theirs, &[TRACER, DEVICE, QUERY]))
            .or_insert(theirs.row)
            == theirs.row
    });
}

fn rival(race: &Race) -> String {
    let theirs = race.theirs[0];
    match theirs.is_drivers() && theirs.device != race.ours[0].device {
        true => format!("{} on {}", tracer_of(theirs), theirs.device),
        false => tracer_of(theirs),
    }
}

fn line(race: &Race, conditions: &Conditions, with_bounds: bool) -> Option<String> {
    let ours = race.ours[0];
    Some(format!(
        "Against {}{}, {} is {}.",
        tracer_of(ours),
        conditions.aside(ours, &SAID),
        rival(race),
        outcome(race, with_bounds)?
    ))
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
        Some(if times < 100.0 {
            short(times)
        } else {
            count(times as u64)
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
    let worst = noticeable(&race.theirs, FAULT_RATE)?;
    Some(format!(
        "But up to {} of its answers are faults.",
        Typed.percent(worst)
    ))
}

fn outcome(race: &Race, with_bounds: bool) -> Option<String> {
    let times = [TIME, with_build(&race.theirs)];
    let [doubt, built_doubt] = times.map(|time| {
        race.too_close(time)
            .map_or(String::new(), |[least, most]| match least == most {
                true => format!(" (too close to call at {})", count(least)),
                false => format!(
                    " (too close to call from {} to {})",
                    count(least),
                    count(most)
                ),
            })
    });
    let first = in_words(&race.break_even(TIME)?, with_bounds && doubt.is_empty());
    let built = race.break_even(times[1]).map(|built| {
        let words = in_words(&built, false);
        let doubt = if built_doubt == doubt {
            ""
        } else {
            &built_doubt
        };
        match words.strip_prefix("faster from") {
            _ if first.starts_with(&words) => format!(", also if its build counts{doubt}"),
            Some(from) => format!(
                ", or from{} if its build counts{doubt}",
                from.replacen(" triangles", "", 1)
            ),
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
            format!(
                "faster from about {estimate}{}",
                if with_bounds { &bounds } else { "" }
            )
        }
    }
}
