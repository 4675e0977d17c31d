//! How many pairs go into a submission, so that no watchdog will kill it. For a tree, each ray
//! counts as one pair.

use std::time::Duration;

use crate::base::Result;

/// Submissions aim at this and stay under twice it, give or take one more dispatch: about 100 ms.
const TARGET: Duration = Duration::from_millis(25);
/// A pace grows by at most this factor at a time, since small submissions predict large ones badly.
const MAX_GROWTH: u64 = 8;
const MIN_PAIRS: u64 = 1 << 14;
/// A pace has settled once this many trials in a row leave it as it is.
const STEADY_TRIALS: u32 = 2;
const MOST_TRIALS: u32 = 12;

/// Learnt from the submissions before.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub pairs: u64,
    pub ceiling: u64,
}

impl Pace {
    /// Moves in powers of two, and only when far off, so that samples share one batching. `time`
    /// is by the host's clock, as a watchdog's is: a device's timestamps may be wrong.
    pub fn observe(&mut self, pairs: u64, time: Duration) {
        let ideal = ((pairs as f64 * TARGET.div_duration_f64(time)) as u64).max(MIN_PAIRS);
        if time > 2 * TARGET || ideal >= 2 * self.pairs {
            self.pairs = (1 << ideal.min(MAX_GROWTH * self.pairs).ilog2()).min(self.ceiling);
        }
    }

    /// The pace at which `trial` settles, which is then never exceeded. A trial submits about so
    /// many pairs, and says how many they were and how long they took.
    pub fn capped_by(
        mut self,
        mut trial: impl FnMut(u64) -> Result<(u64, Duration)>,
    ) -> Result<Self> {
        // A driver may compile during the first submission.
        trial(self.pairs)?;
        let mut steady = 0;
        for _ in 0..MOST_TRIALS {
            let before = self.pairs;
            let (pairs, time) = trial(before)?;
            self.observe(pairs, time);
            steady = if self.pairs == before { steady + 1 } else { 0 };
            if steady == STEADY_TRIALS {
                break;
            }
        }
        Ok(Self {
            ceiling: self.pairs,
            ..self
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: Pace = Pace {
        pairs: 1 << 22,
        ceiling: u64::MAX,
    };
    const SPEEDS: [f64; 3] = [1e7, 2e8, 3e12];

    fn time(pairs: u64, pairs_per_second: f64) -> Duration {
        Duration::from_secs_f64(2e-5 + pairs as f64 / pairs_per_second)
    }

    #[test]
    fn the_pace_settles_under_the_watchdog_on_slow_and_fast_devices() {
        for speed in SPEEDS {
            let mut pace = FIRST;
            for _ in 0..12 {
                pace.observe(pace.pairs, time(pace.pairs, speed));
                assert!(time(pace.pairs, speed) <= 2 * TARGET);
            }
            assert!(time(pace.pairs, speed) > TARGET / 3);
        }
    }

    #[test]
    fn early_exits_never_raise_a_capped_pace() {
        for speed in SPEEDS {
            let mut pace = FIRST
                .capped_by(|pairs| Ok((pairs, time(pairs, speed))))
                .unwrap();
            for _ in 0..12 {
                pace.observe(pace.pairs, time(pace.pairs, 1000.0 * speed));
            }
            assert!((TARGET / 3..=2 * TARGET).contains(&time(pace.pairs, speed)));
        }
    }
}
