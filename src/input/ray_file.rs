//! Rays from a file of either format, read as they are needed, and the rules that every given ray obeys.

use std::path::{Path, PathBuf};

use glam::DVec3;

use super::arrays::{ArrayFile, is_array_file};
use super::ray_table::RayTable;
use super::written::RAY_COLUMNS;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::geometry::ray::WideRay;

pub(super) const NO_LIMIT: f64 = f32::MAX as f64;

/// So many rays show the order of their numbers.
const TELLING_RAYS: usize = 256;

/// How many rays a file has, and what it calls them.
#[derive(Debug, Clone, Default)]
pub struct RayNumbers {
    pub count: u64,
    /// What the file calls each ray, if those numbers are distinct and are not the rays' own. They
    /// come from a column `ray` that does not count from 0, or from a data frame's index.
    pub labels: Vec<u64>,
}

impl RayNumbers {
    pub fn from_zero(count: u64) -> Self {
        Self {
            count,
            labels: Vec::new(),
        }
    }
}

/// The rays of a file, in the order of their numbers.
pub enum RayFile {
    Table(Box<RayTable>),
    Array {
        array: ArrayFile,
        path: PathBuf,
        next: usize,
    },
}

impl RayFile {
    /// Reads the whole file, and so finds any fault in it.
    pub fn numbers(path: &Path, listener: &Listener) -> Result<RayNumbers> {
        let mut file = Self::open(path, listener)?.with_progress();
        file.try_for_each(|ray| ray.map(drop))?;
        Ok(match file {
            Self::Table(table) => table.numbers,
            Self::Array { next, .. } => RayNumbers::from_zero(next as u64),
        })
    }

    pub fn open(path: &Path, listener: &Listener) -> Result<Self> {
        if !is_array_file(path) {
            return Ok(Self::Table(RayTable::open(path, listener)?.into()));
        }
        let blame = |cause| Error::in_file(path, cause);
        let open = || {
            let array = ArrayFile::open(path)?;
            check_ray_shape(&array.shape)?;
            Ok(Self::Array {
                array,
                path: path.into(),
                next: 0,
            })
        };
        check_ray_order(open().map_err(blame)?.map_while(Result::ok))
            .and_then(|()| open())
            .map_err(blame)
    }

    pub fn with_progress(mut self) -> Self {
        if let Self::Table(table) = &mut self {
            table.show_progress();
        }
        self
    }
}

impl Iterator for RayFile {
    type Item = Result<WideRay>;

    fn next(&mut self) -> Option<Self::Item> {
        let (array, path, next) = match self {
            Self::Table(table) => return table.next(),
            Self::Array { array, path, next } => (array, path, next),
        };
        let number = Some(*next).filter(|&number| number < array.shape[0])?;
        *next += 1;
        let row = &mut [0.0; 8][..array.shape[1]];
        let ray = array.read(row).and_then(|()| WideRay::of_row(row));
        Some(ray.map_err(|cause| Error::in_file(path, format!("row {number}: {cause}"))))
    }
}

pub fn check_ray_shape(shape: &[usize]) -> Result<()> {
    match shape {
        [rows, 6 | 8] if *rows > 0 => Ok(()),
        _ => Err(invalid!(
            "its shape is {shape:?}, but it needs at least one row, and each row needs the 8 numbers \
             {RAY_COLUMNS} or the first 6 of them"
        )),
    }
}

/// Refuses the order of Embree and Vulkan, which has t_min fourth. An array has no header that could
/// clear up a doubt, so all of its first rays must fit that order.
pub fn check_ray_order(rays: impl Iterator<Item = WideRay>) -> Result<()> {
    let first = Vec::from_iter(rays.take(TELLING_RAYS));
    let fits = |ray: &WideRay| ray.direction.x >= 0.0 && is_unit(ray.shifted_direction());
    match first.iter().all(fits)
        && first
            .iter()
            .any(|ray| ray.looks_interleaved() && !is_unit(ray.direction))
    {
        true => Err(invalid!(
            "t_min seems to be the fourth number of each row, but the order must be {RAY_COLUMNS}"
        )),
        false => Ok(()),
    }
}

fn is_unit(vector: DVec3) -> bool {
    (vector.length() - 1.0).abs() < 1e-4
}

impl WideRay {
    /// From a row of an array that has passed [`check_ray_shape`].
    pub fn of_row(row: &[impl Copy + Into<f64>]) -> Result<Self> {
        let is_flawed = |&(column, number): &(usize, f64)| {
            number.is_nan() || (column < 6 && number.is_infinite())
        };
        if let Some((column, number)) = row
            .iter()
            .map(|&number| number.into())
            .enumerate()
            .find(is_flawed)
        {
            let name = RAY_COLUMNS.split(',').nth(column).unwrap_or_default();
            return Err(invalid!("{name} is {number}"));
        }
        let ray = Self::of_unchecked_row(row);
        ray.check_direction()?;
        ray.check_interval().map(|()| ray)
    }

    #[inline]
    pub fn of_unchecked_row(row: &[impl Copy + Into<f64>]) -> Self {
        let vector = |first: usize| {
            DVec3::new(
                row[first].into(),
                row[first + 1].into(),
                row[first + 2].into(),
            )
        };
        let limit = |column: usize, default| {
            row.get(column)
                .map_or(default, |&value| as_limit(value.into()))
        };
        Self {
            origin: vector(0),
            direction: vector(3),
            t_min: limit(6, 0.0),
            t_max: limit(7, NO_LIMIT),
        }
    }

    /// Its direction, if its eight numbers are an origin, t_min, a direction and t_max.
    fn shifted_direction(&self) -> DVec3 {
        DVec3::new(self.direction.y, self.direction.z, self.t_min)
    }

    /// Whether they make more sense that way.
    pub(super) fn looks_interleaved(&self) -> bool {
        let is_only_shifted_unit = is_unit(self.shifted_direction()) && !is_unit(self.direction);
        self.direction.x >= 0.0
            && (self.t_min < 0.0 || (self.t_min > self.direction.x && is_only_shifted_unit))
    }

    pub(super) fn check_direction(&self) -> Result<()> {
        match self.direction == DVec3::ZERO {
            true => Err(invalid!("the direction is zero")),
            false => Ok(()),
        }
    }

    pub(super) fn check_interval(&self) -> Result<()> {
        let Self { t_min, t_max, .. } = self;
        match t_min > t_max {
            true => Err(invalid!("t_min {t_min:?} is above t_max {t_max:?}")),
            false => Ok(()),
        }
    }
}

/// However the largest f32 was printed, it means no limit.
#[inline]
pub(super) fn as_limit(value: f64) -> f64 {
    match value.abs() as f32 >= f32::MAX {
        true => NO_LIMIT.copysign(value),
        false => value,
    }
}
