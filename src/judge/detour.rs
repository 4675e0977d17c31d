//! Searches for a nearby ray that gets past what a tracer failed to hit.
//!
//! Seen along the ray, each primitive casts a shadow. The nearest parallel ray that is in no shadow
//! lies just beyond the border of one, or just beyond a corner where two borders cross. So only
//! those few rays are tried, and the exact truth decides whether each gets through.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3};
use itertools::Itertools;

use super::nearness::BUDGET_ULPS;
use super::truth::{TrueHit, Truth};
use crate::base::words::Cull;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::Seen;
use crate::geometry::shapes::seen::{RayFrame, off_edge, sides};
use crate::geometry::shapes::triangle::SeenTriangle;
use crate::geometry::topology::point_bits;

/// How far beyond a border a ray is tried, in ULPs. It is far above the noise of f64.
const STEP_ULPS: f64 = 1.0 / 16384.0;
/// Only the nearest borders are tried, since their corners grow with the square of their number.
const MOST_BORDERS: usize = 24;
/// With this many primitives near the ray, a few rings of rays are tried in place of all borders.
/// That happens in a scene that is too coarse to tell anyway, and at the hub of a large fan.
const CROWD: usize = 256;
const RING_ULPS: [f64; 3] = [1.0, 4.0, BUDGET_ULPS];
const RAYS_IN_A_RING: u32 = 12;
/// To move a ray along itself is to shorten its interval. These amounts are tried, in ULPs.
pub const TRIMS: [f64; 6] = [0.0, 0.5, 1.0, 2.0, 4.0, 8.0];

/// A line across the ray, beyond which a primitive may no longer be in the way.
#[derive(Clone, Copy)]
struct Border {
    outward: DVec2,
    /// From the ray to the line, along `outward`.
    distance: f64,
}

impl Border {
    /// The shadow is on the left of the edge.
    fn along([from, to]: [DVec3; 2]) -> Option<Self> {
        let outward = (from - to).truncate().perp().try_normalize()?;
        Some(Self {
            outward,
            distance: outward.dot(from.truncate()),
        })
    }

    /// Where the surface passes through a depth, once for each side.
    fn at_depth(seen: &Seen, depth: f64) -> Option<[Self; 2]> {
        let (outward, distance) = seen.contour(depth)?;
        distance
            .is_finite()
            .then_some(Self { outward, distance }.both_ways())
    }

    fn both_ways(self) -> [Self; 2] {
        [1.0, -1.0].map(|side| Self {
            outward: self.outward * side,
            distance: self.distance * side,
        })
    }
}

/// The borders of some primitives' shadows that are within `radius` of the ray.
pub struct Outline {
    radius: f64,
    depths: [f64; 2],
    /// Of triangles, each with its triangle on the left.
    edges: Vec<[DVec3; 2]>,
    others: Vec<Border>,
}

impl Outline {
    pub fn new(radius: f64, depths: [f64; 2]) -> Self {
        Self {
            radius,
            depths,
            edges: Vec::new(),
            others: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty() && self.others.is_empty()
    }

    pub fn join(&mut self, other: Self) {
        self.edges.extend(other.edges);
        self.others.extend(other.others);
    }

    /// The steps across the ray after which its count may be another, nearest first.
    pub fn steps_to_each_side(self, ulp: f64) -> Vec<DVec2> {
        let radius = self.radius;
        let borders = self.borders(None);
        if borders.is_empty() {
            return Vec::new();
        }
        let nearest = borders.iter().take(MOST_BORDERS / 2);
        let both = Vec::from_iter(nearest.flat_map(|border| border.both_ways()));
        let mut steps = [steps_beyond(&both, STEP_ULPS * ulp, radius), rings(ulp)].concat();
        steps.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        steps
    }

    fn near_edges(&self, seen: &Seen) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let corners = seen.triangle().map(
            |&SeenTriangle {
                 corners: [a, b, c],
                 normal,
             }| if normal.z > 0.0 { [a, b, c] } else { [c, b, a] },
        );
        let radius = self.radius;
        let edges = corners.into_iter().flat_map(sides);
        edges.filter(move |&edge| off_edge(edge) <= radius)
    }

    pub fn add(&mut self, seen: &Seen) {
        self.edges.extend(self.near_edges(seen));
        self.add_at_depths(seen, self.depths.into_iter().chain(seen.silhouette()));
    }

