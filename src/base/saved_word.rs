//! Names as result files hold them.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::words::Vocabulary;

/// A name in a saved row, such as its loop or its rays. It keeps its text even where that is none
/// of the values of `T`, as with a user's file or a value from a later release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Guarded", into = "Guarded", bound = "T: Vocabulary")]
pub struct Word<T> {
    text: String,
    known: Option<T>,
}

impl<T: Copy> Word<T> {
    /// The built-in value that it names, if this release has one.
    pub fn known(&self) -> Option<T> {
        self.known
    }

    /// The name as it was saved.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<T: Vocabulary> From<String> for Word<T> {
    fn from(text: String) -> Self {
        let is_known = T::WORDS.contains(&text.as_str());
        let known = is_known.then(|| text.parse().ok()).flatten();
        Self { text, known }
    }
}

impl<T: Vocabulary> From<&str> for Word<T> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T: Vocabulary> From<T> for Word<T> {
    fn from(value: T) -> Self {
        value.to_string().into()
    }
}

impl<T: Vocabulary> Default for Word<T> {
    fn default() -> Self {
        String::new().into()
    }
}

impl<T: Vocabulary> PartialEq<T> for Word<T> {
    fn eq(&self, value: &T) -> bool {
        self.known == Some(*value)
    }
}

impl<T> PartialEq<&str> for Word<T> {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

impl<T> std::ops::Deref for Word<T> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<T> Display for Word<T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Guarded(String);

impl<T: Vocabulary> From<Guarded> for Word<T> {
    fn from(Guarded(text): Guarded) -> Self {
        unguard(&text).into()
    }
}

impl<T> From<Word<T>> for Guarded {
    fn from(word: Word<T>) -> Self {
        Self(guard(&word.text))
    }
}

/// Keeps text from a user's file on one line, and from being a formula in a spreadsheet.
pub fn guard(text: &str) -> String {
    /// What a spreadsheet would evaluate, and the apostrophe that stops it from doing so.
    const NEEDS_GUARD: [char; 5] = ['=', '+', '-', '@', '\''];
    let line = text.replace(char::is_control, " ");
    if line.trim_start().starts_with(NEEDS_GUARD) {
        format!("'{line}")
    } else {
        line
    }
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}
