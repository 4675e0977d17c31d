//! What a study found, in a few plain lines. Every number is computed from the rows.

mod acne;
mod exact;
mod faults;
mod fit;
mod losses;
mod overtaking;
mod speed;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use self::acne::{ACNE_AND_LEAK, acne_and_leaks};
pub use self::faults::too_coarse;
pub use self::losses::{noticeable, worst};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, duration};
use crate::base::words::Cause;
use crate::results::column::Column;
use crate::results::columns::{
    DEVICE, EPSILON, LOSS, LOST_OR_MISPLACED, RAYS, SCENE, TRACER, TRIANGLES,
};
use crate::results::grouping::{AXES, describe, group, is_usual};
use crate::results::overlay::{folder_names, overlay};
use crate::results::row::{Row, Status};
use crate::results::saved::Results;
use crate::tracer::loops::Loop;

const COURSE_KERNEL: &str = "lesson";
/// The most lines of any one sort.
const MOST_LINES: usize = 8;

/// The findings of these folders together, with any quotable sentence last.
pub fn of(results: &[Results]) -> Vec<String> {
    let all = overlay(results);
    let measured = MeasuredRows::new(&all);
    let headline = speed::headline_rows(&measured);
    let mut lines = acne::lines(&measured);
    lines.extend(faults::lines(&measured));
    lines.extend(speed::throughput(&measured, &headline));
    lines.extend(exact::line(&measured));
    lines.extend(fit::lines(&measured));
    lines.extend(overtaking::lines(&measured));
    lines.extend(losses::lines(&measured.with_telling_loss(), &headline));
    lines.extend(warnings(&measured));
    lines.extend(unmeasured(&all));
    for (folder, name) in results.iter().zip(folder_names(results)) {
        let subject = if results.len() > 1 {
            format!("The run in {name}")
        } else {
            "The run".into()
        };
        lines.extend(state_of_run(folder, &subject));
    }
    if all.is_empty() {
        lines.push("No row has been measured.".into());
    }
    lines.extend(
        results
            .iter()
            .filter(|folder| folder.manifest.quote)
            .flat_map(speed::quotes),
    );
    lines
}

/// The measured rows.
struct MeasuredRows<'a> {
    rows: Vec<&'a Row>,
    varying: Vec<Column>,
}

impl<'a> MeasuredRows<'a> {
    fn new(all: &'a [Row]) -> Self {
        let rows: Vec<&Row> = all.iter().filter(|row| row.is_measured()).collect();
        Self {
            varying: AXES
                .iter()
                .copied()
                .filter(|axis| axis.varies(&rows))
                .collect(),
            rows,
        }
    }

    fn with_telling_loss(&self) -> Self {
        Self {
            rows: self
                .rows
                .iter()
                .copied()
                .filter(|row| row.has_telling_loss())
                .collect(),
            varying: self.varying.clone(),
        }
    }

    /// What identifies a row, apart from the axes that the sentence has `said`.
    fn setting(&self, row: &Row, said: &[Column]) -> String {
        let matters = |axis: &Column| match axis.name {
            _ if [SCENE, RAYS, EPSILON, TRIANGLES].contains(axis) => true,
            // The subject of the sentence has named it.
            "tracer" => false,
            "device" => !row.is_users() && self.varying.contains(axis),
            "kernel" => self.varying.contains(axis) || row.kernel != COURSE_KERNEL,
            "loop" => self.varying.contains(axis) && !row.runs_in(Loop::Tuned),
            "scale" => self.varying.contains(axis) || row.scale != 1.0,
            "ray_count" => false,
            _ => !is_usual(*axis, row),
        };
        let axes: Vec<_> = AXES
            .iter()
            .copied()
            .filter(|axis| matters(axis) && !said.contains(axis))
            .collect();
        describe(row, &axes)
    }

    /// ` on DEVICE`, where that tells a row from the others.
    fn on_device(&self, row: &Row) -> String {
        match self.varying.contains(&DEVICE) && !row.is_users() {
            true => format!(" on {}", row.device),
            false => String::new(),
        }
    }
}

/// The share of true hits that were found but are in the wrong place, if any are.
pub fn misplacement(row: &Row) -> Option<String> {
    let share = row.misplaced()?.describe("true hit", Typed);
    Some(match row.wrong_barycentrics {
        Some(wrong @ 1..) => format!("{share} (barycentrics: {})", count(wrong)),
        _ => share,
    })
}

/// A row's loss or the bound on it, its causes, its misplaced hits, and the triangles that no rate
/// can include.
pub fn loss(row: &Row) -> String {
    let mut causes: Vec<(u64, Cause)> = Cause::OF_LOSS
        .iter()
        .filter_map(|&cause| Some((row.rejected(cause).filter(|&n| n > 0)?, cause)))
        .collect();
    causes.sort_by_key(|(lost, _)| std::cmp::Reverse(*lost));
    let causes: Vec<_> = causes
        .iter()
        .map(|(lost, cause)| format!("{cause}: {}", count(*lost)))
        .collect();
    let rate = match LOSS.share(row) {
        None => "has no true hits to lose".into(),
        Some(share) if causes.is_empty() => format!("loses {}", share.describe("true hit", Typed)),
        Some(share) => {
            format!(
                "loses {} ({})",
                share.describe("true hit", Typed),
                causes.join(", ")
            )
        }
    };
    // To lead with "loses none" would praise a test whose hits are in the wrong place.
    let rate = match misplacement(row) {
        Some(misplaced) if causes.is_empty() => format!("misplaces {misplaced}"),
        Some(misplaced) => format!("{rate}, and misplaces {misplaced}"),
        None => rate,
    };
    let is_rounding = row.faults == Some(0) && row.too_coarse().is_none();
    let rate = match LOST_OR_MISPLACED.number(row) > Some(0.0) && is_rounding {
        true => rate + ", all by rounding",
        false => rate,
    };
    match row.collapsed {
        Some(0) => format!("{rate}, with no triangle collapsed"),
        Some(collapsed) => format!("{rate}, with {} collapsed", counted(collapsed, "triangle")),
        None => rate,
    }
}

/// The tracer of a row, as the subject of a sentence.
fn tracer(row: &Row) -> String {
    match row.is_exhaustive() {
        true => format!("The {} loop on {}", row.schedule, row.device),
        false if row.is_users() => row.device.clone(),
        false => format!("The driver's tree on {}", row.device),
    }
}

/// At most [`MOST_LINES`] lines, and then how many more there are.
fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = lines.len() - MOST_LINES;
        lines.truncate(MOST_LINES);
        lines.push(format!(
            "results.csv has {} more like these.",
            count(more as u64)
        ));
    }
    lines
}

fn warnings(measured: &MeasuredRows) -> Vec<String> {
    let mut rows_with: BTreeMap<&str, u64> = BTreeMap::new();
    for warning in measured
        .rows
        .iter()
        .flat_map(|row| row.warnings.split_terminator("; "))
    {
        *rows_with.entry(warning).or_default() += 1;
    }
    let line = |(warning, rows)| format!("Warning on {}: {warning}.", counted(rows, "row"));
    abridged(rows_with.into_iter().map(line).collect())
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
            "{subject} drifted: its first timed row took {}, and {} when measured again at the end.",
            duration(drift.first_ms),
            duration(drift.last_ms)
        ));
    }
    lines
}
