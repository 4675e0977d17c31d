//! `judge`: verdicts for the hits that another tracer wrote to a file.

use std::path::Path;

use super::trace::{RowOutput, judge_every_ray, summary};
use crate::base::files::write_whole;
use crate::base::numbers::{counted, short};
use crate::base::words::Verdict;
use crate::base::{Error, Result};
use crate::geometry::ray::Hit;
use crate::input::hits_file::{FileHit, read_hits};
use crate::input::ray_file::RayFile;
use crate::judge::tally::Tally;
use crate::judge::truth::TrueHit;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

/// Ties and neighbours show the right surface, so they are not among these.
const WRONG: [Verdict; 3] = [
    Verdict::FalseRejection,
    Verdict::FalseAcceptance,
    Verdict::WrongDistance,
];

pub struct JudgedFile {
    pub summary: String,
    /// Neighbours that only share the true hit's plane.
    pub strays: u64,
    /// Worst first.
    pub worst: Vec<WrongRay>,
    tally: Tally,
}

pub struct WrongRay {
    pub number: u64,
    pub verdict: Verdict,
    pub given: Option<FileHit>,
    pub true_hit: Option<TrueHit>,
}

impl JudgedFile {
    /// Judges the file `hits`, and writes each ray's row to `out` if there is one.
    pub fn of(workload: &Workload, hits: &Path, out: Option<&Path>) -> Result<Self> {
        let mut scenes = SceneCache::default();
        let truth = scenes.truth(&workload.scene)?;
        let ray_file = workload.rays.source.path();
        let ray_count = ray_file.map_or(Ok(workload.rays.count), RayFile::count_rays)?;
        let given = read_hits(hits, ray_count, truth.scene().primitive_count().into())?;

        let mut strays = 0;
        let mut judge_into = |out: Option<RowOutput>| {
            judge_every_ray(&mut scenes, workload, out, |first, chunk| {
                let of_chunk = given.iter().skip(first as usize).take(chunk.rays.len());
                let judged = JudgedChunk::of_hits(chunk, of_chunk.map(as_hit).collect())?;
                strays += chunk.strays(&judged.hits, &judged.judgements);
                Ok(judged)
            })
        };
        let tally = match out {
            Some(path) => write_whole(path, |file| judge_into(Some((file, path)))),
            None => judge_into(None),
        }?;

        let mut worst = Vec::new();
        for &(number, judgement) in &tally.worst {
            if WRONG.contains(&judgement.verdict) {
                let ray = scenes.rays(workload)?.nth(number)?;
                worst.push(WrongRay {
                    number,
                    verdict: judgement.verdict,
                    given: given[number as usize],
                    true_hit: truth.closest(&ray, workload.cull),
                });
            }
        }
        Ok(Self {
            summary: summary(&tally, truth.scene()),
            strays,
            worst,
            tally,
        })
    }

    /// Fails if more than this share of the rays is wrong.
    pub fn check(&self, max_wrong: f64) -> Result<()> {
        let wrong: u64 = WRONG.iter().map(|&verdict| self.tally.count(verdict)).sum();
        if wrong as f64 <= max_wrong * self.tally.rays as f64 {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "{wrong} of {} wrong, over --max-wrong {}",
            counted(self.tally.rays, "ray"),
            short(max_wrong)
        )))
    }
}

/// A hits file has no barycentrics.
fn as_hit(given: &Option<FileHit>) -> Hit {
    given.map_or(Hit::MISS, |hit| {
        Hit::new(hit.primitive, hit.t as f32, f32::NAN, f32::NAN)
    })
}
