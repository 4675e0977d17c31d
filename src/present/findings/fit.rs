//! The fit time = overhead + cost × rays × triangles, and what it means for a frame.

use std::cmp::Reverse;

use super::MeasuredRows;
use super::conditions::Conditions;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, duration, round};
use crate::present::names::{opening, tracer_of};
use crate::results::columns::{DEVICE, FRAME_MS, FRAME_RAYS, LOOP, RAY_COUNT, TRIANGLES};
use crate::results::grouping::{Rows, agree, axes_except, group};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

/// Two points would fit any line, and say nothing of how well.
const LEAST_POINTS: usize = 3;
/// Over a narrower ratio of work, overhead and cost cannot be told apart.
const LEAST_SPAN: f64 = 4.0;
/// The cost of a test changes with the size of the work. While a fit misses a row by more than
/// this, the row least like a frame is left out.
const CLOSE: f64 = 0.1;
/// A fit that misses a row by more than this gives only a rough answer.
const ROUGH: f64 = 0.25;
/// A frame of fewer triangles than this is no scene, so its count helps nobody.
const SMALLEST_SCENE: f64 = 10.0;

#[derive(Debug, PartialEq)]
pub struct Fit {
    pub overhead_ms: f64,
    pub cost_ms: f64,
    /// The largest relative error at any point.
    pub misfit: f64,
}

impl Fit {
    /// Least squares of the relative error, since times span decades. Points are (pairs, time).
    pub fn through(points: &[(f64, f64)]) -> Option<Self> {
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            points
                .iter()
                .map(|&(pairs, time)| term(pairs, time) / (time * time))
                .sum()
        };
        let weight = sum(&|_, _| 1.0);
        let mean_pairs = sum(&|pairs, _| pairs) / weight;
        let mean_time = sum(&|_, time| time) / weight;
        let mut cost_ms = sum(&|pairs, time| (pairs - mean_pairs) * (time - mean_time))
            / sum(&|pairs, _| (pairs - mean_pairs).powi(2));
        let mut overhead_ms = mean_time - cost_ms * mean_pairs;
        if overhead_ms < 0.0 {
            overhead_ms = 0.0;
            cost_ms = sum(&|pairs, time| pairs * time) / sum(&|pairs, _| pairs * pairs);
        }
        let errors = points
            .iter()
            .map(|(pairs, time)| ((overhead_ms + cost_ms * pairs) / time - 1.0).abs());
        let misfit = errors.fold(0.0, f64::max);
        (cost_ms > 0.0 && cost_ms.is_finite()).then_some(Self {
            overhead_ms,
            cost_ms,
            misfit,
        })
    }

    /// At one ray count, work done once cannot be told from work done for each ray. This is what a
    /// frame holds if the overhead is of the second kind, where that matters.
    fn at_worst(&self, rows: &[&Row]) -> Option<String> {
        let overhead_ms = self.overhead_ms * FRAME_RAYS / few_rays(rows)? as f64;
        let holds = self.frame_holds(overhead_ms);
        let matters = overhead_ms > ROUGH * FRAME_MS && holds != self.frame_holds(self.overhead_ms);
        (matters && !RAY_COUNT.varies(rows)).then_some(holds)
    }

    fn frame_holds(&self, overhead_ms: f64) -> String {
        let triangles = (FRAME_MS - overhead_ms) / (self.cost_ms * FRAME_RAYS);
        match round(triangles.floor(), 2) as u64 {
            0 => "not even one triangle".into(),
            some if self.misfit > ROUGH => format!("very roughly {}", counted(some, "triangle")),
            some => format!("about {}", counted(some, "triangle")),
        }
    }
}

