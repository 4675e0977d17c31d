//! Names the vertices of one triangle in the barycentric view.

use std::collections::BTreeMap;

use plotters::style::{BLACK, WHITE};

use crate::geometry::ray::HitRecord;
use crate::geometry::scene::Scene;
use crate::present::look::{Look, Marker};
use crate::present::marks::{Align, Mark, Point};

/// A vertex is in view if some pixel gives it at least this weight.
const IN_VIEW: f32 = 0.75;
/// In a smaller picture the letters would cover the model.
const LEAST_SIDE: u32 = 120;

/// How much of each triangle the picture shows.
#[derive(Default)]
pub struct TrianglesInView(BTreeMap<u32, TriangleInView>);

#[derive(Default)]
struct TriangleInView {
    pixels: u64,
    /// The largest weights that A, B and C have in any of them.
    weights: [f32; 3],
}

impl TrianglesInView {
    pub fn add(&mut self, records: &[HitRecord]) {
        for record in records.iter().filter(|record| record.found) {
            let seen = self.0.entry(record.primitive).or_default();
            seen.pixels += 1;
            for (most, weight) in seen.weights.iter_mut().zip(record.barycentrics) {
                *most = most.max(weight);
            }
        }
    }

    /// The outline and the letters of the largest triangle whose three vertices are in view.
    pub fn labels(&self, scene: &Scene, film: &super::Film) -> Vec<Mark> {
        let side = film.size[0].min(film.size[1]);
        let on_film = |(&number, seen): (&u32, &TriangleInView)| {
            let is_whole = seen.weights.iter().all(|&weight| weight >= IN_VIEW);
            let [a, b, c] = scene.triangle(number).filter(|_| is_whole)?;
            Some((
                seen.pixels,
                [film.place(a)?, film.place(b)?, film.place(c)?],
            ))
        };
        let largest = self
            .0
            .iter()
            .filter_map(on_film)
            .max_by_key(|found| found.0);
        let Some((_, corners @ [a, b, c])) = largest.filter(|_| side >= LEAST_SIDE) else {
            return Vec::new();
        };
        let size = (f64::from(side) / 20.0).max(11.0);
        let outline = [a, b, c, a].map(Point::from);
        let mut shapes = vec![Mark::line(outline, WHITE, (size / 10.0).max(1.0))];
        for (corner, letter) in corners.into_iter().zip(["A", "B", "C"]) {
            let at = (corner + (corner - (a + b + c) / 3.0).normalize_or_zero() * size).into();
            let look = Look {
                colour: BLACK,
                marker: Marker::Circle,
            };
            shapes.push(Mark::marker(at, look, 0.8 * size, Some(WHITE)));
            shapes.push(Mark::text(at, letter, size, BLACK, Align::Middle));
        }
        shapes
    }
}
