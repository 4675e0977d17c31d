//! What a device may or may not be able to do. A context turns on each feature that its device has.

use std::ffi::CStr;

use ash::{khr, vk};
use rspirv::spirv::Capability;

use super::instance::lists;

/// Everything that we ask a device about.
pub const FEATURES: &[&Feature] = &[
    &FLOAT64,
    &FLOAT16,
    &INT64,
    &INT16,
    &INT8,
    &FLOAT_CONTROLS,
    &DRIVER_PROPERTIES,
    &PORTABILITY_SUBSET,
    &COOPERATIVE_MATRICES,
    &MEMORY_MODEL,
    &DEVICE_SCOPE,
    &FULL_SUBGROUPS,
];

/// What a shader with cooperative matrices needs.
pub const MATRICES: &[&Feature] = &[
    &COOPERATIVE_MATRICES,
    &FLOAT16,
    &MEMORY_MODEL,
    &FULL_SUBGROUPS,
];

/// What the driver's own tree needs. Only its context turns these on, since a driver that lists
/// them can still fail to open with them, as NVIDIA's does in a container without its ray library.
pub const RAY_TRACING: &[&Feature] = &[
    &BUFFER_ADDRESSES,
    &DEFERRED_OPERATIONS,
    &ACCELERATION_STRUCTURES,
    &RAY_PIPELINES,
];

/// Keeps a shader that is not trusted within its buffers. Every device has it, and it can cost speed.
pub const ROBUST_BUFFERS: Feature = Feature {
    name: "robust buffers",
    core_since: Some(vk::API_VERSION_1_0),
    extension: None,
    switch: Some(|switches| &mut switches.basic.robust_buffer_access),
};

/// The feature that a shader's capability needs. `None` for one that we never turn on.
pub fn feature_for(capability: Capability) -> Option<&'static Feature> {
    match capability {
        Capability::Float64 => Some(&FLOAT64),
        Capability::Float16 => Some(&FLOAT16),
        Capability::Int64 => Some(&INT64),
        Capability::Int16 => Some(&INT16),
        Capability::Int8 => Some(&INT8),
        Capability::SignedZeroInfNanPreserve => Some(&FLOAT_CONTROLS),
        Capability::VulkanMemoryModel => Some(&MEMORY_MODEL),
        Capability::GroupNonUniform => Some(&FULL_SUBGROUPS),
        Capability::CooperativeMatrixKHR => Some(&COOPERATIVE_MATRICES),
        _ => None,
    }
}

pub const FLOAT64: Feature = Feature {
    name: "f64",
    core_since: Some(vk::API_VERSION_1_0),
    extension: None,
    switch: Some(|switches| &mut switches.basic.shader_float64),
};

const FLOAT16: Feature = Feature {
    name: "f16",
    core_since: Some(vk::API_VERSION_1_2),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_2.shader_float16),
};

const INT64: Feature = Feature {
    name: "64-bit integers",
    core_since: Some(vk::API_VERSION_1_0),
    extension: None,
    switch: Some(|switches| &mut switches.basic.shader_int64),
};

const INT16: Feature = Feature {
    name: "16-bit integers",
    core_since: Some(vk::API_VERSION_1_0),
    extension: None,
    switch: Some(|switches| &mut switches.basic.shader_int16),
};

const INT8: Feature = Feature {
    name: "8-bit integers",
    core_since: Some(vk::API_VERSION_1_2),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_2.shader_int8),
};

pub const FLOAT_CONTROLS: Feature = Feature {
    name: "float controls",
    core_since: Some(vk::API_VERSION_1_2),
    extension: Some(khr::shader_float_controls::NAME),
    switch: None,
};

pub const DRIVER_PROPERTIES: Feature = Feature {
    name: "driver properties",
    core_since: Some(vk::API_VERSION_1_2),
    extension: Some(khr::driver_properties::NAME),
    switch: None,
};

/// MoltenVK has it, and Vulkan requires that it be turned on wherever it is offered.
const PORTABILITY_SUBSET: Feature = Feature {
    name: "the portability subset",
    core_since: None,
    extension: Some(khr::portability_subset::NAME),
    switch: None,
};

pub const COOPERATIVE_MATRICES: Feature = Feature {
    name: "cooperative matrices",
    core_since: None,
    extension: Some(khr::cooperative_matrix::NAME),
    switch: Some(|switches| &mut switches.matrices.cooperative_matrix),
};

const MEMORY_MODEL: Feature = Feature {
    name: "the Vulkan memory model",
    core_since: Some(vk::API_VERSION_1_3),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_2.vulkan_memory_model),
};

