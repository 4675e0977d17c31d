//! Cuts rays × primitives into dispatches, and those into submissions that no watchdog will kill.

use std::collections::VecDeque;
use std::ops::Range;

use super::layout::WORKGROUP_SIZE;

/// A slice loads its rays and stores its hits, which this many triangles make negligible.
pub const MIN_SLICE: u32 = 2 * WORKGROUP_SIZE;
/// The merge visits each slice in turn, and this keeps its loop short.
const MAX_SLICES: u32 = 1024;

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// These spheres. The planes come with the last of them.
    Analytic(Range<u32>),
    Triangles {
        page: usize,
        range: Range<u32>,
        slice_length: u32,
    },
    /// Joins the slices, if there is more than one.
    Merge,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Dispatch {
    pub rays: Range<u32>,
    pub step: Step,
    /// How many slices hold a hit from earlier dispatches.
    pub resumed_slices: u32,
    /// Its cost, against a pace.
    pub pairs: u64,
}

impl Dispatch {
    /// Its rows of workgroups, each of which takes one slice of its triangles.
    pub fn slices(&self) -> u32 {
        match &self.step {
            Step::Triangles {
                range,
                slice_length,
                ..
            } => (range.len() as u32).div_ceil(*slice_length),
            Step::Analytic(_) | Step::Merge => 1,
        }
    }

    /// The places among the partial hits that this dispatch is the first of its batch to write.
    /// Slice 0 has none there, since it writes the answers themselves.
    pub fn partial_hits_begun(&self) -> Range<usize> {
        let places_before = |slice: u32| slice.saturating_sub(1) as usize * self.rays.len();
        places_before(self.resumed_slices)..places_before(self.slices())
    }
}

/// What limits a dispatch besides time.
#[derive(Debug, Clone, Copy)]
pub struct BatchLimits {
    pub rays_per_workgroup: u32,
    /// Triangles are sliced until there are this many workgroups. 1 for a loop that cannot slice.
    pub wanted_workgroups: u32,
    pub triangles_per_invocation: u32,
    /// Fewer rays than this take no less time, so they are costed as this many.
    pub least_parallel_rays: u32,
    /// The room for hits of slices that wait to be merged.
    pub partial_hits: u32,
}

pub struct Batcher {
    limits: BatchLimits,
    /// Every step for one batch of rays, with whole pages as its ranges.
    steps: Vec<Step>,
    ray_count: u32,
    rays: Range<u32>,
    pending: VecDeque<Step>,
    resumed_slices: u32,
}

/// The length of the first of the fewest equal parts of `total` that are at most about `most`.
fn even_part(total: u32, most: u64, multiple: u32) -> u32 {
    let parts = u64::from(total).div_ceil(most.max(1)) as u32;
    total.div_ceil(parts).next_multiple_of(multiple).min(total)
}

impl Batcher {
    pub fn new(ray_count: u32, steps: Vec<Step>, limits: BatchLimits) -> Self {
        Self {
            limits,
            steps,
            ray_count,
            rays: 0..0,
            pending: VecDeque::new(),
            resumed_slices: 0,
        }
    }

