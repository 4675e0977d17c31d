//! The tracer without Vulkan. Rust never fuses or reorders, so its arithmetic is always `strict`.

mod analytic;
mod loops;
mod record;
mod screen;
mod twin;

pub use self::record::hit_record;
pub use self::screen::Frame;
pub use self::twin::{Crossing, Outcome, Twin, UNREACHED, check_distance, finite, reject_if};
use crate::kernels::{Kernel, Source};
use crate::ray::{Hit, Ray};
use crate::scene::Scene;
use crate::tracer::{Diagnosis, Settings};
use crate::{Error, Result};

/// The loops, compiled for one kernel.
#[derive(Debug)]
pub struct Routines {
    pub trace: fn(&Scene, &[Ray], &Settings, &mut [Hit]),
    pub diagnose: fn(&Scene, &(Ray, u32), &Settings) -> Diagnosis,
}

impl Routines {
    pub const fn of<K: Twin>() -> Self {
        Self {
            trace: loops::trace::<K>,
            diagnose: loops::diagnose::<K>,
        }
    }

    pub fn of_kernel(kernel: &Kernel) -> Result<&'static Self> {
        match &kernel.0 {
            Source::BuiltIn(kernel) => Ok(&kernel.twin),
            Source::User(_) => Err(Error::Unsupported(
                "a GLSL kernel needs a Vulkan device; `cpu` runs only the built-in ones".into(),
            )),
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
