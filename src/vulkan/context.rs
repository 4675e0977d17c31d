//! One logical device with one queue, and submissions that are waited for and timed.

use std::ffi::CStr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use ash::vk;
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::Adapter;
use super::failure::failed;
use super::features::{Feature, RAY_PIPELINES, Switches};
use super::instance::one_at_a_time;
use crate::base::parallel::lock;
use crate::base::stop::stop_point;
use crate::base::{Error, Result};
use crate::tracer::interface::Timing;

/// Larger buffers get memory of their own, so small blocks waste little.
const MEMORY_BLOCK: u64 = 16 << 20;

/// An open device, with every feature of its adapter turned on.
pub struct Context {
    pub(super) device: ash::Device,

    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    timestamps: vk::QueryPool,
    allocator: Mutex<Option<Allocator>>,
    /// Whoever holds this may use the queue, the command buffer, the fence and the timestamps.
    turn: Mutex<()>,
    timeout: Duration,
    lost: AtomicBool,
    hung: AtomicBool,
    pub adapter: Adapter,
}

/// The time between two timestamps, of which only the low `bits` count and may wrap around.
fn between([start, end]: [u64; 2], bits: u32, period_ns: f32) -> Option<Duration> {
    let ticks = end.wrapping_sub(start) & u64::MAX.unbounded_shr(64 - bits.min(64));
    let time = Duration::try_from_secs_f64(ticks as f64 * f64::from(period_ns) * 1e-9).ok()?;
    (start != 0 && end != 0 && !time.is_zero()).then_some(time)
}

