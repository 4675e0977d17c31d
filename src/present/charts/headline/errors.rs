//! Titles for charts of wrong answers.

use std::cmp::Reverse;

use super::{Headline, at, focus, named, setting, stretch, value, varying};
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::counted;
use crate::base::words::{Cause, KernelName};
use crate::present::charts::determinants::shares;
use crate::present::charts::selection::Selection;
use crate::present::names::where_lost;
use crate::present::onset::{NOTICEABLE, Onset, highest, loses_to_epsilon};
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    EPSILON, ERROR_RATE, ESCAPE_RATE, FALSE_ACCEPTANCE_RATE, FAULT_RATE, LEAK_RATE, LOSS,
    LOST_OR_MISPLACED, RELATIVE_EPSILON, ROUNDING_RATE, SCALE, SELF_HIT_RATE, TRIANGLES,
    WRONG_DISTANCE_RATE,
};
use crate::results::grouping::{TRACER_AXES, axes_except, group, key};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

/// What a rate counts: `true hits are lost`.
fn predicate(measure: Column, row: &Row) -> Option<&'static str> {
    let predicates = [
        (LOSS, "true hits are lost"),
        (LOST_OR_MISPLACED, "true hits are lost or misplaced"),
        (
            ESCAPE_RATE,
            if row.true_hits == Some(row.ray_count) {
                "rays escape"
            } else {
                "the rays that should hit escape"
            },
        ),
        (FALSE_ACCEPTANCE_RATE, "rays get a false hit"),
        (WRONG_DISTANCE_RATE, "rays get a misplaced hit"),
        (FAULT_RATE, "rays get a fault"),
        (ROUNDING_RATE, "rays are wrong by rounding"),
        (ERROR_RATE, "rays get a wrong answer"),
        (SELF_HIT_RATE, "rays have acne"),
        (LEAK_RATE, "rays leak"),
    ];
    predicates
        .iter()
        .find(|known| known.0 == measure)
        .map(|known| known.1)
}

/// A rate as a clause: `6% of true hits are lost`.
pub fn amount(measure: Column, row: &Row) -> String {
    let Some(predicate) = predicate(measure, row) else {
        return format!("{}: {}", measure.label, value(measure, row));
    };
    match measure.number(row) {
        Some(0.0) => format!("no {}", predicate.trim_start_matches("the ")),
        Some(1.0) => format!("all {predicate}"),
        _ => format!("{} of {predicate}", value(measure, row)),
    }
}

/// `, but …`: the worst that a rate of zero would pass over.
fn other_harm(rows: &[&Row]) -> String {
    let rates = [LOSS, WRONG_DISTANCE_RATE, FALSE_ACCEPTANCE_RATE].into_iter();
    let harms = rates.filter_map(|rate| Some((rate, highest(rows, rate)?)));
    let harm = harms
        .filter(|(rate, row)| rate.number(row) >= Some(NOTICEABLE))
        .max_by_key(|(rate, row)| rate.value(row));
    match (harm, rows.iter().filter_map(|row| row.collapsed).max()) {
        (Some((rate, row)), _) => format!(", but at worst {}", amount(rate, row)),
        (None, Some(most @ 1..)) => format!(
            ", but rounding collapses up to {}",
            counted(most, "triangle")
        ),
        _ => String::new(),
    }
}

