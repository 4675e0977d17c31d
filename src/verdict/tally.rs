//! Counts that grow chunk by chunk, and become the error columns of a row.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::histogram::Histogram;
use super::{Exam, Judgement};
use crate::kernels::ThresholdFactor;
use crate::numbers::Share;
use crate::ray::Hit;
use crate::results::row::{Row, WorstRay};
use crate::scene::{Primitive, widen};
use crate::words::{Cause, Verdict};

const WORST_RAYS: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub rays: u64,
    pub true_hits: u64,
    pub escaped: u64,
    verdicts: [u64; Verdict::ALL.len()],
    causes: [u64; Cause::ALL.len()],
    t_errors: Histogram,
    barycentric_errors: Histogram,
    /// Worst first, and of equally bad ones the earliest.
    worst: Vec<(u64, Judgement)>,
}

/// A wrong surface is worse than a wrong distance, and that is worse than any rounding.
fn badness(judgement: &Judgement) -> (u8, f32) {
    match judgement.verdict {
        Verdict::FalseRejection | Verdict::FalseAcceptance => (2, 0.0),
        Verdict::WrongDistance => (1, judgement.t_error_ulps.unwrap_or(f32::MAX)),
        Verdict::Agree | Verdict::Neighbour => (0, judgement.t_error_ulps.unwrap_or(0.0)),
    }
}

impl Tally {
    /// Adds the next chunk of rays.
    pub fn add(&mut self, exam: &Exam, hits: &[Hit], judgements: &[Judgement]) {
        self.true_hits += exam.true_hits.par_iter().flatten().count() as u64;
        let bar = |worst: &[(u64, Judgement)]| {
            worst
                .get(WORST_RAYS - 1)
                .map_or((0, 0.0), |last| badness(&last.1))
        };
        let mut to_beat = bar(&self.worst);
        for (hit, judgement) in hits.iter().zip(judgements) {
            self.verdicts[judgement.verdict as usize] += 1;
            if let Some(cause) = judgement.cause {
                self.causes[cause as usize] += 1;
                self.escaped += u64::from(!hit.found());
            }
            if judgement.verdict == Verdict::Agree {
                judgement
                    .t_error_ulps
                    .into_iter()
                    .for_each(|error| self.t_errors.add(error));
                judgement
                    .barycentric_error
                    .into_iter()
                    .for_each(|error| self.barycentric_errors.add(error));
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

    pub fn rejected(&self, cause: Cause) -> u64 {
        self.causes[cause as usize]
    }

    /// False rejections among true hits.
    pub fn loss(&self) -> Option<Share> {
        Share::new(self.count(Verdict::FalseRejection), self.true_hits)
    }

    pub fn worst_rays(&self, row: usize) -> Vec<WorstRay> {
        let record = |&(
            ray,
            Judgement {
                verdict,
                cause,
                t_error_ulps,
                ..
            },
        )| WorstRay {
            row,
            ray,
            verdict,
            cause,
            t_error_ulps: t_error_ulps.map(f64::from),
        };
        self.worst.iter().map(record).collect()
    }

    /// `row` with its counts, rates and errors.
    pub fn fill(&self, row: Row) -> Row {
        let count = |verdict| Some(self.count(verdict));
        let rejected = |cause| Some(self.rejected(cause));
        Row {
            ray_count: self.rays,
            true_hits: Some(self.true_hits),
            agree: count(Verdict::Agree),
            wrong_distance: count(Verdict::WrongDistance),
            neighbour: count(Verdict::Neighbour),
            false_rejections: count(Verdict::FalseRejection),
            escaped: Some(self.escaped),
            false_acceptances: count(Verdict::FalseAcceptance),
            rejected_determinant: rejected(Cause::Determinant),
            rejected_edge: rejected(Cause::Edge),
            rejected_interval: rejected(Cause::Interval),
            rejected_non_finite: rejected(Cause::NonFinite),
            rejected_culled: rejected(Cause::Culled),
            rejected_order: rejected(Cause::Order),
            rejected_unexplained: rejected(Cause::Unexplained),
            rejected_unnamed: rejected(Cause::Unnamed),
            false_rejection_rate: self.loss().map(Share::rate),
            rate_low: self.loss().map(|loss| loss.interval()[0]),
            rate_high: self.loss().map(|loss| loss.interval()[1]),
            t_error_median_ulps: self.t_errors.quantile(0.5),
            t_error_p99_ulps: self.t_errors.quantile(0.99),
            t_error_max_ulps: self.t_errors.largest(),
            barycentric_error_median: self.barycentric_errors.quantile(0.5),
            barycentric_error_p99: self.barycentric_errors.quantile(0.99),
            barycentric_error_max: self.barycentric_errors.largest(),
            ..row
        }
    }
}

impl Exam<'_> {
    /// For each true hit on a triangle, the epsilon above which its f64 determinant is rejected.
    pub fn fatal_epsilons(&self, factor: ThresholdFactor) -> impl ParallelIterator<Item = f64> {
        self.rays
            .par_iter()
            .zip(&self.true_hits)
            .filter_map(move |(ray, true_hit)| {
                let true_hit = true_hit.as_ref()?;
                let Primitive::Triangle(corners) = self.truth.scene().primitive(true_hit.primitive)
                else {
                    return None;
                };
                let [a, b, c] = widen(corners);
                Some(true_hit.at.triangle?.det.abs() / factor(ray.direction.into(), b - a, c - a))
            })
    }
}

pub fn predicted_determinant(exam: &Exam, factor: ThresholdFactor, epsilon: f32) -> u64 {
    exam.fatal_epsilons(factor)
        .filter(|&fatal| fatal < epsilon.into())
        .count() as u64
}

/// Adds the true hits' determinants to `bins`, which are numbered in quarters of a decade.
pub fn determinant_bins(exam: &Exam, bins: &mut BTreeMap<i32, u64>) {
    let quarters = exam
        .fatal_epsilons(|_, _, _| 1.0)
        .map(|det| (4.0 * libm::log10(det)).floor() as i32);
    for quarter in quarters.collect::<Vec<_>>() {
        *bins.entry(quarter).or_default() += 1;
    }
}
