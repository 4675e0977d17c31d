//! One ray's story: what the device computed, what is true, and the comparison that parted them.

pub mod reproducer;
pub mod saved_row;

use glam::Vec3;

use crate::base::floats::ulp;
use crate::base::numbers::short;
use crate::base::words::{Cause, Verdict};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{Primitive, widen};
use crate::judge::truth::{Crossing, TrueHit, Truth};
use crate::judge::verdict::{GROSS_WEIGHT, Judgement, RayChunk, tolerance};
use crate::tracer::device::Device;
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Tracer};
use crate::workload::pass::JudgedChunk;

type TextTable = Vec<Vec<String>>;

/// The ray and one primitive.
struct TestedPair {
    number: u32,
    name: String,
    primitive: Primitive,
    computed: Diagnosis,
    /// A user's kernel tested it, and we know nothing of its steps.
    is_users: bool,
    /// Where the ray's line truly meets the primitive, or a triangle's plane.
    exact: Option<Crossing>,
}

pub struct Explanation {
    pub ray: Ray,
    settings: Settings,
    judgement: Judgement,
    hit: Hit,
    tolerance: f64,
    /// The primitive that is truly closest, and the one that the device chose if it is another.
    closest: Option<TestedPair>,
    chosen: Option<TestedPair>,
}

/// Nine digits tell any two f32 values apart.
fn digits(value: impl Into<f64>) -> String {
    crate::base::numbers::Notation::Typed.number(value.into(), 9)
}

impl Explanation {
    /// `device` holds the scene of `truth`.
    pub fn of(device: &mut Device, truth: &Truth, ray: Ray, settings: &Settings) -> Result<Self> {
        let chunk = RayChunk::new(truth, vec![ray], settings.query, settings.cull);
        let JudgedChunk {
            hits, judgements, ..
        } = JudgedChunk::trace(&chunk, device, settings)?;
        let true_hit = chunk.true_hits[0];
        let mut pair = |number: u32, near: f64| -> Result<TestedPair> {
            let primitive = truth.scene().primitive(number);
            let first = truth.scene().first_triangle();
            let name = match primitive {
                Primitive::Sphere(_) => format!("sphere {number}"),
                Primitive::Plane(_) => format!("plane {number}"),
                Primitive::Triangle(_) if first == 0 => format!("triangle {number}"),
                Primitive::Triangle(_) => {
                    format!("primitive {number} (triangle {})", number - first)
                }
            };
            let is_users = settings.kernel.path().is_some() && number >= first;
            let computed = device.diagnose(&[(ray, number)], settings)?[0];
            // GLSL leaves the `out` values of a function that returned early undefined.
            let computed = computed
                .cause
                .filter(|_| is_users)
                .map_or(computed, Diagnosis::rejected);
            Ok(TestedPair {
                number,
                name,
                primitive,
                computed,
                is_users,
                exact: truth.exactly_unbounded(&ray, number, near),
            })
        };
        let other = hits[0]
            .primitive()
            .filter(|&chosen| true_hit.is_none_or(|true_hit| true_hit.primitive != chosen));
        Ok(Self {
            closest: true_hit
                .map(|TrueHit { primitive, at }| pair(primitive, at.t))
                .transpose()?,
            chosen: other
                .map(|number| pair(number, hits[0].t.into()))
                .transpose()?,
            tolerance: true_hit.map_or(0.0, |true_hit| tolerance(truth, &ray, &true_hit)),
            ray,
            settings: settings.clone(),
            judgement: judgements[0],
            hit: hits[0],
        })
    }

    /// The pair that the device's hit is on.
    fn winner(&self) -> Option<&TestedPair> {
        self.chosen
            .as_ref()
            .or(self.closest.as_ref())
            .filter(|_| self.hit.found())
    }

    pub fn overview(&self) -> TextTable {
        let Ray {
            origin,
            direction,
            t_min,
            t_max,
        } = self.ray;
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
        let cause = self
            .judgement
            .cause
            .map_or(String::new(), |cause| format!(", cause {cause}"));
        let limit = if t_max == f32::MAX {
            "no limit".into()
        } else {
            digits(t_max)
        };
        let lines = [
            ("origin", format!("{:?}", origin.to_array())),
            ("direction", format!("{:?}", direction.to_array())),
            ("interval", format!("{} to {limit}", digits(t_min))),
            ("device", place(self.winner(), self.hit.t.into())),
            ("truth", place(self.closest.as_ref(), true_t)),
            ("verdict", format!("{}{cause}", self.judgement.verdict)),
        ];
        lines.map(|(name, text)| vec![name.into(), text]).into()
    }

