//! `explain`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::flags::{AxisFlags, CameraFlags, ProgramFlags};
use super::render::ignored_by_pixels;
use super::say;
use super::unused::{ignored_kernel, refusal};
use super::witness::check_triangle;
use crate::base::error::{invalid, name_of};
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::commands::explain::saved_row::SavedRow;
use crate::commands::explain::{ChosenRay, Explanation};
use crate::commands::judge::GivenHits;
use crate::commands::render::Film;
use crate::devices::open::OpenTracer;
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::tracer::interface::answerer;
use crate::workload::scene_cache::SceneCache;

#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["ray", "pixel", "from", "hits"]).required(true).multiple(true)))]
#[command(after_help = "Examples:
  raygauge explain --scale 0.002 --ray 5
  raygauge explain --scale 0.003 --pixel 320,30 --save lost
  raygauge explain --rays edges --epsilon 0 --ray 0 --worked
  raygauge explain --rays bounce --spawn none --ray 0
  raygauge explain --from results/cracks --row 6
  raygauge explain --scene scene.obj --rays rays.csv --hits hits.csv --ray 5")]
pub struct ExplainFlags {
    /// The ray's number, from 0
    #[arg(long, value_name = "N")]
    ray: Option<u64>,
    /// The ray of this pixel of `render`, from the top left. Give the same camera flags. With
    /// --spawn or --bias it is the pixel's shadow ray
    #[arg(long, value_parser = pixel, value_name = "X,Y", conflicts_with = "ray")]
    pixel: Option<[u32; 2]>,
    /// Take the axes from a row of this result folder, and without --ray its worst ray
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// That row's number, as in the column `row`
    #[arg(long, value_name = "N", default_value_t = 0, requires = "from")]
    row: usize,
    /// Explain another tracer's answer from this hits file, and without --ray its worst one
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["pixel", "from"])]
    hits: Option<PathBuf>,
    /// Also work through the course's test, step by step, for each triangle involved
    #[arg(long)]
    worked: bool,
    /// Work through it for this triangle instead, numbered from 0, whether the ray hits it or not
    #[arg(long, value_name = "N")]
    triangle: Option<usize>,
    /// Save the ray and the triangles involved, bit for bit, as NAME.obj and NAME.csv
    #[arg(long, value_name = "NAME")]
    save: Option<PathBuf>,
    #[command(flatten)]
    programs: ProgramFlags,
    #[command(flatten)]
    axes: AxisFlags,
    #[command(flatten)]
    camera: CameraFlags,
}

fn pixel(text: &str) -> Result<[u32; 2]> {
    let pair = text
        .split_once(',')
        .and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    pair.ok_or_else(|| invalid!("a pixel is two whole numbers, as in 320,240"))
}

