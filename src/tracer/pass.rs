//! The one pass that traces and judges a chunk of rays. Every command that judges hits goes
//! through it, so all have the same safeguards.

use std::time::Duration;

use rayon::prelude::*;

use crate::base::Result;
use crate::base::words::{Cause, Query, Verdict};
use crate::geometry::ray::Hit;
use crate::judge::acne::OwnAcne;
use crate::judge::clues::{Clue, Clues};
use crate::judge::departure::SpawnFlaws;
use crate::judge::judgement::Judgement;
use crate::judge::suspects::Traits;
use crate::judge::tally::Tally;
use crate::judge::truth::TrueHit;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::boxes::BoxTest;
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Tracer, trace_all};

/// A chunk of rays with a hit and a judgement for each.
pub struct JudgedChunk<'a> {
    pub chunk: &'a RayChunk<'a>,
    pub hits: Vec<Hit>,
    pub judgements: Vec<Judgement>,
    /// How long the host waited for the trace. Zero for hits that came ready-made.
    pub trace_time: Duration,
    pub detail: Detail,
    /// Left for the caller to find, who knows whose rays these are.
    pub own_acne: OwnAcne,
    /// Pairs that the filter of the `exact` kernel could not reject.
    exact_pairs: Option<u64>,
    /// What is special about each ray. Empty unless a hit was lost with no cause named.
    ray_clues: Vec<Clues>,
}

impl<'a> JudgedChunk<'a> {
    /// Traces the rays, judges the hits, and asks the tracer why it lost any. The tracer must hold
    /// the chunk's scene.
    pub fn trace(
        chunk: &'a RayChunk<'a>,
        tracer: &mut dyn Tracer,
        settings: &Settings,
    ) -> Result<Self> {
        let chunk = chunk.for_tracer(tracer.takes_instances());
        // This goes first, since an outside program keeps the times of its last run.
        let closest = chunk
            .hides_self_hits()
            .then(|| closest_hits(tracer, chunk, settings))
            .transpose()?;
        let mut hits = vec![Hit::MISS; chunk.rays.len()];
        let timing = trace_all(tracer, &chunk.rays, settings, &mut hits)?;
        let detail = Detail::of(chunk.truth.scene(), &hits);
        let mut judged = Self {
            chunk,
            judgements: chunk.judge(&hits, detail, tracer.excludes_origin())?,
            detail,
            hits,
            trace_time: timing.host,
            exact_pairs: timing.exact_steps,
            own_acne: OwnAcne::default(),
            ray_clues: Vec::new(),
        };
        judged.name_causes(tracer, settings)?;
        Ok(judged.with_clues().with_spawn_flaws(closest))
    }

    /// Judges hits whose tracer cannot be asked, so causes are `unnamed`.
    pub fn of_hits(chunk: &'a RayChunk<'a>, hits: Vec<Hit>, detail: Detail) -> Result<Self> {
        let judged = Self {
            chunk,
            judgements: chunk.judge(&hits, detail, false)?,
            hits,
            trace_time: Duration::ZERO,
            exact_pairs: None,
            own_acne: OwnAcne::default(),
            detail,
            ray_clues: Vec::new(),
        };
        let rounded = |hit: &Option<TrueHit>| hit.map_or(Hit::MISS, |hit| hit.rounded());
        let closest = chunk
            .hides_self_hits()
            .then(|| chunk.true_hits.iter().map(rounded).collect());
        Ok(judged.with_clues().with_spawn_flaws(closest))
    }

    pub fn add_to(&self, tally: &mut Tally) {
        tally.add(self.chunk, &self.hits, &self.judgements);
        tally.own_acne = tally.own_acne.plus(self.own_acne);
        tally.lacks_weights |= self.chunk.lacks_weights(&self.hits, self.detail);
        if let Some(pairs) = self.exact_pairs {
            *tally.exact_pairs.get_or_insert(0) += pairs;
        }
    }

