//! The box tests. Each has GLSL in `shaders/boxes`, and here a twin for the CPU that does the same
//! operations in the same order. docs/proofs.md derives the margins of `robust`.
#![allow(dead_code)]

use glam::{BVec3, Vec3};

use crate::base::words::vocabulary;
use crate::geometry::ray::Ray;

vocabulary! {
    /// A built-in test of a ray against a box that lines up with the axes.
    BoxTestName as "box test" {
        /// (plane − origin) × 1/d, with min and max.
        Slab = "slab",
        /// fma(plane, 1/d, −origin × 1/d).
        Fused = "fused",
        /// `Slab`, with no NaN where it matters, and the exit moved out by its error bound.
        Robust = "robust",
    }
}

/// The exit moves out by this share of itself, which covers all rounding.
const WIDENING: f32 = 1.0 / (1 << 19) as f32;
/// Covers subnormal numbers that are flushed to zero.
const PADDING: f32 = 8.0 * f32::MIN_POSITIVE;
/// A device need not divide well by a number above this, or below its inverse.
const LARGEST_DIVISOR: f32 = (1u128 << 125) as f32;
/// From an origin beyond this, the way to a plane may overflow.
const FARTHEST_ORIGIN: f32 = (1u128 << 102) as f32;

impl BoxTestName {
    /// The entry and the exit on each axis as this test computes them, before any widening.
    pub fn spans(self, ray: &Ray, bounds: [Vec3; 2]) -> [Vec3; 2] {
        BoxRay::new(self, ray).spans(bounds)
    }

    /// Whether this test finds the ray in the box, within the ray's own interval.
    pub fn meets(self, ray: &Ray, bounds: [Vec3; 2]) -> bool {
        BoxRay::new(self, ray).meets(bounds, ray.t_max)
    }
}

/// What a box test computes once for each ray.
#[derive(Clone, Copy)]
pub struct BoxRay {
    test: BoxTestName,
    origin: Vec3,
    inverse: Vec3,
    /// How far `robust` moves each side out. It is infinite on an axis that is left out.
    padding: Vec3,
    t_min: f32,
}

impl BoxRay {
    #[inline(always)]
    pub fn new(test: BoxTestName, ray: &Ray) -> Self {
        let plain = Self {
            test,
            origin: ray.origin,
            inverse: ray.direction.recip(),
            padding: Vec3::ZERO,
            t_min: ray.t_min,
        };
        if test != BoxTestName::Robust {
            return plain;
        }
        let is_usable = BVec3::from([0, 1, 2].map(|axis| {
            let size = ray.direction[axis].abs();
            let divides = size == 0.0 || (1.0 / LARGEST_DIVISOR..=LARGEST_DIVISOR).contains(&size);
            divides && ray.origin[axis].abs() <= FARTHEST_ORIGIN
        }));
        Self {
            origin: Vec3::select(is_usable, plain.origin, Vec3::ZERO),
            inverse: Vec3::select(is_usable, plain.inverse, Vec3::ONE),
            padding: Vec3::select(is_usable, Vec3::splat(PADDING), Vec3::INFINITY),
            ..plain
        }
    }

    #[inline(always)]
    fn spans(&self, [low, high]: [Vec3; 2]) -> [Vec3; 2] {
        let Self {
            origin,
            inverse,
            padding,
            ..
        } = *self;
        let [to_low, to_high] = match self.test {
            BoxTestName::Slab => [(low - origin) * inverse, (high - origin) * inverse],
            BoxTestName::Fused => {
                let shift = -origin * inverse;
                [low.mul_add(inverse, shift), high.mul_add(inverse, shift)]
            }
            BoxTestName::Robust => [
                (low - origin - padding) * inverse,
                (high - origin + padding) * inverse,
            ],
        };
        // Those of f32 pass over a NaN, as a GPU's do. Those of Vec3 need not.
        [
            each(f32::min, to_low, to_high),
            each(f32::max, to_low, to_high),
        ]
    }

    /// Whether the ray is in the box somewhere between its t_min and this `t_max`.
    #[inline(always)]
    pub fn meets(&self, bounds: [Vec3; 2], t_max: f32) -> bool {
        let [entries, exits] = self.spans(bounds);
        let entry = entries.x.max(entries.y).max(entries.z.max(self.t_min));
        let exit = exits.x.min(exits.y).min(exits.z.min(t_max));
        if self.test != BoxTestName::Robust {
            return entry <= exit;
        }
        let exit = exit.max(f32::MIN);
        entry <= exit + (exit.abs() * WIDENING + PADDING)
    }
}

#[inline(always)]
fn each(choose: impl Fn(f32, f32) -> f32, a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(choose(a.x, b.x), choose(a.y, b.y), choose(a.z, b.z))
}
