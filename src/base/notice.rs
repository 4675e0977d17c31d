//! Notes on standard error about input that is read, but perhaps not as its author meant.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Prints a note unless it was printed before, since one file may be opened for many rows.
pub fn note_once(text: String) {
    say_once(format!("note: {text}"));
}

/// The same for a line that is no note.
pub fn say_once(text: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    if !said.contains(&text) {
        eprintln!("{text}");
        said.insert(text);
    }
}
