//! Lines and scatter plots: a marker for each row, with its interval.

use super::axis::{ChartAxis, ZERO_STRIP};
use super::crossings;
use super::footer::weakest_none;
use super::legend::{LegendKey, MARKER_RADIUS};
use super::page::Figure;
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::{Palette, mix};
use crate::base::numbers::Notation::Typeset;
use crate::present::look::{Colour, Look};
use crate::present::shapes::{Point, Shape};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    EPSILON, LOSS, PREDICTED_LOSS, SEED, TIME_WITH_BUILD, TIME_WITH_TREE,
};
use crate::results::grouping::{AXES, group};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let request = selection.request;
    let rows = &selection.rows;
    let predicts = request.kind == ChartKind::Lines
        && (request.measure, request.beside) == (LOSS, None)
        && rows
            .iter()
            .any(|row| PREDICTED_LOSS.number(row).is_some_and(|rate| rate > 0.0));
    let dashed = request.beside.or(predicts.then_some(PREDICTED_LOSS));

    let mut heights = extent(request.measure, rows);
    heights.extend(rows.iter().filter_map(|row| dashed?.number(row)));
    let mut y = selection.labelled(ChartAxis::measure(request.measure, &heights, request.log));
    if [Some(TIME_WITH_BUILD), Some(TIME_WITH_TREE)].contains(&request.beside) {
        y.label = "time (ms)".into();
    }
    let mut figure = Figure::new(horizontal_axis(selection), y);

    let plot = PointPlot::new(selection, palette, &figure, dashed);
    let course = (request.along == [EPSILON])
        .then(|| plot.x.place_number(COURSE_EPSILON))
        .flatten();
    let mut has_crossings = false;
    let mut panels = Vec::new();
    for (heading, rows) in selection.panels() {
        let mut layers = Layers::default();
        let marks = crossings::marks(selection, &rows, &figure, palette);
        has_crossings |= !marks.is_empty();
        layers
            .under
            .extend(course.map(|x| course_line([[x, 0.0], [x, 1.0]], palette)));
        let bound = weakest_none(request.measure, &rows)
            .and_then(|none| plot.y.place_number(none.interval()[1]));
        layers
            .under
            .extend(bound.map(|y| bound_line([[0.0, y], [1.0, y]], palette)));
        group(&rows, &selection.series)
            .into_iter()
            .for_each(|series| plot.series(series, &mut layers));
        panels.push((heading, [layers.stacked(), marks].concat()));
    }
    figure.legend = plot.legend();
    figure.panels = panels;
    figure.legend.extend(course.map(|_| course_key(palette)));
    figure
        .legend
        .extend(has_crossings.then(|| crossings::key(palette)));
    figure
}

pub fn course_line(ends: [Point; 2], palette: &Palette) -> Shape {
    Shape::line(ends, palette.course, 3.5)
}

fn bound_line(ends: [Point; 2], palette: &Palette) -> Shape {
    Shape::line(ends, mix(palette.ground, palette.ink, 0.4), 1.25)
}

pub fn course_key(palette: &Palette) -> LegendKey {
    let label = format!("the course’s {}", Typeset.number(COURSE_EPSILON, 3));
    LegendKey::new([course_line([[0.0, -7.0], [0.0, 7.0]], palette)], label)
}

/// Every value of a column, and the ends of its intervals.
pub fn extent(column: Column, rows: &[&Row]) -> Vec<f64> {
    let values = rows.iter().filter_map(|row| column.number(row));
    values
        .chain(rows.iter().filter_map(|row| column.interval(row)).flatten())
        .collect()
}

pub fn horizontal_axis<'a>(selection: &Selection<'a>) -> ChartAxis<'a> {
    let column = selection.request.along[0];
    let values = extent(column, &selection.rows);
    let fits_log = |row: &&Row| column.number(row).is_some_and(|value| value >= 0.0);
    if selection.request.kind == ChartKind::Scatter && !AXES.contains(&column) {
        selection.labelled(ChartAxis::measure(column, &values, None))
    } else if column != SEED
        && selection.rows.iter().all(fits_log)
        && values.iter().any(|&value| value > 0.0)
    {
        selection.labelled(ChartAxis::log(column, &values))
    } else {
        ChartAxis::slots(column, selection.slots(column))
    }
}

