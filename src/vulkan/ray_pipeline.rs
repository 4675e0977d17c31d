//! A ray-tracing pipeline of three shaders, which read one buffer and write another.

use std::sync::Arc;

use ash::{khr, vk};
use bytemuck::Pod;

use super::acceleration::AccelerationStructure;
use super::buffer::{Buffer, Staging};
use super::context::{Context, Elapsed};
use super::failure::failed;
use super::layout::PipelineLayout;
use crate::base::Result;

const GENERATION: vk::ShaderStageFlags = vk::ShaderStageFlags::RAYGEN_KHR;
/// Each stage is a group of its own, and has this place in the shader table.
const STAGES: [vk::ShaderStageFlags; 3] = [
    GENERATION,
    vk::ShaderStageFlags::MISS_KHR,
    vk::ShaderStageFlags::CLOSEST_HIT_KHR,
];
/// Vulkan fixes the size of a group's handle, and the most alignment that a table may need.
const HANDLE_BYTES: usize = 32;
const TABLE_STRIDE: usize = 64;
/// The tree, the input and the output, by the numbers of their bindings.
const BINDINGS: [(u32, vk::DescriptorType); 3] = [
    (0, vk::DescriptorType::ACCELERATION_STRUCTURE_KHR),
    (1, vk::DescriptorType::STORAGE_BUFFER),
    (2, vk::DescriptorType::STORAGE_BUFFER),
];

/// Its generation shader takes `Constants` as push constants.
pub struct RayPipeline<Constants> {
    handle: vk::Pipeline,
    layout: PipelineLayout<Constants>,
    table: Buffer,
    calls: khr::ray_tracing_pipeline::Device,
    context: Arc<Context>,
}

impl<Constants: Pod> RayPipeline<Constants> {
    /// `shaders` are those for generation, a miss and the closest hit.
    pub fn new(
        context: &Arc<Context>,
        staging: &mut Staging,
        shaders: &[Vec<u32>; 3],
    ) -> Result<Self> {
        let instance = &context.adapter.instance.handle;
        // The handle starts as null, which is safe to destroy, so `drop` cleans up after any failure.
        let mut pipeline = Self {
            handle: vk::Pipeline::null(),
            layout: PipelineLayout::new(context, GENERATION, BINDINGS.into())?,
            table: Buffer::local(context, STAGES.len() * TABLE_STRIDE)?,
            calls: khr::ray_tracing_pipeline::Device::new(instance, &context.device),
            context: context.clone(),
        };
        pipeline.compile(shaders)?;
        // SAFETY: the pipeline has this many groups.
        let handles = unsafe {
            pipeline.calls.get_ray_tracing_shader_group_handles(
                pipeline.handle,
                0,
                STAGES.len() as u32,
                STAGES.len() * HANDLE_BYTES,
            )
        };
        let handles = handles.map_err(failed("find the ray-tracing shaders"))?;
        let padded = |handle: &[u8]| [handle, &[0; TABLE_STRIDE - HANDLE_BYTES]].concat();
        let table = Vec::from_iter(handles.chunks(HANDLE_BYTES).flat_map(padded));
        staging.upload(&table, &pipeline.table).map(|()| pipeline)
    }

    fn compile(&mut self, shaders: &[Vec<u32>; 3]) -> Result<()> {
        let modules = shaders.iter().map(|spirv| self.context.load_shader(spirv));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let stages = modules.iter().zip(STAGES);
        let stages = Vec::from_iter(stages.map(|(module, stage)| module.as_stage(stage)));
        let general = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(vk::RayTracingShaderGroupTypeKHR::GENERAL)
            .general_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let groups = [
            general.general_shader(0),
            general.general_shader(1),
            general
                .ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP)
                .closest_hit_shader(2),
        ];
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(1)
            .layout(self.layout.handle);
        // SAFETY: the modules and the layout came from this device.
        let created = unsafe {
            self.calls.create_ray_tracing_pipelines(
                vk::DeferredOperationKHR::null(),
                vk::PipelineCache::null(),
                &[info],
                None,
            )
        };
        self.handle =
            created.map_err(|(_, code)| failed("compile the ray-tracing shaders")(code))?[0];
        Ok(())
    }

    /// Runs the generation shader `count` times in one timed submission. The constants and the
    /// count must keep it within the buffers.
    pub fn run(
        &self,
        tree: &AccelerationStructure,
        [input, output]: [&Buffer; 2],
        constants: Constants,
        count: u32,
    ) -> Result<Elapsed> {
        let arguments = self.layout.arguments(constants)?;
        arguments.bind_tree(BINDINGS[0].0, tree);
        arguments.bind_buffer(BINDINGS[1].0, input);
        arguments.bind_buffer(BINDINGS[2].0, output);
        let [generation, miss, hit] = [0, 1, 2].map(|place| vk::StridedDeviceAddressRegionKHR {
            device_address: self.table.address() + (place * TABLE_STRIDE) as u64,
            stride: HANDLE_BYTES as u64,
            size: HANDLE_BYTES as u64,
        });
        let callable = Default::default();
        self.context.submit(|commands| {
            arguments.record(
                commands,
                vk::PipelineBindPoint::RAY_TRACING_KHR,
                self.handle,
            );
            // SAFETY: `commands` is being recorded, and the caller keeps the shader in its buffers.
            unsafe {
                self.calls.cmd_trace_rays(
                    commands,
                    &generation,
                    &miss,
                    &hit,
                    &callable,
                    count,
                    1,
                    1,
                )
            };
        })
    }
}

impl<Constants> Drop for RayPipeline<Constants> {
    fn drop(&mut self) {
        self.context.destroy_pipeline(self.handle);
    }
}
