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
pub use self::program::{check_glsl, sources_around_kernel};
use self::tuning::Tuning;
use self::workspace::Workspace;
use super::kept::kept;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_pairs, not_prepared,
};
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
        tracer.workspace()?;
        Ok(tracer)
    }

    /// Another tracer on the same open device, with buffers of its own, if there is room for them.
    pub fn double(&mut self) -> Result<Self> {
        let context = self.workspace()?.context.clone();
        Ok(Self {
            workspace: Some(Workspace::new(context, Capacity::FULL)?),
            ceiling: None,
            scene: None,
            tuning: self.tuning.clone(),
            adapter: self.adapter.clone(),
        })
    }

    /// Lets go of the device until it is next used.
    pub fn close(&mut self) {
        self.ceiling = None;
        self.workspace = None;
    }

    /// A healthy device, with the prepared scene on it.
    pub fn workspace(&mut self) -> Result<&mut Workspace> {
        if self.workspace.as_ref().is_some_and(Workspace::is_lost) {
            self.close();
        }
        kept(&mut self.workspace, || {
            let context = Context::open(&self.adapter, self.tuning.timeout)?;
            Workspace::fitted(&context, self.scene.as_ref(), &self.tuning)
        })
    }

    pub fn ceiling(&mut self) -> Result<&mut Ceiling> {
        let context = self.workspace()?.context.clone();
        kept(&mut self.ceiling, || Ceiling::measure(&context))
    }

    fn prepared(&self) -> Result<&Scene> {
        self.scene.as_ref().ok_or_else(not_prepared)
    }
}

impl Tracer for ComputeTracer {
    fn name(&self) -> String {
        self.adapter.name.clone()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        let context = self.workspace()?.context.clone();
        // Buffers that were shrunk for another scene would slow this one.
        self.workspace
            .take_if(|open| open.capacity != Capacity::FULL);
        let open = self.workspace.as_mut();
        match open.map(|open| open.prepare(scene, &self.tuning)) {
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

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        check_pairs(self.prepared()?, pairs, settings)?;
        self.workspace()?.diagnose(pairs, settings)
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        self.prepared()?;
        settings.check()?;
        check_one_hit_each(rays, hits)?;
        let tuning = self.tuning.clone();
        let workspace = self.workspace()?;
        let most = workspace.capacity.rays;
        let mut total = Timing::ZERO;
        for (rays, hits) in rays.chunks(most).zip(hits.chunks_mut(most)) {
            total = total.plus(workspace.trace(rays, settings, &tuning, hits)?);
        }
        Ok(total)
    }

    /// Fails unless the shader fetches the first and the last triangle as the host sent them.
    fn check_prepared(&mut self) -> Result<()> {
        let Some(last) = self.prepared()?.triangles.len().checked_sub(1) else {
            return Ok(());
        };
        let comparisons = self.workspace()?.witness(&[0, last])?;
        match comparisons.iter().find(|comparison| !comparison.agrees()) {
            None => Ok(()),
            Some(FetchComparison { triangle, .. }) => Err(Error::Failed(format!(
                "the shader did not fetch triangle {triangle} as it was sent; `raygauge witness --triangle {triangle}` shows both"
            ))),
        }
    }
}
