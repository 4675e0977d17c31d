//! Shared by the kernels that compute one signed weight for each vertex, or pick an axis.

use glam::Vec3;

use crate::base::words::Cause;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, finite, reject_if};

#[inline(always)]
pub fn signs_differ(Vec3 { x, y, z }: Vec3) -> bool {
    // Without short circuits, so that the loop over a tile has no branches.
    ((x < 0.0) | (y < 0.0) | (z < 0.0)) & ((x > 0.0) | (y > 0.0) | (z > 0.0))
}

#[inline(always)]
pub fn check_weights(weights: Vec3, cull: bool, x: &mut TestValues) -> TestOutcome {
    x.det = weights.element_sum();
    finite(x.det)?;
    if x.det != 0.0 {
        x.u = weights.y / x.det;
        x.v = weights.z / x.det;
    }
    reject_if(signs_differ(weights), Cause::Edge)?;
    reject_if(x.det == 0.0, Cause::Determinant)?;
    reject_if(cull && x.det < 0.0, Cause::Culled)
}

/// The unit vector of the axis along which `vector` is longest.
#[inline(always)]
pub fn largest_axis(vector: Vec3) -> Vec3 {
    match vector.abs() {
        size if size.x >= size.y && size.x >= size.z => Vec3::X,
        size if size.y >= size.z => Vec3::Y,
        _ => Vec3::Z,
    }
}
