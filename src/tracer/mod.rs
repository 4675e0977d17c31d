//! What turns rays into hits: the trait, and our exhaustive tracer on the CPU and on Vulkan.

mod choice;
pub mod compute;
pub mod cpu;
pub mod device;
pub mod device_record;
pub mod diagnosis;
pub mod interface;
pub mod kernels;
pub mod loops;
#[cfg(test)]
mod tests;
