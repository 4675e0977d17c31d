//! The determinants of the true hits, which predict what a threshold loses.

use rayon::prelude::*;

use crate::base::parallel::TASK_ITEMS;
use crate::geometry::ray::Ray;
use crate::judge::departure::Departure;
use crate::judge::truth::TrueHit;
use crate::judge::verdict::RayChunk;
use crate::tracer::kernels::ThresholdFactor;

/// The quarters of a decade that f64 spans.
const QUARTERS: std::ops::Range<i32> = -4 * 324..4 * 309;

impl RayChunk<'_> {
    /// For each true hit on a triangle, the epsilon above which its f64 determinant is rejected.
    pub fn fatal_epsilons(&self, factor: ThresholdFactor) -> impl ParallelIterator<Item = f64> {
        self.rays
            .par_iter()
            .zip(&self.true_hits)
            .filter_map(move |(ray, true_hit)| {
                let true_hit = true_hit.as_ref()?;
                let det = true_hit.at.triangle?.det;
                let scene = self.truth.scene();
                Some(
                    det.abs()
                        / factor.of(|| {
                            let [a, b, c] = scene.wide_corners(
                                (true_hit.primitive - scene.first_triangle()) as usize,
                            );
                            [ray.direction.into(), b - a, c - a]
                        }),
                )
            })
    }
}

pub fn predicted_determinant(chunk: &RayChunk, factor: ThresholdFactor, epsilon: f32) -> u64 {
    chunk
        .fatal_epsilons(factor)
        .filter(|&fatal| fatal < epsilon.into())
        .count() as u64
}

/// The rays that leave a triangle which the threshold hides from them. No hit shows that, if they have none.
pub fn unseen_surfaces(chunk: &RayChunk, factor: ThresholdFactor, epsilon: f32) -> u64 {
    let scene = chunk.truth.scene();
    let is_unseen = |(ray, departure): &(&Ray, &Departure)| {
        let triangle = departure
            .exact
            .primitive
            .checked_sub(scene.first_triangle());
        triangle.is_some_and(|triangle| {
            let [a, b, c] = scene.wide_corners(triangle as usize);
            let sides @ [direction, e1, e2] = [ray.direction.into(), b - a, c - a];
            e1.dot(direction.cross(e2)).abs() / factor.of(|| sides) < epsilon.into()
        })
    };
    let leaving = chunk.rays.par_iter().zip(&chunk.departures);
    leaving.filter(is_unseen).count() as u64
}

/// Counts of the true hits' determinants, in bins that are numbered in quarters of a decade. A bin may come more than once.
pub fn determinant_bins(chunk: &RayChunk) -> impl Iterator<Item = (i32, u64)> + use<> {
    let of_part = |true_hits: &[Option<TrueHit>]| {
        let values = true_hits.iter().filter_map(|hit| hit.as_ref()?.at.triangle);
        let mut counts = vec![0; QUARTERS.len()];
        for values in values {
            let quarter = (4.0 * libm::log10(values.det.abs())).floor() as i32;
            counts[(quarter.max(QUARTERS.start) - QUARTERS.start) as usize] += 1;
        }
        counts
    };
    let parts: Vec<_> = chunk
        .true_hits
        .par_chunks(TASK_ITEMS)
        .map(of_part)
        .collect();
    let counts = parts.into_iter().flat_map(|counts| QUARTERS.zip(counts));
    counts.filter(|&(_, count)| count > 0)
}
