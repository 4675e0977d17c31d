//! One row while it is being measured.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::determinants::predicted_determinant;
use crate::base::random::scramble;
use crate::base::words::Verdict;
use crate::base::{Error, Result};
use crate::commands::study::participant::Preparation;
use crate::commands::study::rows::PlannedRow;
use crate::commands::study::timing;
use crate::commands::study::timing::milliseconds;
use crate::devices::outside::ReportedTimes;
use crate::geometry::ray::Hit;
use crate::geometry::scene::Scene;
use crate::judge::judgement::Judgement;
use crate::judge::tally::Tally;
use crate::judge::verdict::RayChunk;
use crate::results::records::{DeterminantBin, WorstRay};
use crate::results::row::{Clock, Row, Status};
use crate::results::writer::FinishedRow;
use crate::system::device_record::{DeviceKind, DeviceRecord};
use crate::tracer::interface::{Settings, Timing, Tracer, trace_all};
use crate::tracer::loops::{RateUnit, Traversal};
use crate::tracer::pass::{JudgedChunk, judge_hits_of};

/// One invocation follows one ray in `simple`, and large GPUs run about this many at once.
const RAYS_TO_FILL_A_GPU: u64 = 128 << 10;

/// What all rows of a job have in common.
#[derive(Default)]
pub struct SharedMeasurements {
    pub truth_time: Duration,
    pub determinants: BTreeMap<i32, u64>,
}

/// The output that was judged for the current chunk.
#[derive(Default)]
struct JudgedOutput {
    digest: u64,
    verdicts: [usize; Verdict::ALL.len()],
    took: Duration,
}

pub struct RowInProgress {
    pub number: usize,
    pub participant: usize,
    /// `None` once it is delivered.
    row: Option<Row>,
    settings: Settings,
    tally: Tally,
    predicted: u64,
    judged: JudgedOutput,
    /// Each is a sum over the chunks so far. The first chunk decides how many there are.
    samples: Vec<Timing>,
    /// How near a GPU was to its full speed before each trace of them.
    speed_shares: Vec<f64>,
    sampling_time: Duration,
    stopped: Option<&'static str>,
    /// An outside program's own samples, likewise summed over the chunks.
    reported: Option<ReportedTimes>,
}

fn digest(hits: &[Hit]) -> u64 {
    let mix = |(index, &hit): (usize, &Hit)| {
        let [first, second]: [u64; 2] = bytemuck::cast(hit);
        scramble(scramble(first.wrapping_add(scramble(index as u64))) ^ second)
    };
    hits.par_iter()
        .enumerate()
        .with_min_len(1 << 16)
        .map(mix)
        .reduce(|| 0, u64::wrapping_add)
}

/// Neighbours count as agreeing, since either may be found first.
fn count_verdicts(judgements: &[Judgement]) -> [usize; Verdict::ALL.len()] {
    let mut counts = [0; Verdict::ALL.len()];
    for judgement in judgements {
        let verdict = judgement
            .severity()
            .map_or(Verdict::Agree, |_| judgement.verdict);
        counts[verdict as usize] += 1;
    }
    counts
}

impl RowInProgress {
    pub fn new(planned: &PlannedRow) -> Self {
        Self {
            number: planned.row.row,
            participant: planned.participant,
            row: Some(planned.row.clone()),
            settings: planned.settings.clone(),
            tally: Tally::default(),
            predicted: 0,
            judged: JudgedOutput::default(),
            samples: Vec::new(),
            speed_shares: Vec::new(),
            sampling_time: Duration::ZERO,
            stopped: None,
            reported: None,
        }
    }

    fn open_row(&mut self) -> Option<&mut Row> {
        self.row.as_mut().filter(|row| row.status == Status::Ok)
    }

    pub fn is_open(&self) -> bool {
        self.row
            .as_ref()
            .is_some_and(|row| row.status == Status::Ok)
    }

    pub fn fail(&mut self, error: &Error) {
        if let Some(row) = self.open_row() {
            row.status = if matches!(error, Error::Unsupported(_)) {
                Status::Unsupported.into()
            } else {
                Status::Failed.into()
            };
            row.reason = error.to_string();
            row.prepare_ms = None;
            row.tree_bytes = None;
        }
    }

