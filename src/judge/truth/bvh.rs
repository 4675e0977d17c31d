//! A tree of boxes with eight children to a node, each another node or one triangle.
//!
//! The boxes are in f32, and a little too large. docs/proofs.md shows that a [`Walk`](super::walk::Walk)
//! then hides no triangle which the ray truly touches.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::oriented::OrientedBox;
use crate::base::stop::stop_point;
use crate::geometry::scene::Scene;

pub const WIDTH: usize = 8;
/// Each side of a box, and each ray's origin, moves outward by this share of its coordinate.
pub const MARGIN: f64 = 1.0 / (1 << 21) as f64;

/// No coordinate in the tree is larger. This leaves f32 room below for a small part of a vast scene.
pub const RANGE: f64 = (1u64 << 60) as f64;

const BINS: usize = 16;
/// Below this depth a node's triangles are parted into eighths by their count.
const MAX_AREA_SPLIT_DEPTH: usize = 16;
/// So no input gives a tree more levels than this.
pub const MAX_DEPTH: usize = MAX_AREA_SPLIT_DEPTH + u32::BITS.div_ceil(WIDTH.ilog2()) as usize;
/// Smaller subtrees are not worth a task of their own.
const PARALLEL_TRIANGLES: usize = 1 << 10;

/// Triangles are tried in oriented boxes if a ray through their node meets this many of their own
/// upright boxes on average, and if those have this many times the triangles' area.
const CROWDED: f64 = 4.0;
const HOLLOW: f64 = 32.0;

fn half_area(DVec3 { x, y, z }: DVec3) -> f64 {
    x * y + y * z + z * x
}

/// Moves and scales the scene to fill [`RANGE`].
#[derive(Clone, Copy)]
pub struct TreeFrame {
    /// The point of the scene's box that is nearest to 0, so that no coordinate grows or gets coarser.
    pub zero: DVec3,
    pub scale: f64,
}

impl TreeFrame {
    fn around([low, high]: [DVec3; 2]) -> Self {
        let zero = DVec3::ZERO.max(low).min(high);
        let scale = RANGE / (high - zero).max(zero - low).max_element().max(1e-200);
        Self { zero, scale }
    }

    #[inline]
    pub fn place(&self, point: DVec3) -> DVec3 {
        (point - self.zero) * self.scale
    }
}

#[derive(Clone, Copy)]
struct NodeBounds([Vec3A; 2]);

impl NodeBounds {
    const EMPTY: Self = Self([Vec3A::INFINITY, Vec3A::NEG_INFINITY]);

    fn join(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].max(other.0[1])])
    }

    fn half_area(self) -> f64 {
        half_area((self.0[1] - self.0[0]).as_dvec3())
    }
}

/// Its 256 bytes are four cache lines. The first places hold its children, and the next its triangles.
#[repr(C, align(64))]
pub struct BvhNode {
    /// For each axis, the low side of each place's box, and the high one.
    pub sides: [[[f32; WIDTH]; 2]; 3],
    pub triangles: [u32; WIDTH],
    pub children: Box<[BvhNode]>,
    /// A second, tighter box around the whole node, for the few that gain from one.
    pub oriented: Option<Box<OrientedBox>>,
    /// A bit for each place that holds something.
    pub used: u32,
}

impl BvhNode {
    /// No coordinate of its triangles is larger than this.
    #[inline(always)]
    pub fn largest(&self, frame: &TreeFrame) -> f64 {
        let sides = self.sides.as_flattened().as_flattened().iter();
        let side = sides.fold(0f32, |most, side| most.max(side.abs()));
        frame.zero.abs().max_element() + f64::from(side) / frame.scale
    }
}

pub struct Bvh {
    pub frame: TreeFrame,
    pub root: BvhNode,
}

#[derive(Clone, Copy)]
struct BoxedTriangle {
    corners: [Vec3; 2],
    number: u32,
    area: f32,
}

impl BoxedTriangle {
    fn of(corners: [DVec3; 3], frame: &TreeFrame, number: u32) -> Self {
        let [a, b, c] = corners.map(|corner| frame.place(corner));
        let [low, high] = [a.min(b).min(c), a.max(b).max(c)];
        Self {
            corners: [low - low.abs() * MARGIN, high + high.abs() * MARGIN].map(|at| at.as_vec3()),
            number,
            area: ((b - a).cross(c - a).length() / 2.0) as f32,
        }
    }

