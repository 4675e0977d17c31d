//! Runs the checks one at a time.

use std::collections::HashSet;

use super::battery::{BARYCENTRICS, BATTERY, BatteryCheck, check_named};
use super::blame::{Blame, blame};
use super::bugs::Faults;
use super::outcome::{CheckStatus, Grade, GradedCheck};
use super::reproducer::Reproducer;
use super::symptom::Symptom;
use crate::base::numbers::precise;
use crate::base::words::Severity;
use crate::base::{Error, Result};
use crate::judge::clues::Clue;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::interface::{Settings, Tracer, answerer, prepare_checked};
use crate::tracer::pass::JudgedChunk;

/// A grade under way. As an iterator it runs one check at each step, for a caller that shows progress.
///
/// ```
/// use raygauge::{CpuTracer, Grader, Settings};
///
/// let mut settings = Settings::default();
/// settings.kernel = "watertight".parse()?;
/// let mut tracer = CpuTracer::default();
/// for check in Grader::new(&mut tracer, &settings).take(3) {
///     assert!(check?.passed);
/// }
/// # Ok::<(), raygauge::Error>(())
/// ```
#[must_use]
pub struct Grader<'a> {
    tracer: &'a mut dyn Tracer,
    settings: Settings,
    all_faults: bool,
    /// Whether a check has ended in an error.
    has_failed: bool,
    /// The bugs that earlier checks named.
    known: Vec<Blame>,
    /// Whether `barycentrics` passed. Weights that fail it would spoil every later check as well.
    has_sound_weights: bool,
    /// The checks that have run.
    grade: Grade,
    waived: Vec<&'static str>,
    /// The checks to run, in the battery's order.
    chosen: Vec<&'static BatteryCheck>,
}

impl<'a> Grader<'a> {
    /// Each check chooses its own query and culling, and takes the rest of `settings`.
    pub fn new(tracer: &'a mut dyn Tracer, settings: &Settings) -> Self {
        let mut subject = answerer(tracer, settings);
        if tracer.is_exhaustive() && settings.kernel.uses_epsilon() {
            subject += &format!(", at epsilon {}", precise(settings.epsilon.into()));
        }
        Self {
            tracer,
            settings: settings.clone(),
            all_faults: false,
            has_failed: false,
            known: Vec::new(),
            has_sound_weights: false,
            grade: Grade {
                subject,
                checks: Vec::new(),
            },
            waived: Vec::new(),
            chosen: BATTERY.iter().collect(),
        }
    }

    /// Whether a reproducer holds every ray with a fault, instead of one.
    pub fn all_faults(self, all_faults: bool) -> Self {
        Self { all_faults, ..self }
    }

    /// As [`Grade::waive`], but before the checks run.
    pub fn waive(mut self, checks: &[&str]) -> Result<Self> {
        for name in checks {
            self.waived.push(check_named(name)?.name);
        }
        Ok(self)
    }

    /// Runs only these checks. An empty list leaves them all.
    pub fn only(mut self, checks: &[&str]) -> Result<Self> {
        let names = checks.iter().map(|name| Ok(check_named(name)?.name));
        let names = names.collect::<Result<Vec<_>>>()?;
        self.chosen
            .retain(|check| names.is_empty() || names.contains(&check.name));
        Ok(self)
    }

    /// How many checks the grade will have.
    pub fn check_count(&self) -> usize {
        self.chosen.len()
    }

    /// Who is graded, as in "lesson on cpu, at epsilon 1e-7".
    pub fn subject(&self) -> &str {
        &self.grade.subject
    }

    /// Runs the checks that are left, and gives the grade of all.
    pub fn finish(mut self) -> Result<Grade> {
        // A check that ended in an error is tried again, so that no grade lacks one.
        self.has_failed = false;
        self.try_for_each(|check| check.map(drop))?;
        Ok(self.grade)
    }

