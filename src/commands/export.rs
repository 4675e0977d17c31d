//! `rays` and `--save-scene`: what another tracer needs as its input.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::trace::{CHUNK_RAYS, RowOutput};
use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::input::arrays::{self, is_array_file};
use crate::input::written;
use crate::rays::RayBatch;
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
    let mut each_batch = |write: &mut dyn FnMut(&RayBatch) -> std::io::Result<()>| {
        while let Some(batch) = rays.next_chunk(CHUNK_RAYS)? {
            write(&batch).map_err(Error::writing(path))?;
            written += batch.rays.len() as u64;
            progress.count(written, count, "ray");
        }
        Ok(written)
    };
    if !is_array_file(path) {
        return each_batch(&mut |batch| written::write_rays(out, batch.first, &batch.rays));
    }
    let mut out = BufWriter::new(out);
    let mut array = arrays::begin(&mut out, [count, 8]).map_err(Error::writing(path))?;
    let written =
        each_batch(&mut |batch| array.extend(batch.rays.iter().flat_map(Ray::in_file_order)))?;
    array.finish().map_err(Error::writing(path))?;
    out.flush().map_err(Error::writing(path)).map(|()| written)
}

/// Refuses the name of an array for rows that hold words too.
pub fn check_not_array(out: Option<&Path>, command: &str) -> Result<()> {
    let array = out.filter(|path| is_array_file(path));
    array.map_or(Ok(()), |path| {
        check_format(path, &format!("`{command} --out`"), "csv")
    })
}
