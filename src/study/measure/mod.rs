//! Measures one job: chunk of rays by chunk, with one truth for each chunk and all its rows.

mod entry;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use self::entry::{Entry, Shared};
use super::rows::{Contender, Job};
use super::stage::Stage;
use crate::plan::groups::SceneSpec;
use crate::ray::Hit;
use crate::results::manifest::DeviceRecord;
use crate::results::writer::Finished;
use crate::scene::Scene;
use crate::timing::{self, median, milliseconds};
use crate::verdict::{Exam, determinant_bins};
use crate::vulkan::CHUNK_RAYS;
use crate::{Error, Result};

/// Preparation is repeated for a median, as long as that stays this cheap.
const PREPARE_BUDGET: Duration = Duration::from_millis(300);
const PREPARE_SAMPLES: usize = 5;

pub trait Listener {
    /// A row has been traced over this share of its rays.
    fn advance(&mut self, row: usize, share: f64);
    fn finish(&mut self, finished: Finished) -> Result<()>;
}

pub struct Bench {
    pub stage: Stage,
    pub contenders: Vec<Contender>,
    pub records: Vec<DeviceRecord>,
    pub chunk_rays: usize,
    /// The scene that each contender holds, and how long it took to prepare if that was timed.
    mounted: Vec<Option<(SceneSpec, Option<f64>)>>,
}

impl Bench {
    pub fn new(stage: Stage, contenders: Vec<Contender>, records: Vec<DeviceRecord>) -> Self {
        Self {
            mounted: vec![None; contenders.len()],
            stage,
            contenders,
            records,
            chunk_rays: CHUNK_RAYS,
        }
    }

    /// Gives `listener` every row of `job`, failed ones too. Only an error of its own ends the job.
    pub fn measure(&mut self, job: &Job, listener: &mut dyn Listener) -> Result<()> {
        let mut entries = Vec::from_iter(job.rows.iter().map(Entry::new));
        let mut shared = Shared {
            truth_time: Duration::ZERO,
            determinants: BTreeMap::new(),
        };
        match self.chunks(job, &mut entries, &mut shared, listener) {
            Err(error @ Error::Write { .. }) => return Err(error),
            Err(error) => entries.iter_mut().for_each(|entry| entry.fail(&error)),
            Ok(()) => {}
        }
        entries
            .iter_mut()
            .try_for_each(|entry| self.deliver(entry, &shared, listener))
    }

    fn deliver(
        &self,
        entry: &mut Entry,
        shared: &Shared,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let record = &self.records[entry.contender];
        entry
            .take(shared, record)
            .map_or(Ok(()), |finished| listener.finish(finished))
    }

    fn chunks(
        &mut self,
        job: &Job,
        entries: &mut [Entry],
        shared: &mut Shared,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let group = &job.group;
        let total = job.rows.first().map_or(0, |planned| planned.row.ray_count);
        let truth = self.stage.truth(&group.scene)?;
        shared.truth_time = self.stage.build_time;
        entries
            .iter_mut()
            .for_each(|entry| entry.describe(truth.scene()));
        let mut stream = self.stage.rays(group)?;
        for entry in entries.iter_mut() {
            let contender = entry.contender;
            entry.attempt(|entry| {
                self.mount(contender, job, truth.scene())
                    .map(|time| entry.prepared_in(time))
            });
        }
        // Equal chunks, so that no small last one runs at a rate of its own.
        let chunks = total.div_ceil(self.chunk_rays as u64).max(1);
        let mut hits = Vec::new();
        while entries.iter().any(Entry::is_open)
            && let Some((first, rays)) = stream.next_chunk(total.div_ceil(chunks) as usize)?
        {
            let start = Instant::now();
            let done = first + rays.len() as u64;
            let exam = Exam::new(&truth, &rays, group.query, group.cull);
            shared.truth_time += start.elapsed();
            determinant_bins(&exam, &mut shared.determinants);
            hits.resize(rays.len(), Hit::MISS);
            for entry in entries.iter_mut() {
                let tracer = self.contenders[entry.contender].tracer();
                entry.attempt(|entry| entry.judge(tracer, &exam, &mut hits));
                if done == total && job.max_time.is_none() {
                    self.deliver(entry, shared, listener)?;
                }
                let untimed_share = if job.max_time.is_some() {
                    first as f64 + rays.len() as f64 / 5.0
                } else {
                    done as f64
                };
                listener.advance(entry.number, untimed_share / total as f64);
            }
            if let Some(max_time) = job.max_time {
                self.sample(entries, &exam, &mut hits, max_time.div_f64(chunks as f64));
            }
        }
        Ok(())
    }

    /// The rows take turns, so that a change in the machine's speed falls on all alike.
    fn sample(&mut self, entries: &mut [Entry], exam: &Exam, hits: &mut [Hit], allowed: Duration) {
        for entry in entries.iter_mut() {
            let tracer = self.contenders[entry.contender].tracer();
            entry.attempt(|entry| entry.warm_up(tracer, exam, hits, timing::warm_up(allowed)));
        }
        for round in 0.. {
            let mut wanting = entries
                .iter_mut()
                .filter(|entry| entry.wants_sample(round))
                .peekable();
            if wanting.peek().is_none() {
                return;
            }
            for entry in wanting {
                let contender = &mut self.contenders[entry.contender];
                entry.attempt(|entry| entry.sample(contender, exam, hits, round, allowed));
            }
        }
    }

    /// Puts the job's scene on a contender, and says how long that takes if the job is timed.
    fn mount(&mut self, index: usize, job: &Job, scene: &Scene) -> Result<Option<f64>> {
        let timed = job.max_time.is_some();
        if let Some((spec, time)) = &self.mounted[index]
            && *spec == job.group.scene
            && time.is_some() == timed
        {
            return Ok(*time);
        }
        self.mounted[index] = None;
        let contender = &mut self.contenders[index];
        let mut times = Vec::new();
        let wants_more = |times: &[f64]| {
            timed
                && times.len() < PREPARE_SAMPLES
                && times.iter().sum::<f64>() < milliseconds(PREPARE_BUDGET)
        };
        while times.is_empty() || wants_more(&times) {
            let start = Instant::now();
            contender.tracer().prepare(scene)?;
            times.push(milliseconds(start.elapsed()));
        }
        if let Contender::Own(device) = contender {
            device.check_upload()?;
        }
        Ok(self.mounted[index]
            .insert((job.group.scene.clone(), timed.then(|| median(&times))))
            .1)
    }
}
