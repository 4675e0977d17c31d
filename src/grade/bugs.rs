//! The bugs that `grade` can name, each with the faults that it would cause.

use super::symptom::{Symptom, least_weight};
use crate::judge::clues::Clue;

/// A ray is near an edge where a weight is within this of 0.
const NEAR_EDGE: f64 = 0.02;

/// The faults of one check, beside what went right.
pub struct Faults<'a> {
    pub symptoms: &'a [Symptom],
    pub true_hits: usize,
    /// Whether they are a kernel's, which has no tree, no loop and no output of its own.
    pub are_of_kernel: bool,
    /// Whether a triangle that was lost for one ray was found for another.
    pub finds_lost_triangles: bool,
}

pub struct Bug {
    pub name: &'static str,
    /// What goes wrong, and then why. `{}` stands for the largest `measure` among its faults.
    pub text: &'static str,
    /// The text for a kernel, where that differs.
    pub in_kernel: Option<&'static str>,
    pub fits: fn(&Symptom) -> bool,
    /// For a bug that is a threshold, the quantity that it is a threshold on.
    pub measure: Option<fn(&Symptom) -> f64>,
    /// What must hold of a whole check before this bug is first named.
    pub shows_in: fn(&Faults) -> bool,
}

const fn bug(name: &'static str, fits: fn(&Symptom) -> bool, text: &'static str) -> Bug {
    Bug {
        name,
        text,
        in_kernel: None,
        fits,
        measure: None,
        shows_in: |_| true,
    }
}

impl Bug {
    const fn in_kernel(self, text: &'static str) -> Self {
        Self {
            in_kernel: Some(text),
            ..self
        }
    }

    const fn measured_by(self, measure: fn(&Symptom) -> f64) -> Self {
        Self {
            measure: Some(measure),
            ..self
        }
    }

    const fn never_in_kernel(self) -> Self {
        self.only_if(|all| !all.are_of_kernel)
    }

    const fn only_if(self, shows_in: fn(&Faults) -> bool) -> Self {
        Self { shows_in, ..self }
    }
}

/// The bugs that one answer gives away, whichever check it is in.
pub const EVIDENT: &[&Bug] = &[
    &bug(
        "accepts-nan",
        |fault| fault.has(Clue::NotFinite),
        "It reports a t that is NaN or infinite. Every comparison with NaN is false, so reject a determinant of 0 before you divide by it.",
    ),
    &bug(
        "normalises-direction",
        |fault| {
            (fault.speed() - 1.0).abs() > 0.01 && fault.reports_t(fault.met_t() * fault.speed())
        },
        "Its t is a distance. It probably normalises the direction, but t counts lengths of the direction as given.",
    ),
    &bug(
        "forgets-t-min",
        |fault| {
            fault.ray.t_min > 0.0 && fault.reports_t(fault.met_t() - f64::from(fault.ray.t_min))
        },
        "Its t is short by t_min. It probably moves the origin forward, and does not add that step back.",
    ),
    &bug(
        "wrong-number",
        |fault| fault.has(Clue::PassesClear) && fault.reports_t(fault.true_t()),
        "It has the right t but another triangle's number. Triangles count from 0 in the file's order, even if a tree sorts or drops some, and they need more than 16 bits.",
    )
    .never_in_kernel(),
    &bug(
        "too-few-digits",
        |fault| fault.has(Clue::OffSurface) && fault.hit.t == ((fault.met_t() * 1e6).round() / 1e6) as f32,
        "Its t is rounded to six decimals. It is probably printed with %f, where %.9g is needed.",
    )
    .never_in_kernel(),
    &bug(
        "hits-behind-origin",
        |fault| fault.met_t() < 0.0 && least_weight(fault.met_values()) >= 0.0,
        "It hits triangles that are behind the ray. It probably does not compare t with t_min.",
    ),
    &bug(
        "ignores-t-min",
        |fault| fault.has(Clue::BeforeInterval),
        "It reports hits before t_min. It probably compares t with 0, or with an epsilon of its own.",
    ),
    &bug(
        "ignores-t-max",
        |fault| fault.has(Clue::BeyondInterval),
        "It reports hits beyond t_max. It probably does not compare t with t_max.",
    ),
    &FAT_TRIANGLES,
    &PARALLELOGRAM,
];

