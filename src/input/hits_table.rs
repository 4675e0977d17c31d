//! The answers of another tracer as text: a table with a row for each ray.

use std::path::Path;

use glam::DVec3;

use super::counts_file::{count_rows, given_count};
use super::distances::{distance_or_miss, settle_misses};
use super::hits_file::{Echo, FileHit, HitsFile, Numbering, UNKNOWN, means_miss};
use super::pairing::{RAY_HINT, pair_with_rays};
use super::ray_file::RayNumbers;
use super::table::{InputTable, TableFormat, is_gap, is_missing};
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;

const CLOSEST: TableFormat = TableFormat {
    rows: "hits",
    header: "`ray,primitive,t`",
    columns: &[
        "ray",
        "primitive",
        "t",
        "blocked",
        "ox",
        "oy",
        "oz",
        "dx",
        "dy",
        "dz",
        "u",
        "v",
        "instance",
        "count",
        "nx",
        "ny",
        "nz",
    ],
    synonyms: &[
        ("blocked", &["hit", "is_hit", "occluded", "shadowed"]),
        (
            "count",
            &["crossings", "counts", "n_hits", "num_hits", "hit_count"],
        ),
    ],
    headerless: &[&["ray", "primitive", "t"]],
};
const SHADOW: TableFormat = TableFormat {
    header: "`ray,blocked` or `ray,primitive,t`",
    headerless: &[
        &["ray", "primitive", "t"],
        &["ray", "blocked"],
        &["blocked"],
    ],
    ..CLOSEST
};
const CROSSINGS: TableFormat = TableFormat {
    header: "`ray,count` or `ray,primitive,t`",
    headerless: &[&["ray", "primitive", "t"], &["ray", "count"], &["count"]],
    ..CLOSEST
};
pub(super) const RAY: usize = 0;
pub(super) const PRIMITIVE: usize = 1;
pub(super) const T: usize = 2;
const BLOCKED: usize = 3;
const ORIGIN: usize = 4;
const DIRECTION: usize = 7;
const WEIGHTS: usize = 10;
pub(super) const INSTANCE: usize = 12;
pub(super) const COUNT: usize = 13;
const NORMAL: usize = 14;

/// Parts of the headings under which libraries give the primitive.
const PRIMITIVE_WORDS: [&str; 6] = ["prim", "tri", "face", "poly", "cell", "feature"];

#[derive(Debug)]
pub(super) struct HitLine {
    pub(super) ray: u64,
    pub line: u64,
    pub hit: FileHit,
    /// The origin and the direction, if the file has any column of them.
    pub echoes: Option<Box<[Echo; 2]>>,
}

pub(super) fn read_table(
    path: &Path,
    rays: &RayNumbers,
    scene: &Scene,
    query: Query,
    listener: &Listener,
) -> Result<HitsFile> {
    let mut table = open(path, query, listener)?;
    if scene.sphere_count() == 0 || (NORMAL..NORMAL + 3).any(|column| !table.has(column)) {
        (NORMAL..NORMAL + 3).for_each(|column| table.ignore(column));
    }
    table.show_progress();
    let by_index = table.is_index(RAY);
    let mut rows = match query.reducer().counts && !table.has(COUNT) {
        true => count_rows(&mut table, path, rays, scene)?,
        false => one_row_each(&mut table, rays, scene, query)?,
    };
    pair_with_rays(&mut rows, rays, by_index).map_err(|cause| Error::in_file(path, cause))?;
    table.note_columns();
    if by_index {
        table.note("there is no column `ray`, so the index in the first column numbers the rays.");
    }
    Ok(HitsFile {
        hits: rows.iter().map(|row| row.hit).collect(),
        lines: rows.into_iter().map(|row| (row.line, row.echoes)).collect(),
        names_instances: table.has(INSTANCE),
    })
}

