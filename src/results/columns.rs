//! The one description of each result column. `Row`, `results.csv`, the names that charts accept,
//! the report's table and the counts that `compare` watches all follow from it.
//!
//! A saved column is a field of `Row`. With `=>` it also becomes a [`Column`] that can be named.
//! It is empty in a folder from before it was added, so a measurement has to be an `Option`. A
//! derived column is computed from the saved ones whenever it is read.

use super::column::Content::{OfRays, OfTrueHits, Real, Speed, Timed};
use super::column::{Column, Content};
use super::declare::declare_columns;
use super::row::{Clock, Status};
use crate::base::saved_word::Word;
use crate::base::words::{Arithmetic, Cull, KernelName, Query};
use crate::geometry::scene::SceneKind;
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Phrase;
use crate::plan::axis_table::axis_table;
use crate::rays::RaySet;
use crate::rays::spawn::Spawn;
use crate::tracer::boxes::{BoxTestName, NO_BOX_TEST};
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::loops::Loop;
use crate::tracer::spheres::SphereTestName;

/// One ray for each pixel of a 1080p frame.
pub const FRAME_RAYS: f64 = 1920.0 * 1080.0;
/// The time for a frame, at 60 frames a second.
pub const FRAME_MS: f64 = 16.7;

// The axes come first, from their own table.
axis_table! {
    declare_columns

    saved {
        /// Whether the row holds a measurement.
        status: Word<Status>;
        /// Why it holds none.
        reason: String;
        /// Rays that truly hit something.
        true_hits: Option<u64> => TRUE_HITS = Count("true hits").in_table(20);
        /// Rays with the verdict `agree`.
        agree: Option<u64>;
        /// Rays with the verdict `wrong_distance`.
        wrong_distance: Option<u64> => WRONG_DISTANCE = Count("rays with a wrong distance");
        /// Rays with the verdict `neighbour`.
        neighbour: Option<u64> => NEIGHBOUR = Count("rays that hit a neighbour");
        /// Rays with the verdict `false_rejection`.
        false_rejections: Option<u64> => FALSE_REJECTIONS = Count("false rejections");
        /// False rejections where the tracer found nothing at all.
        escaped: Option<u64> => ESCAPED = Count("escaped rays");
        /// Rays with the verdict `false_acceptance`.
        false_acceptances: Option<u64> => FALSE_ACCEPTANCES = Count("false acceptances");
        /// False rejections with the cause `determinant`.
        rejected_determinant: Option<u64>;
        /// False rejections with the cause `edge`.
        rejected_edge: Option<u64>;
        /// False rejections with the cause `interval`.
        rejected_interval: Option<u64>;
        /// False rejections with the cause `non_finite`.
        rejected_non_finite: Option<u64>;
        /// False rejections with the cause `culled`.
        rejected_culled: Option<u64>;
        /// False rejections with the cause `order`.
        rejected_order: Option<u64>;
        /// False rejections with the cause `unexplained`.
        rejected_unexplained: Option<u64>;
        /// False rejections with the cause `unnamed`.
        rejected_unnamed: Option<u64>;
        /// False rejections with the cause `box`.
        rejected_box: Option<u64>;
        /// True hits whose f64 determinant is under the kernel's threshold.
        predicted_determinant: Option<u64>;
        /// Triangles that rounding to f32 flattened. The truth cannot see their loss.
        collapsed: Option<u64>
            => COLLAPSED = Count("collapsed triangles")
                .in_table(50)
                .compared_as("collapsed triangles");
        /// False rejections over true hits.
        false_rejection_rate: Option<f64>
            => LOSS = Real("true hits lost")
                .read_as(OfTrueHits(|row| row.false_rejections))
                .in_table(30)
                .compared_as("false rejections");
        /// The lower end of that rate's 95% Wilson interval.
        rate_low: Option<f64>;
        /// Its upper end.
        rate_high: Option<f64>;
        /// How many timing samples were taken.
        samples: Option<u64>;
        /// The median sample, by the `clock`.
        time_ms: Option<f64>
            => TIME = Real("time to trace (ms)").read_as(Timed(|_, time| Some(time))).in_table(60);
        /// The median time that the host waited for the same work.
        host_ms: Option<f64> => HOST_TIME = Real("time that the host waited (ms)");
        /// Work that does not depend on the rays, such as uploading geometry or building a tree.
        prepare_ms: Option<f64> => PREPARE_TIME = Real("time to prepare (ms)").in_table(110);
        /// Rays × primitives over the time. Not for shadows, a loop that screens or another tracer.
        tests_per_second: Option<f64> => TESTS_PER_SECOND = Speed("tests per second").in_table(70);
        /// Rays over the time.
        rays_per_second: Option<f64> => RAYS_PER_SECOND = Speed("rays per second").in_table(90);
        /// Rays × primitives over the time, for a loop that screens.
        pairs_screened_per_second: Option<f64>
            => PAIRS_SCREENED_PER_SECOND = Speed("pairs screened per second").in_table(80);
        /// The device's fused multiply-adds per second over its tests, or pairs screened, per second.
        slots_per_test: Option<f64>
            => SLOTS = Real("instruction slots per test")
                .read_as(Timed(|row, time| Some(row.slots_per_test? * (time / row.time_ms?))))
                .in_table(100);
        /// The lower end of the median's 95% interval. Needs six samples.
        time_low_ms: Option<f64>;
        /// Its upper end.
        time_high_ms: Option<f64>;
        /// The samples' interquartile range over their median.
        spread: Option<f64>;
        /// Samples far from the rest. They are flagged and kept.
        suspect_samples: Option<u64>;
        /// Why sampling ended: `settled`, `time_limit`, `sample_limit`, or `reported` where an outside
        /// program gave the samples. It is `refused` where a tracer's times cannot be true.
        stopped: String;
        /// What `time_ms` was read from: `device` timestamps, the `host` clock, or that of an outside
        /// program, `tracer`.
        clock: Word<Clock>;
        /// The median time to upload the rays.
        upload_ms: Option<f64> => UPLOAD_TIME = Real("time to upload rays (ms)").in_table(120);
        /// The median time to read the hits back.
        readback_ms: Option<f64>
            => READBACK_TIME = Real("time to read hits back (ms)").in_table(130);
        /// The time that the truth took, once for all rows that share it.
        truth_ms: Option<f64> => TRUTH_TIME = Real("time for the truth (ms)").in_table(140);
        /// The median error in t of agreeing hits, in f32 ULPs of the true t.
        t_error_median_ulps: Option<f64> => T_ERROR_MEDIAN = Real("median error in t (ULPs)");
        /// Its 99th percentile.
        t_error_p99_ulps: Option<f64>
            => T_ERROR_P99 = Real("99th percentile of error in t (ULPs)");
        /// Its maximum.
        t_error_max_ulps: Option<f64> => T_ERROR_MAX = Real("largest error in t (ULPs)");
        /// The median of the larger error in u and v of agreeing hits.
        barycentric_error_median: Option<f64>
            => BARYCENTRIC_ERROR_MEDIAN = Real("median barycentric error");
        /// Its 99th percentile.
        barycentric_error_p99: Option<f64>
            => BARYCENTRIC_ERROR_P99 = Real("99th percentile of barycentric error");
        /// Its maximum.
        barycentric_error_max: Option<f64>
            => BARYCENTRIC_ERROR_MAX = Real("largest barycentric error");
        /// Triangles that had no area before rounding.
        degenerate: Option<u64>;
        /// Triangles, spheres and planes.
        primitives: u64;
        /// Reasons to distrust a figure, separated by `; `.
        warnings: String;
        /// The name of the experiment's `[[sweep]]` that the row belongs to.
        sweep: String => SWEEP = Name("sweep").phrased(Phrase::Alone);
        /// The row's number in the plan, by which the folder's other files refer to it.
        row: usize;
        /// Wrong answers that rounding does not explain.
        faults: Option<u64> => FAULTS = Count("faults");
        /// The largest margin, in ULPs, among the wrong answers that rounding does explain.
        margin_max_ulps: Option<f64> => MARGIN_MAX = Real("largest margin of rounding (ULPs)");
        /// True hits on triangles that are too small, in ULPs, to tell a fault from rounding.
        coarse_hits: Option<u64> => COARSE_HITS = Count("true hits too coarse to judge");
        /// Wrong distances with the cause `barycentrics`.
        wrong_barycentrics: Option<u64>
            => WRONG_BARYCENTRICS = Count("rays with wrong barycentrics");
        /// For a user's kernel or another tracer, the likely cause of the faults that it named none for.
        diagnosis: String;
        /// The device memory that the driver's tree takes.
        tree_bytes: Option<u64> => TREE_BYTES = Count("bytes of the driver's tree").in_table(115);
        /// `bounce` rays that hit the surface which they leave: acne. Empty for other rays.
        self_hits: Option<u64> => SELF_HITS = Count("self-hits");
        /// `bounce` rays that start beyond something which should block them.
        leaks: Option<u64> => LEAKS = Count("leaks");
        /// Self-hits over all rays.
        self_hit_rate: Option<f64>
            => SELF_HIT_RATE = Real("rays with acne")
                .read_as(OfRays(|row| row.self_hits))
                .in_table(14)
                .compared_as("self-hits");
        /// The lower end of that rate's 95% Wilson interval.
        self_hit_rate_low: Option<f64>;
        /// Its upper end.
        self_hit_rate_high: Option<f64>;
        /// Leaks over all rays.
        leak_rate: Option<f64>
            => LEAK_RATE = Real("rays that leak")
                .read_as(OfRays(|row| row.leaks))
                .in_table(16)
                .compared_as("leaks");
        /// The lower end of that rate's 95% Wilson interval.
        leak_rate_low: Option<f64>;
        /// Its upper end.
        leak_rate_high: Option<f64>;
        /// Pairs of a ray and a triangle that the `exact` kernel settled in exact arithmetic.
        exact_pairs: Option<u64> => EXACT_PAIRS = Count("pairs that passed the exact filter");
        /// Those over rays × triangles.
        exact_share: Option<f64>
            => EXACT_SHARE = Real("share of pairs that passed the exact filter").in_table(105);
        /// What a user's tracer says that it runs on.
        stated_device: String;
        /// The CPU threads that traced, where that is known. A user's tracer is taken at its word.
        threads: Option<u64>;
        /// Faults in which a sphere was lost, misplaced or falsely hit. Empty without spheres, and for counts.
        sphere_faults: Option<u64> => SPHERE_FAULTS = Count("faults on spheres");
        /// Counts of crossings that put their origin on the wrong side. Empty unless the scene is closed, and nothing is culled.
        wrong_parity: Option<u64> => WRONG_PARITY = Count("rays with the wrong parity");
        /// False acceptances with the cause `duplicate`. Empty unless crossings are counted.
        duplicates: Option<u64> => DUPLICATES = Count("rays that count one place twice");
        /// `bounce` rays whose f64 determinant with the triangle that they leave is under the kernel's threshold.
        unseen_surfaces: Option<u64>;
    }

    derived {
        RELATIVE_EPSILON = Column::new(
            "epsilon_over_scale_squared",
            "epsilon / scale²",
            Real(|row| Some(row.epsilon.filter(|&epsilon| epsilon > 0.0)? / row.scale / row.scale)),
        );
        PAIRS = Column::new("pairs", "rays × primitives", Real(|row| Some(row.pairs())));
        PREDICTED_LOSS = Column::new(
            "predicted_rate",
            "true hits under the threshold",
            OfTrueHits(|row| row.predicted_determinant),
        );
        ESCAPE_RATE =
            Column::new("escape_rate", "escaped rays per true hit", OfTrueHits(|row| row.escaped))
                .in_table(35)
                .compared_as("escaped");
        FALSE_ACCEPTANCE_RATE = Column::new(
            "false_acceptance_rate",
            "rays with a false hit",
            OfRays(|row| row.false_acceptances),
        )
        .in_table(40)
        .compared_as("false acceptances");
        WRONG_DISTANCE_RATE = Column::new(
            "wrong_distance_rate",
            "rays with a misplaced hit",
            OfRays(|row| row.wrong_distance),
        )
        .in_table(45)
        .compared_as("wrong distances");
        LOST_OR_MISPLACED = Column::new(
            "lost_or_misplaced_rate",
            "true hits lost or misplaced",
            OfTrueHits(|row| row.false_rejections?.checked_add(row.wrong_distance?)),
        );
        FAULT_RATE = Column::new("fault_rate", "rays with a fault", OfRays(|row| row.faults))
            .in_table(25)
            .compared_as("faults");
        BARYCENTRICS_RATE = Column::new(
            "wrong_barycentrics_rate",
            "rays with wrong barycentrics",
            OfRays(|row| row.wrong_barycentrics),
        )
        .in_table(47)
        .compared_as("wrong barycentrics");
        WRONG_PARITY_RATE =
            Column::new("wrong_parity_rate", "rays that give the wrong side", OfRays(|row| row.wrong_parity))
                .in_table(18)
                .compared_as("wrong parities");
        ROUNDING_RATE =
            Column::new("rounding_rate", "rays wrong by rounding", OfRays(Row::wrong_by_rounding)).in_table(27);
        ERROR_RATE =
            Column::new("error_rate", "rays with a wrong answer", OfRays(Row::wrong_answers));
        TIME_WITH_BUILD = Column::new(
            "time_with_build_ms",
            "time to build and trace (ms)",
            Timed(|row, time| Some(time + row.prepare_ms?)),
        );
        TIME_WITH_TREE = Column::new(
            "time_with_tree_ms",
            "time to build a tree and trace (ms)",
            Timed(|row, time| Some(time + row.tree_ms()?)),
        );
        FRAME_TIME = Column::new(
            "frame_ms",
            "time for a 1080p frame (ms)",
            Timed(|row, time| Some(time * FRAME_RAYS / row.ray_count as f64)),
        );
        THROUGHPUT = Column::new(
            "throughput",
            "tests per second",
            Speed(|row| row.tests_per_second.or(row.pairs_screened_per_second)),
        );
    }
}

/// Only for grouping: no chart can name it.
pub const STATUS: Column = Column::new("status", "status", Content::Name(|row| &row.status));
