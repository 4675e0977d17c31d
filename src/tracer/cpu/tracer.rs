//! The CPU's loops as a [`Tracer`].

use std::sync::OnceLock;

use rayon::prelude::*;

use super::SortedScene;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_pairs, not_prepared,
};
use crate::tracer::loops::Traversal;

pub const CPU: &str = "cpu";

/// The exhaustive tracer on the processor: every ray against every primitive, with any built-in
/// kernel. It is the device `cpu`.
#[derive(Default)]
pub struct CpuTracer {
    scene: Option<Scene>,
    /// Whether `tuned` may skip pairs that its kernel cannot accept. The hits stay the same, but the time means nothing.
    pub(crate) skips_pairs: bool,
    sorted: OnceLock<SortedScene>,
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
        self.sorted.take();
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let scene = self.prepared()?;
        settings.check()?;
        check_one_hit_each(rays, hits)?;
        settings.box_test.twin()?;
        settings.sphere_test.twin()?;
        let routines = settings.kernel.twin()?;
        let schedule = settings.schedule;
        let traversal = schedule.description().on_cpu.ok_or_else(|| {
            Error::Unsupported(format!("the `{schedule}` loop needs a Vulkan device"))
        })?;
        let may_skip = self.skips_pairs
            && !scene.triangles.is_empty()
            && traversal == Traversal::PretestedTiles
            && settings.kernel.errs_by_size();
        let sorted = may_skip.then(|| self.sorted.get_or_init(|| SortedScene::of(scene)));
        let mut steps = 0;
        let timing = Timing::of(|| {
            steps = match sorted.filter(|sorted| rays.iter().all(|ray| sorted.suits(ray))) {
                Some(sorted) => (routines.trace_sorted)(scene, sorted, rays, settings, hits),
                None => (routines.trace)(scene, rays, traversal, settings, hits),
            };
        });
        Ok(Timing {
            exact_steps: settings.kernel.is_exact().then_some(steps),
            ..timing
        })
    }

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let scene = self.prepared()?;
        check_pairs(scene, pairs, settings)?;
        settings.box_test.twin()?;
        settings.sphere_test.twin()?;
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
