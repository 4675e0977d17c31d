//! Gives each check that a submission fails to one mistake.

use super::case::Case;
use super::checks::{
    COPLANAR, COURSE_CHECKS, CourseCheck, DEGENERATE, EXACT_EDGES, FRONT_FACES, LooksAt, MISSES,
    STRIDE,
};
use super::fields::{Field, TrueRecord};
use super::paper::{Answered, Paper};
use super::replay::Shown;
use super::reply::Reply;
use super::slips::{Mistake, mistake, slips_of};
use super::submission::{Form, NoAnswer};

/// A test that hits plain rays less often than this, beyond how often it hits rays that miss, is no test yet.
const LEAST_SKILL: f64 = 0.2;
/// The name of a bug whose cause has not been shown.
pub const UNKNOWN: &str = "unknown";
const PARALLEL_PAPERS: [&str; 2] = [COPLANAR, DEGENERATE];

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
    fn of_nothing(check: &'static CourseCheck) -> Self {
        Self {
            check,
            looked_at: 0,
            faults: 0,
            mistake: None,
            example: None,
        }
    }
}

/// A submission's answers to the whole exam. It has answered the first paper.
pub struct Sitting<'a> {
    pub form: Form,
    pub answered: Vec<Answered<'a>>,
    pub unanswered: Vec<(&'a Paper, NoAnswer)>,
}

/// A sighting for each check that applies.
pub struct Diagnosed {
    pub sightings: Vec<Sighting>,
    /// Whether it tells hits from misses, or would but for slips that were shown.
    pub works: bool,
}

