//! `trace`: a row for each ray. `judge` writes the same rows for another tracer's hits.

use std::io::Write;
use std::path::Path;

use super::summary::summary;
use crate::base::{Error, Result};
use crate::devices::open::OpenTracer;
use crate::inquiry::Witness;
use crate::inquiry::diagnosis::LostHits;
use crate::judge::tally::Tally;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::Configuration;
use crate::results::ray_rows::{self, VertexOrder};
use crate::system::progress::Progress;
use crate::tracer::pass::JudgedChunk;
use crate::workload::chunks::Chunks;
use crate::workload::scene_cache::SceneCache;
use crate::workload::stream::ray_numbers;

/// Rows are text, so chunks are smaller than a study's.
pub const CHUNK_RAYS: usize = 1 << 18;

/// Where ray rows are written, and what messages call that place.
pub type RowOutput<'a> = (&'a mut dyn Write, &'a Path);

/// Writes each ray's row, and gives a summary of them. `open` holds the scene.
pub fn trace(
    open: &mut dyn OpenTracer,
    scenes: &mut SceneCache,
    values: &Configuration,
    out: (RowOutput, VertexOrder),
    progress: Progress,
) -> Result<String> {
    let workload = values.workload();
    let settings = values.settings();
    let truth = scenes.truth(&workload.scene)?;
    let portion = open.portion(truth.scene().primitive_count().into());
    let chunks = scenes.chunks(&workload, portion.min(CHUNK_RAYS))?;
    let count = ray_numbers(&workload.rays, &scenes.listener)?.count;
    let tracer = open.tracer();
    let (mut tally, lost) = judge_every_ray(chunks, (progress, count), Some(out), |chunk| {
        JudgedChunk::trace(chunk, tracer, &settings)
    })?;
    // Our own kernels name their causes, so they need no diagnosis.
    if tracer.is_exhaustive() && !settings.has_users_test() {
        tally.evidence = Default::default();
    } else {
        let settings = &settings;
        lost.conclude(Some(Witness { tracer, settings }), &mut tally);
    }
    let summary = summary(&tally, truth.scene());
    let lead = if tracer.is_exhaustive() { "On" } else { "With" };
    Ok(format!("{lead} {}: {summary}", tracer.name()))
}

/// Tallies what `judge` makes of each chunk, and writes the rows.
pub fn judge_every_ray(
    mut chunks: Chunks,
    (mut progress, count): (Progress, u64),
    mut out: Option<(RowOutput, VertexOrder)>,
    mut judge: impl for<'a> FnMut(&'a RayChunk<'a>) -> Result<JudgedChunk<'a>>,
) -> Result<(Tally, LostHits)> {
    let mut tally = Tally::default();
    let mut lost = LostHits::default();
    while let Some(chunk) = chunks.next_chunk()? {
        let judged = judge(&chunk)?;
        judged.add_to(&mut tally);
        lost.add(&judged, &mut tally);
        if let Some(((out, path), order)) = &mut out {
            ray_rows::write(*out, chunk.first, &judged, *order).map_err(Error::writing(path))?;
        }
        progress.count(tally.rays, count, "ray");
    }
    Ok((tally, lost))
}
