//! The tracer without Vulkan. Rust never fuses or reorders, so its arithmetic is always `strict`.

mod analytic;
mod loops;
mod record;
mod screen;
mod sorted;
mod tracer;
mod twin;

pub use self::record::{hit_record, hit_records};
pub use self::screen::Frame;
pub use self::sorted::SortedScene;
pub use self::tracer::{CPU, CpuTracer};
pub use self::twin::{Twin, UNREACHED};
use super::diagnosis::Diagnosis;
use super::interface::Settings;
use super::loops::Traversal;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;

/// It gives the number of pairs that took an exact step.
type TraceRoutine = fn(&Scene, &[Ray], Traversal, &Settings, &mut [Hit]) -> u64;

/// The loops, compiled for one kernel.
#[derive(Debug)]
pub struct CpuRoutines {
    pub trace: TraceRoutine,
    trace_sorted: fn(&Scene, &SortedScene, &[Ray], &Settings, &mut [Hit]) -> u64,
    pub diagnose: fn(&Scene, &(Ray, u32), &Settings) -> Diagnosis,
}

impl CpuRoutines {
    pub const fn of<K: Twin>() -> Self {
        Self {
            trace: loops::trace::<K>,
            trace_sorted: sorted::trace::<K>,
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
