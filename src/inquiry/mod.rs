//! Finds out why a tracer lost hits. It names a cause only where a replay or a retrial has shown it.

pub mod diagnosis;
mod flaws;
mod judging;
mod replay;
mod retrial;
mod shot;

use std::sync::Arc;

pub use self::flaws::NOT_WATERTIGHT;
use self::flaws::{FLAWS, Flaw, Prediction, SEAMS};
use self::replay::{LEAST_PREDICTED, LEAST_SHOTS, Match, Record};
use self::retrial::Retrial;
pub use self::retrial::Witness;
pub use self::shot::Shot;
use crate::base::Result;
use crate::base::numbers::counted;
use crate::base::words::Cause;
use crate::judge::suspects::Part;
use crate::tracer::pass::JudgedChunk;

/// Each retrial starts an outside program anew, so only a few faults get one.
const RETRIALS: usize = 3;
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
                        shows_alone: false,
                    })
            }
        };
        Conclusion {
            part: known_part.or(conclusion.part),
            shows_alone: record.is_retried,
            ..conclusion
        }
    }
}

enum Retried {
    /// The faults did not all show again, so no flaw of one test can be their cause.
    Settled(Conclusion),
    /// This stands unless a replay shows more.
    Open(Conclusion),
}

/// Asks about a few faults again, and adds the answers to the `record`.
fn retry(witness: &mut Witness, record: &mut Record) -> Result<Retried> {
    // Where a ray grazes a box at a seam, any part may have lost it, whatever a retrial says.
    let is_telling = |shot: &&Shot| {
        !shot.is_at_seam() || record.known_part.is_some() || shot.is_well_inside_boxes()
    };
    let telling = Vec::from_iter(record.faults.iter().filter(is_telling));
    let asked = Vec::from_iter(spread(&telling, RETRIALS).copied());
    let retrials = asked
        .iter()
        .map(|shot| witness.alone(shot))
        .collect::<Result<Vec<_>>>()?;
    let Some(first) = asked.first() else {
        return Ok(Retried::Open(Conclusion::default()));
    };
    let about = format!(
        "Asked again about {}, with the rest of the scene taken away, it",
        counted(asked.len() as u64, "lost hit")
    );
    if retrials.iter().all(|retrial| retrial.finds_it) {
        return match record.known_part {
            Some(_) => Ok(Retried::Settled(Conclusion::default())),
            None => blame_scene(witness, first, &about).map(Retried::Settled),
        };
    }
    if retrials.iter().any(|retrial| retrial.finds_it) {
        let text = format!("{about} finds only some.");
        return Ok(Retried::Settled(Conclusion::of(None, text)));
    }
    let is_crack = first.is_at_seam()
        && record.known_part != Some(Part::BoxTest)
        && retrials.iter().all(|retrial| retrial.finds_nudged_ray);
    record.is_retried = true;
    retrials.into_iter().for_each(|retrial| record.add(retrial));
    if record.all_found().count() < LEAST_SHOTS {
        record.found_alone.extend(witness.turned(first)?.found);
    }
    // A box test that lost the faults would also lose, in a tight box, the like rays that it found.
    for flaw in FLAWS {
        if let Prediction::InTightBox(loses) = flaw.prediction
            && asked.iter().all(|shot| loses(shot))
            && let Some(spared) = record
                .found
                .iter()
                .find(|shot| loses(shot) && !shot.is_at_seam())
        {
            record.found_alone.extend(witness.alone(spared)?.found);
        }
    }
    if !first.is_at_seam() && record.best(FLAWS.iter()).is_none() {
        let [found, lost] = witness.in_many_sizes(first).unwrap_or_default();
        record.found_alone.extend(found);
        record.lost_alone.extend(lost);
    }
    let boxes = match record.known_part {
        None => " They lie well inside their boxes.",
        Some(_) => "",
    };
    Ok(Retried::Open(match is_crack {
        false => Conclusion::of(None, format!("{about} still misses.")),
        true => Conclusion {
            name: Some(NOT_WATERTIGHT),
            ..Conclusion::of(
                Some(Part::TriangleTest),
                format!(
                    "{about} still misses, but hits when aimed a little to the side.{boxes} So the test is not watertight. {SEAMS}"
                ),
            )
        },
    }))
}

/// For a tracer that finds the hits when their triangles are alone, as `about` begins to say.
fn blame_scene(witness: &mut Witness, shot: &Shot, about: &str) -> Result<Conclusion> {
    let again = witness.in_scene(&shot.truth, shot)?;
    if again.finds_it {
        let text = "It finds a lost hit in the same scene when the ray is sent again among other rays. So an answer depends on the ray's place in its batch, or on chance.";
        return Ok(Conclusion {
            name: Some("unsteady"),
            ..Conclusion::of(None, text)
        });
    }
    // In another scene a tracer may round otherwise, which moves its cracks.
    if shot.is_at_seam() && again.finds_nudged_ray {
        return Ok(Conclusion::default());
    }
    // The boxes of the whole scene hold the ray's origin, which those of one triangle do not.
    if shot.starts_inside() && !witness.turned(shot)?.finds_ray_from_inside {
        let text = "It also loses a ray that starts inside the box of a lone triangle.";
        return Ok(Conclusion::of(None, text));
    }
    if let Some(flattened) = witness.without_instances(&shot.truth)
        && witness.in_scene(&flattened, shot)?.finds_it
    {
        return Ok(Conclusion::of(
            Some(Part::Instances),
            RIGHT_WITHOUT_INSTANCES,
        ));
    }
    Ok(Conclusion::of(Some(Part::Tree), format!("{about} hits.")))
}

pub const RIGHT_WITHOUT_INSTANCES: &str =
    "It is right when it gets the same triangles already placed.";

impl Record<'_> {
    fn add(&mut self, retrial: Retrial) {
        self.found_alone.extend(retrial.found);
        self.lost_alone.extend(retrial.lost);
        self.lost_alike.extend(retrial.lost_alike);
    }
}

/// At most `most` of the items, evenly spread over them.
fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}
