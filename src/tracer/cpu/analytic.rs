//! The twin of `shaders/analytic.glsl`.

use super::twin::{TestOutcome, TestValues, check_distance, finite, reject_if};
use crate::base::words::Cause;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Plane, Sphere};

pub fn intersect_sphere(sphere: &Sphere, ray: &Ray, x: &mut TestValues) -> TestOutcome {
    let to_centre = sphere.centre - ray.origin;
    let a = ray.direction.length_squared();
    let b = to_centre.dot(ray.direction);
    let c = to_centre.length_squared() - sphere.radius * sphere.radius;
    x.det = b * b - a * c;
    finite(x.det)?;
    reject_if(x.det < 0.0, Cause::Edge)?;

    let root = x.det.sqrt();
    x.t = (b - root) / a;
    if x.t < ray.t_min {
        x.t = (b + root) / a;
    }
    check_distance(x.t, ray)
}

pub fn intersect_plane(plane: &Plane, ray: &Ray, x: &mut TestValues) -> TestOutcome {
    x.det = plane.normal.dot(ray.direction);
    reject_if(x.det == 0.0, Cause::Determinant)?;
    x.t = (plane.point - ray.origin).dot(plane.normal) / x.det;
    check_distance(x.t, ray)
}
