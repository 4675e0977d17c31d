//! Finds the triangles that the tree can leave out, because they decide no closest hit.

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use crate::base::exact::has_no_area;
use crate::base::random::scramble;
use crate::geometry::scene::Scene;
use crate::geometry::topology::point_bits;

pub struct DistinctTriangles {
    /// In rising order. Of equal triangles only the last is here, since it wins their ties.
    pub kept: Vec<u32>,
    /// The same for those that nothing hits. Only exact arithmetic could tell each ray so.
    pub without_area: Vec<u32>,
    /// For each that stands for others, how many others.
    pub copies: HashMap<u32, usize>,
}

/// The same for equal triangles, whichever corner they begin with. The winding counts.
fn identity(corners: [DVec3; 3]) -> [[u64; 3]; 3] {
    let [a, b, c] = corners.map(point_bits);
    [a, b, c].min([b, c, a]).min([c, a, b])
}

pub fn distinct_triangles(scene: &Scene) -> DistinctTriangles {
    let identity = |triangle: u32| identity(scene.wide_corners(triangle as usize));
    let hashed = |triangle: u32| {
        let words = identity(triangle).into_iter().flatten();
        (words.fold(0, |hash, word| scramble(hash ^ word)), triangle)
    };
    let mut all: Vec<(u64, u32)> = (0..scene.triangles.len() as u32)
        .into_par_iter()
        .map(hashed)
        .collect();
    all.par_sort_unstable();

    let mut kept = Vec::with_capacity(all.len());
    let mut copies = HashMap::new();
    for equal in all.chunk_by(|a, b| a.0 == b.0 && identity(a.1) == identity(b.1)) {
        let others = equal.len() - 1;
        kept.push(equal[others].1);
        if others > 0 {
            copies.insert(equal[others].1, others);
        }
    }
    kept.par_sort_unstable();
    let is_flat = |&triangle: &u32| has_no_area(scene.wide_corners(triangle as usize));
    let (without_area, kept) = kept.into_par_iter().partition(is_flat);
    DistinctTriangles {
        kept,
        without_area,
        copies,
    }
}

/// Whether a quick look shows that two triangles lie in one plane. If so, a ray that hits both hits
/// them at the same distance.
pub fn plainly_coplanar(one: [DVec3; 3], other: [DVec3; 3]) -> bool {
    let is_level = |axis: usize| {
        one.iter()
            .chain(&other)
            .all(|corner| corner[axis] == one[0][axis])
    };
    other.iter().all(|corner| one.contains(corner)) || (0..3).any(is_level)
}
