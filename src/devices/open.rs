//! What commands ask of a tracer, beyond the public `Tracer` trait.

use std::time::{Duration, Instant};

use super::outside::ReportedTimes;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::Query;
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Scene;
use crate::system::device_record::{MatrixRecord, ProgramRecord};
use crate::tracer::cpu;
use crate::tracer::interface::{Settings, Tracer, trace_all};

/// The defaults are right for a tracer that we know only by its trait.
pub trait OpenTracer {
    fn tracer(&mut self) -> &mut dyn Tracer;

    /// The Vulkan driver that it runs on.
    fn driver(&self) -> Option<&str> {
        None
    }

    fn program(&self) -> Result<Option<ProgramRecord>> {
        Ok(None)
    }

    /// Probes the cooperative matrices of its device, if it could use them.
    fn matrices(&mut self) -> Result<Option<MatrixRecord>> {
        Ok(None)
    }

    /// A tracer that gives the same hits, for another thread.
    fn double(&mut self) -> Option<Box<dyn OpenTracer + Send>> {
        None
    }

    /// The most rays to give it at once, so that there is progress to report every few seconds.
    fn portion(&self, _primitives: u64) -> usize {
        usize::MAX
    }

    /// Prepares a scene, and says how long that took, if that is known yet.
    fn timed_prepare(&mut self, scene: &Scene) -> Result<Option<Duration>> {
        let start = Instant::now();
        self.tracer().prepare(scene).map(|()| Some(start.elapsed()))
    }

    fn tree_bytes(&self) -> Option<u64> {
        None
    }

    /// Whether it takes its own timing samples, so that we take none.
    fn times_itself(&self) -> bool {
        false
    }

    /// Those of its last trace.
    fn take_times(&mut self) -> Result<Option<ReportedTimes>> {
        Ok(None)
    }

    /// How a picture asks it whether a light is blocked.
    fn shadow_query(&self) -> Query {
        Query::Shadow
    }

    /// The whole record of each ray's hit in `scene`, which is the prepared one.
    fn records(
        &mut self,
        scene: &Scene,
        rays: &[Ray],
        settings: &Settings,
    ) -> Result<Vec<HitRecord>> {
        let mut hits = vec![Hit::MISS; rays.len()];
        trace_all(self.tracer(), rays, settings, &mut hits)?;
        Ok(cpu::hit_records(scene, rays, &hits))
    }

    /// Packs vertices this many bytes apart from the next `prepare` on. The shader reads at 16.
    fn set_vertex_stride(&mut self, _stride: usize) -> Result<()> {
        Err(invalid!(
            "--stride would be ignored, because only the exhaustive tracer has it"
        ))
    }

    fn packs_wrongly(&self) -> bool {
        false
    }
}

impl OpenTracer for Box<dyn Tracer> {
    fn tracer(&mut self) -> &mut dyn Tracer {
        self.as_mut()
    }
}
