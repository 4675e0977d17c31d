//! The rules that give a count of crossings its verdict and its severity.

use glam::DVec2;
use itertools::{Itertools, chain};

use super::answer::excused;
use super::clues::{Clue, Clues};
use super::detour::{Outline, TRIMS};
use super::judgement::Judgement;
use super::nearness::BUDGET_ULPS;
use super::truth::{Passage, TrueHit, Truth, right_counts};
use crate::base::words::{Cause, Cull, Verdict};
use crate::geometry::ray::{Hit, WideRay};
use crate::geometry::shapes::seen::RayFrame;

/// An end may move a budget along the ray and a budget aside, which is less than so many in all.
const REACH: f64 = 1.5;

/// A ray whose crossings are counted, with what is true of it.
pub struct CountedRay<'a> {
    truth: &'a Truth,
    ray: WideRay,
    cull: Cull,
    frame: RayFrame,
    pub passages: Vec<Passage>,
}

impl<'a> CountedRay<'a> {
    pub fn new(truth: &'a Truth, ray: WideRay, cull: Cull) -> Self {
        Self {
            truth,
            ray,
            cull,
            frame: RayFrame::of(&ray),
            passages: truth.passages(&ray, cull),
        }
    }

    /// By the usual rule for ties.
    pub fn true_count(&self) -> u32 {
        self.passages.iter().map(Passage::times).sum()
    }

    pub fn right_counts(&self) -> Vec<u32> {
        right_counts(&self.ray, &self.passages)
            .into_iter()
            .collect()
    }

    pub fn judge(&self, hit: Hit) -> Judgement {
        let count = hit.count().unwrap_or_default();
        let right = self.right_counts();
        if right.contains(&count) {
            return Judgement::new(Verdict::Agree);
        }
        let excess = count.saturating_sub(self.true_count());
        let verdict = match excess {
            0 => Verdict::FalseRejection,
            _ => Verdict::FalseAcceptance,
        };
        let judgement = excused(verdict, self.margin(count).ok_or(None));
        let is_duplicate = excess > 0
            && (hit.repeats_a_place()
                || excess <= self.spare_triangles(right.iter().all(|&right| right < count)));
        Judgement {
            cause: judgement.cause.or(is_duplicate.then_some(Cause::Duplicate)),
            has_wrong_parity: right.iter().all(|right| right % 2 != count % 2),
            ..judgement
        }
    }

    /// The primitives that the ray meets, or misses by no more than their budget.
    pub fn touched(&self) -> Vec<u32> {
        self.within_budgets(1.0)
    }

    fn within_budgets(&self, budgets: f64) -> Vec<u32> {
        let near = self
            .truth
            .near(self.ray, |size| budgets * self.truth.widest_budget(size));
        let is_touched = |&number: &u32| {
            self.truth
                .encounter(&self.ray, number, 0.0)
                .clearance_ulps()
                <= budgets * BUDGET_ULPS
        };
        let met = self.passages.iter().map(|passage| passage.primitive);
        chain(near.filter(is_touched), met)
            .sorted()
            .dedup()
            .collect()
    }

    /// What is special about the ray at any of its passages.
    pub fn clues(&self) -> Clues {
        let at_each = self.passages.iter().map(|passage| self.clues_at(passage));
        at_each.flat_map(Clues::iter).collect()
    }

    fn clues_at(&self, &Passage { primitive, at, .. }: &Passage) -> Clues {
        Clues::of_ray(self.truth, &self.ray, &TrueHit { primitive, at })
    }

    pub fn least_determinant(&self) -> Option<f64> {
        let triangles = self
            .passages
            .iter()
            .filter_map(|passage| passage.at.triangle);
        triangles.map(|values| values.det.abs()).reduce(f64::min)
    }

    /// How many touched triangles do not count, because a neighbour takes the place that they share. On
    /// an outline none may take it, and there only a count that `is_above_all` right ones shows a duplicate.
    fn spare_triangles(&self, is_above_all: bool) -> u32 {
        let scene = self.truth.scene();
        let counted = self.passages.iter().filter(|passage| passage.times() > 0);
        let corners = |number: u32| scene.wide_triangle(number).into_iter().flatten();
        let is_at_seam = |passage: &&Passage| {
            let clues = self.clues_at(passage);
            clues.has(Clue::Vertex) || clues.has(Clue::SharedEdge)
        };
        let at_seams = counted.clone().filter(is_at_seam);
        let taken = Vec::from_iter(at_seams.flat_map(|passage| corners(passage.primitive)));
        let counted = Vec::from_iter(counted.map(|passage| passage.primitive));
        let is_spare = |&number: &u32| {
            let is_met = is_above_all && self.passages.iter().any(|one| one.primitive == number);
            !counted.contains(&number)
                && (is_met || corners(number).any(|corner| taken.contains(&corner)))
        };
        self.touched().into_iter().filter(is_spare).count() as u32
    }

