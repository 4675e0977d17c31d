//! One ray's way through the tree. docs/proofs.md derives its margins.

use arrayvec::ArrayVec;
use glam::{DVec3, Vec4};

use super::WideRay;
use super::bvh::{Bvh, BvhNode, MARGIN, MAX_DEPTH, RANGE, TreeFrame, WIDTH};
use crate::base::stop::stop_point;
use crate::geometry::shapes::estimate::size;

/// Covers underflow.
const LEAST_PADDING: f64 = 1.0 / (1u128 << 120) as f64;
/// A distance along a smaller component of the direction may be infinite, since its inverse may be.
const LEAST_COMPONENT: f64 = f32::MIN_POSITIVE as f64;
/// An origin farther out than this is moved along its ray, where f32 holds it more finely.
const FAR: f64 = 8.0 * RANGE;
/// Of the origin's size, for the rounding of f64 in that move.
const MOVE_ROUNDING: f64 = 1.0 / (1u64 << 48) as f64;

/// A ray in the tree's frame. Distances along it are in steps of its direction's largest component.
struct Slabs {
    /// On each axis, whether the ray meets the high side of a box first.
    is_backward: [bool; 3],
    /// The origin for the near sides and for the far ones, each moved so that a box seems larger.
    origins: [[Vec4; 3]; 2],
    inverse: [Vec4; 3],
    /// The distance for t is t × speed − moved.
    speed: f64,
    moved: f64,
    interval: [f32; 2],
    /// How near a box may be and still be met, in the scene's own units.
    padding: f64,
}

impl Slabs {
    #[inline(always)]
    fn new(frame: &TreeFrame, ray: &WideRay, padding: f64) -> Self {
        let longest = ray.direction.abs().max_element().max(1e-200);
        let direction = ray.direction * longest.recip();
        let mut origin = frame.place(ray.origin);
        let mut reach = DVec3::splat(padding * frame.scale);
        let mut moved = 0.0;
        if size(origin) > FAR {
            moved = -origin.dot(direction) / direction.length_squared().max(1.0);
            reach += (origin.abs() + (direction * moved).abs()) * MOVE_ROUNDING;
            origin += direction * moved;
        }
        let extent = origin.abs() + reach;
        let slope = direction.abs();
        let drift = slope * 2.0 * (RANGE + size(extent));
        reach += extent * MARGIN
            + LEAST_PADDING
            + DVec3::select(
                slope.cmplt(DVec3::splat(LEAST_COMPONENT)),
                drift,
                DVec3::ZERO,
            );
        let ahead = reach.copysign(ray.direction);
        let lanes = |at: DVec3| {
            [
                Vec4::splat(at.x as f32),
                Vec4::splat(at.y as f32),
                Vec4::splat(at.z as f32),
            ]
        };
        let mut slabs = Self {
            is_backward: [ahead.x < 0.0, ahead.y < 0.0, ahead.z < 0.0],
            origins: [lanes(origin + ahead), lanes(origin - ahead)],
            inverse: lanes(longest / ray.direction),
            speed: longest * frame.scale,
            moved,
            interval: [0.0; 2],
            padding,
        };
        slabs.interval = [
            slabs.distance(ray.t_min, -1.0),
            slabs.distance(ray.t_max, 1.0),
        ];
        slabs
    }

    /// The distance for `t`, rounded towards this sign.
    #[inline(always)]
    fn distance(&self, t: f64, outward: f64) -> f32 {
        let distance = t * self.speed - self.moved;
        (distance + outward * MARGIN * distance.abs()) as f32
    }

    /// A bit for each place whose box the ray may meet, and the distances at which it enters them.
    #[inline(always)]
    fn clip(&self, node: &BvhNode) -> (u32, [f32; WIDTH]) {
        let mut met = 0;
        let mut entries = [0.0; WIDTH];
        for first in [0, 4] {
            let to = |is_far: bool, axis: usize| {
                let sides = &node.sides[axis][usize::from(is_far != self.is_backward[axis])];
                (Vec4::from_slice(&sides[first..]) - self.origins[usize::from(is_far)][axis])
                    * self.inverse[axis]
            };
            let [start, end] = [Vec4::splat(self.interval[0]), Vec4::splat(self.interval[1])];
            // A NaN comes only from a box that the ray misses, so either outcome will do.
            let entry = to(false, 0).max(to(false, 1)).max(to(false, 2).max(start));
            let exit = to(true, 0).min(to(true, 1)).min(to(true, 2).min(end));
            entry.write_to_slice(&mut entries[first..]);
            met |= entry.cmple(exit).bitmask() << first;
        }
        (met & node.used, entries)
    }
}

/// Gives the triangles that may be within `radius` of a ray, roughly nearest first. That is a function
/// of the largest coordinate involved.
pub struct Walk<'a, R> {
    frame: &'a TreeFrame,
    ray: WideRay,
    radius: R,
    slabs: Slabs,
    root: Option<&'a BvhNode>,
    /// Places that are still to be seen, each with where the ray enters it.
    waiting: ArrayVec<(&'a BvhNode, u32, f32), { (WIDTH - 1) * MAX_DEPTH }>,
}

impl<'a, R: Fn(f64) -> f64> Walk<'a, R> {
    #[inline(always)]
    pub fn new(tree: &'a Bvh, ray: WideRay, radius: R) -> Self {
        stop_point();
        Self {
            frame: &tree.frame,
            slabs: Slabs::new(&tree.frame, &ray, radius(0.0)),
            ray,
            radius,
            root: Some(&tree.root),
            waiting: ArrayVec::new(),
        }
    }

    /// From now on, leaves out what lies beyond `t`.
    #[inline(always)]
    pub fn end_at(&mut self, t: f64) {
        self.ray.t_max = t;
        self.slabs.interval[1] = self.slabs.distance(t, 1.0);
    }

    #[cold]
    fn pad(&mut self, padding: f64) {
        self.slabs = Slabs::new(self.frame, &self.ray, padding);
    }

    /// The nearest of the node's places that the ray meets. The others wait.
    #[inline(always)]
    fn open(&mut self, node: &'a BvhNode) -> Option<(&'a BvhNode, u32)> {
        let padding = (self.radius)(node.largest(self.frame).max(size(self.ray.origin)));
        if padding != self.slabs.padding {
            self.pad(padding);
        }
        let (mut met, entries) = self.slabs.clip(node);
        if met == 0
            || node
                .oriented
                .as_ref()
                .is_some_and(|fitted| !fitted.meets(&self.ray, self.slabs.padding))
        {
            return None;
        }
        let mut nearest = met.trailing_zeros();
        met &= met - 1;

        while met != 0 {
            let mut other = met.trailing_zeros();
            met &= met - 1;
            let is_nearer = entries[other as usize % WIDTH] < entries[nearest as usize % WIDTH];
            (nearest, other) =
                std::hint::select_unpredictable(is_nearer, (other, nearest), (nearest, other));
            self.waiting
                .push((node, other, entries[other as usize % WIDTH]));
        }
        Some((node, nearest))
    }
}

impl<R: Fn(f64) -> f64> Iterator for Walk<'_, R> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let mut next = self.root.take();
        loop {
            let (node, place) = match next.and_then(
                #[inline(always)]
                |node| self.open(node),
            ) {
                Some(nearest) => nearest,
                None => loop {
                    let (node, place, entry) = self.waiting.pop()?;
                    if entry <= self.slabs.interval[1] {
                        break (node, place);
                    }
                },
            };
            next = node.children.get(place as usize);
            if next.is_none() {
                return Some(node.triangles[place as usize % WIDTH]);
            }
        }
    }
}
