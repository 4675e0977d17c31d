//! The scales, and the distances from the origin, at which a test stops working.

use std::cmp::Reverse;

use itertools::Itertools;

use super::conditions::Conditions;
use super::phrases::{advice_rank, by_test, flaws, is_same_task};
use super::{Draft, MeasuredRows};
use crate::base::floats::ulp;
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, is_built_in, is_by_box_test, opening, test_of};
use crate::present::onset::{NOTICEABLE, Onset, highest, loses_to_epsilon, noticeable};
use crate::results::column::Column;
use crate::results::columns::{
    DEVICE, FALSE_ACCEPTANCE_RATE, KERNEL, LOST_OR_MISPLACED, OFFSET, SCALE, TRACER,
};
use crate::results::grouping::{Rows, TRACER_AXES, agree, axes_except, group, key};
use crate::results::row::Row;

/// Beyond this many powers of ten from 1, a product of four lengths nears the ends of f32.
const EXTREME_DECADES: f64 = 8.0;

pub fn of_scale<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let is_ours = |row: &Row| (is_built_in(row), row.kernel != COURSE_KERNEL);
    let (lead, onsets) = led_by(measured, SCALE, |onset| is_ours(onset.sound[0]))?;
    let rows = failing(&lead);
    let is_extreme = |row: &Row| {
        is_built_in(row) && !is_by_box_test(row) && row.scale.log10().abs() >= EXTREME_DECADES
    };
    let claim = match rows.iter().all(|row| is_extreme(row)) {
        true => "f32 limits the size of a scene.".into(),
        false => format!("{} works only at some scales.", opening(test_of(rows[0]))),
    };
    let beyond = |row: &&Row| {
        let cause = match row.scale < 1.0 {
            _ if !is_extreme(row) => "",
            true => ", where products of lengths underflow",
            false => ", where products of lengths overflow",
        };
        format!("by scale {}{cause}", Typed.by(&lead, row))
    };
    let cause = format!("It fails {}.", rows.iter().map(beyond).join(", and "));
    Some(draft(
        measured,
        (Topic::Scale, &claim),
        &lead,
        &onsets,
        cause,
    ))
}

pub fn of_distance<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let rows = measured.such_that(|row| !row.is_ruined() || is_lossy(row));
    let (lead, onsets) = led_by(&rows, OFFSET, |onset| onset.sound.len())?;
    let beyond = |row: &&Row| {
        format!(
            "by offset {}, where f32 values are about {} apart",
            Typed.by(&lead, row),
            Typed.number(ulp(row.offset.abs() + row.scale), 1),
        )
    };
    let cause = format!(
        "It fails {}.",
        failing(&lead).iter().map(beyond).join(", and ")
    );
    let claim = (Topic::Distance, "Far from the origin, hits go wrong.");
    Some(draft(measured, claim, &lead, &onsets, cause))
}

/// The first test in this `order` that fails along `axis`, and the others.
fn led_by<'a, K: Ord>(
    rows: &[&'a Row],
    axis: Column,
    order: impl Fn(&Onset) -> K,
) -> Option<(Onset<'a>, Vec<Onset<'a>>)> {
    let mut onsets = onsets(rows, axis);
    onsets.sort_by_key(order);
    let lead = onsets.remove(onsets.iter().position(|onset| !failing(onset).is_empty())?);
    let others = beside(&lead, onsets, rows);
    Some((lead, others))
}

fn is_lossy(row: &Row) -> bool {
    LOST_OR_MISPLACED.number(row) >= Some(NOTICEABLE)
}

/// The first row on each side at which something other than epsilon goes wrong.
fn failing<'a>(onset: &Onset<'a>) -> Vec<&'a Row> {
    let firsts = onset.failures().into_iter().flatten().map(|ends| ends[0]);
    firsts.filter(|row| !loses_to_epsilon(row)).collect()
}

/// For each test, the sweep along `axis` that fails on the most sides, and then soonest.
fn onsets<'a>(rows: &[&'a Row], axis: Column) -> Vec<Onset<'a>> {
    let of_test = |rows: &Vec<&'a Row>| {
        let curves = group(rows, &axes_except(&[axis]))
            .into_iter()
            .filter(|curve| curve.len() > 1);
        let onsets = curves.filter_map(|curve| Onset::of(&curve, axis, LOST_OR_MISPLACED));
        // To find every true hit is no merit in a test that gives false ones.
        let onsets =
            onsets.filter(|onset| noticeable(&onset.sound, FALSE_ACCEPTANCE_RATE).is_none());
        onsets.min_by_key(|onset| (Reverse(failing(onset).len()), onset.sound.len()))
    };
    by_test(rows).iter().filter_map(of_test).collect()
}

