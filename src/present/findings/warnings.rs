//! Reasons to distrust the rows: doubtful times, rows without a measurement, and unfinished runs.

use itertools::Itertools;

use super::abridged;
use crate::base::numbers::{count, counted, duration};
use crate::results::columns::{DEVICE, STATUS, TRACER};
use crate::results::grouping::{Rows, group};
use crate::results::overlay::folder_names;
use crate::results::row::Row;
use crate::results::saved::Results;

pub fn lines(all: &[Row], results: &[Results]) -> Vec<String> {
    let measured = Vec::from_iter(all.iter().filter(|row| row.is_measured()));
    let mut lines = abridged(doubts(&measured, |warning| warning));
    let unweighted = measured.count(Row::lacks_weights);
    lines.extend((unweighted > 0).then(|| {
        let rows = counted(unweighted, "row");
        format!("In {rows}, no hit on a triangle has u and v, so the weights were not judged.")
    }));
    lines.extend(unmeasured(all));
    for (folder, name) in results.iter().zip(folder_names(results)) {
        let subject = match results.len() {
            1 => "The run".into(),
            _ => format!("The run in {name}"),
        };
        lines.extend(state_of_run(folder, &subject));
    }
    lines.extend(all.is_empty().then(|| "No row has been measured.".into()));
    lines
}

/// A sentence for each warning of these rows, in the words that `shorten` leaves of it.
pub fn doubts(rows: &[&Row], shorten: fn(&str) -> &str) -> Vec<String> {
    let all = rows
        .iter()
        .flat_map(|row| row.warnings.split_terminator("; "));
    let counts = all.sorted().dedup_with_count();
    let sentence =
        |(rows, warning)| format!("In {}, {}.", counted(rows as u64, "row"), shorten(warning));
    counts.map(sentence).collect()
}

/// A warning says what is wrong, and after a colon what to do.
pub fn without_advice(warning: &str) -> &str {
    warning.split_once(": ").map_or(warning, |(what, _)| what)
}

fn unmeasured(all: &[Row]) -> Vec<String> {
    let line = |rows: &Vec<&Row>| {
        let Row {
            device,
            reason,
            status,
            ..
        } = rows[0];
        let which = match rows.any(|row| row.reason != *reason) {
            true => ", the first because",
            false => "",
        };
        let mut subject = counted(rows.len() as u64, "row");
        if rows[0].is_drivers() {
            subject += " of the driver's tree";
        }
        match reason.trim_end_matches('.') {
            "" => format!("{subject} {status} on {device}."),
            reason => format!("{subject} {status} on {device}{which}: {reason}."),
        }
    };
    let rows = Vec::from_iter(all.iter().filter(|row| !row.is_measured()));
    let groups = group(&rows.in_order_of(STATUS), &[STATUS, TRACER, DEVICE]);
    abridged(groups.iter().map(line).collect())
}

fn state_of_run(folder: &Results, subject: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let [saved, planned] =
        [folder.rows.len(), folder.manifest.planned_rows].map(|rows| rows as u64);
    if saved < planned {
        let saved = format!("{} of {}", count(saved), counted(planned, "row"));
        lines.push(format!("{subject} is unfinished: it has {saved}."));
    }
    if let Some(drift) = &folder.manifest.drift
        && drift.significant
    {
        let [first, last] = [drift.first_ms, drift.last_ms].map(duration);
        lines.push(format!(
            "{subject} changed speed: one row took {first} at first, and {last} at the end."
        ));
    }
    lines
}
