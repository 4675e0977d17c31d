//! The hits that a fixed epsilon loses.

use super::conditions::{Conditions, at, value};
use super::phrases::{advice_rank, is_same_task, is_unchanged, share};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, opening, test_of};
use crate::present::onset::{NOTICEABLE, Onset, highest, loses_to_epsilon};
use crate::rays::RaySet;
use crate::results::column::Column;
use crate::results::columns::{
    DIRECTION_LENGTH, EPSILON, FALSE_ACCEPTANCE_RATE, KERNEL, LOSS, LOST_OR_MISPLACED, SCALE,
    SCENE, TRIANGLES,
};
use crate::results::grouping::{axes_except, group, is_course_epsilon};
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

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let lossy = measured.such_that(loses_to_epsilon);
    let found = onset(measured);
    let row = match &found {
        Some(found) => found.first,
        None => {
            let nearest = lossy
                .iter()
                .map(|row| distance_from_course(row, None))
                .reduce(f64::min)?;
            let mut nearest_rows = lossy.clone();
            nearest_rows.retain(|row| distance_from_course(row, None) == nearest);
            highest(&nearest_rows, LOSS)?
        }
    };
    let axis = found.as_ref().map(|found| found.onset.axis);
    let said = Vec::from_iter([KERNEL, EPSILON].into_iter().chain(axis));
    let (claim, measure) = if axis == Some(DIRECTION_LENGTH) || row.direction_length < 1.0 {
        (
            "Short directions lose hits.",
            "its area times the length of the ray's direction",
        )
    } else if matches!(row.rays.known(), Some(RaySet::Grazing | RaySet::Coplanar)) {
        (
            "Triangles seen edge on vanish.",
            "the area that the ray sees",
        )
    } else {
        ("Small triangles vanish.", "its area")
    };
    let is_large = axis.is_none() && row.epsilon > Some(COURSE_EPSILON) && row.scale >= 1.0;
    let claim = if axis == Some(EPSILON) || is_large {
        "A large epsilon loses hits."
    } else {
        claim
    };
    let mut draft = Draft::new(Topic::Epsilon, claim, Conditions::of(row, &said));
    let threshold = match axis == Some(EPSILON) {
        true => "epsilon".into(),
        false => format!("an epsilon of {}", value(EPSILON, row)),
    };
    draft.sentences = vec![
        format!(
            "{} rejects a triangle whose determinant, a measure of {measure}, is under {threshold}.",
            opening(test_of(row))
        ),
        match &found {
            Some(found) => found.loss(),
            None => format!(
                "So it loses {}.",
                LOSS.share(row)?.describe("true hit", Typed)
            ),
        },
        remedy(measured, found.as_ref(), row),
    ];
    draft.more = as_it_stands(&lossy, &draft.conditions);
    draft.more.extend(false_hits(measured, &draft.conditions));
    draft.covers = lossy;
    Some(draft)
}

fn distance_from_course(row: &Row, axis: Option<Column>) -> f64 {
    let is_other_epsilon = axis != Some(EPSILON) && !row.epsilon.is_some_and(is_course_epsilon);
    let shrinking = if axis == Some(SCALE) {
        0.0
    } else {
        row.scale.log10().abs()
    };
    1e4 * f64::from(row.kernel != COURSE_KERNEL) + 1e3 * f64::from(is_other_epsilon) + shrinking
}

/// The longest sweep. Of those, the one nearest the course's setting that leaves the least room.
fn onset<'a>(measured: &MeasuredRows<'a>) -> Option<EpsilonOnset<'a>> {
    let mut found = Vec::new();
    for axis in [SCALE, EPSILON, TRIANGLES, DIRECTION_LENGTH] {
        for curve in group(&measured.rows, &axes_except(&[axis])) {
            let is_above = axis == EPSILON || axis == TRIANGLES;
            if let Some(onset) = Onset::of(&curve, axis, LOSS)
                && let Some([first, most]) = onset.failures()[usize::from(is_above)]
                && loses_to_epsilon(first)
            {
                found.push((
                    curve.len(),
                    EpsilonOnset {
                        onset,
                        first,
                        most,
                        is_above,
                    },
                ));
            }
        }
    }
    let distance = |found: &EpsilonOnset| distance_from_course(found.first, Some(found.onset.axis));
    let best = found.into_iter().min_by(|(length, a), (other_length, b)| {
        (other_length.cmp(length))
            .then(distance(a).total_cmp(&distance(b)))
            .then(a.onset.sound.len().cmp(&b.onset.sound.len()))
            .then(b.onset.steepness().cmp(&a.onset.steepness()))
    });
    best.map(|(_, found)| found)
}

impl EpsilonOnset<'_> {
    fn loss(&self) -> String {
        let axis = self.onset.axis;
        let then = match self.first.row == self.most.row {
            true => String::new(),
            false => format!(
                ", and {} at {}",
                share(LOSS, self.most),
                at(axis, self.most)
            ),
        };
        format!(
            "So it loses {} of the true hits at {}{then}.",
            share(LOSS, self.first),
            at(axis, self.first)
        )
    }

    fn advice(&self) -> String {
        let axis = self.onset.axis;
        let [least, most] = self.onset.ends().map(|row| value(axis, row));
        let is_open = self.onset.beyond[usize::from(!self.is_above)].is_empty();
        let range = match self.is_above {
            _ if least == most => format!("at {least}"),
            _ if !is_open => format!("between {least} and {most}"),
            true => format!("at {most} or less"),
            false => format!("at {least} or more"),
        };
        let what = if axis == TRIANGLES {
            "the number of triangles".into()
        } else if axis == EPSILON {
            axis.label.into()
        } else {
            format!("the {}", axis.label)
        };
        format!(
            "To be sure of losing under {}, keep {what} {range}",
            Typed.percent(NOTICEABLE)
        )
    }
}

fn remedy(measured: &MeasuredRows, found: Option<&EpsilonOnset>, row: &Row) -> String {
    let hardest = found.map_or(row, |found| found.most);
    let is_better = |other: &Row| {
        is_same_task(other, hardest)
            && other.kernel != hardest.kernel
            && other.is_exhaustive()
            && LOST_OR_MISPLACED
                .number(other)
                .is_some_and(|rate| rate < NOTICEABLE)
            && LOSS.number(other) < LOSS.number(hardest)
    };
    let other = match measured
        .such_that(is_better)
        .into_iter()
        .min_by_key(|other| advice_rank(other))
    {
        Some(other) => format!(
            "use {}, which loses {} there",
            test_of(other),
            share(LOSS, other)
        ),
        None => "try the watertight kernel, which has no epsilon".into(),
    };
    let own = found.map_or("Make epsilon smaller".into(), EpsilonOnset::advice);
    format!("{own}, or {other}.")
}

/// What the course's own setting loses in each scene, which a sweep around it would bury.
fn as_it_stands(lossy: &[&Row], conditions: &Conditions) -> Vec<String> {
    let mut rows = lossy.to_vec();
    rows.retain(|row| distance_from_course(row, None) == 0.0 && is_unchanged(row));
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
    for mut curve in group(&measured.rows, &axes_except(&[EPSILON])) {
        curve.sort_by_key(|row| EPSILON.value(row));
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
        at(EPSILON, row),
        share(FALSE_ACCEPTANCE_RATE, row),
        conditions.aside(row, &[KERNEL, EPSILON])
    ))
}
