//! `plot` and `compare`, which read saved results and need no device.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;

use super::flags::{StyleFlags, growth};
use super::terminal::tell;
use super::{say, say_json};
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::commands::compare::{CompareOptions, compare};
use crate::plan::experiment::read_charts;
use crate::present::charts::{self, ChartFile};
use crate::present::report;
use crate::results::saved::{CHARTS, MANIFEST, REPORT, Results};
use crate::system::files::is_same_file;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge plot results/epsilon --theme dark --out slides
  raygauge plot results/course --charts mine.toml --theme slides --out slides
  raygauge plot laptop-run server-run --out both")]
pub struct PlotFlags {
    /// Result folders. Several are drawn together
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where charts and report go [default: the result folder, or results/local/overlay]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Draw this file's [[chart]] tables. In the result folder itself, its own charts stay too
    #[arg(long, value_name = "FILE.toml")]
    charts: Option<PathBuf>,
    /// Also print fits, instruction slots and each test's worst row, which the report always has
    #[arg(long)]
    details: bool,
    /// Print the findings as JSON, details included
    #[arg(long, conflicts_with = "details")]
    json: bool,
    #[command(flatten)]
    style: StyleFlags,
}

impl PlotFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let results: Vec<_> = self.folders.iter().map(Results::open).try_collect()?;
        let out = self.out.unwrap_or_else(|| match &self.folders[..] {
            [only] => only.clone(),
            _ => PathBuf::from_iter(["results", "local", "overlay"]),
        });
        let is_its_own = matches!(&self.folders[..], [only] if is_same_file(only, &out));
        if out.join(MANIFEST).exists() && !is_its_own {
            return Err(Error::in_file(
                &out,
                "it is a result folder, whose own report would be lost; choose another --out",
            ));
        }
        let rows = results.iter().flat_map(Results::rows);
        let sweeps = Vec::from_iter(rows.map(|row| row.sweep.as_str()).sorted().dedup());
        let read = |path: PathBuf| -> Result<ChartFile> {
            Ok(ChartFile {
                specs: read_charts(&path, &sweeps, charts::check)?,
                keeps_others: is_its_own,
                path,
            })
        };
        let file = self.charts.map(read).transpose()?;
        let style = self.style.style()?;
        let findings = report::publish(&results, &out, file.as_ref(), &style, listener)?;
        if self.json {
            return say_json(&findings);
        }
        findings.lines(self.details).iter().try_for_each(say)?;
        say(format!(
            "\nCharts: {}\nReport: {}",
            out.join(CHARTS).display(),
            out.join(REPORT).display()
        ))?;
        super::study::slides_in(&out).map_or(Ok(()), say)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge compare before after --check
  raygauge compare before after --check --speed-tolerance 25%
  raygauge compare with-lesson with-watertight --across kernel --errors-only")]
pub struct CompareFlags {
    /// The result folder to compare against
    old: PathBuf,
    /// The result folder to judge
    new: PathBuf,
    /// Exit with status 1 on a regression, or if a row of the old run could not be compared
    #[arg(long)]
    check: bool,
    /// Ignore speed
    #[arg(long)]
    errors_only: bool,
    /// Match rows that differ in this axis, such as kernel or epsilon
    #[arg(long, value_name = "AXIS")]
    across: Option<String>,
    /// How much a time may grow before it counts as slower, for a noisy machine [default: 2%]
    #[arg(long, value_parser = growth, value_name = "SHARE", conflicts_with = "errors_only")]
    speed_tolerance: Option<f64>,
}

impl CompareFlags {
    pub fn run(self) -> Result<()> {
        let options = CompareOptions {
            errors_only: self.errors_only,
            across: self.across,
            speed_tolerance: self.speed_tolerance,
        };
        let old = Results::open(&self.old)?;
        let new = Results::open(&self.new)?;
        let comparison = compare(&old, &new, &options)?;
        for warning in &comparison.warnings {
            tell!("warning: {warning}");
        }
        say(&comparison)?;
        if self.check {
            comparison.check()
        } else {
            Ok(())
        }
    }
}
