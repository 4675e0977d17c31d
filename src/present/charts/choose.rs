//! Charts for a study that names none.

use super::footer::NEGLIGIBLE;
use super::request::{ChartKind, ChartRequest};
use crate::base::words::Cause;
use crate::present::break_even::with_build;
use crate::results::column::Column;
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, ERROR_RATE, FALSE_ACCEPTANCE_RATE, FAULT_RATE, KERNEL, LEAK_RATE, LOOP,
    LOSS, OFFSET, RAY_COUNT, RAYS, RAYS_PER_SECOND, ROUNDING_RATE, SCALE, SCENE, SELF_HIT_RATE,
    SPAWN, THROUGHPUT, TIME, TRACER, TRIANGLES, TRUE_HITS, WRONG_DISTANCE_RATE, WRONG_PARITY_RATE,
};
use crate::results::grouping::{Rows, axes_led_by, is_quantity, is_swept, varying};
use crate::results::row::Row;

fn chart(what: &str, kind: ChartKind, along: &[Column], measure: Column) -> ChartRequest {
    let axes = Vec::from_iter(along.iter().map(|axis| axis.name.replace('_', "-")));
    let name = format!("{what}-by-{}", axes.join("-and-"));
    ChartRequest::new(&name, kind, along, measure)
}

fn swept(rows: &[&Row], axes: &[Column]) -> Vec<Column> {
    axes.iter()
        .copied()
        .filter(|&axis| is_swept(rows, axis))
        .collect()
}

/// Charts of acne, loss and speed, against whichever axes vary.
pub fn choose(all: &[Row]) -> Vec<ChartRequest> {
    let rows: Vec<&Row> = all.iter().filter(|row| row.is_measured()).collect();
    let sizes = swept(&rows, &[TRIANGLES, RAY_COUNT]);
    let numeric = swept(&rows, &axes_led_by(&[SCALE, EPSILON], is_quantity));
    let names = axes_led_by(&[KERNEL, SCENE, RAYS, LOOP], |axis| !is_quantity(axis));
    let named = match rows.any(|row| !row.is_exhaustive()) {
        // A user's tracer is its own device, but the driver's tree shares ours.
        true if rows.any(Row::is_drivers) => TRACER,
        true => DEVICE,
        false => *varying(&names, &rows).first().unwrap_or(&KERNEL),
    };

    let mut charts = of_acne(&rows);
    // A count is as wrong when it is too high, so its loss alone would flatter it.
    if rows.iter().all(|row| row.has_counts()) {
        for (what, measure) in [("parity", WRONG_PARITY_RATE), ("errors", ERROR_RATE)] {
            let has_values = rows.any(|row| measure.number(row).is_some());
            charts.extend(has_values.then(|| lines_or_bars(what, &numeric, named, measure)));
        }
    } else if rows.any(Row::has_telling_loss) {
        charts.extend(of_loss(&rows, &numeric, named));
    }
    charts.extend(of_speed(&rows, &sizes, &numeric, named));
    charts
}

fn of_acne(rows: &[&Row]) -> Vec<ChartRequest> {
    let rows = rows.such_that(Row::is_bounce);
    let numeric = swept(&rows, &axes_led_by(&[BIAS, OFFSET, SCALE], is_quantity));
    let lines = |axis| chart("acne", ChartKind::Acne, &[axis], SELF_HIT_RATE);
    let map = |x, y| chart("acne", ChartKind::Window, &[x, y], SELF_HIT_RATE);
    let has_unbiased = rows.iter().any(|row| row.bias.is_none());
    let mut charts = match numeric[..] {
        [] => Vec::new(),
        [axis] => vec![lines(axis)],
        [first, second, ..] => vec![map(second, first)],
    };
    if numeric.is_empty() {
        charts.push(chart("acne", ChartKind::Bars, &[SPAWN], SELF_HIT_RATE));
        charts.push(chart("leaks", ChartKind::Bars, &[SPAWN], LEAK_RATE));
    } else if numeric == [BIAS] && has_unbiased {
        // The lines have no place for a method without a bias.
        charts.push(map(BIAS, SPAWN));
    }
    charts
}

/// Lines along the first `numeric` axis, or with none, bars for the `named` one.
fn lines_or_bars(what: &str, numeric: &[Column], named: Column, measure: Column) -> ChartRequest {
    match numeric.first() {
        Some(&axis) => chart(what, ChartKind::Lines, &[axis], measure),
        None => chart(what, ChartKind::Bars, &[named], measure),
    }
}

fn of_loss(rows: &[&Row], numeric: &[Column], named: Column) -> Vec<ChartRequest> {
    let mut charts = vec![lines_or_bars("loss", numeric, named, LOSS)];
    for &axis in numeric.iter().skip(1) {
        charts.push(chart("loss", ChartKind::Lines, &[axis], LOSS));
    }
    if let [x, y, ..] = numeric[..] {
        charts.push(chart("loss", ChartKind::HeatMap, &[x, y], LOSS));
    }
    let shows = |rate: Column| rows.any(|row| rate.number(row) > Some(NEGLIGIBLE));
    // Loss alone would flatter a test that accepts too much.
    if shows(FALSE_ACCEPTANCE_RATE) || shows(WRONG_DISTANCE_RATE) {
        charts.push(lines_or_bars("errors", numeric, named, ERROR_RATE));
    }
    let along = [*numeric.first().unwrap_or(&named)];
    // Where rounding explains next to nothing, the charts above already show the faults.
    if shows(ROUNDING_RATE) {
        charts.push(chart("severity", ChartKind::Severity, &along, FAULT_RATE));
    }
    // A cause that never takes a hundredth of the hits would not show in a stack.
    let occurs = |&&cause: &&Cause| {
        rows.any(|row| row.rejected(cause) > row.true_hits.map(|hits| hits / 100))
    };
    if Cause::OF_LOSS.iter().filter(occurs).count() > 1 {
        charts.push(chart("causes", ChartKind::Causes, &along, LOSS));
    }
    if numeric == [EPSILON] {
        let kind = ChartKind::Determinants;
        charts.push(ChartRequest::new(kind.word(), kind, &[], TRUE_HITS));
    }
    charts
}

fn of_speed(
    rows: &[&Row],
    sizes: &[Column],
    numeric: &[Column],
    named: Column,
) -> Vec<ChartRequest> {
    let has_tracer = rows.any(|row| !row.is_exhaustive());
    let speed = match rows.any(|row| row.time_ms.is_some() && THROUGHPUT.number(row).is_none()) {
        true => RAYS_PER_SECOND,
        false => THROUGHPUT,
    };
    let mut charts = Vec::new();
    for &axis in sizes {
        charts.push(chart("throughput", ChartKind::Lines, &[axis], speed));
        charts.push(ChartRequest {
            log: Some(true),
            beside: has_tracer.then(|| with_build(rows)),
            ..chart("time", ChartKind::Lines, &[axis], TIME)
        });
    }
    if sizes.is_empty() {
        charts.push(lines_or_bars("throughput", numeric, named, speed));
    }
    charts
}
