//! Gives each check that a submission fails to one mistake.

use super::case::Case;
use super::checks::{COURSE_CHECKS, CourseCheck, EXACT_EDGES, FRONT_FACES, LooksAt, STRIDE};
use super::fields::{Field, POSITION_IS_NORMAL, TrueRecord};
use super::paper::Answered;
use super::replay::Shown;
use super::slips::{Mistake, slips_of};
use super::symptoms::{PARALLEL_PAPERS, Sitting, UNKNOWN};

/// What one check saw.
pub struct Sighting {
    pub check: &'static CourseCheck,
    /// How many answers it looked at, and how many of those were wrong. It may have had none to look at.
    pub looked_at: usize,
    pub faults: usize,
    pub mistake: Option<Mistake>,
    pub example: Option<Case>,
}

impl Sighting {
    fn of_nothing(check: &'static CourseCheck, mistake: Option<Mistake>) -> Self {
        Self {
            check,
            looked_at: 0,
            faults: 0,
            mistake,
            example: None,
        }
    }
}

/// How much the checks can say of a submission.
#[derive(Clone, Copy, PartialEq)]
pub enum Insight {
    Clear,
    /// Most plain rays fail for a cause that is not known, which could hide any other bug.
    Obscured,
    /// It does not run, or is no test yet.
    Nothing,
}

/// A sighting for each check that applies.
pub struct Diagnosed {
    pub sightings: Vec<Sighting>,
    pub insight: Insight,
}

fn has_accepted_nan(one: &Answered) -> bool {
    PARALLEL_PAPERS.contains(&one.paper.name) && one.has_nan()
}

impl Sitting<'_> {
    pub fn diagnose(&self) -> Diagnosed {
        // What the model does with a determinant of 0, or exactly on an edge, depends on rounding.
        let judged = self
            .answered
            .iter()
            .filter(|one| one.paper.name != EXACT_EDGES);
        let replayed = judged
            .clone()
            .filter(|one| !PARALLEL_PAPERS.contains(&one.paper.name));
        let slips = slips_of(self.form);
        let shown = Shown::among(&slips, &Vec::from_iter(replayed));
        let faulty = judged.filter(|one| {
            !one.faults.is_empty() && !has_accepted_nan(one) && shown.behind(one.paper).is_none()
        });
        let plain = &self.answered[0];
        // A slip that breaks the whole test may have a variant which the model lacks.
        let basic = shown
            .mistakes()
            .find(|found| [FRONT_FACES, STRIDE].contains(&found.check));
        let unexplained = basic
            .cloned()
            .or_else(|| self.unexplained(&Vec::from_iter(faulty)));

        let insight = match shown.behind(plain.paper) {
            Some(_) => Insight::Clear,
            None if !self.shows_skill() => Insight::Nothing,
            None if plain.share(plain.faults.len()) > 0.5
                && unexplained
                    .as_ref()
                    .is_some_and(|found| found.name == UNKNOWN) =>
            {
                Insight::Obscured
            }
            None => Insight::Clear,
        };
        let mut sightings: Vec<Sighting> = Vec::new();
        for check in COURSE_CHECKS
            .iter()
            .filter(|check| check.applies_to(self.form))
        {
            let sighting = match check.looks_at {
                _ if insight == Insight::Nothing => self.of_no_test(check),
                LooksAt::Rays(..) => self.of_rays(check, &shown, &unexplained),
                LooksAt::Buffers if insight == Insight::Obscured => {
                    Sighting::of_nothing(check, None)
                }
                // The plain rays show whether the buffers are read rightly.
                LooksAt::Buffers => self.of_faults(
                    check,
                    plain,
                    shown
                        .mistakes()
                        .find(|found| found.check == STRIDE)
                        .cloned(),
                ),
                LooksAt::Field(field) => self.of_field(check, field, &sightings),
            };
            sightings.push(sighting);
        }
        Diagnosed { sightings, insight }
    }

    fn of_faults(
        &self,
        check: &'static CourseCheck,
        answered: &Answered,
        mistake: Option<Mistake>,
    ) -> Sighting {
        let faults = if mistake.is_some() {
            &answered.faults[..]
        } else {
            &[]
        };
        let case = |&at: &usize| Case::new(answered.paper, at, answered.replies[at], self.form);
        Sighting {
            check,
            looked_at: answered.replies.len(),
            faults: faults.len(),
            example: faults.first().map(case),
            mistake,
        }
    }

    fn of_no_test(&self, check: &'static CourseCheck) -> Sighting {
        match check.name {
            FRONT_FACES => self.of_faults(check, &self.answered[0], Some(self.no_test())),
            _ => Sighting::of_nothing(check, None),
        }
    }

    fn of_rays(
        &self,
        check: &'static CourseCheck,
        shown: &Shown,
        unexplained: &Option<Mistake>,
    ) -> Sighting {
        let Some(answered) = self.paper(check.name) else {
            return Sighting::of_nothing(check, self.failure());
        };
        let own = shown.mistakes().find(|found| found.check == check.name);
        let behind = || own.or_else(|| shown.behind(answered.paper)).cloned();
        let mistake = match check.name {
            _ if answered.faults.is_empty() => own.cloned(),
            EXACT_EDGES => shown.open_edges(answered).or_else(behind),
            _ if has_accepted_nan(answered) => Some(self.accepted_nan()),
            _ => behind().or_else(|| unexplained.clone()),
        };
        self.of_faults(check, answered, mistake)
    }

    fn of_field(
        &self,
        check: &'static CourseCheck,
        field: Field,
        earlier: &[Sighting],
    ) -> Sighting {
        let mut records = Vec::new();
        for one in &self.answered {
            let truths = (0..one.replies.len())
                .filter_map(|at| Some((one, at, TrueRecord::of(one.paper, at)?)));
            records.extend(truths.filter(|(_, at, truth)| truth.is_of(&one.replies[*at])));
        }
        let hits = Vec::from_iter(
            records
                .iter()
                .map(|(one, at, truth)| (&one.replies[*at], truth)),
        );
        let wrong = Vec::from_iter(
            records
                .iter()
                .filter(|(one, at, truth)| !field.is_right(&one.replies[*at], truth)),
        );
        // A bug in the formula or in the buffers may well spoil the record too. The first cannot reach the material.
        let may_spoil = |found: &Mistake| match found.check {
            FRONT_FACES => field != Field::Material || found.name == UNKNOWN,
            STRIDE => true,
            _ => field == Field::Normal && found.name == POSITION_IS_NORMAL,
        };
        let spoiler = earlier
            .iter()
            .filter_map(|one| one.mistake.clone())
            .find(may_spoil);
        let mistake = match self.hits().any(|reply| field.is_given(reply)) {
            true => wrong
                .first()
                .map(|_| spoiler.unwrap_or_else(|| field.mistake(check.name, &hits))),
            false => Some(field.lacking(check.name)),
        };
        Sighting {
            check,
            looked_at: records.len(),
            faults: wrong.len(),
            example: wrong
                .first()
                .map(|(one, at, _)| Case::new(one.paper, *at, one.replies[*at], self.form)),
            mistake,
        }
    }
}
