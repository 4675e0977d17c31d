//! How far a long piece of work is, and how long is left.

use std::time::{Duration, Instant};

use crate::base::listener::{Listener, Message};
use crate::base::numbers::{count, counted};
use crate::base::stop::stop_point;

/// Shorter work needs no word of its progress.
pub const FIRST_BAR: Duration = Duration::from_millis(500);
/// Before this share is done, the time taken is largely that of starting, and says little about the rest.
const TELLING_SHARE: f64 = 0.1;

/// The work ends when this is dropped.
pub struct Progress {
    /// The seconds that all of it should take, if that is known beforehand.
    pub forecast: Option<f64>,
    start: Instant,
    done: String,
    listener: Listener,
}

impl Progress {
    pub fn new(listener: &Listener) -> Self {
        Self {
            forecast: None,
            start: Instant::now(),
            done: String::new(),
            listener: listener.clone(),
        }
    }

    /// `share` says how the rest compares with what is `done`; the clock says what that took.
    pub fn report(&mut self, share: f64, done: String) {
        stop_point();
        let taken = self.start.elapsed().as_secs_f64();
        let whole = match self.forecast {
            Some(all) if share < TELLING_SHARE => {
                taken / TELLING_SHARE + all * (1.0 - share / TELLING_SHARE)
            }
            _ => taken / share,
        };
        let left = whole * (1.0 - share);
        let text = match left.is_finite() {
            true => format!("{done}, about {} left", spoken(left)),
            false => done.clone(),
        };
        self.done = done;
        // Only the last message says that all is done.
        let share = share.min(1f64.next_down());
        self.listener.send(Message::Progress(share, &text));
    }

    /// For work that is made of equal items.
    pub fn count(&mut self, done: u64, all: u64, item: &str) {
        let words = format!("{} of {}", count(done), counted(all, item));
        self.report(done as f64 / all as f64, words);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if !self.done.is_empty() {
            self.listener.send(Message::Progress(1.0, &self.done));
        }
    }
}

/// `3 s`, `4 min` or `1.5 h`.
pub fn spoken(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("{:.0} s", seconds.max(1.0)),
        ..5400.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

#[cfg(test)]
pub mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    /// The progress that `work` reports. It must end by saying that all is done, and not before.
    pub fn heard(work: impl FnOnce(&Listener)) -> Vec<(f64, String)> {
        let all = Arc::new(Mutex::new(Vec::new()));
        let kept = all.clone();
        work(&Listener::new(move |message| {
            if let Message::Progress(share, text) = message {
                kept.lock().unwrap().push((share, text.to_owned()));
            }
        }));
        let mut all = all.lock().unwrap().clone();
        assert_eq!(all.pop().unwrap().0, 1.0);
        assert!(all.is_sorted_by(|a, b| a.0 <= b.0 && b.0 < 1.0), "{all:?}");
        all
    }

    #[test]
    fn the_time_left_follows_from_the_time_taken() {
        let all = heard(|listener| {
            let mut progress = Progress::new(listener);
            progress.start -= std::time::Duration::from_secs(200);
            progress.count(0, 4000, "ray");
            progress.count(1000, 4000, "ray");
        });
        assert_eq!(all[0], (0.0, "0 of 4,000 rays".into()));
        assert_eq!(
            all[1],
            (0.25, "1,000 of 4,000 rays, about 10 min left".into())
        );
    }

    #[test]
    fn a_forecast_tempers_a_slow_start_and_then_gives_way_to_the_clock() {
        let all = heard(|listener| {
            let mut progress = Progress::new(listener);
            progress.forecast = Some(1200.0);
            progress.start -= std::time::Duration::from_secs(60);
            progress.report(0.001, "begun".into());
            progress.report(0.2, "a fifth".into());
        });
        // The clock alone would say 17 hours.
        assert_eq!(all[0].1, "begun, about 30 min left");
        assert_eq!(all[1].1, "a fifth, about 4 min left");
    }
}
