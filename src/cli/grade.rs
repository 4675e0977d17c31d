//! `grade`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, ProgramFlags};
use super::{say, say_json};
use crate::base::notice::tell;
use crate::base::{Error, Result};
use crate::commands::grade::outcome::GradedCheck;
use crate::commands::grade::{GradeOptions, check_named, grade, subject};
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::tracer::named::NamedTracer;

/// Of the longest name of a check.
const NAME_WIDTH: usize = 16;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge grade --kernel my.glsl
  raygauge grade --tracer driver --json
  raygauge grade --tracer 'mine=./mine {scene} {rays} {hits} {query} {cull}' --check --waive edges,vertices")]
pub struct GradeFlags {
    /// The folder for the grade and its reproducers [default: results/local/grade-NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Exit with status 1 unless every check passes or is waived
    #[arg(long)]
    check: bool,
    /// Checks that need not pass. They still run, and are shown
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', value_parser = check_named)]
    waive: Vec<&'static str>,
    /// Save every ray with a fault in its reproducer, instead of one
    #[arg(long)]
    all_faults: bool,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    axes: AxisFlags,
}

impl GradeFlags {
    pub fn run(self) -> Result<()> {
        if !self.axes.has(Axis::Kernel) && !self.axes.has(Axis::Tracer) {
            return Err(Error::Input(
                "say what to grade: --kernel my.glsl, --tracer driver, or --tracer 'NAME=PROGRAM ARGUMENTS'".into(),
            ));
        }
        let axes = self.axes.axes()?;
        let values = axes.single("grade")?;
        self.axes.note_unused(&[&axes], |axis| {
            (axis.description().level < Level::Device)
                .then_some("`grade` has its own scenes and rays")
        });
        let mut open = values.open_tracer(self.programs.get_ready(&[&axes])?)?;
        let options = GradeOptions {
            folder: self.out.unwrap_or_else(|| default_folder(&values)),
            waived: self.waive,
            all_faults: self.all_faults,
        };
        tell!("Grading {}.", subject(&mut open, &values));
        let say_line = |check: &GradedCheck| match self.json {
            true => Ok(()),
            false => say(format!("{:NAME_WIDTH$}  {}", check.name, check.line())),
        };
        let grade = grade(&mut open, &values, &options, say_line)?;
        if self.json {
            say_json(&grade)?;
        } else {
            say(format!("\n{}", grade.summary()))?;
            let mut against = grade.checks.iter().filter(|check| !check.waived);
            if let Some(first) = against.find_map(|check| check.reproducer.as_ref()) {
                say(format!(
                    "Mend the first one first, since one bug can fail several checks. To follow it:\n  {}",
                    first.command
                ))?;
            }
        }
        if self.check { grade.check() } else { Ok(()) }
    }
}

fn default_folder(values: &Configuration) -> PathBuf {
    let name = match &values.tracer {
        NamedTracer::Exhaustive => values.kernel.to_string(),
        other => other.to_string(),
    };
    let name = name.trim_end_matches(".glsl");
    PathBuf::from_iter(["results", "local", &format!("grade-{name}")])
}
