//! Wrong answers that rounding does not explain.

use itertools::{Itertools, chain};

use super::conditions::Conditions;
use super::phrases::{advice_rank, by_test, flaws, is_same_task, of_test};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::words::Cause;
use crate::plan::outline::Topic;
use crate::present::names::{is_built_in, is_by_box_test, is_by_sphere_test, test_of, where_lost};
use crate::present::onset::highest;
use crate::results::column::Column;
use crate::results::columns::{ERROR_RATE, FAULT_RATE, KERNEL};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// Our own kernels have a stray fault in most large runs. Under this share, it is not the news.
const STRAY: f64 = 0.001;

/// Rows from a release without severity have only wrong answers.
fn measure(row: &Row) -> Column {
    if row.faults.is_some() {
        FAULT_RATE
    } else {
        ERROR_RATE
    }
}

pub fn is_telling(draft: &Draft) -> bool {
    let row = draft.conditions.row;
    !(is_built_in(row) || row.is_drivers()) || measure(row).number(row) >= Some(STRAY)
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let faulty = measured.such_that(|row| measure(row).number(row) > Some(0.0));
    let tests = by_test(&faulty);
    let worst_rows = tests
        .iter()
        .filter_map(|rows| Some((highest(rows, measure(rows[0]))?, rows.len())))
        .sorted_by_key(|(row, _)| (is_built_in(row), std::cmp::Reverse(measure(row).value(row))))
        .collect_vec();
    let (&(row, rows), others) = worst_rows.split_first()?;

    let conditions = Conditions::of(row, &[KERNEL]);
    let extent = |row: &Row, rows: usize| {
        let what = row.faults.map_or("wrong answers", |_| "faults");
        let up_to = if rows > 1 { "up to " } else { "" };
        let share = measure(row).share(row)?.describe("ray", Typed);
        Some(of_test(
            row,
            &format!("has {what} on {up_to}{share}"),
            &conditions,
        ))
    };

    let sentences = vec![
        extent(row, rows)?,
        row.diagnosis_line().unwrap_or_else(|| what_goes_wrong(row)),
        remedy(measured, row),
    ];
    let line =
        |&(row, rows): &(&Row, usize)| chain(extent(row, rows), row.diagnosis_line()).join(" ");
    let more = Vec::from_iter(others.iter().map(line));
    let claim = match row.faults {
        Some(_) => "Some wrong answers are faults, which rounding does not explain.",
        None => "Some answers are wrong.",
    };
    let draft = Draft::new(Topic::Faults, claim, sentences, conditions);
    Some(draft.with_more(more).covering(faulty))
}

fn what_goes_wrong(row: &Row) -> String {
    let is_main = |&&cause: &&Cause| {
        cause != Cause::Unnamed && row.rejected(cause) > row.wrong_answers().map(|wrong| wrong / 2)
    };
    let only_loses = row.false_rejections == row.wrong_answers();
    let cause = Cause::OF_LOSS
        .iter()
        .find(is_main)
        .map(|&cause| match only_loses {
            true => format!(", mainly {}", where_lost(cause)),
            false => format!("; most of these are hits lost {}", where_lost(cause)),
        });
    let cause = cause.unwrap_or_default();
    match row.wrong_by_rounding() > Some(0) {
        true => format!("Counting rounding too, it {}{cause}.", flaws(row)),
        false => format!("It {}{cause}.", flaws(row)),
    }
}

fn remedy(measured: &MeasuredRows, row: &Row) -> String {
    let is_better = |other: &Row| {
        is_same_task(other, row)
            && is_built_in(other)
            && other.kernel != row.kernel
            && FAULT_RATE
                .interval(other)
                .zip(FAULT_RATE.interval(row))
                .is_some_and(|(own, worse)| own[1] < worse[0])
    };
    let better = measured.such_that(is_better).into_iter();
    let better = better
        .min_by_key(|other| (other.faults, advice_rank(other)))
        .filter(|_| is_built_in(row));

    let is_by_threshold = row.epsilon > Some(0.0)
        && row.rejected_determinant > row.wrong_answers().map(|wrong| wrong / 2);
    match (better, measured.saved_number(row)) {
        _ if is_by_sphere_test(row) => {
            "Most of the faults are on spheres, which the kernel does not test. Compare `--sphere-test stable,exact`.".into()
        }
        _ if is_by_box_test(row) => {
            "Use the robust box test, which is built to lose no hit.".into()
        }
        _ if is_by_threshold => "Epsilon is too large for this scene, so make it smaller.".into(),
        (Some(other), _) => {
            let faults = match other.faults {
                Some(0) => format!("no fault in the same {}", counted(other.ray_count, "ray")),
                _ => format!(
                    "faults on {} of the same rays",
                    Typed.value(FAULT_RATE, other)
                ),
            };
            format!("Use {}, which has {faults}.", test_of(other))
        }
        (None, Some(number)) => format!(
            "To follow the worst ray, run `raygauge explain --from` on this folder with `--row {number}`."
        ),
        (None, None) => {
            "To follow the worst ray, run `raygauge explain --from` on its folder.".into()
        }
    }
}
