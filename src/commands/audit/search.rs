//! Finds by prediction how far a value can go, and then runs the check itself just inside that.

use super::answer::SafeLimit;
use super::gate::Obstacle;
use super::spawn::BOTH_FLAWS;
use super::trial::{Auditor, Checked, PredictionRays};
use crate::base::numbers::round;
use crate::base::{Error, Result};
use crate::geometry::scene::Placement;
use crate::tracer::interface::Settings;

/// Searches run over powers of two, and stop within this many: 4%, which is two digits.
const EPSILON_RESOLUTION: f64 = 1.0 / 16.0;
/// Each step in scale or offset builds a truth, so those searches are coarser: 19%.
pub const PLACEMENT_RESOLUTION: f64 = 0.25;
/// No mesh that f32 holds is still held after scaling by this power of two, either way.
const SCALE_REACH: f64 = 280.0;
/// `exact` is right at any scale, but slow for a mesh whose size is beyond this power of two, either way.
const SIZE_REACH_OF_EXACT: f64 = 78.0;
/// Powers of two by which to look for any safe scale, when the user's own is not. The last
/// five find the narrow range that suits a fixed bias.
const SCALE_STARTS: [f64; 14] = [
    0.0, 4.0, 8.0, 16.0, 32.0, -8.0, -32.0, 64.0, -64.0, -4.0, 12.0, -12.0, -16.0, -20.0,
];
/// An epsilon or an offset that fails the check shrinks by this factor, which halves a loss to the
/// threshold. A scale moves by its square root.
pub const RETREAT: f64 = 0.7;
pub const CONFIRMATIONS: i32 = 4;

/// The last clear point on the way from `clear` to `blocked`, and what is in the way beyond it.
pub fn bisect(
    mut clear: f64,
    mut blocked: f64,
    resolution: f64,
    mut obstacle_at: impl FnMut(f64) -> Result<Option<Obstacle>>,
) -> Result<(f64, Obstacle)> {
    let mut beyond = Obstacle::Loss;
    while (blocked - clear).abs() > resolution {
        let middle = (clear + blocked) / 2.0;
        match obstacle_at(middle)? {
            Some(obstacle) => (blocked, beyond) = (middle, obstacle),
            None => clear = middle,
        }
    }
    Ok((clear, beyond))
}

pub fn power_of_two(exponent: f64) -> f64 {
    round(libm::exp2(exponent), 2)
}

fn loss_unless(is_safe: bool) -> Option<Obstacle> {
    (!is_safe).then_some(Obstacle::Loss)
}

impl SafeLimit {
    fn new(value: f64, limited_by: Obstacle, checked: Checked) -> Self {
        Self {
            value,
            limited_by,
            loss: checked.loss,
            predicted_limit: None,
            never_hittable: checked.triangles.never_hittable,
        }
    }
}

/// Looks for safe values around the user's own.
pub struct RangeSearch<'a, 'b> {
    auditor: &'a mut Auditor<'b>,
    /// At the user's own placement.
    sample: &'a PredictionRays,
    settings: &'a Settings,
    own_passes: bool,
    /// The largest predicted loss that the check would very likely pass.
    target: f64,
}

impl<'a, 'b> RangeSearch<'a, 'b> {
    pub fn new(
        auditor: &'a mut Auditor<'b>,
        sample: &'a PredictionRays,
        settings: &'a Settings,
        own: &Checked,
    ) -> Self {
        let gate = auditor.gate;
        let true_hits = own.loss.true_hits;
        let allowed = (0..=true_hits).take_while(|&lost| gate.allows_loss(lost, true_hits));
        // A mesh that is collapsed where it stands has no true hits there, but may have elsewhere.
        let target = allowed.last().map_or(gate.max_loss / 4.0, |most| {
            (most as f64 - 1.5 * (most as f64).sqrt()).max(0.0) / true_hits as f64
        });
        Self {
            auditor,
            sample,
            settings,
            own_passes: own.failures.is_empty(),
            target,
        }
    }

    /// The first of `value`, `value × step`, … that passes the check.
    fn confirm(
        &mut self,
        (value, mut limited_by): (f64, Obstacle),
        step: f64,
        mut check: impl FnMut(&mut Self, f64) -> Result<Checked>,
    ) -> Result<Option<SafeLimit>> {
        for attempt in 0..CONFIRMATIONS {
            let value = round(value * step.powi(attempt), 2);
            let checked = check(self, value)?;
            if checked.failures.is_empty() {
                return Ok(Some(SafeLimit::new(value, limited_by, checked)));
            }
            if !self.auditor.gate.allows_loss(0, checked.loss.true_hits) {
                break;
            }
            if !BOTH_FLAWS.contains(&limited_by) {
                limited_by = Obstacle::Loss;
            }
        }
        Ok(None)
    }

    fn with_epsilon(&self, epsilon: f64) -> Settings {
        Settings {
            epsilon: epsilon as f32,
            ..self.settings.clone()
        }
    }

    pub fn largest_epsilon(&mut self) -> Result<Option<SafeLimit>> {
        let at_zero = self
            .auditor
            .lost_triangles(self.sample, &self.with_epsilon(0.0))?;
        if self.auditor.gate.obstacle(at_zero).is_some() {
            return Ok(None);
        }
        let candidate = self.epsilon_reaching(self.target, true)?;
        let predicted_limit = Some(self.epsilon_reaching(self.auditor.gate.max_loss, false)?.0);
        let confirmed = self.confirm(candidate, RETREAT, |search, epsilon| {
            search
                .auditor
                .check(search.sample, &search.with_epsilon(epsilon))
        })?;
        Ok(confirmed.map(|limit| SafeLimit {
            predicted_limit,
            ..limit
        }))
    }

