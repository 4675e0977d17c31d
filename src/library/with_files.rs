//! Reads the files that the public functions are given.

use std::path::Path;

use crate::base::Result;
use crate::base::listener::Listener;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Placement, Scene};
use crate::input::ray_file::RayFile;
use crate::input::read_design;
use crate::rays::RayBatch;
use crate::system::pipes;
use crate::tracer::boxes::BoxTest;
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::SphereTest;

pub fn scene(path: &Path) -> Result<Scene> {
    read_design(path)?.place(Placement::AS_IS)
}

pub fn rays(path: &Path, count: usize) -> Result<(Vec<Ray>, Vec<String>)> {
    let listener = Listener::default();
    let rays = RayFile::open(path, &listener)
        .and_then(|file| file.take(count).map(|ray| Ok(ray?.rounded())).collect());
    pipes::forget(path);
    let batch = RayBatch {
        rays: rays?,
        ..RayBatch::default()
    };
    Ok((batch.checked()?.rays, listener.notes()))
}

pub fn kernel(path: &Path) -> Result<Kernel> {
    Kernel::read(path)
}

pub fn box_test(path: &Path) -> Result<BoxTest> {
    BoxTest::read(path)
}

pub fn sphere_test(path: &Path) -> Result<SphereTest> {
    SphereTest::read(path)
}
