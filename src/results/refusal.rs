//! Times that cannot be true, as far as one row shows it, and what is left of such a row.

use super::row::{Clock, Row};
use crate::base::numbers::{counted, duration};

/// To read a ray and write its hit moves 40 bytes or more, and the fastest memory moves 8 TB a second.
pub const LEAST_MS_A_RAY: f64 = 5e-9;

/// Earlier releases saved these words beside the time that they doubted.
pub const EXCEEDS_RUN: &str =
    "the program's times add up to more than it ran for: check that they are milliseconds";

/// The value of `stopped` in a row whose times were refused.
const REFUSED: &str = "refused";

impl Row {
    /// Refuses the time of a user's tracer if the row itself rules it out.
    pub(crate) fn refuse_impossible_time(&mut self) {
        let Some(time) = self.time_ms.filter(|_| self.is_users()) else {
            return;
        };
        if self.warnings.contains(EXCEEDS_RUN) {
            self.refuse_time(EXCEEDS_RUN);
        } else if time < LEAST_MS_A_RAY * self.ray_count as f64 {
            self.refuse_time(&format!(
                "no machine can even read {} in the {} that the tracer reports: stop the clock only \
                 when the work is done, and check the unit",
                counted(self.ray_count, "ray"),
                duration(time)
            ));
        }
    }

    /// Empties all that was read from its tracer's clock. The `warning` takes the place of any other.
    pub(crate) fn refuse_time(&mut self, warning: &str) {
        *self = Self {
            time_ms: None,
            time_low_ms: None,
            time_high_ms: None,
            host_ms: None,
            upload_ms: None,
            readback_ms: None,
            rays_per_second: None,
            samples: None,
            suspect_samples: None,
            spread: None,
            // We time the build of a tracer in Rust ourselves.
            prepare_ms: self.prepare_ms.filter(|_| self.clock != Clock::Tracer),
            stopped: REFUSED.into(),
            warnings: warning.into(),
            ..std::mem::take(self)
        };
    }

    pub(crate) fn has_refused_time(&self) -> bool {
        self.stopped == REFUSED
    }
}
