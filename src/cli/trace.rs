//! `trace` and `rays`, which write a row for each ray.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use super::flags::{AxisFlags, AxisUser, ProgramFlags};
use super::terminal::tell;
use super::unused::{NoEffect, ignored_kernel};
use super::{say, standard_output};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::numbers::counted;
use crate::commands::export::{check_not_array, save_scene, write_rays};
use crate::commands::trace::{RowOutput, trace};
use crate::geometry::scene::Scene;
use crate::plan::axes::{Axes, Axis, Configuration};
use crate::plan::axis::Level;
use crate::results::ray_rows::VertexOrder;
use crate::system::files::{check_not_inputs, is_same_file, write_whole};
use crate::system::progress::Progress;
use crate::workload::scene_cache::SceneCache;
use crate::workload::stream::ray_numbers;

#[derive(Args)]
struct RayRowFlags {
    /// Where the rows go. `rays` also writes a .npy file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the triangles that these rays are for, bit for bit. Spheres go to a .csv file
    #[arg(long, value_name = "FILE.obj")]
    save_scene: Option<PathBuf>,
}

#[derive(Args)]
pub struct TraceFlags {
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    rows: RayRowFlags,
    #[command(flatten)]
    axes: AxisFlags,
}

#[derive(Args)]
pub struct RaysFlags {
    #[command(flatten)]
    rows: RayRowFlags,
    #[command(flatten)]
    axes: AxisFlags<RaysFlags>,
}

impl AxisUser for RaysFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        (axis.description().level >= Level::Question
            && !matches!(axis, Axis::Kernel | Axis::SphereTest))
        .then_some("`rays` traces nothing")
    }
}

impl TraceFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let axes = self.axes.axes()?;
        self.axes.check_used(&[&axes], listener, |_| None)?;
        check_not_array(self.rows.out.as_deref(), "trace")?;
        let values = self.rows.values("trace", &axes)?;
        let mut open = self.programs.open(&axes, listener)?;
        let scenes = &mut SceneCache::new(listener);
        let truth = scenes.prepare(&values.workload().scene, open.tracer())?;
        self.rows.save(truth.scene())?;
        // Rows that go with a saved copy of the scene follow that copy.
        let order = match self.rows.save_scene {
            Some(_) => VertexOrder::AsTraced,
            None => VertexOrder::OfFile,
        };
        self.rows.write(listener, |out, progress| {
            trace(open.as_mut(), scenes, &values, (out, order), progress)
        })
    }
}

impl RaysFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let axes = self.axes.axes()?;
        self.axes
            .check_used(&[&axes], listener, |axis| ignored_kernel(axis, &axes))?;
        let workload = self.rows.values("rays", &axes)?.workload();
        let mut scenes = SceneCache::new(listener);
        let rays = scenes.rays(&workload)?;
        self.rows.save(scenes.truth(&workload.scene)?.scene())?;
        let count = ray_numbers(&workload.rays, listener)?.count;
        self.rows.write(listener, |out, progress| {
            let written = write_rays(rays, (progress, count), out)?;
            Ok(format!("Wrote {}.", counted(written, "ray")))
        })
    }
}

impl RayRowFlags {
    fn values(&self, command: &str, axes: &Axes) -> Result<Configuration> {
        let values = axes.single(command)?;
        check_not_inputs(
            self.out.iter().chain(&self.save_scene),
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
    fn write(
        &self,
        listener: &Listener,
        rows: impl FnOnce(RowOutput, Progress) -> Result<String>,
    ) -> Result<()> {
        // A bar would get among the rows.
        let progress = match self.out.is_none() && std::io::stdout().is_terminal() {
            true => Progress::new(&Listener::default()),
            false => Progress::new(listener),
        };
        match &self.out {
            Some(path) => say(write_whole(path, |file| rows((file, path), progress))?),
            None => {
                tell!(
                    "{}",
                    rows((&mut std::io::stdout(), standard_output()), progress)?
                );
                Ok(())
            }
        }
    }

    fn check_outputs_differ(&self) -> Result<()> {
        match (&self.out, &self.save_scene) {
            (Some(out), Some(scene)) if is_same_file(out, scene) => {
                Err(invalid!("--out and --save-scene name the same file"))
            }
            _ => Ok(()),
        }
    }
}
