//! The records of the CSV files in a result folder.

use serde::{Deserialize, Serialize};

use super::table::text_cell;
use crate::words::{Cause, Status, Verdict};

/// One configuration and what was measured for it: a line of `results.csv`.
///
/// Fields are named as the columns are. What was not measured is `None` or empty, never 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Row {
    /// A generated scene's name, or a mesh file's.
    #[serde(with = "text_cell")]
    pub scene: String,
    /// The triangles really traced.
    pub triangles: u64,
    /// A ray set's name, or a ray file's.
    #[serde(with = "text_cell")]
    pub rays: String,
    /// The rays really traced.
    pub ray_count: u64,
    /// The seed of generated rays.
    pub seed: u64,
    /// The factor on geometry, origins and intervals.
    pub scale: f64,
    /// How far geometry and origins were then moved along each axis.
    pub offset: f64,
    /// The factor on directions.
    pub direction_length: f64,
    /// `closest` or `shadow`.
    pub query: String,
    /// `none` or `back`.
    pub cull: String,
    /// The threshold, for a kernel that has one.
    pub epsilon: Option<f64>,
    /// The triangle test. Empty for a user's tracer, as are the loop and the arithmetic.
    #[serde(with = "text_cell")]
    pub kernel: String,
    /// `tuned`, `simple` or `screened`: the column `loop`.
    #[serde(rename = "loop")]
    pub schedule: String,
    /// `native` or `strict`.
    pub arithmetic: String,
    /// The name of the device, or of a user's tracer.
    #[serde(with = "text_cell")]
    pub device: String,
    /// Whether the row holds a measurement.
    pub status: Status,
    /// Why it holds none.
    #[serde(with = "text_cell")]
    pub reason: String,
    /// Rays that truly hit something.
    pub true_hits: Option<u64>,
    /// Rays with the verdict `agree`.
    pub agree: Option<u64>,
    /// Rays with the verdict `wrong_distance`.
    pub wrong_distance: Option<u64>,
    /// Rays with the verdict `neighbour`.
    pub neighbour: Option<u64>,
    /// Rays with the verdict `false_rejection`.
    pub false_rejections: Option<u64>,
    /// False rejections where the tracer found nothing at all.
    pub escaped: Option<u64>,
    /// Rays with the verdict `false_acceptance`.
    pub false_acceptances: Option<u64>,
    /// False rejections with the cause `determinant`.
    pub rejected_determinant: Option<u64>,
    /// False rejections with the cause `edge`.
    pub rejected_edge: Option<u64>,
    /// False rejections with the cause `interval`.
    pub rejected_interval: Option<u64>,
    /// False rejections with the cause `non_finite`.
    pub rejected_non_finite: Option<u64>,
    /// False rejections with the cause `culled`.
    pub rejected_culled: Option<u64>,
    /// False rejections with the cause `order`.
    pub rejected_order: Option<u64>,
    /// False rejections with the cause `unexplained`.
    pub rejected_unexplained: Option<u64>,
    /// False rejections with the cause `unnamed`.
    pub rejected_unnamed: Option<u64>,
    /// True hits whose f64 determinant is under the kernel's threshold.
    pub predicted_determinant: Option<u64>,
    /// Triangles that rounding to f32 flattened. The truth cannot see their loss.
    pub collapsed: Option<u64>,
    /// False rejections over true hits.
    pub false_rejection_rate: Option<f64>,
    /// The lower end of that rate's 95% Wilson interval.
    pub rate_low: Option<f64>,
    /// Its upper end.
    pub rate_high: Option<f64>,
    /// How many timing samples were taken.
    pub samples: Option<u64>,
    /// The median sample, by the `clock`.
    pub time_ms: Option<f64>,
    /// The median time that the host waited for the same work.
    pub host_ms: Option<f64>,
    /// Work that does not depend on the rays, such as uploading geometry or building a tree.
    pub prepare_ms: Option<f64>,
    /// Rays × primitives over the time. Not for shadows, `screened` or a user's tracer.
    pub tests_per_second: Option<f64>,
    /// Rays over the time.
    pub rays_per_second: Option<f64>,
    /// Rays × primitives over the time, for the `screened` loop.
    pub pairs_screened_per_second: Option<f64>,
    /// The device's fused multiply-adds per second over its tests, or pairs screened, per second.
    pub slots_per_test: Option<f64>,
    /// The lower end of the median's 95% interval. Needs six samples.
    pub time_low_ms: Option<f64>,
    /// Its upper end.
    pub time_high_ms: Option<f64>,
    /// The samples' interquartile range over their median.
    pub spread: Option<f64>,
    /// Samples far from the rest. They are flagged and kept.
    pub suspect_samples: Option<u64>,
    /// Why sampling ended: `settled`, `time_limit` or `sample_limit`.
    pub stopped: String,
    /// What `time_ms` was read from: `device` timestamps or the `host` clock.
    pub clock: String,
    /// The median time to upload the rays.
    pub upload_ms: Option<f64>,
    /// The median time to read the hits back.
    pub readback_ms: Option<f64>,
    /// The time that the truth took, once for all rows that share it.
    pub truth_ms: Option<f64>,
    /// The median error in t of agreeing hits, in f32 ULPs of the true t.
    pub t_error_median_ulps: Option<f64>,
    /// Its 99th percentile.
    pub t_error_p99_ulps: Option<f64>,
    /// Its maximum.
    pub t_error_max_ulps: Option<f64>,
    /// The median of the larger error in u and v of agreeing hits.
    pub barycentric_error_median: Option<f64>,
    /// Its 99th percentile.
    pub barycentric_error_p99: Option<f64>,
    /// Its maximum.
    pub barycentric_error_max: Option<f64>,
    /// Triangles that had no area before rounding.
    pub degenerate: Option<u64>,
    /// Triangles, spheres and planes.
    pub primitives: u64,
    /// Reasons to distrust a figure, separated by `; `.
    pub warnings: String,
    /// The name of the experiment's `[[sweep]]` that the row belongs to.
    #[serde(with = "text_cell")]
    pub sweep: String,
    /// The row's number in the plan, by which the folder's other files refer to it.
    pub row: usize,
}

impl Row {
    /// The false rejections that have this cause.
    pub fn rejected(&self, cause: Cause) -> Option<u64> {
        match cause {
            Cause::Determinant => self.rejected_determinant,
            Cause::Edge => self.rejected_edge,
            Cause::Interval => self.rejected_interval,
            Cause::NonFinite => self.rejected_non_finite,
            Cause::Culled => self.rejected_culled,
            Cause::Order => self.rejected_order,
            Cause::Unexplained => self.rejected_unexplained,
            Cause::Unnamed => self.rejected_unnamed,
        }
    }
}

/// A line of `samples.csv`: one timing sample of a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub row: usize,
    pub time_ms: f64,
    pub host_ms: f64,
    pub suspect: bool,
}

/// A line of `worst_rays.csv`. Each row's worst ray comes first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorstRay {
    pub row: usize,
    pub ray: u64,
    pub verdict: Verdict,
    pub cause: Option<Cause>,
    pub t_error_ulps: Option<f64>,
}

/// A line of `determinants.csv`: how many of a row's true hits have an f64 determinant whose
/// log10 magnitude is in `[log10_low, log10_high)`. Empty bins are left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeterminantBin {
    pub row: usize,
    pub log10_low: f64,
    pub log10_high: f64,
    pub true_hits: u64,
}
