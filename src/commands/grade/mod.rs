//! `grade`: a fixed battery of checks that says what is wrong with a kernel or a tracer.

mod aims;
mod battery;
mod blame;
mod bugs;
mod evidence;
pub mod outcome;
mod scenes;
mod symptom;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;

use self::battery::{BARYCENTRICS, BATTERY, BatteryCheck};
use self::blame::{Blame, blame};
use self::bugs::Faults;
use self::evidence::Reproducer;
pub use self::evidence::withdraw;
use self::outcome::{CheckStatus, Grade, GradedCheck};
use self::symptom::Symptom;
use crate::base::words::{Severity, look_up, shell_command};
use crate::base::{Error, Result};
use crate::judge::clues::Clue;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::plan::axes::Configuration;
use crate::plan::axis::{AxisValue, Level};
use crate::tracer::open::OpenTracer;
use crate::workload::pass::JudgedChunk;

pub struct GradeOptions {
    /// Where the grade and its reproducers are saved.
    pub folder: PathBuf,
    /// The checks that may fail.
    pub waived: Vec<&'static str>,
    /// Whether a reproducer holds every ray with a fault, instead of one.
    pub all_faults: bool,
}

/// The check of this name.
pub fn check_named(name: &str) -> Result<&'static str> {
    look_up(
        "check",
        name.trim(),
        BATTERY.iter().map(|check| (check.name, check.name)),
    )
}

/// Puts the tracer of `values` through the battery, and saves the grade. `report` is given each check
/// as it ends.
pub fn grade(
    open: &mut OpenTracer,
    values: &Configuration,
    options: &GradeOptions,
    mut report: impl FnMut(&GradedCheck) -> Result<()>,
) -> Result<Grade> {
    let mut grader = Grader {
        open,
        options,
        known: Vec::new(),
        has_sound_weights: false,
    };
    let mut checks = Vec::new();
    let mut reproducers = Vec::new();
    for check in BATTERY {
        let values = Configuration {
            query: check.query,
            cull: check.cull,
            ..values.clone()
        };
        let (mut graded, reproducer) = grader.attempt(check, &values, checks.is_empty())?;
        if let Some(reproducer) = reproducer {
            graded.reproducer = Some(reproducer.files(&options.folder.join(check.name), &values)?);
            reproducers.push(reproducer);
        }
        let graded = GradedCheck {
            name: check.name.into(),
            about: check.about.into(),
            passed: graded.status == CheckStatus::Passed,
            waived: options.waived.contains(&check.name),
            ..graded
        };
        report(&graded)?;
        checks.push(graded);
    }
    let grade = Grade {
        subject: subject(open, values),
        flags: shell_command(&values.flags_of(Level::Device..=Level::Method))?,
        driver: open.driver().map(String::from),
        version: env!("CARGO_PKG_VERSION").into(),
        passed: !checks.iter().any(GradedCheck::counts_against),
        checks,
    };
    evidence::save(&grade, &reproducers, &options.folder).map(|()| grade)
}

/// Who is graded, as in "lesson on cpu, at epsilon 1e-7".
pub fn subject(open: &mut OpenTracer, values: &Configuration) -> String {
    let epsilon = values.epsilon_in_use().filter(|_| open.is_exhaustive());
    let epsilon = epsilon.map(|epsilon| format!(", at epsilon {}", epsilon.argument()));
    open.describe(&values.settings()) + &epsilon.unwrap_or_default()
}

struct Grader<'a> {
    open: &'a mut OpenTracer,
    options: &'a GradeOptions,
    /// The bugs that earlier checks named.
    known: Vec<Blame>,
    /// Whether `barycentrics` passed. Weights that fail it would spoil every later check as well.
    has_sound_weights: bool,
}

type Attempt = (GradedCheck, Option<Reproducer>);

impl Grader<'_> {
    /// A tracer that cannot answer even the first check has no grade, so there that is an error.
    fn attempt(
        &mut self,
        check: &BatteryCheck,
        values: &Configuration,
        is_first: bool,
    ) -> Result<Attempt> {
        let truth = Truth::new(&(check.scene)()?);
        let chunk = RayChunk::new(&truth, check.rays(&truth)?, check.query, check.cull);
        let unanswered = |status, error: Error| GradedCheck {
            status,
            reason: Some(error.to_string()),
            ..GradedCheck::default()
        };
        match self.judge(check, &chunk, values) {
            Err(error @ Error::Unsupported(_)) if !is_first => {
                Ok((unanswered(CheckStatus::Unsupported, error), None))
            }
            Err(error @ Error::Failed(_)) if !is_first => {
                let reproducer = Reproducer {
                    scene: truth.scene().clone(),
                    rays: chunk.rays.to_vec(),
                    hits: None,
                };
                Ok((unanswered(CheckStatus::Failed, error), Some(reproducer)))
            }
            outcome => outcome,
        }
    }

    fn judge(
        &mut self,
        check: &BatteryCheck,
        chunk: &RayChunk,
        values: &Configuration,
    ) -> Result<Attempt> {
        let settings = &values.settings();
        let tracer = self.open.tracer();
        tracer.prepare(chunk.truth.scene())?;
        tracer.check_prepared()?;
        let judged = JudgedChunk::trace(chunk, tracer, settings)?;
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
        let mut graded = GradedCheck {
            ray_count: Some(rays as u64),
            true_hits: Some(true_hits as u64),
            faults: Some(places.len() as u64),
            fault_rate: Some(places.len() as f64 / rays as f64),
            rounding: Some(with_severity(Severity::Rounding).len() as u64),
            ..GradedCheck::default()
        };
        let Some(&first) = places.first() else {
            self.has_sound_weights |= is_of_weights;
            return Ok((graded, None));
        };

        let symptoms = Vec::from_iter(places.iter().map(|&at| Symptom::of(&judged, at, settings)));
        let found: HashSet<u32> = judged.hits.iter().map(|hit| hit.primitive).collect();
        let mut lost = symptoms.iter().filter_map(|fault| fault.true_hit);
        let faults = Faults {
            symptoms: &symptoms,
            true_hits,
            are_of_kernel: self.open.is_exhaustive(),
            finds_lost_triangles: lost.any(|hit| found.contains(&hit.primitive)),
        };
        let (blame, example) = blame(check, &faults, rays, &self.known);
        self.known.push(blame);
        graded.status = CheckStatus::Faults;
        graded.bug = Some(blame.bug.name.into());
        graded.likely_bug = Some(blame.text(check.name, faults.are_of_kernel));
        let example = example.map_or(first, |fault| fault.index);
        let reproducer = match self.options.all_faults {
            true => Reproducer::of_rays(&judged, &places),
            false => Reproducer::smallest(&judged, example, self.open.tracer(), values),
        };
        Ok((graded, Some(reproducer)))
    }
}
