//! Says what is true, and how a tracer's hits compare with it.

pub mod histogram;
pub mod tally;
#[cfg(test)]
mod tests;
pub mod truth;
pub mod verdict;
