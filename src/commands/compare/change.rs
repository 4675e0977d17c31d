//! How one row differs from its match, in speed and in errors.

use std::fmt::{self, Display};

use super::CompareOptions;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, duration, short};
use crate::base::statistics::Share;
use crate::base::words::vocabulary;
use crate::results::column::Content;
use crate::results::columns::{BARYCENTRIC_ERROR_MEDIAN, BARYCENTRIC_ERROR_P99, COLUMNS, TIME};
use crate::results::grouping::{SAMPLE_AXES, agree};
use crate::results::row::Row;

/// Times must differ by more than this share, beyond their intervals. Runs differ by about 1%.
const SPEED_TOLERANCE: f64 = 0.02;
/// Times are the same if their intervals allow no larger ratio than this.
const ALIKE: f64 = 1.05;
/// Times by different clocks, or with too few samples for an interval, are trusted to this ratio. A row
/// that has become far slower is just the one to run out of samples, and must not pass for that reason.
const UNSURE: f64 = 1.5;
/// Errors in u and v are worse when they grow by this factor, which sound kernels do not differ by.
const WEIGHT_GROWTH: f64 = 8.0;
/// No error in u or v under this is worse than another.
const WEIGHT_NOISE: f64 = 1.0 / 65536.0;
/// On other rays, fewer true hits than this may not tell losing all of them from losing none.
const FEWEST_HITS: u64 = 10;

const OTHER_CLOCK: &str = "is timed by different clocks, which could hide that it is slower; raise --speed-tolerance, or give --errors-only";
const TOO_NOISY: &str = "looks slower, but its times are too few or too noisy to tell; take more samples, or raise --speed-tolerance";
const TOO_FEW_HITS: &str =
    "has too few true hits to compare across different rays; raise --ray-count";

vocabulary! {
    /// What two times show.
    SpeedChange as "change of speed" {
        /// The new one is surely shorter.
        Faster = "faster",
        /// The new one is surely longer.
        Slower = "slower",
        /// They are surely close.
        Same = "same",
        /// They are too noisy to tell.
        Undecided = "undecided",
    }
}

#[derive(Debug, Default)]
pub struct Change {
    pub speed: Option<SpeedChange>,
    /// An error became more frequent, or the row is no longer measured.
    pub is_less_right: bool,
    /// Why the two rows could hide a regression, if they could.
    pub doubt: Option<&'static str>,
    remarks: Vec<String>,
}

impl Change {
    pub fn between(old: &Row, new: &Row, options: &CompareOptions) -> Self {
        let mut change = Self::default();
        if !(old.is_measured() && new.is_measured()) {
            change.is_less_right = !new.is_measured();
            change.remarks.push(match new.reason.is_empty() {
                true => format!("{} → {}", old.status, new.status),
                false => format!("{} → {} ({})", old.status, new.status, new.reason),
            });
            return change;
        }
        if let (Some(before), Some(after), false) = (old.time_ms, new.time_ms, options.errors_only)
        {
            let different = 1.0 + options.speed_tolerance.unwrap_or(SPEED_TOLERANCE);
            let ratios @ [_, most] = ratios([old, new], [before, after]);
            let speed = speed(ratios, different);
            let alike = ALIKE.max(different);
            if old.clock != new.clock && most > alike {
                change.doubt = Some(OTHER_CLOCK);
            } else if speed == SpeedChange::Undecided && after / before > alike {
                change.doubt = Some(TOO_NOISY);
            }
            let clocks = if old.clock == new.clock {
                ""
            } else {
                ", by different clocks"
            };
            let ratio = short(after / before);
            let before = duration(before);
            let after = duration(after);
            change
                .remarks
                .push(format!("{speed}: {before} → {after} (×{ratio}{clocks})"));
            change.speed = Some(speed);
        }
        for (row, run) in [(old, "old"), (new, "new")] {
            if row.has_refused_time() && !options.errors_only {
                change
                    .remarks
                    .push(format!("the {run} time cannot be true"));
            }
        }
        change.compare_errors(old, new);
        change
    }

    pub fn is_regression(&self) -> bool {
        self.is_less_right || self.speed == Some(SpeedChange::Slower)
    }

