//! Marks where another tracer's line passes under one of ours, on a chart of time against triangles.

use super::figure::{Figure, Panel};
use super::labels::{FloatingLabel, LabelRole};
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::count;
use crate::present::break_even::{BreakEven, races, rounded};
use crate::present::shapes::Shape;
use crate::results::column::Column;
use crate::results::columns::{FRAME_TIME, TIME, TIME_WITH_BUILD, TIME_WITH_TREE, TRIANGLES};
use crate::results::row::Row;

/// More marks in a panel would hide its lines. The findings still give the counts.
const MOST_MARKS: usize = 6;

/// The chart's columns in which tracers can be raced.
pub fn times(selection: &Selection) -> Vec<Column> {
    let request = selection.request;
    let is_race = request.kind == ChartKind::Lines && request.along == [TRIANGLES];
    let times = [request.measure].into_iter().chain(request.beside);
    times
        .filter(|time| {
            is_race && [TIME, FRAME_TIME, TIME_WITH_BUILD, TIME_WITH_TREE].contains(time)
        })
        .collect()
}

/// For the `rows` of one panel: a ring at each crossing, with its count.
pub fn mark(
    panel: &mut Panel,
    selection: &Selection,
    rows: &[&Row],
    figure: &Figure,
    palette: &Palette,
) {
    let races = races(rows);
    let mut crossings = Vec::new();
    for time in times(selection) {
        for race in races
            .iter()
            .filter(|race| !selection.is_subdued(race.ours[0]))
        {
            if let Some(BreakEven::Between {
                below,
                above,
                triangles,
                time_ms,
            }) = race.break_even(time)
                && let Some(x) = figure.x.place_number(triangles)
                && let Some(y) = figure.y.place_number(time_ms)
            {
                let is_unsure = race
                    .too_close(time)
                    .is_some_and(|[least, most]| least < below || most > above);
                let label =
                    count(rounded(triangles, [below, above])) + if is_unsure { "?" } else { "" };
                crossings.push(([x, y], label, selection.look(race.ours[0], palette).colour));
            }
        }
    }
    if crossings.len() > MOST_MARKS {
        return;
    }
    for (at, label, colour) in crossings {
        panel.shapes.push(Shape::Ring {
            at,
            colour: palette.ink,
        });
        panel
            .labels
            .insert(0, FloatingLabel::new(label, colour, [at], LabelRole::Note));
    }
}
