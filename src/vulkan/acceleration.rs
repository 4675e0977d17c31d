//! The driver's own acceleration structure over meshes and their instances.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use ash::{khr, vk};

use super::buffer::{Buffer, Staging};
use super::context::Context;
use super::failure::failed;
use crate::base::{Error, Result};
use crate::geometry::scene::{Instance, InstancedMeshes};
use crate::tracer::interface::Timing;

/// Vulkan guarantees this many. What it guarantees for triangles is above our own limit.
const MAX_INSTANCES: usize = (1 << 24) - 1;

/// A tree for each mesh, and above them the instances through which Vulkan's rays must enter.
pub struct AccelerationStructure {
    top: TreeLevel,
    /// By the first face and the face count of each.
    bottom: BTreeMap<[u32; 2], TreeLevel>,
    /// What a build reads.
    _inputs: [Buffer; 3],
}

impl AccelerationStructure {
    /// Uploads the meshes and makes room for their trees. [`build`](Self::build) fills it. A tree that
    /// `counts` shows each triangle to a ray only once, which may make it slower.
    pub fn new(staging: &mut Staging, meshes: &InstancedMeshes, counts: bool) -> Result<Self> {
        let context = &staging.context().clone();
        let count = meshes.instances().len();
        if count > MAX_INSTANCES {
            return Err(Error::Unsupported(format!(
                "the scene has {count} instances, and the driver's tree takes only {MAX_INSTANCES}"
            )));
        }
        let vertices = staging.place(meshes.positions())?;
        let indices = staging.place(meshes.faces())?;
        let level_of = |instance: &Instance| {
            let faces = instance.faces();
            let skipped = size_of_val(&meshes.faces()[..faces.start]);
            let highest = meshes.faces()[faces].iter().flatten().max();
            let mesh = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(address_in(&vertices, 0))
                .vertex_stride(size_of::<[f32; 3]>() as u64)
                .max_vertex(highest.copied().unwrap_or(0))
                .index_type(vk::IndexType::UINT32)
                .index_data(address_in(&indices, skipped));
            let geometry = vk::AccelerationStructureGeometryKHR::default()
                .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
                .geometry(vk::AccelerationStructureGeometryDataKHR { triangles: mesh })
                .flags(match counts {
                    true => vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION,
                    false => vk::GeometryFlagsKHR::OPAQUE,
                });
            let kind = vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL;
            TreeLevel::new(context, kind, geometry, instance.face_count)
        };

        let mut bottom = BTreeMap::new();
        let mut words = Vec::new();
        for instance in meshes.instances() {
            let level = match bottom.entry([instance.first_face, instance.face_count]) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(level_of(instance)?),
            };
            words.extend(instance_words(instance, level.address()));
        }
        let placed = staging.place(&words)?;
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(address_in(&placed, 0));
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
        let kind = vk::AccelerationStructureTypeKHR::TOP_LEVEL;
        Ok(Self {
            top: TreeLevel::new(context, kind, geometry, count as u32)?,
            bottom,
            _inputs: [vertices, indices, placed],
        })
    }

    /// Builds both levels in one timed submission.
    pub fn build(&self) -> Result<Timing> {
        let context = &self.top.context;
        context.submit(|commands| {
            for level in self.bottom.values() {
                level.record_build(commands);
            }
            context.barrier(commands);
            self.top.record_build(commands);
        })
    }

    /// The size of both levels, without the scratch space that only a build needs.
    pub fn bytes(&self) -> u64 {
        self.bottom.values().map(|level| level.bytes).sum::<u64>() + self.top.bytes
    }

    pub(super) fn handle(&self) -> vk::AccelerationStructureKHR {
        self.top.handle
    }
}

fn address_in(buffer: &Buffer, offset: usize) -> vk::DeviceOrHostAddressConstKHR {
    let device_address = buffer.address() + offset as u64;
    vk::DeviceOrHostAddressConstKHR { device_address }
}

/// The words of a `VkAccelerationStructureInstanceKHR` that shows a tree to every ray.
fn instance_words(instance: &Instance, tree: vk::DeviceAddress) -> impl Iterator<Item = u32> {
    let visible_to_all = 0xff << 24;
    let no_flags = 0;
    let address: [u32; 2] = bytemuck::cast(tree);
    let transform: [u32; 12] = bytemuck::cast(instance.matrix);
    itertools::chain!(transform, [visible_to_all, no_flags], address)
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
