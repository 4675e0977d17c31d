//! The devices that Vulkan lists, each with the version and the features that we can use on it.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use serde::{Deserialize, Serialize};

use super::failure::failed;
use super::features::{DRIVER_PROPERTIES, FEATURES, Feature, Switches};
use super::instance::{Instance, NEWEST_VERSION};
use crate::base::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceLimits {
    pub storage_buffer_bytes: u64,
    pub workgroups: u32,
    /// Zero on a device without timestamps.
    pub timestamp_bits: u32,
    pub timestamp_period_ns: f32,
}

/// A device that can run compute shaders.
#[derive(Clone)]
pub struct Adapter {
    pub name: String,
    pub driver: String,
    pub limits: DeviceLimits,
    /// The newest version that we, the loader and the device all know.
    pub version: u32,
    /// Those of the features that were asked about that the device has.
    pub features: Vec<&'static Feature>,
    pub(super) instance: Arc<Instance>,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) queue_family: u32,
    kind: vk::PhysicalDeviceType,
}

pub fn adapters() -> Result<Vec<Adapter>> {
    negotiate(NEWEST_VERSION, FEATURES)
}

/// Every device, under a version up to `newest`, with those of the `wanted` features that it has.
pub(super) fn negotiate(newest: u32, wanted: &[&'static Feature]) -> Result<Vec<Adapter>> {
    let instance = Arc::new(Instance::create(newest)?);
    // SAFETY: the instance is alive.
    let physicals = unsafe { instance.handle.enumerate_physical_devices() };
    let physicals = physicals.map_err(failed("list Vulkan devices"))?;
    let adapter = |physical| Adapter::of(&instance, physical, wanted);
    Ok(physicals.into_iter().filter_map(adapter).collect())
}

impl Adapter {
    fn of(
        instance: &Arc<Instance>,
        physical: vk::PhysicalDevice,
        wanted: &[&'static Feature],
    ) -> Option<Self> {
        let handle = &instance.handle;
        // SAFETY: `physical` came from this instance, here and in the next four calls.
        let properties = unsafe { handle.get_physical_device_properties(physical) };
        // SAFETY: as above.
        let families = unsafe { handle.get_physical_device_queue_family_properties(physical) };
        // SAFETY: as above.
        let extensions = unsafe { handle.enumerate_device_extension_properties(physical) }.ok()?;
        let version = properties.api_version.min(instance.version);

        // SAFETY: as above.
        let basic = unsafe { handle.get_physical_device_features(physical) };
        let mut switches = Switches {
            basic,
            ..Switches::default()
        };
        if let Some(mut chain) = switches.chain(version) {
            // SAFETY: as above, and the chain holds only structures of this version.
            unsafe { handle.get_physical_device_features2(physical, &mut chain) };
        }
        let mut features = wanted.to_vec();
        features.retain(|feature| feature.is_offered(version, &extensions, &mut switches));

        let (queue_family, family) = (0..)
            .zip(families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.timestamp_valid_bits == 0)?;
        let mut adapter = Self {
            name: text(properties.device_name_as_c_str().ok()),
            driver: format!("version {:#x}", properties.driver_version),
            limits: DeviceLimits {
                storage_buffer_bytes: properties.limits.max_storage_buffer_range.into(),
                workgroups: properties.limits.max_compute_work_group_count[0],
                timestamp_bits: family.timestamp_valid_bits,
                timestamp_period_ns: properties.limits.timestamp_period,
            },
            version,
            features,
            instance: instance.clone(),
            physical,
            queue_family,
            kind: properties.device_type,
        };
        if let Some(name) = adapter.name_of_driver() {
            adapter.driver = name;
        }
        Some(adapter)
    }

    /// What the driver calls itself, if it says.
    fn name_of_driver(&self) -> Option<String> {
        if !self.has(&DRIVER_PROPERTIES) {
            return None;
        }
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        let handle = &self.instance.handle;
        // SAFETY: the device came from this instance, and offers the chained structure.
        unsafe { handle.get_physical_device_properties2(self.physical, &mut chain) };
        let name = text(driver.driver_name_as_c_str().ok());
        let info = text(driver.driver_info_as_c_str().ok());
        (!info.is_empty()).then(|| format!("{name} {info}"))
    }

    pub fn has(&self, feature: &Feature) -> bool {
        self.features.iter().any(|own| own.name == feature.name)
    }

    /// Refuses what is called `name` if it needs a feature that this device lacks.
    pub fn require(&self, name: &str, needs: &[&Feature]) -> Result<()> {
        match needs.iter().find(|feature| !self.has(feature)) {
            Some(missing) => Err(Error::Unsupported(format!(
                "`{name}` needs {}, which this device lacks",
                missing.name
            ))),
            None => Ok(()),
        }
    }

    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    /// Lower is better for `--device auto`.
    pub fn rank(&self) -> (bool, bool) {
        (
            self.is_software(),
            self.kind != vk::PhysicalDeviceType::DISCRETE_GPU,
        )
    }
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
