//! The story of a count: each primitive that the ray touches, and what became of it.

use super::{Author, Explanation, TestedPair};
use crate::base::numbers::{counted, digits};
use crate::base::words::{Cause, Verdict};
use crate::commands::text_table::aligned;
use crate::judge::count::CountedRay;
use crate::present::names::where_lost;

/// A ray through the hub of a fan touches more primitives than anyone would read.
pub const MOST_TOUCHED: usize = 24;

impl Explanation<'_> {
    fn counted(&self) -> CountedRay<'_> {
        CountedRay::new(self.truth, self.wide_ray, self.settings.cull)
    }

    /// The tracer's count and the true one, for the overview.
    pub(super) fn counts(&self) -> [String; 2] {
        let right = self.counted().right_counts();
        let mut truth = counted(right[right.len() - 1].into(), "crossing");
        if let [others @ .., _] = &right[..]
            && !others.is_empty()
        {
            let others = Vec::from_iter(others.iter().map(u32::to_string)).join(", ");
            truth = format!("{others} or {truth}, since the ray exactly touches a rim or an end");
        }
        [
            counted(self.hit.count().unwrap_or_default().into(), "crossing"),
            truth,
        ]
    }

    pub(super) fn touched_table(&self) -> Option<String> {
        let ray = self.counted();
        let is_tested = self.author != Author::OtherTracer;
        let row = |pair: &TestedPair| {
            let own = ray
                .passages
                .iter()
                .filter(|passage| passage.primitive == pair.number);
            let own = Vec::from_iter(own);
            let truly = match own[..] {
                [] => "just misses it",
                [one] if one.is_on_edge() => "meets its edge or vertex exactly",
                [one] if one.copies > 1 => "crosses it, and the triangles that equal it",
                [_] => "crosses it",
                [one, other] if one.at.t == other.at.t => {
                    "touches it, which counts twice or not at all"
                }
                _ => "crosses it twice",
            };
            let t = own
                .first()
                .map(|one| one.at.t)
                .or(pair.exact.map(|at| at.t));
            let tested = match pair.computed.cause {
                None => "accepted".into(),
                Some(cause) => format!("rejected by {cause}"),
            };
            let cells = [
                pair.name.clone(),
                t.map_or("-".into(), digits),
                truly.into(),
                tested,
            ];
            cells[..3 + usize::from(is_tested)].to_vec()
        };
        let header = ["", "true t", "the ray", "tested alone"].map(String::from);
        let mut table = vec![header[..3 + usize::from(is_tested)].to_vec()];
        let mut pairs = Vec::from_iter(&self.touched);
        pairs.sort_by(|a, b| a.true_t().total_cmp(&b.true_t()));
        table.extend(pairs.into_iter().map(row));
        let all = ray.touched().len();
        let heading = match all {
            0 => return None,
            1..=MOST_TOUCHED => "What the ray touches".into(),
            _ => format!("{MOST_TOUCHED} of the {all} primitives that the ray touches"),
        };
        Some(format!("{heading}\n{}", aligned(&table)))
    }

    /// What is wrong with a count, if anything is, in sentences.
    pub(super) fn miscount(&self) -> Option<String> {
        let what = match (self.judgement.verdict, self.judgement.cause) {
            (Verdict::FalseAcceptance, Some(Cause::Duplicate)) if self.hit.repeats_a_place() => {
                "one primitive is listed twice. In a tree it may lie in two leaves.".into()
            }
            (Verdict::FalseAcceptance, Some(Cause::Duplicate)) => {
                "one place was counted more than once. Each triangle that shares an edge or a vertex may accept a \
                 ray through it. That does no harm to a closest hit, but a count needs a rule that gives the place \
                 to only one of them. --kernel exact has such a rule.".into()
            }
            (Verdict::FalseAcceptance, _) => "the count is too high.".into(),
            (Verdict::FalseRejection, Some(cause)) if cause != Cause::Unnamed => {
                format!("the count is too low, because a crossing was lost {}.", where_lost(cause))
            }
            (Verdict::FalseRejection, _) => "the count is too low.".to_owned(),
            _ => return None,
        };
        let is_on_wrong_side = self.judgement.has_wrong_parity && self.tells_sides;
        let side = "\nIts parity is wrong too, so a point-in-mesh test would put the origin on the wrong side.";
        Some(format!(
            "What went wrong: {what}{}",
            if is_on_wrong_side { side } else { "" }
        ))
    }
}
