//! What every other layer uses: errors, limits, numbers, words and files.

pub mod error;
pub mod exact;
pub mod files;
pub mod floats;
#[cfg(test)]
pub mod left_out;
pub mod limits;
pub mod memory;
pub mod notice;
pub mod numbers;
pub mod pipes;
pub mod random;
pub mod source;
pub mod statistics;
#[cfg(test)]
pub mod test_files;
pub mod words;

pub use self::error::{Error, Result};
