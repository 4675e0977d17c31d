//! Finds the ray that each row of a hits file answers.

use std::collections::HashMap;

use super::hits_file::HitLine;
use super::ray_file::RayNumbers;
use crate::base::Result;
use crate::base::error::invalid;

pub const RAY_HINT: &str = "; give the --rays, or the --ray-count, that these hits answer";

/// Sorts the rows into the rays' order, if each ray has exactly one.
pub fn pair_with_rays(rows: &mut [HitLine], rays: &RayNumbers, by_index: bool) -> Result<()> {
    if by_index {
        settle_index(rows, rays)?;
    }
    rows.sort_unstable_by_key(|row| (row.ray, row.line));
    if let Some([first, again]) = rows.array_windows().find(|[one, next]| one.ray == next.ray) {
        return Err(invalid!(
            "line {}: ray {} already has a row, on line {}",
            again.line,
            again.ray,
            first.line
        ));
    }
    let no_such_ray =
        |row: &HitLine| invalid!("line {}: there is no ray {}{RAY_HINT}", row.line, row.ray);
    // Hits may keep the numbers of a ray file that was cut from a longer one.
    let is_labelled = rows.last().is_some_and(|last| last.ray >= rays.count);
    if let Some(last) = rows
        .last()
        .filter(|_| is_labelled && rays.labels.is_empty())
    {
        return Err(no_such_ray(last));
    }
    if is_labelled {
        let places: HashMap<u64, u64> = rays.labels.iter().copied().zip(0..).collect();
        for row in rows.iter_mut() {
            row.ray = *places.get(&row.ray).ok_or_else(|| no_such_ray(row))?;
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
        return Err(invalid!(
            "no row for {missing} of the {} rays, the first being ray {first}. A miss needs a \
             row too{RAY_HINT}",
            rays.count
        ));
    }
    Ok(())
}

/// Turns a data frame's index into the rays' numbers, where it is not those already.
fn settle_index(rows: &mut [HitLine], rays: &RayNumbers) -> Result<()> {
    let numbers = || rows.iter().map(|row| row.ray);
    let is_shuffled = rays
        .labels
        .iter()
        .max()
        .is_some_and(|&last| last < rays.count);
    if numbers().eq(rays.labels.iter().copied()) {
        // Both files come from one frame.
        rows.iter_mut()
            .zip(0..)
            .for_each(|(row, place)| row.ray = place);
    } else if is_shuffled {
        return Err(invalid!(
            "its index may mean the ray file's index or the order of its rows, which differ; \
             name the column `ray`, and number the rays in the order of their rows"
        ));
    } else if rays.labels.is_empty()
        && numbers().min() == Some(1)
        && numbers().max() == Some(rays.count)
    {
        // R counts from 1.
        rows.iter_mut().for_each(|row| row.ray -= 1);
    }
    Ok(())
}
