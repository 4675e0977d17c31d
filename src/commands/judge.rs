//! `judge`: verdicts for the hits that another tracer wrote to a file.

use std::path::Path;

use super::trace::{RowOutput, judge_every_ray, summary};
use crate::base::files::write_whole;
use crate::base::numbers::{counted, short};
use crate::base::words::Verdict;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::input::hits_file::{FileHit, HitLine, HitsFile};
use crate::input::ray_file::{RayFile, RayNumbers};
use crate::input::text::Parsed;
use crate::judge::tally::Tally;
use crate::judge::truth::TrueHit;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

/// Ties and neighbours show the right surface, so they are not among these.
const WRONG: [Verdict; 3] = [
    Verdict::FalseRejection,
    Verdict::FalseAcceptance,
    Verdict::WrongDistance,
];

pub struct JudgedFile {
    pub summary: String,
    /// Neighbours that only share the true hit's plane.
    pub strays: u64,
    /// Worst first.
    pub worst: Vec<WrongRay>,
    tally: Tally,
}

pub struct WrongRay {
    pub number: u64,
    pub verdict: Verdict,
    pub given: FileHit,
    pub true_hit: Option<TrueHit>,
}

impl JudgedFile {
    /// Judges the file `hits`, and writes each ray's row to `out` if there is one.
    pub fn of(workload: &Workload, hits: &Path, out: Option<&Path>) -> Result<Self> {
        let mut scenes = SceneCache::default();
        let truth = scenes.truth(&workload.scene)?;
        let ray_file = workload.rays.source.path();
        let generated = RayNumbers {
            count: workload.rays.count,
            labels: Vec::new(),
        };
        let rays = ray_file.map_or(Ok(generated), RayFile::numbers)?;
        let primitives = truth.scene().primitive_count().into();
        let given = HitsFile::read(hits, &rays, primitives, workload.query)?;

        let mut strays = 0;
        let mut judge_into = |out: Option<RowOutput>| {
            judge_every_ray(&mut scenes, workload, out, |first, chunk| {
                let rows = given
                    .rows
                    .iter()
                    .skip(first as usize)
                    .take(chunk.rays.len());
                for (row, ray) in rows.clone().zip(chunk.rays.iter()) {
                    check_echoes(row, ray, workload)
                        .map_err(|cause| Error::in_file(hits, cause))?;
                }
                let judged = JudgedChunk {
                    is_boolean: given.is_boolean,
                    ..JudgedChunk::of_hits(chunk, rows.map(as_hit).collect())?
                };
                strays += chunk.strays(&judged.hits, &judged.judgements);
                Ok(judged)
            })
        };
        let tally = match out {
            Some(path) => write_whole(path, |file| judge_into(Some((file, path)))),
            None => judge_into(None),
        }?;

        let mut worst = Vec::new();
        for &(number, judgement) in &tally.worst {
            if WRONG.contains(&judgement.verdict) {
                let ray = scenes.rays(workload)?.nth(number)?;
                worst.push(WrongRay {
                    number,
                    verdict: judgement.verdict,
                    given: given.rows[number as usize].hit,
                    true_hit: truth.closest(&ray, workload.cull),
                });
            }
        }
        Ok(Self {
            summary: summary(&tally, truth.scene()),
            strays,
            worst,
            tally,
        })
    }

    /// Fails if more than this share of the rays is wrong.
    pub fn check(&self, max_wrong: f64) -> Result<()> {
        let wrong: u64 = WRONG.iter().map(|&verdict| self.tally.count(verdict)).sum();
        if wrong as f64 <= max_wrong * self.tally.rays as f64 {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "{wrong} of {} wrong, over --max-wrong {}",
            counted(self.tally.rays, "ray"),
            short(max_wrong)
        )))
    }
}

/// Refuses a row that repeats another ray than the one that it would be judged against.
fn check_echoes(row: &HitLine, ray: &Ray, workload: &Workload) -> Parsed<()> {
    let Some([origin, direction]) = row.echoes.as_deref() else {
        return Ok(());
    };
    // Some tracers print a direction after they have normalised it.
    let unit = ray.direction.as_dvec3().normalize_or_zero().as_vec3();
    let (part, echo, vector) = if origin.contradicts(ray.origin) {
        ("origin", origin, ray.origin)
    } else if direction.contradicts(ray.direction) && direction.contradicts(unit) {
        ("direction", direction, ray.direction)
    } else {
        return Ok(());
    };
    let rays = workload.rays.source.argument();
    let advice = match workload.rays.source.path() {
        Some(_) => "give the ray file, --scale, --offset and --direction-length that they answer",
        None => "name their ray file with --rays, which may be this same file",
    };
    Err(format!(
        "line {}: the row has the {part} {}, but that ray of `{rays}`, as placed in the scene, \
         has {vector}. These hits are for other rays; {advice}",
        row.line, echo.vector
    ))
}

/// A hits file has no barycentrics. The verdict on a shadow ray reads only whether there is a hit.
fn as_hit(row: &HitLine) -> Hit {
    match row.hit {
        FileHit::Miss => Hit::MISS,
        FileHit::At { primitive, t } => Hit::new(primitive, t as f32, f32::NAN, f32::NAN),
        FileHit::Blocked => Hit::new(0, 0.0, f32::NAN, f32::NAN),
    }
}
