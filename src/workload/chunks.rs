//! A workload's rays with their true hits, a chunk at a time, so that memory does not grow with them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::scene_cache::SceneCache;
use super::spec::Workload;
use super::stream::RayStream;
use crate::base::Result;
use crate::base::words::{Cull, Query};
use crate::geometry::ray::WideRay;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;

pub struct Chunks {
    truth: Truth,
    rays: RayStream,
    /// The same rays before rounding, if they are judged so.
    unrounded: Arc<Vec<WideRay>>,
    query: Query,
    cull: Cull,
    most_rays: usize,
    /// How long the true hits of its chunks have taken to find.
    pub truth_time: Duration,
}

impl SceneCache {
    /// The workload's rays with their true hits, at most `most_rays` at a time.
    pub fn chunks(&mut self, workload: &Workload, most_rays: usize) -> Result<Chunks> {
        Ok(Chunks {
            truth: self.truth(&workload.scene)?,
            rays: self.rays(workload)?,
            unrounded: Arc::default(),
            query: workload.query,
            cull: workload.cull,
            most_rays,
            truth_time: Duration::ZERO,
        })
    }
}

impl Chunks {
    /// The same chunks, judged by another truth and by these rays.
    pub fn unrounded(self, truth: Truth, unrounded: Arc<Vec<WideRay>>) -> Self {
        Self {
            truth,
            unrounded,
            ..self
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<RayChunk<'static>>> {
        let Some(batch) = self.rays.next_chunk(self.most_rays)? else {
            return Ok(None);
        };
        let start = Instant::now();
        let first = batch.first;
        let rays = batch.rays.into();
        let unrounded = self.unrounded.get(first as usize..).unwrap_or_default();
        let mut chunk =
            RayChunk::with_unrounded(&self.truth, rays, unrounded, self.query, self.cull)
                .leaving(batch.departures);
        chunk.first = first;
        self.truth_time += start.elapsed();
        Ok(Some(chunk))
    }
}
