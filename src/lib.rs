//! Measures exhaustive ray tracing: how fast it is, which hits it gets wrong, and why.
//!
//! - A [`Device`] tests every [`Ray`] against every primitive of a [`Scene`], on Vulkan or the CPU.
//! - The [`Truth`] gives each [`Hit`] a [`Verdict`], and each wrong one a [`Severity`].
//! - A [`Study`] sweeps both over many settings, and saves [`Results`] with charts and a report.
//! - A [`DriverTree`] traces with the Vulkan driver's own acceleration structure, for comparison.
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

// The layers, in order. Each imports only those that stand before it here, and
// tests/structure.rs reads the order from this list. The blank lines keep rustfmt from sorting it.
mod base;

mod input;

mod geometry;

mod vulkan;

mod tracer;

mod judge;

mod workload;

mod plan;

mod results;

mod present;

mod commands;

mod cli;

pub use base::words::{Arithmetic, Cause, Cull, Query, Severity, Verdict};
pub use base::{Error, Result};
#[doc(hidden)]
pub use cli::main as command_line;
pub use commands::study::Study;
pub use geometry::ray::{Hit, HitRecord, Ray};
pub use geometry::scene::Scene;
pub use judge::judgement::Judgement;
pub use judge::truth::Truth;
pub use results::row::{Row, Status};
pub use results::saved::Results;
pub use tracer::device::Device;
pub use tracer::diagnosis::Diagnosis;
pub use tracer::driver::DriverTree;
pub use tracer::interface::{Settings, Timing, Tracer};
pub use tracer::kernels::Kernel;
pub use tracer::loops::Loop;
pub use workload::rays::generate as rays;
