//! Counts of crossings, and the points that they put on the wrong side of a mesh.

use itertools::Itertools;

use super::conditions::Conditions;
use super::phrases::{advice_rank, by_test, is_same_task, of_test};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted};
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, test_of};
use crate::present::onset::highest;
use crate::results::column::Column;
use crate::results::columns::{ERROR_RATE, KERNEL, WRONG_PARITY_RATE};
use crate::results::grouping::Rows;
use crate::results::row::Row;

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let rows = measured.such_that(Row::has_counts);
    let has_wrong_sides = rows.any(|row| row.wrong_parity > Some(0));
    let worst_of = |rows: &Vec<&'a Row>| {
        let by_side = highest(rows, WRONG_PARITY_RATE).filter(|row| row.wrong_parity > Some(0));
        by_side.or_else(|| highest(rows, ERROR_RATE))
    };
    let worst = by_test(&rows).iter().filter_map(worst_of).collect_vec();
    let (wrong, right): (Vec<&Row>, Vec<&Row>) = worst
        .into_iter()
        .partition(|row| row.wrong_answers() > Some(0));
    let order = |row: &&Row| (row.wrong_parity <= Some(0), row.kernel != COURSE_KERNEL);
    let wrong = wrong.into_iter().sorted_by_key(order).collect_vec();
    let row = *wrong.first().or(right.first())?;
    let conditions = Conditions::of(row, &[KERNEL]);
    let line = |row: &Row| of_test(row, &miscounts(row), &conditions);

    let mut sentences = vec![line(row)];
    let claim = match (wrong.is_empty(), has_wrong_sides) {
        (true, _) => {
            let hint = "Ties at edges are rare by chance, so look for them with `--rays edges,vertices,lattice`.";
            sentences.extend((!rows.any(Row::is_aimed_at_ties)).then(|| hint.into()));
            "Every count is right."
        }
        (false, true) => "Counting crossings puts some points on the wrong side of the surface.",
        (false, false) => "Some counts of crossings are wrong.",
    };
    if !wrong.is_empty() {
        sentences.push(how_wrong(row));
        let rarity = "These rays are chosen to meet ties, such as a shared edge, which random rays seldom do.";
        sentences.extend(row.is_aimed_at_ties().then(|| rarity.into()));
        sentences.extend(row.diagnosis_line());
        let is_sound = |other: &&&Row| {
            is_same_task(other, row) && right.any(|one| test_of(one) == test_of(other))
        };
        sentences.push(
            match rows
                .iter()
                .filter(is_sound)
                .min_by_key(|other| advice_rank(other))
            {
                Some(sound) => format!(
                    "Use {}, which counts all {} right.",
                    test_of(sound),
                    counted(sound.ray_count, "ray")
                ),
                None if row.has_only_spheres() => "Try the exact sphere test.".into(),
                None if row.rejected_box > Some(0) => {
                    "Try the exact kernel behind the robust box test.".into()
                }
                None => {
                    "Try the exact kernel, which gives each edge and vertex to just one triangle."
                        .into()
                }
            },
        );
    }
    let others = if wrong.is_empty() { &right } else { &wrong };
    let more = others[1..].iter().map(|row| line(row)).collect_vec();
    Some(
        Draft::new(Topic::Parity, claim, sentences, conditions)
            .with_more(more)
            .covering(rows),
    )
}

fn miscounts(row: &Row) -> String {
    let share = |rate: Column| rate.share(row).map(|share| share.describe("ray", Typed));
    match (row.wrong_parity, share(WRONG_PARITY_RATE)) {
        (Some(1..), Some(share)) => format!("gives the wrong side for {share}"),
        _ => format!(
            "has a wrong count for {}",
            share(ERROR_RATE).unwrap_or_default()
        ),
    }
}

/// A sentence on the wrong counts of a row that has some.
pub fn how_wrong(row: &Row) -> String {
    let [few, many] = [row.false_rejections, row.false_acceptances].map(Option::unwrap_or_default);
    let twice = match row.duplicates {
        Some(rays @ 1..) => format!(" For {}, one place is counted twice.", counted(rays, "ray")),
        _ => String::new(),
    };
    let faults = match row.faults {
        Some(0) => "Rounding explains them all.".into(),
        faults => format!(
            "Rounding does not explain {}.",
            counted(faults.unwrap_or(0), "wrong count")
        ),
    };
    format!(
        "The count is too low for {} and too high for {}. {faults}{twice}",
        counted(few, "ray"),
        count(many)
    )
}
