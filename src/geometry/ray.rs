//! Rays, and what tracers answer for them. The layouts are those of `shaders/ray.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// The points `origin + t × direction` with `t_min ≤ t ≤ t_max`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Ray {
    pub(crate) origin: Vec3,
    pub(crate) t_min: f32,
    pub(crate) direction: Vec3,
    pub(crate) t_max: f32,
}

impl Ray {
    /// A ray from `t = 0` on, with no upper limit. The direction is not normalised.
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self {
            origin: origin.into(),
            t_min: 0.0,
            direction: direction.into(),
            t_max: f32::MAX,
        }
    }

    /// The same ray within `[t_min, t_max]`. An infinite end becomes the largest f32.
    #[must_use]
    pub fn within(self, t_min: f32, t_max: f32) -> Self {
        let [t_min, t_max] = [t_min, t_max].map(|end| end.clamp(f32::MIN, f32::MAX));
        Self {
            t_min,
            t_max,
            ..self
        }
    }

    /// The point at `t = 0`.
    pub fn origin(&self) -> [f32; 3] {
        self.origin.into()
    }

    /// The step for one unit of `t`, of any length but zero.
    pub fn direction(&self) -> [f32; 3] {
        self.direction.into()
    }

    /// The least `t` that counts.
    pub fn t_min(&self) -> f32 {
        self.t_min
    }

    /// The greatest `t` that counts.
    pub fn t_max(&self) -> f32 {
        self.t_max
    }

    /// The same as [`new`](Self::new), rounded from f64.
    pub(crate) fn rounding(origin: DVec3, direction: DVec3) -> Self {
        Self::new(origin.as_vec3().into(), direction.as_vec3().into())
    }

    /// Whether every value is finite, and the direction not zero.
    #[inline]
    pub(crate) fn is_usable(&self) -> bool {
        let values: [f32; 8] = bytemuck::cast(*self);
        values.iter().all(|value| value.is_finite()) && self.direction != Vec3::ZERO
    }
}

/// A ray in f64, as a file may give it, or moved by less than f32 could hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WideRay {
    pub origin: DVec3,
    pub direction: DVec3,
    pub t_min: f64,
    pub t_max: f64,
}

impl From<&Ray> for WideRay {
    fn from(ray: &Ray) -> Self {
        Self {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            t_min: ray.t_min.into(),
            t_max: ray.t_max.into(),
        }
    }
}

impl WideRay {
    #[inline]
    pub fn rounded(&self) -> Ray {
        Ray::rounding(self.origin, self.direction).within(self.t_min as f32, self.t_max as f32)
    }
}

/// Stands for a weight that was not given, as in `shaders/kernels/user.glsl`. NaN could not, since
/// it is also what a wrong calculation gives.
const NO_WEIGHT: f32 = f32::MIN;

/// Stands for the primitive of a hit that is a distance alone.
const NO_PRIMITIVE: u32 = u32::MAX - 3;

/// In place of v, this stands before the three bytes of a normal's direction, as in `shaders/spheres/user.glsl`.
/// The normal's length is in place of u.
const NORMAL_TAG: u8 = 0xfe;

/// A count of crossings is added to this, and stands in the place of the primitive.
const NO_CROSSINGS: u32 = 1 << 31;
pub const MOST_CROSSINGS: u32 = (1 << 30) - 1;

/// A tracer's answer for one ray: a primitive and a distance, a count of crossings, or a miss.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Hit {
    pub(crate) primitive: u32,
    pub(crate) t: f32,
    pub(crate) u: f32,
    pub(crate) v: f32,
}

impl Hit {
    /// The ray hit nothing.
    pub const MISS: Self = Self {
        primitive: u32::MAX,
        t: 0.0,
        u: 0.0,
        v: 0.0,
    };

    /// The answer to a shadow query from a tracer that knows only that the ray is blocked. Its
    /// primitive and its distance mean nothing.
    pub const BLOCKED: Self = Self {
        primitive: u32::MAX - 2,
        ..Self::MISS
    };

    /// A hit on `primitive` at `t`, where `u` and `v` weigh a triangle's second and third vertex.
    ///
    /// If you do not compute weights, pass NaN for both in every hit, and they are not judged. Once
    /// one hit has weights, all are judged.
    pub fn new(primitive: u32, t: f32, u: f32, v: f32) -> Self {
        match u.is_nan() && v.is_nan() {
            true => Self::without_weights(primitive, t),
            false => Self { primitive, t, u, v },
        }
    }

