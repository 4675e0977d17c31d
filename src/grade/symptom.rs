//! All that is known of one faulty answer.

use super::counts::Miscount;
use super::spheres::Slips;
use crate::base::words::Cull;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::InstancedMeshes;
use crate::geometry::shapes::estimate::{Crossing, TriangleValues};
use crate::judge::clues::{Clue, Clues};
use crate::judge::truth::TrueHit;
use crate::judge::verdict::Detail;
use crate::tracer::interface::Settings;
use crate::tracer::pass::JudgedChunk;

/// Two values that agree this closely, as a share of either, are taken to be the same.
const ALIKE: f64 = 1e-3;

pub struct Symptom {
    /// The ray's place in its chunk.
    pub index: usize,
    pub ray: Ray,
    pub hit: Hit,
    pub true_hit: Option<TrueHit>,
    /// Where the ray's line meets the plane of the reported triangle.
    pub met: Option<Crossing>,
    /// Whether the true hit was passed over, for a miss or for a sound hit farther on.
    pub is_lost: bool,
    /// Whether the ray would hit something before its t_min.
    pub skips_a_hit: bool,
    /// The length of the direction in the space of the reported triangle's instance, or else NaN.
    pub speed_in_instance: f64,
    pub is_shadow: bool,
    pub culls: bool,
    pub count: Miscount,
    pub slips: Slips,
    /// Of the reported primitive and its normal, or else NaN.
    pub radius: f64,
    pub normal_length: f64,
    clues: Clues,
}

impl Symptom {
    pub fn of(judged: &JudgedChunk, index: usize, settings: &Settings) -> Self {
        let truth = &judged.chunk.truth;
        let ray = judged.chunk.rays[index];
        let hit = judged.hits[index];
        let true_hit = judged.chunk.true_hits[index];
        let judgement = judged.judgements[index];
        // A distance alone is held against the triangle that it should be on.
        let meant = true_hit
            .filter(|_| hit.is_distance_alone())
            .map(|hit| hit.primitive);
        let named = hit
            .primitive()
            .filter(|_| judged.detail != Detail::Boolean)
            .or(meant);
        let of_ray = true_hit.map(|true_hit| Clues::of_ray(truth, &(&ray).into(), &true_hit));
        let in_instance = |(meshes, number): (&InstancedMeshes, u32)| {
            let instance = meshes.instances()[meshes.locate(number)?.0 as usize];
            Some(
                instance
                    .transform()
                    .inverse()
                    .transform_vector3(ray.direction.into())
                    .length(),
            )
        };
        let speed_in_instance = truth
            .scene()
            .instanced
            .as_ref()
            .zip(named)
            .and_then(in_instance);
        Self {
            index,
            ray,
            hit,
            true_hit,
            met: named.and_then(|number| truth.unbounded(&ray, number, hit.t.into())),
            is_lost: judgement.is_lost_by_fault(),
            skips_a_hit: truth
                .closest(&ray.within(0.0, ray.t_min), Cull::None)
                .is_some(),
            speed_in_instance: speed_in_instance.unwrap_or(f64::NAN),
            count: Miscount::of(judged, index),
            slips: Slips::of(
                truth.scene(),
                &ray,
                &hit,
                named.or(true_hit.map(|hit| hit.primitive)),
            ),
            radius: named.map_or(f64::NAN, |number| {
                truth.scene().primitive(number).inner_radius()
            }),
            normal_length: hit
                .normal()
                .map_or(f64::NAN, |normal| normal.length().into()),
            is_shadow: settings.query.reducer().takes_any_hit,
            culls: settings.cull == Cull::Back,
            clues: judgement
                .clues
                .iter()
                .chain(of_ray.unwrap_or_default().iter())
                .collect(),
        }
    }

    pub fn has(&self, clue: Clue) -> bool {
        self.clues.has(clue)
    }

    pub fn is_lost_with(&self, clue: Clue) -> bool {
        self.is_lost && self.has(clue)
    }

    pub fn is_lost_at_rim(&self) -> bool {
        self.is_lost_with(Clue::SharedEdge) || self.is_lost_with(Clue::Vertex)
    }

    /// The true hit's t, or NaN, which no comparison holds for. So it is with the next two.
    pub fn true_t(&self) -> f64 {
        self.true_hit.map_or(f64::NAN, |hit| hit.at.t)
    }

    /// The values of the ray on the reported triangle.
    pub fn met_values(&self) -> TriangleValues {
        let [det, u, v] = [f64::NAN; 3];
        self.met
            .and_then(|at| at.triangle)
            .unwrap_or(TriangleValues { det, u, v })
    }

    pub fn met_t(&self) -> f64 {
        self.met.map_or(f64::NAN, |at| at.t)
    }

    pub fn speed(&self) -> f64 {
        self.ray.direction.as_dvec3().length()
    }

    /// Whether a hit was reported at about this `t`.
    pub fn reports_t(&self, t: f64) -> bool {
        self.hit.found() && (f64::from(self.hit.t) - t).abs() <= ALIKE * t.abs()
    }

    pub fn reports_weights(&self, [u, v]: [f64; 2]) -> bool {
        let error = (f64::from(self.hit.u) - u).abs() + (f64::from(self.hit.v) - v).abs();
        self.has(Clue::Barycentrics) && error <= ALIKE
    }
}
