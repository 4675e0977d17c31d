//! Where each test of a sphere fails.

use itertools::Itertools;

use super::conditions::Conditions;
use super::phrases::{by_test, flaws, is_same_task};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::names::{opening, test_of};
use crate::present::onset::{NOTICEABLE, Onset, highest};
use crate::results::columns::{ERROR_RATE, FAULT_RATE, KERNEL, RADII};
use crate::results::grouping::{Rows, agree, axes_except};
use crate::results::row::Row;
use crate::tracer::spheres::SphereTestName;

/// Whether it is a row for this finding, and for none of those on triangles.
fn is_about_spheres(row: &Row) -> bool {
    row.has_only_spheres() && row.has_telling_loss() && !row.has_counts()
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let rows = measured.such_that(is_about_spheres);
    let worst_of = |rows: &Vec<&'a Row>| {
        let by_faults = highest(rows, FAULT_RATE).filter(|row| row.faults > Some(0));
        by_faults.or_else(|| highest(rows, ERROR_RATE))
    };
    let order = |row: &&Row| (row.faults == Some(0), row.wrong_answers() == Some(0));
    let worst = by_test(&rows)
        .iter()
        .filter_map(worst_of)
        .sorted_by_key(order)
        .collect_vec();
    let (&row, others) = worst.split_first()?;
    let said = [KERNEL, RADII];
    let conditions = Conditions::of(row, &said);
    let line = |row: &Row| {
        format!(
            "{} {}{}.",
            opening(test_of(row)),
            extent(&rows, row),
            conditions.aside(row, &said)
        )
    };

    let mut sentences = vec![line(row)];
    let is_by_distance = row.radii.is_some()
        && row.sphere_test == SphereTestName::Lesson
        && row.rejected_non_finite == Some(0);
    let claim = match (row.faults, row.wrong_answers()) {
        (_, Some(0)) => "Every answer is right.",
        (Some(0), _) if row.too_coarse().is_none() => {
            "There is no fault: rounding explains every wrong answer."
        }
        (Some(0), _) => "The spheres are too small for f32 at this distance.",
        _ if is_by_distance => {
            sentences.push("Its discriminant is the difference of two squares of the distance, whose leading digits cancel.".into());
            "A sphere that is small for its distance gets wrong answers."
        }
        _ => "Some wrong answers are faults, which rounding does not explain.",
    };
    sentences.extend(row.diagnosis_line());
    if row.faults > Some(0) {
        let is_sound = |other: &&Row| {
            is_same_task(other, row)
                && worst.any(|one| one.faults == Some(0) && test_of(one) == test_of(other))
        };
        sentences.extend(match rows.iter().copied().find(is_sound) {
            Some(sound) => Some(format!(
                "Use {}, which has no fault on the same rays.",
                test_of(sound)
            )),
            None => row
                .sphere_test
                .known()
                .map(|_| "Compare the others with `--sphere-test lesson,stable,exact`.".into()),
        });
    }
    let more = others.iter().map(|row| line(row)).collect_vec();
    Some(
        Draft::new(Topic::Spheres, claim, sentences, conditions)
            .with_more(more)
            .covering(rows),
    )
}

fn in_radii(words: &str) -> String {
    format!(
        "{words} {}",
        if words.ends_with(" 1") {
            "radius"
        } else {
            "radii"
        }
    )
}

/// How wrong a test is in its `worst` row, or how far it holds if the distance varies.
fn extent(rows: &[&Row], worst: &Row) -> String {
    if worst.wrong_answers() == Some(0) {
        return "has no wrong answer".into();
    }
    let curve =
        rows.such_that(|row| row.radii.is_some() && agree(row, worst, &axes_except(&[RADII])));
    let reach = |onset: Onset| {
        onset.failures()[1]?;
        let [nearest, farthest] = Typed.ends(RADII, onset.ends());
        let (range, elsewhere) = match onset.beyond[0].is_empty() {
            true => (format!("up to {farthest}"), "beyond that"),
            false if nearest == farthest => (format!("from {farthest}"), "at other distances"),
            false => (
                format!("from {nearest} to {farthest}"),
                "at other distances",
            ),
        };
        Some(format!(
            "is wrong for under {} of the rays {} away, and at worst for {} {elsewhere}",
            Typed.percent(NOTICEABLE),
            in_radii(&range),
            Typed.roughly(ERROR_RATE, highest(&onset.beyond.concat(), ERROR_RATE)?),
        ))
    };
    Onset::of(&curve, RADII, ERROR_RATE)
        .and_then(reach)
        .unwrap_or_else(|| {
            let place = worst
                .radii
                .map(|_| in_radii(&format!(", from {}", Typed.value(RADII, worst))) + " away");
            let is_rounding = worst.faults == Some(0) && worst.too_coarse().is_none();
            flaws(worst)
                + &place.unwrap_or_default()
                + if is_rounding { ", all by rounding" } else { "" }
        })
}
