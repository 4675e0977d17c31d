//! Reads what users save and type: meshes, ray files, hits files, arrays and numbers.

pub mod arrays;
mod counts_file;
mod distances;
pub mod hit_columns;
pub mod hits_file;
mod hits_table;
mod limit_headings;
pub mod mesh;
mod pairing;
pub mod ray_file;
mod ray_table;
mod sphere_file;
mod table;
#[cfg(test)]
mod tests;
pub mod text;
pub mod values;
pub mod written;

use std::path::Path;

use crate::base::Result;
use crate::geometry::scene::{Design, is_sphere_file};

pub use self::table::{BOUNCE_HEADER, COUNT_HEADER, TRACE_HEADER};

/// A mesh, or the spheres of a CSV file.
pub fn read_design(path: &Path) -> Result<Design> {
    match is_sphere_file(path) {
        true => sphere_file::read(path),
        false => mesh::load(path).map(Design::from),
    }
}
