//! Colours, markers and page sizes.

use plotters::prelude::{ColorMap, DerivedColorMap, RGBColor, ViridisRGB};

use crate::base::limits::{MAX_IMAGE_SIDE, MAX_PIXELS};
use crate::base::words::vocabulary;
use crate::base::{Error, Result};
use crate::present::look::{Colour, Look, Marker};

vocabulary! {
    /// Where a chart will be shown.
    #[derive(Default)]
    Theme as "theme" {
        /// On white, with text for a printed page.
        #[default]
        Paper = "paper",
        /// On white, 16:9, with text for the back of a room.
        Slides = "slides",
        /// As `slides`, on a dark ground.
        Dark = "dark",
    }
}

/// How charts look.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Style {
    pub theme: Theme,
    /// The PNG's width and height in pixels. Text keeps its proportion to the page.
    pub size: Option<[u32; 2]>,
}

const LEAST_SIDE: u32 = 200;
const MOST_ELONGATION: u32 = 4;

impl Style {
    pub fn check(&self) -> Result<()> {
        let Some([width, height]) = self.size else {
            return Ok(());
        };
        let short = width.min(height);
        let long = width.max(height);
        let fault = if short < LEAST_SIDE {
            format!("each side needs at least {LEAST_SIDE} pixels")
        } else if long > MAX_IMAGE_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
            format!("the limits are {MAX_IMAGE_SIDE} pixels a side and {MAX_PIXELS} in all")
        } else if long > MOST_ELONGATION * short {
            format!("one side may be at most {MOST_ELONGATION} times the other")
        } else {
            return Ok(());
        };
        Err(Error::Input(format!(
            "cannot draw charts of {width}x{height}: {fault}"
        )))
    }

    /// The page in points, of which a label is 13 high, and the pixels to a point.
    pub(super) fn page(&self) -> ([f64; 2], f64) {
        let (usual, pixels) = match self.theme {
            Theme::Paper => ([800.0, 520.0], [1600, 1040]),
            Theme::Slides | Theme::Dark => ([768.0, 432.0], [1920, 1080]),
        };
        let pixels = self.size.unwrap_or(pixels).map(f64::from);
        let zoom = (pixels[0] * pixels[1] / (usual[0] * usual[1])).sqrt();
        (pixels.map(|side| side / zoom), zoom)
    }
}

const fn rgb(hex: u32) -> Colour {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub struct Palette {
    pub ground: Colour,
    pub ink: Colour,
    pub muted: Colour,
    pub grid: Colour,
    /// Behind zeros, which have no place on a log axis.
    pub strip: Colour,
    /// The mark on the course's epsilon.
    pub course: Colour,
    pub line_width: f64,
    /// After Okabe and Ito, ordered so that neighbours differ in lightness too.
    series: [Colour; 7],
    /// The part of the ramp that stands out from the ground as a line.
    visible: [f64; 2],
}

impl Theme {
    pub(super) fn palette(self) -> Palette {
        let paper = Palette {
            ground: rgb(0xffffff),
            ink: rgb(0x1a1a1a),
            muted: rgb(0x595959),
            grid: rgb(0xe2e2e2),
            strip: rgb(0xf0f0f0),
            course: rgb(0xf0a8a0),
            line_width: 1.75,
            series: [
                0x005a9c, 0xe69f00, 0x009e73, 0x7a1f00, 0x56b4e9, 0xb8609a, 0x222222,
            ]
            .map(rgb),
            visible: [0.0, 0.85],
        };
        match self {
            Self::Paper => paper,
            Self::Slides => Palette {
                line_width: 2.25,
                ..paper
            },
            Self::Dark => Palette {
                ground: rgb(0x14171c),
                ink: rgb(0xf2f2f2),
                muted: rgb(0xb4b9c0),
                grid: rgb(0x31363e),
                strip: rgb(0x242830),
                course: rgb(0x9c4a44),
                line_width: 2.25,
                series: [
                    0x56b4e9, 0xf0e442, 0x009e73, 0xffb07a, 0x4a7fe0, 0xcc79a7, 0xf2f2f2,
                ]
                .map(rgb),
                visible: [0.3, 1.0],
            },
        }
    }
}

impl Palette {
    /// Seven colours and six markers pair differently for 42 series.
    pub fn look(&self, place: usize) -> Look {
        Look {
            colour: self.series[place % self.series.len()],
            marker: Marker::CYCLE[place % Marker::CYCLE.len()],
        }
    }

    /// For one of `count` series that have an order, which the lightness follows.
    pub fn ordered_look(&self, place: usize, count: usize) -> Look {
        let [from, to] = self.visible;
        let along = place as f64 / (count.max(2) - 1) as f64;
        Look {
            colour: ramp(from + (to - from) * along),
            ..self.look(place)
        }
    }

    /// A heat map's colour. More stands out more from the ground.
    pub fn heat(&self, amount: f64) -> Colour {
        match is_dark(self.ground) {
            true => ramp(0.1 + 0.9 * amount),
            // Pale at the low end, so that one stray ray does not shout.
            false => mix(
                ramp(1.0 - amount),
                self.ground,
                0.75 * (1.0 - amount).powi(2),
            ),
        }
    }
}

/// Viridis, whose lightness rises steadily from 0 to 1.
fn ramp(along: f64) -> Colour {
    ViridisRGB::get_color(along)
}

pub fn mix(from: Colour, to: Colour, along: f64) -> Colour {
    DerivedColorMap::new(&[from, to]).get_color(along)
}

fn is_dark(RGBColor(red, green, blue): Colour) -> bool {
    0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue) < 135.0
}

/// Black or white, whichever can be read on `fill`.
pub fn legible_on(fill: Colour) -> Colour {
    rgb(if is_dark(fill) { 0xffffff } else { 0x000000 })
}
