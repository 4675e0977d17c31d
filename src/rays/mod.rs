//! Rays: generated sets and ray files.

pub mod file;
#[cfg(test)]
mod file_tests;
pub mod hits_file;
