//! The box tests. Each has GLSL in `shaders/boxes`, and here a twin for the CPU that does the same
//! operations in the same order. docs/proofs.md derives the margins of `robust`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{BVec3, Vec3};

use super::kernels::UserKernel;
use crate::base::words::{file_label, look_up, vocabulary};
use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;

vocabulary! {
    /// A built-in test of a ray against a box that lines up with the axes.
    BoxTestName as "box test" {
        /// (plane − origin) × 1/d, with min and max.
        Slab = "slab",
        /// fma(plane, 1/d, −origin × 1/d).
        Fused = "fused",
        /// `Slab`, with no NaN where it matters, and the exit moved out by its error bound.
        Robust = "robust",
    }
}

/// What stands for no box test, on the command line and in files.
pub const NO_BOX_TEST: &str = "none";

#[derive(Debug, Clone, Default, PartialEq)]
pub enum BoxSource {
    #[default]
    None,
    BuiltIn(BoxTestName),
    User(Arc<UserKernel>),
}

/// What a ray must pass before a triangle is tested. Parse one from `none`, which is the default,
/// `slab`, `fused`, `robust` or the path of a `.glsl` file.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BoxTest(pub(crate) BoxSource);

impl std::fmt::Display for BoxTest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.path().map_or_else(|| self.argument(), file_label))
    }
}

impl BoxTest {
    pub(crate) fn named(name: &str) -> Result<Self> {
        let built_in = BoxTestName::ALL.iter();
        let built_in = built_in.map(|&test| (test.word(), BoxSource::BuiltIn(test)));
        let entries = [(NO_BOX_TEST, BoxSource::None)].into_iter().chain(built_in);
        look_up("box test", name, entries).map(Self)
    }

    pub(crate) fn is_none(&self) -> bool {
        self.0 == BoxSource::None
    }

    pub(crate) fn as_built_in(&self) -> Option<BoxTestName> {
        match self.0 {
            BoxSource::BuiltIn(test) => Some(test),
            _ => None,
        }
    }

