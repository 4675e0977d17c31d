//! The twin of `shaders/exact`, file for file.

mod filter;
mod narrow;
mod numbers;
mod rounding;
pub mod spheres;
mod wide;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use self::narrow::NarrowDigits;
use self::numbers::{Pair, ScaledNumber, SidedDistance, shift};
use self::rounding::{INFINITY, of_rank, rank};
use super::BuiltIn;
use super::pretest::Pretest;
use crate::base::shader::{ShaderFile, shader};
use crate::base::words::{Cause, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, reject_if};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::Exact,
    glsl: include_str!("../../../../shaders/kernels/exact.glsl"),
    pretest: Pretest::WIDE_RANGE,
    twin: CpuRoutines::of::<ExactTriangle>(),
    threshold: None,
    needs_f64: false,
};

/// They include each other without the folder's name, so that they can be copied anywhere.
pub const PARTS: &[ShaderFile] = &[
    shader!("exact/filter.glsl"),
    shader!("exact/intersect.glsl"),
    shader!("exact/narrow.glsl"),
    shader!("exact/numbers.glsl"),
    shader!("exact/rounding.glsl"),
    shader!("exact/spheres.glsl"),
    shader!("exact/ties.glsl"),
    shader!("exact/wide.glsl"),
];

const ESTIMATE_ERROR: i32 = 256;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ExactTriangle([Vec3; 3]);

impl ExactTriangle {
    #[inline(always)]
    fn with(&self, ray: &Ray) -> Pair {
        Pair {
            origin: ray.origin,
            direction: ray.direction,
            corners: self.0,
        }
    }
}

impl Twin for ExactTriangle {
    /// The ray's own `t_max`. The loops lower that of the ray to the closest t so far.
    type Setup = f32;

    #[inline(always)]
    fn prepare(corners: [Vec3; 3]) -> Self {
        Self(corners)
    }

    fn set_up(ray: &Ray, _: f32) -> f32 {
        ray.t_max
    }

    #[inline(always)]
    fn test(&self, &t_max: &f32, ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome {
        let pair = self.with(ray);
        reject_if(filter::clearly_misses(&pair), Cause::Edge)?;
        x.took_exact_step = true;
        exact_step(&pair, [ray.t_min, t_max], cull, x)?;
        reject_if(x.t > ray.t_max, Cause::Interval)
    }

    #[inline(always)]
    fn may_accept(&self, _: &f32, ray: &Ray) -> bool {
        !filter::clearly_misses(&self.with(ray))
    }
}

fn exact_step(pair: &Pair, interval: [f32; 2], cull: bool, x: &mut TestValues) -> TestOutcome {
    let narrow = NarrowDigits::of(pair);
    let products = narrow
        .as_ref()
        .map_or_else(|| wide::products(pair), NarrowDigits::products);
    let det = products.det;
    reject_if(det.value == 0.0, Cause::Determinant)?;
    reject_if(cull && det.value < 0.0, Cause::Culled)?;

    let is_negative = |weight: &ScaledNumber| weight.value * det.value < 0.0;
    reject_if(products.weights.iter().any(is_negative), Cause::Edge)?;
    let share =
        |weight: ScaledNumber| shift(weight.value, weight.exponent - det.exponent) / det.value;
    x.u = share(products.weights[1]);
    x.v = share(products.weights[2]);

    let [first, last] = interval.map(rank);
    let mut t = SidedDistance::estimate(products.t, det);
    let rough = t.round().nearest;
    reject_if(
        rough + ESTIMATE_ERROR < first || rough - ESTIMATE_ERROR > last,
        Cause::Interval,
    )?;
    if t.is_near_f32() {
        t = refine(pair, narrow.as_ref(), det, t);
    }

    let ranks = t.round();
    reject_if(
        ranks.below < first || ranks.above > last || ranks.nearest.abs() == INFINITY,
        Cause::Interval,
    )?;
    x.t = of_rank(ranks.nearest);
    let loses = |vertex: usize| {
        products.weights[vertex].value == 0.0 && gain(pair, vertex) * det.value < 0.0
    };
    x.loses_tie = (0..3).any(loses);
    Ok(())
}

/// The sign that the rule for ties gives to a vertex's weight × det, where that is 0.
fn gain(pair: &Pair, vertex: usize) -> f32 {
    let [from, to] = [1, 2].map(|step| pair.corners[(vertex + step) % 3]);
    let along = |axis: usize| {
        let mut corners = [from, to, from];
        [corners[0][axis], corners[1][axis], corners[2][axis]] = [0.0, 0.0, 1.0];
        wide::determinant(pair.direction, corners).value
    };
    (0..3).map(along).find(|&gain| gain != 0.0).unwrap_or(0.0)
}

fn refine(
    pair: &Pair,
    narrow: Option<&NarrowDigits>,
    det: ScaledNumber,
    mut t: SidedDistance,
) -> SidedDistance {
    for _ in 0..2 {
        let remainder = narrow
            .and_then(|narrow| narrow.remainder(t))
            .unwrap_or_else(|| wide::remainder(pair, t));
        let excess = shift(
            remainder.value / det.value,
            remainder.exponent - det.exponent - t.exponent,
        );
        let step = excess.round();
        t.units += step as i32;
        t.side = i32::from(excess > step) - i32::from(excess < step);
        if step == 0.0 || (excess - step).abs() > 1.0 / 256.0 {
            break;
        }
    }
    t
}
