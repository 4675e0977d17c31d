//! A shape as it looks from along a ray, for measuring how near the two come.

use glam::{DVec2, DVec3};

use super::triangle::SeenTriangle;
use crate::geometry::ray::WideRay;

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

    pub fn turn(&self, vector: DVec3) -> DVec3 {
        self.axes.map(|axis| axis.dot(vector)).into()
    }

    pub fn place(&self, point: impl Into<DVec3>) -> DVec3 {
        self.turn(point.into() - self.origin)
    }

    /// A step across the ray, in the scene's coordinates.
    pub fn sideways(&self, step: DVec2) -> DVec3 {
        self.axes[0] * step.x + self.axes[1] * step.y
    }
}

/// A line across the ray, as the way over it and its distance from the ray along that.
pub type Contour = (DVec2, f64);

/// A shape in a [`RayFrame`].
pub trait SeenShape {
    /// How far the ray's point at `depth` is in front of the surface, or of a triangle's plane. A
    /// triangle without area has none.
    fn height(&self, depth: f64) -> Option<f64>;

    /// How near the ray comes to the shape between two depths. It may overlook the two ends.
    fn clearance_between(&self, depths: [f64; 2]) -> f64;

    /// Where the surface passes through a depth.
    fn contour(&self, depth: f64) -> Option<Contour>;

    /// The depth of a curved shape's outline.
    fn silhouette(&self) -> Option<f64> {
        None
    }

    fn triangle(&self) -> Option<&SeenTriangle> {
        None
    }

    fn off_surface(&self, depth: f64) -> Option<f64> {
        self.height(depth).map(f64::abs)
    }

    /// From the ray's point at `depth` to the shape itself.
    fn off_primitive(&self, depth: f64) -> f64 {
        self.off_surface(depth).unwrap_or(f64::INFINITY)
    }

    /// How near the part of the ray between two depths comes to the shape.
    fn clearance(&self, depths @ [near, far]: [f64; 2]) -> f64 {
        least([
            self.clearance_between(depths),
            self.off_primitive(near),
            self.off_primitive(far),
        ])
    }

    fn is_within(&self, depths: [f64; 2], radius: f64) -> bool {
        self.clearance(depths) <= radius
    }

    /// A triangle's longest edge. Other shapes have no edges.
    fn longest_edge(&self) -> Option<f64> {
        let lengths = sides(self.triangle()?.corners).map(|[from, to]| from.distance(to));
        Some(lengths.into_iter().fold(0.0, f64::max))
    }

    /// How narrow a triangle looks from along the ray. It is negative when the ray sees the back.
    fn apparent_width(&self) -> Option<f64> {
        Some(-self.triangle()?.normal.z / self.longest_edge().filter(|&length| length > 0.0)?)
    }
}

/// From a point to the part of the ray between two depths.
pub fn off_ray(point: DVec3, [near, far]: [f64; 2]) -> f64 {
    point.distance(DVec3::Z * point.z.max(near).min(far))
}

pub fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// How far along the way from one point to another it is nearest to the origin, from 0 to 1.
pub(super) fn nearest_share([from, to]: [DVec3; 2]) -> f64 {
    let share = from.dot(from - to) / from.distance_squared(to);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// How near the ray's whole line comes to an edge in its frame.
pub fn off_edge(edge: [DVec3; 2]) -> f64 {
    let flat @ [from, to] = edge.map(|end| end.with_z(0.0));
    from.lerp(to, nearest_share(flat)).length()
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}
