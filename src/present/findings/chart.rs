//! The finding of one chart's rows, which is its title.

use super::finding::Finding;
use super::{kernels, overtaking, rates, spawn_methods, speed};
use crate::base::numbers::Notation::Typeset;
use crate::present::charts::{ChartKind, Selection};
use crate::present::onset::highest;
use crate::results::column::Content;
use crate::results::grouping::Rows;
use crate::results::row::Row;

pub fn of_chart(chart: &Selection) -> Finding {
    let request = chart.request;
    let is_rate = request.measure.trial().is_some();
    let is_speed = matches!(request.measure.content, Content::Speed(_));
    let mut quoted = None;
    let claim = match request.kind {
        ChartKind::Acne | ChartKind::Window => spawn_methods::title(chart),
        ChartKind::Causes => rates::causes(chart),
        ChartKind::Severity => rates::severity(chart),
        ChartKind::Determinants => rates::determinants(chart),
        ChartKind::Lines if is_rate => rates::along_lines(chart).map(|(claim, row)| {
            quoted = row;
            claim
        }),
        ChartKind::HeatMap if is_rate => rates::on_a_map(chart),
        ChartKind::Scatter if is_rate => kernels::title(chart).or_else(|| rates::contrast(chart)),
        ChartKind::Bars if is_rate => rates::contrast(chart),
        ChartKind::Lines if request.shows_trace_time() => {
            overtaking::title(chart).or_else(|| speed::title_of_time(chart))
        }
        _ if is_speed => overtaking::title(chart).or_else(|| speed::title(chart)),
        _ => None,
    };
    let mut claim = claim
        .or_else(|| extremes(chart))
        .unwrap_or_else(|| request.subject());
    let is_a_name = chart
        .rows
        .any(|row| row.is_users() && claim.starts_with(&row.device));
    if let Some(first) = claim.get_mut(..1).filter(|_| !is_a_name) {
        first.make_ascii_uppercase();
    }
    Finding {
        row: quoted,
        ..claim.into()
    }
}

/// For any measure: its least and its greatest value, and where they are.
fn extremes(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let rows = chart.focus().such_that(|row| measure.number(row).is_some());
    let most = highest(&rows, measure).filter(|_| chart.request.kind.names_its_measure())?;
    let least = rows.in_order_of(measure)[0];
    let label = chart.label_of(measure);
    let told = |row: &Row| Typeset.value(measure, row) + &chart.setting(row, &[]);
    Some(match measure.number(least) {
        least if least == measure.number(most) => {
            format!("{label}: {}", Typeset.value(measure, most))
        }
        Some(0.0) => format!("{label}: up to {}", told(most)),
        _ => format!("{label}: from {} to {}", told(least), told(most)),
    })
}
