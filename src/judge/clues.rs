//! What the truth knows of a wrong answer, for a tracer that cannot say why it gave it.

use std::fmt::{self, Display};

use glam::{BVec3, DVec3};
use itertools::Itertools;

use super::nearness::BUDGET_ULPS;
use super::truth::{TrueHit, Truth};
use crate::base::words::vocabulary;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::seen::{RayFrame, off_edge, sides};

/// The largest threshold that tests are commonly written with.
const TINY_DETERMINANT: f64 = 1e-4;
/// A hit is at an end of its interval when it is within this share of its t, or of its reach.
const NEAR_END: f64 = 0.01;

vocabulary! {
    /// What the truth knows of a wrong answer or of its ray.
    ///
    /// Of two clues that fit some faults equally well, the earlier is named first.
    Clue as "clue" {
        /// The reported t is NaN or infinite.
        NotFinite = "not_finite",
        /// The reported t is under t_min.
        BeforeInterval = "before_t_min",
        /// The reported t is over t_max.
        BeyondInterval = "beyond_t_max",
        /// The ray passes well clear of the reported primitive.
        PassesClear = "passes_clear",
        /// The reported point is not on the reported primitive.
        OffSurface = "off_surface",
        /// The reported point is on the far side of a sphere, although its near side is in the way.
        FarSide = "far_side",
        /// The reported triangle should have been culled.
        BackFace = "back_face",
        /// The reported u or v is wrong.
        Barycentrics = "barycentrics",
        /// The reported normal of a sphere is wrong.
        Normal = "normal",
        /// The lost hit is on a corner of its triangle.
        Vertex = "vertex",
        /// The lost hit is on an edge that another triangle shares.
        SharedEdge = "shared_edge",
        /// The lost hit has a determinant that a common threshold rejects.
        TinyDeterminant = "tiny_determinant",
        /// The direction has a component of −0.
        NegativeZero = "negative_zero",
        /// The ray runs within a side of the lost triangle's bounding box.
        BoxPlane = "box_plane",
        /// The lost triangle's bounding box has no thickness.
        FlatBox = "flat_box",
        /// The direction has a component of 0 or −0.
        ZeroComponent = "zero_component",
        /// The lost hit is near t_min or t_max.
        IntervalEnd = "interval_end",
        /// The true hit was lost. Only a diagnosis has this clue, for faults with no more in common.
        Lost = "lost",
    }
}

impl Clue {
    /// What is so, as a clause.
    pub fn observation(self) -> &'static str {
        match self {
            Self::NotFinite => "the reported t is NaN or infinite",
            Self::BeforeInterval => "the reported t is under t_min",
            Self::BeyondInterval => "the reported t is over t_max",
            Self::PassesClear => "the ray passes well clear of the reported primitive",
            Self::OffSurface => "the point at the reported t is not on the reported primitive",
            Self::FarSide => {
                "the reported point is where the ray leaves a sphere, not where it enters"
            }
            Self::BackFace => "the reported triangle faces away, and should have been culled",
            Self::Barycentrics => "the triangle is right, but u or v is wrong",
            Self::Normal => "the sphere is right, but its normal is wrong",
            Self::Vertex => "the ray goes through a vertex",
            Self::SharedEdge => "the ray goes through an edge that two triangles share",
            Self::TinyDeterminant => "the determinant is tiny",
            Self::NegativeZero => "the direction has a component of −0",
            Self::BoxPlane => "the ray runs within a side of the triangle's bounding box",
            Self::FlatBox => "the triangle's bounding box is flat",
            Self::ZeroComponent => "the direction has a component of zero",
            Self::IntervalEnd => "the true hit is near an end of the ray's interval",
            Self::Lost => "the true hit was lost",
        }
    }

    /// Whether it is about a hit that was reported, rather than about one that was lost.
    pub(crate) fn is_of_reported_hit(self) -> bool {
        (self as u16) < Self::Vertex as u16
    }

    /// What it says of the tracer, as a sentence. The clue of a lost hit shows no cause by itself.
    pub fn usual_mistake(self) -> &'static str {
        match self {
            Self::NotFinite => {
                "Every comparison with NaN is false, so a test that only rejects lets NaN through. If an infinite t is meant as a miss, give no primitive with it, or -1."
            }
            Self::BeforeInterval => "The tracer probably does not compare t with t_min.",
            Self::BeyondInterval => "The tracer probably does not compare t with t_max.",
            Self::PassesClear => {
                "An edge test may be wrong, or primitives may not be numbered from 0 in the file's order."
            }
            Self::OffSurface => {
                "Either t is not in lengths of the ray's own direction, or the test has lost its digits."
            }
            Self::FarSide => "The smaller root comes first, unless it is under t_min.",
            Self::BackFace => {
                "The front is the side from which the vertices run counter-clockwise."
            }
            Self::Barycentrics => "The weight u belongs to the second vertex, and v to the third.",
            Self::Normal => "The normal is (position − centre) / radius.",
            _ => "That alone does not show the cause.",
        }
    }
}

