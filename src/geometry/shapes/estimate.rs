//! Intersections in f64, with error bounds that say when they cannot be trusted.
//!
//! Inputs are within the range of f32, so no product of up to four of them overflows or underflows
//! in f64.

use glam::DVec3;

use crate::geometry::ray::WideRay;

/// A triple product has six terms, each through at most eight roundings of 2^-53. Its error is
/// thus under 48 × 2^-53 of the product of the vectors' largest components; this is 128 × 2^-53.
pub const ROUNDING: f64 = 1.0 / (1u64 << 46) as f64;
/// A true t is good to 1/64 of an f32 ULP, or else it is computed exactly.
const PRECISION: f64 = 1.0 / (1u64 << 30) as f64;

pub enum Estimate {
    Miss,
    Hit(Crossing),
    Unsure,
}

/// A value and a bound on its error.
#[derive(Clone, Copy)]
pub struct Bounded(pub f64, pub f64);

impl Bounded {
    /// A sum of products whose factors are at most `size` when multiplied.
    pub fn new(value: f64, size: f64) -> Self {
        Self(value, size * ROUNDING)
    }

    pub fn positive(self) -> bool {
        self.0 > self.1
    }

    pub fn negative(self) -> bool {
        self.0 < -self.1
    }

    #[inline]
    pub fn over(self, divisor: Self) -> Option<Self> {
        let least = divisor.0.abs() - divisor.1;
        // Adding zero turns −0 into 0.
        let quotient = self.0 / divisor.0 + 0.0;
        let error = (self.1 + quotient.abs() * divisor.1) / least + quotient.abs() * ROUNDING;
        (least > 0.0).then_some(Self(quotient, error))
    }

    /// This distance as a crossing, if it is precise enough.
    #[inline]
    pub fn crossing(self, triangle: Option<TriangleValues>) -> Option<Crossing> {
        let Self(t, t_error) = self;
        (t_error <= t.abs() * PRECISION).then_some(Crossing {
            t,
            t_error,
            triangle,
        })
    }
}

#[inline]
pub fn size(vector: DVec3) -> f64 {
    vector.abs().max_element()
}

/// The `slack` for an origin whose coordinates may each be off by `error`. It covers all six terms.
pub fn slack_for(error: f64) -> f64 {
    error * (8.0 / ROUNDING)
}

#[inline]
pub fn in_interval(
    ray: &WideRay,
    t: Option<Bounded>,
    triangle: Option<TriangleValues>,
) -> Estimate {
    let Some(distance @ Bounded(t, error)) = t else {
        return Estimate::Unsure;
    };
    if t + error < ray.t_min || t - error > ray.t_max {
        Estimate::Miss
    } else if t - error < ray.t_min || t + error > ray.t_max {
        Estimate::Unsure
    } else {
        distance
            .crossing(triangle)
            .map_or(Estimate::Unsure, Estimate::Hit)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crossing {
    pub t: f64,
    /// A bound on the error in `t`, at most 2^-30 of it.
    pub t_error: f64,
    /// Only a triangle has these.
    pub triangle: Option<TriangleValues>,
}

/// The course's `det`, `u` and `v`, without its rounding.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TriangleValues {
    pub det: f64,
    pub u: f64,
    pub v: f64,
}

impl TriangleValues {
    /// Under 0 outside the triangle.
    pub fn least_weight(self) -> f64 {
        self.u.min(self.v).min(1.0 - self.u - self.v)
    }
}
