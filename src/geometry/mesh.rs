//! Triangle meshes in f64, as files and generators give them.

use glam::{DVec3, Vec3};

/// Indexed triangles in their file's order. Every index is in range and every number finite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each position, or none at all. Zero stands for a vertex without a normal.
    pub normals: Vec<Vec3>,
    /// One for each triangle, or none at all.
    pub materials: Vec<u32>,
    /// Whether a triangle has its second and third vertex swapped, to keep its front under a
    /// transform that mirrors. The list ends at the last that has.
    pub mirrored: Vec<bool>,
    /// What its reader ignored in the file.
    pub notes: Vec<String>,
}

impl Mesh {
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|index| self.positions[index as usize])
    }

    /// The lowest and the highest corner of the box around the vertices that triangles use.
    pub fn bounds(&self) -> [DVec3; 2] {
        let used = self
            .triangles
            .iter()
            .flatten()
            .map(|&index| self.positions[index as usize]);
        used.fold(
            [DVec3::INFINITY, DVec3::NEG_INFINITY],
            |[low, high], position| [low.min(position), high.max(position)],
        )
    }
}
