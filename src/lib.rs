//! Measures exhaustive ray tracing.

mod csv_input;
mod error;
mod exact;
mod limits;
mod mesh;
mod plan;
mod rays;
mod results;
#[cfg(test)]
mod test_files;
mod text_input;
mod typeset;
mod words;

pub use error::{Error, Result};
