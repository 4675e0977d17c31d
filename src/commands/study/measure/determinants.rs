//! The determinants of the true hits, which predict what a threshold loses.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::judge::verdict::RayChunk;
use crate::tracer::kernels::ThresholdFactor;

impl RayChunk<'_> {
    /// For each true hit on a triangle, the epsilon above which its f64 determinant is rejected.
    pub fn fatal_epsilons(&self, factor: ThresholdFactor) -> impl ParallelIterator<Item = f64> {
        self.rays
            .par_iter()
            .zip(&self.true_hits)
            .filter_map(move |(ray, true_hit)| {
                let true_hit = true_hit.as_ref()?;
                let [a, b, c] = self.truth.scene().wide_triangle(true_hit.primitive)?;
                Some(true_hit.at.triangle?.det.abs() / factor(ray.direction.into(), b - a, c - a))
            })
    }
}

pub fn predicted_determinant(chunk: &RayChunk, factor: ThresholdFactor, epsilon: f32) -> u64 {
    chunk
        .fatal_epsilons(factor)
        .filter(|&fatal| fatal < epsilon.into())
        .count() as u64
}

/// Adds the true hits' determinants to `bins`, which are numbered in quarters of a decade.
pub fn determinant_bins(chunk: &RayChunk, bins: &mut BTreeMap<i32, u64>) {
    let quarters = chunk
        .fatal_epsilons(|_, _, _| 1.0)
        .map(|det| (4.0 * libm::log10(det)).floor() as i32);
    for quarter in quarters.collect::<Vec<_>>() {
        *bins.entry(quarter).or_default() += 1;
    }
}
