//! The rays that show a fault again, with as little of their scene as that takes.

use std::collections::BTreeSet;

use super::battery::BatteryCheck;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::{Cull, Query};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::inquiry::Witness;
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::pass::JudgedChunk;

/// A larger scene is not written out in a message.
const MOST_TRIANGLES_SHOWN: usize = 12;

/// What a grade's caller is written in.
#[derive(Clone, Copy)]
pub enum Language {
    Rust,
    Python,
}

/// A small case that shows a fault again.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reproducer {
    /// Only the triangles that the ray involves, if the fault still shows there. A bug in a tree
    /// often needs the whole scene.
    pub scene: Scene,
    /// One ray, unless all were asked for, the fault shows only in its batch, or the tracer gave no answer.
    pub rays: Vec<Ray>,
    /// What the tracer answered, if it did.
    pub hits: Option<Vec<Hit>>,
    /// What the rays ask.
    pub query: Query,
    /// Which sides they can hit.
    pub cull: Cull,
    /// The place of the ray with the fault, where that needs the other rays of its batch.
    in_batch: Option<usize>,
}

impl Reproducer {
    pub(crate) fn unanswered(chunk: &RayChunk) -> Self {
        Self {
            scene: chunk.truth.scene().clone(),
            rays: chunk.rays.to_vec(),
            hits: None,
            query: chunk.query,
            cull: chunk.cull,
            in_batch: None,
        }
    }

    /// These rays of `judged`, in its whole scene.
    pub(crate) fn of_rays(judged: &JudgedChunk, places: &[usize]) -> Self {
        let answer = |&at: &usize| match judged.hits[at] {
            hit if hit.primitive().is_none() => hit,
            _ if judged.detail == Detail::Boolean => Hit::BLOCKED,
            // Alone, a hit that lacks the weights which its tracer owes would seem to owe none.
            hit if judged.detail == Detail::Weights && hit.weights().is_none() => Hit {
                u: f32::NAN,
                v: f32::NAN,
                ..hit
            },
            hit => hit,
        };
        Self {
            rays: places.iter().map(|&at| judged.chunk.rays[at]).collect(),
            hits: Some(places.iter().map(answer).collect()),
            ..Self::unanswered(judged.chunk)
        }
    }

    /// One ray of `judged` with only the triangles that it involves, and its answer renumbered.
    pub(crate) fn cut_down(judged: &JudgedChunk, place: usize) -> Result<Self> {
        let scene = judged.chunk.truth.scene();
        let numbers = involved(judged, place)?;
        let corners = numbers.iter().filter_map(|&number| scene.triangle(number));
        let mut small = Self::of_rays(judged, &[place]);
        let spheres = scene
            .spheres()
            .zip(0..)
            .filter(|(_, number)| numbers.contains(number));
        small.scene = match Vec::from_iter(spheres.map(|(sphere, _)| sphere)) {
            none if none.is_empty() => Scene::of_corners(corners)?,
            spheres => Scene::from_spheres(&spheres)?,
        };
        for hit in small.hits.iter_mut().flatten() {
            if let Some(place) = numbers.iter().position(|&number| number == hit.primitive) {
                hit.primitive = place as u32;
            }
        }
        Ok(small)
    }

    /// The smallest that still shows the same fault: the ray in a scene that is cut down, the ray alone, or its batch.
    pub(crate) fn smallest(judged: &JudgedChunk, place: usize, witness: &mut Witness) -> Self {
        let mut again = |truth: &Truth| {
            let ray = vec![judged.chunk.rays[place]];
            let chunk = RayChunk::new(truth, ray, judged.chunk.query, judged.chunk.cull);
            let again = witness.answers(&chunk).ok()?;
            let is_same = again.judgements[0].is_fault()
                && again.judgements[0].verdict == judged.judgements[place].verdict;
            is_same.then(|| Self::of_rays(&again, &[0]))
        };
        let small = Self::cut_down(judged, place).ok();
        let reduced = small.and_then(|small| again(&Truth::new(&small.scene)));
        reduced
            .or_else(|| again(&judged.chunk.truth))
            .unwrap_or_else(|| Self {
                in_batch: Some(place),
                ..Self::of_rays(judged, &Vec::from_iter(0..judged.hits.len()))
            })
    }

