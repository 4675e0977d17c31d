//! The picture that a student's function draws, beside the true one.

use glam::{DVec2, DVec3, Mat3, Vec3};
use wasm_bindgen::prelude::*;

use crate::base::Result;
use crate::base::numbers::{count, counted};
use crate::base::words::Severity;
use crate::course::case::{Case, fields_of};
use crate::course::fields::TrueRecord;
use crate::course::paper::Paper;
use crate::course::reply::Reply;
use crate::course::submission::Form;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Design, Placement, Scene, SceneKind};
use crate::judge::truth::Truth;
use crate::tracer::interface::COURSE_EPSILON;

/// As the canvases of the page.
const SIZE: [usize; 2] = [256, 192];
const EYE: DVec3 = DVec3::new(0.0, 1.5, 5.0);
const LOOK_AT: DVec3 = DVec3::new(0.0, 0.6, 0.0);
const HALF_FILM: f64 = 0.3;
const LIGHT: DVec3 = DVec3::new(-0.48, 0.64, 0.6);
const SKY: [u8; 4] = [32, 36, 44, 255];
/// The colours of the weights of a, b and c.
const CORNERS: [Vec3; 3] = [
    Vec3::new(250.0, 235.0, 170.0),
    Vec3::new(90.0, 200.0, 170.0),
    Vec3::new(90.0, 130.0, 250.0),
];
/// A weight that rounding can take below 0.
const ON_EDGE: f64 = 1e-5;
const WRONG: [u8; 4] = [255, 90, 0, 255];

/// Balls of three sizes, which vanish in turn, in front of a wall that shows its back. They come first, so that a loop which
/// keeps its last hit hides them. The last triangle is behind the camera.
fn still_life(placement: Placement) -> Result<Scene> {
    let ball = SceneKind::Icosphere.scene(20)?;
    let mut triangles = Vec::new();
    for (x, z, radius) in [(-0.95, 0.0, 0.85), (0.45, 0.7, 0.4), (1.2, 1.0, 0.17)] {
        let place = |corner: DVec3| DVec3::new(x, 0.9 * radius, z) + radius * corner;
        triangles.extend(
            (0..ball.triangles.len()).map(|triangle| ball.wide_corners(triangle).map(place)),
        );
    }
    let others = [
        [[-2.1, 0.0, 1.7], [2.1, 0.0, 1.7], [2.1, 0.0, -1.6]],
        [[-2.1, 0.0, 1.7], [2.1, 0.0, -1.6], [-2.1, 0.0, -1.6]],
        [[-0.7, 0.1, -1.3], [0.9, 2.1, -1.4], [2.0, 0.2, -1.0]],
        [[0.2, 1.1, 7.0], [0.9, 1.2, 7.0], [0.6, 1.8, 7.0]],
    ];
    triangles.extend(others.map(|corners| corners.map(DVec3::from)));
    Design::loose(triangles.len() as u64, |place| triangles[place as usize]).place(placement)
}

fn camera_rays(placement: Placement) -> Vec<Ray> {
    let [width, height] = SIZE;
    let forward = (LOOK_AT - EYE).normalize();
    let up = DVec3::X.cross(forward);
    let ray = |pixel: usize| {
        let from_middle = DVec2::new(
            (pixel % width) as f64 + 0.5 - width as f64 / 2.0,
            height as f64 / 2.0 - (pixel / width) as f64 - 0.5,
        );
        let film = from_middle * 2.0 * HALF_FILM / height as f64;
        Ray::rounding(
            placement.apply(EYE),
            (forward + film.x * DVec3::X + film.y * up).normalize(),
        )
    };
    (0..width * height).map(ray).collect()
}

fn shade(weights: DVec3, normal: DVec3) -> [u8; 4] {
    let light = 0.4 + 0.6 * normal.dot(LIGHT).clamp(0.0, 1.0) as f32;
    let colour = Mat3::from_cols(CORNERS[0], CORNERS[1], CORNERS[2]) * weights.as_vec3() * light;
    colour.extend(255.0).to_array().map(|part| part as u8)
}

/// The scene at one scale and offset.
#[wasm_bindgen]
pub struct Painting {
    form: Form,
    paper: Paper,
    replies: Vec<Reply>,
}

/// What a student's replies make of it. The images are RGBA.
#[wasm_bindgen(getter_with_clone)]
pub struct Painted {
    /// Shaded by the student's weights and normals.
    pub given: Vec<u8>,
    /// Clear, but for the wrong pixels.
    pub marks: Vec<u8>,
    /// How many those are, and why.
    pub caption: String,
}

