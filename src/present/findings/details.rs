//! What few readers need: the worst row of each test, fits, and instruction slots.

use super::conditions::{Conditions, at};
use super::phrases::{by_test, is_unchanged, loss};
use super::{MeasuredRows, abridged, fit, overtaking, speed};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{counted, short};
use crate::present::names::{opening, test_of};
use crate::present::onset::{NOTICEABLE, Onset, highest, worst};
use crate::results::column::Column;
use crate::results::columns::{
    BARYCENTRIC_ERROR_MEDIAN, DEVICE, EPSILON, EXACT_SHARE, FALSE_ACCEPTANCE_RATE, FAULT_RATE,
    KERNEL, LOST_OR_MISPLACED, SCALE, SLOTS, THROUGHPUT, TRIANGLES,
};
use crate::results::grouping::{axes_except, axes_led_by, group, is_course_epsilon, is_quantity};
use crate::results::row::Row;

/// An error in a barycentric weight that would be seen.
const GROSS_WEIGHT: f64 = 0.01;

pub fn lines(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let judged = measured.such_that(Row::has_telling_loss);
    let tests = by_test(&judged);
    let axes = axes_led_by(&[SCALE, EPSILON, TRIANGLES], is_quantity);
    let onsets = axes.iter().flat_map(|&axis| {
        tests
            .iter()
            .filter_map(move |rows| onset(rows, axis, conditions))
    });
    let headline = speed::headline_rows(measured);
    [
        tests
            .iter()
            .filter_map(|rows| worst_row(rows, conditions))
            .collect(),
        tests
            .iter()
            .filter_map(|rows| faults(rows, conditions))
            .collect(),
        onsets.collect(),
        Vec::from_iter(
            false_hits(&judged, conditions)
                .into_iter()
                .chain(wrong_weights(&judged, conditions)),
        ),
        overtaking::details(measured, conditions),
        fit::lines(measured, conditions),
        group(&headline, &[DEVICE])
            .iter()
            .filter_map(|rows| slots(rows))
            .collect(),
        Vec::from_iter(exact_steps(measured, conditions)),
    ]
    .map(abridged)
    .concat()
}

fn worst_row(all: &[&Row], conditions: &Conditions) -> Option<String> {
    // Every kernel fails at some scale, so its worst row there would not tell it from the others.
    let unchanged = Vec::from_iter(all.iter().copied().filter(|row| is_unchanged(row)));
    let (rows, noun) = match (1..all.len()).contains(&unchanged.len()) {
        true => (&unchanged[..], "unscaled, unmoved row"),
        false => (all, "row"),
    };
    // Rounding can misplace a third of grazing hits, which must not hide a crack.
    let with_faults = worst(rows, FAULT_RATE)
        .filter(|row| row.faults > Some(0) && LOST_OR_MISPLACED.number(row) > Some(0.0));
    let row = with_faults
        .or(worst(rows, LOST_OR_MISPLACED))
        .or(rows.first().copied())?;
    let among = match rows.len() {
        1 => String::new(),
        many => format!(", in the worst of {},", counted(many as u64, noun)),
    };
    Some(format!(
        "{}{among} {}{}.",
        opening(test_of(row)),
        loss(row),
        conditions.aside(row, &[KERNEL])
    ))
}

fn faults(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, FAULT_RATE).filter(|row| row.faults > Some(0))?;
    let faulty = rows.iter().filter(|row| row.faults > Some(0)).count();
    Some(format!(
        "{} has faults in {faulty} of {}, at worst on {}{}.",
        opening(test_of(row)),
        counted(rows.len() as u64, "row"),
        FAULT_RATE.share(row)?.describe("ray", Typed),
        conditions.aside(row, &[KERNEL])
    ))
}

