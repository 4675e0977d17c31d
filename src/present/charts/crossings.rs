//! Marks where another tracer's line passes under one of ours, on a chart of time against triangles.

use itertools::iproduct;

use super::figure::{Figure, Panel};
use super::selection::Selection;
use super::theme::Palette;
use crate::base::numbers::count;
use crate::present::break_even::{BreakEven, races, rounded};
use crate::present::marks::Mark;
use crate::results::row::Row;

/// More marks in a panel would hide its lines. The findings still give the counts.
const MOST_MARKS: usize = 6;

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
    // The rings of a second time would lie almost on those of the first.
    for (&time, race) in iproduct!(selection.request.raced_times().first(), &races) {
        if let Some(BreakEven::Between {
            below,
            above,
            triangles,
            time_ms,
            ..
        }) = race.break_even(time)
            && let Some(x) = figure.x.place_number(triangles)
            && let Some(y) = figure.y.place_number(time_ms)
            && !selection.is_subdued(race.ours[0])
        {
            let mut label = count(rounded(triangles, [below, above]));
            if let Some([least, most]) = race.too_close(time)
                && (least < below || most > above)
            {
                label += "?";
            }
            crossings.push(([x, y], label, selection.look(race.ours[0], palette).colour));
        }
    }
    if crossings.len() <= MOST_MARKS {
        for (at, label, colour) in crossings {
            panel.marks.push(Mark::ring(at, palette.ink));
            panel.note(label, colour, [at]);
        }
    }
}
