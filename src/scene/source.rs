//! The values of `--scene`.

use std::path::{Path, PathBuf};

use super::{Design, icosphere, lesson, mixed_sizes, slivers, soup};
use crate::limits::MAX_TRIANGLES;
use crate::words::{file_label, look_up};
use crate::{Error, Result, mesh};

#[derive(Debug)]
pub struct Generator {
    pub name: &'static str,
    /// How many triangles `generate` makes when asked for so many.
    pub count: fn(u64) -> u64,
    pub generate: fn(u64) -> Design,
}

const GENERATORS: &[&Generator] = &[
    &icosphere::GENERATOR,
    &soup::GENERATOR,
    &slivers::GENERATOR,
    &mixed_sizes::GENERATOR,
    &lesson::GENERATOR,
];

#[derive(Debug, Clone)]
pub enum SceneSource {
    Generated(&'static Generator),
    File(PathBuf),
}

impl Default for SceneSource {
    fn default() -> Self {
        Self::Generated(GENERATORS[0])
    }
}

impl PartialEq for SceneSource {
    fn eq(&self, other: &Self) -> bool {
        self.argument() == other.argument()
    }
}

impl SceneSource {
    /// A generated scene's name, or a path relative to `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        if text.contains(['.', '/', '\\']) {
            return Ok(Self::File(folder.join(text)));
        }
        look_up("scene", text, GENERATORS.iter().map(|&entry| (entry.name, Self::Generated(entry))))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Generated(_) => None,
            Self::File(path) => Some(path),
        }
    }

    /// As in the `scene` column.
    pub fn label(&self) -> String {
        self.path().map_or_else(|| self.argument(), file_label)
    }

    /// As typed after `--scene`.
    pub fn argument(&self) -> String {
        match self {
            Self::Generated(generator) => generator.name.into(),
            Self::File(path) => path.display().to_string(),
        }
    }

    /// The triangles made when so many are asked for. A file has to be read to tell.
    pub fn count(&self, asked: u64) -> Option<u64> {
        match self {
            Self::Generated(generator) => Some((generator.count)(asked)),
            Self::File(_) => None,
        }
    }

    pub fn design(&self, triangles: u64) -> Result<Design> {
        match self {
            Self::File(path) => mesh::load(path).map(Design::from),
            Self::Generated(_) if !(1..=MAX_TRIANGLES).contains(&triangles) => Err(Error::Input(
                format!("a scene has 1 to {MAX_TRIANGLES} triangles, not {triangles}"),
            )),
            Self::Generated(generator) => Ok((generator.generate)(triangles)),
        }
    }
}
