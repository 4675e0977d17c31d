//! A bounding volume hierarchy that never hides a triangle which the ray truly touches.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::WideRay;
use crate::base::exact::has_no_area;
use crate::geometry::scene::Scene;

const LEAF_TRIANGLES: usize = 3;
const BINS: usize = 16;
/// Below this depth nodes are halved by count, which bounds the recursion on any input.
const MAX_AREA_SPLIT_DEPTH: u32 = 48;
/// Smaller subtrees are not worth a task of their own.
const PARALLEL_TRIANGLES: usize = 1 << 15;
/// A slab distance has three roundings of 2^-53. Two of them differ by much less than this.
const SLACK: f64 = 1.0 / (1u64 << 48) as f64;

#[derive(Clone, Copy)]
struct NodeBounds([Vec3; 2]);

impl NodeBounds {
    const EMPTY: Self = Self([Vec3::INFINITY, Vec3::NEG_INFINITY]);

    fn join(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn centre(self) -> Vec3 {
        self.0[0] * 0.5 + self.0[1] * 0.5
    }

    fn half_area(self) -> f64 {
        let DVec3 { x, y, z } = self.0[1].as_dvec3() - self.0[0].as_dvec3();
        x * y + y * z + z * x
    }
}

struct BvhNode {
    bounds: NodeBounds,
    /// A leaf's first place in `order`, or how far after an inner node its second child is.
    link: u32,
    /// Zero for an inner node, whose first child follows it.
    count: u32,
}

pub struct Bvh {
    nodes: Vec<BvhNode>,
    order: Vec<u32>,
}

type BoxedTriangle = (NodeBounds, u32);

impl Bvh {
    pub fn build(scene: &Scene) -> Self {
        let item = |triangle: usize| {
            let [a, b, c] = scene.corners(triangle);
            (
                NodeBounds([a.min(b).min(c), a.max(b).max(c)]),
                triangle as u32,
            )
        };
        let mut items: Vec<BoxedTriangle> = (0..scene.triangles.len())
            .into_par_iter()
            .map(item)
            .collect();
        // Nothing hits these, and only exact arithmetic could tell each ray so.
        items.retain(|item| !has_no_area(scene.wide_corners(item.1 as usize)));
        let mut nodes = Vec::new();
        if !items.is_empty() {
            grow(&mut items, 0, 0, &mut nodes);
        }
        Self {
            nodes,
            order: items.iter().map(|item| item.1).collect(),
        }
    }

    /// Calls `test` on each triangle that the ray may touch before `limit`. It returns a new limit.
    pub fn visit(&self, ray: &WideRay, limit: f64, test: &mut impl FnMut(u32) -> f64) {
        let slabs = Slabs::new(ray);
        if self
            .nodes
            .first()
            .is_some_and(|root| reaches(slabs.entry(root, limit), limit))
        {
            self.descend(0, &slabs, limit, test);
        }
    }

    fn descend(
        &self,
        at: usize,
        slabs: &Slabs,
        mut limit: f64,
        test: &mut impl FnMut(u32) -> f64,
    ) -> f64 {
        let node = &self.nodes[at];
        if node.count > 0 {
            let triangles = &self.order[node.link as usize..][..node.count as usize];
            return triangles.iter().fold(limit, |_, &triangle| test(triangle));
        }
        let child = |at: usize| (slabs.entry(&self.nodes[at], limit), at);
        let first = child(at + 1);
        let second = child(at + node.link as usize);
        for (entry, child) in if second.0 < first.0 {
            [second, first]
        } else {
            [first, second]
        } {
            if reaches(entry, limit) {
                limit = self.descend(child, slabs, limit, test);
            }
        }
        limit
    }
}

#[inline]
fn reaches(entry: f64, exit: f64) -> bool {
    entry <= exit + exit.abs() * SLACK
}

struct Slabs {
    origin: DVec3,
    inverse: DVec3,
    /// For each axis, which of a box's two corners the ray meets first.
    near: [usize; 3],
    t_min: f64,
}

impl Slabs {
    fn new(ray: &WideRay) -> Self {
        let inverse = ray.direction.recip();
        let near = inverse
            .to_array()
            .map(|component| usize::from(component < 0.0));
        Self {
            origin: ray.origin,
            inverse,
            near,
            t_min: ray.t_min,
        }
    }

