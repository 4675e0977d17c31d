//! `run` and `sweep`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use itertools::Itertools;

use super::flags::{AxisFlags, CheckFlags, ProgramFlags, StyleFlags};
use super::say;
use super::terminal::tell;
use super::unused::{left_out, note_no_effect};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::numbers::precise;
use crate::base::{Error, Result};
use crate::commands::study::{PreparedStudy, Study};
use crate::commands::text_table::aligned;
use crate::devices::named::NamedTracer;
use crate::input::values::number;
use crate::plan::axes::{Axes, Axis};
use crate::plan::experiment::{SHIPPED, TOUR, seconds};
use crate::plan::outline::UNTITLED;
use crate::present::findings::{self, Findings};
use crate::results::column::Content;
use crate::results::columns::COLUMNS;
use crate::results::row::Row;
use crate::results::saved::{CHARTS, DECKS, REPORT, ROWS};
use crate::system::files::check_no_link;
use crate::system::invocation::Invocation;

#[derive(Args)]
#[command(after_help = "Axes given here replace the experiment's own.

Examples:
  raygauge run
  raygauge run --list
  raygauge run baseline --scene mesh.obj --rays rays.csv
  raygauge run my-experiment.toml --out results/mine")]
pub struct RunFlags {
    /// TOML files, or the names of shipped experiments
    #[arg(default_value = TOUR, value_name = "EXPERIMENT")]
    experiments: Vec<String>,
    /// List the shipped experiments
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    pub common: SweepFlags,
}

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge sweep --scene mesh.ply --epsilon 0,1e-7,1e-6,1e-5 --no-timing
  raygauge sweep --scene soup --triangles 16..16k:6 --loop tuned,simple --out results/speed
  raygauge sweep --kernel my.glsl --scene boxes --rays axial,coplanar,segments --no-timing --faults-only
  raygauge sweep --triangles 16..16k:6 --tracer exhaustive --tracer driver --tracer 'mine=./mine {scene} {rays} {hits}'")]
pub struct SweepFlags {
    /// The result folder, or with several experiments their parent [default: under results/local]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Judge the hits, but do not time them
    #[arg(long)]
    no_timing: bool,
    /// Sample each row for this long, unless its median settles sooner [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text).and_then(seconds))]
    max_time: Option<Duration>,
    /// Replace the results in the folder, instead of resuming them
    #[arg(long)]
    overwrite: bool,
    /// Keep the rows that an outside program has in the folder, instead of measuring afresh
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// List the rows with an estimate of time and memory, and measure nothing
    #[arg(long, conflicts_with_all = CheckFlags::NAMES)]
    dry_run: bool,
    /// Also print fits, instruction slots and each test's worst row, which the report always has
    #[arg(long)]
    details: bool,
    #[command(flatten)]
    check: CheckFlags,
    #[command(flatten)]
    pub programs: ProgramFlags,
    #[command(flatten)]
    pub axes: AxisFlags,
    #[command(flatten)]
    pub style: StyleFlags,
    #[arg(skip)]
    pub invocation: Option<Invocation>,
}

impl RunFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        if self.list {
            let mut table = Vec::new();
            for &(name, _) in SHIPPED {
                table.push([name.into(), Study::load(name)?.experiment.question]);
            }
            return say(aligned(&table));
        }
        // A mistake in the last file should not show only after the first has run all night.
        let studies = self.experiments.iter().map(|name| self.load(name));
        let studies = studies.collect::<Result<Vec<_>>>()?;
        let sweeps = Vec::from_iter(studies.iter().flat_map(Study::sweep_axes));
        self.common.axes.check_used(&sweeps, listener, |_| None)?;
        let names = Vec::from_iter(studies.iter().map(|study| study.experiment.name.clone()));
        if let Some(name) = names.iter().duplicates().next() {
            return Err(invalid!(
                "two experiments are called `{name}`, and would share a folder"
            ));
        }
        let mut folders = vec![self.common.out.clone(); names.len()];
        // With several experiments it is we who name their folders.
        if names.len() > 1 {
            for (folder, name) in folders.iter_mut().flatten().zip(&names) {
                folder.push(name);
                check_no_link(folder)?;
            }
        }
        let mut outcome = Ok(());
        for (study, folder) in studies.into_iter().zip(folders) {
            if let Err(earlier) = outcome {
                tell!("error: {earlier}");
                outcome = Err(Error::Failed(
                    "an earlier experiment failed, as is said above".into(),
                ));
            }
            outcome = self.common.execute(study, folder, listener).and(outcome);
        }
        outcome
    }

    /// Under a check, a key that the file itself never tries is refused, as its flag would be.
    fn load(&self, name: &str) -> Result<Study> {
        let study = Study::load(name)?;
        let sweeps = study.sweep_axes();
        let usual = Axes::default();
        let is_set = |axis| {
            sweeps
                .iter()
                .any(|axes| axes.json(axis) != usual.json(axis))
        };
        let mut idle = Axis::ALL.to_vec();
        idle.retain(|&axis| is_set(axis) && left_out(axis, &sweeps).is_some());
        let study = self.common.adjust(study)?;
        for axis in idle
            .into_iter()
            .filter(|_| self.common.check.asked().is_some())
        {
            if let Some(why) = left_out(axis, &study.sweep_axes()) {
                let cause = format!("the key `{axis}` would be ignored, because {why}");
                return Err(Error::in_file(name.as_ref(), cause));
            }
        }
        Ok(study)
    }
}

