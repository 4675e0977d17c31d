//! The computer that we run on: its files, pipes and memory, and what is recorded of its devices.

pub mod device_record;
pub mod files;
pub mod invocation;
pub mod memory;
pub mod pipes;
pub mod progress;
#[cfg(test)]
pub mod test_files;
