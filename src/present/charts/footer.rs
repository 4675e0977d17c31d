//! What a reader must know to trust a chart, all of it computed from the rows.

use itertools::Itertools;

use super::request::ChartKind;
use super::selection::Selection;
use super::stacks;
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{count, counted};
use crate::base::statistics::Share;
use crate::present::findings::{doubts, fault_share, without_advice};
use crate::present::names::test_of;
use crate::present::onset::{noticeable, worst};
use crate::present::window::SpawnOutcome;
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{
    BIAS, DEVICE, EPSILON, FALSE_ACCEPTANCE_RATE, FAULTS, FRAME_RAYS, FRAME_TIME, KERNEL,
    LEAK_RATE, LOOP, LOSS, RAYS, RELATIVE_EPSILON, SCENE, SELF_HIT_RATE, TRACER,
};
use crate::results::grouping::{AXES, Rows, TRACER_AXES, is_usual};
use crate::results::row::Row;

/// More values of an axis than this are given as a range or a count.
const MOST_LISTED: usize = 4;
/// A share of errors under this does not change what a chart of something else means.
pub const NEGLIGIBLE: f64 = 0.001;

/// The notes on reading the chart, if there are any, and then what was measured on what.
pub fn footer(selection: &Selection) -> Vec<String> {
    if let Some(own) = &selection.request.tailoring.footer {
        return own.lines().map(String::from).collect();
    }
    let notes = [
        bound,
        intervals,
        frame,
        warnings,
        loss,
        misplaced,
        falsely_hit,
        hidden_acne,
        severity,
        too_coarse,
        collapsed,
        left_out,
    ];
    let notes = notes.iter().filter_map(|note| note(selection)).join(" ");
    let mut lines = vec![notes, setting(selection)];
    lines.retain(|line| !line.is_empty());
    lines
}

/// The device, scene and rays, and each other axis that the chart does not show.
fn setting(selection: &Selection) -> String {
    let Selection { request, rows, .. } = selection;
    let shown = [&request.along[..], &selection.facets, &selection.series].concat();
    let is_told = |axis: &&Column| match **axis {
        axis if axis == DEVICE => true,
        axis if request.kind == ChartKind::Determinants && TRACER_AXES.contains(&axis) => false,
        axis if [KERNEL, EPSILON].contains(&axis) && selection.has_only_spheres() => false,
        // The devices, which are always told, have the names of users' tracers already.
        axis if axis == TRACER => {
            !shown.contains(&axis) && !axis.varies(rows) && rows[0].is_drivers()
        }
        // Only a loop that screens can change an answer.
        axis if axis == LOOP && !shows_speed(selection) && !rows.any(Row::screens) => false,
        axis if shown.contains(&axis) && axis.varies(rows) => false,
        axis => [SCENE, RAYS].contains(&axis) || rows.any(|row| !is_usual(axis, row)),
    };
    let phrase = |&axis: &Column| {
        let mut values = axis.distinct(rows);
        values.retain(|value| *value != Value::Missing);
        let write = |value: &Value| selection.write(axis, *value);
        let noun = if axis == RAYS { "ray set" } else { axis.name };
        let several = |written: String| selection.phrase_written(axis, &written);
        match &values[..] {
            [only] => selection.phrase(axis, *only),
            few if few.len() <= MOST_LISTED => several(few.iter().map(write).join(", ")),
            [low @ Value::Number(_), .., high] => several([low, high].map(write).join(" to ")),
            many => counted(many.len() as u64, noun),
        }
    };
    AXES.iter().filter(is_told).map(phrase).join(" · ")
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
    let has_stronger = shares.any(|share| share.events == 0 && share != weakest);
    let at_least = if has_stronger { "at least " } else { "" };
    Some(format!(
        "“None” means none in {at_least}{}: under {} at 95% confidence.",
        counted(weakest.trials, measure.trial()?),
        Typeset.percent(weakest.interval()[1])
    ))
}

fn intervals(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let has_whisker = |row: &Row| {
        request
            .measure
            .interval(row)
            .is_some_and(|[low, _]| low > 0.0)
    };
    let drawn = request.tailoring.intervals
        && request.kind.draws_intervals()
        && selection.rows.any(has_whisker);
    let lacks_one = |row: &Row| row.time_ms.is_some() && row.time_low_ms.is_none();
    let exception = match selection.rows.any(lacks_one) && shows_speed(selection) {
        true => ", where a time has six samples or more",
        false => "",
    };
    drawn.then(|| format!("Whiskers are 95% intervals{exception}."))
}

fn shows_speed(selection: &Selection) -> bool {
    let mut columns = selection.request.columns();
    columns.any(|column| matches!(column.content, Content::Timed(_) | Content::Speed(_)))
}

fn frame(selection: &Selection) -> Option<String> {
    let rays = count(FRAME_RAYS as u64);
    (selection.request.measure == FRAME_TIME)
        .then(|| format!("Times are scaled to the {rays} rays of a frame."))
}

