//! Throughput, and what it means for a frame.

use itertools::{Itertools, chain};

use super::chart::led_by;
use super::conditions::Conditions;
use super::phrases::flaws;
use super::warnings::without_advice;
use super::{Draft, MeasuredRows, fit};
use crate::base::numbers::Notation::{Typed, Typeset};
use crate::base::numbers::{duration, round, round_towards, short};
use crate::plan::outline::Topic;
use crate::present::charts::Selection;
use crate::present::names::{COURSE_KERNEL, listed, opening, tracer_of};
use crate::present::onset::{NOTICEABLE, highest, noticeable};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    DEVICE, EPSILON, FALSE_ACCEPTANCE_RATE, FRAME_MS, FRAME_TIME, LOOP, LOST_OR_MISPLACED, QUERY,
    RAY_COUNT, RAYS_PER_SECOND, THROUGHPUT, TRACER, TRIANGLES,
};
use crate::results::grouping::{Rows, TRACER_AXES, agree, axes_except, group};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

const SIZES: [Column; 2] = [TRIANGLES, RAY_COUNT];

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let mut rows = headline_rows(measured);
    rows.sort_by_key(|row| row.schedule != Loop::Tuned);
    // Another sweep has other work, and a finding or a chart of its own.
    let sweep = &rows.first().copied()?.sweep;
    rows.retain(|row| row.sweep == *sweep);
    let (&row, others) = rows.split_first()?;
    let conditions = Conditions::of(row, &[LOOP]);
    let claim = throughput(measured, row, &conditions);
    let mut sentences = caveats(row);
    sentences.extend(frame(measured, row));
    let line = |row: &&Row| chain([throughput(measured, row, &conditions)], caveats(row)).join(" ");
    let more = Vec::from_iter(others.iter().map(line));
    let draft = Draft::new(Topic::Speed, &claim, sentences, conditions);
    Some(draft.with_more(more).covering(rows))
}

/// The row to quote of each tracer.
pub fn headline_rows<'a>(measured: &MeasuredRows<'a>) -> Vec<&'a Row> {
    let timed = measured.such_that(|row| rate(row).is_some());
    let tracers = group(&timed, &[TRACER, DEVICE, LOOP, QUERY]);
    Vec::from_iter(tracers.iter().filter_map(|rows| row_to_quote(rows)))
}

/// The first row with the most work, among those that lose under 1%, or else the one that loses least.
///
/// It is not the fastest, since a test that rejects everything early is fast.
pub fn row_to_quote<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let flaw = |row: &Row| match is_sound(row) {
        true => 0.0,
        false => LOST_OR_MISPLACED.number(row).unwrap_or(1.0),
    };
    rows.iter().copied().min_by_key(|row| {
        let [flaw, work] = [flaw(row), row.pairs()].map(Value::Number);
        (flaw, std::cmp::Reverse(work), row.kernel != COURSE_KERNEL)
    })
}

/// Whether a row loses or misplaces so few hits that its speed means something.
pub fn is_sound(row: &Row) -> bool {
    LOST_OR_MISPLACED
        .number(row)
        .is_some_and(|rate| rate < NOTICEABLE)
}

/// Whether a row is wrong too often for its speed to be given without saying so.
pub fn is_flawed(row: &Row) -> bool {
    [LOST_OR_MISPLACED, FALSE_ACCEPTANCE_RATE]
        .iter()
        .any(|&rate| noticeable(&[row], rate).is_some())
}

pub fn rate(row: &Row) -> Option<String> {
    rate_of(THROUGHPUT, row).or_else(|| rate_of(RAYS_PER_SECOND, row))
}

fn rate_of(speed: Column, row: &Row) -> Option<String> {
    let unit = match row.screens() {
        _ if speed == RAYS_PER_SECOND => "rays",
        true => "pairs screened",
        false => "tests",
    };
    Some(format!(
        "{} {unit} per second",
        Typed.prefixed(speed.number(row)?)
    ))
}

fn throughput(measured: &MeasuredRows, row: &Row, conditions: &Conditions) -> String {
    let speed_up = speed_up(measured, row, LOOP, Loop::Simple.word());
    let speed_up =
        speed_up.map(|ratio| format!(", {} times the speed of the simple loop", short(ratio)));
    format!(
        "{} reaches {}{}{}.",
        opening(tracer_of(row)),
        rate(row).unwrap_or_default(),
        speed_up.unwrap_or_default(),
        conditions.aside(row, &[LOOP]),
    )
}

/// What must be known beside a speed: doubts about it, wrong answers, and the cost of a tree.
fn caveats(row: &Row) -> Vec<String> {
    let doubts = row.warnings.split_terminator("; ").map(without_advice);
    let doubts = Vec::from_iter(doubts.map(String::from));
    let doubt = (!doubts.is_empty()).then(|| format!("That is doubtful: {}.", listed(&doubts)));
    let flaw = is_flawed(row).then(|| format!("But it {}.", flaws(row)));
    let misses = (row.true_hits == Some(0)).then(|| "But no ray truly hits anything.".into());
    chain!(doubt, flaw, misses, build(row)).collect()
}

/// What the speed of one of our loops means for a frame, and what to do about it.
fn frame(measured: &MeasuredRows, row: &Row) -> Vec<String> {
    let Some(time) = FRAME_TIME.number(row) else {
        return Vec::new();
    };
    let these = format!(
        "a 1080p frame of these {} would take about {}",
        row.size(),
        duration(round(time, 2))
    );
    if !row.is_exhaustive() {
        return vec![format!("At that rate, {these}.")];
    }
    let (outcome, advice) = match fit::frame_holds(measured, row) {
        Some(holds) => (holds, "A larger scene needs"),
        None if time > FRAME_MS => (these, "To be faster, it needs"),
        None => (these, "A much larger scene needs"),
    };
    vec![
        format!("Every ray meets every {}, so {outcome}.", row.shape()),
        format!("{advice} a tree, which skips most of them."),
    ]
}

