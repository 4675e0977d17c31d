//! The legend, which runs in lines between the title and the panels.

use super::page::SMALL;
use super::theme::{Palette, legible_on};
use crate::present::look::{Colour, Look};
use crate::present::marks::{Align, Mark, Point, shorten, width_of};

const SAMPLE: f64 = 22.0;
const LINE_HEIGHT: f64 = 18.0;
pub const MARKER_RADIUS: f64 = 3.6;

/// One entry: a sample, drawn around the origin in points, and what it stands for.
pub struct LegendKey {
    sample: Vec<Mark>,
    label: String,
}

impl LegendKey {
    pub const STROKE: [Point; 2] = [[-SAMPLE / 2.0, 0.0], [SAMPLE / 2.0, 0.0]];

    pub fn new(sample: impl Into<Vec<Mark>>, label: impl Into<String>) -> Self {
        Self {
            sample: sample.into(),
            label: label.into(),
        }
    }

    pub fn swatch(colour: Colour) -> Mark {
        Mark::area([[-9.0, -6.0], [9.0, 6.0]], colour)
    }

    pub fn area(colour: Colour, label: impl Into<String>) -> Self {
        Self::new([Self::swatch(colour)], label)
    }

    pub fn line(colour: Colour, label: impl Into<String>, palette: &Palette) -> Self {
        Self::new(
            [Mark::line(Self::STROKE, colour, palette.line_width)],
            label,
        )
    }

    /// For a bar that carries its marker.
    pub fn bar(look: Look, label: impl Into<String>) -> Self {
        Self::new([Self::swatch(look.colour), emblem([0.0; 2], look)], label)
    }
}

/// A series' marker on its own colour, which tells bars apart in grey print.
pub fn emblem(at: Point, look: Look) -> Mark {
    Mark::marker(at, look.in_colour(legible_on(look.colour)), 2.4, None)
}

/// Draws the keys from `corner` on, in lines no wider than `room`, and returns their height.
pub fn draw(
    keys: &[&LegendKey],
    corner: Point,
    room: f64,
    palette: &Palette,
    marks: &mut Vec<Mark>,
) -> f64 {
    let [mut x, mut y] = [0.0; 2];
    for key in keys {
        let indent = SAMPLE + 5.0;
        let label = shorten(&key.label, SMALL, room - indent);
        let width = indent + width_of(&label, SMALL);
        if x > 0.0 && x + width > room {
            x = 0.0;
            y += LINE_HEIGHT;
        }
        let [left, middle] = [corner[0] + x, corner[1] + y + LINE_HEIGHT / 2.0];
        let to_page = |[x, y]: Point| [left + SAMPLE / 2.0 + x, middle + y];
        marks.extend(key.sample.iter().map(|mark| mark.clone().moved(to_page)));
        let at = [left + indent, middle];
        marks.push(Mark::text(at, &label, SMALL, palette.ink, Align::Start));
        x += width + 13.0;
    }
    keys.first().map_or(0.0, |_| y + LINE_HEIGHT)
}
