//! What an audit found.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::parity::PointInMesh;
use super::samples::AimedAt;
use super::search::Limit;
use super::spawn::SpawnAudit;
use crate::base::words::{Arithmetic, Cull, Query};
use crate::commands::check::Failure;
use crate::present::findings::Finding;
use crate::results::row::Row;

/// One traced set of rays.
#[derive(Debug, Clone)]
pub struct Traced {
    pub aimed_at: AimedAt,
    /// The share of true hits that was predicted to be lost or misplaced.
    pub predicted: Option<f64>,
    pub row: Row,
}

/// The columns of a row that an audit reports, for first hits and for `bounce` rays.
const OF_HITS: [&str; 8] = [
    "ray_count",
    "true_hits",
    "false_rejections",
    "false_rejection_rate",
    "rate_low",
    "rate_high",
    "false_acceptances",
    "faults",
];
const OF_BOUNCES: [&str; 11] = [
    "spawn",
    "bias",
    "ray_count",
    "self_hits",
    "self_hit_rate",
    "self_hit_rate_low",
    "self_hit_rate_high",
    "leaks",
    "leak_rate",
    "leak_rate_low",
    "leak_rate_high",
];

impl Serialize for Traced {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = json!(self.row);
        let mut fields = json!({ "aimed_at": self.aimed_at });
        let mut copy = |name: &str| fields[name] = cells[name].clone();
        if self.row.is_bounce() {
            OF_BOUNCES.into_iter().for_each(copy);
        } else {
            OF_HITS.into_iter().for_each(&mut copy);
            fields["misplaced"] = json!(self.row.wrong_distance);
            fields["predicted"] = json!(self.predicted);
        }
        fields.serialize(serializer)
    }
}

impl std::ops::Deref for Traced {
    type Target = Row;

    fn deref(&self) -> &Row {
        &self.row
    }
}

/// The end of a range in which `--check` passes.
#[derive(Debug, Clone, Serialize)]
pub struct SafeLimit {
    #[serde(flatten)]
    pub end: Limit,
    pub loss: Traced,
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
    pub loss: Traced,
}

#[derive(Debug, Clone, Serialize)]
pub struct KernelLoss {
    pub kernel: String,
    pub loss: Traced,
}

/// Rays aimed at shared edges, at epsilon 0.
#[derive(Debug, Clone, Serialize)]
pub struct Cracks {
    pub loss: Traced,
    pub watertight: Traced,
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
    pub loss: Traced,
}

#[derive(Debug, Clone, Serialize)]
pub struct Audit {
    /// The line above the findings.
    #[serde(skip)]
    pub subject: String,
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
    pub loss: Traced,
    /// Of rays that are aimed at small triangles and objects.
    pub small_losses: Vec<Traced>,
    pub loss_at_zero: Option<Traced>,
    pub engines: Vec<EngineLoss>,
    pub smallest_epsilon: Option<f64>,
    pub largest_epsilon: Option<SafeLimit>,
    pub smallest_scale: Option<SafeLimit>,
    pub largest_scale: Option<SafeLimit>,
    pub largest_offset: Option<SafeLimit>,
    pub cracks: Option<Cracks>,
    pub seams: Option<Seams>,
    pub point_in_mesh: PointInMesh,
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
    /// All that is printed without `--json`.
    pub findings: Vec<Finding>,
}
