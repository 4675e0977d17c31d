//! The value of an axis that is either generated or read from a file: a scene, or rays.

use std::path::{Path, PathBuf};

use super::Result;
use super::words::{file_label, is_path, look_up};

/// One of a list of named generators, of which the first is the default.
pub trait Catalogue: 'static {
    /// What messages call one.
    const KIND: &str;
    const ALL: &[&Self];

    fn name(&self) -> &'static str;
}

#[derive(Debug)]
pub enum Source<G: Catalogue> {
    Generated(&'static G),
    File(PathBuf),
}

impl<G: Catalogue> Default for Source<G> {
    fn default() -> Self {
        Self::Generated(G::ALL[0])
    }
}

impl<G: Catalogue> Clone for Source<G> {
    fn clone(&self) -> Self {
        match self {
            Self::Generated(generator) => Self::Generated(generator),
            Self::File(path) => Self::File(path.clone()),
        }
    }
}

impl<G: Catalogue> PartialEq for Source<G> {
    fn eq(&self, other: &Self) -> bool {
        self.argument() == other.argument()
    }
}

impl<G: Catalogue> Source<G> {
    /// A generator's name, or a path relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        if is_path(text) {
            return Ok(Self::File(folder.join(text)));
        }
        look_up(
            G::KIND,
            text,
            G::ALL
                .iter()
                .map(|&entry| (entry.name(), Self::Generated(entry))),
        )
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

    /// Whether a cell of its column names a file.
    pub fn labels_file(label: &str) -> bool {
        G::ALL.iter().all(|generator| generator.name() != label)
    }

    /// As typed after its flag.
    pub fn argument(&self) -> String {
        match self {
            Self::Generated(generator) => generator.name().into(),
            Self::File(path) => path.display().to_string(),
        }
    }
}
