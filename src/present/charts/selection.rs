//! The rows of one chart, divided into panels and series so that no two are drawn as one.

use std::collections::{BTreeMap, BTreeSet};

use super::axis::ChartAxis;
use super::format::ValueFormat;
use super::legend::LegendKey;
use super::request::{ChartKind, ChartRequest};
use super::theme::Palette;
use crate::present::look::Look;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, KERNEL, LOOP, RAY_COUNT, RAYS, RELATIVE_EPSILON, SCALE, SLOTS, SPAWN,
    SWEEP, THROUGHPUT, TRACER, TRIANGLES,
};
use crate::results::grouping::{
    AXES, METHOD_AXES, TRACER_AXES, axes_except, group, is_course_epsilon, key, telling,
};
use crate::results::records::DeterminantBin;
use crate::results::row::Row;
use crate::tracer::loops::RateUnit;

/// More than these cannot be read, so an even sample is drawn and the CSV file has the rest.
const MOST_SERIES: usize = 16;
const MOST_PANELS: usize = 12;
const MOST_BARS: usize = 64;
const MOST_SLOTS: usize = 128;

/// The histogram of each row that has one, by the row's number.
pub type Histograms = BTreeMap<usize, Vec<DeterminantBin>>;

pub struct Selection<'a> {
    pub request: &'a ChartRequest,
    pub histograms: &'a Histograms,
    /// Every row of the chart's sweeps.
    pub asked: Vec<&'a Row>,
    /// Those that have something to draw.
    pub usable: Vec<&'a Row>,
    /// Those of them that there is room for.
    pub rows: Vec<&'a Row>,
    pub facets: Vec<Column>,
    pub series: Vec<Column>,
    /// A row of each series, in the legend's order.
    leaders: Vec<&'a Row>,
    /// How the values of each axis are written, by its name.
    formats: BTreeMap<&'static str, ValueFormat>,
}

impl<'a> Selection<'a> {
    /// `None` when no row has anything to draw.
    pub fn new(
        request: &'a ChartRequest,
        all: &'a [Row],
        histograms: &'a Histograms,
    ) -> Option<Self> {
        let in_sweep =
            |row: &&Row| request.sweeps.is_empty() || request.sweeps.contains(&row.sweep);
        let asked: Vec<&Row> = all.iter().filter(in_sweep).collect();
        let usable = usable_rows(request, &asked, histograms);
        let (facets, series) = divide(request, &usable);

        let mut rows = thinned(
            &thinned(&usable, &facets, MOST_PANELS),
            &series,
            MOST_SERIES,
        );
        let most = match request.kind {
            ChartKind::Bars => MOST_BARS / group(&rows, &series).len().max(1),
            ChartKind::HeatMap | ChartKind::Causes | ChartKind::Severity | ChartKind::Window => {
                MOST_SLOTS
            }
            _ => usize::MAX,
        };
        for &column in &request.along {
            rows = thinned(&rows, &[column], most);
        }

        let leaders = ordered(&rows, &series)
            .iter()
            .map(|series| series[0])
            .collect();
        let formats = (AXES.iter().chain([&RELATIVE_EPSILON]))
            .map(|&column| (column.name, ValueFormat::of(column, &rows)))
            .collect();
        let selection = Self {
            request,
            histograms,
            asked,
            usable,
            rows,
            facets,
            series,
            leaders,
            formats,
        };
        (!selection.rows.is_empty()).then_some(selection)
    }

    /// Each panel's heading and rows.
    pub fn panels(&self) -> impl Iterator<Item = (String, Vec<&'a Row>)> {
        let panels = ordered(&self.rows, &self.facets).into_iter();
        panels.map(|rows| (self.name(rows[0], &self.facets), rows))
    }

    pub fn series_count(&self) -> usize {
        self.leaders.len()
    }

    /// The place of a row's series in the legend.
    pub fn series_of(&self, row: &Row) -> usize {
        let own = key(row, &self.series);
        self.leaders
            .iter()
            .position(|leader| key(leader, &self.series) == own)
            .unwrap_or(0)
    }