/// For each device, the fit of its best loop that runs the kernel on every pair.
pub fn lines(measured: &MeasuredRows, conditions: &Conditions) -> Vec<String> {
    let rows = measured.such_that(|row| row.tests_per_second.is_some() && row.time_ms > Some(0.0));
    let of_device = |rows: &Vec<&Row>| {
        let mut curves = group(rows, &axes_except(&[TRIANGLES, RAY_COUNT]));
        curves.sort_by_key(|curve| (curve[0].schedule != Loop::Tuned, Reverse(curve.len())));
        curves.iter().find_map(|curve| line(curve, conditions))
    };
    let devices = group(&rows, &[DEVICE]);
    devices.iter().filter_map(of_device).collect()
}

/// How many triangles a frame holds at the speed of `row`, if rows like it settle that.
pub fn frame_holds(measured: &[&Row], row: &Row) -> Option<String> {
    let rest = axes_except(&[TRIANGLES, RAY_COUNT]);
    let curve = measured.such_that(|other| other.time_ms > Some(0.0) && agree(other, row, &rest));
    let (rows, fit) = nearest_a_frame(&curve)?;
    let smallest_ms = fit.overhead_ms + fit.cost_ms * FRAME_RAYS * SMALLEST_SCENE;
    let is_settled = fit.at_worst(&rows).is_none() && smallest_ms < FRAME_MS;
    let triangles = fit.frame_holds(fit.overhead_ms) + &extrapolation(&rows);
    is_settled.then(|| format!("a 1080p frame of {FRAME_MS} ms holds {triangles}"))
}

fn fit(rows: &[&Row]) -> Option<Fit> {
    let point = |row: &&Row| Some((row.pairs(), row.time_ms?));
    let points = Vec::from_iter(rows.iter().filter_map(point));
    let least = points.iter().map(|point| point.0).reduce(f64::min)?;
    if points.len() < LEAST_POINTS || points.iter().all(|point| point.0 < LEAST_SPAN * least) {
        return None;
    }
    Fit::through(&points)
}

/// The closest fit, and the rows that it is of.
fn nearest_a_frame<'a>(all: &[&'a Row]) -> Option<(Vec<&'a Row>, Fit)> {
    let distance_from_frame =
        |row: &Row| row.time_ms.map_or(0.0, |time| (time / FRAME_MS).ln().abs());
    let mut all = all.to_vec();
    all.sort_by(|a, b| distance_from_frame(a).total_cmp(&distance_from_frame(b)));
    let fits = (1..=all.len())
        .rev()
        .filter_map(|kept| Some((all[..kept].to_vec(), fit(&all[..kept])?)));
    fits.min_by(|a, b| a.1.misfit.max(CLOSE).total_cmp(&b.1.misfit.max(CLOSE)))
}

/// The most rays that these rows have, if that is far fewer than a frame's.
fn few_rays(rows: &[&Row]) -> Option<u64> {
    let most = rows.iter().map(|row| row.ray_count).max()?;
    (FRAME_RAYS > 2.0 * most as f64).then_some(most)
}

fn extrapolation(rows: &[&Row]) -> String {
    few_rays(rows).map_or(String::new(), |rays| {
        format!(", extrapolating from {} rays", count(rays))
    })
}

fn line(all: &[&Row], conditions: &Conditions) -> Option<String> {
    let (rows, fit) = nearest_a_frame(all)?;
    let among = match counted(rows.len() as u64, "row") {
        some if rows.len() < all.len() => format!("the {some} nearest a frame's time"),
        every => every,
    };
    let at_worst = fit
        .at_worst(&rows)
        .map(|holds| format!(", or {holds} if the overhead grows with the rays"));
    Some(format!(
        "{} takes {} + {} × rays × triangles, to within {} on {among}{}. \
         A 1080p frame in {FRAME_MS} ms holds {}{}{}.",
        opening(tracer_of(rows[0])),
        duration(fit.overhead_ms),
        duration(fit.cost_ms),
        Typed.percent((fit.misfit * 1e3).ceil().max(1.0) / 1e3),
        conditions.aside(rows[0], &[LOOP, TRIANGLES, RAY_COUNT]),
        fit.frame_holds(fit.overhead_ms),
        extrapolation(&rows),
        at_worst.unwrap_or_default(),
    ))
}
