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
    truth: Arc<Truth>,
    rays: RayStream,
    /// The same rays before rounding, if they are judged so.
    unrounded: Arc<Vec<WideRay>>,
    query: Query,
    cull: Cull,
    most_rays: usize,
}

/// A chunk, with its place in the workload.
pub struct NumberedChunk<'a> {
    /// The number of its first ray.
    pub first: u64,
    pub chunk: RayChunk<'a>,
    /// How long its true hits took to find.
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
        })
    }
}

impl Chunks {
    /// The same chunks, judged by another truth and by these rays.
    pub fn unrounded(self, truth: Arc<Truth>, unrounded: Arc<Vec<WideRay>>) -> Self {
        Self {
            truth,
            unrounded,
            ..self
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<NumberedChunk<'_>>> {
        let Some(batch) = self.rays.next_chunk(self.most_rays)? else {
            return Ok(None);
        };
        let start = Instant::now();
        let first = batch.first;
        let rays = batch.rays.into();
        let unrounded = self.unrounded.get(first as usize..).unwrap_or_default();
        let chunk = RayChunk::with_unrounded(&self.truth, rays, unrounded, self.query, self.cull)
            .leaving(batch.departures);
        Ok(Some(NumberedChunk {
            first,
            chunk,
            truth_time: start.elapsed(),
        }))
    }
}
