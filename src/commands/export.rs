//! `rays` and `--save-scene`: what another tracer needs as its input.

use std::path::Path;

use super::trace::{CHUNK_RAYS, RowOutput};
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;
use crate::input::written;
use crate::system::progress::Progress;
use crate::workload::stream::RayStream;

pub fn save_scene(scene: &Scene, path: &Path) -> Result<()> {
    if scene.first_triangle() > 0 && !scene.has_only_spheres() {
        let cause = "--save-scene writes an OBJ file, which cannot hold spheres and planes beside the triangles";
        return Err(Error::Input(cause.into()));
    }
    check_format(
        path,
        "--save-scene",
        if scene.has_only_spheres() {
            "csv"
        } else {
            "obj"
        },
    )?;
    written::write_scene(scene, path)
}

/// Refuses a name that promises another format than the one that `writer` writes.
pub fn check_format(path: &Path, writer: &str, extension: &str) -> Result<()> {
    if path
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    {
        return Ok(());
    }
    let format = extension.to_uppercase();
    let cause = format!("{writer} writes {format}, so the name must end in .{extension}");
    Err(Error::in_file(path, cause))
}

/// Writes a ray file with no answers in it, and gives the number of its rays.
pub fn write_rays(
    mut rays: RayStream,
    (mut progress, count): (Progress, u64),
    (out, path): RowOutput,
) -> Result<u64> {
    let mut written = 0;
    while let Some(batch) = rays.next_chunk(CHUNK_RAYS)? {
        written::write_rays(out, batch.first, &batch.rays).map_err(Error::writing(path))?;
        written += batch.rays.len() as u64;
        progress.count(written, count, "ray");
    }
    Ok(written)
}
