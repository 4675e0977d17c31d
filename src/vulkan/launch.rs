//! One run of a pipeline of any kind, with its buffers and its push constants.

use ash::{Device, vk};
use bytemuck::Pod;

use super::buffer::Buffer;
use super::context::Context;
use super::failure::failed;
use super::owned::Owned;
use super::pipeline::Pipeline;
use crate::base::{Error, Result};
use crate::tracer::interface::Timing;

/// A pipeline with all that it needs to run. It borrows that and its buffers, so they outlive it.
pub struct Launch<'a, Constants> {
    pipeline: &'a Pipeline<Constants>,
    pool: Owned<vk::DescriptorPool>,
    set: vk::DescriptorSet,
    constants: Constants,
    workgroups: [u32; 2],
}

impl<Constants: Pod> Pipeline<Constants> {
    /// Prepares one run of the shader. Each buffer comes with the name of its block in the GLSL,
    /// and only those that the shader uses are bound. The constants and the workgroups must keep
    /// it within them.
    pub fn launch<'a>(
        &'a self,
        buffers: &[(&str, &'a Buffer)],
        constants: Constants,
        workgroups: [u32; 2],
    ) -> Result<Launch<'a, Constants>> {
        let (pool, set) = self.new_set().map_err(failed("bind buffers"))?;
        let launch = Launch {
            pipeline: self,
            pool,
            set,
            constants,
            workgroups,
        };
        for (&number, names) in &self.inputs.buffers {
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
                .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
                .buffer_info(&whole);
            launch.bind(number, write);
        }
        Ok(launch)
    }

    /// A set with nothing bound yet, in a pool of its own.
    fn new_set(&self) -> ash::prelude::VkResult<(Owned<vk::DescriptorPool>, vk::DescriptorSet)> {
        let context = &self.object.context;
        // A pool may not be empty, so it always has room for one buffer more.
        let kinds = self.inputs.bindings().map(|(_, kind)| kind);
        let kinds = kinds.chain([vk::DescriptorType::STORAGE_BUFFER]);
        let one_of = |kind| {
            vk::DescriptorPoolSize::default()
                .ty(kind)
                .descriptor_count(1)
        };
        let sizes = Vec::from_iter(kinds.map(one_of));
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: the device is alive.
        let pool = unsafe { context.device.create_descriptor_pool(&info, None) }?;
        let pool = Owned::new(context, pool, Device::destroy_descriptor_pool);
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.handle)
            .set_layouts(std::slice::from_ref(&self.set_layout.handle));
        // SAFETY: the pool has room for this one set.
        let sets = unsafe { context.device.allocate_descriptor_sets(&info) }?;
        Ok((pool, sets[0]))
    }
}

impl<Constants: Pod> Launch<'_, Constants> {
    /// Whoever binds something keeps it alive until the run is over.
    pub(super) fn bind(&self, number: u32, write: vk::WriteDescriptorSet) {
        let writes = [write.dst_set(self.set).dst_binding(number)];
        let device = &self.pool.context.device;
        // SAFETY: the set is new, so no submission uses it.
        unsafe { device.update_descriptor_sets(&writes, &[]) };
    }

    /// Makes its pipeline the next to run, with its bindings and constants.
    pub(super) fn record(&self, commands: vk::CommandBuffer, point: vk::PipelineBindPoint) {
        let device = &self.pool.context.device;
        let layout = self.pipeline.layout.handle;
        let stage = self.pipeline.inputs.stage;
        // SAFETY: `commands` is being recorded, and the set was made for this pipeline's layout.
        unsafe { device.cmd_bind_pipeline(commands, point, self.pipeline.object.handle) };
        // SAFETY: as above.
        unsafe { device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[self.set], &[]) };
        if let constants @ [_, ..] = bytemuck::bytes_of(&self.constants) {
            // SAFETY: the layout has a range of this size.
            unsafe { device.cmd_push_constants(commands, layout, stage, 0, constants) };
        }
    }
}

impl Context {
    /// Runs launches of compute shaders one after another in one timed submission, and waits for them.
    pub fn run<Constants: Pod>(&self, launches: &[Launch<Constants>]) -> Result<Timing> {
        self.submit(|commands| {
            for (index, launch) in launches.iter().enumerate() {
                if index > 0 {
                    self.barrier(commands);
                }
                launch.record(commands, vk::PipelineBindPoint::COMPUTE);
                let [x, y] = launch.workgroups;
                // SAFETY: whoever made the launch keeps the shader within its buffers.
                unsafe { self.device.cmd_dispatch(commands, x, y, 1) };
            }
        })
    }
}
