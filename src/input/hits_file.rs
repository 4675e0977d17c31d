//! The answers of another tracer: a CSV file with a row for each ray.

use std::path::Path;

use super::table::{InputColumn, InputTable};
use crate::base::{Error, Result};

const COLUMNS: &[InputColumn] = &[
    InputColumn::required("ray"),
    InputColumn::required("primitive"),
    InputColumn::required("t"),
];
const RAY: usize = 0;
const PRIMITIVE: usize = 1;
const T: usize = 2;

/// A hit as its file has it. The primitive exists, and `t` is finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FileHit {
    pub primitive: u32,
    pub t: f64,
}

struct HitLine {
    ray: u64,
    line: u64,
    hit: Option<FileHit>,
}

/// The hit or miss of each ray, in the order of the rays.
pub fn read_hits(
    path: &Path,
    ray_count: u64,
    primitive_count: u64,
) -> Result<Vec<Option<FileHit>>> {
    let mut table = InputTable::open(path, COLUMNS)?;
    // Memory follows the file's length, whatever `ray_count` is. One row too many is a duplicate.
    let mut rows = Vec::new();
    while rows.len() as u64 <= ray_count && table.advance()? {
        let ray = index(&mut table, RAY, ray_count, "")?;
        rows.push(HitLine {
            ray,
            line: table.line_number(),
            hit: hit(&mut table, primitive_count)?,
        });
    }
    rows.sort_unstable_by_key(|row| (row.ray, row.line));
    if let Some([first, again]) = rows.array_windows().find(|[one, next]| one.ray == next.ray) {
        let line = again.line;
        let ray = again.ray;
        let earlier = first.line;
        let cause = format!("line {line}: ray {ray} already has a row, on line {earlier}");
        return Err(Error::in_file(path, cause));
    }
    let missing = ray_count - rows.len() as u64;
    if missing > 0 {
        let first = rows
            .iter()
            .zip(0..)
            .take_while(|(row, ray)| row.ray == *ray)
            .count();
        let cause = format!(
            "no row for {missing} of the {ray_count} rays, the first being ray {first}; \
             a miss needs a row too, with primitive and t empty"
        );
        return Err(Error::in_file(path, cause));
    }
    Ok(rows.into_iter().map(|row| row.hit).collect())
}

fn hit(table: &mut InputTable, primitive_count: u64) -> Result<Option<FileHit>> {
    match table.number(PRIMITIVE)? {
        Some(-1.0) => Ok(None),
        Some(_) => {
            let primitive = index(table, PRIMITIVE, primitive_count, "; a miss is empty or -1")?;
            Ok(Some(FileHit {
                primitive: primitive as u32,
                t: table.finite_number(T)?,
            }))
        }
        None if table.number(T)?.is_some_and(f64::is_finite) => {
            Err(table.blame_cell(T, "has no primitive; a miss leaves both empty"))
        }
        None => Ok(None),
    }
}

/// A whole number under `count`. Data frames write those as `7.0` in a column with gaps.
fn index(table: &mut InputTable, column: usize, count: u64, hint: &str) -> Result<u64> {
    let value = table.finite_number(column)?;
    if value.fract() != 0.0 {
        return Err(table.blame_cell(column, "is not a whole number"));
    }
    if !(0.0..count as f64).contains(&value) {
        let cause = format!("is out of range: there are {count}, from 0{hint}");
        return Err(table.blame_cell(column, cause));
    }
    Ok(value as u64)
}
