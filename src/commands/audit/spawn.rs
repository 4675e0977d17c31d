//! How rays should leave a mesh: the safe biases, how far the user's holds, and the best method.

use serde::Serialize;

use super::gate::Obstacle;
use super::search::{CONFIRMATIONS, PLACEMENT_RESOLUTION, RETREAT, bisect, power_of_two};
use super::spawn_trial::{SpawnChoice, SpawnRates};
use super::trial::Auditor;
use crate::base::Result;
use crate::base::numbers::round;
use crate::geometry::scene::Placement;
use crate::workload::spawn::Spawn;

/// Biases are tried from this power of two of the mesh's size, up to that size.
const LEAST_BIAS: f64 = -36.0;
/// In powers of two: 9%.
const BIAS_RESOLUTION: f64 = 1.0 / 8.0;
pub const BOTH_FLAWS: &[Obstacle] = &[Obstacle::Acne, Obstacle::Leaks];

#[derive(Debug, Clone, Serialize)]
pub struct SpawnAudit {
    /// Whether the user gave a method or a bias.
    #[serde(skip)]
    pub is_given: bool,
    /// With the user's method and bias, or else the defaults.
    pub own: SpawnRates,
    /// For the user's method, or `t-min`. If that has no safe bias, the other method follows.
    pub windows: Vec<BiasWindow>,
    /// Up to which `--offset` the user's method and bias hold.
    pub largest_offset: Option<f64>,
    pub offset_limited_by: Option<Obstacle>,
    /// The same method and bias at an offset of 0.
    pub at_origin: Option<SpawnRates>,
    /// `bound` and `ulps`.
    pub without_bias: Vec<SpawnRates>,
    pub recommended_spawn: Option<Spawn>,
    pub recommended_bias: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct BiasWindow {
    pub spawn: Spawn,
    /// Both are null where no bias is safe.
    pub smallest_bias: Option<f64>,
    pub largest_bias: Option<f64>,
    /// The bias that acne is predicted to need, and the most that leaks allow, even where they cross.
    pub acne_needs: Option<f64>,
    pub leaks_allow: Option<f64>,
    /// False where even a bias as large as the mesh is safe, as on a convex one.
    pub limited_by_leaks: bool,
}

impl BiasWindow {
    pub fn ends(&self) -> Option<(f64, f64)> {
        self.smallest_bias.zip(self.largest_bias)
    }

