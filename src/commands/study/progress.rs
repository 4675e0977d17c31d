//! How far a run is, and how long is left.

use std::collections::HashMap;
use std::time::Instant;

use super::estimate::spoken;
use crate::base::listener::{Listener, Message};

pub struct Progress {
    /// For each unfinished row, its forecast in seconds and how much of that is done.
    open: HashMap<usize, (f64, f64)>,
    rows: usize,
    total: f64,
    done: f64,
    start: Instant,
    listener: Listener,
}

impl Progress {
    pub fn new(forecasts: impl Iterator<Item = (usize, f64)>, listener: &Listener) -> Self {
        let open: HashMap<_, _> = forecasts
            .map(|(row, seconds)| (row, (seconds, 0.0)))
            .collect();
        Self {
            rows: open.len(),
            total: open.values().map(|(seconds, _)| seconds).sum(),
            open,
            done: 0.0,
            start: Instant::now(),
            listener: listener.clone(),
        }
    }

    pub fn advance(&mut self, row: usize, share: f64) {
        let Some((seconds, done)) = self.open.get_mut(&row) else {
            return;
        };
        self.done += *seconds * share - std::mem::replace(done, *seconds * share);
        // The forecast says how the rest compares with what is done; the clock says what that took.
        let left = self.start.elapsed().as_secs_f64() * (self.total - self.done) / self.done;
        let finished = self.rows - self.open.len();
        let text = format!(
            "{finished} of {} rows, about {} left",
            self.rows,
            spoken(left)
        );
        // Only the last message says that all is done.
        let share = (self.done / self.total).min(1f64.next_down());
        self.listener.send(Message::Progress(share, &text));
    }

    pub fn finish(&mut self, row: usize) {
        self.advance(row, 1.0);
        self.open.remove(&row);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let text = format!("{} of {} rows", self.rows - self.open.len(), self.rows);
        self.listener.send(Message::Progress(1.0, &text));
    }
}
