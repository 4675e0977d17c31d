//! `trace`.

use std::path::PathBuf;

use clap::Args;

use super::flags::AxisFlags;
use super::{say, standard_output};
use crate::base::files::{check_not_inputs, is_same_file, write_whole};
use crate::base::{Error, Result};
use crate::commands::trace::ReadyTrace;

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
        self.axes.note_unused(&[&axes], |_| None);
        check_not_inputs(
            [&self.out, &self.save_scene].into_iter().flatten(),
            &axes.input_files()?,
        )?;
        self.check_outputs_differ()?;
        let trace = ReadyTrace::new(&values)?;
        if let Some(path) = &self.save_scene {
            trace.save_scene(path)?;
            // Only now that the file exists can a link to it, or another letter case, be seen.
            self.check_outputs_differ()?;
        }
        match &self.out {
            Some(path) => say(write_whole(path, |file| trace.run((file, path)))?),
            None => {
                eprintln!(
                    "{}",
                    trace.run((&mut std::io::stdout(), standard_output()))?
                );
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
