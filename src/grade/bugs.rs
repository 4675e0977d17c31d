//! The bugs that a check's own faults show. Those that take a replay are in `inquiry::flaws`.

use super::symptom::Symptom;
use crate::inquiry::NOT_WATERTIGHT;
use crate::judge::clues::Clue;
use crate::judge::suspects::Part;

/// A ray is near an edge where a weight is within this of 0.
const NEAR_EDGE: f64 = 0.02;

/// The faults of one check, beside what went right.
pub struct Faults<'a> {
    pub symptoms: &'a [Symptom],
    pub rays: usize,
    pub true_hits: usize,
    /// Where they have been shown to lie.
    pub part: Option<Part>,
    /// Whether an earlier check may have found a bug in the same part.
    pub follow_others: bool,
    /// Whether they are a kernel's, which has no tree, no loop and no output of its own.
    pub are_of_kernel: bool,
    /// Whether a retrial has shown them with no other triangles.
    pub show_alone: bool,
    /// Whether they are at seams, and the rays beside those are spared.
    pub are_of_seams: bool,
    /// Whether a triangle that was lost for one ray was found for another.
    pub finds_lost_triangles: bool,
    /// For counts that are too low: whether each crossing is found in an interval of its own.
    pub finds_each_alone: bool,
    /// The earlier checks that have passed, and the bugs that the others have named.
    pub passed: &'a [&'static str],
    pub named: Vec<&'static str>,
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
    /// What must hold of a whole check for this bug to be named.
    pub shows_in: fn(&Faults) -> bool,
    /// The only part that can give such an answer.
    pub implies: Option<Part>,
    /// Whether it says only what goes wrong, and not why.
    pub is_vague: bool,
    /// Whether it is shown by the kind of rays or scene, and so says nothing of later checks.
    pub is_of_its_check: bool,
}

impl Faults<'_> {
    fn are_first_in(&self, part: Part) -> bool {
        self.part == Some(part) && !self.follow_others
    }

    pub fn has_passed(&self, check: &str) -> bool {
        self.passed.contains(&check)
    }

    pub fn has_named(&self, bug: &str) -> bool {
        self.named.contains(&bug)
    }

    pub fn lose_everything(&self) -> bool {
        self.symptoms.len() as f64 > 0.99 * self.true_hits as f64
    }
}

pub const fn bug(name: &'static str, fits: fn(&Symptom) -> bool, text: &'static str) -> Bug {
    Bug {
        name,
        text,
        in_kernel: None,
        fits,
        measure: None,
        shows_in: |_| true,
        implies: None,
        is_vague: false,
        is_of_its_check: false,
    }
}

/// What a tree may get wrong in the scene of one check. It is named only if the tree has lost the hits.
pub const fn in_tree(name: &'static str, text: &'static str) -> Bug {
    bug(name, |fault| fault.is_lost, text)
        .of_its_check()
        .only_if(|all| all.are_first_in(Part::Tree))
}

/// The same for instances.
pub const fn in_instances(name: &'static str, text: &'static str) -> Bug {
    bug(name, |_| true, text)
        .of_its_check()
        .only_if(|all| all.are_first_in(Part::Instances))
}

impl Bug {
    const fn in_kernel(self, text: &'static str) -> Self {
        Self {
            in_kernel: Some(text),
            ..self
        }
    }

    pub const fn measured_by(self, measure: fn(&Symptom) -> f64) -> Self {
        Self {
            measure: Some(measure),
            ..self
        }
    }

    const fn in_triangle_test(self) -> Self {
        Self {
            implies: Some(Part::TriangleTest),
            ..self
        }
    }

    pub const fn in_sphere_test(self) -> Self {
        Self {
            implies: Some(Part::SphereTest),
            ..self
        }
    }

    pub const fn vague(self) -> Self {
        Self {
            is_vague: true,
            ..self
        }
    }

    pub const fn of_its_check(self) -> Self {
        Self {
            is_of_its_check: true,
            ..self
        }
    }

    const fn never_in_kernel(self) -> Self {
        self.only_if(|all| !all.are_of_kernel)
    }

    pub const fn only_if(self, shows_in: fn(&Faults) -> bool) -> Self {
        Self { shows_in, ..self }
    }
}

pub const MISS_AS_HIT: Bug = bug(
    "miss-as-hit",
    |fault| fault.true_hit.is_none() && fault.hit.t() == Some(f32::INFINITY),
    "For every ray that misses, it names a primitive and an infinite t. Give -1, or no primitive, for a miss. This happens when a search for the least t finds only infinite ones, and still gives an index.",
)
.only_if(|all| all.symptoms.len() >= all.rays - all.true_hits);

