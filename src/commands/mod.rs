//! The work behind each command.

pub mod audit;
pub mod check;
pub mod compare;
pub mod explain;
pub mod export;

pub mod grade;
pub mod judge;
pub mod mark;
pub mod render;
pub mod reproducer;
pub mod study;
pub mod summary;
pub mod text_table;
pub mod trace;
