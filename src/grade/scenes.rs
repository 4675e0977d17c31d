//! The scenes of the battery. Each is plain in every way but the one that its checks are about.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::base::Result;
use crate::base::random::{Purpose, Random};
use crate::geometry::mesh::Mesh;
use crate::geometry::scene::{Design, Placement, Scene, SceneKind};

/// A prime, so that a tree or a loop which drops a remainder loses some.
const LOOSE_TRIANGLES: u64 = 61;
/// Squares along each side of the sheet.
const SHEET_CELLS: u32 = 8;
/// How the sheet rises along x and y.
const SHEET_SLOPES: [f64; 2] = [0.5, 0.25];

fn draw_each(triangle: impl Fn(u64, &mut Random) -> [DVec3; 3] + Send + Sync) -> Design {
    Design::loose(LOOSE_TRIANGLES, |index| {
        triangle(index, &mut Random::new(Purpose::Battery, 0, index))
    })
}

/// A triangle with no sharp corner, whose front faces along `normal`.
pub fn plump(centre: DVec3, radius: f64, normal: DVec3, random: &mut Random) -> [DVec3; 3] {
    let right = random.across(normal);
    let up = normal.cross(right);
    [0.0, 1.0, 2.0].map(|third| {
        let (sin, cos) = libm::sincos(TAU * (third + random.between(-0.1, 0.1)) / 3.0);
        centre + (right * cos + up * sin) * radius
    })
}

/// A triangle in its own cell of a grid in [−1, 1]³. The cells are taken in a scattered order.
pub fn in_cell(index: u64, normal: DVec3, random: &mut Random) -> [DVec3; 3] {
    let cell = [1, 4, 16].map(|stride| (index * 23 / stride % 4) as f64);
    let centre = (DVec3::from(cell) - 1.5) / 2.0 + 0.06 * random.in_cube();
    plump(centre, 0.18, normal, random)
}

/// Triangles that stand well apart, and face every way.
pub fn apart(placement: Placement) -> Result<Scene> {
    draw_each(|index, random| in_cell(index, random.direction(), random)).place(placement)
}

/// The same, but each lies across an axis.
pub fn flat() -> Result<Scene> {
    let triangle = |index, random: &mut Random| {
        let normal = *random.pick(&DVec3::AXES) * *random.pick(&[1.0, -1.0]);
        in_cell(index, normal, random)
    };
    draw_each(triangle).place(Placement::AS_IS)
}

/// Three walls that stand apart, one across each axis, so that a box around several triangles is flat too.
pub fn walls() -> Result<Scene> {
    let triangle = |index: u64, random: &mut Random| {
        let [normal, right, up] = [0, 1, 2].map(|turn| DVec3::AXES[((index + turn) % 3) as usize]);
        let [across, high] = [index / 3 % 5, index / 15].map(|place| 0.4 * (place as f64 - 2.0));
        plump(
            3.0 * normal + across * right + high * up,
            0.18,
            normal,
            random,
        )
    };
    draw_each(triangle).place(Placement::AS_IS)
}

/// As [`apart`], but every third has no area, in each of the ways that a mesh can have that.
pub fn with_degenerates() -> Result<Scene> {
    let triangle = |index, random: &mut Random| {
        // On this grid f32 holds the middle of an edge exactly.
        let on_grid = |corner: DVec3| (corner * 1024.0).round() / 1024.0;
        let whole @ [a, b, _] = in_cell(index, random.direction(), random).map(on_grid);
        let kinds = [
            [a, a, a],
            [a, a, b],
            [a, b, a],
            [a, b, b],
            [a, (a + b) / 2.0, b],
        ];
        match index % 3 {
            0 => kinds[(index / 3) as usize % kinds.len()],
            _ => whole,
        }
    };
    draw_each(triangle).place(Placement::AS_IS)
}

/// Large triangles that cut through each other, so that their boxes say nothing of their order.
pub fn tangle() -> Result<Scene> {
    draw_each(|_, random| plump(0.5 * random.in_cube(), 0.5, random.direction(), random))
        .place(Placement::AS_IS)
}

pub fn sphere(triangles: u64, scale: f64) -> Result<Scene> {
    let design = SceneKind::Icosphere.design(triangles)?;
    design.place(Placement { scale, offset: 0.0 })
}

/// The point of the [`sheet`] above `x` and `y`.
pub fn on_sheet(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, SHEET_SLOPES[0] * x + SHEET_SLOPES[1] * y)
}

/// A tilted plane over [−1, 1]², in squares of a quarter. Its numbers have so few digits that a
/// test can be exact on it.
pub fn sheet() -> Result<Scene> {
    let across = SHEET_CELLS + 1;
    let coordinate = |line: u32| f64::from(2 * line) / f64::from(SHEET_CELLS) - 1.0;
    let point = |at: u32| on_sheet(coordinate(at % across), coordinate(at / across));
    let halves = |cell: u32| {
        let low = cell / SHEET_CELLS * across + cell % SHEET_CELLS;
        let high = low + across + 1;
        // Each edge is to be the first, second and third of some triangle.
        let mut random = Random::new(Purpose::Battery, 1, cell.into());
        [[low, low + 1, high], [low, high, high - 1]].map(|mut corners| {
            corners.rotate_left(*random.pick(&[0, 1, 2]));
            corners
        })
    };
    let mesh = Mesh {
        positions: (0..across * across).map(point).collect(),
        triangles: (0..SHEET_CELLS * SHEET_CELLS).flat_map(halves).collect(),
        ..Mesh::default()
    };
    Design::from(mesh).place(Placement::AS_IS)
}

/// Any tree that cuts space must put the large ones into many leaves.
pub fn large_among_small() -> Result<Scene> {
    let triangle = |index: u64| {
        let random = &mut Random::new(Purpose::Battery, 18, index);
        let (spread, radius) = if index.is_multiple_of(33) {
            (0.5, 1.0)
        } else {
            (1.0, 0.08)
        };
        plump(
            spread * random.in_cube(),
            radius,
            random.direction(),
            random,
        )
    };
    Design::loose(528, triangle).place(Placement::AS_IS)
}

/// A tilted stack, 0.03 apart.
pub fn layers() -> Result<Scene> {
    let normal = DVec3::new(2.0, 3.0, 6.0) / 7.0;
    let layer = |index: u64| {
        let random = &mut Random::new(Purpose::Battery, 19, 0);
        plump(normal * 0.03 * (index as f64 - 50.0), 1.0, normal, random)
    };
    Design::loose(100, layer).place(Placement::AS_IS)
}

/// Pairs of triangles side by side. They lie at z = 0, where f32 holds the thinnest gap.
pub fn thin_walls() -> Result<Scene> {
    let side = |index: u64| {
        let wall = index / 2;
        let random = &mut Random::new(Purpose::Battery, 20, wall);
        let [x, y] = [wall % 8, wall / 8].map(|place| (place as f64 - 3.5) / 4.0);
        let thickness = libm::exp10(-2.0 - 5.0 * wall as f64 / 63.0);
        let [a, b, c] = plump(DVec3::new(x, y, 0.0), 0.1, DVec3::Z, random);
        match index % 2 {
            0 => [a, b, c],
            _ => [a, c, b].map(|corner| corner.with_z(-thickness)),
        }
    };
    Design::loose(128, side).place(Placement::AS_IS)
}

/// Between them there is room for rays that start outside.
pub fn two_boxes() -> Result<Scene> {
    SceneKind::Boxes.scene(96)
}
