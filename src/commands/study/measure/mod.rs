//! Measures one job: chunk of rays by chunk, with one truth for each chunk and all its rows.

mod determinants;
mod row_in_progress;

use std::time::Duration;

use self::determinants::determinant_bins;
use self::row_in_progress::{RowInProgress, SharedMeasurements};
use super::participant::Participant;
use super::progress::Progress;
use super::rows::Job;
use super::timing;
use crate::base::limits::CHUNK_RAYS;
use crate::base::{Error, Result};
use crate::geometry::ray::Hit;
use crate::judge::verdict::RayChunk;
use crate::results::row::Row;
use crate::results::writer::FolderWriter;
use crate::workload::chunks::NumberedChunk;
use crate::workload::scene_cache::SceneCache;

/// About this share of a timed row's time goes to judging it, and the rest to sampling.
const JUDGING_SHARE: f64 = 0.2;

struct JobInProgress<'a> {
    shared: SharedMeasurements,
    progress: &'a mut Progress,
    writer: Option<&'a FolderWriter>,
}

pub struct Measurer {
    scenes: SceneCache,
    pub participants: Vec<Participant>,
    pub chunk_rays: usize,
    /// The first row with a time, since this was last taken.
    pub first_timed: Option<Row>,
}

impl Measurer {
    pub fn new(scenes: SceneCache, participants: Vec<Participant>) -> Self {
        Self {
            scenes,
            participants,
            chunk_rays: CHUNK_RAYS,
            first_timed: None,
        }
    }

    /// Gives `writer` every row of `job`, failed ones too. Only an error of its own ends the job.
    pub fn measure(
        &mut self,
        job: &Job,
        progress: &mut Progress,
        writer: Option<&FolderWriter>,
    ) -> Result<()> {
        let mut rows = Vec::from_iter(job.rows.iter().map(RowInProgress::new));
        let mut run = JobInProgress {
            shared: SharedMeasurements::default(),
            progress,
            writer,
        };
        match self.trace_chunks(job, &mut rows, &mut run) {
            Err(error @ Error::Write { .. }) => return Err(error),
            Err(error) => rows.iter_mut().for_each(|row| row.fail(&error)),
            Ok(()) => {}
        }
        rows.iter_mut()
            .try_for_each(|row| self.deliver(row, &mut run))
    }

    fn deliver(&mut self, row: &mut RowInProgress, run: &mut JobInProgress) -> Result<()> {
        let record = &self.participants[row.participant].record;
        let Some(finished) = row.take(&run.shared, record) else {
            return Ok(());
        };
        run.writer.map_or(Ok(()), |writer| writer.add(&finished))?;
        run.progress.finish(finished.row.row);
        if finished.row.time_ms.is_some() {
            self.first_timed.get_or_insert(finished.row);
        }
        Ok(())
    }

    fn trace_chunks(
        &mut self,
        job: &Job,
        rows: &mut [RowInProgress],
        run: &mut JobInProgress,
    ) -> Result<()> {
        let is_timed = job.max_time.is_some();
        let truth = self.scenes.truth(&job.workload.scene)?;
        run.shared.truth_time = self.scenes.build_time;
        let scene = truth.scene();
        for RowInProgress { row, .. } in rows.iter_mut() {
            row.primitives = scene.primitive_count().into();
            row.collapsed = Some(scene.collapsed);
            row.degenerate = Some(scene.degenerate);
        }

        // Equal chunks, so that no small last one runs at a rate of its own.
        let total = job.rows.first().map_or(0, |planned| planned.row.ray_count);
        let chunk_count = total.div_ceil(self.chunk_rays as u64).max(1);
        let mut chunks = self
            .scenes
            .chunks(&job.workload, total.div_ceil(chunk_count) as usize)?;
        for row in rows.iter_mut() {
            let participant = &mut self.participants[row.participant];
            row.attempt(|RowInProgress { row, .. }| {
                let preparation = participant.prepare(&job.workload.scene, scene, is_timed)?;
                row.prepare_ms = preparation.time_ms;
                row.tree_bytes = preparation.tree_bytes;
                Ok(())
            });
        }
        while rows.iter().any(RowInProgress::is_open)
            && let Some(NumberedChunk {
                first,
                chunk,
                truth_time,
            }) = chunks.next_chunk()?
        {
            run.shared.truth_time += truth_time;
            determinant_bins(&chunk, &mut run.shared.determinants);
            let is_last = first + chunk.rays.len() as u64 == total;
            let done =
                first as f64 + chunk.rays.len() as f64 * if is_timed { JUDGING_SHARE } else { 1.0 };
            for row in rows.iter_mut() {
                let open = &mut self.participants[row.participant].open;
                row.attempt(|row| row.judge(open.tracer(), &chunk));
                if is_timed {
                    row.attempt(|row| open.take_times().map(|times| row.add_reported(times)));
                }
                if is_last && !is_timed {
                    self.deliver(row, run)?;
                }
                run.progress.advance(row.row.row, done / total as f64);
            }
            if let Some(max_time) = job.max_time {
                self.sample(rows, &chunk, max_time.div_f64(chunk_count as f64));
            }
        }
        Ok(())
    }

    /// The rows take turns, so that a change in the machine's speed falls on all alike.
    fn sample(&mut self, rows: &mut [RowInProgress], chunk: &RayChunk, allowed: Duration) {
        let hits = &mut vec![Hit::MISS; chunk.rays.len()];
        // An outside program has taken its own samples.
        let is_sampled =
            |row: &&mut RowInProgress| !self.participants[row.participant].open.times_itself();
        let mut rows = Vec::from_iter(rows.iter_mut().filter(is_sampled));
        for row in &mut rows {
            let tracer = self.participants[row.participant].open.tracer();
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
                let tracer = self.participants[row.participant].open.tracer();
                row.attempt(|row| row.sample(tracer, chunk, hits, round, allowed));
            }
        }
    }
}