/// One more than the highest number that a row may give its ray.
pub(super) fn ray_limit(rays: &RayNumbers, by_index: bool) -> u64 {
    let after_labels = rays.labels.iter().map(|label| label.saturating_add(1));
    after_labels.fold(rays.count + u64::from(by_index), u64::max)
}

fn one_row_each(
    table: &mut InputTable,
    rays: &RayNumbers,
    scene: &Scene,
    query: Query,
) -> Result<Vec<HitLine>> {
    let meshes = table.has(INSTANCE).then(|| scene.instanced());
    let primitives = Numbering::new(scene, meshes.as_ref());
    let end = ray_limit(rays, table.is_index(RAY));
    // Memory follows the file's length, whatever the rays' count is.
    let mut rows = Vec::new();
    while rows.len() as u64 <= rays.count && table.advance()? {
        let ray = match table.heading(RAY) {
            Some(_) => index(table, RAY, end, RAY_HINT)?,
            None if rows.len() as u64 == rays.count => {
                return Err(table.blame(format!("there are more rows than rays{RAY_HINT}")));
            }
            None => rows.len() as u64,
        };
        rows.push(HitLine {
            ray,
            line: table.line_number(),
            hit: answer(table, primitives, query)?,
            echoes: echoes(table)?,
        });
    }
    if !table.has(PRIMITIVE) && table.has(T) {
        table.note("there is no column `primitive`, so only the distances are judged.");
        if !table.has(BLOCKED) {
            settle_misses(rows.iter_mut().map(|row| &mut row.hit).collect());
        }
    }
    Ok(rows)
}

fn open(path: &Path, query: Query, listener: &Listener) -> Result<InputTable> {
    let format = match query {
        Query::Closest => &CLOSEST,
        Query::Shadow => &SHADOW,
        Query::Crossings => &CROSSINGS,
    };
    let is_shadow = query.reducer().takes_any_hit;
    let mut table = InputTable::open(path, format, listener)?;
    if !query.reducer().counts {
        let is_trace = table
            .headings()
            .iter()
            .any(|heading| heading == "true_count");
        if table.has(COUNT) && (is_trace || !(table.has(T) || table.has(BLOCKED))) {
            return Err(table.blame("the file has counts and no hits; add --query crossings"));
        }
        table.ignore(COUNT);
    }
    match (table.heading(BLOCKED), table.heading(PRIMITIVE)) {
        _ if table.has(COUNT) => {
            [PRIMITIVE, T, BLOCKED]
                .into_iter()
                .for_each(|column| table.ignore(column));
            table.require((table.headings().len() > 1).then_some(RAY))?;
        }
        (Some(_), None) if is_shadow => {
            table.ignore(T);
            // A plain list of Booleans is in the rays' order. Another column might be their numbers.
            table.require((table.headings().len() > 1).then_some(RAY))?;
        }
        (Some(_), None) if !table.has(T) => {
            return Err(table.blame(
                "no column `primitive`; if the file says only which rays are blocked, add --query shadow",
            ));
        }
        (flag, _) => {
            // Beside closest hits, the other names are about a second ray, towards a light.
            if !is_shadow && !matches!(flag, Some("hit" | "is_hit")) {
                table.ignore(BLOCKED);
            }
            table.require([RAY, T])?;
            // A file that seems to say what it hit is not taken for distances alone.
            let is_alike =
                |heading: &String| PRIMITIVE_WORDS.iter().any(|word| heading.contains(word));
            let says_more = table.has(INSTANCE) || table.headings().iter().any(is_alike);
            table.require(says_more.then_some(PRIMITIVE))?;
        }
    }
    // Without `dz`, for example, `dx` and `dy` are something else.
    for vector in [ORIGIN..DIRECTION, DIRECTION..WEIGHTS, WEIGHTS..WEIGHTS + 2] {
        if vector.clone().any(|column| !table.has(column)) {
            vector.for_each(|column| table.ignore(column));
        }
    }
    if !table.has(PRIMITIVE) {
        (WEIGHTS..=INSTANCE).for_each(|column| table.ignore(column));
    }
    Ok(table)
}