#[derive(Default)]
pub struct Layers {
    pub under: Vec<Shape>,
    lines: Vec<Shape>,
    dashes: Vec<Shape>,
    markers: Vec<Shape>,
}

impl Layers {
    pub fn stacked(self) -> Vec<Shape> {
        [self.under, self.lines, self.dashes, self.markers].concat()
    }
}

pub struct PointPlot<'a> {
    selection: &'a Selection<'a>,
    palette: &'a Palette,
    x: &'a ChartAxis<'a>,
    y: &'a ChartAxis<'a>,
    dashed: Option<Column>,
}

impl<'a> PointPlot<'a> {
    pub fn new(
        selection: &'a Selection<'a>,
        palette: &'a Palette,
        figure: &'a Figure<'a>,
        dashed: Option<Column>,
    ) -> Self {
        Self {
            selection,
            palette,
            x: &figure.x,
            y: &figure.y,
            dashed,
        }
    }

    fn series(&self, mut rows: Vec<&Row>, layers: &mut Layers) {
        let request = self.selection.request;
        rows.sort_by_key(|row| request.along[0].value(row));
        let place = self.selection.series_of(rows[0]);
        let look = self.selection.look(place, self.palette);
        let level = (place as f64 + 0.5) / self.selection.series_count() as f64 - 0.5;
        self.line(&rows, request.measure, look, level, layers);
    }

    /// `rows` are in order. Zeros of different lines would hide each other, so each has its `level` in
    /// the strip, from −½ to ½.
    pub fn line(
        &self,
        rows: &[&Row],
        measure: Column,
        look: Look,
        level: f64,
        layers: &mut Layers,
    ) {
        let request = self.selection.request;
        let along = request.along[0];
        let faint = mix(self.palette.ground, look.colour, 0.45);
        let point = |row: &Row, column: Column| -> Option<Point> {
            let x = self.x.place(along.value(row))?;
            let y = self.y.place(column.value(row))?;
            Some([
                x,
                if self.is_zero(y) {
                    y + level * ZERO_STRIP * 0.6
                } else {
                    y
                },
            ])
        };

        if request.kind != ChartKind::Scatter {
            let path: Vec<_> = rows.iter().map(|row| point(row, measure)).collect();
            for pair in path.windows(2) {
                if let [Some(from), Some(to)] = *pair
                    && (self.is_apart(from) || self.is_apart(to))
                {
                    layers.under.push(Shape::line([from, to], faint, 0.75));
                }
            }
            layers.lines.extend(
                self.runs(&path)
                    .map(|run| Shape::line(run, look.colour, self.palette.line_width)),
            );
        }
        if let Some(column) = self.dashed {
            let path: Vec<_> = rows.iter().map(|row| point(row, column)).collect();
            layers
                .dashes
                .extend(self.runs(&path).map(|run| self.dashes(run, look)));
            // A point with no neighbour gets a dash of its own.
            if let [&[x, y]] = path
                .iter()
                .flatten()
                .filter(|at| !self.is_apart(**at))
                .collect::<Vec<_>>()[..]
            {
                layers
                    .dashes
                    .push(self.dashes(vec![[(x - 0.02).max(0.0), y], [x + 0.02, y]], look));
            }
            let dots = path.iter().flatten().filter(|_| request.beside.is_some());
            layers.dashes.extend(dots.map(|&at| Shape::Marker {
                at,
                look,
                radius: 2.2,
                inside: None,
            }));
        }

        for row in rows {
            let Some(at) = point(row, measure) else {
                let x = self.x.place(along.value(row));
                layers.markers.extend(x.map(|x| Shape::Ring {
                    at: [x, 1.0],
                    colour: self.palette.ink,
                }));
                continue;
            };
            let none = measure.value(row) == Value::Number(0.0);
            let ends = |axis: &ChartAxis, column: Column| {
                let [low, high] = column.interval(row)?;
                Some([axis.place_number(low)?, axis.place_number(high)?])
            };
            if let Some([low, high]) = ends(self.y, measure).filter(|_| !none) {
                layers
                    .under
                    .push(Shape::line([[at[0], low], [at[0], high]], look.colour, 1.0));
            }
            if let Some([low, high]) = ends(self.x, along) {
                layers
                    .under
                    .push(Shape::line([[low, at[1]], [high, at[1]]], look.colour, 1.0));
            }
            let inside = none.then_some(self.palette.ground);
            layers.markers.push(Shape::Marker {
                at,
                look,
                radius: self.radius(),
                inside,
            });
            if self.is_ringed(row) {
                layers.markers.push(Shape::Ring {
                    at,
                    colour: self.palette.ink,
                });
            }
        }
    }

