//! The rows, as a table of the columns that say something.

use super::{element, escape};
use crate::numbers::{Notation::Typeset, count, counted};
use crate::results::columns::{
    AXES, COLLAPSED, Column, FALSE_ACCEPTANCE_RATE, LOSS, SWEEP, TIME, TRUE_HITS, Value, describe,
};
use crate::results::row::Row;
use crate::results::saved::ROWS;

/// A longer table would make the page slow to open.
const MOST_ROWS: usize = 2000;
const MEASURES: [&str; 8] = [
    "tests_per_second",
    "pairs_screened_per_second",
    "rays_per_second",
    "slots_per_test",
    "prepare_ms",
    "upload_ms",
    "readback_ms",
    "truth_ms",
];

pub fn rows(all: &[Row]) -> String {
    let Some(first) = all.first() else {
        return String::new();
    };
    let rows: Vec<&Row> = all.iter().collect();
    let (mut columns, fixed): (Vec<Column>, Vec<Column>) =
        AXES.iter().partition(|axis| axis.varies(&rows));
    let measures = [
        SWEEP,
        TRUE_HITS,
        LOSS,
        FALSE_ACCEPTANCE_RATE,
        COLLAPSED,
        TIME,
    ]
    .into_iter()
    .chain(MEASURES.iter().filter_map(|name| Column::named(name).ok()));
    columns.extend(
        measures.filter(|column| rows.iter().any(|row| column.value(row) != Value::Missing)),
    );

    let mut html = element("p", &format!("Every row has: {}.", describe(first, &fixed)));
    html += "<div class=\"rows\"><table>\n<tr>";
    html.extend(columns.iter().map(|column| element("th", column.label)));
    html += "<th>remarks</th>\n";
    for row in all.iter().take(MOST_ROWS) {
        let remarks = if row.is_measured() {
            row.warnings.clone()
        } else {
            format!("{}: {}", row.status, row.reason)
        };
        html += "<tr>";
        let cells = columns
            .iter()
            .map(|&column| cell(column, row))
            .chain([remarks]);
        html.extend(cells.map(|text| format!("<td>{}", escape(&text))));
        html += "\n";
    }
    let shown = if all.len() > MOST_ROWS {
        format!("The first {} of ", count(MOST_ROWS as u64))
    } else {
        String::new()
    };
    let note = format!(
        "{shown}{}. {ROWS} has every column, in full precision.",
        counted(all.len() as u64, "row")
    );
    html + "</table></div>\n" + &element("p", &note)
}

fn cell(column: Column, row: &Row) -> String {
    match (column.value(row), column.share(row)) {
        (Value::Missing, _) => String::new(),
        (_, Some(share)) if share.events == 0 => format!("none in {}", count(share.trials)),
        (value, _) => column.write(value, Typeset, 4),
    }
}
