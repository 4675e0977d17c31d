//! Rays aimed at where triangles meet, where random rays never go.

use glam::DVec3;

use super::inside::Interior;
use super::{RaySpec, Sampler, towards};
use crate::base::random::Random;
use crate::base::{Error, Result};
use crate::geometry::topology::Topology;
use crate::judge::truth::Truth;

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

/// Whether the two triangles on an edge lie on the same side of it, seen from `origin`. A ray that
/// slips past such an edge has found no crack, and would be counted as one.
pub fn is_silhouette([a, b]: [DVec3; 2], opposite: [DVec3; 2], origin: DVec3) -> bool {
    let [left, right] = opposite.map(|corner| (b - a).cross(origin - a).dot(corner - a));
    (left > 0.0) == (right > 0.0)
}

pub(super) fn edges(truth: &Truth, spec: &RaySpec) -> Result<Sampler> {
    let topology = truth.scene().topology();
    let positions = truth.scene().positions.clone();
    if topology.shared_edges.is_empty() {
        return Err(none_shared("edges"));
    }
    let draw_origin = origins(truth, &topology, spec.seed);
    Ok(Box::new(move |_, random| {
        let edge = random.pick(&topology.shared_edges);
        let [[a, b], opposite] =
            [edge.ends, edge.opposite].map(|pair| pair.map(|i| positions[i as usize].as_dvec3()));
        let mut origin = draw_origin(random);
        for _ in 0..SILHOUETTE_RETRIES {
            if !is_silhouette([a, b], opposite, origin) {
                break;
            }
            origin = draw_origin(random);
        }
        towards(origin, a + (b - a) * random.unit()).into()
    }))
}

pub(super) fn vertices(truth: &Truth, spec: &RaySpec) -> Result<Sampler> {
    let topology = truth.scene().topology();
    let positions = truth.scene().positions.clone();
    if topology.shared_vertices.is_empty() {
        return Err(none_shared("vertices"));
    }
    let draw_origin = origins(truth, &topology, spec.seed);
    Ok(Box::new(move |_, random| {
        let target = positions[*random.pick(&topology.shared_vertices) as usize];
        towards(draw_origin(random), target.into()).into()
    }))
}
