//! The two measurements that an audit is made of.

use std::sync::Arc;

use glam::DVec3;

use super::answer::Loss;
use crate::base::Result;
use crate::base::exact::has_no_area;
use crate::base::limits::CHUNK_RAYS;
use crate::base::words::{Query, Verdict};
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Primitive, widen};
use crate::judge::tally::Tally;
use crate::judge::truth::{TrueHit, Truth};
use crate::tracer::device::Device;
use crate::tracer::interface::{Settings, Tracer};
use crate::workload::chunks::NumberedChunk;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::{SceneSpec, Workload};

pub struct Auditor<'a> {
    device: &'a mut Device,
    pub workload: &'a Workload,
    pub max_loss: f64,
    scenes: SceneCache,
    prepared: Option<SceneSpec>,
}

/// Rays to predict from, at one scale.
pub struct PredictionRays {
    workload: Workload,
    pub rays: Vec<Ray>,
    /// Each ray that truly hits, with its primitive.
    pairs: Vec<(Ray, u32)>,
    places: Vec<TrueDistance>,
    pub collapsed: u64,
}

/// A true distance, and how far from it rounding can put a hit.
struct TrueDistance {
    t: f64,
    leeway: f64,
}

impl TrueDistance {
    /// A thin triangle or a grazing ray magnifies rounding at any scale and in any kernel. An error
    /// beyond that means that the arithmetic has run out of range, or that the kernel is wrong.
    fn of(truth: &Truth, ray: &Ray, hit: &TrueHit) -> Self {
        /// The tolerance covers this much magnification by itself.
        const COVERED: f64 = 8.0;
        let magnification = match (truth.scene().primitive(hit.primitive), hit.at.triangle) {
            (Primitive::Triangle(corners), Some(values)) => {
                let [a, b, c] = widen(corners);
                let longest = [b - a, c - a, c - b].map(DVec3::length_squared);
                DVec3::from(longest).max_element() * ray.direction.as_dvec3().length()
                    / values.det.abs()
            }
            _ => 1.0,
        };
        Self {
            t: hit.at.t,
            leeway: 1.0 * (magnification / COVERED).max(1.0),
        }
    }

    fn holds(&self, t: f32) -> bool {
        (f64::from(t) - self.t).abs() <= self.leeway
    }
}

impl<'a> Auditor<'a> {
    pub fn new(device: &'a mut Device, workload: &'a Workload, max_loss: f64) -> Result<Self> {
        let mut auditor = Self {
            device,
            workload,
            max_loss,
            scenes: SceneCache::default(),
            prepared: None,
        };
        auditor.truth(workload).map(|_| auditor)
    }

    /// The truth of a scene that is now on the device.
    pub fn truth(&mut self, workload: &Workload) -> Result<Arc<Truth>> {
        if self.prepared.take().as_ref() != Some(&workload.scene) {
            self.scenes.prepare(&workload.scene, self.device)?;
        }
        self.prepared = Some(workload.scene.clone());
        self.scenes.truth(&workload.scene)
    }

    /// The user's rays at `scale`. Draw 0 predicts; each later draw is fresh.
    pub fn draw(&self, scale: f64, draw: u64) -> Workload {
        let mut workload = self.workload.clone();
        workload.scene.placement.scale = scale;
        workload.rays.seed = workload.rays.seed.wrapping_add(draw);
        workload
    }

    /// `multiple` times as many rays as a confirmation has, within one chunk.
    pub fn sample(&mut self, scale: f64, multiple: u64) -> Result<PredictionRays> {
        let mut workload = self.draw(scale, 0);
        workload.rays.count *= multiple;
        let truth = self.truth(&workload)?;
        let rays = self
            .scenes
            .rays(&workload)?
            .next_chunk(CHUNK_RAYS)?
            .unwrap_or_default()
            .1;
        let hits = rays
            .iter()
            .zip(truth.trace(&rays, workload.cull))
            .filter_map(|(ray, hit)| Some((ray, hit?)));
        let (pairs, places) = hits
            .map(|(ray, hit)| ((*ray, hit.primitive), TrueDistance::of(&truth, ray, &hit)))
            .unzip();
        Ok(PredictionRays {
            workload,
            rays,
            pairs,
            places,
            collapsed: truth.scene().collapsed,
        })
    }

