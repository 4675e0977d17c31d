//! Rays from a CSV file, read as they are needed.

use std::collections::VecDeque;
use std::path::Path;

use glam::DVec3;
use itertools::Itertools;

use super::limit_headings;
use super::ray_file::{NO_LIMIT, RayNumbers, as_limit};
use super::table::{InputTable, TableFormat, is_missing};
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::geometry::ray::WideRay;

const FORMAT: TableFormat = TableFormat {
    rows: "rays",
    header: "`ox,oy,oz,dx,dy,dz`",
    columns: &["ox", "oy", "oz", "dx", "dy", "dz", "t_min", "t_max", "ray"],
    synonyms: &[],
    headerless: &[
        &["ox", "oy", "oz", "dx", "dy", "dz"],
        &["ox", "oy", "oz", "dx", "dy", "dz", "t_min", "t_max"],
    ],
};
const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
const T_MIN: usize = 6;
const T_MAX: usize = 7;
const NUMBER: usize = 8;

/// The rays of a file, in the order of their numbers. An error is the last item.
///
/// Rows are streamed while they are in order. From the first that is not, the rest are held.
pub struct RayTable {
    table: InputTable,
    /// Rays that are read but not yet given out.
    held: VecDeque<WideRay>,
    pub numbers: RayNumbers,
    /// Whether each `ox` so far is its row's number.
    may_be_numbered: bool,
    has_failed: bool,
}

impl RayTable {
    pub fn open(path: &Path, listener: &Listener) -> Result<Self> {
        let table = InputTable::open(path, &FORMAT, listener)?;
        limit_headings::check(table.headings()).map_err(|cause| table.blame(cause))?;
        table.require(ORIGIN..T_MIN)?;
        let mut file = Self {
            table,
            may_be_numbered: true,
            held: VecDeque::new(),
            numbers: RayNumbers::default(),
            has_failed: false,
        };
        file.read_ahead()?;
        if file.held.is_empty() {
            return Err(Error::in_file(path, "holds a header but no rays"));
        }
        file.table.note_columns();
        Ok(file)
    }

    pub fn show_progress(&mut self) {
        self.table.show_progress();
    }

    /// Holds at least the next ray, if there is one.
    fn read_ahead(&mut self) -> Result<()> {
        let Some(ray) = self.read()? else {
            return Ok(());
        };
        let first = self.numbers.count;
        let number = self.number();
        if !self.table.has(NUMBER) || number == Some(first) {
            self.held.push_back(ray);
        } else {
            let mut rest = vec![(number, ray)];
            while let Some(ray) = self.read()? {
                rest.push((self.number(), ray));
            }
            self.put_in_order(first, &mut rest);
            self.held = rest.into_iter().map(|(_, ray)| ray).collect();
        }
        self.numbers.count += self.held.len() as u64;
        Ok(())
    }

    /// `rest` are the rows from `first` on, each with its number if it has one.
    fn put_in_order(&mut self, first: u64, rest: &mut [(Option<u64>, WideRay)]) {
        let given = rest.iter().map(|(number, _)| *number);
        let labels: Option<Vec<u64>> = (0..first).map(Some).chain(given).collect();
        let labels = labels.unwrap_or_default();
        let distinct = labels.iter().copied().sorted_unstable().dedup();
        let count = first + rest.len() as u64;
        // Programs that read a ray file know nothing of an index, and go by the order of the rows.
        let is_index = self.table.is_index(NUMBER);
        if !is_index && distinct.clone().eq(0..count) {
            rest.sort_unstable_by_key(|(number, _)| *number);
            return self.table.note(
                "the rows are out of order, so each ray takes its number from the column `ray`. \
                 Hits must use those numbers too, and not the order of the rows.",
            );
        }
        if distinct.count() as u64 == count {
            self.numbers.labels = labels;
        }
        let column = if is_index {
            "the index"
        } else {
            "the column `ray`"
        };
        self.table.note(format!(
            "{column} does not count from 0 to {}, so the rays are numbered anew from 0, in the \
             order of the rows.",
            count - 1
        ));
    }

    fn number(&mut self) -> Option<u64> {
        let value = self.table.number_or_nan(NUMBER).ok()?;
        (value >= 0.0 && value.fract() == 0.0).then_some(value as u64)
    }

    fn read(&mut self) -> Result<Option<WideRay>> {
        if !self.table.advance()? {
            return Ok(None);
        }
        let origin = self.vector(ORIGIN)?;
        let direction = self.vector(DIRECTION)?;
        let t_min = self.limit(T_MIN, 0.0)?;
        let t_max = self.limit(T_MAX, NO_LIMIT)?;
        let ray = WideRay {
            origin,
            direction,
            t_min,
            t_max,
        };
        ray.check_direction()
            .map_err(|cause| self.table.blame(cause))?;
        if !self.table.has_header() && ray.looks_interleaved() {
            return Err(self.table.blame(
                "t_min may be the fourth number or the seventh; add a header that names the \
                 columns, such as ox,oy,oz,t_min,dx,dy,dz,t_max",
            ));
        }
        self.may_be_numbered &= origin.x == self.numbers.count as f64;
        let is_unnamed_eight = !self.table.has_header() && self.table.has(T_MAX);
        if is_unnamed_eight && self.may_be_numbered && self.numbers.count == 2 {
            return Err(self.table.blame(
                "the first column may be ox or the ray's number; add a header that names the columns",
            ));
        }
        ray.check_interval()
            .map_err(|cause| self.table.blame(cause))?;
        Ok(Some(ray))
    }

    fn vector(&mut self, first: usize) -> Result<DVec3> {
        let mut component = |axis| self.table.finite_number(first + axis);
        Ok(DVec3::new(component(0)?, component(1)?, component(2)?))
    }

    fn limit(&mut self, column: usize, default: f64) -> Result<f64> {
        // R writes `NA` for an empty cell. NaN, though, comes from a calculation that went wrong.
        if is_missing(self.table.cell(column)) {
            return Ok(default);
        }
        match self.table.number(column)? {
            value if value.is_nan() => Err(self.table.blame_cell(column, "is not a number")),
            value => Ok(as_limit(value)),
        }
    }
}

impl Iterator for RayTable {
    type Item = Result<WideRay>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.held.is_empty()
            && !self.has_failed
            && let Err(error) = self.read_ahead()
        {
            self.has_failed = true;
            return Some(Err(error));
        }
        self.held.pop_front().map(Ok)
    }
}
