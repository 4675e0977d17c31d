//! What a chart shows of a rate of wrong answers.

use std::cmp::Reverse;

use itertools::Itertools;

use super::epsilon;
use super::phrases::{advice_rank, is_same_task};
use super::wording::predicate;
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::counted;
use crate::base::words::Cause;
use crate::present::charts::{Selection, shares};
use crate::present::names::where_lost;
use crate::present::onset::{NOTICEABLE, Onset, highest, loses_to_epsilon};
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    EPSILON, FALSE_ACCEPTANCE_RATE, LOSS, RELATIVE_EPSILON, SCALE, WRONG_DISTANCE_RATE,
};
use crate::results::grouping::{Rows, TRACER_AXES, agree, group};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

/// That a rate is zero in all these rows, and the worst that this would pass over.
fn none(measure: Column, rows: &[&Row], whose: &str) -> String {
    let rates = [LOSS, WRONG_DISTANCE_RATE, FALSE_ACCEPTANCE_RATE].into_iter();
    let harm = rates
        .filter_map(|rate| Some((rate, highest(rows, rate)?)))
        .filter(|(rate, row)| rate.number(row) >= Some(NOTICEABLE))
        .max_by_key(|(rate, row)| rate.value(row));
    let but = match (harm, rows.iter().filter_map(|row| row.collapsed).max()) {
        (Some((rate, row)), _) => format!(", but at worst {}", Typeset.amount(rate, row)),
        (None, Some(most @ 1..)) => format!(
            ", but rounding collapses up to {}",
            counted(most, "triangle")
        ),
        _ => String::new(),
    };
    let row = highest(rows, measure).unwrap_or(rows[0]);
    format!("{} in these rows{whose}{but}", Typeset.amount(measure, row))
}

/// `under 1% of true hits are lost`.
fn negligible(measure: Column, row: &Row) -> Option<String> {
    let limit = Typeset.percent(NOTICEABLE);
    Some(format!("under {limit} of {}", predicate(measure, row)?))
}

/// `from scale 0.01 to 100 with the exact kernel`.
fn sound_stretch(chart: &Selection, onset: &Onset) -> String {
    Typeset.stretch(onset.axis, onset.ends()) + &chart.setting(onset.sound[0], &[onset.axis])
}

/// Where along `x` the rate sets in, or else where it is highest, and the row that this quotes.
pub fn along_lines(chart: &Selection) -> Option<(String, Option<usize>)> {
    let measure = chart.request.measure;
    let axis = chart.request.along[0];
    let rows = chart.focus();
    let peak = highest(&rows, measure)?;
    let curves = chart.curves(&rows);
    if let Some(law) = one_curve(chart) {
        return Some((law, None));
    }
    if measure.number(peak) == Some(0.0) {
        let whose = match curves.len() {
            _ if rows.len() == chart.rows.len() => String::new(),
            1 => chart.setting(peak, &[axis]),
            _ => return None,
        };
        return Some((none(measure, &rows, &whose), None));
    }
    // The line nearest the scene's own size speaks for the rest, or else the one that fails soonest.
    let precedence = |onset: &Onset| {
        let shrinking =
            (axis == EPSILON).then(|| Value::Number(onset.sound[0].scale.log10().abs()));
        (shrinking, onset.sound.len())
    };
    let onset = (curves.iter())
        .filter_map(|curve| Onset::of(curve, axis, measure))
        .filter(Onset::fails)
        .min_by_key(|onset| (precedence(onset), Reverse(onset.steepness())));
    let (ends, cause) = match onset.as_ref().map(|onset| (onset, onset.failures())) {
        Some((onset, [Some(_), Some(_)])) => {
            let stretch = sound_stretch(chart, onset);
            return Some((
                format!("{} only {stretch}", negligible(measure, peak)?),
                None,
            ));
        }
        Some((_, [Some(ends), _] | [_, Some(ends)])) => {
            (ends, cause(measure, axis, ends[0], &rows))
        }
        _ => ([peak; 2], None),
    };
    let cause = cause.map_or(String::new(), |cause| format!("{cause}: "));
    let amounts = Typeset.setting_in(measure, axis, ends);
    let whose = chart.setting(ends[0], &[axis]);
    let has_two_parts = amounts != Typeset.setting_in(measure, axis, [ends[0]; 2]);
    let comma = if has_two_parts && !whose.is_empty() {
        ","
    } else {
        ""
    };
    Some((format!("{cause}{amounts}{comma}{whose}"), Some(ends[0].row)))
}

