//! The scenes that can be generated.

use std::path::Path;

use super::{Design, Placement, Scene, boxes, forest, icosphere, lesson, loose, room, spheres};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::MAX_TRIANGLES;
use crate::base::source::{Shared, Source};
use crate::base::words::vocabulary;

pub struct Generator {
    /// How many triangles `generate` makes when asked for so many.
    pub count: fn(u64) -> u64,
    /// About how many vertices that many triangles have.
    pub vertices: fn(u64) -> u64,
    pub generate: fn(u64) -> Design,
}

vocabulary! {
    /// A generated scene.
    SceneKind as "scene" {
        /// A closed sphere.
        Icosphere = "icosphere",
        /// Loose triangles of about one size.
        Soup = "soup",
        /// Long, thin triangles.
        Slivers = "slivers",
        /// Loose triangles of every size.
        MixedSizes = "mixed-sizes",
        /// The course's spheres, floor and triangles.
        Lesson = "lesson",
        /// Closed boxes that line up with the axes.
        Boxes = "boxes",
        /// A closed room, seen from within.
        Room = "room",
        /// The course's scene on a huge sphere.
        Ground = "ground",
        /// A few meshes that are placed many times.
        Forest = "forest",
        /// Spheres that do not touch, and no triangles.
        Spheres = "spheres",
    }
}

impl SceneKind {
    /// Whether it has both spheres and triangles.
    pub(crate) fn mixes_shapes(self) -> bool {
        matches!(self, Self::Lesson | Self::Ground)
    }

    pub(crate) fn generator(self) -> Generator {
        match self {
            Self::Icosphere => icosphere::GENERATOR,
            Self::Soup => loose::generator(loose::soup),
            Self::Slivers => loose::generator(loose::slivers),
            Self::MixedSizes => loose::generator(loose::mixed_sizes),
            Self::Lesson => lesson::GENERATOR,
            Self::Boxes => boxes::GENERATOR,
            Self::Room => room::GENERATOR,
            Self::Ground => lesson::ON_SPHERE,
            Self::Forest => forest::GENERATOR,
            Self::Spheres => spheres::GENERATOR,
        }
    }

    pub(crate) fn design(self, triangles: u64) -> Result<Design> {
        if self == Self::Spheres {
            spheres::check_sphere_count(triangles)?;
        }
        match triangles {
            1..=MAX_TRIANGLES => Ok((self.generator().generate)(triangles)),
            _ => Err(invalid!(
                "a scene has 1 to {MAX_TRIANGLES} triangles, not {triangles}"
            )),
        }
    }

    pub(crate) fn scene(self, triangles: u64) -> Result<Scene> {
        self.design(triangles)?.place(Placement::AS_IS)
    }
}

/// A value of `--scene`.
pub type SceneSource = Source<SceneKind, Shared<Design>>;

/// These end the label of a scene that was given as arrays, so that it passes for no file or generator.
pub const HELD_MESH: &str = " (arrays)";
pub const HELD_SPHERES: &str = " (spheres)";

/// Whether a scene's file holds spheres, and not a mesh.
pub fn is_sphere_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

impl SceneSource {
    pub fn has_only_spheres(&self) -> bool {
        match self {
            Self::Generated(kind) => *kind == SceneKind::Spheres,
            Self::File(path) => is_sphere_file(path),
            Self::Held { content, .. } => content.mesh.triangles.is_empty(),
        }
    }

    pub fn has_spheres(&self) -> bool {
        matches!(self, Self::Generated(kind) if kind.mixes_shapes()) || self.has_only_spheres()
    }

    /// The triangles made when so many are asked for. A file has to be read to tell.
    pub fn count(&self, asked: u64) -> Option<u64> {
        match self {
            Self::Generated(kind) => Some((kind.generator().count)(asked)),
            _ => None,
        }
    }
}
