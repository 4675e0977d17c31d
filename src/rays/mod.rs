//! Rays: generated sets and ray files.

mod aimed;
pub mod camera;
mod faces;
pub mod file;
pub mod hits_file;
pub mod inside;
mod lines;
mod stream;

use std::path::{Path, PathBuf};

use glam::DVec3;

pub use self::stream::{RaySpec, RayStream, generate};
use crate::Result;
use crate::random::Random;
use crate::truth::Truth;
use crate::words::{file_label, look_up};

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

/// A value of `--rays`.
#[derive(Debug, Clone)]
pub enum RaySource {
    Generated(&'static RaySet),
    File(PathBuf),
}

impl Default for RaySource {
    fn default() -> Self {
        Self::Generated(RAY_SETS[0])
    }
}

impl PartialEq for RaySource {
    fn eq(&self, other: &Self) -> bool {
        self.argument() == other.argument()
    }
}

impl RaySource {
    /// A ray set's name, or a path relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        if text.contains(['.', '/', '\\']) {
            return Ok(Self::File(folder.join(text)));
        }
        look_up("ray set", text, RAY_SETS.iter().map(|&set| (set.name, Self::Generated(set))))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Generated(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// As in the `rays` column.
    pub fn label(&self) -> String {
        self.path().map_or_else(|| self.argument(), file_label)
    }

    /// As typed after `--rays`.
    pub fn argument(&self) -> String {
        match self {
            Self::Generated(set) => set.name.into(),
            Self::File(path) => path.display().to_string(),
        }
    }
}

/// The line to `target` from `origin` as f32 will hold it, so that rounding spoils the aim least.
fn towards(origin: DVec3, target: DVec3) -> Line {
    let origin = origin.as_vec3().as_dvec3();
    (origin, (target - origin).normalize_or(DVec3::Z))
}

#[cfg(test)]
mod tests;
