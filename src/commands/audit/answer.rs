//! What an audit found, which kernel that speaks for, and whether it passes the gate.

use serde::Serialize;

use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::statistics::Share;
use crate::base::words::{Arithmetic, Cull, Query, Verdict};
use crate::judge::tally::Tally;

/// What `--check` allows.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    pub max_loss: f64,
    pub max_collapsed: u64,
    pub max_never_hittable: u64,
}

/// One traced set of rays.
#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    pub predicted: Option<f64>,
    pub ray_count: u64,
    pub true_hits: u64,
    pub false_rejections: u64,
    pub false_rejection_rate: Option<f64>,
    pub rate_low: Option<f64>,
    pub rate_high: Option<f64>,
    /// Counted only where rays that truly miss were traced too.
    pub false_acceptances: Option<u64>,
    /// Wrong distances that no rounding explains.
    pub misplaced: u64,
}

impl Loss {
    pub fn new(tally: &Tally, ray_count: u64, with_misses: bool) -> Self {
        Self {
            predicted: None,
            ray_count,
            true_hits: tally.true_hits,
            false_rejections: tally.count(Verdict::FalseRejection),
            false_rejection_rate: tally.loss().map(Share::rate),
            rate_low: tally.loss().map(|loss| loss.interval()[0]),
            rate_high: tally.loss().map(|loss| loss.interval()[1]),
            false_acceptances: with_misses.then(|| tally.count(Verdict::FalseAcceptance)),
            misplaced: 0,
        }
    }

    /// The share that is surely over `limit`, of the two faults that lose no hit.
    pub fn other_fault(&self, limit: f64) -> Option<String> {
        let faults = [
            (
                self.false_acceptances.unwrap_or(0),
                self.ray_count,
                "rays get a false hit",
            ),
            (self.misplaced, self.true_hits, "true hits are misplaced"),
        ];
        faults.into_iter().find_map(|(events, trials, fault)| {
            let share = Share::new(events, trials).filter(|share| share.interval()[0] > limit)?;
            Some(format!("{} of {fault}", Typed.percent(share.rate())))
        })
    }

    pub fn is_safe(&self, limit: f64) -> bool {
        self.rate_high.is_some_and(|high| high <= limit) && self.other_fault(limit).is_none()
    }
}

/// A value at which the loss was confirmed to be under the limit.
#[derive(Debug, Clone, Serialize)]
pub struct SafeLimit {
    pub value: f64,
    pub loss: Loss,
    /// Where the loss is predicted to reach the limit itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted_limit: Option<f64>,
    /// The triangles that vanish there, which a loss by area hides.
    pub never_hittable: Option<u64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct EngineLoss {
    pub epsilon: f64,
    pub used_by: &'static str,
    pub loss: Loss,
}

#[derive(Debug, Clone, Serialize)]
pub struct KernelLoss {
    pub kernel: String,
    pub loss: Loss,
}

/// Rays aimed at shared edges, at epsilon 0.
#[derive(Debug, Clone, Serialize)]
pub struct Cracks {
    pub loss: Loss,
    pub watertight: Loss,
}

#[derive(Debug, Clone, Serialize)]
pub struct Audit {
    pub mesh: String,
    pub triangles: u64,
    pub scale: f64,
    pub offset: f64,
    pub direction_length: f64,
    pub query: Query,
    pub cull: Cull,
    pub arithmetic: Arithmetic,
    pub kernel: String,
    pub epsilon: Option<f64>,
    pub rays: String,
    /// False for a ray file, whose rays both predict and confirm.
    pub rays_are_fresh: bool,
    pub device: String,
    pub max_loss: f64,
    pub degenerate: u64,
    pub collapsed: u64,
    pub never_hittable: Option<u64>,
    pub closed: bool,
    pub open_edges: u64,
    pub loss: Loss,
    pub loss_at_zero: Option<Loss>,
    pub engines: Vec<EngineLoss>,
    pub largest_epsilon: Option<SafeLimit>,
    pub smallest_scale: Option<SafeLimit>,
    pub largest_scale: Option<SafeLimit>,
    pub cracks: Option<Cracks>,
    pub other_kernels: Vec<KernelLoss>,
    pub recommended_kernel: Option<String>,
    /// Why `--check` fails, if it does.
    pub failures: Vec<String>,
}

impl Audit {
    pub fn has_cracks(&self) -> bool {
        self.cracks
            .as_ref()
            .is_some_and(|cracks| cracks.loss.rate_low > cracks.watertight.rate_high)
    }

    /// The user's own kernel if nothing is wrong with it, or else the cheapest that mends what is.
    pub fn recommend(&self) -> Option<String> {
        if self.loss.is_safe(self.max_loss)
            && !self.has_cracks()
            && self.never_hittable.unwrap_or(0) == 0
        {
            return Some(self.kernel.clone());
        }
        let mends = |other: &&KernelLoss| {
            other.loss.is_safe(self.max_loss)
                && (other.kernel == "watertight" || !self.has_cracks())
        };
        self.other_kernels
            .iter()
            .find(mends)
            .map(|other| other.kernel.clone())
    }

    pub fn failures(&self, gate: &Gate) -> Vec<String> {
        let limit = Typed.percent(gate.max_loss);
        let could_pass = Share::new(0, self.loss.true_hits)
            .is_some_and(|none| none.interval()[1] <= gate.max_loss);
        let loss = match self.loss.rate_high {
            _ if !could_pass => Some(format!(
                "{} cannot show a loss under {limit}; raise --ray-count, or try --rays faces",
                counted(self.loss.true_hits, "true hit")
            )),
            Some(high) if high > gate.max_loss => Some(format!(
                "the loss may be {}, over --max-loss {limit}",
                Typed.percent(high)
            )),
            _ => None,
        };
        let over = |found: u64, allowed: u64, kind: &str| {
            (found > allowed).then(|| {
                format!(
                    "{}, over --max-{kind} {allowed}",
                    counted(found, &format!("{kind} triangle"))
                )
            })
        };
        let triangles = [
            over(self.collapsed, gate.max_collapsed, "collapsed"),
            over(
                self.never_hittable.unwrap_or(0),
                gate.max_never_hittable,
                "never-hittable",
            ),
        ];
        let other = self
            .loss
            .other_fault(gate.max_loss)
            .map(|fault| format!("{fault}, over --max-loss {limit}"));
        triangles
            .into_iter()
            .chain([loss, other])
            .flatten()
            .collect()
    }
}
