//! What a row got wrong, as parts of a sentence.

use itertools::Itertools;

use super::conditions::Conditions;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted};
use crate::base::words::{Cause, KernelName};
use crate::present::names::{listed, opening, test_of, where_lost};
use crate::results::column::{Column, Content};
use crate::results::columns::{
    BOX_TEST, DEVICE, FALSE_ACCEPTANCE_RATE, KERNEL, LOSS, LOST_OR_MISPLACED, SPHERE_TEST, TRACER,
};
use crate::results::grouping::{AXES, TRACER_AXES, agree, axes_except, group, is_usual};
use crate::results::row::Row;

/// The rows of each kernel or tracer, on each device.
pub fn by_test<'a>(rows: &[&'a Row]) -> Vec<Vec<&'a Row>> {
    group(rows, &[TRACER, KERNEL, BOX_TEST, SPHERE_TEST, DEVICE])
}

/// Whether two rows have the same scene and rays.
pub fn is_same_task(a: &Row, b: &Row) -> bool {
    agree(a, b, &axes_except(&TRACER_AXES))
}

/// Whether the scene and its rays are as they were made or read.
pub fn is_unchanged(row: &Row) -> bool {
    let is_placement =
        |axis: &&Column| matches!(axis.content, Content::Real(_)) && !TRACER_AXES.contains(axis);
    AXES.iter()
        .filter(is_placement)
        .all(|&axis| is_usual(axis, row))
}

/// Of several sound kernels, the one to advise is the one with the least.
pub fn advice_rank(row: &Row) -> usize {
    let built_to_be_sound = [KernelName::Watertight, KernelName::Exact]
        .iter()
        .position(|name| row.kernel == *name);
    built_to_be_sound.unwrap_or(2) + usize::from(!row.is_exhaustive())
}

/// `loses 6% of the true hits`, with what it misplaces and the false hits that it gives.
pub fn flaws(row: &Row) -> String {
    let lost =
        (row.false_rejections > Some(0)).then(|| format!("loses {}", Typed.value(LOSS, row)));
    let misplaced = row
        .misplaced()
        .map(|part| format!("misplaces {}", Typed.percent(part.rate())));
    let of_hits = listed(&Vec::from_iter(lost.into_iter().chain(misplaced)));
    let of_hits = (!of_hits.is_empty()).then(|| format!("{of_hits} of the true hits"));
    let false_hits = (row.false_acceptances > Some(0)).then(|| {
        format!(
            "gives a false hit for {} of the rays",
            Typed.value(FALSE_ACCEPTANCE_RATE, row)
        )
    });
    let parts = Vec::from_iter(of_hits.into_iter().chain(false_hits));
    match parts.is_empty() {
        true => "loses none of the true hits".into(),
        false => parts.join(", and "),
    }
}

/// The share of true hits that were found but are in the wrong place, if any are.
pub fn misplacement(row: &Row) -> Option<String> {
    let share = row.misplaced()?.describe("true hit", Typed);
    Some(match row.wrong_barycentrics {
        Some(wrong @ 1..) => format!("{share} (barycentrics: {})", count(wrong)),
        _ => share,
    })
}

/// A row's loss or the bound on it, its causes, its misplaced hits, and the triangles that no rate
/// can include.
pub fn loss(row: &Row) -> String {
    let causes = Cause::OF_LOSS
        .iter()
        .filter(|&&cause| cause != Cause::Unnamed)
        .filter_map(|&cause| Some((row.rejected(cause).filter(|&n| n > 0)?, cause)))
        .sorted_by_key(|(lost, _)| std::cmp::Reverse(*lost))
        .map(|(lost, cause)| format!("{} {}", count(lost), where_lost(cause)))
        .join(", ");
    let rate = match LOSS.share(row).map(|lost| lost.describe("true hit", Typed)) {
        None => "has no true hits to lose".into(),
        Some(lost) if causes.is_empty() => format!("loses {lost}"),
        Some(lost) => format!("loses {lost} ({causes})"),
    };
    // To lead with "loses none" would praise a test whose hits are in the wrong place.
    let rate = match misplacement(row) {
        Some(misplaced) if row.false_rejections == Some(0) => format!("misplaces {misplaced}"),
        Some(misplaced) => format!("{rate}, and misplaces {misplaced}"),
        None => rate,
    };
    let is_rounding = row.faults == Some(0) && row.too_coarse().is_none();
    let rate = match LOST_OR_MISPLACED.number(row) > Some(0.0) && is_rounding {
        true => rate + ", all by rounding",
        false => rate,
    };
    match row.collapsed {
        Some(collapsed @ 1..) => {
            format!("{rate}, with {} collapsed", counted(collapsed, "triangle"))
        }
        _ => rate,
    }
}

/// A sentence on a row's test, with the conditions in which the row differs from the usual ones.
pub fn of_test(row: &Row, predicate: &str, usual: &Conditions) -> String {
    let aside = usual.aside(row, &[KERNEL]);
    format!("{} {predicate}{aside}.", opening(test_of(row)))
}
