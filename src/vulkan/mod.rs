//! The Vulkan compute tracer. All Vulkan calls, and all `unsafe`, are in this module.
#![allow(unsafe_code)]

mod batch;
mod buffer;
mod ceiling;
mod geometry;
mod gpu;
mod instance;
mod layout;
mod observe;
mod pages;
mod pipeline;
mod probes;
mod session;
mod shader;
mod spirv;
mod tracer;

use ash::vk;

pub use self::instance::{Adapter, adapters};
pub use self::layout::CHUNK_RAYS;
pub use self::probes::{Fetch, Testimony};
pub use self::shader::check_kernel;
pub use self::tracer::VulkanTracer;
use crate::Error;

/// For `map_err`: says what was being done, and what Vulkan's code means for the user.
fn failed(doing: &'static str) -> impl Fn(vk::Result) -> Error {
    move |code| {
        let cause = match code {
            vk::Result::ERROR_DEVICE_LOST => "the device was lost or reset".into(),
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the device is out of memory".into(),
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => "the computer is out of memory".into(),
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => "no Vulkan driver is installed".into(),
            other => other.to_string(),
        };
        Error::Failed(format!("cannot {doing}: {cause}"))
    }
}

#[cfg(test)]
mod tests;
