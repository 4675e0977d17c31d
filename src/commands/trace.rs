//! `trace`: a row for each ray. `judge` writes the same rows for another tracer's hits.

use std::io::Write;
use std::path::Path;

use super::summary::summary;
use crate::base::{Error, Result};
use crate::judge::tally::Tally;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::Configuration;
use crate::results::ray_rows::{self, VertexOrder};
use crate::tracer::interface::Tracer;
use crate::tracer::pass::JudgedChunk;
use crate::workload::chunks::{Chunks, NumberedChunk};
use crate::workload::scene_cache::SceneCache;

/// Rows are text, so chunks are smaller than a study's.
pub const CHUNK_RAYS: usize = 1 << 18;

/// Where ray rows are written, and what messages call that place.
pub type RowOutput<'a> = (&'a mut dyn Write, &'a Path);

/// Writes each ray's row, and gives a summary of them. `tracer` holds the scene.
pub fn trace(
    tracer: &mut dyn Tracer,
    scenes: &mut SceneCache,
    values: &Configuration,
    out: (RowOutput, VertexOrder),
) -> Result<String> {
    let workload = values.workload();
    let settings = values.settings();
    let chunks = scenes.chunks(&workload, CHUNK_RAYS)?;
    let mut tally = judge_every_ray(chunks, Some(out), |_, chunk| {
        JudgedChunk::trace(chunk, tracer, &settings)
    })?;
    // Our own kernels name their causes, so they need no guesses.
    if tracer.is_exhaustive() && settings.kernel.path().is_none() {
        tally.evidence = Default::default();
    }
    let summary = summary(&tally, scenes.truth(&workload.scene)?.scene());
    let lead = if tracer.is_exhaustive() { "On" } else { "With" };
    Ok(format!("{lead} {}: {summary}", tracer.name()))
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
