//! The rays of the battery. Each kind differs from a plain ray in one way, so that a fault on it
//! points to one bug.
//!
//! A plain ray starts outside the scene's box, has unit length and no limits, meets the front of one
//! triangle steeply and well inside its edges, and has no other triangle anywhere on its line.

use glam::DVec3;

use super::scenes::on_sheet;
use super::tree_scenes::NEAR_TRIANGLES;
use crate::base::random::{Purpose, Random};
use crate::base::words::Cull;
use crate::geometry::ray::Ray;
use crate::judge::truth::Truth;
use crate::rays::towards;

/// How far a plain ray comes, in radii of the scene.
const REACH: f64 = 2.5;
/// After so many draws, a triangle that the others hide is passed over.
pub const DRAWS: usize = 200;

/// One triangle of a scene, and the random numbers of one ray.
pub struct Target<'a> {
    pub truth: &'a Truth,
    number: u32,
    corners: [DVec3; 3],
    pub random: Random,
}

/// Draws a ray, or none if this draw will not do.
pub type AimRay = fn(&mut Target) -> Option<Ray>;

/// About `count` rays, at each triangle in turn or evenly spread over them.
pub fn at_triangles(truth: &Truth, count: usize, aim: AimRay) -> Vec<Ray> {
    let triangles = truth.scene().triangles.len();
    let ray = |index: usize| {
        let number = index * triangles / count;
        let mut target = Target {
            truth,
            number: number as u32,
            corners: truth.scene().wide_corners(number),
            random: Random::new(Purpose::Battery, 2, index as u64),
        };
        (0..DRAWS).find_map(|_| aim(&mut target))
    };
    (0..count).filter_map(ray).collect()
}

fn ray_along(origin: DVec3, direction: DVec3) -> Ray {
    Ray::new(origin.as_vec3().into(), direction.as_vec3().into())
}

impl Target<'_> {
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or(DVec3::ONE.normalize())
    }

    fn point(&self, weights: [f64; 3]) -> DVec3 {
        let weighted = self.corners.iter().zip(weights);
        weighted.map(|(corner, weight)| corner * weight).sum()
    }

    /// A point with no weight under a tenth.
    pub fn inner_point(&mut self) -> DVec3 {
        let weights = self.random.on_triangle(DVec3::AXES) * 0.7 + 0.1;
        self.point(weights.into())
    }

    /// A point beside the middle part of an edge, where the opposite vertex has this `weight`.
    fn beside_edge(&mut self, weight: f64) -> DVec3 {
        let along = self.random.between(0.2, 0.8) * (1.0 - weight);
        self.weighted([weight, along, 1.0 - weight - along])
    }

    /// A point with these weights, which begin at any of the vertices.
    fn weighted(&mut self, mut weights: [f64; 3]) -> DVec3 {
        weights.rotate_left(*self.random.pick(&[0, 1, 2]));
        self.point(weights)
    }

    /// From near the middle of the scene.
    fn outward_to(&mut self, point: DVec3) -> Ray {
        let [low, high] = self.truth.scene().bounds;
        let origin = (low + high) / 2.0 + (high - low) / 4.0 * self.random.in_cube();
        let (origin, direction) = towards(origin, point);
        ray_along(origin, direction)
    }

    /// With a direction that is up to so many `decades` longer or shorter.
    pub fn with_other_length(&mut self, ray: Ray, decades: f64) -> Ray {
        let direction = ray.direction * self.random.decades(-decades, decades) as f32;
        Ray { direction, ..ray }
    }

    /// A direction into the front, with this sine to the plane. A negative one goes into the back.
    fn inward(&mut self, sine: f64) -> DVec3 {
        let normal = self.normal();
        self.random.across(normal) * (1.0 - sine * sine).sqrt() - normal * sine
    }

    pub fn steep(&mut self) -> DVec3 {
        let sine = self.random.between(0.4, 1.0);
        self.inward(sine)
    }

    pub fn reach(&self) -> f64 {
        REACH * self.truth.scene().bounding_sphere().1
    }

    /// The ray that reaches `point` at t = `distance`, whatever else is on its line.
    pub fn any_ray(point: DVec3, direction: DVec3, distance: f64) -> Ray {
        let (origin, direction) = towards(point - direction * distance, point);
        ray_along(origin, direction)
    }

    /// `ray`, if its whole line meets no other triangle.
    fn alone(&self, ray: Ray) -> Option<Ray> {
        let line = ray.within(f32::MIN, f32::MAX);
        let own = self.truth.is_hit(&line, self.number, Cull::None);
        (self.truth.count(&line, Cull::None) == u32::from(own)).then_some(ray)
    }

    fn shoot_at(&mut self, point: DVec3) -> Option<Ray> {
        let direction = self.steep();
        self.alone(Self::any_ray(point, direction, self.reach()))
    }

    fn shoot_along(&mut self, direction: DVec3) -> Option<Ray> {
        let point = self.inner_point();
        self.alone(Self::any_ray(point, direction, self.reach()))
    }

    /// A plain ray from this close. From a negative `distance` it has the triangle behind it.
    fn shoot_from(&mut self, distance: f64) -> Option<Ray> {
        let direction = self.steep();
        let origin = self.inner_point() - direction * distance;
        self.alone(ray_along(origin, direction))
    }

    /// From 0.1% to 10% before or after `t`.
    fn near(&mut self, t: f64) -> f32 {
        (t * (1.0 + self.random.decades(-3.0, -1.0) * self.random.pick(&[-1.0, 1.0]))) as f32
    }

    fn with_zeros(&mut self, zero: f64) -> Option<Ray> {
        let mut direction = self.random.direction();
        let first = *self.random.pick(&[0, 1, 2]);
        for axis in &[first, (first + 1) % 3][..*self.random.pick(&[1, 2])] {
            direction[*axis] = zero;
        }
        let direction = direction.normalize_or(DVec3::Z);
        let ray = ray_along(self.inner_point() - direction * self.reach(), direction);
        self.alone(ray)
            .filter(|_| direction.dot(self.normal()) < -0.3)
    }

    /// A grid line of the sheet that is not its border, or a point between two of them.
    fn on_grid(&mut self, is_line: bool) -> f64 {
        let line = (self.random.between(-3.0, 4.0)).floor() / 4.0;
        let sixteenths = self.random.between(1.0, 16.0).floor();
        line + if is_line { 0.0 } else { sixteenths / 64.0 }
    }

    /// These directions make every determinant on the sheet a power of two, so dividing is exact.
    fn down_on_sheet(&mut self, [x, y]: [f64; 2], slants: &[[f64; 2]]) -> Option<Ray> {
        let &[dx, dy] = self.random.pick(slants);
        let direction = DVec3::new(dx, dy, -1.0);
        Some(ray_along(on_sheet(x, y) - 4.0 * direction, direction))
    }
}

