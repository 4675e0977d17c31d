//! The triangle count from which a user's tracer beats the exhaustive loop.

use super::{MeasuredRows, abridged};
use crate::base::numbers::{count, counted, round};
use crate::results::column::Column;
use crate::results::columns::{DEVICE, KERNEL, LOOP, TIME, TIME_WITH_BUILD, TRIANGLES};
use crate::results::grouping::{TRACER_AXES, axes_except, group};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

pub fn lines(measured: &MeasuredRows) -> Vec<String> {
    let timed: Vec<&Row> = measured
        .rows
        .iter()
        .copied()
        .filter(|row| row.time_ms.is_some())
        .collect();
    let mut lines = Vec::new();
    for same_task in group(
        &timed,
        &axes_except(&[&TRACER_AXES[..], &[TRIANGLES]].concat()),
    ) {
        let (theirs, mut ours): (Vec<&Row>, Vec<&Row>) =
            same_task.iter().partition(|row| row.is_external());
        ours.retain(|row| !row.screens());
        ours.sort_by_key(|row| !row.runs_in(Loop::Tuned));
        for tracer in group(&theirs, &[DEVICE]) {
            for device in group(&ours, &[DEVICE]) {
                lines.extend(line(measured, &tracer, &group(&device, &TRACER_AXES)[0]));
            }
        }
    }
    abridged(lines)
}

fn line(measured: &MeasuredRows, theirs: &[&Row], ours: &[&Row]) -> Option<String> {
    let verdict = |time: Column| {
        let ratio = |their: &&Row| {
            let our = ours.iter().find(|our| our.triangles == their.triangles)?;
            Some((their.triangles, time.number(their)? / time.number(our)?))
        };
        let mut ratios: Vec<(u64, f64)> = theirs.iter().filter_map(ratio).collect();
        ratios.sort_by_key(|point| point.0);
        crossing(&ratios)
    };
    let with_build =
        verdict(TIME_WITH_BUILD).map(|with| format!("; with build time, it is {with}"));
    Some(format!(
        "Against the {} loop on {} ({}, {}), {} is {}{}.",
        ours[0].schedule,
        ours[0].device,
        measured.setting(ours[0], &[DEVICE, LOOP, KERNEL, TRIANGLES]),
        counted(ours[0].ray_count, "ray"),
        theirs[0].device,
        verdict(TIME)?,
        with_build.unwrap_or_default(),
    ))
}

/// Where the ratio of the times falls under 1 for good, interpolated on log scales.
fn crossing(ratios: &[(u64, f64)]) -> Option<String> {
    let first = ratios.first()?.0;
    let last = ratios.last()?.0;
    let range = match first == last {
        true => format!("at {}", counted(first, "triangle")),
        false => format!(
            "at every count from {} to {} triangles",
            count(first),
            count(last)
        ),
    };
    let Some(behind) = ratios.iter().rposition(|point| point.1 >= 1.0) else {
        return Some(format!("faster {range}"));
    };
    let Some(&[(below, slower), (above, faster)]) = ratios.get(behind..behind + 2) else {
        return Some(format!(
            "not ahead at {}, the most tried",
            counted(last, "triangle")
        ));
    };
    let along = slower.ln() / (slower.ln() - faster.ln());
    let estimate = below as f64 * (above as f64 / below as f64).powf(along);
    let estimate = (round(estimate, 2).round() as u64).clamp(below, above);
    Some(format!(
        "faster from about {} (between {} and {})",
        counted(estimate, "triangle"),
        count(below),
        count(above)
    ))
}
