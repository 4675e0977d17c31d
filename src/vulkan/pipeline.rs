//! Compute pipelines, each with the layout that its own shader asks for, and their launches.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use rspirv::spirv::Capability;

use super::buffer::Buffer;
use super::context::{Context, Elapsed};
use super::failure::failed;
use super::layout::{PipelineLayout, ShaderArguments};
use super::spirv::{UsedBinding, optional_capabilities, used_bindings, without_names};
use crate::base::{Error, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A compiled shader that takes storage buffers in set 0, and `Constants` as push constants.
pub struct Pipeline<Constants> {
    handle: vk::Pipeline,
    layout: PipelineLayout<Constants>,
    bindings: Vec<UsedBinding>,
    context: Arc<Context>,
}

impl<Constants: Pod> Pipeline<Constants> {
    pub fn new(context: &Arc<Context>, spirv: &[u32]) -> Result<Self> {
        let bindings = used_bindings(spirv)?;
        let as_storage = |used: &UsedBinding| (used.number, vk::DescriptorType::STORAGE_BUFFER);
        let layout =
            PipelineLayout::new(context, COMPUTE, bindings.iter().map(as_storage).collect())?;
        let module = context.load_shader(&without_names(spirv)?)?;
        let mut stage = module.as_stage(COMPUTE);
        if optional_capabilities(spirv)?.contains(&Capability::CooperativeMatrixKHR) {
            stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        }
        let infos = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(layout.handle)];
        let device = &context.device;
        // SAFETY: the module and the layout came from this device.
        let created =
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
        Ok(Self {
            handle: created.map_err(|(_, code)| failed("compile a shader for the device")(code))?
                [0],
            layout,
            bindings,
            context: context.clone(),
        })
    }

    /// Prepares one run of the shader. Each buffer comes with the name of its block in the GLSL,
    /// and only those that the shader uses are bound. The constants and the workgroups must keep
    /// it within them.
    pub fn launch<'a>(
        &'a self,
        buffers: &[(&str, &'a Buffer)],
        constants: Constants,
        workgroups: [u32; 2],
    ) -> Result<Launch<'a, Constants>> {
        let arguments = self.layout.arguments(constants)?;
        for UsedBinding { number, names } in &self.bindings {
            let given = buffers
                .iter()
                .find(|(given, _)| names.iter().any(|name| name == given));
            let (_, buffer) = given.ok_or_else(|| {
                let names = names.join("` and `");
                Error::Failed(format!(
                    "the shader uses `{names}` at binding {number}, where there is no buffer"
                ))
            })?;
            arguments.bind_buffer(*number, buffer);
        }
        Ok(Launch {
            pipeline: self.handle,
            arguments,
            workgroups,
        })
    }
}

impl<Constants> Drop for Pipeline<Constants> {
    fn drop(&mut self) {
        self.context.destroy_pipeline(self.handle);
    }
}

/// A pipeline with all that it needs to run. It borrows that and its buffers, so they outlive it.
pub struct Launch<'a, Constants> {
    pipeline: vk::Pipeline,
    arguments: ShaderArguments<'a, Constants>,
    workgroups: [u32; 2],
}

/// A shader on the device, which is needed only until its pipeline is created.
pub(super) struct ShaderModule<'a> {
    handle: vk::ShaderModule,
    context: &'a Context,
}

impl ShaderModule<'_> {
    pub fn as_stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(stage)
            .module(self.handle)
            .name(c"main")
    }
}

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: the module came from this device, and is destroyed once.
        unsafe { self.context.device.destroy_shader_module(self.handle, None) };
    }
}

impl Context {
    pub(super) fn load_shader(&self, spirv: &[u32]) -> Result<ShaderModule<'_>> {
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: the code is glslang's output.
        let handle = unsafe { self.device.create_shader_module(&info, None) };
        Ok(ShaderModule {
            handle: handle.map_err(failed("load a shader"))?,
            context: self,
        })
    }

    /// For the `drop` of whatever owns `pipeline`.
    pub(super) fn destroy_pipeline(&self, pipeline: vk::Pipeline) {
        if !self.is_hung() {
            // SAFETY: no submission is running. The handle is null or came from this device.
            unsafe { self.device.destroy_pipeline(pipeline, None) };
        }
    }

    /// Runs the launches one after another in one timed submission, and waits for them.
    pub fn run<Constants: Pod>(&self, launches: &[Launch<Constants>]) -> Result<Elapsed> {
        self.submit(|commands| {
            for (index, launch) in launches.iter().enumerate() {
                if index > 0 {
                    self.barrier(commands);
                }
                let compute = vk::PipelineBindPoint::COMPUTE;
                launch.arguments.record(commands, compute, launch.pipeline);
                let [x, y] = launch.workgroups;
                // SAFETY: whoever made the launch keeps the shader within its buffers.
                unsafe { self.device.cmd_dispatch(commands, x, y, 1) };
            }
        })
    }
}
