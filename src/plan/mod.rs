//! What a study will measure.

pub mod chart;
