//! A ray-tracing pipeline of three shaders, of which the first takes a tree and buffers.

use std::sync::Arc;

use ash::{khr, vk};
use bytemuck::Pod;

use super::acceleration::AccelerationStructure;
use super::buffer::{Buffer, Staging};
use super::context::Context;
use super::failure::failed;
use super::pipeline::{Pipeline, ShaderInputs, load_shader};
use super::spirv::used_bindings;
use crate::base::Result;
use crate::tracer::interface::Timing;

const GENERATION: vk::ShaderStageFlags = vk::ShaderStageFlags::RAYGEN_KHR;
/// Generation, a miss and a hit are each a group of their own, in this order in the shader table.
const GROUPS: usize = 3;
/// Vulkan fixes the size of a group's handle, and the most alignment that a table may need.
const HANDLE_BYTES: usize = 32;
const TABLE_STRIDE: usize = 64;
const TREE_BINDING: u32 = 0;

/// Its generation shader takes `Constants` as push constants.
pub struct RayPipeline<Constants> {
    pipeline: Pipeline<Constants>,
    table: Buffer,
    calls: khr::ray_tracing_pipeline::Device,
}

impl<Constants: Pod> RayPipeline<Constants> {
    /// `shaders` are those for generation, a miss and the closest hit, or for every hit if it `counts`.
    pub fn new(staging: &mut Staging, shaders: &[Vec<u32>; GROUPS], counts: bool) -> Result<Self> {
        let context = staging.context();
        let instance = &context.adapter.instance.handle;
        let calls = khr::ray_tracing_pipeline::Device::new(instance, &context.device);
        let mut buffers = used_bindings(&shaders[0])?;
        buffers.remove(&TREE_BINDING);
        let inputs = ShaderInputs {
            stage: GENERATION,
            buffers,
            tree: Some(TREE_BINDING),
        };
        let create = |layout| compile(context, &calls, shaders, counts, layout);
        let pipeline = Pipeline::laid_out(context, inputs, create)?;

        let handle = pipeline.object.handle;
        let groups = GROUPS as u32;
        let bytes = GROUPS * HANDLE_BYTES;
        // SAFETY: the pipeline has this many groups.
        let handles =
            unsafe { calls.get_ray_tracing_shader_group_handles(handle, 0, groups, bytes) };
        let handles = handles.map_err(failed("find the ray-tracing shaders"))?;
        let padded = |handle: &[u8]| [handle, &[0; TABLE_STRIDE - HANDLE_BYTES]].concat();
        let table = Vec::from_iter(handles.chunks(HANDLE_BYTES).flat_map(padded));
        Ok(Self {
            pipeline,
            table: staging.place(&table)?,
            calls,
        })
    }

    /// Runs the generation shader `count` times in one timed submission. The constants and the
    /// count must keep it within the buffers.
    pub fn run(
        &self,
        tree: &AccelerationStructure,
        buffers: &[(&str, &Buffer)],
        constants: Constants,
        count: u32,
    ) -> Result<Timing> {
        let launch = self.pipeline.launch(buffers, constants, [count, 1])?;
        let handles = [tree.handle()];
        let mut trees = vk::WriteDescriptorSetAccelerationStructureKHR::default()
            .acceleration_structures(&handles);
        let write = vk::WriteDescriptorSet::default()
            .descriptor_type(vk::DescriptorType::ACCELERATION_STRUCTURE_KHR)
            .descriptor_count(1)
            .push_next(&mut trees);
        launch.bind(TREE_BINDING, write);
        let [generation, miss, hit] = [0, 1, 2].map(|place| vk::StridedDeviceAddressRegionKHR {
            device_address: self.table.address() + (place * TABLE_STRIDE) as u64,
            stride: HANDLE_BYTES as u64,
            size: HANDLE_BYTES as u64,
        });
        let callable = Default::default();
        let calls = &self.calls;
        self.pipeline.object.context.submit(|commands| {
            launch.record(commands, vk::PipelineBindPoint::RAY_TRACING_KHR);
            // SAFETY: `commands` is being recorded, and the caller keeps the shader in its buffers.
            unsafe {
                calls.cmd_trace_rays(commands, &generation, &miss, &hit, &callable, count, 1, 1)
            };
        })
    }
}

fn compile(
    context: &Arc<Context>,
    calls: &khr::ray_tracing_pipeline::Device,
    shaders: &[Vec<u32>; GROUPS],
    counts: bool,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let modules = shaders.iter().map(|spirv| load_shader(context, spirv));
    let modules = modules.collect::<Result<Vec<_>>>()?;
    let general = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(vk::RayTracingShaderGroupTypeKHR::GENERAL)
        .general_shader(vk::SHADER_UNUSED_KHR)
        .closest_hit_shader(vk::SHADER_UNUSED_KHR)
        .any_hit_shader(vk::SHADER_UNUSED_KHR)
        .intersection_shader(vk::SHADER_UNUSED_KHR);
    let hit = general.ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP);
    let (hit, hit_stage) = match counts {
        true => (hit.any_hit_shader(2), vk::ShaderStageFlags::ANY_HIT_KHR),
        false => (
            hit.closest_hit_shader(2),
            vk::ShaderStageFlags::CLOSEST_HIT_KHR,
        ),
    };
    let groups = [general.general_shader(0), general.general_shader(1), hit];
    let stages = modules
        .iter()
        .zip([GENERATION, vk::ShaderStageFlags::MISS_KHR, hit_stage]);
    let stages = Vec::from_iter(stages.map(|(module, stage)| module.as_stage(stage)));
    let info = vk::RayTracingPipelineCreateInfoKHR::default()
        .stages(&stages)
        .groups(&groups)
        .max_pipeline_ray_recursion_depth(1)
        .layout(layout);
    let at_once = vk::DeferredOperationKHR::null();
    let cache = vk::PipelineCache::null();
    // SAFETY: the modules and the layout came from this device.
    let created = unsafe { calls.create_ray_tracing_pipelines(at_once, cache, &[info], None) };
    Ok(created.map_err(|(_, code)| failed("compile the ray-tracing shaders")(code))?[0])
}
