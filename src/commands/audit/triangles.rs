//! The triangles that no ray can hit: those that rounding flattens, and those under the threshold.
//!
//! Whether a thin triangle survives rounding is luck, and changes from one scale to the next. So a
//! range is judged by the triangles that rounding *could* spoil, whose number changes steadily.

use glam::DVec3;
use rayon::prelude::*;

use crate::base::exact::has_no_area;
use crate::geometry::scene::{Design, Placement, Scene};
use crate::geometry::shapes::seen::sides;
use crate::tracer::interface::Settings;

/// Rounding to f32 moves a number by at most this share of itself, or by half the least subnormal.
const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
const LEAST_ROUNDING: f64 = f32::MIN_POSITIVE as f64 * ROUNDING;

#[derive(Debug, Clone, Copy)]
pub struct LostTriangles {
    pub collapsed: u64,
    /// Those whose determinant is under the threshold even head-on. Unknown for a user's kernel.
    pub never_hittable: Option<u64>,
}

/// `direction_length` is that of the longest ray.
pub struct Threshold {
    pub settings: Settings,
    pub direction_length: f64,
}

impl Threshold {
    /// `twice_area` and the edges from the first vertex are those of one triangle.
    fn rejects(&self, twice_area: f64, [e1, e2]: [DVec3; 2]) -> bool {
        self.settings.kernel.threshold().is_some_and(|factor| {
            let factor = factor.of(|| [DVec3::X * self.direction_length, e1, e2]);
            twice_area * self.direction_length < f64::from(self.settings.epsilon) * factor
        })
    }

    fn count(&self, design: &Design, is_rejected: impl Fn(usize) -> bool + Sync) -> Option<u64> {
        self.settings
            .kernel
            .path()
            .is_none()
            .then(|| count(design, is_rejected))
    }
}

/// A triangle that has no area in the file was never meant to be hit.
fn count(design: &Design, is_counted: impl Fn(usize) -> bool + Sync) -> u64 {
    let triangles = design.flat().par_iter().enumerate();
    triangles
        .filter(|&(triangle, &flat)| !flat && is_counted(triangle))
        .count() as u64
}

impl LostTriangles {
    /// In `scene`, which was made from `design`.
    pub fn of(design: &Design, scene: &Scene, threshold: &Threshold) -> Self {
        let is_rejected = |triangle| {
            let corners @ [a, b, c] = scene.wide_corners(triangle);
            threshold.rejects((b - a).cross(c - a).length(), [b - a, c - a])
                && !has_no_area(corners)
        };
        Self {
            collapsed: scene.collapsed,
            never_hittable: threshold.count(design, is_rejected),
        }
    }

    /// The most that there can be at this scale, at any offset no larger than this one.
    pub fn at_worst(design: &Design, placement: Placement, threshold: &Threshold) -> Self {
        let worst = |triangle| WorstRounding::of(design.mesh.corners(triangle), placement);
        let is_rejected = |triangle| {
            let WorstRounding { twice_area, edges } = worst(triangle);
            // Directions are rounded too, and differently at each scale.
            threshold.rejects(twice_area * (1.0 - 8.0 * ROUNDING), edges)
        };
        Self {
            collapsed: count(design, |triangle| worst(triangle).twice_area == 0.0),
            never_hittable: threshold.count(design, is_rejected),
        }
    }
}

/// The least area and the longest edges that rounding can leave a triangle with.
struct WorstRounding {
    twice_area: f64,
    edges: [DVec3; 2],
}

impl WorstRounding {
    fn of(corners: [DVec3; 3], Placement { scale, offset }: Placement) -> Self {
        let corners @ [a, b, c] = corners.map(|corner| corner * scale);
        let moves @ [move_a, move_b, move_c] =
            corners.map(|corner| (corner.abs() + offset.abs()) * ROUNDING + LEAST_ROUNDING);

        // To move a vertex changes the cross product by that move crossed with the opposite edge.
        let mut change = DVec3::ZERO;
        for (place, [from, to]) in sides([b, c, a]).into_iter().enumerate() {
            let opposite = (to - from).abs() + moves[(place + 1) % 3];
            change += largest_cross(moves[place], opposite);
        }
        let normal = (b - a).cross(c - a).abs();
        Self {
            twice_area: (normal - change).max(DVec3::ZERO).length(),
            edges: [
                (b - a).abs() + move_a + move_b,
                (c - a).abs() + move_a + move_c,
            ],
        }
    }
}

/// The most that each component of a cross product can be, given the sizes of its factors' components.
fn largest_cross(a: DVec3, b: DVec3) -> DVec3 {
    DVec3::new(
        a.y * b.z + a.z * b.y,
        a.z * b.x + a.x * b.z,
        a.x * b.y + a.y * b.x,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Random};
    use crate::geometry::scene::SceneSource;

    #[test]
    fn no_placement_loses_more_triangles_than_the_worst_case() {
        let design = SceneSource::parse("slivers", "".as_ref())
            .unwrap()
            .design(500)
            .unwrap();
        let mut seen = [0; 2];
        for (draw, kernel) in (0..200).zip(["lesson", "relative"].iter().cycle()) {
            let mut random = Random::new(Purpose::Scene, 9, draw);
            let placement = Placement {
                scale: random.decades(-2.0, 2.0),
                offset: random.decades(-1.0, 6.0) * random.pick(&[-1.0, 1.0]),
            };
            let settings = Settings {
                kernel: kernel.parse().unwrap(),
                epsilon: 1e-4,
                ..Settings::default()
            };
            let threshold = Threshold {
                settings,
                direction_length: 1.0,
            };
            let found = LostTriangles::of(&design, &design.place(placement).unwrap(), &threshold);
            let worst = LostTriangles::at_worst(&design, placement, &threshold);
            assert!(found.collapsed <= worst.collapsed, "{placement:?}");
            assert!(
                found.never_hittable <= worst.never_hittable,
                "{placement:?}"
            );
            seen[0] += found.collapsed;
            seen[1] += found.never_hittable.unwrap();
        }
        assert!(seen.iter().all(|&total| total > 1000), "{seen:?}");
    }
}
