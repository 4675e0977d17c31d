//! The CPU's loops as a [`Tracer`].

use rayon::prelude::*;

use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_pairs, not_prepared,
};

pub const CPU: &str = "cpu";

/// The exhaustive tracer on the processor: every ray against every primitive, with any built-in
/// kernel. It is the device `cpu`.
#[derive(Default)]
pub struct CpuTracer {
    scene: Option<Scene>,
}

impl CpuTracer {
    pub(crate) fn prepared(&self) -> Result<&Scene> {
        self.scene.as_ref().ok_or_else(not_prepared)
    }
}

impl Tracer for CpuTracer {
    fn name(&self) -> String {
        CPU.into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = Some(scene.clone());
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let scene = self.prepared()?;
        settings.check()?;
        check_one_hit_each(rays, hits)?;
        let routines = settings.kernel.twin()?;
        let schedule = settings.schedule;
        let traversal = schedule.description().on_cpu.ok_or_else(|| {
            Error::Unsupported(format!("the `{schedule}` loop needs a Vulkan device"))
        })?;
        let mut steps = 0;
        let timing =
            Timing::of(|| steps = (routines.trace)(scene, rays, traversal, settings, hits));
        Ok(Timing {
            exact_steps: settings.kernel.is_exact().then_some(steps),
            ..timing
        })
    }

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let scene = self.prepared()?;
        check_pairs(scene, pairs, settings)?;
        let diagnose = settings.kernel.twin()?.diagnose;
        Ok(pairs
            .par_iter()
            .map(|pair| diagnose(scene, pair, settings))
            .collect())
    }

    fn check_prepared(&mut self) -> Result<()> {
        self.prepared().map(drop)
    }

    fn is_exhaustive(&self) -> bool {
        true
    }
}
