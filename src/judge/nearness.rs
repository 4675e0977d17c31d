//! How near a ray comes to a primitive, and how near counts as rounding.

use glam::{DVec2, DVec3, Vec3};

use super::truth::Truth;
use crate::base::floats::ulp;
use crate::geometry::ray::WideRay;
use crate::geometry::scene::{Primitive, WidePrimitive};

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
        let primitive = self.scene().wide_primitive(primitive);
        let measured_from = |zero: DVec3| {
            let size = |point: DVec3| (point - zero).abs().max_element();
            let of_primitive = match primitive {
                Primitive::Triangle([a, b, c]) => size(a).max(size(b)).max(size(c)),
                Primitive::Sphere(sphere) => size(sphere.centre.into()) + f64::from(sphere.radius),
                Primitive::Plane(plane) => size(plane.point.into()),
            };
            ulp(of_primitive.max(size(ray.origin)))
        };
        let of_f32 = measured_from(DVec3::ZERO);
        match self.scene().unrounded {
            Some(_) => measured_from(ray.origin).clamp(FINEST_SHARE * of_f32, of_f32),
            None => of_f32,
        }
    }

    /// Whether the budget reaches from the middle of the primitive to its rim. Rounding then
    /// excuses losing it, wherever the ray hits.
    pub(crate) fn is_too_coarse(&self, ray: &WideRay, primitive: u32) -> bool {
        let inner_radius = match self.scene().wide_primitive(primitive) {
            Primitive::Triangle([a, b, c]) => {
                (b - a).cross(c - a).length() / (a.distance(b) + b.distance(c) + c.distance(a))
            }
            Primitive::Sphere(sphere) => sphere.radius.into(),
            Primitive::Plane(_) => f64::INFINITY,
        };
        inner_radius <= BUDGET_ULPS * self.ulp(ray, primitive)
    }
}

/// Coordinates in which the ray runs along the z axis, from the origin. A z is called a depth.
pub struct RayFrame {
    origin: DVec3,
    axes: [DVec3; 3],
    /// The depth at t = 1.
    pub speed: f64,
    /// The depths of the ends of the ray's interval.
    pub depths: [f64; 2],
}

impl RayFrame {
    pub fn of(ray: &WideRay) -> Self {
        let (along, speed) = ray.direction.normalize_and_length();
        let (right, up) = along.any_orthonormal_pair();
        Self {
            origin: ray.origin,
            axes: [right, up, along],
            speed,
            depths: [ray.t_min, ray.t_max].map(|t| t * speed),
        }
    }

    fn turn(&self, vector: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(vector)).into()
    }

    fn place(&self, point: impl Into<DVec3>) -> DVec3 {
        self.turn(point.into() - self.origin)
    }

    /// A step across the ray, in the scene's coordinates.
    pub fn sideways(&self, step: DVec2) -> DVec3 {
        self.axes[0] * step.x + self.axes[1] * step.y
    }

    pub fn see(&self, primitive: &WidePrimitive) -> Seen {
        match *primitive {
            Primitive::Triangle(corners) => {
                // Turning the corners first would give a triangle without area a normal of noise.
                let [a, b, c] = corners;
                Seen::Triangle {
                    corners: corners.map(|corner| self.place(corner)),
                    normal: self.turn((b - a).cross(c - a)),
                }
            }
            Primitive::Sphere(sphere) => Seen::Sphere {
                centre: self.place(sphere.centre),
                radius: sphere.radius.into(),
            },
            Primitive::Plane(plane) => Seen::Plane {
                point: self.place(plane.point),
                normal: self.turn(plane.normal.into()),
            },
        }
    }
}

/// A primitive in a [`RayFrame`].
pub enum Seen {
    /// The length of `normal` is twice the area.
    Triangle {
        corners: [DVec3; 3],
        normal: DVec3,
    },
    Sphere {
        centre: DVec3,
        radius: f64,
    },
    Plane {
        point: DVec3,
        normal: DVec3,
    },
}

