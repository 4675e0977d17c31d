//! What few readers need: the worst row of each test, fits, and instruction slots.

use itertools::{Itertools, iproduct};

use super::conditions::Conditions;
use super::epsilon::distance_from_course;
use super::phrases::{by_test, is_unchanged, loss, of_test};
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
use crate::results::grouping::{Rows, axes_except, axes_led_by, group, is_quantity};
use crate::results::row::Row;

/// An error in a barycentric weight that would be seen.
const GROSS_WEIGHT: f64 = 0.01;

type DetailOf = fn(&[&Row], &Conditions) -> Option<String>;

pub fn lines(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let judged = measured.such_that(Row::has_telling_loss);
    let tests = by_test(&judged);
    let of_each_test =
        |detail: DetailOf| Vec::from_iter(tests.iter().filter_map(|rows| detail(rows, conditions)));
    let axes = axes_led_by(&[SCALE, EPSILON, TRIANGLES], is_quantity);
    let onsets = iproduct!(axes, &tests).filter_map(|(axis, rows)| onset(rows, axis, conditions));
    let of_all = [false_hits, wrong_weights].map(|detail| detail(&judged, conditions));
    let devices = group(&speed::headline_rows(measured), &[DEVICE]);
    let sorts = [
        of_each_test(worst_row),
        of_each_test(faults),
        onsets.collect(),
        of_all.into_iter().flatten().collect(),
        overtaking::details(measured, conditions),
        fit::lines(measured, conditions),
        devices.iter().filter_map(|rows| slots(rows)).collect(),
        Vec::from_iter(exact_steps(measured, conditions)),
    ];
    sorts.map(abridged).concat()
}

fn worst_row(all: &[&Row], conditions: &Conditions) -> Option<String> {
    // Every kernel fails at some scale, so its worst row there would not tell it from the others.
    let unchanged = all.such_that(is_unchanged);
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
    let test = opening(test_of(row));
    let aside = conditions.aside(row, &[KERNEL]);
    Some(format!("{test}{among} {}{aside}.", loss(row)))
}

fn faults(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, FAULT_RATE).filter(|row| row.faults > Some(0))?;
    let faulty = rows.count(|row| row.faults > Some(0));
    let all = counted(rows.len() as u64, "row");
    let share = FAULT_RATE.share(row)?.describe("ray", Typed);
    let faults = format!("has faults in {faulty} of {all}, at worst on {share}");
    Some(of_test(row, &faults, conditions))
}

/// How far along an axis a test stays sound, as near the course's setting as it fails.
fn onset(rows: &[&Row], axis: Column, conditions: &Conditions) -> Option<String> {
    let onset = group(rows, &axes_except(&[axis]))
        .iter()
        .sorted_by_key(|curve| distance_from_course(curve[0], Some(axis)))
        .filter_map(|curve| Onset::of(curve, axis, LOST_OR_MISPLACED))
        .find(Onset::fails)?;
    let nearest = onset.beyond.iter().filter_map(|side| side.first());
    let beyond = String::from_iter(nearest.map(|row| {
        let doubt = match LOST_OR_MISPLACED.number(row) < Some(NOTICEABLE) {
            true => "; so few hits cannot rule out more",
            false => "",
        };
        format!(" At {} it {}{doubt}.", Typed.at(axis, row), loss(row))
    }));
    Some(format!(
        "{} loses under {} {}{}.{beyond}",
        opening(test_of(onset.sound[0])),
        Typed.percent(NOTICEABLE),
        Typed.stretch(axis, onset.ends()),
        conditions.aside(onset.sound[0], &[KERNEL, axis]),
    ))
}

fn false_hits(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, FALSE_ACCEPTANCE_RATE).filter(|row| row.false_acceptances > Some(0))?;
    let share = FALSE_ACCEPTANCE_RATE.share(row)?.describe("ray", Typed);
    let false_hits = format!("gives a false hit for up to {share}");
    Some(of_test(row, &false_hits, conditions))
}

/// Rows without `faults` are from a release whose verdicts did not look at u and v.
fn wrong_weights(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let row = highest(rows, BARYCENTRIC_ERROR_MEDIAN)?;
    let error = row.barycentric_error_median?;
    let weights = format!("has u or v off by {} in the median hit", short(error));
    (error > GROSS_WEIGHT).then(|| of_test(row, &weights, conditions))
}

/// How near the loops of one device come to its ceiling.
fn slots(rows: &[&Row]) -> Option<String> {
    let ceiling = rows
        .iter()
        .find_map(|row| Some(SLOTS.number(row)? * THROUGHPUT.number(row)?))?;
    let spent = |row: &&Row| {
        let slots = short(SLOTS.number(row)?);
        Some(match row.screens() {
            true => format!("{} spends {slots} per pair screened", row.schedule),
            false => format!("{} spends {slots} per test", row.schedule),
        })
    };
    Some(format!(
        "{} has {} instruction slots (fused multiply-adds) per second: {}.",
        rows[0].device,
        Typed.prefixed(ceiling),
        rows.iter().filter_map(spent).join(", ")
    ))
}

/// How many pairs the filter of the `exact` kernel could not reject.
fn exact_steps(measured: &MeasuredRows, conditions: &Conditions) -> Option<String> {
    let row = highest(&measured.rows, EXACT_SHARE)?;
    let most = EXACT_SHARE.number(row)?;
    let shares = measured.iter().filter_map(|row| EXACT_SHARE.number(row));
    let least = shares.fold(most, f64::min);
    let [least, most] = [least, most].map(|share| Typed.percent(share));
    let aside = conditions.aside(row, &[KERNEL]);
    let lead = "The exact kernel's filter lets through";
    Some(match least == most {
        true => format!("{lead} {most} of all pairs{aside}."),
        false => format!("{lead} at least {least} of all pairs, and at most {most}{aside}."),
    })
}
