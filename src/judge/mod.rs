//! Says what is true, how a tracer's hits compare with it, and whether rounding explains them.

pub mod acne;
pub mod answer;
pub mod clues;
pub mod count;
pub mod departure;
mod detour;
pub mod histogram;
pub mod judgement;
pub mod nearness;
pub mod suspects;
pub mod tally;
#[cfg(test)]
mod tests;
pub mod truth;
mod unnamed;
pub mod verdict;