    pub fn look(&self, series: usize, palette: &Palette) -> Look {
        match self.series[..] {
            [
                Column {
                    content: Content::Real(_) | Content::Count(_),
                    ..
                },
            ] if self.leaders.len() > 3 => palette.ordered_look(series, self.leaders.len()),
            _ => palette.look(series),
        }
    }

    /// A key for each series, if there are several.
    pub fn legend(
        &self,
        palette: &Palette,
        key: impl Fn(Look, String) -> LegendKey,
    ) -> Vec<LegendKey> {
        let heading = match self.series[..] {
            [] => return Vec::new(),
            [only] => Some(LegendKey::new([], format!("{}:", only.label))),
            _ => None,
        };
        let keys = self.leaders.iter().enumerate().map(|(place, row)| {
            let label = match self.series[..] {
                [only] => self.marked(only, only.value(row)),
                _ => self.name(row, &self.series),
            };
            key(self.look(place, palette), label)
        });
        heading.into_iter().chain(keys).collect()
    }

    /// An axis with a slot for each value that the rows have.
    pub fn slots(&self, column: Column) -> Vec<(Value<'a>, String)> {
        let label = |value| match value {
            Value::Text(_) => self.marked(column, value),
            Value::Missing if column == KERNEL => self.without_kernel(),
            _ => self.write(column, value),
        };
        column
            .distinct(&self.rows)
            .into_iter()
            .map(|value| (value, label(value)))
            .collect()
    }

    /// The tracers that have a test of their own, and so share one slot beside our kernels.
    fn without_kernel(&self) -> String {
        let others = Vec::from_iter(self.rows.iter().copied().filter(|row| !row.is_exhaustive()));
        match TRACER.distinct(&others)[..] {
            [only] => self.write(TRACER, only),
            _ => "other tracers".into(),
        }
    }

    /// `axis`, with a label that does not pass screened pairs off as tests.
    pub fn labelled(&self, mut axis: ChartAxis<'a>) -> ChartAxis<'a> {
        let screened = self.rows.iter().filter(|row| row.screens()).count();
        let (alone, mixed) = match &axis.label {
            label if label == THROUGHPUT.label => (
                "pairs screened per second",
                "tests, or pairs screened, per second",
            ),
            label if label == SLOTS.label => (
                "instruction slots per pair screened",
                "instruction slots per test, or pair screened",
            ),
            _ => return axis,
        };
        if screened > 0 {
            axis.label = if screened == self.rows.len() {
                alone
            } else {
                mixed
            }
            .into();
        }
        axis
    }

    pub fn write(&self, column: Column, value: Value) -> String {
        self.formats
            .get(column.name)
            .unwrap_or(&ValueFormat::USUAL)
            .write(column, value)
    }

    fn marked(&self, column: Column, value: Value) -> String {
        self.write(column, value) + remark(column, value)
    }

    /// A row's values in these columns. Any tracer but ours goes by its name alone.
    fn name(&self, row: &Row, columns: &[Column]) -> String {
        let told = match columns {
            [only] => vec![only],
            _ => telling(row, columns).collect(),
        };
        let phrases = told.into_iter().map(|&column| {
            let value = column.value(row);
            column.phrase(&self.write(column, value)) + remark(column, value)
        });
        phrases.collect::<Vec<_>>().join(", ")
    }
}

/// What must be said wherever this value is named.
pub fn remark(column: Column, value: Value) -> &'static str {
    match value {
        Value::Number(epsilon) if column == EPSILON && is_course_epsilon(epsilon) => " (course)",
        Value::Text(word)
            if column == LOOP && RateUnit::of_loop(word) == Some(RateUnit::PairsScreened) =>
        {
            " (pairs screened)"
        }
        _ => "",
    }
}

