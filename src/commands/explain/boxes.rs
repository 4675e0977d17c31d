//! The box in front of a triangle: where the ray enters and leaves it on each axis.

use glam::{DVec3, Vec3};

use super::{Author, Explanation, TestedPair};
use crate::base::numbers::digits;
use crate::base::words::Cause;
use crate::commands::text_table::aligned;
use crate::tracer::boxes::{BoxTestName, box_around};

const AXES: [&str; 3] = ["x", "y", "z"];

/// Where a ray's stretch in a box begins or ends, and the axis that decides it, unless the interval does.
#[derive(Clone, Copy)]
struct SpanEnd {
    t: f64,
    axis: Option<usize>,
}

fn written(t: f64) -> String {
    match t.is_finite() {
        true => digits(t),
        false => t.to_string(),
    }
}

impl Explanation<'_> {
    /// The box that is known to have been tested for this pair.
    fn box_of(&self, pair: &TestedPair) -> Option<[Vec3; 2]> {
        let has_own = pair.author != Author::OtherTracer && !self.settings.box_test.is_none();
        let corners = self.truth.scene().triangle(pair.number);
        (pair.computed.node).or(corners.filter(|_| has_own).map(box_around))
    }

    /// A ray that runs along a slab is in it for every t, or for none.
    fn true_spans(&self, bounds: [Vec3; 2]) -> [DVec3; 2] {
        let [low, high] = bounds.map(|corner| corner.as_dvec3() - self.wide_ray.origin);
        let span = |axis: usize| match self.wide_ray.direction[axis] {
            0.0 if low[axis] <= 0.0 && high[axis] >= 0.0 => [f64::NEG_INFINITY, f64::INFINITY],
            0.0 => [f64::INFINITY, f64::NEG_INFINITY],
            step if step < 0.0 => [high[axis] / step, low[axis] / step],
            step => [low[axis] / step, high[axis] / step],
        };
        [0, 1].map(|end| DVec3::from([0, 1, 2].map(|axis| span(axis)[end])))
    }

    /// The last entry and the first exit. Like the tests, it passes over a NaN.
    fn ends(&self, [entries, exits]: [DVec3; 2]) -> [SpanEnd; 2] {
        let interval = [self.wide_ray.t_min, self.wide_ray.t_max];
        let [mut entry, mut exit] = interval.map(|t| SpanEnd { t, axis: None });
        for axis in 0..3 {
            let on_axis = |t| SpanEnd {
                t,
                axis: Some(axis),
            };
            if entries[axis] > entry.t {
                entry = on_axis(entries[axis]);
            }
            if exits[axis] < exit.t {
                exit = on_axis(exits[axis]);
            }
        }
        [entry, exit]
    }

    /// A heading and a table, if a box was tested for this pair.
    pub(super) fn box_step(&self, pair: &TestedPair) -> Option<String> {
        let bounds @ [low, high] = self.box_of(pair)?;
        let sides = [Some(self.true_spans(bounds)), computed_spans(pair)];
        let mut table = vec![vec![String::new()]];
        table.extend(AXES.map(|axis| vec![axis.to_owned()]));
        for (end, name) in ["entry", "exit"].into_iter().enumerate() {
            for (whose, spans) in ["true", self.answerer()].into_iter().zip(sides).rev() {
                let Some(spans) = spans else { continue };
                table[0].push(format!("{whose} {name}"));
                for axis in 0..3 {
                    table[axis + 1].push(written(spans[end][axis]));
                }
            }
        }
        let which = match pair.computed.node {
            Some(_) => "A box of the tree above",
            None => "The box around",
        };
        let outcome = match pair.computed.cause {
            Some(Cause::Box) => "rejected",
            _ => "passed",
        };
        Some(format!(
            "{which} {}, from {:?} to {:?}: {outcome}\n{}",
            pair.name,
            low.to_array(),
            high.to_array(),
            aligned(&table)
        ))
    }

    /// The comparison with which a box lost the true hit, and why that happens.
    pub(super) fn box_rejection(&self, pair: &TestedPair) -> (String, &'static str) {
        let Some(bounds) = self
            .box_of(pair)
            .filter(|_| pair.computed.cause == Some(Cause::Box))
        else {
            let why = "The triangle test leaves this hit to a neighbour, and finds it there under --box-test none.";
            return (
                "the box test rejected the box of a neighbouring triangle".into(),
                why,
            );
        };
        let Some(spans) = computed_spans(pair) else {
            let [entry, exit] = self.ends(self.true_spans(bounds)).map(|end| written(end.t));
            return (
                format!(
                    "intersectBox returned false, but the ray is in the box from t = {entry} to {exit}"
                ),
                "So the triangle was never tested. Hold the function's own entries and exits against the true ones above.",
            );
        };
        let ends @ [entry, exit] = self.ends(spans);
        let named = |end: SpanEnd, name: &str, limit: &str| match end.axis {
            Some(axis) => format!("the {name} on {}, {}", AXES[axis], written(end.t)),
            None => format!("{limit}, {}", written(end.t)),
        };
        let comparison = format!(
            "{}, is after {}",
            named(entry, "entry", "t_min"),
            named(exit, "exit", "t_max")
        );
        let broken = ends.iter().find(|end| end.t.is_infinite());
        let is_still = |axis: usize| self.ray.direction[axis] == 0.0;
        let is_fused = self.settings.box_test.as_built_in() == Some(BoxTestName::Fused);
        let why = match (broken.and_then(|end| end.axis).map(is_still), is_fused) {
            (Some(true), true) => {
                "The direction is 0 on that axis, so 1/d is infinite. The fused test then gets a NaN from ∞ − ∞ or 0 × ∞, and min and max keep only the other plane. --box-test robust is safe."
            }
            (Some(true), false) => {
                "The ray runs along a side of the box, so (plane − origin) × 1/d is 0 × ∞. That is a NaN, and min and max keep only the other plane. --box-test robust is safe."
            }
            (Some(false), _) => {
                "1/d, or a product with it, overflowed f32 on that axis. --box-test robust is safe."
            }
            (None, true) => {
                "The fused test rounds origin × 1/d before it subtracts, so its error grows with the distance from the world's origin. --box-test robust subtracts first, and allows for rounding."
            }
            (None, false) => {
                "The ray is in the box for so short a stretch that rounding put the two in the wrong order. --box-test robust allows for that."
            }
        };
        (comparison, why)
    }
}

fn computed_spans(pair: &TestedPair) -> Option<[DVec3; 2]> {
    Some(pair.computed.spans?.map(|ends| ends.as_dvec3()))
}
