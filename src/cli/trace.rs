//! `trace`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::AxisFlags;
use super::{say, standard_output};
use crate::base::files::{check_not_inputs, write_whole};
use crate::base::{Error, Result};
use crate::commands::trace::{judge_every_ray, save_scene, summary};
use crate::tracer::device::open_device;
use crate::tracer::interface::Tracer;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge trace --rays edges --out rays.csv --save-scene scene.obj
  raygauge trace --scene scene.obj --rays rays.csv --out again.csv")]
pub struct TraceFlags {
    /// Where the rows go [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Also write the triangles as traced, bit for bit
    #[arg(long, value_name = "FILE.obj")]
    save_scene: Option<PathBuf>,
    #[command(flatten)]
    axes: AxisFlags,
}

impl TraceFlags {
    pub fn run(self) -> Result<()> {
        let axes = self.axes.axes()?;
        let values = axes.single("trace")?;
        let workload = values.workload();
        let settings = values.settings();
        let mut scenes = SceneCache::default();
        check_not_inputs(
            [&self.out, &self.save_scene].into_iter().flatten(),
            &axes.files(),
        )?;
        if self.out.is_some() && self.out == self.save_scene {
            return Err(Error::Input(
                "--out and --save-scene name the same file".into(),
            ));
        }
        let mut device = open_device(&values.device)?;
        let truth = scenes.prepare(&workload.scene, &mut device)?;
        if let Some(path) = &self.save_scene {
            save_scene(truth.scene(), path)?;
        }
        let name = device.name();
        let mut rows = |out: &mut dyn Write, path: &Path| {
            judge_every_ray(&mut scenes, &workload, Some((out, path)), |_, chunk| {
                JudgedChunk::trace(chunk, &mut device, &settings)
            })
        };
        let summary = |tally| format!("On {name}: {}", summary(&tally, truth.scene()));
        match &self.out {
            Some(path) => say(summary(write_whole(path, |file| rows(file, path))?)),
            None => rows(&mut std::io::stdout(), standard_output())
                .map(|tally| eprintln!("{}", summary(tally))),
        }
    }
}
