//! The triangle tests. Each has GLSL in `shaders/kernels`, and here a twin for the CPU that does
//! the same operations in the same order. The GLSL explains the mathematics.

mod baldwin_weber;
mod edge_functions;
mod exact;
mod lesson;
mod lesson_f64;
mod plucker;
pub mod pretest;
mod relative;

mod watertight;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::DVec3;

pub use self::exact::{PARTS as EXACT_PARTS, spheres as exact_spheres};
pub use self::lesson::Lesson;
use self::pretest::Pretest;

use super::cpu::CpuRoutines;
use crate::base::words::{KernelName, file_label, look_up};
use crate::base::{Error, Result};

/// What `raygauge template` prints.
pub const TEMPLATE: &str = include_str!("../../../shaders/kernels/template.glsl");

pub const BUILT_IN: &[&BuiltIn] = &[
    &lesson::KERNEL,
    &relative::KERNEL,
    &watertight::KERNEL,
    &plucker::KERNEL,
    &baldwin_weber::KERNEL,
    &lesson_f64::KERNEL,
    &exact::KERNEL,
];

/// What turns epsilon into the least |det| accepted.
#[derive(Debug, Clone, Copy)]
pub enum ThresholdFactor {
    One,
    Lengths,
}

impl ThresholdFactor {
    /// `vectors` gives the direction and the two edges, and is called only if they matter.
    pub fn of(self, vectors: impl FnOnce() -> [DVec3; 3]) -> f64 {
        match self {
            Self::One => 1.0,
            Self::Lengths => vectors().map(DVec3::length).iter().product(),
        }
    }
}

#[derive(Debug)]
pub struct BuiltIn {
    pub name: KernelName,
    pub glsl: &'static str,
    /// What filters the pairs for it in `tuned`, on a Vulkan device.
    pub pretest: Pretest,
    pub twin: CpuRoutines,
    /// `None` for a kernel that ignores epsilon.
    pub threshold: Option<ThresholdFactor>,
    pub needs_f64: bool,
}

/// A user's GLSL file, once it has been read and fitted to our loops. Only Vulkan can run it.
#[derive(Debug, Clone, PartialEq)]
pub struct UserKernel {
    /// Which of the file's functions is called.
    pub role: UserRole,
    /// Those that it has.
    pub defines: Vec<UserRole>,
    /// The one that was named comes first.
    pub files: Vec<KernelFile>,
    /// The names that take a prefix: ours beside a triangle or sphere test, and its own in a box test.
    pub hidden: BTreeSet<String>,
    /// The user's file and the function that calls it, or why that function cannot be written.
    pub section: std::result::Result<String, String>,
    /// Whether it reads our `epsilon`, rather than none or one of its own.
    pub uses_epsilon: bool,
    pub uses_precise: bool,
    /// The course's function is not told whether to cull, unless it asks.
    pub can_cull: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UserRole {
    Triangle,
    Box,
    Sphere,
}

impl UserKernel {
    pub fn path(&self) -> &Path {
        &self.files[0].path
    }

    pub fn included_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files[1..].iter().map(|file| file.path.clone())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct KernelFile {
    pub path: PathBuf,
    /// Line for line the file, with each `#include` naming its file by a key.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum KernelSource {
    BuiltIn(&'static BuiltIn),
    User(Arc<UserKernel>),
}

/// A triangle test. Parse one from its name, such as `watertight`, or the path of a `.glsl` file.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernel(pub(crate) KernelSource);

impl Default for Kernel {
    fn default() -> Self {
        Self(KernelSource::BuiltIn(&lesson::KERNEL))
    }
}

impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.path().map_or_else(|| self.argument(), file_label))
    }
}

impl Kernel {
    /// The built-in kernel of this name.
    pub(crate) fn named(name: &str) -> Result<Self> {
        let entries = BUILT_IN
            .iter()
            .map(|&kernel| (kernel.name.word(), KernelSource::BuiltIn(kernel)));
        look_up("kernel", name, entries).map(Self)
    }

    pub(crate) fn as_built_in(&self) -> Option<&'static BuiltIn> {
        match self.0 {
            KernelSource::BuiltIn(kernel) => Some(kernel),
            KernelSource::User(_) => None,
        }
    }

    pub(crate) fn as_user(&self) -> Option<&UserKernel> {
        match &self.0 {
            KernelSource::BuiltIn(_) => None,
            KernelSource::User(user) => Some(user),
        }
    }

    #[cfg(test)]
    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN
            .iter()
            .map(|&kernel| Self(KernelSource::BuiltIn(kernel)))
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.as_user().map(UserKernel::path)
    }

    /// As typed after `--kernel`.
    pub(crate) fn argument(&self) -> String {
        match &self.0 {
            KernelSource::BuiltIn(kernel) => kernel.name.to_string(),
            KernelSource::User(user) => user.path().display().to_string(),
        }
    }

    pub(crate) fn errs_by_size(&self) -> bool {
        matches!(&self.0, KernelSource::BuiltIn(kernel) if kernel.pretest.errs_by_size)
    }

    /// Whether it has an exact step, whose uses a trace counts.
    pub(crate) fn is_exact(&self) -> bool {
        self.as_built_in() == Some(&exact::KERNEL)
    }

    pub(crate) fn uses_epsilon(&self) -> bool {
        self.threshold().is_some() || self.as_user().is_some_and(|user| user.uses_epsilon)
    }

    /// What runs this kernel on `cpu`.
    pub(crate) fn twin(&self) -> Result<&'static CpuRoutines> {
        match &self.0 {
            KernelSource::BuiltIn(kernel) => Ok(&kernel.twin),
            KernelSource::User(_) => Err(Error::Unsupported(
                "a GLSL kernel needs a Vulkan device; `cpu` runs only the built-in ones".into(),
            )),
        }
    }

    /// Known only for a built-in kernel that uses epsilon.
    pub(crate) fn threshold(&self) -> Option<ThresholdFactor> {
        self.as_built_in()?.threshold
    }
}
