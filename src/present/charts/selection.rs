//! The rows of one chart, with the panel, the series and the look of each.

use std::collections::{BTreeMap, BTreeSet};

use super::division::{divide, ordered, readable, usable_rows};
use super::format::ValueFormat;
use super::request::{ChartKind, ChartRequest};
use super::tailoring::{Highlight, under};
use super::theme::Palette;
use super::wanted::{RowFilter, check_among};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::present::look::Look;
use crate::results::column::Column;
use crate::results::columns::{EPSILON, KERNEL, LOOP, RELATIVE_EPSILON, TRACER};
use crate::results::grouping::{AXES, group, is_course_epsilon, key};
use crate::results::records::DeterminantBin;
use crate::results::row::Row;

/// The histogram of each row that has one, by the row's number.
pub type Histograms = BTreeMap<usize, Vec<DeterminantBin>>;

pub struct Selection<'a> {
    pub request: &'a ChartRequest,
    pub histograms: &'a Histograms,
    /// Every row that the chart's `sweep` and `where` select.
    pub asked: Vec<&'a Row>,
    /// Those that have something to draw.
    pub usable: Vec<&'a Row>,
    /// Those of them that there is room for, within the range of `x`.
    pub rows: Vec<&'a Row>,
    /// How many of the usable rows lie outside a range.
    pub out_of_range: usize,
    /// How many others there is no room for.
    pub crowded_out: usize,
    pub facets: Vec<Column>,
    pub series: Vec<Column>,
    /// A row of each series, in the legend's order.
    pub leaders: Vec<&'a Row>,
    /// The numbers of the rows that stand out. If there are any, the others are subdued.
    highlighted: BTreeSet<usize>,
    /// How the values of each axis are written, by its name.
    pub formats: BTreeMap<&'static str, ValueFormat>,
}

impl<'a> Selection<'a> {
    /// `None` when no row has anything to draw.
    pub fn new(
        request: &'a ChartRequest,
        all: &'a [Row],
        histograms: &'a Histograms,
    ) -> Option<Self> {
        let asked = request.tailoring.only.apply(&of_sweeps(request, all), true);
        let usable = usable_rows(request, &asked, histograms);
        let mut in_view = usable.clone();
        // The range of a measure only cuts the drawing: a line runs on to the edge, and a bar is cut off.
        let sides = 0..request.along.len();
        in_view.retain(|row| sides.clone().all(|side| is_in_range(request, row, side)));
        let (facets, series) = divide(request, &in_view);
        let highlighted = highlighted(request, &in_view, &series);
        let mut matter = highlighted.clone();
        if matter.is_empty() {
            matter = with_course_epsilon(&in_view);
            if matter.iter().any(|row| row.scale == 1.0) {
                matter.retain(|row| row.scale == 1.0);
            }
        }
        let rows = readable(request, &in_view, [&facets, &series], &matter);
        let is_off_panel =
            |row: &&&Row| request.kind != ChartKind::Bars && !is_in_range(request, row, 1);
        let off_panel = rows.iter().filter(is_off_panel).count();

        let leaders = ordered(&rows, &series)
            .iter()
            .map(|series| series[0])
            .collect();
        let formats = (AXES.iter().chain([&RELATIVE_EPSILON]))
            .map(|&column| (column.name, ValueFormat::of(column, &rows)))
            .collect();
        (rows.len() > off_panel).then(|| Self {
            out_of_range: usable.len() - in_view.len() + off_panel,
            crowded_out: in_view.len() - rows.len(),
            highlighted: highlighted.iter().map(|row| row.row).collect(),
            request,
            histograms,
            asked,
            usable,
            rows,
            facets,
            series,
            leaders,
            formats,
        })
    }

    /// Refuses a chart that names a value which the rows lack, or that has nothing to draw.
    pub fn check(
        request: &ChartRequest,
        all: &[Row],
        histograms: &Histograms,
        listener: &Listener,
    ) -> Result<()> {
        let rows = of_sweeps(request, all);
        under("where", request.tailoring.only.check(&rows))?;
        let Some(selection) = Selection::new(request, all, histograms) else {
            let asked = request.tailoring.only.apply(&rows, true);
            return Err(Error::Input(if asked.is_empty() {
                "no row has all the values of `where` together".into()
            } else if usable_rows(request, &asked, histograms).is_empty() {
                let columns = request.along.iter().chain([&request.measure]);
                let names = Vec::from_iter(columns.map(|column| format!("`{}`", column.name)));
                format!("no row has a value for {}", names.join(" and "))
            } else {
                "every row is outside `x_range` or `y_range`".into()
            }));
        };
        let has_log = !matches!(
            request.kind,
            ChartKind::Lines | ChartKind::Scatter | ChartKind::HeatMap
        ) && request.log.is_some();
        let has_whiskers = request.tailoring.intervals && !request.kind.draws_intervals();
        for (key, _) in [("log", has_log), ("intervals", has_whiskers)]
            .iter()
            .filter(|key| key.1)
        {
            listener.note(format!(
                "in the chart `{}`, `{key}` has no effect on the kind `{}`.",
                request.name, request.kind
            ));
        }
        let outcome = match &request.tailoring.highlight {
            Some(_) if !request.kind.has_series() => Err(invalid!(
                "the colours of the kind `{}` have meanings of their own; choose rows with `where`",
                request.kind
            )),
            Some(Highlight::Values(wanted)) => check_among(
                wanted,
                &telling_apart(request, &selection.series),
                &selection.usable,
            ),
            Some(Highlight::Rows(filter)) => filter.check(&selection.usable),
            None => Ok(()),
        };
        under("highlight", outcome)
    }

