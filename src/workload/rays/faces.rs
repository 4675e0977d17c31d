//! Rays aimed at the front of each triangle in turn, so that small ones count as much as large.

use glam::DVec3;

use super::{RaySet, Sampler, towards};
use crate::base::random::Random;
use crate::judge::truth::Truth;

/// The angles are those at which `random` rays meet a triangle.
pub const FACES: RaySet = RaySet {
    name: "faces",
    sampler: |truth, _| Ok(at_each_triangle(truth, |random| random.unit().sqrt())),
};

/// From 0.00001 to 0.1 radians above the triangle's plane.
pub const GRAZING: RaySet = RaySet {
    name: "grazing",
    sampler: |truth, _| Ok(at_each_triangle(truth, |random| random.decades(-5.0, -1.0))),
};

/// `elevation` draws the sine of the angle between the ray and the triangle's plane.
fn at_each_triangle(truth: &Truth, elevation: fn(&mut Random) -> f64) -> Sampler {
    let scene = truth.scene().clone();
    // Consecutive rays stride through the mesh, so that fewer rays than triangles still sample
    // all parts of it. The stride is a prime above any triangle count.
    const STRIDE: u64 = 2_654_435_761;
    Box::new(move |index, random| {
        let count = scene.triangles.len() as u64;
        let corners @ [a, b, c] = scene.wide_corners((index % count * STRIDE % count) as usize);
        let normal = (b - a).cross(c - a).normalize_or(DVec3::Z);
        let target = random.on_triangle(corners);
        let sine = elevation(random);
        let backward = normal * sine + random.across(normal) * (1.0 - sine * sine).sqrt();
        // Starting close by keeps other triangles from hiding this one.
        let distance = 2.0 * a.distance(b).max(b.distance(c)).max(c.distance(a));
        towards(target + backward * distance, target)
    })
}
