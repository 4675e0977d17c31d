//! A grade, as it is printed and saved.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::words::vocabulary;
use crate::base::{Error, Result};

vocabulary! {
    /// How one check ended.
    #[derive(Default)]
    CheckStatus as "status" {
        /// No answer was a fault.
        #[default]
        Passed = "passed",
        /// Some answers were faults.
        Faults = "faults",
        /// The tracer cannot be asked this.
        Unsupported = "unsupported",
        /// The tracer crashed, hung or wrote nonsense.
        Failed = "failed",
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Grade {
    /// Who was graded, in words.
    pub subject: String,
    /// The flags that name the tracer and its settings.
    pub flags: String,
    /// The Vulkan driver, for a tracer that runs on one.
    pub driver: Option<String>,
    /// The version of raygauge.
    pub version: String,
    /// Whether every check passed or was waived.
    pub passed: bool,
    pub checks: Vec<GradedCheck>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GradedCheck {
    pub name: String,
    pub about: String,
    pub passed: bool,
    pub status: CheckStatus,
    pub waived: bool,
    pub ray_count: Option<u64>,
    pub true_hits: Option<u64>,
    pub faults: Option<u64>,
    pub fault_rate: Option<f64>,
    /// Wrong answers that rounding explains.
    pub rounding: Option<u64>,
    /// The likely bug: its name, and in words.
    pub bug: Option<String>,
    pub likely_bug: Option<String>,
    /// Why it is unsupported, or failed.
    pub reason: Option<String>,
    pub reproducer: Option<ReproducerFiles>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReproducerFiles {
    pub scene: PathBuf,
    pub rays: PathBuf,
    /// The answers that the tracer gave, unless it failed.
    pub hits: Option<PathBuf>,
    /// Gives the tracer these files again.
    pub command: String,
}

impl GradedCheck {
    /// What follows its name on its line.
    pub fn line(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or_default();
        let reason = reason.trim_end_matches('.').replace(char::is_control, " ");
        let mut line = match self.status {
            CheckStatus::Passed => "passed".into(),
            CheckStatus::Unsupported => format!("not checked: {reason}."),
            CheckStatus::Failed => format!("FAILED: {reason}."),
            CheckStatus::Faults => format!(
                "FAULTS on {} of {}. {}",
                Typed.percent(self.fault_rate.unwrap_or_default()),
                counted(self.ray_count.unwrap_or_default(), "ray"),
                self.likely_bug.as_deref().unwrap_or_default()
            ),
        };
        if let Some(files) = &self.reproducer {
            line += &format!(" Reproducer: {}", files.rays.display());
        }
        match self.waived && !self.passed {
            true => format!("(waived) {line}"),
            false => line,
        }
    }

    pub fn counts_against(&self) -> bool {
        !self.passed && !self.waived
    }
}

impl Grade {
    /// The whole grade in a sentence or two.
    pub fn summary(&self) -> String {
        let tally = |is_counted: fn(&GradedCheck) -> bool| {
            self.checks.iter().filter(|check| is_counted(check)).count()
        };
        let others = [
            (
                tally(|check| check.status == CheckStatus::Faults),
                "found faults",
            ),
            (
                tally(|check| check.status == CheckStatus::Failed),
                "got no answer",
            ),
            (
                tally(|check| check.status == CheckStatus::Unsupported),
                "could not be made",
            ),
        ];
        let others = others.iter().filter(|(checks, _)| *checks > 0);
        format!(
            "{} of {} passed{}. A fault is a wrong answer that rounding does not explain.",
            tally(|check| check.passed),
            counted(self.checks.len() as u64, "check"),
            String::from_iter(others.map(|(checks, what)| format!(", {checks} {what}")))
        )
    }

    /// Fails unless every check passed or is waived.
    pub fn check(&self) -> Result<()> {
        let against = self.checks.iter().filter(|check| check.counts_against());
        match Vec::from_iter(against.map(|check| check.name.as_str())).join(",") {
            none if none.is_empty() => Ok(()),
            names => Err(Error::Failed(format!(
                "not every check passed; to accept that, add --waive {names}"
            ))),
        }
    }
}
