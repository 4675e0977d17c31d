//! Wrong answers, stacked by their cause or by their severity.

use super::axis::ChartAxis;
use super::figure::{Figure, Panel};
use super::legend::{LegendKey, MARKER_RADIUS, emblem};
use super::page::SMALL;
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::statistics::Share;
use crate::base::words::{Cause, Severity};
use crate::present::look::{Look, MISPLACED, colour_of};
use crate::present::marks::{Mark, Point, width_of};
use crate::present::names::where_lost;
use crate::results::column::{Column, Value};
use crate::results::columns::{EPSILON, ERROR_RATE, FAULT_RATE, LOST_OR_MISPLACED, ROUNDING_RATE};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// The least height of a layer, so that a few lost hits do not look like none.
const SLIVER: f64 = 0.008;
/// The least height of a layer that carries its marker.
const ROOMY: f64 = 0.06;

/// One part of each stack.
#[derive(Clone, Copy)]
enum Layer {
    Lost(Cause),
    Misplaced,
    Wrong(Severity),
}

impl Layer {
    /// From the bottom up.
    fn all(kind: ChartKind) -> Vec<Self> {
        let lost = Cause::OF_LOSS.iter().map(|&cause| Self::Lost(cause));
        match kind {
            ChartKind::Severity => [Severity::Fault, Severity::Rounding]
                .map(Self::Wrong)
                .into(),
            _ => lost.chain([Self::Misplaced]).collect(),
        }
    }

    /// What a chart's `names` and `colours` call it.
    fn word(self) -> &'static str {
        match self {
            Self::Lost(cause) => cause.word(),
            Self::Misplaced => "misplaced",
            Self::Wrong(severity) => severity.word(),
        }
    }

    /// Its label and its look. `place` is its own among all layers.
    fn key(self, place: usize, selection: &Selection, palette: &Palette) -> (String, Look) {
        let (label, colour) = match self {
            Self::Lost(cause) => (format!("lost {}", where_lost(cause)), colour_of(cause)),
            Self::Misplaced => ("misplaced hit".into(), MISPLACED),
            Self::Wrong(Severity::Fault) => (
                "fault: no nearby ray has this answer".into(),
                palette.look(4).colour,
            ),
            Self::Wrong(Severity::Rounding) => {
                ("rounding: right for a nearby ray".into(), palette.subdued)
            }
        };
        let look = palette.look(place).in_colour(colour);
        selection
            .request
            .tailoring
            .styling
            .part(self.word(), &label, look)
    }

    /// Its share, if the row has any of it.
    fn rate(self, row: &Row) -> Option<f64> {
        let share = match self {
            Self::Lost(cause) => Share::new(row.rejected(cause)?, row.true_hits?),
            Self::Misplaced => row.misplaced(),
            Self::Wrong(Severity::Fault) => FAULT_RATE.share(row),
            Self::Wrong(Severity::Rounding) => ROUNDING_RATE.share(row),
        };
        share.filter(|share| share.events > 0).map(Share::rate)
    }
}

pub fn parts(kind: ChartKind) -> Vec<&'static str> {
    Layer::all(kind).into_iter().map(Layer::word).collect()
}

/// What a chart's whole stacks add up to. For any other chart, that is its measure.
pub fn total(selection: &Selection) -> Column {
    let has_misplaced = selection.rows.iter().any(|row| row.misplaced().is_some());
    match selection.request.kind {
        ChartKind::Severity => ERROR_RATE,
        ChartKind::Causes if has_misplaced => LOST_OR_MISPLACED,
        _ => selection.request.measure,
    }
}

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = selection.request.along[0];
    let total = total(selection);
    let layers = Layer::all(selection.request.kind);
    let slots = selection.slots(along);
    let count = slots.len() as f64;
    let half = (0.42 / count).min(0.1);
    let rates = Vec::from_iter(selection.rows.iter().filter_map(|row| total.number(row)));
    // Numbers may go unlabelled between others, but every name must be read.
    let names = slots.iter().filter(|slot| slot.0.number().is_none());
    let slot_width = names
        .map(|slot| width_of(&slot.1, SMALL) + 4.0)
        .fold(8.0, f64::max);
    let mut figure = Figure::new(
        selection.labelled(ChartAxis::slots(along, slots)),
        selection.on_side(1, ChartAxis::linear(total, &rates)),
    );
    figure.least_panel = [(count * slot_width).clamp(190.0, 600.0), 85.0];

    let circle = palette.look(0).in_colour(palette.ink);
    let hollow = |at: Point| Mark::marker(at, circle, MARKER_RADIUS, Some(palette.ground));
    let ring = |at: Point| Mark::ring(at, palette.ink);
    let is_course = |row: &Row| along == EPSILON && row.has_course_epsilon();
    for (heading, rows) in selection.panels() {
        let mut marks = Vec::new();
        let mut course = None;
        for row in rows {
            let Some(x) = figure.x.place(along.value(row)) else {
                continue;
            };
            course = course.or(is_course(row).then_some(x));
            let mut top = 0.0;
            for (place, &layer) in layers.iter().enumerate() {
                let rate = layer.rate(row).map(Value::Number);
                let Some(height) = rate.and_then(|rate| figure.y.place_beyond(rate)) else {
                    continue;
                };
                let bottom = top;
                let (_, look) = layer.key(place, selection, palette);
                top = (top + height.max(SLIVER)).min(1.0);
                marks.push(Mark::area(
                    [[x - half, bottom], [x + half, top]],
                    look.colour,
                ));
                marks.extend((height > ROOMY).then(|| emblem([x, (bottom + top) / 2.0], look)));
            }
            marks.extend((total.number(row) == Some(0.0)).then(|| hollow([x, 0.025])));
            marks.extend(row.has_collapsed().then(|| ring([x, f64::max(top, 0.025)])));
        }
        let mut panel = Panel::new(heading, marks);
        if let Some(x) = course {
            panel.mark_course_epsilon(x, palette);
        }
        figure.panels.push(panel);
    }

    let legend = &mut figure.legend;
    for (place, &layer) in layers.iter().enumerate() {
        if selection.rows.any(|row| layer.rate(row).is_some()) {
            let (label, look) = layer.key(place, selection, palette);
            legend.push(LegendKey::bar(look, label));
        }
    }
    if rates.contains(&0.0) {
        legend.push(LegendKey::new([hollow([0.0; 2])], "none"));
    }
    if selection.rows.any(Row::has_collapsed) {
        legend.push(LegendKey::new([ring([0.0; 2])], "triangles collapsed"));
    }
    figure
}
