//! A function as a tracer. Its time includes its build, so it is only ever graded.

use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::interface::{Settings, Timing, Tracer, not_prepared};

pub struct ClosureTracer<F> {
    pub trace: F,
    pub scene: Option<Scene>,
}

impl<F: FnMut(&Scene, &[Ray], &Settings) -> Vec<Hit>> Tracer for ClosureTracer<F> {
    fn name(&self) -> String {
        "your function".into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = Some(scene.clone());
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        let mut given = Vec::new();
        let timing = Timing::of(|| given = (self.trace)(scene, rays, settings));
        if given.len() != rays.len() {
            return Err(Error::Failed(format!(
                "the function gave {} hits for {} rays; a miss is Hit::MISS",
                given.len(),
                rays.len()
            )));
        }
        hits.copy_from_slice(&given);
        Ok(timing)
    }
}
