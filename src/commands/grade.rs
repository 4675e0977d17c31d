//! The folder that a grade and its reproducers are saved in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::reproducer::{JUDGE, ReproducerFiles};
use crate::base::{Error, Result};
use crate::devices::named::NamedTracer;
use crate::grade::outcome::{Grade, GradedCheck};
use crate::plan::axes::Configuration;
use crate::plan::axis::Level;
use crate::results::published::not_ours;
use crate::system::files::{check_no_link, remove, shell_command, write_bytes};

const GRADE_FILE: &str = "grade.json";

pub struct GradedTracer {
    pub grade: Grade,
    pub values: Configuration,
    /// The Vulkan driver, for a tracer that runs on one.
    pub driver: Option<String>,
}

/// `grade.json`. Of an earlier one, no more than the files of its checks is read.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedGrade {
    subject: String,
    /// The flags that name the tracer and its settings.
    flags: String,
    /// The Vulkan driver, for a tracer that runs on one.
    driver: Option<String>,
    /// The version of raygauge.
    version: String,
    /// Under the course's battery.
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<u8>,
    passed: bool,
    left_out: usize,
    pub checks: Vec<SavedCheck>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedCheck {
    #[serde(flatten, skip_deserializing)]
    pub check: GradedCheck,
    pub reproducer: Option<ReproducerFiles>,
}

impl SavedCheck {
    /// With the names that its reproducer is to have in `folder`.
    pub fn new(check: GradedCheck, folder: &Path, values: &Configuration) -> Result<Self> {
        let reproducer = check.reproducer.as_ref().map(|reproducer| {
            let is_one_answer = reproducer.rays.len() == 1 && reproducer.hits.is_some();
            let words = match values.tracer {
                // No command can call a function again.
                NamedTracer::Function(..) => JUDGE,
                _ if is_one_answer => "explain --ray 0",
                _ => "trace",
            };
            ReproducerFiles::new(reproducer, &folder.join(check.name), words, values)
        });
        Ok(Self {
            reproducer: reproducer.transpose()?,
            check,
        })
    }
}

impl SavedGrade {
    pub fn new(
        GradedTracer {
            grade,
            values,
            driver,
        }: &GradedTracer,
        folder: &Path,
    ) -> Result<Self> {
        let saved = |check: &GradedCheck| SavedCheck::new(check.clone(), folder, values);
        Ok(Self {
            subject: grade.subject.clone(),
            flags: shell_command(&values.flags_of(Level::Device..=Level::Method))?,
            driver: driver.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            mark: None,
            passed: grade.passed(),
            left_out: grade.left_out,
            checks: grade.checks.iter().map(saved).collect::<Result<_>>()?,
        })
    }

    /// It has no reproducers, since no other command runs a student's file.
    pub fn of_course(grade: &Grade, flags: &[String], mark: Option<u8>) -> Result<Self> {
        let saved = |check: &GradedCheck| SavedCheck {
            check: check.clone(),
            reproducer: None,
        };
        Ok(Self {
            subject: grade.subject.clone(),
            flags: format!("--battery course {}", shell_command(flags)?),
            version: env!("CARGO_PKG_VERSION").into(),
            mark,
            passed: mark == Some(100),
            checks: grade.checks.iter().map(saved).collect(),
            ..Self::default()
        })
    }

    /// The files that it has in `folder`. They go by name, since the folder may have been moved.
    fn files(&self, folder: &Path) -> Vec<PathBuf> {
        let reproducers = self.checks.iter().flat_map(|check| &check.reproducer);
        let paths = reproducers.flat_map(ReproducerFiles::paths);
        Vec::from_iter(paths.filter_map(|path| Some(folder.join(path.file_name()?))))
    }

    /// Replaces an earlier grade in `folder`, and nothing else.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let earlier = earlier_files(folder)?;
        for path in self.files(folder) {
            check_no_link(&path)?;
            if path.exists() && !earlier.contains(&path) {
                return Err(not_ours(&path));
            }
        }
        earlier.iter().try_for_each(|path| remove(path))?;
        // The list goes first, so that no file of ours is ever there without being on it.
        let json = serde_json::to_string_pretty(self).map_err(Error::writing(folder))?;
        write_bytes(&folder.join(GRADE_FILE), (json + "\n").as_bytes())?;
        for SavedCheck { check, reproducer } in &self.checks {
            let both = reproducer.as_ref().zip(check.reproducer.as_ref());
            both.map_or(Ok(()), |(files, reproducer)| files.save(reproducer))?;
        }
        Ok(())
    }
}

/// The files that an earlier grade left in `folder`.
fn earlier_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let path = folder.join(GRADE_FILE);
    check_no_link(&path)?;
    let Ok(bytes) = std::fs::read(&path) else {
        return Ok(Vec::new());
    };
    let earlier = serde_json::from_slice::<SavedGrade>(&bytes).ok();
    let earlier = earlier.filter(|grade| !grade.flags.is_empty() && !grade.checks.is_empty());
    Ok(earlier.ok_or_else(|| not_ours(&path))?.files(folder))
}

/// Removes an earlier grade from `folder`, and nothing else.
pub fn withdraw(folder: &Path) -> Result<()> {
    // The list goes last, so that no file of ours is ever there without being on it.
    earlier_files(folder)?
        .iter()
        .try_for_each(|path| remove(path))?;
    remove(&folder.join(GRADE_FILE))
}
