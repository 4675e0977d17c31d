//! Marks where another tracer's line passes under one of ours, on a chart of time against triangles.

use super::legend::LegendKey;
use super::page::Figure;
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::count;
use crate::present::break_even::{BreakEven, races, rounded};
use crate::present::shapes::{Align, Point, Shape};
use crate::results::columns::{TIME, TIME_WITH_BUILD, TIME_WITH_TREE, TRIANGLES};
use crate::results::row::Row;

/// More marks in a panel would hide its lines. The findings still give the counts.
const MOST_MARKS: usize = 6;
const LABEL_SIZE: f64 = 11.0;
/// Each label has a level of its own, this share of the panel below the last.
const LABEL_STEP: f64 = 0.065;

/// For the `rows` of one panel: a ring at each crossing, and a line up from it to its count.
pub fn marks(
    selection: &Selection,
    rows: &[&Row],
    figure: &Figure,
    palette: &Palette,
) -> Vec<Shape> {
    let request = selection.request;
    if request.kind != ChartKind::Lines || request.along != [TRIANGLES] {
        return Vec::new();
    }
    let times = [request.measure].into_iter().chain(request.beside);
    let races = races(rows);
    let mut crossings = Vec::new();
    for time in times.filter(|time| [TIME, TIME_WITH_BUILD, TIME_WITH_TREE].contains(time)) {
        for race in &races {
            if let Some(BreakEven::Between {
                below,
                above,
                triangles,
                time_ms,
            }) = race.break_even(time)
                && let Some(x) = figure.x.place_number(triangles)
                && let Some(y) = figure.y.place_number(time_ms)
            {
                let look = selection.look(selection.series_of(race.ours[0]), palette);
                let is_unsure = race
                    .too_close(time)
                    .is_some_and(|[least, most]| least < below || most > above);
                let label =
                    count(rounded(triangles, [below, above])) + if is_unsure { "?" } else { "" };
                crossings.push(([x, y], label, look.colour));
            }
        }
    }
    if crossings.len() > MOST_MARKS {
        return Vec::new();
    }
    // Times rise, so the top left is empty. Labels stand there, to the left of their lines, and so
    // the one farthest right must be the highest.
    crossings.sort_by(|a, b| b.0[0].total_cmp(&a.0[0]));
    let mark = |(level, ([x, y], label, colour)): (usize, (Point, String, _))| {
        let end = [x, 1.0 - LABEL_STEP * (level as f64 + 0.6)];
        [
            Shape::dashes([[x, y], end], colour, 1.0),
            Shape::text(
                [x - 0.012, end[1]],
                &label,
                LABEL_SIZE,
                palette.ink,
                Align::End,
            ),
            ring([x, y], palette),
        ]
    };
    crossings.into_iter().enumerate().flat_map(mark).collect()
}

fn ring(at: Point, palette: &Palette) -> Shape {
    Shape::Ring {
        at,
        colour: palette.ink,
    }
}

pub fn key(palette: &Palette) -> LegendKey {
    LegendKey::new([ring([0.0; 2], palette)], "break-even, in triangles")
}
