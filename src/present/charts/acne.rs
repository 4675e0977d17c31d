//! Acne and leaks together: as two lines with the safe window between them, or as a map of outcomes.

use super::axis::{ChartAxis, ZERO_STRIP};
use super::heat_map::collapse_key;
use super::legend::{LegendKey, emblem};
use super::page::{Figure, SMALL};
use super::points::{Layers, PointPlot, extent, horizontal_axis};
use super::selection::Selection;
use super::theme::{Palette, legible_on, mix};
use crate::base::numbers::Notation::Typeset;
use crate::present::look::{ACNE, Colour, LEAK, Look};
use crate::present::shapes::{Align, Shape};
use crate::present::window::{LIMIT, SpawnOutcome, window};
use crate::results::column::Value;
use crate::results::columns::{BIAS, LEAK_RATE, SELF_HIT_RATE, SPAWN};
use crate::results::row::Row;

/// The gap around a cell of a map, as a part of the panel.
const SEAM: f64 = 0.002;

fn safe_colour(palette: &Palette) -> Colour {
    mix(palette.ground, palette.look(2).colour, 0.25)
}

fn safe_meaning() -> String {
    format!("safe: both under {}", Typeset.percent(LIMIT))
}

pub fn lines<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = selection.request.along[0];
    let look = |place, colour| Look {
        colour,
        ..palette.look(place)
    };
    let flaws = [
        (
            SELF_HIT_RATE,
            look(0, ACNE),
            "acne: it hits the surface it leaves",
        ),
        (
            LEAK_RATE,
            look(1, LEAK),
            "leak: it starts beyond its blocker",
        ),
    ];
    let mut heights = flaws
        .map(|(column, ..)| extent(column, &selection.rows))
        .concat();
    heights.extend([LIMIT, 1.0]);
    let y = ChartAxis::log(SELF_HIT_RATE.labelled("share of rays"), &heights);
    let mut figure = Figure::new(horizontal_axis(selection), y);
    figure.least_panel = [170.0, 120.0];
    let limit_line = |ends| Shape::dashes(ends, palette.muted, 1.0);

    let plot = PointPlot::new(selection, palette, &figure, None);
    let mut panels = Vec::new();
    for (heading, mut rows) in selection.panels() {
        rows.sort_by_key(|row| along.value(row));
        let mut layers = Layers::default();
        layers
            .under
            .extend(shaded_window(selection, &rows, &figure, palette));
        let limit = figure.y.place_number(LIMIT);
        layers
            .under
            .extend(limit.map(|y| limit_line([[0.0, y], [1.0, y]])));
        for ((column, look, _), level) in flaws.into_iter().zip([-0.3, 0.3]) {
            plot.line(&rows, column, look, level, &mut layers);
        }
        panels.push((heading, layers.stacked()));
    }
    let mut legend = Vec::from(flaws.map(|(_, look, meaning)| plot.key(look, meaning)));
    legend.push(LegendKey::new(
        [
            LegendKey::swatch(safe_colour(palette)),
            limit_line(LegendKey::STROKE),
        ],
        safe_meaning(),
    ));
    legend.extend(plot.ring_key());
    Figure {
        panels,
        legend,
        ..figure
    }
}

/// A band from the first safe row to the last. On a chart against bias it names them.
fn shaded_window(
    selection: &Selection,
    rows: &[&Row],
    figure: &Figure,
    palette: &Palette,
) -> Vec<Shape> {
    /// So that a window of one row can be seen.
    const OVERHANG: f64 = 0.012;
    let along = selection.request.along[0];
    let Some(ends) = window(rows).map(|ends| ends.map(|place| along.value(rows[place]))) else {
        return Vec::new();
    };
    let [Some(left), Some(right)] = ends.map(|end| figure.x.place(end)) else {
        return Vec::new();
    };
    let bottom = if figure.y.has_zero_strip() {
        ZERO_STRIP
    } else {
        0.0
    };
    let band = Shape::Box {
        corners: [[left - OVERHANG, bottom], [right + OVERHANG, 1.0]],
        colour: safe_colour(palette),
    };
    let [least, most] = ends.map(|end| along.write(end, Typeset, 2));
    let label = if least == most {
        least
    } else {
        format!("{least} to {most}")
    };
    // Near a side of the panel, the label starts at the band and runs inwards.
    let (x, align) = match (left + right) / 2.0 {
        ..0.25 => (left, Align::Start),
        0.75.. => (right, Align::End),
        middle => (middle, Align::Middle),
    };
    let label = Shape::text([x, 0.9], &label, SMALL, palette.ink, align);
    [band]
        .into_iter()
        .chain((along == BIAS).then_some(label))
        .collect()
}

