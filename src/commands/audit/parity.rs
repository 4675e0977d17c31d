//! Whether counting crossings tells the inside of this mesh from its outside.

use itertools::Itertools;
use serde::Serialize;

use super::samples::AimedSample;
use super::trial::{Auditor, unless_unsupported};
use crate::base::Result;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::words::{Cull, KernelName, Query};
use crate::geometry::ray::{Ray, WideRay};
use crate::geometry::topology::Topology;
use crate::judge::truth::Passage;
use crate::plan::axes::Configuration;
use crate::rays::{RaySet, RaySource};
use crate::tracer::kernels::Kernel;

const RAYS: u64 = 8 << 10;
/// The rays that may go wrong, and what the answer calls them. The likeliest come first.
const SETS: [(RaySet, &str); 4] = [
    (RaySet::Inside, "random rays from inside"),
    (RaySet::Lattice, "rays along a grid"),
    (RaySet::Edges, "rays aimed at edges"),
    (RaySet::Vertices, "rays aimed at vertices"),
];

#[derive(Debug, Clone, Serialize)]
pub struct WrongSides {
    rays: RaySet,
    ray_count: u64,
    wrong_parity: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct PointInMesh {
    /// Whether the mesh has one inside, and the user's kernel has put no point on the wrong side.
    pub safe: bool,
    open_edges: u64,
    non_manifold_edges: u64,
    /// Of some points in its box, the share where parts overlap, or faces are turned against the rest.
    overlap: Option<f64>,
    own: Vec<WrongSides>,
    /// Tried only if the user's kernel is not safe.
    exact: Vec<WrongSides>,
}

fn are_right(sides: &[WrongSides]) -> bool {
    sides.iter().all(|set| set.wrong_parity == 0)
}

impl PointInMesh {
    pub fn of(auditor: &mut Auditor, joins: &Topology) -> Result<Self> {
        let mut answer = Self {
            safe: false,
            open_edges: joins.open.len() as u64,
            non_manifold_edges: joins.non_manifold_edges,
            overlap: None,
            own: Vec::new(),
            exact: Vec::new(),
        };
        let values = auditor.values;
        // The truth would work out the joins again, which takes long on a large mesh.
        if !joins.closed || !auditor.truth(&values.workload())?.has_inside() {
            return Ok(answer);
        }
        answer.overlap = Some(overlap(auditor)?);
        answer.own = wrong_sides(auditor, &values.kernel)?;
        if !are_right(&answer.own) {
            answer.exact = wrong_sides(auditor, &Kernel::named(KernelName::Exact.word())?)?;
        }
        answer.safe = are_right(&answer.own) && answer.overlap == Some(0.0);
        Ok(answer)
    }

    pub fn describe(&self, kernel: &str) -> String {
        let Some(overlap) = self.overlap else {
            return match (self.open_edges, self.non_manifold_edges) {
                (0, 0) => "not safe with any kernel, because the scene is not closed.".into(),
                (0, edges) => format!(
                    "in doubt, because more than two triangles meet on {}. Parity holds where solids only touch, \
                     but not beside a stray or doubled face.",
                    counted(edges, "edge")
                ),
                (edges, _) => format!(
                    "not safe with any kernel, because the mesh has {}.",
                    counted(edges, "open edge")
                ),
            };
        };
        let all_rays = counted(self.own.iter().map(|set| set.ray_count).sum(), "ray");
        let wrong = self
            .own
            .iter()
            .filter(|set| set.wrong_parity > 0)
            .map(|set| {
                let name = SETS
                    .iter()
                    .find(|known| known.0 == set.rays)
                    .map_or("", |known| known.1);
                format!(
                    "{} of {name}",
                    Typed.percent(set.wrong_parity as f64 / set.ray_count as f64)
                )
            });
        let counts = match Vec::from_iter(wrong).join(", ") {
            none if none.is_empty() => format!(
                "Counting crossings with {kernel} gives the right parity for all {all_rays}, most of them aimed at ties."
            ),
            wrong if are_right(&self.exact) => format!(
                "Counting crossings with {kernel} gives the wrong side for {wrong}. The exact kernel gets them all right."
            ),
            wrong => format!("Counting crossings with {kernel} gives the wrong side for {wrong}."),
        };
        match (self.safe, overlap) {
            (true, _) => format!("safe. {counts}"),
            (false, 0.0) => format!("not safe. {counts}"),
            (false, share) => format!(
                "{}. For {} of the points in its box, parts of the mesh overlap or its faces are turned different \
                 ways. With any kernel, parity calls an overlap outside, but turned faces do it no harm. {counts}",
                if are_right(&self.own) {
                    "in doubt"
                } else {
                    "not safe"
                },
                Typed.percent(share)
            ),
        }
    }
}

fn counting(values: &Configuration, set: RaySet) -> Configuration {
    Configuration {
        rays: RaySource::Generated(set),
        ray_count: RAYS,
        query: Query::Crossings,
        cull: Cull::None,
        ..values.clone()
    }
}

fn wrong_sides(auditor: &mut Auditor, kernel: &Kernel) -> Result<Vec<WrongSides>> {
    let mut found = Vec::new();
    for (rays, _) in SETS {
        let values = Configuration {
            kernel: kernel.clone(),
            ..counting(auditor.values, rays)
        };
        let row = unless_unsupported(auditor.trace(&values, &AimedSample::SCENE, true))?;
        found.extend(row.map(|row| WrongSides {
            rays,
            ray_count: row.ray_count,
            wrong_parity: row.wrong_parity.unwrap_or_default(),
        }));
    }
    Ok(found)
}

/// A ray from inside one part leaves once more than it enters, and from inside two parts twice. A part
/// that is inside out would hide an overlap, so all must have one sign.
fn overlap(auditor: &mut Auditor) -> Result<f64> {
    let workload = counting(auditor.values, RaySet::Lattice).workload();
    let truth = auditor.truth(&workload)?;
    let depth = |ray: &Ray| {
        let signed = |passage: &Passage| {
            passage
                .at
                .triangle
                .map_or(0.0, |values| values.det.signum())
                * f64::from(passage.times())
        };
        let passages = truth.passages(&WideRay::from(ray), Cull::None);
        passages.iter().map(signed).sum::<f64>() as i64
    };
    let rays = auditor.rays(&workload)?;
    let depths = rays.iter().map(depth).counts();
    let [outside, inside, inside_out] =
        [0, 1, -1].map(|depth| depths.get(&depth).copied().unwrap_or(0));
    Ok((rays.len() - outside - inside.max(inside_out)) as f64 / rays.len() as f64)
}