    /// Its scene and one ray as code, for one that this `check` found.
    pub(crate) fn in_code(&self, check: &BatteryCheck, language: Language) -> String {
        let call = |function: &str, arrays: &[String]| match language {
            Language::Rust => format!("Scene::{function}(&{})", arrays.join(", &")),
            // The digits of an f32 give another number in f64.
            Language::Python => {
                let function = if self.scene.has_only_spheres() {
                    "Scene.from_spheres"
                } else {
                    "Scene"
                };
                let rest = String::from_iter(arrays[1..].iter().map(|array| format!(", {array}")));
                format!("raygauge.{function}(numpy.float32({}){rest})", arrays[0])
            }
        };
        let scene = match self.scene.primitive_count() as usize {
            ..=MOST_TRIANGLES_SHOWN if self.scene.has_only_spheres() => call(
                "from_spheres",
                &[format!("{:?}", Vec::from_iter(self.scene.spheres()))],
            ),
            ..=MOST_TRIANGLES_SHOWN if self.scene.instanced.is_none() => {
                let corners = Vec::from_iter(self.scene.positions.iter().map(|at| at.to_array()));
                call(
                    "from_triangles",
                    &[
                        format!("{corners:?}"),
                        format!("{:?}", self.scene.indices()),
                    ],
                )
            }
            _ => {
                let is_it = |scene: &Scene| scene.positions == self.scene.positions;
                let place = check
                    .scenes()
                    .ok()
                    .and_then(|scenes| scenes.iter().position(is_it));
                let name = &check.scene_names()[place.unwrap_or(0)];
                match language {
                    Language::Rust => format!("Scene::of_check({name:?})"),
                    Language::Python => format!("raygauge.Scene.of_check({name:?})"),
                }
            }
        };
        let place = self.in_batch.unwrap_or(0);
        let ray = self.rays[place];
        let truth = Truth::new(&self.scene);
        let true_hit = match check.counts() {
            true => Hit::crossings(truth.count(&ray, self.cull)),
            false => truth
                .closest(&ray, self.cull)
                .map_or(Hit::MISS, |hit| hit.rounded()),
        };
        let describe = |hit: Hit| match (hit.primitive(), hit.weights()) {
            _ if check.counts() => format!("a count of {}", hit.count().unwrap_or_default()),
            (Some(number), _) if self.scene.has_only_spheres() => {
                format!("sphere {number} at t = {:?}", hit.t)
            }
            _ if hit.is_distance_alone() => format!("a hit at t = {:?}", hit.t),
            (None, _) => "a miss".into(),
            _ if hit == Hit::BLOCKED => "that the ray is blocked".into(),
            (Some(number), None) => format!("triangle {number} at t = {:?}", hit.t),
            (Some(number), Some([u, v])) => {
                format!("triangle {number} at t = {:?}, u = {u:?}, v = {v:?}", hit.t)
            }
        };
        let answers = match &self.hits {
            Some(hits) => [
                format!("The tracer gave {}.", describe(hits[place])),
                format!("The truth is {}.", describe(true_hit)),
            ],
            None => [
                format!(
                    "The tracer failed on {} rays that were sent together. This is only the first of them,",
                    self.rays.len()
                ),
                "and need not be the cause. The check's `reproducer` has them all.".into(),
            ],
        };
        let Self { query, cull, .. } = self;
        let Ray { t_min, t_max, .. } = ray;
        let [origin, direction] = [ray.origin(), ray.direction()];
        let (code, comment) = match language {
            Language::Rust => (
                [
                    format!("let scene = {scene}?;"),
                    format!(
                        "let ray = Ray::new({origin:?}, {direction:?}).within({t_min:?}, {t_max:?});"
                    ),
                    format!("// Trace it with Query::{query:?} and Cull::{cull:?}."),
                ],
                "//",
            ),
            Language::Python => (
                [
                    format!("scene = {scene}"),
                    format!(
                        "rays = numpy.float32([{:?}])",
                        [&origin[..], &direction, &[t_min, t_max]].concat()
                    ),
                    format!("# Trace it with query=\"{query}\" and cull=\"{cull}\"."),
                ],
                "#",
            ),
        };
        let batch = self.in_batch.map(|place| {
            format!("That was as ray {place} of {}. Alone it did not show this fault, so the check's `reproducer` has them all.", self.rays.len())
        });
        let comments = answers
            .into_iter()
            .chain(batch)
            .map(|line| format!("{comment} {line}"));
        let lines = code.into_iter().chain(comments);
        lines.map(|line| format!("    {line}\n")).collect()
    }
}

/// The triangles that one answer involves, in the scene's order, which decides ties.
fn involved(judged: &JudgedChunk, place: usize) -> Result<BTreeSet<u32>> {
    let truth = &judged.chunk.truth;
    let hit = judged.hits[place];
    let lost = judged.chunk.true_hits[place].map(|hit| hit.primitive);
    let named = hit.primitive().filter(|_| judged.detail != Detail::Boolean);
    let mut numbers = BTreeSet::from_iter(lost.into_iter().chain(named));
    if hit.is_distance_alone() {
        numbers.extend(truth.primitives_at(&judged.chunk.ray(place), hit.t));
    }
    if judged.chunk.query.reducer().counts {
        numbers.extend(judged.chunk.counted(place).touched());
    }
    let are_spheres = numbers
        .last()
        .is_some_and(|&last| last < truth.scene().sphere_count());
    match numbers
        .first()
        .map(|&first| (first, truth.scene().primitive(first)))
    {
        _ if truth.scene().unrounded.is_some() => {
            return Err(invalid!(
                "a reproducer holds f32 values, and this tracer reads f64"
            ));
        }
        None => return Err(invalid!("the ray involves no triangle")),
        Some(_) if are_spheres => return Ok(numbers),
        Some((number, primitive)) if let Some(shape) = primitive.analytic() => {
            return Err(invalid!(
                "one file cannot hold {} {number} and the rest of the ray's scene",
                shape.noun()
            ));
        }
        Some(_) => {}
    }
    // What else blocks the nearby rays. Without it a crack would be a silhouette, and mere rounding.
    if let Some(lost) = lost.filter(|_| judged.judgements[place].is_fault()) {
        let mut passed: WideRay = judged.chunk.ray(place);
        passed.t_max = hit.t().map_or(passed.t_max, f64::from);
        // A coarser primitive that is in the way widens the search for a nearby ray.
        let in_the_way = truth.hits_before(passed, None, judged.chunk.cull);
        let ulps = in_the_way.map(|hit| truth.ulp(&passed, hit.primitive));
        let radius = BUDGET_ULPS * ulps.fold(truth.ulp(&passed, lost), f64::max);
        let near = truth.within(passed, radius);
        numbers.extend(near.filter(|&number| number >= truth.scene().first_triangle()));
    }
    Ok(numbers)
}
