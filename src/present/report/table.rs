//! The rows, as a table of the columns that say something.

use maud::{Markup, html};

use crate::base::numbers::{Notation::Typeset, count, counted};
use crate::results::column::{Column, Value};
use crate::results::columns::COLUMNS;
use crate::results::grouping::{AXES, describe};
use crate::results::row::Row;
use crate::results::saved::ROWS;

/// A longer table would make the page slow to open.
const MOST_ROWS: usize = 2000;

pub fn rows(all: &[Row]) -> Markup {
    let Some(first) = all.first() else {
        return Markup::default();
    };
    let rows: Vec<&Row> = all.iter().collect();
    let (mut columns, fixed): (Vec<Column>, Vec<Column>) =
        AXES.iter().partition(|axis| axis.varies(&rows));
    let has_values = |column: &Column| all.iter().any(|row| column.value(row) != Value::Missing);
    let mut measures = COLUMNS.to_vec();
    measures.retain(|column| column.table_place.is_some() && has_values(column));
    measures.sort_by_key(|column| column.table_place);
    columns.extend(measures);

    html! {
        p { "Every row has: " (describe(first, &fixed)) "." }
        div.rows { table {
            tr { @for column in &columns { th { (column.label) } } th { "remarks" } }
            @for row in all.iter().take(MOST_ROWS) {
                tr { @for &column in &columns { td { (cell(column, row)) } } td { (remarks(row)) } }
            }
        } }
        p {
            @if all.len() > MOST_ROWS { "The first " (count(MOST_ROWS as u64)) " of " }
            (counted(all.len() as u64, "row")) ". " (ROWS) " has every column, in full precision."
        }
    }
}

fn remarks(row: &Row) -> String {
    if row.is_measured() {
        let coarse = row
            .too_coarse()
            .map(|_| "too coarse to tell faults from rounding");
        let remarks = [coarse.unwrap_or_default(), &row.warnings, &row.diagnosis].into_iter();
        Vec::from_iter(remarks.filter(|remark| !remark.is_empty())).join("; ")
    } else {
        format!("{}: {}", row.status, row.reason)
    }
}

fn cell(column: Column, row: &Row) -> String {
    match (column.value(row), column.share(row)) {
        (Value::Missing, _) => String::new(),
        (_, Some(share)) if share.events == 0 => format!("none in {}", count(share.trials)),
        (value, _) => column.write(value, Typeset, 4),
    }
}
