//! When to stop sampling, and what the samples say. Nothing here reads a clock.

use std::time::Duration;

use crate::base::statistics::{MOST_SAMPLES, Sorted, median};
use crate::devices::outside::ReportedTimes;
use crate::results::records::Sample;
use crate::results::row::{Clock, Row};
use crate::tracer::interface::Timing;

/// Fewer than this have no median worth the name, whatever they cost.
const LEAST_SAMPLES: usize = 3;
/// A short run of samples can agree by luck.
const LEAST_SETTLED_SAMPLES: usize = 10;
/// Settled: the median's 95% interval is at most this share of it wide.
const SETTLED_WIDTH: f64 = 0.01;
/// Shorter work is mostly the cost of starting it.
const LEAST_USEFUL_MS: f64 = 0.2;
const NOISY_SPREAD: f64 = 0.1;
/// A change between two measurements that is not worth a warning, however sure it is.
const NEGLIGIBLE_DRIFT: f64 = 0.03;

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Long enough for clocks to rise and caches to fill, and in proportion to the time allowed.
pub fn warm_up(max_time: Duration) -> Duration {
    (max_time / 5).min(Duration::from_millis(500))
}

/// Why sampling ends here, if it does, after `spent` of the `allowed` time.
pub fn stop(samples: &[Timing], spent: Duration, allowed: Duration) -> Option<&'static str> {
    if samples.len() < LEAST_SAMPLES {
        return None;
    }
    let times = Sorted::of(&times_ms(samples));
    let is_tight = |[low, high]: [f64; 2]| high - low <= SETTLED_WIDTH * times.quantile(0.5);
    if samples.len() >= LEAST_SETTLED_SAMPLES && times.median_interval().is_some_and(is_tight) {
        Some("settled")
    } else if spent >= allowed {
        Some("time_limit")
    } else {
        (samples.len() >= MOST_SAMPLES).then_some("sample_limit")
    }
}

/// One part of each sample, unless any lacks it.
fn all_ms(samples: &[Timing], part: fn(&Timing) -> Option<Duration>) -> Option<Vec<f64>> {
    samples
        .iter()
        .map(|sample| part(sample).map(milliseconds))
        .collect()
}

/// All by one clock: the device's, unless it failed even once.
pub fn times_ms(samples: &[Timing]) -> Vec<f64> {
    let on_device = all_ms(samples, |sample| sample.device);
    on_device.unwrap_or_else(|| {
        samples
            .iter()
            .map(|sample| milliseconds(sample.host))
            .collect()
    })
}

/// Gives `row` the times of `samples`, which must not be empty, and returns them as they are saved.
pub fn fill(row: &mut Row, samples: &[Timing]) -> Vec<Sample> {
    let median_of = |part| all_ms(samples, part).map(|times| median(&times));
    row.clock = match all_ms(samples, |sample| sample.device) {
        Some(_) => Clock::Device.into(),
        None => Clock::Host.into(),
    };
    row.host_ms = median_of(|sample| Some(sample.host));
    row.upload_ms = median_of(|sample| sample.upload);
    row.readback_ms = median_of(|sample| sample.readback);
    let mut saved = summarise(row, &times_ms(samples));
    for (saved, sample) in saved.iter_mut().zip(samples) {
        saved.host_ms = Some(milliseconds(sample.host));
    }
    saved
}

/// The same for the times that an outside program took itself.
pub fn fill_reported(row: &mut Row, reported: &ReportedTimes) -> Vec<Sample> {
    row.clock = Clock::Tracer.into();
    row.stopped = "reported".into();
    row.prepare_ms = reported.build_ms;
    summarise(row, &reported.trace_ms)
}

fn summarise(row: &mut Row, times: &[f64]) -> Vec<Sample> {
    let sorted = Sorted::of(times);
    let [lower, time_ms, upper] = [0.25, 0.5, 0.75].map(|share| sorted.quantile(share));
    // Tukey's far fences, but never so near that a timer's last digit is suspect.
    let fence = (3.0 * (upper - lower)).max(0.02 * time_ms);
    let saved = Vec::from_iter(times.iter().map(|&time_ms| Sample {
        row: row.row,
        time_ms,
        host_ms: None,
        suspect: time_ms < lower - fence || time_ms > upper + fence,
    }));
    row.samples = Some(times.len() as u64);
    row.time_ms = Some(time_ms);
    row.time_low_ms = sorted.median_interval().map(|interval| interval[0]);
    row.time_high_ms = sorted.median_interval().map(|interval| interval[1]);
    row.spread = Some((upper - lower) / time_ms).filter(|spread| spread.is_finite());
    row.suspect_samples = Some(saved.iter().filter(|sample| sample.suspect).count() as u64);
    saved
}

/// A reason to distrust what an outside program reported.
pub fn too_few(reported: &ReportedTimes) -> Option<&'static str> {
    (reported.trace_ms.len() < LEAST_SAMPLES)
        .then_some("the program reported fewer than three samples")
}

