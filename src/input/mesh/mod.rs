//! The readers of mesh files.

pub mod builder;
mod gltf;
pub mod inspect;
mod obj;
mod off;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use itertools::Itertools;

pub use self::obj::write_obj;
use crate::base::error::invalid;
use crate::base::words::vocabulary;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;

vocabulary! {
    /// Each is spelt as the extension of its files.
    MeshFormat as "mesh format" {
        Obj = "obj",
        Stl = "stl",
        Ply = "ply",
        Off = "off",
        Gltf = "gltf",
        Glb = "glb",
    }
}

fn format_of(path: &Path) -> Result<MeshFormat> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    extension.parse().map_err(|_| {
        let known = MeshFormat::ALL.iter().join(", .");
        invalid!("the name of a mesh file must end in one of .{known}")
    })
}

/// Reads a mesh with at least one triangle, in the format that its extension names.
pub fn load(path: &Path) -> Result<Mesh> {
    let mesh = format_of(path).and_then(|format| match format {
        MeshFormat::Obj => obj::read(path),
        MeshFormat::Stl => stl::read(path),
        MeshFormat::Ply => ply::read(path),
        MeshFormat::Off => off::read(path),
        MeshFormat::Gltf | MeshFormat::Glb => gltf::read(path),
    });
    mesh.map_err(|cause| Error::in_file(path, cause))
}

/// The other files that hold part of this mesh's geometry.
pub fn companion_files(path: &Path) -> Result<Vec<PathBuf>> {
    let files = match format_of(path) {
        Ok(MeshFormat::Gltf | MeshFormat::Glb) => gltf::buffer_files(path),
        _ => Ok(Vec::new()),
    };
    files.map_err(|cause| Error::in_file(path, cause))
}
