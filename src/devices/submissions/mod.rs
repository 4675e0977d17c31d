//! Runs students' homework, which is not trusted. JavaScript and GLSL are compiled and run in a process of their
//! own, which has limits of time and memory and only brings back replies.

pub mod files;
pub mod job;
mod script;
mod settings;
mod shader;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::files::HandedIn;
use self::job::AnswerJob;
use super::choice;
use super::device::AUTO;
use super::outside::{OutsideCommand, OutsideProgram};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::course::marking::{Exam, Marking};
use crate::course::paper::Paper;
use crate::course::submission::{Form, NoAnswer, Trouble};
use crate::tracer::cpu::CPU;
use crate::tracer::interface::{Settings, Tracer};
use crate::vulkan::adapter::adapters;

pub struct Examiner {
    pub exam: Exam,
    /// The program and the first arguments that start the command `raygauge`.
    pub launcher: Vec<OsString>,
    /// For one run of a submission.
    pub timeout: Duration,
}

/// The name of the device for GLSL. A software one comes first: its marks are the same on each machine, and no
/// student's code reaches the GPU that draws the teacher's screen.
pub fn device_for_glsl(wanted: &str) -> Result<String> {
    const NEED: &str = "GLSL needs a Vulkan device, and one in software will do";
    match wanted.trim().to_lowercase().as_str() {
        CPU => Err(invalid!("{NEED}; leave out --device cpu")),
        AUTO => {
            let all = adapters().map_err(|cause| invalid!("{NEED}: {cause}"))?;
            let best = all
                .into_iter()
                .min_by_key(|adapter| (!adapter.is_software(), adapter.rank()));
            best.map(|adapter| adapter.name)
                .ok_or_else(|| invalid!("{NEED}, but Vulkan lists none"))
        }
        name => Ok(choice::find(name)?.name),
    }
}

impl Examiner {
    /// JavaScript or GLSL. Only the second needs the `device`.
    pub fn mark_source(&self, handed_in: &HandedIn, device: &str) -> Result<Marking> {
        let job = AnswerJob {
            handed_in: handed_in.clone(),
            device: device.into(),
        };
        let answers = match job.run_apart(&self.launcher, self.timeout)? {
            Ok(answers) => answers,
            Err(failure) => return Ok(failure.into()),
        };
        let mut papers = answers.papers.into_iter();
        let marking = self
            .exam
            .mark(handed_in.form, handed_in.is_attempt(), |paper| {
                let bits = papers.next().unwrap_or(Ok(Vec::new()))?;
                paper.read(bytemuck::cast_slice(&bits))
            });
        Ok(match (answers.unfilled.first(), marking.mistakes.first()) {
            (Some(name), Some(found)) => Trouble::NotMarked.because(format!(
                "It reads `{name}`, for which raygauge has no value. With 0 there it shows the bug {}, which may be no fault of its own. Only the buffers at bindings 5 and 6 and a count such as `triangleCount` are filled.",
                found.name
            )).into(),
            _ => marking,
        })
    }

    /// `command` has the submission's `path` in it already.
    pub fn mark_program(&self, command: OutsideCommand, path: &Path) -> Marking {
        if path.is_symlink() {
            return Trouble::Refused
                .because("It was not run, because it is a link.")
                .into();
        }
        match OutsideProgram::find(&Arc::new(command), self.timeout, &Listener::default()) {
            Ok(mut program) => self.mark_tracer(
                &mut program,
                &Settings::default(),
                files::holds_attempt(path),
            ),
            Err(cause) => Trouble::Refused
                .because(format!("It cannot be started: {cause}."))
                .into(),
        }
    }

    pub fn mark_tracer(
        &self,
        tracer: &mut dyn Tracer,
        settings: &Settings,
        is_attempt: bool,
    ) -> Marking {
        let ask = |paper: &Paper| {
            let start = Instant::now();
            paper
                .ask(tracer, settings)
                .map_err(|failure| self.unless_late(failure, start))
        };
        self.exam.mark(Form::Program, is_attempt, ask)
    }

    fn unless_late(&self, failure: NoAnswer, start: Instant) -> NoAnswer {
        match start.elapsed() >= self.timeout {
            true => NoAnswer::after_seconds(self.timeout.as_secs_f64()),
            false => failure,
        }
    }
}

/// For a failure of ours, or of the device.
fn not_marked(cause: Error) -> NoAnswer {
    Trouble::NotMarked.because(format!("raygauge could not run it: {cause}."))
}
