//! Rays: generated sets and ray files.

mod aimed;
pub mod camera;
mod faces;

pub mod inside;
mod lines;
mod stream;

use glam::DVec3;

pub use self::stream::{RaySpec, RayStream, generate};
use crate::base::Result;
use crate::base::random::Random;
use crate::base::source::{Catalogue, Source};
use crate::judge::truth::Truth;

/// An origin and a unit direction, before rounding.
pub type Line = (DVec3, DVec3);
/// Draws ray number `index` from its own random numbers.
type Sampler = Box<dyn Fn(u64, &mut Random) -> Line + Send + Sync>;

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
fn towards(origin: DVec3, target: DVec3) -> Line {
    let origin = origin.as_vec3().as_dvec3();
    (origin, (target - origin).normalize_or(DVec3::Z))
}

#[cfg(test)]
mod tests;