    /// The share of true hits that the kernel rejects or misplaces when it tests each alone.
    pub fn predict(&mut self, sample: &PredictionRays, settings: &Settings) -> Result<Option<f64>> {
        self.truth(&sample.workload)?;
        let diagnoses = self.device.diagnose(&sample.pairs, settings)?;
        // A shadow query has no distance to get wrong.
        let is_placed = |place: &TrueDistance, t| settings.query == Query::Shadow || place.holds(t);
        let kept = diagnoses
            .iter()
            .zip(&sample.places)
            .filter(|(diagnosis, place)| {
                diagnosis.cause.is_none() && diagnosis.t.is_some_and(|t| is_placed(place, t))
            });
        let kept = kept.count();
        let all = sample.pairs.len();
        Ok((all > 0).then(|| (all - kept) as f64 / all as f64))
    }

    /// Only a ray that truly hits can lose its hit, so the others are traced only `with_misses`,
    /// to count false acceptances.
    pub fn trace(
        &mut self,
        workload: &Workload,
        settings: &Settings,
        with_misses: bool,
    ) -> Result<Loss> {
        let truth = self.truth(workload)?;
        let mut tally = Tally::default();
        let mut ray_count = 0;
        let mut chunks = self.scenes.chunks(workload, CHUNK_RAYS)?;
        let mut misplaced = 0;
        while let Some(NumberedChunk { mut chunk, .. }) = chunks.next_chunk()? {
            ray_count += chunk.rays.len() as u64;
            if !with_misses {
                chunk.drop_misses();
            }
            let judged = JudgedChunk::trace(&chunk, self.device, settings)?;
            judged.add_to(&mut tally);
            let is_misplaced = |&ray: &usize| {
                let place = |hit| TrueDistance::of(&truth, &chunk.rays[ray], hit);
                judged.judgements[ray].verdict == Verdict::WrongDistance
                    && chunk.true_hits[ray]
                        .as_ref()
                        .is_some_and(|hit| !place(hit).holds(judged.hits[ray].t))
            };
            misplaced += (0..chunk.rays.len()).filter(is_misplaced).count() as u64;
        }
        Ok(Loss {
            misplaced,
            ..Loss::new(&tally, ray_count, with_misses)
        })
    }

    /// Triangles with an area whose determinant is under the threshold even when the longest of
    /// these rays hits them head-on. Unknown for a user's kernel.
    pub fn never_hittable(
        &mut self,
        sample: &PredictionRays,
        scale: f64,
        settings: &Settings,
    ) -> Result<Option<u64>> {
        let Some(factor) = settings.kernel.threshold() else {
            return Ok(settings.kernel.path().is_none().then_some(0));
        };
        let length = sample
            .rays
            .iter()
            .map(|ray| ray.direction.as_dvec3().length())
            .fold(0.0, f64::max);
        let is_too_small = |&corners @ [a, b, c]: &[DVec3; 3]| {
            let threshold = f64::from(settings.epsilon) * factor(DVec3::X * length, b - a, c - a);
            (b - a).cross(c - a).length() * length < threshold && !has_no_area(corners)
        };
        let truth = self.scenes.truth(&self.draw(scale, 0).scene)?;
        let triangles = (0..truth.scene().triangles.len()).map(|at| truth.scene().wide_corners(at));
        Ok(Some(triangles.filter(is_too_small).count() as u64))
    }

    pub fn predict_and_trace(
        &mut self,
        sample: &PredictionRays,
        settings: &Settings,
        with_misses: bool,
    ) -> Result<Loss> {
        let predicted = self.predict(sample, settings)?;
        let fresh = self.draw(sample.workload.scene.placement.scale, 1);
        Ok(Loss {
            predicted,
            ..self.trace(&fresh, settings, with_misses)?
        })
    }
}
