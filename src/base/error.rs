//! The one error type of the library.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why something could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file, option or value is not acceptable. The command line exits with status 2.
    #[error("{0}")]
    Input(String),
    /// The request makes sense, but this tracer or scene cannot serve it.
    #[error("{0}")]
    Unsupported(String),
    /// A tracer, a device or a self-check failed.
    #[error("{0}")]
    Failed(String),
    /// Output could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system said.
        source: std::io::Error,
    },
}

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// An [`Error::Input`], with the arguments of `format!`.
macro_rules! invalid {
    ($($message:tt)+) => { $crate::base::Error::Input(format!($($message)+)) };
}
pub(crate) use invalid;

impl Error {
    /// For `map_err` on another library's complaint about some input.
    pub(crate) fn input(cause: impl Display) -> Self {
        Self::Input(cause.to_string())
    }

    /// Something is wrong with the input file at `path`.
    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", name_of(path)))
    }

    /// For `map_err` on anything that writes to `path`.
    pub(crate) fn writing<E: Into<std::io::Error>>(path: &Path) -> impl Fn(E) -> Self + '_ {
        move |source| Self::Write {
            path: path.to_owned(),
            source: source.into(),
        }
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest_word<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, candidate), candidate))
        .filter(|(distance, candidate)| *distance <= 1 + (candidate.len() - 1) / 4)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The message for a `word` that is none of the `known` ones of its `kind`.
pub(crate) fn unknown_word(kind: &str, word: &str, known: &[&str]) -> String {
    match nearest_word(word, known.iter().copied()) {
        Some(suggestion) => format!("unknown {kind} `{word}`; did you mean `{suggestion}`?"),
        None => format!("unknown {kind} `{word}`; choose from {}", known.join(", ")),
    }
}

/// Names standard input in place of a file.
pub const STANDARD_INPUT: &str = "-";

/// What messages call an input.
pub fn name_of(path: &Path) -> String {
    match path == STANDARD_INPUT {
        true => "standard input".into(),
        false => path.display().to_string(),
    }
}
