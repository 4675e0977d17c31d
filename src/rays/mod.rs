//! Rays: generated sets and ray files.

pub mod file;
pub mod hits_file;
