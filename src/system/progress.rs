//! How far a long piece of work is, and how long is left.

use std::time::Instant;

use crate::base::listener::{Listener, Message};
use crate::base::numbers::{count, counted};

/// The work ends when this is dropped.
pub struct Progress {
    start: Instant,
    done: String,
    listener: Listener,
}

impl Progress {
    pub fn new(listener: &Listener) -> Self {
        Self {
            start: Instant::now(),
            done: String::new(),
            listener: listener.clone(),
        }
    }

    /// `share` says how the rest compares with what is `done`; the clock says what that took.
    pub fn report(&mut self, share: f64, done: String) {
        let left = self.start.elapsed().as_secs_f64() * (1.0 - share) / share;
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
}
