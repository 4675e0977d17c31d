//! The times that an outside program reports, by its own clock.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::base::{Error, Result};
use crate::input::text::read_source;

#[derive(Debug, Clone, PartialEq)]
pub struct ReportedTimes {
    pub build_ms: Option<f64>,
    /// At least one.
    pub trace_ms: Vec<f64>,
    /// Whether they add up to more than the program ran for, as times in another unit would.
    pub exceed_run: bool,
}

#[derive(Deserialize)]
struct TimesFile {
    build_ms: Option<f64>,
    trace_ms: Vec<f64>,
}

impl ReportedTimes {
    /// The file is from a program that `ran` for so long.
    pub fn read(path: &Path, ran: Duration) -> Result<Self> {
        let refuse = |cause: &str| {
            let example = r#"{"build_ms": 1.5, "trace_ms": [0.31, 0.29, 0.3]}"#;
            Error::in_file(path, format!("{cause}; write it as {example}"))
        };
        let TimesFile { build_ms, trace_ms } = serde_json::from_str(&read_source(path)?)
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
        let total: f64 = trace_ms.iter().chain(&build_ms).sum();
        Ok(Self {
            build_ms,
            trace_ms,
            exceed_run: total > 1e3 * ran.as_secs_f64(),
        })
    }

    /// With the times for more rays of the same scene added, sample by sample.
    pub fn plus(self, more: &Self) -> Self {
        let pairs = self.trace_ms.iter().zip(&more.trace_ms);
        Self {
            build_ms: self.build_ms,
            trace_ms: pairs.map(|(first, second)| first + second).collect(),
            exceed_run: self.exceed_run || more.exceed_run,
        }
    }
}
