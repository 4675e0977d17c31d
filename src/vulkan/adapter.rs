//! The devices that Vulkan lists, each with the version and the features that we can use on it.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::failure::failed;
use super::features::{
    COOPERATIVE_MATRICES, DRIVER_PROPERTIES, FEATURES, FLOAT_CONTROLS, Feature, MATRICES,
    RAY_TRACING, Switches, feature_for,
};
use super::instance::{NEWEST_VERSION, VulkanInstance, one_at_a_time};
use super::spirv;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::system::device_record::DeviceLimits;

/// A device that can run compute shaders.
#[derive(Clone)]
pub struct Adapter {
    /// Hears what there is to say of the device once it is open.
    pub listener: Listener,
    pub name: String,
    pub driver: String,
    pub limits: DeviceLimits,
    /// The newest version that we, the loader and the device all know.
    pub version: u32,
    /// Those of the features that were asked about that the device has.
    pub features: Vec<&'static Feature>,
    /// Whether [`Self::with_ray_tracing`] can add to them.
    pub offers_ray_tracing: bool,
    /// The widths of floats for which a shader may ask that −0, infinity and NaN be kept.
    pub preserved_widths: Vec<u32>,
    /// Those for which it may ask for rounding to the nearest value, with ties to even.
    pub rounded_widths: Vec<u32>,
    /// Vulkan allows this to be as little as 1 GiB, however much memory the device has.
    pub largest_buffer: u64,
    /// Lets a test stand in for a device with little memory.
    #[cfg(test)]
    pub memory_bytes: u64,
    pub(super) instance: Arc<VulkanInstance>,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) queue_family: u32,
    kind: vk::PhysicalDeviceType,
}

pub fn adapters() -> Result<Vec<Adapter>> {
    negotiate(NEWEST_VERSION, FEATURES)
}

/// Every device, under a version up to `newest`, with those of the `wanted` features that it has.
pub(super) fn negotiate(newest: u32, wanted: &[&'static Feature]) -> Result<Vec<Adapter>> {
    let mut adapters = one_at_a_time(|| {
        let instance = VulkanInstance::shared(newest)?;
        // SAFETY: the instance is alive.
        let physicals = unsafe { instance.handle.enumerate_physical_devices() };
        let physicals = physicals
            .map_err(failed("list Vulkan devices"))?
            .into_iter();
        let adapter = |physical| Adapter::of(&instance, physical, wanted);
        Result::Ok(Vec::from_iter(physicals.filter_map(adapter)))
    })?;
    number_twins(adapters.iter_mut().map(|adapter| &mut adapter.name));
    Ok(adapters)
}

/// Rows tell devices apart by name, so a second device of one name gains ` #2`.
pub(super) fn number_twins<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut seen = HashMap::new();
    for name in names {
        let count = seen.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            *name = format!("{name} #{count}");
        }
    }
}

impl Adapter {
    fn of(
        instance: &Arc<VulkanInstance>,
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
        let is_known = |feature: &&Feature| feature.is_known(version, &extensions);

        if let Some(mut chain) = switches.chain(version, |feature| is_known(&feature)) {
            // SAFETY: as above, and the chain holds only structures that the device knows.
            unsafe { handle.get_physical_device_features2(physical, &mut chain) };
        }
        let mut has = |feature: &&Feature| is_known(feature) && feature.is_on(&mut switches);
        let offers_ray_tracing = RAY_TRACING.iter().all(&mut has);
        let mut features = wanted.to_vec();
        features.retain(&mut has);
        if !MATRICES.iter().all(has) {
            features.retain(|feature| feature.name != COOPERATIVE_MATRICES.name);
        }

        let (queue_family, family) = (0..)
            .zip(families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.timestamp_valid_bits == 0)?;
        let mut adapter = Self {
            listener: Listener::default(),
            name: text(properties.device_name_as_c_str().ok()),
            driver: format!("version {:#x}", properties.driver_version),
            limits: DeviceLimits {
                storage_buffer_bytes: properties.limits.max_storage_buffer_range.into(),
                storage_buffers: properties.limits.max_per_stage_descriptor_storage_buffers,
                workgroups: properties.limits.max_compute_work_group_count[0],
                timestamp_bits: family.timestamp_valid_bits,
                timestamp_period_ns: properties.limits.timestamp_period,
            },
            version,
            features,
            offers_ray_tracing,
            preserved_widths: Vec::new(),
            rounded_widths: Vec::new(),
            largest_buffer: u64::MAX,
            #[cfg(test)]
            memory_bytes: u64::MAX,
            instance: instance.clone(),
            physical,
            queue_family,
            kind: properties.device_type,
        };
        if let Some(name) = adapter.name_of_driver() {
            adapter.driver = name;
        }
        adapter.ask_float_controls();
        adapter.ask_largest_buffer();
        Some(adapter)
    }