/// Where a row has a flag, that says whether it is a hit. The rest of a miss may be left over.
pub(super) fn answer(
    table: &mut InputTable,
    primitives: Numbering,
    query: Query,
) -> Result<FileHit> {
    if table.has(COUNT) {
        return given_count(table);
    }
    let flag = match table.has(BLOCKED) && !table.has(PRIMITIVE) {
        true => Some(table.boolean(BLOCKED)?),
        false => table.boolean(BLOCKED).ok(),
    };
    if flag == Some(false) {
        return Ok(FileHit::Miss);
    }
    if !table.has(PRIMITIVE) && table.has(T) {
        return Ok(match flag {
            None if is_missing(table.cell(T)) => FileHit::Miss,
            None => distance_or_miss(table.number_or_nan(T)?),
            Some(_) => FileHit::Distance(distance(table)?),
        });
    }
    match (flag, hit(table, primitives)?) {
        (Some(_), FileHit::Miss) if query.reducer().takes_any_hit => Ok(FileHit::Blocked),
        (Some(_), FileHit::Miss) => {
            Err(table.blame("the row is marked as a hit, but has no primitive"))
        }
        (_, hit) => Ok(hit),
    }
}

/// A miss may have any `t`, since tracers leave there whatever they began with.
fn hit(table: &mut InputTable, primitives: Numbering) -> Result<FileHit> {
    if table
        .cell(PRIMITIVE)
        .eq_ignore_ascii_case(UNKNOWN.as_bytes())
    {
        return distance(table).map(FileHit::Distance);
    }
    if is_gap(table.cell(PRIMITIVE)) || means_miss(table.number(PRIMITIVE)?) {
        return Ok(FileHit::Miss);
    }
    let hint = "; a miss is empty or -1, and numbers that count from 1 must be lowered by one";
    let face = index(table, PRIMITIVE, primitives.count, hint)? as u32;
    if face < primitives.spheres && !is_missing(table.cell(NORMAL)) {
        let [x, y, z] = [0, 1, 2].map(|axis| table.number_or_nan(NORMAL + axis));
        return Ok(FileHit::on_sphere(face, distance(table)?, [x?, y?, z?]));
    }
    let instance = table.number_or_nan(INSTANCE)?;
    Ok(FileHit::At {
        primitive: primitives
            .in_scene(instance, face)
            .map_err(|cause| table.blame(cause))?,
        t: distance(table)?,
        weights: weights(table)?,
    })
}

fn distance(table: &mut InputTable) -> Result<f64> {
    if table.cell(T).is_empty() {
        return Err(table.blame(
            "t is empty; write `nan` if the tracer gave NaN, or -1 as the primitive of a miss",
        ));
    }
    table.number_or_nan(T)
}

/// Empty cells, or words such as `NA`, give none. `nan` is a value, and a wrong one.
fn weights(table: &mut InputTable) -> Result<Option<[f32; 2]>> {
    let columns = [WEIGHTS, WEIGHTS + 1];
    if columns.iter().all(|&at| is_missing(table.cell(at))) {
        return Ok(None);
    }
    let [u, v] = columns.map(|column| table.number_or_nan(column));
    Ok(Some([u? as f32, v? as f32]))
}

pub(super) fn echoes(table: &mut InputTable) -> Result<Option<Box<[Echo; 2]>>> {
    Ok(match (ORIGIN..WEIGHTS).any(|column| table.has(column)) {
        true => Some([echo(table, ORIGIN)?, echo(table, DIRECTION)?].into()),
        false => None,
    })
}

fn echo(table: &mut InputTable, first: usize) -> Result<Echo> {
    let mut vector = DVec3::NAN;
    let mut rounding = DVec3::ZERO;
    for axis in 0..3 {
        if !is_gap(table.cell(first + axis)) {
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
pub(super) fn index(table: &mut InputTable, column: usize, count: u64, hint: &str) -> Result<u64> {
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
