//! Rays that slip between two triangles.

use itertools::Itertools;

use super::conditions::Conditions;
use super::phrases::{advice_rank, by_test, is_same_task, is_unchanged};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::count;
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, is_built_in, listed, opening, test_of};
use crate::present::onset::{highest, worst};
use crate::rays::RaySet;
use crate::results::columns::{ESCAPE_RATE, KERNEL, LOSS, RAYS};
use crate::results::grouping::Rows;
use crate::results::row::Row;

fn is_aimed(row: &Row) -> bool {
    matches!(row.rays.known(), Some(RaySet::Edges | RaySet::Vertices))
}

/// Only of our own kernels do we know that a hit lost at an edge is no other mistake.
fn is_cracked(row: &Row) -> bool {
    is_built_in(row)
        && is_aimed(row)
        && row.faults != Some(0)
        && row.rejected_box <= row.false_rejections.map(|lost| lost / 20)
        && row.rejected_edge > row.false_rejections.map(|lost| lost / 2)
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let covers = measured.such_that(is_cracked);
    let mut cracked = covers.clone();
    if cracked.any(is_unchanged) {
        cracked.retain(|row| is_unchanged(row));
    }
    let mut tests = by_test(&cracked);
    tests.sort_by_key(|rows| rows[0].kernel != COURSE_KERNEL);
    let worst_rows = Vec::from_iter(tests.iter().filter_map(|rows| highest(rows, LOSS)));
    let (&row, others) = worst_rows.split_first()?;
    let said = [KERNEL, RAYS];
    let conditions = Conditions::of(row, &said);
    let escapes = |row: &Row| {
        let [lost, aim] = [&Typed.value(LOSS, row), row.rays.as_str()];
        let outcome = match row.escaped == row.false_rejections {
            true => format!("lets {lost} of the rays aimed at {aim} escape"),
            false => format!("loses {lost} of the true hits of rays aimed at {aim}"),
        };
        let aside = conditions.aside(row, &said);
        format!("{} {outcome}{aside}.", opening(test_of(row)))
    };

    let aimed =
        measured.such_that(|other| is_aimed(other) && (is_unchanged(other) || !is_unchanged(row)));
    let mut tight = by_test(&aimed);
    let has_a_gap = |other: &Row| other.escaped != Some(0) || other.faults > Some(0);
    tight.retain(|rows| rows.any(|other| is_same_task(other, row)) && !rows.any(has_a_gap));
    tight.sort_by_key(|rows| advice_rank(rows[0]));
    let advised = tight.first().and_then(|rows| worst(rows, ESCAPE_RATE));
    let remedy = match advised.and_then(|row| Some((row, ESCAPE_RATE.share(row)?))) {
        Some((row, none)) => format!(
            "Use {}, which lets none of {} escape.",
            test_of(row),
            count(none.trials)
        ),
        None => "Try the watertight kernel, which is built to leave no crack.".into(),
    };
    let sentences = vec![
        escapes(row),
        "Each triangle rounds its test of a shared edge differently, so all of them can reject one ray, whatever the epsilon.".into(),
        remedy,
    ];
    let also = Vec::from_iter(tight.iter().skip(1).map(|rows| test_of(rows[0])).dedup());
    let mut more = Vec::from_iter(others.iter().map(|row| escapes(row)));
    if !also.is_empty() {
        more.insert(0, format!("The same is true of {}.", listed(&also)));
    }
    let claim = "Rays slip between triangles.";
    let draft = Draft::new(Topic::Cracks, claim, sentences, conditions);
    Some(draft.with_more(more).covering(covers))
}
