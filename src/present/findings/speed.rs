//! Throughput, always with its device and its loss.

use super::losses::{NOTICEABLE, noticeable};
use super::{MeasuredRows, abridged, loss, tracer};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, duration, short};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    ARITHMETIC, DEVICE, EPSILON, FALSE_ACCEPTANCE_RATE, KERNEL, LOOP, LOST_OR_MISPLACED, QUERY,
    RAY_COUNT, RAYS, SCENE, SLOTS, THROUGHPUT, TRACER, TRIANGLES,
};
use crate::results::grouping::{axes_except, describe, group, is_usual, key};
use crate::results::row::Row;
use crate::results::saved::Results;
use crate::tracer::device_record::DeviceKind;
use crate::tracer::loops::Loop;

/// The row to quote of each tracer.
pub fn headline_rows<'a>(measured: &MeasuredRows<'a>) -> Vec<&'a Row> {
    let timed: Vec<&Row> = measured
        .rows
        .iter()
        .copied()
        .filter(|row| rate(row).is_some())
        .collect();
    group(&timed, &[TRACER, DEVICE, LOOP, QUERY])
        .iter()
        .filter_map(|rows| row_to_quote(rows))
        .collect()
}

/// The first row with the most work, among those that lose under 1%, or else the one that loses least.
///
/// It is not the fastest, since a test that rejects everything early is fast.
pub fn row_to_quote<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let flaw = |row: &Row| match is_sound(row) {
        true => 0.0,
        false => LOST_OR_MISPLACED.number(row).unwrap_or(1.0),
    };
    let by_merit = |a: &&Row, b: &&Row| {
        flaw(a)
            .total_cmp(&flaw(b))
            .then(b.pairs().total_cmp(&a.pairs()))
    };
    rows.iter().copied().min_by(by_merit)
}

/// Whether a row loses or misplaces so few hits that its speed means something.
pub fn is_sound(row: &Row) -> bool {
    LOST_OR_MISPLACED
        .number(row)
        .is_some_and(|rate| rate < NOTICEABLE)
}

fn rate(row: &Row) -> Option<String> {
    let (value, unit) = match (row.tests_per_second, row.pairs_screened_per_second) {
        (Some(tests), _) => (tests, "tests"),
        (_, Some(pairs)) => (pairs, "pairs screened"),
        _ => (row.rays_per_second?, "rays"),
    };
    Some(format!("{} {unit} per second", Typed.prefixed(value)))
}

pub fn throughput(measured: &MeasuredRows, headline: &[&Row]) -> Vec<String> {
    let line = |row: &&Row| {
        let speed_up = speed_up(measured, row, LOOP, Loop::Simple.word());
        let speed_up = speed_up.map(|ratio| format!(", {} times the simple loop", short(ratio)));
        Some(format!(
            "{} reaches {}{}{} ({}). It {}.{}{}",
            tracer(row),
            rate(row)?,
            speed_up.unwrap_or_default(),
            if row.warnings.is_empty() {
                ""
            } else {
                ", with a warning"
            },
            measured.setting(row, &[DEVICE, LOOP]),
            loss(row),
            noticeable(&[row], FALSE_ACCEPTANCE_RATE).map_or(String::new(), |rate| {
                format!(
                    " It gives a false hit for {} of the rays.",
                    Typed.percent(rate)
                )
            }),
            build(row).unwrap_or_default()
        ))
    };
    let mut lines = abridged(headline.iter().filter_map(line).collect());
    lines.extend(abridged(
        group(headline, &[DEVICE])
            .iter()
            .filter_map(|rows| slots(rows))
            .collect(),
    ));
    lines
}

/// What a tree costs before it can trace.
fn build(row: &Row) -> Option<String> {
    let time = duration(row.prepare_ms.filter(|_| row.reports_build())?);
    let memory = row.tree_bytes.map(|bytes| {
        format!(
            ", and needs {} MiB",
            short(bytes as f64 / f64::from(1 << 20))
        )
    });
    Some(format!(
        " Its tree takes {time} to build{}.",
        memory.unwrap_or_default()
    ))
}

/// How near the loops of one device come to its ceiling.
fn slots(rows: &[&Row]) -> Option<String> {
    let ceiling = rows
        .iter()
        .find_map(|row| Some(SLOTS.number(row)? * THROUGHPUT.number(row)?))?;
    let spent = |row: &&Row| {
        let unit = if row.screens() {
            "pair screened"
        } else {
            "test"
        };
        Some(format!(
            "{} spends {} per {unit}",
            row.schedule,
            short(SLOTS.number(row)?)
        ))
    };
    Some(format!(
        "{} has {} instruction slots (fused multiply-adds) per second: {}.",
        rows[0].device,
        Typed.prefixed(ceiling),
        rows.iter().filter_map(spent).collect::<Vec<_>>().join(", ")
    ))
}

/// Over the row that does the same work with `reference` as its loop or kernel, if that is another.
pub fn speed_up(measured: &MeasuredRows, row: &Row, axis: Column, reference: &str) -> Option<f64> {
    let is_reference = |row: &Row| axis.value(row) == Value::Text(reference);
    let others = axes_except(&[axis, if row.epsilon.is_none() { EPSILON } else { axis }]);
    let is_twin = |twin: &&&Row| is_reference(twin) && key(twin, &others) == key(row, &others);
    let twin = measured
        .rows
        .iter()
        .filter(is_twin)
        .find(|twin| twin.time_ms.is_some())?;
    // A starved or noisy reference would flatter the other row.
    let is_fair = row.warnings.is_empty() && twin.warnings.is_empty();
    (is_fair && !is_reference(row)).then_some(twin.time_ms? / row.time_ms?)
}

/// For each device, one sentence with the `tuned` figure and what was timed.
pub fn quotes(folder: &Results) -> Vec<String> {
    let is_quotable =
        |row: &&Row| row.is_measured() && row.runs_in(Loop::Tuned) && rate(row).is_some();
    let rows: Vec<&Row> = folder.rows.iter().filter(is_quotable).collect();
    group(&rows, &[DEVICE])
        .iter()
        .filter_map(|rows| quote(row_to_quote(rows)?, folder))
        .collect()
}

fn quote(row: &Row, folder: &Results) -> Option<String> {
    // `cpu` says too little to quote, and has only one arithmetic.
    let cpu = folder
        .manifest
        .devices
        .iter()
        .find(|device| device.name == row.device && device.kind == DeviceKind::Cpu);
    let device = cpu.map_or(row.device.clone(), |cpu| format!("a CPU ({})", cpu.driver));
    let is_notable = |axis: &Column| {
        if *axis == ARITHMETIC {
            cpu.is_none()
        } else {
            *axis == KERNEL || !is_usual(*axis, row)
        }
    };
    let said = [DEVICE, LOOP, SCENE, RAYS, TRIANGLES, RAY_COUNT];
    let rest: Vec<_> = axes_except(&said).into_iter().filter(is_notable).collect();
    let clock = if row.clock == "device" {
        "device timestamps"
    } else {
        "the host clock"
    };
    let warning = if row.warnings.is_empty() {
        String::new()
    } else {
        format!(" (warning: {})", row.warnings)
    };
    Some(format!(
        "On {device}, raygauge's tuned exhaustive loop reaches {}, tracing {} {} rays against the {} of {} in {} \
         ({}; median of {} by {clock}, without upload or readback), and {}{warning}.",
        rate(row)?,
        count(row.ray_count),
        row.rays,
        counted(row.triangles, "triangle"),
        row.scene,
        duration(row.time_ms?),
        describe(row, &rest),
        counted(row.samples?, "sample"),
        loss(row),
    ))
}
