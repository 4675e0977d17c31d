//! What the `errors` view tells apart, and in which colours.

use plotters::style::RGBColor;

use super::views::Pixel;
use crate::base::words::{Cause, Verdict};
use crate::present::look::{ACNE, FALSE_HIT, LEAK, MISPLACED, colour_of};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PixelMark {
    /// The answer for the camera's ray is wrong.
    Wrong(Verdict, Option<Cause>),
    /// These two are about a shadow ray.
    Acne,
    Leak,
    /// These two are about a point of a slice.
    CalledInside,
    CalledOutside,
}

const fn mark(mark: PixelMark, RGBColor(red, green, blue): RGBColor) -> (PixelMark, Pixel) {
    (mark, [red, green, blue])
}

const fn caused(verdict: Verdict, cause: Cause) -> (PixelMark, Pixel) {
    mark(PixelMark::Wrong(verdict, Some(cause)), colour_of(cause))
}

/// In the legend's order.
pub const MARKS: [(PixelMark, Pixel); 17] = [
    caused(Verdict::FalseRejection, Cause::Determinant),
    caused(Verdict::FalseRejection, Cause::Edge),
    caused(Verdict::FalseRejection, Cause::Interval),
    caused(Verdict::FalseRejection, Cause::NonFinite),
    caused(Verdict::FalseRejection, Cause::Culled),
    caused(Verdict::FalseRejection, Cause::Order),
    caused(Verdict::FalseRejection, Cause::Unexplained),
    caused(Verdict::FalseRejection, Cause::Unnamed),
    caused(Verdict::FalseRejection, Cause::Box),
    mark(PixelMark::Wrong(Verdict::FalseAcceptance, None), FALSE_HIT),
    caused(Verdict::FalseAcceptance, Cause::Duplicate),
    mark(PixelMark::Wrong(Verdict::WrongDistance, None), MISPLACED),
    caused(Verdict::WrongDistance, Cause::Barycentrics),
    mark(PixelMark::Acne, ACNE),
    mark(PixelMark::Leak, LEAK),
    mark(PixelMark::CalledOutside, ACNE),
    mark(PixelMark::CalledInside, LEAK),
];

impl PixelMark {
    /// Its place in [`MARKS`]. A right answer has none.
    pub fn place(self) -> Option<usize> {
        MARKS.iter().position(|(mark, _)| *mark == self)
    }

    pub fn meaning(self, counts: bool) -> String {
        match self {
            Self::Wrong(_, Some(Cause::Duplicate)) => {
                "too many crossings: one place counted twice".into()
            }
            Self::Wrong(_, None) if counts => "too many crossings".into(),
            Self::Wrong(_, Some(cause)) if counts => format!("too few crossings: {cause}"),
            Self::CalledInside => "outside, but called inside".into(),
            Self::CalledOutside => "inside, but called outside".into(),
            Self::Wrong(Verdict::FalseAcceptance, _) => "false hit".into(),
            Self::Wrong(Verdict::WrongDistance, None) => "misplaced hit".into(),
            Self::Wrong(Verdict::WrongDistance, Some(cause)) => format!("misplaced hit: {cause}"),
            Self::Wrong(_, cause) => format!("lost hit: {}", cause.unwrap_or(Cause::Unnamed)),
            Self::Acne => "acne: a shadow ray hits the surface that it leaves".into(),
            Self::Leak => "leak: a shadow ray starts beyond its blocker".into(),
        }
    }
}
