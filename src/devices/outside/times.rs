//! The times that an outside program reports, by its own clock.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::base::{Error, Result};
use crate::input::text::read_source;

#[derive(Debug, Clone, PartialEq)]
pub struct ReportedTimes {
    pub build_ms: Option<f64>,
    /// At least one.
    pub trace_ms: Vec<f64>,
    /// How long the program ran for, by our clock.
    pub ran: Duration,
    /// What it says that it ran on.
    pub device: Option<String>,
    pub threads: Option<u64>,
}

#[derive(Deserialize)]
struct TimesFile {
    build_ms: Option<f64>,
    trace_ms: Vec<f64>,
    /// A program may use these two keys for something else, so no value is refused.
    #[serde(default)]
    device: Value,
    #[serde(default)]
    threads: Value,
}

impl ReportedTimes {
    /// The file is from a program that `ran` for so long.
    pub fn read(path: &Path, ran: Duration) -> Result<Self> {
        let refuse = |cause: &str| {
            let example = r#"{"build_ms": 1.5, "trace_ms": [0.31, 0.29, 0.3]}"#;
            Error::in_file(path, format!("{cause}; write it as {example}"))
        };
        let TimesFile {
            build_ms,
            trace_ms,
            device,
            threads,
        } = serde_json::from_str(&read_source(path)?)
            .map_err(|cause| refuse(&cause.to_string()))?;
        if trace_ms.is_empty() {
            return Err(refuse("`trace_ms` has no sample"));
        }
        if trace_ms.iter().any(|&time| time <= 0.0) {
            return Err(refuse("a sample in `trace_ms` is not above 0"));
        }
        if build_ms.is_some_and(|time| time < 0.0) {
            return Err(refuse("`build_ms` is negative"));
        }
        Ok(Self {
            build_ms,
            trace_ms,
            ran,
            device: device.as_str().map(String::from),
            threads: threads.as_u64(),
        })
    }

    /// With the times for more rays of the same scene added, sample by sample.
    pub fn plus(self, more: &Self) -> Self {
        let pairs = self.trace_ms.iter().zip(&more.trace_ms);
        Self {
            trace_ms: pairs.map(|(first, second)| first + second).collect(),
            ran: self.ran + more.ran,
            ..self
        }
    }
}
