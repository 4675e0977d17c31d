//! A workload's rays with their true hits, a chunk at a time, so that memory does not grow with them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::rays::{RayBatch, RayStream};
use super::spec::Workload;
use crate::base::Result;
use crate::base::words::{Cull, Query};
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;

pub struct Chunks {
    truth: Arc<Truth>,
    rays: RayStream,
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

impl Chunks {
    pub fn new(truth: Arc<Truth>, rays: RayStream, workload: &Workload, most_rays: usize) -> Self {
        Self {
            truth,
            rays,
            query: workload.query,
            cull: workload.cull,
            most_rays,
        }
    }

    pub fn next_chunk(&mut self) -> Result<Option<NumberedChunk<'_>>> {
        let Some(RayBatch {
            first,
            rays,
            departures,
        }) = self.rays.next_chunk(self.most_rays)?
        else {
            return Ok(None);
        };
        let start = Instant::now();
        let chunk = RayChunk::new(&self.truth, rays, self.query, self.cull).leaving(departures);
        Ok(Some(NumberedChunk {
            first,
            chunk,
            truth_time: start.elapsed(),
        }))
    }
}
