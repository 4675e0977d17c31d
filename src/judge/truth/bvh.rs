//! A bounding volume hierarchy that never hides a triangle which the ray truly touches.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::WideRay;
use super::oriented::OrientedBox;
use crate::geometry::scene::Scene;

const LEAF_TRIANGLES: usize = 3;
const BINS: usize = 16;
/// Below this depth nodes are halved by count, which bounds the recursion on any input.
const MAX_AREA_SPLIT_DEPTH: u32 = 48;
/// Smaller subtrees are not worth a task of their own.
const PARALLEL_TRIANGLES: usize = 1 << 15;
/// A slab distance has three roundings of 2^-53. Two of them differ by much less than this.
const SLACK: f64 = 1.0 / (1u64 << 48) as f64;

/// Triangles are tried in oriented boxes if a ray through their node meets this many of their own
/// upright boxes on average, and if those have this many times the triangles' area.
const CROWDED: f64 = 4.0;
const HOLLOW: f64 = 32.0;

fn half_area(DVec3 { x, y, z }: DVec3) -> f64 {
    x * y + y * z + z * x
}

#[derive(Clone, Copy)]
struct NodeBounds([Vec3; 2]);

impl NodeBounds {
    const EMPTY: Self = Self([Vec3::INFINITY, Vec3::NEG_INFINITY]);

    /// Corners that f32 does not hold are rounded outward.
    fn of([a, b, c]: [DVec3; 3]) -> Self {
        let round_up = |value: f64| match value as f32 {
            near if f64::from(near) < value => near.next_up().min(f32::MAX),
            near => near,
        };
        let up = |corner: DVec3| Vec3::from(corner.to_array().map(round_up));
        Self([-up(-a.min(b).min(c)), up(a.max(b).max(c))])
    }

    fn join(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn centre(self) -> Vec3 {
        self.0[0] * 0.5 + self.0[1] * 0.5
    }

    fn half_area(self) -> f64 {
        half_area(self.0[1].as_dvec3() - self.0[0].as_dvec3())
    }
}

struct BvhNode {
    bounds: NodeBounds,
    /// A leaf's first place in `order`, or how far after an inner node its second child is.
    link: u32,
    /// The low bits count a leaf's triangles, and are zero for an inner node, whose first child
    /// follows it. The rest are the place of its oriented box, from 1. Two nodes fill a cache line.
    packed: u32,
}

impl BvhNode {
    const COUNT_BITS: u32 = LEAF_TRIANGLES.ilog2() + 1;

    fn count(&self) -> usize {
        (self.packed % (1 << Self::COUNT_BITS)) as usize
    }

    fn oriented(&self) -> Option<usize> {
        ((self.packed >> Self::COUNT_BITS) as usize).checked_sub(1)
    }
}

pub struct Bvh {
    nodes: Vec<BvhNode>,
    order: Vec<u32>,
    /// Second, tighter bounds for the few nodes that gain from them.
    oriented: Vec<OrientedBox>,
}

/// What the triangles below a node add up to.
#[derive(Clone, Copy, Default)]
struct Contents {
    count: usize,
    area: f64,
    half_area_of_boxes: f64,
}

type BoxedTriangle = (NodeBounds, u32);

impl Bvh {
    /// The tree of these triangles of the scene.
    pub fn build(scene: &Scene, triangles: Vec<u32>) -> Self {
        let boxed = |triangle: u32| {
            (
                NodeBounds::of(scene.wide_corners(triangle as usize)),
                triangle,
            )
        };
        let mut items: Vec<BoxedTriangle> = triangles.into_par_iter().map(boxed).collect();
        let mut tree = Self {
            nodes: Vec::new(),
            order: Vec::new(),
            oriented: Vec::new(),
        };
        if !items.is_empty() {
            grow(&mut items, 0, 0, &mut tree.nodes);
            tree.order = items.iter().map(|item| item.1).collect();
            drop(items);
            tree.orient(scene, 0, 0);
        }
        tree
    }

    /// Gives oriented boxes to the subtree at `at`, whose triangles begin at place `first`.
    fn orient(&mut self, scene: &Scene, at: usize, first: usize) -> Contents {
        let node = &self.nodes[at];
        let upright = node.bounds.half_area();
        let mut contents = Contents::default();
        for &triangle in &self.order[first..][..node.count()] {
            let [a, b, c] = scene.wide_corners(triangle as usize);
            contents.count += 1;
            contents.area += (b - a).cross(c - a).length() / 2.0;
            contents.half_area_of_boxes += NodeBounds::of([a, b, c]).half_area();
        }
        if node.count() == 0 {
            for child in [at + 1, at + node.link as usize] {
                let below = self.orient(scene, child, first + contents.count);
                contents.count += below.count;
                contents.area += below.area;
                contents.half_area_of_boxes += below.half_area_of_boxes;
            }
        }
        if contents.half_area_of_boxes > (CROWDED * upright).max(HOLLOW * contents.area) {
            let triangles = &self.order[first..][..contents.count];
            let corners = |&triangle: &u32| scene.wide_corners(triangle as usize);
            let model = corners(&triangles[triangles.len() / 2]);
            let fitted = OrientedBox::around(triangles.iter().flat_map(corners), model);
            if half_area(fitted.extent()) < upright / 2.0 {
                self.oriented.push(fitted);
                self.nodes[at].packed |= (self.oriented.len() as u32) << BvhNode::COUNT_BITS;
            }
        }
        contents
    }

