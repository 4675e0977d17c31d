//! Rays from a CSV file, read as they are needed.

use std::path::Path;

use glam::DVec3;

use super::table::{InputColumn, InputTable};
use crate::base::{Error, Result};

const COLUMNS: &[InputColumn] = &[
    InputColumn::required("ox"),
    InputColumn::required("oy"),
    InputColumn::required("oz"),
    InputColumn::required("dx"),
    InputColumn::required("dy"),
    InputColumn::required("dz"),
    InputColumn::optional(
        "t_min",
        &["mint", "tnear", "near", "tstart", "t0", "mindistance"],
    ),
    InputColumn::optional(
        "t_max",
        &["maxt", "tfar", "far", "tend", "t1", "maxdistance"],
    ),
];
const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
const T_MIN: usize = 6;
const T_MAX: usize = 7;

const NO_LIMIT: f64 = f32::MAX as f64;

/// A ray as its file has it. All is finite, the direction is not zero, and `t_min <= t_max`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FileRay {
    pub origin: DVec3,
    pub direction: DVec3,
    pub t_min: f64,
    pub t_max: f64,
}

/// The rays of a file, in order. An error is the last item.
pub struct RayFile {
    table: InputTable,
    /// Read by `open`, to refuse a file without rays.
    first: Option<FileRay>,
    has_failed: bool,
}

impl RayFile {
    /// Reads the whole file, and so finds any fault in it.
    pub fn count_rays(path: &Path) -> Result<u64> {
        Self::open(path)?.try_fold(0, |count, ray| ray.map(|_| count + 1))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let mut file = Self {
            table: InputTable::open(path, COLUMNS)?,
            first: None,
            has_failed: false,
        };
        let first = file
            .read()?
            .ok_or_else(|| Error::in_file(path, "holds a header but no rays"))?;
        Ok(Self {
            first: Some(first),
            ..file
        })
    }

    fn read(&mut self) -> Result<Option<FileRay>> {
        if !self.table.advance()? {
            return Ok(None);
        }
        let origin = self.vector(ORIGIN)?;
        let direction = self.vector(DIRECTION)?;
        if direction == DVec3::ZERO {
            return Err(self.table.blame("the direction is zero"));
        }
        let t_min = self.limit(T_MIN, 0.0)?;
        let t_max = self.limit(T_MAX, NO_LIMIT)?;
        if t_min > t_max {
            return Err(self
                .table
                .blame(format!("t_min {t_min:?} is above t_max {t_max:?}")));
        }
        Ok(Some(FileRay {
            origin,
            direction,
            t_min,
            t_max,
        }))
    }

    fn vector(&mut self, first: usize) -> Result<DVec3> {
        let mut component = |axis| self.table.finite_number(first + axis);
        Ok(DVec3::new(component(0)?, component(1)?, component(2)?))
    }

    fn limit(&mut self, column: usize, default: f64) -> Result<f64> {
        match self.table.number(column)?.unwrap_or(default) {
            value if value.is_nan() => Err(self.table.blame_cell(column, "is not a number")),
            // However the largest f32 was printed, it means no limit.
            value if value.abs() as f32 >= f32::MAX => Ok(NO_LIMIT.copysign(value)),
            value => Ok(value),
        }
    }
}

impl Iterator for RayFile {
    type Item = Result<FileRay>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let item = self
            .first
            .take()
            .map(Ok)
            .or_else(|| self.read().transpose());
        self.has_failed = matches!(item, Some(Err(_)));
        item
    }
}
