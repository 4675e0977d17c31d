//! Divides a chart's rows into panels and series, so that no two rows are drawn as one.

use std::collections::BTreeSet;

use super::request::{ChartKind, ChartRequest};
use super::selection::Histograms;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, KERNEL, PAIRS, RADII, RAY_COUNT, RAYS, RELATIVE_EPSILON, SCALE, SPAWN,
    SWEEP, TRACER, TRIANGLES, VIEW_DISTANCE,
};
use crate::results::grouping::{
    AXES, METHOD_AXES, Rows, TRACER_AXES, axes_except, group, key, varying,
};
use crate::results::row::Row;

/// More than these cannot be read, so an even sample is drawn and the CSV file has the rest.
const MOST_LINES: usize = 6;
const MOST_PANELS: usize = 4;
const MOST_NAMED_SERIES: usize = 16;
const MOST_NAMED_PANELS: usize = 12;
const MOST_BARS: usize = 64;
const MOST_SLOTS: usize = 128;

pub fn usable_rows<'a>(
    request: &ChartRequest,
    asked: &[&'a Row],
    histograms: &Histograms,
) -> Vec<&'a Row> {
    let has_place = |row: &Row| {
        let is_placed =
            |column: &Column| AXES.contains(column) || column.value(row) != Value::Missing;
        request.along.iter().all(is_placed) && (row.bias.is_some() || !request.needs_bias())
    };
    let has_value = |row: &Row| match request.kind {
        ChartKind::Determinants => histograms.contains_key(&row.row),
        // A scene that has collapsed whole has no rate, and must not vanish from the chart.
        _ => {
            request.measure.number(row).is_some()
                || (matches!(request.measure.content, Content::OfTrueHits(_))
                    && row.has_collapsed())
        }
    };
    let usable = asked.such_that(|row| row.is_measured() && has_place(row) && has_value(row));
    match request.kind {
        // The determinants are the truth's, so every tracer has the same.
        ChartKind::Determinants => group(&usable, &axes_except(&TRACER_AXES))
            .iter()
            .map(|same| same[0])
            .collect(),
        _ => usable,
    }
}

/// The facets and the series: those asked for that vary, and whatever else tells rows apart.
pub fn divide(request: &ChartRequest, rows: &[&Row]) -> (Vec<Column>, Vec<Column>) {
    let [mut facets, mut series] =
        [&request.facets, &request.series].map(|axes| varying(axes, rows));
    let asked_for = series.len();

    // These may change along x, as a mesh's triangles do with the mesh, and still be one series.
    let follows_x = |column: Column| match request.along.first() {
        _ if column == SWEEP => true,
        _ if column == EPSILON && request.along.contains(&KERNEL) => true,
        _ if column == BIAS && request.along.contains(&SPAWN) => true,
        Some(&x) if x == RAYS && [SPAWN, BIAS, VIEW_DISTANCE, RADII].contains(&column) => true,
        Some(&x) if x == RELATIVE_EPSILON => [EPSILON, SCALE].contains(&column),
        Some(x) if matches!(x.content, Content::Name(_)) => {
            METHOD_AXES.contains(&column)
                || [TRIANGLES, RAY_COUNT].contains(&column)
                || ([KERNEL, DEVICE, TRACER].contains(x) && column == TRACER)
                || (*x == TRACER && column == DEVICE)
        }
        Some(&x) => x == PAIRS && [TRIANGLES, RAY_COUNT].contains(&column),
        None => false,
    };
    for column in AXES.iter().copied().chain([SWEEP]) {
        let mut settled = [&facets[..], &series[..]].concat();
        if follows_x(column) {
            settled.extend(&request.along);
        }
        let is_moot = request.along.contains(&column)
            || (request.kind == ChartKind::Determinants && TRACER_AXES.contains(&column));
        if !is_moot && group(rows, &settled).iter().any(|same| column.varies(same)) {
            series.push(column);
        }
    }

    if !request.kind.has_series() {
        facets.append(&mut series);
    }
    while series.len() > 1 && group(rows, &series).len() > most_series(request, &series) {
        facets.push(series.remove(asked_for.min(series.len() - 1)));
    }
    (facets, series)
}

/// A chart that names its series, or has no lines, may have more of them.
fn most_series(request: &ChartRequest, series: &[Column]) -> usize {
    let has_lines = matches!(request.kind, ChartKind::Lines | ChartKind::Determinants);
    match series {
        _ if !has_lines || series.iter().all(|axis| request.series.contains(axis)) => {
            MOST_NAMED_SERIES
        }
        // No kernel stands in for another, and there are seven.
        [only] if *only == KERNEL => MOST_LINES + 1,
        _ => MOST_LINES,
    }
}

/// As many of the rows as can be read. Those that `matter` most keep their line and their panel.
pub fn readable<'a>(
    request: &ChartRequest,
    usable: &[&'a Row],
    [facets, series]: [&[Column]; 2],
    matter: &[&Row],
) -> Vec<&'a Row> {
    let most_panels = match facets.iter().all(|axis| request.facets.contains(axis)) {
        true => MOST_NAMED_PANELS,
        false => MOST_PANELS,
    };
    let rows = thinned(usable, facets, most_panels, matter);
    let mut rows = thinned(&rows, series, most_series(request, series), matter);
    let most = match request.kind {
        ChartKind::Bars => MOST_BARS / group(&rows, series).len().max(1),
        kind if kind.has_numeric_x() => usize::MAX,
        _ => MOST_SLOTS,
    };
    for &column in &request.along {
        rows = thinned(&rows, &[column], most, matter);
    }
    rows
}

/// The rows of at most `most` groups, at even steps from the first group with a row that matters.
fn thinned<'a>(rows: &[&'a Row], columns: &[Column], most: usize, matter: &[&Row]) -> Vec<&'a Row> {
    let groups = ordered(rows, columns);
    let step = groups.len().div_ceil(most).max(1);
    let matter = BTreeSet::from_iter(matter.iter().map(|row| row.row));
    let first = groups
        .iter()
        .position(|same| same.any(|row| matter.contains(&row.row)));
    let kept = groups.iter().skip(first.unwrap_or(0) % step).step_by(step);
    let kept = BTreeSet::from_iter(kept.flatten().map(|row| row.row));
    rows.such_that(|row| kept.contains(&row.row))
}

/// The groups of `rows`, in the order of each column's distinct values.
pub fn ordered<'a>(rows: &[&'a Row], columns: &[Column]) -> Vec<Vec<&'a Row>> {
    let orders: Vec<_> = columns.iter().map(|column| column.distinct(rows)).collect();
    let mut groups = group(rows, columns);
    groups.sort_by_cached_key(|same| {
        let ranks = key(same[0], columns).into_iter().zip(&orders);
        ranks
            .map(|(own, order)| order.iter().position(|value| *value == own))
            .collect::<Vec<_>>()
    });
    groups
}
