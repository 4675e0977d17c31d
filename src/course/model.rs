//! The course's test and loop, with a handle on each step at which a student can slip. It only
//! names slips. What is right is for the truth to say.

use std::ops::Range;

use glam::DVec3;

use super::paper::Paper;
use crate::geometry::ray::{Ray, WideRay};
use crate::tracer::interface::COURSE_EPSILON;

/// The vectors of the test, in the order in which it has them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Operand {
    Zero,
    A,
    B,
    C,
    Origin,
    Direction,
    E1,
    E2,
    S,
    P,
    Q,
}

use Operand::{A, B, C, Direction, E1, E2, Origin, P, Q, S};

/// The operands of three differences, which give e1, e2 and s; of two cross products, which give p and q; and of
/// four dot products, which give the determinant and the numerators of u, v and t.
pub type OperandTable = [[Operand; 2]; 9];
pub const DIFFERENCES: Range<usize> = 0..3;
pub const CROSS_PRODUCTS: Range<usize> = 3..5;

#[rustfmt::skip]
pub const FORMULA: OperandTable = [
    [B, A], [C, A], [Origin, A],
    [Direction, E2], [S, E1],
    [E1, P], [S, P], [Direction, Q], [E2, Q],
];

/// Which of a ray's hits the loop keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    Nearest,
    /// The same, but the search does not begin at the ray's t_max.
    NearestAnywhere,
    First,
    Last,
    Farthest,
    /// Whatever the last triangle gives, even a miss.
    LastAnswer,
}

#[derive(Clone)]
pub struct Model {
    pub formula: OperandTable,
    pub normalises: bool,
    /// What each component of a cross product is multiplied by.
    pub cross_signs: DVec3,
    /// Whether it first finds t, with the wrong sign, and then the weights of the point there.
    pub mirrors_point: bool,
    pub threshold: f64,
    /// Given the determinant and the threshold.
    pub is_crossing: fn(f64, f64) -> bool,
    /// What the numerators of u, v and t are multiplied by, given the determinant.
    pub factors: fn(f64) -> [f64; 3],
    /// Whether u, v and 1 − u − v are each on the inner side of their edge, once their margins are added.
    pub edges: [fn(f64) -> bool; 3],
    pub margins: [f64; 3],
    /// The largest u and v. They matter only where an edge is not tested.
    pub caps: [f64; 2],
    /// Given t and that end of the interval.
    pub is_after_start: fn(f64, f64) -> bool,
    pub is_before_end: fn(f64, f64) -> bool,
    /// Whether it takes the hits that those two reject.
    pub inverts_interval: bool,
    pub keeps: Keeps,
    /// The triangles that the loop visits, given their count.
    pub visits: fn(usize) -> Range<usize>,
    /// The strides, in words of four bytes.
    pub vertex_words: usize,
    pub triangle_words: usize,
    /// Where a triangle's first index is in its record.
    pub index_word: usize,
    pub follows_indices: bool,
}

impl Model {
    pub const RIGHT: Self = Self {
        formula: FORMULA,
        normalises: false,
        cross_signs: DVec3::ONE,
        mirrors_point: false,
        threshold: COURSE_EPSILON,
        is_crossing: |det, threshold| det.abs() >= threshold,
        factors: |det| [1.0 / det; 3],
        edges: [|weight| weight >= 0.0; 3],
        margins: [0.0; 3],
        caps: [1.0, f64::INFINITY],
        is_after_start: |t, t_min| t >= t_min,
        is_before_end: |t, t_max| t <= t_max,
        inverts_interval: false,
        keeps: Keeps::Nearest,
        visits: |count| 0..count,
        vertex_words: 4,
        triangle_words: 4,
        index_word: 0,
        follows_indices: true,
    };

    /// The t of each ray's hit.
    pub fn answers<'a>(&'a self, paper: &'a Paper) -> impl Iterator<Item = Option<f64>> + 'a {
        let triangles = self.fetch(paper);
        (paper.chunk.rays.iter()).map(move |ray| self.search(ray, &triangles))
    }

