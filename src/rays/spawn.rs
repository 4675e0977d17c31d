//! The ways to keep a ray off the surface that it leaves, in f32 as a renderer has them.
//!
//! shaders/spawn.glsl has each in GLSL, and a test holds it to this file.

use glam::Vec3;

use crate::base::words::vocabulary;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::shapes::tested::unit_or;
use crate::geometry::shapes::{Primitive, RebuiltPoint};

/// The bias that most tutorials give.
pub const USUAL_BIAS: f64 = 1e-3;
/// Under this, `ulps` moves a coordinate by a fixed step. ULPs shrink to nothing there, but errors do not.
pub const NEAR_ZERO: f32 = 1.0 / 32.0;

vocabulary! {
    /// How a ray is kept from hitting the surface that it leaves.
    Spawn as "spawn method" {
        /// The interval starts at the bias.
        TMin = "t-min",
        /// It is not.
        None = "none",
        /// The origin moves by the bias along the geometric normal.
        Normal = "normal",
        /// The origin moves by a number of ULPs.
        Ulps = "ulps",
        /// The point is rebuilt on the surface, and moves by a bound on its error.
        Bound = "bound",
    }
}

impl Spawn {
    pub fn has_bias(self) -> bool {
        matches!(self, Self::TMin | Self::Normal)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Protection {
    pub spawn: Spawn,
    pub bias: f32,
}

impl Default for Protection {
    fn default() -> Self {
        Self {
            spawn: Spawn::TMin,
            bias: USUAL_BIAS as f32,
        }
    }
}

/// What a renderer knows of the hit that it is about to leave.
#[derive(Clone, Copy)]
pub struct Landing {
    pub primitive: Primitive,
    /// o + t d.
    pub point: Vec3,
    /// The geometric normal, on the side that the next ray leaves.
    pub normal: Vec3,
    pub weights: [f32; 2],
}

impl Landing {
    /// On the primitive's front.
    pub fn of(arrival: &Ray, hit: &Hit, primitive: Primitive) -> Self {
        let point = arrival.origin + arrival.direction * hit.t;

        Self {
            primitive,
            point,
            // The way back is on the right side of any surface, even a needle that has no normal in f32.
            normal: unit_or(primitive.outward(point), -arrival.direction),
            weights: [hit.u, hit.v],
        }
    }
}

impl Protection {
    /// The ray that leaves in `direction`, which has unit length.
    pub fn ray(self, landing: &Landing, direction: Vec3) -> Ray {
        let Landing { point, normal, .. } = *landing;
        let origin = match self.spawn {
            Spawn::None | Spawn::TMin => point,
            Spawn::Normal => point + normal * self.bias,
            Spawn::Ulps => by_ulps(point, normal),
            Spawn::Bound => out_of_box(
                landing.primitive.rebuild(point, normal, landing.weights),
                normal,
            ),
        };
        let t_min = if self.spawn == Spawn::TMin {
            self.bias
        } else {
            0.0
        };
        Ray::new(origin.into(), direction.into()).within(t_min, f32::MAX)
    }
}

/// Wächter and Binder, Ray Tracing Gems, 2019, chapter 6.
fn by_ulps(point: Vec3, normal: Vec3) -> Vec3 {
    let moved = |axis: usize| match point[axis] {
        p if p.abs() < NEAR_ZERO => p + normal[axis] / 65536.0,
        p => stepped(p, (256.0 * normal[axis]) as i32),
    };
    [0, 1, 2].map(moved).into()
}

/// So many floats further up. `value` must be farther than that from zero.
fn stepped(value: f32, steps: i32) -> f32 {
    let steps = if value < 0.0 { -steps } else { steps };
    f32::from_bits(value.to_bits().wrapping_add_signed(steps))
}

/// Moves a point clear of the box of its `error`, and `margin` further for the next test's own.
fn out_of_box(
    RebuiltPoint {
        point,
        error,
        margin,
    }: RebuiltPoint,
    normal: Vec3,
) -> Vec3 {
    let moved = point + normal * (normal.abs().dot(error) + margin.max(f32::MIN_POSITIVE));
    // That sum may have rounded back towards the surface.
    let rounded_away = |axis: usize| match (moved[axis], normal[axis]) {
        (0.0, _) | (_, 0.0) => moved[axis],
        (value, outward) => stepped(value, outward.signum() as i32),
    };
    [0, 1, 2].map(rounded_away).into()
}

#[cfg(feature = "full")]
#[cfg(test)]
mod tests;
