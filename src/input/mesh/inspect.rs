//! What `inspect` says about a mesh, as it is in its file: before any scaling or rounding.

use std::fmt::{self, Display, Formatter};

use glam::DVec3;
use itertools::Itertools;
use serde::Serialize;

use crate::base::exact::has_no_area;
use crate::base::numbers::precise;
use crate::geometry::mesh::Mesh;
use crate::geometry::topology::Topology;

/// A sliver's longest edge is over this many times its height above that edge.
const SLIVER_ASPECT: f64 = 100.0;
/// Degenerate triangles of each kind that the text lists. JSON has them all.
const LISTED: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspection {
    triangles: usize,
    vertices: u64,
    area: f64,
    bounds: Bounds,
    closed: bool,
    open_edges: u64,
    non_manifold_edges: u64,
    degenerate: Vec<Degenerate>,
    slivers: u64,
    /// Absent if every triangle is degenerate.
    sizes: Option<Sizes>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct Degenerate {
    triangle: usize,
    kind: DegenerateKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum DegenerateKind {
    RepeatedVertex,
    Collinear,
}

/// The spread of the areas of triangles that are not degenerate.
#[derive(Debug, Clone, PartialEq, Serialize)]
struct Sizes {
    min: f64,
    p1: f64,
    median: f64,
    p99: f64,
    max: f64,
}

impl Inspection {
    pub fn of(mesh: &Mesh) -> Self {
        let topology = Topology::of(&mesh.positions, &mesh.triangles);
        let mut areas = Vec::with_capacity(mesh.triangles.len());
        let mut degenerate = Vec::new();
        let mut slivers = 0;
        for triangle in 0..mesh.triangles.len() {
            let corners @ [a, b, c] = mesh.corners(triangle);
            let mut set_aside = |kind| degenerate.push(Degenerate { triangle, kind });
            if a == b || b == c || c == a {
                set_aside(DegenerateKind::RepeatedVertex);
            } else if has_no_area(corners) {
                set_aside(DegenerateKind::Collinear);
            } else {
                let (area, aspect) = area_and_aspect(corners);
                areas.push(area);
                slivers += u64::from(aspect > SLIVER_ASPECT);
            }
        }
        areas.sort_unstable_by(f64::total_cmp);
        let sizes = areas.len().checked_sub(1).map(|last| {
            let at = |share: f64| areas[(last as f64 * share).round() as usize];
            Sizes {
                min: at(0.0),
                p1: at(0.01),
                median: at(0.5),
                p99: at(0.99),
                max: at(1.0),
            }
        });
        let [min, max] = mesh.bounds().map(|corner| corner.to_array());
        Self {
            triangles: mesh.triangles.len(),
            vertices: topology.vertices,
            area: areas.iter().fold(0.0, |sum, area| sum + area),
            bounds: Bounds { min, max },
            closed: topology.closed,
            open_edges: topology.open.len() as u64,
            non_manifold_edges: topology.non_manifold_edges,
            degenerate,
            slivers,
            sizes,
        }
    }
}

/// The area, and the longest edge over the height above it.
fn area_and_aspect([a, b, c]: [DVec3; 3]) -> (f64, f64) {
    // Edges are brought to a size near one, so that squares neither overflow nor vanish.
    let edges = [b - a, c - a, c - b];
    let size = edges
        .iter()
        .map(|edge| edge.abs().max_element())
        .fold(f64::MIN_POSITIVE, f64::max);
    let unit = libm::scalbn(1.0, libm::ilogb(size));
    let edges = edges.map(|edge| edge / unit);
    let doubled_area = edges[0].cross(edges[1]).length();
    let longest_squared = DVec3::from(edges.map(DVec3::length_squared)).max_element();
    let area = doubled_area / 2.0 * unit * unit;
    (area, longest_squared / doubled_area)
}

impl Display for Inspection {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut line = |label: &str, text: String| writeln!(out, "{label:12}{text}");
        line("triangles", self.triangles.to_string())?;
        line("vertices", self.vertices.to_string())?;
        line("area", precise(self.area))?;
        let [min, max] = [self.bounds.min, self.bounds.max].map(|at| at.map(precise).join(", "));
        line("bounds", format!("({min}) to ({max})"))?;
        let open = self.open_edges;
        let crowded = self.non_manifold_edges;
        let closed = match self.closed {
            true => "yes".into(),
            false => format!("no: {open} open edges, {crowded} non-manifold edges"),
        };
        line("closed", closed)?;
        if let Some(sizes) = &self.sizes {
            let range = format!("from {:.2e} to {:.2e}", sizes.min, sizes.max);
            let Sizes {
                p1, median, p99, ..
            } = sizes;
            let spread = format!("1% {p1:.2e}, median {median:.2e}, 99% {p99:.2e}");
            line("sizes", format!("areas {range} ({spread})"))?;
        }
        let meaning = format!("over {SLIVER_ASPECT} times as long as high");
        line("slivers", format!("{} ({meaning})", self.slivers))?;
        line("degenerate", self.degenerate.len().to_string())?;
        for (kind, label) in [
            (DegenerateKind::RepeatedVertex, "with a repeated vertex"),
            (DegenerateKind::Collinear, "collinear"),
        ] {
            let of_kind = self.degenerate.iter().filter(|entry| entry.kind == kind);
            if let count @ 1.. = of_kind.clone().count() {
                let first = of_kind.take(LISTED).map(|entry| entry.triangle).join(", ");
                let more = if count > LISTED { ", …" } else { "" };
                line("", format!("{count} {label}: triangle {first}{more}"))?;
            }
        }
        Ok(())
    }
}
