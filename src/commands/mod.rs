//! The work behind each command.

pub mod audit;
pub mod compare;
pub mod explain;
pub mod judge;
pub mod render;
pub mod study;
pub mod trace;