/// How far along an axis a test stays sound, as near the course's setting as it fails.
fn onset(rows: &[&Row], axis: Column, conditions: &Conditions) -> Option<String> {
    let distance_from_course = |row: &Row| {
        let is_other_epsilon = axis != EPSILON && !row.epsilon.is_some_and(is_course_epsilon);
        f64::from(is_other_epsilon) * 1e3
            + if axis == SCALE {
                0.0
            } else {
                row.scale.log10().abs()
            }
    };
    let mut curves = group(rows, &axes_except(&[axis]));
    curves.sort_by(|a, b| distance_from_course(a[0]).total_cmp(&distance_from_course(b[0])));
    let mut onsets = curves
        .iter()
        .filter_map(|curve| Onset::of(curve, axis, LOST_OR_MISPLACED));
    let onset = onsets.find(|onset| onset.failures().iter().any(Option::is_some))?;
    let range = match onset.sound[..] {
        [first, .., last] => format!("from {} to {}", at(axis, first), at(axis, last)),
        _ => format!("at {}", at(axis, onset.sound[0])),
    };
    let beyond = onset
        .beyond
        .iter()
        .filter_map(|side| side.first())
        .map(|row| {
            let is_unsure = LOST_OR_MISPLACED.number(row) < Some(NOTICEABLE);
            let doubt = if is_unsure {
                "; so few hits cannot rule out more"
            } else {
                ""
            };
            format!(" At {} it {}{doubt}.", at(axis, row), loss(row))
        });
    Some(format!(
        "{} loses under {} {range}{}.{}",
        opening(test_of(onset.sound[0])),
        Typed.percent(NOTICEABLE),
        conditions.aside(onset.sound[0], &[KERNEL, axis]),
        String::from_iter(beyond)
    ))
}

fn false_hits(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, FALSE_ACCEPTANCE_RATE).filter(|row| row.false_acceptances > Some(0))?;
    Some(format!(
        "{} gives a false hit for up to {}{}.",
        opening(test_of(row)),
        FALSE_ACCEPTANCE_RATE.share(row)?.describe("ray", Typed),
        conditions.aside(row, &[KERNEL])
    ))
}

/// Rows without `faults` are from a release whose verdicts did not look at u and v.
fn wrong_weights(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, BARYCENTRIC_ERROR_MEDIAN)?;
    let error = row
        .barycentric_error_median
        .filter(|&error| error > GROSS_WEIGHT)?;
    Some(format!(
        "{} has u or v off by {} in the median hit{}.",
        opening(test_of(row)),
        short(error),
        conditions.aside(row, &[KERNEL])
    ))
}

/// How near the loops of one device come to its ceiling.
fn slots(rows: &[&Row]) -> Option<String> {
    let ceiling = rows
        .iter()
        .find_map(|row| Some(SLOTS.number(row)? * THROUGHPUT.number(row)?))?;
    let spent = |row: &&Row| {
        let unit = if row.screens() {
            "pair screened"
        } else {
            "test"
        };
        Some(format!(
            "{} spends {} per {unit}",
            row.schedule,
            short(SLOTS.number(row)?)
        ))
    };
    Some(format!(
        "{} has {} instruction slots (fused multiply-adds) per second: {}.",
        rows[0].device,
        Typed.prefixed(ceiling),
        rows.iter().filter_map(spent).collect::<Vec<_>>().join(", ")
    ))
}

/// How often the `exact` kernel needed its slow step.
fn exact_steps(measured: &MeasuredRows, conditions: &Conditions) -> Option<String> {
    let row = highest(&measured.rows, EXACT_SHARE)?;
    let most = EXACT_SHARE.number(row)?;
    let least = measured
        .rows
        .iter()
        .filter_map(|row| EXACT_SHARE.number(row))
        .fold(most, f64::min);
    let [least, most] = [least, most].map(|share| Typed.percent(share));
    let aside = conditions.aside(row, &[KERNEL]);
    let lead = "The exact kernel needs its exact step for";
    Some(match least == most {
        true => format!("{lead} {most} of all pairs{aside}."),
        false => format!("{lead} at least {least} of all pairs, and at most {most}{aside}."),
    })
}
