//! Triangle meshes in f64, as files and generators give them.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use itertools::Itertools;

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
    /// How instances make these triangles, if they do.
    pub instanced: Option<Instanced>,
    /// What its reader ignored in the file.
    pub notes: Vec<String>,
}

/// Meshes that are held once, each in its own space, and where they are put.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Instanced {
    pub positions: Arc<Vec<Vec3>>,
    pub faces: Arc<Vec<[u32; 3]>>,
    /// The faces of each instance, and its transform.
    pub placings: Vec<(Range<u32>, DAffine3)>,
}

impl From<Instanced> for Mesh {
    /// Each instance gets its own copy of the vertices that it uses.
    fn from(instanced: Instanced) -> Self {
        let mut mesh = Self::default();
        for (faces, transform) in &instanced.placings {
            let faces = &instanced.faces[faces.start as usize..faces.end as usize];
            let used = Vec::from_iter(faces.iter().flatten().copied().sorted_unstable().dedup());
            let first = mesh.positions.len();
            let place =
                |&at: &u32| transform.transform_point3(instanced.positions[at as usize].into());
            mesh.positions.extend(used.iter().map(place));

            let is_mirrored = transform.matrix3.determinant() < 0.0;
            if is_mirrored {
                mesh.mirrored.resize(mesh.triangles.len(), false);
                mesh.mirrored
                    .resize(mesh.triangles.len() + faces.len(), true);
            }
            let copy_of = |index| (first + used.partition_point(|&other| other < index)) as u32;
            mesh.triangles.extend(
                faces
                    .iter()
                    .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(copy_of)),
            );
        }
        mesh.instanced = Some(instanced);
        mesh
    }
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
