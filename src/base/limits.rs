//! Stated limits, checked before anything large is allocated.

use std::time::Duration;

/// Triangles in a scene, instances included.
pub const MAX_TRIANGLES: u64 = 128 << 20;
/// Vertices in a scene: three for each triangle.
pub const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// Spheres in a scene. So many fill the smallest storage buffer that Vulkan allows.
pub const MAX_SPHERES: u64 = 4 << 20;
/// Rays in a row. They stream through in chunks, so this bounds time rather than memory.
pub const MAX_RAYS: u64 = 1 << 40;
/// Rows in a plan.
pub const MAX_ROWS: usize = 100_000;
/// Nesting of glTF nodes.
pub const MAX_NODE_DEPTH: usize = 1024;
/// Pixels in a rendered image or a chart.
pub const MAX_PIXELS: u64 = 64 << 20;
/// Pixels along one side of a rendered image or a chart.
pub const MAX_IMAGE_SIDE: u32 = 16_384;

/// One wait for a device, and by default for an outside program.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Rays that are traced at a time: enough to fill the largest GPU, in 64 MiB.
pub const CHUNK_RAYS: usize = 1 << 21;
