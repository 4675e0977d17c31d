//! The triangle count from which another tracer stays faster than one of our loops.

use crate::base::numbers::round;
use crate::results::column::Column;
use crate::results::columns::{TIME_WITH_BUILD, TIME_WITH_TREE, TRIANGLES};
use crate::results::grouping::{Rows, TRACER_AXES, axes_except, group};
use crate::results::row::Row;

/// Another tracer's rows and one of our methods', which differ within each only in their triangles.
pub struct Race<'a> {
    pub theirs: Vec<&'a Row>,
    pub ours: Vec<&'a Row>,
}

pub enum BreakEven {
    /// They are faster at every count from the `first` to the `last`.
    Always { first: u64, last: u64 },
    /// They are not faster at the `last` count.
    Never { last: u64 },
    /// They take the lead for good between two counts that were tried.
    Between {
        below: u64,
        above: u64,
        /// Where the two lines cross on log scales, and the time there.
        triangles: f64,
        time_ms: f64,
        /// Whether they were also clearly ahead at some lower count.
        led_before: bool,
    },
}

/// Every pair of another tracer and one of our methods that were timed at the same task.
pub fn races<'a>(rows: &[&'a Row]) -> Vec<Race<'a>> {
    let timed = rows.such_that(|row| row.time_ms.is_some());
    let task = axes_except(&[&TRACER_AXES[..], &[TRIANGLES]].concat());
    let mut races = Vec::new();
    for same_task in group(&timed, &task) {
        let (ours, theirs): (Vec<_>, Vec<_>) = group(&same_task, &TRACER_AXES)
            .into_iter()
            .partition(|curve| curve[0].is_exhaustive());
        for theirs in &theirs {
            races.extend(ours.iter().map(|ours| Race {
                theirs: theirs.clone(),
                ours: ours.clone(),
            }));
        }
    }
    races
}

/// The column that adds the build. If a tracer's build leaves out the upload, so must our side.
pub fn with_build(rows: &[&Row]) -> Column {
    match rows.iter().any(|row| row.reports_build()) {
        true => TIME_WITH_TREE,
        false => TIME_WITH_BUILD,
    }
}

/// The count to quote. An interpolation between two noisy times is good for about one digit.
pub fn rounded(triangles: f64, [below, above]: [u64; 2]) -> u64 {
    let is_near = |near: &f64| {
        (below as f64..=above as f64).contains(near) && (near / triangles).ln().abs() < 0.15
    };
    let near = (1..4)
        .map(|digits| round(triangles, digits).round())
        .find(is_near);
    near.unwrap_or(triangles.round()) as u64
}

impl<'a> Race<'a> {
    /// Their row and ours at each count that both have, in rising order.
    pub fn heats(&self) -> Vec<[&'a Row; 2]> {
        let heat = |&their: &&'a Row| {
            let our = self
                .ours
                .iter()
                .find(|our| our.triangles == their.triangles)?;
            Some([their, *our])
        };
        let mut heats = Vec::from_iter(self.theirs.iter().filter_map(heat));
        heats.sort_by_key(|[their, _]| their.triangles);
        // Two sweeps may have timed the same thing.
        heats.dedup_by_key(|[their, _]| their.triangles);
        heats
    }

    /// The least and the greatest count at which the 95% intervals of the two times overlap.
    pub fn too_close(&self, time: Column) -> Option<[u64; 2]> {
        let overlaps = |rows: &[&Row; 2]| match rows.map(|row| time.interval(row)) {
            [Some(theirs), Some(ours)] => theirs[0] <= ours[1] && ours[0] <= theirs[1],
            _ => false,
        };
        let close = Vec::from_iter(self.heats().into_iter().filter(overlaps));
        Some([close.first()?, close.last()?].map(|rows| rows[0].triangles))
    }

    /// `None` if no count has this `time` on both sides.
    pub fn break_even(&self, time: Column) -> Option<BreakEven> {
        let times = |[their, our]: [&Row; 2]| {
            Some((their.triangles, time.number(their)?, time.number(our)?))
        };
        let points = Vec::from_iter(self.heats().into_iter().filter_map(times));
        let [first, last] = [points.first()?.0, points.last()?.0];
        let Some(behind) = points.iter().rposition(|&(_, theirs, ours)| theirs >= ours) else {
            return Some(BreakEven::Always { first, last });
        };
        let Some(&[before, after]) = points.get(behind..behind + 2) else {
            return Some(BreakEven::Never { last });
        };
        let [lag, lead] = [before, after].map(|(_, theirs, ours)| (theirs / ours).ln());
        let between = |from: f64, to: f64| from * (to / from).powf(lag / (lag - lead));
        Some(BreakEven::Between {
            below: before.0,
            above: after.0,
            triangles: between(before.0 as f64, after.0 as f64),
            time_ms: between(before.1, after.1),
            led_before: points[..behind]
                .iter()
                .any(|&(_, theirs, ours)| theirs < 0.9 * ours),
        })
    }
}
