//! The judge's public face, for hits that were traced with some [`Settings`].

use rayon::prelude::*;

use super::diagnosis::LostHits;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::parallel::first_where;
use crate::base::words::{Cull, Verdict};
use crate::geometry::ray::{Hit, Ray};
use crate::judge::judgement::Judgement;
use crate::judge::suspects::Suspect;
use crate::judge::tally::Tally;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::interface::{Settings, check_one_hit_each};
use crate::tracer::pass::JudgedChunk;

impl Truth {
    /// Each ray's true closest hit, with its values rounded to f32.
    pub fn hits(&self, rays: &[Ray], cull: Cull) -> Result<Vec<Hit>> {
        check_usable(rays)?;
        let hit = |ray| {
            self.closest(ray, cull)
                .map_or(Hit::MISS, |true_hit| true_hit.rounded())
        };
        Ok(rays.par_iter().with_min_len(256).map(hit).collect())
    }

    /// How often each ray truly passes through a surface. Where a ray through an edge has several right
    /// counts, this is that of the `exact` kernel.
    pub fn crossings(&self, rays: &[Ray], cull: Cull) -> Result<Vec<u32>> {
        check_usable(rays)?;
        Ok(rays.par_iter().map(|ray| self.count(ray, cull)).collect())
    }

    /// A verdict for each of the hits that a tracer found with these rays and settings.
    pub fn verdicts(
        &self,
        rays: &[Ray],
        hits: &[Hit],
        settings: &Settings,
    ) -> Result<Vec<Verdict>> {
        let judgements = self.judgements(rays, hits, settings)?;
        Ok(judgements.iter().map(Judgement::verdict).collect())
    }

    /// The same verdicts, each with its severity: whether rounding explains a wrong answer.
    ///
    /// Rounding excuses nearly anything where triangles are only a few ULPs wide. A study counts
    /// such hits in its column `coarse_hits`.
    pub fn judgements(
        &self,
        rays: &[Ray],
        hits: &[Hit],
        settings: &Settings,
    ) -> Result<Vec<Judgement>> {
        self.with_judged(rays, hits, settings, |judged| judged.judgements)
    }

    /// The diagnosis of the faults among these hits: the causes that a replay shows, and otherwise the
    /// clues that the faults have in common. It is empty if there is no fault.
    pub fn diagnosis(
        &self,
        rays: &[Ray],
        hits: &[Hit],
        settings: &Settings,
    ) -> Result<Vec<Suspect>> {
        self.with_judged(rays, hits, settings, |judged| {
            let mut tally = Tally::default();
            let mut lost = LostHits::default();
            lost.add(&judged, &mut tally);
            lost.conclude(None, &mut tally);
            tally.evidence.suspects()
        })
    }

    fn with_judged<T>(
        &self,
        rays: &[Ray],
        hits: &[Hit],
        settings: &Settings,
        read: impl FnOnce(JudgedChunk) -> T,
    ) -> Result<T> {
        check_usable(rays)?;
        check_one_hit_each(rays, hits)?;
        // Nothing tells whether these hits come from instances, so they may.
        let truth = self.allowing_transforms();
        let chunk = RayChunk::new(&truth, rays, settings.query, settings.cull);
        JudgedChunk::of_hits(&chunk, hits.to_vec(), Detail::of(self.scene(), hits)).map(read)
    }
}

fn check_usable(rays: &[Ray]) -> Result<()> {
    match first_where(rays, |ray| !ray.is_usable()) {
        Some(number) => Err(invalid!("ray {number} is not finite, or has no direction")),
        None => Ok(()),
    }
}
