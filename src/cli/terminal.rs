//! Notes, progress and errors on standard error: a bar on a terminal, and lines in a log.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::listener::{Listener, Message};
use crate::base::parallel::lock;
use crate::system::progress::FIRST_BAR;

const STEPS: u64 = 1000;
const FIRST_LOG: Duration = Duration::from_secs(3);
/// A log keeps every line, so they thin out to one in this time, and do not bury the findings.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// The part of the work that is under way.
struct UnderWay {
    bar: ProgressBar,
    start: Instant,
    next_log: Duration,
}

static UNDER_WAY: Mutex<Option<UnderWay>> = Mutex::new(None);

/// Prints with the bar out of the way.
pub fn without_bar<T>(print: impl FnOnce() -> T) -> T {
    let bar = lock(&UNDER_WAY).as_ref().map(|part| part.bar.clone());
    match bar.filter(|bar| !bar.message().is_empty()) {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// As `eprintln!`, but the work goes on when standard error is closed or full.
macro_rules! tell {
    ($($arguments:tt)*) => {{
        use std::io::Write as _;
        let text = format!($($arguments)*);
        $crate::cli::terminal::without_bar(|| writeln!(std::io::stderr(), "{text}")).unwrap_or_default()
    }};
}
pub(crate) use tell;

pub fn listener() -> Listener {
    Listener::new(|message| match message {
        Message::Progress(share, text) if !show(share, text) => {}
        _ => tell!("{message}"),
    })
}

/// Moves the bar. Where there is none, it says whether it is time for a line in the log.
fn show(share: f64, text: &str) -> bool {
    let mut under_way = lock(&UNDER_WAY);
    let part = under_way.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{bar:30} {msg}");
        UnderWay {
            bar: ProgressBar::new(STEPS)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            start: Instant::now(),
            next_log: FIRST_LOG,
        }
    });
    let elapsed = part.start.elapsed();
    if share >= 1.0 {
        part.bar.finish_and_clear();
        *under_way = None;
    } else if part.bar.is_hidden() && elapsed > part.next_log {
        part.next_log = elapsed + (2 * elapsed).min(LOG_INTERVAL);
        return true;
    } else if !part.bar.is_hidden() && elapsed > FIRST_BAR {
        part.bar.set_message(text.to_owned());
        part.bar.set_position((STEPS as f64 * share) as u64);
    }
    false
}
