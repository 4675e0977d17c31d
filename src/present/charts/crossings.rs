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
/// Each label has a level of its own, this share of the panel above the last.
const LABEL_STEP: f64 = 0.065;

/// For the `rows` of one panel: a ring at each crossing, and a line down from it to its count.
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
                crossings.push(([x, y], rounded(triangles, [below, above]), look.colour));
            }
        }
    }
    if crossings.len() > MOST_MARKS {
        return Vec::new();
    }
    // Labels stand to the right of their lines, so the one farthest right must be the highest.
    crossings.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    let mark = |(level, ([x, y], triangles, colour)): (usize, (Point, _, _))| {
        let foot = [x, LABEL_STEP * (level as f64 + 0.6)];
        let label = count(triangles);
        [
            Shape::line([[x, y], foot], colour, 1.0),
            Shape::text(
                [x + 0.012, foot[1]],
                &label,
                LABEL_SIZE,
                palette.ink,
                Align::Start,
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
