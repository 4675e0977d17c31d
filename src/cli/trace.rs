//! `trace` and `rays`, which write a row for each ray.

use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, ProgramFlags};
use super::unused::starts_rays;
use super::{say, standard_output};
use crate::base::files::{check_not_inputs, is_same_file, write_whole};
use crate::base::notice::tell;
use crate::base::numbers::counted;
use crate::base::{Error, Result};
use crate::commands::export::{save_scene, write_rays};
use crate::commands::trace::{ReadyTrace, RowOutput};
use crate::geometry::scene::Scene;
use crate::plan::axes::{Axes, Axis, Configuration};
use crate::plan::axis::Level;
use crate::results::ray_rows::VertexOrder;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
pub struct RayRowFlags {
    /// Where the rows go [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Also write the triangles that these rays are for, bit for bit
    #[arg(long, value_name = "FILE.obj")]
    save_scene: Option<PathBuf>,
    #[command(flatten)]
    axes: AxisFlags,
}

#[derive(Args)]
pub struct TraceFlags {
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    rows: RayRowFlags,
}

impl TraceFlags {
    pub fn run(self) -> Result<()> {
        let values = self.rows.values("trace", |_, _| None)?;
        let timeout = self.programs.get_ready(&[&values.clone().into()])?;
        let mut trace = ReadyTrace::new(&values, timeout)?;
        if self.rows.save_scene.is_some() {
            trace.order = VertexOrder::AsTraced;
        }
        self.rows.save(trace.scene())?;
        self.rows.write(|out| trace.run(out))
    }
}

impl RayRowFlags {
    pub fn rays(self) -> Result<()> {
        let values = self.values("rays", |axis, axes| {
            (axis.description().level >= Level::Question && !starts_rays(axis, axes))
                .then_some("`rays` traces nothing")
        })?;
        let workload = values.workload();
        let mut scenes = SceneCache::default();
        let rays = scenes.rays(&workload)?;
        self.save(scenes.truth(&workload.scene)?.scene())?;
        self.write(|out| Ok(format!("Wrote {}.", counted(write_rays(rays, out)?, "ray"))))
    }

    fn values(
        &self,
        command: &str,
        ignores: fn(Axis, &Axes) -> Option<&'static str>,
    ) -> Result<Configuration> {
        let axes = self.axes.axes()?;
        let values = axes.single(command)?;
        self.axes.note_unused(&[&axes], |axis| ignores(axis, &axes));
        check_not_inputs(
            [&self.out, &self.save_scene].into_iter().flatten(),
            &axes.input_files()?,
        )?;
        self.check_outputs_differ().map(|()| values)
    }

    fn save(&self, scene: &Scene) -> Result<()> {
        let Some(path) = &self.save_scene else {
            return Ok(());
        };
        save_scene(scene, path)?;
        // Only now that the file exists can a link to it, or another letter case, be seen.
        self.check_outputs_differ()
    }

    /// `rows` gives a summary, which must not end up among the rows.
    fn write(&self, rows: impl FnOnce(RowOutput) -> Result<String>) -> Result<()> {
        match &self.out {
            Some(path) => say(write_whole(path, |file| rows((file, path)))?),
            None => {
                tell!("{}", rows((&mut std::io::stdout(), standard_output()))?);
                Ok(())
            }
        }
    }

    fn check_outputs_differ(&self) -> Result<()> {
        match (&self.out, &self.save_scene) {
            (Some(out), Some(scene)) if is_same_file(out, scene) => Err(Error::Input(
                "--out and --save-scene name the same file".into(),
            )),
            _ => Ok(()),
        }
    }
}
