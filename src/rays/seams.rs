//! Seams: open edges that lie along other open edges, as at a T-junction or between patches that
//! were never welded. Nothing holds their two sides together, so rounding can open them.

use std::collections::HashSet;

use glam::{DVec3, Vec3};
use itertools::Itertools;
use rayon::prelude::*;

use super::aimed::is_silhouette;
use super::{Aim, RaySpec, Sampler, towards};
use crate::base::{Error, Result};
use crate::geometry::ray::WideRay;
use crate::geometry::scene::widen;
use crate::geometry::topology::Topology;
use crate::judge::nearness::{BUDGET_ULPS, coarsest_ulp};
use crate::judge::truth::Truth;

/// A gap wider than this share of its triangles' height is a hole, and probably meant.
const WIDEST_SHARE: f64 = 0.01;
/// How often a direction is drawn again to avoid seeing a seam in silhouette.
const SILHOUETTE_RETRIES: usize = 64;
/// The cosine of 1°. Triangles that fold closer lie on each other, and a ray beside both has found no gap.
const FOLDED_FLAT: f64 = 0.99985;

/// A stretch along which two open edges run side by side.
pub struct Seam {
    /// The two ends of the stretch, on each of the edges.
    sides: [[DVec3; 2]; 2],
    /// The third vertex of each triangle.
    opposite: [DVec3; 2],
    /// The unit vector that halves the angle between the triangles.
    between: DVec3,
    /// That of the lower triangle, over its edge.
    height: f64,
    /// The most that the two edges are apart.
    pub gap: f64,
    /// Whether both edges lie on one line along an axis, so that no scale or offset can part them.
    pub stays_closed: bool,
}

/// The ends of an edge, and the vertex across from it.
type OpenEdge = [Vec3; 3];

fn identity([from, to, _]: OpenEdge) -> [[u32; 3]; 2] {
    // Adding zero turns -0 into +0.
    let [from, to] = [from, to].map(|end| (end + 0.0).to_array().map(f32::to_bits));
    [from.min(to), from.max(to)]
}

/// From the edge to the vertex across from it, at right angles.
fn altitude(edge: OpenEdge) -> DVec3 {
    let [from, to, across] = widen(edge);
    (across - from).reject_from(to - from)
}

fn height(edge: OpenEdge) -> f64 {
    altitude(edge).length()
}

/// Rounding alone may open a gap beside a very thin triangle.
fn widest_gap(edge: OpenEdge) -> f64 {
    let rounding = BUDGET_ULPS * coarsest_ulp(edge);
    rounding.clamp(WIDEST_SHARE * height(edge), height(edge) / 2.0)
}

pub fn find(truth: &Truth, topology: &Topology) -> Vec<Seam> {
    let scene = truth.scene();
    let corners = |edge: &[u32; 3]| edge.map(|index| scene.positions[index as usize]);
    let open: HashSet<_> = topology.open.iter().map(corners).map(identity).collect();
    let along = |edge: OpenEdge| {
        let [from, to, _] = widen(edge);
        let ray = WideRay {
            origin: from,
            direction: to - from,
            t_min: 0.0,
            t_max: 1.0,
        };
        let radius = widest_gap(edge);
        let edges_of = |primitive| {
            scene
                .triangle(primitive)
                .map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
        };
        // Each pair is met from both sides, and is kept from one.
        let is_later = |other: &OpenEdge| identity(*other) > identity(edge);
        // Rays pick a seam by its place, which must not depend on the truth's tree.
        let others = truth
            .near(ray, |_| radius)
            .sorted_unstable()
            .filter_map(edges_of)
            .flatten()
            .filter(is_later);
        let seams = others.filter_map(|other| {
            Seam::between(edge, other).filter(|_| open.contains(&identity(other)))
        });
        Vec::from_iter(seams)
    };
    topology
        .open
        .par_iter()
        .map(corners)
        .flat_map_iter(along)
        .collect()
}

impl Seam {
    fn between(edge: OpenEdge, other: OpenEdge) -> Option<Self> {
        let [from, to, across] = widen(edge);
        let [other_from, other_to, other_across] = widen(other);
        let (along, length) = (to - from).normalize_and_length();
        let [first, last] = [other_from, other_to].map(|end| (end - from).dot(along));
        let stretch = [first.min(last).max(0.0), first.max(last).min(length)];
        let ends = stretch.map(|distance| from + along * distance);
        let beside = stretch.map(|at| other_from.lerp(other_to, (at - first) / (last - first)));
        let gap = ends[0].distance(beside[0]).max(ends[1].distance(beside[1]));

        // Edges that only meet at a corner stay near each other for a very short stretch.
        let widest = widest_gap(edge).min(widest_gap(other));
        let shorter = length.min(other_from.distance(other_to));
        let is_long = stretch[1] - stretch[0] > (2.0 * widest).max(0.1 * shorter);
        let [inward, other_inward] = [edge, other].map(|edge| altitude(edge).normalize());
        let level = from.cmpeq(to) & from.cmpeq(other_from) & from.cmpeq(other_to);
        (is_long && gap <= widest && inward.dot(other_inward) < FOLDED_FLAT).then(|| Self {
            sides: [ends, beside],
            opposite: [across, other_across],
            between: (inward + other_inward).normalize_or_zero(),
            stays_closed: level.bitmask().count_ones() == 2,
            height: height(edge).min(height(other)),
            gap,
        })
    }
}

/// Each ray's interval ends soon after its seam, so a true miss is a ray that passes through.
pub(super) fn sampler(truth: &Truth, _: &RaySpec) -> Result<Sampler> {
    let seams = find(truth, &truth.scene().topology());
    if seams.is_empty() {
        return Err(Error::Unsupported(
            "`seams` rays need open edges that lie along other open edges".into(),
        ));
    }
    Ok(Box::new(move |_, random| {
        let seam = random.pick(&seams);
        let along = random.unit();
        let [one, other] = seam.sides.map(|[from, to]| from.lerp(to, along));
        let target = one.lerp(other, random.unit());
        let draw = || target + random.direction() * seam.height;
        let mut origins = std::iter::repeat_with(draw).take(SILHOUETTE_RETRIES);
        let origin = origins.find(|&origin| !is_silhouette(seam.sides[0], seam.opposite, origin));
        Aim {
            line: towards(
                origin.unwrap_or(target + seam.between * seam.height),
                target,
            ),
            interval: Some([0.5 * seam.height, 1.5 * seam.height]),
            departure: None,
        }
    }))
}
