//! Draws one series as a line with markers, or as markers alone.

use super::axis::{ChartAxis, ZERO_STRIP};
use super::figure::{Figure, clipped};
use super::legend::{LegendKey, MARKER_RADIUS};
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use crate::present::look::Look;
use crate::present::marks::{Mark, Point};
use crate::results::column::{Column, Value};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// On a line of more rows than this, markers would run together.
const MOST_MARKERS: usize = 32;
const FEW_MARKERS: usize = 16;

#[derive(Default)]
pub struct Layers {
    under: Vec<Mark>,
    lines: Vec<Mark>,
    markers: Vec<Mark>,
}

impl Layers {
    pub fn stacked(self) -> Vec<Mark> {
        [self.under, self.lines, self.markers].concat()
    }
}

pub struct PointPlot<'a> {
    selection: &'a Selection<'a>,
    palette: &'a Palette,
    x: &'a ChartAxis<'a>,
    y: &'a ChartAxis<'a>,
}

impl<'a> PointPlot<'a> {
    pub fn new(selection: &'a Selection<'a>, palette: &'a Palette, figure: &'a Figure<'a>) -> Self {
        Self {
            selection,
            palette,
            x: &figure.x,
            y: &figure.y,
        }
    }

    /// Where a row's value is, if that is within the panel.
    fn point(&self, row: &Row, measure: Column) -> Option<Point> {
        let along = self.selection.request.along[0];
        Some([
            self.x.place(along.value(row))?,
            self.y.place(measure.value(row))?,
        ])
    }

    /// Draws `rows`, which are in order, and returns the paths beside which their label may stand.
    /// Zeros of different lines would hide each other, so each has its `level` in the strip, from −½ to ½.
    pub fn line(
        &self,
        rows: &[&Row],
        measure: Column,
        look: Look,
        level: f64,
        layers: &mut Layers,
    ) -> Vec<Vec<Point>> {
        let request = self.selection.request;
        let placed = |row: &Row, column: Column| {
            let x = self.x.place(request.along[0].value(row))?;
            let y = self.y.place_beyond(column.value(row))?;
            let is_none = self.y.has_zero_strip() && column.number(row) == Some(0.0);
            let lift = f64::from(is_none) * level * ZERO_STRIP * 0.6;
            Some(PlacedValue {
                at: [x, y + lift],
                is_apart: [self.x.has_zero_strip() && x < ZERO_STRIP, is_none],
            })
        };
        let path = |column| Vec::from_iter(rows.iter().map(|row| placed(row, column)));
        let thinning = if self.selection.is_subdued(rows[0]) {
            0.7
        } else {
            1.0
        };
        let width = self.palette.line_width * thinning;
        let point = |row, column| Some(self.point(row, column).and(placed(row, column))?.at);

        let mut paths = Vec::new();
        if request.kind != ChartKind::Scatter {
            let path = path(measure);
            paths = self.runs(&path);
            let runs = paths.iter().cloned();
            layers
                .lines
                .extend(runs.map(|run| Mark::line(run, look.colour, width)));
            for pair in path.windows(2) {
                if let [Some(from), Some(to)] = *pair
                    && from.is_apart != to.is_apart
                {
                    let link = clipped(&[from.at, to.at], 1, [0.0, 1.0]).into_iter();
                    layers
                        .under
                        .extend(link.map(|link| Mark::line(link, look.colour, 0.5)));
                }
            }
        }
        if let Some(beside) = request.beside {
            for run in self.runs(&path(beside)) {
                layers.lines.push(Mark::dashes(run, look.colour, width));
            }
            let dots = rows.iter().filter_map(|row| point(row, beside));
            let dots = dots.map(|at| Mark::marker(at, look, 2.2, None));
            layers
                .markers
                .extend(dots.filter(|_| rows.len() <= MOST_MARKERS));
        }
        // A long line gets a few markers, which tell it from the others in a legend.
        let step = match rows.len() <= MOST_MARKERS || paths.is_empty() {
            true => 1,
            false => rows.len().div_ceil(FEW_MARKERS),
        };
        let mut points = Vec::new();
        for (place, row) in rows.iter().enumerate() {
            let at = point(row, measure);
            points.extend(at.map(|at| vec![at]));
            let look = (place % step == 0).then_some(look);
            self.mark(row, measure, at, look, layers);
        }

        // Many lines run together in the strip for "none", so a label goes elsewhere if it can.
        let is_above_strip =
            |path: &Vec<Point>| !self.y.has_zero_strip() || path[0][1] > ZERO_STRIP;
        paths.extend(points);
        if paths.iter().any(is_above_strip) {
            paths.retain(is_above_strip);
        }
        paths
    }

