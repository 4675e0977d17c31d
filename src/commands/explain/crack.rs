//! Finds the other triangle of a crack.

use glam::Vec3;

use crate::base::words::{Cause, Verdict};
use crate::geometry::ray::WideRay;
use crate::judge::judgement::Judgement;
use crate::judge::truth::{TrueHit, Truth};

/// A lost hit is at an edge if the weight of the opposite vertex is under this.
const AT_EDGE: f64 = 1e-3;

/// The triangle beyond the edge at which a true hit was lost, if one shares that edge.
pub fn other_side(
    truth: &Truth,
    ray: WideRay,
    hit: &TrueHit,
    judgement: &Judgement,
) -> Option<u32> {
    let may_be_crack = judgement.verdict == Verdict::FalseRejection
        && matches!(judgement.cause, Some(Cause::Edge | Cause::Unnamed));
    let scene = truth.scene();
    let corners = scene.triangle(hit.primitive).filter(|_| may_be_crack)?;
    let exact = truth
        .exactly_unbounded(ray, hit.primitive, hit.at.t)?
        .triangle?;
    let weights = [1.0 - exact.u - exact.v, exact.u, exact.v];
    let opposite = (0..3)
        .min_by(|&a, &b| weights[a].total_cmp(&weights[b]))
        .filter(|&vertex| weights[vertex] < AT_EDGE)?;
    let edge = [1, 2].map(|step| corners[(opposite + step) % 3]);
    // By position, since a file may give each triangle vertices of its own.
    let has_edge =
        |other: &[[f32; 3]; 3]| edge.iter().all(|end| other.map(Vec3::from).contains(end));
    let mut others = scene
        .triangles()
        .filter(|(number, _)| *number != hit.primitive);
    others
        .find(|(_, other)| has_edge(other))
        .map(|(number, _)| number)
}
