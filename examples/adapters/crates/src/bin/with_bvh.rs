//! `--tracer 'bvh=target/release/with_bvh {scene} {rays} {hits} {times} {query} {cull}'`
//!
//! It needs `cargo build --release` in this package. The crate lists the triangles whose boxes a ray
//! meets, and tests one at a time. It leaves the interval and the choice among hits to its caller.

use adapters::{Job, Query, Result, timed, unsupported};
use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::BHShape;
use bvh::bvh::Bvh;
use bvh::ray::Ray;
use nalgebra::{Point3, Vector3};

struct Triangle {
    corners: [Point3<f32>; 3],
    number: usize,
    node: usize,
}

impl Bounded<f32, 3> for Triangle {
    fn aabb(&self) -> Aabb<f32, 3> {
        self.corners
            .iter()
            .fold(Aabb::empty(), |bounds, corner| bounds.grow(corner))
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
    /// The distance, which is infinite for a miss, and the weights.
    fn meet(&self, ray: &Ray<f32, 3>, culls: bool) -> (f32, [f32; 2]) {
        let [a, b, c] = &self.corners;
        let front = ray.intersects_triangle(a, b, c);
        if culls || front.distance.is_finite() {
            return (front.distance, [front.u, front.v]);
        }
        // The crate's test always culls, so the back is asked for as the front of the other winding.
        let back = ray.intersects_triangle(a, c, b);
        (back.distance, [back.v, back.u])
    }
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    if job.rays.iter().any(|ray| ray.t_min < 0.0) {
        unsupported("bvh finds nothing behind a ray's origin");
    }
    let mut triangles =
        Vec::from_iter(job.faces.iter().enumerate().map(|(number, face)| Triangle {
            corners: face.map(|vertex| job.vertices[vertex as usize].into()),
            number,
            node: 0,
        }));
    let (tree, build_ms) = timed(|| Bvh::build(&mut triangles));

    let hits = |asked: &adapters::Ray| {
        // `Ray::new` normalises the direction, so its distances are not yet in units of that.
        let direction = Vector3::from(asked.direction);
        let length = direction.norm();
        let ray = Ray::new(asked.origin.into(), direction);
        let interval = asked.t_min..=asked.t_max;
        tree.traverse(&ray, &triangles)
            .into_iter()
            .filter_map(move |triangle| {
                let (distance, weights) = triangle.meet(&ray, job.culls);
                let t = distance / length;
                interval
                    .contains(&t)
                    .then_some((triangle.number, t, Some(weights)))
            })
    };
    match job.query {
        Query::Closest => job.answer(build_ms, |ray| hits(ray).min_by(|a, b| a.1.total_cmp(&b.1))),
        Query::Shadow => job.answer(build_ms, |ray| hits(ray).next().is_some()),
        Query::Crossings => job.answer(build_ms, |ray| hits(ray).count()),
    }
}