fn warnings(selection: &Selection) -> Option<String> {
    let told = doubts(&selection.rows, without_advice).join(" ");
    (shows_speed(selection) && !told.is_empty()).then_some(told)
}

/// Early rejection changes speed, so a speed is shown with its loss.
fn loss(selection: &Selection) -> Option<String> {
    if !shows_speed(selection) || selection.request.measure.trial().is_some() {
        return None;
    }
    let Some(row) = worst(&selection.rows, LOSS) else {
        return Some("No ray truly hits anything.".into());
    };
    let lost = LOSS.share(row).filter(|lost| lost.rate() >= NEGLIGIBLE)?;
    let lost = lost.describe("true hit", Typeset);
    Some(format!("Up to {lost} are lost{}.", culprit(selection, row)))
}

/// Where a chart has several tracers, the errors of one must not pass for another's.
fn culprit(selection: &Selection, row: &Row) -> String {
    match TRACER.varies(&selection.rows) {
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
        culprit(selection, row)
    ))
}

fn falsely_hit(selection: &Selection) -> Option<String> {
    let most = Typeset.percent(noticeable(&selection.rows, FALSE_ACCEPTANCE_RATE)?);
    shows_speed(selection).then(|| format!("Up to {most} of rays get a false hit."))
}

fn hidden_acne(selection: &Selection) -> Option<String> {
    let is_blind = |row: &Row| SpawnOutcome::of(row) == Some(SpawnOutcome::Blind);
    let rows =
        rows_where(selection, is_blind).filter(|_| selection.request.measure == SELF_HIT_RATE)?;
    Some(format!(
        "In {rows} the tracer loses triangles, which can hide acne."
    ))
}

/// `3 rows`, if there are any.
fn rows_where(selection: &Selection, test: impl Fn(&Row) -> bool) -> Option<String> {
    let rows = selection.rows.count(test);
    (rows > 0).then(|| counted(rows, "row"))
}

fn shows_errors(selection: &Selection) -> bool {
    let measure = selection.request.measure;
    let is_about_spawn = [SELF_HIT_RATE, LEAK_RATE].contains(&measure);
    (measure.trial().is_some() && !is_about_spawn) || measure == FAULTS
}

/// How much of what a chart of errors shows is only rounding.
fn severity(selection: &Selection) -> Option<String> {
    let is_untold = shows_errors(selection) && selection.request.kind != ChartKind::Severity;
    match fault_share(&selection.rows).filter(|&share| is_untold && share < 0.9)? {
        0.0 => Some("Rounding explains every wrong answer in these rows.".into()),
        share => Some(format!(
            "{} of the wrong answers in these rows are faults, and the rest rounding.",
            Typeset.percent(share)
        )),
    }
}

fn too_coarse(selection: &Selection) -> Option<String> {
    let rows = rows_where(selection, |row| row.too_coarse().is_some())?;
    shows_errors(selection)
        .then(|| format!("The scene is too coarse to tell faults from rounding in {rows}."))
}

/// The truth cannot see what rounding destroyed, so a rate is shown with that.
fn collapsed(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let has_rate = request.columns().any(|column| column.trial().is_some());
    let worst = selection.rows.iter().max_by_key(|row| row.collapsed)?;
    let most = count(worst.collapsed.filter(|&most| most > 0)?);
    let all = counted(worst.triangles, "triangle");
    let has_daggers = request.kind == ChartKind::Bars && has_rate;
    let mark = if has_daggers { "† " } else { "" };
    (has_rate || shows_speed(selection)).then(|| {
        format!("{mark}Rounding collapsed up to {most} of {all}, a loss that no rate includes.")
    })
}

fn left_out(selection: &Selection) -> Option<String> {
    let Selection { request, asked, .. } = selection;
    let measured = asked.such_that(Row::is_measured);
    let lacking = |is_needed: bool, column: Column| {
        measured.count(|row| is_needed && column.number(row).is_none())
    };
    let is_of_hits = matches!(request.measure.content, Content::OfTrueHits(_));
    let has_thresholds = request.along.contains(&RELATIVE_EPSILON);
    let unmeasured = asked.iter().filter(|row| !row.is_measured());
    let statuses = unmeasured
        .map(|row| row.status.as_str())
        .sorted()
        .dedup_with_count();
    let others = [
        (lacking(is_of_hits, request.measure), "without true hits"),
        (
            lacking(has_thresholds, RELATIVE_EPSILON),
            "without a threshold",
        ),
        (lacking(request.needs_bias(), BIAS), "without a bias"),
        (
            selection.crowded_out as u64,
            "for lack of room (see the CSV file)",
        ),
        (selection.out_of_range as u64, "outside the range"),
    ];
    let reasons = statuses
        .map(|(rows, status)| (rows as u64, status))
        .chain(others)
        .filter(|(rows, _)| *rows > 0)
        .map(|(rows, reason)| format!("{} {reason}", counted(rows, "row")))
        .join(", ");
    (!reasons.is_empty()).then(|| format!("No value shown: {reasons}."))
}
