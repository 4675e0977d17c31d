//! Keeps a session alive: a device that was lost is opened anew, with its scene, on next use.

use std::time::Duration;

use super::instance::Adapter;
use super::layout::CHUNK_RAYS;
use super::session::{Session, Tuning};
use crate::Result;
use crate::ray::{Hit, Ray};
use crate::scene::Scene;
use crate::tracer::{Settings, Timing};

pub struct VulkanTracer {
    pub(super) session: Option<Session>,
    scene: Option<Scene>,
    pub tuning: Tuning,
    pub adapter: Adapter,
}

impl VulkanTracer {
    pub fn open(adapter: Adapter) -> Result<Self> {
        let tuning = Tuning::of(&adapter);
        Ok(Self {
            session: Some(Session::open(&adapter, &tuning)?),
            scene: None,
            tuning,
            adapter,
        })
    }

    /// Runs `work` on a healthy session.
    pub fn with<T>(&mut self, work: impl FnOnce(&mut Session, &Tuning) -> Result<T>) -> Result<T> {
        self.session.take_if(|session| session.gpu.is_lost());
        let session = match &mut self.session {
            Some(session) => session,
            closed => closed.insert(Session::open(&self.adapter, &self.tuning)?),
        };
        if let (Some(scene), None) = (&self.scene, &session.geometry) {
            session.prepare(scene, &self.tuning)?;
        }
        work(session, &self.tuning)
    }

    pub fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        self.with(|session, tuning| session.prepare(scene, tuning))?;
        self.scene = Some(scene.clone());
        Ok(())
    }

    pub fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let zero = Some(Duration::ZERO);
        let mut total = Timing {
            device: zero,
            host: Duration::ZERO,
            upload: zero,
            readback: zero,
        };
        for (rays, hits) in rays.chunks(CHUNK_RAYS).zip(hits.chunks_mut(CHUNK_RAYS)) {
            total = total
                .plus(self.with(|session, tuning| session.trace(rays, settings, tuning, hits))?);
        }
        Ok(total)
    }
}
