//! One ray's story: what a tracer answered, what is true, and what parted them.

mod boxes;
mod conclusion;
mod count;
mod crack;
mod departure;

pub mod saved_row;
mod tables;
mod worked;

use std::path::{Path, PathBuf};

use super::judge::GivenHits;
use super::reproducer::{JUDGE, ReproducerFiles};
use super::summary::UNROUNDED;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::numbers::counted;
use crate::base::words::{Cause, Cull};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Primitive;
use crate::geometry::shapes::estimate::Crossing;
use crate::grade::reproducer::Reproducer;
use crate::inquiry::Witness;
use crate::inquiry::diagnosis::LostHits;
use crate::judge::acne::OwnAcne;
use crate::judge::departure::Departure;
use crate::judge::judgement::Judgement;
use crate::judge::suspects::Suspect;
use crate::judge::tally::Tally;
use crate::judge::truth::{TrueHit, Truth};
use crate::judge::verdict::{Detail, RayChunk};
use crate::plan::axes::Configuration;
use crate::rays::spawn::Protection;
use crate::system::files::check_not_inputs;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Tracer, prepare_checked};
use crate::tracer::pass::JudgedChunk;

/// Whose answer is explained.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    /// One of our kernels, whose steps we know.
    BuiltIn,
    UsersKernel,
    /// Another tracer, of which only the answer is known.
    OtherTracer,
}

/// The ray and one primitive.
struct TestedPair {
    number: u32,
    name: String,
    primitive: Primitive,
    author: Author,
    computed: Diagnosis,
    /// Where the ray's line truly meets the primitive, or a triangle's plane.
    exact: Option<Crossing>,
}

pub struct Explanation<'a> {
    truth: &'a Truth,
    ray: Ray,
    /// The same ray, as it is judged.
    wide_ray: WideRay,
    departure: Option<Departure>,
    settings: Settings,
    author: Author,
    judgement: Judgement,
    hit: Hit,
    detail: Detail,
    /// Whether the true hit is at t = 0, where this tracer cannot be asked for one.
    origin_is_excused: bool,
    /// The primitive that is truly closest, and the one that the tracer chose if it is another.
    closest: Option<TestedPair>,
    chosen: Option<TestedPair>,
    /// The triangle that shares the edge at which the true hit was lost.
    across_crack: Option<TestedPair>,
    /// For a count, the primitives that the ray touches. It has none of the three above.
    touched: Vec<TestedPair>,
    /// Whether the parity of that count says on which side the origin is.
    tells_sides: bool,
    own_acne: OwnAcne,
    /// What a retrial has shown of a hit that another tracer lost.
    retried: Option<Suspect>,
    /// Or why there can be none.
    reproducer: Result<Reproducer>,
}

fn name_of(scene: &Scene, number: u32) -> String {
    match (scene.primitive(number).analytic(), scene.first_triangle()) {
        (Some(shape), _) => format!("{} {number}", shape.noun()),
        (None, 0) => format!("triangle {number}"),
        (None, first) => {
            format!("primitive {number} (triangle {})", number - first)
        }
    }
}

/// A ray, with its departure if it leaves a surface.
pub type ChosenRay = (Ray, Option<Departure>);

impl<'a> Explanation<'a> {
    /// `tracer` holds the scene of `truth`.
    pub fn of_tracer(
        tracer: &mut dyn Tracer,
        truth: &'a Truth,
        (ray, departure): ChosenRay,
        settings: &Settings,
    ) -> Result<Self> {
        let chunk = RayChunk::new(truth, vec![ray], settings.query, settings.cull)
            .leaving(Vec::from_iter(departure));
        let judged = JudgedChunk::trace(&chunk, tracer, settings)?;
        if !tracer.is_exhaustive() {
            let mut story = Self::of_answer(truth, &judged, settings)?;
            story.origin_is_excused =
                tracer.excludes_origin() && chunk.starts_on_hit(0) && !story.is_count();
            if let (Some(Cause::Box), Some(lost)) = (story.judgement.cause, &mut story.closest) {
                let diagnoses = tracer.diagnose(&[(ray, lost.number)], settings)?;
                lost.computed = diagnoses.first().copied().unwrap_or_default();
            }
            let (mut lost, mut tally) = (LostHits::default(), Tally::default());
            lost.add(&judged, &mut tally);
            if !lost.is_empty() {
                lost.conclude(Some(Witness { tracer, settings }), &mut tally);
                prepare_checked(tracer, truth.scene())?;
            }
            story.retried = tally.evidence.causes.pop();
            return Ok(story);
        }
        let author = settings
            .kernel
            .path()
            .map_or(Author::BuiltIn, |_| Author::UsersKernel);
        Self::new(truth, &judged, settings, author, |number, author| {
            let computed = tracer.diagnose(&[(ray, number)], settings)?[0];
            // GLSL leaves the `out` values of a function that returned early undefined.
            let is_undefined = |_: &_| author == Author::UsersKernel;
            let without_values = |cause| Diagnosis {
                spans: computed.spans,
                ..Diagnosis::rejected(cause)
            };
            Ok((computed.cause.filter(is_undefined)).map_or(computed, without_values))
        })
    }