/// The `others`, each for the scene and the rays of the `lead` if it has a sweep with those.
fn beside<'a>(lead: &Onset, others: Vec<Onset<'a>>, rows: &[&'a Row]) -> Vec<Onset<'a>> {
    let task = axes_except(&[&TRACER_AXES[..], &[lead.axis]].concat());
    let alike = rows.such_that(|row| agree(row, lead.sound[0], &task));
    let mut alike = onsets(&alike, lead.axis);
    let test = |onset: &Onset<'a>| key(onset.sound[0], &[TRACER, KERNEL, DEVICE]);
    let best = |other: Onset<'a>| match alike.iter().position(|own| test(own) == test(&other)) {
        Some(place) if failing(&alike[place]).len() >= failing(&other).len() => alike.remove(place),
        _ => other,
    };
    others.into_iter().map(best).collect()
}

fn draft<'a>(
    measured: &MeasuredRows<'a>,
    (topic, claim): (Topic, &str),
    lead: &Onset<'a>,
    others: &[Onset<'a>],
    cause: String,
) -> Draft<'a> {
    let said = [KERNEL, lead.axis];
    let failed = failing(lead);
    let conditions = Conditions::of(failed[0], &said);
    let range = |onset: &Onset| Typed.stretch(onset.axis, onset.ends());
    let holds_there = |other: &&Onset| {
        let is_sound = |row: &&Row| other.sound.any(|sound| is_same_task(sound, row));
        failed.iter().all(is_sound) && other.sound.len() > lead.sound.len()
    };
    let better = others.iter().filter(holds_there);
    let better =
        better.min_by_key(|other| (Reverse(other.sound.len()), advice_rank(other.sound[0])));
    let instead = better.map_or(String::new(), |other| {
        let test = test_of(other.sound[0]);
        format!(", or use {test}, which holds {}", range(other))
    });
    let test = opening(test_of(failed[0]));
    let most = Typed.percent(1.0 - NOTICEABLE);
    let sides = lead.failures().into_iter().flatten();
    let hardest = Vec::from_iter(
        sides
            .filter(|ends| !loses_to_epsilon(ends[0]))
            .map(|ends| ends[1]),
    );
    let hardest = highest(&hardest, LOST_OR_MISPLACED).unwrap_or(failed[0]);
    let sentences = vec![
        format!(
            "{test} gets over {most} of the true hits right {}.",
            range(lead)
        ),
        cause,
        format!("At worst it {}.", flaws(hardest)),
        match lead.sound[..] {
            [only] => format!(
                "Keep the scene near {}{instead}.",
                Typed.at(lead.axis, only)
            ),
            _ => format!("Keep the scene within that range{instead}."),
        },
    ];
    let mut more = Vec::new();
    if let Some(row) = lead
        .beyond
        .concat()
        .iter()
        .find(|row| !row.diagnosis.is_empty())
    {
        let place = Typed.at(lead.axis, row);
        more.push(format!("Diagnosis at {place}: {}", row.diagnosis));
    }
    for other in others {
        if better.is_none_or(|better| !std::ptr::eq(better, other)) {
            let test = opening(test_of(other.sound[0]));
            let aside = conditions.aside(other.sound[0], &said);
            more.push(format!("{test} holds {}{aside}.", range(other)));
        }
    }
    // A row is accounted for if it lies beyond the range that is stated for its test.
    let is_beyond = |onset: &Onset, row: &Row| {
        let [least, most] = onset.ends().map(|row| onset.axis.value(row));
        let is_within = (least..=most).contains(&onset.axis.value(row));
        test_of(row) == test_of(onset.sound[0]) && !is_within && onset.fails()
    };
    let covers =
        measured.such_that(|row| others.iter().chain([lead]).any(|one| is_beyond(one, row)));
    let draft = Draft::new(topic, claim, sentences, conditions);
    draft.with_more(more).covering(covers)
}