pub const EVIDENT: &[&Bug] = &[
    &MISS_AS_HIT,
    &bug(
        "accepts-nan",
        |fault| fault.has(Clue::NotFinite),
        "It reports a t that is NaN or infinite. Every comparison with NaN is false, so reject a determinant of 0 before you divide by it.",
    ),
    &bug(
        "t-in-instance-units",
        |fault| fault.has(Clue::OffSurface) && fault.reports_t(fault.met_t() * fault.speed_in_instance),
        "Its t is a distance in the space of the instance. Do not normalise the direction after you move it there.",
    )
    .only_if(|all| all.part == Some(Part::Instances)),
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
    .only_if(|all| !all.are_of_kernel && all.part != Some(Part::Instances)),
    &bug(
        "too-few-digits",
        |fault| fault.has(Clue::OffSurface) && fault.hit.t == ((fault.met_t() * 1e6).round() / 1e6) as f32,
        "Its t is rounded to six decimals. It is probably printed with %f, where %.9g is needed.",
    )
    .never_in_kernel(),
    &bug(
        "hits-behind-origin",
        |fault| fault.met_t() < 0.0 && fault.met_values().least_weight() >= 0.0,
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

pub const VAGUE: &[&Bug] = &[
    &bug(
        "missing-edge-test",
        |fault| fault.has(Clue::PassesClear) && fault.reports_t(fault.met_t()),
        "It hits the planes of triangles that the ray passes clear of, so an edge test lets them through.",
    )
    .in_triangle_test(),
    &bug(
        "wrong-t",
        |fault| fault.has(Clue::OffSurface),
        "The point at its t is not on its triangle.",
    )
    .vague(),
    &bug(NOT_WATERTIGHT, Symptom::is_lost_at_rim, "It loses rays at the edges and vertices that triangles share.")
    .vague()
    .only_if(|all| all.are_of_seams),
    &LOSES_HITS,
    &UNKNOWN,
];

pub const UNKNOWN: Bug = bug(
    "unknown",
    |_| true,
    "These faults fit no bug that raygauge knows.",
)
.vague();

pub const LOSES_HITS: Bug = bug("loses-hits", |fault| fault.is_lost, "It loses hits.").vague();

pub const NO_FRONT_HITS: Bug = bug(
    "no-front-hits",
    |fault| fault.is_lost,
    "It hits no front face at all. If back-faces passes, it has the two sides reversed: the front is counter-clockwise. If not, it never reports a hit, or its t is wrong.",
)
.of_its_check()
.only_if(|all| all.lose_everything());

pub const DROPS_TRIANGLES: Bug = bug(
    "drops-triangles",
    |fault| fault.is_lost,
    "It never hits some of the triangles. Look for an index that is off by one, in the build or in a loop.",
)
.of_its_check()
.only_if(|all| all.are_first_in(Part::Tree) && !all.finds_lost_triangles);

pub const CULLS_FRONTS: Bug = bug(
    "culls-fronts",
    |fault| fault.is_lost && fault.culls,
    "It culls the wrong side. The front is the one from which the vertices run counter-clockwise.",
)
.only_if(|all| all.lose_everything() && all.part != Some(Part::Instances));

pub const IGNORES_CULLING: Bug = bug(
    "ignores-culling",
    |fault| fault.has(Clue::BackFace),
    "It hits back faces although culling is on. It probably does not read {cull}, or `settings.cull` in Rust.",
)
.in_kernel("It hits back faces although culling is on. It probably does not read CULL_BACK, which is a constant and not a macro for #ifdef.")
.only_if(|all| all.part != Some(Part::Instances));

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
    "Its u or v is wrong. Look for weights that are not divided by the determinant, or are left over from another triangle.",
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
)
.in_triangle_test();

const FAT_TRIANGLES: Bug = bug(
    "fat-triangles",
    |fault| fault.has(Clue::PassesClear) && (-NEAR_EDGE..0.0).contains(&fault.met_values().least_weight()),
    "It hits outside an edge, down to a weight of −{} at least. The edge tests have a tolerance, which makes every triangle larger.",
)
.in_triangle_test()
.measured_by(|fault| -fault.met_values().least_weight());

pub const NOT_CLOSEST: Bug = bug(
    "not-closest",
    |fault| fault.is_lost && fault.hit.found(),
    "It reports a hit that is not the closest. Look for a search that stops at its first hit, keeps its last, or skips a box that may hold a nearer one.",
)
.in_kernel("A farther hit replaces the closest. Compare t with t_max, which is the closest hit so far.")
.only_if(|all| {
    let are_found_alone = all.part == Some(Part::Tree) || (all.are_of_kernel && !all.show_alone);
    are_found_alone && all.symptoms.iter().all(|fault| fault.hit.found())
});

pub const SHORTENS_INTERVAL: Bug = bug(
    "shortens-interval",
    |fault| fault.is_lost_with(Clue::IntervalEnd),
    "It loses hits just inside an end of the interval.",
)
.vague()
.only_if(|all| {
    all.symptoms
        .iter()
        .filter(|fault| fault.has(Clue::IntervalEnd))
        .count()
        >= 8
});

pub const FILTERS_LATE: Bug = bug(
    "filters-t-min-late",
    |fault| fault.is_lost && fault.skips_a_hit && !fault.hit.found(),
    "It misses whenever a triangle lies before t_min. It probably finds the closest hit first, and only then compares that with t_min.",
)
.only_if(|all| all.part == Some(Part::Tree) && all.symptoms.iter().all(|fault| fault.skips_a_hit));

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

pub const PHANTOM: Bug = bug(
    "phantom-hit",
    |fault| fault.hit.found() && fault.met.is_none(),
    "It hits a triangle that has no area as the ray sees it. Rounding probably leaves a tiny determinant where it should be 0.",
)
.in_triangle_test();

pub const CANCELLATION: Bug = bug(
    "cancellation",
    |_| true,
    "It fails far from the origin, on rays that it gets right near it. Subtract a nearby point before you multiply coordinates.",
)
.of_its_check()
.only_if(|all| all.part == Some(Part::TriangleTest) && !all.follow_others);
