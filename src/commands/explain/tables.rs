//! The tracer's values beside the true ones: for the ray, and for each primitive involved.

use glam::DVec3;

use super::{Author, Explanation, TestedPair};
use crate::base::numbers::{digits, short};
use crate::base::words::Cause;
use crate::commands::text_table::aligned;
use crate::judge::verdict::Detail;

impl Explanation<'_> {
    pub(super) fn overview(&self) -> String {
        let ray = self.wide_ray;
        let judgement = self.judgement;
        let in_full = |vector: DVec3| match self.truth.scene().unrounded {
            Some(_) => format!("{:?}", vector.to_array()),
            None => format!("{:?}", vector.as_vec3().to_array()),
        };
        let place = |pair: &TestedPair, t: f64| format!("{} at t = {}", pair.name, digits(t));
        let truth = self.closest.as_ref().map(|pair| place(pair, pair.true_t()));
        let answer = match self.detail {
            Detail::Boolean if self.hit.found() => Some("blocked".into()),
            _ if self.hit.is_distance_alone() => {
                Some(format!("a hit at t = {}", digits(self.hit.t)))
            }
            _ => self.winner().map(|pair| place(pair, self.hit.t.into())),
        };
        let [answer, truth] = match self.is_count() {
            true => self.counts(),
            false => [answer, truth].map(|place| place.unwrap_or("nothing".into())),
        };
        let cause = judgement.cause.map(|cause| format!(", cause {cause}"));
        let verdict = format!("{}{}", judgement.verdict, cause.unwrap_or_default());
        let limit = match ray.t_max as f32 {
            f32::MAX => "no limit".into(),
            _ => digits(ray.t_max),
        };
        let mut table = vec![
            ["origin".into(), in_full(ray.origin)],
            ["direction".into(), in_full(ray.direction)],
            [
                "interval".into(),
                format!("{} to {limit}", digits(ray.t_min)),
            ],
            [self.answerer().into(), answer],
            ["truth".into(), truth],
            ["verdict".into(), verdict],
        ];
        if let Some(severity) = judgement.severity() {
            let margin = judgement.margin_ulps.map_or(String::new(), |margin| {
                format!(", with a margin of {} ULPs", short(margin.into()))
            });
            table.push(["severity".into(), format!("{severity}{margin}")]);
        }
        aligned(&table)
    }

    /// A heading and a table of values for each primitive involved.
    pub(super) fn steps(&self) -> impl Iterator<Item = String> {
        let pairs = [
            ("true hit".into(), &self.closest),
            ("other side of the edge".into(), &self.across_crack),
            (format!("{}'s hit", self.answerer()), &self.chosen),
        ];
        pairs
            .into_iter()
            .filter_map(|(role, pair)| Some((role, pair.as_ref()?)))
            .flat_map(|(role, pair)| {
                [self.step(&role, pair)]
                    .into_iter()
                    .chain(self.box_step(pair))
            })
    }

    fn step(&self, role: &str, pair: &TestedPair) -> String {
        let computed = pair.computed;
        let absent = match pair.author {
            _ if computed.cause == Some(Cause::Box) => "not reached",
            // `exact` keeps its determinant in integers.
            _ if computed.det.is_none() && pair.primitive.analytic().is_some() => "not given",
            Author::BuiltIn if computed.det.is_some() || computed.u.is_none() => "not reached",
            _ => "not given",
        };
        let shape = pair.primitive.analytic();
        let deciding = shape.map(|shape| shape.deciding_value(&self.ray));
        let outcome = match (pair.author, computed.cause) {
            (Author::OtherTracer, _) => String::new(),
            (_, Some(Cause::Edge)) if let Some((name, _)) = deciding => {
                format!(", tested alone: rejected by its {name}")
            }
            (_, Some(cause)) => format!(", tested alone: rejected by {cause}"),
            (_, None) => ", tested alone: accepted".into(),
        };
        let triangle = pair.exact.and_then(|exact| exact.triangle);
        let values = [
            match deciding {
                Some((name, value)) => (name, computed.det, Some(value)),
                None => ("det", computed.det, triangle.map(|values| values.det)),
            },
            ("u", computed.u, triangle.map(|values| values.u)),
            ("v", computed.v, triangle.map(|values| values.v)),
            ("t", computed.t, pair.exact.map(|exact| exact.t)),
        ];
        let mut table = vec![["", self.answerer(), "true"].map(String::from)];
        for (name, computed, exact) in values {
            if computed.is_some() || exact.is_some() {
                let computed = computed.map_or(absent.into(), digits);
                table.push([name.into(), computed, exact.map_or("-".into(), digits)]);
            }
        }
        format!("The {role}, {}{outcome}\n{}", pair.name, aligned(&table))
    }
}
