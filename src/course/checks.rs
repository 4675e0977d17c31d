//! What the course asks of a student, from the plainest on. The scenes and rays are those of `grade`, in small.

use glam::DVec3;

use super::fields::Field;
use super::submission::Form;
use crate::base::Result;
use crate::base::words::look_up;
use crate::geometry::mesh::Mesh;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Design, Placement, Scene};
use crate::grade::aims::{self, AimRay, Target};
use crate::grade::scenes;

pub const FRONT_FACES: &str = "front-faces";
pub const MISSES: &str = "misses";
pub const COPLANAR: &str = "coplanar";
pub const DEGENERATE: &str = "degenerate";
pub const EXACT_EDGES: &str = "exact-edges";
pub const STRIDE: &str = "stride";

const TRIANGLES: usize = 9;
/// The determinants then lie above the 1e-6 of Möller and Trumbore's paper, and under 1e-5.
const SMALL: f64 = 0.01;

pub struct CourseCheck {
    pub name: &'static str,
    pub about: &'static str,
    /// In the usual rubric. Those that apply to a function add up to 100.
    pub weight: f64,
    pub looks_at: LooksAt,
}

pub enum LooksAt {
    /// Where some rays of its own hit.
    Rays(fn() -> Result<Scene>, AimRay),
    /// How the buffers are read, which every ray shows.
    Buffers,
    /// One part of the record of each right hit.
    Field(Field),
}

impl CourseCheck {
    pub fn applies_to(&self, form: Form) -> bool {
        match self.looks_at {
            LooksAt::Rays(..) | LooksAt::Field(Field::Weights) => true,
            LooksAt::Field(Field::Position | Field::Normal) => form != Form::Program,
            LooksAt::Buffers | LooksAt::Field(Field::Material) => form == Form::Shader,
        }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let named = COURSE_CHECKS.iter().map(|check| (check.name, check));
        look_up("check of the course", name.trim(), named)
    }
}

const fn check(
    name: &'static str,
    weight: f64,
    looks_at: LooksAt,
    about: &'static str,
) -> CourseCheck {
    CourseCheck {
        name,
        about,
        weight,
        looks_at,
    }
}

#[rustfmt::skip]
pub const COURSE_CHECKS: &[CourseCheck] = &[
    check(FRONT_FACES, 18.0, LooksAt::Rays(apart, aims::plain), "Plain rays at the fronts of triangles"),
    check(STRIDE, 15.0, LooksAt::Buffers, "Vertices and triangles are read from the right bytes"),
    check("back-faces", 8.0, LooksAt::Rays(apart, aims::at_back), "Plain rays at the backs of triangles"),
    check(MISSES, 8.0, LooksAt::Rays(apart, aims::wide_of_edge), "Rays that pass well outside an edge"),
    check("near-edges", 4.0, LooksAt::Rays(apart, aims::close_to_edge), "Rays that pass just inside or outside an edge"),
    check("behind-origin", 8.0, LooksAt::Rays(apart, aims::leaving), "Rays that have a triangle behind them"),
    check("t-min", 4.0, LooksAt::Rays(apart, aims::starting_near_only_hit), "Rays whose tMin is just before or after a hit"),
    check("t-max", 6.0, LooksAt::Rays(apart, aims::ending_near_hit), "Rays whose tMax is just before or after a hit"),
    check("closest", 10.0, LooksAt::Rays(tangle, aims::through_several), "Rays through several triangles"),
    check("direction-length", 3.0, LooksAt::Rays(apart, not_unit), "Directions from 0.1 to 10 long"),
    check("small-triangles", 4.0, LooksAt::Rays(small, aims::plain), "Triangles that are 0.003 across"),
    check("any-rays", 2.0, LooksAt::Rays(tangle, from_among), "Rays in every direction, from among the triangles"),
    check(COPLANAR, 5.0, LooksAt::Rays(flat, aims::in_plane), "Rays that lie in the plane of a triangle"),
    check(DEGENERATE, 2.0, LooksAt::Rays(degenerate, aims::through_box), "Triangles without area, among others"),
    check(EXACT_EDGES, 2.0, LooksAt::Rays(scenes::sheet, aims::at_sheet_edge), "Rays exactly through an edge that two triangles share"),
    check("barycentrics", 6.0, LooksAt::Field(Field::Weights), "The weights of a, b and c at each hit"),
    check("position", 4.0, LooksAt::Field(Field::Position), "The position of each hit"),
    check("normal", 6.0, LooksAt::Field(Field::Normal), "A normal of length 1 that faces the ray"),
    check("material", 5.0, LooksAt::Field(Field::Material), "The material index of the triangle that is hit"),
];

/// The first triangles of a scene. Neither a vertex's place in its buffer nor a material follows from a triangle's number.
fn few(scene: Result<Scene>, scale: f64) -> Result<Scene> {
    const VERTICES: usize = 3 * TRIANGLES;
    let scene = scene?;
    let place_of = |corner: usize| (10 * corner + 4) % VERTICES;
    let mut positions = vec![DVec3::ZERO; VERTICES];
    for corner in 0..VERTICES {
        positions[place_of(corner)] = scene.wide_corners(corner / 3)[corner % 3];
    }
    let indices = |triangle| [0, 1, 2].map(|corner| place_of(3 * triangle + corner) as u32);
    let mesh = Mesh {
        positions,
        triangles: (0..TRIANGLES).map(indices).collect(),
        materials: vec![3, 5, 1, 2, 6, 4, 2, 1, 3],
        ..Mesh::default()
    };
    Design::from(mesh).place(Placement { scale, offset: 0.0 })
}

fn apart() -> Result<Scene> {
    few(scenes::apart(Placement::AS_IS), 1.0)
}

fn small() -> Result<Scene> {
    few(scenes::apart(Placement::AS_IS), SMALL)
}

fn tangle() -> Result<Scene> {
    few(scenes::tangle(), 1.0)
}

fn flat() -> Result<Scene> {
    few(scenes::flat(), 1.0)
}

fn degenerate() -> Result<Scene> {
    few(scenes::with_degenerates(), 1.0)
}

fn not_unit(target: &mut Target) -> Option<Ray> {
    let ray = aims::plain(target)?;
    Some(target.with_other_length(ray, 1.0))
}

/// A test with a wrong sign hits ghosts of the triangles. These rays meet enough of them to show which sign it is.
fn from_among(target: &mut Target) -> Option<Ray> {
    Some(Ray::rounding(
        0.4 * target.random.in_cube(),
        target.random.direction(),
    ))
}
