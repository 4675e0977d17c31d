//! The values of `--scene`.

use super::{Design, boxes, icosphere, lesson, mixed_sizes, room, slivers, soup};
use crate::base::limits::MAX_TRIANGLES;
use crate::base::memory::scene_bytes;
use crate::base::source::{Catalogue, Source};
use crate::base::{Error, Result};
use crate::input::mesh;

#[derive(Debug)]
pub struct Generator {
    pub name: &'static str,
    /// How many triangles `generate` makes when asked for so many.
    pub count: fn(u64) -> u64,
    /// About how many vertices that many triangles have.
    pub vertices: fn(u64) -> u64,
    pub generate: fn(u64) -> Design,
}

const GENERATORS: &[&Generator] = &[
    &icosphere::GENERATOR,
    &soup::GENERATOR,
    &slivers::GENERATOR,
    &mixed_sizes::GENERATOR,
    &lesson::GENERATOR,
    &boxes::GENERATOR,
    &room::GENERATOR,
    &lesson::ON_SPHERE,
];

impl Catalogue for Generator {
    const KIND: &str = "scene";
    const ALL: &[&Self] = GENERATORS;

    fn name(&self) -> &'static str {
        self.name
    }
}

pub type SceneSource = Source<Generator>;

impl SceneSource {
    /// The triangles made when so many are asked for. A file has to be read to tell.
    pub fn count(&self, asked: u64) -> Option<u64> {
        match self {
            Self::Generated(generator) => Some((generator.count)(asked)),
            Self::File(_) => None,
        }
    }

    /// About how much memory the scene takes. A file has to be read to tell.
    pub fn bytes(&self, asked: u64) -> Option<u64> {
        let Self::Generated(generator) = self else {
            return None;
        };
        let triangles = (generator.count)(asked);
        Some(scene_bytes(triangles, (generator.vertices)(triangles)))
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
