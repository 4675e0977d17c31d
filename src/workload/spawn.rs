//! The ways to keep a ray off the surface that it leaves, in f32 as a renderer has them.
//!
//! docs/spawn.md has each in GLSL, and a test holds that page to this file.

use glam::Vec3;

use crate::base::words::vocabulary;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Plane, Primitive, Sphere};
use crate::tracer::cpu::{shrunk, unit};

/// The bias that most tutorials give.
pub const USUAL_BIAS: f64 = 1e-3;
/// Under this, `ulps` moves a coordinate by a fixed step. ULPs shrink to nothing there, but errors do not.
pub const NEAR_ZERO: f32 = 1.0 / 32.0;

vocabulary! {
    /// How a ray is kept from hitting the surface that it leaves.
    Spawn as "spawn method" {
        /// The interval starts at the bias.
        TMin = "t-min",
        /// It is not.
        None = "none",
        /// The origin moves by the bias along the geometric normal.
        Normal = "normal",
        /// The origin moves by a number of ULPs.
        Ulps = "ulps",
        /// The point is rebuilt on the surface, and moves by a bound on its error.
        Bound = "bound",
    }
}

impl Spawn {
    pub fn has_bias(self) -> bool {
        matches!(self, Self::TMin | Self::Normal)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Protection {
    pub spawn: Spawn,
    pub bias: f32,
}

impl Default for Protection {
    fn default() -> Self {
        Self {
            spawn: Spawn::TMin,
            bias: USUAL_BIAS as f32,
        }
    }
}

/// What a renderer knows of the hit that it is about to leave.
#[derive(Clone, Copy)]
pub struct Landing {
    pub primitive: Primitive,
    /// o + t d.
    pub point: Vec3,
    /// The geometric normal, on the side that the next ray leaves.
    pub normal: Vec3,
    pub weights: [f32; 2],
}

impl Landing {
    /// On the primitive's front.
    pub fn of(arrival: &Ray, hit: &Hit, primitive: Primitive) -> Self {
        let point = arrival.origin + arrival.direction * hit.t;
        let outward = match primitive {
            Primitive::Sphere(sphere) => point - sphere.centre,
            Primitive::Plane(plane) => plane.normal,
            Primitive::Triangle([a, b, c]) => shrunk(b - a).cross(shrunk(c - a)),
        };
        Self {
            primitive,
            point,
            // The way back is on the right side of any surface, even a needle that has no normal in f32.
            normal: unit_or(outward, -arrival.direction),
            weights: [hit.u, hit.v],
        }
    }
}

fn unit_or(vector: Vec3, otherwise: Vec3) -> Vec3 {
    match unit(vector) {
        direction if direction.is_normalized() => direction,
        _ => otherwise,
    }
}

impl Protection {
    /// The ray that leaves in `direction`, which has unit length.
    pub fn ray(self, landing: &Landing, direction: Vec3) -> Ray {
        let Landing { point, normal, .. } = *landing;
        let origin = match (self.spawn, landing.primitive) {
            (Spawn::None | Spawn::TMin, _) => point,
            (Spawn::Normal, _) => point + normal * self.bias,
            (Spawn::Ulps, _) => by_ulps(point, normal),
            (Spawn::Bound, Primitive::Triangle(corners)) => {
                off_triangle(corners, landing.weights, normal)
            }
            (Spawn::Bound, Primitive::Sphere(sphere)) => off_sphere(&sphere, point, normal),
            (Spawn::Bound, Primitive::Plane(plane)) => off_plane(&plane, point, normal),
        };
        let t_min = if self.spawn == Spawn::TMin {
            self.bias
        } else {
            0.0
        };
        Ray::new(origin.into(), direction.into()).within(t_min, f32::MAX)
    }
}

/// Wächter and Binder, Ray Tracing Gems, 2019, chapter 6.
fn by_ulps(point: Vec3, normal: Vec3) -> Vec3 {
    let moved = |axis: usize| match point[axis] {
        p if p.abs() < NEAR_ZERO => p + normal[axis] / 65536.0,
        p => stepped(p, (256.0 * normal[axis]) as i32),
    };
    [0, 1, 2].map(moved).into()
}

/// So many floats further up. `value` must be farther than that from zero.
fn stepped(value: f32, steps: i32) -> f32 {
    let steps = if value < 0.0 { -steps } else { steps };
    f32::from_bits(value.to_bits().wrapping_add_signed(steps))
}

fn largest(vector: Vec3) -> f32 {
    vector.abs().max_element()
}

/// A bound on the relative error of so many roundings.
fn gamma(roundings: f32) -> f32 {
    let sum = roundings * (f32::EPSILON / 2.0);
    sum / (1.0 - sum)
}

/// Moves a point clear of the box of its `error`, and `margin` further for the next test's own.
fn out_of_box(point: Vec3, error: Vec3, margin: f32, normal: Vec3) -> Vec3 {
    let moved = point + normal * (normal.abs().dot(error) + margin.max(f32::MIN_POSITIVE));
    // That sum may have rounded back towards the surface.
    let rounded_away = |axis: usize| match (moved[axis], normal[axis]) {
        (0.0, _) | (_, 0.0) => moved[axis],
        (value, outward) => stepped(value, outward.signum() as i32),
    };
    [0, 1, 2].map(rounded_away).into()
}

fn off_triangle([a, b, c]: [Vec3; 3], [u, v]: [f32; 2], normal: Vec3) -> Vec3 {
    let terms = [a * (1.0 - u - v), b * u, c * v];
    let point = terms[0] + terms[1] + terms[2];
    let error = (terms[0].abs() + terms[1].abs() + terms[2].abs()) * gamma(7.0);

    // The margin is γ(40) × longest³ / (2 × area). Dividing by `size` keeps that in range.
    let size = largest(b - a).max(largest(c - a)).max(f32::MIN_POSITIVE);
    let [e1, e2] = [(b - a) / size, (c - a) / size];
    let longest = e1.length().max(e2.length()).max(e1.distance(e2)).max(1.0);
    // A needle's area may round to 0. Twice the longest edge is enough for any triangle.
    let twice_area = e1.cross(e2).length().max(gamma(20.0) * longest * longest);
    let margin = gamma(40.0) * longest * longest * longest / twice_area * size;
    out_of_box(point, error, margin, normal)
}

fn off_sphere(sphere: &Sphere, point: Vec3, normal: Vec3) -> Vec3 {
    let rebuilt = sphere.centre + unit_or(point - sphere.centre, normal) * sphere.radius;
    let error = rebuilt.abs() * gamma(1.0);
    out_of_box(rebuilt, error, gamma(32.0) * sphere.radius, normal)
}

fn off_plane(plane: &Plane, point: Vec3, normal: Vec3) -> Vec3 {
    /// Even a point that has no error at all must move, since t = 0 counts as a hit.
    const LEAST_MARGIN: f32 = 1e-30;
    let from_anchor = point - plane.point;
    let rebuilt = point - normal * normal.dot(from_anchor);
    let margin = (gamma(16.0) * largest(from_anchor)).max(LEAST_MARGIN);
    out_of_box(rebuilt, rebuilt.abs() * gamma(1.0), margin, normal)
}

#[cfg(test)]
mod tests;
