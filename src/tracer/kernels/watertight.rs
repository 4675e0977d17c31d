use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3Swizzles};

use super::BuiltIn;
use super::edge_functions::{check_weights, largest_axis, signs_differ};
use super::pretest::Pretest;
use crate::base::words::KernelName;
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::Watertight,
    glsl: include_str!("../../../shaders/kernels/watertight.glsl"),
    pretest: Pretest::USUAL,
    twin: CpuRoutines::of::<Watertight>(),
    threshold: None,
    needs_f64: false,
};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Watertight([Vec3; 3]);

impl Watertight {
    #[inline(always)]
    fn along(&self, row: Vec3, ray: &Ray) -> Vec3 {
        let [a, b, c] = self.0;
        let o = ray.origin;
        Vec3::new((a - o).dot(row), (b - o).dot(row), (c - o).dot(row))
    }
}

#[inline(always)]
fn edge_functions(x: Vec3, y: Vec3) -> Vec3 {
    x.zxy() * y.yzx() - y.zxy() * x.yzx()
}

fn product_error(a: Vec3, b: Vec3) -> Vec3 {
    let halves = |value: Vec3| {
        let high = value * 4097.0 - (value * 4097.0 - value);
        (high, value - high)
    };
    let (a_high, a_low) = halves(a);
    let (b_high, b_low) = halves(b);
    (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low
}

impl Twin for Watertight {
    /// The rows of the map into the ray's space.
    type Setup = [Vec3; 3];

    #[inline(always)]
    fn prepare(corners: [Vec3; 3]) -> Self {
        Self(corners)
    }

    fn set_up(ray: &Ray, _: f32) -> [Vec3; 3] {
        let d = ray.direction;
        let z = largest_axis(ray.direction);
        let dz = d.dot(z);
        let (x, y) = if dz < 0.0 {
            (z.yzx(), z.zxy())
        } else {
            (z.zxy(), z.yzx())
        };
        [
            x - z * (d.dot(x) / dz),
            y - z * (d.dot(y) / dz),
            z * (1.0 / dz),
        ]
    }

    #[inline(always)]
    fn test(
        &self,
        rows: &[Vec3; 3],
        ray: &Ray,
        cull: bool,
        crossing: &mut TestValues,
    ) -> TestOutcome {
        let x = self.along(rows[0], ray);
        let y = self.along(rows[1], ray);
        let mut weights = edge_functions(x, y);
        let unsettled = weights.cmpeq(Vec3::ZERO);
        if unsettled.any() {
            let exact = product_error(x.zxy(), y.yzx()) - product_error(y.zxy(), x.yzx());
            weights = Vec3::select(unsettled, exact, weights);
        }
        check_weights(weights, cull, crossing)?;
        crossing.t = weights.dot(self.along(rows[2], ray)) / crossing.det;
        check_distance(crossing.t, ray)
    }

    #[inline(always)]
    fn may_accept(&self, rows: &[Vec3; 3], ray: &Ray) -> bool {
        !signs_differ(edge_functions(
            self.along(rows[0], ray),
            self.along(rows[1], ray),
        ))
    }
}
