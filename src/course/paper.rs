//! The rays that every submission is given, with their true hits.

use glam::Vec4;

use super::checks::{COURSE_CHECKS, LooksAt};
use super::reply::{Reply, questions};
use super::submission::{Replies, Trouble};
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Scene, Triangle};
use crate::grade::aims;
use crate::judge::judgement::Judgement;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::interface::{Settings, Tracer, prepare_checked, trace_all};

const RAYS: usize = 192;

/// One scene and its rays.
pub struct Paper {
    /// The check that it is for.
    pub name: &'static str,
    pub chunk: RayChunk<'static>,
}

/// In the order of their checks.
pub fn papers() -> Result<Vec<Paper>> {
    let mut papers = Vec::new();
    for check in COURSE_CHECKS {
        if let LooksAt::Rays(scene, aim) = check.looks_at {
            let truth = Truth::new(&scene()?);
            papers.push(Paper::new(
                check.name,
                &truth,
                aims::at_triangles(&truth, RAYS, aim),
            ));
        }
    }
    Ok(papers)
}

impl Paper {
    pub fn new(name: &'static str, truth: &Truth, rays: Vec<Ray>) -> Self {
        Self {
            name,
            chunk: RayChunk::new(truth, rays, Query::Closest, Cull::None),
        }
    }

    pub fn scene(&self) -> &Scene {
        self.chunk.truth.scene()
    }

    pub fn questions(&self) -> Vec<f32> {
        questions(self.scene(), &self.chunk.rays)
    }

    /// Binding 5.
    pub fn vertex_buffer(&self) -> Vec<Vec4> {
        Vec::from_iter(self.scene().positions.iter().map(|point| point.extend(0.0)))
    }

    /// Binding 6, with one triangle beyond the count, so that a loop which goes too far shows it.
    pub fn triangle_buffer(&self) -> Vec<Triangle> {
        let mut triangles = self.scene().triangles.to_vec();
        let indices = [0, 1, 2].map(|place| triangles[place].indices[0]);
        triangles.push(Triangle {
            indices,
            material: 0,
        });
        triangles
    }

    /// The replies in these numbers, which a harness wrote.
    pub fn read(&self, numbers: &[f32]) -> Replies {
        let replies = Reply::all_in(numbers);
        if replies.iter().any(Reply::is_endless) {
            return Err(Trouble::Hangs.because("One of its loops does not end."));
        }
        match replies.len() == self.chunk.rays.len() {
            true => Ok(replies),
            false => Err(Trouble::Crashes.because("It does not answer every ray.")),
        }
    }

    pub fn ask(&self, tracer: &mut dyn Tracer, settings: &Settings) -> Replies {
        let mut hits = vec![Hit::MISS; self.chunk.rays.len()];
        let traced = prepare_checked(tracer, self.scene())
            .and_then(|()| trace_all(tracer, &self.chunk.rays, settings, &mut hits))
            .and_then(|_| self.chunk.check_primitives(&hits));
        match traced {
            Ok(()) => Ok(hits.iter().map(Reply::of_hit).collect()),
            Err(Error::Write { .. }) => {
                Err(Trouble::NotMarked.because("Its files could not be written."))
            }
            Err(cause) => Err(Trouble::Crashes.because(format!("It fails: {cause}"))),
        }
    }

    /// Only where each ray is said to hit.
    pub fn judge(&self, replies: &[Reply]) -> Result<Vec<Judgement>> {
        let hit = |(place, reply): (usize, &Reply)| {
            // A whole shader does not say which triangle it has hit.
            let lies_on = || {
                self.chunk
                    .truth
                    .primitives_at(&self.chunk.ray(place), reply.t)
                    .first()
                    .copied()
            };
            match reply.found() {
                true => {
                    Hit::without_weights(reply.primitive().or_else(lies_on).unwrap_or(0), reply.t)
                }
                false => Hit::MISS,
            }
        };
        let hits = Vec::from_iter(replies.iter().enumerate().map(hit));
        self.chunk.judge(&hits, Detail::Distance, false)
    }
}

/// A paper with a submission's replies to it.
pub struct Answered<'a> {
    pub paper: &'a Paper,
    pub replies: Vec<Reply>,
    /// The places of the replies that are wrong by more than rounding.
    pub faults: Vec<usize>,
}

impl<'a> Answered<'a> {
    pub fn new(paper: &'a Paper, replies: Vec<Reply>) -> Result<Self> {
        let judgements = paper.judge(&replies)?;
        Ok(Self {
            faults: (0..replies.len())
                .filter(|&at| judgements[at].is_fault())
                .collect(),
            paper,
            replies,
        })
    }

    pub fn hits(&self) -> impl Iterator<Item = &Reply> {
        self.replies.iter().filter(|reply| reply.found())
    }

    /// Of its rays.
    pub fn share(&self, count: usize) -> f64 {
        count as f64 / self.replies.len() as f64
    }

    pub fn has_nan(&self) -> bool {
        self.hits().any(|reply| !reply.t.is_finite())
    }
}
