//! `explain`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::flags::{AxisFlags, CameraFlags};
use super::unused::{chooses_rays, note_no_effect};
use super::{say, say_table};
use crate::base::numbers::counted;
use crate::base::{Error, Result};
use crate::commands::explain::saved_row::SavedRow;
use crate::commands::explain::{Explanation, reproducer};
use crate::commands::render::Film;
use crate::input::text::Parsed;
use crate::tracer::device::open_device;
use crate::tracer::interface::Tracer;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["ray", "pixel", "from"]).required(true).multiple(true)))]
#[command(after_help = "Examples:
  raygauge explain --scale 0.002 --ray 5
  raygauge explain --scale 0.003 --pixel 320,30 --save lost
  raygauge explain --from results/cracks --row 6")]
pub struct ExplainFlags {
    /// The ray's number, from 0
    #[arg(long, value_name = "N")]
    ray: Option<u64>,
    /// The ray of this pixel of `render`, from the top left. Give the same camera flags
    #[arg(long, value_parser = pixel, value_name = "X,Y", conflicts_with = "ray")]
    pixel: Option<[u32; 2]>,
    /// Take the axes from a row of this result folder, and without --ray its worst ray
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// That row's number, as in the column `row`
    #[arg(long, value_name = "N", default_value_t = 0, requires = "from")]
    row: usize,
    /// Save the ray and the triangles involved, bit for bit, as NAME.obj and NAME.csv
    #[arg(long, value_name = "NAME")]
    save: Option<PathBuf>,
    #[command(flatten)]
    axes: AxisFlags,
    #[command(flatten)]
    camera: CameraFlags,
}

fn pixel(text: &str) -> Parsed<[u32; 2]> {
    let pair = text
        .split_once(',')
        .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pair.ok_or_else(|| "a pixel is two whole numbers, as in 320,240".into())
}

impl ExplainFlags {
    pub fn run(self) -> Result<()> {
        let saved = match &self.from {
            Some(folder) => SavedRow::read(folder, self.row)?,
            None => SavedRow::default(),
        };
        let axes = self.axes.over(saved.axes)?;
        let values = axes.single("explain")?;
        self.axes.note_unused(&[&axes], |axis| {
            (self.pixel.is_some() && chooses_rays(axis)).then_some("--pixel chooses the ray")
        });
        for flag in self.camera.given().filter(|_| self.pixel.is_none()) {
            note_no_effect(flag, "only --pixel uses the camera");
        }
        let workload = values.workload();
        let mut scenes = SceneCache::default();
        let mut device = open_device(&values.device)?;
        let truth = scenes.prepare(&workload.scene, &mut device)?;
        let picture = self.camera.picture();
        let (name, ray) = match (self.pixel, self.ray.or(saved.worst_ray), picture.size) {
            (Some([x, y]), _, [width, height]) if x >= width || y >= height => {
                return Err(Error::Input(format!(
                    "there is no pixel {x},{y} in an image of {width}x{height}, counted from 0"
                )));
            }
            (Some([x, y]), ..) => (
                format!("Pixel {x},{y}"),
                Film::new(truth.scene(), &workload, &picture)?.ray([x, y]),
            ),
            (None, Some(number), _) => (
                format!("Ray {number}"),
                scenes.rays(&workload)?.nth(number)?,
            ),
            (None, None, _) => {
                return Err(Error::Input(format!(
                    "row {} has no wrong ray; name one with --ray",
                    self.row
                )));
            }
        };
        let settings = &values.settings();
        let explanation = Explanation::of(&mut device, &truth, ray, settings)?;

        say(format!(
            "{name}, with {} on {}",
            settings.kernel,
            device.name()
        ))?;
        say_table(&explanation.overview())?;
        for (heading, table) in explanation.steps() {
            say(format!("\n{heading}"))?;
            say_table(&table)?;
        }
        say(format!("\n{}", explanation.conclusion()))?;
        if let collapsed @ 1.. = truth.scene().collapsed {
            say(format!(
                "Rounding the scene to f32 collapsed {}, which the truth cannot hit either.",
                counted(collapsed, "triangle")
            ))?;
        }
        let Some(name) = &self.save else {
            return Ok(());
        };
        let command = reproducer::save(&explanation, name, &axes)?;
        say(format!("\nTo reproduce it:\n  {command}"))
    }
}
