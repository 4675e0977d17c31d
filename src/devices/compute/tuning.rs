//! How work is fitted to a device.

use std::time::Duration;

use super::batch::{BatchLimits, MIN_SLICE};
use super::layout::{Capacity, PAGE_BYTES, Vertex, WORKGROUP_SIZE};
use super::program::TileShape;
use crate::base::limits::LONGEST_WAIT;
use crate::tracer::interface::Settings;
use crate::tracer::loops::Traversal;
use crate::vulkan::matrices::MatrixShape;

/// None of this changes a hit, apart from a wrong `vertex_stride`.
#[derive(Debug, Clone)]
pub struct Tuning {
    pub page_bytes: usize,
    pub vertex_stride: usize,
    /// Visit triangles before spheres and planes, which only ties can tell.
    pub triangles_first: bool,
    /// Pairs in the first submission, before any has been timed.
    pub first_pairs: u64,
    pub most_pairs: u64,
    pub wanted_workgroups: u32,
    pub triangles_per_invocation: u32,
    pub least_parallel_rays: u32,
    pub unroll: u32,
    /// Whether shaders check for a driver that cuts long loops short.
    pub watch_loops: bool,
    pub timeout: Duration,
}

impl Tuning {
    pub fn for_gpu() -> Self {
        Self {
            page_bytes: PAGE_BYTES,
            vertex_stride: size_of::<Vertex>(),
            triangles_first: false,
            first_pairs: 1 << 24,
            most_pairs: 1 << 40,
            // Ten waves or so on the largest GPUs, so that the last, partly idle, one costs little.
            wanted_workgroups: 8192,
            triangles_per_invocation: u32::MAX,
            least_parallel_rays: 1 << 14,
            unroll: 16,
            watch_loops: false,
            timeout: LONGEST_WAIT,
        }
    }

    pub fn for_software() -> Self {
        Self {
            first_pairs: 1 << 20,
            wanted_workgroups: 16,
            // lavapipe 22.3 ends an invocation's loops after 65,535 iterations in all.
            triangles_per_invocation: 2048,
            least_parallel_rays: WORKGROUP_SIZE,
            unroll: 2,
            watch_loops: true,
            ..Self::for_gpu()
        }
    }

    /// `matrices` is for the loop that uses them.
    pub fn shape(
        &self,
        settings: &Settings,
        matrices: Option<MatrixShape>,
        rays: usize,
        triangles: usize,
    ) -> TileShape {
        if settings.schedule.description().on_vulkan == Traversal::RayByRay {
            return TileShape::PLAIN;
        }
        // Four rays share each read of a record, but leave a quarter of the workgroups.
        let workgroups =
            rays / (4 * WORKGROUP_SIZE as usize) * triangles.div_ceil(MIN_SLICE as usize);
        let is_plenty = workgroups >= self.wanted_workgroups as usize / 8 && triangles >= 32;
        // Larger matrices take more shared memory for each ray.
        let has_room = matrices.is_none_or(|shape| shape.terms.max(shape.columns) == 8);
        TileShape {
            rays_per_invocation: match (is_plenty, has_room) {
                (true, true) => 4,
                (true, false) => 2,
                (false, _) => 1,
            },
            matrices,
            unroll: self.unroll,
        }
    }

    pub fn limits(&self, settings: &Settings, shape: TileShape, capacity: Capacity) -> BatchLimits {
        let can_slice = settings.schedule.description().on_vulkan != Traversal::RayByRay;
        BatchLimits {
            rays_per_workgroup: shape.rays_per_invocation * WORKGROUP_SIZE,
            wanted_workgroups: match (
                can_slice,
                settings.kernel.is_exact() && settings.query.reducer().gives_closest,
            ) {
                (false, _) => 1,
                // Each slice takes an exact step for its own closest hit.
                (true, true) => self.wanted_workgroups.div_ceil(2),
                (true, false) => self.wanted_workgroups,
            },
            triangles_per_invocation: self.triangles_per_invocation,
            least_parallel_rays: self.least_parallel_rays,
            partial_hits: capacity.partial_hits() as u32,
        }
    }
}
