//! Searches for a nearby ray that gets past what a tracer failed to hit.
//!
//! Seen along the ray, each primitive casts a shadow. The nearest parallel ray that is in no shadow
//! lies just beyond the border of one, or just beyond a corner where two borders cross. So only
//! those few rays are tried, and the exact truth decides whether each gets through.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3};

use super::nearness::{BUDGET_ULPS, RayFrame, Seen, off_edge, sides, ulp_of_pair};
use super::truth::{TrueHit, Truth, WideRay};
use crate::base::words::Cull;
use crate::geometry::ray::{Hit, Ray};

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
const TRIMS: [f64; 6] = [0.0, 0.5, 1.0, 2.0, 4.0, 8.0];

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
        let of_plane = |point: DVec3, normal: DVec3| {
            let (outward, tilt) = normal.truncate().normalize_and_length();
            (outward, normal.dot(point - DVec3::Z * depth) / tilt)
        };
        let (outward, distance) = match *seen {
            Seen::Triangle { corners, .. }
                if corners.iter().all(|corner| corner.z < depth)
                    || corners.iter().all(|corner| corner.z > depth) =>
            {
                return None;
            }
            Seen::Triangle { corners, normal } => of_plane(corners[0], normal),
            Seen::Plane { point, normal } => of_plane(point, normal),
            Seen::Sphere { centre, radius } => {
                let (outward, off_centre) = (-centre.truncate()).normalize_and_length();
                let circle = (radius * radius - (depth - centre.z).powi(2)).sqrt();
                (outward, circle - off_centre)
            }
        };
        distance.is_finite().then_some([1.0, -1.0].map(|side| Self {
            outward: outward * side,
            distance: distance * side,
        }))
    }
}

/// The borders of some primitives' shadows that are within `radius` of the ray.
struct Outline {
    radius: f64,
    depths: [f64; 2],
    /// Of triangles, each with its triangle on the left.
    edges: Vec<[DVec3; 2]>,
    others: Vec<Border>,
}

impl Outline {
    fn near_edges(&self, seen: &Seen) -> impl Iterator<Item = [DVec3; 2]> + use<> {
        let corners = match *seen {
            Seen::Triangle {
                corners: [a, b, c],
                normal,
            } => Some(if normal.z > 0.0 { [a, b, c] } else { [c, b, a] }),
            _ => None,
        };
        let radius = self.radius;
        let edges = corners.into_iter().flat_map(sides);
        edges.filter(move |&edge| off_edge(edge) <= radius)
    }

    fn add(&mut self, seen: &Seen) {
        self.edges.extend(self.near_edges(seen));
        let silhouette = match seen {
            Seen::Sphere { centre, .. } => Some(centre.z),
            _ => None,
        };
        let depths = self.depths.into_iter().chain(silhouette);
        let borders = depths.filter_map(|depth| Border::at_depth(seen, depth));
        let is_near = |border: &Border| border.distance.abs() <= self.radius;
        self.others.extend(borders.flatten().filter(is_near));
    }

    /// The nearest borders. A ray may also end on `goal`, so its edges lead inward.
    fn borders(mut self, goal: Option<&Seen>) -> Vec<Border> {
        let bits = |edge: &[DVec3; 2]| edge.map(|end| (end + 0.0).to_array().map(f64::to_bits));
        self.edges.sort_unstable_by_key(bits);
        // An edge with a triangle on either side lets no ray through.
        let is_open = |&&[from, to]: &&[DVec3; 2]| {
            let twin = self.edges.binary_search_by_key(&bits(&[to, from]), bits);
            twin.is_err()
        };
        let into_goal = goal.into_iter().flat_map(|goal| self.near_edges(goal));
        let edges = self.edges.iter().filter(is_open).copied();
        let edges = edges.chain(into_goal.map(|[from, to]| [to, from]));
        let mut borders =
            Vec::from_iter(edges.filter_map(Border::along).chain(self.others.clone()));
        borders.sort_by(|a, b| a.distance.abs().total_cmp(&b.distance.abs()));
        borders.truncate(MOST_BORDERS);
        borders
    }
}

/// A ray that truly hits `lost`, although a tracer says that it got farther.
pub struct Detour<'a> {
    truth: &'a Truth,
    ray: &'a Ray,
    cull: Cull,
    frame: RayFrame,
    lost: &'a TrueHit,
    /// The tracer's own hit, or a miss.
    goal: &'a Hit,
    ulp: f64,
}

