//! `trace`: a row for each ray. `judge` writes the same rows for another tracer's hits.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::summary::summary;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::devices::open::OpenTracer;
use crate::geometry::scene::Scene;
use crate::judge::tally::Tally;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::Configuration;
use crate::results::ray_rows::{self, VertexOrder};
use crate::tracer::pass::JudgedChunk;
use crate::workload::chunks::{Chunks, NumberedChunk};
use crate::workload::scene_cache::SceneCache;

/// Rows are text, so chunks are smaller than a study's.
pub const CHUNK_RAYS: usize = 1 << 18;

/// Where ray rows are written, and what messages call that place.
pub type RowOutput<'a> = (&'a mut dyn Write, &'a Path);

/// A tracer that holds the scene.
pub struct ReadyTrace<'a> {
    values: &'a Configuration,
    open: Box<dyn OpenTracer>,
    scenes: SceneCache,
    truth: Arc<Truth>,
    /// `AsTraced` if the rows go with a saved copy of the scene.
    pub order: VertexOrder,
}

impl<'a> ReadyTrace<'a> {
    pub fn new(values: &'a Configuration, timeout: Duration, listener: &Listener) -> Result<Self> {
        let mut open = values.open_tracer(timeout, listener)?;
        let mut scenes = SceneCache::new(listener);
        let truth = scenes.prepare(&values.workload().scene, open.tracer())?;
        Ok(Self {
            values,
            open,
            scenes,
            truth,
            order: VertexOrder::OfFile,
        })
    }

    pub fn scene(&self) -> &Scene {
        self.truth.scene()
    }

    /// Writes each ray's row, and gives a summary of them.
    pub fn run(mut self, out: RowOutput) -> Result<String> {
        let workload = self.values.workload();
        let settings = self.values.settings();
        let chunks = self.scenes.chunks(&workload, CHUNK_RAYS)?;
        let mut tally = judge_every_ray(chunks, Some((out, self.order)), |_, chunk| {
            JudgedChunk::trace(chunk, self.open.tracer(), &settings)
        })?;
        // Our own kernels name their causes, so they need no guesses.
        if self.open.tracer().is_exhaustive() && settings.kernel.path().is_none() {
            tally.evidence = Default::default();
        }
        let summary = summary(&tally, self.truth.scene());
        let lead = if self.open.tracer().is_exhaustive() {
            "On"
        } else {
            "With"
        };
        Ok(format!("{lead} {}: {summary}", self.open.tracer().name()))
    }
}

/// Tallies what `judge` makes of each chunk, given its first ray's number, and writes the rows.
pub fn judge_every_ray(
    mut chunks: Chunks,
    mut out: Option<(RowOutput, VertexOrder)>,
    mut judge: impl for<'a> FnMut(u64, &'a RayChunk<'a>) -> Result<JudgedChunk<'a>>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    while let Some(NumberedChunk { first, chunk, .. }) = chunks.next_chunk()? {
        let judged = judge(first, &chunk)?;
        judged.add_to(&mut tally);
        judged.add_evidence_to(&mut tally);
        if let Some(((out, path), order)) = &mut out {
            ray_rows::write(*out, first, &judged, *order).map_err(Error::writing(path))?;
        }
    }
    Ok(tally)
}
