//! Makes the rays for a scene, and has a tracer answer them chunk by chunk.

pub mod chunks;
pub mod pass;
pub mod rays;
pub mod scene_cache;
pub mod spawn;
pub mod spec;
pub mod unrounded;
