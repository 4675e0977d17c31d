//! The table with one row for each ray, which is itself a valid ray file and hits file.

use std::io::Write;

use rayon::prelude::*;

use crate::base::numbers::short;
use crate::base::words::{Cause, Severity};
use crate::geometry::ray::Hit;
use crate::geometry::scene::Scene;
use crate::input::written::{hit_cells, ray_cells};
use crate::input::{BOUNCE_HEADER, COUNT_HEADER, TRACE_HEADER};
use crate::judge::truth::TrueHit;
use crate::judge::verdict::Detail;
use crate::tracer::pass::JudgedChunk;

/// Whose order of a triangle's vertices u and v go by. It matters under a node that mirrors.
#[derive(Clone, Copy)]
pub enum VertexOrder {
    OfFile,
    AsTraced,
}

impl VertexOrder {
    /// Turns weights in this order into ours, or ours into those.
    pub fn apply(self, scene: &Scene, hit: Hit) -> Hit {
        match self {
            Self::OfFile => scene.reorder_weights(hit),
            Self::AsTraced => hit,
        }
    }
}

/// Writes a chunk whose first ray is number `first`, below the header if that is 0.
pub fn write(
    out: &mut dyn Write,
    first: u64,
    judged: &JudgedChunk,
    order: VertexOrder,
) -> std::io::Result<()> {
    let JudgedChunk {
        chunk,
        hits,
        judgements,
        detail,
        ..
    } = judged;
    let is_boolean = *detail == Detail::Boolean;
    if first == 0 {
        let blocked = if is_boolean { ",blocked" } else { "" };
        let bounce = if chunk.departures.is_empty() {
            ""
        } else {
            BOUNCE_HEADER
        };
        let counts = if chunk.query.reducer().counts {
            COUNT_HEADER
        } else {
            ""
        };
        writeln!(out, "{TRACE_HEADER}{bounce}{blocked}{counts}")?;
    }
    let line = |index: usize| {
        let ray = chunk.ray(index);
        let hit = order.apply(chunk.truth.scene(), hits[index]);
        let judgement = judgements[index];
        let blocked = match (is_boolean, hit.found()) {
            (false, _) => "",
            (true, false) => ",0",
            (true, true) => ",1",
        };
        let found = hit_cells(if is_boolean { &Hit::MISS } else { &hit });
        let true_hit = chunk
            .exact_hit(index)
            .map_or(",".into(), |TrueHit { primitive, at }| {
                format!("{primitive},{:?}", at.t)
            });
        let cause = judgement.cause.map_or("", Cause::word);
        let severity = judgement.severity().map_or("", Severity::word);
        let margin = judgement
            .margin_ulps
            .map_or(String::new(), |margin| short(margin.into()));
        let bounce = chunk
            .departures
            .get(index)
            .map_or(String::new(), |departure| {
                let [self_hit, leak] =
                    [judgement.spawn.self_hit, judgement.spawn.leak].map(u8::from);
                format!(",{},{self_hit},{leak}", departure.exact.primitive)
            });
        let counts = chunk.true_counts.get(index).zip(hit.count()).map_or(
            String::new(),
            |(&usual, count)| {
                // A ray through an edge may have several right counts.
                let truly = judgement.severity().map_or(count, |_| usual);
                format!(",{count},{truly}")
            },
        );
        format!(
            "{},{},{found},{true_hit},{},{cause},{severity},{margin},{}{bounce}{blocked}{counts}\n",
            first + index as u64,
            ray_cells(ray),
            judgement.verdict,
            judgement.clues
        )
    };
    out.write_all(
        (0..hits.len())
            .into_par_iter()
            .map(line)
            .collect::<String>()
            .as_bytes(),
    )
}
