//! Counts that grow chunk by chunk, and become the error columns of a row.

use rayon::prelude::*;

use super::histogram::Histogram;
use super::judgement::Judgement;
use super::suspects::Evidence;
use super::verdict::RayChunk;
use crate::base::statistics::Share;
use crate::base::words::{Cause, Verdict};
use crate::geometry::ray::Hit;

const WORST_RAYS: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub rays: u64,
    pub true_hits: u64,
    pub coarse_hits: u64,
    pub escaped: u64,
    /// Pairs that the `exact` kernel left to its exact step.
    pub exact_pairs: Option<u64>,
    /// Wrong answers that rounding does not explain.
    pub faults: u64,
    /// Of the wrong answers that it does explain.
    pub largest_margin: Option<f32>,
    pub evidence: Evidence,
    pub lacks_weights: bool,
    /// Counted only for rays that leave a surface.
    pub self_hits: Option<u64>,
    pub leaks: Option<u64>,
    verdicts: [u64; Verdict::ALL.len()],
    causes: [u64; Cause::ALL.len()],
    /// Of the hits that agree.
    pub t_errors: Histogram,
    pub barycentric_errors: Histogram,
    /// The numbers of the worst rays, worst first, and of equally bad ones the earliest.
    pub worst: Vec<(u64, Judgement)>,
}

/// A fault is worst. Then come acne and leaks, a wrong surface, and a wrong distance.
fn badness(judgement: &Judgement) -> (bool, u8, f32) {
    let (kind, size) = match judgement.verdict {
        _ if judgement.spawn.any() => (3, None),
        Verdict::FalseRejection | Verdict::FalseAcceptance => (2, judgement.margin_ulps),
        Verdict::WrongDistance => (1, judgement.t_error_ulps.or(Some(f32::MAX))),
        Verdict::Agree | Verdict::Neighbour => (0, judgement.t_error_ulps),
    };
    (judgement.is_fault(), kind, size.unwrap_or(0.0))
}

impl Tally {
    /// The share of all pairs of a ray and one of so many triangles that needed the exact step.
    pub fn exact_share(&self, triangles: u64) -> Option<f64> {
        Some(self.exact_pairs? as f64 / (self.rays as f64 * triangles as f64).max(1.0))
    }

    pub fn weights_warning(&self) -> Option<&'static str> {
        self.lacks_weights
            .then_some("the tracer gives no u and v, so the weights of its hits were not judged")
    }

    /// Adds the next chunk of rays.
    pub fn add(&mut self, chunk: &RayChunk, hits: &[Hit], judgements: &[Judgement]) {
        self.true_hits += chunk.true_hits.par_iter().flatten().count() as u64;
        self.coarse_hits += chunk.coarse_hits;
        if !chunk.departures.is_empty() {
            let flaws = || judgements.iter().map(|judgement| judgement.spawn);
            *self.self_hits.get_or_insert(0) += flaws().filter(|ray| ray.self_hit).count() as u64;
            *self.leaks.get_or_insert(0) += flaws().filter(|ray| ray.leak).count() as u64;
        }
        let bar = |worst: &[(u64, Judgement)]| {
            worst
                .get(WORST_RAYS - 1)
                .map_or((false, 0, 0.0), |last| badness(&last.1))
        };
        let mut to_beat = bar(&self.worst);
        for (hit, judgement) in hits.iter().zip(judgements) {
            self.verdicts[judgement.verdict as usize] += 1;
            if let Some(cause) = judgement.cause {
                self.causes[cause as usize] += 1;
                self.escaped += u64::from(!hit.found());
            }
            self.faults += u64::from(judgement.is_fault());
            if judgement.margin_ulps > self.largest_margin {
                self.largest_margin = judgement.margin_ulps;
            }
            // The t of a self-hit is all but zero, so its error in ULPs of t means nothing.
            if judgement.verdict == Verdict::Agree && !judgement.spawn.self_hit {
                if let Some(error) = judgement.t_error_ulps {
                    self.t_errors.add(error);
                }
                if let Some(error) = judgement.barycentric_error {
                    self.barycentric_errors.add(error);
                }
            }
            if badness(judgement) > to_beat {
                let place = self
                    .worst
                    .partition_point(|known| badness(&known.1) >= badness(judgement));
                self.worst.insert(place, (self.rays, *judgement));
                self.worst.truncate(WORST_RAYS);
                to_beat = bar(&self.worst);
            }
            self.rays += 1;
        }
    }

    pub fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize]
    }

    pub fn with_cause(&self, cause: Cause) -> u64 {
        self.causes[cause as usize]
    }

    /// False rejections among true hits.
    pub fn loss(&self) -> Option<Share> {
        Share::new(self.count(Verdict::FalseRejection), self.true_hits)
    }
}
