//! Both ends of the process in which a submission is compiled and run. They share a folder with two files.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::HandedIn;
use super::{not_marked, script, shader};
use crate::base::{Error, Result};
use crate::course::paper::papers;
use crate::course::submission::{Form, NoAnswer, Trouble};
use crate::devices::outside::process::{self, RunOutcome};
use crate::system::files::scratch_folder;
use crate::system::memory;

/// The hidden command that calls [`answer`].
pub const ANSWER: &str = "answer-exam";
const JOB_FILE: &str = "job.json";
const ANSWER_FILE: &str = "answer.json";
/// For the whole process, with its compilers.
const MOST_MIB: u64 = 512;
const POLL: Duration = Duration::from_millis(5);
/// Compilers and interpreters recurse as deeply as their input is nested.
const STACK_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct AnswerJob {
    pub handed_in: HandedIn,
    pub device: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ExamAnswers {
    /// The bits of the replies to each paper, since JSON has no NaN.
    pub papers: Vec<std::result::Result<Vec<u32>, NoAnswer>>,
    /// What it reads that was given zeros.
    pub unfilled: Vec<String>,
}

pub type ExamOutcome = std::result::Result<ExamAnswers, NoAnswer>;

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).map_err(Error::writing(path))?;
    std::fs::write(path, bytes).map_err(Error::writing(path))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::in_file(path, cause))
}

impl AnswerJob {
    pub fn run_apart(&self, launcher: &[OsString], timeout: Duration) -> Result<ExamOutcome> {
        let folder = scratch_folder()?;
        write_json(&folder.path().join(JOB_FILE), self)?;
        let mut command = Command::new(launcher.first().cloned().unwrap_or_default());
        // Python would import from the current folder, which may be full of students' files.
        command
            .args(launcher.iter().skip(1))
            .arg(ANSWER)
            .current_dir(&folder);
        let start = Instant::now();
        let ended = process::run(command, folder.path(), timeout);
        Ok(
            read_json(&folder.path().join(ANSWER_FILE)).unwrap_or_else(|cause| {
                Err(match ended.outcome {
                    _ if start.elapsed() >= timeout => {
                        NoAnswer::after_seconds(timeout.as_secs_f64())
                    }
                    // Whether the student or the driver is to blame, nothing here can tell.
                    RunOutcome::Failed(what) => {
                        not_marked(Error::Failed(format!("the process for it {what}")))
                    }
                    _ => not_marked(cause),
                })
            }),
        )
    }

    fn run_here(&self) -> ExamOutcome {
        let papers = papers().map_err(not_marked)?;
        match self.handed_in.form {
            Form::Script => script::answer(&self.handed_in.texts[0], &papers),
            _ => shader::answer(&self.handed_in, &papers, &self.device),
        }
    }
}

/// Does the job in the current folder. The process must end after this, since its work may still be running.
pub fn answer() -> Result<()> {
    let job: AnswerJob = read_json(JOB_FILE.as_ref())?;
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || job.run_here());
    let worker =
        worker.map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))?;
    // A limit on addresses would count all that a driver only reserves, and not every system has one.
    while !worker.is_finished() && memory::held() <= MOST_MIB << 20 {
        std::thread::sleep(POLL);
    }
    let outcome = match worker.is_finished() {
        true => worker
            .join()
            .map_err(|_| Error::Failed("the work ended early".into()))?,
        false => Err(Trouble::OutOfMemory.because(format!(
            "It was stopped when it took more than {MOST_MIB} MiB of memory."
        ))),
    };
    write_json(ANSWER_FILE.as_ref(), &outcome)
}
