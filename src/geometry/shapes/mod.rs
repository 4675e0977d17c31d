//! The shapes that a scene is made of. Each has one file, which says all that differs about it.

pub mod distance;
pub mod estimate;
pub mod exactly;
mod plane;
pub mod seen;
mod sphere;
pub mod tested;
pub mod triangle;

use std::ops::Deref;

use glam::{DVec3, Vec3};

use self::estimate::{Bounded, Crossing, Estimate};
use self::exactly::{ExactCrossing, ExactLine};
pub use self::plane::Plane;
use self::plane::SeenPlane;
use self::seen::{RayFrame, SeenShape};
use self::sphere::SeenSphere;
pub use self::sphere::Sphere;
use self::triangle::SeenTriangle;
use super::ray::{Ray, WideRay};
use super::scene::Placement;
use crate::base::random::Random;
use crate::base::words::Cull;

/// One shape in a scene. It has the methods of [`Shape`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Primitive {
    Sphere(Sphere),
    Plane(Plane),
    Triangle([DVec3; 3]),
}

impl Primitive {
    pub fn as_sphere(&self) -> Option<&Sphere> {
        match self {
            Self::Sphere(sphere) => Some(sphere),
            _ => None,
        }
    }
}

impl Deref for Primitive {
    type Target = dyn Shape;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sphere(sphere) => sphere,
            Self::Plane(plane) => plane,
            Self::Triangle(corners) => corners,
        }
    }
}

/// A primitive in a [`RayFrame`]. It has the methods of [`SeenShape`].
pub enum Seen {
    Sphere(SeenSphere),
    Plane(SeenPlane),
    Triangle(SeenTriangle),
}

impl Deref for Seen {
    type Target = dyn SeenShape;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sphere(sphere) => sphere,
            Self::Plane(plane) => plane,
            Self::Triangle(triangle) => triangle,
        }
    }
}

/// A centre and a radius.
pub type Ball = (DVec3, f64);

pub trait Shape {
    /// `None` for a triangle.
    fn analytic(&self) -> Option<&dyn Analytic>;

    // The truth.

    /// The ray's first hit, as far as f64 can tell. Adding `slack` to the size of a vector from the
    /// ray's origin covers the error in that origin.
    fn estimate(&self, ray: &WideRay, slack: f64, cull: Cull) -> Estimate;

    /// A second try for a ray that starts on or near the surface, as a bounce does.
    fn estimate_from_surface(&self, _ray: &WideRay, _cull: Cull) -> Estimate {
        Estimate::Unsure
    }

    /// The t at which the ray's line meets the plane of a flat shape, if f64 can tell.
    fn plane_distance(&self, _ray: &WideRay) -> Option<Bounded> {
        None
    }

    /// The same with all its values, for a shape that has edges to ignore.
    fn unbounded(&self, _ray: &WideRay) -> Option<Crossing> {
        None
    }

    /// Where a whole line meets it, or a triangle's plane, in order of distance.
    fn crossings(&self, line: &ExactLine) -> Vec<ExactCrossing>;

    // The budget for rounding.

    /// The largest `length` from `point` to what defines the shape. Rounding errors grow with it.
    fn reach(&self, point: DVec3, length: fn(DVec3) -> f64) -> f64;

    /// From its middle to its rim. It is infinite for a shape that has no size.
    fn inner_radius(&self) -> f64;

    fn seen(&self, frame: &RayFrame) -> Seen;

    // The surface.

    /// The unit normal on the front, nearest to `point`. It is zero for a triangle without area.
    fn normal_at(&self, point: DVec3) -> DVec3;

    /// How far `point` is in front of it, or of a triangle's plane.
    fn height_of(&self, point: DVec3) -> f64;

    fn is_curved(&self) -> bool {
        false
    }

    /// For a shape that a line can meet twice, the t halfway between those places.
    fn halfway(&self, _start: DVec3, _direction: DVec3) -> Option<f64> {
        None
    }

    /// The t beyond which a ray that leaves the surface at `start` is meant to meet it again.
    fn far_side(&self, start: DVec3, direction: DVec3) -> Option<f64> {
        self.halfway(start, direction)
            .filter(|&halfway| halfway > 0.0)
    }

    /// A floor counts only as far as it is under the `scene`.
    fn area(&self, scene: Ball) -> f64;

    /// Uniform over that area.
    fn draw_point(&self, scene: Ball, random: &mut Random) -> DVec3;

    // What a renderer computes, in f32.

    /// The normal on the front, of any length.
    fn outward(&self, point: Vec3) -> Vec3;

    /// A hit's point, put back on the surface. The `normal` is on the side that the next ray leaves.
    fn rebuild(&self, point: Vec3, normal: Vec3, weights: [f32; 2]) -> RebuiltPoint;
}

/// A shape that is given by a few numbers: a sphere or a plane.
pub trait Analytic {
    fn noun(&self) -> &'static str;

    fn material(&self) -> u32;

    /// `None` for a floor, which is left out of the scene's size.
    fn bounds(&self) -> Option<Ball>;

    /// `None` if f32 cannot hold it there.
    fn placed(&self, placement: Placement) -> Option<Primitive>;

    /// The name and the true value of what its test reports in place of a determinant.
    fn deciding_value(&self, ray: &Ray) -> (&'static str, f64);

    /// Why the course's test goes wrong for this ray, in sentences.
    fn cancellation(&self, ray: &Ray) -> String;
}

pub struct RebuiltPoint {
    pub point: Vec3,
    /// A bound on the error in each of its coordinates.
    pub error: Vec3,
    /// A bound on the error of the next test, across the surface.
    pub margin: f32,
}

/// A point of a `floor`, within the circle under the scene.
fn draw_under(floor: &dyn Shape, (centre, radius): Ball, random: &mut Random) -> DVec3 {
    let up = floor.normal_at(centre).normalize_or(DVec3::Y);
    let point = centre + random.across(up) * (radius * random.unit().sqrt());
    point - floor.normal_at(point) * floor.height_of(point)
}
