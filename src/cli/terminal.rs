//! Notes, progress and errors on standard error: a bar on a terminal, and lines in a log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::listener::{Listener, Message};

const STEPS: u64 = 1000;
/// A log keeps every line, so more of them would bury the findings.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// As `eprintln!`, but the work goes on when standard error is closed or full.
macro_rules! tell {
    ($($arguments:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stderr(), $($arguments)*).unwrap_or_default()
    }};
}
pub(crate) use tell;

pub fn listener() -> Listener {
    // The bar of the part that is under way, and when its progress was last logged.
    let under_way = Mutex::new(None);
    Listener::new(move |message| {
        let Message::Progress(share, text) = message else {
            return tell!("{message}");
        };
        let mut under_way = under_way.lock().unwrap_or_else(PoisonError::into_inner);
        let (bar, logged) = under_way.get_or_insert_with(|| (new_bar(), Instant::now()));
        if share >= 1.0 {
            bar.finish_and_clear();
            *under_way = None;
        } else if !bar.is_hidden() {
            bar.set_position((STEPS as f64 * share) as u64);
            bar.set_message(text.to_owned());
        } else if logged.elapsed() > LOG_INTERVAL {
            tell!("{text}");
            *logged = Instant::now();
        }
    })
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {msg}");
    ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