impl SweepFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        self.execute(self.sweep(listener)?, self.out.clone(), listener)
    }

    /// The study that these flags alone describe.
    pub fn sweep(&self, listener: &Listener) -> Result<Study> {
        let study = self.adjust(Study::new(UNTITLED))?;
        self.axes
            .check_used(&study.sweep_axes(), listener, |_| None)?;
        Ok(study)
    }

    fn adjust(&self, mut study: Study) -> Result<Study> {
        for axis in self.axes.given() {
            study = study.with_axis(axis, |axes| self.axes.set(axis, axes))?;
        }
        study.invocation = self.invocation.clone();
        if self.no_timing {
            study = study.timing(false);
        }
        if let Some(max_time) = self.max_time {
            study = study.max_time(max_time);
        }
        Ok(study.overwrite(self.overwrite).resume(self.resume))
    }

    pub fn prepare(&self, mut study: Study, listener: &Listener) -> Result<PreparedStudy> {
        let all_axes = study.sweep_axes();
        let mut tracers = all_axes.iter().flat_map(|axes| &axes.tracer);
        if self.max_time.is_some() && !study.is_timed() {
            note_no_effect(listener, "--max-time", "nothing is timed");
        } else if self.max_time.is_some() && tracers.all(NamedTracer::is_program) {
            note_no_effect(
                listener,
                "--max-time",
                "an outside program takes its own samples",
            );
        }
        study.timeout = self.programs.get_ready(&all_axes, listener)?;
        study.listener = listener.clone();
        PreparedStudy::new(study)
    }

    fn execute(&self, study: Study, folder: Option<PathBuf>, listener: &Listener) -> Result<()> {
        let style = self.style.style()?;
        let check = self.check.asked();
        let prepared = self.prepare(study, listener)?;
        let folder = folder.unwrap_or_else(|| prepared.default_folder());
        if self.dry_run {
            if let Err(too_large) = prepared.check_memory() {
                tell!("warning: the run would be refused: {too_large}");
            }
            say(aligned(&plan_table(prepared.planned_rows())))?;
            return say(format!(
                "{}, into {}",
                prepared.forecast(),
                folder.display()
            ));
        }
        let results = prepared.run(&folder, &style)?;
        let findings = findings::of(std::slice::from_ref(&results));
        say(study_text(&findings, &folder, self.details))?;
        results.check_no_row_failed()?;
        check.map_or(Ok(()), |check| check.every_row(results.rows()))
    }
}

/// The line that says where a folder's slides are, if it has any.
pub fn slides_in(folder: &Path) -> Option<String> {
    let [shown, editable] = DECKS.map(|name| folder.join(name));
    (shown.exists()).then(|| {
        format!(
            "Slides: {}, or to edit them, {}",
            shown.display(),
            editable.display()
        )
    })
}

/// The findings, and where the rest is.
pub fn study_text(findings: &Findings, folder: &Path, with_details: bool) -> String {
    let [rows, charts, report] = [ROWS, CHARTS, REPORT].map(|name| folder.join(name));
    let places = format!(
        "\nRows:   {}\nCharts: {}\nReport: {}",
        rows.display(),
        charts.display(),
        report.display()
    );
    findings
        .lines(with_details)
        .iter()
        .chain([&places])
        .chain(&slides_in(folder))
        .map(|line| line.trim_end())
        .join("\n")
}

/// Each row's number and axes, below their names.
fn plan_table<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Vec<String>> {
    let axes = Vec::from_iter(COLUMNS.iter().filter(|column| column.axis.is_some()));
    let names = axes.iter().map(|axis| axis.name);
    let mut table = vec![["row"].into_iter().chain(names).map(String::from).collect()];
    for row in rows {
        let cells = axes.iter().map(|axis| match axis.content {
            Content::Real(read) => read(row).map(precise),
            _ => axis.exact_text(row),
        });
        let cells = cells.map(|cell| cell.unwrap_or("-".into()));
        table.push([row.row.to_string()].into_iter().chain(cells).collect());
    }
    table
}
