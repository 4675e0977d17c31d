//! Judges a tracer's hits against the truth.

use std::borrow::{Borrow, Cow};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::answer::Answer;
use super::count::CountedRay;
use super::departure::{Departure, SpawnedRay};
use super::judgement::Judgement;
use super::truth::{TrueHit, Truth};
use crate::base::parallel::{first_where, in_tasks};
use crate::base::words::{Cull, Query, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::Scene;

/// How much of a hit a tracer really gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// A distance, and its primitive unless the hit is a distance alone.
    Distance,
    /// Barycentrics too.
    Weights,
    /// Only whether a shadow ray is blocked: the primitive and the distance mean nothing.
    Boolean,
}

impl Detail {
    /// A tracer that gives weights for one triangle of the scene owes them for all.
    pub fn of(scene: &Scene, hits: impl IntoParallelIterator<Item = impl Borrow<Hit>>) -> Self {
        let of_hit = |hit: &Hit| match hit.primitive() {
            _ if hit.primitive == Hit::BLOCKED.primitive => Self::Boolean,
            number if number >= Some(scene.first_triangle()) && hit.weights().is_some() => {
                Self::Weights
            }
            _ => Self::Distance,
        };
        let details = hits.into_par_iter().map(|hit| of_hit(hit.borrow()));
        details.max().unwrap_or(Self::Distance)
    }
}

/// Some rays with their true hits, ready to judge any number of answers.
pub struct RayChunk<'a> {
    pub truth: Truth,
    /// The number of its first ray.
    pub first: u64,
    pub rays: Cow<'a, [Ray]>,
    pub true_hits: Vec<Option<TrueHit>>,
    /// One for each ray if the query counts, and otherwise none.
    pub true_counts: Vec<u32>,
    /// True hits on primitives too small to tell a fault from rounding.
    pub coarse_hits: u64,
    /// One for each ray if the rays leave a surface, and otherwise none. So is `leaks`.
    pub departures: Vec<Departure>,
    pub leaks: Vec<bool>,
    unrounded: Vec<WideRay>,
    pub query: Query,
    pub cull: Cull,
    /// Its twin for tracers that take instances, made when the first of them is judged.
    with_transforms: OnceLock<Box<RayChunk<'static>>>,
}

impl<'a> RayChunk<'a> {
    pub fn new(truth: &Truth, rays: impl Into<Cow<'a, [Ray]>>, query: Query, cull: Cull) -> Self {
        Self::with_unrounded(truth, rays.into(), &[], query, cull)
    }

    /// `unrounded` begins with the rays to judge by, of which `rays` are the f32 values. It may be empty.
    pub fn with_unrounded(
        truth: &Truth,
        rays: Cow<'a, [Ray]>,
        unrounded: &[WideRay],
        query: Query,
        cull: Cull,
    ) -> Self {
        let mut chunk = Self {
            truth: truth.clone(),
            first: 0,
            coarse_hits: 0,
            true_hits: Vec::new(),
            true_counts: Vec::new(),
            departures: Vec::new(),
            leaks: Vec::new(),
            unrounded: unrounded.iter().take(rays.len()).copied().collect(),
            rays,
            query,
            cull,
            with_transforms: OnceLock::new(),
        };

        let closest = |index: usize| {
            let ray = chunk.ray(index);
            let hit = truth.closest(ray, cull);
            (hit, hit.is_some_and(|hit| truth.is_coarse_hit(&ray, &hit)))
        };
        let (true_hits, are_coarse): (_, Vec<bool>) =
            in_tasks(chunk.rays.len()).map(closest).unzip();
        chunk.coarse_hits = are_coarse.into_iter().map(u64::from).sum();
        if query.reducer().counts {
            let count = |index| truth.count(chunk.ray(index), cull);
            chunk.true_counts = in_tasks(chunk.rays.len()).map(count).collect();
        }
        Self { true_hits, ..chunk }
    }

