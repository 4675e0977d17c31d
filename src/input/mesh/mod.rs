//! The readers of mesh files.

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

use std::path::{Path, PathBuf};

pub use self::obj::write_obj;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;

struct MeshFormat {
    extensions: &'static [&'static str],
    read: fn(&Path) -> Result<Mesh>,
    companions: fn(&Path) -> Result<Vec<PathBuf>>,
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

fn format_of(path: &Path) -> Result<&'static MeshFormat> {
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
            invalid!(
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