    /// Beyond the end of a buffer a shader reads zeros.
    fn fetch(&self, paper: &Paper) -> Vec<[DVec3; 3]> {
        let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&paper.vertex_buffer());
        let indices: Vec<u32> = bytemuck::pod_collect_to_vec(&paper.triangle_buffer());
        let corner = |triangle: usize, which: usize| {
            let index = match self.follows_indices {
                true => indices
                    .get(self.triangle_words * triangle + self.index_word + which)
                    .map_or(0, |&index| index as usize),
                false => 3 * triangle + which,
            };
            let float = |axis| {
                floats
                    .get(self.vertex_words * index + axis)
                    .map_or(0.0, |&value| f64::from(value))
            };
            DVec3::from([0, 1, 2].map(float))
        };
        let visited = (self.visits)(paper.scene().triangles.len());
        Vec::from_iter(visited.map(|triangle| [0, 1, 2].map(|which| corner(triangle, which))))
    }

    fn search(&self, ray: &Ray, triangles: &[[DVec3; 3]]) -> Option<f64> {
        let mut ray = WideRay::from(ray);
        if self.normalises {
            ray.direction = ray.direction.normalize();
        }
        if self.keeps == Keeps::NearestAnywhere {
            ray.t_max = f64::INFINITY;
        }
        let mut kept: Option<f64> = None;
        for &corners in triangles {
            let t = self.test(&ray, corners);
            kept = match self.keeps {
                Keeps::Nearest | Keeps::NearestAnywhere => {
                    ray.t_max = t.unwrap_or(ray.t_max);
                    t.or(kept)
                }
                Keeps::First => kept.or(t),
                Keeps::Last => t.or(kept),
                Keeps::Farthest => kept.into_iter().chain(t).reduce(f64::max),
                Keeps::LastAnswer => t,
            };
        }
        kept
    }

    fn test(&self, ray: &WideRay, corners: [DVec3; 3]) -> Option<f64> {
        let [det, mut u, mut v, mut t] = self.values(ray, corners);
        if self.mirrors_point {
            t = -t;
            let [a, b, c] = corners;
            let straight_down = WideRay {
                origin: ray.origin + t * ray.direction,
                direction: (b - a).cross(c - a),
                ..*ray
            };
            [_, u, v, _] = self.values(&straight_down, corners);
        }
        let is_within =
            |(edge, weight): (usize, f64)| (self.edges[edge])(weight + self.margins[edge]);
        let is_hit = (self.is_crossing)(det, self.threshold)
            && [u, v, 1.0 - (u + v)].into_iter().enumerate().all(is_within)
            && u <= self.caps[0]
            && v <= self.caps[1]
            && ((self.is_after_start)(t, ray.t_min) && (self.is_before_end)(t, ray.t_max))
                != self.inverts_interval;
        is_hit.then_some(t)
    }

    /// The determinant, u, v and t.
    pub fn values(&self, ray: &WideRay, corners: [DVec3; 3]) -> [f64; 4] {
        let mut vectors = [DVec3::ZERO; Q as usize + 1];
        vectors[A as usize..=C as usize].copy_from_slice(&corners);
        vectors[Origin as usize] = ray.origin;
        vectors[Direction as usize] = ray.direction;
        for step in DIFFERENCES.chain(CROSS_PRODUCTS) {
            let [left, right] = self.formula[step];
            let [left, right] = [vectors[left as usize], vectors[right as usize]];
            vectors[E1 as usize + step] = match DIFFERENCES.contains(&step) {
                true => left - right,
                false => left.cross(right) * self.cross_signs,
            };
        }
        let dot = |place: usize| {
            let [left, right] = self.formula[CROSS_PRODUCTS.end + place];
            vectors[left as usize].dot(vectors[right as usize])
        };
        let det = dot(0);
        let [for_u, for_v, for_t] = (self.factors)(det);
        [det, dot(1) * for_u, dot(2) * for_v, dot(3) * for_t]
    }
}
