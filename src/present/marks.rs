//! What a chart is made of, and how plotters draws it as SVG.

use std::sync::LazyLock;

use itertools::Itertools;
use maud::{PreEscaped, html};
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;

use super::look::{Colour, Look};
use crate::base::{Error, Result};

pub type Point = [f64; 2];

/// The first is built in. The second is as wide, for a browser that lacks the first.
const FONT_FAMILIES: &str = "DejaVu Sans, Verdana, sans-serif";
/// plotters divides a font's size by this to get its em.
const SIZE_PER_EM: f64 = 1.24;
/// plotters takes whole coordinates, which would make lines wobble if they were points.
const UNITS_PER_POINT: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Align {
    Start,
    Middle,
    End,
    /// In the middle, and read from the bottom up.
    Upright,
}

/// Positions are fractions of a panel until the page places them. Sizes are always in points.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    Line {
        points: Vec<Point>,
        colour: Colour,
        width: f64,
        dashed: bool,
    },
    Box {
        corners: [Point; 2],
        colour: Colour,
    },
    Polygon {
        corners: Vec<Point>,
        colour: Colour,
    },
    /// A marker is hollow when it has a colour `inside`.
    Marker {
        at: Point,
        look: Look,
        radius: f64,
        inside: Option<Colour>,
    },
    /// `at` is half way up the letters.
    Text {
        at: Point,
        text: String,
        size: f64,
        colour: Colour,
        align: Align,
    },
    /// A circle around a marker.
    Ring {
        at: Point,
        colour: Colour,
    },
}

impl Mark {
    pub fn line(points: impl Into<Vec<Point>>, colour: Colour, width: f64) -> Self {
        Self::Line {
            points: points.into(),
            colour,
            width,
            dashed: false,
        }
    }

    pub fn dashes(points: impl Into<Vec<Point>>, colour: Colour, width: f64) -> Self {
        Self::Line {
            points: points.into(),
            colour,
            width,
            dashed: true,
        }
    }

    pub fn area(corners: [Point; 2], colour: Colour) -> Self {
        Self::Box { corners, colour }
    }

    pub fn ring(at: Point, colour: Colour) -> Self {
        Self::Ring { at, colour }
    }

    pub fn marker(at: Point, look: Look, radius: f64, inside: Option<Colour>) -> Self {
        Self::Marker {
            at,
            look,
            radius,
            inside,
        }
    }

    pub fn text(at: Point, text: &str, size: f64, colour: Colour, align: Align) -> Self {
        // XML has no way to hold these.
        let is_illegal =
            |letter: char| letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter);
        let text = text.replace(is_illegal, " ");
        Self::Text {
            at,
            text,
            size,
            colour,
            align,
        }
    }

    /// The top left and bottom right of a text that has its place on the page.
    pub fn text_corners(&self) -> Option<[Point; 2]> {
        let Self::Text {
            at: [x, y],
            text,
            size,
            align,
            ..
        } = self
        else {
            return None;
        };
        let long = width_of(text, *size);
        let half = 0.45 * size;
        Some(match align {
            Align::Start => [[*x, y - half], [x + long, y + half]],
            Align::Middle => [[x - long / 2.0, y - half], [x + long / 2.0, y + half]],
            Align::End => [[x - long, y - half], [*x, y + half]],
            Align::Upright => [[x - half, y - long / 2.0], [x + half, y + long / 2.0]],
        })
    }

    pub fn moved(mut self, to: impl Fn(Point) -> Point) -> Self {
        let points = match &mut self {
            Self::Line { points, .. }
            | Self::Polygon {
                corners: points, ..
            } => points.as_mut_slice(),
            Self::Box { corners, .. } => corners,
            Self::Marker { at, .. } | Self::Text { at, .. } | Self::Ring { at, .. } => {
                std::slice::from_mut(at)
            }
        };
        points.iter_mut().for_each(|point| *point = to(*point));
        self
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>) -> DrawResult<(), SVGBackend<'static>> {
        match *self {
            Self::Line {
                ref points,
                colour,
                width,
                dashed,
            } => {
                let path: Vec<_> = points.iter().copied().map(coordinates).collect();
                let stroke = colour.stroke_width(units(width) as u32);
                let [dash, gap] = [6.0, 4.0].map(units);
                match dashed {
                    true => area.draw(&DashedPathElement::new(path, dash, gap, stroke)),
                    false => area.draw(&PathElement::new(path, stroke)),
                }
            }
            Self::Box { corners, colour } => {
                area.draw(&Rectangle::new(corners.map(coordinates), colour.filled()))
            }
            Self::Polygon {
                ref corners,
                colour,
            } => area.draw(&Polygon::new(
                Vec::from_iter(corners.iter().copied().map(coordinates)),
                colour,
            )),
            Self::Marker {
                at,
                look,
                radius,
                inside,
            } => {
                let corners = look.marker.corners();
                let fill = |colour: Colour, radius: f64| {
                    let corner =
                        |[x, y]: &Point| coordinates([at[0] + radius * x, at[1] + radius * y]);
                    match Vec::from_iter(corners.iter().map(corner)) {
                        none if none.is_empty() => area.draw(&Circle::new(
                            coordinates(at),
                            units(radius),
                            colour.filled(),
                        )),
                        outline => area.draw(&Polygon::new(outline, colour)),
                    }
                };
                fill(look.colour, radius)?;
                inside.map_or(Ok(()), |colour| fill(colour, radius - 1.3))
            }
            Self::Ring { at, colour } => {
                let stroke = colour.stroke_width(units(1.0) as u32);
                area.draw(&Circle::new(coordinates(at), units(7.5), stroke))
            }
            Self::Text {
                at,
                ref text,
                size,
                colour,
                align,
            } => {
                let (anchor, turn) = match align {
                    Align::Start => (HPos::Left, FontTransform::None),
                    Align::Middle => (HPos::Center, FontTransform::None),
                    Align::End => (HPos::Right, FontTransform::None),
                    Align::Upright => (HPos::Center, FontTransform::Rotate270),
                };
                let style = font(size * UNITS_PER_POINT * SIZE_PER_EM)
                    .transform(turn)
                    .color(&colour)
                    .pos(Pos::new(anchor, VPos::Center));
                area.draw(&Text::new(text.as_str(), coordinates(at), style))
            }
        }
    }
}

