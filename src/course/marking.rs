//! A submission's mark, with what it has lost and why.

use itertools::Itertools;

use super::checks::FRONT_FACES;
use super::diagnosis::{Diagnosed, Insight, Sighting};
use super::paper::{Answered, Paper};
use super::reply::Reply;
use super::rubric::Rubric;
use super::slips::{Mistake, mistake};
use super::submission::{Form, NoAnswer, Replies, Trouble};
use super::symptoms::Sitting;
use crate::base::words::vocabulary;

/// Any attempt that runs gets this much, which a blank does not.
const FOR_TRYING: u8 = 10;
/// The most for a submission that is [`Insight::Obscured`], so that a further bug cannot raise a mark by hiding others.
pub const IF_OBSCURED: u8 = 50;

vocabulary! {
    /// How a submission fared in one check.
    Standing as "standing" {
        /// It found nothing wrong.
        Passed = "passed",
        /// Its weight is lost.
        Failed = "failed",
        /// It fails through a bug that another check has charged for.
        Excused = "excused",
    }
}

pub struct MarkedCheck {
    pub sighting: Sighting,
    /// None if it had nothing to look at.
    pub standing: Option<Standing>,
    /// Its share of 100.
    pub points: f64,
}

pub struct Marking {
    /// None where the fault is not the student's.
    pub mark: Option<u8>,
    /// Each once, from the plainest on.
    pub mistakes: Vec<Mistake>,
    pub insight: Insight,
    /// Empty if it did not run.
    pub checks: Vec<MarkedCheck>,
}

impl From<NoAnswer> for Marking {
    fn from(
        NoAnswer {
            trouble, reason, ..
        }: NoAnswer,
    ) -> Self {
        Self {
            mark: (trouble != Trouble::NotMarked).then_some(0),
            mistakes: vec![mistake(trouble.word(), FRONT_FACES, reason)],
            insight: Insight::Nothing,
            checks: Vec::new(),
        }
    }
}

/// The exam, and what each part of it is worth.
pub struct Exam {
    pub papers: Vec<Paper>,
    pub rubric: Rubric,
}

impl Exam {
    /// `ask` gets each paper in turn, unless the first has no answer.
    pub fn mark(
        &self,
        form: Form,
        is_attempt: bool,
        mut ask: impl FnMut(&Paper) -> Replies,
    ) -> Marking {
        let mut sitting = Sitting {
            form,
            answered: Vec::new(),
            unanswered: Vec::new(),
        };
        for paper in &self.papers {
            match ask(paper).and_then(|replies| judged(paper, replies)) {
                Ok(answered) => sitting.answered.push(answered),
                Err(failure)
                    if sitting.answered.is_empty() || failure.trouble == Trouble::NotMarked =>
                {
                    return failure.into();
                }
                Err(failure) => sitting.unanswered.push((paper, failure)),
            }
        }
        let mut diagnosed = sitting.diagnose();
        if diagnosed.insight == Insight::Nothing {
            diagnosed = as_if_reported(sitting).unwrap_or(diagnosed);
        }
        self.add_up(diagnosed, is_attempt)
    }

    fn add_up(&self, Diagnosed { sightings, insight }: Diagnosed, is_attempt: bool) -> Marking {
        let weight = |sighting: &Sighting| self.rubric.weight(sighting.check.name);
        let Some(first_counted) = sightings.iter().position(|one| weight(one) > 0.0) else {
            return Trouble::NotMarked
                .because("No check of the rubric applies to it.")
                .into();
        };
        let total: f64 = sightings.iter().map(weight).sum();
        let is_own = |one: &&Sighting| {
            one.mistake
                .as_ref()
                .is_some_and(|found| found.check == one.check.name)
        };
        let own = sightings.iter().filter(is_own);
        let mut charged = Vec::from_iter(own.map(|one| one.check.name));
        // No rubric can make it free to fail the plain rays, since the other checks rest on those.
        if sightings[0]
            .mistake
            .as_ref()
            .is_some_and(|found| self.rubric.weight(found.check) == 0.0)
        {
            charged.push(sightings[first_counted].check.name);
        }
        let all = sightings.iter().filter(is_own).chain(&sightings);
        let mistakes = Vec::from_iter(
            all.filter_map(|one| one.mistake.clone())
                .unique_by(|found| found.name),
        );

        let checks = Vec::from_iter(sightings.into_iter().map(|sighting| MarkedCheck {
            standing: match &sighting.mistake {
                _ if charged.contains(&sighting.check.name) => Some(Standing::Failed),
                Some(_) => Some(Standing::Excused),
                None => (sighting.looked_at > 0).then_some(Standing::Passed),
            },
            points: 100.0 * weight(&sighting) / total,
            sighting,
        }));
        let failed = checks
            .iter()
            .filter(|one| one.standing == Some(Standing::Failed));
        let lost: f64 = failed.map(|one| one.points).sum();
        let left = match lost {
            0.0 => 100,
            _ => ((100.0 - lost).round() as u8).clamp(FOR_TRYING, 99),
        };
        let mark = match insight {
            Insight::Clear => left,
            Insight::Obscured => left.min(IF_OBSCURED),
            Insight::Nothing if is_attempt => FOR_TRYING,
            Insight::Nothing => 0,
        };
        Marking {
            mark: Some(mark),
            mistakes,
            insight,
            checks,
        }
    }
}

fn judged(paper: &Paper, replies: Vec<Reply>) -> Result<Answered<'_>, NoAnswer> {
    Answered::new(paper, replies)
        .map_err(|cause| Trouble::Crashes.because(format!("Its answers cannot be judged: {cause}")))
}

/// For a test that works, but for the last step of reporting its hits.
fn as_if_reported(mut sitting: Sitting) -> Option<Diagnosed> {
    for one in &mut sitting.answered {
        *one = judged(
            one.paper,
            one.replies.iter().map(|reply| reply.reported()).collect(),
        )
        .ok()?;
    }
    let mut diagnosed =
        Some(sitting.diagnose()).filter(|diagnosed| diagnosed.insight == Insight::Clear)?;
    let text = "It finds each hit and fills in its record, but the caller is told of a miss. Look at how the caller tells the two apart.";
    let plain = &mut diagnosed.sightings[0];
    plain.mistake = Some(mistake("hit-not-reported", FRONT_FACES, text));
    plain.faults = plain.looked_at;
    Some(diagnosed)
}
