//! Buffers, and transfers to and from them through host-visible staging.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::context::Context;
use super::failure::failed;
use crate::base::{Error, Result};

/// The most that Vulkan may ask of the address of a tree, its scratch space or a shader table.
const ADDRESS_ALIGNMENT: u64 = 256;

/// Vulkan has no empty buffers, and a binding must hold at least one of its elements.
const FEWEST_BYTES: usize = 64;

pub struct Buffer {
    pub(super) handle: vk::Buffer,
    allocation: Allocation,
    context: Arc<Context>,
}

impl Buffer {
    /// In the device's own memory. Data reaches it through [`Staging`].
    pub fn local(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Self::new(context, bytes.max(FEWEST_BYTES), MemoryLocation::GpuOnly)
    }

    /// One word of zeros, so an array of vectors or structs has the length 0 there. Reading it needs robust buffers.
    pub fn all_but_empty(context: &Arc<Context>) -> Result<Self> {
        let buffer = Self::new(context, size_of::<u32>(), MemoryLocation::GpuOnly)?;
        buffer.fill(0..size_of::<u32>(), 0).map(|()| buffer)
    }

    /// In memory that the host can read directly.
    pub fn readable(context: &Arc<Context>, bytes: usize) -> Result<Self> {
        Self::new(context, bytes.max(FEWEST_BYTES), MemoryLocation::GpuToCpu)
    }

    fn new(context: &Arc<Context>, bytes: usize, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let name = &context.adapter.name;
        let largest_buffer = context.adapter.largest_buffer;
        if bytes as u64 > largest_buffer {
            return Err(Error::Unsupported(format!(
                "this needs a buffer of {} MiB, and {name} allows only {} MiB in one",
                bytes.div_ceil(1 << 20),
                largest_buffer >> 20
            )));
        }
        let mut usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if context.traces_rays() {
            usage |= Usage::SHADER_DEVICE_ADDRESS
                | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR
                | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
                | Usage::SHADER_BINDING_TABLE_KHR;
        }
        let info = vk::BufferCreateInfo::default()
            .size(bytes as u64)
            .usage(usage);
        // SAFETY: the device is alive.
        let handle = unsafe { context.device.create_buffer(&info, None) }
            .map_err(failed("create a buffer"))?;
        let mut buffer = Self {
            handle,
            allocation: Allocation::default(),
            context: context.clone(),
        };
        // SAFETY: the buffer came from this device.
        let mut requirements = unsafe { context.device.get_buffer_memory_requirements(handle) };
        if context.traces_rays() {
            requirements.alignment = requirements.alignment.max(ADDRESS_ALIGNMENT);
        }
        let request = AllocationCreateDesc {
            name: "buffer",
            requirements,
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = context.allocator().as_mut().and_then(|allocator| {
            #[cfg(test)]
            if allocator.generate_report().total_allocated_bytes + bytes as u64
                > context.adapter.memory_bytes
            {
                return None;
            }
            allocator.allocate(&request).ok()
        });
        buffer.allocation = allocation.ok_or_else(|| {
            Error::Failed(format!(
                "the device has no room for {} MiB more",
                bytes.div_ceil(1 << 20)
            ))
        })?;
        // SAFETY: the memory is used only for this binding, and `drop` frees it after the buffer.
        let memory = unsafe { buffer.allocation.memory() };
        // SAFETY: the allocation meets the buffer's requirements.
        unsafe {
            context
                .device
                .bind_buffer_memory(handle, memory, buffer.allocation.offset())
        }
        .map_err(failed("bind memory"))?;
        Ok(buffer)
    }

    /// Where the device sees it. Only a context that traces rays has addresses.
    pub(super) fn address(&self) -> vk::DeviceAddress {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle);
        // SAFETY: in such a context every buffer is created with the usage that this needs.
        unsafe { self.context.device.get_buffer_device_address(&info) }
    }

    /// The bytes of a host-visible buffer. They are coherent, and no submission is running.
    pub fn mapped(&mut self) -> Result<&mut [u8]> {
        self.allocation
            .mapped_slice_mut()
            .ok_or_else(|| Error::Failed("cannot map device memory".into()))
    }

    /// Sets these `bytes`, which must be whole words and at least one, to copies of `word`.
    pub fn fill(&self, bytes: Range<usize>, word: u32) -> Result<()> {
        let [start, size] = [bytes.start, bytes.len()].map(|count| count as u64);
        // SAFETY: `commands` is being recorded, and callers stay within the buffer.
        let fill = |commands| unsafe {
            self.context
                .device
                .cmd_fill_buffer(commands, self.handle, start, size, word)
        };
        self.context.submit(fill).map(drop)
    }

    /// Each submission ends in a barrier, which also lets the first dispatch read an upload.
    fn copy_to(&self, target: &Self, [from, to]: [usize; 2], bytes: usize) -> Result<()> {
        let regions = [vk::BufferCopy {
            src_offset: from as u64,
            dst_offset: to as u64,
            size: bytes as u64,
        }];
        // SAFETY: `commands` is being recorded, and callers stay within both buffers.
        let copy = |commands| unsafe {
            self.context
                .device
                .cmd_copy_buffer(commands, self.handle, target.handle, &regions)
        };
        self.context.submit(copy).map(drop)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.context.is_hung() {
            return;
        }
        // SAFETY: no submission that uses the buffer is running, and it is destroyed once.
        unsafe { self.context.device.destroy_buffer(self.handle, None) };
        if let Some(allocator) = self.context.allocator().as_mut() {
            // A failure leaves the memory to be freed with the allocator.
            allocator.free(std::mem::take(&mut self.allocation)).ok();
        }
    }
}

pub struct Staging {
    outward: Buffer,
    inward: Buffer,
    /// Transfers go in pieces of this size.
    piece_bytes: usize,
}

impl Staging {
    pub fn new(context: &Arc<Context>, piece_bytes: usize) -> Result<Self> {
        Ok(Self {
            piece_bytes,
            outward: Buffer::new(context, piece_bytes, MemoryLocation::CpuToGpu)?,
            inward: Buffer::readable(context, piece_bytes)?,
        })
    }

    pub(super) fn context(&self) -> &Arc<Context> {
        &self.outward.context
    }

    /// A device-local buffer that holds `data`.
    pub fn place<T: Pod>(&mut self, data: &[T]) -> Result<Buffer> {
        let buffer = Buffer::local(self.context(), size_of_val(data))?;
        self.upload(data, &buffer).map(|_| buffer)
    }

    /// Says how long the host took.
    pub fn upload<T: Pod>(&mut self, data: &[T], target: &Buffer) -> Result<Duration> {
        let start = Instant::now();
        let pieces = bytemuck::cast_slice(data).chunks(self.piece_bytes);
        for (offset, piece) in (0..).step_by(self.piece_bytes).zip(pieces) {
            self.outward.mapped()?[..piece.len()].copy_from_slice(piece);
            self.outward.copy_to(target, [0, offset], piece.len())?;
        }
        Ok(start.elapsed())
    }

    /// Says how long the host took.
    pub fn download<T: Pod>(&mut self, source: &Buffer, data: &mut [T]) -> Result<Duration> {
        let start = Instant::now();
        let pieces = bytemuck::cast_slice_mut(data).chunks_mut(self.piece_bytes);
        for (offset, piece) in (0..).step_by(self.piece_bytes).zip(pieces) {
            source.copy_to(&self.inward, [offset, 0], piece.len())?;
            piece.copy_from_slice(&self.inward.mapped()?[..piece.len()]);
        }
        Ok(start.elapsed())
    }
}
