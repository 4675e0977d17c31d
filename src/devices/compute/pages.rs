//! Cuts a scene's triangles into pages that each fit a storage buffer, with indices of their own.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::Vec3;

use super::layout::Vertex;
use crate::geometry::scene::{Scene, Triangle};

pub struct TrianglePage<'a> {
    pub triangles: Cow<'a, [Triangle]>,
    /// The scene's index of each of the page's vertices.
    vertices: Vec<u32>,
}

/// The triangles of each page. One page, with the scene's own indices, if everything fits.
pub fn ranges(scene: &Scene, page_bytes: usize) -> Vec<Range<usize>> {
    let records = page_bytes / size_of::<Vertex>();
    let count = scene.triangles.len();
    let length = if count.max(scene.positions.len()) <= records {
        records
    } else {
        records / 3
    };
    // Spheres alone still need buffers to bind.
    (0..count.max(1))
        .step_by(length)
        .map(|first| first..count.min(first + length))
        .collect()
}

impl<'a> TrianglePage<'a> {
    pub fn cut(scene: &'a Scene, range: Range<usize>, page_bytes: usize) -> Self {
        if range.len() == scene.triangles.len()
            && scene.positions.len() * size_of::<Vertex>() <= page_bytes
        {
            let vertices = (0..scene.positions.len() as u32).collect();
            return Self {
                triangles: Cow::Borrowed(&scene.triangles),
                vertices,
            };
        }
        // One more than each vertex's index in the page, or zero. Untouched zeros cost no memory.
        let mut places = vec![0u32; scene.positions.len()];
        let mut vertices = Vec::new();
        let mut local = |index: u32| {
            let place = &mut places[index as usize];
            if *place == 0 {
                vertices.push(index);
                *place = vertices.len() as u32;
            }
            *place - 1
        };
        let renumber = |triangle: &Triangle| Triangle {
            indices: triangle.indices.map(&mut local),
            ..*triangle
        };
        let triangles = scene.triangles[range].iter().map(renumber).collect();
        Self {
            triangles,
            vertices,
        }
    }

    /// The page's share of `values`, one every `stride` bytes. The shader reads one every 16, and
    /// the buffer is always long enough for that.
    pub fn pack(&self, values: &[Vec3], stride: usize) -> Vec<Vertex> {
        let mut packed = vec![Vertex::zeroed(); self.vertices.len()];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut packed);
        for (slot, &index) in bytes.chunks_exact_mut(stride).zip(&self.vertices) {
            slot[..size_of::<Vec3>()].copy_from_slice(bytemuck::bytes_of(&values[index as usize]));
        }
        packed
    }
}
