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
pub type Operands = [[Operand; 2]; 9];
pub const DIFFERENCES: Range<usize> = 0..3;
pub const CROSS_PRODUCTS: Range<usize> = 3..5;

#[rustfmt::skip]
pub const FORMULA: Operands = [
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
    pub formula: Operands,
    pub normalises: bool,
    pub threshold: f64,
    /// Given the determinant and the threshold.
    pub is_crossing: fn(f64, f64) -> bool,
    /// What the numerators of u, v and t are multiplied by, given the determinant.
    pub factors: fn(f64) -> [f64; 3],
    /// Whether u and v are within each edge.
    pub edges: [fn(f64, f64) -> bool; 3],
    /// How far the edges are moved outward, as a weight.
    pub margin: f64,
    /// Given t and that end of the interval.
    pub is_after_start: fn(f64, f64) -> bool,
    pub is_before_end: fn(f64, f64) -> bool,
    pub keeps: Keeps,
    /// The triangles that the loop visits, given their count.
    pub visits: fn(usize) -> Range<usize>,
    /// The strides, in words of four bytes.
    pub vertex_words: usize,
    pub triangle_words: usize,
    pub follows_indices: bool,
}

impl Model {
    pub const RIGHT: Self = Self {
        formula: FORMULA,
        normalises: false,
        threshold: COURSE_EPSILON,
        is_crossing: |det, threshold| det.abs() >= threshold,
        factors: |det| [1.0 / det; 3],
        edges: [
            |u, _| (0.0..=1.0).contains(&u),
            |_, v| v >= 0.0,
            |u, v| u + v <= 1.0,
        ],
        margin: 0.0,
        is_after_start: |t, t_min| t >= t_min,
        is_before_end: |t, t_max| t <= t_max,
        keeps: Keeps::Nearest,
        visits: |count| 0..count,
        vertex_words: 4,
        triangle_words: 4,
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
                    .get(self.triangle_words * triangle + which)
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
        let [det, u, v, t] = self.values(ray, corners);
        let [u, v] = [u, v].map(|weight| (weight + self.margin) / (1.0 + 3.0 * self.margin));
        let is_hit = (self.is_crossing)(det, self.threshold)
            && self.edges.iter().all(|is_within| is_within(u, v))
            && (self.is_after_start)(t, ray.t_min)
            && (self.is_before_end)(t, ray.t_max);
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
                false => left.cross(right),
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
