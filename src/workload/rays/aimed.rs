//! Rays aimed at the seams between triangles, where random rays never go.

use glam::DVec3;

use super::inside::{Interior, topology};
use super::{RaySet, Sampler, towards};
use crate::base::random::Random;
use crate::base::{Error, Result};
use crate::input::mesh::topology::Topology;
use crate::judge::truth::Truth;

pub const EDGES: RaySet = RaySet {
    name: "edges",
    sampler: edges,
};
pub const VERTICES: RaySet = RaySet {
    name: "vertices",
    sampler: vertices,
};

/// How often an origin is drawn again to avoid seeing an edge in silhouette.
const SILHOUETTE_RETRIES: usize = 16;

/// Inside a closed mesh, or else on the sphere around the scene.
fn origins(truth: &Truth, topology: &Topology, seed: u64) -> impl Fn(&mut Random) -> DVec3 + use<> {
    let interior = Interior::find(truth, topology, seed);
    let (centre, radius) = truth.scene().bounding_sphere();
    move |random| match &interior {
        Some(interior) => interior.point(random),
        None => centre + random.direction() * radius,
    }
}

fn none_shared(kind: &str) -> Error {
    Error::Unsupported(format!(
        "`{kind}` rays need triangles that share {kind} after rounding"
    ))
}

fn edges(truth: &Truth, seed: u64) -> Result<Sampler> {
    let topology = topology(truth.scene());
    let positions = truth.scene().positions.clone();
    if topology.shared_edges.is_empty() {
        return Err(none_shared("edges"));
    }
    let draw_origin = origins(truth, &topology, seed);
    Ok(Box::new(move |_, random| {
        let edge = random.pick(&topology.shared_edges);
        let [[a, b], opposite] =
            [edge.ends, edge.opposite].map(|pair| pair.map(|i| positions[i as usize].as_dvec3()));
        // A ray that slips past a silhouette has found no crack, and would be counted as one.
        let is_silhouette = |origin: DVec3| {
            let [left, right] = opposite.map(|corner| (b - a).cross(origin - a).dot(corner - a));
            (left > 0.0) == (right > 0.0)
        };
        let mut origin = draw_origin(random);
        for _ in 0..SILHOUETTE_RETRIES {
            if !is_silhouette(origin) {
                break;
            }
            origin = draw_origin(random);
        }
        towards(origin, a + (b - a) * random.unit())
    }))
}

fn vertices(truth: &Truth, seed: u64) -> Result<Sampler> {
    let topology = topology(truth.scene());
    let positions = truth.scene().positions.clone();
    if topology.shared_vertices.is_empty() {
        return Err(none_shared("vertices"));
    }
    let draw_origin = origins(truth, &topology, seed);
    Ok(Box::new(move |_, random| {
        let target = positions[*random.pick(&topology.shared_vertices) as usize];
        towards(draw_origin(random), target.into())
    }))
}
