//! Puts a chart's own labels and notes on its figure.

use super::axis::ChartAxis;
use super::figure::Figure;
use super::request::ChartKind;
use super::selection::Selection;
use super::theme::Palette;
use super::wanted::Wanted;
use crate::base::listener::Listener;
use crate::present::marks::Mark;
use crate::results::column::Value;

/// Returns the notes that have no place in the panels, and so stand under the title.
pub fn add(
    figure: &mut Figure,
    selection: &Selection,
    palette: &Palette,
    listener: &Listener,
) -> Vec<String> {
    let request = selection.request;
    // Bars lie down, so their `x` is upright.
    let sides = match request.kind {
        ChartKind::Bars => [1, 0],
        _ => [0, 1],
    };
    for (axis, side) in [&mut figure.x, &mut figure.y].into_iter().zip(sides) {
        let label = &request.tailoring.labels[side];
        if !label.is_empty() {
            axis.label.clone_from(label);
        }
    }

    let mut unplaced = Vec::new();
    for note in &request.tailoring.notes {
        let place = |axis: &ChartAxis, side: usize| {
            let wanted: &Wanted = note.at[side].as_ref()?;
            let slots = request
                .along
                .get(side)
                .map(|&column| wanted.among(column, &axis.values()));
            let value = slots
                .unwrap_or_default()
                .pop()
                .or(wanted.number.map(Value::Number));
            Some(value.and_then(|value| axis.place(value)))
        };
        let path = match [place(&figure.x, sides[0]), place(&figure.y, sides[1])] {
            [Some(Some(x)), Some(Some(y))] => vec![[x, y]],
            [Some(Some(x)), None] => vec![[x, 0.0], [x, 1.0]],
            [None, Some(Some(y))] => vec![[0.0, y], [1.0, y]],
            places => {
                if places != [None, None] {
                    listener.note(format!(
                        "in the chart `{}`, the place of the note \"{}\" is off the axes, so it stands under the title.",
                        request.name, note.text
                    ));
                }
                unplaced.push(note.text.clone());
                continue;
            }
        };
        for panel in &mut figure.panels {
            panel.marks.push(match path[..] {
                [at] => Mark::marker(at, palette.look(0).in_colour(palette.ink), 2.5, None),
                _ => Mark::dashes(path.clone(), palette.ink, 1.0),
            });
            panel.note(note.text.clone(), palette.ink, path.clone());
        }
    }
    unplaced
}