fn units(points: f64) -> i32 {
    (points * UNITS_PER_POINT).round() as i32
}

fn coordinates([x, y]: Point) -> (i32, i32) {
    (units(x), units(y))
}

fn font(size: f64) -> FontDesc<'static> {
    static REGISTERED: LazyLock<bool> = LazyLock::new(|| {
        plotters::style::register_font(FONT_FAMILIES, FontStyle::Normal, dejavu::sans::regular())
            .is_ok()
    });
    LazyLock::force(&REGISTERED);
    (FONT_FAMILIES, size).into_font()
}

/// The width of `text` in points, with a little to spare.
pub fn width_of(text: &str, size: f64) -> f64 {
    // plotters measures a font by its line, which in this one is 1.164 em high.
    const LINE_OF_100_EM: f64 = 118.0;
    font(LINE_OF_100_EM)
        .box_size(text)
        .map_or(0.0, |(width, _)| f64::from(width) * size / 100.0)
}

/// `text`, without its middle if it is wider than `room`.
pub fn shorten(text: &str, size: f64, room: f64) -> String {
    if width_of(text, size) <= room {
        return text.into();
    }
    let letters: Vec<char> = text.chars().collect();
    let shorter = (0..letters.len().min(room as usize)).map(|kept| without_middle(&letters, kept));
    shorter
        .take_while(|short| width_of(short, size) <= room)
        .last()
        .unwrap_or_default()
}

/// A word, with its width and that of a space, in points.
#[derive(Debug)]
struct MeasuredWord(String, f64, f64);

impl Fragment for MeasuredWord {
    fn width(&self) -> f64 {
        self.1
    }

    fn whitespace_width(&self) -> f64 {
        self.2
    }

    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// `text` as lines no wider than `room`.
pub fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let space = width_of(" ", size);
    let words = Vec::from_iter(text.split_whitespace().map(|word| {
        let word = shorten(word, size, room);
        let width = width_of(&word, size);
        MeasuredWord(word, width, space)
    }));
    let lines = wrap_first_fit(&words, &[room])
        .into_iter()
        .filter(|line| !line.is_empty());
    lines
        .map(|line| line.iter().map(|word| &word.0).join(" "))
        .collect()
}

/// An SVG document of `page` points, which is shown `shown` wide and high.
pub fn to_svg(marks: &[Mark], page: Point, shown: Point) -> Result<String> {
    let mut svg = String::new();
    let (width, height) = coordinates(page);
    let area = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
    marks
        .iter()
        .try_for_each(|mark| mark.draw(&area))
        .and_then(|()| area.present())
        .map_err(|cause| Error::Failed(format!("cannot draw: {cause}")))?;
    drop(area);
    // plotters cannot say how large its picture is shown, or that joins are round. This frame does.

    let framed = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(shown[0]) height=(shown[1])
            viewBox={ "0 0 " (width) " " (height) } stroke-linejoin="round"  {
            (PreEscaped(svg))
        }
    };
    Ok(framed.into_string())
}

/// The first and last letters, `kept` in all, around an ellipsis.
pub fn without_middle(letters: &[char], kept: usize) -> String {
    let head = &letters[..kept - kept / 2];
    let tail = &letters[letters.len() - kept / 2..];
    head.iter().chain(&['…']).chain(tail).collect()
}
