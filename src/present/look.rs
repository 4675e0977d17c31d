//! What tells one series from another: a colour and a marker.

use plotters::style::RGBColor;

use crate::base::words::Cause;

pub type Colour = RGBColor;

pub const fn rgb(hex: u32) -> Colour {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

// Each way to be wrong has one colour, in charts and images alike, on a light ground or a dark one.
pub const ACNE: Colour = rgb(0xd81b60);
pub const LEAK: Colour = rgb(0x1e88e5);
pub const FALSE_HIT: Colour = rgb(0x6a4fd0);
pub const MISPLACED: Colour = rgb(0xe6d32e);

/// Most follow Okabe and Ito. None is grey, which in an image means a right answer.
pub const fn colour_of(cause: Cause) -> Colour {
    rgb(match cause {
        Cause::Determinant => 0xd55e00,
        Cause::Edge => 0x0072b2,
        Cause::Interval => 0x009e73,
        Cause::NonFinite => 0xcc79a7,
        Cause::Culled => 0x56b4e9,
        Cause::Order => 0xe69f00,
        Cause::Unexplained => 0x8c5a2b,
        Cause::Unnamed => 0xaa3377,
        Cause::Box => 0x117733,
        Cause::Barycentrics => 0x999933,
        Cause::Duplicate => 0x882255,
    })
}

/// What tells a series from the others, in colour and without.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Look {
    pub colour: Colour,
    pub marker: Marker,
}

impl Look {
    pub fn in_colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Marker {
    Circle,
    Square,
    Up,
    Diamond,
    Down,
    Star,
}

impl Marker {
    pub const CYCLE: [Self; 6] = [
        Self::Circle,
        Self::Square,
        Self::Up,
        Self::Diamond,
        Self::Down,
        Self::Star,
    ];

    /// The corners of a shape that looks as large as the unit circle, which has none.
    pub fn corners(self) -> Vec<[f64; 2]> {
        let (radii, first_degrees): (&[f64], f64) = match self {
            Self::Circle => (&[], 0.0),
            Self::Square => (&[1.25; 4], 45.0),
            Self::Up => (&[1.4; 3], -90.0),
            Self::Diamond => (&[1.3; 4], 0.0),
            Self::Down => (&[1.4; 3], 90.0),
            Self::Star => (&[1.6, 0.6, 1.6, 0.6, 1.6, 0.6, 1.6, 0.6], 45.0),
        };
        let corner = |(place, radius): (usize, &f64)| {
            let degrees = first_degrees + 360.0 * place as f64 / radii.len() as f64;
            let (sine, cosine) = degrees.to_radians().sin_cos();
            [radius * cosine, radius * sine]
        };
        radii.iter().enumerate().map(corner).collect()
    }
}
