//! The value of an axis that is either generated or read from a file: a scene, or rays.

use std::path::{Path, PathBuf};

use super::Result;
use super::words::{Vocabulary, file_label, is_path};

#[derive(Debug, Clone, PartialEq)]
pub enum Source<G> {
    Generated(G),
    File(PathBuf),
}

impl<G: Vocabulary> Source<G> {
    /// A generator's name, or a path relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        match is_path(text) {
            true => Ok(Self::File(folder.join(text))),
            false => text.parse().map(Self::Generated),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Generated(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// As in its column.
    pub fn label(&self) -> String {
        self.path().map_or_else(|| self.argument(), file_label)
    }

    /// As typed after its flag.
    pub fn argument(&self) -> String {
        match self {
            Self::Generated(generator) => generator.to_string(),
            Self::File(path) => path.display().to_string(),
        }
    }
}
