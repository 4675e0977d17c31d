//! The numbers of a chart, as CSV.

use itertools::{Itertools, chain};

use super::request::ChartKind;
use super::selection::Selection;
use crate::base::saved_word::guard;
use crate::base::words::Cause;
use crate::results::column::{Column, Content};
use crate::results::columns::{
    COLLAPSED, FAULTS, LEAK_RATE, LOSS, PREDICTED_LOSS, ROUNDING_RATE, TRUE_HITS, WRONG_DISTANCE,
};
use crate::results::grouping::{AXES, TRACER_AXES, axes_except};
use crate::results::row::Row;
use crate::results::table::encode;

/// A line for each row of the chart, or for each bin of a histogram.
pub fn csv(selection: &Selection) -> std::io::Result<Vec<u8>> {
    let rows = selection.usable.iter();
    let lines: Vec<_> = match selection.request.kind {
        ChartKind::Determinants => rows.flat_map(|row| bins(selection, row)).collect(),
        _ => rows.map(|row| line(selection, row)).collect(),
    };
    let (headers, body): (Vec<Vec<_>>, Vec<Vec<_>>) = lines
        .into_iter()
        .map(|cells| cells.into_iter().unzip())
        .unzip();
    encode(&[&headers[..headers.len().min(1)], &body].concat(), false)
}

/// A column's name and a value's text.
type Cell = (String, String);

fn line(selection: &Selection, row: &Row) -> Vec<Cell> {
    let request = selection.request;
    let prediction = (request.measure == LOSS).then_some(PREDICTED_LOSS);
    let axes = [&AXES[..], &selection.facets, &selection.series].concat();
    let plotted = chain!(axes, request.columns(), request.beside, prediction);
    let all = plotted.chain([LOSS, TRUE_HITS, COLLAPSED]);
    let columns = Vec::from_iter(all.unique_by(|column| column.name));
    let mut cells: Vec<Cell> = columns.iter().map(|&column| cell(column, row)).collect();
    cells.extend(interval_cells(request.measure, row));
    if request.kind.shows_acne_and_leaks() {
        cells.push(cell(LEAK_RATE, row));
        cells.extend(interval_cells(LEAK_RATE, row));
    }
    if request.kind == ChartKind::Causes {
        for &cause in Cause::OF_LOSS {
            let text = row.rejected(cause).map(|lost| lost.to_string());
            cells.push((format!("rejected_{cause}"), text.unwrap_or_default()));
        }
    }
    for column in [WRONG_DISTANCE, FAULTS, ROUNDING_RATE] {
        cells.extend((!columns.contains(&column)).then(|| cell(column, row)));
    }
    let others = request.along.iter().chain(&request.beside);
    for &column in others.filter(|column| column.has_intervals()) {
        cells.extend(interval_cells(column, row));
    }
    cells
}

fn bins(selection: &Selection, row: &Row) -> Vec<Vec<Cell>> {
    let bins = selection.histograms.get(&row.row).into_iter().flatten();
    Vec::from_iter(bins.map(|bin| {
        let axes = axes_except(&TRACER_AXES).into_iter();
        let mut cells = Vec::from_iter(axes.map(|axis| cell(axis, row)));
        cells.push(("log10_low".into(), bin.log10_low.to_string()));
        cells.push(("log10_high".into(), bin.log10_high.to_string()));
        cells.push(("true_hits".into(), bin.true_hits.to_string()));
        cells
    }))
}

fn interval_cells(column: Column, row: &Row) -> [Cell; 2] {
    let interval = column.interval(row);
    [(0, "low"), (1, "high")].map(|(end, name)| {
        let text = interval.map(|ends| format!("{:?}", ends[end]));
        (format!("{}_{name}", column.name), text.unwrap_or_default())
    })
}

fn cell(column: Column, row: &Row) -> Cell {
    let text = column.exact_text(row).unwrap_or_default();
    match column.content {
        Content::Name(_) => (column.name.into(), guard(&text)),
        _ => (column.name.into(), text),
    }
}