const SLANTS: [[f64; 2]; 6] = [
    [1.0, 2.0],
    [-0.5, -1.0],
    [1.0, -2.0],
    [-0.5, 1.0],
    [0.25, -0.5],
    [-0.25, 0.5],
];

pub fn plain(target: &mut Target) -> Option<Ray> {
    let point = target.inner_point();
    target.shoot_at(point)
}

pub fn at_back(target: &mut Target) -> Option<Ray> {
    let direction = -target.steep();
    target.shoot_along(direction)
}

/// Mostly at the front, so that to cull the wrong side loses more hits than it lets in.
pub fn at_either_side(target: &mut Target) -> Option<Ray> {
    target.random.pick(&[plain, plain, at_back])(target)
}

pub fn wide_of_edge(target: &mut Target) -> Option<Ray> {
    let weight = target.random.between(-0.5, -0.05);
    let point = target.beside_edge(weight);
    target.shoot_at(point)
}

/// Just inside or outside, but by more than rounding.
pub fn close_to_edge(target: &mut Target) -> Option<Ray> {
    let weight = target.random.decades(-4.0, -2.0) * target.random.pick(&[-1.0, 1.0]);
    let point = target.beside_edge(weight);
    target.shoot_at(point)
}

/// With more triangles on its way, the first of them met from the front.
pub fn through_several(target: &mut Target) -> Option<Ray> {
    let ray = among_others(target)?;
    let first = target.truth.closest(&ray, Cull::None)?.at.triangle?;
    (first.det > 0.0 && target.truth.count(&ray, Cull::None) > 1).then_some(ray)
}

pub fn starting_near_hit(target: &mut Target) -> Option<Ray> {
    let ray = through_several(target)?;
    let first = target.truth.closest(&ray, Cull::None)?;
    Some(ray.within(target.near(first.at.t), f32::MAX))
}

pub fn starting_near_only_hit(target: &mut Target) -> Option<Ray> {
    Some(plain(target)?.within(target.near(target.reach()), f32::MAX))
}

pub fn ending_near_hit(target: &mut Target) -> Option<Ray> {
    Some(plain(target)?.within(0.0, target.near(target.reach())))
}

pub fn leaving(target: &mut Target) -> Option<Ray> {
    let distance = target.random.between(-0.5, -0.02);
    target.shoot_from(distance)
}

pub fn from_inside_box(target: &mut Target) -> Option<Ray> {
    let distance = target.random.between(0.02, 0.1);
    let [a, b, c] = target.corners;
    let is_inside = |point: DVec3| point == point.clamp(a.min(b).min(c), a.max(b).max(c));
    target
        .shoot_from(distance)
        .filter(|ray| is_inside(ray.origin.into()))
}

pub fn from_very_near(target: &mut Target) -> Option<Ray> {
    let distance = target.random.decades(-5.0, -2.0);
    target.shoot_from(distance)
}