pub fn map<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = [selection.request.along[0], selection.request.along[1]];
    let [x, y] = along.map(|column| {
        let mut slots = selection.slots(column);
        if column == SPAWN {
            slots
                .iter_mut()
                .for_each(|(spawn, label)| *label += &only_bias(selection, *spawn));
        }
        // Names read from the top down.
        if column == along[1] && slots.iter().all(|(value, _)| value.number().is_none()) {
            slots.reverse();
        }
        ChartAxis::slots(column, slots)
    });
    let half = [&x, &y].map(|axis| 0.5 / axis.slot_count().unwrap_or(1) as f64 - SEAM);
    let outcomes = [
        (SpawnOutcome::Safe, safe_colour(palette), safe_meaning()),
        (SpawnOutcome::Acne, ACNE, "acne".into()),
        (SpawnOutcome::Leaks, LEAK, "leaks".into()),
        (SpawnOutcome::Both, palette.ink, "both".into()),
        (
            SpawnOutcome::TooClose,
            palette.grid,
            "too close to call".into(),
        ),
        (
            SpawnOutcome::Blind,
            palette.muted,
            "lost hits could hide acne".into(),
        ),
    ];
    // The markers tell the outcomes apart in grey print.
    let look = |place: usize| Look {
        colour: outcomes[place].1,
        ..palette.look(place.saturating_sub(1))
    };
    let place_of = |row: &Row| {
        let outcome = SpawnOutcome::of(row)?;
        outcomes.iter().position(|known| known.0 == outcome)
    };
    let cell = |row: &Row| {
        let at = [x.place(along[0].value(row))?, y.place(along[1].value(row))?];
        let place = place_of(row)?;
        let colour = outcomes[place].1;
        let corners = [-1.0, 1.0].map(|side| [at[0] + side * half[0], at[1] + side * half[1]]);
        let mut shapes = vec![Shape::Box { corners, colour }];
        shapes.extend((place > 0).then(|| emblem(at, look(place))));
        shapes.extend(
            row.has_collapsed()
                .then(|| Shape::line(corners, legible_on(colour), 1.0)),
        );
        Some(shapes)
    };
    let panels = selection.panels().map(|(heading, rows)| {
        (
            heading,
            rows.into_iter().filter_map(cell).flatten().collect(),
        )
    });
    let panels = panels.collect();

    let occurs = |place: &usize| {
        selection
            .rows
            .iter()
            .any(|row| place_of(row) == Some(*place))
    };
    let key = |place: usize| match place {
        0 => LegendKey::new([LegendKey::swatch(outcomes[0].1)], &outcomes[0].2),
        _ => LegendKey::bar(look(place), &outcomes[place].2),
    };
    let mut legend = Vec::from_iter(
        (0..outcomes.len())
            .filter(|place| *place == 0 || occurs(place))
            .map(key),
    );
    legend.extend(
        selection
            .rows
            .iter()
            .any(|row| row.has_collapsed())
            .then(|| collapse_key(palette)),
    );
    Figure {
        panels,
        legend,
        ..Figure::new(x, y)
    }
}

/// `, bias 0.001`, if that is the one bias of a method in this chart.
fn only_bias(selection: &Selection, spawn: Value) -> String {
    let rows = selection.rows.iter().copied();
    let rows = Vec::from_iter(rows.filter(|row| SPAWN.value(row) == spawn));
    match BIAS.distinct(&rows)[..] {
        [bias @ Value::Number(_)] => format!(", bias {}", selection.write(BIAS, bias)),
        _ => String::new(),
    }
}
