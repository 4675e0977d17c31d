//! The measurements that an audit is made of.

use std::sync::Arc;

use glam::DVec3;

use super::answer::Loss;
use super::gate::Gate;
use super::spawn_trial::{SpawnChoice, SpawnRates};
use super::triangles::{LostTriangles, Threshold};
use crate::base::Result;
use crate::base::limits::CHUNK_RAYS;
use crate::base::statistics::median;
use crate::base::words::{Cause, Query, Verdict};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Design, Placement, Primitive, widen};
use crate::judge::answer::{TOLERANCE, tolerance_at};
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::tally::Tally;
use crate::judge::truth::{TrueHit, Truth};
use crate::plan::axes::Configuration;
use crate::tracer::device::Device;
use crate::tracer::interface::{Settings, Tracer, trace_all};
use crate::tracer::loops::Loop;
use crate::workload::chunks::NumberedChunk;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::{SceneSpec, Workload};

/// Kernels are timed in turn this often, on about this many pairs of a ray and a triangle.
const TIMINGS: usize = 5;
const TIMED_PAIRS_ON_GPU: u64 = 1 << 34;
const TIMED_PAIRS: u64 = 1 << 24;
/// An old lavapipe runs the exact step for every pair, whether it is needed or not.
const TIMED_PAIRS_OF_EXACT: u64 = 1 << 21;
/// Offsets are tried between these powers of two of the mesh's size. At the last, it is one point.
const OFFSET_REACH: [f64; 2] = [-10.0, 26.0];

pub struct Auditor<'a> {
    pub device: &'a mut Device,
    pub values: &'a Configuration,
    /// That of `values`.
    pub workload: &'a Workload,
    pub gate: Gate,
    /// The `bounce` rays that were traced. The search over epsilon asks for the same again and again.
    pub spawn_trials: Vec<(Configuration, Option<SpawnRates>)>,
    pub scenes: SceneCache,
    prepared: Option<SceneSpec>,
    longest_direction: f64,
}

/// Rays to predict from, at one placement.
pub struct PredictionRays {
    workload: Workload,
    rays: Vec<Ray>,
    /// Each ray that truly hits, with its primitive.
    pairs: Vec<(Ray, u32)>,
    places: Vec<TrueDistance>,
}

/// What `--check` finds at one placement, with one kernel and epsilon.
pub struct Checked {
    pub triangles: LostTriangles,
    pub loss: Loss,
    pub failures: Vec<String>,
}

/// A true distance, and how far from it any f32 kernel can put a hit.
struct TrueDistance {
    t: f64,
    leeway: f64,
}

impl TrueDistance {
    /// A thin triangle magnifies errors at every scale and epsilon, so that is allowed for. An error
    /// beyond it means that the arithmetic has run out of range, or that the kernel is wrong.
    fn of(truth: &Truth, ray: &Ray, hit: &TrueHit) -> Self {
        let primitive = truth.scene().primitive(hit.primitive);
        let leeway = match (primitive, hit.at.triangle) {
            (Primitive::Triangle(corners), Some(values)) => {
                let [a, b, c] = widen(corners);
                let edges_squared = DVec3::from([b - a, c - a, c - b].map(DVec3::length_squared));
                BUDGET_ULPS * truth.ulp(&ray.into(), hit.primitive) * edges_squared.max_element()
                    / values.det.abs()
            }
            _ => TOLERANCE * truth.reach(ray, hit.primitive),
        };
        Self {
            t: hit.at.t,
            leeway: leeway.max(tolerance_at(hit.at.t)),
        }
    }

    fn holds(&self, t: f32) -> bool {
        (f64::from(t) - self.t).abs() <= self.leeway
    }
}

impl<'a> Auditor<'a> {
    /// Also gives rays to predict from, where the scene stands.
    pub fn new(
        device: &'a mut Device,
        values: &'a Configuration,
        workload: &'a Workload,
        gate: Gate,
    ) -> Result<(Self, PredictionRays)> {
        let mut auditor = Self {
            device,
            values,
            workload,
            gate,
            spawn_trials: Vec::new(),
            scenes: SceneCache::default(),
            prepared: None,
            longest_direction: 0.0,
        };
        let sample = auditor.sample(workload.scene.placement, 4)?;
        let lengths = sample
            .rays
            .iter()
            .map(|ray| ray.direction.as_dvec3().length());
        auditor.longest_direction = lengths.fold(0.0, f64::max);
        Ok((auditor, sample))
    }

    /// The truth of a scene that is now on the device.
    pub fn truth(&mut self, workload: &Workload) -> Result<Arc<Truth>> {
        if self.prepared.take().as_ref() != Some(&workload.scene) {
            self.scenes.prepare(&workload.scene, self.device)?;
        }
        self.prepared = Some(workload.scene.clone());
        self.scenes.truth(&workload.scene)
    }

    /// The user's rays at `placement`. Draw 0 predicts, and draw 1 is traced.
    fn draw(&self, placement: Placement, draw: u64) -> Workload {
        let mut workload = self.workload.clone();
        workload.scene.placement = placement;
        workload.rays.seed = workload.rays.seed.wrapping_add(draw);
        workload
    }

