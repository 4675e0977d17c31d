//! The rows, as one table for each sweep, with the columns that say something.

use maud::{Markup, html};

use super::figures::download;
use crate::base::numbers::{Notation::Typeset, count, counted};
use crate::base::words::Cause;
use crate::base::{Error, Result};
use crate::results::column::{Column, Value};
use crate::results::columns::{COLUMNS, SWEEP};
use crate::results::grouping::{AXES, describe, group, is_usual};
use crate::results::overlay::folder_names;
use crate::results::row::Row;
use crate::results::saved::{ROWS, Results};
use crate::results::table::encode;

/// Longer tables would make the page slow to open.
const MOST_ROWS: usize = 2000;

pub fn tables(results: &[Results], all: &[Row]) -> Result<Markup> {
    if all.is_empty() {
        return Ok(Markup::default());
    }
    let mut links = Vec::new();
    for (folder, name) in results.iter().zip(folder_names(results)) {
        let file = if results.len() > 1 {
            format!("{name}-{ROWS}")
        } else {
            ROWS.into()
        };
        let bytes = encode(&folder.rows, true).map_err(Error::writing(ROWS.as_ref()))?;
        links.push(download(&file, "text/csv", &bytes, &file));
    }
    let shown = Vec::from_iter(all.iter().take(MOST_ROWS));
    Ok(html! {
        p {
            @if all.len() > MOST_ROWS { "These are the first " (count(MOST_ROWS as u64)) " of " (counted(all.len() as u64, "row")) ". " }
            "Every row and column, in full precision, is in"
            @for link in links { " " (link) } "."
            span.on-screen { " Click a heading to sort by it." }
        }
        @for rows in group(&shown, &[SWEEP]) { (table(&rows)) }
    })
}

fn table(rows: &[&Row]) -> Markup {
    let (axes, mut fixed): (Vec<Column>, Vec<Column>) =
        AXES.iter().partition(|axis| axis.varies(rows));
    fixed.retain(|&axis| !is_usual(axis, rows[0]));
    let has_values = |column: &Column| rows.iter().any(|row| column.value(row) != Value::Missing);
    let mut measures = COLUMNS.to_vec();
    measures.retain(|column| column.table_place.is_some() && has_values(column));
    measures.sort_by_key(|column| column.table_place);
    let occurs = |cause: &Cause| rows.iter().any(|row| row.rejected(*cause) > Some(0));
    let causes = Vec::from_iter(Cause::OF_LOSS.iter().copied().filter(occurs));
    let has_remarks = rows.iter().any(|row| !remarks(row).is_empty());

    html! {
        div.table {
            @if !rows[0].sweep.is_empty() { h3 { "The sweep “" (rows[0].sweep) "”" } }
            p.conditions { "Every row has: " (describe(rows[0], &fixed)) "." }
            p.filter {
                input.on-screen type="search" placeholder="Filter by words" aria-label="Filter the rows" autocomplete="off";
                " " output { (counted(rows.len() as u64, "row")) }
            }
            div.rows { table {
                thead { tr {
                    th tabindex="0" { "row" }
                    @for axis in &axes { th.axis tabindex="0" { (axis.label) } }
                    @for column in &measures { th tabindex="0" { (column.label) } }
                    @for cause in &causes { th tabindex="0" { "hits lost by " (cause) } }
                    @if has_remarks { th.remarks tabindex="0" { "remarks" } }
                } }
                tbody { @for row in rows { tr {
                    th data-n=(row.row) { (row.row) @if !axes.is_empty() { ": " (describe(row, &axes)) } }
                    @for &axis in &axes { td.axis data-n=[sort_key(axis, row)] { (cell(axis, row)) } }
                    @for &column in &measures { td data-n=[sort_key(column, row)] { (cell(column, row)) } }
                    @for &cause in &causes { td { (row.rejected(cause).map(count).unwrap_or_default()) } }
                    @if has_remarks { td.remarks { (remarks(row)) } }
                } } }
            } }
        }
    }
}

/// The number to sort a cell by, unless the script can read that from its text.
fn sort_key(column: Column, row: &Row) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_digit() || ",.%".contains(letter);
    let number = column.number(row).filter(|&number| number != 0.0)?;
    (!cell(column, row).chars().all(is_plain)).then(|| format!("{number:.6e}"))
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
        (_, Some(share)) if share.events == 0 => "none".into(),
        (value, _) => column.write(value, Typeset, 4),
    }
}
