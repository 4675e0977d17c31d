//! Rays, hits and scenes, as tracers and the truth receive them.

pub mod ray;
pub mod scene;