    /// How many ULPs away a parallel ray is that truly has this count, if within the budget. It is one
    /// ray for all the surfaces, so from well inside a closed mesh its count is odd.
    fn margin(&self, count: u32) -> Option<f64> {
        let ulp = |number| self.truth.ulp(&self.ray, number);
        let in_doubt = self.within_budgets(REACH).into_iter();
        let in_doubt = in_doubt.filter(|&number| self.outline_of(number, ulp(number)).is_some());
        let ulps = in_doubt.map(ulp).sorted_by(f64::total_cmp).dedup();
        ulps.into_iter().find_map(|ulp| self.margin_in(ulp, count))
    }

    /// A primitive's borders within this budget, unless no ray within it could meet it otherwise.
    fn outline_of(&self, number: u32, ulp: f64) -> Option<Outline> {
        let seen = self.truth.scene().primitive(number).seen(&self.frame);
        let mut outline = Outline::new(BUDGET_ULPS * ulp, self.frame.depths);
        outline.add(&seen);
        let moved = |end: f64| [-1.0, 1.0].map(|way| end + way * BUDGET_ULPS * ulp);
        outline.add_at_depths(&seen, self.frame.depths.into_iter().flat_map(moved));
        let is_near = |&depth: &f64| seen.off_primitive(depth) <= REACH * BUDGET_ULPS * ulp;
        (!outline.is_empty() || self.frame.depths.iter().any(is_near)).then_some(outline)
    }

    /// The same for ULPs of this length.
    fn margin_in(&self, ulp: f64, count: u32) -> Option<f64> {
        let radius = BUDGET_ULPS * ulp;
        let mut outline = Outline::new(radius, self.frame.depths);
        let mut in_doubt = Vec::new();
        for number in self.truth.within(self.ray, REACH * radius).sorted() {
            if let Some(own) = self.outline_of(number, ulp) {
                outline.join(own);
                in_doubt.push(number);
            }
        }
        let is_sure = |passage: &&Passage| in_doubt.binary_search(&passage.primitive).is_err();
        let sure: u32 = self
            .passages
            .iter()
            .filter(is_sure)
            .map(Passage::times)
            .sum();
        let wanted = count.checked_sub(sure)?;

        let mut best: Option<f64> = None;
        for step in chain([DVec2::ZERO], outline.steps_to_each_side(ulp)) {
            let aside = (step.length() / ulp).min(BUDGET_ULPS);
            if best.is_some_and(|best| best <= aside) {
                break;
            }
            let along = self.change_of_ends(step, &in_doubt, ulp, wanted);
            best = chain(best, along.map(|along| along.max(aside))).reduce(f64::min);
        }
        best
    }

    /// By how many ULPs the ends of the interval must move, for the ray that is a `step` aside to pass
    /// through these primitives so many times.
    fn change_of_ends(
        &self,
        step: DVec2,
        primitives: &[u32],
        ulp: f64,
        wanted: u32,
    ) -> Option<f64> {
        let WideRay { t_min, t_max, .. } = self.ray;
        let unit = ulp / self.frame.speed;
        let longest = WideRay {
            origin: self.ray.origin + self.frame.sideways(step),
            t_min: t_min - BUDGET_ULPS * unit,
            t_max: t_max + BUDGET_ULPS * unit,
            ..self.ray
        };
        let mut passages = Vec::new();
        for &number in primitives {
            self.truth
                .add_passages(&longest, number, self.cull, &mut passages);
        }
        let count_when_longer_by = |ulps: f64| -> u32 {
            let interval = t_min - ulps * unit..=t_max + ulps * unit;
            let within = passages
                .iter()
                .filter(|passage| interval.contains(&passage.at.t));
            within.map(Passage::times).sum()
        };
        // As the ends move, crossings come and go one at a time.
        let reaches = |&ulps: &f64| {
            (count_when_longer_by(-ulps)..=count_when_longer_by(ulps)).contains(&wanted)
        };
        chain(TRIMS, [BUDGET_ULPS]).find(reaches)
    }
}
