use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::BuiltIn;
use super::edge_functions::largest_axis;
use super::pretest::Pretest;
use crate::base::words::{Cause, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance, finite, reject_if};
use crate::tracer::cpu::{CpuRoutines, Twin};

pub const KERNEL: BuiltIn = BuiltIn {
    name: KernelName::BaldwinWeber,
    glsl: include_str!("../../../shaders/kernels/baldwin_weber.glsl"),
    pretest: Pretest::BALDWIN_WEBER,
    twin: CpuRoutines::of::<BaldwinWeber>(),
    threshold: None,
    needs_f64: false,
};

/// One row of an affine map.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct AffineRow(Vec3, f32);

impl AffineRow {
    #[inline(always)]
    fn at(self, point: Vec3) -> f32 {
        self.0.dot(point) + self.1
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BaldwinWeber {
    u: AffineRow,
    v: AffineRow,
    height: AffineRow,
}

impl BaldwinWeber {
    #[inline(always)]
    fn transform(&self, ray: &Ray) -> TestValues {
        let det = -self.height.0.dot(ray.direction);
        let t = self.height.at(ray.origin) / det;
        let point = ray.origin + ray.direction * t;
        TestValues {
            det,
            u: self.u.at(point),
            v: self.v.at(point),
            t,
            ..TestValues::default()
        }
    }
}

impl Twin for BaldwinWeber {
    type Setup = ();

    #[inline(always)]
    fn prepare([a, b, c]: [Vec3; 3]) -> Self {
        let e1 = b - a;
        let e2 = c - a;
        let normal = e1.cross(e2);
        let axis = largest_axis(normal);
        let pivot = normal.dot(axis);
        let inv = if pivot == 0.0 { 0.0 } else { 1.0 / pivot };
        Self {
            u: AffineRow(e2.cross(axis) * inv, c.cross(a).dot(axis) * inv),
            v: AffineRow(axis.cross(e1) * inv, a.cross(b).dot(axis) * inv),
            height: AffineRow(normal * inv.abs(), -normal.dot(a) * inv.abs()),
        }
    }

    fn set_up(_: &Ray, _: f32) {}

    #[inline(always)]
    fn test(&self, (): &(), ray: &Ray, cull: bool, x: &mut TestValues) -> TestOutcome {
        *x = self.transform(ray);
        finite(x.det)?;
        reject_if(x.det == 0.0, Cause::Determinant)?;
        reject_if(cull && x.det < 0.0, Cause::Culled)?;
        finite(x.u).and(finite(x.v))?;
        reject_if(x.u < 0.0 || x.v < 0.0 || x.u + x.v > 1.0, Cause::Edge)?;
        check_distance(x.t, ray)
    }

    #[inline(always)]
    fn may_accept(&self, (): &(), ray: &Ray) -> bool {
        self.transform(ray).u.abs() <= 1.0
    }
}
