//! Vulkan's error codes, in words.

use ash::vk;

use crate::base::Error;

/// For `map_err`: says what was being done, and what Vulkan's code means for the user.
pub fn failed(doing: &'static str) -> impl Fn(vk::Result) -> Error {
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
