//! Judges how a ray left its surface, against the intended ray: the one from the exact point.

use glam::{DVec3, Vec3};

use super::truth::{OnwardRay, SurfacePoint, Truth};
use crate::base::floats::ulp;
use crate::base::words::Cull;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::widen;
use crate::geometry::shapes::{Primitive, Shape};

/// The cosine of 60°. Beyond a sharper crease, another surface begins.
const CREASE: f64 = 0.5;
/// The cosine of 8°, by which rounding can tilt a triangle that is a few ULPs wide.
const PARALLEL: f64 = 0.99;

/// Where a ray should have started, and where f32 put that place before any protection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Departure {
    pub exact: SurfacePoint,
    pub computed: Vec3,
}

/// What went wrong because a ray did not start at its exact point.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SpawnFlaws {
    pub self_hit: bool,
    pub leak: bool,
}

impl SpawnFlaws {
    pub fn any(self) -> bool {
        self.self_hit || self.leak
    }
}

/// A ray as it was spawned, with the place that it was meant to leave.
pub struct SpawnedRay<'a> {
    pub truth: &'a Truth,
    pub ray: &'a Ray,
    pub from: &'a SurfacePoint,
    pub cull: Cull,
}

impl SpawnedRay<'_> {
    /// If the ray leaks, the primitive that it starts beyond. No tracer has a say in that.
    pub fn skipped_blocker(&self) -> Option<u32> {
        let Self {
            truth, ray, from, ..
        } = *self;
        let is_apart = |&other: &u32| !self.touches(other);
        // The plane of a distant blocker can pass between the two starts by chance. That is no
        // leak, so this ray's start must lie on the other side of some real surface.
        let crossed = if self.starts_under_triangle() {
            Some(from.primitive).filter(|&own| !truth.is_hit(ray, own, Cull::None))
        } else {
            let way = from.onward(truth, self.point_at(ray.t_min) - from.estimate(), 1.0);
            way.blockers(Cull::None).find(is_apart)
        }?;
        let intended = self.intended();
        let blockers = Vec::from_iter(intended.blockers(self.cull).filter(is_apart));
        let skipped = blockers
            .iter()
            .find(|&&blocker| truth.starts_beyond(ray, blocker));
        // A ray that is lifted through the ceiling is also beyond the walls.
        let escapes = || !blockers.is_empty() && truth.closest(ray, self.cull).is_none();
        skipped.copied().or_else(|| escapes().then_some(crossed))
    }

    /// Whether a tracer's closest hit is on the surface that the ray leaves.
    pub fn is_self_hit(&self, hit: &Hit) -> bool {
        if !hit.found() {
            false
        } else if hit.is_distance_alone() {
            let primitives = self.truth.primitives_at(&self.ray.into(), hit.t);
            let naming = |&primitive| Hit::without_weights(primitive, hit.t);
            primitives
                .first()
                .is_some_and(|nearest| self.is_self_hit(&naming(nearest)))
        } else if hit.primitive == self.from.primitive {
            let far_side = self
                .left()
                .far_side(self.from.estimate(), self.ray.direction.into());
            !far_side.is_some_and(|halfway| f64::from(hit.t) > halfway)
        } else {
            self.continues_surface(hit) && !self.intended().hits(hit.primitive, self.cull)
        }
    }

    fn intended(&self) -> OnwardRay<'_> {
        let Ray {
            direction, t_max, ..
        } = *self.ray;
        self.from.onward(self.truth, direction.into(), t_max.into())
    }

    /// Whether a triangle lies flat on the one that the ray leaves, as a box's bottom does on a floor.
    /// Rounding parts two such faces by chance, unless they line up with the axes.
    fn touches(&self, other: u32) -> bool {
        let [Some(left), Some(corners)] =
            [self.from.primitive, other].map(|number| self.truth.scene().triangle(number))
        else {
            return false;
        };
        let other = widen(corners);
        let start = self.from.estimate();
        let normal = other.normal_at(start).abs();
        let largest = left
            .iter()
            .chain(&corners)
            .fold(Vec3::ZERO, |most, corner| most.max(corner.abs()));
        let rounding = normal.dot(largest.as_dvec3().map(ulp));
        let is_level = normal.cmpeq(DVec3::ZERO).bitmask().count_ones() == 2;
        !is_level
            && other.normal_at(start).dot(self.up()).abs() > PARALLEL
            && other.height_of(start).abs() <= rounding
    }

    /// The unit normal of the surface, on the side that the ray leaves.
    fn up(&self) -> DVec3 {
        self.left().normal_at(self.from.estimate()) * self.side()
    }

    /// How far a point is above the surface, on that side.
    pub fn height_of(&self, point: DVec3) -> f64 {
        self.height_over(&self.left(), point)
    }

    /// Far from the origin, rounding often puts a point exactly on a surface. That gives 0 here, where
    /// f64 would give noise of either sign.
    fn height_over(&self, primitive: &Primitive, point: DVec3) -> f64 {
        let height = primitive.height_of(point) * self.side();
        if height.abs() <= 2.0 * self.from.error() {
            0.0
        } else {
            height
        }
    }

    pub fn point_at(&self, t: f32) -> DVec3 {
        self.ray.origin.as_dvec3() + self.ray.direction.as_dvec3() * f64::from(t)
    }

    fn left(&self) -> Primitive {
        self.truth.scene().primitive(self.from.primitive)
    }

    /// 1 where the ray leaves the front. In a picture it may also leave the back, which is −1.
    fn side(&self) -> f64 {
        let front = self.left().normal_at(self.from.estimate());
        front.dot(self.ray.direction.into()).signum()
    }

    fn starts_under_triangle(&self) -> bool {
        self.left().analytic().is_none() && !self.truth.starts_beyond(self.ray, self.from.primitive)
    }

    /// A ray from under one triangle often comes up through the next.
    fn continues_surface(&self, hit: &Hit) -> bool {
        let other = self.truth.scene().primitive(hit.primitive);
        let start = self.from.estimate();
        let normal = other.normal_at(start);
        let alignment = normal.dot(self.up()) * self.side();
        let is_from_behind = normal.dot(self.ray.direction.into()) * self.side() > 0.0;
        let clearance = self.height_over(&other, start);

        // The intended ray never goes down there.
        let is_below = self.height_of(self.point_at(hit.t)) <= 0.0;
        let is_level = alignment.abs() > CREASE && clearance == 0.0;
        // One that lies ahead of both starts is a blocker in its own right.
        let is_left_behind =
            || clearance > 0.0 || self.truth.starts_beyond(self.ray, hit.primitive);
        is_below || is_level || (alignment > CREASE && is_from_behind && is_left_behind())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::scene::Scene;

    type Corners = [[f32; 3]; 3];

    /// It faces up, and ends at x = 1.
    const FLOOR: Corners = [[1.0, -9.0, 0.0], [1.0, 9.0, 0.0], [-9.0, 0.0, 0.0]];

    /// Shares the floor's edge, and has its third corner here.
    fn beyond_edge(x: f32, z: f32) -> Corners {
        [FLOOR[1], FLOOR[0], [x, 0.0, z]]
    }

    /// Of a ray that should start at (0.99, 0, 0) on the floor, and is traced without error.
    fn flaws(other: Corners, ray: Ray) -> (bool, bool) {
        let scene = Scene::from_triangles(&[FLOOR, other].concat(), &[[0, 1, 2], [3, 4, 5]]);
        let truth = &Truth::new(&scene.unwrap());
        let arrival = Ray::new([0.99, 0.0, 1.0], [0.0, 0.0, -1.0]);
        let spawned = SpawnedRay {
            truth,
            ray: &ray,
            from: &SurfacePoint::of(truth.scene(), &arrival, 0).unwrap(),
            cull: Cull::None,
        };
        let hit = truth.hits(&[ray], Cull::None).unwrap()[0];
        (
            spawned.is_self_hit(&hit),
            spawned.skipped_blocker().is_some(),
        )
    }

    const ACNE: (bool, bool) = (true, false);
    const LEAK: (bool, bool) = (false, true);
    const FINE: (bool, bool) = (false, false);

    #[test]
    fn a_ray_that_comes_up_through_a_neighbour_has_acne() {
        let from_under = Ray::new([0.99, 0.0, -0.1], [1.0, 0.0, 1.0]);
        for height in [-3.0, 0.0, 3.0] {
            assert_eq!(
                flaws(beyond_edge(9.0, height), from_under),
                ACNE,
                "{height}"
            );
        }
        let flipped = [FLOOR[0], FLOOR[1], [9.0, 0.0, 0.0]];
        assert_eq!(flaws(flipped, from_under), ACNE);
    }

    #[test]
    fn a_wall_is_another_surface_and_leaks_only_if_the_ray_starts_beyond_it() {
        let wall = beyond_edge(1.0, 9.0);
        let towards = Ray::new([0.99, 0.0, 1e-3], [1.0, 0.0, 1.0]);
        let to_wall = 1.0 - 0.99f32;
        assert_eq!(flaws(wall, towards), FINE);
        assert_eq!(flaws(wall, towards.within(to_wall, 9.0)), FINE);
        assert_eq!(flaws(wall, towards.within(to_wall.next_up(), 9.0)), LEAK);
        assert_eq!(
            flaws(wall, Ray::new([1.01, 0.0, -0.1], [1.0, 0.0, 1.0])),
            LEAK
        );
        assert_eq!(
            flaws(wall, Ray::new([1.01, 0.0, 1e-3], [-1.0, 0.0, 1.0])),
            FINE
        );
    }

    #[test]
    fn a_ray_leaks_through_a_low_ceiling_but_not_past_a_distant_one() {
        let ceiling = |near: f32| [[near, -9.0, 0.1], [near, 9.0, 0.1], [99.0, 0.0, 0.1]];
        let lifted = Ray::new([0.99, 0.0, 0.2], [1.0, 0.0, 0.01]);
        assert_eq!(flaws(ceiling(0.0), lifted), LEAK);
        assert_eq!(flaws(ceiling(5.0), lifted), FINE);
        // This one passes through the ceiling, but the intended ray leaves from under it.
        assert_eq!(
            flaws(ceiling(0.0), Ray::new([0.99, 0.0, 0.2], [-1.0, 0.0, 0.01])),
            FINE
        );
    }
}