    /// The chunk by which a tracer is judged. One that `takes_instances` rounds their transforms too,
    /// so it has a wider budget, under which more hits are too coarse to judge.
    pub fn for_tracer(&self, takes_instances: bool) -> &Self {
        if !takes_instances || self.truth.scene().instanced.is_none() {
            return self;
        }
        self.with_transforms.get_or_init(|| {
            let truth = self.truth.allowing_transforms();
            let is_coarse = |(index, hit): &(usize, &Option<TrueHit>)| {
                hit.is_some_and(|hit| truth.is_coarse_hit(&self.ray(*index), &hit))
            };
            let hits = self.true_hits.iter().enumerate();
            Box::new(RayChunk {
                coarse_hits: hits.filter(is_coarse).count() as u64,
                truth,
                first: self.first,
                rays: self.rays.to_vec().into(),
                true_hits: self.true_hits.clone(),
                true_counts: self.true_counts.clone(),
                departures: self.departures.clone(),
                leaks: self.leaks.clone(),
                unrounded: self.unrounded.clone(),
                query: self.query,
                cull: self.cull,
                with_transforms: OnceLock::new(),
            })
        })
    }

    /// One of the rays, as it is judged.
    #[inline]
    pub fn ray(&self, index: usize) -> WideRay {
        let unrounded = self.unrounded.get(index).copied();
        unrounded.unwrap_or_else(|| (&self.rays[index]).into())
    }

    /// A ray's true hit with every value correctly rounded, which is slow, for showing it.
    pub fn exact_hit(&self, index: usize) -> Option<TrueHit> {
        let TrueHit { primitive, at } = self.true_hits[index]?;
        let at = self
            .truth
            .exactly_unbounded(self.ray(index), primitive, at.t)
            .unwrap_or(at);
        Some(TrueHit { primitive, at })
    }

