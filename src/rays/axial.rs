//! Rays with zeros in their direction, on which box tests divide by zero.

use glam::DVec3;

use super::faces::in_turn;
use super::{Aim, MakeSampler};
use crate::base::random::Random;

pub(super) const AXIAL: MakeSampler = |truth, _| {
    let scene = truth.scene().clone();
    let (_, radius) = scene.bounding_sphere();
    Ok(Box::new(move |index, random| {
        aim(in_turn(&scene, index), 2.0 * radius, random)
    }))
};

/// From `distance` away, which is outside every box.
fn aim(corners: [DVec3; 3], distance: f64, random: &mut Random) -> Aim {
    let first = *random.pick(&[0, 1, 2]);
    let zero_axes = &[first, (first + 1) % 3][..*random.pick(&[1, 2])];

    // A coordinate taken from a vertex puts the ray in a side of the boxes around that vertex.
    let mut target = random.on_triangle(corners);
    let vertex = *random.pick(&corners);
    let mut direction = random.direction();
    for &axis in zero_axes {
        direction[axis] = *random.pick(&[0.0, -0.0]);
        target[axis] = *random.pick(&[target[axis], vertex[axis]]);
    }
    let direction = direction.normalize_or(DVec3::Z);
    (target - direction * distance, direction).into()
}
