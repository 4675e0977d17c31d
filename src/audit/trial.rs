//! The two measurements that an audit is made of.

use std::sync::Arc;

use glam::DVec3;

use super::answer::Loss;
use crate::Result;
use crate::device::Device;
use crate::exact::has_no_area;
use crate::plan::groups::{Group, SceneSpec};
use crate::ray::Ray;
use crate::scene::{Primitive, widen};
use crate::study::Stage;
use crate::tracer::{Settings, Tracer};
use crate::truth::{TrueHit, Truth};
use crate::verdict::{Exam, Tally, tolerance};
use crate::vulkan::CHUNK_RAYS;
use crate::words::{Query, Verdict};

pub struct Auditor<'a> {
    device: &'a mut Device,
    pub group: &'a Group,
    pub max_loss: f64,
    stage: Stage,
    mounted: Option<SceneSpec>,
}

/// Rays to predict from, at one scale.
pub struct Sample {
    group: Group,
    pub rays: Vec<Ray>,
    /// Each ray that truly hits, with its primitive.
    pairs: Vec<(Ray, u32)>,
    places: Vec<Place>,
    pub collapsed: u64,
}

/// A true distance, and how far from it rounding can put a hit.
struct Place {
    t: f64,
    leeway: f64,
}

impl Place {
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
            leeway: tolerance(truth, ray, hit) * (magnification / COVERED).max(1.0),
        }
    }

    fn holds(&self, t: f32) -> bool {
        (f64::from(t) - self.t).abs() <= self.leeway
    }
}

impl<'a> Auditor<'a> {
    pub fn new(device: &'a mut Device, group: &'a Group, max_loss: f64) -> Result<Self> {
        let mut auditor = Self {
            device,
            group,
            max_loss,
            stage: Stage::default(),
            mounted: None,
        };
        auditor.truth(group).map(|_| auditor)
    }

    /// The truth of a scene that is now on the device.
    pub fn truth(&mut self, group: &Group) -> Result<Arc<Truth>> {
        if self.mounted.take().as_ref() != Some(&group.scene) {
            self.stage.mount(&group.scene, self.device)?;
        }
        self.mounted = Some(group.scene.clone());
        self.stage.truth(&group.scene)
    }

    /// The user's rays at `scale`. Draw 0 predicts; each later draw is fresh.
    pub fn draw(&self, scale: f64, draw: u64) -> Group {
        let mut group = self.group.clone();
        group.scene.placement.scale = scale;
        group.rays.seed = group.rays.seed.wrapping_add(draw);
        group
    }

    /// `multiple` times as many rays as a confirmation has, within one chunk.
    pub fn sample(&mut self, scale: f64, multiple: u64) -> Result<Sample> {
        let mut group = self.draw(scale, 0);
        group.rays.count *= multiple;
        let truth = self.truth(&group)?;
        let rays = self
            .stage
            .rays(&group)?
            .next_chunk(CHUNK_RAYS)?
            .unwrap_or_default()
            .1;
        let hits = rays
            .iter()
            .zip(truth.trace(&rays, group.cull))
            .filter_map(|(ray, hit)| Some((ray, hit?)));
        let (pairs, places) = hits
            .map(|(ray, hit)| ((*ray, hit.primitive), Place::of(&truth, ray, &hit)))
            .unzip();
        Ok(Sample {
            group,
            rays,
            pairs,
            places,
            collapsed: truth.scene().collapsed,
        })
    }

    /// The share of true hits that the kernel rejects or misplaces when it tests each alone.
    pub fn predict(&mut self, sample: &Sample, settings: &Settings) -> Result<Option<f64>> {
        self.truth(&sample.group)?;
        let diagnoses = self.device.diagnose(&sample.pairs, settings)?;
        // A shadow query has no distance to get wrong.
        let is_placed = |place: &Place, t| settings.query == Query::Shadow || place.holds(t);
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
    pub fn trace(&mut self, group: &Group, settings: &Settings, with_misses: bool) -> Result<Loss> {
        let truth = self.truth(group)?;
        let mut tally = Tally::default();
        let mut ray_count = 0;
        let mut stream = self.stage.rays(group)?;
        let mut misplaced = 0;
        while let Some((_, mut rays)) = stream.next_chunk(CHUNK_RAYS)? {
            ray_count += rays.len() as u64;
            if !with_misses {
                let mut true_hits = truth.trace(&rays, group.cull).into_iter();
                rays.retain(|_| true_hits.next().flatten().is_some());
            }
            let exam = Exam::new(&truth, &rays, group.query, group.cull);
            let (hits, judgements) = exam.sit(self.device, settings)?;
            tally.add(&exam, &hits, &judgements);
            let is_misplaced = |&ray: &usize| {
                let place = |hit| Place::of(&truth, &rays[ray], hit);
                judgements[ray].verdict == Verdict::WrongDistance
                    && exam.true_hits[ray]
                        .as_ref()
                        .is_some_and(|hit| !place(hit).holds(hits[ray].t))
            };
            misplaced += (0..rays.len()).filter(is_misplaced).count() as u64;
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
        sample: &Sample,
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
        let truth = self.stage.truth(&self.draw(scale, 0).scene)?;
        let triangles = (0..truth.scene().triangles.len()).map(|at| truth.scene().wide_corners(at));
        Ok(Some(triangles.filter(is_too_small).count() as u64))
    }

    pub fn predict_and_trace(
        &mut self,
        sample: &Sample,
        settings: &Settings,
        with_misses: bool,
    ) -> Result<Loss> {
        let predicted = self.predict(sample, settings)?;
        let fresh = self.draw(sample.group.scene.placement.scale, 1);
        Ok(Loss {
            predicted,
            ..self.trace(&fresh, settings, with_misses)?
        })
    }
}