impl Sitting<'_> {
    fn paper(&self, name: &str) -> Option<&Answered<'_>> {
        self.answered.iter().find(|one| one.paper.name == name)
    }

    fn hits(&self) -> impl Iterator<Item = &Reply> {
        self.answered
            .iter()
            .flat_map(|one| &one.replies)
            .filter(|reply| reply.found())
    }

    pub fn diagnose(&self) -> Diagnosed {
        // What the model does with a determinant of 0, or exactly on an edge, depends on rounding.
        let is_replayed = |one: &&Answered| {
            !PARALLEL_PAPERS.contains(&one.paper.name) && one.paper.name != EXACT_EDGES
        };
        let slips = slips_of(self.form);
        let shown = Shown::among(
            &slips,
            &Vec::from_iter(self.answered.iter().filter(is_replayed)),
        );
        let hit_share = |name| self.paper(name).map_or(0.0, Answered::hit_share);
        let is_explained = [FRONT_FACES, MISSES].map(|name| {
            self.paper(name)
                .and_then(|one| shown.behind(one.paper))
                .is_some()
        });
        let works = is_explained.contains(&true)
            || hit_share(FRONT_FACES) - hit_share(MISSES) >= LEAST_SKILL;

        let mut sightings: Vec<Sighting> = Vec::new();
        for check in COURSE_CHECKS
            .iter()
            .filter(|check| check.applies_to(self.form))
        {
            let sighting = match check.looks_at {
                _ if !works && check.name == FRONT_FACES => self.of_no_test(check),
                _ if !works => Sighting::of_nothing(check),
                LooksAt::Rays(..) => self.of_rays(check, &shown, &sightings),
                LooksAt::Buffers => Self::of_buffers(check, &shown, &sightings[0]),
                LooksAt::Field(field) => self.of_field(check, field, &sightings),
            };
            sightings.push(sighting);
        }
        Diagnosed { sightings, works }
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
        Sighting {
            check,
            looked_at: answered.replies.len(),
            faults: faults.len(),
            example: faults
                .first()
                .map(|&at| Case::new(answered.paper, at, answered.replies[at], self.form)),
            mistake,
        }
    }

    fn of_no_test(&self, check: &'static CourseCheck) -> Sighting {
        let plain = &self.answered[0];
        let (name, text) = if plain.has_nan() {
            (
                "not-a-number",
                "Its t is not a number, even for a plain ray. Look for a value that was never set, or for arithmetic that does not work on vectors.",
            )
        } else if self.hits().next().is_none() {
            (
                "never-hits",
                "It never reports a hit. Follow a plain ray through it by hand, and see which step rejects it, or whether the hit is returned.",
            )
        } else {
            (
                "cannot-tell-hits",
                "It does not yet tell hits from misses, and the cause is not known. Follow a plain ray through it by hand.",
            )
        };
        // One that hits everything may have its faults only in the other paper.
        let shows_it = self
            .answered
            .iter()
            .find(|one| !one.faults.is_empty())
            .unwrap_or(plain);
        self.of_faults(check, shows_it, Some(mistake(name, check.name, text)))
    }

    fn of_rays(
        &self,
        check: &'static CourseCheck,
        shown: &Shown,
        earlier: &[Sighting],
    ) -> Sighting {
        // Faults that nothing explains are taken for one bug, since nothing shows that they are more.
        let as_earlier = |name: &str| {
            earlier
                .iter()
                .filter_map(|one| one.mistake.clone())
                .find(|one| one.name == name)
        };
        let is_parallel = PARALLEL_PAPERS.contains(&check.name);
        let no_parallel_test = |what: &str| {
            let text = format!(
                "It goes wrong where the determinant is 0, as for a ray that is parallel to the triangle. {what}"
            );
            let own = mistake("no-parallel-test", check.name, text);
            as_earlier(own.name).unwrap_or(own)
        };
        let Some(answered) = self.paper(check.name) else {
            let failure = self
                .unanswered
                .iter()
                .find(|(paper, _)| paper.name == check.name);
            let mistake = failure.map(
                |(
                    _,
                    NoAnswer {
                        trouble, reason, ..
                    },
                )| {
                    let own = mistake(
                        trouble.word(),
                        check.name,
                        format!("{}: {reason}", check.about),
                    );
                    let fails_only_there = self
                        .unanswered
                        .iter()
                        .all(|(paper, _)| PARALLEL_PAPERS.contains(&paper.name));
                    match fails_only_there {
                        true => no_parallel_test(reason),
                        false => as_earlier(own.name).unwrap_or(own),
                    }
                },
            );
            return Sighting {
                mistake,
                ..Sighting::of_nothing(check)
            };
        };
        let own = shown.mistakes().find(|one| one.check == check.name);
        let behind = || own.or_else(|| shown.behind(answered.paper)).cloned();
        let mistake = match answered.faults.first() {
            None => own.cloned(),
            Some(_) if check.name == EXACT_EDGES => shown.open_edges(answered).or_else(behind),
            Some(_) if is_parallel && answered.has_nan() => Some(no_parallel_test(
                "It then reports a hit whose t is not a number, since every comparison with such a value is false.",
            )),
            Some(&at) => behind()
                .or_else(|| as_earlier(UNKNOWN))
                .or_else(|| Some(unknown(check, answered, at))),
        };
        self.of_faults(check, answered, mistake)
    }

    /// The plain rays show whether the buffers are read rightly, unless they fail for a cause that is not known.
    fn of_buffers(check: &'static CourseCheck, shown: &Shown, plain: &Sighting) -> Sighting {
        let mistake = shown.mistakes().find(|one| one.check == STRIDE).cloned();
        if plain
            .mistake
            .as_ref()
            .is_some_and(|one| one.name == UNKNOWN)
        {
            return Sighting::of_nothing(check);
        }
        Sighting {
            check,
            looked_at: plain.looked_at,
            faults: if mistake.is_some() { plain.faults } else { 0 },
            example: mistake.as_ref().and(plain.example.clone()),
            mistake,
        }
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
        // A bug in the formula or in the buffers may well spoil the record too. Only the second reaches the material.
        let may_spoil = |one: &Mistake| {
            one.check == STRIDE || (one.check == FRONT_FACES && field != Field::Material)
        };
        let in_plain_rays = earlier[0].mistake.clone().filter(may_spoil);
        let mistake = if !self.hits().any(|reply| field.is_given(reply)) {
            Some(field.lacking(check.name))
        } else {
            wrong
                .first()
                .map(|_| in_plain_rays.unwrap_or_else(|| field.mistake(check.name, &hits)))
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

/// Says only what is seen of the fault at this `place`.
fn unknown(check: &'static CourseCheck, answered: &Answered, place: usize) -> Mistake {
    let seen = match (
        answered.paper.chunk.true_hits[place],
        answered.replies[place].found(),
    ) {
        (Some(_), false) => "loses hits",
        (None, _) => "reports hits where there are none",
        (Some(_), true) => "reports a wrong t or a wrong triangle",
    };
    let text = format!(
        "It {seen} in the check {}. None of the usual slips gives these answers, so the cause is not known. Follow a failed ray through it by hand.",
        check.name
    );
    mistake(UNKNOWN, check.name, text)
}
