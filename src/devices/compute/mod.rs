//! The exhaustive tracer in Vulkan compute shaders. The GLSL is in `shaders/`.

mod batch;
mod geometry;
pub mod layout;
mod pages;
mod probes;
mod program;
mod trace;
pub mod tuning;
mod workspace;

use self::layout::Capacity;
pub use self::probes::{Fetch, FetchComparison};
pub use self::program::{check_kernel, sources_around_kernel};
use self::tuning::Tuning;
use self::workspace::Workspace;
use crate::base::Result;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Timing, check_one_hit_each, not_prepared};
use crate::vulkan::adapter::Adapter;
use crate::vulkan::ceiling::Ceiling;
use crate::vulkan::context::Context;

/// Keeps a device open: one that was lost is opened anew, with its scene, on next use.
pub struct ComputeTracer {
    workspace: Option<Workspace>,
    /// Measured when it is first needed.
    ceiling: Option<Ceiling>,
    scene: Option<Scene>,
    pub tuning: Tuning,
    pub adapter: Adapter,
}

impl ComputeTracer {
    pub fn open(adapter: Adapter) -> Result<Self> {
        let tuning = if adapter.is_software() {
            Tuning::for_software()
        } else {
            Tuning::for_gpu()
        };
        let mut tracer = Self {
            workspace: None,
            ceiling: None,
            scene: None,
            tuning,
            adapter,
        };
        tracer.with(|_, _| Ok(()))?;
        Ok(tracer)
    }

    /// Lets go of the device until it is next used.
    pub fn close(&mut self) {
        self.ceiling = None;
        self.workspace = None;
    }

    /// Runs `work` on a healthy device.
    pub fn with<T>(
        &mut self,
        work: impl FnOnce(&mut Workspace, &Tuning) -> Result<T>,
    ) -> Result<T> {
        if self
            .workspace
            .as_ref()
            .is_some_and(|open| open.context.is_lost())
        {
            self.close();
        }
        let workspace = match &mut self.workspace {
            Some(workspace) => workspace,
            closed => {
                let context = Context::open(&self.adapter, self.tuning.timeout)?;
                closed.insert(Workspace::fitted(
                    &context,
                    self.scene.as_ref(),
                    &self.tuning,
                )?)
            }
        };
        work(workspace, &self.tuning)
    }

    pub fn ceiling(&mut self) -> Result<&mut Ceiling> {
        let context = self.with(|workspace, _| Ok(workspace.context.clone()))?;
        Ok(match &mut self.ceiling {
            Some(ceiling) => ceiling,
            unknown => unknown.insert(Ceiling::measure(&context)?),
        })
    }

    pub fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        let context = self.with(|workspace, _| Ok(workspace.context.clone()))?;
        // Buffers that were shrunk for another scene would slow this one.
        self.workspace
            .take_if(|open| open.capacity != Capacity::FULL);
        match self
            .workspace
            .as_mut()
            .map(|open| open.prepare(scene, &self.tuning))
        {
            Some(outcome) if outcome.is_ok() || context.is_lost() => outcome?,
            _ => {
                self.workspace = None;
                // If this fails too, the next use opens the device anew.
                let fitted = Workspace::fitted(&context, Some(scene), &self.tuning);
                self.workspace = Some(fitted.inspect_err(|_| self.close())?);
            }
        }
        self.scene = Some(scene.clone());
        Ok(())
    }

    pub fn diagnose(
        &mut self,
        pairs: &[(Ray, u32)],
        settings: &Settings,
    ) -> Result<Vec<Diagnosis>> {
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        settings.check()?;
        pairs
            .iter()
            .try_for_each(|pair| scene.check_primitive(pair.1))?;
        self.with(|workspace, _| workspace.diagnose(pairs, settings))
    }

    pub fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        self.scene.as_ref().ok_or_else(not_prepared)?;
        settings.check()?;
        check_one_hit_each(rays, hits)?;
        let mut total = Timing::ZERO;
        self.with(|workspace, tuning| {
            let most = workspace.capacity.rays;
            for (rays, hits) in rays.chunks(most).zip(hits.chunks_mut(most)) {
                total = total.plus(workspace.trace(rays, settings, tuning, hits)?);
            }
            Ok(total)
        })
    }
}
