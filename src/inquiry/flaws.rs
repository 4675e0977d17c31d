//! The known ways to lose a hit, each with the rays that it would lose.

use glam::Vec3;

use super::shot::Shot;
use crate::base::words::{Cull, KernelName};
use crate::geometry::ray::Ray;
use crate::geometry::scene::widen;
use crate::geometry::shapes::estimate::TriangleValues;
use crate::judge::suspects::{Part, UNDERFLOW_DECADE};
use crate::tracer::boxes::BoxTestName;
use crate::tracer::interface::Settings;
use crate::tracer::kernels::Kernel;

type Loses = fn(&Shot) -> bool;

#[derive(Clone, Copy)]
pub enum Prediction {
    /// It loses all of these, whatever else is in the scene.
    Always(Loses),
    /// It loses these wherever a box of the tree is as tight as the triangle's own.
    InTightBox(Loses),
    /// It loses some of these, and which of them depends on the tree and on the last digits.
    Sometimes(Loses),
    /// It loses all that have less of this quantity than some threshold.
    Under(fn(&Shot) -> f64),
    /// The same with more of it.
    Over(fn(&Shot) -> f64),
}

pub struct Flaw {
    /// Variants of one flaw have the same name.
    pub name: &'static str,
    /// `None` if the same rays are lost whichever part has it.
    pub part: Option<Part>,
    pub prediction: Prediction,
    /// What has the flaw, as the subject of a sentence. `{}` stands for the range of a threshold.
    pub subject: &'static str,
    /// Why that loses hits, or how to mend it.
    pub advice: &'static str,
}

const fn in_boxes(
    name: &'static str,
    prediction: Prediction,
    subject: &'static str,
    advice: &'static str,
) -> Flaw {
    Flaw {
        part: Some(Part::BoxTest),
        ..anywhere(name, prediction, subject, advice)
    }
}

const fn in_triangles(
    name: &'static str,
    prediction: Prediction,
    subject: &'static str,
    advice: &'static str,
) -> Flaw {
    Flaw {
        part: Some(Part::TriangleTest),
        ..anywhere(name, prediction, subject, advice)
    }
}

const fn anywhere(
    name: &'static str,
    prediction: Prediction,
    subject: &'static str,
    advice: &'static str,
) -> Flaw {
    Flaw {
        name,
        part: None,
        prediction,
        subject,
        advice,
    }
}

pub const NOT_WATERTIGHT: &str = "not-watertight";
pub const SEAMS: &str =
    "Two neighbouring triangles round their shared edge differently, so rays slip between them.";
const SIZE: &str = "A fixed epsilon takes a small triangle, a short direction or a grazing ray for a parallel ray.";
const PARALLEL: &str = "Only a ray for which that is 0 is parallel.";
const EDGES_AT_0: &str = "The edge tests must compare with 0.";
const COUNT_EDGES: &str = "A ray that is exactly on an edge must count as a hit.";
const OWN_T_MIN: &str = "Compare t with the ray's t_min, and with no epsilon.";
const OWN_T_MAX: &str =
    "Look for a fixed number that stands for infinity, or for a product that overflows.";
const ALLOW: &str = "Move the exit out by a few ULPs, as the box test `robust` does.";
const SUBTRACT: &str = "Its two products cancel far from the origin, and give ∞ − ∞ for a component of 0. So subtract the ray's origin from each plane first.";

use Prediction::{Always, InTightBox, Over, Sometimes, Under};

