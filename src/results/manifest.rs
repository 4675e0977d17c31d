//! `manifest.json`: everything needed to understand and reproduce a result folder.

use serde::{Deserialize, Serialize};

use crate::base::source::InputFile;
use crate::plan::chart::ChartSpec;
use crate::plan::outline::StudyOutline;
use crate::system::device_record::DeviceRecord;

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
    /// What the findings open with, and the sections of the report.
    pub outline: StudyOutline,
    pub devices: Vec<DeviceRecord>,
    pub inputs: Vec<InputFile>,
    pub images: Vec<Image>,
    pub drift: Option<Drift>,
    /// Keys that a user added.
    #[serde(flatten)]
    pub added: serde_json::Map<String, serde_json::Value>,
}

/// A rendered PNG for the report.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    /// The file's name in the folder `images`.
    pub file: String,
    pub caption: String,
    /// The left, top, width and height of each tile with its label, and of the legend. A phone shows
    /// them one under the other. A picture without labels has none.
    pub parts: Vec<[u32; 4]>,
}

impl Image {
    pub fn name(&self) -> &str {
        self.file.trim_end_matches(".png")
    }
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
