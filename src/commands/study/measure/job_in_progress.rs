//! One job while it is being measured: chunk of rays by chunk, with one truth for each chunk and all its rows.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use super::Outlet;
use super::determinants::determinant_bins;
use super::row_in_progress::{RowInProgress, SharedMeasurements};
use crate::base::parallel::lock;
use crate::base::{Error, Result};
use crate::commands::study::participant::Participant;
use crate::commands::study::rows::Job;
use crate::commands::study::timing;
use crate::geometry::ray::Hit;
use crate::judge::verdict::RayChunk;
use crate::tracer::pass::JudgedChunk;
use crate::workload::chunks::Chunks;
use crate::workload::scene_cache::SceneCache;

/// About this share of a timed row's time goes to judging it, and the rest to sampling.
const JUDGING_SHARE: f64 = 0.2;

/// Several lanes may each be measuring one of its chunks.
pub struct JobInProgress<'a> {
    job: &'a Job,
    chunk_count: u64,
    rows: Vec<Mutex<RowInProgress>>,
    shared: Mutex<SharedMeasurements>,
}

impl<'a> JobInProgress<'a> {
    pub fn new(job: &'a Job, chunk_rays: usize) -> Self {
        Self {
            job,
            chunk_count: job.ray_count().div_ceil(chunk_rays as u64).max(1),
            rows: Vec::from_iter(
                job.rows
                    .iter()
                    .map(|planned| RowInProgress::new(planned).into()),
            ),
            shared: Mutex::default(),
        }
    }

    /// Makes its scene. `None` if that fails, and with it every row.
    pub fn chunks(&self, scenes: &mut SceneCache) -> Option<Chunks> {
        // Equal chunks, so that no small last one runs at a rate of its own.
        let rays = self.job.ray_count().div_ceil(self.chunk_count) as usize;
        let workload = &self.job.workload;
        let truth = self.or_fail(scenes.truth(&workload.scene))?;
        lock(&self.shared).build_time = scenes.build_time;
        for mut open in self.rows.iter().map(lock) {
            open.row.primitives = truth.scene().primitive_count().into();
            open.row.collapsed = Some(truth.scene().collapsed);
            open.row.degenerate = Some(truth.scene().degenerate);
        }
        self.or_fail(scenes.chunks(workload, rays))
    }

    /// `None` after the last, and when no row is left that needs one.
    pub fn next_chunk(&self, chunks: &mut Chunks) -> Option<RayChunk<'static>> {
        let is_needed = self.rows.iter().any(|row| lock(row).is_open());
        let chunk = self.or_fail(is_needed.then(|| chunks.next_chunk())?)?;
        lock(&self.shared).search_time = chunks.truth_time;
        chunk
    }

    fn or_fail<T>(&self, outcome: Result<T>) -> Option<T> {
        let fail = |error: &Error| self.rows.iter().for_each(|row| lock(row).fail(error));
        outcome.inspect_err(fail).ok()
    }

    /// An error of a row ends that row alone. Only one in saving a row is returned.
    pub fn measure(
        &self,
        chunk: &RayChunk,
        participants: &mut [Participant],
        outlet: &Mutex<Outlet>,
    ) -> Result<()> {
        let job = self.job;
        let is_timed = job.max_time.is_some();
        let bins = determinant_bins(chunk);
        lock(&self.shared).add_determinants(bins);
        let each = job.rows.iter().zip(&self.rows);
        for (planned, row) in each.filter(|(_, row)| lock(row).is_open()) {
            let participant = &mut participants[planned.participant];
            let prepared = participant.prepare(&job.workload.scene, chunk.truth.scene(), is_timed);
            let traced = prepared.and_then(|preparation| {
                let judged =
                    JudgedChunk::trace(chunk, participant.open.tracer(), &planned.settings)?;
                Ok((preparation, judged))
            });
            let mut row = lock(row);
            row.attempt(|row| {
                let (preparation, judged) = traced?;
                row.row.prepare_ms = preparation.time_ms;
                row.row.tree_bytes = preparation.tree_bytes;
                row.count(&judged);
                if is_timed {
                    row.expect(&judged);
                    row.add_reported(participant.open.take_times()?);
                }
                Ok(())
            });
            if !is_timed && row.rays() == job.ray_count() {
                row.inquire(participant);
            }
            let unsampled = if is_timed { 1.0 - JUDGING_SHARE } else { 0.0 };
            let done = row.rays() as f64 - chunk.rays.len() as f64 * unsampled;
            let mut outlet = lock(outlet);
            outlet
                .progress
                .advance(planned.row.row, done.max(0.0) / job.ray_count() as f64);
            if !is_timed && row.rays() == job.ray_count() {
                outlet.deliver(&mut row, &lock(&self.shared))?;
            }
        }
        if let Some(max_time) = job.max_time {
            sample(
                participants,
                &self.rows,
                chunk,
                max_time.div_f64(self.chunk_count as f64),
            );
            // After the samples, since a trial takes the scene away.
            for mut row in self.rows.iter().map(lock) {
                let participant = &mut participants[row.participant];
                if row.rays() == job.ray_count() {
                    if participant.is_users() {
                        row.check_clock(participant);
                    }
                    row.inquire(participant);
                }
            }
        }
        Ok(())
    }

    /// Delivers the rows that are left, failed ones too.
    pub fn finish(self, outlet: &mut Outlet) -> Result<()> {
        let shared = lock(&self.shared);
        self.rows
            .iter()
            .try_for_each(|row| outlet.deliver(&mut lock(row), &shared))
    }
}

/// The rows take turns, so that a change in the machine's speed falls on all alike.
fn sample(
    participants: &mut [Participant],
    rows: &[Mutex<RowInProgress>],
    chunk: &RayChunk,
    allowed: Duration,
) {
    let hits = &mut vec![Hit::MISS; chunk.rays.len()];
    // An outside program has taken its own samples.
    let is_sampled =
        |row: &MutexGuard<RowInProgress>| !participants[row.participant].open.times_itself();
    let mut rows = Vec::from_iter(rows.iter().map(lock).filter(is_sampled));
    for row in &mut rows {
        let tracer = participants[row.participant].open.tracer();
        row.attempt(|row| row.warm_up(tracer, chunk, hits, timing::warm_up(allowed)));
    }
    for round in 0.. {
        let mut wanting = rows
            .iter_mut()
            .filter(|row| row.wants_sample(round))
            .peekable();
        if wanting.peek().is_none() {
            return;
        }
        for row in wanting {
            let tracer = participants[row.participant].open.tracer();
            row.attempt(|row| row.sample(tracer, chunk, hits, round, allowed));
        }
    }
}
