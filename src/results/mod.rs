//! Result folders: what they hold, and how they are read and written.

pub mod column;
pub mod columns;
mod declare;
pub mod grouping;
#[cfg(test)]
pub mod made_up;
pub mod manifest;
pub mod overlay;
pub mod published;
pub mod ray_rows;
pub mod records;
pub mod refusal;
pub mod row;
pub mod saved;
pub mod table;
mod tallied;
#[cfg(test)]
mod tests;
pub mod writer;
