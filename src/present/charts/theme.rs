//! Colours, markers and page sizes.

use plotters::prelude::{ColorMap, DerivedColorMap, RGBColor, ViridisRGB};

use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::{MAX_IMAGE_SIDE, MAX_PIXELS};
use crate::base::words::{KernelName, vocabulary};
use crate::present::look::{Colour, Look, Marker, rgb};
use crate::present::typeset::BYTES_PER_PIXEL;
use crate::results::row::Row;
use crate::system::memory;
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::loops::Loop;

vocabulary! {
    /// Where a chart will be shown.
    #[derive(Default)]
    Theme as "theme" {
        /// On white, for a handout or a screen.
        #[default]
        Paper = "paper",
        /// On white, for a column of text that is 345 pt wide.
        Print = "print",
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

/// A heat map has few enough colours that dark mode can replace each.
const HEAT_STEPS: u32 = 24;
const LEAST_SIDE: u32 = 200;
const MOST_ELONGATION: u32 = 4;
/// Larger charts are drawn one at a time, so that more cores need no more memory.
const PIXELS_AT_ONCE: f64 = 32e6;
/// Shown 345 pt wide, a page of this width has its smallest text at just over 8 pt.
const PRINT_WIDTH: f64 = 448.0;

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
            let pixels = u64::from(width) * u64::from(height) * self.charts_at_once() as u64;
            return memory::check_pictures(pixels * BYTES_PER_PIXEL);
        };
        Err(invalid!("cannot draw charts of {width}x{height}: {fault}"))
    }

    /// How many charts may be turned into pixels at the same time.
    pub fn charts_at_once(&self) -> usize {
        let ([width, height], zoom) = self.page();
        let fitting = PIXELS_AT_ONCE / (width * height * zoom * zoom);
        (fitting as usize).clamp(1, rayon::current_num_threads())
    }

    /// The page in points, of which a label is 13 high, and the pixels to a point.
    pub(super) fn page(&self) -> ([f64; 2], f64) {
        let (usual, pixels) = match self.theme {
            Theme::Paper => ([800.0, 520.0], [1600, 1040]),
            Theme::Print => ([PRINT_WIDTH, 364.0], [1840, 1495]),
            Theme::Slides | Theme::Dark => ([768.0, 432.0], [1920, 1080]),
        };
        let pixels = self.size.unwrap_or(pixels).map(f64::from);
        let zoom = match self.theme {
            Theme::Print => pixels[0] / PRINT_WIDTH,
            _ => (pixels[0] * pixels[1] / (usual[0] * usual[1])).sqrt(),
        };
        (pixels.map(|side| side / zoom), zoom)
    }

    /// How many of the PNG's pixels make one of the SVG's, of which an inch has 96.
    pub(super) fn density(&self) -> f64 {
        match self.theme {
            Theme::Print => 4.0,
            _ => 2.0,
        }
    }
}

pub struct Palette {
    pub ground: Colour,
    pub ink: Colour,
    pub muted: Colour,
    /// For lines and bars beside a highlighted one.
    pub subdued: Colour,
    pub grid: Colour,
    /// Behind zeros, which have no place on a log axis.
    pub strip: Colour,
    /// The course's test, loop and epsilon.
    pub course: Colour,
    /// Behind determinants that the course's epsilon rejects.
    pub rejected: Colour,
    /// Behind settings with neither acne nor leaks.
    pub safe: Colour,
    pub line_width: f64,
    /// Whether the page is too narrow for values in the cells of a wide map.
    pub is_narrow: bool,
    /// Whether the series beside a highlighted one are grey. In a legend, greys cannot be told apart.
    pub greys_lines: bool,
    /// Each can be read as text on the ground.
    series: [Colour; 7],
}

