use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::pretest::Pretest;
use super::{BuiltIn, ThresholdFactor};
use crate::base::words::{Cause, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::scene::widen;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance, reject_if};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::LessonF64,
    glsl: include_str!("../../../shaders/kernels/lesson_f64.glsl"),
    pretest: Pretest::WIDE_RANGE,
    twin: CpuRoutines::of::<LessonF64>(),
    threshold: Some(ThresholdFactor::One),
    needs_f64: true,
};

/// The vertices stay f32, which is what tiles hold. Widening them is exact.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LessonF64([Vec3; 3]);

impl LessonF64 {
    /// `e1`, `e2`, `s` and `p` of the course's test.
    #[inline(always)]
    fn vectors(&self, ray: &Ray) -> [DVec3; 4] {
        let [a, b, c] = widen(self.0);
        [
            b - a,
            c - a,
            ray.origin.as_dvec3() - a,
            ray.direction.as_dvec3().cross(c - a),
        ]
    }
}

impl Twin for LessonF64 {
    /// The threshold.
    type Setup = f64;

    #[inline(always)]
    fn prepare(corners: [Vec3; 3]) -> Self {
        Self(corners)
    }

    fn set_up(_: &Ray, epsilon: f32) -> f64 {
        epsilon.into()
    }

    #[inline(always)]
    fn test(&self, &epsilon: &f64, ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome {
        let [e1, e2, s, p] = self.vectors(ray);
        let det = e1.dot(p);
        x.det = det as f32;
        reject_if(det.abs() < epsilon || det == 0.0, Cause::Determinant)?;
        reject_if(cull && det < 0.0, Cause::Culled)?;

        let inv = 1.0 / det;
        let u = s.dot(p) * inv;
        x.u = u as f32;
        reject_if(!(0.0..=1.0).contains(&u), Cause::Edge)?;

        let q = s.cross(e1);
        let v = ray.direction.as_dvec3().dot(q) * inv;
        x.v = v as f32;
        reject_if(v < 0.0 || u + v > 1.0, Cause::Edge)?;

        x.t = (e2.dot(q) * inv) as f32;
        check_distance(x.t, ray)
    }

    #[inline(always)]
    fn may_accept(&self, _: &f64, ray: &Ray) -> bool {
        let [e1, _, s, p] = self.vectors(ray);
        s.dot(p).abs() <= e1.dot(p).abs() * 1.015625
    }
}