/// Once the memory model is on, the atomics of every other shader need this. Vulkan 1.3 requires both.
const DEVICE_SCOPE: Feature = Feature {
    name: "device scope in the memory model",
    core_since: Some(vk::API_VERSION_1_3),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_2.vulkan_memory_model_device_scope),
};

const FULL_SUBGROUPS: Feature = Feature {
    name: "full subgroups",
    core_since: Some(vk::API_VERSION_1_3),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_3.compute_full_subgroups),
};

const BUFFER_ADDRESSES: Feature = Feature {
    name: "buffer addresses",
    core_since: Some(vk::API_VERSION_1_2),
    extension: None,
    switch: Some(|switches| &mut switches.of_1_2.buffer_device_address),
};

/// We defer nothing, but acceleration structures require the extension.
const DEFERRED_OPERATIONS: Feature = Feature {
    name: "deferred host operations",
    core_since: None,
    extension: Some(khr::deferred_host_operations::NAME),
    switch: None,
};

const ACCELERATION_STRUCTURES: Feature = Feature {
    name: "acceleration structures",
    core_since: None,
    extension: Some(khr::acceleration_structure::NAME),
    switch: Some(|switches| &mut switches.structures.acceleration_structure),
};

pub const RAY_PIPELINES: Feature = Feature {
    name: "ray-tracing pipelines",
    core_since: None,
    extension: Some(khr::ray_tracing_pipeline::NAME),
    switch: Some(|switches| &mut switches.ray_pipelines.ray_tracing_pipeline),
};

#[derive(Debug)]
pub struct Feature {
    /// As in "this needs f64".
    pub name: &'static str,
    /// The version from which it needs no extension.
    pub core_since: Option<u32>,
    /// The extension that brings it to other versions.
    pub extension: Option<&'static CStr>,
    /// The flag that reports it and turns it on, if it has one.
    pub switch: Option<fn(&mut Switches) -> &mut vk::Bool32>,
}

impl Feature {
    /// The extension to turn on under `version`, if one is needed.
    pub(super) fn extension_under(&self, version: u32) -> Option<&'static CStr> {
        self.extension.filter(|_| !self.is_core_in(version))
    }

    fn is_core_in(&self, version: u32) -> bool {
        self.core_since.is_some_and(|since| since <= version)
    }

    /// Whether a device can be asked about it.
    pub(super) fn is_known(&self, version: u32, extensions: &[vk::ExtensionProperties]) -> bool {
        self.is_core_in(version) || self.extension.is_some_and(|name| lists(extensions, name))
    }

    /// Whether a device that knows it has it, given the flags that the device reports.
    pub(super) fn is_on(&self, switches: &mut Switches) -> bool {
        self.switch
            .is_none_or(|switch| *switch(switches) == vk::TRUE)
    }
}

/// Vulkan's structures of feature flags. One of an extension needs a field here, and a link in
/// [`Self::chain`].
#[derive(Default)]
pub struct Switches {
    pub basic: vk::PhysicalDeviceFeatures,
    pub of_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    pub of_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
    pub matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    pub structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pub ray_pipelines: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
}

impl Switches {
    /// With the flags of these features on, and no others.
    pub(super) fn of(features: &[&Feature]) -> Self {
        let mut switches = Self::default();
        for switch in features.iter().filter_map(|feature| feature.switch) {
            *switch(&mut switches) = vk::TRUE;
        }
        switches
    }

    /// Links the structures that exist in `version`, and those of the extensions that it `includes`,
    /// to ask a device about them or to open it with them. They can be linked only once. Vulkan 1.0
    /// has no chain, and only the `basic` flags.
    pub(super) fn chain(
        &mut self,
        version: u32,
        includes: impl Fn(&Feature) -> bool,
    ) -> Option<vk::PhysicalDeviceFeatures2<'_>> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.basic);
        if includes(&COOPERATIVE_MATRICES) {
            chain = chain.push_next(&mut self.matrices);
        }
        if RAY_TRACING.iter().all(|feature| includes(feature)) {
            chain = chain
                .push_next(&mut self.structures)
                .push_next(&mut self.ray_pipelines);
        }
        if version >= vk::API_VERSION_1_2 {
            chain = chain.push_next(&mut self.of_1_2);
        }
        if version >= vk::API_VERSION_1_3 {
            chain = chain.push_next(&mut self.of_1_3);
        }
        (version >= vk::API_VERSION_1_1).then_some(chain)
    }
}