    pub fn counted(&self, index: usize) -> CountedRay<'_> {
        CountedRay::new(&self.truth, self.ray(index), self.cull)
    }

    /// Whether the parity of its counts says on which side of a surface each origin is.
    pub fn tells_sides(&self) -> bool {
        self.query.reducer().counts && self.cull == Cull::None && self.truth.has_inside()
    }

    /// Whether these hits would have had weights to judge, had their tracer given any.
    pub fn lacks_weights(&self, hits: &[Hit], detail: Detail) -> bool {
        let first_triangle = Some(self.truth.scene().first_triangle());
        self.query.reducer().gives_closest
            && detail == Detail::Distance
            && hits
                .iter()
                .any(|hit| hit.primitive() >= first_triangle || hit.is_distance_alone())
    }

    /// The same rays, known to leave these places.
    pub fn leaving(mut self, departures: Vec<Departure>) -> Self {
        self.departures = departures;
        let leaks = |index: usize| {
            // That is the common case without protection, and needs exact arithmetic to show again.
            let comes_up = self.true_hits[index]
                .is_some_and(|hit| hit.primitive == self.departures[index].exact.primitive);
            !comes_up && self.spawned(index).skipped_blocker().is_some()
        };
        self.leaks = in_tasks(self.departures.len()).map(leaks).collect();
        self
    }

    /// One of the rays, which must have a departure.
    pub fn spawned(&self, index: usize) -> SpawnedRay<'_> {
        SpawnedRay {
            truth: &self.truth,
            ray: &self.rays[index],
            from: &self.departures[index].exact,
            cull: self.cull,
        }
    }

    /// Whether acne needs a closest hit, besides the answer. A shadow query may name any blocker.
    pub fn hides_self_hits(&self) -> bool {
        !self.query.reducer().gives_closest && !self.departures.is_empty()
    }

    /// Leaves out the rays that truly hit nothing. It is for rays without departures or counts.
    pub fn drop_misses(&mut self) {
        self.with_transforms.take();
        let mut true_hits = self.true_hits.iter();
        self.rays
            .to_mut()
            .retain(|_| true_hits.next().is_some_and(Option::is_some));
        self.true_hits.retain(Option::is_some);
    }

    /// Refuses hits on a primitive that the scene does not have.
    pub fn check_primitives(&self, hits: &[Hit]) -> Result<()> {
        let highest = hits.par_iter().filter_map(Hit::primitive).max();
        highest
            .map_or(Ok(()), |highest| {
                self.truth.scene().check_primitive(highest)
            })
            .map_err(|cause| Error::Failed(format!("the tracer's hits are wrong: {cause}")))
    }

    /// One judgement for each hit. Causes are `unnamed`.
    ///
    /// A tracer that `excludes_origin` cannot be asked for a hit at exactly t = 0. Where there is
    /// one, its answer may also be that of the ray which starts just after it.
    pub fn judge(
        &self,
        hits: &[Hit],
        detail: Detail,
        excludes_origin: bool,
    ) -> Result<Vec<Judgement>> {
        if self.query.reducer().counts {
            return self.judge_counts(hits);
        }
        if let Some(ray) = first_where(hits, |hit| hit.count() > Some(0)) {
            return Err(Error::Failed(format!(
                "the tracer counted crossings for ray {ray}, but the query is {}",
                self.query
            )));
        }
        if !(self.query.reducer().takes_any_hit && detail == Detail::Boolean) {
            self.check_primitives(hits)?;
        }
        self.check_misses(hits)?;
        let judge = |(index, (true_hit, &hit)): (usize, (&Option<TrueHit>, &Hit))| {
            let judgement = self.judge_one(self.ray(index), true_hit.as_ref(), hit, detail);
            if !(excludes_origin && judgement.severity().is_some() && self.starts_on_hit(index)) {
                return judgement;
            }
            let ray = self.rays[index];
            let ray = ray.within(0f32.next_up(), ray.t_max);
            let next = self.truth.closest(&ray, self.cull);
            self.judge_one((&ray).into(), next.as_ref(), hit, detail)
        };
        let each = self.true_hits.par_iter().zip(hits).enumerate();
        Ok(each.with_min_len(512).map(judge).collect())
    }

    fn judge_counts(&self, hits: &[Hit]) -> Result<Vec<Judgement>> {
        if hits.iter().any(|hit| hit.count().is_none()) {
            return Err(Error::Unsupported(
                "the tracer gave hits, where a query for crossings needs `Hit::crossings`".into(),
            ));
        }
        let judge = |index: usize| match hits[index].count() == Some(self.true_counts[index]) {
            true => Judgement::new(Verdict::Agree),
            false => self.counted(index).judge(hits[index]),
        };
        Ok(in_tasks(hits.len()).map(judge).collect())
    }

    /// Whether a ray's interval begins at 0, and its true hit is exactly there.
    pub fn starts_on_hit(&self, index: usize) -> bool {
        self.rays[index].t_min == 0.0 && self.true_hits[index].is_some_and(|hit| hit.at.t == 0.0)
    }

    fn judge_one(
        &self,
        ray: WideRay,
        true_hit: Option<&TrueHit>,
        hit: Hit,
        detail: Detail,
    ) -> Judgement {
        let answer = Answer {
            truth: &self.truth,
            ray,
            cull: self.cull,
            true_hit,
            hit,
            has_weights: detail == Detail::Weights,
        };
        match (self.query, detail) {
            (Query::Closest, _) if hit.is_distance_alone() => answer.judge_distance(),
            (Query::Closest, _) => answer.judge_closest(),
            (Query::Shadow, Detail::Boolean) => answer.judge_boolean(),
            (Query::Shadow, _) if hit.is_distance_alone() => answer.judge_blocked_at(),
            (Query::Shadow, _) => answer.judge_blocker(),
            (Query::Crossings, _) => CountedRay::new(&self.truth, ray, self.cull).judge(hit),
        }
    }
}
