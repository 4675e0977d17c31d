//! What a study will measure.

pub mod axes;
pub mod axis;
pub mod axis_table;
pub mod chart;
mod configuration;
pub mod crossing;
pub mod experiment;
pub mod image;
pub mod needs;
pub mod outline;
#[cfg(test)]
mod tests;
pub mod toml_keys;
