//! The rules that give one answer its verdict and its severity.

use glam::{DVec2, Vec2};

use super::clues::{Clue, Clues};
use super::detour::Detour;
use super::judgement::Judgement;
use super::nearness::BUDGET_ULPS;
use super::truth::{TrueHit, Truth};
use crate::base::floats::ulp;
use crate::base::words::{Cause, Cull, Verdict};
use crate::geometry::ray::{Hit, WideRay};
use crate::geometry::shapes::Seen;
use crate::geometry::shapes::estimate::Crossing;
use crate::geometry::shapes::seen::RayFrame;

/// Distances this close, as a share of t, are the same place. docs/figures.md has its calibration.
const TOLERANCE: f64 = 1.0 / 65536.0;
/// No smaller error in u or v counts, so weights may be printed with four digits or held in f16.
const WEIGHT_TOLERANCE: f64 = 1.0 / 1024.0;
/// The same for a normal, whose direction is kept in three bytes.
const NORMAL_TOLERANCE: f64 = 1.0 / 64.0;
/// A grazing ray magnifies the error in t, which can slide a hit over an edge of its triangle. This
/// much of the triangle's longest edge is allowed.
const SLIDE: f64 = 1.0 / 16.0;

/// How far from `t` is still the same place. Among subnormals no f32 may be within [`TOLERANCE`].
fn tolerance_at(t: f64) -> f64 {
    (TOLERANCE * t.abs()).max(0f32.next_up().into())
}

/// The margin of an answer that rounding explains, or else what is wrong with a reported hit.
type Excuse = Result<f64, Option<Clue>>;

pub(super) fn excused(verdict: Verdict, excuse: Excuse) -> Judgement {
    Judgement {
        margin_ulps: excuse.ok().map(|margin| margin as f32),
        clues: Clues::from_iter(excuse.err().flatten()),
        ..Judgement::new(verdict)
    }
}

/// A tracer's hit or miss for one ray, beside what is true.
pub struct Answer<'a> {
    pub truth: &'a Truth,
    pub ray: WideRay,
    pub cull: Cull,
    pub true_hit: Option<&'a TrueHit>,
    pub hit: Hit,
    /// Whether the tracer gives weights. If so, a hit that lacks them has wrong ones.
    pub has_weights: bool,
}

/// A ray and one primitive, for measuring distances between them.
pub(super) struct Encounter {
    frame: RayFrame,
    seen: Seen,
    ulp: f64,
}

impl Encounter {
    /// How near the ray comes to the primitive.
    pub fn clearance_ulps(&self) -> f64 {
        self.seen.clearance(self.frame.depths) / self.ulp
    }

    /// From the ray's point at `t` to the primitive.
    pub fn off_primitive(&self, t: f64) -> f64 {
        self.seen.off_primitive(t * self.frame.speed)
    }

    /// The same in ULPs. A point that has slid over an edge is measured to the triangle's plane.
    pub fn off_hit_ulps(&self, t: f64) -> f64 {
        let distance = self.off_primitive(t);
        let longest_edge = self.seen.longest_edge();
        let may_have_slid = longest_edge.is_some_and(|edge| distance <= SLIDE * edge);
        let off_surface = self.seen.off_surface(t * self.frame.speed);
        off_surface.filter(|_| may_have_slid).unwrap_or(distance) / self.ulp
    }
}

impl Truth {
    /// `t` says how far along the ray the primitive is met. Only a plane has no size to tell that.
    pub(super) fn encounter(&self, ray: &WideRay, number: u32, t: f64) -> Encounter {
        let primitive = self.scene().primitive(number);
        let frame = RayFrame::of(ray);
        let of_point = match primitive.inner_radius() {
            f64::INFINITY => ulp(t * frame.speed),
            _ => 0.0,
        };
        Encounter {
            seen: primitive.seen(&frame),
            ulp: self.ulp(ray, number).max(of_point),
            frame,
        }
    }

