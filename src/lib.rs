//! Measures exhaustive ray tracing.

mod charts;
mod compare;
mod error;
mod exact;
mod findings;
mod limits;
mod mesh;
mod numbers;
mod plan;
mod rays;
mod report;
mod results;
mod typeset;
mod words;

pub use error::{Error, Result};
