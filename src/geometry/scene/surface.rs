//! Which way a primitive faces, and how far a point is in front of it. Both are in f64.

use glam::DVec3;

use super::{Primitive, widen};

impl Primitive {
    /// The unit normal on the front, nearest to `point`. It is zero for a triangle without area.
    pub fn normal_at(&self, point: DVec3) -> DVec3 {
        let outward = match *self {
            Self::Sphere(sphere) => point - sphere.centre.as_dvec3(),
            Self::Plane(plane) => plane.normal.into(),
            Self::Triangle(corners) => {
                let [a, b, c] = widen(corners);
                (b - a).cross(c - a)
            }
        };
        outward.normalize_or_zero()
    }

    /// How far `point` is in front of the sphere, the plane, or the plane of the triangle.
    pub fn height_of(&self, point: DVec3) -> f64 {
        match *self {
            Self::Sphere(sphere) => point.distance(sphere.centre.into()) - f64::from(sphere.radius),
            Self::Plane(super::Plane { point: anchor, .. }) | Self::Triangle([anchor, ..]) => {
                self.normal_at(point).dot(point - anchor.as_dvec3())
            }
        }
    }
}
