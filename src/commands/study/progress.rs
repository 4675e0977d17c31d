//! Progress and time remaining, on standard error: a bar on a terminal, and lines in a log.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::estimate::spoken;

use crate::base::notice::tell;

const STEPS: u64 = 1000;
/// A log keeps every line, so more of them would bury the findings.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub struct Progress {
    /// For each unfinished row, its forecast in seconds and how much of that is done.
    open: HashMap<usize, (f64, f64)>,
    rows: usize,
    total: f64,
    done: f64,
    start: Instant,
    logged: Instant,
    bar: ProgressBar,
}

impl Progress {
    pub fn new(forecasts: impl Iterator<Item = (usize, f64)>) -> Self {
        let open: HashMap<_, _> = forecasts
            .map(|(row, seconds)| (row, (seconds, 0.0)))
            .collect();
        let style = ProgressStyle::with_template("{bar:30} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let total = open.values().map(|(seconds, _)| seconds).sum();
        let start = Instant::now();
        Self {
            rows: open.len(),
            open,
            total,
            done: 0.0,
            start,
            logged: start,
            bar: ProgressBar::new(STEPS).with_style(style),
        }
    }

    pub fn advance(&mut self, row: usize, share: f64) {
        let Some((seconds, done)) = self.open.get_mut(&row) else {
            return;
        };
        self.done += *seconds * share - std::mem::replace(done, *seconds * share);
        // The forecast says how the rest compares with what is done; the clock says what that took.
        let left = self.start.elapsed().as_secs_f64() * (self.total - self.done) / self.done;
        let message = format!(
            "{} of {} rows, about {} left",
            self.rows - self.open.len(),
            self.rows,
            spoken(left)
        );
        if self.bar.is_hidden() && self.logged.elapsed() > LOG_INTERVAL {
            tell!("{message}");
            self.logged = Instant::now();
        }
        self.bar
            .set_position((STEPS as f64 * self.done / self.total) as u64);
        self.bar.set_message(message);
    }

    pub fn finish(&mut self, row: usize) {
        self.advance(row, 1.0);
        self.open.remove(&row);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
