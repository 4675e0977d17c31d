//! NumPy's arrays, as arguments and as results.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::Pod;
use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::base::error::invalid;
use crate::base::source::{InputFile, Shared};
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::input::arrays::NumberKind;
use crate::input::hit_columns::{HitColumns, NumberColumn};
use crate::input::ray_file::{check_ray_order, check_ray_shape};
use crate::rays::{HeldRays, RaySource};
use crate::system::files::hex;
use crate::system::memory;

/// What rows call rays that were given as an array.
const HELD_RAYS: &str = "given";

/// A contiguous array of f64.
pub type WideArray<'py> = PyReadonlyArrayDyn<'py, f64>;

pub fn in_argument(name: &str, row: usize, cause: impl std::fmt::Display) -> Error {
    invalid!("{name}: row {row}: {cause}")
}

/// The rows of the argument with this `name`. There is at least one, and every number is finite in f32.
pub fn finite_rows<'a, const WIDTH: usize>(
    name: &str,
    array: &'a WideArray,
) -> Result<&'a [[f64; WIDTH]]> {
    if !matches!(array.shape(), &[rows, width] if rows > 0 && width == WIDTH) {
        let shape = array.shape();
        return Err(invalid!(
            "{name}: its shape is {shape:?}, but it needs at least one row, and {WIDTH} numbers in each"
        ));
    }
    let values = array.as_slice().map_err(Error::input)?;
    match values.iter().position(|&value| !(value as f32).is_finite()) {
        Some(at) => Err(in_argument(
            name,
            at / WIDTH,
            format!("{:?} is not a finite f32", values[at]),
        )),
        None => Ok(values.as_chunks().0),
    }
}

pub fn new_table<'py, T: Element, const WIDTH: usize>(
    py: Python<'py>,
    rows: Vec<[T; WIDTH]>,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let shape = [rows.len(), WIDTH];
    PyArray1::from_vec(py, rows.into_flattened()).reshape(shape)
}

/// What a manifest records of some arrays.
pub fn hashed(label: &str, arrays: &[&[u8]]) -> Vec<InputFile> {
    let add = |hash: Sha256, bytes: &&[u8]| {
        hash.chain_update((bytes.len() as u64).to_le_bytes())
            .chain_update(bytes)
    };
    vec![InputFile {
        path: label.into(),
        sha256: hex(arrays.iter().fold(Sha256::new(), add)),
    }]
}

/// A ray set's name, a ray file's, or the rays themselves.
#[derive(FromPyObject)]
pub enum RayArgument<'py> {
    Named(String),
    Narrow(PyReadonlyArrayDyn<'py, f32>),
    Wide(WideArray<'py>),
}

/// The same, for a thread without the GIL.
pub enum BorrowedRays<'a> {
    Named(&'a str),
    Narrow(&'a [f32], usize),
    Wide(&'a [f64], usize),
}

impl RayArgument<'_> {
    pub fn borrowed(&self) -> Result<BorrowedRays<'_>> {
        let width = |shape: &[usize]| {
            check_ray_shape(shape)
                .map(|()| shape[1])
                .map_err(|cause| invalid!("rays: {cause}"))
        };
        Ok(match self {
            Self::Named(name) => BorrowedRays::Named(name),
            Self::Narrow(array) => BorrowedRays::Narrow(
                array.as_slice().map_err(Error::input)?,
                width(array.shape())?,
            ),
            Self::Wide(array) => BorrowedRays::Wide(
                array.as_slice().map_err(Error::input)?,
                width(array.shape())?,
            ),
        })
    }
}

impl BorrowedRays<'_> {
    /// Rays are hashed only if they `are_recorded` in a manifest.
    pub fn source(&self, are_recorded: bool) -> Result<RaySource> {
        match *self {
            Self::Named(name) => {
                RaySource::parse(name, "".as_ref()).map_err(|cause| invalid!("rays: {cause}"))
            }
            Self::Narrow(values, width) => held_rays(values, width, are_recorded),
            Self::Wide(values, width) => held_rays(values, width, are_recorded),
        }
    }
}