/// Where along `x` the rate sets in, or else where it is highest.
pub fn onset<'a>(selection: &Selection<'a>) -> Option<Headline<'a>> {
    let measure = selection.request.measure;
    let axis = selection.request.along[0];
    let rows = focus(selection);
    let peak = highest(&rows, measure)?;
    if let Some(text) = one_curve(selection) {
        return Some(text.into());
    }
    if measure.number(peak) == Some(0.0) {
        let is_part = rows.len() < selection.rows.len() && selection.curves(&rows).len() == 1;
        let whose = if is_part {
            setting(selection, peak, &[axis])
        } else {
            String::new()
        };
        let is_all = rows.len() == selection.rows.len();
        return (is_all || is_part).then(|| {
            format!(
                "{} in these rows{whose}{}",
                amount(measure, peak),
                other_harm(&rows)
            )
            .into()
        });
    }
    let curves = selection.curves(&rows);
    let onsets = curves
        .iter()
        .filter_map(|curve| Onset::of(curve, axis, measure));
    // The line nearest the scene's own size speaks for the rest, or else the one that fails soonest.
    let shrinking = |onset: &Onset| {
        if axis == EPSILON {
            onset.sound[0].scale.log10().abs()
        } else {
            0.0
        }
    };
    let failing = onsets.filter(|onset| onset.failures().iter().any(Option::is_some));
    let onset = failing.min_by_key(|onset| {
        (
            Value::Number(shrinking(onset)),
            onset.sound.len(),
            Reverse(onset.steepness()),
        )
    });
    if let Some(onset) = onset
        .as_ref()
        .filter(|onset| onset.failures().iter().all(Option::is_some))
    {
        let whose = setting(selection, onset.sound[0], &[axis]);
        return Some(
            format!(
                "under {} of {} only {}{whose}",
                Typeset.percent(NOTICEABLE),
                predicate(measure, peak)?,
                stretch(axis, onset.ends())
            )
            .into(),
        );
    }
    let Some([first, last]) = onset.and_then(|onset| onset.failures().into_iter().flatten().next())
    else {
        let text = format!(
            "{} at {}{}",
            amount(measure, peak),
            at(axis, peak),
            setting(selection, peak, &[axis])
        );
        return Some(Headline {
            text,
            row: Some(peak),
        });
    };
    let falls = rows
        .iter()
        .all(|row| row.epsilon <= first.epsilon || measure.number(row) < measure.number(first));
    let claim = match axis {
        _ if measure == FALSE_ACCEPTANCE_RATE && axis == EPSILON && falls => {
            "a small epsilon lets false hits in: "
        }
        _ if measure != LOSS || !loses_to_epsilon(first) => "",
        _ if [SCALE, TRIANGLES].contains(&axis) => "small triangles vanish: ",
        _ if axis == EPSILON => "a large epsilon loses hits: ",
        _ => "",
    };
    let is_much_more = measure.number(last)? >= (2.0 * measure.number(first)?).min(1.0);
    let then = match first.row == last.row || !is_much_more {
        true => String::new(),
        false => format!(", and {} at {}", value(measure, last), at(axis, last)),
    };
    let whose = match setting(selection, first, &[axis]) {
        whose if whose.is_empty() || then.is_empty() => whose,
        whose => format!(",{whose}"),
    };
    Some(Headline {
        text: format!(
            "{claim}{} at {}{then}{whose}",
            amount(measure, first),
            at(axis, first)
        ),
        row: Some(first),
    })
}

/// The rows in order of epsilon / scale², if the loss never surely falls along that order.
fn by_relative_epsilon<'a>(selection: &Selection<'a>) -> Option<Vec<&'a Row>> {
    let mut rows = selection.rows.clone();
    rows.retain(|row| RELATIVE_EPSILON.number(row).is_some());
    rows.sort_by_key(|row| RELATIVE_EPSILON.value(row));
    let intervals = Vec::from_iter(rows.iter().filter_map(|row| LOSS.interval(row)));
    let never_falls = intervals.windows(2).all(|pair| pair[1][1] >= pair[0][0]);
    let is_about_both =
        EPSILON.varies(&rows) && SCALE.varies(&rows) && selection.request.measure == LOSS;
    (never_falls && is_about_both).then_some(rows)
}

fn one_curve(selection: &Selection) -> Option<String> {
    let along = &selection.request.along;
    let has_both =
        *along == [RELATIVE_EPSILON] || (along.contains(&SCALE) && along.contains(&EPSILON));
    let rows = by_relative_epsilon(selection).filter(|_| has_both)?;
    let onset = Onset::of(&rows, RELATIVE_EPSILON, LOSS)?;
    let [None, Some(_)] = onset.failures() else {
        return None;
    };
    Some(format!(
        "only epsilon / scale² matters: up to {}, under {} of hits are lost",
        Typeset.number(RELATIVE_EPSILON.number(onset.ends()[1])?, 3),
        Typeset.percent(NOTICEABLE)
    ))
}

pub fn map(selection: &Selection) -> Option<String> {
    one_curve(selection)
        .or_else(|| widest(selection))
        .or_else(|| contrast(selection))
}

/// On a map of names against a quantity: the widest sound stretch, beside the narrowest.
fn widest(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let (names, quantities): (Vec<Column>, Vec<Column>) = request
        .along
        .iter()
        .partition(|axis| matches!(axis.content, Content::Name(_)));
    let ([_], &[axis]) = (&names[..], &quantities[..]) else {
        return None;
    };
    let curves = group(&selection.rows, &[&names[..], &selection.facets].concat());
    let onsets = Vec::from_iter(
        curves
            .iter()
            .filter_map(|curve| Onset::of(curve, axis, request.measure)),
    );
    let most = onsets.iter().max_by_key(|onset| onset.sound.len())?;
    let least = onsets
        .iter()
        .rev()
        .min_by_key(|onset| onset.sound.len())
        .filter(|least| least.sound.len() < most.sound.len())?;
    let told = |onset: &Onset| {
        format!(
            "{}{}",
            stretch(axis, onset.ends()),
            setting(selection, onset.sound[0], &[axis])
        )
    };
    let what = predicate(request.measure, most.sound[0])?;
    Some(format!(
        "under {} of {what} {}, but only {}",
        Typeset.percent(NOTICEABLE),
        told(most),
        told(least)
    ))
}

