//! The course's test for one ray and one triangle, with every step written out.

use glam::Vec3;

use super::{Explanation, name_of};
use crate::base::numbers::{digits, short};
use crate::base::words::Cause;
use crate::commands::text_table::aligned;
use crate::geometry::ray::Ray;
use crate::geometry::scene::widen;
use crate::geometry::shapes::tested::TestValues;
use crate::tracer::cpu::Twin;
use crate::tracer::kernels::Lesson;

impl Explanation<'_> {
    /// An example for this `triangle`, or else for each that the ray's story involves.
    pub fn worked_examples(&self, triangle: Option<usize>) -> String {
        let numbers = match triangle {
            Some(triangle) => vec![self.truth.scene().first_triangle() + triangle as u32],
            None => self.pairs().map(|pair| pair.number).collect(),
        };
        let examples = numbers.into_iter().filter_map(|number| self.worked(number));
        match Vec::from_iter(examples).as_slice() {
            [] => "This ray meets no triangle. Name one to work through with --triangle.".into(),
            examples => examples.join("\n\n"),
        }
    }

    /// `None` for a sphere or a plane.
    fn worked(&self, number: u32) -> Option<String> {
        let scene = self.truth.scene();
        let corners = scene.triangle(number)?;
        let truly = match self.truth.meet(&self.wide_ray, number, self.settings.cull) {
            Some(_) => "hit",
            None => "miss",
        };
        Some(format!(
            "The course's test on {}, step by step in f32\n{}\n{} The right answer is a {truly}.",
            name_of(scene, number),
            self.worked_table(number, corners),
            self.courses_answer(corners)
        ))
    }

    /// It goes on past a step at which the test would stop.
    fn worked_table(&self, number: u32, corners @ [a, b, c]: [Vec3; 3]) -> String {
        let Ray {
            origin, direction, ..
        } = self.ray;
        let e1 = b - a;
        let e2 = c - a;
        let p = direction.cross(e2);
        let det = e1.dot(p);
        let s = origin - a;
        let q = s.cross(e1);
        let [u, v, t] = [s.dot(p), direction.dot(q), e2.dot(q)].map(|top| top * (1.0 / det));

        let crossing = self.truth.exactly_unbounded(self.wide_ray, number, 0.0);
        let exact = crossing.and_then(|crossing| crossing.triangle);
        let true_det = exact.map_or(0.0, |exact| exact.det);
        let true_u = exact.map(|exact| exact.u);
        let true_v = exact.map(|exact| exact.v);
        let [wide_a, wide_b, wide_c] = widen(corners);
        let area = (wide_b - wide_a).cross(wide_c - wide_a).length() / 2.0;
        let cosine = true_det / (2.0 * area * direction.as_dvec3().length());
        // u and v are rounded to f64, so a smaller remainder is only their rounding.
        let weight_of_a = exact
            .map(|exact| 1.0 - exact.u - exact.v)
            .map(|rest| if rest.abs() < f64::EPSILON { 0.0 } else { rest });

        let vector = |name: &str, meaning: &str, value: Vec3| {
            [name, meaning, &format!("{:?}", value.to_array())].map(String::from)
        };
        let written = |value: Option<f64>| match value {
            Some(value) if !value.is_nan() => digits(value),
            _ => "undefined".into(),
        };
        let number = |name: &str, meaning: &str, computed: f32, exact: Option<f64>| {
            let computed = written(Some(computed.into()));
            let both = format!("{computed:<16}  truly {}", written(exact));
            [name.into(), meaning.into(), both]
        };
        let fact = |name: &str, meaning: &str, value: f64| {
            [name.into(), meaning.into(), written(Some(value))]
        };
        aligned(&[
            vector("A", "first vertex", a),
            vector("B", "second vertex", b),
            vector("C", "third vertex", c),
            vector("e1", "B - A", e1),
            vector("e2", "C - A", e2),
            fact("area", "|e1 × e2| / 2", area),
            fact("cos θ", "between -d and the normal", cosine),
            vector("p", "d × e2", p),
            number("det", "e1 · p = 2 area |d| cos θ", det, Some(true_det)),
            vector("s", "origin - A", s),
            number("u", "s · p / det, weight of B", u, true_u),
            vector("q", "s × e1", q),
            number("v", "d · q / det, weight of C", v, true_v),
            number("w", "1 - u - v, weight of A", 1.0 - u - v, weight_of_a),
            number("t", "e2 · q / det", t, crossing.map(|crossing| crossing.t)),
        ])
    }

    fn courses_answer(&self, corners: [Vec3; 3]) -> String {
        let epsilon = self.settings.epsilon;
        let mut values = TestValues::default();
        let outcome = Lesson::prepare(corners).test(&epsilon, &self.ray, self.culls(), &mut values);
        let why = match outcome {
            Ok(()) => return "The course's test accepts it: every comparison passes.".into(),
            Err(Cause::Determinant) if values.det == 0.0 => "det is 0".into(),
            Err(Cause::Determinant) => {
                format!("abs(det) is under epsilon, {}", short(epsilon.into()))
            }
            Err(Cause::Culled) => "det is negative, so the ray sees its back".into(),
            Err(Cause::Edge) if values.u < 0.0 => "u < 0".into(),
            Err(Cause::Edge) if values.u > 1.0 => "u > 1".into(),
            Err(Cause::Edge) if values.v < 0.0 => "v < 0".into(),
            Err(Cause::Edge) => "u + v > 1".into(),
            Err(Cause::Interval) => "t is outside the ray's interval".into(),
            Err(_) => "a value is not finite".into(),
        };
        format!("The course's test rejects it, because {why}.")
    }
}
