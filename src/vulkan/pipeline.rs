//! Compute pipelines, the descriptor sets that feed them, and their dispatch.

use std::sync::Arc;

use ash::vk;

use super::buffer::Buffer;
use super::failed;
use super::gpu::Gpu;
use super::layout::{BINDINGS, Binding, TraceControl};
use crate::Result;

pub struct Pipeline {
    handle: vk::Pipeline,
    gpu: Arc<Gpu>,
}

impl Pipeline {
    pub fn new(gpu: &Arc<Gpu>, spirv: &[u32]) -> Result<Self> {
        let device = &gpu.device;
        let info = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: the code is glslang's output.
        let module =
            unsafe { device.create_shader_module(&info, None) }.map_err(failed("load a shader"))?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let infos = [vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(gpu.pipeline_layout)];
        // SAFETY: the module and the layout came from this device.
        let created =
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None) };
        // SAFETY: a pipeline does not need its module once it is created.
        unsafe { device.destroy_shader_module(module, None) };
        let handles =
            created.map_err(|(_, code)| failed("compile a shader for the device")(code))?;
        Ok(Self {
            handle: handles[0],
            gpu: gpu.clone(),
        })
    }

    pub fn dispatch(
        &self,
        commands: vk::CommandBuffer,
        set: &BufferSet,
        control: &TraceControl,
        [x, y]: [u32; 2],
    ) {
        let device = &self.gpu.device;
        let layout = self.gpu.pipeline_layout;
        let compute = vk::PipelineBindPoint::COMPUTE;
        let constants = bytemuck::bytes_of(control);
        // SAFETY: `commands` is being recorded, and all pipelines and sets share the one layout.
        unsafe { device.cmd_bind_pipeline(commands, compute, self.handle) };
        // SAFETY: as above.
        unsafe {
            device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[set.handle], &[])
        };
        // SAFETY: as above.
        unsafe {
            device.cmd_push_constants(
                commands,
                layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                constants,
            )
        };
        // SAFETY: the counts in `control` keep the shaders within the buffers of `set`.
        unsafe { device.cmd_dispatch(commands, x, y, 1) };
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        if self.gpu.is_hung() {
            return;
        }
        // SAFETY: no submission is running, and the pipeline is destroyed once.
        unsafe { self.gpu.device.destroy_pipeline(self.handle, None) };
    }
}

/// A descriptor set. Its owner keeps the buffers alive.
pub struct BufferSet {
    handle: vk::DescriptorSet,
    pool: vk::DescriptorPool,
    gpu: Arc<Gpu>,
}

impl BufferSet {
    pub fn new<'a>(
        gpu: &Arc<Gpu>,
        buffers: impl IntoIterator<Item = (Binding, &'a Buffer)>,
    ) -> Result<Self> {
        let device = &gpu.device;
        let storage = vk::DescriptorType::STORAGE_BUFFER;
        let sizes = [vk::DescriptorPoolSize {
            ty: storage,
            descriptor_count: BINDINGS,
        }];
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the device is alive.
        let pool = unsafe { device.create_descriptor_pool(&info, None) }
            .map_err(failed("bind buffers"))?;
        let mut set = Self {
            handle: vk::DescriptorSet::null(),
            pool,
            gpu: gpu.clone(),
        };
        let layouts = [gpu.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&layouts);
        // SAFETY: the pool has room for this one set.
        set.handle =
            unsafe { device.allocate_descriptor_sets(&info) }.map_err(failed("bind buffers"))?[0];
        for (binding, buffer) in buffers {
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.handle)
                .dst_binding(binding as u32)
                .descriptor_type(storage)
                .buffer_info(&whole);
            // SAFETY: the set is new, so no submission uses it.
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(set)
    }
}

impl Drop for BufferSet {
    fn drop(&mut self) {
        if self.gpu.is_hung() {
            return;
        }
        // SAFETY: no submission is running, and the pool is destroyed once.
        unsafe { self.gpu.device.destroy_descriptor_pool(self.pool, None) };
    }
}
