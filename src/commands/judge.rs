//! `judge`: verdicts for the hits that another tracer wrote to a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::check::blind_spot;
use super::trace::{CHUNK_RAYS, RowOutput, judge_every_ray};
use crate::base::error::invalid;
use crate::base::numbers::round;
use crate::base::statistics::Share;
use crate::base::words::{Cause, Severity, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::input::hits_file::{FileHit, HitLine, HitsFile};
use crate::input::ray_file::{RayFile, RayNumbers};
use crate::judge::acne::OwnAcne;
use crate::judge::clues::Clue;
use crate::judge::tally::Tally;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::results::ray_rows::VertexOrder;
use crate::results::row::Row;
use crate::system::files::write_whole;
use crate::system::memory::{self, scene_bytes};
use crate::system::progress::Progress;
use crate::tracer::pass::JudgedChunk;
use crate::workload::chunks::Chunks;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;
use crate::workload::unrounded::UnroundedFiles;

/// Of the answers that are right in only one precision, so many must surely be right in f64.
const CLEAR_MAJORITY: f64 = 2.0 / 3.0;
/// A t that is this many times closer to the unrounded truth than to the rounded one was found in f64.
const FAR_CLOSER: f64 = 1024.0;

/// How one answer fares in one precision.
struct AnswerFit {
    is_wrong: bool,
    /// The error of its t, if it names no other primitive than the true one and has more digits than f32.
    t_error: Option<f64>,
}

/// A tracer in f32 can print a round number that is exactly the unrounded t, but not such digits.
fn has_more_digits_than_f32(t: f64) -> bool {
    f64::from(t as f32) != t && round(t, 9) != t
}

/// A hits file, paired with the rays that it answers.
pub struct GivenHits<'a> {
    workload: &'a Workload,
    path: PathBuf,
    rows: Vec<HitLine>,
    detail: Detail,
    /// Of the f32 scene, or of the unrounded one for a tracer in f64. That may have its own rays.
    truth: Truth,
    unrounded_rays: Arc<Vec<WideRay>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub true_count: Option<u32>,
}

impl<'a> GivenHits<'a> {
    pub fn read(path: &Path, workload: &'a Workload, scenes: &mut SceneCache) -> Result<Self> {
        let mut truth = scenes.truth(&workload.scene)?;
        let listener = &scenes.listener;
        let rays = match workload.rays.source.path() {
            Some(path) => RayFile::numbers(path, listener)?,
            None => RayNumbers {
                count: workload.rays.count,
                labels: Vec::new(),
            },
        };
        let file = HitsFile::read(path, &rays, truth.scene(), workload.query, listener)?;
        // Only a primitive of the whole scene shows that the tracer got that scene flattened.
        let is_unnamed = |row: &HitLine| {
            matches!(
                row.hit,
                FileHit::Distance(_) | FileHit::Blocked | FileHit::Count { .. }
            )
        };
        if file.names_instances || file.rows.iter().any(is_unnamed) {
            truth = truth.allowing_transforms();
        }
        let hits = file.rows.par_iter().map(|row| Hit::from(row.hit));
        let mut given = Self {
            workload,
            path: path.into(),
            detail: Detail::of(truth.scene(), hits),
            rows: file.rows,
            truth,
            unrounded_rays: Arc::default(),
        };
        if let Some(files) = UnroundedFiles::read(workload, scenes)? {
            given.choose_precision(files, scenes)?;
        }
        Ok(given)
    }

    /// Keeps to f32 unless the answers fit the unrounded numbers clearly better. The choice is made
    /// for the whole file, or else a tracer in f32 would have some errors forgiven by chance.
    fn choose_precision(&mut self, files: UnroundedFiles, scenes: &mut SceneCache) -> Result<()> {
        let has_wrong = |fits: &[AnswerFit]| fits.iter().any(|fit| fit.is_wrong);
        let (in_f32, row) = self.fits(scenes)?;
        if !has_wrong(&in_f32) && blind_spot(&row).is_none() {
            return Ok(());
        }
        let scene = &files.scene;
        memory::check(2 * scene_bytes(scene.triangles.len() as u64, scene.positions.len() as u64))?;
        let rounded = std::mem::replace(&mut self.truth, Truth::new(scene));
        self.unrounded_rays = Arc::new(files.rays);
        let (in_f64, _) = self.fits(scenes)?;

        let both = || in_f32.iter().zip(&in_f64);
        let differing = both().filter(|(narrow, wide)| narrow.is_wrong != wide.is_wrong);
        let only_in_f32 = differing.clone().filter(|(narrow, _)| narrow.is_wrong);
        let for_f64 = Share::new(only_in_f32.count() as u64, differing.count() as u64);
        let is_clear = for_f64.is_some_and(|share| share.is_surely_over(CLEAR_MAJORITY));
        let t_errors = both().filter_map(|(narrow, wide)| narrow.t_error.zip(wide.t_error));
        let closer = t_errors
            .clone()
            .filter(|(narrow, wide)| FAR_CLOSER * wide < *narrow);
        let has_wide_digits = 2 * closer.count() > t_errors.count();
        if has_wrong(&in_f64) && !is_clear && !has_wide_digits {
            self.truth = rounded;
            self.unrounded_rays = Arc::default();
        }
        Ok(())
    }

