//! The forms that homework can have, and the ways in which it can fail to answer.

use std::time::Duration;

use lazy_regex::regex_is_match;
use serde::{Deserialize, Serialize};

use super::reply::Reply;
use crate::base::declarations::{Declarations, without_comments};
use crate::base::words::vocabulary;

/// For one run of a submission, unless the teacher allows more.
pub const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// `hitTriangle` in JavaScript.
    Script,
    /// `intersectTriangle` in GLSL.
    Function,
    /// `closestHit` in GLSL, with its buffers and its loop.
    Shader,
    /// A whole tracer.
    Program,
}

impl Form {
    pub fn of_glsl(source: &str) -> Self {
        match Declarations::of([source]).globals.contains("closestHit") {
            true => Self::Shader,
            false => Self::Function,
        }
    }

    pub fn has_own_loop(self) -> bool {
        matches!(self, Self::Shader | Self::Program)
    }
}

/// Some slips leave a test that never hits, so only its text can tell it from a blank.
pub fn is_attempt(source: &str) -> bool {
    regex_is_match!(r"\b(dot|cross)\s*\(", &without_comments(source))
}

vocabulary! {
    /// Why there is no answer.
    Trouble as "trouble" {
        /// The file was not run, and its student can mend that.
        Refused = "refused",
        /// Its text is not a program.
        DoesNotCompile = "does-not-compile",
        /// It ended in an error.
        Crashes = "crashes",
        /// It ran out of time.
        Hangs = "hangs",
        /// It ran out of memory.
        OutOfMemory = "out-of-memory",
        /// It may be right, but raygauge cannot run it.
        NotMarked = "not-marked",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NoAnswer {
    pub trouble: Trouble,
    /// In whole sentences.
    pub reason: String,
    /// The line of the file itself that is to blame.
    pub line: Option<usize>,
}

impl Trouble {
    pub fn because(self, reason: impl Into<String>) -> NoAnswer {
        const MOST_LETTERS: usize = 1500;
        // A student's own message must not steer the terminal.
        let is_shown = |letter: &char| *letter == '\n' || !letter.is_control();
        NoAnswer {
            trouble: self,
            reason: reason
                .into()
                .chars()
                .filter(is_shown)
                .take(MOST_LETTERS)
                .collect(),
            line: None,
        }
    }
}

impl NoAnswer {
    pub fn after_seconds(seconds: f64) -> Self {
        Trouble::Hangs.because(format!(
            "It was stopped after {seconds} s without an answer. Look for a loop that never ends."
        ))
    }
}

/// A reply for each ray of one paper.
pub type Replies = Result<Vec<Reply>, NoAnswer>;
