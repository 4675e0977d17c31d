//! `judge`.

use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::flags::{AxisFlags, AxisUser, CheckFlags};
use super::terminal::tell;
use super::unused::{NoEffect, ignored_kernel};
use super::{say, say_json};
use crate::base::listener::Listener;
use crate::base::numbers::short;
use crate::base::{Error, Result};
use crate::commands::check::{Check, blind_spot};
use crate::commands::export::check_not_array;
use crate::commands::judge::{GivenHits, WrongRay};
use crate::commands::summary::summary;
use crate::commands::text_table::aligned;
use crate::geometry::scene::Scene;
use crate::input::hits_file::FileHit;
use crate::judge::tally::Tally;
use crate::plan::axes::Axis;
use crate::plan::axis::Level;
use crate::results::row::Row;
use crate::system::files::check_not_inputs;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
#[command(after_help = "Example:
  raygauge rays --rays edges --out rays.csv --save-scene scene.obj
  your-tracer scene.obj rays.csv > hits.csv
  raygauge judge --scene scene.obj --rays rays.csv --hits hits.csv --check --faults-only")]
pub struct JudgeFlags {
    /// The other tracer's rows: ray,t, and primitive,u,v,instance if it has them, or ray,count. It may be a .npy file, and `-` reads standard input
    #[arg(long, value_name = "FILE")]
    hits: PathBuf,
    /// Also write each ray's verdict, as `trace` does
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    check: CheckFlags,
    #[command(flatten)]
    axes: AxisFlags<JudgeFlags>,
}

impl AxisUser for JudgeFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        (axis.description().level >= Level::Device
            && !matches!(axis, Axis::Kernel | Axis::SphereTest))
        .then_some("`judge` traces nothing itself")
    }
}

impl JudgeFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let axes = self.axes.axes()?;
        let values = axes.single("judge")?;
        self.axes
            .check_used(&[&axes], listener, |axis| ignored_kernel(axis, &axes))?;

        check_not_array(self.out.as_deref(), "judge")?;
        let inputs = [axes.input_files()?, vec![self.hits.clone()]].concat();
        check_not_inputs(self.out.iter(), &inputs)?;
        let workload = values.workload();
        let scenes = &mut SceneCache::new(listener);
        let mut given = GivenHits::read(&self.hits, &workload, scenes)?;
        let (tally, _) = given.judge_all(scenes, self.out.as_deref())?;
        let report = JudgeReport::new(&given, &tally, scenes, self.check.asked())?;
        match self.json {
            true => say_json(&report.json)?,
            false => say(format!(
                "In {}: {}{}",
                values.scene.label(),
                report.summary,
                report.worst_rays
            ))?,
        }
        if let Some(warning) = report
            .warning
            .filter(|warning| Some(warning) != report.failure.as_ref())
        {
            tell!("warning: {warning}");
        }
        report
            .failure
            .map_or(Ok(()), |failure| Err(Error::Failed(failure)))
    }
}

/// All that `judge` says.
pub struct JudgeReport {
    /// It continues a sentence.
    pub summary: String,
    /// It begins with a line break, unless it is empty.
    pub worst_rays: String,
    pub json: Value,
    /// Why these rays may have missed a fault.
    pub warning: Option<String>,
    /// Why the check fails.
    pub failure: Option<String>,
}

impl JudgeReport {
    pub fn new(
        given: &GivenHits,
        tally: &Tally,
        scenes: &mut SceneCache,
        check: Option<Check>,
    ) -> Result<Self> {
        let worst = given.worst_rays(tally, scenes)?;
        let scene = given.truth().scene();
        let row = Row::of_scene(scene).with_tally(tally);
        let failure = check.and_then(|check| check.failure(&row));
        Ok(Self {
            summary: summary(tally, scene),
            worst_rays: worst_table(&worst),
            json: as_json(scene, tally, &worst, &failure),
            warning: blind_spot(&row),
            failure,
        })
    }
}

/// The counts and errors have the names of their columns in `results.csv`.
fn as_json(scene: &Scene, tally: &Tally, worst: &[WrongRay], failure: &Option<String>) -> Value {
    let row = Row::of_scene(scene).with_tally(tally);
    let warnings = [blind_spot(&row), tally.weights_warning().map(String::from)];
    json!({
        "precision": scene.unrounded.as_ref().map_or("f32", |_| "f64"),
        "ray_count": row.ray_count,
        "true_hits": row.true_hits,
        "faults": row.faults,
        "rounding": row.wrong_by_rounding(),
        "margin_max_ulps": row.margin_max_ulps,
        "coarse_hits": row.coarse_hits,
        "agree": row.agree,
        "wrong_distance": row.wrong_distance,
        "neighbour": row.neighbour,
        "false_rejections": row.false_rejections,
        "false_acceptances": row.false_acceptances,
        "escaped": row.escaped,
        "wrong_barycentrics": row.wrong_barycentrics,
        "false_rejection_rate": row.false_rejection_rate,
        "rate_low": row.rate_low,
        "rate_high": row.rate_high,
        "t_error_median_ulps": row.t_error_median_ulps,
        "t_error_p99_ulps": row.t_error_p99_ulps,
        "t_error_max_ulps": row.t_error_max_ulps,
        "barycentric_error_median": row.barycentric_error_median,
        "barycentric_error_p99": row.barycentric_error_p99,
        "barycentric_error_max": row.barycentric_error_max,
        "wrong_parity": row.wrong_parity,
        "duplicates": row.duplicates,
        "self_hits": row.self_hits,
        "acne": tally.own_acne.advice().map(|advice| json!({"rays": tally.own_acne.rays, "longest": tally.own_acne.longest, "advice": advice})),
        "leaks": row.leaks,
        "collapsed": row.collapsed,
        "degenerate": row.degenerate,
        "diagnosis": tally.evidence.suspects(),
        "worst_rays": worst,
        "warnings": Vec::from_iter(warnings.iter().flatten()),
        "failures": failure.as_slice(),
    })
}

fn worst_table(worst: &[WrongRay]) -> String {
    if worst.is_empty() {
        return String::new();
    }
    let [yours, truly] = match worst[0].true_count {
        Some(_) => ["your count", "true count"],
        None => ["your hit", "true hit"],
    };
    let header = ["ray", "severity", "verdict", yours, truly, "clues"];
    let mut table = vec![header.map(String::from)];
    table.extend(worst.iter().map(cells));
    format!(
        "\nThe worst rays, which `explain --hits` can follow:\n{}",
        aligned(&table).trim_end()
    )
}

fn cells(ray: &WrongRay) -> [String; 6] {
    let place = |(primitive, t): (u32, f64)| format!("{primitive} at t = {t:.8e}");
    let margin = ray
        .margin_ulps
        .map(|margin| format!(" ({} ULPs)", short(margin.into())));
    [
        ray.ray.to_string(),
        format!("{}{}", ray.severity, margin.unwrap_or_default()),
        ray.verdict.to_string(),
        match ray.given {
            FileHit::Miss | FileHit::MinusOne => "none".into(),
            FileHit::Distance(t) => format!("t = {t:.8e}"),
            FileHit::At { primitive, t, .. } => place((primitive, t)),
            FileHit::Blocked => "blocked".into(),
            FileHit::Count { count, .. } => count.to_string(),
        },
        match ray.true_count {
            Some(count) => count.to_string(),
            None => ray
                .true_primitive
                .zip(ray.true_t)
                .map_or("none".into(), place),
        },
        ray.clues.iter().map(|clue| clue.word()).join(", "),
    ]
}
