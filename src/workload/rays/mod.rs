//! Rays: generated sets and ray files.

mod aimed;
mod axial;
pub mod camera;
mod faces;
pub mod inside;
mod lines;
pub mod seams;
mod stream;

use glam::DVec3;

pub use self::stream::{RaySpec, RayStream, generate};
use crate::base::Result;
use crate::base::random::Random;
use crate::base::source::{Catalogue, Source};
use crate::judge::truth::Truth;

/// An origin and a unit direction, before rounding.
pub type Line = (DVec3, DVec3);

/// A ray before rounding.
struct Aim {
    line: Line,
    /// In lengths of the unit direction. Without it the ray starts at 0 and has no end.
    interval: Option<[f64; 2]>,
}

impl From<Line> for Aim {
    fn from(line: Line) -> Self {
        Self {
            line,
            interval: None,
        }
    }
}

/// Draws ray number `index` from its own random numbers.
type Sampler = Box<dyn Fn(u64, &mut Random) -> Aim + Send + Sync>;

#[derive(Debug)]
pub struct RaySet {
    name: &'static str,
    /// Takes the scene's truth and the seed.
    sampler: fn(&Truth, u64) -> Result<Sampler>,
}

const RAY_SETS: &[&RaySet] = &[
    &lines::RANDOM,
    &camera::CAMERA,
    &inside::INSIDE,
    &aimed::EDGES,
    &aimed::VERTICES,
    &faces::FACES,
    &faces::GRAZING,
    &axial::AXIAL,
    &faces::COPLANAR,
    &faces::SEGMENTS,
    &seams::SEAMS,
];

impl Catalogue for RaySet {
    const KIND: &str = "ray set";
    const ALL: &[&Self] = RAY_SETS;

    fn name(&self) -> &'static str {
        self.name
    }
}

/// A value of `--rays`.
pub type RaySource = Source<RaySet>;

/// The line to `target` from `origin` as f32 will hold it, so that rounding spoils the aim least.
pub fn towards(origin: DVec3, target: DVec3) -> Line {
    let origin = origin.as_vec3().as_dvec3();
    (origin, (target - origin).normalize_or(DVec3::Z))
}

#[cfg(test)]
mod tests;