impl<'a> Detour<'a> {
    pub fn new(
        truth: &'a Truth,
        ray: &'a Ray,
        cull: Cull,
        lost: &'a TrueHit,
        goal: &'a Hit,
    ) -> Self {
        Self {
            truth,
            ray,
            cull,
            frame: RayFrame::of(ray),
            lost,
            goal,
            ulp: ulp_of_pair(ray, &truth.scene().primitive(lost.primitive)),
        }
    }

    /// How many ULPs away a ray is that truly gets as far as the tracer says, if within the budget.
    pub fn margin(&self) -> Option<f64> {
        self.sidestep(BUDGET_ULPS)?;
        let mut margin = BUDGET_ULPS;
        for trim in TRIMS {
            if trim < margin
                && let Some(step) = self.sidestep(trim)
            {
                margin = margin.min(step.max(trim));
            }
        }
        Some(margin)
    }

    fn see(&self, primitive: u32) -> Seen {
        self.frame.see(&self.truth.scene().primitive(primitive))
    }

    /// The depths between which nothing may be in the way, less `trim` ULPs at each end.
    fn depths(&self, trim: f64) -> [f64; 2] {
        let [near, far] = self.frame.depths;
        let far = match self.goal.primitive() {
            Some(goal) => {
                let ulp = ulp_of_pair(self.ray, &self.truth.scene().primitive(goal));
                f64::from(self.goal.t) * self.frame.speed - trim * ulp.max(self.ulp)
            }
            None => far - trim * self.ulp,
        };
        [near + trim * self.ulp, far]
    }

    /// The shortest step across the ray, in ULPs, after which it is free.
    fn sidestep(&self, trim: f64) -> Option<f64> {
        let radius = BUDGET_ULPS * self.ulp;
        let depths @ [near, far] = self.depths(trim);
        let mut outline = Outline {
            radius,
            depths,
            edges: Vec::new(),
            others: Vec::new(),
        };
        // Most hits are lost in the middle of a primitive, and these need no search.
        outline.add(&self.see(self.lost.primitive));
        let is_in_the_way = (near..=far).contains(&(self.lost.at.t * self.frame.speed));
        if is_in_the_way && outline.edges.is_empty() && outline.others.is_empty() {
            return None;
        }

        let [t_min, t_max] = depths.map(|depth| depth / self.frame.speed);
        let trimmed = WideRay {
            t_min,
            t_max,
            ..self.ray.into()
        };
        if near > far || (!is_in_the_way && self.is_free(&trimmed)) {
            return Some(0.0);
        }
        let near = Vec::from_iter(self.truth.near(trimmed, |_| radius).take(CROWD));
        let steps = if near.len() == CROWD {
            rings(self.ulp)
        } else {
            for seen in near
                .into_iter()
                .filter_map(|primitive| self.other_blocker(primitive))
            {
                outline.add(&seen);
            }
            let goal = self.goal.primitive().map(|goal| self.see(goal));
            steps_beyond(
                &outline.borders(goal.as_ref()),
                STEP_ULPS * self.ulp,
                radius,
            )
        };
        let frees = |&step: &DVec2| {
            self.is_free(&WideRay {
                origin: trimmed.origin + self.frame.sideways(step),
                ..trimmed
            })
        };
        steps
            .into_iter()
            .find(frees)
            .map(|step| step.length() / self.ulp)
    }

    /// The primitive, unless it is the lost one, the tracer's own, or culled.
    fn other_blocker(&self, primitive: u32) -> Option<Seen> {
        let seen = self.see(primitive);
        let is_culled =
            self.cull == Cull::Back && seen.apparent_width().is_some_and(|width| width < 0.0);
        (!is_culled && ![self.lost.primitive, self.goal.primitive].contains(&primitive))
            .then_some(seen)
    }

    /// Whether the ray meets nothing, or meets the tracer's primitive first.
    fn is_free(&self, ray: &WideRay) -> bool {
        self.truth.closest(*ray, self.cull).is_none_or(|first| {
            let is_first = |goal| self.truth.tie(*ray, &first, goal, self.cull).is_some();
            self.goal.primitive().is_some_and(is_first)
        })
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

/// The points `extra` beyond each border and each pair of them, nearest first, up to `radius`.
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
    steps.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    steps
}
