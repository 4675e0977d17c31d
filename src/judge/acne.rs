//! Acne among a user's own rays, which come with no word on where they were meant to start.

use rayon::prelude::*;

use super::nearness::BUDGET_ULPS;
use super::verdict::{Detail, RayChunk};
use crate::base::numbers::{counted, short};
use crate::geometry::ray::Hit;

/// An origin that a tracer computed from an earlier hit lies about this near to its surface, in ULPs.
const ON_SURFACE_ULPS: f64 = 4.0 * BUDGET_ULPS;
/// Origins that are that near by chance come with many more that are within this distance.
const BESIDE_ULPS: f64 = 10.0 * ON_SURFACE_ULPS;

/// Rays that start on a surface, and that the tracer says hit it again where they start.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct OwnAcne {
    pub rays: u64,
    /// The farthest that any of them goes before that hit, as a length.
    pub longest: f64,
    /// Rays that start only beside the surface that they hit.
    beside: u64,
}

impl OwnAcne {
    pub fn plus(self, other: Self) -> Self {
        Self {
            rays: self.rays + other.rays,
            longest: self.longest.max(other.longest),
            beside: self.beside + other.beside,
        }
    }

    pub fn of(chunk: &RayChunk, hits: &[Hit], detail: Detail) -> Self {
        let one = |(index, hit)| {
            let (length, is_on) = hit_near_origin(chunk, index, hit, detail)?;
            Some(Self {
                rays: is_on.into(),
                longest: if is_on { length } else { 0.0 },
                beside: (!is_on).into(),
            })
        };
        let each = hits.par_iter().enumerate().filter_map(one);
        each.reduce(Self::default, Self::plus)
    }

    pub fn advice(self) -> Option<String> {
        (2 * self.rays > self.beside).then(|| {
            format!(
                "For {}, the hit is on the very surface where the ray starts, up to {} away. If they are meant to leave that \
                 surface, this is acne: rounding can put an origin on the wrong side, so even a right answer is that hit. Move each origin \
                 off the surface along the normal, or raise t_min. shaders/spawn.glsl has code for that.",
                counted(self.rays, "ray"),
                short(self.longest)
            )
        })
    }
}

/// The length of the way to a hit on a surface that the ray starts on or beside, and whether it starts on it.
fn hit_near_origin(
    chunk: &RayChunk,
    index: usize,
    hit: &Hit,
    detail: Detail,
) -> Option<(f64, bool)> {
    let (truth, ray) = (&chunk.truth, chunk.ray(index));
    let (number, t) = match (hit.t()?, hit.primitive()) {
        _ if detail == Detail::Boolean => {
            chunk.true_hits[index].map(|hit| (hit.primitive, hit.at.t))?
        }
        (t, Some(number)) => (number, f64::from(t)),
        (t, None) => (*truth.primitives_at(&ray, t).first()?, f64::from(t)),
    };
    let shape = truth.scene().primitive(number);
    let ulp = truth.ulp(&ray, number);
    // Beside a primitive of a few ULPs, every origin is that near.
    if shape.height_of(ray.origin).abs() > BESIDE_ULPS * ulp
        || ON_SURFACE_ULPS * ulp >= shape.inner_radius() / 4.0
    {
        return None;
    }
    let ulps_off = truth.encounter(&ray, number, 0.0).off_primitive(0.0) / ulp;
    let is_far_side = shape
        .far_side(ray.origin, ray.direction)
        .is_some_and(|halfway| t > halfway);
    (ulps_off <= BESIDE_ULPS && !is_far_side && t.is_finite() && t >= ray.t_min.max(0.0))
        .then(|| (t * ray.direction.length(), ulps_off <= ON_SURFACE_ULPS))
}
