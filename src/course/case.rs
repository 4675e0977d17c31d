//! One ray and one triangle, with a submission's numbers beside the true ones.

use glam::DVec3;
use itertools::Itertools;

use super::checks::{COURSE_CHECKS, LooksAt};
use super::fields::{Field, TrueRecord};
use super::paper::Paper;
use super::reply::Reply;
use super::submission::Form;
use crate::base::numbers::{Notation, short};
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::estimate::Crossing;
use crate::tracer::interface::COURSE_EPSILON;

#[derive(Clone)]
pub struct Case {
    pub ray: WideRay,
    pub triangle: u32,
    pub corners: [DVec3; 3],
    /// Where the ray's line meets the triangle's plane.
    pub crossing: Option<Crossing>,
    pub reply: Reply,
    /// What has happened, in sentences.
    pub story: String,
    pub rows: Vec<ComparedValue>,
}

#[derive(Clone)]
pub struct ComparedValue {
    pub name: &'static str,
    pub given: String,
    pub truth: String,
    pub is_wrong: bool,
}

pub fn number(value: f64) -> String {
    match value.is_finite() {
        true => Notation::Typed.number(value + 0.0, 7),
        false => value.to_string(),
    }
}

pub fn vector(value: DVec3) -> String {
    format!("({})", value.to_array().map(number).join(", "))
}

impl Case {
    pub fn new(paper: &Paper, place: usize, reply: Reply, form: Form) -> Self {
        let ray = paper.chunk.ray(place);
        let truth = TrueRecord::of(paper, place);
        let is_before_truth = reply.found()
            && truth
                .as_ref()
                .is_none_or(|truth| f64::from(reply.t) < truth.t && !reply.has_t(truth.t));
        let triangle = match (&truth, reply.primitive()) {
            (_, Some(reported)) if is_before_truth => reported,
            (Some(truth), _) => truth.triangle,
            _ => {
                let off_ray = |&triangle: &u32| {
                    let centre = paper
                        .scene()
                        .wide_corners(triangle as usize)
                        .iter()
                        .sum::<DVec3>()
                        / 3.0;
                    (centre - ray.origin).reject_from(ray.direction).length()
                };
                let nearest = (0..paper.scene().primitive_count())
                    .min_by(|a, b| off_ray(a).total_cmp(&off_ray(b)));
                nearest.unwrap_or_default()
            }
        };
        let mut case = Self {
            ray,
            triangle,
            corners: paper.scene().wide_corners(triangle as usize),
            crossing: paper.chunk.truth.unbounded(ray, triangle, 0.0),
            reply,
            story: String::new(),
            rows: compare(&reply, truth.as_ref(), form),
        };
        case.story = case.tell(truth.as_ref());
        case
    }

    /// What the ray's line does at this triangle, and which triangle it really hits.
    fn tell(&self, truth: Option<&TrueRecord>) -> String {
        let triangle = self.triangle;
        let Some((t, values)) = self.crossing.and_then(|at| Some((at.t, at.triangle?))) else {
            return format!(
                "The determinant is 0: the ray is parallel to triangle {triangle}, or that has no area."
            );
        };
        let side = if values.det > 0.0 { "front" } else { "back" };
        let weights = [
            ("a", 1.0 - values.u - values.v),
            ("b", values.u),
            ("c", values.v),
        ];
        let mut sentences = vec![match weights.iter().find(|weight| weight.1 < 0.0) {
            Some((corner, weight)) => format!(
                "The ray's line passes outside triangle {triangle}, where the weight of {corner} is {}.",
                short(*weight)
            ),
            None if t < self.ray.t_min => format!(
                "The ray's line goes through triangle {triangle} at t = {}, which is before tMin.",
                short(t)
            ),
            None if t > self.ray.t_max => format!(
                "The ray's line goes through triangle {triangle} at t = {}, which is beyond tMax.",
                short(t)
            ),
            None => format!("The ray hits the {side} of triangle {triangle}."),
        }];
        sentences.push(match values.det.abs() < COURSE_EPSILON {
            true => format!("The determinant is {}. Its size is under the course's threshold of 1e-7, so even a right function takes this ray for parallel.", short(values.det)),
            false => format!("The determinant is {}.", short(values.det)),
        });
        let other = truth.filter(|truth| truth.triangle != triangle);
        sentences
            .extend(other.map(|truth| format!("The true hit is on triangle {}.", truth.triangle)));
        sentences.join(" ")
    }

    /// The ray and the triangle, as names with their values.
    pub fn inputs(&self) -> Vec<(&'static str, String)> {
        let [a, b, c] = self.corners.map(vector);
        vec![
            ("origin", vector(self.ray.origin)),
            ("direction", vector(self.ray.direction)),
            (
                "tMin, tMax",
                [self.ray.t_min, self.ray.t_max]
                    .map(number)
                    .iter()
                    .join(", "),
            ),
            ("a", a),
            ("b", b),
            ("c", c),
        ]
    }
}

/// The fields on which this form is marked.
pub fn fields_of(form: Form) -> impl Iterator<Item = Field> {
    let checks = COURSE_CHECKS
        .iter()
        .filter(move |check| check.applies_to(form));
    checks.filter_map(|check| match check.looks_at {
        LooksAt::Field(field) => Some(field),
        _ => None,
    })
}

fn compare(reply: &Reply, truth: Option<&TrueRecord>, form: Form) -> Vec<ComparedValue> {
    let outcome = |is_hit| String::from(if is_hit { "hit" } else { "miss" });
    let mut rows = vec![ComparedValue {
        name: "answer",
        given: outcome(reply.found()),
        truth: outcome(truth.is_some()),
        is_wrong: reply.found() != truth.is_some(),
    }];
    let mut add = |name, given: String, true_value: Option<String>, is_right: bool| {
        rows.push(ComparedValue {
            name,
            given: if reply.found() { given } else { String::new() },
            is_wrong: reply.found() && true_value.is_some() && !is_right,
            truth: true_value.unwrap_or_default(),
        });
    };
    if !reply.found() && truth.is_none() {
        return rows;
    }
    let is_placed = truth.is_some_and(|truth| reply.has_t(truth.t));
    add(
        "t",
        number(reply.t.into()),
        truth.map(|truth| number(truth.t)),
        is_placed,
    );
    if let Some(reported) = reply.primitive() {
        add(
            "triangle",
            reported.to_string(),
            truth.map(|truth| truth.triangle.to_string()),
            truth.is_some_and(|truth| truth.triangle == reported),
        );
    }
    for field in fields_of(form) {
        let (name, given, true_value) = match field {
            Field::Weights => (
                "weights",
                vector(reply.weights()),
                truth.map(|truth| vector(truth.weights)),
            ),
            Field::Position => (
                "position",
                vector(reply.position()),
                truth.map(|truth| vector(truth.position)),
            ),
            Field::Normal => (
                "normal",
                vector(reply.normal()),
                truth.map(|truth| vector(truth.normal)),
            ),
            Field::Material => (
                "material",
                number(reply.material.into()),
                truth.map(|truth| truth.material.to_string()),
            ),
        };
        add(
            name,
            given,
            true_value,
            truth.is_some_and(|truth| field.is_right(reply, truth)),
        );
    }
    rows
}
