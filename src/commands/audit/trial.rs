//! The check itself, and the measurements of first hits that it is made of.
//!
//! Each is a function of one `Configuration`, so what a search or a recommendation checks is what
//! `audit --check` would with those flags.

use std::sync::Arc;

use itertools::izip;

use super::answer::{Seams, Traced};
use super::limits::{AuditLimits, Scope};
use super::samples::AimedSample;
use super::search::Varied;
use super::stages::{AuditProgress, PREDICTION, TRACE};
use super::triangles::{LostTriangles, Threshold};
use crate::base::limits::CHUNK_RAYS;
use crate::base::listener::Listener;
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::commands::check::{Failure, Obstacle};
use crate::devices::device::Device;
use crate::geometry::ray::Ray;
use crate::geometry::scene::Design;
use crate::judge::tally::Tally;
use crate::judge::truth::{TrueHit, Truth};
use crate::plan::axes::Configuration;
use crate::plan::axis::Level;
use crate::rays::{RaySet, RaySource, seams};
use crate::results::row::Row;
use crate::tracer::interface::{Settings, Tracer};
use crate::tracer::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::{SceneSpec, Workload};

/// Cracks and open seams take a few percent of aimed rays, so this many find them.
const AIMED_RAYS: u64 = 16 << 10;
/// Where there are many seams, each still gets about this many.
const RAYS_FOR_EACH_SEAM: u64 = 32;

pub struct Auditor<'a> {
    pub device: &'a mut Device,
    /// As the user gave them.
    pub values: &'a Configuration,
    pub limits: AuditLimits,
    pub samples: Vec<AimedSample>,
    pub scenes: SceneCache,
    pub progress: AuditProgress,
    prepared: Option<SceneSpec>,
    longest_direction: f64,
    /// Searches ask for the same measurements again and again.
    rows: Memo<(Workload, Settings, bool), Row>,
    seams: Memo<SceneSpec, Option<Seams>>,
    /// Only those of the latest placement are kept.
    true_pairs: Memo<Workload, Arc<TruePairs>>,
}

/// The rays that truly hit, each with its primitive, and their true hits.
type TruePairs = (Vec<(Ray, u32)>, Vec<TrueHit>);

type Memo<K, V> = Vec<(K, V)>;

fn recall<K: PartialEq, V: Clone>(known: &Memo<K, V>, key: &K) -> Option<V> {
    let entry = known.iter().find(|(other, _)| other == key);
    entry.map(|(_, value)| value.clone())
}

pub fn unless_unsupported<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Unsupported(_)) => Ok(None),
        result => result.map(Some),
    }
}

/// Closest hits with no threshold and no culling, either of which could hide a flaw.
pub fn unfiltered(values: &Configuration, rays: RaySource) -> Configuration {
    Configuration {
        rays,
        query: Query::Closest,
        cull: Cull::None,
        epsilon: 0.0,
        ..values.clone()
    }
}

impl<'a> Auditor<'a> {
    pub fn new(
        device: &'a mut Device,
        values: &'a Configuration,
        limits: AuditLimits,
        listener: &Listener,
    ) -> Result<Self> {
        device.skip_hopeless_pairs();
        let mut auditor = Self {
            device,
            values,
            limits,
            samples: Vec::new(),
            scenes: SceneCache::new(listener),
            progress: AuditProgress::new(listener),
            prepared: None,
            longest_direction: 0.0,
            rows: Vec::new(),
            seams: Vec::new(),
            true_pairs: Vec::new(),
        };
        let rays = auditor.rays(&values.workload())?.into_iter();
        let lengths = rays.map(|ray| ray.direction.as_dvec3().length());
        auditor.longest_direction = lengths.fold(values.direction_length, f64::max);
        let given_up = limits.max_collapsed.max(limits.max_never_hittable);
        auditor.samples = AimedSample::all(auditor.design()?, given_up);
        Ok(auditor)
    }

    /// Why `audit --check` fails with these values, as far as `scope` goes.
    pub fn check(&mut self, values: &Configuration, scope: Scope) -> Result<Vec<Failure>> {
        let mut failures = Vec::new();
        if scope != Scope::Bounces {
            let seams = self.seams(values)?.filter(|seams| seams.passed_through > 0);
            let lost = self.lost_triangles(values)?;
            failures = (self.limits).mesh_failures(lost, seams.map_or(0, |seams| seams.count));
            for sample in self.samples.clone() {
                let loss = self.loss(values, &sample, true)?;
                failures.extend(self.limits.check.failures(&loss, loss.aimed_at.phrase()));
            }
        }
        if scope != Scope::FirstHits {
            let blind = "the kernel finds too few hits to measure acne and leaks";
            failures.extend(match self.spawn_rates(values)? {
                Some(rates) => self.limits.check.failures(&rates, rates.aimed_at.phrase()),
                None => vec![Obstacle::TooFewHits.because(blind.into())],
            });
        }
        Ok(failures)
    }

