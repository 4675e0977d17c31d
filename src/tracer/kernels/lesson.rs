use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::pretest::Pretest;
use super::{BuiltIn, ThresholdFactor};
use crate::base::words::{Cause, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance, finite, reject_if};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::Lesson,
    glsl: include_str!("../../../shaders/kernels/lesson.glsl"),
    pretest: Pretest::USUAL,
    twin: CpuRoutines::of::<Lesson>(),
    threshold: Some(ThresholdFactor::One),
    needs_f64: false,
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Lesson {
    a: Vec3,
    pub e1: Vec3,
    pub e2: Vec3,
}

impl Twin for Lesson {
    /// The threshold.
    type Setup = f32;

    #[inline(always)]
    fn prepare([a, b, c]: [Vec3; 3]) -> Self {
        Self {
            a,
            e1: b - a,
            e2: c - a,
        }
    }

    fn set_up(_: &Ray, epsilon: f32) -> f32 {
        epsilon
    }

    #[inline(always)]
    fn test(&self, &epsilon: &f32, ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome {
        let p = ray.direction.cross(self.e2);
        x.det = self.e1.dot(p);
        finite(x.det)?;
        reject_if(x.det.abs() < epsilon || x.det == 0.0, Cause::Determinant)?;
        reject_if(cull && x.det < 0.0, Cause::Culled)?;

        let inv = 1.0 / x.det;
        let s = ray.origin - self.a;
        x.u = s.dot(p) * inv;
        finite(x.u)?;
        reject_if(x.u < 0.0 || x.u > 1.0, Cause::Edge)?;

        let q = s.cross(self.e1);
        x.v = ray.direction.dot(q) * inv;
        finite(x.v)?;
        reject_if(x.v < 0.0 || x.u + x.v > 1.0, Cause::Edge)?;

        x.t = self.e2.dot(q) * inv;
        check_distance(x.t, ray)
    }

    #[inline(always)]
    fn may_accept(&self, _: &f32, ray: &Ray) -> bool {
        let p = ray.direction.cross(self.e2);
        (ray.origin - self.a).dot(p).abs() <= self.e1.dot(p).abs() * 1.015625
    }
}