    /// `ray` is the one with this `number`.
    pub fn of_file(
        given: &'a GivenHits,
        number: u64,
        (ray, departure): ChosenRay,
        settings: &Settings,
    ) -> Result<Self> {
        let chunk = given
            .chunk_of(number, ray)
            .leaving(Vec::from_iter(departure));
        Self::of_answer(given.truth(), &given.judge(&chunk)?, settings)
    }

    /// The one answer of `judged`, which is another tracer's.
    fn of_answer(truth: &'a Truth, judged: &JudgedChunk, settings: &Settings) -> Result<Self> {
        let hit = judged.hits[0];
        let weights = hit.weights().filter(|_| judged.detail == Detail::Weights);
        let answer = Diagnosis {
            u: weights.map(|[u, _]| u),
            v: weights.map(|[_, v]| v),
            ..Diagnosis::accepted(hit.t)
        };
        let is_named = |number| judged.detail != Detail::Boolean && hit.primitive == number;
        Self::new(truth, judged, settings, Author::OtherTracer, |number, _| {
            Ok(if is_named(number) {
                answer
            } else {
                Diagnosis::default()
            })
        })
    }

    /// `computed` says what was made of one primitive.
    fn new(
        truth: &'a Truth,
        judged: &JudgedChunk,
        settings: &Settings,
        author: Author,
        mut computed: impl FnMut(u32, Author) -> Result<Diagnosis>,
    ) -> Result<Self> {
        let ray = judged.chunk.rays[0];
        let wide_ray = judged.chunk.ray(0);
        let counts = settings.query.reducer().counts;
        let true_hit = judged.chunk.true_hits[0].filter(|_| !counts);
        let touched = counts.then(|| judged.chunk.counted(0).touched());
        let hit = judged.hits[0];
        let mut pair = |number: u32, near: f64| -> Result<TestedPair> {
            let primitive = truth.scene().primitive(number);
            let first = truth.scene().first_triangle();
            let author = match author {
                Author::OtherTracer => author,
                _ if number < truth.scene().sphere_count()
                    && settings.sphere_test.path().is_some() =>
                {
                    Author::UsersKernel
                }
                _ if number < first => Author::BuiltIn,
                _ => author,
            };
            Ok(TestedPair {
                number,
                name: name_of(truth.scene(), number),
                primitive,
                author,
                computed: computed(number, author)?,
                exact: truth.exactly_unbounded(wide_ray, number, near),
            })
        };
        let named = hit.primitive().filter(|_| judged.detail != Detail::Boolean);
        let other =
            named.filter(|&chosen| true_hit.is_none_or(|true_hit| true_hit.primitive != chosen));
        let across_crack = true_hit
            .and_then(|hit| crack::other_side(truth, wide_ray, &hit, &judged.judgements[0]))
            .filter(|&number| Some(number) != other);
        let touched = touched.into_iter().flatten().take(count::MOST_TOUCHED);
        Ok(Self {
            touched: touched
                .map(|number| pair(number, 0.0))
                .collect::<Result<_>>()?,
            tells_sides: judged.chunk.tells_sides(),
            across_crack: across_crack.map(|number| pair(number, 0.0)).transpose()?,
            closest: true_hit
                .map(|TrueHit { primitive, at }| pair(primitive, at.t))
                .transpose()?,
            chosen: other.map(|number| pair(number, hit.t.into())).transpose()?,
            truth,
            ray,
            wide_ray,
            departure: judged.chunk.departures.first().copied(),
            settings: settings.clone(),
            author,
            judgement: judged.judgements[0],
            hit,
            detail: judged.detail,
            origin_is_excused: false,
            retried: None,
            own_acne: judged.own_acne,
            reproducer: Reproducer::cut_down(judged, 0),
        })
    }