#[rustfmt::skip]
pub const FLAWS: &[Flaw] = &[
    in_triangles("always-culls", Always(|shot| shot.values.det < 0.0),
        "A triangle test that always culls back faces",
        "It allows for only one sign of the determinant or the edge tests, as det < epsilon does without abs."),
    in_triangles("determinant-threshold", Under(determinant),
        "A triangle test with a threshold {} on the determinant", SIZE),
    in_triangles("determinant-threshold", Under(|shot| determinant(shot) / shot.speed()),
        "A triangle test with a threshold {} on the determinant for a direction of length 1", SIZE),
    in_triangles("grazing-threshold", Under(sine),
        "A triangle test with a threshold {} on the sine of the ray's angle to the triangle", PARALLEL),
    in_triangles("grazing-threshold", Under(|shot| sine(shot) * shot.speed()),
        "A triangle test with a threshold {} on the product of the direction and the unit normal", PARALLEL),
    in_triangles("thin-triangles", Under(|shot| if_small(shot.values.least_weight())),
        "A triangle test that demands a least weight {}", EDGES_AT_0),
    in_triangles("thin-triangles", Under(|shot| if_small(shot.values.u.min(shot.values.v))),
        "A triangle test that demands a least u and v {}", EDGES_AT_0),
    in_triangles("excludes-edges", Always(|shot| is_excluded(shot, |at| at.u.min(at.v))),
        "A triangle test that demands u > 0 and v > 0", COUNT_EDGES),
    in_triangles("excludes-edges", Always(|shot| is_excluded(shot, TriangleValues::least_weight)),
        "A triangle test that demands all three weights to be above 0", COUNT_EDGES),
    anywhere("hidden-t-min", Under(|shot| shot.t), "A lower limit {} on t", OWN_T_MIN),
    anywhere("hidden-t-min", Under(|shot| shot.t * shot.speed()), "A lower limit {} on the distance", OWN_T_MIN),
    anywhere("far-limit", Over(|shot| shot.t), "An upper limit {} on t", OWN_T_MAX),
    anywhere("far-limit", Over(|shot| shot.t * shot.speed()), "An upper limit {} on the distance", OWN_T_MAX),

    in_boxes("negative-direction", Always(|shot| shot.ray.direction.min_element() < 0.0),
        "A box test that does not swap its near and far sides for a negative component",
        "The ray then enters by the high side."),
    in_boxes("negative-zero", Always(|shot| has_zero(shot, true)),
        "A box test that takes −0 for positive", "1 / −0 is minus infinity, so choose the sides by the sign of 1 / d."),
    in_boxes("zero-component", Always(|shot| has_zero(shot, false)),
        "A box test that takes +0 for negative", "1 / +0 is plus infinity, so choose the sides by the sign of 1 / d."),
    in_boxes("origin-in-box", Always(|shot| shot.starts_within(0.0)),
        "A box test that rejects a negative entry", "Only a negative exit is a miss."),
    in_boxes("flat-box", InTightBox(leaves_box_at_once),
        "A box test that demands entry < exit", "On a flat box the two are equal."),
    in_boxes("zero-times-infinity", Sometimes(runs_within_side),
        "A box test that takes 0 × ∞ for a miss", "That product is NaN, and comes up where a ray runs within a side of a box."),
    in_boxes("box-rounding", Sometimes(|shot| !runs_within_side(shot) && by_box(shot, |ray, bounds| BoxTestName::Slab.meets(ray, bounds))),
        "A box test that does not allow for its own rounding", ALLOW),
    in_boxes("box-rounding", Sometimes(|shot| !runs_within_side(shot) && by_planes(shot, |ray, plane| (plane - ray.origin) / ray.direction)),
        "A box test that divides by the direction, and does not allow for its own rounding,", ALLOW),
    in_boxes("fused-box", Sometimes(|shot| by_box(shot, |ray, bounds| BoxTestName::Fused.meets(ray, bounds))),
        "A fused box test, fma(plane, 1/d, −origin × 1/d),", SUBTRACT),
    in_boxes("fused-box", Sometimes(|shot| by_planes(shot, |ray, plane| plane * ray.direction.recip() - ray.origin * ray.direction.recip())),
        "A box test that computes plane × 1/d − origin × 1/d", SUBTRACT),

    in_triangles(NOT_WATERTIGHT, Sometimes(|shot| by_kernel(shot, KernelName::Lesson)),
        "Möller and Trumbore's test, which is not watertight,", SEAMS),
    in_triangles(NOT_WATERTIGHT, Sometimes(by_fused_lesson),
        "Möller and Trumbore's test with fused multiply-adds, which is not watertight,", SEAMS),
    in_triangles(NOT_WATERTIGHT, Sometimes(|shot| by_kernel(shot, KernelName::Plucker)),
        "The Plücker test, which is not watertight,", SEAMS),
    in_triangles(NOT_WATERTIGHT, Sometimes(|shot| by_kernel(shot, KernelName::BaldwinWeber)),
        "Baldwin and Weber's test, which is not watertight,", SEAMS),
];

fn determinant(shot: &Shot) -> f64 {
    // Below this a test underflows, which would look like a threshold.
    Some(shot.values.det.abs())
        .filter(|&det| libm::log10(det) > UNDERFLOW_DECADE)
        .unwrap_or(f64::NAN)
}

/// Of the angle between the ray and the triangle's plane.
fn sine(shot: &Shot) -> f64 {
    let [a, b, c] = widen(shot.corners_of(shot.primitive));
    if_small(determinant(shot) / (b - a).cross(c - a).length() / shot.speed())
}

