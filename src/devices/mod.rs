//! The tracers that need more than Rust: ours in compute shaders, the driver's own tree, and outside
//! programs, and students' homework.

pub mod choice;
pub mod compute;
pub mod device;
pub mod driver;
mod kept;
pub mod named;
pub mod open;
pub mod outside;
mod pace;
mod record;
pub mod submissions;
#[cfg(test)]
pub mod tests;
pub mod user_kernel;