/// For the faults that nothing more particular fits. The last fits any.
pub const VAGUE: &[&Bug] = &[
    &bug(
        "missing-edge-test",
        |fault| fault.has(Clue::PassesClear),
        "It hits triangles that the ray passes clear of. One of the three edge tests is probably missing or wrong.",
    ),
    &bug(
        "wrong-t",
        |fault| fault.has(Clue::OffSurface),
        "The point at its t is not on its triangle. The formula for t is probably wrong, or divides by something small, such as a component that is not the largest.",
    ),
    &bug(
        "loses-hits",
        |fault| fault.is_lost,
        "It loses some plain hits. The traversal probably skips a child, or a box is too small, or an edge test is wrong.",
    )
    .in_kernel("It loses some plain hits. An edge test or the formula for t is probably wrong."),
    &UNKNOWN,
];

pub const UNKNOWN: Bug = bug(
    "unknown",
    |_| true,
    "These faults fit no bug that raygauge knows.",
);

pub const NO_FRONT_HITS: Bug = bug(
    "no-front-hits",
    |fault| fault.is_lost,
    "It hits no front face at all. If back-faces passes, it has the two sides reversed: the front is counter-clockwise. If not, it never reports a hit, or its t is wrong.",
)
.only_if(|all| all.symptoms.len() as f64 > 0.99 * all.true_hits as f64);

fn runs_backward(fault: &Symptom) -> bool {
    fault.is_lost && fault.ray.direction.min_element() < 0.0
}

pub const NEGATIVE_DIRECTION: Bug = bug(
    "negative-direction",
    runs_backward,
    "It loses only rays with a negative component. A box test probably does not swap its near and far sides for them.",
)
.in_kernel("It loses only rays with a negative component. It probably lacks an abs(), or a swap of axes, for them.")
.only_if(|all| all.symptoms.len() > all.true_hits / 8 && all.symptoms.iter().all(runs_backward));

pub const DROPS_TRIANGLES: Bug = bug(
    "drops-triangles",
    |fault| fault.is_lost,
    "It never hits some of the triangles. The build or a loop probably leaves them out, as an index that is off by one would.",
)
.in_kernel("It never hits some of the triangles. It probably fails for some directions of the normal.")
.only_if(|all| !all.finds_lost_triangles);

pub const ALWAYS_CULLS: Bug = bug(
    "always-culls",
    |fault| fault.is_lost && fault.true_values().det < 0.0,
    "It misses back faces although culling is off. It probably allows for only one sign of the determinant or the edge tests, as det < epsilon does without abs.",
);

pub const CULLS_FRONTS: Bug = bug(
    "culls-fronts",
    |fault| fault.is_lost && fault.culls,
    "It culls the wrong side. The front is the one from which the vertices run counter-clockwise.",
);

pub const IGNORES_CULLING: Bug = bug(
    "ignores-culling",
    |fault| fault.has(Clue::BackFace),
    "It hits back faces although culling is on. It probably does not read {cull}, or `settings.cull` in Rust.",
)
.in_kernel("It hits back faces although culling is on. It probably does not read CULL_BACK, which is a constant and not a macro for #ifdef.");

pub const SWAPPED_WEIGHTS: Bug = bug(
    "swapped-barycentrics",
    |fault| fault.reports_weights([fault.met_values().v, fault.met_values().u]),
    "Its u and v are swapped. The weight u belongs to the second vertex, and v to the third.",
);

pub const SHIFTED_WEIGHTS: Bug = bug(
    "shifted-barycentrics",
    |fault| {
        let [u, v] = [fault.met_values().u, fault.met_values().v];
        let w = 1.0 - u - v;
        [[w, u], [v, w], [w, v], [u, w]]
            .iter()
            .any(|&pair| fault.reports_weights(pair))
    },
    "Its weights belong to other vertices. The hit is (1 − u − v) a + u b + v c.",
);

pub const WRONG_WEIGHTS: Bug = bug(
    "wrong-barycentrics",
    |fault| fault.has(Clue::Barycentrics),
    "Its u or v is wrong. They are probably not divided by the determinant, or are left over from another triangle.",
);

