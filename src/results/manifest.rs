//! `manifest.json`: everything needed to understand and reproduce a result folder.

use serde::{Deserialize, Serialize};

use crate::plan::chart::ChartSpec;

/// Raised, with a migration, only when a change would stop an older folder from opening.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub format_version: u32,
    /// The version of raygauge.
    pub version: String,
    /// SHA-256 of the executable.
    pub build: String,
    /// When the run began, in RFC 3339.
    pub date: String,
    /// The command line, quoted for a shell.
    pub command: String,
    pub title: String,
    pub question: String,
    /// Every value of every axis of every sweep, and the timing options.
    pub plan: serde_json::Value,
    /// How many rows a finished run has.
    pub planned_rows: usize,
    /// With none, charts are chosen for the axes that vary.
    pub charts: Vec<ChartSpec>,
    /// Whether the report has the interactive figures.
    pub interactive: bool,
    /// Whether the findings end with one quotable sentence on the `tuned` loop.
    pub quote: bool,
    pub devices: Vec<DeviceRecord>,
    pub inputs: Vec<InputFile>,
    pub images: Vec<Image>,
    pub drift: Option<Drift>,
}

/// A device, as `devices` lists it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceRecord {
    /// As in the `device` column.
    pub name: String,
    /// `gpu`, `software`, `cpu`, or `external` for a user's tracer.
    pub kind: String,
    pub driver: String,
    pub has_f64: bool,
    pub limits: Option<DeviceLimits>,
    pub arithmetic: Option<ObservedArithmetic>,
    /// The measured ceiling, in a run that has timing.
    pub fma_per_second: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceLimits {
    pub storage_buffer_bytes: u64,
    pub workgroups: u32,
    /// Zero on a device without timestamps.
    pub timestamp_bits: u32,
    pub timestamp_period_ns: f32,
}

/// What a small shader saw the device do. Drivers do not report this.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ObservedArithmetic {
    /// `a * b + c` was rounded once.
    pub fuses_expressions: bool,
    /// `fma(a, b, c)` was rounded once.
    pub fuses_fma: bool,
    /// `a * b + c` was rounded twice when marked `precise`.
    pub honours_precise: bool,
    pub keeps_subnormals: bool,
    /// The largest error of `a / b` on the values tried.
    pub division_error_ulps: f64,
    /// The division and square root of `strict` were correctly rounded on the values tried.
    pub strict_is_exact: bool,
}

/// A mesh, ray file or shader that the run read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InputFile {
    pub path: String,
    pub sha256: String,
}

/// A rendered PNG for the report.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    /// The file's name in the folder `images`.
    pub file: String,
    pub caption: String,
}

/// The first timed row, measured again at the end of the run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Drift {
    pub row: usize,
    pub first_ms: f64,
    pub last_ms: f64,
    /// The two differ by more than their noise explains.
    pub significant: bool,
}
