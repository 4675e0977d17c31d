//! The lights of a picture, and the shadow rays that a renderer would send to them.

use glam::Vec3;

use crate::geometry::ray::{HitRecord, Ray};
use crate::judge::departure::Departure;
use crate::judge::truth::{SurfacePoint, Truth};
use crate::rays::camera::Camera;
use crate::rays::spawn::{Landing, Protection};

/// Without `--spawn`, a shadow ray starts off the surface by these shares of the distance travelled
/// and of the coordinates' size. Rounding errors in the position are proportional to both.
const DISTANCE_OFFSET: f32 = 1.0 / 65536.0;
const COORDINATE_OFFSET: f32 = 8.0 * f32::EPSILON;
/// A lamp is dimmer than the sun, so that sunlight shows where it leaks into a room.
const LAMP_STRENGTH: f32 = 0.55;

pub struct Lighting<'a> {
    truth: &'a Truth,
    /// The direction of the sun.
    sun: Vec3,
    protection: Option<Protection>,
}

pub struct ShadowRay {
    /// Its place among the camera's rays.
    pub pixel: usize,
    pub ray: Ray,
    /// The direction of its light, times that light's strength.
    pub light: Vec3,
}

impl<'a> Lighting<'a> {
    pub fn new(truth: &'a Truth, camera: &Camera, protection: Option<Protection>) -> Self {
        let sun = camera.up * 0.9 - camera.right * 0.6 - camera.forward * 0.55;
        Self {
            truth,
            sun: sun.normalize().as_vec3(),
            protection,
        }
    }

    /// A ray from each hit to each light that it faces.
    pub fn shadow_rays(&self, rays: &[Ray], records: &[HitRecord]) -> Vec<ShadowRay> {
        let mut shadow_rays = Vec::new();
        for (pixel, (arrival, record)) in rays.iter().zip(records).enumerate() {
            let lamp = self.truth.scene().indoors.map(|indoors| {
                let to_lamp = indoors.lamp - Vec3::from(record.position).as_dvec3();
                let (direction, distance) = to_lamp.normalize_and_length();
                (direction.as_vec3(), distance as f32, LAMP_STRENGTH)
            });
            let sun = (self.sun, f32::INFINITY, 1.0);
            for (direction, distance, strength) in lamp.into_iter().chain([sun]) {
                // The geometric normal, not the smooth one, decides which side is lit.
                if !(record.found && Vec3::from(record.normal).dot(direction) > 0.0) {
                    continue;
                }
                let Ray { origin, t_min, .. } = self.spawn(arrival, record, direction);
                let length = arrival.direction.as_dvec3().length() as f32;
                let ray = Ray::new(origin.into(), (direction * length).into())
                    .within(t_min / length, distance.max(t_min) / length);
                let light = direction * strength;
                shadow_rays.extend(ray.is_usable().then_some(ShadowRay { pixel, ray, light }));
            }
        }
        shadow_rays
    }

    /// The same rays with the exact points that they leave. A false hit has none, and is left out.
    pub fn departing(&self, rays: &[Ray], records: &[HitRecord]) -> Vec<(ShadowRay, Departure)> {
        let with_departure = |shadow: ShadowRay| {
            let record = &records[shadow.pixel];
            let exact =
                SurfacePoint::of(self.truth.scene(), &rays[shadow.pixel], record.primitive)?;
            let computed = record.position.into();
            Some((shadow, Departure { exact, computed }))
        };
        let shadow_rays = self.shadow_rays(rays, records).into_iter();
        shadow_rays.filter_map(with_departure).collect()
    }

    fn spawn(&self, arrival: &Ray, record: &HitRecord, direction: Vec3) -> Ray {
        let point = Vec3::from(record.position);
        let normal = Vec3::from(record.normal);
        let Some(protection) = self.protection else {
            let size = |vector: Vec3| vector.abs().max_element();
            let offset =
                DISTANCE_OFFSET * size(point - arrival.origin) + COORDINATE_OFFSET * size(point);
            return Ray::new((point + normal * offset).into(), direction.into());
        };
        let landing = Landing {
            primitive: self.truth.scene().primitive(record.primitive),
            point,
            normal,
            weights: self.weights(arrival, record),
        };
        protection.ray(&landing, direction)
    }

    /// The true weights stand in for those that a tracer does not give.
    fn weights(&self, arrival: &Ray, record: &HitRecord) -> [f32; 2] {
        let [_, u, v] = record.barycentrics;
        let true_weights = || {
            let crossing = self.truth.unbounded(arrival, record.primitive, 0.0)?;
            crossing.triangle.map(|at| [at.u as f32, at.v as f32])
        };
        let is_triangle = record.primitive >= self.truth.scene().first_triangle();
        let are_given = u.abs() + v.abs() > 0.0;
        match is_triangle && !are_given {
            true => true_weights().unwrap_or_default(),
            false => [u, v],
        }
    }
}
