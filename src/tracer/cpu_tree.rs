//! A plain tree of boxes on the CPU, so that any machine can show where a tree takes over.
//!
//! It halves the triangles along their longest axis, and runs the course's test with no epsilon at
//! its leaves. A renderer's tree is several times faster. Its own box test is in f64 and loses nothing,
//! unless the settings name another.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::boxes::{BoxRay, BoxTestName};
use super::cpu::Twin;
use super::diagnosis::Diagnosis;
use super::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_only_triangles, not_prepared,
};
use super::kernels::Lesson;
use super::reducer::Reduction;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::{Cause, Cull};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::tested::TestValues;

pub const CPU_TREE: &str = "cpu-tree";
const LEAF_TRIANGLES: usize = 4;
/// The box test is in f64, and this share of a distance covers its rounding.
const SLACK: f64 = 1e-12;

#[derive(Default)]
pub struct CpuTree {
    /// Each node is followed by its two subtrees.
    nodes: Vec<BoxNode>,
    /// In the order of the leaves, each with its number in the scene.
    triangles: Vec<(u32, [Vec3; 3])>,
}

struct BoxNode {
    corners: [Vec3; 2],
    /// Empty unless it is a leaf.
    triangles: Range<usize>,
    /// The first node after its subtrees.
    next: usize,
}

fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[low, high], point| {
        [low.min(point), high.max(point)]
    })
}

impl BoxNode {
    /// `inverse` holds the reciprocals of the ray's direction.
    fn is_on(&self, ray: &Ray, inverse: DVec3) -> bool {
        let [low, high] = self
            .corners
            .map(|corner| (corner.as_dvec3() - ray.origin.as_dvec3()) * inverse);
        let [mut entry, mut exit] = [ray.t_min, ray.t_max].map(f64::from);
        for axis in 0..3 {
            let [near, far] = match inverse[axis] < 0.0 {
                true => [high[axis], low[axis]],
                false => [low[axis], high[axis]],
            };
            // A ray in a side of the box gives NaN, which `max` and `min` pass over.
            entry = entry.max(near);
            exit = exit.min(far);
        }
        entry <= exit + exit.abs() * SLACK
    }
}

impl CpuTree {
    fn build(&mut self, range: Range<usize>) {
        let triangles = &mut self.triangles[range.clone()];
        let corners = bounds(triangles.iter().flat_map(|triangle| triangle.1));
        let is_leaf = range.len() <= LEAF_TRIANGLES;
        let place = self.nodes.len();
        self.nodes.push(BoxNode {
            corners,
            triangles: if is_leaf { range.clone() } else { 0..0 },
            next: 0,
        });
        if !is_leaf {
            let axis = (corners[1] - corners[0]).max_position();
            let along = |[a, b, c]: [Vec3; 3]| a[axis] + b[axis] + c[axis];
            let half = range.len() / 2;
            triangles.select_nth_unstable_by(half, |a, b| along(a.1).total_cmp(&along(b.1)));
            self.build(range.start..range.start + half);
            self.build(range.start + half..range.end);
        }
        self.nodes[place].next = self.nodes.len();
    }

    fn search_in_f64(&self, ray: &Ray, settings: &Settings) -> Hit {
        let inverse = ray.direction.as_dvec3().recip();
        self.search(ray, settings, |node, ray| node.is_on(ray, inverse))
    }

    fn search_with(&self, test: BoxTestName, ray: &Ray, settings: &Settings) -> Hit {
        let box_ray = BoxRay::new(test, ray);
        // Without the newer instructions, each fma would be a call.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                self.search(
                    ray,
                    settings,
                    #[inline(always)]
                    |node, ray| box_ray.meets_before(node.corners, ray.t_max),
                )
            },
        )
    }

    /// The boxes from the root down to the triangle at this place among the leaves.
    fn boxes_above(&self, place: usize) -> impl Iterator<Item = [Vec3; 2]> {
        let below = move |(node, range): &(usize, Range<usize>)| {
            let middle = range.start + range.len() / 2;
            (range.len() > LEAF_TRIANGLES).then(|| match place < middle {
                true => (node + 1, range.start..middle),
                false => (self.nodes[node + 1].next, middle..range.end),
            })
        };
        let path = std::iter::successors(Some((0, 0..self.triangles.len())), below);
        path.map(|(node, _)| self.nodes[node].corners)
    }

    /// `meets` is given the ray with the interval in which a hit still matters.
    #[inline(always)]
    fn search(
        &self,
        ray: &Ray,
        settings: &Settings,
        meets: impl Fn(&BoxNode, &Ray) -> bool,
    ) -> Hit {
        let culls = settings.cull == Cull::Back;
        let mut found = Reduction::begin(ray, settings.query);
        let mut place = 0;
        while let Some(node) = self.nodes.get(place)
            && !found.is_done()
        {
            if !meets(node, &found.ray) {
                place = node.next;
                continue;
            }
            place += 1;
            for &(number, corners) in &self.triangles[node.triangles.clone()] {
                let mut x = TestValues::default();
                if Lesson::prepare(corners)
                    .test(&0.0, &found.ray, culls, &mut x)
                    .is_ok()
                {
                    found.keep(number, x);
                }
            }
        }
        found.answer
    }
}

impl Tracer for CpuTree {
    fn name(&self) -> String {
        CPU_TREE.into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.nodes.clear();
        check_only_triangles(scene, CPU_TREE)?;
        let numbered = (0..scene.triangles.len()).map(|at| (at as u32, scene.corners(at)));
        self.triangles = numbered.collect();
        self.build(0..self.triangles.len());
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        check_one_hit_each(rays, hits)?;
        if self.nodes.is_empty() {
            return Err(not_prepared());
        }
        let box_test = settings.box_test.twin()?;
        Ok(Timing::of(|| {
            let pairs = hits.par_iter_mut().zip(rays);
            match box_test {
                None => pairs.for_each(|(hit, ray)| *hit = self.search_in_f64(ray, settings)),
                Some(test) => {
                    pairs.for_each(|(hit, ray)| *hit = self.search_with(test, ray, settings));
                }
            }
        }))
    }

    /// It names only the cause `box`, where a box on the way to the triangle rejects the ray.
    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let unnamed = Diagnosis::rejected(Cause::Unnamed);
        let Some(test) = settings.box_test.twin()? else {
            return Ok(vec![unnamed; pairs.len()]);
        };
        let mut places = vec![0; self.triangles.len()];
        for (place, &(number, _)) in self.triangles.iter().enumerate() {
            places[number as usize] = place;
        }
        let diagnose = |(ray, number): &(Ray, u32)| {
            let place = places.get(*number as usize);
            let place = place.ok_or_else(|| invalid!("the tree has no triangle {number}"))?;
            let rejecting = self
                .boxes_above(*place)
                .find(|&node| !test.meets(ray, node));
            Ok(rejecting.map_or(unnamed, |node| Diagnosis {
                spans: Some(test.spans(ray, node)),
                node: Some(node),
                ..Diagnosis::rejected(Cause::Box)
            }))
        };
        pairs.par_iter().map(diagnose).collect()
    }
}
