//! The rays that show a fault again, and the folder that they are saved in.

use std::path::{Path, PathBuf};

use super::outcome::{Grade, ReproducerFiles};
use crate::base::files::{check_no_link, remove, write_bytes, write_whole};
use crate::base::words::shell_command;
use crate::base::{Error, Result};
use crate::commands::explain::Explanation;
use crate::geometry::files::{hits_text, write_rays, write_scene};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::results::published::not_ours;
use crate::tracer::interface::Tracer;
use crate::workload::pass::JudgedChunk;

const GRADE_FILE: &str = "grade.json";

pub struct Reproducer {
    pub scene: Scene,
    pub rays: Vec<Ray>,
    /// `None` if the tracer gave no answer.
    pub hits: Option<Vec<Hit>>,
}

impl Reproducer {
    /// These rays of `judged`, in its whole scene.
    pub fn of_rays(judged: &JudgedChunk, places: &[usize]) -> Self {
        Self {
            scene: judged.chunk.truth.scene().clone(),
            rays: places.iter().map(|&at| judged.chunk.rays[at]).collect(),
            hits: Some(places.iter().map(|&at| judged.hits[at]).collect()),
        }
    }

    /// One ray with only the triangles that it involves, if the tracer still has a fault there. A
    /// fault of a tree may need the whole scene.
    pub fn smallest(
        judged: &JudgedChunk,
        place: usize,
        tracer: &mut dyn Tracer,
        values: &Configuration,
    ) -> Self {
        let settings = &values.settings();
        let rays = &judged.chunk.rays[place..=place];
        let mut reduced = || -> Result<Option<Self>> {
            let truth = judged.chunk.truth;
            let chunk = RayChunk::new(truth, rays, settings.query, settings.cull);
            let alone = JudgedChunk::of_hits(&chunk, vec![judged.hits[place]], judged.detail)?;
            let scene = Explanation::of_answer(truth, &alone, settings)?.small_scene()?;

            tracer.prepare(&scene)?;
            let truth = Truth::new(&scene);
            let chunk = RayChunk::new(&truth, rays, settings.query, settings.cull);
            let again = JudgedChunk::trace(&chunk, tracer, settings)?;
            let is_same = again.judgements[0].is_fault()
                && again.judgements[0].verdict == judged.judgements[place].verdict;
            Ok(is_same.then(|| Self::of_rays(&again, &[0])))
        };
        let reduced = reduced().ok().flatten();
        reduced.unwrap_or_else(|| Self::of_rays(judged, &[place]))
    }

    /// Where it is to be saved as `stem`, and how a tracer with these `values` is given it again.
    pub fn files(&self, stem: &Path, values: &Configuration) -> Result<ReproducerFiles> {
        let [scene, rays, hits] =
            ["obj", "csv", "hits.csv"].map(|end| stem.with_added_extension(end));
        let is_one_answer = self.rays.len() == 1 && self.hits.is_some();
        let start = if is_one_answer {
            "raygauge explain --ray 0"
        } else {
            "raygauge trace"
        };
        let mut words = Vec::from_iter(start.split(' ').map(String::from));
        words.extend([Axis::Scene.flag(), scene.display().to_string()]);
        words.extend([Axis::Rays.flag(), rays.display().to_string()]);
        words.extend(values.flags_of(Level::Question..=Level::Method));
        Ok(ReproducerFiles {
            command: shell_command(&words)?,
            hits: self.hits.as_ref().map(|_| hits),
            scene,
            rays,
        })
    }

    fn save(&self, files: &ReproducerFiles) -> Result<()> {
        write_scene(&self.scene, &files.scene)?;
        write_whole(&files.rays, |file| {
            write_rays(file, 0, &self.rays).map_err(Error::writing(&files.rays))
        })?;
        let hits = self.hits.as_ref().zip(files.hits.as_ref());
        hits.map_or(Ok(()), |(hits, path)| {
            write_bytes(path, hits_text(hits).as_bytes())
        })
    }
}

/// The files that a grade has in `folder`. They go by name, since the folder may have been moved.
fn files_of(grade: &Grade, folder: &Path) -> Vec<PathBuf> {
    let reproducers = grade.checks.iter().flat_map(|check| &check.reproducer);
    let paths =
        reproducers.flat_map(|files| [&files.scene, &files.rays].into_iter().chain(&files.hits));
    paths
        .filter_map(|path| Some(folder.join(path.file_name()?)))
        .collect()
}

/// The files that an earlier grade left in `folder`.
fn earlier_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let path = folder.join(GRADE_FILE);
    check_no_link(&path)?;
    let Ok(bytes) = std::fs::read(&path) else {
        return Ok(Vec::new());
    };
    let earlier = serde_json::from_slice::<Grade>(&bytes).ok();
    let earlier = earlier.filter(|grade| !grade.flags.is_empty() && !grade.checks.is_empty());
    Ok(files_of(&earlier.ok_or_else(|| not_ours(&path))?, folder))
}

/// Removes an earlier grade from `folder`, and nothing else.
pub fn withdraw(folder: &Path) -> Result<()> {
    // The list goes last, so that no file of ours is ever there without being on it.
    let mut files = earlier_files(folder)?
        .into_iter()
        .chain([folder.join(GRADE_FILE)]);
    files.try_for_each(|path| remove(&path))
}

/// Replaces an earlier grade in `folder`, and nothing else. There is a reproducer for each check that
/// names one.
pub fn save(grade: &Grade, reproducers: &[Reproducer], folder: &Path) -> Result<()> {
    let earlier = earlier_files(folder)?;
    for path in files_of(grade, folder) {
        check_no_link(&path)?;
    }
    let is_in_the_way = |path: &&PathBuf| path.exists() && !earlier.contains(path);
    if let Some(path) = files_of(grade, folder).iter().find(is_in_the_way) {
        return Err(not_ours(path));
    }
    earlier.iter().try_for_each(|path| remove(path))?;
    // The list goes first, so that no file of ours is ever there without being on it.
    let json = serde_json::to_string_pretty(grade).map_err(Error::writing(folder))?;
    write_bytes(&folder.join(GRADE_FILE), (json + "\n").as_bytes())?;
    let files = grade.checks.iter().flat_map(|check| &check.reproducer);
    files
        .zip(reproducers)
        .try_for_each(|(files, reproducer)| reproducer.save(files))
}
