//! What an audit found.

use serde::Serialize;

use super::gate::Failure;
use super::samples::AimedAt;
use super::search::Limit;
use super::spawn::SpawnAudit;
use crate::base::statistics::Share;
use crate::base::words::{Arithmetic, Cull, Query, Verdict};
use crate::judge::tally::Tally;

/// The kernels that mend cracks.
pub const WATERTIGHT: &str = "watertight";
pub const EXACT: &str = "exact";

/// One traced set of rays.
#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    pub aimed_at: AimedAt,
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
    /// Hits with a wrong distance or wrong barycentrics, whether rounding explains them or not.
    pub misplaced: u64,
}

impl Loss {
    pub fn new(tally: &Tally, ray_count: u64, with_misses: bool, aimed_at: AimedAt) -> Self {
        Self {
            aimed_at,
            predicted: None,
            ray_count,
            true_hits: tally.true_hits,
            false_rejections: tally.count(Verdict::FalseRejection),
            false_rejection_rate: tally.loss().map(Share::rate),
            rate_low: tally.loss().map(|loss| loss.interval()[0]),
            rate_high: tally.loss().map(|loss| loss.interval()[1]),
            false_acceptances: with_misses.then(|| tally.count(Verdict::FalseAcceptance)),
            faults: tally.faults,
            misplaced: tally.count(Verdict::WrongDistance),
        }
    }

    pub fn has_wrong_answers(&self) -> bool {
        self.false_rejections + self.false_acceptances.unwrap_or(0) + self.misplaced > 0
    }
}

/// The end of a range in which `--check` passes.
#[derive(Debug, Clone, Serialize)]
pub struct SafeLimit {
    #[serde(flatten)]
    pub end: Limit,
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

impl Cracks {
    pub fn are_open(&self) -> bool {
        self.loss.rate_low > self.watertight.rate_high
    }
}

/// Open edges that lie along other open edges, and the rays aimed at them.
#[derive(Debug, Clone, Serialize)]
pub struct Seams {
    pub count: u64,
    pub widest_gap: f64,
    /// Whether rounding could open one at another scale or offset.
    pub may_open: bool,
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
    /// The diagonal of its bounding box, which is the unit of view distances.
    pub size: f64,
    pub scale: f64,
    pub offset: f64,
    pub direction_length: f64,
    pub view_distance: f64,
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
    /// Of rays that are aimed at small triangles and objects.
    pub small_losses: Vec<Loss>,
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
    /// It passes the check together with this epsilon, and the method and bias that `bounce` recommends.
    pub recommended_kernel: Option<String>,
    pub recommended_epsilon: Option<f64>,
    /// That kernel's speed over the speed of the user's in the `simple` loop, if it is another.
    pub recommended_speed: Option<f64>,
    /// Whether `--check` and the safe ranges cover acne and leaks, as well as first hits.
    pub checks_spawn: bool,
    /// About rays that leave the mesh.
    pub bounce: SpawnAudit,
    /// Why `--check` fails, if it does.
    pub failures: Vec<Failure>,
}