impl ExplainFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let saved = match &self.from {
            Some(folder) => SavedRow::read(folder, self.row, self.axes.has(Axis::Tracer))?,
            None => SavedRow::default(),
        };
        let axes = self.axes.over(saved.axes)?;
        let axes = axes.bouncing_if(|axis| self.pixel.is_some() && self.axes.has(axis));
        let values = axes.single("explain")?;
        let is_worked = self.worked || self.triangle.is_some();
        self.axes
            .check_used(&[&axes], listener, |axis| match axis {
                _ if self.pixel.is_some() => ignored_by_pixels(axis, &self.axes),
                _ if self.hits.is_none() || axis.description().level < Level::Device => None,
                Axis::Kernel | Axis::SphereTest => ignored_kernel(axis, &axes),
                Axis::Epsilon if is_worked => None,
                _ => Some("--hits gives the answer"),
            })?;
        if let (Some(flag), None) = (self.camera.given().next(), self.pixel) {
            return Err(refusal(flag, "only --pixel uses the camera"));
        }
        let timeout = self.programs.get_ready(&[&axes], listener)?;
        let scenes = &mut SceneCache::new(listener);
        let workload = &values.workload();
        let truth = scenes.truth(&workload.scene)?;
        self.triangle
            .map_or(Ok(()), |triangle| check_triangle(triangle, truth.scene()))?;
        let settings = &values.settings();
        let mut given;
        let explanation = if let Some(path) = &self.hits {
            given = GivenHits::read(path, workload, scenes)?;
            let number = self
                .ray
                .map_or_else(|| worst_ray(&mut given, scenes, path), Ok)?;
            let ray = scenes.rays(workload)?.nth(number)?;
            let explanation = Explanation::of_file(&given, number, ray, settings)?;
            say(format!("Ray {number}, as {} answers it", name_of(path)))?;
            explanation
        } else {
            let mut open = values.open_tracer(timeout, listener)?;
            if let Some(then) = &saved.program
                && let Some(now) = open.program()?
                && !then.hashes().eq(now.hashes())
            {
                let note = "this is not the build of the program that the row was measured with.";
                listener.note(note.into());
            }
            scenes.prepare(&workload.scene, open.tracer())?;
            let (name, rays) = self.chosen_rays(&values, open.as_mut(), scenes, saved.worst_ray)?;
            let tracer = open.tracer();
            let explain = |ray| Explanation::of_tracer(tracer, &truth, ray, settings);
            let explained: Vec<_> = rays.into_iter().map(explain).collect::<Result<_>>()?;
            let explanation = explained.into_iter().min_by_key(|story| !story.is_flawed());
            let explanation = explanation.ok_or_else(|| {
                invalid!(
                    "that pixel sends no shadow ray, because it shows nothing that faces a light; \
                    leave out --spawn and --bias to explain the camera's ray"
                )
            })?;
            say(format!("{name}, with {}", answerer(tracer, settings)))?;
            explanation
        };
        say(explanation.story(values.protection()))?;
        if is_worked {
            say(format!("\n{}", explanation.worked_examples(self.triangle)))?;
        }
        let Some(name) = &self.save else {
            return Ok(());
        };
        let inputs = Vec::from_iter(axes.input_files()?.into_iter().chain(self.hits.clone()));
        let command = explanation.save(name, &values, &inputs)?;
        say(format!("\nTo reproduce it:\n  {command}"))
    }

    /// What to call the ray that the flags name, and that ray. A pixel may have several shadow rays.
    fn chosen_rays(
        &self,
        values: &Configuration,
        open: &mut dyn OpenTracer,
        scenes: &mut SceneCache,
        worst: Option<u64>,
    ) -> Result<(String, Vec<ChosenRay>)> {
        let workload = &values.workload();
        let Some([x, y]) = self.pixel else {
            let no_ray = || invalid!("row {} has no wrong ray; name one with --ray", self.row);
            let number = self.ray.or(worst).ok_or_else(no_ray)?;
            let ray = scenes.rays(workload)?.nth(number)?;
            return Ok((format!("Ray {number}"), vec![ray]));
        };
        let picture = self.camera.picture();
        let [width, height] = picture.size;
        if x >= width || y >= height {
            return Err(invalid!(
                "there is no pixel {x},{y} in an image of {width}x{height}, counted from 0"
            ));
        }
        let truth = scenes.truth(&workload.scene)?;
        let film = Film::new(truth.scene(), workload, &picture)?;
        if !values.rays.is_bounce() {
            return Ok((format!("Pixel {x},{y}"), vec![(film.ray([x, y]), None)]));
        }
        let rays = film.shadow_rays([x, y], open, &truth, values)?.into_iter();
        let rays = rays.map(|(ray, departure)| (ray, Some(departure)));
        Ok((format!("The shadow ray of pixel {x},{y}"), rays.collect()))
    }
}

/// The worst wrong answer, or else the first ray with acne or a leak.
fn worst_ray(given: &mut GivenHits, scenes: &mut SceneCache, path: &Path) -> Result<u64> {
    let kept = given.judge_all(scenes, None)?.0.worst;
    let worst = kept.iter().find(|ray| ray.1.severity().is_some());
    let worst = worst
        .or(kept.iter().find(|ray| ray.1.spawn.any()))
        .map(|ray| ray.0);
    worst.ok_or_else(|| Error::in_file(path, "it has no wrong answer; name a ray with --ray"))
}
