//! The rows, as one table for each sweep, with the columns that say something.

use itertools::Itertools;
use maud::{Markup, html};

use super::figures::download;
use crate::base::numbers::{Notation::Typeset, count, counted};
use crate::base::words::Cause;
use crate::base::{Error, Result};
use crate::present::charts::Chart;
use crate::present::names::where_lost;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{COLUMNS, DEVICE, RAY_COUNT, SWEEP, TIME};
use crate::results::grouping::{AXES, Rows, describe, group, is_usual};
use crate::results::overlay::folder_names;
use crate::results::row::Row;
use crate::results::saved::{ROWS, Results};
use crate::results::table::encode;

/// Longer tables would make the page slow to open.
const MOST_ROWS: usize = 2000;

pub fn tables(results: &[Results], all: &[Row], charts: &[Chart]) -> Result<Markup> {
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
        links.push(download(&file, "text/csv", &bytes, &file)?);
    }
    let shown = Vec::from_iter(all.iter().take(MOST_ROWS));
    let charted = Vec::from_iter(
        charts
            .iter()
            .filter_map(|chart| Some(chart.numbers.as_ref()?.0)),
    );
    Ok(html! {
        p {
            @if all.len() > MOST_ROWS { "These are the first " (count(MOST_ROWS as u64)) " of " (counted(all.len() as u64, "row")) ". " }
            "Every row and column, in full precision, is in"
            @for link in links { " " (link) } "."
            span.on-screen { " Click a heading to sort by it." }
        }
        @for rows in group(&shown, &[SWEEP]) { (table(&rows, &charted)) }
    })
}

/// What varies comes first. Then come the time, what the charts show, the speeds, and the other measurements that vary.
fn table(rows: &[&Row], charted: &[Column]) -> Markup {
    let with_value = |column: Column| rows.such_that(|row| column.value(row) != Value::Missing);
    // A user's tracer is its own device, so that column would only repeat it.
    let is_repeat = |axis: Column, row: &Row| axis == DEVICE && row.is_users();
    let having = |axis: Column| with_value(axis).such_that(|row| !is_repeat(axis, row));
    let (axes, fixed): (Vec<Column>, Vec<Column>) =
        AXES.iter().partition(|&&axis| axis.varies(&having(axis)));
    let fixed = Vec::from_iter(
        fixed
            .into_iter()
            .filter_map(|axis| Some((axis, *having(axis).first()?))),
    );
    let told = fixed.iter().filter(|&&(axis, row)| !is_usual(axis, row));
    let told = told.map(|&(axis, row)| describe(row, &[axis])).join(", ");
    let mut measures = COLUMNS.to_vec();
    measures.retain(|&column| column.table_place.is_some() && !with_value(column).is_empty());
    measures.sort_by_key(|&column| {
        let is_all_none = rows
            .iter()
            .all(|row| column.number(row).is_none_or(|number| number == 0.0));
        let is_speed = matches!(column.content, Content::Speed(_));
        (
            column != TIME,
            !charted.contains(&column),
            !is_speed,
            is_all_none,
            column.table_place,
        )
    });
    let occurs = |cause: &Cause| rows.iter().any(|row| row.rejected(*cause) > Some(0));
    let causes = Vec::from_iter(Cause::OF_LOSS.iter().copied().filter(occurs));
    let has_remarks = rows.iter().any(|row| !remarks(row).is_empty());
    let example = axes.last().map(|&axis| {
        format!(
            "Filter, as in: {} {}",
            axis.label,
            cell(axis, having(axis)[0])
        )
    });

    html! {
        div.table {
            @if !rows[0].sweep.is_empty() { h3 { "The sweep “" (rows[0].sweep) "”" } }
            p.conditions {
                "Every row has these, where they apply: " (told) "."
                @for &(axis, row) in &fixed { data data-names=(names(axis)) value=(cell(axis, row)) {} }
            }
            p.filter {
                input.on-screen type="search" placeholder=[example] aria-label="Filter the rows by a value, or by a column and a value" autocomplete="off";
                " " output { (counted(rows.len() as u64, "row")) }
                span.unprinted { ", which are too many to print. Filter them first." }
            }
            div.rows { table {
                thead { tr {
                    th data-names="row" { button { "row" } }
                    @for &axis in &axes { th.axis data-names=(names(axis)) { button { (axis.label) } } }
                    @for &column in &measures { th data-names=(names(column)) { button { (column.label) } } }
                    @for &cause in &causes { th.cause data-names={ "rejected " (cause) } { button { "hits lost " (where_lost(cause)) } } }
                    @if has_remarks { th.remarks data-names="remarks" { button { "remarks" } } }
                } }
                tbody { @for row in rows { tr {
                    th { (row.row) }
                    @for &column in axes.iter().chain(&measures) { td data-n=[sort_key(column, row)] { (cell(column, row)) } }
                    @for &cause in &causes { td { (row.rejected(cause).map(count).unwrap_or_default()) } }
                    @if has_remarks { td.remarks { (remarks(row)) } }
                } } }
            } }
        }
    }
}

/// What the filter knows a column by. A ray count is also a number of rays.
fn names(column: Column) -> String {
    let counted = (column == RAY_COUNT).then_some("rays");
    [column.label, column.name]
        .into_iter()
        .chain(counted)
        .unique()
        .join("|")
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
