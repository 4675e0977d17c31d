//! Crosses axes into rows. Rows that share geometry, rays, query and culling share one truth.

use super::axes::{Axes, Axis};
use crate::limits::MAX_ROWS;
use crate::rays::RaySpec;
use crate::scene::{Placement, SceneSource};
use crate::tracer::Settings;
use crate::words::{Cull, Query};
use crate::{Error, Result};

/// Which geometry to trace.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneSpec {
    pub source: SceneSource,
    /// As asked for. A file keeps its own.
    pub triangles: u64,
    pub placement: Placement,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub scene: SceneSpec,
    pub rays: RaySpec,
    pub query: Query,
    pub cull: Cull,
}

/// One way to trace a group.
#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub settings: Settings,
    /// As typed, before rounding to f32. `None` for a kernel that ignores it.
    pub epsilon: Option<f64>,
}

/// Every pair, with the second varying fastest.
fn cross<'a, A, B>(first: &'a [A], second: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    first
        .iter()
        .flat_map(move |a| second.iter().map(move |b| (a, b)))
}

/// An axis that makes no difference does not multiply the rows.
fn if_it_matters<T>(matters: bool, values: &[T]) -> &[T] {
    if matters { values } else { &values[..1] }
}

/// Refuses sweeps with too many rows before any is made.
pub fn check_size<'a>(sweeps: impl Iterator<Item = &'a Axes>) -> Result<()> {
    let rows: f64 = sweeps
        .map(|axes| {
            Axis::ALL
                .iter()
                .map(|&axis| axes.count(axis) as f64)
                .product::<f64>()
        })
        .sum();
    if rows > MAX_ROWS as f64 {
        return Err(Error::Input(format!(
            "the axes cross into {rows} rows, over the limit of {MAX_ROWS}; use fewer values"
        )));
    }
    Ok(())
}

impl Axes {
    fn scenes(&self) -> Vec<SceneSpec> {
        let mut scenes = Vec::new();
        for source in &self.scene {
            let mut made = std::collections::HashSet::new();
            for &triangles in self
                .triangles
                .iter()
                .filter(|&&asked| made.insert(source.count(asked)))
            {
                for (&scale, &offset) in cross(&self.scale, &self.offset) {
                    scenes.push(SceneSpec {
                        source: source.clone(),
                        triangles,
                        placement: Placement { scale, offset },
                    });
                }
            }
        }
        scenes
    }

    fn ray_specs(&self) -> Vec<RaySpec> {
        let mut specs = Vec::new();
        for (source, &direction_length) in cross(&self.rays, &self.direction_length) {
            let generated = source.path().is_none();
            for (&count, &seed) in cross(
                if_it_matters(generated, &self.ray_count),
                if_it_matters(generated, &self.seed),
            ) {
                specs.push(RaySpec {
                    source: source.clone(),
                    count,
                    seed,
                    direction_length,
                });
            }
        }
        specs
    }

    /// Groups of one scene follow each other, so that it is built once.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::new();
        for (scene, rays) in cross(&self.scenes(), &self.ray_specs()) {
            for (&query, &cull) in cross(&self.query, &self.cull) {
                groups.push(Group {
                    scene: scene.clone(),
                    rays: rays.clone(),
                    query,
                    cull,
                });
            }
        }
        groups
    }

    pub fn methods(&self, &Group { query, cull, .. }: &Group) -> Vec<Method> {
        let mut methods = Vec::new();
        for kernel in &self.kernel {
            let uses_epsilon = kernel.uses_epsilon();
            for &epsilon in if_it_matters(uses_epsilon, &self.epsilon) {
                for (&schedule, &arithmetic) in cross(&self.schedule, &self.arithmetic) {
                    let settings = Settings {
                        query,
                        cull,
                        kernel: kernel.clone(),
                        epsilon: epsilon as f32,
                        schedule,
                        arithmetic,
                    };
                    methods.push(Method {
                        settings,
                        epsilon: uses_epsilon.then_some(epsilon),
                    });
                }
            }
        }
        methods
    }
}
