//! Judges a tracer's hits against the truth.

use std::borrow::Cow;

use rayon::prelude::*;

use super::truth::{TrueHit, Truth};
use crate::base::floats::ulp;
use crate::base::words::{Cause, Cull, Query, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::tracer::interface::{Settings, check_one_hit_each, check_primitive};

/// Of the larger of the true t and the primitive's reach. docs/figures.md has its calibration.
const TOLERANCE: f64 = 1.0 / 65536.0;
/// An error in a barycentric weight that would be seen.
pub const GROSS_WEIGHT: f64 = 0.01;

/// How far from the true distance still counts as the same place.
pub fn tolerance(truth: &Truth, ray: &Ray, true_hit: &TrueHit) -> f64 {
    TOLERANCE
        * true_hit
            .at
            .t
            .abs()
            .max(truth.reach(ray, true_hit.primitive))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    /// For a false rejection.
    pub cause: Option<Cause>,
    /// Where the tracer has the right primitive.
    pub t_error_ulps: Option<f32>,
    pub barycentric_error: Option<f32>,
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        let cause = (verdict == Verdict::FalseRejection).then_some(Cause::Unnamed);
        Self {
            verdict,
            cause,
            t_error_ulps: None,
            barycentric_error: None,
        }
    }
}

/// Some rays with their true hits, ready to judge any number of answers.
pub struct RayChunk<'a> {
    pub truth: &'a Truth,
    pub rays: Cow<'a, [Ray]>,
    pub true_hits: Vec<Option<TrueHit>>,
    query: Query,
    cull: Cull,
}

impl<'a> RayChunk<'a> {
    pub fn new(
        truth: &'a Truth,
        rays: impl Into<Cow<'a, [Ray]>>,
        query: Query,
        cull: Cull,
    ) -> Self {
        let rays = rays.into();
        Self {
            truth,
            true_hits: truth.trace(&rays, cull),
            rays,
            query,
            cull,
        }
    }

    /// Leaves out the rays that truly hit nothing.
    pub fn drop_misses(&mut self) {
        let mut true_hits = self.true_hits.iter();
        self.rays
            .to_mut()
            .retain(|_| true_hits.next().is_some_and(Option::is_some));
        self.true_hits.retain(Option::is_some);
    }

    /// One judgement for each hit. Causes are `unnamed`.
    pub fn judge(&self, hits: &[Hit]) -> Result<Vec<Judgement>> {
        if let Some(highest) = hits.par_iter().filter_map(Hit::primitive).max() {
            check_primitive(self.truth.scene(), highest)
                .map_err(|cause| Error::Failed(format!("the tracer's hits are wrong: {cause}")))?;
        }
        let each = self
            .rays
            .par_iter()
            .zip(&self.true_hits)
            .zip(hits)
            .with_min_len(4096);
        Ok(each
            .map(|((ray, true_hit), hit)| self.judge_one(ray, true_hit.as_ref(), hit))
            .collect())
    }

    fn judge_one(&self, ray: &Ray, true_hit: Option<&TrueHit>, hit: &Hit) -> Judgement {
        let closest = match (true_hit, hit.found()) {
            (None, false) => return Verdict::Agree.into(),
            (None, true) => return Verdict::FalseAcceptance.into(),
            (Some(_), false) => return Verdict::FalseRejection.into(),
            (Some(_), true) if self.query == Query::Shadow => return Verdict::Agree.into(),
            (Some(closest), true) => closest,
        };
        let same = if hit.primitive == closest.primitive {
            Some(*closest)
        } else {
            self.truth.tie(ray, closest, hit.primitive, self.cull)
        };
        let tolerance = tolerance(self.truth, ray, same.as_ref().unwrap_or(closest));
        if let Some(TrueHit { at, .. }) = same {
            let error = (f64::from(hit.t) - at.t).abs();
            let weights = at.triangle.map(|true_values| {
                (f64::from(hit.u) - true_values.u)
                    .abs()
                    .max((f64::from(hit.v) - true_values.v).abs())
            });
            return Judgement {
                verdict: if error <= tolerance {
                    Verdict::Agree
                } else {
                    Verdict::WrongDistance
                },
                cause: None,
                t_error_ulps: Some((error / ulp(at.t)) as f32).filter(|error| error.is_finite()),
                barycentric_error: weights
                    .map(|error| error as f32)
                    .filter(|error| error.is_finite()),
            };
        }
        match self.truth.unbounded(ray, hit.primitive, hit.t.into()) {
            Some(at) if (at.t - closest.at.t).abs() <= tolerance => {
                let own = self::tolerance(
                    self.truth,
                    ray,
                    &TrueHit {
                        primitive: hit.primitive,
                        at,
                    },
                );
                let is_placed = (f64::from(hit.t) - at.t).abs() <= own.max(tolerance);
                if is_placed {
                    Verdict::Neighbour
                } else {
                    Verdict::WrongDistance
                }
                .into()
            }
            Some(at) if at.t > closest.at.t => Verdict::FalseRejection.into(),
            _ => Verdict::FalseAcceptance.into(),
        }
    }

    /// Neighbours that only share the true hit's plane: the ray passes well clear of them.
    pub fn strays(&self, hits: &[Hit], judgements: &[Judgement]) -> u64 {
        let is_stray = |((ray, hit), judgement): &((&Ray, &Hit), &Judgement)| {
            let weights = || {
                self.truth
                    .unbounded(ray, hit.primitive, hit.t.into())?
                    .triangle
            };
            judgement.verdict == Verdict::Neighbour
                && weights().is_some_and(|at| at.u.min(at.v).min(1.0 - at.u - at.v) < -GROSS_WEIGHT)
        };
        self.rays
            .iter()
            .zip(hits)
            .zip(judgements)
            .filter(is_stray)
            .count() as u64
    }
}

impl Truth {
    /// Each ray's true closest hit, with its values rounded to f32.
    pub fn hits(&self, rays: &[Ray], cull: Cull) -> Result<Vec<Hit>> {
        check_usable(rays)?;
        let hit = |ray| {
            self.closest(ray, cull)
                .map_or(Hit::MISS, |true_hit| true_hit.rounded())
        };
        Ok(rays.par_iter().with_min_len(256).map(hit).collect())
    }

    /// A verdict for each of the hits that a tracer found with these rays and settings.
    pub fn verdicts(
        &self,
        rays: &[Ray],
        hits: &[Hit],
        settings: &Settings,
    ) -> Result<Vec<Verdict>> {
        check_usable(rays)?;
        check_one_hit_each(rays, hits)?;
        let judgements = RayChunk::new(self, rays, settings.query, settings.cull).judge(hits)?;
        Ok(judgements
            .iter()
            .map(|judgement| judgement.verdict)
            .collect())
    }
}

fn check_usable(rays: &[Ray]) -> Result<()> {
    match rays.iter().position(|ray| !ray.is_usable()) {
        Some(number) => Err(Error::Input(format!(
            "ray {number} is not finite, or has no direction"
        ))),
        None => Ok(()),
    }
}
