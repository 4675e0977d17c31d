//! Throughput, and what it means for a frame.

use super::conditions::Conditions;
use super::phrases::flaws;
use super::warnings::without_advice;
use super::{Draft, MeasuredRows, fit};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{counted, duration, round, short};
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, listed, opening, tracer_of};
use crate::present::onset::{NOTICEABLE, noticeable};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    DEVICE, EPSILON, FALSE_ACCEPTANCE_RATE, FRAME_MS, FRAME_TIME, LOOP, LOST_OR_MISPLACED, QUERY,
    TRACER,
};
use crate::results::grouping::{axes_except, group, key};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let mut rows = headline_rows(measured);
    rows.sort_by_key(|row| row.schedule != Loop::Tuned);
    // Another sweep has other work, and a finding or a chart of its own.
    let sweep = &rows.first().copied()?.sweep;
    rows.retain(|row| row.sweep == *sweep);
    let (&row, others) = rows.split_first()?;
    let conditions = Conditions::of(row, &[LOOP]);
    let claim = throughput(measured, row, &conditions);
    let mut sentences = caveats(row);
    sentences.extend(frame(measured, row));
    let line = |row: &&Row| {
        [vec![throughput(measured, row, &conditions)], caveats(row)]
            .concat()
            .join(" ")
    };
    let more = others.iter().map(line).collect();
    Some(Draft {
        sentences,
        more,
        covers: rows,
        ..Draft::new(Topic::Speed, claim, conditions)
    })
}

/// The row to quote of each tracer.
pub fn headline_rows<'a>(measured: &MeasuredRows<'a>) -> Vec<&'a Row> {
    let timed: Vec<&Row> = measured
        .rows
        .iter()
        .copied()
        .filter(|row| rate(row).is_some())
        .collect();
    group(&timed, &[TRACER, DEVICE, LOOP, QUERY])
        .iter()
        .filter_map(|rows| row_to_quote(rows))
        .collect()
}

/// The first row with the most work, among those that lose under 1%, or else the one that loses least.
///
/// It is not the fastest, since a test that rejects everything early is fast.
pub fn row_to_quote<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let flaw = |row: &Row| match is_sound(row) {
        true => 0.0,
        false => LOST_OR_MISPLACED.number(row).unwrap_or(1.0),
    };
    let by_merit = |a: &&Row, b: &&Row| {
        flaw(a)
            .total_cmp(&flaw(b))
            .then(b.pairs().total_cmp(&a.pairs()))
            .then((b.kernel == COURSE_KERNEL).cmp(&(a.kernel == COURSE_KERNEL)))
    };
    rows.iter().copied().min_by(by_merit)
}

/// Whether a row loses or misplaces so few hits that its speed means something.
pub fn is_sound(row: &Row) -> bool {
    LOST_OR_MISPLACED
        .number(row)
        .is_some_and(|rate| rate < NOTICEABLE)
}

pub fn rate(row: &Row) -> Option<String> {
    let (value, unit) = match (row.tests_per_second, row.pairs_screened_per_second) {
        (Some(tests), _) => (tests, "tests"),
        (_, Some(pairs)) => (pairs, "pairs screened"),
        _ => (row.rays_per_second?, "rays"),
    };
    Some(format!("{} {unit} per second", Typed.prefixed(value)))
}

fn throughput(measured: &MeasuredRows, row: &Row, conditions: &Conditions) -> String {
    let speed_up = speed_up(measured, row, LOOP, Loop::Simple.word());
    let speed_up =
        speed_up.map(|ratio| format!(", {} times the speed of the simple loop", short(ratio)));
    format!(
        "{} reaches {}{}{}.",
        opening(tracer_of(row)),
        rate(row).unwrap_or_default(),
        speed_up.unwrap_or_default(),
        conditions.aside(row, &[LOOP]),
    )
}

/// What must be known beside a speed: doubts about it, wrong answers, and the cost of a tree.
fn caveats(row: &Row) -> Vec<String> {
    let doubts = Vec::from_iter(
        row.warnings
            .split_terminator("; ")
            .map(|warning| without_advice(warning).into()),
    );
    let doubt = (!doubts.is_empty()).then(|| format!("That is doubtful: {}.", listed(&doubts)));
    let is_flawed = [LOST_OR_MISPLACED, FALSE_ACCEPTANCE_RATE]
        .iter()
        .any(|&rate| noticeable(&[row], rate).is_some());
    let flaw = is_flawed.then(|| format!("But it {}.", flaws(row)));
    let misses = (row.true_hits == Some(0)).then(|| "But no ray truly hits anything.".into());
    [doubt, flaw, misses, build(row)]
        .into_iter()
        .flatten()
        .collect()
}

/// What the speed of one of our loops means for a frame, and what to do about it.
fn frame(measured: &MeasuredRows, row: &Row) -> Vec<String> {
    let Some(time) = FRAME_TIME.number(row) else {
        return Vec::new();
    };
    let these = format!(
        "a 1080p frame of these {} would take about {}",
        counted(row.triangles, "triangle"),
        duration(round(time, 2))
    );
    if !row.is_exhaustive() {
        return vec![format!("At that rate, {these}.")];
    }
    let (outcome, advice) = match fit::frame_holds(measured, row) {
        Some(triangles) => (
            format!("a 1080p frame of {FRAME_MS} ms holds {triangles}"),
            "A larger scene needs",
        ),
        None if time > FRAME_MS => (these, "To be faster, it needs"),
        None => (these, "A much larger scene needs"),
    };
    vec![
        format!("Every ray meets every triangle, so {outcome}."),
        format!("{advice} a tree, which skips most of them."),
    ]
}

/// What a tree costs before it can trace.
fn build(row: &Row) -> Option<String> {
    let time = duration(row.prepare_ms.filter(|_| row.reports_build())?);
    let memory = row.tree_bytes.map(|bytes| {
        format!(
            ", and needs {} MiB",
            short(bytes as f64 / f64::from(1 << 20))
        )
    });
    Some(format!(
        "Its tree takes {time} to build{}.",
        memory.unwrap_or_default()
    ))
}

/// Over the row that does the same work with `reference` as its loop or kernel, if that is another.
pub fn speed_up(measured: &MeasuredRows, row: &Row, axis: Column, reference: &str) -> Option<f64> {
    let is_reference = |row: &Row| axis.value(row) == Value::Text(reference);
    let others = axes_except(&[axis, if row.epsilon.is_none() { EPSILON } else { axis }]);
    let is_twin = |twin: &&&Row| is_reference(twin) && key(twin, &others) == key(row, &others);
    let twin = measured
        .rows
        .iter()
        .filter(is_twin)
        .find(|twin| twin.time_ms.is_some())?;
    // A starved or noisy reference would flatter the other row.
    let is_fair = row.warnings.is_empty() && twin.warnings.is_empty();
    (is_fair && !is_reference(row)).then_some(twin.time_ms? / row.time_ms?)
}
