//! Result folders: what they hold, and how they are read and written.

pub mod columns;
#[cfg(test)]
pub mod made_up;
pub mod manifest;
pub mod overlay;
pub mod ray_rows;
pub mod row;
pub mod saved;
pub mod table;
pub mod writer;
