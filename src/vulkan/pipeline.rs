//! Compute pipelines, each with the layout that its own shader asks for, and their launches.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::buffer::Buffer;
use super::context::{Context, Elapsed};
use super::failure::failed;
use super::spirv::{UsedBinding, used_bindings, without_names};
use crate::base::{Error, Result};

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// A compiled shader that takes storage buffers in set 0, and `Constants` as push constants.
pub struct Pipeline<Constants> {
    handle: vk::Pipeline,
    layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
    bindings: Vec<UsedBinding>,
    context: Arc<Context>,
    constants: PhantomData<Constants>,
}

impl<Constants: Pod> Pipeline<Constants> {
    pub fn new(context: &Arc<Context>, spirv: &[u32]) -> Result<Self> {
        // Handles start as null, which is safe to destroy, so `drop` cleans up after any failure.
        let mut pipeline = Self {
            handle: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bindings: used_bindings(spirv)?,
            context: context.clone(),
            constants: PhantomData,
        };
        pipeline
            .create_layouts()
            .map_err(failed("lay out a shader's buffers"))?;
        pipeline.compile(&without_names(spirv)?)?;
        Ok(pipeline)
    }

    fn create_layouts(&mut self) -> ash::prelude::VkResult<()> {
        let device = &self.context.device;
        let bindings = Vec::from_iter(self.bindings.iter().map(|used| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(used.number)
                .descriptor_type(STORAGE)
                .descriptor_count(1)
                .stage_flags(COMPUTE)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` points to live data.
        self.set_layout = unsafe { device.create_descriptor_set_layout(&info, None) }?;

        let sets = [self.set_layout];
        let size = size_of::<Constants>() as u32;
        let range = vk::PushConstantRange::default()
            .stage_flags(COMPUTE)
            .size(size);
        // Vulkan has no empty range.
        let range = (size > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(range.as_slice());
        // SAFETY: as above.
        self.layout = unsafe { device.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    fn compile(&mut self, spirv: &[u32]) -> Result<()> {
        let device = &self.context.device;
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: the code is glslang's output.
        let module = unsafe { device.create_shader_module(&info, None) };
        let module = module.map_err(failed("load a shader"))?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(module)
            .name(c"main");
        let infos = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(self.layout)];
        // SAFETY: the module and the layout came from this device.
        let created =
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
        // SAFETY: a pipeline does not need its module once it is created.
        unsafe { device.destroy_shader_module(module, None) };
        self.handle =
            created.map_err(|(_, code)| failed("compile a shader for the device")(code))?[0];
        Ok(())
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
        let device = &self.context.device;
        let sizes = [vk::DescriptorPoolSize {
            ty: STORAGE,
            descriptor_count: self.bindings.len().max(1) as u32,
        }];
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the device is alive.
        let pool = unsafe { device.create_descriptor_pool(&info, None) };
        let mut launch = Launch {
            pipeline: self,
            pool: pool.map_err(failed("bind buffers"))?,
            set: vk::DescriptorSet::null(),
            constants,
            workgroups,
        };
        let layouts = [self.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(launch.pool)
            .set_layouts(&layouts);
        // SAFETY: the pool has room for this one set.
        let sets = unsafe { device.allocate_descriptor_sets(&info) };
        launch.set = sets.map_err(failed("bind buffers"))?[0];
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
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(launch.set)
                .dst_binding(*number)
                .descriptor_type(STORAGE)
                .buffer_info(&whole);
            // SAFETY: the set is new, so no submission uses it.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(launch)
    }
}

impl<Constants> Drop for Pipeline<Constants> {
    fn drop(&mut self) {
        if self.context.is_hung() {
            return;
        }
        let device = &self.context.device;
        // SAFETY: no submission is running. Each handle is null or came from this device.
        unsafe { device.destroy_pipeline(self.handle, None) };
        // SAFETY: as above.
        unsafe { device.destroy_pipeline_layout(self.layout, None) };
        // SAFETY: as above.
        unsafe { device.destroy_descriptor_set_layout(self.set_layout, None) };
    }
}

/// A pipeline with all that it needs to run. It borrows its buffers, so they outlive it.
pub struct Launch<'a, Constants> {
    pipeline: &'a Pipeline<Constants>,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    constants: Constants,
    workgroups: [u32; 2],
}

impl<Constants: Pod> Launch<'_, Constants> {
    fn record(&self, commands: vk::CommandBuffer) {
        let device = &self.pipeline.context.device;
        let layout = self.pipeline.layout;
        let compute = vk::PipelineBindPoint::COMPUTE;
        // SAFETY: `commands` is being recorded, and the set was made for this pipeline's layout.
        unsafe { device.cmd_bind_pipeline(commands, compute, self.pipeline.handle) };
        // SAFETY: as above.
        unsafe { device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[self.set], &[]) };
        if let constants @ [_, ..] = bytemuck::bytes_of(&self.constants) {
            // SAFETY: the layout has a range of this size.
            unsafe { device.cmd_push_constants(commands, layout, COMPUTE, 0, constants) };
        }
        let [x, y] = self.workgroups;
        // SAFETY: whoever made the launch keeps the shader within its buffers.
        unsafe { device.cmd_dispatch(commands, x, y, 1) };
    }
}

impl<Constants> Drop for Launch<'_, Constants> {
    fn drop(&mut self) {
        let context = &self.pipeline.context;
        if !context.is_hung() {
            // SAFETY: no submission is running, and the pool is destroyed once.
            unsafe { context.device.destroy_descriptor_pool(self.pool, None) };
        }
    }
}

impl Context {
    /// Runs the launches one after another in one timed submission, and waits for them.
    pub fn run<Constants: Pod>(&self, launches: &[Launch<Constants>]) -> Result<Elapsed> {
        self.submit(|commands| {
            for (index, launch) in launches.iter().enumerate() {
                if index > 0 {
                    self.barrier(commands);
                }
                launch.record(commands);
            }
        })
    }
}
