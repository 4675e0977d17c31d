//! The loops that the CPU can run. Rays are shared among the cores; triangles among vector lanes.

use std::iter::from_fn;
use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;
use rayon::prelude::*;

use super::analytic;
use super::screen::{Bound, Frame, Sight};
use super::twin::{Twin, UNREACHED};
use crate::base::stop::stop_point;
use crate::base::words::{Cause, Cull};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, reject_if};
use crate::tracer::boxes::{BoxRay, box_around};
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::Settings;
use crate::tracer::loops::Traversal;
use crate::tracer::reducer::Reduction;

/// Triangles filtered at a time: one for each bit of a mask.
pub const TILE: usize = 64;
/// The most f32 values in a prepared record.
const RECORD_WORDS: usize = 12;
/// A task prepares every triangle once, so it takes enough rays to hide that, if there are so many.
const TASK_RAYS: std::ops::RangeInclusive<usize> = 16..=1024;

/// One ray on its way through the scene.
pub struct Search<K: Twin> {
    found: Reduction,
    setup: K::Setup,
    exact_steps: u64,
    cull: bool,
    /// It keeps the ray's own interval, so that the order of the triangles changes no verdict.
    box_ray: Option<BoxRay>,
}

impl<K: Twin> Search<K> {
    fn before_any(ray: &Ray, settings: &Settings) -> Self {
        Self {
            found: Reduction::begin(ray, settings.query),
            setup: K::set_up(ray, settings.epsilon),
            exact_steps: 0,
            cull: settings.cull == Cull::Back,
            box_ray: (settings.box_test.as_built_in()).map(|test| BoxRay::new(test, ray)),
        }
    }

    #[inline(always)]
    fn test(&self, corners: [Vec3; 3], x: &mut TestValues) -> TestOutcome {
        K::prepare(corners).test(&self.setup, &self.found.ray, self.cull, x)
    }

    #[inline(always)]
    fn record(&mut self, primitive: u32, outcome: TestOutcome, x: TestValues) {
        self.exact_steps += u64::from(x.took_exact_step);
        if outcome.is_ok() {
            self.found.keep(primitive, x);
        }
    }

    /// One for each ray, which has met the spheres and planes.
    pub fn begin(rays: &[Ray], scene: &Scene, settings: &Settings) -> Vec<Self> {
        let search = |(ray, found)| Self {
            found,
            ..Self::before_any(ray, settings)
        };
        rays.iter()
            .zip(analytic::meet_all(scene, rays, settings))
            .map(search)
            .collect()
    }

    pub fn ray(&self) -> &Ray {
        &self.found.ray
    }

    /// Whether the kernel does. The box test may yet reject the pair.
    #[inline(always)]
    pub fn accepts(&self, record: &K) -> bool {
        let x = &mut TestValues::default();
        record
            .test(&self.setup, &self.found.ray, self.cull, x)
            .is_ok()
    }

    /// The course's loop.
    pub fn visit_triangles(&mut self, scene: &Scene, mut triangles: Range<usize>) {
        match self.box_ray {
            None => self.visit_each(scene, triangles),
            Some(ray) => self.visit_each(scene, from_fn(|| ray.next_met(scene, &mut triangles))),
        }
    }

    fn visit_each(&mut self, scene: &Scene, triangles: impl Iterator<Item = usize>) {
        if self.found.is_done() {
            return;
        }
        for triangle in triangles {
            let mut x = TestValues::default();
            let outcome = self.test(scene.corners(triangle), &mut x);
            self.record(scene.first_triangle() + triangle as u32, outcome, x);
            if outcome.is_ok() && self.found.is_done() {
                return;
            }
        }
    }

    /// Writes their answers, and gives the number of pairs that took an exact step.
    pub fn finish(searches: &[Self], hits: &mut [Hit]) -> u64 {
        for (hit, search) in hits.iter_mut().zip(searches) {
            *hit = search.found.answer;
        }
        searches.iter().map(|search| search.exact_steps).sum()
    }

    /// Clears the bits of the triangles, from the `first` on, whose boxes the ray does not meet.
    #[inline(always)]
    fn within_boxes(&self, scene: &Scene, first: usize, survivors: u64) -> u64 {
        let Some(ray) = &self.box_ray else {
            return survivors;
        };
        let mut met = 0;
        for lane in lanes(survivors, TILE) {
            met |= u64::from(ray.meets(box_around(scene.corners(first + lane)))) << lane;
        }
        met
    }

    /// Tests, in rising order, the records whose bits are set.
    #[inline(always)]
    fn visit_survivors(&mut self, records: &TileColumns, mut survivors: u64, first: u32) {
        while survivors != 0 && !self.found.is_done() {
            let lane = survivors.trailing_zeros();
            let mut x = TestValues::default();
            let record: K = records.get(lane as usize % TILE);
            let outcome = record.test(&self.setup, &self.found.ray, self.cull, &mut x);
            self.record(first + lane, outcome, x);
            survivors &= survivors - 1;
        }
    }
}

/// A tile's records with each field in an array of its own, as vector instructions want them.
#[repr(align(64))]
pub struct TileColumns([[f32; TILE]; RECORD_WORDS]);

impl TileColumns {
    const EMPTY: Self = Self([[0.0; TILE]; RECORD_WORDS]);

    pub fn of<T: Pod>(records: impl IntoIterator<Item = T>) -> Self {
        let mut columns = Self::EMPTY;
        for (lane, record) in records.into_iter().enumerate() {
            columns.set(lane, record);
        }
        columns
    }

