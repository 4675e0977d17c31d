//! Judges a hit that is a distance alone, as if it named the primitive that suits it best.

use itertools::Itertools;

use super::answer::{Answer, excused};
use super::clues::Clue;
use super::judgement::Judgement;
use super::nearness::BUDGET_ULPS;
use super::truth::{TrueHit, Truth};
use super::verdict::RayChunk;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::Verdict;
use crate::geometry::ray::{Hit, WideRay};

/// The least of the huge numbers that libraries commonly leave in t for a miss.
const FAR_AWAY: f32 = 1e30;

impl Truth {
    /// The primitives that the ray's point at `t` lies on, but for rounding. The nearest is first.
    pub(crate) fn primitives_at(&self, ray: &WideRay, t: f32) -> Vec<u32> {
        let t = f64::from(t);
        if !t.is_finite() {
            return Vec::new();
        }
        let ray = WideRay {
            t_min: ray.t_min.min(t),
            t_max: ray.t_max.max(t),
            ..*ray
        };
        let with_distance = |primitive: u32| {
            let encounter = self.encounter(&ray, primitive, t);
            let is_crossed_there = || {
                let crossing = self.unbounded(ray, primitive, t);
                crossing.is_some_and(|at| self.is_same_place(&ray, &TrueHit { primitive, at }, t))
            };
            let is_on_it = encounter.clearance_ulps() <= BUDGET_ULPS
                && (encounter.off_hit_ulps(t) <= BUDGET_ULPS || is_crossed_there());
            is_on_it.then(|| (primitive, encounter.off_primitive(t)))
        };
        let radius = |size| self.widest_budget(size);
        let near = self
            .near(ray, radius)
            .chain(self.near_without_area(ray, radius));
        let near = near.filter_map(with_distance);
        let sorted = near.sorted_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        sorted.map(|(primitive, _)| primitive).collect()
    }
}

impl Answer<'_> {
    /// For a closest-hit query. The verdict is never `neighbour`, since no primitive was chosen.
    pub fn judge_distance(&self) -> Judgement {
        let naming = |primitive: u32| {
            let answer = Answer {
                hit: Hit::without_weights(primitive, self.hit.t),
                has_weights: false,
                ..*self
            };
            match answer.judge_closest() {
                near if near.verdict == Verdict::Neighbour => Judgement::new(Verdict::Agree),
                other => other,
            }
        };
        let as_true = self.true_hit.map(|hit| naming(hit.primitive));
        if let Some(right) = as_true.filter(|judgement| judgement.severity().is_none()) {
            return right;
        }
        let mut nearest = None;
        for primitive in self.truth.primitives_at(&self.ray, self.hit.t) {
            let judgement = naming(primitive);
            if !judgement.is_fault() {
                return judgement;
            }
            nearest.get_or_insert(judgement);
        }
        let flaw = self.check_interval().and(Err(Some(Clue::OffSurface)));
        let on_nothing = excused(Verdict::FalseAcceptance, flaw);
        let excusable = as_true.filter(|judgement| !judgement.is_fault());
        excusable.or(nearest).or(as_true).unwrap_or(on_nothing)
    }

    /// For a shadow query, where any t in the interval will do.
    pub fn judge_blocked_at(&self) -> Judgement {
        match (self.check_interval(), self.true_hit) {
            (Ok(()), _) => self.judge_boolean(),
            (Err(clue), Some(_)) => excused(Verdict::WrongDistance, Err(clue)),
            (Err(clue), None) => excused(Verdict::FalseAcceptance, Err(clue)),
        }
    }
}

impl RayChunk<'_> {
    /// Refuses distances that have no miss among them, if some number seems to stand for one.
    pub(super) fn check_misses(&self, hits: &[Hit]) -> Result<()> {
        if hits.len() < 2 || !hits.iter().all(Hit::is_distance_alone) {
            return Ok(());
        }
        let is_on_nothing = |&at: &usize| {
            let primitives = self.truth.primitives_at(&self.ray(at), hits[at].t);
            primitives.is_empty()
        };
        let is_usual = |&at: &usize| {
            let t = hits[at].t;
            t == 0.0 || t == self.rays[at].t_max || t >= FAR_AWAY
        };
        let misses = (0..hits.len()).filter(|&at| self.true_hits[at].is_none());
        let are_alike = misses.clone().map(|at| hits[at].t).all_equal();
        let suspects = (0..hits.len()).filter(is_usual);
        match suspects
            .chain(misses.filter(|_| are_alike).take(1))
            .find(is_on_nothing)
        {
            None => Ok(()),
            Some(at) => Err(invalid!(
                "every ray has a distance, but ray {} meets nothing at its t = {:?}. If that number \
                 stands for a miss, write `inf` instead; if not, name each hit's primitive too",
                self.first + at as u64,
                hits[at].t
            )),
        }
    }
}
