//! Medians and shares, with their 95% intervals.

use super::numbers::{Notation, counted};

/// The most samples for which [`Sorted::median_interval`] keeps its confidence.
pub const MOST_SAMPLES: usize = 200;
/// The chance that one end of one interval misses. Over all counts, the misses add up to under 5%.
const MISS_PER_LOOK: f64 = 0.001;
/// The fewest samples whose whole range holds the median with 95% confidence.
const LEAST_FOR_AN_INTERVAL: usize = 6;

/// Values in rising order. There is at least one.
pub struct Sorted(Vec<f64>);

impl Sorted {
    pub fn of(values: &[f64]) -> Self {
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        Self(values)
    }

    pub fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let [below, above] = [place.floor(), place.ceil()].map(|index| self.0[index as usize]);
        below + (above - below) * place.fract()
    }

    /// Two samples that hold the true median with 95% confidence, whatever the distribution.
    ///
    /// Sampling stops when the interval looks narrow, which favours intervals that are narrow by
    /// luck. So the 95% is the chance that the intervals at *all* counts hold the median at once.
    pub fn median_interval(&self) -> Option<[f64; 2]> {
        let count = self.0.len();
        let skipped = skipped_at_each_end(count)?;
        Some([self.0[skipped], self.0[count - 1 - skipped]])
    }
}

/// How many of `count` samples fall below the median is binomial.
fn skipped_at_each_end(count: usize) -> Option<usize> {
    // As a logarithm, since an outside program may report so many samples that 2⁻ⁿ underflows.
    let mut log_chance = -(count as f64);
    let mut tail = 0.0;
    let is_safe = |&skipped: &usize| {
        tail += libm::exp2(log_chance);
        log_chance += libm::log2((count - skipped) as f64 / (skipped + 1) as f64);
        tail <= MISS_PER_LOOK
    };
    let most = (0..count / 2).take_while(is_safe).last();
    (count >= LEAST_FOR_AN_INTERVAL).then_some(most.unwrap_or(0))
}

/// `values` must not be empty.
pub fn median(values: &[f64]) -> f64 {
    Sorted::of(values).quantile(0.5)
}

/// So many events in so many trials, of which there is at least one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    pub events: u64,
    pub trials: u64,
}

impl Share {
    pub fn new(events: u64, trials: u64) -> Option<Self> {
        (trials > 0).then_some(Self { events, trials })
    }

    pub fn rate(self) -> f64 {
        self.events as f64 / self.trials as f64
    }

    /// The rate's 95% Wilson interval.
    pub fn interval(self) -> [f64; 2] {
        const Z: f64 = 1.959_963_984_540_054;
        let rate = self.rate().min(1.0);
        let trials = self.trials as f64;
        let prior = Z * Z / trials;
        let reach = (prior * rate * (1.0 - rate) + prior * prior / 4.0).sqrt();
        let end = |reach: f64| (rate + prior / 2.0 + reach) / (1.0 + prior);
        // Rounding must not lift the end of an interval off 0 or 1.
        [
            if self.events == 0 { 0.0 } else { end(-reach) },
            if self.events >= self.trials {
                1.0
            } else {
                end(reach)
            },
        ]
    }

    /// Whether the whole interval is within the limit.
    pub fn is_surely_under(self, limit: f64) -> bool {
        self.interval()[1] <= limit
    }

    pub fn is_surely_over(self, limit: f64) -> bool {
        self.interval()[0] > limit
    }

    /// `0.22% of 65,536 true hits`, or a bound when there was no event. `trial` is a noun.
    pub fn describe(self, trial: &str, notation: Notation) -> String {
        let trials = counted(self.trials, trial);
        match self.events {
            0 => format!(
                "none in {trials} (under {} at 95% confidence)",
                notation.percent(self.interval()[1])
            ),
            _ => format!("{} of {trials}", notation.percent(self.rate())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_intervals_match_known_values() {
        let interval = |events, trials| {
            Share { events, trials }
                .interval()
                .map(|end| (end * 1e4).round())
        };
        assert_eq!(interval(81, 263), [2553.0, 3662.0]);
        assert_eq!(interval(0, 20), [0.0, 1611.0]);
    }

    #[test]
    fn the_interval_takes_the_ranks_of_the_sign_test() {
        let interval =
            |count| Sorted::of(&Vec::from_iter((1..=count).map(f64::from))).median_interval();
        assert_eq!(
            [5, 6, 10, 100].map(interval),
            [
                None,
                Some([1.0, 6.0]),
                Some([1.0, 10.0]),
                Some([35.0, 66.0])
            ]
        );
        // 3.09 standard deviations of the binomial, which are 154.5 samples.
        assert_eq!(interval(10_000), Some([4845.0, 5156.0]));
    }

    #[test]
    fn the_interval_covers_95_percent_wherever_sampling_stops() {
        // The chance of so many samples below the median, with no interval having missed it yet.
        let mut chances = vec![1.0];
        for count in 1..=MOST_SAMPLES {
            let before = |below: usize| chances.get(below).copied().unwrap_or(0.0);
            let holds = |below| {
                skipped_at_each_end(count)
                    .is_none_or(|skipped| skipped < below && below < count - skipped)
            };
            let next = |below: usize| match holds(below) {
                true => (before(below) + before(below.wrapping_sub(1))) / 2.0,
                false => 0.0,
            };
            chances = (0..=count).map(next).collect();
        }
        let coverage: f64 = chances.iter().sum();
        assert!((0.95..0.96).contains(&coverage), "{coverage}");
    }
}
