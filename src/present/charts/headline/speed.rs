//! Titles for charts of time and speed.

use super::errors::amount;
use super::{at, focus, named, setting, value, varying};
use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{counted, duration, round};
use crate::present::break_even::{BreakEven, races, rounded};
use crate::present::charts::crossings;
use crate::present::charts::selection::Selection;
use crate::present::names::{COURSE_KERNEL, tracer_of};
use crate::present::onset::highest;
use crate::results::column::{Column, Content};
use crate::results::columns::{
    DEVICE, FRAME_MS, FRAME_TIME, KERNEL, LOOP, RAY_COUNT, RAYS_PER_SECOND, TIME, TRACER, TRIANGLES,
};
use crate::results::grouping::{TRACER_AXES, axes_except, key};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

pub fn time(selection: &Selection) -> Option<String> {
    if let Some(overtaking) = overtaking(selection) {
        return Some(overtaking);
    }
    let measure = selection.request.measure;
    let axis = selection.request.along[0];
    let curves = selection.curves(&focus(selection));
    let curve = curves
        .iter()
        .min_by_key(|curve| curve[0].schedule != Loop::Tuned)?;
    let [first, last] = [*curve.first()?, *curve.last()?];
    let whose = setting(selection, first, &[axis]);
    if measure == FRAME_TIME && axis == TRIANGLES {
        let time = |row: &Row| duration(measure.number(row).unwrap_or_default());
        return Some(match frame_holds(curve) {
            Some(triangles) => format!(
                "a 1080p frame of {FRAME_MS} ms holds about {}{whose}",
                counted(triangles, "triangle")
            ),
            None => format!(
                "a 1080p frame takes {} for {}, and {} for {}{whose}",
                time(first),
                at(axis, first),
                time(last),
                at(axis, last)
            ),
        });
    }
    let growth = |column: Column| {
        Some(column.number(last)? / column.number(first)?).filter(|ratio| ratio.is_finite())
    };
    let work =
        growth(axis).filter(|&ratio| ratio > 1.0 && [TRIANGLES, RAY_COUNT].contains(&axis))?;
    Some(format!(
        "{} times the {} take {} times as long{whose}",
        Typeset.number(work, 3),
        if axis == TRIANGLES {
            "triangles"
        } else {
            "rays"
        },
        Typeset.number(growth(measure)?, 3)
    ))
}

/// Where a curve of frame times passes the time of a frame, on log scales.
fn frame_holds(curve: &[&Row]) -> Option<u64> {
    curve.windows(2).rev().find_map(|pair| {
        let [before, after] = [FRAME_TIME.number(pair[0])?, FRAME_TIME.number(pair[1])?];
        let [fewer, more] = [pair[0], pair[1]].map(|row| row.triangles as f64);
        let along = (FRAME_MS / before).ln() / (after / before).ln();
        let triangles = round(fewer * (more / fewer).powf(along), 2) as u64;
        (before <= FRAME_MS && FRAME_MS < after).then_some(triangles)
    })
}

fn overtaking(selection: &Selection) -> Option<String> {
    let time = *crossings::times(selection).first()?;
    let races = races(&selection.rows);
    let race = races.iter().min_by_key(|race| {
        let ours = race.ours[0];
        (
            selection.is_subdued(ours),
            ours.schedule != Loop::Tuned,
            std::cmp::Reverse(ours.ray_count),
        )
    })?;
    let [ours, theirs] = [race.ours[0], race.theirs[0]];
    let outcome = match race.break_even(time)? {
        BreakEven::Between {
            below,
            above,
            triangles,
            ..
        } => format!(
            "overtakes {} at about {}",
            tracer_of(ours),
            counted(rounded(triangles, [below, above]), "triangle")
        ),
        BreakEven::Always { .. } => {
            format!("is faster than {} at every size tried", tracer_of(ours))
        }
        BreakEven::Never { last } => format!(
            "is still behind {} at {}",
            tracer_of(ours),
            counted(last, "triangle")
        ),
    };
    let our_rows = Vec::from_iter(
        selection
            .rows
            .iter()
            .copied()
            .filter(|row| row.is_exhaustive()),
    );
    let kernel = match ours.kernel == COURSE_KERNEL || KERNEL.varies(&our_rows) {
        true => String::new(),
        false => format!(", with the {} kernel", ours.kernel),
    };
    let build = if [TIME, FRAME_TIME].contains(&time) {
        ""
    } else {
        ", counting its build"
    };
    let mut said = vec![TRIANGLES, LOOP, TRACER];
    said.extend(
        [DEVICE, KERNEL]
            .into_iter()
            .filter(|axis| !axis.varies(&our_rows)),
    );
    Some(format!(
        "{} {outcome}{}{kernel}{build}",
        tracer_of(theirs),
        setting(selection, ours, &said)
    ))
}