    /// Adds what a diagnosis is made from: the faults whose cause the tracer did not name, and
    /// the right answers to hold them against.
    pub fn add_evidence_to(&self, tally: &mut Tally) {
        for (index, judgement) in self.judgements.iter().enumerate() {
            let true_hit = &self.chunk.true_hits[index];
            let clues = match (judgement.severity(), self.ray_clues.get(index)) {
                (None, Some(&clues)) if true_hit.is_some() => clues,
                _ if !judgement.is_fault() => continue,
                _ if has_named_cause(judgement) => {
                    tally.evidence.omits_named_faults = true;
                    continue;
                }
                _ => judgement.clues,
            };
            let determinant =
                match self.chunk.query.reducer().counts && clues.has(Clue::TinyDeterminant) {
                    true => self.chunk.counted(index).least_determinant(),
                    false => true_hit.and_then(|hit| Some(hit.at.triangle?.det)),
                };
            tally
                .evidence
                .add(Traits::new(clues, determinant), judgement.is_fault());
        }
    }

    /// `closest` says what blocks each ray first, where the hits themselves do not.
    fn with_spawn_flaws(mut self, closest: Option<Vec<Hit>>) -> Self {
        let closest = closest.as_ref().unwrap_or(&self.hits);
        let each = self.judgements.par_iter_mut().zip(&self.chunk.leaks);
        each.enumerate().for_each(|(index, (judgement, &leak))| {
            let self_hit =
                self.hits[index].found() && self.chunk.spawned(index).is_self_hit(&closest[index]);
            judgement.spawn = SpawnFlaws { self_hit, leak };
        });
        self
    }

    /// Where a tracer lost a hit without saying why, notes what the truth knows of the ray.
    fn with_clues(mut self) -> Self {
        let needs_clues = |judgement: &Judgement| {
            judgement.cause == Some(Cause::Unnamed) && judgement.clues.is_empty()
        };
        if !self.judgements.par_iter().any(needs_clues) {
            return self;
        }
        let chunk = self.chunk;
        let of_ray = |(index, hit): (usize, &Option<TrueHit>)| {
            hit.map_or_else(Clues::default, |hit| match chunk.query.reducer().counts {
                true => chunk.counted(index).clues(),
                false => Clues::of_ray(&chunk.truth, &chunk.ray(index), &hit),
            })
        };
        self.ray_clues = chunk.true_hits.par_iter().enumerate().map(of_ray).collect();
        for (judgement, &clues) in self.judgements.iter_mut().zip(&self.ray_clues) {
            if needs_clues(judgement) {
                judgement.clues = clues;
            }
        }
        self
    }

    fn name_causes(&mut self, tracer: &mut dyn Tracer, settings: &Settings) -> Result<()> {
        let chunk = self.chunk;
        if chunk.query.reducer().counts {
            return self.name_causes_of_counts(tracer, settings);
        }
        let lost_pair = |(index, judgement): (usize, &Judgement)| {
            let is_lost = judgement.verdict == Verdict::FalseRejection;
            let true_hit = chunk.true_hits[index].as_ref().filter(|_| is_lost)?;
            Some((index, (chunk.rays[index], true_hit.primitive)))
        };
        let (mut lost, pairs): (Vec<usize>, Vec<_>) = self
            .judgements
            .par_iter()
            .enumerate()
            .filter_map(lost_pair)
            .unzip();
        if pairs.is_empty() {
            return Ok(());
        }
        for (&index, diagnosis) in lost.iter().zip(tracer.diagnose(&pairs, settings)?) {
            self.judgements[index].cause = Some(cause(&diagnosis, &self.hits[index]));
        }
        if !settings.box_test.is_none() && (tracer.is_exhaustive() || tracer.name() == CPU_TREE) {
            lost.retain(|&index| self.judgements[index].cause != Some(Cause::Box));
            if !lost.is_empty() {
                self.blame_boxes_of_neighbours(&lost, tracer, settings)?;
            }
        }
        Ok(())
    }

