//! A Vulkan context with its buffers and pipelines, and what can be measured of a device itself.
//!
//! All Vulkan calls, and all `unsafe`, are in this layer. It knows nothing of our rays and hits.
#![allow(unsafe_code)]

pub mod acceleration;
pub mod adapter;
pub mod buffer;
pub mod ceiling;
pub mod context;
mod failure;
pub mod features;
pub mod glsl;
pub mod instance;
pub mod launch;
pub mod matrices;
pub mod observe;
mod owned;
pub mod pipeline;
pub mod ray_pipeline;
pub mod spirv;
#[cfg(test)]
pub mod tests;