    /// The fit of each answer, and the counts of all.
    fn fits(&self, scenes: &mut SceneCache) -> Result<(Vec<AnswerFit>, Row)> {
        let mut fits = Vec::new();
        let (tally, _) =
            judge_every_ray(self.chunks(scenes)?, self.progress(scenes), None, |chunk| {
                let judged = self.judge(chunk)?;
                let given = self.rows.iter().skip(chunk.first as usize);
                for ((row, truly), judgement) in
                    given.zip(chunk.true_hits.iter()).zip(&judged.judgements)
                {
                    let t_error = truly.and_then(|truly| {
                        let t = match row.hit {
                            FileHit::At { primitive, t, .. } if primitive == truly.primitive => t,
                            FileHit::Distance(t) => t,
                            _ => return None,
                        };
                        has_more_digits_than_f32(t).then(|| (t - truly.at.t).abs())
                    });
                    let is_wrong = judgement.severity().is_some();
                    fits.push(AnswerFit { is_wrong, t_error });
                }
                Ok(judged)
            })?;
        Ok((fits, Row::default().with_tally(&tally)))
    }

    fn chunks(&self, scenes: &mut SceneCache) -> Result<Chunks> {
        let chunks = scenes.chunks(self.workload, CHUNK_RAYS)?;
        Ok(chunks.unrounded(self.truth.clone(), self.unrounded_rays.clone()))
    }

    fn progress(&self, scenes: &SceneCache) -> (Progress, u64) {
        (Progress::new(&scenes.listener), self.rows.len() as u64)
    }

    /// The truth that the answers are judged by.
    pub fn truth(&self) -> &Truth {
        &self.truth
    }

    /// The chunk of `ray` alone, which has this `number`.
    pub fn chunk_of(&self, number: u64, ray: Ray) -> RayChunk<'_> {
        let unrounded = self
            .unrounded_rays
            .get(number as usize..)
            .unwrap_or_default();
        let Workload { query, cull, .. } = *self.workload;
        let mut chunk =
            RayChunk::with_unrounded(&self.truth, vec![ray].into(), unrounded, query, cull);
        chunk.first = number;
        chunk
    }

    /// Judges the answers for the rays of a chunk.
    pub fn judge<'c>(&self, chunk: &'c RayChunk<'c>) -> Result<JudgedChunk<'c>> {
        let rows = self
            .rows
            .iter()
            .skip(chunk.first as usize)
            .take(chunk.rays.len());
        for (row, ray) in rows.clone().zip(chunk.rays.iter()) {
            let meaning = row.hit.check_meaning(ray);
            meaning
                .map_err(|cause| invalid!("line {}: {cause}", row.line))
                .and_then(|()| check_echoes(row, ray, self.workload))
                .map_err(|cause| Error::in_file(&self.path, cause))?;
        }
        let hits = rows.map(|row| self.truth.scene().reorder_weights(row.hit.into()));
        let mut judged = JudgedChunk::of_hits(chunk, hits.collect(), self.detail)?;
        if self.workload.rays.source.path().is_some() {
            judged.own_acne = OwnAcne::of(chunk, &judged.hits, self.detail);
        }
        Ok(judged)
    }

    /// Judges every answer, and writes each ray's row to `out` if there is one.
    pub fn judge_all(&self, scenes: &mut SceneCache, out: Option<&Path>) -> Result<Tally> {
        let chunks = self.chunks(scenes)?;
        let progress = self.progress(scenes);
        let (mut tally, lost) = match out {
            None => judge_every_ray(chunks, progress, None, |chunk| self.judge(chunk))?,
            Some(path) => write_whole(path, |file| {
                let out: (RowOutput, _) = ((file, path), VertexOrder::OfFile);
                judge_every_ray(chunks, progress, Some(out), |chunk| self.judge(chunk))
            })?,
        };
        lost.conclude(None, &mut tally);
        Ok(tally)
    }

    /// The wrong answers that `tally` has kept, worst first.
    pub fn worst_rays(&self, tally: &Tally, scenes: &mut SceneCache) -> Result<Vec<WrongRay>> {
        // In order, so that a file is read only once.
        let mut stream = scenes.rays(self.workload)?;
        let mut rays = BTreeMap::new();
        for number in tally.worst.iter().map(|&(number, _)| number).sorted() {
            rays.insert(number, stream.nth(number)?.0);
        }
        let mut worst = Vec::new();
        for &(number, judgement) in &tally.worst {
            if let Some(severity) = judgement.severity() {
                let chunk = self.chunk_of(number, rays[&number]);
                let true_hit = chunk.true_hits[0];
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
                    true_count: chunk.true_counts.first().copied(),
                });
            }
        }
        Ok(worst)
    }
}

/// Refuses a row that repeats another ray than the one that it would be judged against.
fn check_echoes(row: &HitLine, ray: &Ray, workload: &Workload) -> Result<()> {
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
        _ if is_bounce => {
            "give the --kernel, --spawn, --bias and --view-distance that their rays were made with"
        }
        Some(_) => "give the ray file, --scale, --offset and --direction-length that they answer",
        None => "name their ray file with --rays, which may be this same file",
    };
    Err(invalid!(
        "line {}: the row has the {part} {}, but that ray of `{rays}`, as placed in the scene, \
         has {vector}. These hits are for other rays; {advice}",
        row.line,
        echo.vector
    ))
}
