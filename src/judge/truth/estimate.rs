//! Intersections in f64, with error bounds that say when they cannot be trusted.
//!
//! Inputs are within the range of f32, so no product of up to four of them overflows or underflows
//! in f64.

use glam::DVec3;

use super::{Crossing, TriangleValues, WideRay};
use crate::base::exact::ExactVec3;
use crate::base::words::Cull;
use crate::geometry::scene::{Plane, Primitive, Sphere, WidePrimitive};

/// A triple product has six terms, each through at most eight roundings of 2^-53. Its error is
/// thus under 48 × 2^-53 of the product of the vectors' largest components; this is 128 × 2^-53.
const ROUNDING: f64 = 1.0 / (1u64 << 46) as f64;
/// A true t is good to 1/64 of an f32 ULP, or else it is computed exactly.
const PRECISION: f64 = 1.0 / (1u64 << 30) as f64;

pub enum Estimate {
    Miss,
    Hit(Crossing),
    Unsure,
}

/// A value and a bound on its error.
#[derive(Clone, Copy)]
struct Bounded(f64, f64);

impl Bounded {
    /// A sum of products whose factors are at most `size` when multiplied.
    fn new(value: f64, size: f64) -> Self {
        Self(value, size * ROUNDING)
    }

    fn positive(self) -> bool {
        self.0 > self.1
    }

    fn negative(self) -> bool {
        self.0 < -self.1
    }

    fn over(self, divisor: Self) -> Option<Self> {
        let least = divisor.0.abs() - divisor.1;
        // Adding zero turns −0 into 0.
        let quotient = self.0 / divisor.0 + 0.0;
        let error = (self.1 + quotient.abs() * divisor.1) / least + quotient.abs() * ROUNDING;
        (least > 0.0).then_some(Self(quotient, error))
    }

    /// This distance as a crossing, if it is precise enough.
    fn crossing(self, triangle: Option<TriangleValues>) -> Option<Crossing> {
        let Self(t, t_error) = self;
        (t_error <= t.abs() * PRECISION).then_some(Crossing {
            t,
            t_error,
            triangle,
        })
    }
}

fn size(vector: DVec3) -> f64 {
    vector.abs().max_element()
}

/// Each coordinate of the ray's origin may be off by `origin_error`.
#[inline]
pub fn meet(ray: &WideRay, origin_error: f64, primitive: &WidePrimitive, cull: Cull) -> Estimate {
    // Adding this to the size of a vector from the origin covers that error in all six terms.
    let slack = origin_error * (8.0 / ROUNDING);
    match *primitive {
        Primitive::Triangle(corners) => Products::of(ray, slack, corners).meet(ray, cull),
        Primitive::Plane(plane) => in_interval(ray, plane_distance(ray, slack, &plane), None),
        Primitive::Sphere(sphere) => meet_sphere(ray, slack, &sphere),
    }
}

/// A second try for a ray that starts on or near a triangle's plane, as a bounce does. Only the
/// numerator of t cancels there, so it alone is computed exactly.
pub fn meet_from_surface(ray: &WideRay, primitive: &WidePrimitive, cull: Cull) -> Estimate {
    let Primitive::Triangle(corners) = *primitive else {
        return Estimate::Unsure;
    };
    let products = Products::of(ray, 0.0, corners);
    if !products.sure_signs().contains(&3) {
        return Estimate::Unsure;
    }
    let [a, b, c] = corners.map(ExactVec3::from);
    let normal = (&b - &a).cross(&(&c - &a));
    let exact = (&ExactVec3::from(ray.origin) - &a).dot(&normal);
    let numerator = exact.ratio(&1.0.into());
    let t = Bounded::new(numerator, numerator.abs());
    Products { t, ..products }.meet(ray, cull)
}

/// Whether the ray's line crosses a plane, or a triangle's, before t_min, if f64 is sure of that.
pub fn crosses_before_start(ray: &WideRay, primitive: &WidePrimitive) -> Option<bool> {
    let Bounded(t, error) = match *primitive {
        Primitive::Triangle(corners) => {
            let products = Products::of(ray, 0.0, corners);
            products.t.over(products.det)?
        }
        Primitive::Plane(plane) => plane_distance(ray, 0.0, &plane)?,
        Primitive::Sphere(_) => return None,
    };
    ((t - ray.t_min).abs() > error).then_some(t < ray.t_min)
}

