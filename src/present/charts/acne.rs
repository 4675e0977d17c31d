//! Acne and leaks together: as two lines with the safe window between them, or as a map of outcomes.

use itertools::Itertools;

use super::axis::{ChartAxis, ZERO_STRIP};
use super::cells;
use super::figure::{Figure, Panel};
use super::labels::FloatingLabel;
use super::legend::{LegendKey, emblem};
use super::plot::{Layers, PointPlot};
use super::points::{extent, horizontal_axis};
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::Notation::Typeset;
use crate::present::look::{ACNE, Colour, LEAK, rgb};
use crate::present::marks::Mark;
use crate::present::window::{LIMIT, SpawnOutcome, is_safe, window};
use crate::results::column::Value;
use crate::results::columns::{BIAS, LEAK_RATE, SELF_HIT_RATE, SPAWN};
use crate::results::grouping::Rows;
use crate::results::row::Row;

pub const PARTS: [&str; 2] = ["acne", "leaks"];
/// Between the colours of acne and of leaks.
const BOTH: Colour = rgb(0x6b3fa0);

fn safe_meaning() -> String {
    format!("safe: both under {}", Typeset.percent(LIMIT))
}

pub fn lines<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = selection.request.along[0];
    let look = |place, colour| palette.look(place).in_colour(colour);
    let flaws = [(SELF_HIT_RATE, ACNE, 0), (LEAK_RATE, LEAK, 1)].map(|(column, colour, place)| {
        let (meaning, look) = selection.request.tailoring.styling.part(
            PARTS[place],
            PARTS[place],
            look(place, colour),
        );
        (column, look, meaning)
    });
    let (flaws, absent): (Vec<_>, Vec<_>) = flaws.into_iter().partition(|(column, ..)| {
        selection
            .rows
            .any(|row| column.number(row) != Some(0.0) || row.has_collapsed())
    });
    let notes = Vec::from_iter(
        absent
            .iter()
            .map(|(.., meaning)| format!("These rows have no {meaning}.")),
    );
    let mut heights = Vec::from_iter(
        flaws
            .iter()
            .flat_map(|(column, ..)| extent(selection, *column)),
    );
    heights.push(LIMIT);
    let y = ChartAxis::log(SELF_HIT_RATE.labelled("share of rays"), &heights);
    let figure = Figure::new(horizontal_axis(selection), selection.on_side(1, y));

    if flaws.is_empty() {
        return Figure { notes, ..figure };
    }

    let plot = PointPlot::new(selection, palette, &figure);
    let mut panels = Vec::new();
    for (heading, rows) in selection.panels() {
        let rows = rows.in_order_of(along);
        let mut layers = Layers::default();
        let mut panel = Panel::new(heading, Vec::new());
        for (place, (column, look, meaning)) in flaws.iter().cloned().enumerate() {
            let paths = plot.line(&rows, column, look, 0.6 * place as f64 - 0.3, &mut layers);
            let label = FloatingLabel::of_series(meaning, look.colour, paths, place);
            panel.labels.push(label);
        }
        let limit = figure.y.place_number(LIMIT).map(|y| [[0.0, y], [1.0, y]]);
        panel
            .marks
            .extend(limit.map(|ends| Mark::dashes(ends, palette.muted, 1.0)));
        panel.marks.extend(layers.stacked());
        panel.shading.extend(shaded_window(&rows, &figure, palette));
        panels.push(panel);
    }
    let mut legend = vec![LegendKey::area(palette.safe, safe_meaning())];
    legend.extend(plot.ring_key());
    let series_keys = Vec::from_iter(
        flaws
            .into_iter()
            .map(|(_, look, meaning)| plot.key(look, meaning)),
    );
    Figure {
        panels,
        notes,
        series_keys,
        legend,
        least_panel: [170.0, 120.0],
        ..figure
    }
}

/// A band from the first safe row to the last.
fn shaded_window(rows: &[&Row], figure: &Figure, palette: &Palette) -> Option<Mark> {
    /// So that a window of one row can be seen.
    const OVERHANG: f64 = 0.012;
    let along = figure.x.column;
    let [left, right] = window(rows)?.map(|place| figure.x.place(along.value(rows[place])));
    let bottom = f64::from(figure.y.has_zero_strip()) * ZERO_STRIP;
    let corners = [[left? - OVERHANG, bottom], [right? + OVERHANG, 1.0]];
    Some(Mark::area(corners, palette.safe))
}

pub fn map<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = [selection.request.along[0], selection.request.along[1]];
    let axes = along.map(|column| {
        let mut slots = selection.map_slots(column);
        for (spawn, label) in slots.iter_mut().filter(|_| column == SPAWN) {
            *label += &only_bias(selection, *spawn);
        }
        selection.labelled(ChartAxis::slots(column, slots))
    });
    let flaws = [
        (SpawnOutcome::Acne, ACNE, "acne"),
        (SpawnOutcome::Leaks, LEAK, "leaks"),
        (SpawnOutcome::Both, BOTH, "both"),
        (SpawnOutcome::TooClose, palette.grid, "too close to call"),
        (
            SpawnOutcome::Blind,
            palette.muted,
            "lost hits could hide acne",
        ),
    ];
    // The markers tell the outcomes apart in grey print.
    let look = |place: usize| palette.look(place).in_colour(flaws[place].1);
    let place_of = |row: &Row| {
        flaws
            .iter()
            .position(|flaw| Some(flaw.0) == SpawnOutcome::of(row))
    };
    let mut legend = vec![LegendKey::area(palette.safe, safe_meaning())];
    let occurring = selection
        .rows
        .iter()
        .filter_map(|row| place_of(row))
        .sorted()
        .dedup();
    legend.extend(occurring.map(|place| LegendKey::bar(look(place), flaws[place].2)));
    cells::map(
        selection,
        axes,
        legend,
        palette,
        |row, at| match place_of(row).map(look) {
            Some(look) => Some((look.colour, Some(emblem(at, look)))),
            None => is_safe(row).then_some((palette.safe, None)),
        },
    )
}

/// `, bias 0.001`, if that is the one bias of a method in this chart.
fn only_bias(selection: &Selection, spawn: Value) -> String {
    let rows = selection.rows.such_that(|row| SPAWN.value(row) == spawn);
    match BIAS.distinct(&rows)[..] {
        [bias @ Value::Number(_)] => format!(", bias {}", selection.write(BIAS, bias)),
        _ => String::new(),
    }
}