/// What a tree costs before it can trace.
fn build(row: &Row) -> Option<String> {
    let time = duration(row.prepare_ms.filter(|_| row.reports_build())?);
    let mebibytes = row
        .tree_bytes
        .map(|bytes| short(bytes as f64 / f64::from(1 << 20)));
    let memory = mebibytes.map_or(String::new(), |size| format!(", and needs {size} MiB"));
    Some(format!("Its tree takes {time} to build{memory}."))
}

/// Over the row that does the same work with `reference` as its loop or kernel, if that is another.
pub fn speed_up(measured: &MeasuredRows, row: &Row, axis: Column, reference: &str) -> Option<f64> {
    let is_reference = |row: &Row| axis.value(row) == Value::Text(reference);
    let others = axes_except(&[axis, if row.epsilon.is_none() { EPSILON } else { axis }]);
    let is_twin =
        |twin: &&&Row| is_reference(twin) && agree(twin, row, &others) && twin.time_ms.is_some();
    let twin = measured.iter().find(is_twin)?;
    // A starved or noisy reference would flatter the other row.
    let is_fair = row.warnings.is_empty() && twin.warnings.is_empty();
    (is_fair && !is_reference(row)).then_some(twin.time_ms? / row.time_ms?)
}

/// For a chart of time: what a frame holds, or how the time grows with the work.
pub fn title_of_time(chart: &Selection) -> Option<String> {
    let measure = chart.request.measure;
    let axis = chart.request.along[0];
    let curves = chart.curves(&chart.focus());
    let curve = curves
        .iter()
        .min_by_key(|curve| curve[0].schedule != Loop::Tuned)?;
    let ends @ [first, last] = [*curve.first()?, *curve.last()?];
    let whose = chart.setting(first, &[axis]);
    let [first_fits, last_fits] = ends.map(|row| measure.number(row) <= Some(FRAME_MS));
    let shows_limit = measure == FRAME_TIME && axis == TRIANGLES && first_fits && !last_fits;
    if let Some(holds) =
        fit::frame_holds(curve, last).filter(|_| shows_limit && last.is_exhaustive())
    {
        return Some(led_by(&whose, &holds));
    }
    let growth = |column: Column| {
        Some(column.number(last)? / column.number(first)?).filter(|ratio| ratio.is_finite())
    };
    let work = growth(axis).filter(|&ratio| ratio > 1.0 && SIZES.contains(&axis))?;
    let [work, time] = [work, growth(measure)?].map(|ratio| Typeset.number(ratio, 2));
    let what = if axis == TRIANGLES {
        "triangles"
    } else {
        "rays"
    };
    Some(led_by(
        &whose,
        &format!("{work} times the {what} take {time} times as long"),
    ))
}

/// How many times as fast the fastest is as the slowest, over all the work that both have done.
pub fn title<'a>(chart: &Selection<'a>) -> Option<String> {
    let request = chart.request;
    let measure = request.measure;
    let varying = chart.varying();
    let has_several_tracers = varying.iter().any(|axis| TRACER_AXES.contains(axis));
    let (work, apart): (Vec<_>, Vec<_>) = varying.into_iter().partition(|axis| {
        (request.kind.has_numeric_x() && request.along.contains(axis))
            || chart.facets.contains(axis)
            || (has_several_tracers && !TRACER_AXES.contains(axis))
    });
    // A rate settles as the work grows, so the most work decides the order.
    let size = |row: &&Row| {
        SIZES.map(|size| {
            work.contains(&size)
                .then(|| size.number(row).map(Value::Number))
        })
    };
    let fastest = highest(&chart.focus().into_iter().max_set_by_key(size), measure)?;
    let peers = chart
        .rows
        .such_that(|row| agree(row, fastest, &work))
        .in_order_of(measure);
    let slowest = *peers.first()?;
    if slowest.row == fastest.row {
        let rate = rate_of(measure, fastest)?;
        return Some(format!("the speed reaches {rate}"));
    }
    let factor = |faster: &Row| {
        let with_rival = |row: &&'a Row| {
            let is_rival =
                |other: &&&Row| agree(other, slowest, &apart) && agree(other, row, &work);
            Some([*row, *chart.rows.iter().find(is_rival)?])
        };
        let own = chart.rows.such_that(|row| agree(row, faster, &apart));
        let pairs = Vec::from_iter(own.iter().filter_map(with_rival));
        let ratio = |[own, rival]: &[&Row; 2]| Some(measure.number(own)? / measure.number(rival)?);
        let (least, most) = pairs.iter().filter_map(ratio).minmax().into_option()?;
        let two_digits = |ratio| Typeset.number(ratio, 2);
        // A starved or noisy rival would flatter the other.
        let is_flattered = pairs
            .iter()
            .any(|pair| ratio(pair) == Some(most) && !pair[1].warnings.is_empty());
        Some(match two_digits(least) {
            same if same == two_digits(most) => format!("{same} times"),
            _ if is_flattered && least > 1.1 => format!(
                "at least {} times",
                two_digits(round_towards(least, 0.95 * least))
            ),
            least => format!("{least} to {} times", two_digits(most)),
        })
    };
    let [faster, slower] = [fastest, slowest].map(|row| chart.named(row, &apart));
    let mut claim = format!("{faster} is {} as fast as {slower}", factor(fastest)?);
    if let [_, between, last] = peers[..]
        && last.row == fastest.row
    {
        claim += &format!(
            ", and {} is {} as fast",
            chart.named(between, &apart),
            factor(between)?
        );
    }
    Some(claim)
}
