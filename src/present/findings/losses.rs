//! Which hits were lost, where the loss sets in, and what else went wrong.

use super::speed::{row_to_quote, speed_up};
use super::{COURSE_KERNEL, MeasuredRows, abridged, loss};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::results::column::{Column, Content};
use crate::results::columns::{
    DEVICE, EPSILON, FALSE_ACCEPTANCE_RATE, FAULT_RATE, KERNEL, LOSS, LOST_OR_MISPLACED, SCALE,
    SCENE, TRACER, TRIANGLES, WRONG_DISTANCE_RATE,
};
use crate::results::grouping::{
    AXES, TRACER_AXES, axes_except, axes_led_by, describe, group, is_course_epsilon, is_quantity,
    is_usual,
};
use crate::results::row::Row;
use crate::tracer::kernels::BUILT_IN;
use crate::tracer::loops::Loop;

/// A study of no more rows than this has a line for each.
const FEW_ROWS: usize = 5;
/// The loss that marks where a test stops working.
pub const NOTICEABLE: f64 = 0.01;
/// An error in a barycentric weight that would be seen.
const GROSS_WEIGHT: f64 = 0.01;

/// The rows in `told` have had their loss stated already.
pub fn lines(measured: &MeasuredRows, told: &[&Row]) -> Vec<String> {
    let mut lines = Vec::new();
    if measured.rows.len() <= FEW_ROWS {
        let untold = measured
            .rows
            .iter()
            .filter(|row| !told.iter().any(|told| told.row == row.row));
        lines.extend(untold.map(|row| {
            format!(
                "{} {} ({}).",
                test(row),
                loss(row),
                measured.setting(row, &[KERNEL])
            )
        }));
    } else {
        lines.extend(as_in_the_course(measured, told));
        let axes = axes_led_by(&[SCALE, EPSILON, TRIANGLES], is_quantity);
        let kernels = group(&measured.rows, &[TRACER, KERNEL]);
        let onsets = axes.iter().flat_map(|&axis| {
            kernels
                .iter()
                .filter_map(move |rows| onset(measured, rows, axis))
        });
        lines.extend(abridged(onsets.collect()));
        let tests = group(&measured.rows, &[TRACER, KERNEL, DEVICE]);
        lines.extend(abridged(
            tests
                .iter()
                .filter_map(|rows| worst_loss(measured, rows))
                .collect(),
        ));
        lines.extend(most_collapsed(measured));
    }
    for (column, fault) in [
        (FALSE_ACCEPTANCE_RATE, "false acceptances"),
        (WRONG_DISTANCE_RATE, "wrong distances"),
    ] {
        let Some(row) = worst(&measured.rows, column) else {
            continue;
        };
        let fault = match row.wrong_barycentrics {
            Some(1..) if column == WRONG_DISTANCE_RATE => "wrong distances or barycentrics",
            _ => fault,
        };
        lines.extend(
            column
                .share(row)
                .filter(|share| share.events > 0)
                .map(|share| {
                    format!(
                        "{} gives {fault} for up to {} ({}).",
                        test(row),
                        share.describe("ray", Typed),
                        measured.setting(row, &[KERNEL])
                    )
                }),
        );
    }
    lines.extend(wrong_weights(measured));
    lines
}

/// Rows without `faults` are from a release whose verdicts did not look at u and v.
fn wrong_weights(measured: &MeasuredRows) -> Option<String> {
    let errors = measured
        .rows
        .iter()
        .filter_map(|row| Some((row.barycentric_error_median?, row)));
    let (error, row) = errors.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (error > GROSS_WEIGHT).then(|| {
        let setting = measured.setting(row, &[KERNEL]);
        format!(
            "{} has u or v off by {} in the median hit ({setting}).",
            test(row),
            short(error)
        )
    })
}

/// The intersection test of a row, as the subject of a sentence.
pub fn test(row: &Row) -> String {
    match row.is_exhaustive() {
        true => format!("The {} kernel", row.kernel),
        false if row.is_users() => row.device.clone(),
        false => "The driver's tree".into(),
    }
}

