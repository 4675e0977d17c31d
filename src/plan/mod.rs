//! What a study will measure.

pub mod axes;
pub mod chart;
pub mod experiment;
pub mod groups;
pub mod values;

#[cfg(test)]
mod tests;
