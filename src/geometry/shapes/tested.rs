//! What every test in f32 is written with, and what a renderer computes from its hit.

use glam::Vec3;

use crate::base::words::Cause;
use crate::geometry::ray::Ray;

/// Ends an explanation of why a test went wrong.
pub const ONLY_ROUNDS: &str = "No digits cancel, but each step rounds. That is enough where a hit is very \
    near an end of the interval, or another hit.";

pub type TestOutcome = Result<(), Cause>;

/// What a test computed, as far as it got.
#[derive(Debug, Clone, Copy, Default)]
pub struct TestValues {
    pub det: f32,
    pub u: f32,
    pub v: f32,
    pub t: f32,
    /// Whether a filter left the pair to exact arithmetic.
    pub took_exact_step: bool,
    /// Whether the hit is on an edge that a count leaves to other triangles.
    pub loses_tie: bool,
    /// A count asks a sphere's test whether both its roots are in the interval.
    pub wants_both_roots: bool,
    pub has_both_roots: bool,
}

#[inline(always)]
pub fn reject_if(condition: bool, cause: Cause) -> TestOutcome {
    if condition { Err(cause) } else { Ok(()) }
}

#[inline(always)]
pub fn finite(value: f32) -> TestOutcome {
    reject_if(!value.is_finite(), Cause::NonFinite)
}

#[inline(always)]
pub fn check_distance(t: f32, ray: &Ray) -> TestOutcome {
    finite(t)?;
    reject_if(t < ray.t_min || t > ray.t_max, Cause::Interval)
}

pub fn shrunk(vector: Vec3) -> Vec3 {
    if vector == Vec3::ZERO {
        vector
    } else {
        vector * (1.0 / vector.abs().max_element())
    }
}

pub fn unit(vector: Vec3) -> Vec3 {
    if vector == Vec3::ZERO {
        vector
    } else {
        shrunk(vector) * (1.0 / shrunk(vector).length())
    }
}

pub fn unit_or(vector: Vec3, otherwise: Vec3) -> Vec3 {
    match unit(vector) {
        direction if direction.is_normalized() => direction,
        _ => otherwise,
    }
}

pub fn largest(vector: Vec3) -> f32 {
    vector.abs().max_element()
}

/// A bound on the relative error of so many roundings.
pub fn gamma(roundings: f32) -> f32 {
    let sum = roundings * (f32::EPSILON / 2.0);
    sum / (1.0 - sum)
}
