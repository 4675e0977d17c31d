//! A sphere.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::distance::Distance;
use super::estimate::{Bounded, Estimate, ROUNDING, in_interval};
use super::exactly::{ExactCrossing, ExactLine};
use super::seen::{Contour, RayFrame, SeenShape, off_ray};
use super::tested::{ONLY_ROUNDS, gamma, unit_or};
use super::{Analytic, Ball, Primitive, RebuiltPoint, Seen, Shape, draw_under};
use crate::base::numbers::digits;
use crate::base::random::Random;
use crate::base::words::Cull;
use crate::geometry::ray::{Ray, WideRay};
use crate::geometry::scene::Placement;

/// A difference that is this many times smaller than its terms has lost a digit.
const CANCELLED: f64 = 10.0;

/// Once it is placed, f32 holds its numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
    pub material: u32,
    /// Like a plane, the ground is left out of the scene's size.
    pub is_ground: bool,
}

impl Shape for Sphere {
    fn analytic(&self) -> Option<&dyn Analytic> {
        Some(self)
    }

    fn estimate(&self, ray: &WideRay, slack: f64, _: Cull) -> Estimate {
        let to_centre = self.centre - ray.origin;
        let d = ray.direction;
        let a = d.length_squared();
        let b = to_centre.dot(d);
        let far = to_centre.length_squared();
        let radius = self.radius.powi(2);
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

    fn crossings(&self, line: &ExactLine) -> Vec<ExactCrossing> {
        let to_centre = &line.place(self.centre) - &line.origin;
        let radius = line.place(DVec3::X * self.radius);
        let a = line.direction.dot(&line.direction);
        let b = to_centre.dot(&line.direction);
        let c = &to_centre.dot(&to_centre) - &radius.dot(&radius);
        let discriminant = &(&b * &b) - &(&a * &c);
        if discriminant.sign().is_lt() || a.sign().is_eq() {
            return Vec::new();
        }
        let root = |side| ExactCrossing {
            distance: Distance::root(b.clone(), side, discriminant.clone(), a.clone()),
            products: None,
        };
        vec![root(-1.0), root(1.0)]
    }

    fn reach(&self, point: DVec3, length: fn(DVec3) -> f64) -> f64 {
        length(self.centre - point) + self.radius
    }

    fn inner_radius(&self) -> f64 {
        self.radius
    }

    fn seen(&self, frame: &RayFrame) -> Seen {
        Seen::Sphere(SeenSphere {
            centre: frame.place(self.centre),
            radius: self.radius,
        })
    }

    fn normal_at(&self, point: DVec3) -> DVec3 {
        (point - self.centre).normalize_or_zero()
    }

    fn height_of(&self, point: DVec3) -> f64 {
        point.distance(self.centre) - self.radius
    }

    fn is_curved(&self) -> bool {
        true
    }

    fn halfway(&self, start: DVec3, direction: DVec3) -> Option<f64> {
        Some((self.centre - start).dot(direction) / direction.length_squared())
    }

    fn area(&self, (_, scene_radius): Ball) -> f64 {
        match self.bounds() {
            Some((_, radius)) => 4.0 * PI * radius.powi(2),
            None => PI * scene_radius * scene_radius,
        }
    }

    fn draw_point(&self, scene: Ball, random: &mut Random) -> DVec3 {
        match self.bounds() {
            Some((centre, radius)) => centre + random.direction() * radius,
            None => draw_under(self, scene, random),
        }
    }

    fn outward(&self, point: Vec3) -> Vec3 {
        point - self.centre.as_vec3()
    }

    fn rebuild(&self, point: Vec3, normal: Vec3, _: [f32; 2]) -> RebuiltPoint {
        let (centre, radius) = (self.centre.as_vec3(), self.radius as f32);
        let point = centre + unit_or(point - centre, normal) * radius;
        RebuiltPoint {
            point,
            error: point.abs() * gamma(1.0),
            margin: gamma(32.0) * radius,
        }
    }
}

impl Analytic for Sphere {
    fn noun(&self) -> &'static str {
        "sphere"
    }

