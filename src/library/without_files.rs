//! The judge alone reads no files.

use std::path::Path;

use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::tracer::boxes::BoxTest;
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::SphereTest;

fn refusal(path: &Path) -> Error {
    Error::in_file(
        path,
        "raygauge reads files only with its feature `full`, which is switched off",
    )
}

pub fn scene(path: &Path) -> Result<Scene> {
    Err(refusal(path))
}

pub fn rays(path: &Path, _: usize) -> Result<(Vec<Ray>, Vec<String>)> {
    Err(refusal(path))
}

pub fn kernel(path: &Path) -> Result<Kernel> {
    Err(refusal(path))
}

pub fn box_test(path: &Path) -> Result<BoxTest> {
    Err(refusal(path))
}

pub fn sphere_test(path: &Path) -> Result<SphereTest> {
    Err(refusal(path))
}
