//! One ray's story: what a tracer answered, what is true, and what parted them.

mod conclusion;
mod crack;
mod departure;

pub mod saved_row;
mod worked;

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::judge::GivenHits;
use super::reproducer::{JUDGE, ReproducerFiles};
use super::summary::UNROUNDED;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::numbers::{counted, digits, short};
use crate::base::words::{Cause, Cull};
use crate::devices::open::OpenTracer;
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Primitive;
use crate::geometry::shapes::estimate::Crossing;
use crate::grade::reproducer::Reproducer;
use crate::judge::departure::Departure;
use crate::judge::judgement::Judgement;
use crate::judge::truth::{TrueHit, Truth};
use crate::judge::verdict::{Detail, RayChunk};
use crate::plan::axes::Configuration;
use crate::system::files::check_not_inputs;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::Settings;
use crate::tracer::pass::JudgedChunk;

type TextTable = Vec<Vec<String>>;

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
    /// `open` holds the scene of `truth`.
    pub fn of_tracer(
        open: &mut dyn OpenTracer,
        truth: &'a Truth,
        (ray, departure): ChosenRay,
        settings: &Settings,
    ) -> Result<Self> {
        let chunk = RayChunk::new(truth, vec![ray], settings.query, settings.cull)
            .leaving(Vec::from_iter(departure));
        let judged = JudgedChunk::trace(&chunk, open.tracer(), settings)?;
        let device = open.tracer();
        if !device.is_exhaustive() {
            return Ok(Self {
                origin_is_excused: device.excludes_origin() && chunk.starts_on_hit(0),
                ..Self::of_answer(truth, &judged, settings)?
            });
        }
        let author = settings
            .kernel
            .path()
            .map_or(Author::BuiltIn, |_| Author::UsersKernel);
        Self::new(truth, &judged, settings, author, |number, author| {
            let computed = device.diagnose(&[(ray, number)], settings)?[0];
            // GLSL leaves the `out` values of a function that returned early undefined.
            let is_undefined = |_: &_| author == Author::UsersKernel;
            Ok(computed
                .cause
                .filter(is_undefined)
                .map_or(computed, Diagnosis::rejected))
        })
    }

    /// `ray` is the one with this `number`.
    pub fn of_file(
        given: &'a GivenHits,
        (number, (ray, departure)): (u64, ChosenRay),
        settings: &Settings,
    ) -> Result<Self> {
        let chunk = given
            .chunk_of(number, ray)
            .leaving(Vec::from_iter(departure));
        Self::of_answer(given.truth(), &given.judge(number, &chunk)?, settings)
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
        Self::new(
            truth,
            judged,
            settings,
            Author::OtherTracer,
            |primitive, _| {
                let is_named = judged.detail != Detail::Boolean && hit.primitive == primitive;
                Ok(if is_named {
                    answer
                } else {
                    Diagnosis::default()
                })
            },
        )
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
        let true_hit = judged.chunk.true_hits[0];
        let hit = judged.hits[0];
        let mut pair = |number: u32, near: f64| -> Result<TestedPair> {
            let primitive = truth.scene().primitive(number);
            let first = truth.scene().first_triangle();
            // A user's kernel tests only triangles.
            let author = match author {
                Author::UsersKernel if number < first => Author::BuiltIn,
                author => author,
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
        Ok(Self {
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
            reproducer: Reproducer::cut_down(judged, 0),
        })
    }

    /// Saves the ray and its triangles as `name`, with another tracer's answer. It gives the command
    /// that shows the same verdict from those files.
    pub fn save(self, name: &Path, values: &Configuration, inputs: &[PathBuf]) -> Result<String> {
        let mut reproducer = self
            .reproducer
            .map_err(|why| invalid!("nothing was saved: {why}"))?;
        reproducer
            .hits
            .take_if(|_| self.author != Author::OtherTracer);
        let stem = match name.extension() {
            Some(extension) if extension == "obj" || extension == "csv" => &name.with_extension(""),
            _ => name,
        };
        let words = reproducer.hits.as_ref().map_or("trace", |_| JUDGE);
        let files = ReproducerFiles::new(&reproducer, stem, words, values)?;
        check_not_inputs(files.paths(), inputs)?;
        files.save(&reproducer).map(|()| files.command)
    }

    /// What tables and sentences call the one who answered.
    fn answerer(&self) -> &'static str {
        match self.author {
            Author::OtherTracer => "tracer",
            _ => "device",
        }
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
        let pairs = [&self.closest, &self.across_crack, &self.chosen];
        let pairs = pairs.into_iter().flatten();
        let mirrored = pairs.filter(|pair| scene.is_mirrored(pair.number));
        let mut notes = Vec::from_iter(mirrored.map(|pair| {
            format!(
                "A node mirrors {}, so it is traced with B and C swapped: u above is the file's v, \
                 and v is its u.",
                pair.name
            )
        }));
        notes.extend(scene.unrounded.as_ref().map(|_| UNROUNDED.into()));
        if scene.collapsed > 0 && !self.is_about_no_triangle() {
            notes.push(format!(
                "Rounding the scene to f32 collapsed {}, which the truth cannot hit either.",
                counted(scene.collapsed, "triangle")
            ));
        }
        notes
    }

    /// Whether every primitive that it speaks of is a sphere or a plane.
    fn is_about_no_triangle(&self) -> bool {
        let is_analytic = |pair: &TestedPair| pair.primitive.analytic().is_some();
        let mut pairs = [&self.closest, &self.chosen]
            .into_iter()
            .flatten()
            .peekable();
        pairs.peek().is_some() && pairs.all(is_analytic)
    }

    fn culls(&self) -> bool {
        self.settings.cull == Cull::Back
    }

    pub fn overview(&self) -> TextTable {
        let WideRay {
            origin,
            direction,
            t_min,
            t_max,
        } = self.wide_ray;
        let in_full = |vector: DVec3| match self.truth.scene().unrounded {
            Some(_) => format!("{:?}", vector.to_array()),
            None => format!("{:?}", vector.as_vec3().to_array()),
        };
        let place = |pair: Option<&TestedPair>, t: f64| {
            pair.map_or("nothing".into(), |pair| {
                format!("{} at t = {}", pair.name, digits(t))
            })
        };
        let true_t = self
            .closest
            .as_ref()
            .and_then(|pair| pair.exact)
            .map_or(0.0, |exact| exact.t);
        let answer = match self.detail {
            Detail::Boolean if self.hit.found() => "blocked".into(),
            _ => place(self.winner(), self.hit.t.into()),
        };
        let cause = self
            .judgement
            .cause
            .map_or(String::new(), |cause| format!(", cause {cause}"));
        let limit = if t_max as f32 == f32::MAX {
            "no limit".into()
        } else {
            digits(t_max)
        };
        let lines = [
            ("origin", in_full(origin)),
            ("direction", in_full(direction)),
            ("interval", format!("{} to {limit}", digits(t_min))),
            (self.answerer(), answer),
            ("truth", place(self.closest.as_ref(), true_t)),
            ("verdict", format!("{}{cause}", self.judgement.verdict)),
        ];
        let margin = self.judgement.margin_ulps.map_or(String::new(), |margin| {
            format!(", with a margin of {} ULPs", short(margin.into()))
        });
        let severity = self.judgement.severity();
        let severity = severity.map(|severity| ("severity", format!("{severity}{margin}")));
        let lines = lines.into_iter().chain(severity);
        lines.map(|(name, text)| vec![name.into(), text]).collect()
    }

    /// A heading and a table of values for each primitive involved.
    pub fn steps(&self) -> Vec<(String, TextTable)> {
        let pairs = [
            ("true hit", &self.closest),
            ("other side of the edge", &self.across_crack),
            (&format!("{}'s hit", self.answerer()), &self.chosen),
        ];
        let step = |(role, pair): (&str, &Option<TestedPair>)| {
            let TestedPair {
                name,
                primitive,
                computed,
                exact,
                author,
                ..
            } = pair.as_ref()?;
            let absent = match author {
                // `exact` keeps its determinant in integers.
                Author::BuiltIn if computed.det.is_some() || computed.u.is_none() => "not reached",
                _ => "not given",
            };
            let deciding = primitive
                .analytic()
                .map(|shape| shape.deciding_value(&self.ray));
            let outcome = match (author, computed.cause) {
                (Author::OtherTracer, _) => String::new(),
                (_, Some(Cause::Edge)) if let Some((name, _)) = deciding => {
                    format!(", tested alone: rejected by its {name}")
                }
                (_, Some(cause)) => format!(", tested alone: rejected by {cause}"),
                (_, None) => ", tested alone: accepted".into(),
            };
            let triangle = exact.and_then(|exact| exact.triangle);
            let first = match deciding {
                Some((name, value)) => (name, computed.det, Some(value)),
                None => ("det", computed.det, triangle.map(|values| values.det)),
            };
            let values = [
                first,
                ("u", computed.u, triangle.map(|values| values.u)),
                ("v", computed.v, triangle.map(|values| values.v)),
                ("t", computed.t, exact.map(|exact| exact.t)),
            ];
            let line = |(name, computed, exact): (&str, Option<f32>, Option<f64>)| {
                vec![
                    name.into(),
                    computed.map_or(absent.into(), digits),
                    exact.map_or("-".into(), digits),
                ]
            };
            let lines = values
                .into_iter()
                .filter(|value| value.1.is_some() || value.2.is_some())
                .map(line);
            let table = [["", self.answerer(), "true"].map(String::from).into()]
                .into_iter()
                .chain(lines)
                .collect();
            Some((format!("The {role}, {name}{outcome}"), table))
        };
        pairs.into_iter().filter_map(step).collect()
    }
}
