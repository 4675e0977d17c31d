//! Makes or reads the scene and the rays of a row, chunk by chunk.

pub mod chunks;
pub mod scene_cache;
pub mod spec;
pub mod stream;
pub mod unrounded;
