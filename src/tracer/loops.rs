//! The loops: the orders in which our tracer lets rays and primitives meet.

use crate::base::shader::{ShaderFile, shader};
use crate::base::words::vocabulary;

vocabulary! {
    /// The schedule in which pairs of rays and primitives are visited. Each visits every pair.
    Loop as "loop" {
        /// The same hits as `Simple`, as fast as we can get them.
        Tuned = "tuned",
        /// The course's own: one invocation follows one ray through the indexed triangles.
        Simple = "simple",
        /// Runs the kernel only on pairs that pass a bounding-sphere test.
        Screened = "screened",
        /// `Screened`, with the screen on the device's cooperative matrices, such as tensor cores.
        Matrix = "matrix",
    }
}

/// All that the rest of the program knows about a loop.
pub struct LoopDescription {
    pub shader: ShaderFile<'static>,
    /// How the shader goes through the triangles, which decides how it is dispatched.
    pub on_vulkan: Traversal,
    /// The same for `cpu`. With none, the loop is `unsupported` there.
    pub on_cpu: Option<Traversal>,
    pub rate_unit: RateUnit,
    /// Roughly how long it takes beside `tuned`, for forecasts.
    pub relative_time: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Traversal {
    /// Each ray meets each triangle in turn, so only many rays can fill a device.
    RayByRay,
    /// In tiles of triangles, which the kernel's own pre-test filters.
    PretestedTiles,
    /// In tiles of triangles, which bounding spheres filter.
    ScreenedTiles,
    /// The same, after a coarser screen on cooperative matrices.
    MatrixTiles,
}

/// What a loop does with each pair, and so what its rate is a rate of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RateUnit {
    Tests,
    PairsScreened,
}

impl Loop {
    pub(crate) fn description(self) -> LoopDescription {
        match self {
            Self::Tuned => LoopDescription {
                shader: shader!("loops/tuned.comp"),
                on_vulkan: Traversal::PretestedTiles,
                on_cpu: Some(Traversal::PretestedTiles),
                rate_unit: RateUnit::Tests,
                relative_time: 1.0,
            },
            Self::Simple => LoopDescription {
                shader: shader!("loops/simple.comp"),
                on_vulkan: Traversal::RayByRay,
                on_cpu: Some(Traversal::RayByRay),
                rate_unit: RateUnit::Tests,
                relative_time: 3.0,
            },
            Self::Screened => LoopDescription {
                shader: shader!("loops/screened.comp"),
                on_vulkan: Traversal::ScreenedTiles,
                on_cpu: Some(Traversal::ScreenedTiles),
                rate_unit: RateUnit::PairsScreened,
                relative_time: 0.5,
            },
            Self::Matrix => LoopDescription {
                shader: shader!("loops/matrix.comp"),
                on_vulkan: Traversal::MatrixTiles,
                on_cpu: None,
                rate_unit: RateUnit::PairsScreened,
                relative_time: 0.2,
            },
        }
    }
}
