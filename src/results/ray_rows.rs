//! The table with one row for each ray, which is itself a valid ray file and hits file.

use std::io::Write;

use rayon::prelude::*;

use crate::geometry::ray::Ray;
use crate::input::TRACE_HEADER;
use crate::judge::truth::TrueHit;
use crate::judge::verdict::Judgement;
use crate::workload::pass::JudgedChunk;

pub const RAY_COLUMNS: &str = "ox,oy,oz,dx,dy,dz,t_min,t_max";

/// The f64 that equals an f32 reads back exactly as either type. The f32's own digits may not.
fn exact(value: f32) -> String {
    if value.is_nan() {
        String::new()
    } else {
        format!("{:?}", f64::from(value))
    }
}

pub fn ray_cells(ray: &Ray) -> String {
    let values = [ray.origin.to_array(), ray.direction.to_array()]
        .into_iter()
        .flatten()
        .chain([ray.t_min, ray.t_max]);
    Vec::from_iter(values.map(exact)).join(",")
}

/// Writes a chunk whose first ray is number `first`, below the header if that is 0.
pub fn write(out: &mut dyn Write, first: u64, judged: &JudgedChunk) -> std::io::Result<()> {
    let JudgedChunk {
        chunk,
        hits,
        judgements,
        is_boolean,
        ..
    } = judged;
    if first == 0 {
        let blocked = if *is_boolean { ",blocked" } else { "" };
        writeln!(out, "{TRACE_HEADER}{blocked}")?;
    }
    let line = |index: usize| {
        let ray = &chunk.rays[index];
        let hit = hits[index];
        let Judgement { verdict, cause, .. } = judgements[index];
        let blocked = match (is_boolean, hit.found()) {
            (false, _) => "",
            (true, false) => ",0",
            (true, true) => ",1",
        };
        let found = hit
            .primitive()
            .filter(|_| !is_boolean)
            .map_or(",,,".into(), |primitive| {
                format!(
                    "{primitive},{},{},{}",
                    exact(hit.t),
                    exact(hit.u),
                    exact(hit.v)
                )
            });
        let true_hit = chunk.true_hits[index].map_or(",".into(), |TrueHit { primitive, at }| {
            format!(
                "{primitive},{:?}",
                chunk
                    .truth
                    .exactly_unbounded(ray, primitive, at.t)
                    .unwrap_or(at)
                    .t
            )
        });
        let cause = cause.map_or("", |cause| cause.word());
        format!(
            "{},{},{found},{true_hit},{verdict},{cause}{blocked}\n",
            first + index as u64,
            ray_cells(ray)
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
