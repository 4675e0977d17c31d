//! Triangle meshes in f64, as files and generators give them.

mod builder;
mod gltf;
pub mod inspect;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
pub mod topology;

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

pub use self::obj::write_obj;
use super::text::Parsed;
use crate::base::memory::scene_bytes;
use crate::base::{Error, Result};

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
}

impl Mesh {
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|index| self.positions[index as usize])
    }

    /// About how much memory it takes to study this mesh.
    pub fn bytes(&self) -> u64 {
        scene_bytes(self.triangles.len() as u64, self.positions.len() as u64)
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

struct MeshFormat {
    extensions: &'static [&'static str],
    read: fn(&Path) -> Parsed<Mesh>,
    companions: fn(&Path) -> Parsed<Vec<PathBuf>>,
}

const FORMATS: &[MeshFormat] = &[
    MeshFormat {
        extensions: &["obj"],
        read: obj::read,
        companions: |_| Ok(Vec::new()),
    },
    MeshFormat {
        extensions: &["stl"],
        read: stl::read,
        companions: |_| Ok(Vec::new()),
    },
    MeshFormat {
        extensions: &["ply"],
        read: ply::read,
        companions: |_| Ok(Vec::new()),
    },
    MeshFormat {
        extensions: &["off"],
        read: off::read,
        companions: |_| Ok(Vec::new()),
    },
    MeshFormat {
        extensions: &["gltf", "glb"],
        read: gltf::read,
        companions: gltf::buffer_files,
    },
];

fn format_of(path: &Path) -> Parsed<&'static MeshFormat> {
    let extension = path.extension().unwrap_or_default();
    let matches = |known: &&str| extension.eq_ignore_ascii_case(known);
    FORMATS
        .iter()
        .find(|format| format.extensions.iter().any(matches))
        .ok_or_else(|| {
            let known: Vec<_> = FORMATS
                .iter()
                .flat_map(|format| format.extensions)
                .copied()
                .collect();
            format!(
                "the name of a mesh file must end in one of .{}",
                known.join(", .")
            )
        })
}

/// Reads a mesh with at least one triangle, in the format that its extension names.
pub fn load(path: &Path) -> Result<Mesh> {
    format_of(path)
        .and_then(|format| (format.read)(path))
        .map_err(|cause| Error::in_file(path, cause))
}

/// The other files that hold part of this mesh's geometry.
pub fn companion_files(path: &Path) -> Result<Vec<PathBuf>> {
    format_of(path)
        .and_then(|format| (format.companions)(path))
        .map_err(|cause| Error::in_file(path, cause))
}