    /// Dispatches for about `pairs`; none when all is done.
    pub fn next_submission(&mut self, pairs: u64) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        let mut spent = 0;
        while spent < pairs / 2 || self.pending.front() == Some(&Step::Merge) {
            let Some(dispatch) = self.next_dispatch(pairs) else {
                break;
            };
            spent += dispatch.pairs;
            if dispatch.step != Step::Merge {
                dispatches.push(dispatch);
            } else if dispatch.resumed_slices > 1 {
                dispatches.push(dispatch);
                // The next batch of rays uses the same places for its slices. They must be poisoned first.
                break;
            }
        }
        dispatches
    }

    fn next_dispatch(&mut self, pairs: u64) -> Option<Dispatch> {
        if self.pending.is_empty() && self.rays.end < self.ray_count {
            let first = self.rays.end;
            let most = pairs / u64::from(WORKGROUP_SIZE);
            self.rays = first
                ..first + even_part(self.ray_count - first, most, self.limits.rays_per_workgroup);
            self.pending = self.steps.clone().into();
            self.resumed_slices = 0;
        }
        let mut step = self.pending.pop_front()?;
        let resumed_slices = self.resumed_slices;
        let rays = self.rays.len() as u32;
        let costed_rays = u64::from(rays.max(self.limits.least_parallel_rays));
        let mut primitives = 1;
        if let Step::Triangles {
            page,
            range,
            slice_length,
        } = &mut step
        {
            let wanted = self
                .limits
                .wanted_workgroups
                .div_ceil(rays.div_ceil(self.limits.rays_per_workgroup));
            let slices = wanted
                .min(self.limits.partial_hits / rays + 1)
                .min(MAX_SLICES);
            let most = (pairs / costed_rays)
                .min(u64::from(slices) * u64::from(self.limits.triangles_per_invocation));
            let longest = self.limits.triangles_per_invocation;
            let tile = WORKGROUP_SIZE.min(longest);
            primitives = even_part(range.len() as u32, most, tile);
            let rest = range.start + primitives..range.end;
            range.end = rest.start;
            *slice_length = primitives
                .div_ceil(slices)
                .max(MIN_SLICE.min(longest))
                .next_multiple_of(tile);
            self.resumed_slices = resumed_slices.max(primitives.div_ceil(*slice_length));
            if !rest.is_empty() {
                self.pending.push_front(Step::Triangles {
                    page: *page,
                    range: rest,
                    slice_length: 0,
                });
            }
        } else {
            if let Step::Analytic(range) = &mut step
                && range.end > range.start
            {
                let most = (pairs / costed_rays).min(self.limits.triangles_per_invocation.into());
                primitives = even_part(range.len() as u32, most, 1);
                let rest = range.start + primitives..range.end;
                range.end = rest.start;
                if !rest.is_empty() {
                    self.pending.push_front(Step::Analytic(rest));
                }
            }
            self.resumed_slices = 1;
        }
        Some(Dispatch {
            rays: self.rays.clone(),
            step,
            resumed_slices,
            pairs: costed_rays * u64::from(primitives),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: BatchLimits = BatchLimits {
        rays_per_workgroup: 512,
        wanted_workgroups: 4096,
        triangles_per_invocation: 2048,
        least_parallel_rays: 128,
        partial_hits: 1 << 22,
    };

    fn page(page: usize, triangles: u32) -> Step {
        Step::Triangles {
            page,
            range: 0..triangles,
            slice_length: 0,
        }
    }

    #[test]
    fn every_pair_is_visited_once_within_the_limits() {
        for (rays, pairs) in [
            (1, 1 << 14),
            (700, 1 << 16),
            (70_001, 1 << 24),
            (1 << 21, 1 << 34),
        ] {
            let steps = vec![
                Step::Analytic(0..5_000),
                page(0, 9_000),
                page(1, 77),
                Step::Merge,
            ];
            let mut batcher = Batcher::new(rays, steps, LIMITS);
            let mut visited = 0;
            let submissions = std::iter::repeat_with(|| batcher.next_submission(pairs));
            for dispatch in submissions
                .take_while(|dispatches| !dispatches.is_empty())
                .flatten()
            {
                assert!(dispatch.pairs <= 2 * pairs);
                if let Step::Analytic(spheres) = &dispatch.step {
                    assert!(spheres.len() <= 2048);
                    visited += spheres.len() * dispatch.rays.len();
                }
                if let Step::Triangles {
                    range,
                    slice_length,
                    ..
                } = dispatch.step
                {
                    let slices = range.len().div_ceil(slice_length as usize);
                    assert!(
                        slice_length <= 2048
                            && (slices - 1) * dispatch.rays.len() <= LIMITS.partial_hits as usize
                    );
                    visited += range.len() * dispatch.rays.len();
                }
            }
            assert_eq!(visited, rays as usize * 14_077);
        }
    }

    #[test]
    fn each_partial_hit_is_poisoned_once_and_never_under_an_earlier_batch() {
        let steps = vec![page(0, 3_000), Step::Merge];
        let mut batcher = Batcher::new(4096, steps, LIMITS);
        let mut poisoned = 0;
        let mut merges = 0;
        // A batch begins at a slow pace, and is sliced once the pace has grown.
        for pairs in [1 << 17, 1 << 20, 1 << 26].into_iter().cycle().take(99) {
            let dispatches = batcher.next_submission(pairs);
            for (place, dispatch) in dispatches.iter().enumerate() {
                let begun = dispatch.partial_hits_begun();
                if !begun.is_empty() {
                    assert_eq!(begun.start, poisoned);
                    poisoned = begun.end;
                }
                if dispatch.step == Step::Merge {
                    assert_eq!(
                        poisoned,
                        (dispatch.resumed_slices as usize - 1) * dispatch.rays.len()
                    );
                    assert_eq!(place + 1, dispatches.len());
                    poisoned = 0;
                    merges += 1;
                }
            }
        }
        assert!(merges > 1);
    }
}
