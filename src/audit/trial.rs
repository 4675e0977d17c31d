//! The two measurements that an audit is made of.

use std::sync::Arc;

use super::answer::Loss;
use crate::Result;
use crate::device::Device;
use crate::plan::groups::{Group, SceneSpec};
use crate::ray::Ray;
use crate::study::Stage;
use crate::tracer::{Settings, Tracer};
use crate::truth::Truth;
use crate::verdict::{Exam, Tally, tolerance};
use crate::vulkan::CHUNK_RAYS;

/// A distance this many tolerances off is no rounding error: the arithmetic has run out of range.
const GROSS_ERROR: f64 = 1024.0;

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
    /// For each pair, the true distance and how far from it is grossly wrong.
    distances: Vec<(f64, f64)>,
    pub collapsed: u64,
}

impl<'a> Auditor<'a> {
    pub fn new(device: &'a mut Device, group: &'a Group, max_loss: f64) -> Result<Self> {
        let mut auditor = Self { device, group, max_loss, stage: Stage::default(), mounted: None };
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
        (group.scene.placement.scale, group.rays.seed) =
            (scale, group.rays.seed.wrapping_add(draw));
        group
    }

    /// `multiple` times as many rays as a confirmation has, within one chunk.
    pub fn sample(&mut self, scale: f64, multiple: u64) -> Result<Sample> {
        let mut group = self.draw(scale, 0);
        group.rays.count *= multiple;
        let truth = self.truth(&group)?;
        let rays = self.stage.rays(&group)?.next_chunk(CHUNK_RAYS)?.unwrap_or_default().1;
        let hits = rays
            .iter()
            .zip(truth.trace(&rays, group.cull))
            .filter_map(|(ray, hit)| Some((ray, hit?)));
        let (pairs, distances) = hits
            .map(|(ray, hit)| {
                ((*ray, hit.primitive), (hit.at.t, GROSS_ERROR * tolerance(&truth, ray, &hit)))
            })
            .unzip();
        Ok(Sample { group, rays, pairs, distances, collapsed: truth.scene().collapsed })
    }

    /// The share of true hits that the kernel rejects, or grossly misplaces, when it tests each alone.
    pub fn predict(&mut self, sample: &Sample, settings: &Settings) -> Result<Option<f64>> {
        self.truth(&sample.group)?;
        let diagnoses = self.device.diagnose(&sample.pairs, settings)?;
        let kept =
            diagnoses.iter().zip(&sample.distances).filter(|(diagnosis, (true_t, gross))| {
                diagnosis.cause.is_none()
                    && diagnosis.t.is_some_and(|t| (f64::from(t) - true_t).abs() <= *gross)
            });
        let (kept, all) = (kept.count(), sample.pairs.len());
        Ok((all > 0).then(|| (all - kept) as f64 / all as f64))
    }

    /// Only a ray that truly hits can lose its hit, so the others are traced only `with_misses`,
    /// to count false acceptances.
    pub fn trace(&mut self, group: &Group, settings: &Settings, with_misses: bool) -> Result<Loss> {
        let (truth, mut tally, mut ray_count) = (self.truth(group)?, Tally::default(), 0);
        let mut stream = self.stage.rays(group)?;
        while let Some((_, mut rays)) = stream.next_chunk(CHUNK_RAYS)? {
            ray_count += rays.len() as u64;
            if !with_misses {
                let mut true_hits = truth.trace(&rays, group.cull).into_iter();
                rays.retain(|_| true_hits.next().flatten().is_some());
            }
            let exam = Exam::new(&truth, &rays, group.query, group.cull);
            let (hits, judgements) = exam.sit(self.device, settings)?;
            tally.add(&exam, &hits, &judgements);
        }
        Ok(Loss::new(&tally, ray_count, with_misses))
    }

    pub fn predict_and_trace(
        &mut self,
        sample: &Sample,
        settings: &Settings,
        with_misses: bool,
    ) -> Result<Loss> {
        let predicted = self.predict(sample, settings)?;
        let fresh = self.draw(sample.group.scene.placement.scale, 1);
        Ok(Loss { predicted, ..self.trace(&fresh, settings, with_misses)? })
    }
}
