//! Measures jobs, in one lane or in several.
//!
//! A lane takes the next chunk of rays, and then traces and judges it for each row in turn. With
//! several, the cores and the GPU have the work of another while one lane waits for either.

mod determinants;
mod job_in_progress;
mod row_in_progress;

use std::sync::{Arc, Mutex};

use self::job_in_progress::JobInProgress;
use self::row_in_progress::{RowInProgress, SharedMeasurements};
use super::participant::Participant;
use super::progress::RunProgress;
use super::rows::Job;
use crate::base::Result;
use crate::base::limits::CHUNK_RAYS;
use crate::base::parallel::lock;
use crate::base::stop::StopSwitch;
use crate::judge::verdict::RayChunk;
use crate::results::row::Row;
use crate::results::writer::FolderWriter;
use crate::system::device_record::DeviceRecord;
use crate::workload::chunks::Chunks;
use crate::workload::scene_cache::SceneCache;

/// Each lane may hold a scene of its own, so a larger one is measured in one lane.
const MOST_SCENE_BYTES_IN_LANES: u64 = 128 << 20;

pub struct Measurer {
    scenes: SceneCache,
    /// Those of the first lane. Any other has their doubles.
    pub participants: Vec<Participant>,
    pub chunk_rays: usize,
    /// For jobs that allow more than one.
    pub lanes: usize,
    /// The first row with a time, since this was last taken.
    pub first_timed: Option<Row>,
}

/// Where finished rows go.
struct Outlet<'a> {
    /// That of each participant.
    devices: Vec<DeviceRecord>,
    progress: &'a mut RunProgress,
    writer: Option<&'a FolderWriter>,
    first_timed: &'a mut Option<Row>,
}

impl Outlet<'_> {
    fn deliver(&mut self, row: &mut RowInProgress, shared: &SharedMeasurements) -> Result<()> {
        let Some(finished) = row.take(shared, &self.devices[row.participant]) else {
            return Ok(());
        };
        self.writer.map_or(Ok(()), |writer| writer.add(&finished))?;
        self.progress.finish(finished.row.row);
        if finished.row.time_ms.is_some() {
            self.first_timed.get_or_insert(finished.row);
        }
        Ok(())
    }
}

/// Makes the chunks of some jobs, one at a time and in order.
struct ChunkSupply<'a> {
    /// Each with the most rays in a chunk.
    jobs: std::vec::IntoIter<(&'a Job, usize)>,
    scenes: &'a mut SceneCache,
    open: Option<(Arc<JobInProgress<'a>>, Option<Chunks>)>,
}

impl<'a> ChunkSupply<'a> {
    /// Each job comes once more after its last chunk, without one.
    fn next(&mut self) -> Option<(Arc<JobInProgress<'a>>, Option<RayChunk<'static>>)> {
        let (job, mut chunks) = self.open.take().or_else(|| {
            let (job, chunk_rays) = self.jobs.next()?;
            let job = JobInProgress::new(job, chunk_rays);
            let chunks = job.chunks(self.scenes);
            Some((Arc::new(job), chunks))
        })?;
        let chunk = chunks.as_mut().and_then(|chunks| job.next_chunk(chunks));
        self.open = chunk.is_some().then(|| (job.clone(), chunks));
        Some((job, chunk))
    }
}

fn run_lane(
    participants: &mut [Participant],
    supply: &Mutex<ChunkSupply>,
    outlet: &Mutex<Outlet>,
) -> Result<()> {
    let mut steps = std::iter::from_fn(|| lock(supply).next());
    let outcome = steps.try_for_each(|(job, chunk)| {
        chunk.map_or(Ok(()), |chunk| job.measure(&chunk, participants, outlet))?;
        // The last lane to let go of a job ends it.
        Arc::into_inner(job).map_or(Ok(()), |job| job.finish(&mut lock(outlet)))
    });
    // Either nothing is left, or rows cannot be saved and the other lanes should stop too.
    let mut supply = lock(supply);
    (supply.jobs, supply.open) = Default::default();
    outcome
}

impl Measurer {
    pub fn new(scenes: SceneCache, participants: Vec<Participant>) -> Self {
        Self {
            scenes,
            participants,
            chunk_rays: CHUNK_RAYS,
            lanes: 1,
            first_timed: None,
        }
    }

    /// How many lanes measure this job, and the most rays in a chunk. Nothing runs beside a timed job.
    pub fn lanes_for(&self, job: &Job) -> (usize, usize) {
        if job.max_time.is_some() {
            return (1, self.chunk_rays);
        }
        let portions = job.rows.iter().map(|planned| {
            self.participants[planned.participant]
                .open
                .portion(planned.row.triangles)
        });
        let portion = portions.min().unwrap_or(usize::MAX);
        match self.lanes > 1 && job.scene_bytes <= MOST_SCENE_BYTES_IN_LANES {
            true => (self.lanes, portion.min(self.chunk_rays / 2)),
            false => (1, portion.min(self.chunk_rays)),
        }
    }

    /// Gives `writer` every row of the jobs, failed ones too. Only an error of its own ends them.
    pub fn measure(
        &mut self,
        jobs: &[Job],
        progress: &mut RunProgress,
        writer: Option<&FolderWriter>,
    ) -> Result<()> {
        let alike = jobs.chunk_by(|one, other| self.lanes_for(one).0 == self.lanes_for(other).0);
        for jobs in Vec::from_iter(alike) {
            let (lanes, _) = self.lanes_for(&jobs[0]);
            let jobs = Vec::from_iter(jobs.iter().map(|job| (job, self.lanes_for(job).1)));
            let supply = &Mutex::new(ChunkSupply {
                jobs: jobs.into_iter(),
                scenes: &mut self.scenes,
                open: None,
            });
            let outlet = &Mutex::new(Outlet {
                devices: Vec::from_iter(self.participants.iter().map(|one| one.record.clone())),
                progress,
                writer,
                first_timed: &mut self.first_timed,
            });
            std::thread::scope(|scope| {
                // A lane that cannot start leaves its share to the others.
                let start = |_| {
                    let doubles: Vec<_> = self
                        .participants
                        .iter_mut()
                        .map(Participant::double)
                        .collect::<Option<_>>()?;
                    let switch = StopSwitch::of_this_thread();
                    let lane = move || {
                        switch.obey();
                        run_lane(
                            &mut Vec::from_iter(doubles.into_iter().map(|make| make())),
                            supply,
                            outlet,
                        )
                    };
                    std::thread::Builder::new().spawn_scoped(scope, lane).ok()
                };
                let others = Vec::from_iter((1..lanes).map_while(start));
                run_lane(&mut self.participants, supply, outlet)?;
                let mut ends = others.into_iter().map(|lane| lane.join());
                ends.try_for_each(|end| {
                    end.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
            })?;
        }
        Ok(())
    }
}
