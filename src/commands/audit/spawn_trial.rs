//! Measures acne and leaks for an audit.

use rayon::prelude::*;

use super::answer::Traced;
use super::stages::BOUNCE;
use super::trial::{Auditor, unfiltered, unless_unsupported};
use crate::base::Result;
use crate::commands::check::Obstacle;
use crate::judge::departure::SpawnedRay;
use crate::plan::axes::Configuration;
use crate::rays::{RayBatch, RaySet, RaySource};
use crate::results::column::Value;
use crate::tracer::interface::{Settings, Tracer};
use crate::workload::spec::Workload;

/// A prediction that is far over the limit ends after this many rays.
const PREDICTED_AT_ONCE: usize = 16 << 10;

impl Auditor<'_> {
    /// Those of the worst sample, which decides the check. `None` if no ray can leave one of them.
    pub fn spawn_rates(&mut self, values: &Configuration) -> Result<Option<Traced>> {
        let values = unfiltered(values, RaySource::Generated(RaySet::Bounce));
        let mut all = Vec::new();
        for sample in self.samples.clone() {
            match unless_unsupported(self.trace(&values, &sample, true))? {
                Some(traced) if traced.leaks.is_some() => all.push(traced),
                _ => return Ok(None),
            }
        }
        let worst_bound = |row: &Traced| {
            [row.self_hit_rate_high, row.leak_rate_high]
                .map(|high| high.map(Value::Number))
                .into_iter()
                .max()
        };
        Ok(all.into_iter().rev().max_by_key(worst_bound))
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
            let is_over = |&found: &u64| !self.limits.check.allows(found, workload.rays.count);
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
            let is_over = |&found: &u64| !self.limits.check.allows(found, workload.rays.count);
            if counts.iter().any(is_over) {
                break;
            }
        }
        self.progress.add(BOUNCE);
        Ok(counts)
    }
}