/// Why a rate sets in at the row `first`, if epsilon is why.
fn cause(measure: Column, axis: Column, first: &Row, rows: &[&Row]) -> Option<&'static str> {
    let falls = !rows
        .any(|row| row.epsilon > first.epsilon && measure.number(row) >= measure.number(first));
    if measure == FALSE_ACCEPTANCE_RATE && axis == EPSILON && falls {
        return Some("a small epsilon lets false hits in");
    }
    let is_by_epsilon =
        measure == LOSS && epsilon::SWEPT.contains(&axis) && loses_to_epsilon(first);
    is_by_epsilon.then(|| epsilon::claim(first, Some(axis)).0)
}

/// That the loss follows epsilon / scale², if it never surely falls as that grows.
fn one_curve(chart: &Selection) -> Option<String> {
    let along = &chart.request.along;
    let has_both =
        *along == [RELATIVE_EPSILON] || (along.contains(&SCALE) && along.contains(&EPSILON));
    if !has_both || chart.request.measure != LOSS {
        return None;
    }
    let rows = chart
        .rows
        .such_that(|row| RELATIVE_EPSILON.number(row).is_some());
    let rows = rows.in_order_of(RELATIVE_EPSILON);
    let intervals = rows.iter().filter_map(|row| LOSS.interval(row));
    let never_falls = intervals
        .tuple_windows()
        .all(|([low, _], [_, high])| high >= low);
    let is_about_both = EPSILON.varies(&rows) && SCALE.varies(&rows);
    let onset = Onset::of(&rows, RELATIVE_EPSILON, LOSS)?;
    let holds = never_falls && is_about_both && matches!(onset.failures(), [None, Some(_)]);
    let most = Typeset.value(RELATIVE_EPSILON, onset.ends()[1]);
    let limit = Typeset.percent(NOTICEABLE);
    holds.then(|| {
        format!("only epsilon / scale² matters: up to {most}, under {limit} of hits are lost")
    })
}

pub fn on_a_map(chart: &Selection) -> Option<String> {
    one_curve(chart)
        .or_else(|| widest(chart))
        .or_else(|| contrast(chart))
}

/// On a map of names against a quantity: the widest sound stretch, beside the narrowest.
fn widest(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let is_name = |axis: Column| matches!(axis.content, Content::Name(_));
    let [name, axis] = match chart.request.along[..] {
        [x, y] if is_name(x) && !is_name(y) => [x, y],
        [x, y] if is_name(y) && !is_name(x) => [y, x],
        _ => return None,
    };
    let curves = group(&chart.rows, &[&[name][..], &chart.facets].concat());
    let onsets = Vec::from_iter(
        curves
            .iter()
            .filter_map(|curve| Onset::of(curve, axis, measure)),
    );
    let most = onsets.iter().max_by_key(|onset| onset.sound.len())?;
    let least = onsets.iter().rev().min_by_key(|onset| onset.sound.len())?;
    let [wide, narrow] = [most, least].map(|onset| sound_stretch(chart, onset));
    let negligible = negligible(measure, most.sound[0])?;
    (least.sound.len() < most.sound.len())
        .then(|| format!("{negligible} {wide}, but only {narrow}"))
}

