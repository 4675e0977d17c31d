//! Every place where a ray truly passes through a surface, and the counts that are right for it.
//!
//! A ray through an edge or a vertex is right with the count of any parallel ray that is infinitely
//! near it. The usual one is moved along x, far less along y, and less again along z.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::Truth;
use crate::base::exact::{Exact, ExactVec3};
use crate::base::words::Cull;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::Primitive;
use crate::geometry::shapes::estimate::{Crossing, Estimate};
use crate::geometry::shapes::exactly::ExactCrossing;

/// A place where a ray meets a primitive. Edges and the ends of the interval count.
pub struct Passage {
    pub primitive: u32,
    pub at: Crossing,
    /// Equal triangles are met together, and each of them counts.
    pub copies: u32,
    /// For each edge that the ray goes exactly through, the way across the ray into the triangle.
    inward: Vec<ExactVec3>,
    /// Whether it is exactly at t_min, and at t_max.
    at_ends: [bool; 2],
    /// Whether the ray only touches a sphere there. That makes two passages at one place.
    is_tangent: bool,
}

impl Passage {
    pub fn is_on_edge(&self) -> bool {
        !self.inward.is_empty()
    }

    /// What it adds to the usual count.
    pub fn times(&self) -> u32 {
        let is_entered = self.inward.iter().all(|way| way.leading_sign().is_gt());
        self.copies * u32::from(is_entered)
    }
}

impl Truth {
    /// In no order.
    pub(crate) fn passages(&self, ray: &WideRay, cull: Cull) -> Vec<Passage> {
        let mut passages = Vec::new();
        for primitive in self.near(*ray, |_| 0.0) {
            self.add_passages(ray, primitive, cull, &mut passages);
        }
        passages
    }

    /// How often the ray passes through a surface, by the usual rule for ties.
    pub(crate) fn count(&self, ray: impl Into<WideRay>, cull: Cull) -> u32 {
        let passages = self.passages(&ray.into(), cull);
        passages.iter().map(Passage::times).sum()
    }

    pub(crate) fn add_passages(
        &self,
        ray: &WideRay,
        number: u32,
        cull: Cull,
        all: &mut Vec<Passage>,
    ) {
        let shape = self.scene.primitive(number);
        let plain = |at| {
            let triangle = number.checked_sub(self.scene.first_triangle());
            let others = triangle.and_then(|triangle| self.copies.get(&triangle));
            Passage {
                primitive: number,
                at,
                copies: 1 + others.map_or(0, |&others| others as u32),
                inward: Vec::new(),
                at_ends: [false; 2],
                is_tangent: false,
            }
        };
        match shape.estimate(ray, 0.0, cull) {
            Estimate::Miss => return,
            Estimate::Hit(at) if !shape.is_curved() => return all.push(plain(at)),
            Estimate::Hit(first) => {
                let t_min = (first.t + 2.0 * first.t_error).next_up();
                match shape.estimate(&WideRay { t_min, ..*ray }, 0.0, cull) {
                    Estimate::Miss => return all.push(plain(first)),
                    Estimate::Hit(second) => return all.extend([first, second].map(plain)),
                    Estimate::Unsure => {}
                }
            }
            Estimate::Unsure => {}
        }
        let crossings = shape.crossings(&ray.into());
        let is_tangent =
            matches!(&crossings[..], [near, far] if near.distance.compare(&far.distance).is_eq());
        for crossing in crossings.iter().filter(|one| one.is_within_edges(cull)) {
            let ends = [ray.t_min, ray.t_max].map(|end| crossing.distance.compare(&end.into()));
            if ends[0].is_ge() && ends[1].is_le() {
                all.push(Passage {
                    inward: ways_inward(ray, &shape, crossing),
                    at_ends: ends.map(Ordering::is_eq),
                    is_tangent,
                    ..plain(crossing.rounded())
                });
            }
        }
    }
}

/// A vertex's weight is 0 on the edge across from it, and grows along that edge × the direction.
fn ways_inward(ray: &WideRay, shape: &Primitive, crossing: &ExactCrossing) -> Vec<ExactVec3> {
    let (&Primitive::Triangle([a, b, c]), Some([det, u, v])) = (shape, &crossing.products) else {
        return Vec::new();
    };
    let side = if det.sign().is_gt() { 1.0 } else { -1.0 };
    let edges = [(&(&(det - u) - v), [b, c]), (u, [c, a]), (v, [a, b])];
    let inward = |(weight, ends): (&Exact, [_; 2])| {
        weight.sign().is_eq().then(|| {
            let [from, to] = ends.map(ExactVec3::from);
            (&to - &from).cross(&(ray.direction * side).into())
        })
    };
    edges.into_iter().filter_map(inward).collect()
}

/// The counts of all parallel rays that are infinitely near the one which has these `passages`.
pub fn right_counts(ray: &WideRay, passages: &[Passage]) -> BTreeSet<u32> {
    let choices = |end: usize| 0..=usize::from(passages.iter().any(|one| one.at_ends[end]));
    let mut counts = BTreeSet::new();
    for opened in choices(0).cartesian_product(choices(1)) {
        let is_kept = |one: &&Passage| {
            !((opened.0 == 1 && one.at_ends[0]) || (opened.1 == 1 && one.at_ends[1]))
        };
        let kept = Vec::from_iter(passages.iter().filter(is_kept));
        let touches = kept.iter().filter(|one| one.is_tangent).count() as u32 / 2;
        for count in counts_around(ray, &kept) {
            counts.extend((0..=touches).map(|missed| count - 2 * missed));
        }
    }
    counts
}

/// A step aside enters a triangle if it points into some arc of directions. This goes once around the
/// ray, and notes the count wherever arcs have begun or ended.
fn counts_around(ray: &WideRay, passages: &[&Passage]) -> Vec<u32> {
    let axis = ExactVec3::from(ray.direction);
    let turn = |from: &ExactVec3, to: &ExactVec3| to.cross(from).dot(&axis).sign();
    let by_angle = |a: &ExactVec3, b: &ExactVec3| {
        (a.leading_sign().cmp(&b.leading_sign())).then_with(|| turn(a, b))
    };
    let mut count = 0;
    let mut changes = Vec::new();
    for passage in passages {
        let copies = i64::from(passage.copies);
        let ways = passage.inward.iter().minmax_by(|a, b| turn(a, b));
        let Some((first, last)) = ways.into_option() else {
            count += copies;
            continue;
        };
        // Every arc is turned by a right angle, which changes no count.
        let [start, end] = [last.clone(), first * &Exact::from(-1.0)];
        count += copies * i64::from(by_angle(&start, &end).is_gt());
        changes.extend([(start, copies), (end, -copies)]);
    }
    changes.sort_by(|a, b| by_angle(&a.0, &b.0));
    let mut counts = vec![count as u32];
    for together in changes.chunk_by(|a, b| by_angle(&a.0, &b.0).is_eq()) {
        count += together.iter().map(|change| change.1).sum::<i64>();
        counts.push(count as u32);
    }
    counts
}
