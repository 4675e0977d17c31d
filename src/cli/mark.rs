//! `mark`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use super::flags::timeout;
use super::say;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::commands::mark::folder::{CLASS_PAGE, MARKS_FILE, check_free};
use crate::commands::mark::rubric::read_rubric;
use crate::commands::mark::{Runner, mark_class};
use crate::commands::text_table::aligned;
use crate::course::marking::Exam;
use crate::course::paper::papers;
use crate::course::rubric::Rubric;
use crate::course::submission::TIME_LIMIT;
use crate::devices::device::AUTO;
use crate::devices::outside::OutsideCommand;
use crate::devices::submissions::Examiner;
use crate::system::invocation::own_program;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge mark class/*.js --out marks
  raygauge mark class/*/shader.comp --rubric rubric.toml --out marks
  raygauge mark class/*.py --tracer 'python3 tracer.py {file} {scene} {rays} {hits}' --out marks")]
pub struct MarkFlags {
    /// The submissions: JavaScript, GLSL, or what --tracer runs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder for marks.csv and the pages
    #[arg(long, value_name = "DIR", default_value = "results/local/marks")]
    out: PathBuf,
    /// Replace marks that are there already
    #[arg(long)]
    overwrite: bool,
    /// The checks that count, with their weights
    #[arg(long, value_name = "FILE.toml")]
    rubric: Option<PathBuf>,
    /// A command that runs each submission, named in it as {file}. It runs with your rights
    #[arg(long, value_name = "COMMAND", conflicts_with = "device")]
    tracer: Option<String>,
    /// The Vulkan device for GLSL [default: one in software, or else a GPU]
    #[arg(long, value_name = "DEVICE")]
    device: Option<String>,
    /// Stop a submission that has run for this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
}

/// `launcher` is given unless this process is the command itself.
pub fn examiner(
    rubric: Rubric,
    timeout: Option<Duration>,
    launcher: Option<Vec<OsString>>,
) -> Result<Examiner> {
    Ok(Examiner {
        exam: Exam {
            papers: papers()?,
            rubric,
        },
        launcher: match launcher {
            Some(words) => words,
            None => vec![own_program()?.into()],
        },
        timeout: timeout.unwrap_or(TIME_LIMIT),
    })
}

impl MarkFlags {
    pub fn run(self, launcher: Option<Vec<OsString>>, listener: &Listener) -> Result<()> {
        let command = self
            .tracer
            .as_deref()
            .map(OutsideCommand::of_class)
            .transpose()?;
        for path in &self.files {
            let found = path
                .symlink_metadata()
                .map_err(|cause| Error::in_file(path, cause))?;
            if found.is_dir() && command.is_none() {
                return Err(invalid!(
                    "{0} is a folder; name the files in it, as {0}/*.js or {0}/*/triangle.glsl",
                    path.components().as_path().display()
                ));
            }
        }
        let rubric = self.rubric.as_deref().map(read_rubric).transpose()?;
        check_free(&self.out, self.overwrite)?;
        let examiner = examiner(rubric.unwrap_or_default(), self.timeout, launcher)?;
        let runner = command.as_ref().map_or(
            Runner::Ours(self.device.as_deref().unwrap_or(AUTO)),
            Runner::Program,
        );
        let class = mark_class(
            &examiner,
            &Vec::from_iter(self.files.iter().unique().cloned()),
            &runner,
            listener,
        )?;
        class.save(&self.out)?;

        let rows = class.files.iter().map(|one| {
            let mark = one
                .marking
                .mark
                .map(|mark| mark.to_string())
                .unwrap_or_default();
            let bugs = one
                .marking
                .mistakes
                .iter()
                .map(|found| found.name)
                .join(", ");
            [
                format!("{mark:>3}"),
                one.file.replace(char::is_control, " "),
                bugs,
            ]
        });
        let [marks, page] = [MARKS_FILE, CLASS_PAGE].map(|name| self.out.join(name));
        say(format!(
            "{}\n\n{}",
            aligned(&Vec::from_iter(rows)),
            class.summary()
        ))?;
        say(format!(
            "The marks are in {}, and {} sums them up.",
            marks.display(),
            page.display()
        ))
    }
}
