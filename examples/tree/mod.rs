//! A tree on the `bvh` crate, which both examples measure.

use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::BHShape;
use bvh::bvh::Bvh;
use glam::Vec3;
use nalgebra::Point3;
use raygauge::{Cull, Hit, Query, Ray, Scene};

pub struct Triangle {
    pub primitive: u32,
    pub corners: [[f32; 3]; 3],
    node: usize,
}

impl Bounded<f32, 3> for Triangle {
    fn aabb(&self) -> Aabb<f32, 3> {
        self.corners.iter().fold(Aabb::empty(), |bounds, &corner| {
            bounds.grow(&Point3::from(corner))
        })
    }
}

impl BHShape<f32, 3> for Triangle {
    fn set_bh_node_index(&mut self, node: usize) {
        self.node = node;
    }

    fn bh_node_index(&self) -> usize {
        self.node
    }
}

impl Triangle {
    /// Möller and Trumbore's test with no epsilon. The crate's own always culls back faces.
    pub fn intersect(&self, ray: &Ray, cull: Cull) -> Option<Hit> {
        let [a, b, c] = self.corners.map(Vec3::from);
        let direction = Vec3::from(ray.direction());
        let e1 = b - a;
        let e2 = c - a;
        let s = Vec3::from(ray.origin()) - a;
        let p = direction.cross(e2);
        let q = s.cross(e1);
        let det = e1.dot(p);
        let [u, v, t] = [s.dot(p), direction.dot(q), e2.dot(q)].map(|product| product / det);
        let is_hit =
            u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (ray.t_min()..=ray.t_max()).contains(&t);
        (is_hit && (cull == Cull::None || det > 0.0)).then(|| Hit::new(self.primitive, t, u, v))
    }
}

pub struct Tree {
    triangles: Vec<Triangle>,
    bvh: Bvh<f32, 3>,
}

impl Tree {
    pub fn new(scene: &Scene) -> Self {
        let triangle = |(primitive, corners)| Triangle {
            primitive,
            corners,
            node: 0,
        };
        let mut triangles = Vec::from_iter(scene.triangles().map(triangle));
        Self {
            bvh: Bvh::build(&mut triangles),
            triangles,
        }
    }

    /// The hit that `test` finds among the triangles whose boxes the ray meets: the nearest, or for
    /// a shadow ray the first.
    pub fn trace(&self, ray: &Ray, query: Query, test: impl Fn(&Triangle) -> Option<Hit>) -> Hit {
        let line = line_of(ray);
        let mut hits = self
            .bvh
            .traverse_iterator(&line, &self.triangles)
            .filter_map(test);
        let best = match query {
            Query::Shadow => hits.next(),
            _ => hits.reduce(|best, hit| if hit.t() < best.t() { hit } else { best }),
        };
        best.unwrap_or(Hit::MISS)
    }
}

/// The crate's own ray, which has unit length and no interval.
pub fn line_of(ray: &Ray) -> bvh::ray::Ray<f32, 3> {
    bvh::ray::Ray::new(ray.origin().into(), ray.direction().into())
}