fn held_rays<T: Pod + Into<f64> + Sync>(
    values: &[T],
    width: usize,
    are_recorded: bool,
) -> Result<RaySource> {
    memory::check(3 * size_of_val(values) as u64)?;
    let rows = || values.par_chunks_exact(width);
    let first = values.chunks_exact(width).map(WideRay::of_unchecked_row);
    check_ray_order(first).map_err(|cause| invalid!("rays: {cause}"))?;
    let rounded: Vec<Ray> = rows()
        .map(|row| WideRay::of_unchecked_row(row).rounded())
        .collect();
    let is_wide = size_of::<T>() == size_of::<f64>();
    // Most rays are plainly sound, which is far quicker to see than what is wrong with one.
    let flaw = |(number, (ray, row)): (usize, (&Ray, &[T]))| {
        let cause = match ray.is_usable() {
            true if ray.t_min < ray.t_max => return None,
            true => WideRay::of_row(row).err()?,
            false => WideRay::of_row(row)
                .err()
                .unwrap_or_else(|| invalid!("f32 cannot hold this ray")),
        };
        Some(in_argument("rays", number, cause))
    };
    rounded
        .par_iter()
        .zip(rows())
        .enumerate()
        .find_map_first(flaw)
        .map_or(Ok(()), Err)?;
    let held = HeldRays {
        rounded,
        unrounded: if is_wide {
            rows().map(WideRay::of_unchecked_row).collect()
        } else {
            Vec::new()
        },
    };
    Ok(RaySource::Held {
        label: HELD_RAYS.into(),
        inputs: if are_recorded {
            hashed(HELD_RAYS, &[&[width as u8], bytemuck::cast_slice(values)])
        } else {
            Vec::new()
        },
        content: Shared(Arc::new(held)),
    })
}

/// A column as f64, with the kind and the size of its own dtype.
#[derive(FromPyObject)]
pub struct ColumnArgument<'py>(WideArray<'py>, char, u64);

/// A tracer's answers. Either every column has a name, or none has.
#[derive(FromPyObject)]
pub struct AnswerArgument<'py>(Vec<(Option<String>, ColumnArgument<'py>)>);

/// The same, for a thread without the GIL.
pub struct GivenColumns<'a>(Vec<(Option<String>, NumberColumn<'a>)>);

impl AnswerArgument<'_> {
    pub fn borrowed(&self) -> Result<GivenColumns<'_>> {
        let mut columns = Vec::new();
        for (name, ColumnArgument(array, kind, bytes)) in &self.0 {
            let kind = match kind {
                'b' => NumberKind::Boolean,
                'f' => NumberKind::Real(*bytes),
                _ => NumberKind::Whole,
            };
            let values = array.as_slice().map_err(Error::input)?.into();
            columns.push((name.clone(), NumberColumn { values, kind }));
        }
        Ok(GivenColumns(columns))
    }
}

impl<'a> GivenColumns<'a> {
    pub fn into_owned(self) -> GivenColumns<'static> {
        let owned = |(name, NumberColumn { values, kind })| {
            (
                name,
                NumberColumn {
                    values: Cow::Owned(values.into_owned()),
                    kind,
                },
            )
        };
        GivenColumns(self.0.into_iter().map(owned).collect())
    }

    pub fn named(self, scene: &Scene, query: Query) -> Result<HitColumns<'a>> {
        let (names, columns): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        let Some(names) = names.into_iter().collect::<Option<Vec<_>>>() else {
            return HitColumns::by_place(columns, scene, query);
        };
        let parts = names
            .iter()
            .zip(columns)
            .map(|(name, column)| Ok((name.parse()?, column)));
        parts.collect::<Result<BTreeMap<_, _>>>().map(HitColumns)
    }
}
