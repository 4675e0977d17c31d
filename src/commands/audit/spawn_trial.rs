//! Measures acne and leaks for an audit.

use rayon::prelude::*;
use serde::Serialize;

use super::gate::Obstacle;
use super::samples::AimedAt;
use super::trial::{Auditor, unfiltered, unless_unsupported};
use crate::base::Result;
use crate::base::statistics::Share;
use crate::judge::departure::SpawnedRay;
use crate::judge::tally::Tally;
use crate::plan::axes::Configuration;
use crate::rays::spawn::Spawn;
use crate::rays::{RayBatch, RaySet, RaySource};
use crate::tracer::interface::{Settings, Tracer};
use crate::workload::spec::Workload;

/// A prediction that is far over the limit ends after this many rays.
const PREDICTED_AT_ONCE: usize = 16 << 10;

/// One traced set of `bounce` rays. The fields are named as the columns are.
#[derive(Debug, Clone, Serialize)]
pub struct SpawnRates {
    pub spawn: Spawn,
    pub bias: Option<f64>,
    pub aimed_at: AimedAt,
    pub ray_count: u64,
    pub self_hits: u64,
    pub self_hit_rate: f64,
    pub self_hit_rate_low: f64,
    pub self_hit_rate_high: f64,
    pub leaks: u64,
    pub leak_rate: f64,
    pub leak_rate_low: f64,
    pub leak_rate_high: f64,
}

impl SpawnRates {
    fn new(values: &Configuration, tally: &Tally, aimed_at: AimedAt) -> Option<Self> {
        let acne = Share::new(tally.self_hits?, tally.rays)?;
        let leaks = Share::new(tally.leaks?, tally.rays)?;
        Some(Self {
            spawn: values.spawn,
            bias: values.bias_in_use(),
            aimed_at,
            ray_count: tally.rays,
            self_hits: acne.events,
            self_hit_rate: acne.rate(),
            self_hit_rate_low: acne.interval()[0],
            self_hit_rate_high: acne.interval()[1],
            leaks: leaks.events,
            leak_rate: leaks.rate(),
            leak_rate_low: leaks.interval()[0],
            leak_rate_high: leaks.interval()[1],
        })
    }

    pub fn is_surely_unsafe(&self, limit: f64) -> bool {
        self.self_hit_rate_low.max(self.leak_rate_low) > limit
    }

    fn highest(&self) -> f64 {
        self.self_hit_rate_high.max(self.leak_rate_high)
    }
}

impl Auditor<'_> {
    /// Those of the worst sample, which decides the check. `None` if no ray can leave one of them.
    pub fn spawn_rates(&mut self, values: &Configuration) -> Result<Option<SpawnRates>> {
        let values = unfiltered(values, RaySource::Generated(RaySet::Bounce));
        let mut worst: Option<SpawnRates> = None;
        for sample in self.samples.clone() {
            let traced = self.trace(sample.aim(values.workload()), values.settings(), true);
            let rates = |(tally, _)| SpawnRates::new(&values, &tally, sample.aimed_at);
            let Some(rates) = unless_unsupported(traced)?.and_then(rates) else {
                return Ok(None);
            };
            worst = worst
                .filter(|worst| worst.highest() >= rates.highest())
                .or(Some(rates));
        }
        Ok(worst)
    }

    /// The first of these `flaws` that is predicted to fail the check. Leaks are counted exactly. For
    /// acne, each ray is tested against only the primitive that it leaves.
    pub fn predict_spawn(
        &mut self,
        values: &Configuration,
        flaws: &[Obstacle],
    ) -> Result<Option<Obstacle>> {
        let values = unfiltered(values, RaySource::Generated(RaySet::Bounce));
        for sample in self.samples.clone() {
            let workload = sample.aim(values.workload());
            let counted = self.count_flaws(&workload, &values.settings(), flaws);
            let Some(counts) = unless_unsupported(counted)? else {
                return Ok(Some(Obstacle::TooFewHits));
            };
            let is_over = |&found: &u64| !self.gate.allows(found, workload.rays.count);
            if let Some(place) = counts.iter().position(is_over) {
                return Ok(Some(flaws[place]));
            }
        }
        Ok(None)
    }

    fn count_flaws(
        &mut self,
        workload: &Workload,
        settings: &Settings,
        flaws: &[Obstacle],
    ) -> Result<Vec<u64>> {
        let truth = self.truth(workload)?;
        let mut stream = self.scenes.rays(workload)?;
        let mut counts = vec![0; flaws.len()];
        while let Some(RayBatch {
            rays, departures, ..
        }) = stream.next_chunk(PREDICTED_AT_ONCE)?
        {
            for (count, &flaw) in counts.iter_mut().zip(flaws) {
                *count += if flaw == Obstacle::Acne {
                    let left = departures.iter().map(|departure| departure.exact.primitive);
                    let pairs = Vec::from_iter(rays.iter().copied().zip(left));
                    let diagnoses = self.device.diagnose(&pairs, settings)?;
                    diagnoses.iter().filter(|test| test.cause.is_none()).count()
                } else {
                    let each = rays.par_iter().zip(&departures);
                    let spawned = each.map(|(ray, departure)| SpawnedRay {
                        truth: &truth,
                        ray,
                        from: &departure.exact,
                        cull: workload.cull,
                    });
                    spawned
                        .filter(|ray| ray.skipped_blocker().is_some())
                        .count()
                } as u64;
            }
            // More rays cannot bring a count back under the limit.
            if counts
                .iter()
                .any(|&found| !self.gate.allows(found, workload.rays.count))
            {
                break;
            }
        }
        Ok(counts)
    }
}
