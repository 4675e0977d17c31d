//! The rows of one chart, with the panel, the series and the look of each.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::division::{divide, ordered, readable, usable_rows};
use super::format::ValueFormat;
use super::request::{ChartKind, ChartRequest};
use super::styling::{RowStyling, with_names_of_tracers};
use super::tailoring::{Highlight, under};
use super::theme::Palette;
use super::wanted::{RowFilter, check_among, is_axis};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::present::look::{Colour, Look};
use crate::results::column::Column;
use crate::results::columns::{EPSILON, KERNEL, LOOP, RELATIVE_EPSILON, SCALE, TRACER};
use crate::results::grouping::{AXES, Rows, agree, group, varying};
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
    pub styling: RowStyling<'a>,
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

        // The range of a measure only cuts the drawing: a line runs on to the edge, and a bar is cut off.
        let sides = 0..request.along.len();
        let in_view =
            usable.such_that(|row| sides.clone().all(|side| is_in_range(request, row, side)));
        let (facets, series) = divide(request, &in_view);
        let highlighted = highlighted(request, &in_view, &series);
        let mut matter = highlighted.clone();
        if matter.is_empty() {
            let courses = in_view.such_that(Row::has_course_epsilon).into_iter();
            matter = courses.max_set_by_key(|row| row.scale == 1.0);
        }
        let rows = readable(request, &in_view, [&facets, &series], &matter);
        let is_off_panel =
            |row: &Row| request.kind != ChartKind::Bars && !is_in_range(request, row, 1);
        let off_panel = rows.such_that(is_off_panel).len();
        let styling = request
            .tailoring
            .styling
            .among(&styled(request, &series, &facets), &usable);
        let mut leaders = Vec::from_iter(ordered(&rows, &series).iter().map(|same| same[0]));
        let of_series = with_names_of_tracers(&series);
        leaders.sort_by_key(|row| styling.places.of_row(row, &of_series).unwrap_or(usize::MAX));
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
            styling,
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
                let mut names = request.columns().map(|column| format!("`{}`", column.name));
                format!("no row has a value for {}", names.join(" and "))
            } else {
                "every row is outside `x_range` or `y_range`".into()
            }));
        };
        let ChartRequest { name, kind, .. } = request;
        let takes_log = kind.names_its_measure() && *kind != ChartKind::Bars;
        let idle_keys = [
            (request.log.is_some() && !takes_log).then_some("log"),
            (request.tailoring.intervals && !kind.draws_intervals()).then_some("intervals"),
        ];
        for key in idle_keys.into_iter().flatten() {
            listener.note(format!(
                "in the chart `{name}`, `{key}` has no effect on the kind `{kind}`."
            ));
        }
        let apart = telling_apart(request, &selection.series);
        let outcome = match &request.tailoring.highlight {
            Some(_) if !request.kind.has_series() => Err(invalid!(
                "the colours of the kind `{kind}` have meanings of their own; choose rows with `where`"
            )),
            Some(Highlight::Values(wanted)) => check_among(wanted, &apart, &selection.usable),
            Some(Highlight::Rows(filter)) => filter.check(&selection.usable),
            None => Ok(()),
        };
        under("highlight", outcome)?;
        let styled = styled(request, &selection.series, &selection.facets);
        let axes = [&styled[..], &selection.coloured()];
        request
            .tailoring
            .styling
            .check(axes, &kind.parts(), &selection.usable)
    }

    /// Each panel's heading and rows.
    pub fn panels(&self) -> impl Iterator<Item = (String, Vec<&'a Row>)> {
        let place = |rows: &Vec<&Row>| self.styling.places.of_row(rows[0], &self.facets);
        let panels = ordered(&self.rows, &self.facets).into_iter();
        let panels = panels.sorted_by_key(|rows| place(rows).unwrap_or(usize::MAX));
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

    /// The rows that are not subdued, if there are any.
    pub fn focus(&self) -> Vec<&'a Row> {
        let rows = self.rows.iter().copied();
        rows.min_set_by_key(|row| self.is_subdued(row))
    }

    /// The axes in which its rows differ.
    pub fn varying(&self) -> Vec<Column> {
        let along = self.request.along.iter().filter(|axis| is_axis(axis));
        let all = along.chain(&self.series).chain(&self.facets).copied();
        varying(&Vec::from_iter(all), &self.rows)
    }

    pub fn series_count(&self) -> usize {
        self.leaders.len()
    }

    /// The place of a row's series in the legend.
    pub fn series_of(&self, row: &Row) -> usize {
        let is_its_leader = |leader: &&Row| agree(leader, row, &self.series);
        self.leaders.iter().position(is_its_leader).unwrap_or(0)
    }

    pub fn is_subdued(&self, row: &Row) -> bool {
        !self.highlighted.is_empty() && !self.highlighted.contains(&row.row)
    }

    pub fn look(&self, row: &Row, palette: &Palette) -> Look {
        let by_place = palette.look(self.series_of(row));
        let look = self.own_look(row, palette).unwrap_or(by_place);
        let is_the_courses = self.series.contains(&EPSILON)
            && !self.highlighted.is_empty()
            && row.has_course_epsilon()
            && self.leaders.count(|leader| !self.is_subdued(leader)) == 1;
        look.in_colour(match self.own_colour(row) {
            Some(own) => own,
            None if self.is_subdued(row) && palette.greys_lines => palette.subdued,
            None if is_the_courses => palette.course,
            None => look.colour,
        })
    }

    /// The colour that the chart's table gives to a row.
    pub fn own_colour(&self, row: &Row) -> Option<Colour> {
        self.styling.colours.of_row(row, &self.coloured())
    }

    /// The axes whose values have a colour.
    fn coloured(&self) -> Vec<Column> {
        let apart = with_names_of_tracers(&telling_apart(self.request, &self.series));
        // Where a legend gives the colours of the series, no slot may have another.
        let is_slot = |axis: &Column| !self.series.is_empty() && self.request.along.contains(axis);
        apart
            .into_iter()
            .filter(|axis| self.request.kind.has_series() && !is_slot(axis))
            .collect()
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

/// The axes whose values a chart may name and order.
fn styled(request: &ChartRequest, series: &[Column], facets: &[Column]) -> Vec<Column> {
    let slotted = request
        .along
        .iter()
        .filter(|_| !request.kind.has_numeric_x());
    with_names_of_tracers(&Vec::from_iter(
        slotted.chain(series).chain(facets).copied(),
    ))
}

/// The axes in which one line or bar differs from the next.
fn telling_apart(request: &ChartRequest, series: &[Column]) -> Vec<Column> {
    match request.kind {
        ChartKind::Bars => [series, &request.along].concat(),
        _ => series.into(),
    }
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
            let marks_course = apart.contains(&EPSILON) && epsilons.unique().count() > 1;
            // Against epsilon, the line that matters is that of the scene in its own units.
            let marks_own_size = request.along == [EPSILON] && apart == [SCALE];
            rows.such_that(|row| {
                (marks_course && row.has_course_epsilon()) || (marks_own_size && row.scale == 1.0)
            })
        }
    }
}
