//! What turns rays into hits: the trait, the kernels and loops on the CPU, and the one pass that
//! has any tracer's answers judged.

pub mod boxes;
pub mod cpu;
pub mod cpu_tree;
pub mod diagnosis;
pub mod interface;
pub mod kernels;
pub mod loops;
pub mod pass;
pub mod reducer;
pub mod spheres;
