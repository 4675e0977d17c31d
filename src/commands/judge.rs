//! `judge`: verdicts for the hits that another tracer gave.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::check::blind_spot;
use super::trace::{CHUNK_RAYS, RowOutput, judge_every_ray};
use crate::base::Result;
use crate::base::error::{invalid, name_of};
use crate::base::numbers::round;
use crate::base::statistics::Share;
use crate::base::words::{Cause, Severity, Verdict};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::input::hits_file::{Echo, FileHit, HitsFile};
use crate::inquiry::diagnosis::LostHits;
use crate::judge::acne::OwnAcne;
use crate::judge::clues::Clue;
use crate::judge::tally::Tally;
use crate::judge::truth::{TrueHit, Truth};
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
use crate::workload::stream::ray_numbers;
use crate::workload::unrounded::UnroundedFiles;

/// Of the answers that are right in only one precision, so many must surely be right in f64.
const CLEAR_MAJORITY: f64 = 2.0 / 3.0;
/// A t that is this many times closer to the unrounded truth than to the rounded one was found in f64.
const FAR_CLOSER: f64 = 1024.0;

/// What is kept of each answer.
pub struct RayOutcome {
    pub verdict: Verdict,
    pub severity: Option<Severity>,
    pub cause: Option<Cause>,
    pub margin_ulps: Option<f32>,
}

/// How all the answers fare in one precision.
struct JudgedHits {
    tally: Tally,
    lost: LostHits,
    outcomes: Vec<RayOutcome>,
    /// While the precision is chosen, the error of each t that names no other primitive than the true one.
    t_errors: Vec<Option<f64>>,
}

impl JudgedHits {
    fn are_wrong(&self) -> impl Iterator<Item = bool> + Clone {
        self.outcomes
            .iter()
            .map(|outcome| outcome.severity.is_some())
    }
}

/// A tracer in f32 can print a round number that is exactly the unrounded t, but not such digits.
fn has_more_digits_than_f32(t: f64) -> bool {
    f64::from(t as f32) != t && round(t, 9) != t
}

