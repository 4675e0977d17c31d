//! Marks a class.

pub mod folder;
mod pages;
pub mod rubric;

use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::base::Result;
use crate::base::listener::Listener;
use crate::base::numbers::counted;
use crate::base::parallel::lock;
use crate::course::marking::Marking;
use crate::devices::outside::OutsideCommand;
use crate::devices::submissions::files::{Classmates, is_glsl};
use crate::devices::submissions::{Examiner, device_for_glsl};
use crate::system::progress::Progress;

pub struct MarkedFile {
    /// As it was typed.
    pub file: String,
    pub marking: Marking,
}

pub struct MarkedClass {
    pub files: Vec<MarkedFile>,
    /// The Vulkan device, if any file is GLSL.
    pub device: Option<String>,
}

/// What runs the submissions.
pub enum Runner<'a> {
    /// Our engine for JavaScript, and this `--device` for GLSL.
    Ours(&'a str),
    /// A command with `{file}`.
    Program(&'a OutsideCommand),
}

pub fn mark_class(
    examiner: &Examiner,
    paths: &[PathBuf],
    runner: &Runner,
    listener: &Listener,
) -> Result<MarkedClass> {
    let device = match runner {
        Runner::Ours(wanted) if paths.iter().any(|path| is_glsl(path)) => {
            Some(device_for_glsl(wanted)?)
        }
        _ => None,
    };
    let classmates = Classmates::among(paths);
    let progress = Mutex::new((Progress::new(listener), 0));
    let mark = |path: &PathBuf| {
        let marking = match runner {
            Runner::Program(command) => examiner.mark_program(command.for_file(path)?, path),
            Runner::Ours(_) => match classmates.read(path) {
                Ok(handed_in) => {
                    examiner.mark_source(&handed_in, device.as_deref().unwrap_or_default())?
                }
                Err(failure) => failure.into(),
            },
        };
        let (progress, done) = &mut *lock(&progress);
        *done += 1;
        progress.count(*done, paths.len() as u64, "file");
        Ok(MarkedFile {
            file: path.display().to_string(),
            marking,
        })
    };
    let files = paths
        .par_iter()
        .with_max_len(1)
        .map(mark)
        .collect::<Result<_>>()?;
    Ok(MarkedClass { files, device })
}

impl MarkedClass {
    /// Those that there are, from the lowest up.
    pub fn marks(&self) -> Vec<u8> {
        let mut marks = Vec::from_iter(self.files.iter().filter_map(|one| one.marking.mark));
        marks.sort_unstable();
        marks
    }

    pub fn summary(&self) -> String {
        let marks = self.marks();
        let (Some(lowest), Some(highest)) = (marks.first(), marks.last()) else {
            return "No file could be marked.".into();
        };
        let middle = [(marks.len() - 1) / 2, marks.len() / 2].map(|place| f64::from(marks[place]));
        let mut text = format!(
            "The marks of {} run from {lowest} to {highest}, and their median is {}.",
            counted(marks.len() as u64, "file"),
            (middle[0] + middle[1]) / 2.0
        );
        if marks.len() < self.files.len() {
            text += &format!(
                " {} more could not be marked.",
                self.files.len() - marks.len()
            );
        }
        text
    }
}
