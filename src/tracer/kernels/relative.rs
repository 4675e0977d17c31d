use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::lesson::Lesson;
use super::pretest::Pretest;
use super::{BuiltIn, ThresholdFactor};
use crate::base::words::KernelName;
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::Relative,
    glsl: include_str!("../../../shaders/kernels/relative.glsl"),
    pretest: Pretest::USUAL,
    twin: CpuRoutines::of::<Relative>(),
    threshold: Some(ThresholdFactor::Lengths),
    needs_f64: false,
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Relative {
    lesson: Lesson,
    edge_product: f32,
}

impl Twin for Relative {
    /// Epsilon times the direction's length.
    type Setup = f32;

    #[inline(always)]
    fn prepare(corners: [Vec3; 3]) -> Self {
        let lesson = Lesson::prepare(corners);
        Self {
            lesson,
            edge_product: lesson.e1.length() * lesson.e2.length(),
        }
    }

    fn set_up(ray: &Ray, epsilon: f32) -> f32 {
        epsilon * ray.direction.length()
    }

    #[inline(always)]
    fn test(&self, setup: &f32, ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome {
        self.lesson.test(&(setup * self.edge_product), ray, cull, x)
    }

    #[inline(always)]
    fn may_accept(&self, setup: &f32, ray: &Ray) -> bool {
        self.lesson.may_accept(setup, ray)
    }
}
