//! Measures exhaustive ray tracing.

mod error;
mod exact;
mod limits;
mod mesh;
mod plan;
mod rays;
mod results;
mod typeset;
mod words;

pub use error::{Error, Result};
