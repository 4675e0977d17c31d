//! Rays: generated sets and ray files.

mod aimed;
mod axial;
mod bounce;
pub mod camera;
mod faces;
pub mod inside;
mod lines;
pub mod seams;
mod stream;

use glam::DVec3;

pub use self::stream::{RayBatch, RaySpec, RayStream, generate};
use crate::base::Result;
use crate::base::random::Random;
use crate::base::source::{Catalogue, Source};
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;

/// An origin and a unit direction, before rounding.
pub type Line = (DVec3, DVec3);

/// A ray before rounding.
struct Aim {
    line: Line,
    /// In lengths of the unit direction. Without it the ray starts at 0 and has no end.
    interval: Option<[f64; 2]>,
    /// For a ray that leaves a surface.
    departure: Option<Departure>,
}

impl From<Line> for Aim {
    fn from(line: Line) -> Self {
        Self {
            line,
            interval: None,
            departure: None,
        }
    }
}

/// Draws ray number `index` from its own random numbers.
type Sampler = Box<dyn Fn(u64, &mut Random) -> Aim + Send + Sync>;

#[derive(Debug)]
pub struct RaySet {
    name: &'static str,
    sampler: fn(&Truth, &RaySpec) -> Result<Sampler>,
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
    &bounce::BOUNCE,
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

impl RaySource {
    pub const BOUNCE: Self = Self::Generated(&bounce::BOUNCE);
    pub const EDGES: Self = Self::Generated(&aimed::EDGES);
    pub const FACES: Self = Self::Generated(&faces::FACES);
    pub const SEAMS: Self = Self::Generated(&seams::SEAMS);

    pub fn is_bounce(&self) -> bool {
        matches!(self, Self::Generated(set) if set.name == bounce::BOUNCE.name)
    }
}

/// The line to `target` from `origin` as f32 will hold it, so that rounding spoils the aim least.
pub fn towards(origin: DVec3, target: DVec3) -> Line {
    let origin = origin.as_vec3().as_dvec3();
    (origin, (target - origin).normalize_or(DVec3::Z))
}

#[cfg(test)]
mod tests;