/// Nobody writes a threshold near 1 on a share, but one would fit a tracer that finds only the plainest ray.
fn if_small(share: f64) -> f64 {
    if share < 0.2 { share } else { f64::NAN }
}

/// Whether this `weight` is above 0 on no triangle at the hit. Along a side of a box, a box test is as likely to be at fault.
fn is_excluded(shot: &Shot, weight: fn(TriangleValues) -> f64) -> bool {
    let at = |primitive| {
        shot.truth
            .meet(&(&shot.ray).into(), primitive, Cull::None)?
            .at
            .triangle
    };
    weight(shot.values) <= 0.0
        && !runs_within_side(shot)
        && shot
            .primitives()
            .filter_map(at)
            .all(|values| weight(values) <= 0.0)
}

fn has_zero(shot: &Shot, is_negative: bool) -> bool {
    let is_such =
        |component: &f32| *component == 0.0 && component.is_sign_negative() == is_negative;
    shot.ray.direction().iter().any(is_such)
}

fn runs_within_side(shot: &Shot) -> bool {
    let Ray {
        origin, direction, ..
    } = shot.ray;
    let [low, high] = shot.box_of(shot.primitive);
    (direction.cmpeq(Vec3::ZERO) & (origin.cmpeq(low) | origin.cmpeq(high))).any()
}

/// Whether the test `slab` has no time between the entry and the exit of the triangle's box, on the axes that the ray moves along.
fn leaves_box_at_once(shot: &Shot) -> bool {
    let [entries, exits] = BoxTestName::Slab.spans(&shot.ray, shot.box_of(shot.primitive));
    let is_still = shot.ray.direction.cmpeq(Vec3::ZERO);
    Vec3::select(is_still, Vec3::MIN, entries).max_element()
        >= Vec3::select(is_still, Vec3::MAX, exits).min_element()
}

/// The triangles at the hit that a built-in kernel accepts, at epsilon 0.
fn accepted(shot: &Shot, kernel: KernelName) -> impl Iterator<Item = u32> {
    let twin = Kernel::named(kernel.word())
        .and_then(|kernel| kernel.twin())
        .ok();
    let settings = Settings {
        epsilon: 0.0,
        ..Settings::default()
    };
    shot.primitives().filter(move |&primitive| {
        let pair = (shot.ray, primitive);
        twin.is_some_and(|twin| {
            (twin.diagnose)(shot.truth.scene(), &pair, &settings)
                .cause
                .is_none()
        })
    })
}

/// Away from a seam, a test that loses a hit has some other flaw than a crack.
fn by_kernel(shot: &Shot, kernel: KernelName) -> bool {
    shot.is_at_seam() && accepted(shot, kernel).next().is_none()
}

/// A box can only be lost if the triangle's own is, since rounding keeps the order of planes. A
/// watertight test in f32 may give the hit to a neighbour, and then that one's box counts.
fn by_box(shot: &Shot, meets: impl Fn(&Ray, [Vec3; 2]) -> bool) -> bool {
    let is_met = |primitive| meets(&shot.ray, shot.box_of(primitive));
    !is_met(shot.primitive)
        || (shot.is_at_seam() && !accepted(shot, KernelName::Watertight).any(is_met))
}

/// The same for a box test that is given by the t at which it reaches a plane.
fn by_planes(shot: &Shot, reach: fn(&Ray, Vec3) -> Vec3) -> bool {
    by_box(shot, |ray, bounds| {
        let [low, high] = bounds.map(|plane| reach(ray, plane));
        low.min(high).max_element() <= low.max(high).min_element()
    })
}

/// The course's test as a compiler fuses it, from the left.
fn by_fused_lesson(shot: &Shot) -> bool {
    let dot = |a: Vec3, b: Vec3| a.z.mul_add(b.z, a.x.mul_add(b.x, a.y * b.y));
    let turn = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let cross = |a: Vec3, b: Vec3| turn(a.mul_add(turn(b), -(turn(a) * b)));
    shot.is_at_seam()
        && !shot.primitives().any(|primitive| {
            let [a, b, c] = shot.corners_of(primitive);
            let from_a = shot.ray.origin - a;
            let p = cross(shot.ray.direction, c - a);
            let inverse = 1.0 / dot(b - a, p);
            let u = dot(from_a, p) * inverse;
            let v = dot(shot.ray.direction, cross(from_a, b - a)) * inverse;
            u >= 0.0 && v >= 0.0 && u + v <= 1.0
        })
}