    /// Where the ray enters a node's bounds, or infinity if it does not before `limit`.
    #[inline(never)] // Inlined into `descend`, it makes the truth slower.
    fn entry(&self, node: &BvhNode, slabs: &Slabs, limit: f64) -> f64 {
        self.padded_entry(node, slabs, limit, None)
    }

    #[inline(always)]
    fn padded_entry(&self, node: &BvhNode, slabs: &Slabs, limit: f64, padding: Option<f64>) -> f64 {
        let mut span = slabs.clip(node.bounds, limit, padding);
        if let Some(place) = node.oriented().filter(|_| reaches(span[0], span[1])) {
            span = self.oriented[place].clip(&slabs.ray, span, padding.unwrap_or(0.0));
        }
        if reaches(span[0], span[1]) {
            span[0]
        } else {
            f64::INFINITY
        }
    }

    /// Calls `test` on each triangle that the ray may touch before `limit`. It returns a new limit.
    pub fn visit(&self, ray: &WideRay, limit: f64, test: &mut impl FnMut(u32) -> f64) {
        let slabs = Slabs::new(ray);
        if self
            .nodes
            .first()
            .is_some_and(|root| reaches(self.entry(root, &slabs, limit), limit))
        {
            self.descend(0, &slabs, limit, test);
        }
    }

    /// The triangles that may be within `radius` of the ray, given the largest coordinate of the
    /// ray's origin and the triangle.
    pub fn near(&self, ray: WideRay, radius: impl Fn(f64) -> f64) -> impl Iterator<Item = u32> {
        let slabs = Slabs::new(&ray);
        // Room for the deepest tree. Growing would take a lock, for which many threads queue.
        let mut waiting = Vec::with_capacity((MAX_AREA_SPLIT_DEPTH + u32::BITS) as usize);
        waiting.extend((!self.nodes.is_empty()).then_some(0));
        let next_leaf = move || loop {
            let at = waiting.pop()?;
            let node = &self.nodes[at];
            let [low, high] = node.bounds.0.map(|corner| corner.as_dvec3().abs());
            let padding = radius(low.max(high).max(ray.origin.abs()).max_element());
            if self.padded_entry(node, &slabs, ray.t_max, Some(padding)) < f64::INFINITY {
                match node.count() {
                    0 => waiting.extend([at + 1, at + node.link as usize]),
                    count => return Some(&self.order[node.link as usize..][..count]),
                }
            }
        };
        std::iter::from_fn(next_leaf).flatten().copied()
    }

    fn descend(
        &self,
        at: usize,
        slabs: &Slabs,
        mut limit: f64,
        test: &mut impl FnMut(u32) -> f64,
    ) -> f64 {
        let node = &self.nodes[at];
        if node.count() > 0 {
            let triangles = &self.order[node.link as usize..][..node.count()];
            return triangles.iter().fold(limit, |_, &triangle| test(triangle));
        }
        let child = |at: usize| (self.entry(&self.nodes[at], slabs, limit), at);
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
    ray: WideRay,
    inverse: DVec3,
    /// For each axis, which of a box's two corners the ray meets first.
    near: [usize; 3],
}

impl Slabs {
    fn new(ray: &WideRay) -> Self {
        let inverse = ray.direction.recip();
        let near = inverse
            .to_array()
            .map(|component| usize::from(component < 0.0));
        Self {
            ray: *ray,
            inverse,
            near,
        }
    }

    /// The part of the ray before `limit` that may be in the box, or within `padding` of it.
    #[inline(always)]
    fn clip(&self, bounds: NodeBounds, limit: f64, padding: Option<f64>) -> [f64; 2] {
        let mut entry = self.ray.t_min;
        let mut exit = limit;
        for axis in 0..3 {
            let reach = |side: usize| {
                let to_side = f64::from(bounds.0[side][axis]) - self.ray.origin[axis];
                padding.map_or(to_side, |padding| to_side + [-padding, padding][side])
                    * self.inverse[axis]
            };
            // Not `array::map`, which the compiler leaves as a call in this hottest of loops.
            let (near, far) = (reach(self.near[axis] & 1), reach(!self.near[axis] & 1));
            // A ray that runs along a face gives 0 × ∞. These comparisons ignore that NaN.
            entry = if near > entry { near } else { entry };
            exit = if far < exit { far } else { exit };
        }
        [entry, exit]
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
        packed: count as u32,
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
        packed: 0,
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
