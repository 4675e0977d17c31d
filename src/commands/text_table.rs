//! Cells of text in aligned columns.

use itertools::Itertools;

/// A line for each row, indented. Rows may differ in length.
pub fn aligned<Cell: AsRef<str>>(rows: &[impl AsRef<[Cell]>]) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.as_ref().get(column));
        cells.map(|cell| cell.as_ref().chars().count()).max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let line = |row: &[Cell]| {
        let cells = row.iter().map(Cell::as_ref).zip(&widths);
        let line = String::from_iter(cells.map(|(cell, width)| format!("  {cell:<width$}")));
        line.trim_end().to_owned()
    };
    rows.iter().map(|row| line(row.as_ref())).join("\n")
}
