//! The exact point where a ray meets a primitive, and the exact answers for rays that start there.
//!
//! No float holds that point. Its f64 estimate settles nearly every question, and for the rest it
//! is computed again as a fraction.

use glam::DVec3;

use super::{Truth, WideRay, first_crossing};
use crate::base::words::Cull;
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::geometry::shapes::estimate::{Estimate, slack_for};
use crate::geometry::shapes::exactly::{self, ExactLine};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SurfacePoint {
    pub arrival: Ray,
    pub primitive: u32,
    t: f64,
    t_error: f64,
}

impl SurfacePoint {
    /// `None` if the ray truly misses that primitive. No other primitive can hide it.
    pub fn of(scene: &Scene, arrival: &Ray, primitive: u32) -> Option<Self> {
        let at = first_crossing(&arrival.into(), &*scene.primitive(primitive), Cull::None)?;
        Some(Self {
            arrival: *arrival,
            primitive,
            t: at.t,
            t_error: at.t_error,
        })
    }

    pub fn estimate(&self) -> DVec3 {
        self.arrival.origin.as_dvec3() + self.arrival.direction.as_dvec3() * self.t
    }

    /// A bound on the error in each coordinate of the [`estimate`](Self::estimate).
    pub fn error(&self) -> f64 {
        let speed = f64::from(self.arrival.direction.abs().max_element());
        let size = speed * self.t.abs() + self.estimate().abs().max_element();
        speed * self.t_error + size * f64::EPSILON
    }

    /// The ray from here, with this direction and this end.
    pub fn onward<'a>(&'a self, truth: &'a Truth, direction: DVec3, t_max: f64) -> OnwardRay<'a> {
        OnwardRay {
            truth,
            start: self,
            estimate: WideRay {
                origin: self.estimate(),
                direction,
                t_min: 0.0,
                t_max,
            },
        }
    }
}

/// A ray from a [`SurfacePoint`]. It ignores the primitive that it leaves, and any other at t = 0.
pub struct OnwardRay<'a> {
    truth: &'a Truth,
    start: &'a SurfacePoint,
    estimate: WideRay,
}

impl OnwardRay<'_> {
    /// Every primitive that it hits, in no order.
    pub fn blockers(&self, cull: Cull) -> impl Iterator<Item = u32> {
        // An error in each of three coordinates moves a point by under twice that.
        let padding = 2.0 * self.start.error();
        let near = self.truth.near(self.estimate, move |_| padding);
        near.filter(move |&primitive| self.hits(primitive, cull))
    }

    pub fn hits(&self, number: u32, cull: Cull) -> bool {
        let primitive = self.truth.scene().primitive(number);
        number != self.start.primitive
            && match primitive.estimate(&self.estimate, slack_for(self.start.error()), cull) {
                Estimate::Miss => false,
                Estimate::Hit(_) => true,
                Estimate::Unsure => self.exactly_hits(number, cull),
            }
    }

    fn exactly_hits(&self, number: u32, cull: Cull) -> bool {
        let scene = self.truth.scene();
        let arrival = WideRay::from(&self.start.arrival);
        let left = scene.primitive(self.start.primitive);
        exactly::meet(&arrival, &*left, Cull::None).is_some_and(|start| {
            let line = ExactLine::from_point_on(&arrival, &start.distance, self.estimate.direction);
            let crossings = scene.primitive(number).crossings(&line);
            crossings.iter().any(|crossing| {
                let against = |end: f64| crossing.distance.compare(&end.into());
                crossing.is_within_edges(cull)
                    && against(0.0).is_gt()
                    && against(self.estimate.t_max).is_le()
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Purpose, Random};
    use crate::geometry::scene::tests::placed;

    #[test]
    fn a_point_that_f64_cannot_hold_still_decides_an_edge() {
        // From (1/3, 0, 0), the ray passes exactly through (1, 0, 1).
        let arrival = Ray::new([0.0, 0.0, 1.0], [1.0, 0.0, -3.0]);
        let direction = DVec3::new(2.0, 0.0, 3.0);
        let is_blocked = |edge: f32, tip: f32| {
            let floor = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
            let blocker = [[edge, -1.0, 1.0], [edge, 1.0, 1.0], [tip, 0.0, 1.0]];
            let scene = Scene::from_triangles(&[floor, blocker].concat(), &[[0, 1, 2], [3, 4, 5]]);
            let truth = Truth::new(&scene.unwrap());
            let point = SurfacePoint::of(truth.scene(), &arrival, 0).unwrap();
            Vec::from_iter(point.onward(&truth, direction, 9.0).blockers(Cull::None)) == [1]
        };
        assert!(is_blocked(1.0, 0.0) && is_blocked(1.0, 2.0));
        assert!(!is_blocked(1f32.next_down(), 0.0) && !is_blocked(1f32.next_up(), 2.0));
    }

    /// Rays from edges and vertices start within rounding of other primitives, or exactly on them.
    #[test]
    fn estimates_and_the_tree_give_what_exact_arithmetic_alone_does() {
        let mut blockers = 0;
        for (name, offset) in [
            ("room", 0.0),
            ("room", 1e4),
            ("lesson", 0.0),
            ("ground", 1e3),
        ] {
            let scene = placed(name, 20, 1.0, offset);
            let truth = Truth::new(&scene);
            let mut random = Random::new(Purpose::Rays, 0, 0);
            for set in ["edges", "vertices", "camera"] {
                for arrival in crate::rays(&scene, set, 40, 0).unwrap() {
                    let Some(hit) = truth.closest(&arrival, Cull::None) else {
                        continue;
                    };
                    let point = SurfacePoint::of(&scene, &arrival, hit.primitive).unwrap();
                    let onward =
                        point.onward(&truth, random.direction(), random.decades(-9.0, 3.0));
                    let exact = (0..scene.primitive_count()).filter(|&other| {
                        other != hit.primitive && onward.exactly_hits(other, Cull::None)
                    });
                    let mut found = Vec::from_iter(onward.blockers(Cull::None));
                    found.sort_unstable();
                    assert_eq!(found, Vec::from_iter(exact), "{name}, {arrival:?}");
                    blockers += found.len();
                }
            }
        }
        assert!(blockers > 50, "{blockers}");
    }
}