    #[inline(always)]
    fn set<T: Pod>(&mut self, lane: usize, record: T) {
        const { assert!(size_of::<T>() <= 4 * RECORD_WORDS) };
        for (column, &word) in self
            .0
            .iter_mut()
            .zip(bytemuck::cast_slice::<T, f32>(&[record]))
        {
            column[lane] = word;
        }
    }

    #[inline(always)]
    fn get<T: Pod>(&self, lane: usize) -> T {
        let mut record = [T::zeroed()];
        for (word, column) in bytemuck::cast_slice_mut::<T, f32>(&mut record)
            .iter_mut()
            .zip(&self.0)
        {
            *word = column[lane];
        }
        record[0]
    }

    /// A bit for each record that `passes`. The compiler turns this loop into vector instructions.
    #[inline(always)]
    pub fn filter<T: Pod>(&self, passes: impl Fn(&T) -> bool) -> u64 {
        let mut flags = [0u8; TILE];
        for (lane, flag) in flags.iter_mut().enumerate() {
            *flag = u8::from(passes(&self.get(lane)));
        }
        // The product gathers the low bit of each of eight bytes in its top byte.
        let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags
            .as_chunks::<8>()
            .0
            .iter()
            .rev()
            .fold(0, |mask, &bytes| (mask << 8) | gather(bytes))
    }
}

/// The places of those among the first `count` bits that are set.
#[inline(always)]
pub fn lanes(bits: u64, count: usize) -> impl Iterator<Item = usize> {
    let mut bits = bits & (u64::MAX >> (TILE - count));
    from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// `tuned`, or `screened` if there is a frame, over all triangles for a task's rays.
struct Tiles<'a, K: Twin> {
    scene: &'a Scene,
    frame: Option<Frame>,
    searches: &'a mut [Search<K>],
}

impl<K: Twin> pulp::WithSimd for Tiles<'_, K> {
    type Output = ();

    // Everything below is inlined here, and so compiled once for each instruction set.
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self {
            scene,
            frame,
            searches,
        } = self;
        let sight = |search: &Search<K>| frame.map(|frame| Sight::along(&search.found.ray, &frame));
        let sights: Vec<Option<Sight>> = searches.iter().map(sight).collect();
        let mut records = TileColumns::EMPTY;
        let mut bounds = TileColumns::EMPTY;
        for first in (0..scene.triangles.len()).step_by(TILE) {
            let count = TILE.min(scene.triangles.len() - first);
            for lane in 0..count {
                let corners: [Vec3; 3] = scene.corners(first + lane);
                records.set(lane, K::prepare(corners));
                if let Some(frame) = &frame {
                    bounds.set(lane, Bound::around(corners, frame));
                }
            }
            let present = u64::MAX >> (TILE - count);
            let primitive = scene.first_triangle() + first as u32;
            for (search, sight) in searches.iter_mut().zip(&sights) {
                let survivors = match sight {
                    _ if search.found.is_done() => continue,
                    Some(sight) => bounds.filter(
                        #[inline(always)]
                        |bound| sight.sees(bound),
                    ),
                    None => records.filter(
                        #[inline(always)]
                        |record: &K| record.may_accept(&search.setup, &search.found.ray),
                    ),
                };
                if survivors != 0 {
                    let survivors = search.within_boxes(scene, first, survivors & present);
                    search.visit_survivors(&records, survivors, primitive);
                }
            }
        }
    }
}

pub fn trace<K: Twin>(
    scene: &Scene,
    rays: &[Ray],
    traversal: Traversal,
    settings: &Settings,
    hits: &mut [Hit],
) -> u64 {
    let frame = (traversal == Traversal::ScreenedTiles).then(|| Frame::of(scene));
    let simple = traversal == Traversal::RayByRay;

    let task = (rays.len() / (4 * rayon::current_num_threads()))
        .clamp(*TASK_RAYS.start(), *TASK_RAYS.end());
    rays.par_chunks(task)
        .zip(hits.par_chunks_mut(task))
        .map(|(rays, hits)| {
            stop_point();
            let mut searches = Search::<K>::begin(rays, scene, settings);
            if simple {
                for search in &mut searches {
                    search.visit_triangles(scene, 0..scene.triangles.len());
                }
            } else {
                pulp::Arch::new().dispatch(Tiles {
                    scene,
                    frame,
                    searches: &mut searches,
                });
            }
            Search::finish(&searches, hits)
        })
        .sum()
}

pub fn diagnose<K: Twin>(
    scene: &Scene,
    pair @ (ray, primitive): &(Ray, u32),
    settings: &Settings,
) -> Diagnosis {
    let mut x = TestValues::from_bits([UNREACHED; 4]);
    let Some(corners) = scene.triangle(*primitive) else {
        let outcome = analytic::test_alone(scene, pair, settings, &mut x);
        return x.diagnosis(outcome);
    };
    let box_test = settings.box_test.as_built_in();
    let bounds = box_around(corners);
    let outcome = match box_test.is_none_or(|test| test.meets(ray, bounds)) {
        true => Search::<K>::before_any(ray, settings).test(corners, &mut x),
        false => Err(Cause::Box),
    };
    let outcome = outcome.and(reject_if(
        x.loses_tie && settings.query.reducer().counts,
        Cause::Edge,
    ));
    Diagnosis {
        spans: box_test.map(|test| test.spans(ray, bounds)),
        ..x.diagnosis(outcome)
    }
}
