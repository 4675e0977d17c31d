//! Findings, charts and the report, made from saved results alone.

mod break_even;
pub mod charts;
pub mod findings;
pub mod look;
pub mod marks;
pub mod names;
mod onset;
pub mod report;
mod slides;
pub mod typeset;
mod window;
