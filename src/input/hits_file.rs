//! The answers of another tracer: a table with a row for each ray.

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec3, Vec3};

use super::ray_file::RayNumbers;
use super::table::{InputColumn, InputTable, TableFormat};
use super::text::Parsed;
use crate::base::words::Query;
use crate::base::{Error, Result};

const CLOSEST: TableFormat = TableFormat {
    rows: "hits",
    header: "ray,primitive,t",
    columns: &[
        InputColumn::row_number("ray"),
        InputColumn::named("primitive"),
        InputColumn::named("t"),
        InputColumn::also_called("blocked", &["hit", "is_hit", "occluded", "shadowed"]),
        InputColumn::named("ox"),
        InputColumn::named("oy"),
        InputColumn::named("oz"),
        InputColumn::named("dx"),
        InputColumn::named("dy"),
        InputColumn::named("dz"),
    ],
    headerless: &[&["ray", "primitive", "t"]],
};
const SHADOW: TableFormat = TableFormat {
    header: "ray,blocked or ray,primitive,t",
    headerless: &[
        &["ray", "primitive", "t"],
        &["ray", "blocked"],
        &["blocked"],
    ],
    ..CLOSEST
};
const RAY: usize = 0;
const PRIMITIVE: usize = 1;
const T: usize = 2;
const BLOCKED: usize = 3;
const ORIGIN: usize = 4;
const DIRECTION: usize = 7;

const RAY_HINT: &str = "; give the --rays, or the --ray-count, that these hits answer";
/// −1, also as a u32 or a u64, and that u32 after rounding to f32 or to the six digits of `%g`.
const MISSES: [f64; 5] = [
    -1.0,
    u32::MAX as f64,
    u64::MAX as f64,
    4294967296.0,
    4.29497e9,
];
/// Of a vector's largest component. `%g` keeps six digits, and drops the zeros that would show it.
const ECHO_TOLERANCE: f32 = 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileHit {
    Miss,
    /// The primitive exists, and `t` is finite.
    At {
        primitive: u32,
        t: f64,
    },
    /// A shadow ray's hit, of which no more is known.
    Blocked,
}

/// A ray's origin or direction, as a row of hits repeats it. A component that it lacks is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Echo {
    pub vector: Vec3,
    rounding: Vec3,
}

impl Echo {
    pub fn contradicts(&self, actual: Vec3) -> bool {
        let tolerance = self.rounding + ECHO_TOLERANCE * actual.abs().max_element();
        (self.vector - actual).abs().cmpgt(tolerance).any()
    }
}

#[derive(Debug)]
pub struct HitLine {
    ray: u64,
    pub line: u64,
    pub hit: FileHit,
    /// The origin and the direction, if the file has any column of them.
    pub echoes: Option<Box<[Echo; 2]>>,
}

#[derive(Debug)]
pub struct HitsFile {
    /// One for each ray, in the order of the rays.
    pub rows: Vec<HitLine>,
    /// The file says only whether each ray is blocked.
    pub is_boolean: bool,
}

impl HitsFile {
    pub fn read(path: &Path, rays: &RayNumbers, primitives: u64, query: Query) -> Result<Self> {
        let (mut table, is_boolean) = open(path, query)?;
        let has_echoes = (ORIGIN..DIRECTION + 3).any(|column| table.heading(column).is_some());
        let end = rays
            .labels
            .iter()
            .fold(rays.count, |end, label| end.max(label.saturating_add(1)));
        // Memory follows the file's length, whatever the rays' count is.
        let mut rows = Vec::new();
        while rows.len() as u64 <= rays.count && table.advance()? {
            let ray = match table.heading(RAY) {
                Some(_) => index(&mut table, RAY, end, RAY_HINT)?,
                None if rows.len() as u64 == rays.count => {
                    return Err(table.blame(format!("there are more rows than rays{RAY_HINT}")));
                }
                None => rows.len() as u64,
            };
            let hit = match is_boolean {
                true if table.boolean(BLOCKED)? => FileHit::Blocked,
                true => FileHit::Miss,
                false => hit(&mut table, primitives)?,
            };
            let echoes = match has_echoes {
                true => Some([echo(&mut table, ORIGIN)?, echo(&mut table, DIRECTION)?].into()),
                false => None,
            };
            let line = table.line_number();
            rows.push(HitLine {
                ray,
                line,
                hit,
                echoes,
            });
        }
        pair_with_rays(&mut rows, rays).map_err(|cause| Error::in_file(path, cause))?;
        table.note_columns();
        Ok(Self { rows, is_boolean })
    }
}