/// The highest rate, beside the lowest in its panel.
pub fn contrast(selection: &Selection) -> Option<String> {
    let measure = selection.request.measure;
    let most = highest(&focus(selection), measure)?;
    let mut peers = selection.rows.clone();
    peers.retain(|row| {
        key(row, &selection.facets) == key(most, &selection.facets) && measure.number(row).is_some()
    });
    if selection
        .rows
        .iter()
        .all(|row| measure.number(row) == Some(0.0))
    {
        return Some(format!(
            "{} in these rows{}",
            amount(measure, most),
            other_harm(&selection.rows)
        ));
    }
    let first = format!("{}{}", amount(measure, most), setting(selection, most, &[]));
    // Where tests differ, they are compared on the same scene and rays.
    if TRACER_AXES.iter().any(|axis| axis.varies(&peers)) {
        let task = axes_except(&TRACER_AXES);
        peers.retain(|row| key(row, &task) == key(most, &task));
    }
    // Of several with none, the one that is built to have none is the one to name.
    let least = peers
        .iter()
        .min_by_key(|row| (measure.value(row), row.kernel != KernelName::Watertight))?;
    Some(match measure.value(least) < measure.value(most) {
        true => format!(
            "{first}, and {}{}",
            value(measure, least),
            setting(selection, least, &selection.facets)
        ),
        false => first,
    })
}

/// The cause that loses the most in these rows.
fn main_cause(rows: &[&Row]) -> Option<Cause> {
    let lost = |cause: &Cause| {
        rows.iter()
            .filter_map(|row| row.rejected(*cause))
            .fold(0, u64::saturating_add)
    };
    Cause::OF_LOSS
        .iter()
        .copied()
        .filter(|cause| lost(cause) > 0)
        .max_by_key(|cause| (lost(cause), *cause != Cause::Unnamed))
}

pub fn causes(selection: &Selection) -> Option<String> {
    let axis = selection.request.along[0];
    let mut rows = selection.rows.clone();
    rows.sort_by_key(|row| axis.value(row));
    let slots = group(&rows, &[axis]);
    let ends = [slots.first()?, slots.last()?];
    Some(match ends.map(|rows| main_cause(rows)) {
        [Some(low), Some(high)] if low != high && axis.number(rows[0]).is_some() => format!(
            "hits are mainly lost {} at {}, and {} at {}",
            where_lost(low),
            at(axis, ends[0][0]),
            where_lost(high),
            at(axis, ends[1][0])
        ),
        _ => format!("hits are mainly lost {}", where_lost(main_cause(&rows)?)),
    })
}

/// The share of wrong answers that are faults, where it is highest and lowest.
pub fn severity(selection: &Selection) -> Option<String> {
    let axes = if selection.facets.is_empty() {
        varying(selection)
    } else {
        selection.facets.clone()
    };
    let groups = group(&selection.rows, &axes);
    let share = |rows: &Vec<&Row>| {
        let sum = |read: fn(&Row) -> Option<u64>| {
            rows.iter()
                .filter_map(|row| read(row))
                .map(|n| n as f64)
                .sum::<f64>()
        };
        let share = sum(|row| row.faults) / sum(Row::wrong_answers);
        share
            .is_finite()
            .then(|| (share, named(selection, rows[0], &axes)))
    };
    let mut shares = Vec::from_iter(groups.iter().filter_map(share));
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [(most, worse), (least, better)] = [shares.first()?, shares.last()?];
    Some(match *most {
        0.0 => "rounding explains every wrong answer in these rows".into(),
        _ if most == least => format!("{} of the wrong answers are faults", Typeset.percent(*most)),
        _ => format!(
            "{} of the wrong answers are faults with {worse}, and {} with {better}",
            Typeset.percent(*most),
            Typeset.percent(*least)
        ),
    })
}

pub fn determinants(selection: &Selection) -> Option<String> {
    let limit = COURSE_EPSILON.log10() + 1e-9;
    let rejected = |row: &&Row| {
        let bins = selection.histograms.get(&row.row)?;
        let kept: f64 = shares(bins)
            .filter(|(bin, _)| bin.log10_high > limit)
            .map(|bin| bin.1)
            .sum();
        let is_any = bins.iter().any(|bin| bin.log10_high <= limit);
        Some((
            if is_any { 1.0 - kept } else { 0.0 },
            setting(selection, row, &[]),
        ))
    };
    let rows = focus(selection);
    let (share, whose) = rows
        .iter()
        .filter_map(rejected)
        .min_by(|a, b| b.0.total_cmp(&a.0))?;
    Some(match share {
        0.0 if rows.len() == selection.rows.len() => {
            "every true hit has a determinant above the course's epsilon".into()
        }
        _ => format!(
            "the course's epsilon rejects {} of the true hits{whose}",
            Typeset.percent(share)
        ),
    })
}
