//! `grade --battery course`.

use std::ffi::OsString;
use std::path::Path;

use super::grade::GradeFlags;
use super::mark::examiner;
use super::unused::refusal;
use super::{say, say_json};
use crate::base::listener::Listener;
use crate::base::words::is_path;
use crate::base::{Error, Result};
use crate::commands::grade::SavedGrade;
use crate::commands::mark::{Runner, mark_class};
use crate::commands::text_table::aligned;
use crate::course::checks::CourseCheck;
use crate::course::diagnosis::Insight;
use crate::course::marking::Marking;
use crate::course::rubric::Rubric;
use crate::devices::device::AUTO;
use crate::devices::named::NamedTracer;
use crate::devices::submissions::Examiner;
use crate::devices::submissions::files::holds_attempt;
use crate::plan::axes::{Axes, Axis};
use crate::plan::axis::Level;
use crate::tracer::interface::answerer;

/// A marking, with who was marked and the flags that say so.
struct MarkedSubject {
    marking: Marking,
    subject: String,
    flags: Vec<String>,
}

impl GradeFlags {
    pub(super) fn run_course(
        &self,
        folder: &Path,
        launcher: Option<Vec<OsString>>,
        listener: &Listener,
    ) -> Result<()> {
        let mut rubric = Rubric::default();
        self.waive
            .iter()
            .try_for_each(|check| rubric.set(check, 0.0))?;
        let idle = [
            (
                "--only",
                !self.only.is_empty(),
                "the course's checks tell its bugs apart only together",
            ),
            (
                "--all-faults",
                self.all_faults,
                "the course's grade saves no reproducers",
            ),
            (
                "--query",
                self.axes.has(Axis::Query),
                "the course asks only for the closest hit",
            ),
            (
                "--sphere-test",
                self.axes.has(Axis::SphereTest),
                "the course's checks have only triangles",
            ),
        ];
        if let Some((flag, _, why)) = idle.iter().find(|flag| flag.1) {
            return Err(refusal(flag, why));
        }
        let examiner = examiner(rubric, self.programs.timeout, launcher)?;
        let MarkedSubject {
            marking,
            subject,
            flags,
        } = match self
            .axes
            .typed(Axis::Kernel)
            .filter(|kernel| is_path(kernel))
        {
            Some(file) => self.mark_file(&examiner, file, listener)?,
            None => self.mark_tracer(&examiner, listener)?,
        };
        // As in any grade, there is none for a tracer that cannot answer at all.
        if let ([], [failure]) = (&marking.checks[..], &marking.mistakes[..]) {
            return Err(Error::Input(format!("{subject}: {}", failure.text)));
        }
        let waived = self
            .waive
            .iter()
            .map(|check| Ok(CourseCheck::named(check)?.name));
        let grade = marking.as_grade(subject, &waived.collect::<Result<Vec<_>>>()?);
        let saved = SavedGrade::of_course(&grade, &flags, marking.mark)?;
        saved.save(folder)?;
        match self.json {
            true => say_json(&saved)?,
            false => say(text_of(&marking))?,
        }
        match self.check && marking.mark != Some(100) {
            true => Err(Error::Failed("the mark is under 100".into())),
            false => Ok(()),
        }
    }

    /// As `mark` does.
    fn mark_file(
        &self,
        examiner: &Examiner,
        file: &str,
        listener: &Listener,
    ) -> Result<MarkedSubject> {
        if let Some(axis) = self
            .axes
            .given()
            .find(|axis| ![Axis::Kernel, Axis::Device].contains(axis))
        {
            return Err(refusal(
                &axis.flag(),
                "a student's file runs as it is, in the course's loop",
            ));
        }
        let runner = Runner::Ours(self.axes.typed(Axis::Device).unwrap_or(AUTO));
        let mut class = mark_class(examiner, &[file.into()], &runner, listener)?;
        let mut flags = vec![Axis::Kernel.flag(), file.into()];
        flags.extend(
            class
                .device
                .iter()
                .flat_map(|device| [Axis::Device.flag(), device.clone()]),
        );
        Ok(MarkedSubject {
            marking: class.files.swap_remove(0).marking,
            subject: class
                .device
                .map_or(file.into(), |device| format!("{file} on {device}")),
            flags,
        })
    }

    fn mark_tracer(&self, examiner: &Examiner, listener: &Listener) -> Result<MarkedSubject> {
        let values = self.axes.axes()?.single("grade")?;
        self.axes
            .check_used(&[&Axes::from(values.clone())], listener, |_| None)?;
        let mut open = values.open_tracer(examiner.timeout, listener)?;
        let settings = values.settings();
        let is_attempt = match &values.tracer {
            NamedTracer::Program(command) => command.named_files().any(|path| holds_attempt(&path)),
            _ => false,
        };
        Ok(MarkedSubject {
            marking: examiner.mark_tracer(open.tracer(), &settings, is_attempt),
            subject: answerer(open.tracer(), &settings),
            flags: values.flags_of(Level::Device..=Level::Method),
        })
    }
}

/// Each bug is told once, below the checks.
fn text_of(marking: &Marking) -> String {
    let made = marking
        .checks
        .iter()
        .filter(|one| marking.insight != Insight::Nothing || one.standing.is_some());
    let checks = Vec::from_iter(made.map(|one| [one.sighting.check.name.into(), one.outcome()]));
    let mut text = format!(
        "{}\n\n{}.\n",
        aligned::<String>(&checks),
        marking.headline()
    );
    for mistake in &marking.mistakes {
        text += &format!("\n{}: {}\n", mistake.name, marking.told(mistake));
    }
    if let Some(case) = marking.first_case() {
        let inputs = Vec::from_iter(
            case.inputs()
                .into_iter()
                .map(|(name, value)| [name.into(), value]),
        );
        let mut rows = vec![["", "yours", "true"]];
        rows.extend(
            case.rows
                .iter()
                .map(|row| [row.name, &row.given, &row.truth]),
        );
        text += &format!(
            "\nThis ray shows the first bug. {}\n{}\n\n{}",
            case.story,
            aligned::<String>(&inputs),
            aligned(&rows)
        );
    }
    text
}
