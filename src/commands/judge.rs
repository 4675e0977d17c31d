//! `judge`: verdicts for the hits that another tracer wrote to a file.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::summary::summary;
use super::trace::{RowOutput, judge_every_ray};
use crate::base::files::write_whole;
use crate::base::words::{Cause, Severity, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::input::hits_file::{FileHit, HitLine, HitsFile};
use crate::input::ray_file::{RayFile, RayNumbers};
use crate::input::text::Parsed;
use crate::judge::clues::Clue;
use crate::judge::suspects::Suspect;
use crate::judge::verdict::{Detail, RayChunk};
use crate::results::row::Row;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

/// A hits file, paired with the rays that it answers.
pub struct GivenHits<'a> {
    workload: &'a Workload,
    path: PathBuf,
    rows: Vec<HitLine>,
    detail: Detail,
}

pub struct JudgedFile {
    pub summary: String,
    /// Its counts and errors. It has no axes.
    pub row: Row,
    pub suspects: Vec<Suspect>,
    /// Worst first.
    pub worst: Vec<WrongRay>,
    /// The first ray with acne or a leak, unless faults have crowded it out.
    pub first_spawn_flaw: Option<u64>,
}

#[derive(Serialize)]
pub struct WrongRay {
    pub ray: u64,
    pub verdict: Verdict,
    pub severity: Severity,
    pub margin_ulps: Option<f32>,
    pub cause: Option<Cause>,
    pub clues: Vec<Clue>,
    #[serde(skip)]
    pub given: FileHit,
    pub true_primitive: Option<u32>,
    pub true_t: Option<f64>,
}

impl<'a> GivenHits<'a> {
    pub fn read(path: &Path, workload: &'a Workload, scenes: &mut SceneCache) -> Result<Self> {
        let primitives = scenes.truth(&workload.scene)?.scene().primitive_count();
        let generated = RayNumbers {
            count: workload.rays.count,
            labels: Vec::new(),
        };
        let rays = workload
            .rays
            .source
            .path()
            .map_or(Ok(generated), RayFile::numbers)?;
        let file = HitsFile::read(path, &rays, primitives.into(), workload.query)?;
        let detail = Detail::of(file.rows.iter().map(|row| Hit::from(row.hit)));
        Ok(Self {
            workload,
            path: path.into(),
            rows: file.rows,
            detail,
        })
    }

    /// Judges the answers for a chunk whose first ray is number `first`.
    pub fn judge<'c>(&self, first: u64, chunk: &'c RayChunk<'c>) -> Result<JudgedChunk<'c>> {
        let rows = self.rows.iter().skip(first as usize).take(chunk.rays.len());
        for (row, ray) in rows.clone().zip(chunk.rays.iter()) {
            check_echoes(row, ray, self.workload)
                .map_err(|cause| Error::in_file(&self.path, cause))?;
        }
        JudgedChunk::of_hits(chunk, rows.map(|row| row.hit.into()).collect(), self.detail)
    }

    /// Judges every answer, and writes each ray's row to `out` if there is one.
    pub fn judge_all(&self, scenes: &mut SceneCache, out: Option<&Path>) -> Result<JudgedFile> {
        let workload = self.workload;
        let mut judge_into = |out: Option<RowOutput>| {
            judge_every_ray(scenes, workload, out, |first, chunk| {
                self.judge(first, chunk)
            })
        };
        let tally = match out {
            Some(path) => write_whole(path, |file| judge_into(Some((file, path)))),
            None => judge_into(None),
        }?;

        let truth = scenes.truth(&workload.scene)?;
        let mut worst = Vec::new();
        for &(number, judgement) in &tally.worst {
            if let Some(severity) = judgement.severity() {
                let (ray, _) = scenes.rays(workload)?.nth(number)?;
                let true_hit = truth.closest(&ray, workload.cull);
                worst.push(WrongRay {
                    ray: number,
                    verdict: judgement.verdict,
                    severity,
                    margin_ulps: judgement.margin_ulps,
                    cause: judgement.cause,
                    clues: judgement.clues.iter().collect(),
                    given: self.rows[number as usize].hit,
                    true_primitive: true_hit.map(|hit| hit.primitive),
                    true_t: true_hit.map(|hit| hit.at.t),
                });
            }
        }
        Ok(JudgedFile {
            summary: summary(&tally, truth.scene()),
            row: Row::of_scene(truth.scene()).with_tally(&tally),
            suspects: tally.evidence.suspects(),
            worst,
            first_spawn_flaw: tally
                .worst
                .iter()
                .find(|ray| ray.1.spawn.any())
                .map(|ray| ray.0),
        })
    }
}

/// Refuses a row that repeats another ray than the one that it would be judged against.
fn check_echoes(row: &HitLine, ray: &Ray, workload: &Workload) -> Parsed<()> {
    let Some([origin, direction]) = row.echoes.as_deref() else {
        return Ok(());
    };
    // Some tracers print a direction after they have normalised it.
    let unit = ray.direction.as_dvec3().normalize_or_zero().as_vec3();
    // One ULP decides whether a ray that leaves a surface has acne.
    let is_bounce = workload.rays.source.is_bounce();
    let is_moved = is_bounce && origin.differs_at_all(ray.origin);
    let (part, echo, vector) = if is_moved || origin.contradicts(ray.origin) {
        ("origin", origin, ray.origin)
    } else if direction.contradicts(ray.direction) && direction.contradicts(unit) {
        ("direction", direction, ray.direction)
    } else {
        return Ok(());
    };
    let rays = workload.rays.source.argument();
    let advice = match workload.rays.source.path() {
        _ if is_bounce => "give the --kernel, --spawn and --bias that their rays were made with",
        Some(_) => "give the ray file, --scale, --offset and --direction-length that they answer",
        None => "name their ray file with --rays, which may be this same file",
    };
    Err(format!(
        "line {}: the row has the {part} {}, but that ray of `{rays}`, as placed in the scene, \
         has {vector}. These hits are for other rays; {advice}",
        row.line, echo.vector
    ))
}
