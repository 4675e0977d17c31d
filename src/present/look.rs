//! What tells one series from another: a colour and a marker.

use plotters::style::RGBColor;

pub type Colour = RGBColor;

/// In charts and images alike, on a light ground or a dark one.
pub const ACNE: Colour = RGBColor(0xd8, 0x1b, 0x60);
pub const LEAK: Colour = RGBColor(0x1e, 0x88, 0xe5);

/// What tells a series from the others, in colour and without.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Look {
    pub colour: Colour,
    pub marker: Marker,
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