    fn bounds(&self) -> NodeBounds {
        NodeBounds([self.corners[0].into(), self.corners[1].into()])
    }
}

/// Triangles that will share a place in a node.
struct Group<'a> {
    items: &'a mut [BoxedTriangle],
    bounds: NodeBounds,
}

impl Bvh {
    /// The tree of these triangles of the scene.
    pub fn build(scene: &Scene, triangles: Vec<u32>) -> Self {
        Self::around(
            scene,
            triangles,
            |triangle| scene.wide_corners(triangle as usize),
            |item| item,
        )
    }

    /// The tree of the scene's spheres. Each stands in it as a triangle that spans its box.
    pub fn of_spheres(scene: &Scene) -> Self {
        let span = |number: u32| {
            let sphere = scene.analytic[number as usize].as_sphere();
            let (centre, radius) =
                sphere.map_or((DVec3::ZERO, 0.0), |sphere| (sphere.centre, sphere.radius));
            [
                (centre - radius).map(f64::next_down),
                centre,
                (centre + radius).map(f64::next_up),
            ]
        };
        // With so much area, no node tries an oriented box, which only triangles can have.
        let solid = |item| BoxedTriangle {
            area: f32::INFINITY,
            ..item
        };
        Self::around(scene, (0..scene.sphere_count()).collect(), span, solid)
    }

    fn around(
        scene: &Scene,
        triangles: Vec<u32>,
        corners_of: impl Fn(u32) -> [DVec3; 3] + Sync,
        amend: impl Fn(BoxedTriangle) -> BoxedTriangle + Sync,
    ) -> Self {
        let nothing = || [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let join = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let corners = triangles
            .par_iter()
            .flat_map_iter(|&triangle| corners_of(triangle));
        let frame = TreeFrame::around(match triangles.is_empty() {
            true => [DVec3::ZERO, DVec3::ONE],
            false => corners.map(|at| [at; 2]).reduce(nothing, join),
        });
        let boxed = |triangle| amend(BoxedTriangle::of(corners_of(triangle), &frame, triangle));
        let mut items: Vec<_> = triangles.into_par_iter().map(boxed).collect();
        let root = Group::of(&mut items).grow(scene, &frame, 0).0;
        Self { frame, root }
    }
}

/// What the triangles below a node add up to.
#[derive(Clone, Copy, Default)]
struct Contents {
    area: f64,
    half_area_of_boxes: f64,
}

impl<'a> Group<'a> {
    fn of(items: &'a mut [BoxedTriangle]) -> Self {
        let boxes = items.iter().map(BoxedTriangle::bounds);
        let bounds = boxes.fold(NodeBounds::EMPTY, NodeBounds::join);
        Self { items, bounds }
    }

    fn grow(self, scene: &Scene, frame: &TreeFrame, depth: usize) -> (BvhNode, Contents) {
        stop_point();
        let Self { items, bounds } = self;
        let count = items.len();
        let mut groups = Group { items, bounds }.into_places(depth < MAX_AREA_SPLIT_DEPTH);
        groups.sort_by_key(|group| group.items.len() == 1);

        let mut sides = [[[0.0; WIDTH]; 2]; 3];
        let used = (1 << groups.len()) - 1;
        let mut triangles = [0; WIDTH];
        let mut contents = Contents::default();
        for (place, group) in groups.iter().enumerate() {
            for (axis, [low, high]) in sides.iter_mut().enumerate() {
                [low[place], high[place]] = group.bounds.0.map(|corner| corner[axis]);
            }
            if let [triangle] = *group.items {
                triangles[place] = triangle.number;
                contents.area += f64::from(triangle.area);
                contents.half_area_of_boxes += group.bounds.half_area();
            }
        }
        groups.retain(|group| group.items.len() > 1);
        let grow = |group: Group| group.grow(scene, frame, depth + 1);
        let (children, below): (Vec<_>, Vec<_>) = match count < PARALLEL_TRIANGLES {
            true => groups.into_iter().map(grow).unzip(),
            false => groups.into_par_iter().map(grow).unzip(),
        };
        for child in below {
            contents.area += child.area;
            contents.half_area_of_boxes += child.half_area_of_boxes;
        }

        let upright = bounds.half_area();
        let gains = contents.half_area_of_boxes > (CROWDED * upright).max(HOLLOW * contents.area);
        let corners = |item: &BoxedTriangle| scene.wide_corners(item.number as usize);
        let fit =
            || OrientedBox::around(items.iter().flat_map(corners), corners(&items[count / 2]));
        let is_tight =
            |fitted: &OrientedBox| half_area(fitted.extent() * frame.scale) < upright / 2.0;
        let node = BvhNode {
            sides,
            triangles,
            children: children.into(),
            oriented: gains.then(fit).filter(is_tight).map(Box::new),
            used,
        };
        (node, contents)
    }

