//! What an audit found, and which kernel that speaks for.

use serde::Serialize;

use super::gate::Obstacle;
use super::spawn::SpawnAudit;
use crate::base::numbers::Notation::Typed;
use crate::base::statistics::Share;
use crate::base::words::{Arithmetic, Cull, Query, Verdict};
use crate::judge::tally::Tally;

/// The kernels that mend cracks.
pub const WATERTIGHT: &str = "watertight";
pub const EXACT: &str = "exact";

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
    /// Wrong answers of any kind that rounding does not explain.
    pub faults: u64,
    /// Faults in a distance or in barycentrics, apart from the next.
    pub misplaced: u64,
    /// Faults in a distance that the thinness of the triangle accounts for.
    pub off_thin_triangles: u64,
    /// Wrong distances that are no faults. Grazing rays have many.
    pub misplaced_by_rounding: u64,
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
            faults: tally.faults,
            misplaced: 0,
            off_thin_triangles: 0,
            misplaced_by_rounding: 0,
        }
    }

    /// The share that is surely over `limit`, of the two errors that lose no hit.
    pub fn other_error(&self, limit: f64) -> Option<String> {
        let errors = [
            (
                self.false_acceptances.unwrap_or(0),
                self.ray_count,
                "rays get a false hit",
            ),
            (self.misplaced, self.true_hits, "true hits are misplaced"),
        ];
        errors.into_iter().find_map(|(events, trials, error)| {
            let share = Share::new(events, trials).filter(|share| share.interval()[0] > limit)?;
            Some(format!("{} of {error}", Typed.percent(share.rate())))
        })
    }

    pub fn is_safe(&self, limit: f64) -> bool {
        self.rate_high.is_some_and(|high| high <= limit) && self.other_error(limit).is_none()
    }
}

/// The end of a range in which `--check` passes.
#[derive(Debug, Clone, Serialize)]
pub struct SafeLimit {
    pub value: f64,
    pub limited_by: Obstacle,
    pub loss: Loss,
    /// Where the loss is predicted to reach the limit itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted_limit: Option<f64>,
    /// The triangles that vanish there, which `--max-never-hittable` has allowed.
    pub never_hittable: Option<u64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct EngineLoss {
    pub epsilon: f64,
    pub used_by: &'static str,
    /// Why the threshold does not carry over to unit directions in world space, if it does not.
    pub caveat: Option<&'static str>,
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

/// Open edges that lie along other open edges, and the rays aimed at them.
#[derive(Debug, Clone, Serialize)]
pub struct Seams {
    pub count: u64,
    pub widest_gap: f64,
    /// The rays that even the truth lets through.
    pub passed_through: u64,
    pub pass_through_rate: f64,
    /// What the kernel loses of the other rays, at epsilon 0.
    pub loss: Loss,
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
    /// Triangles so thin that rounding could flatten them at any scale.
    pub may_collapse: u64,
    pub never_hittable: Option<u64>,
    pub closed: bool,
    pub open_edges: u64,
    pub loss: Loss,
    pub loss_at_zero: Option<Loss>,
    pub engines: Vec<EngineLoss>,
    pub smallest_epsilon: Option<f64>,
    pub largest_epsilon: Option<SafeLimit>,
    pub smallest_scale: Option<SafeLimit>,
    pub largest_scale: Option<SafeLimit>,
    pub largest_offset: Option<SafeLimit>,
    pub cracks: Option<Cracks>,
    pub seams: Option<Seams>,
    pub other_kernels: Vec<KernelLoss>,
    pub recommended_kernel: Option<String>,
    /// That kernel's speed over the speed of the user's in the `simple` loop, if it is another.
    pub recommended_speed: Option<f64>,
    /// Whether `--check` and the safe ranges cover acne and leaks, as well as first hits.
    pub checks_spawn: bool,
    /// About rays that leave the mesh. Null if the kernel finds no hit to leave from.
    pub bounce: Option<SpawnAudit>,
    /// Why `--check` fails, if it does.
    pub failures: Vec<String>,
}

impl Audit {
    pub fn has_cracks(&self) -> bool {
        self.cracks
            .as_ref()
            .is_some_and(|cracks| cracks.loss.rate_low > cracks.watertight.rate_high)
    }

    pub fn leaks_at_seams(&self) -> bool {
        self.seams
            .as_ref()
            .is_some_and(|seams| seams.passed_through > 0)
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
                && ([WATERTIGHT, EXACT].contains(&&*other.kernel) || !self.has_cracks())
        };
        self.other_kernels
            .iter()
            .find(mends)
            .map(|other| other.kernel.clone())
    }
}
