//! What a kernel declares to the CPU's loops. It mirrors what the GLSL declares to the device's.

use bytemuck::Pod;
use glam::Vec3;

use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues};
use crate::tracer::diagnosis::Diagnosis;

/// The bits of a value that a test never computed: a NaN that no arithmetic produces.
pub const UNREACHED: u32 = 0x7fc0_dead;

impl TestValues {
    pub fn from_bits(bits: [u32; 4]) -> Self {
        let [det, u, v, t] = bits.map(f32::from_bits);
        Self {
            det,
            u,
            v,
            t,
            ..Self::default()
        }
    }

    pub fn diagnosis(self, outcome: TestOutcome) -> Diagnosis {
        let reached = |value: f32| (value.to_bits() != UNREACHED).then_some(value);
        let [det, u, v, t] = [self.det, self.u, self.v, self.t].map(reached);
        Diagnosis {
            cause: outcome.err(),
            det,
            u,
            v,
            t,
            ..Diagnosis::default()
        }
    }
}

/// A triangle's prepared record, of f32 values only, and the test that reads it.
pub trait Twin: Pod {
    /// What is computed once for each ray.
    type Setup;

    fn prepare(corners: [Vec3; 3]) -> Self;

    fn set_up(ray: &Ray, epsilon: f32) -> Self::Setup;

    fn test(&self, setup: &Self::Setup, ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome;

    /// False only where `test` rejects. It has no branches, so that it runs on vectors.
    fn may_accept(&self, setup: &Self::Setup, ray: &Ray) -> bool;
}
