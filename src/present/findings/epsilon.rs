//! The hits that a fixed epsilon loses.

use std::cmp::Reverse;

use itertools::Itertools;

use super::conditions::Conditions;
use super::phrases::{advice_rank, is_same_task, is_unchanged};
use super::speed::is_sound;
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, opening, test_of};
use crate::present::onset::{Onset, highest, loses_to_epsilon};
use crate::rays::RaySet;
use crate::results::column::{Column, Value};
use crate::results::columns::{
    DIRECTION_LENGTH, EPSILON, FALSE_ACCEPTANCE_RATE, KERNEL, LOSS, SCALE, SCENE, TRIANGLES,
};
use crate::results::grouping::{Rows, axes_except, group};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

/// A sweep along which epsilon begins to lose hits.
struct EpsilonOnset<'a> {
    onset: Onset<'a>,
    /// The first row that loses noticeably, and the first that loses most.
    first: &'a Row,
    most: &'a Row,
    /// Whether the loss lies above the sound stretch.
    is_above: bool,
}

/// The axes along which a fixed epsilon comes to lose hits.
pub const SWEPT: [Column; 4] = [SCALE, EPSILON, TRIANGLES, DIRECTION_LENGTH];

/// Why epsilon loses this row's hits, and what the determinant is a measure of there.
pub fn claim(row: &Row, swept: Option<Column>) -> (&'static str, &'static str) {
    let (claim, measure) = match row.rays.known() {
        _ if swept == Some(DIRECTION_LENGTH) || row.direction_length < 1.0 => (
            "Short directions lose hits",
            "its area times the length of the ray's direction",
        ),
        Some(RaySet::Grazing | RaySet::Coplanar) => (
            "Triangles seen edge on vanish",
            "the area that the ray sees",
        ),
        _ => ("Small triangles vanish", "its area"),
    };
    let is_large = swept.is_none() && row.epsilon > Some(COURSE_EPSILON) && row.scale >= 1.0;
    match swept == Some(EPSILON) || is_large {
        true => ("A large epsilon loses hits", measure),
        false => (claim, measure),
    }
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let lossy = measured.such_that(loses_to_epsilon);
    let found = onset(measured);
    let nearest = lossy
        .iter()
        .copied()
        .min_set_by_key(|row| distance_from_course(row, None));
    let row = found
        .as_ref()
        .map_or(highest(&nearest, LOSS), |found| Some(found.first))?;
    let axis = found.as_ref().map(|found| found.onset.axis);
    let conditions = Conditions::of(
        row,
        &Vec::from_iter([KERNEL, EPSILON].into_iter().chain(axis)),
    );
    let (claim, measure) = claim(row, axis);
    let threshold = match axis == Some(EPSILON) {
        true => "epsilon".into(),
        false => format!("an epsilon of {}", Typed.value(EPSILON, row)),
    };
    let loss = match &found {
        Some(found) => Typed.onset(&found.onset, found.is_above.into())?,
        None => {
            let own = lossy.such_that(|other| test_of(other) == test_of(row));
            let worst = highest(&own, LOSS).filter(|worst| LOSS.number(worst) > LOSS.number(row));
            let worst = worst.map_or(String::new(), |worst| {
                let aside = conditions.aside(worst, &[KERNEL]);
                format!(", and at worst {}{aside}", Typed.roughly(LOSS, worst))
            });
            format!(
                "it loses {}{worst}",
                LOSS.share(row)?.describe("true hit", Typed)
            )
        }
    };
    let test = opening(test_of(row));
    let sentences = vec![
        format!(
            "{test} rejects a triangle whose determinant, a measure of {measure}, is under {threshold}."
        ),
        format!("So {loss}."),
        remedy(measured, found.as_ref(), row),
    ];
    let mut more = as_it_stands(&lossy, &conditions);
    more.extend(false_hits(measured, &conditions));
    let draft = Draft::new(Topic::Epsilon, &format!("{claim}."), sentences, conditions);
    Some(draft.with_more(more).covering(lossy))
}

/// How far a row is from the course's kernel, epsilon and scale, apart from the axis that is `swept`.
pub fn distance_from_course(row: &Row, swept: Option<Column>) -> (bool, bool, Value<'static>) {
    let is_other_epsilon = swept != Some(EPSILON) && !row.has_course_epsilon();
    let scale = if swept == Some(SCALE) { 1.0 } else { row.scale };
    let shrinking = Value::Number(scale.log10().abs());
    (row.kernel != COURSE_KERNEL, is_other_epsilon, shrinking)
}