    pub(crate) fn as_user(&self) -> Option<&UserKernel> {
        match &self.0 {
            BoxSource::User(user) => Some(user),
            _ => None,
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.as_user().map(UserKernel::path)
    }

    /// As typed after `--box-test`.
    pub(crate) fn argument(&self) -> String {
        match &self.0 {
            BoxSource::None => NO_BOX_TEST.into(),
            BoxSource::BuiltIn(test) => test.to_string(),
            BoxSource::User(user) => user.path().display().to_string(),
        }
    }

    /// Whether its GLSL marks any arithmetic as `precise`, as that of the built-in ones does.
    pub(crate) fn uses_precise(&self) -> bool {
        self.as_built_in().is_some() || self.as_user().is_some_and(|user| user.uses_precise)
    }

    /// What runs in its place on the CPU.
    pub(crate) fn twin(&self) -> Result<Option<BoxTestName>> {
        match self.0 {
            BoxSource::User(_) => Err(Error::Unsupported(
                "a GLSL box test needs the exhaustive tracer on a Vulkan device; `cpu` and \
                 `cpu-tree` run only the built-in ones"
                    .into(),
            )),
            _ => Ok(self.as_built_in()),
        }
    }
}

/// The least box that holds a triangle.
#[inline(always)]
pub fn box_around([a, b, c]: [Vec3; 3]) -> [Vec3; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

/// The exit moves out by this share of itself, which covers all rounding.
const WIDENING: f32 = 1.0 / (1 << 19) as f32;
/// Covers subnormal numbers that are flushed to zero.
const PADDING: f32 = 8.0 * f32::MIN_POSITIVE;
/// A device need not divide well by a number above this, or below its inverse.
const LARGEST_DIVISOR: f32 = (1u128 << 125) as f32;
/// From an origin beyond this, the way to a plane may overflow.
const FARTHEST_ORIGIN: f32 = (1u128 << 102) as f32;

impl BoxTestName {
    /// The entry and the exit on each axis as this test computes them, before any widening.
    pub fn spans(self, ray: &Ray, bounds: [Vec3; 2]) -> [Vec3; 2] {
        BoxRay::new(self, ray).spans(bounds)
    }

    /// Whether this test finds the ray in the box, within the ray's own interval.
    pub fn meets(self, ray: &Ray, bounds: [Vec3; 2]) -> bool {
        BoxRay::new(self, ray).meets(bounds)
    }
}

/// What a box test computes once for each ray.
#[derive(Clone, Copy)]
pub struct BoxRay {
    test: BoxTestName,
    origin: Vec3,
    inverse: Vec3,
    /// How far `robust` moves each side out. It is infinite on an axis that is left out.
    padding: Vec3,
    t_min: f32,
    t_max: f32,
}

impl BoxRay {
    #[inline(always)]
    pub fn new(test: BoxTestName, ray: &Ray) -> Self {
        let plain = Self {
            test,
            origin: ray.origin,
            inverse: ray.direction.recip(),
            padding: Vec3::ZERO,
            t_min: ray.t_min,
            t_max: ray.t_max,
        };
        if test != BoxTestName::Robust {
            return plain;
        }
        let is_usable = BVec3::from([0, 1, 2].map(|axis| {
            let size = ray.direction[axis].abs();
            let divides = size == 0.0 || (1.0 / LARGEST_DIVISOR..=LARGEST_DIVISOR).contains(&size);
            divides && ray.origin[axis].abs() <= FARTHEST_ORIGIN
        }));
        Self {
            origin: Vec3::select(is_usable, plain.origin, Vec3::ZERO),
            inverse: Vec3::select(is_usable, plain.inverse, Vec3::ONE),
            padding: Vec3::select(is_usable, Vec3::splat(PADDING), Vec3::INFINITY),
            ..plain
        }
    }

    #[inline(always)]
    pub fn spans(&self, [low, high]: [Vec3; 2]) -> [Vec3; 2] {
        let Self {
            origin,
            inverse,
            padding,
            ..
        } = *self;
        let [to_low, to_high] = match self.test {
            BoxTestName::Slab => [(low - origin) * inverse, (high - origin) * inverse],
            BoxTestName::Fused => {
                let shift = -origin * inverse;
                [fused(low, inverse, shift), fused(high, inverse, shift)]
            }
            BoxTestName::Robust => [
                (low - origin - padding) * inverse,
                (high - origin + padding) * inverse,
            ],
        };
        // Those of f32 pass over a NaN, as a GPU's do. Those of Vec3 need not.
        [
            each(f32::min, to_low, to_high),
            each(f32::max, to_low, to_high),
        ]
    }

    #[inline(always)]
    pub fn meets(&self, bounds: [Vec3; 2]) -> bool {
        self.meets_before(bounds, self.t_max)
    }

    /// The next of these triangles whose box the ray meets.
    pub fn next_met(&self, scene: &Scene, triangles: &mut Range<usize>) -> Option<usize> {
        // Without the newer instructions, each fma would be a call.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || loop {
                let triangle = triangles.next()?;
                if self.meets(box_around(scene.corners(triangle))) {
                    return Some(triangle);
                }
            },
        )
    }

    /// Whether the ray is in the box somewhere between its t_min and this `t_max`.
    #[inline(always)]
    pub fn meets_before(&self, bounds: [Vec3; 2], t_max: f32) -> bool {
        let [entries, exits] = self.spans(bounds);
        let entry = entries.x.max(entries.y).max(entries.z.max(self.t_min));
        let exit = exits.x.min(exits.y).min(exits.z.min(t_max));
        if self.test != BoxTestName::Robust {
            return entry <= exit;
        }
        let exit = exit.max(f32::MIN);
        entry <= exit + (exit.abs() * WIDENING + PADDING)
    }
}

#[inline(always)]
fn fused(a: Vec3, b: Vec3, c: Vec3) -> Vec3 {
    Vec3::new(
        a.x.mul_add(b.x, c.x),
        a.y.mul_add(b.y, c.y),
        a.z.mul_add(b.z, c.z),
    )
}

#[inline(always)]
fn each(choose: impl Fn(f32, f32) -> f32, a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(choose(a.x, b.x), choose(a.y, b.y), choose(a.z, b.z))
}
