//! The triangle count from which another tracer beats the exhaustive loops.

use std::collections::BTreeMap;

use super::losses::noticeable;
use super::speed::is_sound;
use super::{MeasuredRows, abridged};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted};
use crate::present::break_even::{BreakEven, Race, races, rounded, with_build};
use crate::results::columns::{DEVICE, FAULT_RATE, KERNEL, LOOP, QUERY, TIME, TRACER, TRIANGLES};
use crate::results::grouping::{axes_except, key};
use crate::tracer::loops::Loop;

/// A line for each task, other tracer and device: against `tuned`, and then our other loops.
pub fn lines(measured: &MeasuredRows) -> Vec<String> {
    let all_but_loop = axes_except(&[LOOP, TRIANGLES]);
    let mut lines = Vec::new();
    let mut all = races(&measured.rows);
    if !measured.varying.contains(&TRIANGLES) {
        keep_one_task_each(&mut all);
    }
    for of_tracer in all.chunk_by(|a, b| a.theirs[0].row == b.theirs[0].row) {
        let mut left = Vec::from_iter(of_tracer);
        left.sort_by_key(|race| !race.ours[0].runs_in(Loop::Tuned));
        while let Some(&first) = left.first() {
            let is_alike = |race: &&Race| {
                key(race.ours[0], &all_but_loop) == key(first.ours[0], &all_but_loop)
            };
            let other_loops = left[1..].iter().copied().filter(is_alike).filter_map(aside);
            lines.extend(line(measured, first).map(|line| line + &String::from_iter(other_loops)));
            // `exact` answers another question than the rest, so it has a line of its own.
            let kind = |race: &Race| {
                (
                    race.ours[0].device.clone(),
                    race.ours[0].exact_pairs.is_some(),
                )
            };
            left.retain(|race| kind(race) != kind(first));
        }
    }
    abridged(lines)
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

fn line(measured: &MeasuredRows, race: &Race) -> Option<String> {
    let [ours, theirs] = [race.ours[0], race.theirs[0]];
    let rival = match theirs.is_users() {
        true => theirs.device.clone(),
        false if theirs.device == ours.device => "the driver's tree".into(),
        false => format!("the driver's tree on {}", theirs.device),
    };
    Some(format!(
        "Against the {} loop{} on {} ({}, {}), {rival} is {}.{}",
        ours.schedule,
        ours.exact_pairs.map_or("", |_| " with the exact kernel"),
        ours.device,
        measured.setting(ours, &[DEVICE, LOOP, KERNEL, TRIANGLES]),
        counted(ours.ray_count, "ray"),
        outcome(race, true)?,
        caveat(race).unwrap_or_default(),
    ))
}

/// To skip work is fast.
fn caveat(race: &Race) -> Option<String> {
    let worst = noticeable(&race.theirs, FAULT_RATE)?;
    Some(format!(
        " But up to {} of its answers are faults.",
        Typed.percent(worst)
    ))
}

fn aside(race: &Race) -> Option<String> {
    let schedule = &race.ours[0].schedule;
    Some(format!(
        " Against {schedule} it is {}.",
        outcome(race, false)?
    ))
}

fn outcome(race: &Race, with_bounds: bool) -> Option<String> {
    let by = |time| {
        let doubt = race
            .too_close(time)
            .map(|[least, most]| match least == most {
                true => format!(" (too close to call at {})", count(least)),
                false => format!(
                    " (too close to call from {} to {})",
                    count(least),
                    count(most)
                ),
            });
        let words = in_words(&race.break_even(time)?, with_bounds && doubt.is_none());
        Some(words + &doubt.unwrap_or_default())
    };
    let built = by(with_build(&race.theirs)).map(|with| format!("; with build time, it is {with}"));
    Some(by(TIME)? + &built.unwrap_or_default())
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