    fn radius(&self) -> f64 {
        if self.selection.request.kind == ChartKind::Scatter {
            1.4 * MARKER_RADIUS
        } else {
            MARKER_RADIUS
        }
    }

    fn is_ringed(&self, row: &Row) -> bool {
        self.selection.request.measure.trial().is_some() && row.has_collapsed()
    }

    fn is_zero(&self, y: f64) -> bool {
        self.y.has_zero_strip() && y < ZERO_STRIP
    }

    /// Whether a point is in a strip for zero, so that the slope of a line to it means nothing.
    fn is_apart(&self, [x, y]: Point) -> bool {
        self.is_zero(y) || (self.x.has_zero_strip() && x < ZERO_STRIP)
    }

    /// The unbroken stretches of a path.
    fn runs(&self, path: &[Option<Point>]) -> impl Iterator<Item = Vec<Point>> {
        path.split(|point| point.is_none_or(|point| self.is_apart(point)))
            .filter(|run| run.len() > 1)
            .map(|run| run.iter().flatten().copied().collect())
    }

    /// A prediction lies on its line, where the line's own colour would not show.
    fn dashes(&self, run: Vec<Point>, look: Look) -> Shape {
        match self.selection.request.beside {
            Some(_) => Shape::dashes(run, look.colour, self.palette.line_width),
            None => Shape::dashes(run, self.palette.ink, 0.75),
        }
    }

    fn marker(&self, look: Look, inside: Option<Colour>) -> Shape {
        Shape::Marker {
            at: [0.0; 2],
            look,
            radius: self.radius(),
            inside,
        }
    }

    pub fn key(&self, look: Look, label: impl Into<String>) -> LegendKey {
        let stroke = Shape::line(LegendKey::STROKE, look.colour, self.palette.line_width);
        match self.selection.request.kind {
            ChartKind::Scatter => LegendKey::new([self.marker(look, None)], label),
            _ => LegendKey::new([stroke, self.marker(look, None)], label),
        }
    }

    pub fn ring_key(&self) -> Option<LegendKey> {
        let ring = Shape::Ring {
            at: [0.0; 2],
            colour: self.palette.ink,
        };
        let is_used = self.selection.rows.iter().any(|row| self.is_ringed(row));
        is_used.then(|| LegendKey::new([ring], "triangles collapsed"))
    }

    fn legend(&self) -> Vec<LegendKey> {
        let Selection { request, rows, .. } = self.selection;
        let Palette {
            ink,
            ground,
            line_width,
            ..
        } = *self.palette;
        let mut keys = self
            .selection
            .legend(self.palette, |look, label| self.key(look, label));
        let neutral = Look {
            colour: ink,
            ..self.palette.look(0)
        };
        if request.beside.is_some() {
            keys.push(LegendKey::new(
                [Shape::line(LegendKey::STROKE, ink, line_width)],
                request.measure.label,
            ));
        }
        if let Some(column) = self.dashed {
            let label = if request.beside.is_some() {
                column.label
            } else {
                "predicted from determinants"
            };
            keys.push(LegendKey::new(
                [self.dashes(LegendKey::STROKE.into(), neutral)],
                label,
            ));
        }
        if weakest_none(request.measure, rows).is_some() {
            keys.push(LegendKey::new([self.marker(neutral, Some(ground))], "none"));
            keys.push(LegendKey::new(
                [bound_line(LegendKey::STROKE, self.palette)],
                "upper bound of “none”",
            ));
        }
        keys.extend(self.ring_key());
        keys
    }
}
