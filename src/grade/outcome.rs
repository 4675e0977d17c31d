//! A grade, as it is printed and saved.

use std::fmt::{self, Display};

use itertools::Itertools;
use serde::Serialize;

use super::battery::check_named;
use super::reproducer::{Language, Reproducer};
use crate::base::Result;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::words::vocabulary;
use crate::judge::suspects::Part;

/// Of the longest name of a check.
const NAME_WIDTH: usize = 16;

pub const MEND_FIRST: &str = "Mend the first one first, since one bug can fail several checks.";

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

/// How a tracer fared in every check. It prints as the `grade` command does.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[must_use = "a grade fails no test by itself; call `assert_passed`"]
pub struct Grade {
    /// Who was graded, in words.
    pub subject: String,
    /// In the order in which they ran, from the plainest on.
    pub checks: Vec<GradedCheck>,
    /// How many more checks a whole grade would have.
    pub left_out: usize,
}

/// How one check went. Its figures are `None` if the tracer gave no answer.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct GradedCheck {
    /// Such as `front-faces`.
    pub name: &'static str,
    /// Which rays it sends.
    pub about: &'static str,
    /// Whether it was made, and found no fault. A waiver does not change this.
    pub passed: bool,
    /// How it ended.
    pub status: CheckStatus,
    /// Whether the grade may pass without it.
    pub waived: bool,
    /// The rays that it sent.
    pub ray_count: Option<u64>,
    /// Those that truly hit something.
    pub true_hits: Option<u64>,
    /// Wrong answers that rounding does not explain.
    pub faults: Option<u64>,
    /// Their share of the rays.
    pub fault_rate: Option<f64>,
    /// Wrong answers that rounding explains.
    pub rounding: Option<u64>,
    /// The name of the bug, such as `negative-zero`. Where no cause was shown it names only the
    /// symptom, as `loses-hits` does.
    pub bug: Option<&'static str>,
    /// Where the fault lies, if that has been shown.
    pub part: Option<Part>,
    /// What is known of the bug and how, in sentences.
    pub likely_bug: Option<String>,
    /// Why it is unsupported, or failed.
    pub reason: Option<String>,
    /// A small case that shows its faults, or its failure, again.
    #[serde(skip)]
    pub reproducer: Option<Reproducer>,
}

impl GradedCheck {
    /// Its reproducer, as indented lines.
    pub(crate) fn code(&self, language: Language) -> Option<String> {
        Some(
            self.reproducer
                .as_ref()?
                .in_code(check_named(self.name).ok()?, language),
        )
    }
}

/// Its name and how it went, on one line.
impl Display for GradedCheck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self.reason.as_deref().unwrap_or_default();
        let reason = reason.trim_end_matches('.').replace(char::is_control, " ");
        let outcome = match self.status {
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
        let waiver = if self.waived && !self.passed {
            "(waived) "
        } else {
            ""
        };
        write!(formatter, "{:NAME_WIDTH$}  {waiver}{outcome}", self.name)
    }
}

impl Grade {
    /// The whole grade in a sentence or two.
    pub fn summary(&self) -> String {
        let tally = self.checks.iter().counts_by(|check| check.status);
        let others = [
            (CheckStatus::Faults, "found faults"),
            (CheckStatus::Failed, "got no answer"),
            (CheckStatus::Unsupported, "could not be made"),
        ];
        let other = |(status, what)| Some(format!(", {} {what}", tally.get(&status)?));
        let left_out = match self.left_out {
            0 => String::new(),
            count => format!(" This is not a whole grade, which has {count} more."),
        };
        format!(
            "{} of {} passed{}.{left_out} A fault is a wrong answer that rounding does not explain.",
            self.checks.iter().filter(|check| check.passed).count(),
            counted(self.checks.len() as u64, "check"),
            String::from_iter(others.into_iter().filter_map(other))
        )
    }

    /// The checks that have not passed, and are not waived.
    pub fn failures(&self) -> impl Iterator<Item = &GradedCheck> {
        self.checks
            .iter()
            .filter(|check| !check.passed && !check.waived)
    }

    /// Whether every check passed or is waived. One that could not be made has not passed.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    /// Lets these checks fail. A name that is no check's is an error.
    pub fn waive(mut self, checks: &[&str]) -> Result<Self> {
        for name in checks {
            let name = check_named(name)?.name;
            self.checks
                .iter_mut()
                .for_each(|check| check.waived |= check.name == name);
        }
        Ok(self)
    }

    /// For a test.
    ///
    /// # Panics
    ///
    /// Unless it has [`passed`](Self::passed). The message has the bugs and a reproducer.
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "{}", self.complaint(Language::Rust));
    }

    /// Why it has not passed.
    pub(crate) fn complaint(&self, language: Language) -> String {
        let lines = String::from_iter(self.failures().map(|check| format!("{check}\n")));
        let names = Vec::from_iter(self.failures().map(|check| check.name));
        let waiver = match language {
            Language::Rust => format!(".waive(&{names:?})?"),
            Language::Python => format!("{names:?} to `waive`."),
        };
        format!(
            "{} did not pass.\n\n{lines}\n{}\nTo accept this grade, add {waiver}",
            self.subject,
            self.ending(language)
        )
    }

    pub(crate) fn text(&self, language: Language) -> String {
        let lines = String::from_iter(self.checks.iter().map(|check| format!("{check}\n")));
        format!("{lines}\n{}", self.ending(language))
    }

    fn ending(&self, language: Language) -> String {
        let first = self.failures().find_map(|check| check.code(language));
        let first = first.map(|code| format!("{MEND_FIRST} To follow it:\n\n{code}"));
        format!("{}\n{}", self.summary(), first.unwrap_or_default())
    }
}

impl Display for Grade {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text(Language::Rust))
    }
}