    /// The lines along which a primitive is at these depths.
    pub fn add_at_depths(&mut self, seen: &Seen, depths: impl Iterator<Item = f64>) {
        let borders = depths.filter_map(|depth| Border::at_depth(seen, depth));
        let is_near = |border: &Border| border.distance.abs() <= self.radius;
        self.others.extend(borders.flatten().filter(is_near));
    }

    /// The nearest borders. A ray may also end on `goal`, so its edges lead inward.
    fn borders(mut self, goal: Option<&Seen>) -> Vec<Border> {
        // An edge with a triangle on either side lets no ray through. Its two copies sort together.
        let middle = |[from, to]: &[DVec3; 2]| ((from + to).element_sum() + 0.0).to_bits();
        self.edges.sort_unstable_by_key(middle);
        let mut open = Vec::new();
        for alike in self.edges.chunk_by(|a, b| middle(a) == middle(b)) {
            open.extend(
                alike
                    .iter()
                    .copied()
                    .filter(|&[from, to]| !alike.contains(&[to, from])),
            );
        }
        // This order decides among borders that are equally near.
        open.sort_unstable_by_key(|edge| edge.map(point_bits));
        let into_goal = goal.into_iter().flat_map(|goal| self.near_edges(goal));
        let edges = open
            .into_iter()
            .chain(into_goal.map(|[from, to]| [to, from]));
        let mut borders =
            Vec::from_iter(edges.filter_map(Border::along).chain(self.others.clone()));
        borders.sort_by(|a, b| a.distance.abs().total_cmp(&b.distance.abs()));
        borders.truncate(MOST_BORDERS);
        borders
    }
}

/// A ray that truly hits something, although a tracer says that it got as far as its `t_max`.
pub struct Detour<'a> {
    truth: &'a Truth,
    ray: WideRay,
    cull: Cull,
    frame: RayFrame,
    /// The one instance that is in the way, where each is passed on its own.
    instance: Option<u32>,
    /// The primitive that the tracer found there, if it found one.
    goal: Option<u32>,
}

/// A nearby ray, and how many ULPs away it is.
type Way = (WideRay, f64);

impl<'a> Detour<'a> {
    pub fn new(truth: &'a Truth, ray: WideRay, cull: Cull, goal: Option<u32>) -> Self {
        Self {
            truth,
            ray,
            cull,
            frame: RayFrame::of(&ray),
            instance: None,
            goal,
        }
    }

    /// How many ULPs away a ray is that truly gets as far as the tracer says, if within the budget.
    pub fn margin(&self, lost: &TrueHit) -> Option<f64> {
        // Most hits are lost in the middle of a primitive, and these need no search.
        if self.is_blocked_by(lost) {
            return None;
        }
        if self.truth.transforms().is_none() {
            return self.search();
        }
        // The ray is rounded anew for each instance, so it can slip between two that touch.
        let in_the_way = self.blockers(self.ray);
        let instances = in_the_way.map(|hit| self.truth.instance_of(hit.primitive));
        instances
            .sorted()
            .dedup()
            .try_fold(0.0, |margin, instance| {
                let alone = Self {
                    instance,
                    ..Self::new(self.truth, self.ray, self.cull, self.goal)
                };
                Some(alone.search()?.max(margin))
            })
    }

    /// A primitive's budget lets a ray past it, but not past one with a finer ULP. So the search
    /// begins with the finest in the way, and is made again whenever its ray meets a coarser one.
    fn search(&self) -> Option<f64> {
        let mut way = (self.ray, 0.0);
        let mut margin = 0.0_f64;
        let by_ulp = |a: &TrueHit, b: &TrueHit| self.ulp(a).total_cmp(&self.ulp(b));
        while let Some(finest) = self.blockers(way.0).min_by(by_ulp) {
            way = self.nearest_way(&finest)?;
            margin = margin.max(way.1);
        }
        Some(margin)
    }

    /// Whether every ray within this primitive's budget hits it.
    pub fn is_blocked_by(&self, blocker: &TrueHit) -> bool {
        let ulp = self.ulp(blocker);
        let ray = self.trimmed(BUDGET_ULPS * ulp);
        (ray.t_min..=ray.t_max).contains(&blocker.at.t) && {
            let mut outline = self.outline(&ray, ulp);
            outline.add(&self.see(blocker.primitive));
            outline.is_empty()
        }
    }

    /// The nearest ray that gets past `blocker`, and past all with the same ULP or a finer one.
    fn nearest_way(&self, blocker: &TrueHit) -> Option<Way> {
        if self.is_blocked_by(blocker) {
            return None;
        }
        let ulp = self.ulp(blocker);
        let mut best = self.sidestep(BUDGET_ULPS, ulp)?;
        for trim in TRIMS {
            if trim < best.1
                && let Some(way) = self.sidestep(trim, ulp).filter(|way| way.1 < best.1)
            {
                best = way;
            }
        }
        Some(best)
    }

