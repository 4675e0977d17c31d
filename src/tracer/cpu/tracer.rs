//! The CPU's loops as a [`Tracer`].

use rayon::prelude::*;

use super::loops::SearchRules;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Timing, Tracer, check_one_hit_each, not_prepared};

pub const CPU: &str = "cpu";

/// The exhaustive tracer on the processor: every ray against every primitive, with any built-in
/// kernel. It is the device `cpu`.
#[derive(Default)]
pub struct CpuTracer {
    scene: Option<Scene>,
}

impl CpuTracer {
    fn ready(&self, settings: &Settings) -> Result<(&Scene, SearchRules)> {
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        settings.check()?;
        let Settings {
            query,
            cull,
            epsilon,
            ..
        } = *settings;
        Ok((
            scene,
            SearchRules {
                query,
                cull,
                epsilon,
            },
        ))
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
        let (scene, rules) = self.ready(settings)?;
        check_one_hit_each(rays, hits)?;
        let routines = settings.kernel.twin()?;
        let schedule = settings.schedule;
        let traversal = schedule.description().on_cpu.ok_or_else(|| {
            Error::Unsupported(format!("the `{schedule}` loop needs a Vulkan device"))
        })?;
        let mut steps = 0;
        let timing = Timing::of(|| steps = (routines.trace)(scene, rays, traversal, rules, hits));
        Ok(Timing {
            exact_steps: settings.kernel.is_exact().then_some(steps),
            ..timing
        })
    }

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let (scene, rules) = self.ready(settings)?;
        pairs
            .iter()
            .try_for_each(|pair| scene.check_primitive(pair.1))?;
        let diagnose = settings.kernel.twin()?.diagnose;
        Ok(pairs
            .par_iter()
            .map(|pair| diagnose(scene, pair, rules))
            .collect())
    }

    fn is_exhaustive(&self) -> bool {
        true
    }
}
