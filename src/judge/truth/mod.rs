//! Ground truth: the exact closest hit for the very f32 values that a tracer receives.
//!
//! Everything is estimated in f64 with an error bound. Where the bound cannot settle a sign or an
//! order, exact arithmetic does. No intersection code is shared with any tracer.

mod bvh;
mod copies;
mod oriented;
mod passages;
mod surface_point;
mod walk;

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rayon::prelude::*;

use self::bvh::Bvh;
use self::copies::{DistinctTriangles, distinct_triangles, plainly_coplanar};
pub use self::passages::{Passage, right_counts};
pub use self::surface_point::{OnwardRay, SurfacePoint};
use self::walk::Walk;
use crate::base::words::Cull;
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::{InstancedMeshes, Scene};
use crate::geometry::shapes::estimate::{Bounded, Crossing, Estimate};
use crate::geometry::shapes::seen::RayFrame;
use crate::geometry::shapes::{Shape, exactly};

/// Where a ray truly meets a primitive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrueHit {
    pub primitive: u32,
    pub at: Crossing,
}

impl TrueHit {
    pub fn rounded(&self) -> Hit {
        let (u, v) = self
            .at
            .triangle
            .map_or((0.0, 0.0), |values| (values.u, values.v));
        Hit::new(self.primitive, self.at.t as f32, u as f32, v as f32)
    }
}

/// The exact answers for one scene. Cloning shares them.
#[derive(Clone)]
pub struct Truth {
    scene: Scene,
    bvh: Arc<Bvh>,
    spheres: Option<Arc<Bvh>>,
    /// The triangles that no ray truly hits, but that a tracer may.
    without_area: Arc<Bvh>,
    /// How many equal triangles one in the tree stands for, besides itself.
    copies: Arc<HashMap<u32, usize>>,
    /// Worked out when it is first needed.
    has_inside: Arc<OnceLock<bool>>,
    /// Whether the budget is that of a tracer which moves rays into the space of each instance.
    allows_transforms: bool,
}

impl Truth {
    /// Builds the tree that spares the truth, but never a tracer, most of the triangles.
    pub fn new(scene: &Scene) -> Self {
        let DistinctTriangles {
            kept,
            without_area,
            copies,
        } = distinct_triangles(scene);
        Self {
            scene: scene.clone(),
            bvh: Bvh::build(scene, kept).into(),
            spheres: (scene.sphere_count() > 0).then(|| Bvh::of_spheres(scene).into()),
            without_area: Bvh::build(scene, without_area).into(),
            copies: copies.into(),
            has_inside: Arc::default(),
            allows_transforms: false,
        }
    }

    /// The same truth, with a budget that allows for the rounding of the instances' transforms.
    pub(crate) fn allowing_transforms(&self) -> Self {
        Self {
            allows_transforms: true,
            ..self.clone()
        }
    }