    /// Each panel's heading and rows.
    pub fn panels(&self) -> impl Iterator<Item = (String, Vec<&'a Row>)> {
        let panels = ordered(&self.rows, &self.facets).into_iter();
        panels.map(|rows| (self.name(rows[0], &self.facets), rows))
    }

    /// The rows of each series among `rows`, in the order of `x`.
    pub fn curves(&self, rows: &[&'a Row]) -> Vec<Vec<&'a Row>> {
        let mut curves = group(rows, &[&self.facets[..], &self.series].concat());
        for curve in &mut curves {
            curve.sort_by_key(|row| self.request.along.first().map(|along| along.value(row)));
        }
        curves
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

    pub fn is_subdued(&self, row: &Row) -> bool {
        !self.highlighted.is_empty() && !self.highlighted.contains(&row.row)
    }

    pub fn look(&self, row: &Row, palette: &Palette) -> Look {
        let by_place = palette.look(self.series_of(row));
        let look = self.own_look(row, palette).unwrap_or(by_place);
        let is_the_courses = self.series.contains(&EPSILON)
            && !self.highlighted.is_empty()
            && row.epsilon.is_some_and(is_course_epsilon)
            && self
                .leaders
                .iter()
                .filter(|leader| !self.is_subdued(leader))
                .count()
                == 1;
        let colour = match self.is_subdued(row) {
            true => palette.subdued,
            false if is_the_courses => palette.course,
            false => look.colour,
        };
        Look { colour, ..look }
    }

    /// The look of the row's kernel, loop or tracer, if that tells every series from the others.
    fn own_look(&self, row: &Row, palette: &Palette) -> Option<Look> {
        let apart = telling_apart(self.request, &self.series);
        let axis = [KERNEL, LOOP, TRACER]
            .into_iter()
            .find(|axis| apart.contains(axis))?;
        let look_of = |row: &Row| palette.look_of(row, axis == KERNEL);
        let looks = Vec::from_iter(self.leaders.iter().map(|leader| look_of(leader)));
        let is_its_own = |(place, look): (usize, &Option<Look>)| {
            look.is_some() && !looks[..place].contains(look)
        };
        let is_by_series = self.series.is_empty() || self.series.contains(&axis);
        let tells_all = self.series.is_empty() || looks.iter().enumerate().all(is_its_own);
        look_of(row).filter(|_| is_by_series && tells_all)
    }
}

fn of_sweeps<'a>(request: &ChartRequest, all: &'a [Row]) -> Vec<&'a Row> {
    let in_sweep = |row: &&Row| request.sweeps.is_empty() || request.sweeps.contains(&row.sweep);
    all.iter().filter(in_sweep).collect()
}

/// Whether a row is within the range of `x`, which is side 0, or of `y`.
fn is_in_range(request: &ChartRequest, row: &Row, side: usize) -> bool {
    let column = request.along.get(side).unwrap_or(&request.measure);
    // On a log axis, "none" has a strip of its own whatever the range.
    let has_strip =
        column.trial().is_some() && request.kind.has_numeric_x() && request.log != Some(false);
    let is_admitted =
        |number| request.tailoring.admits(side, number) || (has_strip && number == 0.0);
    request.kind == ChartKind::Determinants || column.number(row).is_none_or(is_admitted)
}

/// The axes in which one line or bar differs from the next.
fn telling_apart(request: &ChartRequest, series: &[Column]) -> Vec<Column> {
    let of_bars = request
        .along
        .iter()
        .filter(|_| request.kind == ChartKind::Bars);
    series.iter().chain(of_bars).copied().collect()
}

fn with_course_epsilon<'a>(rows: &[&'a Row]) -> Vec<&'a Row> {
    let rows = rows.iter().copied();
    rows.filter(|row| row.epsilon.is_some_and(is_course_epsilon))
        .collect()
}

fn highlighted<'a>(request: &ChartRequest, rows: &[&'a Row], series: &[Column]) -> Vec<&'a Row> {
    let apart = telling_apart(request, series);
    match &request.tailoring.highlight {
        _ if !request.kind.has_series() => Vec::new(),
        Some(Highlight::Rows(filter)) => filter.apply(rows, false),
        Some(Highlight::Values(wanted)) => {
            let of_axis =
                |&axis: &Column| RowFilter(vec![(axis, wanted.clone())]).apply(rows, false);
            apart.iter().flat_map(of_axis).collect()
        }
        None => {
            let epsilons = rows.iter().filter_map(|row| Some(row.epsilon?.to_bits()));
            let has_several = BTreeSet::from_iter(epsilons).len() > 1;
            match has_several && apart.contains(&EPSILON) {
                true => with_course_epsilon(rows),
                false => Vec::new(),
            }
        }
    }
}
