//! Which wrong answers are faults, and where that cannot be told.

use super::losses::{test, worst};
use super::{MeasuredRows, abridged};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::judge::nearness::BUDGET_ULPS;
use crate::results::columns::{DEVICE, EPSILON, FAULT_RATE, KERNEL, TRACER};
use crate::results::grouping::group;
use crate::results::row::Row;

/// A line for each kernel or tracer that gave a wrong answer, those with faults first.
pub fn lines(measured: &MeasuredRows) -> Vec<String> {
    let judged = Vec::from_iter(
        measured
            .rows
            .iter()
            .copied()
            .filter(|row| row.faults.is_some()),
    );
    let tests = group(&judged, &[TRACER, KERNEL, DEVICE]);
    let mut lines = Vec::from_iter(tests.iter().filter_map(|rows| with_faults(measured, rows)));
    if let Some(first) = lines.first_mut() {
        *first += " A fault is a wrong answer that rounding does not explain.";
    }
    lines.extend(
        tests
            .iter()
            .filter_map(|rows| only_rounding(measured, rows)),
    );
    let mut lines = abridged(lines);
    lines.extend(coarsest(measured, &judged));
    lines
}

fn with_faults(measured: &MeasuredRows, rows: &[&Row]) -> Option<String> {
    let row = worst(rows, FAULT_RATE)?;
    let share = FAULT_RATE.share(row).filter(|share| share.events > 0)?;
    let extent = match rows.iter().filter(|row| row.faults > Some(0)).count() as u64 {
        _ if rows.len() == 1 => "on".into(),
        faulty => format!(
            "in {} of {}: at worst on",
            count(faulty),
            counted(rows.len() as u64, "row")
        ),
    };
    let mut line = format!(
        "{} has faults {extent} {} ({}).",
        test(row),
        share.describe("ray", Typed),
        measured.setting(row, &[KERNEL])
    );
    if !row.diagnosis.is_empty() {
        line += &format!(" Likely diagnosis: {}", row.diagnosis);
    }
    Some(line)
}

fn only_rounding(measured: &MeasuredRows, rows: &[&Row]) -> Option<String> {
    if rows.iter().any(|row| row.faults > Some(0)) {
        return None;
    }
    let clear = Vec::from_iter(rows.iter().filter(|row| row.too_coarse().is_none()));
    let margin = clear
        .iter()
        .filter_map(|row| row.margin_max_ulps)
        .reduce(f64::max)?;
    let wrong = clear
        .iter()
        .filter_map(|row| row.wrong_by_rounding())
        .fold(0, u64::saturating_add);
    Some(format!(
        "{}{} has no fault in {}. Rounding explains its {}: each is right for a ray at most {} ULPs away.",
        test(rows[0]),
        measured.on_device(rows[0]),
        counted(clear.len() as u64, "row"),
        counted(wrong, "wrong answer"),
        short(margin)
    ))
}

fn coarsest(measured: &MeasuredRows, rows: &[&Row]) -> Option<String> {
    let mut coarse = rows.iter().filter_map(|row| Some((row, too_coarse(row)?)));
    let (row, why) = coarse.next()?;
    Some(format!(
        "In {}, {why} (first at {}).",
        counted(1 + coarse.count() as u64, "row"),
        measured.setting(row, &[DEVICE, KERNEL, EPSILON])
    ))
}

/// Why a row's count of faults would mislead, as a clause.
pub fn too_coarse(row: &Row) -> Option<String> {
    Some(format!(
        "the scene is too coarse to tell faults from rounding: {} of the true hits are on triangles \
         so small, or so far from the origin, that {BUDGET_ULPS} ULPs reach from their middle to their edge",
        Typed.percent(row.too_coarse()?.rate())
    ))
}