    /// `multiple` times as many rays as are traced, within one chunk.
    pub fn sample(&mut self, placement: Placement, multiple: u64) -> Result<PredictionRays> {
        let mut workload = self.draw(placement, 0);
        workload.rays.count *= multiple;
        let truth = self.truth(&workload)?;
        let rays = self
            .scenes
            .rays(&workload)?
            .next_chunk(CHUNK_RAYS)?
            .unwrap_or_default()
            .rays;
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
        let [mut misplaced, mut off_thin_triangles] = [0; 2];
        while let Some(NumberedChunk { mut chunk, .. }) = chunks.next_chunk()? {
            ray_count += chunk.rays.len() as u64;
            if !with_misses {
                chunk.drop_misses();
            }
            let judged = JudgedChunk::trace(&chunk, self.device, settings)?;
            judged.add_to(&mut tally);
            for (ray, judgement) in judged.judgements.iter().enumerate() {
                if judgement.verdict == Verdict::WrongDistance && judgement.is_fault() {
                    let holds = |hit| {
                        TrueDistance::of(&truth, &chunk.rays[ray], &hit).holds(judged.hits[ray].t)
                    };
                    match judgement.cause != Some(Cause::Barycentrics)
                        && chunk.true_hits[ray].is_some_and(holds)
                    {
                        true => off_thin_triangles += 1,
                        false => misplaced += 1,
                    }
                }
            }
        }
        Ok(Loss {
            misplaced,
            off_thin_triangles,
            misplaced_by_rounding: tally.count(Verdict::WrongDistance)
                - misplaced
                - off_thin_triangles,
            ..Loss::new(&tally, ray_count, with_misses)
        })
    }

    pub fn predict_and_trace(
        &mut self,
        sample: &PredictionRays,
        settings: &Settings,
        with_misses: bool,
    ) -> Result<Loss> {
        let predicted = self.predict(sample, settings)?;
        let fresh = self.draw(sample.workload.scene.placement, 1);
        Ok(Loss {
            predicted,
            ..self.trace(&fresh, settings, with_misses)?
        })
    }

    /// The very rays and counts of an `audit --check` at the sample's placement.
    pub fn check(&mut self, sample: &PredictionRays, settings: &Settings) -> Result<Checked> {
        let loss = self.predict_and_trace(sample, settings, true)?;
        let triangles = self.lost_triangles(sample, settings)?;
        let mut failures = self.gate.failures(triangles, &loss);
        if self.gate.covers_spawn {
            let rates = self.spawn_rates(sample.workload.scene.placement, self.own_spawn())?;
            failures.extend(self.gate.spawn_failures(rates.as_ref()));
        }
        Ok(Checked {
            failures,
            triangles,
            loss,
        })
    }

    fn threshold<'s>(&self, settings: &'s Settings) -> Threshold<'s> {
        Threshold {
            settings,
            direction_length: self.longest_direction,
        }
    }

    pub fn design(&mut self) -> Result<&Design> {
        let SceneSpec {
            source, triangles, ..
        } = &self.workload.scene;
        self.scenes.design(source, *triangles)
    }

    /// The diagonal of the mesh's box, at the user's scale.
    pub fn size(&mut self) -> Result<f64> {
        let [low, high] = self.design()?.bounds();
        Ok(low.distance(high) * self.workload.scene.placement.scale)
    }

    /// The powers of two between which offsets are tried.
    pub fn offset_reach(&mut self) -> Result<[f64; 2]> {
        let size = libm::log2(self.size()?);
        Ok(OFFSET_REACH.map(|shift| size + shift))
    }

    pub fn own_spawn(&self) -> SpawnChoice {
        (self.values.spawn, self.values.bias)
    }

    pub fn lost_triangles(
        &mut self,
        sample: &PredictionRays,
        settings: &Settings,
    ) -> Result<LostTriangles> {
        let threshold = self.threshold(settings);
        let truth = self.truth(&sample.workload)?;
        Ok(LostTriangles::of(self.design()?, truth.scene(), &threshold))
    }

    pub fn lost_triangles_at_worst(
        &mut self,
        placement: Placement,
        settings: &Settings,
    ) -> Result<LostTriangles> {
        let threshold = self.threshold(settings);
        Ok(LostTriangles::at_worst(
            self.design()?,
            placement,
            &threshold,
        ))
    }

    /// How many times as fast `other` is as `own`, on this device and mesh. They run in the `simple`
    /// loop, since in any other few pairs reach the kernel.
    pub fn relative_speed(
        &mut self,
        sample: &PredictionRays,
        own: &Settings,
        other: &Settings,
    ) -> Result<Option<f64>> {
        let primitives = self.truth(&sample.workload)?.scene().primitive_count();
        let pairs = if self.device.is_gpu() {
            TIMED_PAIRS_ON_GPU
        } else if own.kernel.is_exact() || other.kernel.is_exact() {
            TIMED_PAIRS_OF_EXACT
        } else {
            TIMED_PAIRS
        };
        let count = (pairs.div_ceil(primitives.into()) as usize).min(sample.rays.len());
        let hits = &mut vec![Hit::MISS; count];
        let mut time = |settings: &Settings| -> Result<f64> {
            let settings = &Settings {
                schedule: Loop::Simple,
                ..settings.clone()
            };
            self.device.wake()?;
            Ok(
                trace_all(self.device, &sample.rays[..count], settings, hits)?
                    .time()
                    .as_secs_f64(),
            )
        };
        let ratios = (0..TIMINGS).map(|_| Ok(time(own)? / time(other)?));
        let ratio = median(&ratios.collect::<Result<Vec<_>>>()?);
        Ok(ratio.is_normal().then_some(ratio))
    }
}
