//! What every other layer uses: errors, messages, limits, numbers and words.

#[cfg(feature = "course")]
pub mod declarations;
pub mod error;
pub mod exact;

pub mod floats;
#[cfg(test)]
pub mod left_out;
pub mod limits;

pub mod listener;
pub mod numbers;
#[cfg(feature = "full")]
pub mod saved_word;
pub mod shader;

pub mod parallel;
pub mod random;
pub mod source;
pub mod statistics;
pub mod stop;

pub mod words;

pub use self::error::{Error, Result};
