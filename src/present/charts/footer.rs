//! What a reader must know to trust a chart, all of it computed from the rows.

use super::figure::{is_trace_time, shows_frames};
use super::request::ChartKind;
use super::selection::Selection;
use super::stacks;
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{count, counted};
use crate::base::statistics::Share;
use crate::present::findings::{warning_counts, without_advice};
use crate::present::names::test_of;
use crate::present::onset::{noticeable, worst};
use crate::present::window::SpawnOutcome;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    DEVICE, FALSE_ACCEPTANCE_RATE, FAULTS, FRAME_RAYS, FRAME_TIME, LEAK_RATE, LOOP, LOSS,
    RAY_COUNT, RAYS, RELATIVE_EPSILON, SCENE, SELF_HIT_RATE, TRACER,
};
use crate::results::grouping::{AXES, TRACER_AXES, is_usual};
use crate::results::row::{Row, Status};

/// More values of an axis than this are given as a range or a count.
const MOST_LISTED: usize = 4;
/// A share of errors under this does not change what a chart of something else means.
const NEGLIGIBLE: f64 = 0.001;

/// The notes on reading the chart, if there are any, and then what was measured on what.
pub fn footer(selection: &Selection) -> Vec<String> {
    if let Some(own) = &selection.request.tailoring.footer {
        return own.lines().map(String::from).collect();
    }
    let notes = [
        bound(selection),
        intervals(selection),
        frame(selection),
        warnings(selection),
        loss(selection),
        misplaced(selection),
        falsely_hit(selection),
        hidden_acne(selection),
        severity(selection),
        collapsed(selection),
        left_out(selection),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
    [notes, setting(selection)]
        .into_iter()
        .filter(|line| !line.is_empty())
        .collect()
}

/// The device, scene and rays, and each other axis that the chart does not show.
fn setting(selection: &Selection) -> String {
    let Selection {
        request,
        rows,
        facets,
        series,
        ..
    } = selection;
    let shown = [&request.along[..], facets, series].concat();
    let is_told = |axis: &Column| match request.kind {
        ChartKind::Determinants if *axis != DEVICE && TRACER_AXES.contains(axis) => false,
        // The devices, which are always told, have the names of users' tracers already.
        _ if *axis == TRACER
            && (shown.contains(axis) || TRACER.varies(rows) || !rows[0].is_drivers()) =>
        {
            false
        }
        // Only a loop that screens can change an answer.
        _ if *axis == LOOP && !shows_speed(selection) && !rows.iter().any(|row| row.screens()) => {
            false
        }
        _ if *axis != DEVICE && shown.contains(axis) && axis.varies(rows) => false,
        _ if [DEVICE, SCENE, RAYS].contains(axis) => true,
        _ => {
            (!shown.contains(axis) || !axis.varies(rows))
                && !rows.iter().all(|row| is_usual(*axis, row))
        }
    };
    let phrase = |axis: Column| {
        let mut values = axis.distinct(rows);
        values.retain(|value| *value != Value::Missing);
        let write = |value: &Value| selection.write(axis, *value);
        match &values[..] {
            [only] => selection.phrase(axis, *only),
            few if few.len() <= MOST_LISTED => {
                axis.phrase(&few.iter().map(write).collect::<Vec<_>>().join(", "))
            }
            [low @ Value::Number(_), .., high] => {
                axis.phrase(&format!("{} to {}", write(low), write(high)))
            }
            many => counted(
                many.len() as u64,
                if axis == RAYS { "ray set" } else { axis.name },
            ),
        }
    };
    AXES.iter()
        .copied()
        .filter(is_told)
        .map(phrase)
        .collect::<Vec<_>>()
        .join(" · ")
}

/// Of the rows in which nothing happened, the one that rules out least.
fn weakest_none(measure: Column, rows: &[&Row]) -> Option<Share> {
    let shares = rows.iter().filter_map(|row| measure.share(row));
    shares
        .filter(|share| share.events == 0)
        .min_by_key(|share| share.trials)
}

fn bound(selection: &Selection) -> Option<String> {
    match selection.request.kind {
        ChartKind::Window => return Some("A cell is safe, or not, with 95% confidence.".into()),
        ChartKind::Determinants => {
            return Some("Each step is a quarter of a power of ten wide.".into());
        }
        _ => {}
    }
    let measure = stacks::total(selection);
    let also = (selection.request.kind == ChartKind::Acne).then_some(LEAK_RATE);
    let weakest =
        weakest_none(measure, &selection.rows).or_else(|| weakest_none(also?, &selection.rows))?;
    let mut shares = selection.rows.iter().filter_map(|row| measure.share(row));
    let at_least = if shares.all(|share| share.events > 0 || share == weakest) {
        ""
    } else {
        "at least "
    };
    Some(format!(
        "“None” means none in {at_least}{}: under {} at 95% confidence.",
        counted(weakest.trials, measure.trial()?),
        Typeset.percent(weakest.interval()[1])
    ))
}

fn intervals(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let drawn = request.tailoring.intervals
        && request.kind.draws_intervals()
        && selection.rows.iter().any(|row| {
            request
                .measure
                .interval(row)
                .is_some_and(|[low, _]| low > 0.0)
        });
    let lacking = selection
        .rows
        .iter()
        .any(|row| row.time_ms.is_some() && row.time_low_ms.is_none());
    let exception = if lacking && shows_speed(selection) {
        ", where a time has six samples or more"
    } else {
        ""
    };
    drawn.then(|| format!("Whiskers are 95% intervals{exception}."))
}

fn shows_speed(selection: &Selection) -> bool {
    let mut columns = selection
        .request
        .along
        .iter()
        .chain([&selection.request.measure]);
    columns.any(|column| matches!(column.content, Content::Timed(_) | Content::Speed(_)))
}

/// The line at 16.7 ms must not pass the time of a few rays off as a frame's.
fn frame(selection: &Selection) -> Option<String> {
    let measure = selection.request.measure;
    let rays = count(FRAME_RAYS as u64);
    match measure {
        _ if measure == FRAME_TIME => {
            Some(format!("Times are scaled to the {rays} rays of a frame."))
        }
        _ if !is_trace_time(measure) || shows_frames(selection) => None,
        _ if RAY_COUNT.varies(&selection.rows) => Some(format!("A 1080p frame has {rays} rays.")),
        _ => Some(format!(
            "These times are for {}, and a 1080p frame has {rays}.",
            counted(selection.rows[0].ray_count, "ray")
        )),
    }
}

fn warnings(selection: &Selection) -> Option<String> {
    let counts = warning_counts(&selection.rows)
        .into_iter()
        .filter(|_| shows_speed(selection));
    let told = counts.map(|(warning, rows)| {
        format!("In {}, {}.", counted(rows, "row"), without_advice(warning))
    });
    told.reduce(|first, next| format!("{first} {next}"))
}

/// Early rejection changes speed, so a speed is shown with its loss.
fn loss(selection: &Selection) -> Option<String> {
    if !shows_speed(selection) || selection.request.measure.trial().is_some() {
        return None;
    }
    let Some((lost, row)) =
        worst(&selection.rows, LOSS).and_then(|row| Some((LOSS.share(row)?, row)))
    else {
        return Some("No ray truly hits anything.".into());
    };
    (lost.rate() >= NEGLIGIBLE).then(|| {
        format!(
            "Up to {} are lost{}.",
            lost.describe("true hit", Typeset),
            culprit(selection, row, lost)
        )
    })
}

/// Where a chart has several tracers, the errors of one must not pass for another's.
fn culprit(selection: &Selection, row: &Row, errors: Share) -> String {
    match errors.events > 0 && TRACER.varies(&selection.rows) {
        true => format!(" (by {})", test_of(row)),
        false => String::new(),
    }
}

/// A hit in the wrong place is not lost, so a loss alone can flatter a test.
fn misplaced(selection: &Selection) -> Option<String> {
    let tells_loss = stacks::total(selection) == LOSS || shows_speed(selection);
    let shares = selection
        .rows
        .iter()
        .filter_map(|row| Some((row.misplaced()?, row)));
    let (most, row) = shares
        .max_by(|(a, _), (b, _)| a.rate().total_cmp(&b.rate()))
        .filter(|(most, _)| tells_loss && most.rate() >= NEGLIGIBLE)?;
    Some(format!(
        "Up to {} of true hits are found but misplaced{}, which is not counted as a loss.",
        Typeset.percent(most.rate()),
        culprit(selection, row, most)
    ))
}

fn falsely_hit(selection: &Selection) -> Option<String> {
    let most =
        noticeable(&selection.rows, FALSE_ACCEPTANCE_RATE).filter(|_| shows_speed(selection))?;
    Some(format!(
        "Up to {} of rays get a false hit.",
        Typeset.percent(most)
    ))
}

fn hidden_acne(selection: &Selection) -> Option<String> {
    let is_blind = |row: &&&Row| SpawnOutcome::of(row) == Some(SpawnOutcome::Blind);
    let blind = selection.rows.iter().filter(is_blind).count() as u64;
    (blind > 0 && selection.request.measure == SELF_HIT_RATE).then(|| {
        format!(
            "In {} the tracer loses true hits, which can hide acne.",
            counted(blind, "row")
        )
    })
}

/// How much of what a chart of errors shows is only rounding.
fn severity(selection: &Selection) -> Option<String> {
    let measure = selection.request.measure;
    let is_about_spawn = [SELF_HIT_RATE, LEAK_RATE].contains(&measure);
    if is_about_spawn || (measure.trial().is_none() && measure != FAULTS) {
        return None;
    }
    let sum = |read: fn(&Row) -> Option<u64>| {
        selection
            .rows
            .iter()
            .try_fold(0u64, |sum, row| sum.checked_add(read(row)?))
    };
    let [faults, wrong] = [sum(|row| row.faults)?, sum(Row::wrong_answers)?];
    let told = match faults {
        _ if wrong == 0 || selection.request.kind == ChartKind::Severity => None,
        0 => Some("Rounding explains every wrong answer in these rows.".into()),
        _ if faults as f64 >= 0.9 * wrong as f64 => None,
        _ => Some(format!(
            "{} of the wrong answers in these rows are faults, and the rest rounding.",
            Typeset.percent(faults as f64 / wrong as f64)
        )),
    };
    let coarse = selection
        .rows
        .iter()
        .filter(|row| row.too_coarse().is_some())
        .count() as u64;
    let untold = (coarse > 0).then(|| {
        format!(
            "The scene is too coarse to tell faults from rounding in {}.",
            counted(coarse, "row")
        )
    });
    told.into_iter()
        .chain(untold)
        .reduce(|told, untold| format!("{told} {untold}"))
}

/// The truth cannot see what rounding destroyed, so a rate is shown with that.
fn collapsed(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let has_rate = request
        .along
        .iter()
        .chain([&request.measure])
        .any(|column| column.trial().is_some());
    if !has_rate && !shows_speed(selection) {
        return None;
    }
    let worst = selection.rows.iter().max_by_key(|row| row.collapsed)?;
    let mark = if request.kind == ChartKind::Bars && has_rate {
        "† "
    } else {
        ""
    };
    Some(match worst.collapsed? {
        0 => return None,
        most => format!(
            "{mark}Rounding collapsed up to {} of {}, a loss that no rate includes.",
            count(most),
            counted(worst.triangles, "triangle")
        ),
    })
}

fn left_out(selection: &Selection) -> Option<String> {
    let Selection { request, asked, .. } = selection;
    let tally = |test: &dyn Fn(&Row) -> bool| asked.iter().filter(|row| test(row)).count();
    let has_no_rate = |row: &Row| {
        row.is_measured()
            && matches!(request.measure.content, Content::OfTrueHits(_))
            && request.measure.share(row).is_none()
    };
    let has_no_threshold = |row: &Row| {
        row.is_measured()
            && request.along.contains(&RELATIVE_EPSILON)
            && RELATIVE_EPSILON.number(row).is_none()
    };
    let has_no_bias = |row: &Row| row.is_measured() && request.needs_bias() && row.bias.is_none();
    let reasons: Vec<String> = [
        (tally(&|row| row.status == Status::Failed), "failed"),
        (
            tally(&|row| row.status == Status::Unsupported),
            "unsupported",
        ),
        (tally(&has_no_rate), "without true hits"),
        (tally(&has_no_threshold), "without a threshold"),
        (tally(&has_no_bias), "without a bias"),
        (selection.crowded_out, "for lack of room (see the CSV file)"),
        (selection.out_of_range, "outside the range"),
    ]
    .into_iter()
    .filter(|(rows, _)| *rows > 0)
    .map(|(rows, reason)| format!("{} {reason}", counted(rows as u64, "row")))
    .collect();
    (!reasons.is_empty()).then(|| format!("No value shown: {}.", reasons.join(", ")))
}