impl Seen {
    /// From the ray's point at `depth` to the sphere, the plane, or the plane of the triangle. A
    /// triangle without area has none.
    pub fn off_surface(&self, depth: f64) -> Option<f64> {
        self.height(depth).map(f64::abs)
    }

    /// The same distance with a sign, which tells the two sides of the surface apart.
    fn height(&self, depth: f64) -> Option<f64> {
        let at = DVec3::Z * depth;
        match *self {
            Self::Triangle {
                corners: [point, ..],
                normal,
            }
            | Self::Plane { point, normal } => Some(normal.try_normalize()?.dot(at - point)),
            Self::Sphere { centre, radius } => Some(at.distance(centre) - radius),
        }
    }

    /// From the ray's point at `depth` to the primitive itself.
    pub fn off_primitive(&self, depth: f64) -> f64 {
        match *self {
            Self::Triangle { corners, normal } => {
                let around = corners.map(|corner| corner - DVec3::Z * depth);
                let candidates = points_nearest(around, normal, |point| point);
                least(candidates.map(DVec3::length))
            }
            _ => self.off_surface(depth).unwrap_or(f64::INFINITY),
        }
    }

    /// How near the part of the ray between two depths comes to the primitive.
    pub fn clearance(&self, [near, far]: [f64; 2]) -> f64 {
        let to_ray = |point: DVec3| point.distance(DVec3::Z * point.z.max(near).min(far));
        let heights = [near, far].map(|depth| self.height(depth).unwrap_or_default());
        let between_ends = match *self {
            Self::Triangle { corners, .. } => {
                let candidates = points_nearest(corners, DVec3::Z, |point| point.with_z(0.0));
                least(candidates.map(to_ray))
            }
            Self::Sphere { centre, radius } if heights.iter().any(|&height| height > 0.0) => {
                (to_ray(centre) - radius).max(0.0)
            }
            Self::Plane { .. } if heights[0] * heights[1] < 0.0 => 0.0,
            _ => f64::INFINITY,
        };
        least([
            between_ends,
            self.off_primitive(near),
            self.off_primitive(far),
        ])
    }

    /// A triangle's longest edge. Other primitives have no edges.
    pub fn longest_edge(&self) -> Option<f64> {
        let Self::Triangle { corners, .. } = *self else {
            return None;
        };
        Some(
            sides(corners)
                .map(|[from, to]| from.distance(to))
                .into_iter()
                .fold(0.0, f64::max),
        )
    }

    /// How narrow a triangle looks from along the ray. It is negative when the ray sees the back.
    pub fn apparent_width(&self) -> Option<f64> {
        let Self::Triangle { normal, .. } = *self else {
            return None;
        };
        Some(-normal.z / self.longest_edge().filter(|&length| length > 0.0)?)
    }
}

pub fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// How far along the way from one point to another it is nearest to the origin, from 0 to 1.
fn nearest_share([from, to]: [DVec3; 2]) -> f64 {
    let share = from.dot(from - to) / from.distance_squared(to);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// How near the ray's whole line comes to an edge in its frame.
pub fn off_edge(edge: [DVec3; 2]) -> f64 {
    let flat @ [from, to] = edge.map(|end| end.with_z(0.0));
    from.lerp(to, nearest_share(flat)).length()
}

/// Points of a triangle, among which is the one that `project` puts nearest to the origin. `normal`
/// is that of the projected triangle. Noise can only pick other points of the triangle, so a
/// distance from these is never too small.
fn points_nearest(
    corners @ [a, b, c]: [DVec3; 3],
    normal: DVec3,
    project: impl Fn(DVec3) -> DVec3,
) -> impl Iterator<Item = DVec3> {
    let on_edges =
        sides(corners).map(|edge @ [from, to]| from.lerp(to, nearest_share(edge.map(&project))));
    let areas = sides([b, c, a].map(&project)).map(|[from, to]| from.cross(to).dot(normal));
    let weights = DVec3::from(areas) / areas.iter().sum::<f64>();
    let is_inside = weights.cmpge(DVec3::ZERO).all() && weights.is_finite();
    let inside = is_inside.then(|| a * weights.x + b * weights.y + c * weights.z);
    on_edges.into_iter().chain(inside)
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}
