//! The end of an explanation: what went wrong, why, and whether rounding excuses it.

use super::{Author, Explanation, TestedPair};
use crate::base::floats::ulp;
use crate::base::numbers::{digits, short};
use crate::base::words::{Cause, Verdict};
use crate::geometry::shapes::Primitive;
use crate::geometry::shapes::estimate::Crossing;
use crate::judge::clues::Clue;
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::suspects::Suspect;
use crate::tracer::spheres::SphereTestName;

/// An error in a barycentric weight that would be seen.
const GROSS_WEIGHT: f64 = 0.01;

impl Explanation<'_> {
    pub(super) fn conclusion(&self) -> String {
        let of_answer = self.answer_conclusion();
        let found = match self.spawn_conclusion() {
            Some(of_spawn) if self.judgement.spawn.any() => format!("{of_spawn}\n{of_answer}"),
            Some(of_spawn) => format!("{of_answer}\n{of_spawn}"),
            None => of_answer,
        };
        [vec![found], self.scene_notes()].concat().join("\n")
    }

    fn answer_conclusion(&self) -> String {
        if let Some(miscount) = self.miscount().filter(|_| self.is_count()) {
            return Vec::from_iter([miscount].into_iter().chain(self.severity())).join("\n");
        }
        let Some((comparison, why)) = self.mistake() else {
            return match self.judgement.verdict {
                _ if self.origin_is_excused && self.hit.t() != Some(0.0) => {
                    "Nothing went wrong: the true hit is at exactly t = 0, which this tracer's open \
                     interval leaves out. Its answer is right for the rest of the ray."
                        .into()
                }
                Verdict::Neighbour => format!(
                    "The {} chose another primitive that the ray all but hits, which looks the same.",
                    self.answerer()
                ),
                _ if self.judgement.spawn.any() => format!(
                    "The {} is not to blame: its answer is right for the ray that it was given.",
                    self.answerer()
                ),
                _ => format!(
                    "Nothing went wrong: the {} agrees with the truth.",
                    self.answerer()
                ),
            };
        };

        let is_built_in = self.author != Author::OtherTracer
            && self.rivals().all(|pair| pair.author == Author::BuiltIn);
        let is_about_any_kernel = self.author == Author::UsersKernel
            && matches!(
                self.judgement.cause,
                Some(Cause::Unnamed | Cause::Unexplained)
            );
        let is_by_box = self.judgement.cause == Some(Cause::Box);
        let lines = [
            Some(format!("What went wrong: {comparison}")),
            (is_built_in || is_about_any_kernel || is_by_box)
                .then(|| self.why_analytic().unwrap_or(why.into())),
            self.severity(),
            self.retried.as_ref().map(|cause| cause.text.clone()),
        ];
        // Where the tree lost the hit, what is special about the ray would only mislead.
        let is_settled = self.retried.as_ref().is_some_and(Suspect::is_settled);
        let clues = self
            .clues()
            .filter(|_| !is_built_in && !is_by_box && !is_settled);
        Vec::from_iter(lines.into_iter().flatten().chain(clues)).join("\n")
    }

    /// Why the test of a sphere or a plane went wrong, if the mistake is one of theirs.
    fn why_analytic(&self) -> Option<String> {
        let culprit = match (self.judgement.verdict, self.judgement.cause) {
            (_, Some(Cause::Unexplained)) => None,
            // Either distance may be the wrong one.
            (_, Some(Cause::Order)) => self
                .rivals()
                .max_by(|a, b| a.error_in_t().total_cmp(&b.error_in_t())),
            (Verdict::FalseRejection, _) => self.closest.as_ref(),
            _ => self.winner(),
        };
        let culprit = culprit?;
        let shape = culprit.primitive.analytic()?;
        Some(match self.settings.sphere_test_in_use().twin() {
            Ok(SphereTestName::Stable) if culprit.primitive.is_curved() => {
                "The stable test still rounds centre − origin, and squares that, which costs digits near a large sphere and overflows at a large scale. --sphere-test exact does neither.".into()
            }
            _ => shape.cancellation(&self.ray),
        })
    }

    /// The comparison that went wrong, if one did, and why that happens to a triangle in our own kernels.
    fn mistake(&self) -> Option<(String, &'static str)> {
        let weight_error = self.judgement.barycentric_error.map(f64::from);
        let weights = || {
            weight_error.map_or("u or v is wrong".into(), |error| {
                format!("u or v is off by {}", short(error))
            })
        };
        let too_thin = "The hit is right, but the triangle is too thin or too far away for f32 to place it within.";
        Some(
            match (self.judgement.verdict, self.judgement.cause, &self.closest) {
                (Verdict::FalseRejection, Some(cause), Some(closest)) => {
                    self.rejection(cause, closest)
                }
                (Verdict::FalseAcceptance, ..) => self.acceptance(),
                (_, Some(Cause::Barycentrics), _) => (weights(), too_thin),
                _ if self.judgement.clues.has(Clue::Normal) => {
                    let length = self.hit.normal().unwrap_or_default().length();
                    (
                        format!(
                            "the normal is wrong, and its length is {}",
                            short(length.into())
                        ),
                        "",
                    )
                }
                _ if self.judgement.clues.has(Clue::FarSide) => {
                    (Clue::FarSide.observation().into(), "")
                }
                (Verdict::WrongDistance, ..) => self.wrong_distance(),
                _ if weight_error > Some(GROSS_WEIGHT) => (weights(), too_thin),
                _ => return None,
            },
        )
    }

    fn severity(&self) -> Option<String> {
        self.judgement.severity()?;

        let is_coarse = self
            .rivals()
            .chain(&self.touched)
            .any(|pair| self.truth.is_too_coarse(&self.wide_ray, pair.number));
        Some(match self.judgement.margin_ulps {
            None => format!(
                "This is a fault: no ray was found within {BUDGET_ULPS} ULPs that has this answer."
            ),
            Some(_) if is_coarse => format!(
                "Rounding could explain this, but so it could a bug: {BUDGET_ULPS} ULPs are as large as the primitive itself."
            ),
            Some(margin) => format!(
                "This is rounding: the answer is right for a ray {} ULPs away.",
                short(margin.into())
            ),
        })
    }

    /// Only a fault calls for a word on its cause.
    fn clues(&self) -> impl Iterator<Item = String> {
        let line = |(place, clue): (usize, Clue)| match place == 0 && self.judgement.is_fault() {
            true => format!("A clue: {}. {}", clue.observation(), clue.usual_mistake()),
            false => format!("A clue: {}.", clue.observation()),
        };
        self.judgement.clues.iter().enumerate().map(line)
    }

    fn wrong_distance(&self) -> (String, &'static str) {
        let t = f64::from(self.hit.t);
        let true_t = self.winner().map_or(0.0, TestedPair::true_t);
        let error = (t - true_t).abs();
        let comparison = match self.beyond_interval(t) {
            _ if !t.is_finite() => format!("t is {t}"),
            Some(comparison) => comparison,
            None => format!(
                "t is off by {}, which is {} ULPs of t",
                short(error),
                short(error / ulp(true_t))
            ),
        };
        let why = "The primitive is right, but t is a quotient of values that cancellation or underflow has left with few true digits.";
        (comparison, why)
    }

    fn rejection(&self, cause: Cause, pair: &TestedPair) -> (String, &'static str) {
        let primitive = &pair.primitive;
        let computed = pair.computed;
        let [det, t] = [computed.det, computed.t].map(Option::unwrap_or_default);
        let threshold = match (self.settings.kernel.threshold(), primitive) {
            (Some(factor), &Primitive::Triangle([a, b, c])) => Some(
                f64::from(self.settings.epsilon)
                    * factor.of(|| [self.ray.direction.into(), b - a, c - a]),
            ),
            _ => None,
        };
        let named = || format!("the kernel's own `{cause}` test");
        let deciding = primitive
            .analytic()
            .map(|shape| shape.deciding_value(&self.ray).0);
        match (cause, deciding) {
            (Cause::Determinant, Some(name)) => return (format!("{name} = 0"), ""),
            (Cause::Edge, Some(name)) if computed.det.is_some() => {
                return (format!("the {name} {} < 0", digits(det)), "");
            }
            _ => {}
        }
        match (cause, threshold) {
            (Cause::Determinant, Some(threshold)) if threshold > 0.0 => (
                format!("abs(det) = {} < {}", digits(det.abs()), short(threshold)),
                "The determinant is 2 × area × |d| × cos θ, so the threshold takes a small triangle, a short direction or a grazing ray for a parallel one.",
            ),

            (Cause::Determinant, _) => (
                computed.det.map_or_else(named, |_| "det = 0".into()),
                "The determinant was too small to use, although the ray is not parallel to the surface.",
            ),

            (Cause::Edge, _) => (
                outside(computed.u.map(f64::from), computed.v.map(f64::from)).unwrap_or_else(named),
                "The test put the ray on the wrong side of an edge, and no neighbouring triangle took it.",
            ),
            (Cause::Interval, _) => (
                computed
                    .t
                    .and_then(|t| self.beyond_interval(t.into()))
                    .unwrap_or_else(named),
                "The hit is so near an end of the ray's interval that the error in t carried it outside.",
            ),
            (Cause::NonFinite, _) => (
                "a value is not finite".into(),
                "A product or a reciprocal overflowed f32: the numerator of t grows with the cube of the scale.",
            ),
            (Cause::Culled, _) => (
                computed
                    .det
                    .map_or_else(named, |_| format!("det = {} < 0", digits(det))),
                "The triangle is seen almost edge on, and rounding turned its front into its back.",
            ),
            (Cause::Box, _) => self.box_rejection(pair),
            (Cause::Order, _) => (
                format!(
                    "t = {} ≥ {}, the other primitive's",
                    digits(t),
                    digits(self.hit.t)
                ),
                "Both primitives were accepted, but errors in their distances put the farther one first.",
            ),
            (Cause::Unexplained, _) => (
                "the loop lost a hit that the test accepts alone".into(),
                "The driver rounded the same test differently in two shaders; --arithmetic strict forbids that.",
            ),
            _ if self.author == Author::OtherTracer => ("the tracer lost the true hit".into(), ""),
            (Cause::Unnamed | Cause::Barycentrics | Cause::Duplicate, _) => (
                "the kernel returned false".into(),
                "It gave no cause; `return reject(EDGE)` and the like would name one.",
            ),
        }
    }

    fn acceptance(&self) -> (String, &'static str) {
        if self.hit.is_distance_alone() {
            let t = digits(self.hit.t);
            return (format!("the ray truly hits nothing at t = {t}"), "");
        }
        let Some(chosen) = &self.chosen else {
            return (
                "the ray is said to be blocked, but nothing truly blocks it".into(),
                "",
            );
        };
        let near_miss = "The ray truly misses this primitive, by less than the test's error.";
        match (chosen.exact, chosen.primitive.analytic()) {
            (None, Some(shape)) if chosen.primitive.is_curved() => (
                format!(
                    "the test accepted a {} that the ray's line passes by",
                    shape.noun()
                ),
                "",
            ),
            (None, _) => (
                "the test accepted a primitive that the ray's line never crosses".into(),
                "It has no area or lies along the ray, and rounding noise took the place of a zero.",
            ),
            (Some(Crossing { t, triangle, .. }), _) => {
                let reason = match triangle {
                    Some(values) if self.culls() && values.det < 0.0 => "it faces away",
                    _ => "the ray just misses it",
                };
                let truly = triangle
                    .and_then(|values| outside(Some(values.u), Some(values.v)))
                    .or_else(|| self.beyond_interval(t))
                    .unwrap_or(reason.into());
                (
                    format!("the test accepted it, but truly {truly}"),
                    near_miss,
                )
            }
        }
    }

    fn beyond_interval(&self, t: f64) -> Option<String> {
        let below = (t < self.ray.t_min.into()).then(|| format!("t = {} < t_min", digits(t)));
        below.or_else(|| (t > self.ray.t_max.into()).then(|| format!("t = {} > t_max", digits(t))))
    }
}

impl TestedPair {
    pub(super) fn true_t(&self) -> f64 {
        self.exact.map_or(0.0, |exact| exact.t)
    }

    fn error_in_t(&self) -> f64 {
        let both = self.computed.t.zip(self.exact);
        both.map_or(0.0, |(t, exact)| (f64::from(t) - exact.t).abs())
    }
}

/// The first of the course's comparisons that puts these weights outside the triangle.
fn outside(u: Option<f64>, v: Option<f64>) -> Option<String> {
    match (u?, v) {
        (u, _) if u < 0.0 => Some(format!("u = {} < 0", digits(u))),
        (u, _) if u > 1.0 => Some(format!("u = {} > 1", digits(u))),
        (_, Some(v)) if v < 0.0 => Some(format!("v = {} < 0", digits(v))),
        (u, Some(v)) if u + v > 1.0 => Some(format!("u + v = 1 + {} > 1", short(u + v - 1.0))),
        _ => None,
    }
}
