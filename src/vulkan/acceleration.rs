//! The driver's own acceleration structure over a set of triangles.

use std::sync::Arc;

use ash::{khr, vk};
use bytemuck::Pod;

use super::buffer::{Buffer, Staging};
use super::context::Context;
use super::failure::failed;
use crate::base::Result;
use crate::tracer::interface::Timing;

const IDENTITY: [f32; 12] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0.];

/// The triangles, and above them the one instance through which Vulkan's rays must enter.
pub struct AccelerationStructure {
    top: TreeLevel,
    bottom: TreeLevel,
    /// What a build reads.
    _inputs: [Buffer; 3],
}

impl AccelerationStructure {
    /// Uploads the triangles and makes room for their tree. [`build`](Self::build) fills it.
    pub fn new(
        staging: &mut Staging,
        positions: &[[f32; 3]],
        triangles: &[[u32; 3]],
    ) -> Result<Self> {
        let context = &staging.context().clone();
        let (vertices, vertex_data) = place(staging, positions)?;
        let (indices, index_data) = place(staging, triangles)?;
        let mesh = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(vertex_data)
            .vertex_stride(size_of::<[f32; 3]>() as u64)
            .max_vertex(positions.len().saturating_sub(1) as u32)
            .index_type(vk::IndexType::UINT32)
            .index_data(index_data);
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { triangles: mesh })
            .flags(vk::GeometryFlagsKHR::OPAQUE);
        let kind = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
        let bottom = TreeLevel::new(context, kind, geometry, triangles.len() as u32)?;

        let (instance, instance_data) = place(staging, &instance_of(bottom.address()))?;
        let instances =
            vk::AccelerationStructureGeometryInstancesDataKHR::default().data(instance_data);
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
        let kind = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
        Ok(Self {
            top: TreeLevel::new(context, kind, geometry, 1)?,
            bottom,
            _inputs: [vertices, indices, instance],
        })
    }

    /// Builds both levels in one timed submission.
    pub fn build(&self) -> Result<Timing> {
        let context = &self.top.context;
        context.submit(|commands| {
            self.bottom.record_build(commands);
            context.barrier(commands);
            self.top.record_build(commands);
        })
    }

    /// The size of both levels, without the scratch space that only a build needs.
    pub fn bytes(&self) -> u64 {
        self.bottom.bytes + self.top.bytes
    }

    pub(super) fn handle(&self) -> vk::AccelerationStructureKHR {
        self.top.handle
    }
}

fn place<T: Pod>(
    staging: &mut Staging,
    data: &[T],
) -> Result<(Buffer, vk::DeviceOrHostAddressConstKHR)> {
    let buffer = staging.place(data)?;
    let device_address = buffer.address();
    Ok((buffer, vk::DeviceOrHostAddressConstKHR { device_address }))
}

/// The words of a `VkAccelerationStructureInstanceKHR` that shows a tree unmoved to every ray.
fn instance_of(tree: vk::DeviceAddress) -> Vec<u32> {
    let visible_to_all = 0xff << 24;
    let no_flags = 0;
    let address: [u32; 2] = bytemuck::cast(tree);
    let transform = IDENTITY.map(f32::to_bits);
    [&transform[..], &[visible_to_all, no_flags], &address].concat()
}

struct TreeLevel {
    handle: vk::AccelerationStructureKHR,
    kind: vk::AccelerationStructureTypeKHR,
    geometry: [vk::AccelerationStructureGeometryKHR<'static>; 1],
    primitives: u32,
    bytes: u64,
    scratch: Buffer,
    _storage: Buffer,
    calls: khr::acceleration_structure::Device,
    context: Arc<Context>,
}

fn build_info<'a>(
    kind: vk::AccelerationStructureTypeKHR,
    geometry: &'a [vk::AccelerationStructureGeometryKHR],
) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
    vk::AccelerationStructureBuildGeometryInfoKHR::default()
        .ty(kind)
        .flags(vk::BuildAccelerationStructureFlagsKHR::PREFER_FAST_TRACE)
        .mode(vk::BuildAccelerationStructureModeKHR::BUILD)
        .geometries(geometry)
}

impl TreeLevel {
    fn new(
        context: &Arc<Context>,
        kind: vk::AccelerationStructureTypeKHR,
        geometry: vk::AccelerationStructureGeometryKHR<'static>,
        primitives: u32,
    ) -> Result<Self> {
        let instance = &context.adapter.instance.handle;
        let calls = khr::acceleration_structure::Device::new(instance, &context.device);
        let geometry = [geometry];
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        // SAFETY: the extension is on, and there is a count for the one geometry.
        unsafe {
            calls.get_acceleration_structure_build_sizes(
                vk::AccelerationStructureBuildTypeKHR::DEVICE,
                &build_info(kind, &geometry),
                &[primitives],
                &mut sizes,
            )
        };
        let bytes = sizes.acceleration_structure_size;
        let storage = Buffer::local(context, bytes as usize)?;
        let scratch = Buffer::local(context, sizes.build_scratch_size as usize)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default()
            .buffer(storage.handle)
            .size(bytes)
            .ty(kind);
        // SAFETY: the buffer has this size, and `drop` destroys the structure before it.
        let handle = unsafe { calls.create_acceleration_structure(&info, None) };
        Ok(Self {
            handle: handle.map_err(failed("create the driver's tree"))?,
            kind,
            geometry,
            primitives,
            bytes,
            scratch,
            _storage: storage,
            calls,
            context: context.clone(),
        })
    }

    fn address(&self) -> vk::DeviceAddress {
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
            .acceleration_structure(self.handle);
        // SAFETY: the structure came from this device.
        unsafe { self.calls.get_acceleration_structure_device_address(&info) }
    }

    fn record_build(&self, commands: vk::CommandBuffer) {
        let device_address = self.scratch.address();
        let info = build_info(self.kind, &self.geometry)
            .dst_acceleration_structure(self.handle)
            .scratch_data(vk::DeviceOrHostAddressKHR { device_address });
        let range =
            vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(self.primitives);
        // SAFETY: `commands` is being recorded, and the buffers have the sizes that Vulkan asked for.
        unsafe {
            self.calls
                .cmd_build_acceleration_structures(commands, &[info], &[&[range]])
        };
    }
}

impl Drop for TreeLevel {
    fn drop(&mut self) {
        if !self.context.is_hung() {
            // SAFETY: no submission is running, and the structure is destroyed once.
            unsafe { self.calls.destroy_acceleration_structure(self.handle, None) };
        }
    }
}