/// The highest rate of tests, beside the lowest for the same work. Screened pairs count only alone.
pub fn lead(selection: &Selection) -> Option<String> {
    let request = selection.request;
    let measure = request.measure;
    let mut rows = focus(selection);
    if selection.mixes_units() && rows.iter().any(|row| !row.screens()) {
        rows.retain(|row| !row.screens());
    }
    // A rate settles as the work grows, so the most work speaks for a line.
    let size = request
        .along
        .iter()
        .copied()
        .find(|axis| [TRIANGLES, RAY_COUNT].contains(axis));
    if let Some(size) = size {
        let most = size.value(highest(&rows, size)?);
        rows.retain(|row| size.value(row) == most);
    }
    let fastest = highest(&rows, measure)?;
    let mut same_work = varying(selection);
    let has_several_tracers = same_work.iter().any(|axis| TRACER_AXES.contains(axis));
    same_work.retain(|axis| {
        let is_along_a_line = request.kind.has_numeric_x() && request.along.contains(axis);
        is_along_a_line
            || selection.facets.contains(axis)
            || (has_several_tracers && !TRACER_AXES.contains(axis))
    });
    let mut peers = selection.rows.clone();
    peers.retain(|row| {
        let is_same_unit = measure == RAYS_PER_SECOND || row.screens() == fastest.screens();
        is_same_unit && key(row, &same_work) == key(fastest, &same_work)
    });
    let unit = match measure {
        _ if measure == RAYS_PER_SECOND => "rays",
        _ if fastest.screens() => "pairs screened",
        _ => "tests",
    };
    let mut apart = varying(selection);
    apart.retain(|axis| !same_work.contains(axis));
    let rate = format!("{} {unit} per second", value(measure, fastest));
    let slowest = peers
        .iter()
        .min_by_key(|row| measure.value(row))
        .filter(|row| row.row != fastest.row);
    Some(match slowest {
        Some(slowest) => format!(
            "{} reaches {rate}{}, which is {} times the speed of {}",
            named(selection, fastest, &apart),
            setting(selection, fastest, &apart),
            Typeset.number(measure.number(fastest)? / measure.number(slowest)?, 2),
            named(selection, slowest, &apart)
        ),
        None => format!(
            "the speed reaches {rate}{}",
            setting(selection, fastest, &[])
        ),
    })
}

/// On a chart of errors against speed: what the fastest kernel without any costs.
pub fn price(selection: &Selection) -> Option<String> {
    let [speed, measure] = [selection.request.along[0], selection.request.measure];
    let rows = selection.rows.clone();
    let course = Vec::from_iter(
        rows.iter()
            .copied()
            .filter(|row| row.kernel == COURSE_KERNEL),
    );
    let course = highest(&course, measure).filter(|row| measure.number(row) > Some(0.0))?;
    let task = axes_except(&TRACER_AXES);
    let is_same_task = |row: &Row| key(row, &task) == key(course, &task);
    let mut sound = rows.clone();
    sound.retain(|row| {
        measure.number(row) == Some(0.0)
            && row.kernel != COURSE_KERNEL
            && is_same_task(row)
            && row.screens() == course.screens()
            && key(row, &selection.facets) == key(course, &selection.facets)
    });
    let best = highest(&sound, speed).filter(|_| matches!(speed.content, Content::Speed(_)))?;
    Some(format!(
        "{} with {}, at {} times the speed of the course's test{}",
        amount(measure, best),
        named(selection, best, &selection.series),
        Typeset.number(speed.number(best)? / speed.number(course)?, 2),
        setting(selection, course, &selection.series)
    ))
}
