//! What rounding the scene to f32 has destroyed, before any ray met it.

use super::conditions::Conditions;
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::judge::nearness::BUDGET_ULPS;
use crate::plan::outline::Topic;
use crate::present::onset::highest;
use crate::results::columns::{COLLAPSED, EPSILON, KERNEL, TRIANGLES};
use crate::results::grouping::Rows;
use crate::results::row::Row;

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let collapsed = highest(&measured.such_that(Row::has_collapsed), COLLAPSED);
    let coarse = measured.such_that(|row| row.too_coarse().is_some());
    let row = collapsed.or(coarse.first().copied())?;
    let said = [KERNEL, EPSILON, TRIANGLES];
    let conditions = Conditions::of(row, &said);
    let mut coarseness = coarse.first().and_then(|first| {
        let aside = conditions
            .aside(first, &said)
            .replacen('(', "(first at ", 1);
        let rows = counted(coarse.len() as u64, "row");
        Some(format!("In {rows}, {}{aside}.", too_coarse(first)?))
    });
    let up_to = if measured.len() > 1 { "up to " } else { "" };
    let lost = Typed.value(COLLAPSED, row) + " of " + &counted(row.triangles, "triangle");
    let (claim, extent) = match collapsed {
        Some(_) => (
            "Rounding to f32 damages the scene.",
            format!("It collapses {up_to}{lost} to no area, a loss that no rate includes."),
        ),
        None => ("f32 is too coarse for the scene.", coarseness.take()?),
    };
    let remedy = match row.offset != 0.0 {
        true => {
            "f32 values lie farther apart the larger they are, so move the scene nearer the origin."
        }
        false if row.has_only_spheres() => {
            "Such spheres are too small for the coordinates of the scene and its rays, so bring both nearer the origin."
        }
        false => {
            "Such triangles are too small for their coordinates, so centre the scene on the origin, or remove them."
        }
    };
    let sentences = vec![extent, remedy.into()];
    Some(Draft::new(Topic::Collapse, claim, sentences, conditions).with_more(coarseness))
}

/// Why a row's count of faults would mislead, as a clause.
pub fn too_coarse(row: &Row) -> Option<String> {
    Some(format!(
        "the scene is too coarse to tell faults from rounding: {} of the true hits are on {}s \
         so small, or so far from the origin, that {BUDGET_ULPS} ULPs reach from their middle to their edge",
        Typed.percent(row.too_coarse()?.rate()),
        row.shape()
    ))
}