/// The table, and whether it is read for a Boolean in place of a primitive and a distance.
fn open(path: &Path, query: Query) -> Result<(InputTable, bool)> {
    let is_shadow = query == Query::Shadow;
    let mut table = InputTable::open(path, if is_shadow { &SHADOW } else { &CLOSEST })?;
    let is_boolean = match (table.heading(BLOCKED), table.heading(PRIMITIVE)) {
        (Some(_), None) if !is_shadow => {
            return Err(table.blame(
                "no column `primitive`; if the file says only which rays are blocked, add --query shadow",
            ));
        }
        (Some(_), None) | (Some("blocked"), _) => is_shadow,
        _ => false,
    };
    if is_boolean {
        table.ignore(PRIMITIVE);
        table.ignore(T);
        // A plain list of Booleans is in the rays' order. Any other column might be their numbers.
        table.require((table.width() > 1).then_some(RAY))?;
    } else {
        table.ignore(BLOCKED);
        table.require([RAY, PRIMITIVE, T])?;
    }
    Ok((table, is_boolean))
}

/// Sorts the rows into the rays' order, if each ray has exactly one.
fn pair_with_rays(rows: &mut [HitLine], rays: &RayNumbers) -> Parsed<()> {
    rows.sort_unstable_by_key(|row| (row.ray, row.line));
    if let Some([first, again]) = rows.array_windows().find(|[one, next]| one.ray == next.ray) {
        return Err(format!(
            "line {}: ray {} already has a row, on line {}",
            again.line, again.ray, first.line
        ));
    }
    // Hits may keep the numbers of a ray file that was cut from a longer one.
    let is_labelled = rows.last().is_some_and(|last| last.ray >= rays.count);
    if is_labelled {
        let places: HashMap<u64, u64> = rays.labels.iter().copied().zip(0..).collect();
        for row in rows.iter_mut() {
            row.ray = *places
                .get(&row.ray)
                .ok_or_else(|| format!("line {}: the ray file has no ray {}", row.line, row.ray))?;
        }
        rows.sort_unstable_by_key(|row| row.ray);
    }
    let missing = rays.count - rows.len() as u64;
    if missing > 0 {
        let present = rows
            .iter()
            .zip(0..)
            .take_while(|(row, ray)| row.ray == *ray)
            .count();
        let first = if is_labelled {
            rays.labels[present]
        } else {
            present as u64
        };
        return Err(format!(
            "no row for {missing} of the {} rays, the first being ray {first}. A miss needs a \
             row too{RAY_HINT}",
            rays.count
        ));
    }
    Ok(())
}

/// A miss may have any `t`, since tracers leave there whatever they began with.
fn hit(table: &mut InputTable, primitives: u64) -> Result<FileHit> {
    if table.is_gap(PRIMITIVE)
        || table
            .number(PRIMITIVE)?
            .is_some_and(|n| MISSES.contains(&n))
    {
        return Ok(FileHit::Miss);
    }
    Ok(FileHit::At {
        primitive: index(table, PRIMITIVE, primitives, "; a miss is empty or -1")? as u32,
        t: table.finite_number(T)?,
    })
}

fn echo(table: &mut InputTable, first: usize) -> Result<Echo> {
    let mut vector = DVec3::NAN;
    let mut rounding = DVec3::ZERO;
    for axis in 0..3 {
        if !table.is_gap(first + axis) {
            vector[axis] = table.finite_number(first + axis)?;
            rounding[axis] = table.rounding(first + axis);
        }
    }
    Ok(Echo {
        vector: vector.as_vec3(),
        rounding: rounding.as_vec3(),
    })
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
