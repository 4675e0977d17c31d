//! The Vulkan driver's own acceleration structure, as a tracer. The GLSL is in `shaders/driver`.

mod interval;
#[cfg(test)]
mod tests;
mod workspace;

use std::time::Duration;

use rayon::prelude::*;

use self::workspace::TreeWorkspace;
use super::device::Device;
use super::kept::kept;
use super::open::OpenTracer;
use crate::base::limits::CHUNK_RAYS;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_only_triangles,
};
use crate::vulkan::adapter::Adapter;
use crate::vulkan::ceiling::Ceiling;
use crate::vulkan::instance::one_at_a_time;

pub(crate) const DRIVER: &str = "driver";

/// Traces with the acceleration structure of a device's own driver, through a ray-tracing pipeline.
///
/// It takes only triangles, and no ray whose `t_min` is negative. Of the [`Settings`] it reads the
/// query and the culling. On a device without ray-tracing pipelines, [`prepare`](Tracer::prepare)
/// gives [`Error::Unsupported`]. A scene with instances gets one tree for each mesh, and one above them.
pub struct DriverTree {
    device_name: String,
    /// `None` for a device that has no tree.
    adapter: Option<Adapter>,
    /// Opened when it is first needed, and again after the device was lost.
    workspace: Option<TreeWorkspace>,
    scene: Option<Scene>,
}

impl DriverTree {
    /// The tree of this device's driver. It opens the device for itself, so `device` may be dropped.
    pub fn of(device: &Device) -> Self {
        Self {
            device_name: device.name(),
            adapter: device.adapter().and_then(Adapter::with_ray_tracing),
            workspace: None,
            scene: None,
        }
    }

    /// How long the driver took to build the prepared scene's tree from uploaded triangles. It is by
    /// the device's clock, or by the host's on a device without timestamps.
    pub fn build_time(&self) -> Option<Duration> {
        Some(self.workspace.as_ref()?.tree.as_ref()?.build_time)
    }

    /// The device memory that the prepared scene's tree takes, as built and not compacted.
    pub fn bytes(&self) -> Option<u64> {
        Some(self.workspace.as_ref()?.tree.as_ref()?.structure.bytes())
    }

    /// Every call to the device goes through here, since ray tracing must not overlap with another
    /// thread that opens or closes a device.
    fn with<T>(&mut self, work: impl FnOnce(&mut TreeWorkspace) -> Result<T>) -> Result<T> {
        one_at_a_time(|| work(self.workspace()?))
    }

    /// A healthy device, with the prepared scene on it.
    fn workspace(&mut self) -> Result<&mut TreeWorkspace> {
        let adapter = self.adapter.as_ref().ok_or_else(|| {
            Error::Unsupported(format!(
                "{} has no Vulkan ray-tracing pipelines, which the driver's tree needs",
                self.device_name
            ))
        })?;
        self.workspace.take_if(|open| open.context.is_lost());
        let workspace = kept(&mut self.workspace, || TreeWorkspace::open(adapter))?;
        if let Some(scene) = self.scene.as_ref().filter(|_| workspace.tree.is_none()) {
            workspace.build(scene)?;
        }
        Ok(workspace)
    }
}

impl Drop for DriverTree {
    fn drop(&mut self) {
        one_at_a_time(|| self.workspace = None);
    }
}

impl Tracer for DriverTree {
    fn name(&self) -> String {
        format!("the driver's tree on {}", self.device_name)
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        // The old tree goes first, so that the device never holds both.
        self.with(|workspace| {
            workspace.tree = None;
            Ok(())
        })?;
        check_only_triangles(scene, "the driver's tree")?;
        self.with(|workspace| workspace.build(scene))?;
        self.scene = Some(scene.clone());
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        check_one_hit_each(rays, hits)?;
        interval::check(rays)?;
        // A GPU's clocks drop while it waits for the host, so this is parallel and allocates once.
        let mut opened = self.with(|workspace| Ok(std::mem::take(&mut workspace.spare_rays)))?;
        let mut total = Timing::ZERO;
        for (rays, hits) in rays.chunks(CHUNK_RAYS).zip(hits.chunks_mut(CHUNK_RAYS)) {
            rays.par_iter()
                .map(interval::open)
                .collect_into_vec(&mut opened);
            total = total.plus(self.with(|workspace| workspace.trace(&opened, settings, hits))?);
            let answers = rays.par_iter().zip(hits);
            answers.for_each(|(ray, hit)| *hit = interval::close(ray, *hit));
        }
        self.with(|workspace| {
            workspace.spare_rays = opened;
            Ok(total)
        })
    }

    fn wake(&mut self) -> Result<Option<f64>> {
        if self.adapter.as_ref().is_none_or(Adapter::is_software) {
            return Ok(None);
        }
        self.with(|workspace| {
            let measure = || Ceiling::measure(&workspace.context);
            kept(&mut workspace.ceiling, measure)?.wake().map(Some)
        })
    }

    fn takes_instances(&self) -> bool {
        true
    }

    fn excludes_origin(&self) -> bool {
        true
    }
}

impl OpenTracer for DriverTree {
    fn tracer(&mut self) -> &mut dyn Tracer {
        self
    }

    fn driver(&self) -> Option<&str> {
        Some(&self.adapter.as_ref()?.driver)
    }

    fn timed_prepare(&mut self, scene: &Scene) -> Result<Option<Duration>> {
        // The driver builds on the device, whose clocks must be up for that as for a trace.
        self.wake()?;
        self.prepare(scene).map(|()| self.build_time())
    }

    fn tree_bytes(&self) -> Option<u64> {
        self.bytes()
    }
}
