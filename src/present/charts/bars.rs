//! Bars from zero, each with its value. They lie down, to leave room for long names.

use super::axis::ChartAxis;
use super::figure::{Figure, Panel, shows_frames};
use super::legend::{LegendKey, emblem};
use super::naming::remark;
use super::points::extent;
use super::selection::Selection;
use super::theme::{Palette, legible_on};
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::count;
use crate::present::marks::{Align, Mark, width_of};
use crate::results::column::{Column, Value};
use crate::results::columns::{FRAME_MS, LOSS};
use crate::results::row::Row;

const VALUE_SIZE: f64 = 11.0;
/// The axis reaches this much past the longest bar, to hold its value.
const HEADROOM: f64 = 1.3;
/// The part of a slot that its bars fill.
const FILLED: f64 = 0.8;
/// The least width, in points, that the panel of a narrow page has.
const NARROW_PANEL: f64 = 250.0;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = selection.request.along[0];
    let measure = selection.request.measure;
    let mut slots = selection.slots(along);
    slots.reverse();
    let is_as_written = |value| selection.own_name(along, value).is_none();
    for (value, label) in slots.iter_mut().filter(|slot| is_as_written(slot.0)) {
        label.push_str(remark(along, *value));
    }
    let series_count = selection.series_count() as f64;
    let bar_count = slots.len() as f64 * series_count;
    let thickness = (FILLED / bar_count).min(0.16);
    let mut reach = extent(selection, measure);
    let has_frame = shows_frames(selection);
    reach.extend(has_frame.then_some(FRAME_MS));
    if let Some([_, high]) = selection.request.tailoring.ranges[1] {
        reach = vec![high];
    }
    reach.iter_mut().for_each(|end| *end *= HEADROOM);
    let mut figure = Figure::new(
        selection.labelled(ChartAxis::linear(measure, &reach)),
        ChartAxis::slots(along, slots),
    );
    figure.least_panel[1] = (bar_count * (VALUE_SIZE + 1.0) / FILLED).max(80.0);

    for (heading, rows) in selection.panels() {
        let mut marks = Vec::new();
        for row in rows {
            let Some(middle) = figure.y.place(along.value(row)) else {
                continue;
            };
            let series = selection.series_of(row);
            let look = selection.look(row, palette);
            let y = middle + ((series_count - 1.0) / 2.0 - series as f64) * thickness;
            let number = measure.number(row).unwrap_or(0.0);
            let is_cut = !selection.request.tailoring.admits(1, number);
            let shown = if is_cut { reach[0] / HEADROOM } else { number };
            let length = figure.x.place_number(shown).unwrap_or(0.0);
            let mut end = length;
            if length > 0.0 {
                let half = 0.46 * thickness;
                let corners = [[0.0, y - half], [length.max(0.003), y + half]];
                marks.push(Mark::area(corners, look.colour));
                let ends = measure
                    .interval(row)
                    .filter(|_| selection.request.tailoring.intervals && !is_cut)
                    .map(|ends| ends.map(|end| figure.x.place_number(end)));
                if let Some([Some(low), Some(high)]) = ends {
                    marks.push(Mark::line([[low, y], [high, y]], palette.ink, 1.0));
                    end = high;
                }
            }
            // Every bar shows its series' marker: on itself, or beside it if it is too short.
            if series_count > 1.0 && length > 0.05 {
                marks.push(emblem([0.022, y], look));
            } else if series_count > 1.0 {
                let inside = (length == 0.0).then_some(palette.ground);
                marks.push(Mark::marker([end + 0.022, y], look, 3.4, inside));
                end += 0.035;
            }
            let start = end + 0.012;
            let text = value_text(measure, row)
                + selection.unit_remark(row)
                + if is_cut { " (cut off)" } else { "" };
            let needed = width_of(&text, VALUE_SIZE) / (1.0 - start).max(0.1);
            figure.least_panel[0] = figure.least_panel[0].max(needed);
            // A narrow page cannot widen, so there a long value stands on its bar.
            let (x, ink, align) = match palette.is_narrow && needed > NARROW_PANEL && length > 0.5 {
                true => (length - 0.012, legible_on(look.colour), Align::End),
                false => (start, palette.ink, Align::Start),
            };
            marks.push(Mark::text([x, y], &text, VALUE_SIZE, ink, align));
        }
        let mut panel = Panel::new(heading, marks);
        if let Some(x) = figure.x.place_number(FRAME_MS).filter(|_| has_frame) {
            panel.mark_frame([[x, 0.0], [x, 1.0]], palette);
        }
        figure.panels.push(panel);
    }
    figure.legend = selection.legend(palette, LegendKey::bar);
    figure
}

fn value_text(measure: Column, row: &Row) -> String {
    let value = match (measure.share(row), measure.value(row)) {
        (Some(share), _) if share.events == 0 => format!("none in {}", count(share.trials)),
        (_, Value::Missing) => "no true hits".into(),
        (_, value) => measure.write(value, Typeset, 3),
    };
    let value = match row.misplaced().filter(|_| measure == LOSS) {
        Some(share) => format!("{value}; {} misplaced", Typeset.percent(share.rate())),
        None => value,
    };
    let has_dagger = measure.trial().is_some() && row.has_collapsed();
    value + if has_dagger { " †" } else { "" }
}
