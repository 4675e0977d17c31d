//! `--tracer 'parry3d=target/release/with_parry3d {scene} {rays} {hits} {times} {query} {cull}'`
//!
//! It needs `cargo build --release` in this package. A ray cast at a `TriMesh` gives no u and v.

use adapters::{Job, Query, Result, timed, unsupported};
use parry3d::query::{Ray, RayCast, RayCullingMode};
use parry3d::shape::TriMesh;

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    if job.rays.iter().any(|ray| ray.t_min != 0.0) {
        unsupported("parry3d's rays have no t_min");
    }
    let vertices = Vec::from_iter(job.vertices.iter().map(|&vertex| vertex.into()));
    let faces = job.faces.clone();
    let (mesh, build_ms) = timed(|| TriMesh::new(vertices, faces));
    let mesh = mesh?;

    let as_ray = |ray: &adapters::Ray| Ray::new(ray.origin.into(), ray.direction.into());
    let closest = |ray: &adapters::Ray| {
        let hit = if job.culls {
            mesh.cast_local_ray_with_culling(
                &as_ray(ray),
                ray.t_max,
                RayCullingMode::IgnoreBackfaces,
            )
        } else {
            mesh.cast_local_ray_and_get_normal(&as_ray(ray), ray.t_max, false)
        };
        hit.map(|hit| (hit.subshape as usize, hit.time_of_impact, None))
    };
    match (job.query, job.culls) {
        (Query::Closest, _) => job.answer(build_ms, closest),
        (Query::Shadow, false) => job.answer(build_ms, |ray| {
            mesh.intersects_local_ray(&as_ray(ray), ray.t_max)
        }),
        // Its call for a yes or no cannot cull.
        (Query::Shadow, true) => job.answer(build_ms, |ray| closest(ray).is_some()),
        (Query::Crossings, _) => unsupported("parry3d gives only a ray's first hit"),
    }
}