    /// A tracer that cannot answer even the first check has no grade, so there that is an error.
    fn attempt(&mut self, check: &BatteryCheck) -> Result<GradedCheck> {
        let is_first = self.grade.checks.is_empty();
        self.settings.query = check.query;
        self.settings.cull = check.cull;
        let truth = Truth::new(&(check.scene)()?);
        let earlier = &self.grade.checks;
        let has_passed = |name: &str| earlier.iter().any(|one| one.name == name && one.passed);
        let rays = check.rays(&truth, has_passed)?;
        let chunk = RayChunk::new(&truth, rays, check.query, check.cull);
        let (status, reason) = match self.judge(check, &chunk) {
            Err(Error::Unsupported(reason)) if !is_first => (CheckStatus::Unsupported, reason),
            Err(Error::Failed(reason)) if !is_first => (CheckStatus::Failed, reason),
            outcome => return outcome,
        };
        Ok(GradedCheck {
            status,
            reason: Some(reason),
            reproducer: (status == CheckStatus::Failed).then(|| Reproducer::unanswered(&chunk)),
            ..GradedCheck::default()
        })
    }

    fn judge(&mut self, check: &BatteryCheck, chunk: &RayChunk) -> Result<GradedCheck> {
        let settings = &self.settings;
        prepare_checked(self.tracer, chunk.truth.scene())?;
        let judged = JudgedChunk::trace(chunk, self.tracer, settings)?;
        let is_of_weights = check.name == BARYCENTRICS;
        let judges_weights = is_of_weights || self.has_sound_weights;
        let has_hits = judged.hits.iter().any(|hit| hit.found());
        if is_of_weights && has_hits && judged.detail != Detail::Weights {
            return Err(Error::Unsupported("it gives no u and v".into()));
        }

        let with_severity = |severity: Severity| {
            let each = judged.judgements.iter().enumerate();
            let counted = each.filter(move |(_, judgement)| {
                judgement.severity() == Some(severity)
                    && (judges_weights || !judgement.clues.has(Clue::Barycentrics))
            });
            Vec::from_iter(counted.map(|(place, _)| place))
        };
        let places = with_severity(Severity::Fault);
        let rays = chunk.rays.len();
        let true_hits = chunk.true_hits.iter().flatten().count();
        let graded = GradedCheck {
            ray_count: Some(rays as u64),
            true_hits: Some(true_hits as u64),
            faults: Some(places.len() as u64),
            fault_rate: Some(places.len() as f64 / rays as f64),
            rounding: Some(with_severity(Severity::Rounding).len() as u64),
            ..GradedCheck::default()
        };
        let Some(&first) = places.first() else {
            self.has_sound_weights |= is_of_weights;
            return Ok(graded);
        };

        let symptoms = Vec::from_iter(places.iter().map(|&at| Symptom::of(&judged, at, settings)));
        let found: HashSet<u32> = judged.hits.iter().map(|hit| hit.primitive).collect();
        let mut lost = symptoms.iter().filter_map(|fault| fault.true_hit);
        let faults = Faults {
            symptoms: &symptoms,
            true_hits,
            are_of_kernel: self.tracer.is_exhaustive(),
            finds_lost_triangles: lost.any(|hit| found.contains(&hit.primitive)),
        };
        let (blame, example) = blame(check, &faults, rays, &self.known);
        self.known.push(blame);
        let example = example.map_or(first, |fault| fault.index);
        Ok(GradedCheck {
            status: CheckStatus::Faults,
            bug: Some(blame.bug.name),
            likely_bug: Some(blame.text(check.name, faults.are_of_kernel)),
            reproducer: Some(match self.all_faults {
                true => Reproducer::of_rays(&judged, &places),
                false => Reproducer::smallest(&judged, example, self.tracer, settings),
            }),
            ..graded
        })
    }
}

/// An error is the last item.
impl Iterator for Grader<'_> {
    type Item = Result<GradedCheck>;

    fn next(&mut self) -> Option<Self::Item> {
        let check = *self
            .chosen
            .get(self.grade.checks.len())
            .filter(|_| !self.has_failed)?;
        let outcome = self.attempt(check);
        self.has_failed = outcome.is_err();
        Some(outcome.map(|graded| {
            let graded = GradedCheck {
                name: check.name,
                about: check.about,
                passed: graded.status == CheckStatus::Passed,
                waived: self.waived.contains(&check.name),
                ..graded
            };

            self.grade.checks.push(graded.clone());
            graded
        }))
    }
}
