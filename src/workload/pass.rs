//! The one pass that traces and judges a chunk of rays. Every command that judges hits goes
//! through it, so all have the same safeguards.

use std::time::Duration;

use rayon::prelude::*;

use crate::base::Result;
use crate::base::words::Cause;
use crate::geometry::ray::Hit;
use crate::judge::tally::Tally;
use crate::judge::verdict::{Judgement, RayChunk};
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Tracer, trace_all};

/// A chunk of rays with a hit and a judgement for each.
pub struct JudgedChunk<'a> {
    pub chunk: &'a RayChunk<'a>,
    pub hits: Vec<Hit>,
    pub judgements: Vec<Judgement>,
    /// How long the host waited for the trace. Zero for hits that came ready-made.
    pub trace_time: Duration,
    /// The hits say only which rays are blocked: their primitives and distances mean nothing.
    pub is_boolean: bool,
}

impl<'a> JudgedChunk<'a> {
    /// Traces the rays, judges the hits, and asks the tracer why it lost any. The tracer must hold
    /// the chunk's scene.
    pub fn trace(
        chunk: &'a RayChunk<'a>,
        tracer: &mut dyn Tracer,
        settings: &Settings,
    ) -> Result<Self> {
        let mut hits = vec![Hit::MISS; chunk.rays.len()];
        let trace_time = trace_all(tracer, &chunk.rays, settings, &mut hits)?.host;
        let mut judged = Self {
            trace_time,
            ..Self::of_hits(chunk, hits)?
        };
        judged.name_causes(tracer, settings)?;
        Ok(judged)
    }

    /// Judges hits whose tracer cannot be asked, so causes are `unnamed`.
    pub fn of_hits(chunk: &'a RayChunk<'a>, hits: Vec<Hit>) -> Result<Self> {
        Ok(Self {
            chunk,
            judgements: chunk.judge(&hits)?,
            hits,
            trace_time: Duration::ZERO,
            is_boolean: false,
        })
    }

    pub fn add_to(&self, tally: &mut Tally) {
        tally.add(self.chunk, &self.hits, &self.judgements);
    }

    fn name_causes(&mut self, tracer: &mut dyn Tracer, settings: &Settings) -> Result<()> {
        let chunk = self.chunk;
        let lost_pair = |(index, judgement): (usize, &Judgement)| {
            let true_hit = judgement.cause.and(chunk.true_hits[index].as_ref())?;
            Some((index, (chunk.rays[index], true_hit.primitive)))
        };
        let (lost, pairs): (Vec<usize>, Vec<_>) = self
            .judgements
            .par_iter()
            .enumerate()
            .filter_map(lost_pair)
            .unzip();
        if pairs.is_empty() {
            return Ok(());
        }
        for (index, diagnosis) in lost.into_iter().zip(tracer.diagnose(&pairs, settings)?) {
            self.judgements[index].cause = Some(cause(&diagnosis, &self.hits[index]));
        }
        Ok(())
    }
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
