//! The numbers of a chart, as CSV.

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
    let lines = match selection.request.kind {
        ChartKind::Determinants => bins(selection),
        _ => selection
            .usable
            .iter()
            .map(|row| line(selection, row))
            .collect(),
    };
    let header = lines
        .iter()
        .take(1)
        .map(|line| line.iter().map(|cell| cell.0.clone()).collect());
    let body = lines
        .iter()
        .map(|line| line.iter().map(|cell| cell.1.clone()).collect());
    encode(&header.chain(body).collect::<Vec<Vec<String>>>(), false)
}

/// A column's name and a value's text.
type Cell = (String, String);

fn line(selection: &Selection, row: &Row) -> Vec<Cell> {
    let request = selection.request;
    let mut columns = AXES.to_vec();
    let prediction = (request.measure == LOSS).then_some(&PREDICTED_LOSS);
    let plotted = (selection
        .facets
        .iter()
        .chain(&selection.series)
        .chain(&request.along))
    .chain([&request.measure])
    .chain(&request.beside)
    .chain(prediction);
    for column in plotted.chain(&[LOSS, TRUE_HITS, COLLAPSED]) {
        if !columns.contains(column) {
            columns.push(*column);
        }
    }
    let mut cells: Vec<Cell> = columns.iter().map(|&column| cell(column, row)).collect();
    cells.extend(interval_cells(request.measure, row));
    if request.kind.shows_acne_and_leaks() {
        cells.push(cell(LEAK_RATE, row));
        cells.extend(interval_cells(LEAK_RATE, row));
    }
    for &cause in Cause::OF_LOSS
        .iter()
        .filter(|_| request.kind == ChartKind::Causes)
    {
        let text = row
            .rejected(cause)
            .map(|lost| lost.to_string())
            .unwrap_or_default();
        cells.push((format!("rejected_{cause}"), text));
    }
    let beside = [WRONG_DISTANCE, FAULTS, ROUNDING_RATE].into_iter();
    cells.extend(
        beside
            .filter(|column| !columns.contains(column))
            .map(|column| cell(column, row)),
    );
    let others = request.along.iter().chain(&request.beside);
    for &column in others.filter(|column| column.has_intervals()) {
        cells.extend(interval_cells(column, row));
    }
    cells
}

fn bins(selection: &Selection) -> Vec<Vec<Cell>> {
    let mut lines = Vec::new();
    for row in &selection.usable {
        for bin in selection.histograms.get(&row.row).into_iter().flatten() {
            let mut cells: Vec<Cell> = axes_except(&TRACER_AXES)
                .iter()
                .map(|&axis| cell(axis, row))
                .collect();
            cells.push(("log10_low".into(), bin.log10_low.to_string()));
            cells.push(("log10_high".into(), bin.log10_high.to_string()));
            cells.push(("true_hits".into(), bin.true_hits.to_string()));
            lines.push(cells);
        }
    }
    lines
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
    let text = if matches!(column.content, Content::Name(_)) {
        guard(&text)
    } else {
        text
    };
    (column.name.into(), text)
}