impl Painting {
    pub fn new(form: Form, scale: f64, offset: f64) -> Result<Self> {
        let placement = Placement { scale, offset };
        let paper = Paper::new(
            "picture",
            &Truth::new(&still_life(placement)?),
            camera_rays(placement),
        );
        Ok(Self {
            form,
            paper,
            replies: Vec::new(),
        })
    }

    fn has_wrong_field(&self, pixel: usize) -> bool {
        let reply = &self.replies[pixel];
        let truth = TrueRecord::of(&self.paper, pixel).filter(|truth| truth.is_of(reply));
        truth.is_some_and(|truth| fields_of(self.form).any(|field| !field.is_right(reply, &truth)))
    }

    fn is_under_threshold(&self, pixel: usize) -> bool {
        let values = self.paper.chunk.true_hits[pixel].and_then(|hit| hit.at.triangle);
        values.is_some_and(|values| values.det.abs() < COURSE_EPSILON * 1.001)
    }

    fn is_on_edge(&self, pixel: usize) -> bool {
        TrueRecord::of(&self.paper, pixel)
            .is_some_and(|truth| truth.weights.min_element() < ON_EDGE)
    }

    fn caption(&self, wrong: &[usize], rounded: usize) -> String {
        let pixels = |number: usize| counted(number as u64, "pixel");
        let mut text = match wrong.len() {
            0 => "No pixel is wrong.".into(),
            number => format!(
                "Wrong: {} of {}.",
                count(number as u64),
                pixels(self.replies.len())
            ),
        };
        let small = wrong
            .iter()
            .filter(|&&pixel| self.is_under_threshold(pixel))
            .count();
        if small > 0 {
            text += &format!(
                " At {} of those the determinant is under 1e-7, so the course's own function loses the hit too.",
                count(small as u64)
            );
        }
        let cracks = wrong
            .iter()
            .filter(|&&pixel| self.is_on_edge(pixel) && !self.is_under_threshold(pixel))
            .count();
        if cracks > 0 && small + cracks == wrong.len() {
            text += &format!(
                " At {} the ray goes through an edge, where even the course's function can let it slip between two triangles.",
                count(cracks as u64)
            );
        }
        if rounded > 0 {
            text += &format!(
                " Rounding alone changes {}, which does not count as wrong.",
                pixels(rounded)
            );
        }
        if let flat @ 1.. = self.paper.scene().collapsed {
            text += &format!(
                " Both pictures lack {}, since f32 cannot hold their corners apart this far from the origin.",
                counted(flat, "triangle")
            );
        }
        text
    }
}

#[wasm_bindgen]
impl Painting {
    /// A ray for each pixel, row by row.
    pub fn questions(&self) -> Vec<f32> {
        self.paper.questions()
    }

    /// The true picture, as RGBA.
    pub fn truth(&self) -> Vec<u8> {
        let colour = |pixel| {
            TrueRecord::of(&self.paper, pixel)
                .map_or(SKY, |truth| shade(truth.weights, truth.normal))
        };
        (0..self.paper.chunk.rays.len()).flat_map(colour).collect()
    }

    /// Takes the replies to its questions. There are none if the function has failed.
    pub fn answer(&mut self, numbers: &[f32]) -> std::result::Result<Painted, JsError> {
        let Ok(replies) = self.paper.read(numbers) else {
            let clear = vec![0; 4 * self.paper.chunk.rays.len()];
            let caption = "Your function stops with an error on one of these rays, or takes too long, so it draws nothing.";
            return Ok(Painted {
                given: clear.clone(),
                marks: clear,
                caption: caption.into(),
            });
        };
        self.replies = replies;
        let judgements = self.paper.judge(&self.replies)?;
        let is_wrong = |&pixel: &usize| judgements[pixel].is_fault() || self.has_wrong_field(pixel);
        let wrong = Vec::from_iter((0..self.replies.len()).filter(is_wrong));
        let rounded = judgements
            .iter()
            .filter(|one| one.severity() == Some(Severity::Rounding))
            .count();
        let mut marks = vec![[0; 4]; self.replies.len()];
        wrong.iter().for_each(|&pixel| marks[pixel] = WRONG);
        let colour = |reply: &Reply| {
            if reply.found() {
                shade(reply.weights(), reply.normal())
            } else {
                SKY
            }
        };
        Ok(Painted {
            given: self.replies.iter().flat_map(colour).collect(),
            marks: marks.into_flattened(),
            caption: self.caption(&wrong, rounded),
        })
    }

    /// The diagram and the numbers of one pixel, in HTML.
    pub fn explain(&self, pixel: usize) -> Option<String> {
        Some(
            Case::new(&self.paper, pixel, *self.replies.get(pixel)?, self.form)
                .html()
                .0,
        )
    }
}