pub const SOME_WEIGHTS: Bug = bug(
    "some-barycentrics",
    |fault| fault.has(Clue::Barycentrics),
    "It finds the right hits, but its u or v is wrong on these rays, although both passed barycentrics.",
);

const PARALLELOGRAM: Bug = bug(
    "parallelogram",
    |fault| {
        let [u, v] = [fault.met_values().u, fault.met_values().v];
        fault.has(Clue::PassesClear) && u.min(v) >= 0.0 && u.max(v) <= 1.0 && u + v > 1.0
    },
    "It hits beyond the edge from b to c. It probably tests v > 1, where u + v > 1 is needed.",
);

const FAT_TRIANGLES: Bug = bug(
    "fat-triangles",
    |fault| fault.has(Clue::PassesClear) && (-NEAR_EDGE..0.0).contains(&least_weight(fault.met_values())),
    "It hits outside an edge, down to a weight of −{}. The edge tests probably have a tolerance, which makes every triangle larger.",
)
.measured_by(|fault| -least_weight(fault.met_values()));

pub const THIN_TRIANGLES: Bug = bug(
    "thin-triangles",
    |fault| fault.is_lost && least_weight(fault.true_values()) < NEAR_EDGE,
    "It loses hits inside an edge, up to a weight of {}. The edge tests probably compare with an epsilon, where 0 is needed.",
)
.measured_by(|fault| least_weight(fault.true_values()));

pub const NOT_CLOSEST: Bug = bug(
    "not-closest",
    |fault| fault.is_lost && fault.hit.found(),
    "It reports a hit that is not the closest. It probably stops at the first hit, or keeps the last.",
)
.in_kernel("A farther hit replaces the closest. It probably does not compare t with t_max, which is the closest hit so far.");

pub const SHORTENS_INTERVAL: Bug = bug(
    "shortens-interval",
    |fault| fault.is_lost && (fault.ray.t_min > 0.0 || fault.ray.t_max < f32::MAX),
    "It loses hits just inside an end of the interval. It probably shortens the interval by an epsilon of its own.",
);

pub const FILTERS_LATE: Bug = bug(
    "filters-t-min-late",
    |fault| fault.is_lost && fault.skips_a_hit && !fault.hit.found(),
    "It misses whenever a triangle lies before t_min. It probably finds the closest hit first, and only then compares that with t_min.",
);

pub const SHADOWS_FROM_ZERO: Bug = bug(
    "shadows-ignore-t-min",
    |fault| fault.is_shadow && fault.true_hit.is_none() && fault.skips_a_hit,
    "Its shadow rays are blocked by what lies before their start, which gives acne. That query probably ignores t_min.",
);

pub const SHADOWS_UNBOUNDED: Bug = bug(
    "shadows-ignore-t-max",
    |fault| fault.is_shadow && fault.true_hit.is_none(),
    "Its shadow rays are blocked by what lies beyond their end. That query probably ignores t_max.",
);

pub const SHADOWS_LEAK: Bug = bug(
    "shadows-leak",
    |fault| fault.is_shadow && fault.is_lost,
    "Its shadow rays miss their blocker. That query probably stops early, or shortens the ray.",
);

pub const ORIGIN_IN_BOX: Bug = bug(
    "origin-in-box",
    |fault| fault.is_lost && fault.starts_inside,
    "It loses rays that start inside a box. A box test probably rejects a negative entry, where only a negative exit is a miss.",
)
.in_kernel("It loses hits that are near the origin. It probably compares t with a large epsilon, where t_min is needed.");

pub const HIDDEN_T_MIN: Bug = bug(
    "hidden-t-min",
    |fault| fault.is_lost,
    "It loses hits as far away as t = {}. It probably compares t with an epsilon of its own, where t_min is needed.",
)
.measured_by(Symptom::true_t);

pub const THRESHOLD: Bug = bug(
    "determinant-threshold",
    |fault| fault.is_lost && fault.true_values().det.abs() < 0.01,
    "It loses hits with a determinant as large as {}. It probably has a fixed epsilon, which takes a small triangle or a short direction for a parallel ray.",
)
.measured_by(|fault| fault.true_values().det.abs());

