//! Reasons to distrust the rows: doubtful times, rows without a measurement, and unfinished runs.

use std::collections::BTreeMap;

use super::abridged;
use crate::base::numbers::{count, counted, duration};
use crate::results::columns::{DEVICE, TRACER};
use crate::results::grouping::group;
use crate::results::overlay::folder_names;
use crate::results::row::{Row, Status};
use crate::results::saved::Results;

pub fn lines(all: &[Row], results: &[Results]) -> Vec<String> {
    let measured = Vec::from_iter(all.iter().filter(|row| row.is_measured()));
    let counts = warning_counts(&measured).into_iter();
    let mut lines = abridged(
        counts
            .map(|(warning, rows)| format!("In {}, {warning}.", counted(rows, "row")))
            .collect(),
    );
    let unweighted = measured.iter().filter(|row| row.lacks_weights()).count() as u64;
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

/// Each warning, with the number of rows that have it.
pub fn warning_counts<'a>(rows: &[&'a Row]) -> BTreeMap<&'a str, u64> {
    let mut counts = BTreeMap::new();
    for warning in rows
        .iter()
        .flat_map(|row| row.warnings.split_terminator("; "))
    {
        *counts.entry(warning).or_default() += 1;
    }
    counts
}

/// A warning says what is wrong, and after a colon what to do.
pub fn without_advice(warning: &str) -> &str {
    warning.split_once(": ").map_or(warning, |(what, _)| what)
}

fn unmeasured(all: &[Row]) -> Vec<String> {
    let mut lines = Vec::new();
    for status in [Status::Failed, Status::Unsupported] {
        let rows: Vec<&Row> = all.iter().filter(|row| row.status == status).collect();
        lines.extend(group(&rows, &[TRACER, DEVICE]).iter().map(|rows| {
            let Row { device, reason, .. } = rows[0];
            let which = if rows.iter().all(|row| row.reason == *reason) {
                ""
            } else {
                ", the first because"
            };
            let whose = match rows[0].is_drivers() {
                true => " of the driver's tree",
                false => "",
            };
            let reason = reason.trim_end_matches('.');
            format!(
                "{}{whose} {status} on {device}{which}: {reason}.",
                counted(rows.len() as u64, "row")
            )
        }));
    }
    abridged(lines)
}

fn state_of_run(folder: &Results, subject: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let [saved, planned] =
        [folder.rows.len(), folder.manifest.planned_rows].map(|rows| rows as u64);
    if saved < planned {
        lines.push(format!(
            "{subject} is unfinished: it has {} of {}.",
            count(saved),
            counted(planned, "row")
        ));
    }
    if let Some(drift) = folder
        .manifest
        .drift
        .as_ref()
        .filter(|drift| drift.significant)
    {
        lines.push(format!(
            "{subject} changed speed: one row took {} at first, and {} at the end.",
            duration(drift.first_ms),
            duration(drift.last_ms)
        ));
    }
    lines
}
