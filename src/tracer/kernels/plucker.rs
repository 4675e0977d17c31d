use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::BuiltIn;
use super::edge_functions::{check_weights, signs_differ};
use super::pretest::Pretest;
use crate::base::words::{Cause, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance, finite, reject_if};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::Plucker,
    glsl: include_str!("../../../shaders/kernels/plucker.glsl"),
    pretest: Pretest::WIDE_MARGIN,
    twin: CpuRoutines::of::<Plucker>(),
    threshold: None,
    needs_f64: false,
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Plucker([Vec3; 3]);

impl Plucker {
    #[inline(always)]
    fn sides(&self, half_direction: Vec3, ray: &Ray) -> Vec3 {
        let a = self.0[0] - ray.origin;
        let b = self.0[1] - ray.origin;
        let c = self.0[2] - ray.origin;
        let side = |p: Vec3, q: Vec3| half_direction.dot((q - p).cross(q + p));
        Vec3::new(side(b, c), side(c, a), side(a, b))
    }
}

impl Twin for Plucker {
    /// Half the direction.
    type Setup = Vec3;

    #[inline(always)]
    fn prepare(corners: [Vec3; 3]) -> Self {
        Self(corners)
    }

    fn set_up(ray: &Ray, _: f32) -> Vec3 {
        ray.direction * 0.5
    }

    #[inline(always)]
    fn test(
        &self,
        &half_direction: &Vec3,
        ray: &Ray,
        cull: bool,
        x: &mut TestValues,
    ) -> TestOutcome {
        check_weights(self.sides(half_direction, ray), cull, x)?;
        let [a, b, c] = self.0;
        let normal = (b - a).cross(c - a);
        let slope = ray.direction.dot(normal);
        finite(slope)?;
        reject_if(slope == 0.0, Cause::Determinant)?;
        x.t = (a - ray.origin).dot(normal) / slope;
        check_distance(x.t, ray)
    }

    #[inline(always)]
    fn may_accept(&self, &half_direction: &Vec3, ray: &Ray) -> bool {
        !signs_differ(self.sides(half_direction, ray))
    }
}
