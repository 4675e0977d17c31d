//! The scales, and the distances from the origin, at which a test stops working.

use super::conditions::{Conditions, at, value};
use super::phrases::{advice_rank, by_test, flaws, is_same_task};
use super::{Draft, MeasuredRows};
use crate::base::floats::ulp;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::plan::outline::Topic;
use crate::present::names::{COURSE_KERNEL, is_built_in, opening, test_of};
use crate::present::onset::{NOTICEABLE, Onset, loses_to_epsilon, noticeable};
use crate::results::column::Column;
use crate::results::columns::{
    DEVICE, FALSE_ACCEPTANCE_RATE, KERNEL, LOST_OR_MISPLACED, OFFSET, SCALE, TRACER,
};
use crate::results::grouping::{TRACER_AXES, axes_except, group, key};
use crate::results::row::Row;

/// Beyond this many powers of ten from 1, a product of four lengths nears the ends of f32.
const EXTREME_DECADES: f64 = 8.0;

pub fn of_scale<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let mut onsets = onsets(&measured.rows, SCALE);
    onsets.sort_by_key(|onset| {
        (
            is_built_in(onset.sound[0]),
            onset.sound[0].kernel != COURSE_KERNEL,
        )
    });
    let lead = onsets.iter().position(|onset| !failing(onset).is_empty())?;
    let lead = onsets.remove(lead);
    let onsets = beside(&lead, onsets, &measured.rows);
    let rows = failing(&lead);
    let is_extreme = |row: &Row| is_built_in(row) && row.scale.log10().abs() >= EXTREME_DECADES;
    let claim = match rows.iter().all(|row| is_extreme(row)) {
        true => "f32 limits the size of a scene.".into(),
        false => format!("{} works only at some scales.", opening(test_of(rows[0]))),
    };
    let beyond = |row: &&Row| {
        let cause = match row.scale < 1.0 {
            _ if !is_extreme(row) => "",
            true => "products of lengths underflow, and ",
            false => "products of lengths overflow, and ",
        };
        format!("{}, {cause}it {}", at(SCALE, row), flaws(row))
    };
    let cause = format!(
        "At {}.",
        Vec::from_iter(rows.iter().map(beyond)).join("; at ")
    );
    Some(draft(
        measured,
        (Topic::Scale, claim),
        &lead,
        &onsets,
        cause,
    ))
}

pub fn of_distance<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    // To lose nothing of a scene that rounding has ruined is no merit.
    let is_telling =
        |row: &Row| !(row.has_collapsed() || row.too_coarse().is_some()) || is_lossy(row);
    let rows = measured.such_that(is_telling);
    let mut onsets = onsets(&rows, OFFSET);
    onsets.sort_by_key(|onset| onset.sound.len());
    let lead = onsets.iter().position(|onset| !failing(onset).is_empty())?;
    let lead = onsets.remove(lead);
    let onsets = beside(&lead, onsets, &rows);
    let row = *failing(&lead).last()?;
    let cause = format!(
        "At {}, where f32 values are {} apart, it {}.",
        at(OFFSET, row),
        short(ulp(row.offset.abs() + row.scale)),
        flaws(row)
    );
    let claim = "Far from the origin, hits go wrong.".into();
    Some(draft(
        measured,
        (Topic::Distance, claim),
        &lead,
        &onsets,
        cause,
    ))
}

fn is_lossy(row: &Row) -> bool {
    LOST_OR_MISPLACED.number(row) >= Some(NOTICEABLE)
}

/// The first row on each side at which something other than epsilon goes wrong.
fn failing<'a>(onset: &Onset<'a>) -> Vec<&'a Row> {
    let firsts = onset
        .failures()
        .into_iter()
        .flatten()
        .map(|[first, _]| first);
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
        onsets.min_by_key(|onset| (std::cmp::Reverse(failing(onset).len()), onset.sound.len()))
    };
    by_test(rows).iter().filter_map(of_test).collect()
}

