//! A quantity as colour, over two axes.

use super::axis::ChartAxis;
use super::figure::{Figure, Panel};
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::{Palette, legible_on};
use crate::base::numbers::Notation::Typeset;
use crate::present::onset::NOTICEABLE;
use crate::present::shapes::{Align, Point, Shape};
use crate::results::columns::EPSILON;
use crate::results::grouping::is_course_epsilon;
use crate::tracer::interface::COURSE_EPSILON;

/// The most columns and rows of a map whose cells have their values written in them.
const MOST_VALUES: [f64; 2] = [9.0, 13.0];
const MOST_NARROW_VALUES: f64 = 4.0;
/// The gap around a cell, as a part of the panel.
const SEAM: f64 = 0.001;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let request = selection.request;
    let measure = request.measure;
    let along = [request.along[0], request.along[1]];
    let axes = along.map(|column| ChartAxis::slots(column, selection.map_slots(column)));
    let counts = axes
        .each_ref()
        .map(|axis| axis.slot_count().unwrap_or(1) as f64);
    let half = counts.map(|count| 0.5 / count);
    let numbers = selection.rows.iter().filter_map(|row| measure.number(row));
    let (zeros, amounts): (Vec<f64>, Vec<f64>) = numbers.partition(|&number| number == 0.0);
    // A rate that matters must not be the palest, just because it is the least.
    let reach = Vec::from_iter(
        amounts
            .iter()
            .copied()
            .chain(measure.trial().map(|_| NOTICEABLE / 10.0)),
    );
    let colours = selection.labelled(ChartAxis::measure(measure, &reach, request.log));
    let most_columns = if palette.is_narrow {
        MOST_NARROW_VALUES
    } else {
        MOST_VALUES[0]
    };
    let has_room_for_values =
        selection.facets.is_empty() && counts[0] <= most_columns && counts[1] <= MOST_VALUES[1];
    let shows_collapse = measure.trial().is_some();

    let course = along
        .iter()
        .position(|&column| column == EPSILON)
        .and_then(|side| {
            let values = EPSILON.distinct(&selection.rows);
            let value = values
                .into_iter()
                .find(|value| value.number().is_some_and(is_course_epsilon))?;
            let middle = axes[side].place(value)?;
            let mut corners = [[0.0; 2], [1.0; 2]];
            corners[0][side] = middle - half[side];
            corners[1][side] = middle + half[side];
            Some(corners)
        });

    let mut panels = Vec::new();
    for (heading, rows) in selection.panels() {
        let mut shapes = Vec::new();
        for row in rows {
            let [Some(x), Some(y)] = [0, 1].map(|side| axes[side].place(along[side].value(row)))
            else {
                continue;
            };
            let corners =
                [-1.0, 1.0].map(|side| [x + side * (half[0] - SEAM), y + side * (half[1] - SEAM)]);
            let amount = measure.number(row);
            let colour = match amount {
                Some(0.0) => palette.strip,
                Some(amount) => palette.heat(colours.place_number(amount).unwrap_or(0.0)),
                None => palette.ground,
            };
            shapes.push(Shape::Box { corners, colour });
            if amount > Some(0.0) && has_room_for_values {
                let text = measure.write(measure.value(row), Typeset, 3);
                shapes.push(Shape::text(
                    [x, y],
                    &text,
                    10.5,
                    legible_on(colour),
                    Align::Middle,
                ));
            }
            if shows_collapse && row.has_collapsed() {
                shapes.push(Shape::line(corners, legible_on(colour), 1.0));
            }
        }
        shapes.extend(
            course
                .into_iter()
                .flat_map(|corners| outline(corners, palette)),
        );
        panels.push(Panel::new(heading, shapes));
    }

    let mut legend = Vec::new();
    if !zeros.is_empty() {
        legend.push(LegendKey::new([LegendKey::swatch(palette.strip)], "none"));
    }
    if shows_collapse && selection.rows.iter().any(|row| row.has_collapsed()) {
        legend.push(collapse_key(palette));
    }
    if course.is_some() {
        let label = format!(
            "the course's epsilon, {}",
            Typeset.number(COURSE_EPSILON, 3)
        );
        legend.push(LegendKey::new(
            outline([[-9.0, -5.0], [9.0, 5.0]], palette),
            label,
        ));
    }
    let [x, y] = axes;
    let cell = if has_room_for_values {
        [62.0, 14.0]
    } else {
        [7.0, 7.0]
    };
    let least_panel = [
        (counts[0] * cell[0]).clamp(190.0, 600.0),
        (counts[1] * cell[1]).clamp(150.0, 400.0),
    ];
    let colour_bar = (!amounts.is_empty()).then_some(colours);
    Figure {
        panels,
        legend,
        colour_bar,
        least_panel,
        ..Figure::new(x, y)
    }
}

pub fn collapse_key(palette: &Palette) -> LegendKey {
    let stroke = Shape::line([[-9.0, 6.0], [9.0, -6.0]], palette.ink, 1.0);
    LegendKey::new(
        [LegendKey::swatch(palette.strip), stroke],
        "triangles collapsed",
    )
}

/// A frame that shows on every colour.
fn outline([[left, low], [right, high]]: [Point; 2], palette: &Palette) -> [Shape; 2] {
    let path = [
        [left, low],
        [right, low],
        [right, high],
        [left, high],
        [left, low],
        [right, low],
    ];
    [
        Shape::line(path, palette.ground, 4.0),
        Shape::line(path, palette.course, 2.0),
    ]
}