    /// Near the origin, a large primitive's own rounding outweighs a share of t. That is allowed for
    /// as far as the point stays on the surface.
    pub(crate) fn is_same_place(&self, ray: &WideRay, place: &TrueHit, t: f64) -> bool {
        let error = (t - place.at.t).abs();
        let is_on_surface = || {
            let Encounter { frame, seen, ulp } = self.encounter(ray, place.primitive, t);
            let distance = seen.off_surface(t * frame.speed);
            distance.is_some_and(|distance| distance <= BUDGET_ULPS * ulp)
        };
        error <= tolerance_at(place.at.t)
            || (error <= TOLERANCE * self.reach(*ray, place.primitive) && is_on_surface())
    }
}

impl Answer<'_> {
    /// For a closest-hit query.
    pub fn judge_closest(&self) -> Judgement {
        let (Some(closest), true) = (self.true_hit, self.hit.found()) else {
            return self.judge_presence(|| self.excuse_hit(None));
        };
        let Self {
            truth, ray, hit, ..
        } = *self;
        let same = if hit.primitive == closest.primitive {
            Some(*closest)
        } else {
            truth.tie(ray, closest, hit.primitive, self.cull)
        };
        if let Some(same @ TrueHit { at, .. }) = same {
            let finite = |error: f64| Some(error as f32).filter(|error| error.is_finite());
            let is_placed = self.is_same_place(&same, hit.t.into());
            return Judgement {
                t_error_ulps: finite((f64::from(hit.t) - at.t).abs() / ulp(at.t)),
                barycentric_error: self.weight_error(&at).and_then(finite),
                ..self.judge_place(Verdict::Agree, &at, is_placed)
            };
        }
        let crossing = truth.unbounded(ray, hit.primitive, hit.t.into());
        let is_beside = |at: &Crossing| {
            self.is_same_place(closest, at.t) && !self.is_behind(closest, at.t.min(hit.t.into()))
        };
        if let Some(at) = crossing.filter(is_beside) {
            if !self.is_neighbour(closest) {
                return excused(Verdict::FalseAcceptance, self.excuse_hit(Some(&at)));
            }
            let primitive = hit.primitive;
            let is_placed = [closest, &TrueHit { primitive, at }]
                .iter()
                .any(|place| self.is_same_place(place, hit.t.into()));
            return self.judge_place(Verdict::Neighbour, &at, is_placed);
        }
        let verdict = match crossing {
            Some(at) if at.t > closest.at.t => Verdict::FalseRejection,
            _ => Verdict::FalseAcceptance,
        };
        let excuse = self.excuse_hit(crossing.as_ref()).and_then(|margin| {
            let is_beyond = f64::from(hit.t) > closest.at.t;
            let detour = if is_beyond {
                self.excuse_loss(closest)?
            } else {
                0.0
            };
            Ok(margin.max(detour))
        });
        excused(verdict, excuse)
    }

    /// For a shadow query whose hit names the blocker. Any t in the interval will do.
    pub fn judge_blocker(&self) -> Judgement {
        let excuse = || {
            self.check_interval()?;
            self.excuse_blocker(self.hit.primitive)
        };
        let (Some(closest), true) = (self.true_hit, self.hit.found()) else {
            return self.judge_presence(excuse);
        };
        let blocks = self.hit.primitive == closest.primitive
            || self.truth.is_hit(self.ray, self.hit.primitive, self.cull);
        match (blocks, self.check_interval()) {
            (true, Ok(())) => Judgement::new(Verdict::Agree),
            (true, Err(clue)) => excused(Verdict::WrongDistance, Err(clue)),
            (false, _) => match excuse() {
                Ok(_) => Judgement::new(Verdict::Neighbour),
                fault => excused(Verdict::FalseAcceptance, fault),
            },
        }
    }

    /// For a shadow query whose hit says only that the ray is blocked.
    pub fn judge_boolean(&self) -> Judgement {
        self.judge_presence(|| {
            let near = self
                .truth
                .near(self.ray, |size| self.truth.widest_budget(size));
            let margins = near.filter_map(|primitive| self.excuse_blocker(primitive).ok());
            margins.reduce(f64::min).ok_or(None)
        })
    }

    /// Compares only whether something is hit.
    fn judge_presence(&self, excuse_hit: impl FnOnce() -> Excuse) -> Judgement {
        match (self.true_hit, self.hit.found()) {
            (None, true) => excused(Verdict::FalseAcceptance, excuse_hit()),
            (Some(lost), false) => excused(Verdict::FalseRejection, self.excuse_loss(lost)),
            _ => Judgement::new(Verdict::Agree),
        }
    }

    /// For a hit on the right surface, which deserves `verdict` if its values are right too.
    fn judge_place(&self, verdict: Verdict, at: &Crossing, is_placed: bool) -> Judgement {
        if !is_placed || self.check_interval().is_err() {
            return excused(Verdict::WrongDistance, self.excuse_hit(Some(at)));
        }
        match self.check_weights(Some(at)) {
            Ok(()) => Judgement::new(verdict),
            Err(clue) => Judgement {
                cause: (clue == Some(Clue::Barycentrics)).then_some(Cause::Barycentrics),
                ..excused(Verdict::WrongDistance, Err(clue))
            },
        }
    }

    fn encounter(&self, number: u32, t: f64) -> Encounter {
        self.truth.encounter(&self.ray, number, t)
    }

    fn is_same_place(&self, place: &TrueHit, t: f64) -> bool {
        self.truth.is_same_place(&self.ray, place, t)
    }

    /// Whether a ray that gets to `t` has gone squarely through the true primitive. What lies there
    /// is hidden by it, and so is no neighbour, however near.
    fn is_behind(&self, closest: &TrueHit, t: f64) -> bool {
        t > closest.at.t && self.detour(t).is_blocked_by(closest)
    }

    /// Whether the ray all but hits the tracer's primitive, whose surface is at the true distance.
    fn is_neighbour(&self, closest: &TrueHit) -> bool {
        let encounter = self.encounter(self.hit.primitive, closest.at.t);
        let Encounter { frame, seen, ulp } = &encounter;
        let allowed = (BUDGET_ULPS * ulp).max(TOLERANCE * closest.at.t.abs() * frame.speed);
        self.excuse_facing(&encounter).is_ok() && seen.clearance(frame.depths) <= allowed
    }

    pub(super) fn check_interval(&self) -> Result<(), Option<Clue>> {
        // The reported t was rounded to f32, so the ends must be too.
        match self.hit.t {
            t if !t.is_finite() => Err(Some(Clue::NotFinite)),
            t if t < self.ray.t_min as f32 => Err(Some(Clue::BeforeInterval)),
            t if t > self.ray.t_max as f32 => Err(Some(Clue::BeyondInterval)),
            _ => Ok(()),
        }
    }

    /// The hit's weights, if they are to be judged. Any that it lacks are NaN.
    fn weights(&self) -> Option<DVec2> {
        let is_triangle = self.hit.primitive >= self.truth.scene().first_triangle();
        let weights = self.hit.weights().map_or(Vec2::NAN, Vec2::from);
        (self.has_weights && is_triangle).then(|| weights.into())
    }

    /// The larger error of the two weights, if they are numbers.
    fn weight_error(&self, at: &Crossing) -> Option<f64> {
        let weights = self.weights().filter(|weights| weights.is_finite())?;
        let true_values = at.triangle?;
        let errors = weights - DVec2::new(true_values.u, true_values.v);
        Some(errors.abs().max_element())
    }

    /// The narrower a triangle looks, the more its weights change when the ray moves. A ray in its
    /// plane has no crossing to be `at`, and there any numbers will do.
    fn check_weights(&self, at: Option<&Crossing>) -> Result<(), Option<Clue>> {
        let is_wrong = |at: &Crossing| {
            self.weight_error(at).is_some_and(|error| {
                error > WEIGHT_TOLERANCE && {
                    let Encounter { seen, ulp, .. } = self.encounter(self.hit.primitive, at.t);
                    error * seen.apparent_width().unwrap_or_default().abs() > BUDGET_ULPS * ulp
                }
            })
        };
        let are_no_numbers = self.weights().is_some_and(|weights| !weights.is_finite());
        match are_no_numbers || at.is_some_and(is_wrong) {
            true => Err(Some(Clue::Barycentrics)),
            false if self.has_wrong_normal() => Err(Some(Clue::Normal)),
            false => Ok(()),
        }
    }

    /// A sphere's normal is held against the tracer's own point, and may be turned either way.
    fn has_wrong_normal(&self) -> bool {
        self.hit.normal().is_some_and(|normal| {
            let shape = self.truth.scene().primitive(self.hit.primitive);
            let point = self.ray.origin + self.ray.direction * f64::from(self.hit.t);
            let astray = shape.height_of(point).abs()
                + BUDGET_ULPS * self.truth.ulp(&self.ray, self.hit.primitive);
            let allowed = NORMAL_TOLERANCE + astray / shape.inner_radius();
            let is_right =
                |side: f64| (normal.as_dvec3() * side).distance(shape.normal_at(point)) <= allowed;
            shape.is_curved() && !(is_right(1.0) || is_right(-1.0))
        })
    }

    /// Rounding can turn a back face around only if it is seen edge on.
    fn excuse_facing(&self, Encounter { seen, ulp, .. }: &Encounter) -> Excuse {
        let width = seen.apparent_width().filter(|_| self.cull == Cull::Back);
        within_budget((-width.unwrap_or_default()).max(0.0) / ulp, Clue::BackFace)
    }

    fn excuse_blocker(&self, primitive: u32) -> Excuse {
        let encounter = self.encounter(primitive, 0.0);
        let clearance = within_budget(encounter.clearance_ulps(), Clue::PassesClear)?;
        Ok(clearance.max(self.excuse_facing(&encounter)?))
    }

    /// How near the reported point is to the reported primitive, whose surface is crossed `at`.
    fn excuse_hit(&self, at: Option<&Crossing>) -> Excuse {
        self.check_interval()?;
        let encounter = self.encounter(self.hit.primitive, self.hit.t.into());
        let clearance = within_budget(encounter.clearance_ulps(), Clue::PassesClear)?;
        let off_hit = encounter.off_hit_ulps(self.hit.t.into());
        let margin = within_budget(off_hit, Clue::OffSurface)?.max(clearance);
        let facing = self.excuse_facing(&encounter)?;
        let side = self.excuse_far_side(&encounter)?;
        self.check_weights(at)?;
        Ok(margin.max(facing).max(side))
    }

    /// The near side of a sphere hides its far side, unless the ray all but touches it or starts on it.
    fn excuse_far_side(&self, Encounter { frame, ulp, .. }: &Encounter) -> Excuse {
        let shape = self.truth.scene().primitive(self.hit.primitive);
        let WideRay {
            origin,
            direction,
            t_min,
            ..
        } = self.ray;
        let Some(halfway) = shape
            .halfway(origin, direction)
            .filter(|&halfway| halfway > t_min)
        else {
            return Ok(0.0);
        };
        let beyond = (f64::from(self.hit.t) - halfway) * frame.speed;
        let outside = shape.height_of(origin + direction * t_min);
        within_budget(beyond.min(outside).max(0.0) / ulp, Clue::FarSide)
    }

    fn excuse_loss(&self, lost: &TrueHit) -> Excuse {
        let end = self.hit.t().map_or(self.ray.t_max, f64::from);
        self.detour(end).margin(lost).ok_or(None)
    }

    /// The way to the tracer's answer, which lies at `t_max`.
    fn detour(&self, t_max: f64) -> Detour<'_> {
        let ray = WideRay { t_max, ..self.ray };
        Detour::new(self.truth, ray, self.cull, self.hit.primitive())
    }
}

fn within_budget(margin: f64, flaw: Clue) -> Excuse {
    if margin <= BUDGET_ULPS {
        Ok(margin)
    } else {
        Err(Some(flaw))
    }
}