/// The highest rate, beside the lowest in its panel.
pub fn contrast(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let most = highest(&chart.focus(), measure)?;
    if !chart.rows.any(|row| measure.number(row) != Some(0.0)) {
        return Some(none(measure, &chart.rows, ""));
    }
    let is_peer = |row: &Row| agree(row, most, &chart.facets) && measure.number(row).is_some();
    let mut peers = chart.rows.such_that(is_peer);
    // Where tests differ, they are compared on the same scene and rays.
    if TRACER_AXES.iter().any(|axis| axis.varies(&peers)) {
        peers.retain(|row| is_same_task(row, most));
    }
    let least = peers
        .iter()
        .min_by_key(|row| (measure.value(row), advice_rank(row)))?;
    let first = Typeset.amount(measure, most) + &chart.setting(most, &[]);
    let second = Typeset.value(measure, least) + &chart.setting(least, &chart.facets);
    Some(match measure.value(least) < measure.value(most) {
        true => format!("{first}, and {second}"),
        false => first,
    })
}

/// The cause that loses the most in these rows.
fn main_cause(rows: &[&Row]) -> Option<Cause> {
    let lost = |cause: &Cause| {
        let counts = rows.iter().filter_map(|row| row.rejected(*cause));
        counts.fold(0, u64::saturating_add)
    };
    let causes = Cause::OF_LOSS
        .iter()
        .copied()
        .filter(|cause| lost(cause) > 0);
    causes.max_by_key(|cause| (lost(cause), *cause != Cause::Unnamed))
}

pub fn causes(chart: &Selection) -> Option<String> {
    let axis = chart.request.along[0];
    let slots = group(&chart.rows.in_order_of(axis), &[axis]);
    let ends = [slots.first()?, slots.last()?];
    let [first, last] = ends.map(|rows| Typeset.at(axis, rows[0]));
    let how = match ends.map(|rows| main_cause(rows).map(where_lost)) {
        [Some(low), Some(high)] if low != high && axis.number(slots[0][0]).is_some() => {
            format!("{low} at {first}, and {high} at {last}")
        }
        _ => where_lost(main_cause(&chart.rows)?).into(),
    };
    Some(format!("hits are mainly lost {how}"))
}

/// The share of the wrong answers in these rows that are faults, if there are any and all were judged.
pub fn fault_share(rows: &[&Row]) -> Option<f64> {
    let sum = |read: fn(&Row) -> Option<u64>| -> Option<f64> {
        rows.iter().map(|row| Some(read(row)? as f64)).sum()
    };
    Some(sum(|row| row.faults)? / sum(Row::wrong_answers)?).filter(|share| share.is_finite())
}

/// That share, where it is highest and lowest.
pub fn severity(chart: &Selection) -> Option<String> {
    let axes = match chart.facets.is_empty() {
        true => chart.varying(),
        false => chart.facets.clone(),
    };
    let shares = group(&chart.rows, &axes)
        .into_iter()
        .filter_map(|rows| Some((fault_share(&rows)?, chart.named(rows[0], &axes))))
        .sorted_by(|a, b| b.0.total_cmp(&a.0))
        .collect_vec();
    let [(most, worse), (least, better)] = [shares.first()?, shares.last()?];
    let faults = format!("{} of the wrong answers are faults", Typeset.percent(*most));
    Some(match *most {
        0.0 => "rounding explains every wrong answer in these rows".into(),
        _ if most == least => faults,
        _ => format!(
            "{faults} with {worse}, and {} with {better}",
            Typeset.percent(*least)
        ),
    })
}

pub fn determinants(chart: &Selection) -> Option<String> {
    let limit = COURSE_EPSILON.log10() + 1e-9;
    let rejected = |row: &Row| {
        let bins = chart.histograms.get(&row.row)?;
        let kept = shares(bins).filter(|(bin, _)| bin.log10_high > limit);
        let is_any = bins.iter().any(|bin| bin.log10_high <= limit);
        let share = is_any.then(|| 1.0 - kept.map(|bin| bin.1).sum::<f64>());
        Some((share.unwrap_or(0.0), chart.setting(row, &[])))
    };
    let rows = chart.focus();
    let all = rows.iter().filter_map(|row| rejected(row));
    let (share, whose) = all.min_by(|a, b| b.0.total_cmp(&a.0))?;
    Some(match share {
        0.0 if rows.len() == chart.rows.len() => {
            "every true hit has a determinant above the course's epsilon".into()
        }
        _ => format!(
            "the course's epsilon rejects {} of the true hits{whose}",
            Typeset.percent(share)
        ),
    })
}
