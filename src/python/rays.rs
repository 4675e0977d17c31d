//! `rays`, `truth` and `trace`, which give a row for each ray.

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use super::arrays::{RayArgument, new_table};
use super::call::run;
use super::keywords::Keywords;
use super::scene::HeldScene;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::{self, LONGEST_WAIT};
use crate::cli::flags::{AxisFlags, AxisUser, EveryAxis};
use crate::cli::judge::JudgeFlags;
use crate::cli::trace::RaysFlags;
use crate::cli::unused::ignored_kernel;
use crate::commands::trace::CHUNK_RAYS;
use crate::geometry::ray::{Hit, Ray};
use crate::judge::truth::TrueHit;
use crate::plan::axes::{Axis, Configuration};
use crate::plan::axis::Level;
use crate::system::memory;
use crate::system::progress::Progress;
use crate::tracer::interface::{prepare_checked, trace_all};
use crate::workload::scene_cache::SceneCache;
use crate::workload::stream::ray_numbers;

/// The primitive, t, u and v of a miss.
const MISS: [f64; 4] = [-1.0, f64::INFINITY, f64::NAN, f64::NAN];

/// The scene is an argument, and so are the rays. A scale would move the rays that were made for it.
pub fn is_keyword<C: AxisUser>(axis: Axis) -> bool {
    axis.description().level > Level::Scene && axis != Axis::Rays && C::never_uses(axis).is_none()
}

/// A list that gets a row for each ray, and reports its progress.
struct Filling<T> {
    rows: Vec<T>,
    count: u64,
    progress: Progress,
}

impl<T: Send> Filling<T> {
    fn new(values: &Configuration, scenes: &SceneCache) -> Result<Self> {
        let count = ray_numbers(&values.workload().rays, &scenes.listener)?.count;
        memory::check(2 * count * size_of::<T>() as u64)?;
        Ok(Self {
            rows: Vec::with_capacity(count as usize),
            count,
            progress: Progress::new(&scenes.listener),
        })
    }

    fn add(&mut self, rows: impl ParallelIterator<Item = T>) {
        self.rows.par_extend(rows);
        self.progress
            .count(self.rows.len() as u64, self.count, "ray");
    }
}

/// A count of crossings for each ray, or else a row like [`MISS`].
#[derive(IntoPyObject)]
pub enum AnswerArray<'py> {
    Counts(Bound<'py, PyArray1<i64>>),
    Hits(Bound<'py, PyArray2<f64>>),
}

impl<'py> AnswerArray<'py> {
    /// A count stands in the place of the primitive.
    fn new(py: Python<'py>, (rows, values): (Vec<[f64; 4]>, Configuration)) -> PyResult<Self> {
        Ok(match values.query.reducer().counts {
            true => Self::Counts(PyArray1::from_iter(
                py,
                rows.iter().map(|row| row[0] as i64),
            )),
            false => Self::Hits(new_table(py, rows)?),
        })
    }
}

#[pyfunction]
pub fn rays<'py>(
    py: Python<'py>,
    scene: &HeldScene,
    rays: RayArgument,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let flags: AxisFlags<RaysFlags> = keywords.parse(is_keyword::<RaysFlags>, &[], &[])?;
    let rays = rays.borrowed()?;
    let rows = run(py, |caller| {
        let (values, mut scenes) =
            scene.with_rays(&rays, (flags, "rays"), &caller.listener, ignored_kernel)?;
        let mut all = Filling::new(&values, &scenes)?;
        let mut stream = scenes.rays(&values.workload())?;
        while let Some(batch) = stream.next_chunk(CHUNK_RAYS)? {
            all.add(batch.rays.par_iter().map(Ray::in_file_order));
        }
        Ok(all.rows)
    })?;
    new_table(py, rows)
}

#[pyfunction]
pub fn truth<'py>(
    py: Python<'py>,
    scene: &HeldScene,
    rays: RayArgument,
    keywords: Keywords,
) -> PyResult<AnswerArray<'py>> {
    let flags: AxisFlags<JudgeFlags> = keywords.parse(is_keyword::<JudgeFlags>, &[], &[])?;
    let rays = rays.borrowed()?;
    let answers = run(py, |caller| {
        let (values, mut scenes) =
            scene.with_rays(&rays, (flags, "truth"), &caller.listener, ignored_kernel)?;
        let mut all = Filling::new(&values, &scenes)?;
        let mut chunks = scenes.chunks(&values.workload(), CHUNK_RAYS)?;
        while let Some(chunk) = chunks.next_chunk()? {
            let of_hit = |TrueHit { primitive, at }| {
                let [u, v] = at
                    .triangle
                    .map_or([f64::NAN; 2], |values| [values.u, values.v]);
                [primitive.into(), at.t, u, v]
            };
            let row = |index: usize| match chunk.true_counts.get(index) {
                Some(&count) => [count.into(); 4],
                None => chunk.exact_hit(index).map_or(MISS, of_hit),
            };
            all.add((0..chunk.rays.len()).into_par_iter().map(row));
        }
        Ok((all.rows, values))
    })?;
    AnswerArray::new(py, answers)
}

#[pyfunction]
pub fn trace<'py>(
    py: Python<'py>,
    scene: &HeldScene,
    rays: RayArgument,
    keywords: Keywords,
) -> PyResult<AnswerArray<'py>> {
    let flags: AxisFlags = keywords.parse(is_keyword::<EveryAxis>, &[], &[])?;
    let rays = rays.borrowed()?;
    let answers = run(py, |caller| {
        let (values, mut scenes) =
            scene.with_rays(&rays, (flags, "trace"), &caller.listener, |_, _| None)?;
        if values.tracer.is_users() {
            return Err(invalid!(
                "`trace` runs only the built-in tracers; `grade` and `sweep` take a program"
            ));
        }
        let geometry = scene.truth.scene();
        let mut open = values.open_tracer(LONGEST_WAIT, &caller.listener)?;
        prepare_checked(open.tracer(), geometry)?;
        let portion = open
            .portion(geometry.primitive_count().into())
            .min(limits::CHUNK_RAYS);
        let counts = values.query.reducer().counts;
        let row = |hit: &Hit| match (hit.count().filter(|_| counts), hit.primitive()) {
            (Some(count), _) => [count.into(); 4],
            (None, None) => MISS,
            (None, Some(primitive)) => {
                let weights = hit
                    .weights()
                    .filter(|_| primitive >= geometry.first_triangle());
                let [u, v] = weights.unwrap_or([f32::NAN; 2]);
                [primitive.into(), hit.t.into(), u.into(), v.into()]
            }
        };
        let mut all = Filling::new(&values, &scenes)?;
        let mut stream = scenes.rays(&values.workload())?;
        while let Some(batch) = stream.next_chunk(portion)? {
            let mut hits = vec![Hit::MISS; batch.rays.len()];
            trace_all(open.tracer(), &batch.rays, &values.settings(), &mut hits)?;
            all.add(hits.par_iter().map(row));
        }
        Ok((all.rows, values))
    })?;
    AnswerArray::new(py, answers)
}
