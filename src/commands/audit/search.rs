//! Finds by prediction where the loss reaches its limit, then confirms a value just inside.

use super::answer::{Loss, SafeLimit};
use super::trial::{Auditor, PredictionRays};
use crate::base::statistics::Share;
use crate::base::{Error, Result};
use crate::tracer::interface::Settings;

/// Searches run over powers of two, and stop within this many: 4%, which is two digits.
const EPSILON_RESOLUTION: f64 = 1.0 / 16.0;
/// Each step in scale builds a truth, so this search is coarser: 19%.
const SCALE_RESOLUTION: f64 = 0.25;
/// No mesh that f32 holds is still held after scaling by this power of two, either way.
const SCALE_REACH: f64 = 280.0;
/// Powers of two by which to look for any safe scale, when the user's own is not.
const SCALE_STARTS: [f64; 9] = [0.0, 4.0, 8.0, 16.0, 32.0, -8.0, -32.0, 64.0, -64.0];
/// An epsilon that fresh rays do not confirm shrinks by this factor, which halves the loss. A scale
/// moves by its square root.
const RETREAT: f64 = 0.7;
const CONFIRMATIONS: u64 = 4;

/// The last safe point on the way from `safe` to `broken`.
fn bisect(
    mut safe: f64,
    mut broken: f64,
    resolution: f64,
    mut is_safe: impl FnMut(f64) -> Result<bool>,
) -> Result<f64> {
    while (broken - safe).abs() > resolution {
        let middle = (safe + broken) / 2.0;
        *(if is_safe(middle)? {
            &mut safe
        } else {
            &mut broken
        }) = middle;
    }
    Ok(safe)
}

fn power_of_two(exponent: f64) -> f64 {
    crate::base::numbers::round(libm::exp2(exponent), 2)
}

impl Auditor<'_> {
    /// The largest loss that so many true hits would very likely confirm to be under the limit.
    fn confirmable_loss(&self, true_hits: u64) -> Option<f64> {
        let passes = |lost: f64| {
            Share::new(lost as u64, true_hits)
                .is_some_and(|share| share.interval()[1] <= self.max_loss)
        };
        let most = bisect(0.0, true_hits as f64, 0.5, |lost| Ok(passes(lost)))
            .ok()?
            .floor();
        passes(0.0).then(|| (most - 1.5 * most.sqrt()).max(0.0) / true_hits as f64)
    }

    /// The first of `value`, `value × step`, … whose loss `trace` finds under the limit.
    fn confirm(
        &mut self,
        value: f64,
        step: f64,
        mut trace: impl FnMut(&mut Self, f64, u64) -> Result<Loss>,
    ) -> Result<Option<(f64, Loss)>> {
        for attempt in 0..CONFIRMATIONS {
            let value = crate::base::numbers::round(value * step.powi(attempt as i32), 2);
            let loss = trace(self, value, 2 + attempt)?;
            if loss.is_safe(self.max_loss) {
                return Ok(Some((value, loss)));
            }
        }
        Ok(None)
    }

    pub fn largest_epsilon(
        &mut self,
        sample: &PredictionRays,
        settings: &Settings,
        true_hits: u64,
    ) -> Result<Option<SafeLimit>> {
        let Some(target) = self.confirmable_loss(true_hits) else {
            return Ok(None);
        };
        let with = |epsilon: f64| Settings {
            epsilon: epsilon as f32,
            ..settings.clone()
        };
        let least = f64::from(f32::MIN_EXP);
        let most = f64::from(f32::MAX_EXP - 1);
        let max_loss = self.max_loss;
        let mut reaching = |limit: f64| {
            let is_safe = |exponent| {
                Ok(self
                    .predict(sample, &with(power_of_two(exponent)))?
                    .is_some_and(|loss| loss <= limit))
            };
            bisect(least, most, EPSILON_RESOLUTION, is_safe).map(|exponent| {
                if exponent > least {
                    power_of_two(exponent)
                } else {
                    0.0
                }
            })
        };
        let candidate = reaching(target)?;
        let predicted_limit = Some(reaching(max_loss)?);
        let confirmed = self.confirm(candidate, RETREAT, |auditor, epsilon, draw| {
            let predicted = auditor.predict(sample, &with(epsilon))?;
            let fresh = auditor.draw(auditor.workload.scene.placement.scale, draw);
            Ok(Loss {
                predicted,
                ..auditor.trace(&fresh, &with(epsilon), false)?
            })
        })?;
        let Some((value, loss)) = confirmed else {
            return Ok(None);
        };
        let never_hittable =
            self.never_hittable(sample, self.workload.scene.placement.scale, &with(value))?;
        Ok(Some(SafeLimit {
            value,
            loss,
            predicted_limit,
            never_hittable,
        }))
    }

    /// The predicted loss at a scale that f32 holds without flattening a triangle.
    fn loss_at(&mut self, scale: f64, settings: &Settings) -> Result<Option<f64>> {
        match self.sample(scale, 1) {
            Ok(sample) if sample.collapsed == 0 => self.predict(&sample, settings),
            Ok(_) | Err(Error::Unsupported(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The smallest and the largest scale at which the user's settings keep the loss under the limit.
    pub fn scale_range(
        &mut self,
        sample: &PredictionRays,
        settings: &Settings,
        true_hits: u64,
    ) -> Result<[Option<SafeLimit>; 2]> {
        // A mesh that is collapsed at the user's scale has no true hits there, but may at another.
        let target = self
            .confirmable_loss(true_hits)
            .unwrap_or(self.max_loss / 4.0);
        let is_safe = |auditor: &mut Self, exponent| {
            Ok(auditor
                .loss_at(power_of_two(exponent), settings)?
                .is_some_and(|loss| loss <= target))
        };
        let own = libm::log2(self.workload.scene.placement.scale);
        for start in SCALE_STARTS.map(|shift| own + shift) {
            if !is_safe(self, start)? {
                continue;
            }
            let mut end = |outward: f64| -> Result<Option<SafeLimit>> {
                let exponent = bisect(
                    start,
                    start + outward * SCALE_REACH,
                    SCALE_RESOLUTION,
                    |exponent| is_safe(self, exponent),
                )?;
                let confirmed = self.confirm(
                    power_of_two(exponent),
                    libm::pow(RETREAT, outward / 2.0),
                    |auditor, scale, draw| {
                        let predicted = auditor.loss_at(scale, settings)?;
                        Ok(Loss {
                            predicted,
                            ..auditor.trace(&auditor.draw(scale, draw), settings, false)?
                        })
                    },
                )?;
                let Some((value, loss)) = confirmed else {
                    return Ok(None);
                };
                let never_hittable = self.never_hittable(sample, value, settings)?;
                Ok(Some(SafeLimit {
                    value,
                    loss,
                    predicted_limit: None,
                    never_hittable,
                }))
            };
            return Ok([end(-1.0)?, end(1.0)?]);
        }
        Ok([None, None])
    }
}