pub fn not_unit(target: &mut Target) -> Option<Ray> {
    let ray = plain(target)?;
    Some(target.with_other_length(ray, 2.0))
}

pub fn grazing(target: &mut Target) -> Option<Ray> {
    let sine = target.random.decades(-3.0, -1.0);
    let direction = target.inward(sine);
    target.shoot_along(direction)
}

pub fn with_zeros(target: &mut Target) -> Option<Ray> {
    target.with_zeros(0.0)
}

pub fn with_negative_zeros(target: &mut Target) -> Option<Ray> {
    target.with_zeros(-0.0)
}

/// Exactly so, if the triangle lies across an axis.
pub fn in_plane(target: &mut Target) -> Option<Ray> {
    let direction = target.inward(0.0);
    target.shoot_along(direction)
}

/// Plain at a triangle with an area, and else through its box, so that a tree has to test it.
pub fn through_box(target: &mut Target) -> Option<Ray> {
    let [a, b, c] = target.corners;
    if (b - a).cross(c - a) != DVec3::ZERO {
        return plain(target);
    }
    let [low, high] = [a.min(b).min(c) - 0.01, a.max(b).max(c) + 0.01];
    let point = (low + high + (high - low) * target.random.in_cube()) / 2.0;
    target.shoot_at(point)
}

/// Plain, but for whatever else is on its line.
pub fn among_others(target: &mut Target) -> Option<Ray> {
    Some(Target::any_ray(
        target.inner_point(),
        target.steep(),
        target.reach(),
    ))
}

pub fn at_sheet_edge(target: &mut Target) -> Option<Ray> {
    let [line, between] = [true, false].map(|is_line| target.on_grid(is_line));
    let points = [[line, between], [between, line], [between, between]];
    let point = *target.random.pick(&points);
    target.down_on_sheet(point, &SLANTS)
}

pub fn at_sheet_vertex(target: &mut Target) -> Option<Ray> {
    let point = [true; 2].map(|is_line| target.on_grid(is_line));
    target.down_on_sheet(point, &SLANTS)
}

/// At an edge of the sheet, and all the way within the side that the boxes there share.
pub fn within_box_side(target: &mut Target) -> Option<Ray> {
    let [line, between] = [true, false].map(|is_line| target.on_grid(is_line));
    match target.random.pick(&[true, false]) {
        true => target.down_on_sheet([line, between], &[[0.0, 0.0], [0.0, 4.0], [0.0, -2.0]]),
        false => target.down_on_sheet([between, line], &[[0.0, 0.0], [2.0, 0.0], [-1.0, 0.0]]),
    }
}

/// Just inside a vertex, where a triangle touches the sides of its box.
pub fn close_to_vertex(target: &mut Target) -> Option<Ray> {
    let [u, v] = [0; 2].map(|_| target.random.decades(-3.5, -2.0));
    let point = target.weighted([1.0 - u - v, u, v]);
    target.shoot_at(point)
}

/// The inverse of such a component is finite, but little that it is multiplied with stays so.
pub fn with_tiny_components(target: &mut Target) -> Option<Ray> {
    let tiny = target.random.decades(-37.0, -9.0) * target.random.pick(&[-1.0, 1.0]);
    target.with_zeros(tiny)
}

/// A t is then not a distance, which shows where a tree compares the two.
pub fn not_unit_through_several(target: &mut Target) -> Option<Ray> {
    let ray = through_several(target)?;
    Some(target.with_other_length(ray, 1.0))
}

/// Plain, but from a fixed distance and not from outside the scene.
pub fn from_nearby(target: &mut Target) -> Option<Ray> {
    let ray = Target::any_ray(target.inner_point(), target.steep(), 4.0);
    (target.truth.closest(&ray, Cull::None)?.primitive == target.number).then_some(ray)
}

/// At one of the first triangles of a chain, and on through the boxes of all the others on its side.
pub fn along_chain(target: &mut Target) -> Option<Ray> {
    target.corners = (target.truth.scene()).wide_corners((target.number % NEAR_TRIANGLES) as usize);
    let point = target.inner_point();
    let direction = (point.signum() + 0.05 * target.random.direction()).normalize();
    Some(Target::any_ray(point, direction, 3.0))
}

/// From inside a closed mesh, at an edge. It misses the edge by more than a triangle test rounds, but by less than
/// the spacing of f32 far from the origin.
pub fn nearly_at_edge(target: &mut Target) -> Option<Ray> {
    let weight = target.random.decades(-4.7, -3.7);
    let point = target.beside_edge(weight);
    Some(target.outward_to(point))
}

pub fn nearly_at_vertex(target: &mut Target) -> Option<Ray> {
    let [u, v] = [0; 2].map(|_| target.random.decades(-4.7, -3.7));
    let point = target.weighted([1.0 - u - v, u, v]);
    Some(target.outward_to(point))
}
