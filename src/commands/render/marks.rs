//! What the `errors` view tells apart, and in which colours.

use plotters::style::RGBColor;

use super::views::Pixel;
use crate::base::words::{Cause, Verdict};
use crate::present::look::{ACNE, LEAK};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PixelMark {
    /// The answer for the camera's ray is wrong.
    Wrong(Verdict, Option<Cause>),
    /// These two are about a shadow ray.
    Acne,
    Leak,
}

const fn lost(cause: Cause) -> PixelMark {
    PixelMark::Wrong(Verdict::FalseRejection, Some(cause))
}

const fn pixel(RGBColor(red, green, blue): RGBColor) -> Pixel {
    [red, green, blue]
}

/// In the legend's order. Most colours follow Okabe and Ito, and none is grey.
pub const MARKS: [(PixelMark, Pixel); 13] = [
    (lost(Cause::Determinant), [213, 94, 0]),
    (lost(Cause::Edge), [0, 114, 178]),
    (lost(Cause::Interval), [0, 158, 115]),
    (lost(Cause::NonFinite), [204, 121, 167]),
    (lost(Cause::Culled), [86, 180, 233]),
    (lost(Cause::Order), [230, 159, 0]),
    (lost(Cause::Unexplained), [0, 0, 0]),
    (lost(Cause::Unnamed), [136, 34, 85]),
    (
        PixelMark::Wrong(Verdict::FalseAcceptance, None),
        [51, 34, 136],
    ),
    (
        PixelMark::Wrong(Verdict::WrongDistance, None),
        [240, 228, 66],
    ),
    (
        PixelMark::Wrong(Verdict::WrongDistance, Some(Cause::Barycentrics)),
        [153, 153, 51],
    ),
    (PixelMark::Acne, pixel(ACNE)),
    (PixelMark::Leak, pixel(LEAK)),
];

impl PixelMark {
    /// Its place in [`MARKS`]. A right answer has none.
    pub fn place(self) -> Option<usize> {
        MARKS.iter().position(|(mark, _)| *mark == self)
    }

    pub fn meaning(self) -> String {
        match self {
            Self::Wrong(verdict, None) => verdict.word().replace('_', " "),
            Self::Wrong(verdict, Some(cause)) => format!("{verdict}: {cause}").replace('_', " "),
            Self::Acne => "acne: a shadow ray hits the surface that it leaves".into(),
            Self::Leak => "leak: a shadow ray starts beyond its blocker".into(),
        }
    }
}