    /// Tests each true crossing of a ray that has too few. One that is rejected at an edge may have
    /// gone to a neighbour, so any other cause comes first.
    fn name_causes_of_counts(
        &mut self,
        tracer: &mut dyn Tracer,
        settings: &Settings,
    ) -> Result<()> {
        let chunk = self.chunk;
        let pairs_of = |index: usize| {
            let passages = chunk.counted(index).passages.into_iter();
            let counted = passages.filter(|passage| passage.times() > 0);
            counted.map(move |passage| (index, (chunk.rays[index], passage.primitive)))
        };
        let is_short = |&index: &usize| self.judgements[index].verdict == Verdict::FalseRejection;
        let short = (0..self.hits.len()).into_par_iter().filter(is_short);
        let (rays, pairs): (Vec<usize>, Vec<_>) = short.flat_map_iter(pairs_of).unzip();
        if pairs.is_empty() {
            return Ok(());
        }
        for (index, diagnosis) in rays.into_iter().zip(tracer.diagnose(&pairs, settings)?) {
            let cause = &mut self.judgements[index].cause;
            let named = diagnosis.cause.filter(|&cause| cause != Cause::Unnamed);
            if matches!(cause, Some(Cause::Unnamed | Cause::Edge)) {
                *cause = named.or(*cause);
            }
        }
        Ok(())
    }

    /// A kernel may give a hit to a neighbour whose box is then missed, so each `lost` ray goes again without boxes.
    fn blame_boxes_of_neighbours(
        &mut self,
        lost: &[usize],
        tracer: &mut dyn Tracer,
        settings: &Settings,
    ) -> Result<()> {
        let without = Settings {
            box_test: BoxTest::default(),
            ..settings.clone()
        };
        let rays = Vec::from_iter(lost.iter().map(|&index| self.chunk.rays[index]));
        let mut hits = vec![Hit::MISS; rays.len()];
        trace_all(tracer, &rays, &without, &mut hits)?;
        let again = RayChunk::new(&self.chunk.truth, rays, settings.query, settings.cull);
        for (&index, judgement) in lost.iter().zip(again.judge(&hits, self.detail, false)?) {
            if judgement.verdict != Verdict::FalseRejection {
                self.judgements[index].cause = Some(Cause::Box);
            }
        }
        Ok(())
    }
}

fn closest_hits(
    tracer: &mut dyn Tracer,
    chunk: &RayChunk,
    settings: &Settings,
) -> Result<Vec<Hit>> {
    let settings = Settings {
        query: Query::Closest,
        ..settings.clone()
    };
    let mut hits = vec![Hit::MISS; chunk.rays.len()];
    trace_all(tracer, &chunk.rays, &settings, &mut hits)?;
    chunk.check_primitives(&hits).map(|()| hits)
}

fn has_named_cause(judgement: &Judgement) -> bool {
    judgement
        .cause
        .is_some_and(|cause| !matches!(cause, Cause::Unnamed | Cause::Barycentrics))
}

/// Why the true primitive lost to `hit`, given what the test does with it alone.
fn cause(diagnosis: &Diagnosis, hit: &Hit) -> Cause {
    diagnosis.cause.unwrap_or(match diagnosis.t.zip(hit.t()) {
        Some((lost_t, winning_t)) if winning_t <= lost_t => Cause::Order,
        _ => Cause::Unexplained,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(primitive: u32, t: f32) -> Hit {
        Hit::new(primitive, t, 0.25, 0.25)
    }

    #[test]
    fn an_accepted_pair_lost_by_order_or_inexplicably() {
        let accepted = Diagnosis::accepted(2.0);
        assert_eq!(cause(&accepted, &at(4, 1.9)), Cause::Order);
        assert_eq!(cause(&accepted, &at(4, 3.0)), Cause::Unexplained);
        assert_eq!(cause(&accepted, &Hit::MISS), Cause::Unexplained);
        assert_eq!(
            cause(&Diagnosis::rejected(Cause::Edge), &at(4, 1.9)),
            Cause::Edge
        );
    }
}
