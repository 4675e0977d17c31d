//! What each way of counting would have made of a ray whose count is wrong.

use itertools::Itertools;

use crate::base::words::Cull;
use crate::geometry::ray::{Ray, WideRay};
use crate::inquiry::Witness;
use crate::judge::clues::Clue;
use crate::judge::truth::Passage;
use crate::judge::verdict::RayChunk;
use crate::tracer::pass::JudgedChunk;

/// So many rays are sent again in pieces.
const RETRIED_RAYS: usize = 32;
/// The scenes of the checks are about 1 across.
const WIDEST_PADDING: f64 = 0.01;

/// All zero for a query that does not count.
#[derive(Default)]
pub struct Miscount {
    pub given: u32,
    pub truly: u32,
    /// If every triangle takes its edges, and if none does.
    pub with_edges: u32,
    pub without_edges: u32,
    /// If the edges are taken, and then equal distances count once.
    pub distances: u32,
    /// With no regard for the interval.
    pub on_line: u32,
    pub least_gap: f64,
    /// Whether it comes within rounding of an edge.
    pub is_at_rim: bool,
    /// Whether it keeps well clear of all that it does not cross, which a padded edge cannot then explain.
    pub is_clear_of_others: bool,
}

fn distances(passages: &[Passage]) -> Vec<f64> {
    let each = passages.iter().map(|passage| passage.at.t);
    each.sorted_by(f64::total_cmp).dedup().collect()
}

/// Between two values of t that differ.
pub fn least_gap(passages: &[Passage]) -> f64 {
    let gaps = distances(passages)
        .into_iter()
        .tuple_windows()
        .map(|(near, far)| far - near);
    gaps.fold(f64::INFINITY, f64::min)
}

impl Miscount {
    pub fn of(judged: &JudgedChunk, index: usize) -> Self {
        let chunk = judged.chunk;
        let Some(&truly) = chunk.true_counts.get(index) else {
            return Self::default();
        };
        let ray = chunk.counted(index);
        let without_edges = ray.passages.iter().filter(|one| !one.is_on_edge()).count();
        let line = WideRay {
            t_min: f32::MIN.into(),
            t_max: f32::MAX.into(),
            ..chunk.ray(index)
        };
        let clues = ray.clues();
        Self {
            given: judged.hits[index].count().unwrap_or_default(),
            truly,
            with_edges: ray.passages.len() as u32,
            without_edges: without_edges as u32,
            distances: distances(&ray.passages).len() as u32,
            on_line: chunk.truth.count(line, chunk.cull),
            least_gap: least_gap(&ray.passages),
            is_at_rim: ray.touched().len() > without_edges
                || clues.has(Clue::SharedEdge)
                || clues.has(Clue::Vertex),
            is_clear_of_others: chunk.truth.within(chunk.ray(index), WIDEST_PADDING).count()
                <= ray.passages.len(),
        }
    }

    pub fn is_short(&self) -> bool {
        self.given < self.truly
    }

    pub fn is_over(&self) -> bool {
        self.given > self.truly
    }
}

/// Whether the tracer counts these rays right once each is cut into pieces that have one crossing.
pub fn finds_each_alone(judged: &JudgedChunk, places: &[usize], witness: &mut Witness) -> bool {
    let chunk = judged.chunk;
    let pieces = |&index: &usize| -> Vec<Ray> {
        let ray = chunk.rays[index];
        let between = distances(&chunk.counted(index).passages)
            .into_iter()
            .tuple_windows();
        let cuts = between.map(|(near, far): (f64, f64)| near.midpoint(far) as f32);
        let ends = [ray.t_min].into_iter().chain(cuts).chain([ray.t_max]);
        ends.tuple_windows()
            .map(|(start, end)| ray.within(start, end))
            .collect()
    };
    let rays = Vec::from_iter(places.iter().take(RETRIED_RAYS).flat_map(pieces));
    let again = RayChunk::new(&chunk.truth, rays, chunk.query, Cull::None);
    let has_all = |again: JudgedChunk| again.judgements.iter().all(|one| !one.is_lost_by_fault());
    witness.answers(&again).is_ok_and(has_all)
}
