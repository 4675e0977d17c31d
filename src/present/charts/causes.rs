//! Lost hits, stacked by cause.

use super::axis::ChartAxis;
use super::legend::{LegendKey, MARKER_RADIUS, emblem};
use super::page::Figure;
use super::points::{course_key, course_line};
use super::selection::Selection;
use super::theme::Palette;
use crate::base::statistics::Share;
use crate::base::words::Cause;
use crate::present::look::Look;
use crate::present::shapes::{Point, Shape};
use crate::results::columns::{EPSILON, LOSS};
use crate::results::grouping::is_course_epsilon;
use crate::results::row::Row;

/// The least height of a layer, so that a few lost hits do not look like none.
const SLIVER: f64 = 0.008;
/// The least height of a layer that carries its marker.
const ROOMY: f64 = 0.06;

pub fn draw<'a>(selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
    let along = selection.request.along[0];
    let slots = selection.slots(along);
    let count = slots.len() as f64;
    let half = (0.42 / count).min(0.1);
    let rates: Vec<f64> = selection
        .rows
        .iter()
        .filter_map(|row| LOSS.number(row))
        .collect();
    let mut figure = Figure::new(
        ChartAxis::slots(along, slots),
        ChartAxis::linear(LOSS, &rates),
    );
    figure.least_panel[0] = (count * 8.0).clamp(190.0, 600.0);

    let hollow = |at: Point| {
        let look = Look {
            colour: palette.ink,
            ..palette.look(0)
        };
        Shape::Marker {
            at,
            look,
            radius: MARKER_RADIUS,
            inside: Some(palette.ground),
        }
    };
    let ring = |at: Point| Shape::Ring {
        at,
        colour: palette.ink,
    };
    let is_course = |row: &Row| along == EPSILON && row.epsilon.is_some_and(is_course_epsilon);
    for (heading, rows) in selection.panels() {
        let mut shapes = Vec::new();
        for row in rows {
            let Some(x) = figure.x.place(along.value(row)) else {
                continue;
            };
            shapes.extend(is_course(row).then(|| course_line([[x, 0.0], [x, 1.0]], palette)));
            let mut top = 0.0;
            for (place, &cause) in Cause::ALL.iter().enumerate() {
                let Some(height) = rate(row, cause).and_then(|rate| figure.y.place_number(rate))
                else {
                    continue;
                };
                let bottom = top;
                let look = palette.look(place);
                top += height.max(SLIVER);
                shapes.push(Shape::Box {
                    corners: [[x - half, bottom], [x + half, top]],
                    colour: look.colour,
                });
                shapes.extend((height > ROOMY).then(|| emblem([x, (bottom + top) / 2.0], look)));
            }
            shapes.extend((LOSS.number(row) == Some(0.0)).then(|| hollow([x, 0.025])));
            shapes.extend(row.has_collapsed().then(|| ring([x, f64::max(top, 0.025)])));
        }
        figure.panels.push((heading, shapes));
    }

    let any = |test: &dyn Fn(&Row) -> bool| selection.rows.iter().any(|row| test(row));
    for (place, &cause) in Cause::ALL.iter().enumerate() {
        if any(&|row| rate(row, cause).is_some()) {
            figure
                .legend
                .push(LegendKey::bar(palette.look(place), cause.word()));
        }
    }
    let legend = &mut figure.legend;
    legend.extend(
        rates
            .contains(&0.0)
            .then(|| LegendKey::new([hollow([0.0; 2])], "none")),
    );
    legend.extend(
        any(&Row::has_collapsed).then(|| LegendKey::new([ring([0.0; 2])], "triangles collapsed")),
    );
    legend.extend(any(&is_course).then(|| course_key(palette)));
    figure
}

/// The share of true hits lost to this cause, if any were.
fn rate(row: &Row, cause: Cause) -> Option<f64> {
    Share::new(
        row.rejected(cause).filter(|&lost| lost > 0)?,
        row.true_hits?,
    )
    .map(Share::rate)
}
