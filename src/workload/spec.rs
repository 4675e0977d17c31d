//! What is to be traced, before any of it is made.

use std::sync::Arc;

use crate::base::Result;
use crate::base::words::{Cull, Query};
use crate::geometry::scene::{Design, Placement, SceneSource};
use crate::input::read_design;
use crate::rays::RaySpec;
use crate::system::memory::scene_bytes;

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

impl SceneSource {
    /// About how much memory the scene takes. A file has to be read to tell.
    pub fn bytes(&self, asked: u64) -> Option<u64> {
        let Self::Generated(kind) = self else {
            return None;
        };
        let triangles = self.count(asked)?;
        Some(scene_bytes(
            triangles,
            (kind.generator().vertices)(triangles),
        ))
    }

    pub fn design(&self, triangles: u64) -> Result<Arc<Design>> {
        match self {
            Self::File(path) => read_design(path).map(Arc::new),
            Self::Generated(kind) => kind.design(triangles).map(Arc::new),
            Self::Held { content, .. } => Ok(content.0.clone()),
        }
    }
}
