//! What a pipeline of any kind takes, one set of bindings and push constants, and their values.

use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::acceleration::AccelerationStructure;
use super::buffer::Buffer;
use super::context::Context;
use super::failure::failed;
use crate::base::Result;

pub struct PipelineLayout<Constants> {
    pub handle: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
    /// The number and the kind of each binding.
    bindings: Vec<(u32, vk::DescriptorType)>,
    stage: vk::ShaderStageFlags,
    context: Arc<Context>,
    constants: PhantomData<Constants>,
}

impl<Constants: Pod> PipelineLayout<Constants> {
    /// For a pipeline in which only this `stage` takes anything.
    pub fn new(
        context: &Arc<Context>,
        stage: vk::ShaderStageFlags,
        bindings: Vec<(u32, vk::DescriptorType)>,
    ) -> Result<Self> {
        // Handles start as null, which is safe to destroy, so `drop` cleans up after any failure.
        let mut layout = Self {
            handle: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bindings,
            stage,
            context: context.clone(),
            constants: PhantomData,
        };
        layout
            .create()
            .map_err(failed("lay out a shader's buffers"))?;
        Ok(layout)
    }

    fn create(&mut self) -> ash::prelude::VkResult<()> {
        let device = &self.context.device;
        let bindings = Vec::from_iter(self.bindings.iter().map(|&(number, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(self.stage)
        }));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` points to live data.
        self.set_layout = unsafe { device.create_descriptor_set_layout(&info, None) }?;

        let sets = [self.set_layout];
        let size = size_of::<Constants>() as u32;
        let range = vk::PushConstantRange::default()
            .stage_flags(self.stage)
            .size(size);
        // Vulkan has no empty range.
        let range = (size > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(range.as_slice());
        // SAFETY: as above.
        self.handle = unsafe { device.create_pipeline_layout(&info, None) }?;
        Ok(())
    }

    /// The arguments of one run, with nothing bound yet.
    pub fn arguments(&self, constants: Constants) -> Result<ShaderArguments<'_, Constants>> {
        let device = &self.context.device;
        // A pool may not be empty, so it always has room for one buffer more.
        let kinds = self.bindings.iter().map(|&(_, kind)| kind);
        let kinds = kinds.chain([vk::DescriptorType::STORAGE_BUFFER]);
        let sizes = Vec::from_iter(kinds.map(|ty| vk::DescriptorPoolSize {
            ty,
            descriptor_count: 1,
        }));
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the device is alive.
        let pool = unsafe { device.create_descriptor_pool(&info, None) };
        let mut arguments = ShaderArguments {
            layout: self,
            pool: pool.map_err(failed("bind buffers"))?,
            set: vk::DescriptorSet::null(),
            constants,
        };
        let layouts = [self.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(arguments.pool)
            .set_layouts(&layouts);
        // SAFETY: the pool has room for this one set.
        let sets = unsafe { device.allocate_descriptor_sets(&info) };
        arguments.set = sets.map_err(failed("bind buffers"))?[0];
        Ok(arguments)
    }
}

impl<Constants> Drop for PipelineLayout<Constants> {
    fn drop(&mut self) {
        if self.context.is_hung() {
            return;
        }
        let device = &self.context.device;
        // SAFETY: no submission is running. Each handle is null or came from this device.
        unsafe { device.destroy_pipeline_layout(self.handle, None) };
        // SAFETY: as above.
        unsafe { device.destroy_descriptor_set_layout(self.set_layout, None) };
    }
}

/// What one run of a shader is given. Whoever binds something keeps it alive until that run is over.
pub struct ShaderArguments<'a, Constants> {
    layout: &'a PipelineLayout<Constants>,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
    constants: Constants,
}

impl<Constants: Pod> ShaderArguments<'_, Constants> {
    pub fn bind_buffer(&self, number: u32, buffer: &Buffer) {
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer.handle)
            .range(vk::WHOLE_SIZE)];
        let write = vk::WriteDescriptorSet::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .buffer_info(&whole);
        self.bind(number, write);
    }

    pub fn bind_tree(&self, number: u32, tree: &AccelerationStructure) {
        let handles = [tree.handle()];
        let mut trees = vk::WriteDescriptorSetAccelerationStructureKHR::default()
            .acceleration_structures(&handles);
        let write = vk::WriteDescriptorSet::default()
            .descriptor_type(vk::DescriptorType::ACCELERATION_STRUCTURE_KHR)
            .descriptor_count(1)
            .push_next(&mut trees);
        self.bind(number, write);
    }

    fn bind(&self, number: u32, write: vk::WriteDescriptorSet) {
        let writes = [write.dst_set(self.set).dst_binding(number)];
        let device = &self.layout.context.device;
        // SAFETY: the set is new, so no submission uses it.
        unsafe { device.update_descriptor_sets(&writes, &[]) };
    }

    /// Makes `pipeline`, which has this layout, the next to run, with these arguments.
    pub fn record(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
    ) {
        let device = &self.layout.context.device;
        let layout = self.layout.handle;
        // SAFETY: `commands` is being recorded, and the set was made for this pipeline's layout.
        unsafe { device.cmd_bind_pipeline(commands, point, pipeline) };
        // SAFETY: as above.
        unsafe { device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[self.set], &[]) };
        if let constants @ [_, ..] = bytemuck::bytes_of(&self.constants) {
            // SAFETY: the layout has a range of this size.
            unsafe { device.cmd_push_constants(commands, layout, self.layout.stage, 0, constants) };
        }
    }
}

impl<Constants> Drop for ShaderArguments<'_, Constants> {
    fn drop(&mut self) {
        let context = &self.layout.context;
        if !context.is_hung() {
            // SAFETY: no submission is running, and the pool is destroyed once.
            unsafe { context.device.destroy_descriptor_pool(self.pool, None) };
        }
    }
}
