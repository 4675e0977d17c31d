//! The rays of a voxeliser: from the points of a grid, along its axes and diagonals. Models are built
//! on such grids too, so these rays go exactly through edges and vertices, and along faces.

use glam::DVec3;

use super::MakeSampler;

/// Grids have from about 2 to 2 to this power of cells across the scene.
const FINEST: f64 = 7.0;

pub(super) const LATTICE: MakeSampler = |truth, _| {
    let [low, high] = truth.scene().bounds;
    let coarsest = power_of_two_under((high - low).max_element().max(f32::MIN_POSITIVE.into()));
    Ok(Box::new(move |_, random| {
        let spacing = libm::scalbn(coarsest, -(random.between(1.0, FINEST + 1.0) as i32));
        let point = (low + high + (high - low) * random.in_cube()) / 2.0;
        // These are not of unit length, since rounding would then turn a diagonal aside.
        let mut direction = DVec3::from([0; 3].map(|_| *random.pick(&[-1.0, 0.0, 0.0, 1.0])));
        if direction == DVec3::ZERO {
            direction = *random.pick(&DVec3::AXES);
        }
        ((point / spacing).round() * spacing, direction).into()
    }))
};

/// The largest that is not over `value`.
pub fn power_of_two_under(value: f64) -> f64 {
    libm::scalbn(1.0, libm::ilogb(value))
}
