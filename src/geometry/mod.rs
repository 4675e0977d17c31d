//! Rays, hits, shapes and scenes, as tracers and the truth receive them.

pub mod mesh;
pub mod ray;
pub mod scene;
pub mod shapes;
pub mod topology;