    fn material(&self) -> u32 {
        self.material
    }

    fn bounds(&self) -> Option<Ball> {
        (!self.is_ground).then_some((self.centre, self.radius))
    }

    fn placed(&self, placement: Placement) -> Option<Primitive> {
        let centre = placement.apply(self.centre).as_vec3().as_dvec3();
        let radius = f64::from((self.radius * placement.scale) as f32);
        let placed = Self {
            centre,
            radius,
            ..*self
        };
        (centre.is_finite() && radius.is_finite()).then_some(Primitive::Sphere(placed))
    }

    fn deciding_value(&self, ray: &Ray) -> (&'static str, f64) {
        let [a, b, c] = self.quadratic(&ray.into());
        ("discriminant", b * b - a * c)
    }

    fn cancellation(&self, ray: &Ray) -> String {
        let [a, b, c] = self.quadratic(&ray.into());
        let radius_squared = self.radius.powi(2);
        let in_c = [c + radius_squared, radius_squared];
        let in_discriminant = [b * b, a * c];
        let largest = (a * in_c[0]).max(in_c[0]).max(a * radius_squared).max(a);
        if largest > f32::MAX.into() {
            "The sphere's test squares the distance to its centre, and that overflowed f32.".into()
        } else if (a * in_c[0]).min(in_c[0]) < f32::MIN_POSITIVE.into() {
            "The sphere's test squares the distance to its centre, and that is too small for f32."
                .into()
        } else if shrinkage(in_c).max(shrinkage(in_discriminant)) < CANCELLED {
            format!("The sphere's t is a root of a t² − 2 b t + c = 0. {ONLY_ROUNDS}")
        } else if shrinkage(in_c) > shrinkage(in_discriminant) {
            format!(
                "The ray starts close to the sphere's surface, for its radius. So c = |centre − origin|² − radius² \
             is {}, whose leading digits cancel. f32 has only about seven.",
                difference(in_c)
            )
        } else {
            format!(
                "The sphere is small for its distance, or the ray grazes it. So the discriminant b² − a c is {}, \
             whose leading digits cancel. f32 has only about seven.",
                difference(in_discriminant)
            )
        }
    }
}

impl Sphere {
    /// The a, b and c of its test's a t² − 2 b t + c = 0, in f64.
    pub fn quadratic(
        &self,
        &WideRay {
            origin, direction, ..
        }: &WideRay,
    ) -> [f64; 3] {
        let to_centre = self.centre - origin;
        let c = to_centre.length_squared() - self.radius.powi(2);
        [direction.length_squared(), to_centre.dot(direction), c]
    }
}

/// How many times smaller a difference is than its terms.
fn shrinkage([first, second]: [f64; 2]) -> f64 {
    first.abs().max(second.abs()) / (first - second).abs()
}

fn difference([first, second]: [f64; 2]) -> String {
    format!("{} − {}", digits(first), digits(second))
}

pub struct SeenSphere {
    centre: DVec3,
    radius: f64,
}

impl SeenShape for SeenSphere {
    fn height(&self, depth: f64) -> Option<f64> {
        Some((DVec3::Z * depth).distance(self.centre) - self.radius)
    }

    fn clearance_between(&self, depths: [f64; 2]) -> f64 {
        match depths.iter().any(|&depth| self.height(depth) > Some(0.0)) {
            true => (off_ray(self.centre, depths) - self.radius).max(0.0),
            false => f64::INFINITY,
        }
    }

    fn contour(&self, depth: f64) -> Option<Contour> {
        let (outward, off_centre) = (-self.centre.truncate()).normalize_and_length();
        let circle = (self.radius * self.radius - (depth - self.centre.z).powi(2)).sqrt();
        Some((outward, circle - off_centre))
    }

    fn silhouette(&self) -> Option<f64> {
        Some(self.centre.z)
    }
}
