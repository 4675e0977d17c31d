//! Measures exhaustive ray tracing: how fast it is, which hits it gets wrong, and why.
//!
//! - A [`Device`] tests every [`Ray`] against every primitive of a [`Scene`], on Vulkan or the CPU.
//! - The [`Truth`] gives each [`Hit`] a [`Verdict`].
//! - A [`Study`] sweeps both over many settings, and saves [`Results`] with charts and a report.
//! - Implement [`Tracer`] to put your own tracer through the same study.
//!
//! ```
//! use raygauge::{Device, Hit, Scene, Settings, Tracer, Truth, Verdict};
//!
//! let scene = Scene::load("icosphere", 1280)?;
//! let rays = raygauge::rays(&scene, "inside", 1000, 0)?;
//!
//! let mut settings = Settings::default();
//! settings.epsilon = 0.1; // larger than any triangle's determinant
//!
//! let mut device = Device::open("cpu")?;
//! let mut hits = vec![Hit::MISS; rays.len()];
//! device.prepare(&scene)?;
//! device.trace(&rays, &settings, &mut hits)?;
//!
//! let verdicts = Truth::new(&scene).verdicts(&rays, &hits, &settings)?;
//! assert!(verdicts.iter().all(|&verdict| verdict == Verdict::FalseRejection));
//! # Ok::<(), raygauge::Error>(())
//! ```

mod audit;
mod charts;
mod cli;
mod compare;
mod cpu;
mod csv_input;
mod device;
mod error;
mod exact;
mod explain;
mod findings;
mod kernels;
mod limits;
mod mesh;
mod numbers;
mod plan;
mod random;
mod ray;
mod rays;
mod render;
mod report;
mod results;
mod scene;
mod source;
mod study;
#[cfg(test)]
mod test_files;
mod text_input;
mod timing;
mod tracer;
mod truth;
mod typeset;
mod verdict;
mod vulkan;
mod words;

#[doc(hidden)]
pub use cli::main as command_line;
pub use device::Device;
pub use error::{Error, Result};
pub use kernels::Kernel;
pub use ray::{Hit, HitRecord, Ray};
pub use rays::generate as rays;
pub use results::row::Row;
pub use results::saved::Results;
pub use scene::Scene;
pub use study::Study;
pub use tracer::{Diagnosis, Settings, Timing, Tracer};
pub use truth::Truth;
pub use words::{Arithmetic, Cause, Cull, Loop, Query, Status, Verdict};
