//! What to use. A kernel, an epsilon, a spawn method and a bias are recommended only if they pass
//! the check together.

use super::answer::{Cracks, KernelLoss};
use super::limits::Scope;
use super::spawn::{BiasWindow, biased_methods, with_spawn};
use super::trial::Auditor;
use crate::base::Result;
use crate::base::statistics::median;
use crate::base::words::KernelName;
use crate::commands::check::Obstacle;
use crate::geometry::ray::Hit;
use crate::plan::axes::Configuration;
use crate::rays::spawn::Spawn;
use crate::tracer::interface::{Settings, trace_all};
use crate::tracer::loops::Loop;

/// Kernels are timed in turn this often, on about this many pairs of a ray and a triangle.
const TIMINGS: usize = 5;
const TIMED_PAIRS_ON_GPU: u64 = 1 << 34;
const TIMED_PAIRS: u64 = 1 << 23;
/// An old lavapipe runs the exact step for every pair, whether it is needed or not.
const TIMED_PAIRS_OF_EXACT: u64 = 1 << 21;

#[derive(Default)]
pub struct Advice {
    /// They pass the user's check.
    pub values: Option<Configuration>,
    /// Whether their spawn method was measured with them, and passes too.
    pub covers_spawn: bool,
    /// The other kernels that were traced.
    pub other_kernels: Vec<KernelLoss>,
}

impl Advice {
    /// The user's own values if nothing is wrong with them, or else the cheapest that mend what is.
    pub fn of(auditor: &mut Auditor) -> Result<Self> {
        let own = auditor.values;
        let mut advice = Self::default();
        let mut candidates = vec![own.clone()];
        for name in [
            KernelName::Relative,
            KernelName::Watertight,
            KernelName::Exact,
        ] {
            candidates.extend(Some(with_kernel(own, name)?).filter(|other| other != own));
        }
        for values in candidates {
            if cracks(auditor, &values)?.is_some_and(|cracks| cracks.are_open()) {
                continue;
            }
            let obstacle = auditor.obstacle(&values, Scope::FirstHits)?;
            if values != *own {
                advice.other_kernels.push(KernelLoss {
                    kernel: values.kernel.to_string(),
                    loss: auditor.telling_loss(&values, true)?,
                });
            }
            match obstacle {
                // No kernel mends the mesh itself, or the rays.
                Some(Obstacle::Collapsed | Obstacle::Seams | Obstacle::TooFewHits) => break,
                Some(_) => continue,
                None => {}
            }
            if let Some(whole) = with_safe_spawn(auditor, &values)? {
                advice.values = Some(whole);
                advice.covers_spawn = true;
                break;
            }
            if !auditor.limits.covers_spawn() {
                advice.values.get_or_insert(values);
            }
        }
        Ok(advice)
    }
}

fn with_kernel(values: &Configuration, name: KernelName) -> Result<Configuration> {
    let mut other = Configuration {
        kernel: name.word().parse()?,
        ..values.clone()
    };
    if other.kernel.uses_epsilon() {
        other.epsilon = Configuration::default().epsilon;
    }
    Ok(other)
}

/// `None` if no edge is shared.
pub fn cracks(auditor: &mut Auditor, values: &Configuration) -> Result<Option<Cracks>> {
    let loss = auditor.loss_at_edges(values)?;
    let watertight = auditor.loss_at_edges(&with_kernel(values, KernelName::Watertight)?)?;
    let both = loss.zip(watertight);
    Ok(both.map(|(loss, watertight)| Cracks { loss, watertight }))
}

/// A method without a bias comes early, since it needs no tuning when the mesh moves.
fn with_safe_spawn(auditor: &mut Auditor, values: &Configuration) -> Result<Option<Configuration>> {
    let given = auditor.limits.covers_spawn().then_some(values.spawn);
    let as_they_are = given.into_iter().chain([Spawn::Bound, Spawn::Ulps]);
    let as_they_are = as_they_are.map(|spawn| (spawn, false));
    for (spawn, is_tuned) in as_they_are.chain(biased_methods(values).map(|spawn| (spawn, true))) {
        let mut whole = with_spawn(values, spawn);
        if is_tuned {
            match BiasWindow::of(auditor, &whole)?.middle() {
                Some(bias) => whole.bias = bias,
                None => continue,
            }
        }
        if auditor.obstacle(&whole, Scope::Both)?.is_none() {
            return Ok(Some(whole));
        }
    }
    Ok(None)
}

/// How many times as fast `other` is as the user's kernel, on this device and mesh. They run in the
/// `simple` loop, since in any other few pairs reach the kernel.
pub fn relative_speed(auditor: &mut Auditor, other: &Configuration) -> Result<Option<f64>> {
    let own = auditor.values;
    let mut workload = own.workload();
    let primitives = auditor.truth(&workload)?.scene().primitive_count();
    let pairs = if auditor.device.is_gpu() {
        TIMED_PAIRS_ON_GPU
    } else if own.kernel.is_exact() || other.kernel.is_exact() {
        TIMED_PAIRS_OF_EXACT
    } else {
        TIMED_PAIRS
    };
    let most = pairs.div_ceil(primitives.into());
    workload.rays.count = most.min(4 * workload.rays.count);
    let mut rays = auditor.rays(&workload)?;
    rays.truncate(most as usize);
    let hits = &mut vec![Hit::MISS; rays.len()];
    let mut time = |values: &Configuration| -> Result<f64> {
        let settings = Settings {
            schedule: Loop::Simple,
            ..values.settings()
        };
        auditor.device.wake()?;
        let timing = trace_all(auditor.device, &rays, &settings, hits)?;
        Ok(timing.time().as_secs_f64())
    };
    let ratios = (0..TIMINGS).map(|_| Ok(time(own)? / time(other)?));
    let ratio = median(&ratios.collect::<Result<Vec<_>>>()?);
    Ok(ratio.is_normal().then_some(ratio))
}
