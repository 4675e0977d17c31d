//! How near to a primitive counts as rounding.

use glam::{DVec3, Vec3};

use super::truth::{TrueHit, Truth};
use crate::base::floats::ulp;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::estimate::size;

/// How far rounding can move a ray, in ULPs of the largest coordinate involved. docs/figures.md has
/// its calibration.
pub const BUDGET_ULPS: f64 = 16.0;

/// The ULP of the largest coordinate of these points.
pub fn coarsest_ulp(points: impl IntoIterator<Item = Vec3>) -> f64 {
    let sizes = points.into_iter().map(|point| point.abs().max_element());
    ulp(sizes.fold(0.0, f32::max).into())
}

/// Far from the origin, f64 cannot place a nearby ray more finely than this share of an f32's ULP.
const FINEST_SHARE: f64 = 1.0 / 16384.0;

impl Truth {
    /// The length that a ULP has for this ray and this primitive.
    ///
    /// A tracer in f64 is held to what f32 could do after moving the ray's origin to 0.
    pub(crate) fn ulp(&self, ray: &WideRay, primitive: u32) -> f64 {
        let primitive = self.scene().primitive(primitive);
        let measured_from =
            |zero: DVec3| ulp(primitive.reach(zero, size).max(size(ray.origin - zero)));
        let of_f32 = measured_from(DVec3::ZERO);
        match self.scene().unrounded {
            Some(_) => measured_from(ray.origin).clamp(FINEST_SHARE * of_f32, of_f32),
            None => of_f32,
        }
    }

    /// Whether the budget reaches from the middle of the primitive to its rim. Rounding then
    /// excuses losing it, wherever the ray hits.
    pub(crate) fn is_too_coarse(&self, ray: &WideRay, primitive: u32) -> bool {
        self.scene().primitive(primitive).inner_radius() <= BUDGET_ULPS * self.ulp(ray, primitive)
    }

    /// The same for a hit, whose determinant mostly settles it. A triangle's inner radius is twice
    /// its area over its perimeter, and det is at most twice its area times the direction's length.
    #[inline]
    pub(crate) fn is_coarse_hit(&self, ray: &WideRay, hit: &TrueHit) -> bool {
        let [low, high] = self.scene().bounds;
        // The bounds are from before rounding.
        let rounding = ulp(size(low).max(size(high)).max(size(ray.origin)) * 1.001);
        let most_perimeter = 3.0 * (low.distance(high) + 2.0 * rounding);
        let most_det = BUDGET_ULPS * rounding * most_perimeter * ray.direction.length();
        hit.at
            .triangle
            .is_none_or(|values| values.det.abs() <= most_det)
            && self.is_too_coarse(ray, hit.primitive)
    }
}
