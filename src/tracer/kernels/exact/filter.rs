use glam::{Vec3, Vec3Swizzles};

use super::numbers::{Pair, exponents, power_of_two};

const VIEW_ERROR: f32 = 20.0 * f32::EPSILON;

#[inline(always)]
pub fn shrink(exponent: i32) -> f32 {
    power_of_two((126 - exponent).min(64))
}

#[inline(always)]
fn on_one_side(v: Vec3, bound: f32) -> bool {
    (v.min_element() > bound) | (v.max_element() < -bound)
}

/// Without short circuits, so that the loop over a tile has no branches.
#[inline(always)]
pub fn clearly_misses(pair: &Pair) -> bool {
    let of_points = pair.top_exponent();
    let of_direction = exponents(pair.direction).max_element();
    let scale = shrink(of_points);
    let d = pair.direction * shrink(of_direction);
    let origin = pair.origin * scale;
    let a = pair.corners[0] * scale - origin;
    let b = pair.corners[1] * scale - origin;
    let c = pair.corners[2] * scale - origin;

    let size = d.abs();
    let x_is_longest = (size.x >= size.y) & (size.x >= size.z);
    let z_is_longest = !x_is_longest & (size.z >= size.y);
    let without_y = Vec3::new(d.z, 0.0, -d.x);
    let across = if z_is_longest {
        without_y
    } else {
        Vec3::new(d.y, -d.x, 0.0)
    };
    let up = if x_is_longest {
        without_y
    } else {
        Vec3::new(0.0, d.z, -d.y)
    };
    let x = Vec3::new(across.dot(a), across.dot(b), across.dot(c));
    let y = Vec3::new(up.dot(a), up.dot(b), up.dot(c));

    let weights = x.yzx() * y.zxy() - y.yzx() * x.zxy();
    let bound = 5.0 * VIEW_ERROR * (x.abs().max(y.abs()).max_element() + VIEW_ERROR);
    let is_outside = (weights.min_element() < -bound) & (weights.max_element() > bound);
    (of_points.max(of_direction) <= 252)
        & (is_outside | on_one_side(x, VIEW_ERROR) | on_one_side(y, VIEW_ERROR))
}
