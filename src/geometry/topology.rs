//! How triangles meet, once exactly equal positions are welded.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::base::exact::has_no_area;

/// An edge on which two triangles meet. All four are indices of positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SharedEdge {
    pub ends: [u32; 2],
    /// The third vertex of each triangle.
    pub opposite: [u32; 2],
}

/// Of equal positions the first stands for all, and lists are in the order of indices, so that
/// nothing here depends on scale.
///
/// A triangle without area is no part of the surface, so it never makes an edge open or
/// non-manifold. It can close one, though: that is how exporters stitch a T-junction.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Topology {
    /// No edge is open or non-manifold.
    pub closed: bool,
    /// Distinct positions that triangles use.
    pub vertices: u64,
    /// Edges of one triangle: the two ends, and the vertex across from them.
    pub open: Vec<[u32; 3]>,
    /// Edges of three triangles or more.
    pub non_manifold_edges: u64,
    /// Edges of two triangles or more.
    pub shared_edges: Vec<SharedEdge>,
    /// Vertices of two triangles or more.
    pub shared_vertices: Vec<u32>,
}

impl Topology {
    pub fn of(positions: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let welded = weld(positions);
        let mut uses: Vec<Option<u8>> = vec![None; positions.len()];
        let mut sides = Vec::with_capacity(3 * triangles.len());
        let mut collinear = Vec::new();
        for triangle in triangles {
            let corners @ [a, b, c] = triangle.map(|index| welded[index as usize]);
            let is_proper = a != b && b != c && c != a;
            for corner in corners {
                let count = uses[corner as usize].get_or_insert(0);
                *count = count.saturating_add(is_proper.into());
            }
            if is_proper {
                sides.extend(sides_of(corners));
                if has_no_area(corners.map(|index| positions[index as usize])) {
                    collinear.push(corners);
                }
            }
        }
        sides.par_sort_unstable();
        let stitched = stitched_edges(&collinear, &sides);

        let mut topology = Self::default();
        for edge in sides.chunk_by(|one, other| one[..2] == other[..2]) {
            let ends = [edge[0][0], edge[0][1]];
            let joint = stitched.get(&ends);
            let with_area = joint.map_or(edge.len(), |joint| joint.with_area);
            let is_stitched = joint.is_some_and(|joint| joint.stitches > 0);
            if with_area == 1 && !is_stitched {
                let has_area =
                    |side: &&[u32; 3]| !has_no_area(side.map(|index| positions[index as usize]));
                topology.open.extend(edge.iter().find(has_area));
            }
            topology.non_manifold_edges += u64::from(with_area > 2);
            if let [[.., first], .., [.., last]] = *edge {
                topology.shared_edges.push(SharedEdge {
                    ends,
                    opposite: [first, last],
                });
            }
        }
        topology.closed = topology.open.is_empty()
            && topology.non_manifold_edges == 0
            && sides.len() > 3 * collinear.len();
        topology.vertices = uses.iter().flatten().count() as u64;
        topology.shared_vertices = (0..uses.len() as u32)
            .filter(|&vertex| uses[vertex as usize] > Some(1))
            .collect();
        topology
    }
}

/// Each side of a triangle: its lower end, its higher end and the vertex across from it.
fn sides_of([a, b, c]: [u32; 3]) -> [[u32; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]].map(|[from, to, across]| [from.min(to), from.max(to), across])
}

/// An edge on which collinear triangles lie.
#[derive(Default)]
struct StitchedEdge {
    collinear: Vec<usize>,
    /// How many of those have a neighbour on each side, and so leave no gap.
    stitches: usize,
    with_area: usize,
}

/// `sides` are those of all triangles, sorted.
fn stitched_edges(collinear: &[[u32; 3]], sides: &[[u32; 3]]) -> BTreeMap<[u32; 2], StitchedEdge> {
    let edges = |triangle: usize| sides_of(collinear[triangle]).map(|[low, high, _]| [low, high]);
    let mut stitched: BTreeMap<_, StitchedEdge> = BTreeMap::new();
    for triangle in 0..collinear.len() {
        for ends in edges(triangle) {
            stitched.entry(ends).or_default().collinear.push(triangle);
        }
    }
    let mut loose: Vec<usize> = Vec::new();
    for (ends, joint) in &mut stitched {
        let all = sides.partition_point(|side| side[..2] <= ends[..])
            - sides.partition_point(|side| side[..2] < ends[..]);
        joint.stitches = joint.collinear.len();
        joint.with_area = all - joint.stitches;
        if all == 1 {
            loose.extend(&joint.collinear);
        }
    }
    // Taking away a triangle that stitches nothing can leave its neighbour loose in turn.
    let mut is_gone = vec![false; collinear.len()];
    while let Some(triangle) = loose.pop() {
        if std::mem::replace(&mut is_gone[triangle], true) {
            continue;
        }
        for ends in edges(triangle) {
            let joint = stitched.entry(ends).or_default();
            joint.stitches -= 1;
            if joint.stitches == 1 && joint.with_area == 0 {
                loose.extend(&joint.collinear);
            }
        }
    }
    stitched
}

/// The same for equal points, and fit to sort or hash by.
pub fn point_bits(point: DVec3) -> [u64; 3] {
    // Adding zero turns -0 into +0.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// For each position, the index of the first that equals it.
fn weld(positions: &[DVec3]) -> Vec<u32> {
    let bits = |index: u32| point_bits(positions[index as usize]);
    let mut order: Vec<u32> = (0..positions.len() as u32).collect();
    order.par_sort_unstable_by_key(|&index| (bits(index), index));
    let mut welded = vec![0; positions.len()];
    for equal in order.chunk_by(|&one, &other| bits(one) == bits(other)) {
        equal
            .iter()
            .for_each(|&index| welded[index as usize] = equal[0]);
    }
    welded
}