    /// Runs `step` unless the row is over. An error ends this row alone.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        if self.is_open()
            && let Err(error) = step(self)
        {
            self.fail(&error);
        }
    }

    pub fn describe(&mut self, scene: &Scene) {
        if let Some(row) = self.open_row() {
            row.primitives = scene.primitive_count().into();
            row.collapsed = Some(scene.collapsed);
            row.degenerate = Some(scene.degenerate);
        }
    }

    pub fn note(&mut self, preparation: Preparation) {
        if let Some(row) = self.open_row() {
            row.prepare_ms = preparation.time_ms;
            row.tree_bytes = preparation.tree_bytes;
        }
    }

    /// Adds what an outside program reported for one more chunk.
    pub fn add_reported(&mut self, times: Option<ReportedTimes>) {
        self.reported = times.map(|more| match self.reported.take() {
            Some(so_far) => so_far.plus(&more),
            None => more,
        });
    }

    pub fn judge(&mut self, tracer: &mut dyn Tracer, chunk: &RayChunk) -> Result<()> {
        let judged = JudgedChunk::trace(chunk, tracer, &self.settings)?;
        judged.add_to(&mut self.tally);
        let is_ours = self.row.as_ref().is_some_and(Row::is_exhaustive);
        if !is_ours || self.settings.kernel.path().is_some() {
            judged.add_evidence_to(&mut self.tally);
        }
        if let Some(factor) = self.settings.kernel.threshold() {
            self.predicted += predicted_determinant(chunk, factor, self.settings.epsilon);
        }
        self.judged = JudgedOutput {
            digest: digest(&judged.hits),
            verdicts: count_verdicts(&judged.judgements),
            took: judged.trace_time,
        };
        Ok(())
    }

    /// The judged trace counts towards the warm-up, unless it may have been mostly compilation.
    pub fn warm_up(
        &mut self,
        tracer: &mut dyn Tracer,
        chunk: &RayChunk,
        hits: &mut [Hit],
        time: Duration,
    ) -> Result<()> {
        let start = Instant::now();
        while self.judged.took < 10 * time && start.elapsed() < time {
            trace_all(tracer, &chunk.rays, &self.settings, hits)?;
        }
        Ok(())
    }

    pub fn wants_sample(&self, round: usize) -> bool {
        self.is_open() && (self.stopped.is_none() || round < self.samples.len())
    }

    pub fn sample(
        &mut self,
        tracer: &mut dyn Tracer,
        chunk: &RayChunk,
        hits: &mut [Hit],
        round: usize,
        allowed: Duration,
    ) -> Result<()> {
        self.speed_shares.extend(tracer.wake()?);
        let start = Instant::now();
        let timing = trace_all(tracer, &chunk.rays, &self.settings, hits)?;
        // Another tracer may break ties differently each time, which changes no verdict.
        if digest(hits) != self.judged.digest
            && count_verdicts(&judge_hits_of(tracer, chunk, hits)?) != self.judged.verdicts
        {
            return Err(Error::Failed(
                "a timed run gave other hits than the run that was judged".into(),
            ));
        }
        if let Some(sample) = self.samples.get_mut(round) {
            *sample = sample.plus(timing);
        } else {
            self.samples.push(timing);
            self.sampling_time += start.elapsed();
            self.stopped = timing::stop(&self.samples, self.sampling_time, allowed);
        }
        Ok(())
    }

    /// The finished row, the first time that this is called.
    pub fn take(
        &mut self,
        shared: &SharedMeasurements,
        device: &DeviceRecord,
    ) -> Option<FinishedRow> {
        let row = self.row.take()?;
        if row.status != Status::Ok {
            return Some(FinishedRow {
                row,
                ..FinishedRow::default()
            });
        }
        let tally = std::mem::take(&mut self.tally);
        let predicts = row.is_exhaustive() && self.settings.kernel.threshold().is_some();
        let mut finished = FinishedRow {
            row: Row {
                predicted_determinant: predicts.then_some(self.predicted),
                exact_pairs: tally.exact_pairs,
                exact_share: tally.exact_share(row.triangles),
                truth_ms: Some(milliseconds(shared.truth_time)),
                ..row.with_tally(&tally)
            },
            samples: Vec::new(),
            worst_rays: WorstRay::all_of(&tally, self.number),
            determinants: Vec::from_iter(shared.determinants.iter().map(
                |(&quarter, &true_hits)| DeterminantBin {
                    row: self.number,
                    log10_low: f64::from(quarter) / 4.0,
                    log10_high: f64::from(quarter + 1) / 4.0,
                    true_hits,
                },
            )),
        };
        if let Some(stopped) = self.stopped {
            (finished.row, finished.samples) = timing::fill(
                Row {
                    stopped: stopped.into(),
                    ..finished.row
                },
                &self.samples,
            );
        } else if let Some(reported) = &self.reported {
            (finished.row, finished.samples) = timing::fill_reported(finished.row, reported);
        }
        self.add_rates(&mut finished.row, device);
        finished.row.warnings = self.warnings(&finished.row, device).join("; ");
        Some(finished)
    }

    fn add_rates(&self, row: &mut Row, device: &DeviceRecord) {
        row.rays_per_second = row
            .time_ms
            .filter(|&time| time > 0.0)
            .map(|time| row.ray_count as f64 / time * 1e3);
        // A shadow query exits early, and another tracer may skip any pair.
        let visits_all = !self.settings.query.reducer().ends_early && row.is_exhaustive();
        let pairs_per_second = row
            .rays_per_second
            .filter(|_| visits_all)
            .map(|rays| rays * row.primitives as f64);
        let description = self.settings.schedule.description();
        match description.rate_unit {
            RateUnit::PairsScreened => row.pairs_screened_per_second = pairs_per_second,
            RateUnit::Tests => row.tests_per_second = pairs_per_second,
        }
        row.slots_per_test = device
            .fma_per_second
            .zip(pairs_per_second)
            .map(|(slots, pairs)| slots / pairs);
    }

    fn warnings(&self, row: &Row, device: &DeviceRecord) -> Vec<&'static str> {
        let is_timed = row.time_ms.is_some();
        let mut warnings = timing::warnings(row);
        warnings.extend(timing::throttling(&self.speed_shares));
        warnings.extend(self.reported.iter().flat_map(timing::doubts));
        warnings.extend(device.arithmetic_warnings(&self.settings, is_timed));
        let starves = is_timed
            && device.kind == DeviceKind::Gpu
            && self.settings.schedule.description().on_vulkan == Traversal::RayByRay
            && row.ray_count < RAYS_TO_FILL_A_GPU;
        if starves && !warnings.contains(&timing::TOO_SMALL) {
            warnings.push(timing::TOO_SMALL);
        }
        if row.clock == Clock::Host && device.limits.is_some() {
            warnings.push(
                "the device gave no timestamps: times are the host's, and include submission",
            );
        }
        warnings
    }
}
