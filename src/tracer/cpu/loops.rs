//! The loops that the CPU can run. Rays are shared among the cores; triangles among vector lanes.

use bytemuck::Pod;
use glam::Vec3;
use rayon::prelude::*;

use super::screen::{Bound, Frame, Sight};
use super::twin::{Twin, UNREACHED};
use crate::base::words::{Cause, Cull};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Primitive;
use crate::geometry::shapes::tested::{TestOutcome, TestValues};
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::Settings;
use crate::tracer::loops::Traversal;
use crate::tracer::reducer::Reduction;

/// Triangles filtered at a time: one for each bit of a mask.
const TILE: usize = 64;
/// The most f32 values in a prepared record.
const RECORD_WORDS: usize = 12;
/// A task prepares every triangle once, so it takes enough rays to hide that, if there are so many.
const TASK_RAYS: std::ops::RangeInclusive<usize> = 16..=1024;

/// One ray on its way through the scene.
struct Search<K: Twin> {
    found: Reduction,
    setup: K::Setup,
    exact_steps: u64,
    cull: bool,
}

impl<K: Twin> Search<K> {
    fn new(ray: &Ray, settings: &Settings) -> Self {
        Self {
            found: Reduction::begin(ray, settings.query),
            setup: K::set_up(ray, settings.epsilon),
            exact_steps: 0,
            cull: settings.cull == Cull::Back,
        }
    }

    #[inline(always)]
    fn test(&self, scene: &Scene, number: u32, x: &mut TestValues) -> TestOutcome {
        let ray = &self.found.ray;
        match scene.triangle(number) {
            Some(corners) => K::prepare(corners).test(&self.setup, ray, self.cull, x),
            None => test_analytic(&scene.analytic[number as usize], ray, x),
        }
    }

    #[inline(always)]
    fn record(&mut self, primitive: u32, outcome: TestOutcome, x: TestValues) {
        self.exact_steps += u64::from(x.took_exact_step);
        if outcome.is_ok() {
            self.found.keep(primitive, x);
        }
    }

    /// The course's loop over the primitives before number `end`.
    fn visit_each(&mut self, scene: &Scene, end: u32) {
        for number in 0..end {
            let mut x = TestValues::default();
            let outcome = self.test(scene, number, &mut x);
            self.record(number, outcome, x);
            if outcome.is_ok() && self.found.is_done() {
                return;
            }
        }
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
struct TileColumns([[f32; TILE]; RECORD_WORDS]);

impl TileColumns {
    const EMPTY: Self = Self([[0.0; TILE]; RECORD_WORDS]);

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
    fn filter<T: Pod>(&self, passes: impl Fn(&T) -> bool) -> u64 {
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
                search.visit_survivors(&records, survivors & present, primitive);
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
    let one_by_one = if simple {
        scene.primitive_count()
    } else {
        scene.first_triangle()
    };
    let task = (rays.len() / (4 * rayon::current_num_threads()))
        .clamp(*TASK_RAYS.start(), *TASK_RAYS.end());
    rays.par_chunks(task)
        .zip(hits.par_chunks_mut(task))
        .map(|(rays, hits)| {
            let mut searches: Vec<Search<K>> =
                rays.iter().map(|ray| Search::new(ray, settings)).collect();
            searches
                .iter_mut()
                .for_each(|search| search.visit_each(scene, one_by_one));
            if !simple {
                pulp::Arch::new().dispatch(Tiles {
                    scene,
                    frame,
                    searches: &mut searches,
                });
            }
            hits.iter_mut()
                .zip(&searches)
                .for_each(|(hit, search)| *hit = search.found.answer);
            searches
                .iter()
                .map(|search| search.exact_steps)
                .sum::<u64>()
        })
        .sum()
}

pub fn diagnose<K: Twin>(
    scene: &Scene,
    (ray, primitive): &(Ray, u32),
    settings: &Settings,
) -> Diagnosis {
    let mut x = TestValues::from_bits([UNREACHED; 4]);
    let outcome = Search::<K>::new(ray, settings).test(scene, *primitive, &mut x);
    x.diagnosis(outcome)
}

/// It has values of its own, so that those of a triangle's test can stay in registers.
#[inline(always)]
fn test_analytic(primitive: &Primitive, ray: &Ray, x: &mut TestValues) -> TestOutcome {
    let mut own = *x;
    let outcome = primitive
        .analytic()
        .map_or(Err(Cause::Unnamed), |shape| shape.test(ray, &mut own));
    *x = own;
    outcome
}
