//! What rounding the scene to f32 has destroyed, before any ray met it.

use super::conditions::Conditions;
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted};
use crate::judge::nearness::BUDGET_ULPS;
use crate::plan::outline::Topic;
use crate::present::onset::highest;
use crate::results::columns::{COLLAPSED, EPSILON, KERNEL, TRIANGLES};
use crate::results::row::Row;

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let collapsed = highest(&measured.such_that(Row::has_collapsed), COLLAPSED);
    let coarse = measured.such_that(|row| row.too_coarse().is_some());
    let row = collapsed.or(coarse.first().copied())?;
    let said = [KERNEL, EPSILON, TRIANGLES];
    let claim = match collapsed {
        Some(_) => "Rounding to f32 damages the scene.",
        None => "f32 is too coarse for the scene.",
    };
    let mut draft = Draft::new(Topic::Collapse, claim, Conditions::of(row, &said));
    if let Some(lost) = collapsed.and_then(|row| row.collapsed) {
        draft.sentences.push(format!(
            "It collapses {}{} of {} to no area, a loss that no rate includes.",
            if measured.rows.len() > 1 {
                "up to "
            } else {
                ""
            },
            count(lost),
            counted(row.triangles, "triangle")
        ));
    }
    if let Some(first) = coarse.first() {
        let aside = draft
            .conditions
            .aside(first, &said)
            .replacen('(', "(first at ", 1);
        let line = format!(
            "In {}, {}{aside}.",
            counted(coarse.len() as u64, "row"),
            too_coarse(first)?
        );
        match collapsed {
            Some(_) => draft.more.push(line),
            None => draft.sentences.push(line),
        }
    }
    draft.sentences.push(match row.offset != 0.0 {
        true => "f32 values lie farther apart the larger they are, so move the scene nearer the origin.".into(),
        false => "Such triangles are too small for their coordinates, so centre the scene on the origin, or remove them.".into(),
    });
    Some(draft)
}

/// Why a row's count of faults would mislead, as a clause.
pub fn too_coarse(row: &Row) -> Option<String> {
    Some(format!(
        "the scene is too coarse to tell faults from rounding: {} of the true hits are on triangles \
         so small, or so far from the origin, that {BUDGET_ULPS} ULPs reach from their middle to their edge",
        Typed.percent(row.too_coarse()?.rate())
    ))
}