/// The longest sweep. Of those, the one nearest the course's setting that leaves the least room.
fn onset<'a>(measured: &MeasuredRows<'a>) -> Option<EpsilonOnset<'a>> {
    let mut found = Vec::new();
    for axis in SWEPT {
        for curve in group(measured, &axes_except(&[axis])) {
            let is_above = axis == EPSILON || axis == TRIANGLES;
            if let Some(onset) = Onset::of(&curve, axis, LOSS)
                && let Some([first, most]) = onset.failures()[usize::from(is_above)]
                && loses_to_epsilon(first)
            {
                let distance = distance_from_course(first, Some(axis));
                let room = (onset.sound.len(), Reverse(onset.steepness()));
                let sweep = EpsilonOnset {
                    onset,
                    first,
                    most,
                    is_above,
                };
                found.push(((Reverse(curve.len()), distance, room), sweep));
            }
        }
    }
    Some(found.into_iter().min_by_key(|(rank, _)| *rank)?.1)
}

impl EpsilonOnset<'_> {
    fn advice(&self) -> String {
        let axis = self.onset.axis;
        let [least, most] = Typed.ends(axis, self.onset.ends());
        let is_open = self.onset.beyond[usize::from(!self.is_above)].is_empty();
        let range = match self.is_above {
            _ if least == most => format!("at {least}"),
            _ if !is_open => format!("between {least} and {most}"),
            true => format!("at {most} or less"),
            false => format!("at {least} or more"),
        };
        let what = match axis {
            _ if axis == TRIANGLES => "the number of triangles".into(),
            _ if axis == EPSILON => axis.label.into(),
            _ => format!("the {}", axis.label),
        };
        format!("Keep {what} {range}")
    }
}

fn remedy(measured: &MeasuredRows, found: Option<&EpsilonOnset>, row: &Row) -> String {
    let hardest = found.map_or(row, |found| found.most);
    let is_better = |other: &Row| {
        is_same_task(other, hardest)
            && other.kernel != hardest.kernel
            && other.is_exhaustive()
            && is_sound(other)
            && LOSS.number(other) < LOSS.number(hardest)
    };
    let better = measured.such_that(is_better);
    let other = match better.iter().min_by_key(|other| advice_rank(other)) {
        Some(other) => {
            let loss = Typed.value(LOSS, other);
            let epsilon = match other.epsilon.is_some() && other.epsilon != hardest.epsilon {
                true => format!(" with {}", Typed.at(EPSILON, other)),
                false => String::new(),
            };
            format!("use {}{epsilon}, which loses {loss} there", test_of(other))
        }
        None => "try the watertight kernel, which has no epsilon".into(),
    };
    let own = found.map_or("Make epsilon smaller".into(), EpsilonOnset::advice);
    format!("{own}, or {other}.")
}

/// What the course's own setting loses in each scene, which a sweep around it would bury.
fn as_it_stands(lossy: &[&Row], conditions: &Conditions) -> Vec<String> {
    let is_the_courses = |row: &Row| row.kernel == COURSE_KERNEL && row.has_course_epsilon();
    let rows = lossy.such_that(|row| is_the_courses(row) && is_unchanged(row));
    let line = |rows: &Vec<&Row>| {
        let row = highest(rows, LOSS).filter(|row| row.row != conditions.row.row)?;
        Some(format!(
            "With its own epsilon and at scale 1, the course's test loses {}{}.",
            LOSS.share(row)?.describe("true hit", Typed),
            conditions.aside(row, &[KERNEL, EPSILON, SCALE])
        ))
    };
    group(&rows, &[SCENE]).iter().filter_map(line).collect()
}

/// The price of a small epsilon, where a larger one surely gives fewer false hits.
fn false_hits(measured: &MeasuredRows, conditions: &Conditions) -> Option<String> {
    let mut smallest = Vec::new();
    for curve in group(measured, &axes_except(&[EPSILON])) {
        let curve = curve.in_order_of(EPSILON);
        let ends = [curve.first()?, curve.last()?].map(|row| FALSE_ACCEPTANCE_RATE.interval(row));
        if let [Some([low, _]), Some([_, high])] = ends
            && low > high
            && is_unchanged(curve[0])
        {
            smallest.push(curve[0]);
        }
    }
    let row = highest(&smallest, FALSE_ACCEPTANCE_RATE)?;
    Some(format!(
        "A small epsilon has a price too: with {}, up to {} of the rays get a false hit{}.",
        Typed.at(EPSILON, row),
        Typed.value(FALSE_ACCEPTANCE_RATE, row),
        conditions.aside(row, &[KERNEL, EPSILON])
    ))
}
