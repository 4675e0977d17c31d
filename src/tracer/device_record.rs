//! What `devices` lists, and manifests keep, about a device or a user's tracer.

use serde::{Deserialize, Serialize};

use crate::base::words::vocabulary;
use crate::vulkan::adapter::{Adapter, DeviceLimits};
use crate::vulkan::features::FLOAT64;
use crate::vulkan::observe::ObservedArithmetic;

vocabulary! {
    /// What does the tracing.
    #[derive(Default)]
    DeviceKind as "kind of device" {
        /// Graphics hardware, through Vulkan.
        Gpu = "gpu",
        /// A Vulkan driver that runs on the processor.
        Software = "software",
        /// The processor, without Vulkan.
        Cpu = "cpu",
        /// A user's tracer, of which we know only the name.
        #[default]
        External = "external",
    }
}

/// A device, as `devices` lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceRecord {
    /// As in the `device` column.
    pub name: String,
    pub kind: DeviceKind,
    pub driver: String,
    pub has_f64: bool,
    pub limits: Option<DeviceLimits>,
    pub arithmetic: Option<ObservedArithmetic>,
    /// The measured ceiling, in a run that has timing.
    pub fma_per_second: Option<f64>,
}

impl DeviceRecord {
    /// What the driver reports. Nothing has been measured yet.
    pub fn of(adapter: &Adapter) -> Self {
        Self {
            name: adapter.name.clone(),
            kind: if adapter.is_software() {
                DeviceKind::Software
            } else {
                DeviceKind::Gpu
            },
            driver: adapter.driver.clone(),
            has_f64: adapter.has(&FLOAT64),
            limits: Some(adapter.limits.clone()),
            arithmetic: None,
            fma_per_second: None,
        }
    }
}
