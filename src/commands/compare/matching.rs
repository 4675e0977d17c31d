//! Which old row a new one is compared with.

use std::collections::BTreeMap;

use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::MAX_ROWS;
use crate::base::words::is_path;
use crate::results::column::{Column, Value};
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, KERNEL, RAY_COUNT, RAYS, SCENE, SPAWN, SWEEP, TRACER, TRIANGLES,
};
use crate::results::grouping::{METHOD_AXES, axes_except};
use crate::results::row::Row;

/// Each new row with the old ones that differ only in device and in the axis `across`.
///
/// An old row that agrees in those too is its only match.
pub fn pairs<'a>(
    old: &'a [Row],
    new: &'a [Row],
    across: Option<Column>,
) -> Result<Vec<[&'a Row; 2]>> {
    // A kernel may have no epsilon, a spawn method no bias, and another tracer no settings. These
    // match any value.
    let optional: &[Column] = match across {
        Some(axis) if axis == KERNEL => &[EPSILON],
        Some(axis) if axis == SPAWN => &[BIAS],
        Some(axis) if axis == RAYS => &[SPAWN, BIAS],
        Some(axis) if [DEVICE, TRACER].contains(&axis) => &METHOD_AXES,
        _ => &[],
    };
    let mut free = Vec::from_iter(across);
    free.extend((across == Some(DEVICE)).then_some(TRACER));
    free.push(DEVICE);
    // A mesh has its own number of triangles, and a ray file its own number of rays.
    let mut rows = old.iter().chain(new);
    let uses_ray_file = rows.any(|row| is_decided_by_file(RAY_COUNT, row));
    free.extend((across == Some(SCENE)).then_some(TRIANGLES));
    free.extend((across == Some(RAYS) && uses_ray_file).then_some(RAY_COUNT));
    let fixed = axes_except(&[&free, optional].concat());
    let key = |row: &'a Row| -> Vec<Value> {
        let value = |axis: &Column| match is_decided_by_file(*axis, row) || is_device(*axis, row) {
            true => Value::Missing,
            false => axis.value(row),
        };
        fixed.iter().map(value).collect()
    };

    let mut candidates: BTreeMap<_, Vec<&Row>> = BTreeMap::new();
    for row in old {
        candidates.entry(key(row)).or_default().push(row);
    }

    let mut pairs = Vec::new();
    for row in new {
        let is_compatible = |old: &&Row| {
            let mut values = optional
                .iter()
                .map(|axis| [axis.value(old), axis.value(row)]);
            values.all(|pair| pair[0] == pair[1] || pair.contains(&Value::Missing))
        };
        let mut matches = candidates.get(&key(row)).cloned().unwrap_or_default();
        matches.retain(is_compatible);
        for axis in free.iter().chain(&[SWEEP]) {
            let agrees = |old: &&Row| axis.value(old) == axis.value(row);
            if matches.iter().any(agrees) {
                matches.retain(agrees);
            }
        }
        pairs.extend(matches.into_iter().map(|old| [old, row]));
        if pairs.len() > MAX_ROWS {
            return Err(invalid!(
                "more than {MAX_ROWS} pairs of rows match; compare runs with fewer values of the --across axis"
            ));
        }
    }
    Ok(pairs)
}

/// The name of a user's tracer is its device, in which rows may always differ.
fn is_device(axis: Column, row: &Row) -> bool {
    axis == TRACER && row.is_users()
}

/// A file's size is no setting, so a row still matches after its file was edited.
fn is_decided_by_file(axis: Column, row: &Row) -> bool {
    (axis == TRIANGLES && is_path(&row.scene)) || (axis == RAY_COUNT && row.rays.known().is_none())
}
