//! Uniformly distributed lines, which cross each triangle in proportion to its area.

use glam::DVec3;

use super::MakeSampler;

pub(super) const RANDOM: MakeSampler = |truth, _| {
    let (centre, radius) = truth.scene().bounding_sphere();
    Ok(Box::new(move |_, random| {
        let from = random.direction();
        let to = random.direction();
        (centre + from * radius, (to - from).normalize_or(DVec3::Z)).into()
    }))
};