fn usable_rows<'a>(
    request: &ChartRequest,
    asked: &[&'a Row],
    histograms: &Histograms,
) -> Vec<&'a Row> {
    let has_place = |row: &Row| {
        let is_placed =
            |column: &Column| AXES.contains(column) || column.value(row) != Value::Missing;
        request.along.iter().all(is_placed) && (row.bias.is_some() || !request.needs_bias())
    };
    let has_value = |row: &Row| match request.kind {
        ChartKind::Determinants => histograms.contains_key(&row.row),
        // A scene that has collapsed whole has no rate, and must not vanish from the chart.
        _ => {
            request.measure.number(row).is_some()
                || (matches!(request.measure.content, Content::OfTrueHits(_))
                    && row.has_collapsed())
        }
    };
    let usable: Vec<&Row> = asked
        .iter()
        .copied()
        .filter(|row| row.is_measured() && has_place(row) && has_value(row))
        .collect();
    match request.kind {
        // The determinants are the truth's, so every tracer has the same.
        ChartKind::Determinants => group(&usable, &axes_except(&TRACER_AXES))
            .iter()
            .map(|same| same[0])
            .collect(),
        _ => usable,
    }
}

/// The facets and the series: those asked for that vary, and whatever else tells rows apart.
fn divide(request: &ChartRequest, rows: &[&Row]) -> (Vec<Column>, Vec<Column>) {
    let varying = |columns: &[Column]| -> Vec<Column> {
        columns
            .iter()
            .copied()
            .filter(|column| column.varies(rows))
            .collect()
    };
    let mut facets = varying(&request.facets);
    let mut series = varying(&request.series);
    let asked_for = series.len();

    // These may change along x, as a mesh's triangles do with the mesh, and still be one series.
    let follows_x = |column: Column| match request.along.first() {
        _ if column == SWEEP => true,
        _ if column == BIAS && request.along.contains(&SPAWN) => true,
        Some(&x) if x == RAYS && [SPAWN, BIAS].contains(&column) => true,
        Some(&x) if x == RELATIVE_EPSILON => [EPSILON, SCALE].contains(&column),
        Some(x) if matches!(x.content, Content::Name(_)) => {
            METHOD_AXES.contains(&column)
                || [TRIANGLES, RAY_COUNT].contains(&column)
                || ([KERNEL, DEVICE, TRACER].contains(x) && column == TRACER)
                || (*x == TRACER && column == DEVICE)
        }
        Some(x) => x.name == "pairs" && [TRIANGLES, RAY_COUNT].contains(&column),
        None => false,
    };
    for column in AXES.iter().copied().chain([SWEEP]) {
        let mut settled = [&facets[..], &series[..]].concat();
        if follows_x(column) {
            settled.extend(&request.along);
        }
        let is_moot = request.along.contains(&column)
            || (request.kind == ChartKind::Determinants && TRACER_AXES.contains(&column));
        if !is_moot && group(rows, &settled).iter().any(|same| column.varies(same)) {
            series.push(column);
        }
    }

    if matches!(
        request.kind,
        ChartKind::HeatMap | ChartKind::Causes | ChartKind::Severity
    ) || request.kind.shows_acne_and_leaks()
    {
        facets.append(&mut series);
    }
    while series.len() > 1 && group(rows, &series).len() > MOST_SERIES {
        facets.push(series.remove(asked_for.min(series.len() - 1)));
    }
    (facets, series)
}

/// The rows of at most `most` groups, evenly chosen.
fn thinned<'a>(rows: &[&'a Row], columns: &[Column], most: usize) -> Vec<&'a Row> {
    let groups = group(rows, columns);
    let step = groups.len().div_ceil(most).max(1);
    let kept: BTreeSet<usize> = groups
        .iter()
        .step_by(step)
        .flatten()
        .map(|row| row.row)
        .collect();
    rows.iter()
        .copied()
        .filter(|row| kept.contains(&row.row))
        .collect()
}

/// The groups of `rows`, in the order of each column's distinct values.
fn ordered<'a>(rows: &[&'a Row], columns: &[Column]) -> Vec<Vec<&'a Row>> {
    let orders: Vec<_> = columns.iter().map(|column| column.distinct(rows)).collect();
    let mut groups = group(rows, columns);
    groups.sort_by_cached_key(|same| {
        let ranks = key(same[0], columns).into_iter().zip(&orders);
        ranks
            .map(|(own, order)| order.iter().position(|value| *value == own))
            .collect::<Vec<_>>()
    });
    groups
}
