//! The pre-tests of `tuned` on a Vulkan device. docs/proofs.md derives the constants.

use crate::base::shader::{ShaderFile, shader};

/// Rejects only pairs that its kernel rejects.
#[derive(Debug)]
pub struct Pretest {
    pub shader: ShaderFile<'static>,
    /// Scenes and directions may be up to 2 to this power in size, and down to its inverse.
    range: i32,
    /// The margin is never smaller than for a triangle of 2 to this power of the scene's size.
    least_edge: i32,
    /// Whether the kernel's errors shrink with the triangle, and are no larger than those of the course's test.
    pub errs_by_size: bool,
}

impl Pretest {
    /// For a kernel whose errors shrink with the triangle, while its f32 products stay in range.
    pub const USUAL: Self = Self {
        shader: shader!("pretests/weights.glsl"),
        range: 28,
        least_edge: -20,
        errs_by_size: true,
    };
    /// For a kernel that neither overflows nor underflows.
    pub const WIDE_RANGE: Self = Self {
        range: 80,
        ..Self::USUAL
    };
    /// For a kernel that can accept a small triangle far from the ray, if it is seen edge on.
    pub const WIDE_MARGIN: Self = Self {
        least_edge: -3,
        errs_by_size: false,
        ..Self::USUAL
    };
    pub const BALDWIN_WEBER: Self = Self {
        shader: shader!("pretests/baldwin_weber.glsl"),
        errs_by_size: false,
        ..Self::USUAL
    };

    /// What its shader needs to stand before it.
    pub fn constants(&self) -> String {
        let [range, least_edge] = [self.range, self.least_edge].map(|power| 2f64.powi(power));
        format!("const float PRETEST_RANGE = {range:e}, PRETEST_LEAST_EDGE = {least_edge:e};")
    }
}