/// The highest rate, if it is too high to leave out beside a speed.
pub fn noticeable(rows: &[&Row], column: Column) -> Option<f64> {
    column
        .number(worst(rows, column)?)
        .filter(|&rate| rate >= NOTICEABLE)
}

/// The first row with the highest rate. Among rows with none, the one with the weakest bound.
pub fn worst<'a>(rows: &[&'a Row], column: Column) -> Option<&'a Row> {
    let shares = rows
        .iter()
        .filter_map(|&row| Some((column.share(row)?, row)));
    shares
        .min_by(|(a, _), (b, _)| b.rate().total_cmp(&a.rate()).then(a.trials.cmp(&b.trials)))
        .map(|(_, row)| row)
}

fn worst_loss(measured: &MeasuredRows, all: &[&Row]) -> Option<String> {
    // Every kernel fails at some scale, so its worst row there would not tell it from the others.
    let unscaled: Vec<&Row> = all
        .iter()
        .copied()
        .filter(|row| is_unchanged(row))
        .collect();
    let narrows = measured.varying.contains(&KERNEL)
        && (1..all.len()).contains(&unscaled.len())
        && all
            .iter()
            .any(|row| LOST_OR_MISPLACED.number(row) >= Some(NOTICEABLE));
    let (rows, noun) = if narrows {
        (&unscaled[..], "unscaled, unmoved row")
    } else {
        (all, "row")
    };
    // Rounding can misplace a third of grazing hits, which must not hide a crack.
    let with_faults = worst(rows, FAULT_RATE)
        .filter(|row| row.faults > Some(0) && LOST_OR_MISPLACED.number(row) > Some(0.0));
    let row = with_faults
        .or(worst(rows, LOST_OR_MISPLACED))
        .or(rows.first().copied())?;
    let among = counted(rows.len() as u64, noun);
    let mut line = match LOST_OR_MISPLACED.share(row) {
        Some(share) if share.events == 0 => {
            let device = measured.on_device(row);
            let bound = share.describe("true hit", Typed);
            let collapsed = if rows.iter().any(|row| row.has_collapsed()) {
                "some"
            } else {
                "no"
            };
            format!(
                "{}{device} loses nothing in {among}, with {collapsed} triangles collapsed. The weakest bound is {bound}.",
                test(row)
            )
        }
        _ => format!(
            "{}, in the worst of {among}, {} ({}).",
            test(row),
            loss(row),
            measured.setting(row, &[KERNEL])
        ),
    };
    if row.false_rejections > Some(0) && rows.iter().all(|row| row.escaped == Some(0)) {
        line += " No ray escapes it.";
    }
    let timed: Vec<&Row> = rows
        .iter()
        .copied()
        .filter(|row| row.time_ms.is_some())
        .collect();
    if let Some(row) = row_to_quote(&timed)
        && let Some(ratio) = speed_up(measured, row, KERNEL, COURSE_KERNEL)
    {
        // A filter in front of the kernel hides what the kernel itself costs.
        let filtered =
            !row.runs_in(Loop::Simple) && BUILT_IN.iter().any(|kernel| kernel.name == row.kernel);
        let caveat = format!(
            " in the {} loop, where few pairs reach the kernel",
            row.schedule
        );
        line += &format!(
            " It runs at {} times the speed of {COURSE_KERNEL}{}.",
            short(ratio),
            if filtered { &caveat } else { "" }
        );
    }
    Some(line)
}

