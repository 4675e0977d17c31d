//! Measures acne and leaks for an audit.
//!
//! A threshold can only hide acne, by losing the triangle, so it is all measured at epsilon 0.

use rayon::prelude::*;
use serde::Serialize;

use super::gate::Obstacle;
use super::trial::Auditor;
use crate::base::limits::CHUNK_RAYS;
use crate::base::statistics::Share;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::scene::Placement;
use crate::judge::departure::SpawnedRay;
use crate::judge::tally::Tally;
use crate::plan::axes::Configuration;
use crate::tracer::interface::Tracer;
use crate::workload::chunks::NumberedChunk;
use crate::workload::pass::JudgedChunk;
use crate::workload::rays::{RayBatch, RaySource};
use crate::workload::spawn::Spawn;

/// A method, and a bias in case it has one.
pub type SpawnChoice = (Spawn, f64);

/// One traced set of `bounce` rays. The fields are named as the columns are.
#[derive(Debug, Clone, Serialize)]
pub struct SpawnRates {
    pub spawn: Spawn,
    pub bias: Option<f64>,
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
    fn new(values: &Configuration, tally: &Tally) -> Option<Self> {
        let acne = Share::new(tally.self_hits?, tally.rays)?;
        let leaks = Share::new(tally.leaks?, tally.rays)?;
        Some(Self {
            spawn: values.spawn,
            bias: values.bias_in_use(),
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

    pub fn is_safe(&self, limit: f64) -> bool {
        self.self_hit_rate_high.max(self.leak_rate_high) <= limit
    }
}

impl Auditor<'_> {
    fn bouncing(&self, placement: Placement, (spawn, bias): SpawnChoice) -> Configuration {
        Configuration {
            rays: RaySource::BOUNCE,
            spawn,
            bias,
            scale: placement.scale,
            offset: placement.offset,
            query: Query::Closest,
            epsilon: 0.0,
            ..self.values.clone()
        }
    }

    /// Traces the rays of `--check` against every triangle. `None` if no ray can leave the mesh there.
    pub fn spawn_rates(
        &mut self,
        placement: Placement,
        choice: SpawnChoice,
    ) -> Result<Option<SpawnRates>> {
        let values = self.bouncing(placement, choice);
        if let Some((_, rates)) = self.spawn_trials.iter().find(|(known, _)| *known == values) {
            return Ok(rates.clone());
        }
        let tally = unless_unsupported(self.trace_bounces(&values))?;
        let rates = tally.and_then(|tally| SpawnRates::new(&values, &tally));
        self.spawn_trials.push((values, rates.clone()));
        Ok(rates)
    }

    fn trace_bounces(&mut self, values: &Configuration) -> Result<Tally> {
        let workload = values.workload();
        self.truth(&workload)?;
        let mut tally = Tally::default();
        let mut chunks = self.scenes.chunks(&workload, CHUNK_RAYS)?;
        while let Some(NumberedChunk { chunk, .. }) = chunks.next_chunk()? {
            JudgedChunk::trace(&chunk, self.device, &values.settings())?.add_to(&mut tally);
        }
        Ok(tally)
    }

    /// The first of these `flaws` that is predicted to fail the check. Leaks are counted exactly. For
    /// acne, each ray is tested against only the primitive that it leaves.
    pub fn spawn_obstacle(
        &mut self,
        placement: Placement,
        choice: SpawnChoice,
        flaws: &[Obstacle],
    ) -> Result<Option<Obstacle>> {
        let values = self.bouncing(placement, choice);
        for &flaw in flaws {
            let found = unless_unsupported(self.predict_flaws(&values, flaw))?;
            if !found.is_some_and(|found| self.gate.allows_loss(found, values.ray_count)) {
                return Ok(Some(found.map_or(Obstacle::Loss, |_| flaw)));
            }
        }
        Ok(None)
    }

    fn predict_flaws(&mut self, values: &Configuration, flaw: Obstacle) -> Result<u64> {
        let workload = values.workload();
        let truth = self.truth(&workload)?;
        let mut stream = self.scenes.rays(&workload)?;
        let mut found = 0;
        while let Some(RayBatch {
            rays, departures, ..
        }) = stream.next_chunk(CHUNK_RAYS)?
        {
            found += if flaw == Obstacle::Acne {
                let left = departures.iter().map(|departure| departure.exact.primitive);
                let pairs = Vec::from_iter(rays.into_iter().zip(left));
                let diagnoses = self.device.diagnose(&pairs, &values.settings())?;
                diagnoses.iter().filter(|test| test.cause.is_none()).count()
            } else {
                let spawned = rays
                    .par_iter()
                    .zip(&departures)
                    .map(|(ray, departure)| SpawnedRay {
                        truth: &truth,
                        ray,
                        from: &departure.exact,
                        cull: values.cull,
                    });
                spawned
                    .filter(|ray| ray.skipped_blocker().is_some())
                    .count()
            };
        }
        Ok(found as u64)
    }
}

fn unless_unsupported<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Unsupported(_)) => Ok(None),
        result => result.map(Some),
    }
}
