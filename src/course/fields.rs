//! What a hit's record holds besides its place, and the slips that show in that.

use glam::{DVec3, Vec3Swizzles};

use super::paper::Paper;
use super::reply::Reply;
use super::slips::{Mistake, mistake};
use crate::geometry::ray::WideRay;

/// Far above rounding, and far under any slip. For a position it is a share of the scene's radius.
const TOLERANCE: f64 = 1e-3;
/// The one slip that spoils two fields.
pub const POSITION_IS_NORMAL: &str = "position-is-normal";
/// The weights of a ray that grazes more than this are too sensitive to judge.
const LEAST_SINE: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {
    Weights,
    Position,
    Normal,
    Material,
}

/// The true record of a ray's hit.
pub struct TrueRecord {
    pub triangle: u32,
    pub t: f64,
    pub weights: DVec3,
    pub position: DVec3,
    /// Turned against the ray.
    pub normal: DVec3,
    pub material: u32,
    outward: DVec3,
    ray: WideRay,
    radius: f64,
}

impl TrueRecord {
    pub fn of(paper: &Paper, place: usize) -> Option<Self> {
        let hit = paper.chunk.true_hits[place]?;
        let ray = paper.chunk.ray(place);
        let values = hit.at.triangle?;
        let [a, b, c] = paper.scene().wide_triangle(hit.primitive)?;
        let outward = (b - a).cross(c - a).normalize();
        Some(Self {
            triangle: hit.primitive,
            t: hit.at.t,
            weights: DVec3::new(1.0 - values.u - values.v, values.u, values.v),
            position: ray.origin + hit.at.t * ray.direction,
            normal: outward * values.det.signum(),
            material: paper.scene().triangles[hit.primitive as usize].material,
            radius: paper.scene().bounding_sphere().1,
            outward,
            ray,
        })
    }

    /// Whether a reply is for this very hit, and well enough inside its triangle for its fields to be judged.
    pub fn is_of(&self, reply: &Reply) -> bool {
        reply.found()
            && reply
                .primitive()
                .is_none_or(|number| number == self.triangle)
            && reply.has_t(self.t)
            && self.weights.min_element() > TOLERANCE
            && self.normal.dot(self.ray.direction.normalize()) < -LEAST_SINE
    }
}

fn is_near(given: DVec3, wanted: DVec3) -> bool {
    given.distance(wanted) <= TOLERANCE
}

/// Whether a reply is what one slip would make of the true record.
type FieldPattern = fn(&Reply, &TrueRecord) -> bool;
/// Its name, its pattern and its words.
type FieldSlip = (&'static str, FieldPattern, &'static str);

impl Field {
    pub fn is_right(self, reply: &Reply, truth: &TrueRecord) -> bool {
        match self {
            Self::Weights => is_near(reply.weights(), truth.weights),
            Self::Position => {
                // Far from the origin, f32 cannot hold a position more closely.
                let spacing = 4.0 * f64::from(f32::EPSILON) * truth.position.length();
                reply.position().distance(truth.position) <= TOLERANCE * truth.radius + spacing
            }
            Self::Normal => is_near(reply.normal(), truth.normal),
            Self::Material => reply.material == truth.material as f32,
        }
    }

    pub fn is_given(self, reply: &Reply) -> bool {
        match self {
            Self::Weights => reply.weights().yzz() != DVec3::ZERO,
            Self::Position => reply.position() != DVec3::ZERO,
            Self::Normal => reply.normal() != DVec3::ZERO,
            Self::Material => reply.material != 0.0,
        }
    }

    pub fn lacking(self, check: &'static str) -> Mistake {
        let (name, what) = match self {
            Self::Weights => ("no-barycentrics", "weights for a, b and c"),
            Self::Position => ("no-position", "position"),
            Self::Normal => ("no-normal", "normal"),
            Self::Material => ("no-material", "material index"),
        };
        mistake(
            name,
            check,
            format!("Its hits have no {what}. Look at what it puts into the record of a hit."),
        )
    }

    /// The first slip that fits every one of the `hits`.
    pub fn mistake(self, check: &'static str, hits: &[(&Reply, &TrueRecord)]) -> Mistake {
        let fits = |pattern: FieldPattern| hits.iter().all(|(reply, truth)| pattern(reply, truth));
        let (patterns, vague) = self.slips();
        let fitting = patterns.iter().find(|slip| fits(slip.1));
        let (name, text) = fitting.map_or(vague, |&(name, _, text)| (name, text));
        mistake(name, check, text)
    }

    /// Its usual slips, and the name and the words for any other.
    #[rustfmt::skip]
    fn slips(self) -> (&'static [FieldSlip], (&'static str, &'static str)) {
        match self {
            Self::Weights => (&[
                ("swapped-barycentrics", |reply, truth| is_near(reply.weights().xzy(), truth.weights),
                    "Its weights of b and c have changed places. Which edge does each of them measure along?"),
                ("shifted-barycentrics", |reply, truth| {
                    let own = reply.weights();
                    [own.yzx(), own.zxy(), own.yxz(), own.zyx()].iter().any(|&order| is_near(order, truth.weights))
                }, "Its three weights are right, but in the wrong order. The first belongs to a, and is 1 there."),
                ("wrong-first-weight", |reply, truth| is_near(reply.weights().yzz(), truth.weights.yzz()),
                    "Its weights of b and c are right, but that of a is not. What do the three add up to?"),
            ], ("wrong-barycentrics", "Its hits are in the right place, but their weights are wrong. Mixed by those weights, a, b and c should give the position.")),
            Self::Position => (&[
                (POSITION_IS_NORMAL, |reply, truth| is_near(reply.position().normalize().cross(truth.normal), DVec3::ZERO),
                    "Its position and its normal have changed places in the record."),
                ("position-without-origin", |reply, truth| is_near(reply.position() + truth.ray.origin, truth.position),
                    "Its position is measured from the start of the ray, and not from the origin of the world."),
            ], ("wrong-position", "Its t is right, but its position is not the ray's point at that t.")),
            Self::Normal => (&[
                ("flipped-normal", |reply, truth| is_near(reply.normal().normalize(), -truth.normal),
                    "Its normal points away from the ray's origin, into the surface. It should be on the side that the ray comes from."),
                ("normal-not-turned", |reply, truth| is_near(reply.normal().normalize(), truth.outward),
                    "Its normal is right for the front of a triangle, but is not turned to face a ray that comes from behind."),
                ("flipped-normal", |reply, truth| is_near(reply.normal().normalize(), -truth.outward),
                    "Its normal points out of the back of the triangle, whichever side is hit. It should be on the side that the ray comes from."),
                ("normal-not-unit", |reply, truth| is_near(reply.normal().normalize(), truth.normal),
                    "Its normal has the right direction, but its length is not 1."),
            ], ("wrong-normal", "Its normal is not at right angles to the triangle, or does not face the ray.")),
            Self::Material => (&[
                ("material-is-number", |reply, truth| reply.material == truth.triangle as f32,
                    "It gives the triangle's own number as its material. The material index is in the triangle's record."),
            ], ("wrong-material", "Its material index is not that of the triangle that it hits. Look at which triangle, and which part of its record, it is taken from.")),
        }
    }
}
