//! Throughput, always with its device and its loss.

use super::{Study, abridged, loss, tracer};
use crate::numbers::{Notation::Typed, count, counted, duration, short};
use crate::results::columns::{
    ARITHMETIC, Column, DEVICE, KERNEL, LOOP, LOSS, QUERY, RAY_COUNT, RAYS, SCENE, SLOTS,
    TRIANGLES, axes_except, describe, group, is_usual, key,
};
use crate::results::row::Row;
use crate::results::saved::Results;
use crate::words::Loop;

/// The row to quote of each tracer.
pub fn headline_rows<'a>(study: &Study<'a>) -> Vec<&'a Row> {
    let timed: Vec<&Row> = study.rows.iter().copied().filter(|row| rate(row).is_some()).collect();
    group(&timed, &[DEVICE, LOOP, QUERY]).iter().filter_map(|rows| most_telling(rows)).collect()
}

/// The first row with the most work, among those that lose under 1% if there are any.
///
/// It is not the fastest, since a test that rejects everything early is fast.
fn most_telling<'a>(rows: &[&'a Row]) -> Option<&'a Row> {
    let is_sound = |row: &Row| LOSS.number(row).is_some_and(|rate| rate < 0.01);
    let by_merit =
        |a: &&Row, b: &&Row| is_sound(b).cmp(&is_sound(a)).then(b.pairs().total_cmp(&a.pairs()));
    rows.iter().copied().min_by(by_merit)
}

fn rate(row: &Row) -> Option<String> {
    let (value, unit) = match (row.tests_per_second, row.pairs_screened_per_second) {
        (Some(tests), _) => (tests, "tests"),
        (_, Some(pairs)) => (pairs, "pairs screened"),
        _ => (row.rays_per_second?, "rays"),
    };
    Some(format!("{} {unit} per second", Typed.prefixed(value)))
}

pub fn throughput(study: &Study, headline: &[&Row]) -> Vec<String> {
    let line = |row: &&Row| {
        let mut figures = vec![rate(row)?];
        figures.extend(
            speed_up(study, row).map(|ratio| format!("{} times the simple loop", short(ratio))),
        );
        if let Some((slots, work)) =
            SLOTS.number(row).zip(row.tests_per_second.or(row.pairs_screened_per_second))
        {
            let unit = if row.runs_in(Loop::Screened) { "pair" } else { "test" };
            let ceiling = Typed.prefixed(slots * work);
            figures.push(format!(
                "{} instruction slots per {unit} at a ceiling of {ceiling} FMA/s",
                short(slots)
            ));
        }
        Some(format!(
            "{}: {} ({}). It {}.",
            tracer(row),
            figures.join(", "),
            study.setting(row, &[DEVICE, LOOP]),
            loss(row)
        ))
    };
    abridged(headline.iter().filter_map(line).collect())
}

/// Over the `simple` loop on the same work.
fn speed_up(study: &Study, row: &Row) -> Option<f64> {
    let others = axes_except(&[LOOP]);
    let is_twin =
        |twin: &&&Row| twin.runs_in(Loop::Simple) && key(twin, &others) == key(row, &others);
    let simple = study.rows.iter().filter(is_twin).find_map(|twin| twin.time_ms)?;
    (!row.runs_in(Loop::Simple)).then_some(simple / row.time_ms?)
}

/// For each device, one sentence with the `tuned` figure and what was timed.
pub fn quotes(folder: &Results) -> Vec<String> {
    let is_quotable =
        |row: &&Row| row.is_measured() && row.runs_in(Loop::Tuned) && rate(row).is_some();
    let rows: Vec<&Row> = folder.rows.iter().filter(is_quotable).collect();
    group(&rows, &[DEVICE]).iter().filter_map(|rows| quote(most_telling(rows)?)).collect()
}

fn quote(row: &Row) -> Option<String> {
    let is_notable = |axis: &Column| [KERNEL, ARITHMETIC].contains(axis) || !is_usual(*axis, row);
    let said = [DEVICE, LOOP, SCENE, RAYS, TRIANGLES, RAY_COUNT];
    let rest: Vec<_> = axes_except(&said).into_iter().filter(is_notable).collect();
    let clock = if row.clock == "device" { "device timestamps" } else { "the host clock" };
    let warning = if row.warnings.is_empty() {
        String::new()
    } else {
        format!(" (warning: {})", row.warnings)
    };
    Some(format!(
        "On {}, raygauge's tuned exhaustive loop reaches {}, tracing {} {} rays against the {} of {} in {} \
         ({}; median of {} by {clock}, without upload or readback), and {}{warning}.",
        row.device,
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
