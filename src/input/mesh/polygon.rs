//! Cuts a polygon of n corners into n - 2 triangles with its winding.

use std::collections::BTreeSet;

use earcut::Earcut;
use glam::DVec3;
use itertools::{Itertools, chain};

/// Bounds the time for a face that crosses itself, where ear clipping is far from linear.
pub const MAX_CORNERS: usize = 16_384;

/// The triangles around the first corner.
pub fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]])
}

/// Cuts a polygon anew if a triangle of its `fan` is flat or folds over.
pub fn mend_fan(fan: &mut [[u32; 3]], positions: &[DVec3]) {
    let [first, second, _] = fan[0];
    let others = fan.iter().map(|triangle| triangle[2]);
    let corners = chain([first, second], others).collect_vec();

    // Relative to the first corner and of size one, so that no product overflows or vanishes.
    let spoke = |&corner: &u32| positions[corner as usize] - positions[first as usize];
    let size = corners
        .iter()
        .map(|corner| spoke(corner).abs().max_element())
        .fold(0.0, f64::max);
    if !size.is_normal() {
        return;
    }
    let unit = libm::scalbn(1.0, -libm::ilogb(size));
    let points: Vec<DVec3> = corners.iter().map(|corner| spoke(corner) * unit).collect();
    let normals = || points[1..].windows(2).map(|pair| pair[0].cross(pair[1]));
    let normal: DVec3 = normals().sum();
    if normal == DVec3::ZERO || normals().all(|part| part.dot(normal) > 0.0) {
        return;
    }

    let axis = normal.abs().max_position();
    let flat = points
        .iter()
        .map(|point| [point[(axis + 1) % 3], point[(axis + 2) % 3]]);
    let mut ears: Vec<u32> = Vec::new();
    Earcut::new().earcut(flat, &[], &mut ears);
    for (triangle, cut) in fan.iter_mut().zip(complete(&ears, corners.len() as u32)) {
        *triangle = cut.map(|corner| corners[corner as usize]);
    }
}

/// A whole triangulation that contains `ears`. earcut leaves out corners that are collinear or
/// repeated in projection, which would change triangle numbers and open a closed mesh.
fn complete(ears: &[u32], corners: u32) -> impl Iterator<Item = [u32; 3]> {
    let chords: BTreeSet<[u32; 2]> = ears
        .chunks_exact(3)
        .flat_map(|ear| ear.iter().copied().tuple_combinations())
        .map(|(from, to)| [from.min(to), from.max(to)])
        .collect();
    let mut spans = vec![[0, corners - 1]];
    std::iter::from_fn(move || {
        let [low, high] = spans.pop()?;
        let longest = chords.range([low, low + 1]..[low, high]).next_back();
        let apex = longest.map_or(low + 1, |chord| chord[1]);
        let sides = [[apex, high], [low, apex]].into_iter();
        spans.extend(sides.filter(|[from, to]| to - from > 1));
        Some([low, apex, high])
    })
}
