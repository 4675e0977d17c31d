//! What a result folder records of how it was made.

use std::ffi::OsString;
use std::path::PathBuf;

use super::files::shell_command;
use crate::base::{Error, Result};

#[derive(Clone)]
pub struct Invocation {
    /// The file that holds this build of raygauge.
    pub program: PathBuf,
    pub command: String,
}

pub fn own_program() -> Result<PathBuf> {
    std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))
}

impl Invocation {
    /// For a program that has raygauge linked into it.
    pub fn of_process() -> Result<Self> {
        let program = own_program()?;
        let name = program.file_stem().unwrap_or_default().to_owned();
        Self::of_words(
            program,
            [name].into_iter().chain(std::env::args_os().skip(1)),
        )
    }

    pub fn of_words(program: PathBuf, words: impl Iterator<Item = OsString>) -> Result<Self> {
        let words = Vec::from_iter(words.map(|word| word.to_string_lossy().into_owned()));
        Ok(Self {
            program,
            command: shell_command(&words)?,
        })
    }
}
