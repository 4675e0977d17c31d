//! Hands the values of the axes to the code that uses them.

use super::axes::Configuration;
use crate::geometry::scene::Placement;
use crate::tracer::interface::Settings;
use crate::workload::rays::RaySpec;
use crate::workload::spec::{SceneSpec, Workload};

impl Configuration {
    pub fn workload(&self) -> Workload {
        Workload {
            scene: SceneSpec {
                source: self.scene.clone(),
                triangles: self.triangles,
                placement: Placement {
                    scale: self.scale,
                    offset: self.offset,
                },
            },
            rays: RaySpec {
                source: self.rays.clone(),
                count: self.ray_count,
                seed: self.seed,
                direction_length: self.direction_length,
            },
            query: self.query,
            cull: self.cull,
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            query: self.query,
            cull: self.cull,
            kernel: self.kernel.clone(),
            epsilon: self.epsilon as f32,
            schedule: self.schedule,
            arithmetic: self.arithmetic,
        }
    }

    /// As typed, before rounding to f32. `None` for a kernel that ignores it.
    pub fn epsilon_in_use(&self) -> Option<f64> {
        self.kernel.uses_epsilon().then_some(self.epsilon)
    }

    pub fn generates_rays(&self) -> bool {
        self.rays.path().is_none()
    }
}
