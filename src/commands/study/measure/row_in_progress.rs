//! One row while it is being measured.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;

use super::determinants::{predicted_determinant, unseen_surfaces};
use crate::base::random::scramble;
use crate::base::words::Verdict;
use crate::base::{Error, Result};
use crate::commands::study::clock_check::{self, Distrust};
use crate::commands::study::participant::Participant;
use crate::commands::study::rows::PlannedRow;
use crate::commands::study::timing;
use crate::commands::study::timing::milliseconds;
use crate::devices::outside::ReportedTimes;
use crate::geometry::ray::Hit;
use crate::inquiry::Witness;
use crate::inquiry::diagnosis::LostHits;
use crate::judge::judgement::Judgement;
use crate::judge::tally::Tally;
use crate::judge::verdict::{Detail, RayChunk};
use crate::results::records::{DeterminantBin, WorstRay};
use crate::results::refusal::EXCEEDS_RUN;
use crate::results::row::{Clock, Row, Status};
use crate::results::writer::FinishedRow;
use crate::system::device_record::{DeviceKind, DeviceRecord};
use crate::tracer::cpu::CPU;
use crate::tracer::interface::{Settings, Timing, Tracer, trace_all};
use crate::tracer::loops::{RateUnit, Traversal};
use crate::tracer::pass::JudgedChunk;

/// One invocation follows one ray in `simple`, and large GPUs run about this many at once.
const RAYS_TO_FILL_A_GPU: u64 = 128 << 10;

/// The most characters that are kept of what a tracer calls its device.
const LONGEST_DEVICE: usize = 60;

/// What all rows of a job have in common.
#[derive(Default)]
pub struct SharedMeasurements {
    /// What the truth took for its tree, and for the rays so far.
    pub build_time: Duration,
    pub search_time: Duration,
    determinants: BTreeMap<i32, u64>,
}

impl SharedMeasurements {
    pub fn add_determinants(&mut self, bins: impl Iterator<Item = (i32, u64)>) {
        for (quarter, count) in bins {
            *self.determinants.entry(quarter).or_default() += count;
        }
    }
}

/// The output that was judged for the current chunk.
#[derive(Default)]
struct JudgedOutput {
    digest: u64,
    verdicts: [usize; Verdict::ALL.len()],
    took: Duration,
}

#[derive(Default)]
pub struct RowInProgress {
    pub row: Row,
    pub participant: usize,
    is_delivered: bool,
    settings: Settings,
    tally: Tally,
    lost: LostHits,
    predicted: u64,
    unseen: u64,
    judged: JudgedOutput,
    /// Each is a sum over the chunks so far. The first chunk decides how many there are.
    samples: Vec<Timing>,
    /// How long the calls for each of them took by our own clock.
    calls_ms: Vec<f64>,
    /// How near a GPU was to its full speed before each trace of them.
    speed_shares: Vec<f64>,
    sampling_time: Duration,
    stopped: Option<&'static str>,
    /// An outside program's own samples, likewise summed over the chunks.
    reported: Option<ReportedTimes>,
    /// What speaks against the times of a user's tracer.
    distrust: Vec<Distrust>,
}

