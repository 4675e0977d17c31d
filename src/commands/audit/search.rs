//! Finds by prediction how far one value can go, and then runs the check itself just inside that.

use serde::Serialize;

use super::limits::Scope;
use super::trial::{Auditor, unless_unsupported};
use crate::base::Result;
use crate::base::numbers::round;
use crate::commands::check::Obstacle;
use crate::plan::axes::Configuration;

/// A value that fails the check retreats by this power of two, which halves a loss to the
/// threshold. Each further retreat is twice as long.
const FIRST_RETREAT: f64 = 0.5;
pub const LARGEST_EPSILON: f64 = 1e38;
/// No mesh that f32 holds is still held after scaling by this power of two, either way.
const SCALE_REACH: f64 = 280.0;
/// `exact` is right at any scale, but slow for a mesh whose size is beyond this power of two, either way.
const SIZE_REACH_OF_EXACT: f64 = 78.0;
/// Powers of two by which to look for any safe scale, when the user's own is not. The last
/// five find the narrow range that suits a fixed bias.
const SCALE_STARTS: [f64; 14] = [
    0.0, 4.0, 8.0, 16.0, 32.0, -8.0, -32.0, 64.0, -64.0, -4.0, 12.0, -12.0, -16.0, -20.0,
];
/// At an offset of this many times its size, a mesh is one point.
const FARTHEST_OFFSET: f64 = (1 << 26) as f64;
/// From this many scene sizes away, an f32 direction can hardly aim at the scene.
const FARTHEST_VIEW: f64 = 1e6;

/// The value that a search changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Varied {
    Epsilon,
    Scale,
    /// Each is tried in both directions.
    Offset,
    Bias,
    ViewDistance,
}

impl Varied {
    pub fn set(self, values: &Configuration, value: f64) -> Configuration {
        let mut values = values.clone();
        *match self {
            Self::Epsilon => &mut values.epsilon,
            Self::Scale => &mut values.scale,
            Self::Offset => &mut values.offset,
            Self::Bias => &mut values.bias,
            Self::ViewDistance => &mut values.view_distance,
        } = value;
        values
    }
}

/// The end of a range.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Limit {
    pub value: f64,
    pub limited_by: Obstacle,
}

impl Limit {
    fn at(value: f64, limited_by: Obstacle) -> Self {
        Self { value, limited_by }
    }
}

pub struct RangeSearch<'a, 'b> {
    auditor: &'a mut Auditor<'b>,
    /// These stay as they are, but for the one that is varied.
    values: &'a Configuration,
    varied: Varied,
    scope: Scope,
    /// The search runs over powers of two. This one and all below it stand for 0.
    floor: f64,
    /// It stops within this many of them.
    resolution: f64,
}

/// Says what is in the way of some values, if anything is.
type Probe<'p> = &'p dyn Fn(&mut Auditor, &Configuration) -> Result<Option<Obstacle>>;

impl<'a, 'b> RangeSearch<'a, 'b> {
    pub fn new(
        auditor: &'a mut Auditor<'b>,
        values: &'a Configuration,
        varied: Varied,
        scope: Scope,
    ) -> Result<Self> {
        let size = libm::log2(auditor.size()?.max(f64::MIN_POSITIVE));
        // The finest is 4%, or two digits. A step in scale or offset builds a truth, so it gets 19%.
        let (floor, resolution) = match varied {
            Varied::Epsilon => (f32::MIN_EXP.into(), 1.0 / 16.0),
            Varied::Bias => (size - 36.0, 1.0 / 8.0),
            Varied::Offset => (size - 10.0, 0.25),
            Varied::Scale | Varied::ViewDistance => (f64::MIN_EXP.into(), 0.25),
        };
        Ok(Self {
            auditor,
            values,
            varied,
            scope,
            floor,
            resolution,
        })
    }

    fn exponent(&self, value: f64) -> f64 {
        libm::log2(value).max(self.floor)
    }

    fn value(&self, exponent: f64) -> f64 {
        match exponent > self.floor {
            true => round(libm::exp2(exponent), 2),
            false => 0.0,
        }
    }

    fn probe(&mut self, value: f64, probe: Probe) -> Result<Option<Obstacle>> {
        let [forward, backward] = [value, -value].map(|value| self.varied.set(self.values, value));
        match probe(self.auditor, &forward)? {
            None if self.varied == Varied::Offset => probe(self.auditor, &backward),
            obstacle => Ok(obstacle),
        }
    }

    fn check(&mut self, value: f64) -> Result<Option<Obstacle>> {
        let scope = self.scope;
        self.probe(value, &|auditor, values| auditor.obstacle(values, scope))
    }

    /// The last value that `probe` finds clear, on the way from `start` to `end`.
    pub fn bisect(&mut self, [start, end]: [f64; 2], probe: Probe) -> Result<Option<Limit>> {
        if self.probe(start, probe)?.is_some() {
            return Ok(None);
        }
        let Some(limited_by) = self.probe(end, probe)? else {
            return Ok(Some(Limit::at(end, Obstacle::EndOfSearch)));
        };
        let mut limit = Limit::at(start, limited_by);
        let [mut clear, mut blocked] = [start, end].map(|value| self.exponent(value));
        while (blocked - clear).abs() > self.resolution {
            let middle = (clear + blocked) / 2.0;
            let value = self.value(middle);
            match self.probe(value, probe)? {
                Some(obstacle) => (blocked, limit.limited_by) = (middle, obstacle),
                None => (clear, limit.value) = (middle, value),
            }
        }
        Ok(Some(limit))
    }

