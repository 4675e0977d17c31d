//! Reads what users save and type: meshes, ray files, hits files, arrays and numbers.

pub mod arrays;
mod counts_file;
mod distances;
pub mod hits_file;
mod limit_headings;
pub mod mesh;
mod pairing;
pub mod ray_file;
mod table;
#[cfg(test)]
mod tests;
pub mod text;
pub mod values;
pub mod written;

pub use self::table::{BOUNCE_HEADER, COUNT_HEADER, TRACE_HEADER};