pub const ASSUMES_UNIT: Bug = bug(
    "assumes-unit-direction",
    |fault| (fault.speed() - 1.0).abs() > 0.01,
    "It is right only for directions of length 1. A formula probably assumes that length.",
);

pub const TAKEN_FOR_PARALLEL: Bug = bug(
    "grazing-threshold",
    |fault| fault.is_lost,
    "It loses grazing hits, with a determinant as large as {}. Its test for a parallel ray probably has too large an epsilon.",
)
.measured_by(|fault| fault.true_values().det.abs());

pub const DIVIDES_BY_ZERO: Bug = bug(
    "zero-component",
    |fault| fault.ray.direction.abs().min_element() == 0.0,
    "It fails where the direction has a 0. A box test probably mishandles the division by it, or takes 0 for negative.",
)
.in_kernel("It fails where the direction has a 0. It probably divides by a fixed component, where the largest is needed.");

pub const NEGATIVE_ZERO: Bug = bug(
    "negative-zero",
    |fault| fault.has(Clue::NegativeZero),
    "It fails where the direction has a −0. A box test probably takes that for positive, although 1 / −0 is minus infinity.",
)
.in_kernel("It fails where the direction has a −0. It probably takes that for positive, although 1 / −0 is minus infinity.");

pub const FLAT_BOX: Bug = bug(
    "flat-box",
    |fault| fault.has(Clue::FlatBox),
    "It loses triangles whose box is flat. A box test probably demands entry < exit, but there the two are equal.",
)
.in_kernel("It fails on triangles that lie across an axis. It probably projects along a fixed axis, or divides by a fixed component of the normal.");

pub const PHANTOM: Bug = bug(
    "phantom-hit",
    |fault| fault.hit.found() && fault.met.is_none(),
    "It hits a triangle that has no area as the ray sees it. Rounding probably leaves a tiny determinant where it should be 0.",
);

/// A test that normalises is not exact even on the sheet, and rounds a few rays into a crack.
fn is_common(all: &Faults) -> bool {
    all.symptoms.len() > all.true_hits / 20
}

pub const EXCLUDES_EDGES: Bug = bug(
    "excludes-edges",
    Symptom::is_lost_at_rim,
    "It loses rays that are exactly on an edge. A comparison is probably strict: u > 0 where u ≥ 0 is needed, or entry < exit in a box test.",
)
.in_kernel("It loses rays that are exactly on an edge. A comparison is probably strict, as in u > 0, where u ≥ 0 is needed.")
.only_if(is_common);

pub const ZERO_TIMES_INFINITY: Bug = bug(
    "zero-times-infinity",
    |fault| fault.has(Clue::BoxPlane),
    "It loses rays that run within a side of a box. A box test probably computes 0 × ∞ there, and takes the result for a miss.",
)
.only_if(|all| is_common(all) && !all.are_of_kernel);

pub const CRACKS: Bug = bug(
    "not-watertight",
    Symptom::is_lost_at_rim,
    "Rays slip between neighbouring triangles. The triangle test is not watertight, or a box test before it does not allow for rounding.",
)
.in_kernel("Rays slip between neighbouring triangles. The test is not watertight: the two round their shared edge differently.");

pub const FIXED_TOLERANCE: Bug = bug(
    "fixed-tolerance",
    |fault| !fault.is_lost,
    "It is wrong only at this scale. It probably has a tolerance that is a fixed length or area.",
);

pub const FAR_LIMIT: Bug = bug(
    "far-limit",
    |fault| fault.is_lost && fault.true_t() > 1e3,
    "It loses hits that are far along the ray. It probably takes a fixed number for infinity, has a fixed tolerance, or overflows.",
);

pub const CANCELLATION: Bug = bug(
    "cancellation",
    |fault| fault.ray.origin.abs().min_element() > 1e3,
    "It fails far from the origin. It probably multiplies world coordinates, where it should subtract a nearby point first.",
);

pub const DEEP_TREE: Bug = bug(
    "too-many-triangles",
    |fault| fault.is_lost,
    "It loses hits only in a large mesh. A traversal stack, a leaf or an index is probably too small.",
)
.in_kernel("It loses hits on this mesh. An edge test is probably wrong for some shapes of triangle.");
