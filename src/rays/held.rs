//! Rays that the library's caller holds in memory.

use crate::geometry::ray::{Ray, WideRay};

#[derive(Default)]
pub struct HeldRays {
    pub rounded: Vec<Ray>,
    /// One for each ray if they were given in f64, and otherwise none.
    pub unrounded: Vec<WideRay>,
}

impl HeldRays {
    pub fn get(&self, index: usize) -> WideRay {
        let unrounded = self.unrounded.get(index).copied();
        unrounded.unwrap_or_else(|| (&self.rounded[index]).into())
    }
}
