//! `judge`.

use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, share};
use super::unused::note_no_effect;
use super::{say, say_table};
use crate::base::Result;
use crate::base::files::check_not_inputs;
use crate::base::numbers::counted;
use crate::commands::judge::{JudgedFile, WrongRay};
use crate::input::hits_file::FileHit;
use crate::plan::axis::Level;

#[derive(Args)]
#[command(after_help = "Example:
  raygauge trace --rays edges --out rays.csv --save-scene scene.obj
  your-tracer scene.obj rays.csv > hits.csv
  raygauge judge --scene scene.obj --rays rays.csv --hits hits.csv --check")]
pub struct JudgeFlags {
    /// The other tracer's rows: ray,primitive,t. `-` reads standard input
    #[arg(long, value_name = "FILE.csv")]
    hits: PathBuf,
    /// Also write each ray's verdict, as `trace` does
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Exit with status 1 on false rejections, false acceptances or wrong distances
    #[arg(long)]
    check: bool,
    /// The share of rays that --check allows to be wrong, such as 0.01%
    #[arg(long, value_parser = share, default_value = "0", value_name = "SHARE")]
    max_wrong: f64,
    #[command(flatten)]
    axes: AxisFlags,
}

impl JudgeFlags {
    pub fn run(self) -> Result<()> {
        let axes = self.axes.axes()?;
        let values = axes.single("judge")?;
        self.axes.note_unused(&[&axes], |axis| {
            (axis.description().level >= Level::Device).then_some("`judge` traces nothing itself")
        });
        if self.max_wrong > 0.0 && !self.check {
            note_no_effect("--max-wrong", "only --check uses it");
        }
        check_not_inputs(
            self.out.iter(),
            &[axes.input_files()?, vec![self.hits.clone()]].concat(),
        )?;
        let judged = JudgedFile::of(&values.workload(), &self.hits, self.out.as_deref())?;

        say(format!("In {}: {}", values.scene.label(), judged.summary))?;
        if judged.strays > 0 {
            eprintln!(
                "warning: for {} the ray passes well clear of the triangle, which only lies in the right plane; \
                 check that you number primitives from 0, in the file's order",
                counted(judged.strays, "neighbour")
            );
        }
        if !judged.worst.is_empty() {
            let mut table = vec![
                ["ray", "verdict", "your hit", "true hit"]
                    .map(String::from)
                    .into(),
            ];
            table.extend(judged.worst.iter().map(cells));
            say("The worst rays:")?;
            say_table(&table)?;
        }
        if self.check {
            judged.check(self.max_wrong)
        } else {
            Ok(())
        }
    }
}

fn cells(ray: &WrongRay) -> Vec<String> {
    let place = |primitive: u32, t: f64| format!("{primitive} at t = {t:.8e}");
    vec![
        ray.number.to_string(),
        ray.verdict.to_string(),
        match ray.given {
            FileHit::Miss => "none".into(),
            FileHit::At { primitive, t } => place(primitive, t),
            FileHit::Blocked => "blocked".into(),
        },
        ray.true_hit
            .map_or("none".into(), |hit| place(hit.primitive, hit.at.t)),
    ]
}
