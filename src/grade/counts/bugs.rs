//! The bugs that wrong counts show.

use crate::grade::bugs::{Bug, Faults, bug};
use crate::grade::symptom::Symptom;

pub const MISSES: &str = "count-misses";
pub const FRONTS: &str = "count-fronts";
pub const SEVERAL: &str = "count-several";
pub const TIED_EDGES: &str = "tied-edges";

/// A rule for edges shows at every tie, so a tracer that gets many of them right has some other rule.
fn is_its_rule(all: &Faults, name: &str, fits: fn(&Symptom) -> bool) -> bool {
    let is_at_every_tie = all.symptoms.len() as f64 >= 0.9 * all.rays as f64;
    all.symptoms.iter().all(fits) && (is_at_every_tie || all.has_named(name))
}

fn takes_all_edges(fault: &Symptom) -> bool {
    fault.count.is_at_rim && fault.count.given == fault.count.with_edges
}

fn takes_no_edge(fault: &Symptom) -> bool {
    fault.count.is_at_rim && fault.count.given == fault.count.without_edges
}

pub const CLOSED_EDGES: Bug = bug(
    "closed-edges",
    takes_all_edges,
    "It counts a shared edge or vertex once for each triangle there, since each takes u = 0 and v = 0 as inside. Give each edge to just one of them, as `exact_crosses` in shaders/exact does.",
)
.only_if(|all| is_its_rule(all, "closed-edges", takes_all_edges));

pub const OPEN_EDGES: Bug = bug(
    "open-edges",
    takes_no_edge,
    "It counts nothing at a shared edge or vertex, since each triangle takes u = 0 and v = 0 as outside. Give each edge to just one of them, as `exact_crosses` in shaders/exact does.",
)
.only_if(|all| is_its_rule(all, "open-edges", takes_no_edge));

fn counts_distances(fault: &Symptom) -> bool {
    fault.count.given == fault.count.distances && fault.count.distances < fault.count.with_edges
}

pub const MERGES_EQUAL_T: Bug = bug(
    "merges-equal-t",
    counts_distances,
    "It counts hits at the same t as one. That mends a shared edge, but a ray that only touches an outline then counts 1, where 0 or 2 is right.",
)
.only_if(|all| all.has_passed(TIED_EDGES) && all.symptoms.iter().all(counts_distances));

fn loses_one_side(fault: &Symptom) -> bool {
    (fault.count.given, fault.count.truly) == (1, 2)
}

pub const MERGES_BY_EPSILON: Bug = bug(
    "merges-by-epsilon",
    loses_one_side,
    "It counts the two sides of a thin wall as one, up to a difference in t of {} at least. Look for an epsilon that merges hits, or that steps past the last one.",
)
.measured_by(|fault| fault.count.least_gap)
.of_its_check()
.only_if(|all| all.has_passed(SEVERAL) && all.symptoms.iter().all(loses_one_side));

pub const STOPS_EARLY: Bug = bug(
    "stops-early",
    |fault| fault.count.is_short() && fault.count.given > 0,
    "It counts only some of a ray's crossings, and never more than {} where it is wrong, though it finds each in an interval of its own. Look for a search that ends at a hit, a t_max that shrinks, or a list that is full.",
)
.measured_by(|fault| fault.count.given.into())
.only_if(|all| all.symptoms.iter().all(|fault| fault.count.given > 0) && (all.finds_each_alone || all.has_named("stops-early")));

pub const TWO_LEAVES: Bug = bug(
    "counts-in-two-leaves",
    |fault| {
        let count = &fault.count;
        count.is_over() && count.truly > 0 && count.on_line == count.truly && !count.is_at_rim
    },
    "It counts a triangle more than once, far from any edge. Look for a triangle that lies in two leaves or cells, or an any-hit shader that runs twice.",
)
.only_if(|all| {
    // A counter that is not reset between rays grows far beyond the number of leaves.
    let is_bounded = all.symptoms.iter().all(|fault| fault.count.given <= 64 * fault.count.with_edges.max(1));
    let is_shown = all.symptoms.iter().any(|fault| fault.count.is_over() && fault.count.is_clear_of_others);
    !all.are_of_kernel && all.has_passed(MISSES) && is_bounded && is_shown
});

pub const SKIPS_BACKS: Bug = bug(
    "culls-back-faces",
    |fault| fault.count.given == 0,
    "It counts no back face. A ray leaves a solid through one, so a count must take both sides.",
)
.of_its_check()
.only_if(|all| all.lose_everything() && all.has_passed(FRONTS));

fn counts_whole_line(fault: &Symptom) -> bool {
    fault.count.is_over() && fault.count.given == fault.count.on_line && !fault.count.is_at_rim
}

pub const COUNTS_BEHIND: Bug = bug(
    "hits-behind-origin",
    counts_whole_line,
    "It counts triangles that are behind the ray. It probably does not compare t with t_min.",
);

pub const IGNORES_INTERVAL: Bug = bug(
    "ignores-interval",
    counts_whole_line,
    "It counts triangles before t_min or beyond t_max.",
);

pub const UNEVEN_TIES: Bug = bug(
    "uneven-ties",
    |fault| fault.count.is_at_rim,
    "It miscounts where triangles meet. They may not agree on which of them has the ray, or a box test may lose one of them.",
)
.vague()
.only_if(|all| all.has_passed(FRONTS));

pub const TOO_FEW: Bug = bug(
    "counts-too-few",
    |fault| fault.count.is_short(),
    "It counts too few crossings.",
)
.vague();
pub const TOO_MANY: Bug = bug("counts-too-many", |_| true, "It counts too many crossings.").vague();
