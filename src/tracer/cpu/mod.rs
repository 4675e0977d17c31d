//! The tracer without Vulkan. Rust never fuses or reorders, so its arithmetic is always `strict`.

mod analytic;
mod loops;
mod record;
mod screen;
mod twin;

pub use self::loops::SearchRules;
pub use self::record::{hit_record, hit_records, shrunk, unit};
pub use self::screen::Frame;
pub use self::twin::{TestOutcome, TestValues, Twin, UNREACHED, check_distance, finite, reject_if};
use super::diagnosis::Diagnosis;
use super::loops::Traversal;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;

/// It gives the number of pairs that took an exact step.
type TraceRoutine = fn(&Scene, &[Ray], Traversal, SearchRules, &mut [Hit]) -> u64;

/// The loops, compiled for one kernel.
#[derive(Debug)]
pub struct CpuRoutines {
    pub trace: TraceRoutine,
    pub diagnose: fn(&Scene, &(Ray, u32), SearchRules) -> Diagnosis,
}

impl CpuRoutines {
    pub const fn of<K: Twin>() -> Self {
        Self {
            trace: loops::trace::<K>,
            diagnose: loops::diagnose::<K>,
        }
    }
}

/// The threads and the vector instructions in use, for the manifest.
pub fn description() -> String {
    struct Width;
    impl pulp::WithSimd for Width {
        type Output = usize;

        fn with_simd<S: pulp::Simd>(self, _: S) -> usize {
            8 * size_of::<S::f32s>()
        }
    }
    let threads = rayon::current_num_threads();
    let bits = pulp::Arch::new().dispatch(Width);
    format!(
        "{threads} threads, {}, {bits}-bit vectors",
        std::env::consts::ARCH
    )
}
