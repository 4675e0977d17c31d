//! Result folders: what they hold, and how they are read and written.

pub mod manifest;
pub mod row;
pub mod saved;
pub mod table;
