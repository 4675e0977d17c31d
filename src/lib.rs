//! Finds out how fast a ray tracer is, which hits it gets wrong, and why.
//!
//! - [`grade`](grade()) and [`grade_fn`] look for bugs in your [`Tracer`], and say where each lies.
//! - The [`Truth`] gives each [`Hit`] a [`Verdict`], each wrong one a [`Severity`], and all a diagnosis.
//! - A [`CpuTracer`] tests every [`Ray`] against every primitive of a [`Scene`].
//!
//! That much is the judge, which is all that `default-features = false` builds. It needs Rust alone,
//! and compiles to WebAssembly. The default feature `full` adds files, Vulkan and the command:
//!
//! - A `Device` is the same exhaustive tracer, on Vulkan or the CPU.
//! - A `DriverTree` traces with the Vulkan driver's own acceleration structure, for comparison.
//! - A `Study` sweeps these and yours over many settings, and saves `Results` with charts and a report.
//!
//! ```
//! use raygauge::{CpuTracer, Hit, Scene, Settings, Tracer, Truth, Verdict};
//!
//! let scene = Scene::load("icosphere", 1280)?;
//! let rays = raygauge::rays(&scene, "inside", 1000, 0)?;
//!
//! let mut settings = Settings::default();
//! settings.epsilon = 0.1; // larger than any triangle's determinant
//!
//! let mut tracer = CpuTracer::default();
//! let mut hits = vec![Hit::MISS; rays.len()];
//! tracer.prepare(&scene)?;
//! tracer.trace(&rays, &settings, &mut hits)?;
//!
//! let verdicts = Truth::new(&scene).verdicts(&rays, &hits, &settings)?;
//! assert!(verdicts.iter().all(|&verdict| verdict == Verdict::FalseRejection));
//! # Ok::<(), raygauge::Error>(())
//! ```

// Parts of each layer are there for the later ones. The build with every feature finds any that none uses.
#![cfg_attr(
    not(all(feature = "python", feature = "workbench")),
    allow(dead_code, unused_imports)
)]

// The layers, in order. Each imports only those that stand before it here, and
// tests/structure.rs reads the order from this list. The blank lines keep rustfmt from sorting it.
mod base;

mod geometry;

mod judge;

mod tracer;

mod inquiry;

mod rays;

mod grade;

#[cfg(feature = "course")]
mod course;

#[cfg(feature = "workbench")]
mod workbench;

#[cfg(feature = "full")]
mod system;

#[cfg(feature = "full")]
mod input;

#[cfg(feature = "full")]
mod vulkan;

#[cfg(feature = "full")]
mod devices;

#[cfg(feature = "full")]
mod workload;

#[cfg(feature = "full")]
mod plan;

#[cfg(feature = "full")]
mod results;

#[cfg(feature = "full")]
mod present;

#[cfg(feature = "full")]
mod commands;

mod library;

#[cfg(feature = "full")]
mod cli;

#[cfg(feature = "python")]
mod python;

pub use base::words::{Arithmetic, Cause, Cull, Query, Severity, Verdict};
pub use base::{Error, Result};
pub use geometry::ray::{Hit, HitRecord, Ray};
pub use geometry::scene::{Instance, InstancedMeshes, Scene};
pub use grade::grader::Grader;
pub use grade::outcome::{CheckStatus, Grade, GradedCheck};
pub use grade::reproducer::Reproducer;
pub use grade::{grade, grade_fn};
pub use judge::clues::Clue;
pub use judge::judgement::Judgement;
pub use judge::suspects::{Part, Suspect};
pub use judge::truth::Truth;
pub use library::{rays, rays_with_notes};
pub use tracer::boxes::BoxTest;
pub use tracer::cpu::CpuTracer;
pub use tracer::diagnosis::Diagnosis;
pub use tracer::interface::{Settings, Timing, Tracer};
pub use tracer::kernels::Kernel;
pub use tracer::loops::Loop;
pub use tracer::spheres::SphereTest;

#[cfg(feature = "full")]
#[doc(hidden)]
pub use cli::main as command_line;
#[cfg(feature = "full")]
pub use {
    base::listener::Message,
    base::saved_word::Word,
    commands::study::Study,
    devices::device::Device,
    devices::driver::DriverTree,
    results::row::{Row, Status},
    results::saved::Results,
};