    /// On the same rays, counts are exact and any rise counts. On others, rates have noise.
    fn compare_errors(&mut self, old: &Row, new: &Row) {
        // Each kernel starts `bounce` rays from its own t.
        let same_starts = !new.is_bounce() || old.kernel == new.kernel;
        let same_rays = same_starts && agree(old, new, &SAMPLE_AXES);
        if !same_rays && !new.is_bounce() && old.true_hits.min(new.true_hits) < Some(FEWEST_HITS) {
            self.doubt = Some(TOO_FEW_HITS);
        }
        let told = self.remarks.len();
        let watched = || {
            COLUMNS
                .iter()
                .filter_map(|column| Some((column.compared_as?, column)))
        };
        for (fault, column) in watched() {
            let Some((before, after)) = column.share(old).zip(column.share(new)) else {
                continue;
            };
            if same_rays && before.events != after.events {
                let texts = [before.events, after.events].map(count);
                self.note(fault, texts, after.events > before.events);
            } else if !same_rays && before.events + after.events > 0 {
                let write = |share: Share| match share.events {
                    0 => format!("none in {}", count(share.trials)),
                    _ => Typed.percent(share.rate()),
                };
                let is_worse = after.interval()[0] > before.interval()[1];
                self.note(fault, [before, after].map(write), is_worse);
            }
        }
        // A count that is no share of the rays has no noise.
        for (fault, column) in watched() {
            if let Content::Count(read) = column.content
                && let Some((before, after)) = read(old).zip(read(new))
                && before != after
            {
                self.note(fault, [before, after].map(count), after > before);
            }
        }
        self.compare_weights(old, new);
        // With nothing left to hit, no error can show. But `bounce` rays may just have lost their acne.
        if let (Some(before @ 1..), Some(0)) = (old.true_hits, new.true_hits)
            && !new.is_bounce()
        {
            self.note("true hits", [before, 0].map(count), true);
        }
        if self.remarks.len() == told {
            self.remarks.push("errors unchanged".into());
        }
    }

    /// Errors in u and v that are too small for a verdict can still have grown.
    fn compare_weights(&mut self, old: &Row, new: &Row) {
        // Rows without `faults` are from a release that took a tracer's placeholders for weights.
        let should_have_weights =
            old.faults.is_some() && old.kernel == new.kernel && new.t_error_max_ulps.is_some();
        for column in [BARYCENTRIC_ERROR_MEDIAN, BARYCENTRIC_ERROR_P99] {
            let texts = match (column.number(old), column.number(new)) {
                (Some(before), Some(after)) if after > WEIGHT_NOISE.max(WEIGHT_GROWTH * before) => {
                    [before, after].map(short)
                }
                (Some(before), None) if should_have_weights => [short(before), "not given".into()],
                _ => continue,
            };
            return self.note(column.label, texts, true);
        }
    }

    fn note(&mut self, what: &str, [before, after]: [String; 2], is_worse: bool) {
        self.remarks.push(format!(
            "{what} {before} → {after}{}",
            if is_worse { " (worse)" } else { "" }
        ));
        self.is_less_right |= is_worse;
    }
}

/// The least and the most that the new time may be, as a multiple of the old one.
fn ratios([old, new]: [&Row; 2], [before, after]: [f64; 2]) -> [f64; 2] {
    let has_one_clock = old.clock == new.clock;
    let range = |row: &Row, time: f64| {
        let [low, high] = TIME.interval(row).unwrap_or([time; 2]);
        // Another clock may count what the host waited for, and a device's does not.
        let waited = row.host_ms.filter(|_| !has_one_clock);
        [low, high.max(waited.unwrap_or(high))]
    };
    let [old_low, old_high] = range(old, before);
    let [new_low, new_high] = range(new, after);
    let is_sure = has_one_clock && TIME.interval(old).and(TIME.interval(new)).is_some();
    let doubt = if is_sure { 1.0 } else { UNSURE };
    [new_low / old_high / doubt, new_high / old_low * doubt]
}

/// Times differ if their ratio is surely beyond `different`.
fn speed([least, most]: [f64; 2], different: f64) -> SpeedChange {
    let alike = ALIKE.max(different);
    if least > different {
        SpeedChange::Slower
    } else if most < 1.0 / different {
        SpeedChange::Faster
    } else if least >= 1.0 / alike && most <= alike {
        SpeedChange::Same
    } else {
        SpeedChange::Undecided
    }
}

impl Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.remarks.join("; "))
    }
}