    /// The first thing that fails the check.
    pub fn obstacle(&mut self, values: &Configuration, scope: Scope) -> Result<Option<Obstacle>> {
        Ok(match unless_unsupported(self.check(values, scope))? {
            Some(failures) => failures.first().map(|failure| failure.obstacle),
            None => Some(Obstacle::Loss),
        })
    }

    /// The truth of a scene that is now on the device.
    pub fn truth(&mut self, workload: &Workload) -> Result<Truth> {
        if self.prepared.take().as_ref() != Some(&workload.scene) {
            self.scenes.prepare(&workload.scene, self.device)?;
        }
        self.prepared = Some(workload.scene.clone());
        self.scenes.truth(&workload.scene)
    }

    pub fn design(&mut self) -> Result<&Design> {
        self.scenes
            .design(&self.values.scene, self.values.triangles)
    }

    /// The diagonal of the mesh's box, at the user's scale.
    pub fn size(&mut self) -> Result<f64> {
        let [low, high] = self.design()?.bounds();
        Ok(low.distance(high) * self.values.scale)
    }

    /// The first chunk.
    pub fn rays(&mut self, workload: &Workload) -> Result<Vec<Ray>> {
        let batch = self.scenes.rays(workload)?.next_chunk(CHUNK_RAYS)?;
        Ok(batch.unwrap_or_default().rays)
    }

    /// Traces rays against every triangle. Only a ray that truly hits can lose its hit, so the others
    /// are traced only `with_misses`.
    pub fn trace(
        &mut self,
        values: &Configuration,
        sample: &AimedSample,
        with_misses: bool,
    ) -> Result<Traced> {
        let traced = |row| Traced {
            aimed_at: sample.aimed_at,
            predicted: None,
            row,
        };
        let key = (
            sample.aim(values.workload()),
            values.settings(),
            with_misses,
        );
        if let Some(known) = recall(&self.rows, &key) {
            return Ok(traced(known));
        }
        self.truth(&key.0)?;
        let mut tally = Tally::default();
        let mut ray_count = 0;
        let mut chunks = self.scenes.chunks(&key.0, CHUNK_RAYS)?;
        while let Some(mut chunk) = chunks.next_chunk()? {
            ray_count += chunk.rays.len() as u64;
            if !with_misses {
                chunk.drop_misses();
            }
            JudgedChunk::trace(&chunk, self.device, &key.1)?.add_to(&mut tally);
        }
        let mut row = Row::planned(values, Level::Rays).with_tally(&tally);
        row.ray_count = ray_count;
        row.false_acceptances.take_if(|_| !with_misses);
        self.rows.push((key, row.clone()));
        self.progress.add(TRACE);
        Ok(traced(row))
    }

    /// Of fresh rays, which no prediction has seen.
    pub fn loss(
        &mut self,
        values: &Configuration,
        sample: &AimedSample,
        with_misses: bool,
    ) -> Result<Traced> {
        let mut fresh = values.clone();
        fresh.seed = fresh.seed.wrapping_add(1);
        self.trace(&fresh, sample, with_misses)
    }

    /// The same, with what was predicted for it.
    pub fn loss_in_full(
        &mut self,
        values: &Configuration,
        sample: &AimedSample,
        with_misses: bool,
    ) -> Result<Traced> {
        Ok(Traced {
            predicted: self.predict(values, sample)?,
            ..self.loss(values, sample, with_misses)?
        })
    }

    /// That of the first sample which is predicted to lose too much, or else of the user's rays.
    pub fn telling_loss(&mut self, values: &Configuration, with_misses: bool) -> Result<Traced> {
        let limit = Some(self.limits.check.limit);
        for sample in self.samples.clone() {
            let predicted = self.predict(values, &sample)?;
            if predicted <= limit {
                continue;
            }
            let at_zero = self.predict(&Varied::Epsilon.set(values, 0.0), &sample)?;
            // An epsilon that only tips a sample over the limit would seem to cause all of its errors.
            let is_only_tipped = at_zero <= limit && predicted < at_zero.map(|share| 2.0 * share);
            if !is_only_tipped {
                return self.loss_in_full(values, &sample, with_misses);
            }
        }
        self.loss_in_full(values, &AimedSample::SCENE, with_misses)
    }

