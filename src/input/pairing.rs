//! Finds the ray that each row of a hits file answers.

use std::collections::HashMap;

use itertools::Itertools;

use super::hits_table::HitLine;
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

    // Hits may keep the numbers of a ray file that was cut from a longer one.
    let is_labelled = rows.last().is_some_and(|last| last.ray >= rays.count);
    if is_labelled {
        let places: HashMap<u64, u64> = rays.labels.iter().copied().zip(0..).collect();
        // From the last, as without labels that one is sure to be too high.
        for row in rows.iter_mut().rev() {
            let unknown = || invalid!("line {}: there is no ray {}{RAY_HINT}", row.line, row.ray);
            row.ray = *places.get(&row.ray).ok_or_else(unknown)?;
        }
        rows.sort_unstable_by_key(|row| row.ray);
    }
    let missing = rays.count - rows.len() as u64;
    if missing > 0 {
        let is_in_place = |(place, row): &(usize, &HitLine)| row.ray == *place as u64;
        let present = rows.iter().enumerate().take_while(is_in_place).count();
        let first = match is_labelled {
            true => rays.labels[present],
            false => present as u64,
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
    let highest_label = rays.labels.iter().max();
    if numbers().eq(rays.labels.iter().copied()) {
        // Both files come from one frame.
        rows.iter_mut()
            .zip(0..)
            .for_each(|(row, place)| row.ray = place);
    } else if highest_label.is_some_and(|&label| label < rays.count) {
        return Err(invalid!(
            "its index may mean the ray file's index or the order of its rows, which differ; \
             name the column `ray`, and number the rays in the order of their rows"
        ));
    } else if rays.labels.is_empty() && numbers().minmax().into_option() == Some((1, rays.count)) {
        // R counts from 1.
        rows.iter_mut().for_each(|row| row.ray -= 1);
    }
    Ok(())
}
