//! Pipelines, each with the layout that its own shader asks for.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::{Device, vk};
use bytemuck::Pod;
use rspirv::spirv::Capability;

use super::context::Context;
use super::failure::failed;
use super::owned::Owned;
use super::spirv::{UsedBindings, optional_capabilities, used_bindings, without_names};
use crate::base::Result;

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A compiled shader that takes storage buffers in set 0, and `Constants` as push constants.
pub struct Pipeline<Constants> {
    pub(super) object: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) set_layout: Owned<vk::DescriptorSetLayout>,
    pub(super) inputs: ShaderInputs,
    constants: PhantomData<Constants>,
}

/// What the one stage of a pipeline that takes anything is given.
pub(super) struct ShaderInputs {
    pub stage: vk::ShaderStageFlags,
    pub buffers: UsedBindings,
    /// The binding of the driver's tree, if it takes that too.
    pub tree: Option<u32>,
}

impl ShaderInputs {
    /// The number and the kind of each binding.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, vk::DescriptorType)> {
        let as_tree = |number| (number, vk::DescriptorType::ACCELERATION_STRUCTURE_KHR);
        let as_buffer = |&number| (number, vk::DescriptorType::STORAGE_BUFFER);
        itertools::chain(self.tree.map(as_tree), self.buffers.keys().map(as_buffer))
    }
}

impl<Constants: Pod> Pipeline<Constants> {
    /// For a compute shader.
    pub fn new(context: &Arc<Context>, spirv: &[u32]) -> Result<Self> {
        let inputs = ShaderInputs {
            stage: COMPUTE,
            buffers: used_bindings(spirv)?,
            tree: None,
        };
        Self::laid_out(context, inputs, |layout| {
            let module = load_shader(context, &without_names(spirv)?)?;
            let mut stage = module.as_stage(COMPUTE);
            if optional_capabilities(spirv)?.contains(&Capability::CooperativeMatrixKHR) {
                stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            }
            let infos = [vk::ComputePipelineCreateInfo::default()
                .stage(stage)
                .layout(layout)];
            let cache = vk::PipelineCache::null();
            // SAFETY: the module and the layout came from this device.
            let created = unsafe { context.device.create_compute_pipelines(cache, &infos, None) };
            Ok(created.map_err(|(_, code)| failed("compile a shader for the device")(code))?[0])
        })
    }

    /// The pipeline that `create` makes, given the layout for these inputs.
    pub(super) fn laid_out(
        context: &Arc<Context>,
        inputs: ShaderInputs,
        create: impl FnOnce(vk::PipelineLayout) -> Result<vk::Pipeline>,
    ) -> Result<Self> {
        let device = &context.device;
        let failure = failed("lay out a shader's buffers");
        let bindings = Vec::from_iter(inputs.bindings().map(|(number, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(inputs.stage)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` points to live data.
        let set = unsafe { device.create_descriptor_set_layout(&info, None) }.map_err(&failure)?;
        let set_layout = Owned::new(context, set, Device::destroy_descriptor_set_layout);

        let size = size_of::<Constants>() as u32;
        let range = vk::PushConstantRange::default()
            .stage_flags(inputs.stage)
            .size(size);
        // Vulkan has no empty range.
        let range = (size > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&set))
            .push_constant_ranges(range.as_slice());
        // SAFETY: as above.
        let layout = unsafe { device.create_pipeline_layout(&info, None) }.map_err(&failure)?;
        let layout = Owned::new(context, layout, Device::destroy_pipeline_layout);
        Ok(Self {
            object: Owned::new(context, create(layout.handle)?, Device::destroy_pipeline),
            layout,
            set_layout,
            inputs,
            constants: PhantomData,
        })
    }
}

/// A shader on the device, which is needed only until its pipeline is created.
pub(super) fn load_shader(
    context: &Arc<Context>,
    spirv: &[u32],
) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(spirv);
    // SAFETY: the code is glslang's output.
    let module = unsafe { context.device.create_shader_module(&info, None) };
    let module = module.map_err(failed("load a shader"))?;
    Ok(Owned::new(context, module, Device::destroy_shader_module))
}

impl Owned<vk::ShaderModule> {
    pub fn as_stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.handle)
            .name(c"main")
    }
}
