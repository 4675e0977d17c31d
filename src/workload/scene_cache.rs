//! Builds scenes and their truth, keeping the last of each, since neighbouring rows share them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::spec::{SceneSpec, Workload};
use super::stream::RayStream;
use crate::base::Result;
use crate::base::listener::Listener;
use crate::geometry::scene::{Design, SceneSource};
use crate::judge::truth::Truth;
use crate::system::memory;
use crate::tracer::interface::{Tracer, prepare_checked};

/// A source, and the triangles that it makes if it is generated.
type DesignKey = (SceneSource, Option<u64>);

#[derive(Default)]
pub struct SceneCache {
    pub listener: Listener,
    design: Option<(DesignKey, Arc<Design>)>,
    truth: Option<(SceneSpec, Truth)>,
    /// How long the last truth took to build.
    pub build_time: Duration,
}

impl SceneCache {
    pub fn new(listener: &Listener) -> Self {
        Self {
            listener: listener.clone(),
            ..Self::default()
        }
    }

    /// For a caller that keeps the truth of a scene from one use to the next.
    pub fn holding(spec: &SceneSpec, truth: &Truth, listener: &Listener) -> Self {
        Self {
            truth: Some((spec.clone(), truth.clone())),
            ..Self::new(listener)
        }
    }

    pub fn design(&mut self, source: &SceneSource, triangles: u64) -> Result<&Design> {
        let key = (source.clone(), source.count(triangles));
        // The old one goes before the new one is made, so that memory never holds both.
        let design = match self.design.take().filter(|(known, _)| *known == key) {
            Some(kept) => kept,
            None => (key, source.design(triangles)?),
        };
        for note in &design.1.mesh.notes {
            self.listener.note(note.clone());
        }
        Ok(&self.design.insert(design).1)
    }

    pub fn truth(&mut self, spec: &SceneSpec) -> Result<Truth> {
        self.truth = self.truth.take().filter(|(known, _)| known == spec);
        if let Some((_, truth)) = &self.truth {
            return Ok(truth.clone());
        }
        // A generated scene is checked before it is made, and a file once it is read.
        let bytes = match spec.source.bytes(spec.triangles) {
            Some(bytes) => bytes,
            None => memory::design_bytes(self.design(&spec.source, spec.triangles)?),
        };
        memory::check(bytes)?;
        let scene = self
            .design(&spec.source, spec.triangles)?
            .place(spec.placement)?;
        let start = Instant::now();
        let truth = Truth::new(&scene);
        self.build_time = start.elapsed();
        Ok(self.truth.insert((spec.clone(), truth)).1.clone())
    }

    /// The truth of a scene that `tracer` now holds.
    pub fn prepare(&mut self, spec: &SceneSpec, tracer: &mut dyn Tracer) -> Result<Truth> {
        let truth = self.truth(spec)?;
        prepare_checked(tracer, truth.scene()).map(|()| truth)
    }

    pub fn rays(&mut self, workload: &Workload) -> Result<RayStream> {
        RayStream::open(
            &workload.rays,
            &self.truth(&workload.scene)?,
            workload.scene.placement,
            &self.listener,
        )
    }
}
