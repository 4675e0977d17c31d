//! How near to a primitive counts as rounding.

use glam::{DVec3, Vec3};

use super::truth::{TrueHit, Truth};
use crate::base::floats::ulp;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::estimate::{TriangleValues, size};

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
    pub(crate) fn ulp(&self, ray: &WideRay, number: u32) -> f64 {
        let primitive = self.scene().primitive(number);
        let measured_from =
            |zero: DVec3| ulp(primitive.reach(zero, size).max(size(ray.origin - zero)));
        let of_f32 = measured_from(DVec3::ZERO);
        match self.scene().unrounded {
            Some(_) => measured_from(ray.origin).clamp(FINEST_SHARE * of_f32, of_f32),
            None => of_f32.max(self.ulp_of_transform(ray, number).unwrap_or(0.0)),
        }
    }

    /// The same for a ray that is moved into the space of this primitive's instance.
    #[inline]
    fn ulp_of_transform(&self, ray: &WideRay, primitive: u32) -> Option<f64> {
        let meshes = self.transforms()?;
        let corners = self.scene().wide_triangle(primitive)?.map(DVec3::abs);
        let extent = corners.into_iter().fold(ray.origin.abs(), DVec3::max);
        Some(ulp(meshes.reach(meshes.locate(primitive)?.0, extent)))
    }

    /// The instance of a primitive, if the tracer may have rounded the ray anew for each.
    pub(crate) fn instance_of(&self, primitive: u32) -> Option<u32> {
        Some(self.transforms()?.locate(primitive)?.0)
    }

    /// The widest budget of any primitive, given the largest coordinate involved.
    pub(crate) fn widest_budget(&self, size: f64) -> f64 {
        let reach = self.transforms().map(|meshes| meshes.most_reach(size));
        BUDGET_ULPS * ulp(reach.unwrap_or(size))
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
        let is_small = |values: TriangleValues| values.det.abs() <= most_det;
        (hit.at.triangle.is_none_or(is_small) || self.transforms().is_some())
            && self.is_too_coarse(ray, hit.primitive)
    }
}