    /// Where the ray enters the node's box, or infinity if it does not before `limit`.
    #[inline]
    fn entry(&self, node: &BvhNode, limit: f64) -> f64 {
        let mut entry = self.t_min;
        let mut exit = limit;
        for axis in 0..3 {
            let [near, far] = [self.near[axis] & 1, !self.near[axis] & 1].map(|side| {
                (f64::from(node.bounds.0[side][axis]) - self.origin[axis]) * self.inverse[axis]
            });
            // A ray that runs along a face gives 0 × ∞. These comparisons ignore that NaN.
            entry = if near > entry { near } else { entry };
            exit = if far < exit { far } else { exit };
        }
        if reaches(entry, exit) {
            entry
        } else {
            f64::INFINITY
        }
    }
}

/// Appends the subtree of `items`, which begin at place `first` of the order.
fn grow(items: &mut [BoxedTriangle], first: usize, depth: u32, nodes: &mut Vec<BvhNode>) {
    let bounds = items
        .iter()
        .fold(NodeBounds::EMPTY, |all, item| all.join(item.0));
    let at = nodes.len();
    let count = items.len();
    nodes.push(BvhNode {
        bounds,
        link: first as u32,
        count: count as u32,
    });
    if count <= LEAF_TRIANGLES {
        return;
    }
    let middle = split(items, depth);
    let (left, right) = items.split_at_mut(middle);
    let second = if count < PARALLEL_TRIANGLES {
        grow(left, first, depth + 1, nodes);
        let second = nodes.len();
        grow(right, first + middle, depth + 1, nodes);
        second
    } else {
        let mut rest = Vec::new();
        rayon::join(
            || grow(left, first, depth + 1, nodes),
            || grow(right, first + middle, depth + 1, &mut rest),
        );
        let second = nodes.len();
        nodes.append(&mut rest);
        second
    };
    nodes[at] = BvhNode {
        bounds,
        link: (second - at) as u32,
        count: 0,
    };
}

/// Parts `items` along their longest axis, by the surface area heuristic, and returns the middle.
fn split(items: &mut [BoxedTriangle], depth: u32) -> usize {
    let centres = items.iter().map(|item| NodeBounds([item.0.centre(); 2]));
    let [low, high] = centres
        .fold(NodeBounds::EMPTY, NodeBounds::join)
        .0
        .map(|corner| corner.as_dvec3());
    let axis = (high - low).max_position();
    let density = BINS as f64 / (high - low)[axis];
    let bin = |item: &BoxedTriangle| {
        (((f64::from(item.0.centre()[axis]) - low[axis]) * density) as usize).min(BINS - 1)
    };
    let mut bins = [(NodeBounds::EMPTY, 0); BINS];
    for item in items.iter() {
        let (bounds, count) = &mut bins[bin(item)];
        *bounds = bounds.join(item.0);
        *count += 1;
    }
    let add = |a: (NodeBounds, usize), b: (NodeBounds, usize)| (a.0.join(b.0), a.1 + b.1);
    let mut below = bins;
    let mut above = bins;
    for step in 1..BINS {
        below[step] = add(below[step], below[step - 1]);
        above[BINS - 1 - step] = add(above[BINS - 1 - step], above[BINS - step]);
    }
    let cost = |(bounds, count): (NodeBounds, usize)| bounds.half_area() * count as f64;
    let cuts = below
        .into_iter()
        .zip(&above[1..])
        .filter(|(left, right)| left.1 > 0 && right.1 > 0);
    let best = cuts
        .map(|(left, &right)| (cost(left) + cost(right), left.1))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|_| depth < MAX_AREA_SPLIT_DEPTH);
    let middle = best.map_or(items.len() / 2, |(_, count)| count);
    items.select_nth_unstable_by(middle, |a, b| {
        a.0.centre()[axis].total_cmp(&b.0.centre()[axis])
    });
    middle
}
