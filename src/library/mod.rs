//! The public functions that take what a flag takes: a built-in name, or the path of a file.

#[cfg_attr(feature = "full", path = "with_files.rs")]
#[cfg_attr(not(feature = "full"), path = "without_files.rs")]
mod files;

use std::path::Path;
use std::str::FromStr;

use crate::base::source::Source;
use crate::base::words::is_path;
use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Scene, SceneSource};
use crate::judge::truth::Truth;
use crate::rays::RaySource;
use crate::tracer::boxes::BoxTest;
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::SphereTest;

impl Scene {
    /// A generated scene of about that many triangles, or a file of triangles or spheres: anything that
    /// `--scene` takes. A file needs the feature `full`.
    pub fn load(name_or_path: &str, triangles: u64) -> Result<Self> {
        match SceneSource::parse(name_or_path, "".as_ref())? {
            Source::Generated(kind) => kind.scene(triangles),
            _ => files::scene(name_or_path.as_ref()),
        }
    }
}

/// The first `count` rays of a set such as `random`, or of a ray file: anything that `--rays` takes.
/// A file needs the feature `full`.
pub fn rays(scene: &Scene, set_or_path: &str, count: usize, seed: u64) -> Result<Vec<Ray>> {
    Ok(rays_with_notes(scene, set_or_path, count, seed)?.0)
}

/// The same [`rays`], with notes on what was assumed or ignored in their file.
pub fn rays_with_notes(
    scene: &Scene,
    set_or_path: &str,
    count: usize,
    seed: u64,
) -> Result<(Vec<Ray>, Vec<String>)> {
    match RaySource::parse(set_or_path, "".as_ref())? {
        Source::Generated(set) => Ok((set.first(count, &Truth::new(scene), seed)?, Vec::new())),
        _ => files::rays(set_or_path.as_ref(), count),
    }
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match is_path(text) {
            true => files::kernel(Path::new(text)),
            false => Self::named(text),
        }
    }
}

impl FromStr for BoxTest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match is_path(text) {
            true => files::box_test(Path::new(text)),
            false => Self::named(text),
        }
    }
}

impl FromStr for SphereTest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match is_path(text) {
            true => files::sphere_test(Path::new(text)),
            false => Self::named(text),
        }
    }
}