    fn epsilon_reaching(&mut self, loss: f64, counts_triangles: bool) -> Result<(f64, Obstacle)> {
        let [least, most] = [f32::MIN_EXP, f32::MAX_EXP - 1].map(f64::from);
        let (exponent, obstacle) = bisect(least, most, EPSILON_RESOLUTION, |exponent| {
            let settings = self.with_epsilon(power_of_two(exponent));
            let predicted = self.auditor.predict(self.sample, &settings)?;
            match loss_unless(predicted.is_some_and(|predicted| predicted <= loss)) {
                None if counts_triangles => {
                    let lost = self.auditor.lost_triangles(self.sample, &settings)?;
                    Ok(self.auditor.gate.obstacle(lost))
                }
                obstacle => Ok(obstacle),
            }
        })?;
        Ok((
            if exponent > least {
                power_of_two(exponent)
            } else {
                0.0
            },
            obstacle,
        ))
    }

    /// What is predicted to fail the check at this placement, or could at one like it.
    fn obstacle_at(&mut self, placement: Placement) -> Result<Option<Obstacle>> {
        let at_worst = self
            .auditor
            .lost_triangles_at_worst(placement, self.settings)?;
        if let Some(obstacle) = self.auditor.gate.obstacle(at_worst) {
            return Ok(Some(obstacle));
        }
        let predicted = match self.auditor.sample(placement, 1) {
            Err(Error::Unsupported(_)) => None,
            sample => self.auditor.predict(&sample?, self.settings)?,
        };
        match loss_unless(predicted.is_some_and(|loss| loss <= self.target)) {
            None if self.auditor.gate.covers_spawn => {
                let choice = self.auditor.own_spawn();
                self.auditor.spawn_obstacle(placement, choice, BOTH_FLAWS)
            }
            obstacle => Ok(obstacle),
        }
    }

    /// The last safe value from one power of two towards another. It stops short of the user's `own`
    /// value if that has failed.
    fn last_safe(
        &mut self,
        [start, mut end]: [f64; 2],
        own: f64,
        retreat: f64,
        place: impl Fn(f64) -> Placement,
    ) -> Result<Option<SafeLimit>> {
        let own = libm::log2(own);
        if !self.own_passes && (start.min(end)..=start.max(end)).contains(&own) {
            end = own;
        }
        let (exponent, obstacle) = bisect(start, end, PLACEMENT_RESOLUTION, |exponent| {
            self.obstacle_at(place(power_of_two(exponent)))
        })?;
        self.confirm(
            (power_of_two(exponent), obstacle),
            retreat,
            |search, value| search.check_at(place(value)),
        )
    }

    fn check_at(&mut self, placement: Placement) -> Result<Checked> {
        let sample = self.auditor.sample(placement, 1)?;
        self.auditor.check(&sample, self.settings)
    }

    /// From the power of two `start`, upwards if `outward` is 1 and downwards if it is −1.
    fn last_safe_scale(&mut self, start: f64, outward: f64) -> Result<Option<SafeLimit>> {
        let own = self.auditor.workload.scene.placement;
        let of_exact = outward * SIZE_REACH_OF_EXACT - libm::log2(self.auditor.size()? / own.scale);
        let end = match self.settings.kernel.is_exact() && (of_exact - start) * outward > 0.0 {
            true => of_exact,
            false => start + outward * SCALE_REACH,
        };
        let retreat = libm::pow(RETREAT, outward / 2.0);
        let place = |scale| Placement { scale, ..own };
        let mut limit = self.last_safe([start, end], own.scale, retreat, place)?;
        if let Some(limit) = &mut limit
            && (libm::log2(limit.value) - end).abs() < 2.0 * PLACEMENT_RESOLUTION
        {
            limit.limited_by = Obstacle::EndOfSearch;
        }
        Ok(limit)
    }

    /// The smallest and the largest safe scale, at the user's offset.
    pub fn scales(&mut self) -> Result<Option<[SafeLimit; 2]>> {
        let own = self.auditor.workload.scene.placement;
        let place = |scale| Placement { scale, ..own };
        for shift in SCALE_STARTS.into_iter().skip(usize::from(!self.own_passes)) {
            let start = libm::log2(own.scale) + shift;
            if self.obstacle_at(place(power_of_two(start)))?.is_some() {
                continue;
            }
            let mut end = |outward| self.last_safe_scale(start, outward);
            let Some(least) = end(-1.0)? else {
                break;
            };
            let most = end(1.0)?.filter(|most| most.value >= least.value);
            return Ok(most.map(|most| [least, most]));
        }
        Ok(None)
    }

    /// The largest offset up to which every offset is safe, at the user's scale.
    pub fn largest_offset(&mut self) -> Result<Option<SafeLimit>> {
        let own = self.auditor.workload.scene.placement;
        let place = |offset| Placement { offset, ..own };
        let reach = self.auditor.offset_reach()?;
        if !reach[0].is_finite() || self.obstacle_at(place(power_of_two(reach[0])))?.is_some() {
            return Ok(None);
        }
        let passes_at_origin = match own.offset {
            0.0 => self.own_passes,
            _ => self.check_at(place(0.0))?.failures.is_empty(),
        };
        match passes_at_origin {
            true => self.last_safe(reach, own.offset.abs(), RETREAT, place),
            false => Ok(None),
        }
    }
}