    /// A heading and a table of values for each primitive involved.
    pub fn steps(&self) -> Vec<(String, TextTable)> {
        let pairs = [
            ("The true hit", &self.closest),
            ("The device's hit", &self.chosen),
        ];
        let step = |(role, pair): (&str, &Option<TestedPair>)| {
            let TestedPair {
                name,
                computed,
                exact,
                is_users,
                ..
            } = pair.as_ref()?;
            let absent = if *is_users {
                "not given"
            } else {
                "not reached"
            };
            let outcome = computed
                .cause
                .map_or("accepted".into(), |cause| format!("rejected by {cause}"));
            let triangle = exact.and_then(|exact| exact.triangle);
            let values = [
                ("det", computed.det, triangle.map(|values| values.det)),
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
            let table = [["", "device", "true"].map(String::from).into()]
                .into_iter()
                .chain(lines)
                .collect();
            Some((format!("{role}, {name}, tested alone: {outcome}"), table))
        };
        pairs.into_iter().filter_map(step).collect()
    }

    /// The comparison that went wrong, if one did, and one sentence on why.
    pub fn conclusion(&self) -> String {
        let (comparison, why) = match (self.judgement.verdict, self.judgement.cause, &self.closest, &self.chosen) {
            (_, Some(cause), Some(closest), _) => self.rejection(cause, closest),
            (Verdict::FalseAcceptance, _, _, Some(chosen)) => self.acceptance(chosen),
            (Verdict::WrongDistance, ..) => {
                let true_t = self.winner().and_then(|pair| pair.exact).map_or(0.0, |exact| exact.t);
                let error = (f64::from(self.hit.t) - true_t).abs();
                (
                    format!("t is off by {} ({} ULPs), over the tolerance {}", short(error), short(error / ulp(true_t)), short(self.tolerance)),
                    "The primitive is right, but t is a quotient of values that cancellation or underflow has left with few true digits.",
                )
            }
            (Verdict::Neighbour, ..) => return "The device chose another primitive at the true distance, so no fault would be seen.".into(),
            _ => match self.judgement.barycentric_error.map(f64::from) {
                Some(error) if error > GROSS_WEIGHT => (
                    format!("u or v is off by {}", short(error)),
                    "The hit is right, but the triangle is too thin or too far away for f32 to place it within.",
                ),
                _ => return "Nothing went wrong: the device agrees with the truth.".into(),
            },
        };
        let is_users = [&self.closest, &self.chosen]
            .into_iter()
            .flatten()
            .any(|pair| pair.is_users);
        let why = match self.judgement.cause {
            Some(Cause::Unnamed | Cause::Unexplained) => why,
            _ if is_users => {
                "The kernel is your own, so this may be its threshold, rounding or a mistake: the true values show how near a call it was."
            }
            _ => why,
        };
        format!("What went wrong: {comparison}\n{why}")
    }

    fn rejection(
        &self,
        cause: Cause,
        TestedPair {
            primitive,
            computed,
            ..
        }: &TestedPair,
    ) -> (String, &'static str) {
        let [det, t] = [computed.det, computed.t].map(Option::unwrap_or_default);
        let threshold = match (self.settings.kernel.threshold(), primitive) {
            (Some(factor), &Primitive::Triangle(corners)) => {
                let [a, b, c] = widen(corners);
                Some(
                    f64::from(self.settings.epsilon)
                        * factor(self.ray.direction.into(), b - a, c - a),
                )
            }
            _ => None,
        };
        let named = || format!("the kernel's own `{cause}` test");
        match (cause, threshold) {
            (Cause::Determinant, Some(threshold)) if threshold > 0.0 => (
                format!("abs(det) = {} < {}", digits(det.abs()), short(threshold)),
                "The determinant is 2 × area × |d| × cos θ, so the threshold takes a small triangle, a short direction or a grazing ray for a parallel one.",
            ),
            (Cause::Determinant, _) => (
                computed.det.map_or_else(named, |_| "det = 0".into()),
                "The determinant was too small to use, although the ray is not parallel to the surface.",
            ),
            (Cause::Edge, _) if matches!(primitive, Primitive::Sphere(_)) => (
                format!("the discriminant {} < 0", digits(det)),
                "The ray grazes the sphere, and rounding put it outside.",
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
            (Cause::Unnamed, _) => (
                "the kernel returned false".into(),
                "It gave no cause; `return reject(EDGE)` and the like would name one.",
            ),
        }
    }

    fn acceptance(&self, chosen: &TestedPair) -> (String, &'static str) {
        let Some(Crossing { t, triangle, .. }) = chosen.exact else {
            return (
                "the test accepted a primitive that the ray's line never crosses".into(),
                "It has no area, lies along the ray or is just passed by, and rounding noise took the place of a zero.",
            );
        };
        let fault = triangle
            .and_then(|values| outside(Some(values.u), Some(values.v)))
            .or_else(|| self.beyond_interval(t));
        (
            format!(
                "the test accepted it, but truly {}",
                fault.unwrap_or_else(|| "it faces away".into())
            ),
            "The ray truly misses this primitive, by less than the test's error.",
        )
    }

    fn beyond_interval(&self, t: f64) -> Option<String> {
        let below = (t < self.ray.t_min.into()).then(|| format!("t = {} < t_min", digits(t)));
        below.or_else(|| (t > self.ray.t_max.into()).then(|| format!("t = {} > t_max", digits(t))))
    }

    /// The triangles involved, in the scene's order, which decides ties.
    pub fn triangles(&self) -> Result<Vec<[Vec3; 3]>> {
        let mut pairs = Vec::from_iter([&self.closest, &self.chosen].into_iter().flatten());
        pairs.sort_by_key(|pair| pair.number);
        let corners = |pair: &&TestedPair| match pair.primitive {
            Primitive::Triangle(corners) => Ok(corners),
            _ => Err(Error::Input(format!(
                "nothing was saved: an OBJ file cannot hold {}",
                pair.name
            ))),
        };
        if pairs.is_empty() {
            return Err(Error::Input(
                "nothing was saved: the ray involves no triangle".into(),
            ));
        }
        pairs.iter().map(corners).collect()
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
