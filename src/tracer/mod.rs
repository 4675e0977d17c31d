//! What turns rays into hits: the trait, our exhaustive tracer on the CPU and on Vulkan, the
//! driver's own tree, a plain tree on the CPU, and outside programs.

mod choice;
pub mod compute;
pub mod cpu;
pub mod cpu_tree;
pub mod device;
pub mod device_record;
pub mod diagnosis;
pub mod driver;
pub mod interface;
pub mod kernels;
pub mod loops;
pub mod named;
pub mod open;
pub mod outside;
mod pace;
#[cfg(test)]
pub mod tests;