    /// A row's marker, its intervals and its ring.
    fn mark(
        &self,
        row: &Row,
        measure: Column,
        at: Option<Point>,
        look: Option<Look>,
        layers: &mut Layers,
    ) {
        let request = self.selection.request;
        let along = request.along[0];
        let ring = |at| Mark::ring(at, self.palette.ink);
        let Some(at) = at else {
            let x = self.x.place(along.value(row));
            let x = x.filter(|_| measure.number(row).is_none());
            layers.markers.extend(x.map(|x| ring([x, 1.0])));
            return;
        };
        layers.markers.extend(self.is_ringed(row).then(|| ring(at)));
        let is_none = measure.number(row) == Some(0.0);
        let colour = look.map_or(self.palette.subdued, |look| look.colour);
        for (side, axis, column) in [(0, self.x, along), (1, self.y, measure)] {
            let interval = column
                .interval(row)
                .filter(|_| request.tailoring.intervals && !is_none);
            let ends = interval.into_iter().flatten().filter_map(|end| {
                let mut point = at;
                point[side] = axis.place_beyond(Value::Number(end))?;
                Some(point)
            });
            let whisker = clipped(&Vec::from_iter(ends), side, [0.0, 1.0]).into_iter();
            layers
                .under
                .extend(whisker.map(|whisker| Mark::line(whisker, colour, 1.0)));
        }
        let inside = is_none.then_some(self.palette.ground);
        let marker = look.map(|look| Mark::marker(at, look, self.radius(), inside));
        layers.markers.extend(marker);
    }

    fn radius(&self) -> f64 {
        match self.selection.request.kind {
            ChartKind::Scatter => 1.4 * MARKER_RADIUS,
            _ => 0.9 * MARKER_RADIUS,
        }
    }

    fn is_ringed(&self, row: &Row) -> bool {
        self.selection.request.measure.trial().is_some() && row.has_collapsed()
    }

    /// The stretches of a path that are unbroken, within the panel, and all in or all out of a strip for zero.
    fn runs(&self, path: &[Option<PlacedValue>]) -> Vec<Vec<Point>> {
        let mut runs = Vec::new();
        for run in path.chunk_by(|a, b| a.map(|a| a.is_apart) == b.map(|b| b.is_apart)) {
            let points = Vec::from_iter(run.iter().flatten().map(|placed| placed.at));
            match run[0] {
                Some(first) if first.is_apart[1] && points.len() > 1 => runs.push(points),
                _ => runs.extend(clipped(&points, 1, self.y.span())),
            }
        }
        runs
    }

    pub fn key(&self, look: Look, label: impl Into<String>) -> LegendKey {
        let stroke = Mark::line(LegendKey::STROKE, look.colour, self.palette.line_width);
        let marker = Mark::marker([0.0; 2], look, self.radius(), None);
        match self.selection.request.kind {
            ChartKind::Scatter => LegendKey::new([marker], label),
            _ => LegendKey::new([stroke, marker], label),
        }
    }

    pub fn ring_key(&self) -> Option<LegendKey> {
        let ring = Mark::ring([0.0; 2], self.palette.ink);
        let is_used = self.selection.rows.any(|row| self.is_ringed(row));
        is_used.then(|| LegendKey::new([ring], "triangles collapsed"))
    }
}

#[derive(Clone, Copy)]
struct PlacedValue {
    at: Point,
    /// Whether its x, and its y, is in a strip for zero, so that the slope of a line to it means nothing.
    is_apart: [bool; 2],
}
