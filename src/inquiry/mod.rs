//! Finds out why a tracer lost hits. It names a cause only where a replay or a retrial has shown it.

pub mod diagnosis;
mod flaws;
mod judging;
mod replay;
mod retrial;
mod retry;
mod shot;

use std::sync::Arc;

pub use self::flaws::NOT_WATERTIGHT;
use self::flaws::{FLAWS, Flaw};
use self::replay::{LEAST_PREDICTED, LEAST_SHOTS, Match, Record};
pub use self::retrial::Witness;
use self::retry::{Retried, retry};
pub use self::shot::Shot;
use crate::base::words::Cause;
use crate::judge::suspects::Part;
use crate::tracer::pass::JudgedChunk;

/// More hits than this, lost or found, add time but no certainty.
const MOST_SHOTS: usize = 8192;

/// What has been shown about some lost hits.
#[derive(Clone, Default)]
pub struct Conclusion {
    pub part: Option<Part>,
    /// The name of the cause, if it is known more closely than by its part.
    pub name: Option<&'static str>,
    /// What was shown and how, in sentences. It may be empty.
    pub evidence: String,
    /// Whether the hits were lost again with no other triangles in the scene.
    pub shows_alone: bool,
    /// Whether they are at seams, and the rays beside those are spared.
    pub is_of_seams: bool,
    /// The flaw that predicts them, if that is how the cause was shown.
    flaw: Option<Match>,
}

impl Conclusion {
    pub fn of(part: Option<Part>, evidence: impl Into<String>) -> Self {
        Self {
            part,
            evidence: evidence.into(),
            ..Self::default()
        }
    }

    pub fn is_replayed(&self) -> bool {
        self.flaw.is_some()
    }

    /// Whether its flaw would lose these hits too.
    pub fn predicts(&self, shots: &[Shot]) -> bool {
        let least = (LEAST_PREDICTED * shots.len() as f64).max(1.0);
        self.flaw
            .is_some_and(|flaw| flaw.count(shots) as f64 >= least)
    }
}

/// The hits that a tracer lost among some rays, and those that it found.
pub struct Inquiry {
    /// Those that were lost at seams, and the others, since these often have different causes. The
    /// larger group is first, and the other may be empty.
    pub groups: [Vec<Shot>; 2],
    found: Vec<Shot>,
}

impl Inquiry {
    /// It looks into the rays with the numbers in `lost`.
    pub fn new(judged: &JudgedChunk, lost: &[usize]) -> Self {
        let truth = Arc::new(judged.chunk.truth.clone());
        let lost = spread(lost, MOST_SHOTS).filter_map(|&index| Shot::lost(&truth, judged, index));
        let mut groups: [Vec<_>; 2] = lost.partition(|shot| !shot.is_at_seam()).into();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        Self {
            groups,
            found: Shot::all_found(&truth, judged),
        }
    }

    /// Why the `faults`, which are one of its groups, were lost. `found_before` holds hits that the
    /// same tracer found in other scenes. A `witness` is left with another scene than it had.
    pub fn conclude(
        &self,
        faults: &[Shot],
        found_before: &[Shot],
        witness: Option<&mut Witness>,
    ) -> Conclusion {
        if faults.is_empty() {
            return Conclusion::default();
        }
        let by_box = faults
            .iter()
            .filter(|shot| shot.judgement.cause == Some(Cause::Box));
        let is_exhaustive = witness
            .as_ref()
            .is_some_and(|witness| witness.tracer.is_exhaustive());
        let mut record = Record {
            faults,
            found: &self.found,
            found_before,
            // Without a witness, only the lack of other faults shows that.
            is_of_seams: self
                .groups
                .iter()
                .flatten()
                .filter(|shot| !shot.is_at_seam())
                .count()
                < LEAST_SHOTS.max(faults.len() / 10),
            has_witness: witness.is_some(),
            known_part: match 2 * by_box.count() > faults.len() {
                true => Some(Part::BoxTest),
                false => is_exhaustive.then_some(Part::TriangleTest),
            },
            ..Record::default()
        };
        // A tracer that fails in a retrial has shown nothing there.
        let retried = witness.and_then(|witness| retry(witness, &mut record).ok());
        let known_part = record.known_part;
        let may_be_it = |flaw: &&Flaw| {
            flaw.part
                .zip(known_part)
                .is_none_or(|(own, known)| own == known)
        };
        let conclusion = match retried.unwrap_or(Retried::Open(Conclusion::default())) {
            Retried::Settled(conclusion) => conclusion,
            Retried::Open(conclusion) => {
                record
                    .best(FLAWS.iter().filter(may_be_it))
                    .map_or(conclusion, |best| Conclusion {
                        part: best.flaw.part,
                        name: Some(best.flaw.name),
                        evidence: best.text(faults.len()),
                        flaw: Some(best),
                        ..Conclusion::default()
                    })
            }
        };
        Conclusion {
            part: known_part.or(conclusion.part),
            shows_alone: record.is_retried,
            is_of_seams: record.is_of_seams,
            ..conclusion
        }
    }
}

/// At most `most` of the items, evenly spread over them.
fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}