/// The crossing with a triangle's plane, if f64 is sure of it.
pub fn unbounded(ray: &WideRay, primitive: &WidePrimitive) -> Option<Crossing> {
    let Primitive::Triangle(corners) = *primitive else {
        return None;
    };
    let products = Products::of(ray, 0.0, corners);
    products
        .t
        .over(products.det)?
        .crossing(Some(products.values()))
}

fn in_interval(ray: &WideRay, t: Option<Bounded>, triangle: Option<TriangleValues>) -> Estimate {
    let Some(distance @ Bounded(t, error)) = t else {
        return Estimate::Unsure;
    };
    if t + error < ray.t_min || t - error > ray.t_max {
        Estimate::Miss
    } else if t - error < ray.t_min || t + error > ray.t_max {
        Estimate::Unsure
    } else {
        distance
            .crossing(triangle)
            .map_or(Estimate::Unsure, Estimate::Hit)
    }
}

/// Cramer's rule for `origin + t d = A + u e1 + v e2`, before its division by `det`.
struct Products {
    det: Bounded,
    u: Bounded,
    v: Bounded,
    t: Bounded,
}

impl Products {
    #[inline]
    fn of(ray: &WideRay, slack: f64, [a, b, c]: [DVec3; 3]) -> Self {
        let e1 = b - a;
        let e2 = c - a;
        let s = ray.origin - a;
        let d = ray.direction;
        let normal = e1.cross(e2);
        let moment = s.cross(d);
        let face = size(e1) * size(e2);
        let reach = size(s) + slack;
        let arm = reach * size(d);
        Self {
            det: Bounded::new(-d.dot(normal), size(d) * face),
            u: Bounded::new(e2.dot(moment), size(e2) * arm),
            v: Bounded::new(-e1.dot(moment), size(e1) * arm),
            t: Bounded::new(s.dot(normal), reach * face),
        }
    }

    fn values(&self) -> TriangleValues {
        TriangleValues {
            det: self.det.0,
            u: self.u.0 / self.det.0,
            v: self.v.0 / self.det.0,
        }
    }

    /// How many of the three weights are surely positive, and how many surely negative.
    #[inline]
    fn sure_signs(&self) -> [usize; 2] {
        let Self { det, u, v, .. } = *self;
        // The slack in ROUNDING covers the two subtractions.
        let w = Bounded(det.0 - u.0 - v.0, det.1 + u.1 + v.1);
        let positive = [u, v, w].iter().filter(|weight| weight.positive()).count();
        let negative = [u, v, w].iter().filter(|weight| weight.negative()).count();
        [positive, negative]
    }

    #[inline]
    fn meet(&self, ray: &WideRay, cull: Cull) -> Estimate {
        let [positive, negative] = self.sure_signs();
        if negative > 0 && (positive > 0 || cull == Cull::Back) {
            Estimate::Miss
        } else if positive == 3 || negative == 3 {
            in_interval(ray, self.t.over(self.det), Some(self.values()))
        } else {
            Estimate::Unsure
        }
    }
}

fn plane_distance(ray: &WideRay, slack: f64, plane: &Plane) -> Option<Bounded> {
    let normal = plane.normal.as_dvec3();
    let to_plane = plane.point.as_dvec3() - ray.origin;
    let along = |vector: DVec3, slack: f64| {
        Bounded::new(vector.dot(normal), (vector.abs() + slack).dot(normal.abs()))
    };
    along(to_plane, slack).over(along(ray.direction, 0.0))
}

fn meet_sphere(ray: &WideRay, slack: f64, sphere: &Sphere) -> Estimate {
    let to_centre = sphere.centre.as_dvec3() - ray.origin;
    let d = ray.direction;
    let a = d.length_squared();
    let b = to_centre.dot(d);
    let far = to_centre.length_squared();
    let radius = f64::from(sphere.radius).powi(2);
    let reach = far.sqrt() + slack;
    let discriminant = Bounded::new(b * b - a * (far - radius), a * (reach * reach + radius));
    if discriminant.negative() {
        return Estimate::Miss;
    }
    if !discriminant.positive() {
        return Estimate::Unsure;
    }
    let root = discriminant.0.sqrt();
    let error = discriminant.1 / root + a.sqrt() * reach * ROUNDING;
    let at = |numerator| {
        in_interval(
            ray,
            Bounded(numerator, error).over(Bounded::new(a, a)),
            None,
        )
    };
    match at(b - root) {
        Estimate::Miss => at(b + root),
        near => near,
    }
}