/// A short line of plain words, fit to stand in a sentence.
fn as_name(text: &str) -> String {
    let words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '`');
    let line = words.filter(|word| !word.is_empty()).join(" ");
    line.chars().take(LONGEST_DEVICE).collect()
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
            row: planned.row.clone(),
            participant: planned.participant,
            settings: planned.settings.clone(),
            ..Self::default()
        }
    }

    pub fn is_open(&self) -> bool {
        !self.is_delivered && self.row.is_measured()
    }

    pub fn fail(&mut self, error: &Error) {
        if self.is_open() {
            self.row.status = match error {
                Error::Unsupported(_) => Status::Unsupported.into(),
                _ => Status::Failed.into(),
            };
            self.row.reason = error.to_string();
            self.row.prepare_ms = None;
            self.row.tree_bytes = None;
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

    /// How many rays have been judged.
    pub fn rays(&self) -> u64 {
        self.tally.rays
    }

    /// Adds what an outside program reported for one more chunk.
    pub fn add_reported(&mut self, times: Option<ReportedTimes>) {
        self.reported = times.map(|more| match self.reported.take() {
            Some(so_far) => so_far.plus(&more),
            None => more,
        });
    }

    pub fn count(&mut self, judged: &JudgedChunk) {
        judged.add_to(&mut self.tally);
        if !self.row.is_exhaustive() || self.settings.has_users_test() {
            self.lost.add(judged, &mut self.tally);
        }
        if let Some(factor) = self.settings.kernel.threshold() {
            self.predicted += predicted_determinant(judged.chunk, factor, self.settings.epsilon);
            self.unseen += unseen_surfaces(judged.chunk, factor, self.settings.epsilon);
        }
    }

    /// Once all rays are judged and timed: asks the tracer about the hits that it lost.
    pub fn inquire(&mut self, participant: &mut Participant) {
        if self.is_open() && !self.lost.is_empty() {
            let (tracer, settings) = (participant.for_other_scenes(), &self.settings);
            std::mem::take(&mut self.lost)
                .conclude(Some(Witness { tracer, settings }), &mut self.tally);
        }
    }

    /// Notes the output that timed runs must give too.
    pub fn expect(&mut self, judged: &JudgedChunk) {
        self.judged = JudgedOutput {
            digest: digest(&judged.hits),
            verdicts: count_verdicts(&judged.judgements),
            took: judged.trace_time,
        };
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
        let call_ms = milliseconds(start.elapsed());
        // Another tracer may break ties differently each time, which changes no verdict.
        let judge = || {
            chunk.for_tracer(tracer.takes_instances()).judge(
                hits,
                Detail::of(chunk.truth.scene(), &*hits),
                tracer.excludes_origin(),
            )
        };
        if digest(hits) != self.judged.digest && count_verdicts(&judge()?) != self.judged.verdicts {
            return Err(Error::Failed(
                "a timed run gave other hits than the run that was judged".into(),
            ));
        }
        if let Some(sample) = self.samples.get_mut(round) {
            *sample = sample.plus(timing);
            self.calls_ms[round] += call_ms;
        } else {
            self.samples.push(timing);
            self.calls_ms.push(call_ms);
            self.sampling_time += start.elapsed();
            self.stopped = timing::stop(&self.samples, self.sampling_time, allowed);
        }
        Ok(())
    }

    /// For a user's tracer, once all its samples are in: notes what it says that it ran on, and what
    /// speaks against its times.
    pub fn check_clock(&mut self, participant: &mut Participant) {
        if !self.is_open() || (self.reported.is_none() && self.samples.is_empty()) {
            return;
        }
        let tracer = participant.open.tracer();
        let (device, threads) = match &self.reported {
            Some(reported) => (reported.device.clone(), reported.threads),
            None => (
                tracer.runs_on(),
                tracer.threads().map(|threads| threads as u64),
            ),
        };
        self.row.stated_device = as_name(&device.unwrap_or_default());
        self.row.threads = threads.filter(|&threads| threads > 0);
        self.distrust.extend(self.against_our_clock());
        if self.refusal().is_none() {
            self.distrust
                .extend(participant.try_clock(self.settings.query));
        }
    }

    fn against_our_clock(&self) -> Option<Distrust> {
        if let Some(reported) = &self.reported {
            let total = reported.trace_ms.iter().chain(&reported.build_ms).sum();
            let exceeds = clock_check::exceeds(total, milliseconds(reported.ran));
            return exceeds.then(|| Distrust::Refusal(EXCEEDS_RUN.into()));
        }
        let device = &self.row.stated_device;
        let may_copy = !(device.is_empty() || device.eq_ignore_ascii_case(CPU))
            || (self.samples.iter()).any(|sample| sample.device.or(sample.upload).is_some());
        let times_ms = timing::times_ms(&self.samples);
        clock_check::of_calls(&times_ms, &self.calls_ms, self.row.ray_count, may_copy)
    }

    fn refusal(&self) -> Option<&str> {
        self.distrust.iter().find_map(|distrust| match distrust {
            Distrust::Refusal(warning) => Some(warning.as_str()),
            Distrust::Doubt(_) => None,
        })
    }

    /// The finished row, the first time that this is called.
    pub fn take(
        &mut self,
        shared: &SharedMeasurements,
        device: &DeviceRecord,
    ) -> Option<FinishedRow> {
        if std::mem::replace(&mut self.is_delivered, true) {
            return None;
        }
        let mut row = self.row.clone();
        if !row.is_measured() {
            return Some(FinishedRow {
                row,
                ..FinishedRow::default()
            });
        }
        let tally = std::mem::take(&mut self.tally);
        let predicts = row.epsilon.is_some() && self.settings.kernel.threshold().is_some();
        row.predicted_determinant = predicts.then_some(self.predicted);
        row.unseen_surfaces = (predicts && row.is_bounce()).then_some(self.unseen);
        if !row.has_only_spheres() {
            row.exact_pairs = tally.exact_pairs;
            row.exact_share = tally.exact_share(row.triangles);
        }
        row.truth_ms = Some(milliseconds(shared.build_time + shared.search_time));
        row = row.with_tally(&tally);
        row.threads = row.threads.or(device.threads());
        let mut samples = match (self.stopped, &self.reported) {
            (Some(stopped), _) => {
                row.stopped = stopped.into();
                timing::fill(&mut row, &self.samples)
            }
            (None, Some(reported)) => timing::fill_reported(&mut row, reported),
            (None, None) => Vec::new(),
        };
        self.add_rates(&mut row, device);
        row.warnings = self.warnings(&row, device).join("; ");
        row.refuse_impossible_time();
        if let Some(warning) = self.refusal().filter(|_| !row.has_refused_time()) {
            row.refuse_time(warning);
        }
        if row.has_refused_time() {
            samples.clear();
        }
        let bin = |(&quarter, &true_hits): (&i32, &u64)| DeterminantBin {
            row: row.row,
            log10_low: f64::from(quarter) / 4.0,
            log10_high: f64::from(quarter + 1) / 4.0,
            true_hits,
        };
        Some(FinishedRow {
            samples,
            worst_rays: WorstRay::all_of(&tally, row.row),
            determinants: shared.determinants.iter().map(bin).collect(),
            row,
        })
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

    fn warnings(&self, row: &Row, device: &DeviceRecord) -> Vec<&str> {
        let is_timed = row.time_ms.is_some();
        let mut warnings: Vec<&str> = timing::warnings(row);
        warnings.extend(timing::throttling(&self.speed_shares));
        warnings.extend(self.reported.as_ref().and_then(timing::too_few));
        for distrust in &self.distrust {
            if let Distrust::Doubt(warning) = distrust {
                warnings.push(warning);
            }
        }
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