    /// Saves the ray and its triangles as `name`, with another tracer's answer. It gives the command
    /// that shows the same verdict from those files.
    pub fn save(self, name: &Path, values: &Configuration, inputs: &[PathBuf]) -> Result<String> {
        let stem = match name.extension() {
            Some(extension) if extension == "obj" || extension == "csv" => &name.with_extension(""),
            _ => name,
        };
        let has_hits = self.author == Author::OtherTracer;
        let mut reproducer = self
            .reproducer
            .map_err(|why| invalid!("nothing was saved: {why}"))?;
        reproducer.hits.take_if(|_| !has_hits);
        let words = if has_hits { JUDGE } else { "trace" };
        let files = ReproducerFiles::new(&reproducer, stem, words, values)?;
        check_not_inputs(files.paths(), inputs)?;
        files.save(&reproducer).map(|()| files.command)
    }

    /// The whole of it, for a ray that has this `protection` if it leaves a surface.
    pub fn story(&self, protection: Option<Protection>) -> String {
        let mut parts = vec![self.overview()];
        parts.extend(protection.and_then(|protection| self.spawn_step(protection)));
        parts.extend(self.steps());
        parts.extend(self.is_count().then(|| self.touched_table()).flatten());
        parts.push(self.conclusion());
        parts.join("\n\n")
    }

    /// What tables and sentences call the one who answered.
    fn answerer(&self) -> &'static str {
        match self.author {
            Author::OtherTracer => "tracer",
            _ => "device",
        }
    }

    /// The true hit and the tracer's.
    fn rivals(&self) -> impl Iterator<Item = &TestedPair> {
        self.closest.iter().chain(&self.chosen)
    }

    /// Every primitive that the story involves.
    fn pairs(&self) -> impl Iterator<Item = &TestedPair> {
        self.closest
            .iter()
            .chain(&self.across_crack)
            .chain(&self.chosen)
            .chain(&self.touched)
    }

    fn is_count(&self) -> bool {
        self.settings.query.reducer().counts
    }

    /// The pair that the tracer's hit is on.
    fn winner(&self) -> Option<&TestedPair> {
        let pair = self.chosen.as_ref().or(self.closest.as_ref());
        pair.filter(|_| self.hit.found() && self.detail != Detail::Boolean)
    }

    /// Whether there is something to learn from this ray: a wrong answer, acne or a leak.
    pub fn is_flawed(&self) -> bool {
        self.judgement.severity().is_some() || self.judgement.spawn.any()
    }

    /// How the scene that it speaks of differs from the one in the file, in sentences.
    fn scene_notes(&self) -> Vec<String> {
        let scene = self.truth.scene();
        let mirrored = self.pairs().filter(|pair| scene.is_mirrored(pair.number));
        let mut notes = Vec::from_iter(mirrored.map(|pair| {
            format!(
                "A node mirrors {}, so it is traced with B and C swapped: u above is the file's v, \
                 and v is its u.",
                pair.name
            )
        }));
        notes.extend(self.own_acne.advice());
        notes.extend(scene.unrounded.as_ref().map(|_| UNROUNDED.into()));
        let is_analytic = |pair: &TestedPair| pair.primitive.analytic().is_some();
        let is_about_no_triangle = self.rivals().count() > 0 && self.rivals().all(is_analytic);
        if scene.collapsed > 0 && !is_about_no_triangle {
            notes.push(format!(
                "Rounding the scene to f32 collapsed {}, which the truth cannot hit either.",
                counted(scene.collapsed, "triangle")
            ));
        }
        notes
    }

    fn culls(&self) -> bool {
        self.settings.cull == Cull::Back
    }
}
