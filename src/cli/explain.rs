//! `explain`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::flags::{AxisFlags, CameraFlags, Single};
use super::trace::check_not_inputs;
use super::{say, say_table};
use crate::explain::Explanation;
use crate::numbers::counted;
use crate::plan::axes::{Axes, Axis};
use crate::render::Film;
use crate::results::ray_rows::{RAY_COLUMNS, ray_cells};
use crate::results::row::WorstRay;
use crate::results::saved::{Results, WORST_RAYS};
use crate::results::writer::write_whole;
use crate::study::Stage;
use crate::text_input::Parsed;
use crate::tracer::{Settings, Tracer};
use crate::words::{file_label, shell_word};
use crate::{Error, Result, mesh};

#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["ray", "pixel", "from"]).required(true).multiple(true)))]
#[command(after_help = "Examples:
  raygauge explain --scale 0.002 --ray 5
  raygauge explain --scale 0.003 --pixel 320,30 --save lost
  raygauge explain --from results/cracks --row 6")]
pub struct Explain {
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

impl Explain {
    pub fn run(self) -> Result<()> {
        let (saved, worst) = self
            .from
            .as_ref()
            .map_or(Ok((Axes::default(), None)), |folder| {
                saved_row(folder, self.row)
            })?;
        let axes = self.axes.over(saved)?;
        let single = Single::of(&axes, "explain")?;
        let mut stage = Stage::default();
        let mut device = single.open_device()?;
        let truth = stage.mount(&single.group.scene, &mut device)?;
        let picture = self.camera.picture();
        let (name, ray) = match (self.pixel, self.ray.or(worst), picture.size) {
            (Some([x, y]), _, [width, height]) if x >= width || y >= height => {
                return Err(Error::Input(format!(
                    "there is no pixel {x},{y} in an image of {width}x{height}, counted from 0"
                )));
            }
            (Some([x, y]), ..) => (
                format!("Pixel {x},{y}"),
                Film::new(truth.scene(), &single.group, &picture)?.ray([x, y]),
            ),
            (None, Some(number), _) => (
                format!("Ray {number}"),
                stage.rays(&single.group)?.nth(number)?,
            ),
            (None, None, _) => {
                return Err(Error::Input(format!(
                    "row {} has no wrong ray; name one with --ray",
                    self.row
                )));
            }
        };
        let settings = &single.method.settings;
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
        self.save
            .as_ref()
            .map_or(Ok(()), |name| save(&explanation, name, &axes, settings))
    }
}

fn save(explanation: &Explanation, name: &Path, axes: &Axes, settings: &Settings) -> Result<()> {
    let has_own_extension = name
        .extension()
        .is_some_and(|extension| extension == "obj" || extension == "csv");
    let stem = if has_own_extension {
        name.with_extension("")
    } else {
        name.to_owned()
    };
    let paths @ [scene, rays] =
        &["obj", "csv"].map(|extension| stem.with_added_extension(extension));
    check_not_inputs(paths.iter(), &axes.files())?;
    let triangles = explanation.triangles()?;
    write_whole(rays, |file| {
        writeln!(file, "{RAY_COLUMNS}\n{}", ray_cells(&explanation.ray))
            .map_err(Error::writing(rays))
    })?;
    mesh::write_obj(
        scene,
        triangles.iter().flatten().copied(),
        (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]),
    )?;

    let Settings {
        query,
        cull,
        kernel,
        epsilon,
        schedule,
        arithmetic,
    } = settings;
    let [scene, rays, kernel, device] = [
        scene.display().to_string(),
        rays.display().to_string(),
        kernel.argument(),
        axes.device[0].clone(),
    ]
    .map(|word| shell_word(&word));
    say(format!(
        "\nTo reproduce it:\n  raygauge trace --scene {scene} --rays {rays} --kernel {kernel} --epsilon {epsilon:e} \
         --query {query} --cull {cull} --loop {schedule} --arithmetic {arithmetic} --device {device}"
    ))
}

/// The axes of a saved row, and its worst ray.
fn saved_row(folder: &Path, number: usize) -> Result<(Axes, Option<u64>)> {
    let results = Results::open(folder)?;
    let row = results.rows.iter().find(|row| row.row == number);
    let row = row.ok_or_else(|| {
        Error::in_file(
            folder,
            format!("there is no row {number} among its {}", results.rows.len()),
        )
    })?;
    if row.kernel.is_empty() {
        return Err(Error::in_file(
            folder,
            format!(
                "row {number} is from the tracer `{}`, which this program does not have",
                row.device
            ),
        ));
    }
    let file_or_name = |label: &String| {
        let input = results
            .manifest
            .inputs
            .iter()
            .find(|input| file_label(input.path.as_ref()) == *label);
        let Some(input) = input else {
            return Ok(label.clone());
        };
        match crate::study::hash_file(input.path.as_ref())? {
            hash if hash == input.sha256 => Ok(input.path.clone()),
            _ => Err(Error::in_file(
                input.path.as_ref(),
                "it has changed since these results were measured",
            )),
        }
    };
    let values = [
        (Axis::Scene, file_or_name(&row.scene)?),
        (Axis::Rays, file_or_name(&row.rays)?),
        (Axis::Kernel, file_or_name(&row.kernel)?),
        (Axis::Triangles, row.triangles.to_string()),
        (Axis::RayCount, row.ray_count.to_string()),
        (Axis::Seed, row.seed.to_string()),
        (Axis::Scale, row.scale.to_string()),
        (Axis::Offset, row.offset.to_string()),
        (Axis::DirectionLength, row.direction_length.to_string()),
        (Axis::Epsilon, row.epsilon.unwrap_or_default().to_string()),
        (Axis::Query, row.query.clone()),
        (Axis::Cull, row.cull.clone()),
        (Axis::Loop, row.schedule.clone()),
        (Axis::Arithmetic, row.arithmetic.clone()),
        (Axis::Device, row.device.clone()),
    ];
    let mut axes = Axes::default();
    for (axis, value) in values {
        axes.set(axis, &[&value], "".as_ref())
            .map_err(|cause| Error::in_file(folder, format!("row {number}: {cause}")))?;
    }
    Ok((
        axes,
        results
            .table::<WorstRay>(WORST_RAYS)?
            .iter()
            .find(|worst| worst.row == number)
            .map(|worst| worst.ray),
    ))
}