/// A set of clues.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clues(u32);

impl Clues {
    pub fn has(self, clue: Clue) -> bool {
        self.0 & (1 << clue as u16) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Clue> {
        Clue::ALL
            .iter()
            .copied()
            .filter(move |&clue| self.has(clue))
    }

    /// What is special about a ray and its true hit, whether or not a tracer lost it.
    pub fn of_ray(truth: &Truth, ray: &WideRay, hit: &TrueHit) -> Self {
        let corners = truth.scene().wide_triangle(hit.primitive);
        let zeros = ray.direction.cmpeq(DVec3::ZERO);
        let is_negative_zero = |component: &f64| *component == 0.0 && component.is_sign_negative();
        let near_end = NEAR_END
            * hit
                .at
                .t
                .abs()
                .max(NEAR_END * truth.reach(*ray, hit.primitive));
        let is_near = |end: f64| (hit.at.t - end).abs() <= near_end;
        let mut clues = vec![
            (Clue::ZeroComponent, zeros.any()),
            (
                Clue::NegativeZero,
                ray.direction.to_array().iter().any(is_negative_zero),
            ),
            (Clue::IntervalEnd, is_near(ray.t_min) || is_near(ray.t_max)),
        ];
        if let Some(([a, b, c], values)) = corners.zip(hit.at.triangle) {
            let [low, high] = [a.min(b).min(c), a.max(b).max(c)];
            let on_a_side: BVec3 = ray.origin.cmpeq(low) | ray.origin.cmpeq(high);
            clues.extend([
                (Clue::TinyDeterminant, values.det.abs() < TINY_DETERMINANT),
                (Clue::FlatBox, low.cmpeq(high).any()),
                (Clue::BoxPlane, (zeros & on_a_side).any()),
            ]);
        }
        let holding = clues
            .into_iter()
            .filter_map(|(clue, holds)| holds.then_some(clue));
        holding.chain(on_rim(truth, ray, hit)).collect()
    }
}

/// Whether the ray goes through a vertex of its triangle, or else through a shared edge.
fn on_rim(truth: &Truth, ray: &WideRay, hit: &TrueHit) -> Option<Clue> {
    let own = truth.scene().wide_triangle(hit.primitive)?;
    let corners = own.seen(&RayFrame::of(ray)).triangle()?.corners;
    let budget = BUDGET_ULPS * truth.ulp(ray, hit.primitive);
    if corners
        .iter()
        .any(|corner| corner.truncate().length() <= budget)
    {
        return Some(Clue::Vertex);
    }
    let mut edges = sides(own).into_iter().zip(sides(corners));
    let (ends, _) = edges.find(|&(_, seen)| off_edge(seen) <= budget)?;
    let is_shared = truth.near(*ray, |_| budget).any(|other| {
        matches!(truth.scene().wide_triangle(other), Some(corners) if corners != own && ends.iter().all(|end| corners.contains(end)))
    });
    is_shared.then_some(Clue::SharedEdge)
}

impl FromIterator<Clue> for Clues {
    fn from_iter<I: IntoIterator<Item = Clue>>(clues: I) -> Self {
        Self(
            clues
                .into_iter()
                .fold(0, |bits, clue| bits | 1 << clue as u16),
        )
    }
}

/// Joined by `+`, which no kind of table takes for a delimiter.
impl Display for Clues {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.iter().join("+"))
    }
}
