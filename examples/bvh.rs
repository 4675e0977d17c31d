//! Puts a tracer built on the `bvh` crate through a study, beside the exhaustive loop on the CPU,
//! to find the triangle count at which a tree starts to pay.
//!
//!     cargo run --release --example bvh [FOLDER]

use std::time::Duration;

use bvh::aabb::{Aabb, Bounded};
use bvh::bounding_hierarchy::BHShape;
use bvh::bvh::Bvh;
use glam::Vec3;
use nalgebra::Point3;
use raygauge::{Cull, Error, Hit, Query, Ray, Result, Scene, Settings, Study, Timing, Tracer};
use rayon::prelude::*;

struct Triangle {
    primitive: u32,
    corners: [[f32; 3]; 3],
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
    fn intersect(&self, ray: &Ray, cull: Cull) -> Option<(f32, Hit)> {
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
        (is_hit && (cull == Cull::None || det > 0.0))
            .then(|| (t, Hit::new(self.primitive, t, u, v)))
    }
}

#[derive(Default)]
struct Tree {
    triangles: Vec<Triangle>,
    bvh: Option<Bvh<f32, 3>>,
}

impl Tracer for Tree {
    fn name(&self) -> String {
        "bvh crate".into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        if scene.triangles().len() != scene.primitive_count() as usize {
            return Err(Error::Unsupported(
                "this tracer has no spheres or planes".into(),
            ));
        }
        self.triangles = scene
            .triangles()
            .map(|(primitive, corners)| Triangle {
                primitive,
                corners,
                node: 0,
            })
            .collect();
        self.bvh = Some(Bvh::build(&mut self.triangles));
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let bvh = self
            .bvh
            .as_ref()
            .ok_or_else(|| Error::Failed("no tree is built".into()))?;
        let search = |ray: &Ray| {
            let line = bvh::ray::Ray::new(ray.origin().into(), ray.direction().into());
            let candidates = bvh.traverse_iterator(&line, &self.triangles);
            let mut found =
                candidates.filter_map(|triangle| triangle.intersect(ray, settings.cull));
            let best = match settings.query {
                Query::Shadow => found.next(),
                _ => found.min_by(|a, b| a.0.total_cmp(&b.0)),
            };
            best.map_or(Hit::MISS, |(_, hit)| hit)
        };
        Ok(Timing::of(|| {
            hits.par_iter_mut()
                .zip(rays)
                .for_each(|(hit, ray)| *hit = search(ray))
        }))
    }
}

fn study() -> Result<Study> {
    Ok(Study::new("A tree against the exhaustive loop")
        .axis("scene", "soup")?
        .axis("triangles", "4..16k:13")?
        .axis("ray_count", "4k")?
        .axis("epsilon", "0")?
        .axis("device", "cpu")?
        .max_time(Duration::from_millis(300))
        .tracer(Tree::default()))
}

fn main() -> Result<()> {
    let folder = std::env::args()
        .nth(1)
        .unwrap_or("results/local/bvh".into());
    for finding in study()?.overwrite(true).run(&folder)?.findings() {
        println!("{finding}");
    }
    println!("Charts: {folder}/charts");
    Ok(())
}

#[test]
fn the_tree_agrees_with_the_truth() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let study = study()?
        .axis("triangles", "300")?
        .axis("query", "closest,shadow")?
        .axis("cull", "none,back")?;
    let results = study.timing(false).run(&folder)?;
    let agreeing = results
        .rows()
        .iter()
        .filter(|row| row.device == "bvh crate")
        .map(|row| row.agree);
    assert_eq!(Vec::from_iter(agreeing), [Some(4096); 4]);
    Ok(())
}