/// The `others`, each for the scene and the rays of the `lead` if it has a sweep with those.
fn beside<'a>(lead: &Onset, others: Vec<Onset<'a>>, rows: &[&'a Row]) -> Vec<Onset<'a>> {
    let task = axes_except(&[&TRACER_AXES[..], &[lead.axis]].concat());
    let alike = Vec::from_iter(
        rows.iter()
            .copied()
            .filter(|row| key(row, &task) == key(lead.sound[0], &task)),
    );
    let mut alike = onsets(&alike, lead.axis);
    let test = |onset: &Onset<'a>| key(onset.sound[0], &[TRACER, KERNEL, DEVICE]);
    let best = |other: Onset<'a>| match alike.iter().position(|own| test(own) == test(&other)) {
        Some(place) if failing(&alike[place]).len() >= failing(&other).len() => alike.remove(place),
        _ => other,
    };
    others.into_iter().map(best).collect()
}

fn range(onset: &Onset) -> String {
    match onset.sound[..] {
        [first, .., last] => format!(
            "from {} to {}",
            at(onset.axis, first),
            value(onset.axis, last)
        ),
        _ => format!("at {}", at(onset.axis, onset.sound[0])),
    }
}

fn draft<'a>(
    measured: &MeasuredRows<'a>,
    (topic, claim): (Topic, String),
    lead: &Onset<'a>,
    others: &[Onset<'a>],
    cause: String,
) -> Draft<'a> {
    let said = [KERNEL, lead.axis];
    let failed = failing(lead);
    let mut draft = Draft::new(topic, claim, Conditions::of(failed[0], &said));
    let holds_there = |other: &&Onset| {
        let is_sound = |row: &&Row| other.sound.iter().any(|sound| is_same_task(sound, row));
        failed.iter().all(is_sound) && other.sound.len() > lead.sound.len()
    };
    let better = others.iter().filter(holds_there);
    let better = better.min_by_key(|other| {
        (
            std::cmp::Reverse(other.sound.len()),
            advice_rank(other.sound[0]),
        )
    });
    let instead = better.map(|other| {
        format!(
            ", or use {}, which holds {}",
            test_of(other.sound[0]),
            range(other)
        )
    });
    draft.sentences = vec![
        format!(
            "{} gets over {} of the true hits right {}.",
            opening(test_of(failed[0])),
            Typed.percent(1.0 - NOTICEABLE),
            range(lead)
        ),
        cause,
        match lead.sound[..] {
            [only] => format!(
                "Keep the scene near {}{}.",
                at(lead.axis, only),
                instead.unwrap_or_default()
            ),
            _ => format!(
                "Keep the scene within that range{}.",
                instead.unwrap_or_default()
            ),
        },
    ];
    let diagnosed = lead
        .beyond
        .iter()
        .flatten()
        .find(|row| !row.diagnosis.is_empty());
    draft.more.extend(diagnosed.map(|row| {
        format!(
            "Likely diagnosis at {}: {}",
            at(lead.axis, row),
            row.diagnosis
        )
    }));
    for other in others
        .iter()
        .filter(|other| better.is_none_or(|better| !std::ptr::eq(better, *other)))
    {
        let row = other.sound[0];
        let aside = draft.conditions.aside(row, &said);
        draft.more.push(format!(
            "{} holds {}{aside}.",
            opening(test_of(row)),
            range(other)
        ));
    }

    // A row is accounted for if it lies beyond the range that is stated for its test.
    for onset in others.iter().chain([lead]) {
        let [least, most] = onset.ends().map(|row| onset.axis.value(row));
        let is_beyond = |row: &Row| {
            test_of(row) == test_of(onset.sound[0])
                && !(least..=most).contains(&onset.axis.value(row))
                && !onset.failures().iter().all(Option::is_none)
        };
        draft.covers.extend(measured.such_that(is_beyond));
    }
    draft
}
