//! The value of an axis that is generated, read from a file, or held in memory: a scene, or rays.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Result;
use super::words::{Vocabulary, file_label, is_path};

#[derive(Debug, Clone, PartialEq)]
pub enum Source<G, T> {
    Generated(G),
    File(PathBuf),
    /// By the library's caller. It is treated as the content of a file is.
    Held {
        /// As in its column. It is never a generator's name.
        label: String,
        /// What a manifest records of it.
        inputs: Vec<InputFile>,
        content: T,
    },
}

/// A mesh, ray file, shader or program that a run read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InputFile {
    pub path: String,
    pub sha256: String,
}

/// Too large to copy or to compare, so it equals only its own clones.
pub struct Shared<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Shared")
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<G: Vocabulary, T> Source<G, T> {
    /// A generator's name, or a path relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        match is_path(text) {
            true => Ok(Self::File(folder.join(text))),
            false => text.parse().map(Self::Generated),
        }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Generated(_))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    pub fn held_inputs(&self) -> &[InputFile] {
        match self {
            Self::Held { inputs, .. } => inputs,
            _ => &[],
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
            Self::Held { label, .. } => label.clone(),
        }
    }
}
