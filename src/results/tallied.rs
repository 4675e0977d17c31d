//! Turns a tally into the records that are saved.

use super::records::WorstRay;
use super::row::{Row, Status};
use crate::base::statistics::Share;
use crate::base::words::{Cause, Verdict};
use crate::geometry::scene::{Scene, SceneKind};
use crate::judge::judgement::Judgement;
use crate::judge::tally::Tally;

impl Row {
    /// A row that says only what rounding did to a scene.
    pub(crate) fn of_scene(scene: &Scene) -> Self {
        let spheres = scene.has_only_spheres().then_some(SceneKind::Spheres);
        Self {
            scene: spheres.map(Into::into).unwrap_or_default(),
            collapsed: Some(scene.collapsed),
            degenerate: Some(scene.degenerate),
            status: Status::Ok.into(),
            ..Self::default()
        }
    }

    /// The same row with its counts, rates and errors.
    pub(crate) fn with_tally(self, tally: &Tally) -> Self {
        let count = |verdict| Some(tally.count(verdict));
        let rejected = |cause| Some(tally.with_cause(cause));
        let [acne, leaks] =
            [tally.self_hits, tally.leaks].map(|rays| Share::new(rays?, tally.rays));
        let suspects = tally.evidence.suspects().into_iter();
        Self {
            ray_count: tally.rays,
            true_hits: Some(tally.true_hits),
            agree: count(Verdict::Agree),
            wrong_distance: count(Verdict::WrongDistance),
            neighbour: count(Verdict::Neighbour),
            false_rejections: count(Verdict::FalseRejection),
            escaped: Some(tally.escaped),
            false_acceptances: count(Verdict::FalseAcceptance),
            rejected_determinant: rejected(Cause::Determinant),
            rejected_edge: rejected(Cause::Edge),
            rejected_interval: rejected(Cause::Interval),
            rejected_non_finite: rejected(Cause::NonFinite),
            rejected_culled: rejected(Cause::Culled),
            rejected_order: rejected(Cause::Order),
            rejected_unexplained: rejected(Cause::Unexplained),
            rejected_unnamed: rejected(Cause::Unnamed),
            rejected_box: rejected(Cause::Box),
            false_rejection_rate: tally.loss().map(Share::rate),
            rate_low: tally.loss().map(|loss| loss.interval()[0]),
            rate_high: tally.loss().map(|loss| loss.interval()[1]),
            t_error_median_ulps: tally.t_errors.quantile(0.5),
            t_error_p99_ulps: tally.t_errors.quantile(0.99),
            t_error_max_ulps: tally.t_errors.largest(),
            barycentric_error_median: tally.barycentric_errors.quantile(0.5),
            barycentric_error_p99: tally.barycentric_errors.quantile(0.99),
            barycentric_error_max: tally.barycentric_errors.largest(),
            faults: Some(tally.faults),
            sphere_faults: tally.sphere_faults,
            margin_max_ulps: tally.largest_margin.map(f64::from),
            coarse_hits: Some(tally.coarse_hits),
            wrong_barycentrics: Some(tally.with_cause(Cause::Barycentrics))
                .filter(|&wrong| wrong > 0 || tally.barycentric_errors.largest().is_some()),
            diagnosis: Vec::from_iter(suspects.map(|suspect| suspect.text)).join(" "),
            wrong_parity: tally.wrong_parity,
            duplicates: tally.are_counts.then(|| tally.with_cause(Cause::Duplicate)),
            self_hits: tally.self_hits,
            self_hit_rate: acne.map(Share::rate),
            self_hit_rate_low: acne.map(|share| share.interval()[0]),
            self_hit_rate_high: acne.map(|share| share.interval()[1]),
            leaks: tally.leaks,
            leak_rate: leaks.map(Share::rate),
            leak_rate_low: leaks.map(|share| share.interval()[0]),
            leak_rate_high: leaks.map(|share| share.interval()[1]),
            ..self
        }
    }
}

impl WorstRay {
    pub fn all_of(tally: &Tally, row: usize) -> Vec<Self> {
        let record = |&(ray, judgement): &(u64, Judgement)| Self {
            row,
            ray,
            verdict: judgement.verdict.into(),
            cause: judgement.cause.map(Into::into),
            t_error_ulps: judgement.t_error_ulps.map(f64::from),
            severity: judgement.severity().map(Into::into),
            margin_ulps: judgement.margin_ulps.map(f64::from),
            self_hit: tally.self_hits.map(|_| judgement.spawn.self_hit.into()),
            leak: tally.leaks.map(|_| judgement.spawn.leak.into()),
        };
        tally.worst.iter().map(record).collect()
    }
}
