//! The diagrams of a lecture. Every number in them comes from running the course's test.

mod canvas;
mod memory;
mod rounding;
#[cfg(test)]
mod tests;
mod triangle;

use glam::{Vec3, vec3};

use self::canvas::{Canvas, PAGE};
use super::theme::{Style, Theme};
use super::{Chart, files};
use crate::base::Result;
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::TestValues;
use crate::plan::outline::Diagram;
use crate::present::marks::to_svg;
use crate::tracer::cpu::Twin;
use crate::tracer::interface::COURSE_EPSILON;
use crate::tracer::kernels::Lesson;

/// The worked example of experiments/course.toml.
const EXAMPLE: RayAndTriangle = RayAndTriangle {
    corners: [
        vec3(1.0, 0.0, 0.0),
        vec3(5.0, 0.0, 0.0),
        vec3(1.0, 4.0, 0.0),
    ],
    origin: vec3(1.0, 1.0, 2.0),
    direction: vec3(1.0, 0.0, -1.0),
};

#[derive(Clone, Copy)]
struct RayAndTriangle {
    corners: [Vec3; 3],
    origin: Vec3,
    direction: Vec3,
}

impl RayAndTriangle {
    /// Whether the course's test accepts it, and what it computed on the way.
    fn tested(&self) -> (bool, TestValues) {
        let ray = Ray::new(self.origin.into(), self.direction.into());
        let mut values = TestValues::default();
        let epsilon = COURSE_EPSILON as f32;
        let outcome = Lesson::prepare(self.corners).test(&epsilon, &ray, false, &mut values);
        (outcome.is_ok(), values)
    }

    fn scaled(self, scale: f32) -> Self {
        Self {
            corners: self.corners.map(|corner| corner * scale),
            origin: self.origin * scale,
            ..self
        }
    }
}

/// The drawing, and what it shows in words.
fn sketch(diagram: Diagram, theme: Theme) -> (Canvas, &'static str) {
    let mut canvas = Canvas::new(theme.palette());
    let (draw, title): (fn(&mut Canvas), _) = match diagram {
        Diagram::Ray => (triangle::ray, "A ray hits a triangle at A + u e1 + v e2"),
        Diagram::Volume => (triangle::volume, "The determinant is the volume of a box"),
        Diagram::Winding => (
            triangle::winding,
            "The order of the vertices sets the sign of the determinant",
        ),
        Diagram::Degenerate => (
            triangle::degenerate,
            "Epsilon rejects a small triangle as it does a degenerate one",
        ),
        Diagram::Buffers => (memory::buffers, "Two buffers hold records of 16 bytes"),
        Diagram::Stride => (
            memory::stride,
            "With a wrong stride, only vertex 0 is read right",
        ),
        Diagram::Crack => (
            rounding::crack,
            "Both triangles on an edge can reject one ray",
        ),
        Diagram::Bias => (
            rounding::bias,
            "A bias skips the surface that a ray starts under",
        ),
    };
    draw(&mut canvas);
    (canvas, title)
}

pub fn draw(diagram: Diagram, style: &Style) -> Result<Chart> {
    const PIXELS_PER_POINT: f64 = 3.0;
    let (canvas, title) = sketch(diagram, style.theme);
    let svg = to_svg(&canvas.marks, PAGE, PAGE)?;
    Ok(Chart {
        name: diagram.word().into(),
        title: title.into(),
        caption: String::new(),
        narrow_svg: None,
        slide_svg: to_svg(&sketch(diagram, Theme::Slides).0.marks, PAGE, PAGE)?,
        pdf: files::pdf(&svg, diagram.word())?,
        numbers: None,
        pixels: PAGE.map(|side| (side * PIXELS_PER_POINT) as u32),
        svg,
    })
}
