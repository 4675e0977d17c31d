//! A quantity as colour, over two axes.

use super::axis::ChartAxis;
use super::cells;
use super::figure::Figure;
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::{Palette, legible_on};
use crate::base::numbers::Notation::Typeset;
use crate::present::marks::{Align, Mark, Point};
use crate::present::onset::NOTICEABLE;
use crate::results::columns::EPSILON;
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

/// The most columns and rows of a map whose cells have their values written in them.
const MOST_VALUES: [f64; 2] = [9.0, 13.0];
const MOST_NARROW_VALUES: f64 = 4.0;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let request = selection.request;
    let measure = request.measure;
    let along = [request.along[0], request.along[1]];
    let axes = along
        .map(|column| selection.labelled(ChartAxis::slots(column, selection.map_slots(column))));
    let counts = axes
        .each_ref()
        .map(|axis| axis.slot_count().unwrap_or(1) as f64);
    let numbers = selection.rows.iter().filter_map(|row| measure.number(row));
    let (zeros, amounts): (Vec<f64>, Vec<f64>) = numbers.partition(|&number| number == 0.0);
    // A rate that matters must not be the palest, just because it is the least.
    let mut reach = amounts.clone();
    reach.extend(measure.trial().map(|_| NOTICEABLE / 10.0));
    let colours = selection.labelled(ChartAxis::measure(measure, &reach, request.log));
    let most_columns = match palette.is_narrow {
        true => MOST_NARROW_VALUES,
        false => MOST_VALUES[0],
    };
    let has_room_for_values =
        selection.facets.is_empty() && counts[0] <= most_columns && counts[1] <= MOST_VALUES[1];
    let fill = |row: &Row, at| {
        let amount = measure.number(row);
        let colour = match amount {
            Some(0.0) => palette.strip,
            Some(amount) => palette.heat(colours.place_number(amount).unwrap_or(0.0)),
            None => palette.ground,
        };
        let text = measure.write(measure.value(row), Typeset, 3);
        let text = Mark::text(at, &text, 10.5, legible_on(colour), Align::Middle);
        Some((
            colour,
            (amount > Some(0.0) && has_room_for_values).then_some(text),
        ))
    };
    let course = course_cells(selection, &axes);
    let legend = Vec::from_iter(
        zeros
            .first()
            .map(|_| LegendKey::area(palette.strip, "none")),
    );
    let mut figure = cells::map(selection, axes, legend, palette, fill);
    if let Some(corners) = course {
        for panel in &mut figure.panels {
            panel.marks.extend(outline(corners, palette));
        }
        let label = format!(
            "the course's epsilon, {}",
            Typeset.number(COURSE_EPSILON, 3)
        );
        let sample = outline([[-9.0, -5.0], [9.0, 5.0]], palette);
        figure.legend.push(LegendKey::new(sample, label));
    }
    let cell = match has_room_for_values {
        true => [62.0, 14.0],
        false => [7.0, 7.0],
    };
    figure.least_panel = [
        (counts[0] * cell[0]).clamp(190.0, 600.0),
        (counts[1] * cell[1]).clamp(150.0, 400.0),
    ];
    figure.colour_bar = (!amounts.is_empty()).then_some(colours);
    figure
}

/// The corners of the row or column of cells that has the course's epsilon.
fn course_cells(selection: &Selection, axes: &[ChartAxis; 2]) -> Option<[Point; 2]> {
    let side = axes.iter().position(|axis| axis.column == EPSILON)?;
    let row = selection.rows.iter().find(|row| row.has_course_epsilon())?;
    let middle = axes[side].place(EPSILON.value(row))?;
    let half = cells::half_size(axes)[side];
    let mut corners = [[0.0; 2], [1.0; 2]];
    corners[0][side] = middle - half;
    corners[1][side] = middle + half;
    Some(corners)
}

/// A frame that shows on every colour.
fn outline([[left, low], [right, high]]: [Point; 2], palette: &Palette) -> [Mark; 2] {
    let path = [
        [left, low],
        [right, low],
        [right, high],
        [left, high],
        [left, low],
        [right, low],
    ];
    [
        Mark::line(path, palette.ground, 4.0),
        Mark::line(path, palette.course, 2.0),
    ]
}
