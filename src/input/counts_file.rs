//! The answers to a query for crossings: a count for each ray, or a row for each crossing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

use super::hits_file::{FileHit, Numbering};
use super::hits_table::{COUNT, HitLine, INSTANCE, RAY, answer, echoes, index, ray_limit};
use super::pairing::RAY_HINT;
use super::ray_file::RayNumbers;
use super::table::InputTable;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::MOST_CROSSINGS;
use crate::geometry::scene::Scene;

/// This row's cell in the column `count`.
pub fn given_count(table: &mut InputTable) -> Result<FileHit> {
    let count = index(table, COUNT, u64::from(MOST_CROSSINGS) + 1, "")? as u32;
    Ok(FileHit::Count {
        count,
        repeats: false,
    })
}

/// Adds up the rows of each ray. A ray that has none crosses nothing.
pub fn count_rows(
    table: &mut InputTable,
    path: &Path,
    rays: &RayNumbers,
    scene: &Scene,
) -> Result<Vec<HitLine>> {
    if table.is_index(RAY) {
        return Err(
            table.blame("no column `ray`, which a list of crossings needs; or give `ray,count`")
        );
    }
    let meshes = table.has(INSTANCE).then(|| scene.instanced());
    let primitives = Numbering::new(scene, meshes.as_ref());
    let end = ray_limit(rays, false);
    let mut listed: BTreeMap<u64, (HitLine, Vec<FileHit>)> = BTreeMap::new();
    while table.advance()? {
        let ray = index(table, RAY, end, RAY_HINT)?;
        let hit = answer(table, primitives, Query::Crossings)?;
        let first = HitLine {
            ray,
            line: table.line_number(),
            hit: FileHit::Miss,
            echoes: echoes(table)?,
        };
        let is_hit = !matches!(hit, FileHit::Miss | FileHit::Distance(-1.0));
        listed
            .entry(ray)
            .or_insert((first, Vec::new()))
            .1
            .extend(is_hit.then_some(hit));
    }
    table.note("the rows of each ray are counted. Their primitives and distances are not judged.");

    let labels = BTreeSet::from_iter(rays.labels.iter().copied());
    let is_labelled = listed.keys().any(|&ray| ray >= rays.count);
    let is_whole = listed.len() as u64 == rays.count;
    if !is_labelled
        && !is_whole
        && !labels.is_empty()
        && listed.keys().all(|ray| labels.contains(ray))
    {
        let cause = "its rays may be numbered from 0, or as in the ray file; give every ray a row, with -1 as the primitive of a miss";
        return Err(Error::in_file(path, cause));
    }
    let numbers: Box<dyn Iterator<Item = u64>> = match is_labelled {
        true => Box::new(labels.into_iter()),
        false => Box::new(0..rays.count),
    };
    for ray in numbers {
        let nothing = HitLine {
            ray,
            line: 0,
            hit: FileHit::Miss,
            echoes: None,
        };
        listed.entry(ray).or_insert((nothing, Vec::new()));
    }
    let counted = |(row, hits): (HitLine, Vec<FileHit>)| HitLine {
        hit: FileHit::Count {
            count: hits.len() as u32,
            repeats: repeats_a_place(&hits, scene),
        },
        ..row
    };
    Ok(listed.into_values().map(counted).collect())
}

/// A ray can meet a triangle only once, and a sphere only once at each distance.
fn repeats_a_place(hits: &[FileHit], scene: &Scene) -> bool {
    let place = |hit: &FileHit| match *hit {
        FileHit::At { primitive, t, .. } => Some((
            primitive,
            scene.triangle(primitive).is_none().then(|| t.to_bits()),
        )),
        _ => None,
    };
    !hits.iter().filter_map(place).all_unique()
}