impl Theme {
    pub(super) fn palette(self) -> Palette {
        let paper = Palette {
            ground: rgb(0xffffff),
            ink: rgb(0x1a1a1a),
            muted: rgb(0x595959),
            subdued: rgb(0xa3a8ae),
            grid: rgb(0xe2e2e2),
            strip: rgb(0xf0f0f0),
            course: rgb(0xc84e00),
            rejected: rgb(0xfbe3d3),
            safe: rgb(0xbfe7dc),
            line_width: 2.0,
            is_narrow: false,
            greys_lines: true,
            series: [
                0x005a9c, 0xa87000, 0x00805c, 0x8e4aa8, 0x7a1f00, 0x1a8cab, 0x5f6b00,
            ]
            .map(rgb),
        };
        match self {
            Self::Paper => paper,
            Self::Print => Palette {
                is_narrow: true,
                ..paper
            },
            Self::Slides => Palette {
                line_width: 2.5,
                ..paper
            },
            Self::Dark => Palette {
                ground: rgb(0x14171c),
                ink: rgb(0xf2f2f2),
                muted: rgb(0xb4b9c0),
                subdued: rgb(0x6d747d),
                grid: rgb(0x31363e),
                strip: rgb(0x242830),
                course: rgb(0xff8f45),
                rejected: rgb(0x452a18),
                safe: rgb(0x14503f),
                line_width: 2.5,
                is_narrow: false,
                greys_lines: true,
                series: [
                    0x62b0f0, 0xf0d442, 0x35c79a, 0xcf9be6, 0xffb9a0, 0x7fdcee, 0xbccb5a,
                ]
                .map(rgb),
            },
        }
    }

    /// Each colour of a chart in this theme, beside the one that takes its place on a dark ground.
    pub fn colours_in_the_dark(self) -> impl Iterator<Item = [Colour; 2]> {
        let [own, dark] = [self, Self::Dark].map(|theme| {
            let all = theme.palette();
            let plain = [all.ground, all.ink, all.muted, all.subdued, all.grid];
            let telling = [all.strip, all.course, all.rejected, all.safe];
            let heat = Vec::from_iter(
                (0..=HEAT_STEPS).map(|step| all.heat(f64::from(step) / f64::from(HEAT_STEPS))),
            );
            let fills = [&plain[..], &telling, &all.series, &heat].concat();
            let inks = Vec::from_iter(fills.iter().map(|&fill| legible_on(fill)));
            [fills, inks].concat()
        });
        own.into_iter().zip(dark).map(Into::into)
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

    /// The look that a row's built-in kernel, or else its loop or tree, has in every chart.
    pub fn look_of(&self, row: &Row, by_kernel: bool) -> Option<Look> {
        let course = Look {
            colour: self.course,
            marker: Marker::Circle,
        };
        let place = if !row.is_exhaustive() {
            (row.is_drivers() || row.tracer == CPU_TREE).then_some(6)?
        } else if by_kernel {
            match row.kernel.known()? {
                KernelName::Lesson => return Some(course),
                KernelName::Watertight => 0,
                KernelName::BaldwinWeber => 1,
                KernelName::Plucker => 2,
                KernelName::Relative => 3,
                KernelName::Exact => 4,
                KernelName::LessonF64 => 5,
            }
        } else {
            match row.schedule.known()? {
                Loop::Simple => return Some(course),
                Loop::Tuned => 0,
                Loop::Screened => 2,
                Loop::Matrix => 3,
            }
        };
        Some(Look {
            marker: self.look(place + 1).marker,
            ..self.look(place)
        })
    }

    /// A heat map's colour. More stands out more from the ground.
    pub fn heat(&self, amount: f64) -> Colour {
        let amount = (amount * f64::from(HEAT_STEPS)).round() / f64::from(HEAT_STEPS);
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

fn mix(from: Colour, to: Colour, along: f64) -> Colour {
    DerivedColorMap::new(&[from, to]).get_color(along)
}

fn is_dark(RGBColor(red, green, blue): Colour) -> bool {
    0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue) < 135.0
}

/// Nearly black or nearly white, whichever can be read on `fill`. Its tint tells dark mode which fill it goes with.
pub fn legible_on(fill: Colour) -> Colour {
    mix(
        rgb(if is_dark(fill) { 0xfefefe } else { 0x000000 }),
        fill,
        0.15,
    )
}