    /// The middle, on a log scale.
    fn best(&self) -> Option<f64> {
        let (least, most) = self.ends()?;
        Some(round((least * most).sqrt(), 2).clamp(least, most))
    }
}

/// `None` if the kernel finds no first hit to leave from.
pub fn audit_spawn(auditor: &mut Auditor) -> Result<Option<SpawnAudit>> {
    let placement = auditor.workload.scene.placement;
    let choice @ (spawn, bias) = auditor.own_spawn();
    let limit = auditor.gate.max_loss;
    let Some(own) = auditor.spawn_rates(placement, choice)? else {
        return Ok(None);
    };
    let mut windows: Vec<BiasWindow> = Vec::new();
    let biased = match spawn {
        Spawn::Normal => [Spawn::Normal, Spawn::TMin],
        _ => [Spawn::TMin, Spawn::Normal],
    };
    for method in biased {
        if windows.iter().all(|window| window.ends().is_none()) {
            windows.push(window(auditor, method)?);
        }
    }
    let mut without_bias = Vec::new();
    for method in [Spawn::Bound, Spawn::Ulps] {
        without_bias.extend(auditor.spawn_rates(placement, (method, bias))?);
    }
    let reach = reach(auditor, own.is_safe(limit))?;

    // A method without a bias needs no tuning when the mesh moves.
    let as_given = Some(&own).filter(|_| auditor.gate.covers_spawn);
    let mut traced = as_given.into_iter().chain(&without_bias);
    let recommended = match traced.find(|rates| rates.is_safe(limit)) {
        Some(rates) => Some((rates.spawn, rates.bias)),
        None => windows
            .iter()
            .find_map(|window| Some((window.spawn, Some(window.best()?)))),
    };
    Ok(Some(SpawnAudit {
        is_given: auditor.gate.covers_spawn,
        own,
        windows,
        largest_offset: reach.map(|(offset, _)| offset),
        offset_limited_by: reach.map(|(_, obstacle)| obstacle),
        at_origin: auditor.spawn_rates(
            Placement {
                offset: 0.0,
                ..placement
            },
            choice,
        )?,
        without_bias,
        recommended_spawn: recommended.map(|(spawn, _)| spawn),
        recommended_bias: recommended.and_then(|(_, bias)| bias),
    }))
}

/// Acne falls as the bias grows, and leaks rise, so each end of the window has a search of its own.
fn window(auditor: &mut Auditor, spawn: Spawn) -> Result<BiasWindow> {
    let placement = auditor.workload.scene.placement;
    let most = libm::log2(auditor.size()?);
    let least = most + LEAST_BIAS;
    let as_bias = |exponent: f64| {
        if exponent > least {
            power_of_two(exponent)
        } else {
            0.0
        }
    };
    let mut last_safe = |flaw: Obstacle, clear: f64, blocked: f64| -> Result<Option<f64>> {
        let mut obstacle_at =
            |exponent| auditor.spawn_obstacle(placement, (spawn, as_bias(exponent)), &[flaw]);
        Ok(if obstacle_at(clear)?.is_some() {
            None
        } else if obstacle_at(blocked)?.is_none() {
            Some(as_bias(blocked))
        } else {
            Some(as_bias(
                bisect(clear, blocked, BIAS_RESOLUTION, obstacle_at)?.0,
            ))
        })
    };
    let acne_needs = last_safe(Obstacle::Acne, most, least)?;
    let leaks_allow = last_safe(Obstacle::Leaks, least, most)?;

    // The prediction leaves out acne on neighbouring triangles, so the lower end is traced.
    let mut smallest_bias = None;
    let tries =
        (0..CONFIRMATIONS).filter_map(|step| Some(round(acne_needs? / RETREAT.powi(step), 2)));
    for bias in tries.filter(|&bias| Some(bias) <= leaks_allow) {
        if passes(auditor, placement, (spawn, bias))? {
            smallest_bias = Some(bias);
            break;
        }
    }
    Ok(BiasWindow {
        spawn,
        smallest_bias,
        largest_bias: smallest_bias.and(leaks_allow),
        acne_needs,
        leaks_allow,
        limited_by_leaks: leaks_allow != Some(as_bias(most)),
    })
}

fn passes(auditor: &mut Auditor, placement: Placement, choice: SpawnChoice) -> Result<bool> {
    let rates = auditor.spawn_rates(placement, choice)?;
    Ok(rates.is_some_and(|rates| rates.is_safe(auditor.gate.max_loss)))
}

/// The largest offset up to which the user's protection holds, and what ends it.
fn reach(auditor: &mut Auditor, holds_now: bool) -> Result<Option<(f64, Obstacle)>> {
    let own = auditor.workload.scene.placement;
    let choice = auditor.own_spawn();
    let place = |offset| Placement { offset, ..own };
    let [near, mut far] = auditor.offset_reach()?;
    if !near.is_finite() || !passes(auditor, place(0.0), choice)? {
        return Ok(None);
    }
    if !holds_now {
        far = far.min(libm::log2(own.offset.abs())).max(near);
    }
    let (exponent, obstacle) = bisect(near, far, PLACEMENT_RESOLUTION, |exponent| {
        auditor.spawn_obstacle(place(power_of_two(exponent)), choice, BOTH_FLAWS)
    })?;
    for step in 0..CONFIRMATIONS {
        let offset = round(power_of_two(exponent) * RETREAT.powi(step), 2);
        if passes(auditor, place(offset), choice)? {
            return Ok(Some((offset, obstacle)));
        }
    }
    // The prediction is far off where most acne is on neighbouring triangles, so trace every step.
    let mut confirmed = 0.0;
    bisect(near, exponent, 1.0, |exponent| {
        if !passes(auditor, place(power_of_two(exponent)), choice)? {
            return Ok(Some(Obstacle::Acne));
        }
        confirmed = power_of_two(exponent);
        Ok(None)
    })?;
    Ok(Some((confirmed, Obstacle::Acne)))
}
