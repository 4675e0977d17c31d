//! A page that diagrams draw on, in points from its top left.

use glam::{DVec2, Vec3};
use itertools::Itertools;

use crate::base::numbers::Notation::Typeset;
use crate::present::charts::theme::Palette;
use crate::present::look::Colour;
use crate::present::marks::{Align, Mark, Point};

/// As wide as the theme `print`, so that its text can be read on a phone.
pub const PAGE: Point = [448.0, 330.0];
const TEXT_SIZE: f64 = 14.0;
const LINE_HEIGHT: f64 = 19.0;

pub struct Canvas {
    pub marks: Vec<Mark>,
    pub palette: Palette,
}

impl Canvas {
    pub fn new(palette: Palette) -> Self {
        let marks = vec![Mark::area([[0.0; 2], PAGE], palette.ground)];
        Self { marks, palette }
    }

    /// The colours of a series.
    pub fn colours<const N: usize>(&self, places: [usize; N]) -> [Colour; N] {
        places.map(|place| self.palette.look(place).colour)
    }

    /// Lines of text, of which the first has its middle at `at`.
    pub fn text(&mut self, at: impl Into<DVec2>, text: &str, colour: Colour) {
        let at = at.into();
        for (down, line) in text.lines().enumerate() {
            let at = [at.x, at.y + down as f64 * LINE_HEIGHT];
            self.marks
                .push(Mark::text(at, line, TEXT_SIZE, colour, Align::Middle));
        }
    }

    pub fn words(&mut self, at: impl Into<DVec2>, text: &str) {
        self.text(at, text, self.palette.ink);
    }

    /// One line that begins at `at`.
    pub fn heading(&mut self, at: Point, text: &str) {
        self.marks.push(Mark::text(
            at,
            text,
            TEXT_SIZE,
            self.palette.ink,
            Align::Start,
        ));
    }

    pub fn line(&mut self, points: &[DVec2], colour: Colour, width: f64) {
        self.marks
            .push(Mark::line(to_points(points), colour, width));
    }

    pub fn dashes(&mut self, points: &[DVec2], colour: Colour) {
        self.marks
            .push(Mark::dashes(to_points(points), colour, 1.2));
    }

    pub fn fill(&mut self, corners: &[DVec2], colour: Colour) {
        let corners = to_points(corners);
        self.marks.push(Mark::Polygon { corners, colour });
    }

    /// Filled, and with its outline.
    pub fn shape(&mut self, corners: &[DVec2], colour: Colour) {
        self.fill(corners, colour);
        self.line(&[corners, &corners[..2]].concat(), self.palette.muted, 1.0);
    }

    pub fn arrow(&mut self, from: DVec2, to: DVec2, colour: Colour) {
        let forward = (to - from).normalize();
        let foot = to - 10.0 * forward;
        self.line(&[from, foot], colour, 2.2);
        self.fill(
            &[to, foot + 4.5 * forward.perp(), foot - 4.5 * forward.perp()],
            colour,
        );
    }

    pub fn dot(&mut self, at: DVec2, radius: f64, colour: Colour) {
        let look = self.palette.look(0).in_colour(colour);
        self.marks.push(Mark::marker(at.into(), look, radius, None));
    }
}

fn to_points(points: &[DVec2]) -> Vec<Point> {
    points.iter().map(|&point| point.into()).collect()
}

pub fn number(value: impl Into<f64>) -> String {
    Typeset.number(value.into(), 2)
}

/// `(1, 0, −1)`.
pub fn triple(point: Vec3) -> String {
    format!("({})", point.to_array().map(number).iter().format(", "))
}
