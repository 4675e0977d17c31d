//! How triangles meet, once exactly equal positions are welded.

use glam::DVec3;
use rayon::prelude::*;

/// An edge on which two triangles meet. All four are indices of positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SharedEdge {
    pub ends: [u32; 2],
    /// The third vertex of each triangle.
    pub opposite: [u32; 2],
}

/// Of equal positions the first stands for all, and lists are in the order of indices, so that
/// nothing here depends on scale. A triangle with a repeated vertex shares nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Topology {
    /// Every edge belongs to exactly two triangles.
    pub closed: bool,
    /// Distinct positions that triangles use.
    pub vertices: u64,
    /// Edges of one triangle.
    pub open_edges: u64,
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
        // Each side of each triangle: its lower end, its higher end and the vertex across from it.
        let mut sides = Vec::with_capacity(3 * triangles.len());
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| welded[index as usize]);
            let is_proper = a != b && b != c && c != a;
            for [from, to, across] in [[a, b, c], [b, c, a], [c, a, b]] {
                let count = uses[from as usize].get_or_insert(0);
                *count = count.saturating_add(is_proper.into());
                if from != to {
                    sides.push([from.min(to), from.max(to), across]);
                }
            }
        }
        sides.par_sort_unstable();

        let mut topology = Self::default();
        for edge in sides.chunk_by(|one, other| one[..2] == other[..2]) {
            topology.open_edges += u64::from(edge.len() == 1);
            topology.non_manifold_edges += u64::from(edge.len() > 2);
            let ends = [edge[0][0], edge[0][1]];
            let mut across = edge
                .iter()
                .map(|side| side[2])
                .filter(|third| !ends.contains(third));
            if let (Some(first), Some(last)) = (across.next(), across.next_back()) {
                topology.shared_edges.push(SharedEdge {
                    ends,
                    opposite: [first, last],
                });
            }
        }
        topology.closed = topology.open_edges + topology.non_manifold_edges == 0
            && !topology.shared_edges.is_empty();
        topology.vertices = uses.iter().flatten().count() as u64;
        topology.shared_vertices = (0..uses.len() as u32)
            .filter(|&vertex| uses[vertex as usize] > Some(1))
            .collect();
        topology
    }
}

/// For each position, the index of the first that equals it.
fn weld(positions: &[DVec3]) -> Vec<u32> {
    // Adding zero turns -0 into +0.
    let bits = |index: u32| {
        (positions[index as usize] + 0.0)
            .to_array()
            .map(f64::to_bits)
    };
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