    /// The first value that passes the check, on the way back from `limit` to `start`, which must pass.
    pub fn confirm(&mut self, start: f64, mut limit: Limit) -> Result<Option<Limit>> {
        if self.check(start)?.is_some() {
            return Ok(None);
        }
        let [from, to] = [limit.value, start].map(|value| self.exponent(value));
        let mut retreat = FIRST_RETREAT;
        while let Some(limited_by) = self.check(limit.value)? {
            let value = match retreat < (to - from).abs() {
                true => self.value(from + retreat.copysign(to - from)),
                false => start,
            };
            limit = Limit { value, limited_by };
            retreat *= 2.0;
        }
        Ok(Some(limit))
    }

    fn predictor(
        &self,
    ) -> impl Fn(&mut Auditor, &Configuration) -> Result<Option<Obstacle>> + use<> {
        let scope = self.scope;
        let moves_mesh = matches!(self.varied, Varied::Scale | Varied::Offset);
        move |auditor, values| {
            let mut obstacle = None;
            if scope != Scope::Bounces {
                obstacle = auditor.predict_first_hits(values, moves_mesh)?;
            } else if moves_mesh {
                // A triangle that is gone has no acne.
                let lost = unless_unsupported(auditor.lost_triangles(values))?;
                let is_spoilt =
                    lost.is_none_or(|lost| lost.collapsed > auditor.limits.max_collapsed);
                obstacle = is_spoilt.then_some(Obstacle::Collapsed);
            }
            if scope != Scope::FirstHits && obstacle.is_none() {
                obstacle = auditor.predict_spawn(values, &[Obstacle::Acne, Obstacle::Leaks])?;
            }
            Ok(obstacle)
        }
    }

    /// The last safe value from `start` towards `end`. It stops short of `own` if that fails.
    fn last_safe(&mut self, [start, mut end]: [f64; 2], own: f64) -> Result<Option<Limit>> {
        if (start.min(end)..=start.max(end)).contains(&own) && self.check(own)?.is_some() {
            end = own;
        }
        match self.bisect([start, end], &self.predictor())? {
            Some(limit) => self.confirm(start, limit),
            None => Ok(None),
        }
    }

    /// A larger epsilon only loses more hits and accepts fewer false ones, so all between two that pass do.
    pub fn epsilons(&mut self) -> Result<Option<(f64, Limit)>> {
        let own = self.values.epsilon;
        let least = self.check(0.0)?.map_or(0.0, |_| own);
        let most = self.last_safe([least, LARGEST_EPSILON], own)?;
        Ok(most.map(|most| (least, most)))
    }

    /// The smallest and the largest safe scale.
    pub fn scales(&mut self) -> Result<Option<[Limit; 2]>> {
        let own = self.values.scale;
        let own_fails = self.check(own)?.is_some();
        let size = libm::log2(self.auditor.size()? / own);
        for shift in SCALE_STARTS.into_iter().skip(own_fails.into()) {
            let from = self.exponent(own) + shift;
            let start = if shift == 0.0 { own } else { self.value(from) };
            if self.probe(start, &self.predictor())?.is_some() {
                continue;
            }
            let [least, most] = [-1.0, 1.0].map(|outward| {
                let of_exact = outward * SIZE_REACH_OF_EXACT - size;
                let end = match self.values.kernel.is_exact() && (of_exact - from) * outward > 0.0 {
                    true => of_exact,
                    false => from + outward * SCALE_REACH,
                };
                self.last_safe([start, self.value(end)], own)
            });
            return Ok(least?.zip(most?).map(Into::into));
        }
        Ok(None)
    }

    /// The largest offset up to which every offset is safe.
    pub fn offset(&mut self) -> Result<Option<Limit>> {
        let end = round(self.auditor.size()? * FARTHEST_OFFSET, 2);
        self.last_safe([0.0, end], self.values.offset.abs())
    }

    /// How far away the camera may be, in scene sizes.
    pub fn view_distance(&mut self) -> Result<Option<Limit>> {
        let own = self.values.view_distance;
        let start = self.check(own)?.map_or(own, |_| own.min(1.0));
        self.last_safe([start, FARTHEST_VIEW.max(own)], own)
    }
}

impl Auditor<'_> {
    /// What is predicted to fail the check of first hits. Where a search `moves_mesh`, that is also
    /// what rounding could do at a placement like this one.
    fn predict_first_hits(
        &mut self,
        values: &Configuration,
        moves_mesh: bool,
    ) -> Result<Option<Obstacle>> {
        let (lost, seams) = match moves_mesh {
            true => (
                self.lost_triangles_at_worst(values)?,
                self.seams(self.values)?,
            ),
            false => (self.lost_triangles(values)?, None),
        };
        let seams = seams
            .filter(|seams| seams.may_open)
            .map_or(0, |seams| seams.count);
        if let Some(failure) = self.limits.mesh_failures(lost, seams).first() {
            return Ok(Some(failure.obstacle));
        }
        for sample in self.samples.clone() {
            let true_hits = self
                .loss(self.values, &sample, true)?
                .true_hits
                .unwrap_or(0);
            let predicted = unless_unsupported(self.predict(values, &sample))?.flatten();
            if predicted.is_none_or(|loss| loss > self.likely_to_pass(true_hits)) {
                return Ok(Some(Obstacle::Loss));
            }
        }
        Ok(None)
    }

    /// The largest predicted loss that a check of so many true hits would very likely pass.
    fn likely_to_pass(&self, true_hits: u64) -> f64 {
        let allowed = (0..=true_hits).take_while(|&lost| self.limits.check.allows(lost, true_hits));
        // A mesh that is collapsed where it stands has no true hits there, but may have elsewhere.
        allowed
            .last()
            .map_or(self.limits.check.limit / 4.0, |most| {
                (most as f64 - 1.5 * (most as f64).sqrt()).max(0.0) / true_hits as f64
            })
    }
}
