//! What a chart shows of a rate of wrong answers.

use std::cmp::Reverse;

use itertools::Itertools;

use super::chart::led_by;
use super::epsilon;
use super::phrases::{advice_rank, is_same_task};
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{counted, round_towards};
use crate::base::words::Cause;
use crate::present::charts::{Selection, shares};
use crate::present::names::where_lost;
use crate::present::onset::{NOTICEABLE, Onset, highest, loses_to_epsilon};
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    EPSILON, FALSE_ACCEPTANCE_RATE, FAULT_RATE, LOSS, LOST_OR_MISPLACED, RELATIVE_EPSILON, SCALE,
    WRONG_DISTANCE_RATE,
};
use crate::results::grouping::{Rows, TRACER_AXES, group};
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

/// `from scale 0.01 to 100 with the exact kernel`.
fn sound_stretch(chart: &Selection, onset: &Onset) -> String {
    Typeset.stretch(onset.axis, onset.ends()) + &chart.setting(onset.sound[0], &[onset.axis])
}

/// `up to 6% of true hits are lost`, for the highest of several `rows`.
fn up_to(measure: Column, rows: &[&Row]) -> Option<String> {
    let most = highest(rows, measure)?;
    let is_alike = |row: &&Row| Typeset.roughly(measure, row) == Typeset.roughly(measure, most);
    let amount = Typeset.amount(measure, most);
    Some(match measure.number(most) {
        _ if rows.iter().all(is_alike) => amount,
        Some(1.0) => format!("at worst {amount}"),
        _ => format!("up to {amount}"),
    })
}

/// `, but at worst 30% at scale 0.01`, where the highlighted lines are sound up to their `peak`, and another is not.
fn in_grey_lines(chart: &Selection, peak: &Row) -> String {
    let measure = chart.request.measure;
    let fails = |row: &Row| measure.trial().is_some() && measure.number(row) >= Some(NOTICEABLE);
    let worst = highest(&chart.rows, measure).filter(|row| fails(row) && !fails(peak));
    worst.map_or(String::new(), |row| {
        let whose = chart.setting(row, &chart.request.along);
        format!(", but at worst {}{whose}", Typeset.roughly(measure, row))
    })
}

/// Where along `x` the rate sets in, or else how high it gets.
pub fn along_lines(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let axis = chart.request.along[0];
    let rows = chart.focus();
    let peak = highest(&rows, measure)?;
    let curves = chart.curves(&rows);
    if let Some(law) = one_curve(chart) {
        return Some(law);
    }
    let is_rate = measure.trial().is_some();
    let limits: &[f64] = match measure.number(peak)? {
        0.0 => {
            let whose = match curves.len() {
                _ if rows.len() == chart.rows.len() => String::new(),
                1 => chart.setting(peak, &[axis]),
                _ => return None,
            };
            return Some(none(measure, &rows, &whose) + &in_grey_lines(chart, peak));
        }
        // A stray event is no onset, and to pass a limit by a hair is no news.
        peak if peak < NOTICEABLE / 10.0 => &[],
        peak if peak < 2.0 * NOTICEABLE || !is_rate => &[0.0],
        _ => &[NOTICEABLE, 0.0],
    };
    // The line nearest the scene's own size speaks for the rest, or else the one that fails soonest.
    let precedence = |onset: &Onset| {
        let shrinking =
            (axis == EPSILON).then(|| Value::Number(onset.sound[0].scale.log10().abs()));
        (shrinking, onset.sound.len())
    };
    let worst_line = curves
        .iter()
        .find(|curve| curve.any(|row| row.row == peak.row))?;
    let onset_under = |&limit: &f64| {
        let speaks = |curve: &&Vec<&Row>| limit > 0.0 || std::ptr::eq(*curve, worst_line);
        (curves.iter().filter(speaks))
            .filter_map(|curve| Onset::under(limit, curve, axis, measure))
            .filter(Onset::fails)
            .min_by_key(|onset| (precedence(onset), Reverse(onset.steepness())))
    };
    // A line that is never sound must not hide behind one that is.
    let is_ever_sound = |&limit: &f64| Onset::under(limit, worst_line, axis, measure).is_some();
    let mut limits = limits
        .iter()
        .filter(|limit| is_ever_sound(limit) || axis == EPSILON);
    let Some(onset) = limits.find_map(onset_under) else {
        let claim = up_to(measure, worst_line).filter(|_| is_rate)?;
        return Some(led_by(&chart.setting(peak, &[axis]), &claim) + &in_grey_lines(chart, peak));
    };
    let claim = match onset.failures() {
        [Some(_), Some(_)] => format!(
            "{} {}, and at worst {} outside that range",
            Typeset.negligible(&onset)?,
            Typeset.stretch(axis, onset.ends()),
            Typeset.roughly(measure, highest(&onset.beyond.concat(), measure)?)
        ),
        [below, above] => {
            let side = usize::from(above.is_some());
            let cause =
                cause(&onset, below.or(above)?[0], side).map(|cause| cause.to_lowercase() + ": ");
            cause.unwrap_or_default() + &Typeset.onset(&onset, side)?
        }
    };
    Some(led_by(&chart.setting(onset.sound[0], &[axis]), &claim))
}

