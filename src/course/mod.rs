//! Marks a student's triangle test, for `mark`, for `grade --battery course` and for the workbench.
//!
//! The exam is fixed, so whoever runs a submission only has to bring its replies back.

pub mod case;
pub mod checks;
pub mod diagnosis;
mod diagram;
pub mod feedback;
pub mod fields;
pub mod glsl;
pub mod marking;
mod model;
pub mod paper;
mod replay;
pub mod reply;
pub mod rubric;
pub mod script;
pub mod slips;
pub mod submission;
pub mod symptoms;
#[cfg(test)]
mod tests;
