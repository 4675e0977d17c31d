//! One ray at one triangle, which a tracer has either found or lost.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{MOST_SHOTS, spread};
use crate::base::Result;
use crate::base::words::{Cull, Verdict};
use crate::geometry::ray::{Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::estimate::TriangleValues;
use crate::judge::judgement::Judgement;
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::truth::{TrueHit, Truth};
use crate::judge::verdict::Detail;
use crate::tracer::boxes::box_around;
use crate::tracer::pass::JudgedChunk;

/// A ray is well inside a box if it would still meet it with this share cut from each side. That
/// covers boxes that are held in 8 or 16 bits.
const BOX_MARGIN: f64 = 1.0 / 32.0;

#[derive(Clone)]
pub struct Shot {
    pub truth: Arc<Truth>,
    /// The ray's place in its chunk.
    pub index: usize,
    pub judgement: Judgement,
    pub ray: Ray,
    pub primitive: u32,
    pub t: f64,
    pub values: TriangleValues,
    /// The other triangles that are within rounding of the hit.
    pub neighbours: Vec<u32>,
}

impl Shot {
    fn new(truth: &Arc<Truth>, judged: &JudgedChunk, index: usize, hit: TrueHit) -> Option<Self> {
        let ray = judged.chunk.rays[index];
        let wide = WideRay::from(&ray);
        let budget = BUDGET_ULPS * truth.ulp(&wide, hit.primitive);
        let step = budget / wide.direction.length();
        let at_hit = WideRay {
            t_min: hit.at.t - step,
            t_max: hit.at.t + step,
            ..wide
        };
        let is_other =
            |&other: &u32| other != hit.primitive && other >= truth.scene().first_triangle();
        Some(Self {
            values: hit.at.triangle?,
            neighbours: truth.within(at_hit, budget).filter(is_other).collect(),
            truth: truth.clone(),
            index,
            judgement: judged.judgements[index],
            ray,
            primitive: hit.primitive,
            t: hit.at.t,
        })
    }

    /// The true hit of one of these rays, if it was lost by a fault. `truth` is that of `judged`.
    pub fn lost(truth: &Arc<Truth>, judged: &JudgedChunk, index: usize) -> Option<Self> {
        let hit = judged.chunk.true_hits[index]
            .filter(|_| judged.judgements[index].is_lost_by_fault())
            // A count does not say which hit it lacks.
            .filter(|_| !judged.chunk.query.reducer().counts)?;
        Self::new(truth, judged, index, hit)
    }

    /// The sound hits that were reported, or a sample of many. They need not be the closest.
    pub fn all_found(truth: &Arc<Truth>, judged: &JudgedChunk) -> Vec<Self> {
        let found = |&index: &usize| {
            let (ray, judgement) = (judged.chunk.ray(index), judged.judgements[index]);
            let is_right = matches!(judgement.verdict, Verdict::Agree | Verdict::Neighbour);
            let named = judged.hits[index]
                .primitive()
                .filter(|_| judged.detail != Detail::Boolean);
            let hit = match named {
                Some(primitive) if is_right || judgement.is_lost_by_fault() => {
                    truth.meet(&ray, primitive, judged.chunk.cull)
                }
                // With no primitive named, a shadow ray may have been blocked by any that it crosses.
                None if is_right => judged.chunk.true_hits[index].filter(|_| {
                    judged.chunk.query.reducer().gives_closest || truth.count(ray, Cull::None) == 1
                }),
                _ => None,
            };
            Self::new(truth, judged, index, hit?)
        };
        let hits =
            Vec::from_iter((0..judged.hits.len()).filter(|&index| judged.hits[index].found()));
        spread(&hits, MOST_SHOTS).filter_map(found).collect()
    }

    /// The same hit on the mesh of its instance alone, with the ray moved into that mesh's space.
    pub fn in_own_space(&self) -> Result<Self> {
        let meshes = self.truth.scene().instanced();
        let (number, primitive) = meshes.locate(self.primitive).unwrap_or_default();
        let instance = meshes.instances()[number as usize];
        let mesh = Scene::from_triangles(meshes.positions(), &meshes.faces()[instance.faces()])?;
        let back = instance.transform().inverse();
        let Ray {
            origin,
            direction,
            t_min,
            t_max,
        } = self.ray;
        let ray = Ray::rounding(
            back.transform_point3(origin.into()),
            back.transform_vector3(direction.into()),
        );
        let mut values = self.values;
        if instance.is_mirrored() {
            std::mem::swap(&mut values.u, &mut values.v);
        }
        let neighbours = self
            .neighbours
            .iter()
            .filter_map(|&other| meshes.locate(other));
        Ok(Self {
            truth: Arc::new(Truth::new(&mesh)),
            ray: ray.within(t_min, t_max),
            neighbours: neighbours
                .filter_map(|(its, face)| (its == number).then_some(face))
                .collect(),
            primitive,
            values,
            ..*self
        })
    }

    /// Whether the ray passes within rounding of an edge or a vertex that its triangle shares.
    pub fn is_at_seam(&self) -> bool {
        !self.neighbours.is_empty()
    }

    /// Its own triangle, and then its neighbours.
    pub fn primitives(&self) -> impl Iterator<Item = u32> {
        [self.primitive]
            .into_iter()
            .chain(self.neighbours.iter().copied())
    }

    pub fn corners_of(&self, primitive: u32) -> [Vec3; 3] {
        self.truth.scene().triangle(primitive).unwrap_or_default()
    }

    pub fn box_of(&self, primitive: u32) -> [Vec3; 2] {
        box_around(self.corners_of(primitive))
    }

    /// Whether the ray starts in the scene's box, once that is padded by this `share` of its size.
    pub fn starts_within(&self, share: f64) -> bool {
        let [low, high] = self.truth.scene().bounds;
        let origin = self.ray.origin.as_dvec3();
        origin.distance(origin.clamp(low, high)) <= share * low.distance(high)
    }

    pub fn speed(&self) -> f64 {
        self.ray.direction.as_dvec3().length()
    }

    /// Whether no rounding in a box test could keep the ray from its triangle, or from a neighbour.
    pub fn is_well_inside_boxes(&self) -> bool {
        let ray = WideRay::from(&self.ray);
        self.primitives().all(|primitive| {
            let [low, high] = self.box_of(primitive).map(DVec3::from);
            let budget = BUDGET_ULPS * self.truth.ulp(&ray, primitive);
            let margin = ((high - low) * BOX_MARGIN).max(DVec3::splat(budget));
            let [from, to] =
                [low + margin, high - margin].map(|side| (side - ray.origin) / ray.direction);
            let is_backward = ray.direction.is_negative_mask();
            let entry = DVec3::select(is_backward, to, from);
            let exit = DVec3::select(is_backward, from, to);
            // Rounding keeps the two sides on one axis in their order, however near they are.
            (0..3).all(|one| (1..3).all(|step| entry[one] <= exit[(one + step) % 3]))
        })
    }
}