/// Why a rate sets in at the row `first` on this `side`, if epsilon is why.
fn cause(onset: &Onset, first: &Row, side: usize) -> Option<&'static str> {
    let Onset { axis, measure, .. } = *onset;
    if measure == FALSE_ACCEPTANCE_RATE && axis == EPSILON && side == 0 {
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
    let [_, most] = Typeset.ends(RELATIVE_EPSILON, onset.ends());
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

/// On a map of names against a quantity: the widest sound stretch, and where the narrowest has ended.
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
    let failures = least.failures().into_iter().flatten();
    let failures = failures
        .map(|[first, _]| Typeset.by(least, first))
        .join(" and by ");
    let claim = format!(
        "{} {}, but {} has failed by {failures}",
        Typeset.negligible(most)?,
        sound_stretch(chart, most),
        chart.named(least.sound[0], &[&[name][..], &chart.facets].concat())
    );
    (least.sound.len() < most.sound.len() && least.fails()).then_some(claim)
}

/// The highest rate of the worst test, beside the highest of the best. With one test, rows stand in for tests.
pub fn contrast(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let most = highest(&chart.focus(), measure)?;
    if !chart.rows.any(|row| measure.number(row) != Some(0.0)) {
        return Some(none(measure, &chart.rows, ""));
    }
    let (tests, tasks): (Vec<_>, Vec<_>) =
        (chart.varying().into_iter()).partition(|axis| TRACER_AXES.contains(axis));
    let (apart, pooled) = match tests.is_empty() {
        true => (tasks, Vec::new()),
        false => (tests, tasks),
    };
    let groups = group(
        &chart.rows.such_that(|row| measure.number(row).is_some()),
        &apart,
    );
    let worst = groups
        .iter()
        .find(|rows| rows.any(|row| row.row == most.row))?;
    let first = up_to(measure, worst)? + &chart.setting(most, &pooled);
    // A test that was spared the hardest task is no rival.
    let rivals = groups
        .iter()
        .filter(|rows| pooled.is_empty() || rows.any(|row| is_same_task(row, most)));
    let (best, rows) = rivals
        .filter(|rows| most.is_ruined() || rows.any(|row| !row.is_ruined()))
        .filter_map(|rows| Some((highest(rows, measure)?, rows.len())))
        .min_by_key(|(row, _)| (measure.value(row), chart.is_subdued(row), advice_rank(row)))?;
    let second = Typeset.roughly(measure, best);
    let bound = match measure.number(best)? {
        rate if rows > 1 && rate > 0.0 => format!(
            "at most {}",
            Typeset.percent_to(2, round_towards(rate, 1.1 * rate))
        ),
        _ => second.clone(),
    };
    Some(
        match measure.value(best) < measure.value(most) && second != Typeset.roughly(measure, most)
        {
            true => format!("{first}, and {bound}{}", chart.setting(best, &pooled)),
            false => first,
        },
    )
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

/// The main cause on each side of a sound stretch, or else of all rows.
pub fn causes(chart: &Selection) -> Option<String> {
    let axis = chart.request.along[0];
    let by_side = || {
        let (_, rows) = chart.panels().exactly_one().ok()?;
        let onset =
            Onset::of(&rows, axis, LOST_OR_MISPLACED).filter(|_| axis.number(rows[0]).is_some())?;
        let [below, above] = onset
            .beyond
            .each_ref()
            .map(|rows| main_cause(rows).map(where_lost));
        let stretch = Typeset.stretch(axis, onset.ends());
        Some(format!(
            "the test holds {stretch}. Below that, hits are mainly lost {}, and above it {}",
            below?, above?
        ))
    };
    by_side().or_else(|| {
        Some(format!(
            "hits are mainly lost {}",
            where_lost(main_cause(&chart.rows)?)
        ))
    })
}

/// The share of the wrong answers in these rows that are faults, if there are any and all were judged.
pub fn fault_share(rows: &[&Row]) -> Option<f64> {
    let sum = |read: fn(&Row) -> Option<u64>| -> Option<f64> {
        rows.iter().map(|row| Some(read(row)? as f64)).sum()
    };
    Some(sum(|row| row.faults)? / sum(Row::wrong_answers)?).filter(|share| share.is_finite())
}

/// The faults, as shares of the rays, since that is what the bars show.
pub fn severity(chart: &Selection) -> Option<String> {
    match FAULT_RATE.number(highest(&chart.rows, FAULT_RATE)?)? {
        0.0 if chart
            .rows
            .any(|row| row.wrong_answers() > Some(0) && row.too_coarse().is_some()) =>
        {
            Some("no fault shows, but some rows are too coarse to tell one from rounding".into())
        }
        0.0 if chart.rows.any(|row| row.wrong_answers() > Some(0)) => {
            Some("rounding explains every wrong answer in these rows".into())
        }
        _ => contrast(chart),
    }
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
            match share {
                1.0 => "all".into(),
                _ => Typeset.percent_to(2, share),
            }
        ),
    })
}