    /// The nearest such ray whose interval is `trim` ULPs shorter at each end.
    fn sidestep(&self, trim: f64, ulp: f64) -> Option<Way> {
        let trimmed = self.trimmed(trim * ulp);
        let try_step = |step: DVec2| {
            let origin = trimmed.origin + self.frame.sideways(step);
            let ray = WideRay { origin, ..trimmed };
            let is_free = self.blockers(ray).all(|blocker| self.ulp(&blocker) > ulp);
            is_free.then(|| (ray, (step.length() / ulp).clamp(trim, BUDGET_ULPS)))
        };
        try_step(DVec2::ZERO).or_else(|| self.steps(&trimmed, ulp).into_iter().find_map(try_step))
    }

    /// The steps across the ray that are worth a try, nearest first.
    fn steps(&self, ray: &WideRay, ulp: f64) -> Vec<DVec2> {
        let mut outline = self.outline(ray, ulp);
        let radius = outline.radius;
        let near = self.truth.within(*ray, radius);
        let near = near.filter(|&number| self.counts(number));
        let mut near = Vec::from_iter(near.take(CROWD));
        if near.len() == CROWD {
            return rings(ulp);
        }
        near.sort_unstable();
        for primitive in near {
            let seen = self.see(primitive);
            let is_culled =
                self.cull == Cull::Back && seen.apparent_width().is_some_and(|width| width < 0.0);
            let is_coarser = self.truth.ulp(&self.ray, primitive) > ulp;
            if !is_culled && !is_coarser && Some(primitive) != self.goal {
                outline.add(&seen);
            }
        }
        let borders = outline.borders(self.goal.map(|goal| self.see(goal)).as_ref());
        let mut steps = steps_beyond(&borders, STEP_ULPS * ulp, radius);
        // A surface that is seen edge on has more borders than are tried, but free space beside it.
        if !borders.is_empty() {
            steps.extend(rings(ulp));
        }
        steps.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        steps
    }

    fn ulp(&self, blocker: &TrueHit) -> f64 {
        self.truth.ulp(&self.ray, blocker.primitive)
    }

    fn see(&self, primitive: u32) -> Seen {
        self.truth.scene().primitive(primitive).seen(&self.frame)
    }

    fn blockers(&self, ray: WideRay) -> impl Iterator<Item = TrueHit> {
        let hits = self.truth.hits_before(ray, self.goal, self.cull);
        hits.filter(|hit| self.counts(hit.primitive))
    }

    fn counts(&self, primitive: u32) -> bool {
        self.instance.is_none() || self.truth.instance_of(primitive) == self.instance
    }

    /// The ray, shorter by this length at each end.
    fn trimmed(&self, length: f64) -> WideRay {
        WideRay {
            t_min: self.ray.t_min + length / self.frame.speed,
            t_max: self.ray.t_max - length / self.frame.speed,
            ..self.ray
        }
    }

    fn outline(&self, ray: &WideRay, ulp: f64) -> Outline {
        Outline::new(
            BUDGET_ULPS * ulp,
            [ray.t_min, ray.t_max].map(|t| t * self.frame.speed),
        )
    }
}

fn rings(ulp: f64) -> Vec<DVec2> {
    let direction = |place: u32| {
        let (sine, cosine) = libm::sincos(TAU * f64::from(place) / f64::from(RAYS_IN_A_RING));
        DVec2::new(cosine, sine)
    };
    let ring = |ulps: f64| (0..RAYS_IN_A_RING).map(move |place| direction(place) * ulps * ulp);
    RING_ULPS.into_iter().flat_map(ring).collect()
}

/// The points `extra` beyond each border and each pair of them, up to `radius`.
fn steps_beyond(borders: &[Border], extra: f64, radius: f64) -> Vec<DVec2> {
    let mut steps = Vec::new();
    for (place, one) in borders.iter().enumerate() {
        steps.push(one.outward * (one.distance + extra));
        for other in &borders[..place] {
            let normals = DMat2::from_cols(one.outward, other.outward).transpose();
            steps.push(normals.inverse() * (DVec2::new(one.distance, other.distance) + extra));
        }
    }
    // Parallel borders never cross, and this drops their point, which is not finite.
    steps.retain(|step| step.length() <= radius);
    steps
}
