//! What `devices` lists, and manifests keep, about a device or a user's tracer.

use serde::{Deserialize, Serialize};

use crate::base::saved_word::Word;
use crate::base::source::InputFile;
use crate::base::words::vocabulary;

vocabulary! {
    /// What does the tracing.
    #[derive(Default)]
    DeviceKind as "kind of device" {
        /// Graphics hardware, through Vulkan.
        Gpu = "gpu",
        /// A Vulkan driver that runs on the processor.
        Software = "software",
        /// The processor, without Vulkan.
        Cpu = "cpu",
        /// A user's tracer, of which we know only the name.
        #[default]
        External = "external",
    }
}

/// A device, as `devices` lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceRecord {
    /// As in the `device` column.
    pub name: String,
    pub kind: Word<DeviceKind>,
    pub driver: String,
    pub has_f64: bool,
    /// Whether `--tracer driver` can run on it.
    pub has_driver_tree: Option<bool>,
    /// Whether `strict` can forbid a Vulkan driver to assume away −0, infinity and NaN in f32.
    pub preserves_special_values: Option<bool>,
    pub limits: Option<DeviceLimits>,
    pub arithmetic: Option<ObservedArithmetic>,
    /// In a run that has the `matrix` loop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrices: Option<MatrixRecord>,
    /// The measured ceiling, in a run that has timing.
    pub fma_per_second: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<ProgramRecord>,
}

impl DeviceRecord {
    /// The threads of `cpu` or of `cpu-tree`, whose `driver` begins with them.
    pub fn threads(&self) -> Option<u64> {
        self.driver.split_once(" threads, ")?.0.parse().ok()
    }
}

/// What the probe of a device's cooperative matrices found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatrixRecord {
    /// The shape that the `matrix` loop takes.
    Uses(String),
    /// What the loop would need.
    Needs(String),
}

/// Which outside program ran. It is a record for people, and is never run from here.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramRecord {
    pub command: String,
    /// The executable, and each file that the command names.
    pub files: Vec<InputFile>,
}

impl ProgramRecord {
    /// What tells one build from another.
    pub fn hashes(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.sha256.as_str())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceLimits {
    pub storage_buffer_bytes: u64,
    /// How many storage buffers one shader may use. Zero in results that did not record it.
    pub storage_buffers: u32,
    pub workgroups: u32,
    /// Zero on a device without timestamps.
    pub timestamp_bits: u32,
    pub timestamp_period_ns: f32,
}

/// What a small shader saw the device do. Drivers do not report this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ObservedArithmetic {
    /// `a * b + c` was rounded once.
    pub fuses_expressions: bool,
    /// `fma(a, b, c)` was rounded once.
    pub fuses_fma: bool,
    /// `a * b + c` was rounded twice when marked `precise`, and such sums were not reordered.
    pub honours_precise: bool,
    /// Under `native`, sums and products gave the nearest f32. `None` in results that did not record it.
    pub rounds_to_nearest: Option<bool>,
    pub keeps_subnormals: bool,
    /// Under `strict`, 0 × −1 was −0. `None` in results that did not record it.
    pub keeps_negative_zero: Option<bool>,
    /// The largest error of `a / b` on the values tried.
    pub division_error_ulps: f64,
    /// The sums, products, division and square root of `strict` were correctly rounded on the values tried.
    pub strict_is_exact: bool,
}
