//! The sets of rays that can be generated, and the ways in which a ray leaves a surface.

mod aimed;
mod axial;
mod bounce;
pub mod camera;
mod drawn;
mod faces;
mod held;
pub mod inside;
pub mod lattice;
mod lines;
pub mod seams;
pub mod spawn;
pub mod spheres;

use glam::DVec3;

pub use self::drawn::{DrawnRays, RayBatch, RaySpec};
pub use self::held::HeldRays;
use crate::base::Result;
use crate::base::random::Random;
use crate::base::source::{Shared, Source};
use crate::base::words::vocabulary;
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;

/// An origin and a unit direction, before rounding.
pub type Line = (DVec3, DVec3);

/// A ray before rounding.
struct Aim {
    line: Line,
    /// In lengths of the unit direction. Without it the ray starts at 0 and has no end.
    interval: Option<[f64; 2]>,
    /// For a ray that leaves a surface.
    departure: Option<Departure>,
}

impl From<Line> for Aim {
    fn from(line: Line) -> Self {
        Self {
            line,
            interval: None,
            departure: None,
        }
    }
}

/// Draws ray number `index` from its own random numbers.
type Sampler = Box<dyn Fn(u64, &mut Random) -> Aim + Send + Sync>;

type MakeSampler = fn(&Truth, &RaySpec) -> Result<Sampler>;

vocabulary! {
    /// A set of generated rays.
    RaySet as "ray set" {
        /// Uniformly distributed lines.
        Random = "random",
        /// From a pinhole camera.
        Camera = "camera",
        /// From inside a closed mesh, or else a sphere.
        Inside = "inside",
        /// At shared edges.
        Edges = "edges",
        /// At shared vertices.
        Vertices = "vertices",
        /// At each triangle in turn.
        Faces = "faces",
        /// Just above each triangle's plane.
        Grazing = "grazing",
        /// With zeros in their direction.
        Axial = "axial",
        /// In each triangle's plane.
        Coplanar = "coplanar",
        /// With an end of the interval close to the hit.
        Segments = "segments",
        /// At open edges that lie along each other.
        Seams = "seams",
        /// From a point of a surface.
        Bounce = "bounce",
        /// From the points of a grid, along its axes and diagonals.
        Lattice = "lattice",
        /// Just inside or outside each sphere's outline.
        Outline = "outline",
        /// At each sphere, from far away.
        Distant = "distant",
        /// From just above each sphere.
        Close = "close",
        /// From each sphere's surface, inward or outward.
        Surface = "surface",
    }
}

impl RaySet {
    fn is_aimed_at_triangles(self) -> bool {
        matches!(
            self,
            Self::Faces | Self::Grazing | Self::Axial | Self::Coplanar | Self::Segments
        )
    }

    fn sampler(self) -> MakeSampler {
        match self {
            Self::Random => lines::RANDOM,
            Self::Camera => camera::CAMERA,
            Self::Inside => inside::INSIDE,
            Self::Edges => aimed::edges,
            Self::Vertices => aimed::vertices,
            Self::Faces => faces::FACES,
            Self::Grazing => faces::GRAZING,
            Self::Axial => axial::AXIAL,
            Self::Coplanar => faces::COPLANAR,
            Self::Segments => faces::SEGMENTS,
            Self::Seams => seams::sampler,
            Self::Bounce => bounce::sampler,
            Self::Lattice => lattice::LATTICE,
            Self::Outline => spheres::OUTLINE,
            Self::Distant => spheres::DISTANT,
            Self::Close => spheres::CLOSE,
            Self::Surface => spheres::SURFACE,
        }
    }
}

/// A value of `--rays`.
pub type RaySource = Source<RaySet, Shared<HeldRays>>;

impl RaySource {
    pub fn is_bounce(&self) -> bool {
        *self == Self::Generated(RaySet::Bounce)
    }
}

/// The line to `target` from `origin` as f32 will hold it, so that rounding spoils the aim least.
pub fn towards(origin: DVec3, target: DVec3) -> Line {
    let origin = origin.as_vec3().as_dvec3();
    (origin, (target - origin).normalize_or(DVec3::Z))
}

#[cfg(feature = "full")]
#[cfg(test)]
mod tests;
