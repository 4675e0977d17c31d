//! What is to be traced, before any of it is made.

use super::rays::RaySpec;
use crate::base::words::{Cull, Query};
use crate::geometry::scene::{Placement, SceneSource};

/// Which geometry to trace.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneSpec {
    pub source: SceneSource,
    /// As asked for. A file keeps its own.
    pub triangles: u64,
    pub placement: Placement,
}

/// All that decides what is true. Rows that share a workload share one truth.
#[derive(Debug, Clone, PartialEq)]
pub struct Workload {
    pub scene: SceneSpec,
    pub rays: RaySpec,
    pub query: Query,
    pub cull: Cull,
}
