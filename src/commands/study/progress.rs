//! How far a run is, by the forecast of each row.

use std::collections::HashMap;

use crate::base::listener::Listener;
use crate::system::progress::Progress;

pub struct RunProgress {
    /// For each unfinished row, its forecast in seconds and how much of that is done.
    open: HashMap<usize, (f64, f64)>,
    rows: usize,
    total: f64,
    done: f64,
    progress: Progress,
}

impl RunProgress {
    pub fn new(forecasts: impl Iterator<Item = (usize, f64)>, listener: &Listener) -> Self {
        let open: HashMap<_, _> = forecasts
            .map(|(row, seconds)| (row, (seconds, 0.0)))
            .collect();
        let total = open.values().map(|(seconds, _)| seconds).sum();
        let mut progress = Progress::new(listener);
        progress.forecast = Some(total);
        Self {
            rows: open.len(),
            total,
            open,
            done: 0.0,
            progress,
        }
    }

    pub fn advance(&mut self, row: usize, share: f64) {
        if let Some((seconds, done)) = self.open.get_mut(&row) {
            self.done += *seconds * share - std::mem::replace(done, *seconds * share);
            self.report();
        }
    }

    pub fn finish(&mut self, row: usize) {
        if let Some((seconds, done)) = self.open.remove(&row) {
            self.done += seconds - done;
            self.report();
        }
    }

    fn report(&mut self) {
        let done = format!("{} of {} rows", self.rows - self.open.len(), self.rows);
        self.progress.report(self.done / self.total, done);
    }
}
