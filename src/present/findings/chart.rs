//! The finding of one chart's rows, which is its title.

use super::{kernels, overtaking, rates, spawn_methods, speed};
use crate::base::numbers::Notation::Typeset;
use crate::present::charts::{ChartKind, Selection};
use crate::present::onset::highest;
use crate::results::column::Content;
use crate::results::columns::COLLAPSED;
use crate::results::grouping::Rows;
use crate::results::row::Row;

pub fn title_of(chart: &Selection) -> String {
    let request = chart.request;
    let is_rate = request.measure.trial().is_some();
    let is_speed = matches!(request.measure.content, Content::Speed(_));
    let claim = match request.kind {
        ChartKind::Acne | ChartKind::Window => spawn_methods::title(chart),
        ChartKind::Causes => rates::causes(chart),
        ChartKind::Severity => rates::severity(chart),
        ChartKind::Determinants => rates::determinants(chart),
        ChartKind::Lines if is_rate || request.measure == COLLAPSED => rates::along_lines(chart),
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
    claim
}

/// A claim after the `setting` in which it holds, if that needs saying.
pub fn led_by(setting: &str, claim: &str) -> String {
    match setting.trim_start() {
        "" => claim.into(),
        setting => format!("{setting}, {claim}"),
    }
}

/// For any measure: how its greatest value compares with its least.
fn extremes(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let rows = chart.focus().such_that(|row| measure.number(row).is_some());
    let most = highest(&rows, measure).filter(|_| chart.request.kind.names_its_measure())?;
    let least = rows.in_order_of(measure)[0];
    let label = chart.label_of(measure);
    let setting = |row: &Row| chart.setting(row, &[]);
    let value = Typeset.roughly(measure, most);
    let ratio = measure.number(most)? / measure.number(least)?;
    Some(match Typeset.roughly(measure, least) {
        same if same == value => format!("{label}: {value}"),
        _ if !(1.1..f64::INFINITY).contains(&ratio) => {
            format!("{label}: up to {value}{}", setting(most))
        }
        _ => format!(
            "{label}: {} times as much{} as{}",
            Typeset.number(ratio, 2),
            setting(most),
            setting(least)
        ),
    })
}
