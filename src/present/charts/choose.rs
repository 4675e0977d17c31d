//! Charts for a study that names none.

use super::request::{ChartKind, ChartRequest};
use crate::base::words::Cause;
use crate::present::break_even::with_build;
use crate::results::column::{Column, Value};
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, ERROR_RATE, FALSE_ACCEPTANCE_RATE, FAULT_RATE, KERNEL, LEAK_RATE, LOOP,
    LOSS, OFFSET, RAY_COUNT, RAYS, RAYS_PER_SECOND, ROUNDING_RATE, SCALE, SCENE, SELF_HIT_RATE,
    SPAWN, THROUGHPUT, TIME, TRACER, TRIANGLES, TRUE_HITS, WRONG_DISTANCE_RATE,
};
use crate::results::grouping::{axes_except, axes_led_by, group, is_quantity};
use crate::results::row::Row;

fn chart(what: &str, kind: ChartKind, along: &[Column], measure: Column) -> ChartRequest {
    let axes = Vec::from_iter(along.iter().map(|axis| axis.name.replace('_', "-")));
    let name = format!("{what}-by-{}", axes.join("-and-"));
    ChartRequest::new(&name, kind, along, measure)
}

/// Those of `axes` that vary on their own. One that only follows another, as triangles follow the
/// mesh, is not swept.
fn swept(rows: &[&Row], axes: &[Column]) -> Vec<Column> {
    let is_swept = |axis: &Column| {
        let lines = group(rows, &axes_except(&[*axis]));
        lines.iter().any(|line| axis.varies(line))
    };
    axes.iter().copied().filter(is_swept).collect()
}

/// Charts of acne, loss and speed, against whichever axes vary.
pub fn choose(all: &[Row]) -> Vec<ChartRequest> {
    let rows: Vec<&Row> = all.iter().filter(|row| row.is_measured()).collect();
    let sizes = swept(&rows, &[TRIANGLES, RAY_COUNT]);
    let numeric = swept(&rows, &axes_led_by(&[SCALE, EPSILON], is_quantity));
    let varying = |axes: &[Column]| axes.iter().copied().find(|axis| axis.varies(&rows));
    let named = varying(&axes_led_by(&[KERNEL, SCENE, RAYS, LOOP], |axis| {
        !is_quantity(axis)
    }));
    let has_tracer = rows.iter().any(|row| !row.is_exhaustive());
    let named = match has_tracer {
        // A user's tracer is its own device, but the driver's tree shares ours.
        true if rows.iter().any(|row| row.is_drivers()) => TRACER,
        true => DEVICE,
        false => named.unwrap_or(KERNEL),
    };

    let mut charts = of_acne(&rows);
    if rows.iter().any(|row| row.has_telling_loss()) {
        charts.extend(of_loss(&rows, &numeric, named));
    }
    charts.extend(of_speed(&rows, &sizes, &numeric, named));
    charts
}

fn of_acne(rows: &[&Row]) -> Vec<ChartRequest> {
    let rows = Vec::from_iter(rows.iter().copied().filter(|row| row.is_bounce()));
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

/// `named` is the axis for bars, where no `numeric` one is swept.
fn of_loss(rows: &[&Row], numeric: &[Column], named: Column) -> Vec<ChartRequest> {
    let mut charts: Vec<_> = numeric
        .iter()
        .map(|&axis| chart("loss", ChartKind::Lines, &[axis], LOSS))
        .collect();
    if let [x, y, ..] = numeric[..] {
        charts.push(chart("loss", ChartKind::HeatMap, &[x, y], LOSS));
    }
    if numeric.is_empty() {
        charts.push(chart("loss", ChartKind::Bars, &[named], LOSS));
    }
    // Loss alone would flatter a test that accepts too much.
    let errs_otherwise = |row: &&Row| {
        [FALSE_ACCEPTANCE_RATE, WRONG_DISTANCE_RATE]
            .iter()
            .any(|rate| rate.number(row) > Some(0.001))
    };
    if rows.iter().any(errs_otherwise) {
        charts.push(match numeric.first() {
            Some(&axis) => chart("errors", ChartKind::Lines, &[axis], ERROR_RATE),
            None => chart("errors", ChartKind::Bars, &[named], ERROR_RATE),
        });
    }
    // Where rounding explains next to nothing, the charts above already show the faults.
    if rows
        .iter()
        .any(|row| ROUNDING_RATE.number(row) > Some(0.001))
    {
        let along = *numeric.first().unwrap_or(&named);
        charts.push(chart("severity", ChartKind::Severity, &[along], FAULT_RATE));
    }
    // A cause that never takes a hundredth of the hits would not show in a stack.
    let occurs = |cause: &&Cause| {
        rows.iter()
            .any(|row| row.rejected(**cause) > row.true_hits.map(|hits| hits / 100))
    };
    if Cause::OF_LOSS.iter().filter(occurs).count() > 1 {
        charts.push(chart(
            "causes",
            ChartKind::Causes,
            &[*numeric.first().unwrap_or(&named)],
            LOSS,
        ));
    }
    if numeric == [EPSILON] {
        charts.push(ChartRequest::new(
            "determinants",
            ChartKind::Determinants,
            &[],
            TRUE_HITS,
        ));
    }
    charts
}

fn of_speed(
    rows: &[&Row],
    sizes: &[Column],
    numeric: &[Column],
    named: Column,
) -> Vec<ChartRequest> {
    let has_tracer = rows.iter().any(|row| !row.is_exhaustive());
    let mut charts = Vec::new();
    let lacks_tests = |row: &&Row| row.time_ms.is_some() && THROUGHPUT.value(row) == Value::Missing;
    let speed = if rows.iter().any(lacks_tests) {
        RAYS_PER_SECOND
    } else {
        THROUGHPUT
    };
    for &axis in sizes {
        charts.push(chart("throughput", ChartKind::Lines, &[axis], speed));
        let mut time = ChartRequest {
            log: Some(true),
            ..chart("time", ChartKind::Lines, &[axis], TIME)
        };
        if has_tracer {
            time.beside = Some(with_build(rows));
        }
        charts.push(time);
    }
    if sizes.is_empty() {
        charts.push(match numeric.first() {
            Some(&axis) => chart("throughput", ChartKind::Lines, &[axis], speed),
            None => chart("throughput", ChartKind::Bars, &[named], speed),
        });
    }
    charts
}
