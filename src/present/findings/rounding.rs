//! Wrong answers that rounding explains, or the bound on them where there is none.

use super::conditions::Conditions;
use super::phrases::{by_test, flaws};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{counted, short};
use crate::base::words::KernelName;
use crate::plan::outline::Topic;
use crate::present::names::{is_by_box_test, opening, test_of};
use crate::present::onset::{highest, worst};
use crate::rays::RaySet;
use crate::results::columns::{KERNEL, LOSS, MARGIN_MAX, ROUNDING_RATE};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// Only if `measured` `is_all` the rows can it speak of every answer.
pub fn draft<'a>(measured: &MeasuredRows<'a>, is_all: bool) -> Option<Draft<'a>> {
    let clear = measured.such_that(|row| row.too_coarse().is_none());
    let is_whole = is_all && clear.len() == measured.rows.len();
    match highest(&clear, ROUNDING_RATE).filter(|row| row.wrong_by_rounding() > Some(0)) {
        Some(row) => rounded(&clear, row, is_whole),
        None if is_whole && clear.iter().all(|row| row.wrong_answers() == Some(0)) => {
            flawless(measured)
        }
        None => None,
    }
}

fn rounded<'a>(clear: &[&'a Row], row: &'a Row, is_whole: bool) -> Option<Draft<'a>> {
    let is_all = is_whole && clear.iter().all(|row| row.faults == Some(0));
    let claim = match is_all {
        true => "There is no fault: rounding explains every wrong answer.",
        false => "Some wrong answers are only rounding.",
    };

    let margin = short(MARGIN_MAX.number(highest(clear, MARGIN_MAX)?)?);
    let rounded = ROUNDING_RATE.share(row)?.describe("ray", Typed);
    let extent = match row.faults {
        Some(0) => flaws(row),
        _ => format!("is wrong by rounding on {rounded}"),
    };
    let remedy = if is_by_box_test(row) {
        "robust box test"
    } else if row.kernel == KernelName::Exact && row.has_own_sphere_test() {
        "exact sphere test"
    } else {
        "exact kernel"
    };
    let at_worst = if clear.len() > 1 { "At worst, " } else { "" };
    let sentences = vec![
        format!("{} {extent}.", opening(at_worst.to_owned() + &test_of(row))),
        format!(
            "Each such answer is right for a ray at most {margin} ULPs away, where a ULP is the step from one f32 value to the next."
        ),
        format!("That is no bug, but if it matters, use the {remedy}."),
    ];
    let conditions = Conditions::of(row, &[KERNEL]);
    Some(Draft::new(Topic::Rounding, claim, sentences, conditions))
}

fn flawless<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let rows = &measured.rows;
    let Some((row, none)) = worst(rows, LOSS).and_then(|row| Some((row, LOSS.share(row)?))) else {
        let conditions = Conditions::of(rows.first()?, &[KERNEL]);
        let claim = "No ray truly hits anything.";
        let advice = "So no hit can be lost, and these rows say little. Aim the rays at the scene.";
        return Some(Draft::new(
            Topic::Rounding,
            claim,
            vec![advice.into()],
            conditions,
        ));
    };
    let conditions = Conditions::of(row, &[&[KERNEL][..], &measured.varying].concat());
    let subject = match by_test(rows).len() {
        1 => opening(test_of(row)),
        _ => "Each test".into(),
    };
    let mut sentences = vec![match rows.len() {
        1 => format!("{subject} loses {}.", none.describe("true hit", Typed)),
        count => format!(
            "{subject} finds every true hit, in all {}, so its loss is under {} at 95% confidence.",
            counted(count as u64, "row"),
            Typed.percent(none.interval()[1])
        ),
    }];
    let gentle = [
        RaySet::Random,
        RaySet::Camera,
        RaySet::Inside,
        RaySet::Faces,
    ];
    let is_gentle = |row: &&Row| gentle.iter().any(|&set| row.rays == set);
    let hint = "These rays seldom meet an edge, so look for cracks with `--rays edges,vertices`.";
    sentences.extend(rows.iter().all(is_gentle).then(|| hint.into()));
    let claim = "Every answer is right.";
    Some(Draft::new(Topic::Rounding, claim, sentences, conditions))
}
