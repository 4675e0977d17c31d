//! Acne and leaks together: as two lines with the safe window between them, or as a map of outcomes.

use super::axis::{ChartAxis, ZERO_STRIP};
use super::figure::{Figure, Panel};
use super::heat_map::collapse_key;
use super::labels::{FloatingLabel, LabelRole};
use super::legend::{LegendKey, emblem};
use super::plot::{Layers, PointPlot};
use super::points::{extent, horizontal_axis};
use super::selection::Selection;
use super::theme::{Palette, legible_on};
use crate::base::numbers::Notation::Typeset;
use crate::present::look::{ACNE, Colour, LEAK, Look, rgb};
use crate::present::shapes::Shape;
use crate::present::window::{LIMIT, SpawnOutcome, window};
use crate::results::column::Value;
use crate::results::columns::{BIAS, LEAK_RATE, SELF_HIT_RATE, SPAWN};
use crate::results::row::Row;

/// Between the colours of acne and of leaks.
const BOTH: Colour = rgb(0x6b3fa0);
/// The gap around a cell of a map, as a part of the panel.
const SEAM: f64 = 0.002;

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
        (SELF_HIT_RATE, look(0, ACNE), "acne"),
        (LEAK_RATE, look(1, LEAK), "leaks"),
    ];
    let mut heights = flaws.map(|(column, ..)| extent(selection, column)).concat();
    heights.push(LIMIT);
    let y = ChartAxis::log(SELF_HIT_RATE.labelled("share of rays"), &heights);
    let figure = Figure::new(horizontal_axis(selection), selection.on_side(1, y));

    let plot = PointPlot::new(selection, palette, &figure);
    let mut panels = Vec::new();
    for (heading, mut rows) in selection.panels() {
        rows.sort_by_key(|row| along.value(row));
        let mut layers = Layers::default();
        let mut panel = Panel::new(heading, Vec::new());
        for (place, (column, look, meaning)) in flaws.into_iter().enumerate() {
            panel.labels.push(FloatingLabel {
                text: meaning.into(),
                colour: look.colour,
                paths: plot.line(&rows, column, look, 0.6 * place as f64 - 0.3, &mut layers),
                role: LabelRole::Series(vec![place]),
            });
        }
        let limit = figure.y.place_number(LIMIT);
        panel
            .shapes
            .extend(limit.map(|y| Shape::dashes([[0.0, y], [1.0, y]], palette.muted, 1.0)));
        panel.shapes.extend(layers.stacked());
        panel
            .shading
            .extend(shaded_window(selection, &rows, &figure, palette));
        panels.push(panel);
    }
    let mut legend = vec![LegendKey::new(
        [LegendKey::swatch(palette.safe)],
        safe_meaning(),
    )];
    legend.extend(plot.ring_key());
    let series_keys = flaws
        .map(|(_, look, meaning)| plot.key(look, meaning))
        .into();
    Figure {
        panels,
        series_keys,
        legend,
        least_panel: [170.0, 120.0],
        ..figure
    }
}

/// A band from the first safe row to the last.
fn shaded_window(
    selection: &Selection,
    rows: &[&Row],
    figure: &Figure,
    palette: &Palette,
) -> Option<Shape> {
    /// So that a window of one row can be seen.
    const OVERHANG: f64 = 0.012;
    let along = selection.request.along[0];
    let [left, right] = window(rows)?.map(|place| figure.x.place(along.value(rows[place])));
    let bottom = if figure.y.has_zero_strip() {
        ZERO_STRIP
    } else {
        0.0
    };
    Some(Shape::Box {
        corners: [[left? - OVERHANG, bottom], [right? + OVERHANG, 1.0]],
        colour: palette.safe,
    })
}

pub fn map<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = [selection.request.along[0], selection.request.along[1]];
    let [x, y] = along.map(|column| {
        let mut slots = selection.map_slots(column);
        if column == SPAWN {
            slots
                .iter_mut()
                .for_each(|(spawn, label)| *label += &only_bias(selection, *spawn));
        }
        ChartAxis::slots(column, slots)
    });
    let half = [&x, &y].map(|axis| 0.5 / axis.slot_count().unwrap_or(1) as f64 - SEAM);
    let outcomes = [
        (SpawnOutcome::Safe, palette.safe, safe_meaning()),
        (SpawnOutcome::Acne, ACNE, "acne".into()),
        (SpawnOutcome::Leaks, LEAK, "leaks".into()),
        (SpawnOutcome::Both, BOTH, "both".into()),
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
        Panel::new(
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
