//! A triangle. Its tests are the kernels.

use glam::{DVec3, Vec3};

use super::estimate::{Bounded, Crossing, Estimate, TriangleValues, in_interval, size};
use super::exactly::{ExactCrossing, ExactLine};
use super::plane::SeenPlane;
use super::seen::{Contour, RayFrame, SeenShape, least, nearest_share, off_ray, sides};
use super::tested::{gamma, largest, shrunk};
use super::{Analytic, Ball, RebuiltPoint, Seen, Shape};
use crate::base::exact::ExactVec3;
use crate::base::random::Random;
use crate::base::words::Cull;
use crate::geometry::ray::WideRay;

/// Its length is twice the area.
fn area_normal(&[a, b, c]: &[DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl Shape for [DVec3; 3] {
    fn analytic(&self) -> Option<&dyn Analytic> {
        None
    }

    #[inline(always)]
    fn estimate(&self, ray: &WideRay, slack: f64, cull: Cull) -> Estimate {
        Products::of(ray, slack, *self).meet(ray, cull)
    }

    /// Only the numerator of t cancels there, so it alone is computed exactly.
    fn estimate_from_surface(&self, ray: &WideRay, cull: Cull) -> Estimate {
        let products = Products::of(ray, 0.0, *self);
        if !products.sure_signs().contains(&3) {
            return Estimate::Unsure;
        }
        let [a, b, c] = self.map(ExactVec3::from);
        let normal = (&b - &a).cross(&(&c - &a));
        let exact = (&ExactVec3::from(ray.origin) - &a).dot(&normal);
        let numerator = exact.ratio(&1.0.into());
        let t = Bounded::new(numerator, numerator.abs());
        Products { t, ..products }.meet(ray, cull)
    }

    fn plane_distance(&self, ray: &WideRay) -> Option<Bounded> {
        let products = Products::of(ray, 0.0, *self);
        products.t.over(products.det)
    }

    fn unbounded(&self, ray: &WideRay) -> Option<Crossing> {
        let products = Products::of(ray, 0.0, *self);
        let t = products.t.over(products.det)?;
        t.crossing(Some(products.values()))
    }

    fn crossings(&self, line: &ExactLine) -> Vec<ExactCrossing> {
        let [a, b, c] = self.map(|corner| line.place(corner));
        let e1 = &b - &a;
        let e2 = &c - &a;
        let s = &line.origin - &a;
        let normal = e1.cross(&e2);
        let moment = s.cross(&line.direction);
        let det = -&line.direction.dot(&normal);
        let products = [det.clone(), e2.dot(&moment), -&e1.dot(&moment)];
        ExactCrossing::of_flat(s.dot(&normal), det, Some(products))
    }

    fn reach(&self, point: DVec3, length: fn(DVec3) -> f64) -> f64 {
        let [a, b, c] = *self;
        length(a - point)
            .max(length(b - point))
            .max(length(c - point))
    }

    fn inner_radius(&self) -> f64 {
        let [a, b, c] = *self;
        area_normal(self).length() / (a.distance(b) + b.distance(c) + c.distance(a))
    }

    fn seen(&self, frame: &RayFrame) -> Seen {
        Seen::Triangle(SeenTriangle {
            corners: self.map(|corner| frame.place(corner)),
            // Turning the corners first would give a triangle without area a normal of noise.
            normal: frame.turn(area_normal(self)),
        })
    }

    fn normal_at(&self, _: DVec3) -> DVec3 {
        area_normal(self).normalize_or_zero()
    }

    fn height_of(&self, point: DVec3) -> f64 {
        self.normal_at(point).dot(point - self[0])
    }

    fn area(&self, _: Ball) -> f64 {
        area_normal(self).length() / 2.0
    }

    fn draw_point(&self, _: Ball, random: &mut Random) -> DVec3 {
        random.on_triangle(*self)
    }

    fn outward(&self, _: Vec3) -> Vec3 {
        let [a, b, c] = self.map(|corner| corner.as_vec3());
        shrunk(b - a).cross(shrunk(c - a))
    }

    fn rebuild(&self, _: Vec3, _: Vec3, [u, v]: [f32; 2]) -> RebuiltPoint {
        let [a, b, c] = self.map(|corner| corner.as_vec3());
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
        RebuiltPoint {
            point,
            error,
            margin,
        }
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
    #[inline(always)]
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
    #[inline(always)]
    fn sure_signs(&self) -> [usize; 2] {
        let Self { det, u, v, .. } = *self;
        // The slack in ROUNDING covers the two subtractions.
        let w = Bounded(det.0 - u.0 - v.0, det.1 + u.1 + v.1);
        let count =
            |is: fn(Bounded) -> bool| usize::from(is(u)) + usize::from(is(v)) + usize::from(is(w));
        [count(Bounded::positive), count(Bounded::negative)]
    }

    #[inline(always)]
    fn meet(&self, ray: &WideRay, cull: Cull) -> Estimate {
        let [positive, negative] = self.sure_signs();
        if (negative > 0) & ((positive > 0) | (cull == Cull::Back)) {
            Estimate::Miss
        } else if positive == 3 || negative == 3 {
            in_interval(ray, self.t.over(self.det), Some(self.values()))
        } else {
            Estimate::Unsure
        }
    }
}

pub struct SeenTriangle {
    pub corners: [DVec3; 3],
    /// Its length is twice the area.
    pub normal: DVec3,
}

impl SeenTriangle {
    fn plane(&self) -> SeenPlane {
        SeenPlane {
            point: self.corners[0],
            normal: self.normal,
        }
    }
}

impl SeenShape for SeenTriangle {
    fn height(&self, depth: f64) -> Option<f64> {
        self.plane().height(depth)
    }

    fn clearance_between(&self, depths: [f64; 2]) -> f64 {
        let candidates = points_nearest(self.corners, DVec3::Z, |point| point.with_z(0.0));
        least(candidates.map(|point| off_ray(point, depths)))
    }

    /// The corners mostly settle it, at a small part of the cost of the clearance.
    fn is_within(&self, depths @ [near, far]: [f64; 2], radius: f64) -> bool {
        let [a, b, c] = self.corners;
        let gap = (a.min(b).min(c) - DVec3::new(0.0, 0.0, far))
            .max(DVec3::new(0.0, 0.0, near) - a.max(b).max(c));
        if gap.max(DVec3::ZERO).length() > radius {
            return false;
        }
        self.corners.iter().any(|&at| off_ray(at, depths) <= radius)
            || self.clearance(depths) <= radius
    }

    fn contour(&self, depth: f64) -> Option<Contour> {
        let is_before = self.corners.iter().all(|corner| corner.z < depth);
        let is_beyond = self.corners.iter().all(|corner| corner.z > depth);
        if is_before || is_beyond {
            None
        } else {
            self.plane().contour(depth)
        }
    }

    fn triangle(&self) -> Option<&Self> {
        Some(self)
    }

    fn off_primitive(&self, depth: f64) -> f64 {
        let around = self.corners.map(|corner| corner - DVec3::Z * depth);
        least(points_nearest(around, self.normal, |point| point).map(DVec3::length))
    }
}

/// Points of a triangle, among which is the one that `project` puts nearest to the origin. `normal`
/// is that of the projected triangle. Noise can only pick other points of the triangle, so a
/// distance from these is never too small.
fn points_nearest(
    corners @ [a, b, c]: [DVec3; 3],
    normal: DVec3,
    project: impl Fn(DVec3) -> DVec3,
) -> impl Iterator<Item = DVec3> {
    let on_edges =
        sides(corners).map(|edge @ [from, to]| from.lerp(to, nearest_share(edge.map(&project))));
    let areas = sides([b, c, a].map(&project)).map(|[from, to]| from.cross(to).dot(normal));
    let weights = DVec3::from(areas) / areas.iter().sum::<f64>();
    let is_inside = weights.cmpge(DVec3::ZERO).all() && weights.is_finite();
    let inside = is_inside.then(|| a * weights.x + b * weights.y + c * weights.z);
    on_edges.into_iter().chain(inside)
}
