//! A plane without end.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::estimate::{Bounded, Estimate, in_interval};
use super::exactly::{ExactCrossing, ExactLine};
use super::seen::{Contour, RayFrame, SeenShape};
use super::tested::{ONLY_ROUNDS, gamma, largest};
use super::{Analytic, Ball, Primitive, RebuiltPoint, Seen, Shape, draw_under};
use crate::base::exact::ExactVec3;
use crate::base::numbers::digits;
use crate::base::random::Random;
use crate::base::words::Cull;
use crate::geometry::ray::{Ray, WideRay};
use crate::geometry::scene::Placement;

/// Even a point that has no error at all must move off the plane, since t = 0 counts as a hit.
const LEAST_MARGIN: f32 = 1e-30;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
    pub material: u32,
}

impl Plane {
    fn distance(&self, ray: &WideRay, slack: f64) -> Option<Bounded> {
        let normal = self.normal.as_dvec3();
        let along = |vector: DVec3, slack: f64| {
            Bounded::new(vector.dot(normal), (vector.abs() + slack).dot(normal.abs()))
        };
        along(self.point.as_dvec3() - ray.origin, slack).over(along(ray.direction, 0.0))
    }
}

impl Shape for Plane {
    fn analytic(&self) -> Option<&dyn Analytic> {
        Some(self)
    }

    fn estimate(&self, ray: &WideRay, slack: f64, _: Cull) -> Estimate {
        in_interval(ray, self.distance(ray, slack), None)
    }

    fn plane_distance(&self, ray: &WideRay) -> Option<Bounded> {
        self.distance(ray, 0.0)
    }

    fn crossings(&self, line: &ExactLine) -> Vec<ExactCrossing> {
        let to_plane = &line.place(self.point.into()) - &line.origin;
        let normal = ExactVec3::from(self.normal.as_dvec3());
        ExactCrossing::of_flat(to_plane.dot(&normal), line.direction.dot(&normal), None)
    }

    fn reach(&self, point: DVec3, length: fn(DVec3) -> f64) -> f64 {
        length(self.point.as_dvec3() - point)
    }

    fn inner_radius(&self) -> f64 {
        f64::INFINITY
    }

    fn seen(&self, frame: &RayFrame) -> Seen {
        Seen::Plane(SeenPlane {
            point: frame.place(self.point),
            normal: frame.turn(self.normal.into()),
        })
    }

    fn normal_at(&self, _: DVec3) -> DVec3 {
        self.normal.as_dvec3().normalize_or_zero()
    }

    fn height_of(&self, point: DVec3) -> f64 {
        self.normal_at(point).dot(point - self.point.as_dvec3())
    }

    fn area(&self, (_, radius): Ball) -> f64 {
        PI * radius * radius
    }

    fn draw_point(&self, scene: Ball, random: &mut Random) -> DVec3 {
        draw_under(self, scene, random)
    }

    fn outward(&self, _: Vec3) -> Vec3 {
        self.normal
    }

    fn rebuild(&self, point: Vec3, normal: Vec3, _: [f32; 2]) -> RebuiltPoint {
        let from_anchor = point - self.point;
        let point = point - normal * normal.dot(from_anchor);
        RebuiltPoint {
            point,
            error: point.abs() * gamma(1.0),
            margin: (gamma(16.0) * largest(from_anchor)).max(LEAST_MARGIN),
        }
    }
}

impl Analytic for Plane {
    fn noun(&self) -> &'static str {
        "plane"
    }

    fn material(&self) -> u32 {
        self.material
    }

    fn bounds(&self) -> Option<Ball> {
        None
    }

    fn placed(&self, placement: Placement) -> Option<Primitive> {
        let point = placement.apply(self.point.into()).as_vec3();
        Some(Primitive::Plane(Self { point, ..*self }))
    }

    fn deciding_value(&self, ray: &Ray) -> (&'static str, f64) {
        ("n · d", self.normal.as_dvec3().dot(ray.direction.into()))
    }

    /// The one plane that a scene can have is level, so its dot products have nothing to cancel.
    fn cancellation(&self, ray: &Ray) -> String {
        let to_plane = self.point.as_dvec3() - ray.origin.as_dvec3();
        let along_normal = |vector: DVec3| vector.dot(self.normal.into());
        let [height, slope] = [to_plane, ray.direction.into()].map(along_normal);
        let values = [to_plane.abs().max_element(), slope, height / slope];
        let why = match values
            .iter()
            .all(|&value| value == 0.0 || (value as f32).is_normal())
        {
            true => ONLY_ROUNDS,
            false => "A value in it is too large or too small for f32.",
        };
        format!(
            "A plane's t is (point − origin) · n over n · d, which here is {} over {}. {why}",
            digits(height),
            digits(slope)
        )
    }
}

pub struct SeenPlane {
    pub point: DVec3,
    pub normal: DVec3,
}

impl SeenShape for SeenPlane {
    fn height(&self, depth: f64) -> Option<f64> {
        Some(
            self.normal
                .try_normalize()?
                .dot(DVec3::Z * depth - self.point),
        )
    }

    fn clearance_between(&self, depths: [f64; 2]) -> f64 {
        let [near, far] = depths.map(|depth| self.height(depth).unwrap_or_default());
        if near * far < 0.0 { 0.0 } else { f64::INFINITY }
    }

    fn contour(&self, depth: f64) -> Option<Contour> {
        let (outward, tilt) = self.normal.truncate().normalize_and_length();
        Some((
            outward,
            self.normal.dot(self.point - DVec3::Z * depth) / tilt,
        ))
    }
}
