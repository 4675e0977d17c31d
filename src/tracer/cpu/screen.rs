//! The twin of the bound in `shaders/loops/screen.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;

const RELATIVE_MARGIN: f32 = 1.0 + 1.0 / 1024.0;
const ABSOLUTE_MARGIN: f32 = 1.0 / 32768.0;
const NEAR: f32 = 8.0;
const HUGE: f32 = 1e18;
const SHORTEST: f32 = 1e-12;

/// Maps every triangle into [−1, 1]³, so that one margin suits any scale and offset.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
pub struct Frame {
    pub centre: Vec3,
    /// A power of two, or zero, which passes every pair, for a scene near the ends of f32's range.
    pub scale: f32,
}

impl Frame {
    pub fn of(scene: &Scene) -> Self {
        // Rounding keeps order, so the rounded box still holds the rounded vertices.
        let [low, high] = scene.bounds.map(|corner| corner.as_vec3().as_dvec3());
        let centre = ((low + high) / 2.0).as_vec3();
        let reach = (high - centre.as_dvec3())
            .max(centre.as_dvec3() - low)
            .max_element();
        let exponent = libm::frexp(reach).1;
        Self {
            centre,
            scale: if exponent.abs() > 100 {
                0.0
            } else {
                libm::scalbnf(1.0, -exponent)
            },
        }
    }

    #[inline(always)]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        (point - self.centre) * self.scale
    }
}

/// A sphere around a triangle, in the frame.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Bound {
    pub centre: Vec3,
    pub squared_radius: f32,
}

impl Bound {
    #[inline(always)]
    pub fn around([a, b, c]: [Vec3; 3], frame: &Frame) -> Self {
        let a = frame.apply(a);
        let b = frame.apply(b);
        let c = frame.apply(c);
        let centre = (a.min(b).min(c) + a.max(b).max(c)) * 0.5;
        let squared = |corner: Vec3| corner.distance_squared(centre);
        Self::with_margin(centre, squared(a).max(squared(b)).max(squared(c)).sqrt())
    }

    #[inline(always)]
    pub fn with_margin(centre: Vec3, radius: f32) -> Self {
        let radius = radius * RELATIVE_MARGIN + ABSOLUTE_MARGIN;
        Self {
            centre,
            squared_radius: radius * radius,
        }
    }
}

/// Two axes across a ray, and where the frame's origin is on each.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Sight {
    across: Vec3,
    up: Vec3,
    zero: [f32; 2],
}

impl Sight {
    pub fn along(ray: &Ray, frame: &Frame) -> Self {
        let origin = frame.apply(ray.origin);
        let far = origin.abs().max_element();
        let size = ray.direction.abs().max_element();
        if !origin.is_finite() || far > HUGE || !(SHORTEST..=HUGE).contains(&size) {
            return Self::default();
        }
        let unit = |vector: Vec3| vector * (1.0 / vector.length());
        let forward = unit(ray.direction);
        let across = Vec3::new(-forward.y, forward.x, 0.0);
        let across = if across.abs().max_element() < 1e-9 {
            Vec3::X
        } else {
            unit(across)
        };
        let across = across * (NEAR / far.max(NEAR));
        let up = forward.cross(across);
        Self {
            across,
            up,
            zero: [-across.dot(origin), -up.dot(origin)],
        }
    }

    #[inline(always)]
    pub fn sees(
        &self,
        Bound {
            centre,
            squared_radius,
        }: &Bound,
    ) -> bool {
        let Self {
            across,
            up,
            zero: [x, y],
        } = self;
        let x = (x + across.x * centre.x) + across.y * centre.y;
        let y = ((y + up.x * centre.x) + up.y * centre.y) + up.z * centre.z;
        y * y <= squared_radius - x * x
    }
}
