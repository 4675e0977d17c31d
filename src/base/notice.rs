//! Progress, notes and errors, on standard error.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// As `eprintln!`, but the work goes on when standard error is closed or full.
macro_rules! tell {
    ($($arguments:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stderr(), $($arguments)*).unwrap_or_default()
    }};
}
pub(crate) use tell;

/// Prints a note unless it was printed before, since one file may be opened for many rows.
pub fn note_once(text: String) {
    say_once(format!("note: {text}"));
}

/// The same for a line that is no note.
pub fn say_once(text: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if !said.contains(&text) {
        tell!("{text}");
        said.insert(text);
    }
}