impl Context {
    /// Any wait that is longer than `timeout` fails.
    pub fn open(adapter: &Adapter, timeout: Duration) -> Result<Arc<Self>> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let needed = |feature: &&Feature| feature.extension_under(adapter.version);
        let extensions =
            Vec::from_iter(adapter.features.iter().filter_map(needed).map(CStr::as_ptr));
        let mut switches = Switches::of(&adapter.features);
        let basic = switches.basic;
        let mut chain = switches.chain(adapter.version, |feature| adapter.has(feature));
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        let info = match &mut chain {
            Some(chain) => info.push_next(chain),
            None => info.enabled_features(&basic),
        };
        let instance = &adapter.instance.handle;
        let device = one_at_a_time(|| {
            // SAFETY: the adapter's family, extensions and features were read from this physical device.
            unsafe { instance.create_device(adapter.physical, &info, None) }
        });
        let device = device.map_err(failed("open the device"))?;
        // Handles start as null, which is safe to destroy, so `drop` cleans up after any failure.
        let mut context = Self {
            // SAFETY: the device was created with this one queue.
            queue: unsafe { device.get_device_queue(adapter.queue_family, 0) },
            device,

            pool: Default::default(),
            commands: Default::default(),
            fence: Default::default(),
            timestamps: Default::default(),
            allocator: Mutex::new(None),
            turn: Mutex::default(),
            timeout,
            lost: false.into(),
            hung: false.into(),
            adapter: adapter.clone(),
        };
        context
            .create_commands()
            .map_err(failed("set up the device"))?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: adapter.instance.handle.clone(),
            device: context.device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: context.traces_rays(),
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK, MEMORY_BLOCK),
        });
        *context.allocator() = Some(
            allocator
                .map_err(|cause| Error::Failed(format!("cannot manage device memory: {cause}")))?,
        );
        Ok(Arc::new(context))
    }

    fn create_commands(&mut self) -> ash::prelude::VkResult<()> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.adapter.queue_family);
        // SAFETY: the device is alive, here and in the next three calls.
        self.pool = unsafe { self.device.create_command_pool(&info, None) }?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        // SAFETY: as above.
        self.commands = unsafe { self.device.allocate_command_buffers(&info) }?[0];
        // SAFETY: as above.
        self.fence = unsafe { self.device.create_fence(&Default::default(), None) }?;
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(2);
        // SAFETY: as above.
        self.timestamps = unsafe { self.device.create_query_pool(&info, None) }?;
        Ok(())
    }

    /// Whether it was opened with acceleration structures and ray-tracing pipelines.
    pub(super) fn traces_rays(&self) -> bool {
        self.adapter.has(&RAY_PIPELINES)
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Option<Allocator>> {
        lock(&self.allocator)
    }

    /// A submission failed, so nothing on this device can be trusted again.
    pub fn is_lost(&self) -> bool {
        self.lost.load(Relaxed)
    }

    /// A submission may still be running, so everything on this device is leaked, not destroyed.
    pub(super) fn is_hung(&self) -> bool {
        self.hung.load(Relaxed)
    }

    /// Makes every earlier transfer, build and dispatch visible to every later one, and to the host.
    pub(super) fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let order = |[earlier, later]: [Stage; 2], [writes, reads]: [Access; 2]| {
            let barriers = [vk::MemoryBarrier::default()
                .src_access_mask(writes)
                .dst_access_mask(writes | reads)];
            let flags = vk::DependencyFlags::empty();
            // SAFETY: `commands` is being recorded.
            unsafe {
                self.device.cmd_pipeline_barrier(
                    commands,
                    earlier,
                    later,
                    flags,
                    &barriers,
                    &[],
                    &[],
                )
            };
        };
        let mut stages = Stage::TRANSFER | Stage::COMPUTE_SHADER;
        // Trees need a barrier of their own, since Vulkan forbids their accesses beside compute.
        if self.traces_rays() {
            let of_trees = Stage::ACCELERATION_STRUCTURE_BUILD_KHR | Stage::RAY_TRACING_SHADER_KHR;
            let writes = Access::ACCELERATION_STRUCTURE_WRITE_KHR;
            order(
                [of_trees; 2],
                [writes, Access::ACCELERATION_STRUCTURE_READ_KHR],
            );
            stages |= of_trees;
        }
        let writes = Access::TRANSFER_WRITE | Access::SHADER_WRITE;
        let reads = Access::TRANSFER_READ | Access::SHADER_READ | Access::HOST_READ;
        order([stages, stages | Stage::HOST], [writes, reads]);
    }

    /// Runs what `record` records, between two timestamps, and waits for it.
    pub(super) fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<Timing> {
        stop_point();
        let _turn = lock(&self.turn);
        if self.is_lost() {
            return Err(Error::Failed(
                "the device was lost during other work".into(),
            ));
        }
        let elapsed = self
            .record(record)
            .and_then(|()| self.run_and_wait())
            .map_err(|code| {
                self.lost.store(true, Relaxed);
                self.hung.store(code == vk::Result::TIMEOUT, Relaxed);
                match code {
                    vk::Result::TIMEOUT => Error::Failed(format!(
                        "the device did not answer within {:?}",
                        self.timeout
                    )),
                    _ => failed("run on the device")(code),
                }
            })?;
        self.adapter.instance.check_messages().map(|()| elapsed)
    }

    fn record(&self, record: impl FnOnce(vk::CommandBuffer)) -> ash::prelude::VkResult<()> {
        let device = &self.device;
        let commands = self.commands;
        let stamp = |query| {
            if self.adapter.limits.timestamp_bits > 0 {
                // This stage waits for all earlier commands, so neither stamp is written early.
                let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
                // SAFETY: `commands` is being recorded, and the query was reset.
                unsafe { device.cmd_write_timestamp(commands, stage, self.timestamps, query) };
            }
        };
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: every submission is waited for, and a lost device is not used again.
        unsafe { device.begin_command_buffer(commands, &once) }?;
        // SAFETY: `commands` is being recorded.
        unsafe { device.cmd_reset_query_pool(commands, self.timestamps, 0, 2) };
        stamp(0);
        record(commands);
        stamp(1);
        self.barrier(commands);
        // SAFETY: as above.
        unsafe { device.end_command_buffer(commands) }
    }

    fn run_and_wait(&self) -> ash::prelude::VkResult<Timing> {
        let device = &self.device;
        let commands = [self.commands];
        let limits = &self.adapter.limits;
        // SAFETY: no submission is using the fence.
        unsafe { device.reset_fences(&[self.fence]) }?;
        let start = Instant::now();
        // SAFETY: the commands are recorded, and what they use outlives the wait.
        unsafe {
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                self.fence,
            )
        }?;
        // SAFETY: the fence was submitted.
        unsafe { device.wait_for_fences(&[self.fence], true, self.timeout.as_nanos() as u64) }?;
        let host = start.elapsed();
        let mut ticks = [0u64; 2];
        if limits.timestamp_bits > 0 {
            // SAFETY: both queries were written by the finished submission.
            let read = unsafe {
                device.get_query_pool_results(
                    self.timestamps,
                    0,
                    &mut ticks,
                    vk::QueryResultFlags::TYPE_64,
                )
            };
            if read != Err(vk::Result::NOT_READY) {
                read?;
            }
        }
        // On GPUs that are not Apple's, MoltenVK estimates this anew when asked.
        let period = self.adapter.properties().limits.timestamp_period;
        Ok(Timing {
            device: between(ticks, limits.timestamp_bits, period),
            ..Timing::on_host(host)
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // The allocator frees its blocks through the device, so it goes first.
        let allocator = self.allocator().take();
        if self.is_hung() {
            return std::mem::forget(allocator);
        }
        drop(allocator);
        // SAFETY: buffers and pipelines hold an `Arc` of this, so they are gone, and nothing is
        // running. Each handle is null or came from this device.
        unsafe {
            self.device.destroy_query_pool(self.timestamps, None);
            self.device.destroy_fence(self.fence, None);
            self.device.destroy_command_pool(self.pool, None);
        }
        // SAFETY: as above.
        one_at_a_time(|| unsafe { self.device.destroy_device(None) });
        // Leaks and a bad order of destruction are reported only now.
        if let Err(late) = self.adapter.instance.check_messages() {
            self.adapter.listener.note(late.to_string());
            assert!(!cfg!(test) || std::thread::panicking(), "{late}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_wrap_within_their_valid_bits() {
        assert_eq!(
            between([(1 << 36) - 10, 30], 36, 2.5),
            Some(Duration::from_nanos(100))
        );
        assert_eq!(
            between([u64::MAX - 4, 5], 64, 1.0),
            Some(Duration::from_nanos(10))
        );
    }

    #[test]
    fn timestamps_that_are_missing_or_zero_give_no_time() {
        for (ticks, bits) in [
            ([5, 9], 0),
            ([0, 0], 64),
            ([0, 77], 64),
            ([77, 0], 64),
            ([7, 7], 64),
        ] {
            assert_eq!(between(ticks, bits, 1.0), None);
        }
    }
}