    /// The share of true hits that the kernel rejects or misplaces when it tests each alone.
    pub fn predict(&mut self, values: &Configuration, sample: &AimedSample) -> Result<Option<f64>> {
        let mut workload = sample.aim(values.workload());
        // Where the mesh stands, the rays are made once for many predictions.
        if workload.scene == self.values.workload().scene {
            workload.rays.count *= 4;
        }
        let truth = self.truth(&workload)?;
        let (pairs, true_hits) = &*self.true_pairs(&truth, workload)?;
        let diagnoses = self.device.diagnose(pairs, &values.settings())?;
        // Where any hit will do, there is no distance to get wrong.
        let takes_any = values.query.reducer().takes_any_hit;
        let kept = izip!(pairs, true_hits, diagnoses).filter(|((ray, _), true_hit, test)| {
            let is_placed =
                |t: f32| takes_any || truth.is_same_place(&ray.into(), true_hit, t.into());
            test.cause.is_none() && test.t.is_some_and(is_placed)
        });
        let all = pairs.len();
        Ok((all > 0).then(|| (all - kept.count()) as f64 / all as f64))
    }

    fn true_pairs(&mut self, truth: &Truth, workload: Workload) -> Result<Arc<TruePairs>> {
        self.true_pairs
            .retain(|(known, _)| known.scene == workload.scene);
        if let Some(known) = recall(&self.true_pairs, &workload) {
            return Ok(known);
        }
        let rays = self.rays(&workload)?;
        let hits = rays.iter().zip(truth.trace(&rays, workload.cull));
        let pairs = hits.filter_map(|(ray, hit)| Some(((*ray, hit?.primitive), hit?)));
        let pairs = Arc::new(pairs.unzip());
        self.true_pairs.push((workload, Arc::clone(&pairs)));
        self.progress.add(PREDICTION);
        Ok(pairs)
    }

    /// What the kernel loses of rays that are aimed where triangles meet.
    fn aimed_loss(
        &mut self,
        values: &Configuration,
        rays: RaySource,
        count: u64,
    ) -> Result<Traced> {
        let aimed = Configuration {
            ray_count: count,
            ..unfiltered(values, rays)
        };
        self.loss(&aimed, &AimedSample::SCENE, false)
    }

    /// `None` if no edge is shared.
    pub fn loss_at_edges(&mut self, values: &Configuration) -> Result<Option<Traced>> {
        unless_unsupported(self.aimed_loss(values, RaySource::Generated(RaySet::Edges), AIMED_RAYS))
    }

    /// Whether rays pass through is the truth's answer, so the user's kernel serves for all.
    pub fn seams(&mut self, values: &Configuration) -> Result<Option<Seams>> {
        let scene = values.workload().scene;
        if let Some(known) = recall(&self.seams, &scene) {
            return Ok(known);
        }
        let truth = self.scenes.truth(&scene)?;
        let found = seams::find(&truth, &truth.scene().topology());
        let count = found.len() as u64;
        let mut measured = None;
        if count > 0 {
            let own = Configuration {
                kernel: self.values.kernel.clone(),
                ..values.clone()
            };
            let rays = AIMED_RAYS.max(RAYS_FOR_EACH_SEAM * count);
            let loss = self.aimed_loss(&own, RaySource::Generated(RaySet::Seams), rays)?;
            let passed_through = rays - loss.true_hits.unwrap_or(0);
            measured = Some(Seams {
                count,
                widest_gap: found.iter().map(|seam| seam.gap).fold(0.0, f64::max),
                may_open: found.iter().any(|seam| !seam.stays_closed),
                passed_through,
                pass_through_rate: passed_through as f64 / rays as f64,
                loss,
            });
        }
        self.seams.push((scene, measured.clone()));
        Ok(measured)
    }

    fn threshold(&self, values: &Configuration) -> Threshold {
        Threshold {
            settings: values.settings(),
            direction_length: self.longest_direction,
        }
    }

    pub fn lost_triangles(&mut self, values: &Configuration) -> Result<LostTriangles> {
        let threshold = self.threshold(values);
        let truth = self.scenes.truth(&values.workload().scene)?;
        Ok(LostTriangles::of(self.design()?, truth.scene(), &threshold))
    }

    pub fn lost_triangles_at_worst(&mut self, values: &Configuration) -> Result<LostTriangles> {
        let threshold = self.threshold(values);
        let placement = values.workload().scene.placement;
        let design = self.design()?;
        Ok(LostTriangles::at_worst(design, placement, &threshold))
    }
}