/// Another tracer's hits, paired with the rays that it answers.
pub struct GivenHits<'a> {
    workload: &'a Workload,
    /// What messages call the answers.
    name: String,
    file: HitsFile,
    order: VertexOrder,
    detail: Detail,
    /// Of the f32 scene, or of the unrounded one for a tracer in f64. That may have its own rays.
    truth: Truth,
    unrounded_rays: Arc<Vec<WideRay>>,
    /// Left over from the choice of the precision.
    judged: Option<JudgedHits>,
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
        let truth = scenes.truth(&workload.scene)?;
        let rays = ray_numbers(&workload.rays, &scenes.listener)?;
        let file = HitsFile::read(path, &rays, truth.scene(), workload.query, &scenes.listener)?;
        Self::new(
            &name_of(path),
            (file, VertexOrder::OfFile),
            workload,
            scenes,
        )
    }

    /// For hits that messages call by this `name`.
    pub fn new(
        name: &str,
        (file, order): (HitsFile, VertexOrder),
        workload: &'a Workload,
        scenes: &mut SceneCache,
    ) -> Result<Self> {
        let mut truth = scenes.truth(&workload.scene)?;
        // Only a primitive of the whole scene shows that the tracer got that scene flattened.
        let is_unnamed = |hit: &FileHit| {
            matches!(
                hit,
                FileHit::Distance(_) | FileHit::Blocked | FileHit::Count { .. }
            )
        };
        if file.names_instances || file.hits.par_iter().any(is_unnamed) {
            truth = truth.allowing_transforms();
        }
        let hits = file.hits.par_iter().map(|&hit| Hit::from(hit));
        let mut given = Self {
            workload,
            name: name.into(),
            order,
            judged: None,
            detail: Detail::of(truth.scene(), hits),
            file,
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
        let in_f32 = self.judge_each(scenes, None, true)?;
        let row = Row::default().with_tally(&in_f32.tally);
        if !in_f32.are_wrong().contains(&true) && blind_spot(&row).is_none() {
            self.judged = Some(in_f32);
            return Ok(());
        }
        let scene = &files.scene;
        memory::check(2 * scene_bytes(scene.triangles.len() as u64, scene.positions.len() as u64))?;
        let rounded = std::mem::replace(&mut self.truth, Truth::new(scene));
        self.unrounded_rays = Arc::new(files.rays);
        let in_f64 = self.judge_each(scenes, None, true)?;

        let differing = in_f32
            .are_wrong()
            .zip(in_f64.are_wrong())
            .filter(|(narrow, wide)| narrow != wide);
        let only_in_f32 = differing.clone().filter(|&(narrow, _)| narrow);
        let for_f64 = Share::new(only_in_f32.count() as u64, differing.count() as u64);
        let is_clear = for_f64.is_some_and(|share| share.is_surely_over(CLEAR_MAJORITY));
        let has_wide_digits = || {
            let each = in_f32
                .t_errors
                .par_iter()
                .zip(&in_f64.t_errors)
                .zip(&self.file.hits);
            let is_closer = |((narrow, wide), hit): ((&Option<f64>, &Option<f64>), &FileHit)| {
                let (narrow, wide) = narrow.zip(*wide)?;
                has_more_digits_than_f32(hit.t()?).then_some(FAR_CLOSER * wide < narrow)
            };
            let votes: Vec<bool> = each.filter_map(is_closer).collect();
            2 * votes.iter().filter(|&&is_closer| is_closer).count() > votes.len()
        };
        // Misses alone fit both precisions.
        let shows_nothing = in_f32.tally.true_hits + in_f64.tally.true_hits == 0;
        if shows_nothing || (in_f64.are_wrong().contains(&true) && !is_clear && !has_wide_digits())
        {
            self.truth = rounded;
            self.unrounded_rays = Arc::default();
            self.judged = Some(in_f32);
        } else {
            self.judged = Some(in_f64);
        }
        Ok(())
    }

    fn judge_each(
        &self,
        scenes: &mut SceneCache,
        out: Option<RowOutput>,
        with_t_errors: bool,
    ) -> Result<JudgedHits> {
        let mut outcomes = Vec::with_capacity(self.file.hits.len());
        let mut t_errors = Vec::new();
        let progress = (Progress::new(&scenes.listener), self.file.hits.len() as u64);
        let out = out.map(|out| (out, self.order));
        let (tally, lost) = judge_every_ray(self.chunks(scenes)?, progress, out, |chunk| {
            let judged = self.judge(chunk)?;
            outcomes.par_extend(judged.judgements.par_iter().map(|judgement| RayOutcome {
                verdict: judgement.verdict,
                severity: judgement.severity(),
                cause: judgement.cause,
                margin_ulps: judgement.margin_ulps,
            }));
            let t_error = |(&hit, truly): (&FileHit, &Option<TrueHit>)| match (hit, (*truly)?) {
                (FileHit::At { primitive, .. }, truly) if primitive != truly.primitive => None,
                (hit, truly) => Some((hit.t()? - truly.at.t).abs()),
            };
            if with_t_errors {
                t_errors.par_extend(
                    self.hits_of(chunk)
                        .par_iter()
                        .zip(&chunk.true_hits)
                        .map(t_error),
                );
            }
            Ok(judged)
        })?;
        Ok(JudgedHits {
            tally,
            lost,
            outcomes,
            t_errors,
        })
    }

    fn hits_of(&self, chunk: &RayChunk) -> &[FileHit] {
        let rest = self
            .file
            .hits
            .get(chunk.first as usize..)
            .unwrap_or_default();
        rest.get(..chunk.rays.len()).unwrap_or(rest)
    }

    fn chunks(&self, scenes: &mut SceneCache) -> Result<Chunks> {
        let chunks = scenes.chunks(self.workload, CHUNK_RAYS)?;
        Ok(chunks.unrounded(self.truth.clone(), self.unrounded_rays.clone()))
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
        let given = self.hits_of(chunk);
        let flaw = |(index, hit): (usize, &FileHit)| {
            let (ray, number) = (&chunk.rays[index], chunk.first as usize + index);
            let line = self.file.lines.get(number);
            let echoes = line.and_then(|(_, echoes)| echoes.as_deref());
            let checked = hit.check_meaning(ray).and_then(|()| {
                echoes.map_or(Ok(()), |echoes| check_echoes(echoes, ray, self.workload))
            });
            let cause = checked.err()?;
            let place = line.map_or(format!("row {number}"), |(line, _)| format!("line {line}"));
            Some(invalid!("{}: {place}: {cause}", self.name))
        };
        // Only these can have a flaw.
        if !self.file.lines.is_empty() || given.par_iter().any(|&hit| hit == FileHit::MinusOne) {
            given
                .par_iter()
                .enumerate()
                .find_map_first(flaw)
                .map_or(Ok(()), Err)?;
        }
        let hits = given
            .par_iter()
            .map(|&hit| self.order.apply(self.truth.scene(), hit.into()));
        let mut judged = JudgedChunk::of_hits(chunk, hits.collect(), self.detail)?;
        if !self.workload.rays.source.is_generated() {
            judged.own_acne = OwnAcne::of(chunk, &judged.hits, self.detail);
        }
        Ok(judged)
    }

    /// Judges every answer, and writes each ray's row to `out` if there is one.
    pub fn judge_all(
        &mut self,
        scenes: &mut SceneCache,
        out: Option<&Path>,
    ) -> Result<(Tally, Vec<RayOutcome>)> {
        let mut judged = match (self.judged.take().filter(|_| out.is_none()), out) {
            (Some(judged), _) => judged,
            (None, None) => self.judge_each(scenes, None, false)?,
            (None, Some(path)) => write_whole(path, |file| {
                self.judge_each(scenes, Some((file, path)), false)
            })?,
        };
        judged.lost.conclude(None, &mut judged.tally);
        Ok((judged.tally, judged.outcomes))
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
                    given: self.file.hits[number as usize],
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
fn check_echoes([origin, direction]: &[Echo; 2], ray: &Ray, workload: &Workload) -> Result<()> {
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
        "the row has the {part} {}, but that ray of `{rays}`, as placed in the scene, \
         has {vector}. These hits are for other rays; {advice}",
        echo.vector
    ))
}
