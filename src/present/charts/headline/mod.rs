//! A title that states what the chart's rows show.

mod acne;
mod errors;
mod speed;

use super::axis::ChartAxis;
use super::figure::is_trace_time;
use super::request::ChartKind;
use super::selection::Selection;
use super::wanted::is_axis;
use crate::base::numbers::Notation::Typeset;
use crate::present::names::listed;
use crate::present::onset::highest;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{KERNEL, LOOP, OFFSET, SCALE, SCENE};
use crate::results::row::Row;

pub struct Headline<'a> {
    pub text: String,
    /// The row that it quotes, whose value is written beside its point.
    pub row: Option<&'a Row>,
}

impl From<String> for Headline<'_> {
    fn from(text: String) -> Self {
        Self { text, row: None }
    }
}

pub fn of<'a>(selection: &Selection<'a>) -> Headline<'a> {
    let request = selection.request;
    let measure = request.measure;
    let is_rate = measure.trial().is_some();
    let is_speed = matches!(measure.content, Content::Speed(_));
    let found = match request.kind {
        ChartKind::Acne | ChartKind::Window => acne::windows(selection).map(Into::into),
        ChartKind::Causes => errors::causes(selection).map(Into::into),
        ChartKind::Severity => errors::severity(selection).map(Into::into),
        ChartKind::Determinants => errors::determinants(selection).map(Into::into),
        ChartKind::Lines if is_rate => errors::onset(selection),
        ChartKind::HeatMap if is_rate => errors::map(selection).map(Into::into),
        ChartKind::Scatter if is_rate => speed::price(selection)
            .or_else(|| errors::contrast(selection))
            .map(Into::into),
        ChartKind::Bars if is_rate => errors::contrast(selection).map(Into::into),
        ChartKind::Lines if is_trace_time(measure) => speed::time(selection).map(Into::into),
        _ if is_speed => speed::lead(selection).map(Into::into),
        _ => None,
    };
    let mut headline = found
        .or_else(|| extremes(selection).map(Into::into))
        .unwrap_or_else(|| request.subject().into());
    let is_a_name = |row: &&Row| row.is_users() && headline.text.starts_with(&row.device);
    if !selection.rows.iter().any(is_a_name)
        && let Some(first) = headline.text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    headline
}

/// For any measure: its least and its greatest value, and where they are.
fn extremes(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let measure = request.measure;
    let has_measure = request.kind.has_series() && request.kind != ChartKind::Determinants;
    let rows = focus(selection);
    let most =
        highest(&rows, measure).filter(|_| has_measure || request.kind == ChartKind::HeatMap)?;
    let least = rows
        .iter()
        .filter(|row| measure.number(row).is_some())
        .min_by_key(|row| measure.value(row))?;
    let label = selection.labelled(ChartAxis::linear(measure, &[])).label;
    let told = |row: &Row| format!("{}{}", value(measure, row), setting(selection, row, &[]));
    Some(match measure.number(least) {
        least if least == measure.number(most) => format!("{label}: {}", value(measure, most)),
        Some(0.0) => format!("{label}: up to {}", told(most)),
        _ => format!("{label}: from {} to {}", told(least), told(most)),
    })
}

/// The rows that are not subdued.
fn focus<'a>(selection: &Selection<'a>) -> Vec<&'a Row> {
    let mut rows = selection.rows.clone();
    if rows.iter().any(|row| !selection.is_subdued(row)) {
        rows.retain(|row| !selection.is_subdued(row));
    }
    rows
}

fn value(column: Column, row: &Row) -> String {
    match column.value(row) {
        Value::Number(0.0) if column.trial().is_some() => "none".into(),
        Value::Number(1.0) if column.trial().is_some() => "all".into(),
        value => column.write(value, Typeset, 3),
    }
}

/// A row's value on an axis, written for itself: `scale 0.01`.
fn at(axis: Column, row: &Row) -> String {
    axis.phrase(&axis.write(axis.value(row), Typeset, 3))
}

/// The axes in which the chart's rows differ.
fn varying(selection: &Selection) -> Vec<Column> {
    let along = selection.request.along.iter().filter(|axis| is_axis(axis));
    let all = along
        .chain(&selection.series)
        .chain(&selection.facets)
        .copied();
    all.filter(|axis| axis.varies(&selection.rows)).collect()
}

/// A row's values on these axes, for use in a sentence.
fn named(selection: &Selection, row: &Row, axes: &[Column]) -> String {
    let with_article = |part: &str| {
        let needs_one = !part.starts_with("the ")
            && [KERNEL, LOOP].iter().any(|axis| part.ends_with(axis.label));
        if needs_one {
            format!("the {part}")
        } else {
            part.into()
        }
    };
    listed(&Vec::from_iter(
        selection
            .name_parts(row, axes)
            .iter()
            .map(|part| with_article(part)),
    ))
}

/// ` with …`: what tells a row from the others, apart from the axes that have been `said`.
fn setting(selection: &Selection, row: &Row, said: &[Column]) -> String {
    let mut axes = varying(selection);
    axes.retain(|axis| !said.contains(axis));
    match named(selection, row, &axes) {
        name if name.is_empty() => name,
        name => format!(" {} {name}", preposition(&axes)),
    }
}

fn preposition(axes: &[Column]) -> &'static str {
    match axes {
        [only] if [SCALE, OFFSET].contains(only) => "at",
        [only] if *only == SCENE => "on",
        _ => "with",
    }
}

/// `from bias 10⁻⁵ to 0.001`.
fn stretch(axis: Column, [first, last]: [&Row; 2]) -> String {
    match first.row == last.row {
        true => format!("at {}", at(axis, first)),
        false => format!(
            "from {} to {}",
            at(axis, first),
            axis.write(axis.value(last), Typeset, 3)
        ),
    }
}