    /// The instances whose transforms the budget allows for. A tracer in f64 needs no such allowance.
    #[inline]
    pub(crate) fn transforms(&self) -> Option<&InstancedMeshes> {
        let is_allowed = self.allows_transforms && self.scene.unrounded.is_none();
        self.scene.instanced.as_ref().filter(|_| is_allowed)
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Whether every surface is closed, so that the parity of a count says if a point is inside.
    pub(crate) fn has_inside(&self) -> bool {
        let is_closed = || {
            self.scene.analytic.iter().all(|shape| shape.is_curved())
                && (self.scene.triangles.is_empty() || self.scene.topology().closed)
        };
        // A thread that waited for this in `get_or_init` could be one that its parallel sort needs.
        let known = self.has_inside.get().copied().unwrap_or_else(is_closed);
        *self.has_inside.get_or_init(|| known)
    }

    /// The closest hit of each ray, on all cores.
    pub(crate) fn trace(&self, rays: &[Ray], cull: Cull) -> Vec<Option<TrueHit>> {
        rays.par_iter()
            .with_min_len(256)
            .map(|ray| self.closest(ray, cull))
            .collect()
    }

    /// Every hit that is strictly before the ray's hit on `goal`, if it has one, in no order.
    pub(crate) fn hits_before(
        &self,
        ray: WideRay,
        goal: Option<u32>,
        cull: Cull,
    ) -> impl Iterator<Item = TrueHit> {
        let end = goal.and_then(|goal| self.meet(&ray, goal, cull));
        self.near(ray, |_| 0.0)
            .filter(move |&primitive| Some(primitive) != goal)
            .filter_map(move |primitive| self.meet(&ray, primitive, cull))
            .filter(move |hit| end.is_none_or(|end| self.order(&ray, hit, &end).is_lt()))
    }

    /// In an exact tie, the primitive with the highest number.
    pub(crate) fn closest(&self, ray: impl Into<WideRay>, cull: Cull) -> Option<TrueHit> {
        self.closest_of(&ray.into(), cull)
    }

    fn closest_of(&self, ray: &WideRay, cull: Cull) -> Option<TrueHit> {
        let mut best = None;
        let first = self.scene.first_triangle();
        if first > 0 {
            for plane in self.scene.sphere_count()..first {
                self.improve(ray, plane, cull, &mut best);
            }
            self.spheres
                .iter()
                .for_each(|tree| self.search(tree, 0, ray, cull, &mut best));
        }
        self.search(&self.bvh, first, ray, cull, &mut best);
        best
    }

    /// For a tree whose primitives are numbered from `first` on.
    #[inline(always)]
    fn search(
        &self,
        tree: &Bvh,
        first: u32,
        ray: &WideRay,
        cull: Cull,
        best: &mut Option<TrueHit>,
    ) {
        let mut walk = Walk::new(tree, *ray, |_| 0.0);
        while let Some(number) = walk.next() {
            if let Some(at) = self.improve(ray, first + number, cull, best) {
                walk.end_at(at.t + at.t_error);
            }
        }
    }

    /// Where the ray meets this primitive, if that is now the `best` hit.
    #[inline(always)]
    fn improve(
        &self,
        ray: &WideRay,
        primitive: u32,
        cull: Cull,
        best: &mut Option<TrueHit>,
    ) -> Option<Crossing> {
        let wins = |hit: &TrueHit| {
            best.as_ref().is_none_or(|best| {
                self.order(ray, hit, best)
                    .then(best.primitive.cmp(&primitive))
                    .is_lt()
            })
        };
        let hit = self.meet(ray, primitive, cull).filter(wins)?;
        Some(best.insert(hit).at)
    }

    /// Every primitive that may be near the ray. `radius` says how near, given the largest
    /// coordinate involved. Of equal triangles it gives one, and it skips those without area.
    pub(crate) fn near(
        &self,
        ray: WideRay,
        radius: impl Fn(f64) -> f64,
    ) -> impl Iterator<Item = u32> {
        let first = self.scene.first_triangle();
        let spheres = self
            .spheres
            .iter()
            .flat_map(|tree| Walk::new(tree, ray, &radius));
        let analytic = Vec::from_iter(spheres.chain(self.scene.sphere_count()..first));
        analytic
            .into_iter()
            .chain(Walk::new(&self.bvh, ray, radius).map(move |triangle| first + triangle))
    }

    /// The triangles that [`Self::near`] skips for having no area.
    pub(crate) fn near_without_area(
        &self,
        ray: WideRay,
        radius: impl Fn(f64) -> f64,
    ) -> impl Iterator<Item = u32> {
        let first = self.scene.first_triangle();
        Walk::new(&self.without_area, ray, radius).map(move |triangle| first + triangle)
    }

    /// Those of [`Self::near`] that truly are within `radius`. Only their order depends on the tree.
    pub(crate) fn within(&self, ray: WideRay, radius: f64) -> impl Iterator<Item = u32> {
        let frame = RayFrame::of(&ray);
        self.near(ray, move |_| radius).filter(move |&number| {
            let seen = self.scene.primitive(number).seen(&frame);
            seen.is_within(frame.depths, radius)
        })
    }

    /// Whether the ray hits this primitive, even if another is nearer.
    pub(crate) fn is_hit(&self, ray: impl Into<WideRay>, primitive: u32, cull: Cull) -> bool {
        self.meet(&ray.into(), primitive, cull).is_some()
    }

    /// Whether the ray's interval begins beyond the place where its line first meets a sphere, a
    /// plane, or the plane of a triangle.
    pub(crate) fn starts_beyond(&self, ray: &Ray, primitive: u32) -> bool {
        let ray = WideRay::from(ray);
        let primitive = self.scene.primitive(primitive);
        match primitive.plane_distance(&ray) {
            Some(Bounded(t, error)) if (t - ray.t_min).abs() > error => t < ray.t_min,
            _ => primitive
                .crossings(&(&ray).into())
                .first()
                .is_some_and(|first| first.distance.compare(&ray.t_min.into()).is_lt()),
        }
    }

    /// The hit on `other`, if it is exactly as far away as `closest`.
    pub(crate) fn tie(
        &self,
        ray: impl Into<WideRay>,
        closest: &TrueHit,
        other: u32,
        cull: Cull,
    ) -> Option<TrueHit> {
        let ray = ray.into();
        self.meet(&ray, other, cull)
            .filter(|hit| self.order(&ray, hit, closest).is_eq())
    }

    /// Where the ray's line meets a triangle's plane, a plane, or a sphere (the root nearest to
    /// `near`), whatever the edges and the interval.
    pub(crate) fn unbounded(
        &self,
        ray: impl Into<WideRay>,
        primitive: u32,
        near: f64,
    ) -> Option<Crossing> {
        let ray = ray.into();
        self.scene
            .primitive(primitive)
            .unbounded(&ray)
            .or_else(|| self.exactly_unbounded(ray, primitive, near))
    }

    /// The same with every value correctly rounded, for printing.
    pub(crate) fn exactly_unbounded(
        &self,
        ray: impl Into<WideRay>,
        primitive: u32,
        near: f64,
    ) -> Option<Crossing> {
        let crossings = self
            .scene
            .primitive(primitive)
            .crossings(&(&ray.into()).into());
        let rounded = crossings.iter().map(|crossing| crossing.rounded());
        rounded.min_by(|a, b| (a.t - near).abs().total_cmp(&(b.t - near).abs()))
    }

    /// The distance, in units of t, from the ray's origin to the far end of what defines the
    /// primitive. Rounding errors in t are proportional to it.
    pub(crate) fn reach(&self, ray: impl Into<WideRay>, primitive: u32) -> f64 {
        let ray = ray.into();
        self.scene
            .primitive(primitive)
            .reach(ray.origin, DVec3::length)
            / ray.direction.length()
    }

    #[inline(always)]
    pub(crate) fn meet(&self, ray: &WideRay, number: u32, cull: Cull) -> Option<TrueHit> {
        // A triangle's code is inlined, since the truth spends most of its time there.
        let at = match self.scene.wide_triangle(number) {
            Some(corners) => first_crossing(ray, &corners, cull),
            None => first_crossing(ray, &*self.scene.primitive(number), cull),
        }?;
        Some(TrueHit {
            primitive: number,
            at,
        })
    }

    fn order(&self, ray: &WideRay, a: &TrueHit, b: &TrueHit) -> Ordering {
        if (a.at.t - b.at.t).abs() > a.at.t_error + b.at.t_error {
            return a.at.t.total_cmp(&b.at.t);
        }
        if let [Some(one), Some(other)] = [a, b].map(|hit| self.scene.wide_triangle(hit.primitive))
            && plainly_coplanar(one, other)
        {
            return Ordering::Equal;
        }
        let exact =
            |hit: &TrueHit| exactly::meet(ray, &*self.scene.primitive(hit.primitive), Cull::None);
        exact(a)
            .zip(exact(b))
            .map_or(Ordering::Equal, |(a, b)| a.distance.compare(&b.distance))
    }
}

#[inline(always)]
fn first_crossing(ray: &WideRay, shape: &(impl Shape + ?Sized), cull: Cull) -> Option<Crossing> {
    let estimate = match shape.estimate(ray, 0.0, cull) {
        Estimate::Unsure => shape.estimate_from_surface(ray, cull),
        sure => sure,
    };
    match estimate {
        Estimate::Miss => None,
        Estimate::Hit(crossing) => Some(crossing),
        Estimate::Unsure => Some(exactly::meet(ray, shape, cull)?.rounded()),
    }
}

#[cfg(test)]
mod tests;