/// Reasons to distrust the times of a row.
pub fn warnings(row: &Row) -> Vec<&'static str> {
    let Some(time) = row.time_ms else {
        return Vec::new();
    };
    // The host waits for the device, so it sees a little more time, and never less.
    let disagrees = |host: f64| time > 1.05 * host + 0.05 || host > 1.5 * time + 2.0;
    let clocks_disagree = row.host_ms.is_some_and(disagrees);
    let is_noisy = row.spread.is_some_and(|spread| spread > NOISY_SPREAD);
    let noise = match row.clock.known() {
        Some(Clock::Tracer) => {
            "the program's timing samples vary by over 10%: let it warm up, and take more"
        }
        _ => "timing samples vary by over 10%: close other programs, or raise --max-time",
    };
    let warnings = [
        clocks_disagree
            .then_some("timestamps and the host clock disagree: the device may be shared"),
        (time < LEAST_USEFUL_MS).then_some(TOO_SMALL),
        is_noisy.then_some(noise),
    ];
    warnings.into_iter().flatten().collect()
}

/// The warning for samples taken at these shares of the device's full speed, if they need one.
pub fn throttling(speed_shares: &[f64]) -> Option<&'static str> {
    (!speed_shares.is_empty() && median(speed_shares) < 1.0 - NEGLIGIBLE_DRIFT)
        .then_some("the device stayed below its full speed: it may be hot, or shared")
}

pub const TOO_SMALL: &str = "the work is too small to fill the device: raise --ray-count";

/// Whether two measurements of one row differ by more than their noise.
pub fn has_drifted(first: &Row, last: &Row) -> bool {
    let range = |row: &Row| {
        let time = row.time_ms.unwrap_or(0.0);
        let noise = time * row.spread.unwrap_or(0.0).max(NEGLIGIBLE_DRIFT / 2.0);
        (
            row.time_low_ms.unwrap_or(time).min(time - noise),
            row.time_high_ms.unwrap_or(time).max(time + noise),
        )
    };
    let first = range(first);
    let last = range(last);
    first.1 < last.0 || last.1 < first.0
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn samples(times_ms: impl IntoIterator<Item = f64>) -> Vec<Timing> {
        let sample = |ms: f64| {
            let time = Duration::from_secs_f64(ms / 1e3);
            Timing {
                exact_steps: None,
                device: Some(time),
                host: time,
                upload: None,
                readback: None,
            }
        };
        times_ms.into_iter().map(sample).collect()
    }

    fn row(times_ms: impl IntoIterator<Item = f64>) -> Row {
        let mut row = Row::default();
        fill(&mut row, &samples(times_ms));
        row
    }

    #[test]
    fn steady_samples_settle_and_noisy_ones_run_out_of_time() {
        let noisy = samples((0..40).map(|index| 10.0 + f64::from(index % 5)));
        assert_eq!(stop(&samples([10.0; 9]), SECOND / 2, SECOND), None);
        assert_eq!(
            stop(&samples([10.0; 10]), SECOND / 2, SECOND),
            Some("settled")
        );
        assert_eq!(stop(&noisy, SECOND / 2, SECOND), None);
        assert_eq!(stop(&noisy, SECOND, SECOND), Some("time_limit"));
        assert_eq!(stop(&noisy[..2], 9 * SECOND, SECOND), None);
    }

    #[test]
    fn an_outlier_is_flagged_and_kept() {
        let row = row([10.0, 10.1, 9.9, 10.0, 50.0, 10.0, 10.05]);
        assert_eq!(
            (row.samples, row.suspect_samples, row.time_ms),
            (Some(7), Some(1), Some(10.0))
        );
    }

    #[test]
    fn one_missing_timestamp_puts_the_row_on_the_host_clock() {
        let mut samples = samples([1.0; 3]);
        samples.iter_mut().for_each(|sample| sample.host *= 2);
        samples[1].device = None;
        let mut row = Row::default();
        fill(&mut row, &samples);
        assert_eq!((row.clock.as_str(), row.time_ms), ("host", Some(2.0)));
    }

    #[test]
    fn doubtful_times_get_warnings() {
        assert!(warnings(&row([10.0; 3])).is_empty());
        assert_eq!(warnings(&row([0.01; 3])), [TOO_SMALL]);
        assert_eq!([&[][..], &[0.5, 1.0, 0.99]].map(throttling), [None; 2]);
        assert!(throttling(&[0.9, 1.0, 0.9]).is_some());
        for host_ms in [1.0, 40.0] {
            assert!(
                warnings(&Row {
                    host_ms: Some(host_ms),
                    ..row([10.0; 3])
                })[0]
                    .contains("disagree")
            );
        }
    }

    #[test]
    fn drift_must_exceed_the_noise() {
        assert!(has_drifted(&row([10.0; 10]), &row([11.0; 10])));
        assert!(!has_drifted(&row([10.0; 10]), &row([10.1; 10])));
        assert!(!has_drifted(&row([7.0, 10.0, 13.0]), &row([11.0; 10])));
    }
}
