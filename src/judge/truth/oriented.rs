//! Boxes that are turned to fit long, thin triangles, which leave an upright box almost empty.

use glam::{DVec3, Vec3};

use super::WideRay;

/// Of the sum of the sizes of a ray's origin and a box's farthest point. Rounding moves a point of
/// the ray, or a side of the box, along an axis by under 8 × 2^-53 of that; this is 128 × 2^-53.
const ROUNDING: f64 = 1.0 / (1u64 << 46) as f64;

/// A distance to a side has three roundings of 2^-53. Two of them differ by much less than this.
const SLACK: f64 = 1.0 / (1u64 << 48) as f64;

/// The points whose product with each axis is between `low` and `high`. Nothing relies on the axes
/// being exactly at right angles, or exactly of length 1.
pub struct OrientedBox {
    axes: [Vec3; 3],
    low: DVec3,
    high: DVec3,
}

fn size(vector: DVec3) -> f64 {
    vector.abs().element_sum()
}

impl OrientedBox {
    /// Around `points`, and turned like the triangle `model`: along its longest edge and its normal.
    pub fn around(points: impl Iterator<Item = DVec3>, [a, b, c]: [DVec3; 3]) -> Self {
        let longer = |one: DVec3, other: DVec3| {
            if one.length_squared() < other.length_squared() {
                other
            } else {
                one
            }
        };
        let along = longer(longer(b - a, c - a), c - b);
        let normal = (b - a).cross(c - a);
        let axes = [along, normal.cross(along), normal];
        let mut fitted = Self {
            axes: axes.map(|axis| axis.normalize_or_zero().as_vec3()),
            low: DVec3::INFINITY,
            high: DVec3::NEG_INFINITY,
        };
        let mut farthest = 0.0;
        for point in points {
            let turned = fitted.turn(point);
            fitted.low = fitted.low.min(turned);
            fitted.high = fitted.high.max(turned);
            farthest = size(point).max(farthest);
        }
        fitted.low -= ROUNDING * farthest;
        fitted.high += ROUNDING * farthest;
        fitted
    }

    pub fn extent(&self) -> DVec3 {
        self.high - self.low
    }

    #[inline]
    fn turn(&self, vector: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.as_dvec3().dot(vector)).into()
    }

    /// Whether the ray may come within `padding` of the box.
    #[inline(never)] // Few nodes have one.
    pub fn meets(&self, ray: &WideRay, padding: f64) -> bool {
        let [mut entry, mut exit] = [ray.t_min, ray.t_max];
        let origin = self.turn(ray.origin);
        let inverse = self.turn(ray.direction).recip();
        let margin = ROUNDING * size(ray.origin) + padding;
        let to_low = (self.low - margin - origin) * inverse;
        let to_high = (self.high + margin - origin) * inverse;
        for axis in 0..3 {
            let [near, far] = match inverse[axis] < 0.0 {
                true => [to_high[axis], to_low[axis]],
                false => [to_low[axis], to_high[axis]],
            };
            // A ray that runs along a face gives 0 × ∞. These comparisons ignore that NaN.
            entry = if near > entry { near } else { entry };
            exit = if far < exit { far } else { exit };
        }
        entry <= exit + exit.abs() * SLACK
    }
}