    /// A hit at `t`, from a tracer that does not say what it hit.
    pub fn at_distance(t: f32) -> Self {
        Self::without_weights(NO_PRIMITIVE, t)
    }

    /// A hit on a sphere, with the unit normal that the tracer found there. It may point inward or outward.
    pub fn with_normal(primitive: u32, t: f32, normal: [f32; 3]) -> Self {
        let (direction, u) = Vec3::from(normal).normalize_and_length();
        let [x, y, z] = direction
            .to_array()
            .map(|part| ((part * 127.0).round() as i8).cast_unsigned());
        let u = if Vec3::from(normal).is_finite() {
            u
        } else {
            f32::NAN
        };
        Self {
            primitive,
            t,
            u,
            v: f32::from_le_bytes([x, y, z, NORMAL_TAG]),
        }
    }

    /// The normal that its tracer gave, with its direction rounded.
    pub(crate) fn normal(&self) -> Option<Vec3> {
        let [x, y, z, tag] = self.v.to_le_bytes();
        let direction = Vec3::from([x, y, z].map(|part| f32::from(part.cast_signed())));
        (tag == NORMAL_TAG && self.is_place()).then(|| direction.normalize_or_zero() * self.u)
    }

    /// The answer to a query for crossings. A count of 0 is a [`MISS`](Self::MISS).
    pub fn crossings(count: u32) -> Self {
        match count {
            0 => Self::MISS,
            _ => Self {
                primitive: NO_CROSSINGS + count.min(MOST_CROSSINGS),
                ..Self::MISS
            },
        }
    }

    /// The number of [`crossings`](Self::crossings). It is 0 for a miss, and a hit has none.
    pub fn count(&self) -> Option<u32> {
        match self.found() {
            true => {
                (self.primitive.checked_sub(NO_CROSSINGS)).filter(|&count| count <= MOST_CROSSINGS)
            }
            false => Some(0),
        }
    }

    /// The same count, from a list of hits that has one place twice.
    pub(crate) fn with_repeated_place(self) -> Self {
        Self { u: 1.0, ..self }
    }

    pub(crate) fn repeats_a_place(&self) -> bool {
        self.u == 1.0
    }

    /// Whether it is neither a miss nor a count.
    fn is_place(&self) -> bool {
        self.count().is_none()
    }

    pub(crate) fn is_distance_alone(&self) -> bool {
        self.primitive == NO_PRIMITIVE
    }

    pub(crate) fn without_weights(primitive: u32, t: f32) -> Self {
        Self {
            primitive,
            t,
            u: NO_WEIGHT,
            v: NO_WEIGHT,
        }
    }

    /// The same hit on a triangle whose second and third vertex have changed places.
    pub(crate) fn with_weights_swapped(self) -> Self {
        Self {
            u: self.v,
            v: self.u,
            ..self
        }
    }

    /// Its u and v, which weigh a triangle's second and third vertex. A miss has none, and neither
    /// has a hit whose tracer gave none.
    pub fn weights(&self) -> Option<[f32; 2]> {
        Some([self.u, self.v]).filter(|&weights| {
            self.is_place() && weights != [NO_WEIGHT; 2] && self.normal().is_none()
        })
    }

    /// The primitive's number: spheres come first, then planes, then triangles. A miss has none, and
    /// neither has a hit that is a [distance alone](Self::at_distance).
    pub fn primitive(&self) -> Option<u32> {
        (self.is_place() && !self.is_distance_alone()).then_some(self.primitive)
    }

    /// The distance, in lengths of the ray's direction.
    pub fn t(&self) -> Option<f32> {
        self.is_place().then_some(self.t)
    }

    /// Whether the ray hit something.
    pub fn found(&self) -> bool {
        self.primitive != Self::MISS.primitive
    }
}

/// Everything that shading needs to know about a ray's closest hit. All zero for a miss.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct HitRecord {
    /// Whether the ray hit something.
    pub found: bool,
    /// The distance, in lengths of the ray's direction.
    pub t: f32,
    /// `origin + t × direction`.
    pub position: [f32; 3],
    /// The geometric normal, of unit length and turned against the ray.
    pub normal: [f32; 3],
    /// The interpolated vertex normal, on the side of `normal`. It is `normal` where there is none.
    pub shading_normal: [f32; 3],
    /// The weights `(1 − u − v, u, v)` of a triangle's vertices. Zero for a sphere or a plane.
    pub barycentrics: [f32; 3],
    /// The primitive's material index.
    pub material: u32,
    /// The primitive's number: spheres come first, then planes, then triangles.
    pub primitive: u32,
}
