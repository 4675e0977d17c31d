//! Rays, hits and scenes, as tracers and the truth receive them.

pub mod files;
pub mod ray;
pub mod scene;