    /// Parts the group with the largest box, or else the most triangles, until a node is full.
    fn into_places(self, by_area: bool) -> Vec<Self> {
        let mut groups = Vec::with_capacity(WIDTH);
        groups.push(self);
        while groups.len() < WIDTH {
            // A few triangles fill one node better than two, unless all of them fit in this one.
            let free = WIDTH - groups.len();
            let may_part = |count: usize| count > WIDTH || (2..=free + 1).contains(&count);
            let size = |group: &Self| match by_area {
                true => group.bounds.half_area(),
                false => group.items.len() as f64,
            };
            let largest = (0..groups.len())
                .filter(|&place| may_part(groups[place].items.len()))
                .max_by(|&a, &b| size(&groups[a]).total_cmp(&size(&groups[b])));
            let Some(group) = largest.map(|place| groups.swap_remove(place)) else {
                break;
            };
            match group.items.len() {
                ..=WIDTH => groups.extend(group.items.chunks_mut(1).map(Self::of)),
                _ => groups.extend(group.split(by_area)),
            }
        }
        groups.retain(|group| !group.items.is_empty());
        groups
    }

    /// Cuts across the longest axis of the centres: where the surface area heuristic says, or in half.
    fn split(self, by_area: bool) -> [Self; 2] {
        let items = self.items;
        let centres = items.iter().map(BoxedTriangle::bounds);
        let centres = centres.map(|NodeBounds([low, high])| NodeBounds([low + high; 2]));
        let [low, high] = centres.fold(NodeBounds::EMPTY, NodeBounds::join).0;
        let axis = (high - low).max_position();
        let centre = |item: &BoxedTriangle| item.corners[0][axis] + item.corners[1][axis];
        let (start, density) = (low[axis], BINS as f32 / (high - low)[axis]);
        let bin =
            |item: &BoxedTriangle| (((centre(item) - start) * density) as u8).min(BINS as u8 - 1);

        let mut below = [(NodeBounds::EMPTY, 0); BINS];
        for item in items.iter() {
            let (bounds, count) = &mut below[usize::from(bin(item))];
            *bounds = bounds.join(item.bounds());
            *count += 1;
        }
        let add = |a: (NodeBounds, usize), b: (NodeBounds, usize)| (a.0.join(b.0), a.1 + b.1);
        let mut above = below;
        for step in 1..BINS {
            below[step] = add(below[step], below[step - 1]);
            above[BINS - 1 - step] = add(above[BINS - 1 - step], above[BINS - step]);
        }
        // A node costs a ray the same however full it is.
        let cost = |(bounds, count): (NodeBounds, usize)| {
            bounds.half_area() * count.div_ceil(WIDTH) as f64
        };
        let best = (1..BINS)
            .filter(|&cut| by_area && below[cut - 1].1 > 0 && above[cut].1 > 0)
            .map(|cut| (cost(below[cut - 1]) + cost(above[cut]), cut))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, cut)) = best else {
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| centre(a).total_cmp(&centre(b)));
            return <[_; 2]>::from(items.split_at_mut(middle)).map(Self::of);
        };
        // A branch here would be guessed wrongly half of the time.
        let mut middle = 0;
        for place in 0..items.len() {
            let is_below = usize::from(bin(&items[place])) < cut;
            items.swap(place, middle);
            middle += usize::from(is_below);
        }
        let (left, right) = items.split_at_mut(middle);
        [(left, below[cut - 1].0), (right, above[cut].0)]
            .map(|(items, bounds)| Self { items, bounds })
    }
}
