//! Counts that grow chunk by chunk, and become the error columns of a row.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::acne::OwnAcne;
use super::histogram::{Histogram, add_each};
use super::judgement::Judgement;
use super::suspects::Evidence;
use super::verdict::RayChunk;
use crate::base::parallel::TASK_ITEMS;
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
    /// Pairs that the filter of the `exact` kernel could not reject.
    pub exact_pairs: Option<u64>,
    /// Wrong answers that rounding does not explain.
    pub faults: u64,
    /// Those of them that are about a sphere.
    pub sphere_faults: Option<u64>,
    /// Of the wrong answers that it does explain.
    pub largest_margin: Option<f32>,
    pub evidence: Evidence,
    pub lacks_weights: bool,
    /// Counted only for rays that leave a surface.
    pub self_hits: Option<u64>,
    pub leaks: Option<u64>,
    /// Looked for only among the rays of a file.
    pub own_acne: OwnAcne,
    /// Whether the answers are counts of crossings.
    pub are_counts: bool,
    /// Counted only where the parity says on which side an origin is.
    pub wrong_parity: Option<u64>,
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
    /// The share of all pairs of a ray and one of so many triangles that it could not reject.
    pub fn exact_share(&self, triangles: u64) -> Option<f64> {
        Some(self.exact_pairs? as f64 / (self.rays as f64 * triangles as f64).max(1.0))
    }

    pub fn weights_warning(&self) -> Option<&'static str> {
        self.lacks_weights
            .then_some("the tracer gives no u and v, so the weights of its hits were not judged")
    }

    /// Adds a chunk of rays. The order of the chunks makes no difference.
    pub fn add(&mut self, chunk: &RayChunk, hits: &[Hit], judgements: &[Judgement]) {
        self.coarse_hits += chunk.coarse_hits;
        self.are_counts = chunk.query.reducer().counts;
        if chunk.tells_sides() {
            let wrong = judgements.iter().filter(|one| one.has_wrong_parity);
            *self.wrong_parity.get_or_insert(0) += wrong.count() as u64;
        }
        let spheres = chunk.truth.scene().sphere_count();
        if spheres > 0 && !self.are_counts {
            let culprit = |index: usize| match judgements[index].verdict {
                Verdict::FalseAcceptance => hits[index].primitive(),
                _ => chunk.true_hits[index].map(|hit| hit.primitive),
            };
            let faults = (0..judgements.len()).filter(|&index| judgements[index].is_fault());
            let on_spheres = faults
                .filter_map(culprit)
                .filter(|&number| number < spheres);
            *self.sphere_faults.get_or_insert(0) += on_spheres.count() as u64;
        }
        let part = |start: usize| {
            let mut part = Self::default();
            for index in start..judgements.len().min(start + TASK_ITEMS) {
                part.true_hits += u64::from(chunk.true_hits[index].is_some());
                part.rank(chunk.first + index as u64, &judgements[index]);
                part.add_answer(
                    &hits[index],
                    &judgements[index],
                    !chunk.departures.is_empty(),
                );
            }
            part
        };
        let starts = (0..judgements.len()).into_par_iter().step_by(TASK_ITEMS);
        for part in starts.map(part).collect::<Vec<_>>() {
            self.add_part(&part);
        }
    }

    #[inline]
    fn add_answer(&mut self, hit: &Hit, judgement: &Judgement, leaves_surface: bool) {
        self.verdicts[judgement.verdict as usize] += 1;
        if let Some(cause) = judgement.cause {
            self.causes[cause as usize] += 1;
            self.escaped += u64::from(!hit.found());
        }
        if leaves_surface {
            *self.self_hits.get_or_insert(0) += u64::from(judgement.spawn.self_hit);
            *self.leaks.get_or_insert(0) += u64::from(judgement.spawn.leak);
        }
        self.faults += u64::from(judgement.is_fault());
        self.note_margin(judgement.margin_ulps);
        // The t of a self-hit is all but zero, so its error in ULPs of t means nothing.
        if judgement.verdict == Verdict::Agree && !judgement.spawn.self_hit {
            if let Some(error) = judgement.t_error_ulps {
                self.t_errors.add(error);
            }
            if let Some(error) = judgement.barycentric_error {
                self.barycentric_errors.add(error);
            }
        }

        self.rays += 1;
    }

    fn add_part(&mut self, part: &Self) {
        let sum = |ours: Option<u64>, more: Option<u64>| {
            more.map(|more| ours.unwrap_or(0) + more).or(ours)
        };
        self.rays += part.rays;
        self.true_hits += part.true_hits;
        self.escaped += part.escaped;
        self.faults += part.faults;
        self.self_hits = sum(self.self_hits, part.self_hits);
        self.leaks = sum(self.leaks, part.leaks);
        self.note_margin(part.largest_margin);
        add_each(&mut self.verdicts, &part.verdicts);
        add_each(&mut self.causes, &part.causes);
        self.t_errors.merge(&part.t_errors);
        self.barycentric_errors.merge(&part.barycentric_errors);
        for (ray, judgement) in &part.worst {
            self.rank(*ray, judgement);
        }
    }

    fn note_margin(&mut self, margin: Option<f32>) {
        if margin > self.largest_margin {
            self.largest_margin = margin;
        }
    }

    /// Keeps the ray if it is among the worst.
    #[inline]
    fn rank(&mut self, ray: u64, judgement: &Judgement) {
        let own = (badness(judgement), Reverse(ray));
        let is_worse = |(other, known): &(u64, Judgement)| (badness(known), Reverse(*other)) > own;
        if !self.worst.get(WORST_RAYS - 1).is_some_and(is_worse) && own.0 > (false, 0, 0.0) {
            self.worst
                .insert(self.worst.partition_point(is_worse), (ray, *judgement));
            self.worst.truncate(WORST_RAYS);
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