    fn ask_float_controls(&mut self) {
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        self.ask(self.has(&FLOAT_CONTROLS), &mut controls);
        let widths = |flags: [vk::Bool32; 3]| {
            let offers = [16, 32, 64].into_iter().zip(flags);
            Vec::from_iter(offers.filter_map(|(width, flag)| (flag == vk::TRUE).then_some(width)))
        };
        self.preserved_widths = widths([
            controls.shader_signed_zero_inf_nan_preserve_float16,
            controls.shader_signed_zero_inf_nan_preserve_float32,
            controls.shader_signed_zero_inf_nan_preserve_float64,
        ]);
        self.rounded_widths = widths([
            controls.shader_rounding_mode_rte_float16,
            controls.shader_rounding_mode_rte_float32,
            controls.shader_rounding_mode_rte_float64,
        ]);
    }

    fn ask_largest_buffer(&mut self) {
        let mut memory = vk::PhysicalDeviceMaintenance3Properties::default()
            .max_memory_allocation_size(u64::MAX);
        self.ask(self.version >= vk::API_VERSION_1_1, &mut memory);
        let mut buffers =
            vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(u64::MAX);
        self.ask(self.version >= vk::API_VERSION_1_3, &mut buffers);
        self.largest_buffer = memory
            .max_memory_allocation_size
            .min(buffers.max_buffer_size);
    }

    pub(super) fn properties(&self) -> vk::PhysicalDeviceProperties {
        let handle = &self.instance.handle;
        // SAFETY: the device came from this instance.
        unsafe { handle.get_physical_device_properties(self.physical) }
    }

    /// Has the device fill in a structure that a later version or an extension brings, if it `is_offered`.
    pub(super) fn ask(
        &self,
        is_offered: bool,
        structure: &mut impl vk::ExtendsPhysicalDeviceProperties2,
    ) {
        if is_offered {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(structure);
            let handle = &self.instance.handle;
            // SAFETY: the device came from this instance, and offers the chained structure.
            unsafe { handle.get_physical_device_properties2(self.physical, &mut chain) };
        }
    }

    /// What the driver calls itself, if it says.
    fn name_of_driver(&self) -> Option<String> {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        self.ask(self.has(&DRIVER_PROPERTIES), &mut driver);
        let name = text(driver.driver_name_as_c_str().ok());
        let info = text(driver.driver_info_as_c_str().ok());
        (!info.is_empty()).then(|| format!("{name} {info}"))
    }

    /// The same device, to be opened with acceleration structures and ray-tracing pipelines.
    pub fn with_ray_tracing(&self) -> Option<Self> {
        self.offers_ray_tracing.then(|| Self {
            features: [&self.features, RAY_TRACING].concat(),
            ..self.clone()
        })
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

    /// Refuses a compiled shader, called `name`, that this device cannot run. A driver need not
    /// check, and may crash or compute nonsense instead.
    pub fn admit(&self, name: &str, spirv: &[u32]) -> Result<()> {
        let refuse = |why: String| Err(Error::Unsupported(format!("`{name}` needs {why}")));
        for capability in spirv::optional_capabilities(spirv)? {
            let Some(feature) = feature_for(capability) else {
                return refuse(format!(
                    "the SPIR-V capability {capability:?}, which raygauge does not turn on"
                ));
            };
            self.require(name, &[feature])?;
        }
        if let Some(extension) = spirv::foreign_extension(spirv)? {
            return refuse(format!(
                "the extension {extension}, which raygauge does not turn on"
            ));
        }
        let allowed = self.limits.storage_buffers as usize;
        match spirv::used_bindings(spirv)?.len() {
            used if used > allowed => refuse(format!(
                "{used} storage buffers, and this device allows only {allowed}"
            )),
            _ => Ok(()),
        }
    }

    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    #[cfg(test)]
    pub fn posing_as_gpu(self, name: &str) -> Self {
        Self {
            name: name.into(),
            kind: vk::PhysicalDeviceType::DISCRETE_GPU,
            ..self
        }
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