/// What the course's test loses in each scene as it stands, which a sweep around it would bury.
fn as_in_the_course(measured: &MeasuredRows, told: &[&Row]) -> Vec<String> {
    let is_plain = |row: &&Row| {
        row.kernel == COURSE_KERNEL
            && row.epsilon.is_some_and(is_course_epsilon)
            && is_unchanged(row)
            && !told
                .iter()
                .any(|told| told.scene == row.scene && row.time_ms.is_some())
    };
    let rows: Vec<&Row> = measured.rows.iter().copied().filter(is_plain).collect();
    let line = |rows: &Vec<&Row>| {
        let row = worst(rows, LOST_OR_MISPLACED)?;
        Some(format!(
            "The course's test {} ({}).",
            loss(row),
            measured.setting(row, &[KERNEL])
        ))
    };
    let swept = [SCALE, EPSILON]
        .iter()
        .any(|axis| measured.varying.contains(axis))
        && !measured.varying.contains(&KERNEL);
    abridged(
        group(&rows, &[SCENE])
            .iter()
            .filter(|_| swept)
            .filter_map(line)
            .collect(),
    )
}

/// How far along an axis the lost and misplaced hits surely stay under [`NOTICEABLE`], nearest the
/// course's setting.
fn onset(measured: &MeasuredRows, rows: &[&Row], axis: Column) -> Option<String> {
    let rated: Vec<&Row> = rows
        .iter()
        .copied()
        .filter(|row| LOSS.number(row).is_some())
        .collect();
    let distance_from_course = |row: &Row| {
        let epsilon = axis != EPSILON && !row.epsilon.is_some_and(is_course_epsilon);
        f64::from(epsilon) * 1e3
            + if axis == SCALE {
                0.0
            } else {
                row.scale.log10().abs()
            }
    };
    let mut curves = group(&rated, &axes_except(&[axis]));
    curves.sort_by(|a, b| distance_from_course(a[0]).total_cmp(&distance_from_course(b[0])));
    curves.into_iter().find_map(|mut curve| {
        curve.sort_by_key(|row| axis.value(row));
        let is_lossy = |row: &Row| {
            let interval = LOST_OR_MISPLACED.interval(row);
            interval.is_none_or(|[_, high]| high >= NOTICEABLE)
        };
        let stretches: Vec<_> = curve.chunk_by(|a, b| is_lossy(a) == is_lossy(b)).collect();
        let sound = stretches
            .iter()
            .enumerate()
            .filter(|(_, stretch)| !is_lossy(stretch[0]));
        let (place, longest) = sound.max_by_key(|(_, stretch)| stretch.len())?;
        let at = |row: &Row| describe(row, &[axis]);
        let range = match longest {
            [first, .., last] => format!("from {} to {}", at(first), at(last)),
            _ => format!("at {}", at(longest[0])),
        };
        let before = stretches[..place].last().and_then(|stretch| stretch.last());
        let after = stretches.get(place + 1).and_then(|stretch| stretch.first());
        let beyond: String = before
            .into_iter()
            .chain(after)
            .map(|row| {
                let is_unsure = LOST_OR_MISPLACED.number(row) < Some(NOTICEABLE);
                let doubt = if is_unsure {
                    "; so few hits cannot rule out more"
                } else {
                    ""
                };
                format!(" At {} it {}{doubt}.", at(row), loss(row))
            })
            .collect();
        (!beyond.is_empty()).then(|| {
            let setting = measured.setting(curve[0], &[KERNEL, axis]);
            let limit = Typed.percent(NOTICEABLE);
            format!(
                "{} loses under {limit} {range} ({setting}).{beyond}",
                test(curve[0])
            )
        })
    })
}

/// Whether the scene and its rays are as they were made or read.
fn is_unchanged(row: &Row) -> bool {
    let is_placement =
        |axis: &&Column| matches!(axis.content, Content::Real(_)) && !TRACER_AXES.contains(axis);
    AXES.iter()
        .filter(is_placement)
        .all(|&axis| is_usual(axis, row))
}

fn most_collapsed(measured: &MeasuredRows) -> Option<String> {
    let row = measured
        .rows
        .iter()
        .filter(|row| row.has_collapsed())
        .max_by_key(|row| row.collapsed)?;
    Some(format!(
        "Rounding to f32 collapses up to {} of {} ({}). No rate includes that loss.",
        count(row.collapsed?),
        counted(row.triangles, "triangle"),
        measured.setting(row, &[DEVICE, KERNEL, EPSILON, TRIANGLES])
    ))
}
