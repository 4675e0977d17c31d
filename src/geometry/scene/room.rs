//! A closed room that faces inward, with the tight places where a bias lets light through.
//!
//! A cabinet stands close to two walls, a board leans almost against a third, and a ball rests on the
//! floor. No face lies on another, so every point has air in front of it.

use glam::{DMat3, DVec3, Vec3};

use super::source::Generator;
use super::{Design, Indoors, icosphere};
use crate::geometry::mesh::Mesh;

pub const GENERATOR: Generator = Generator {
    count: |asked| FLAT_TRIANGLES + (icosphere::GENERATOR.count)(of_ball(asked)),
    vertices: |triangles| triangles / 2,
    generate,
};

/// Five sides of the room and of the cabinet, four pieces of floor, and the board.
const FLAT_TRIANGLES: u64 = 2 * (5 + 5 + 4 + 6);
const ROOM: [DVec3; 2] = [DVec3::new(-1.0, 0.0, -1.0), DVec3::new(1.0, 1.25, 1.0)];
/// 1/64 from the left wall, and 1/32 from the back.
const CABINET: [DVec3; 2] = [
    DVec3::new(-0.984_375, 0.0, -0.968_75),
    DVec3::new(-0.5, 0.75, -0.5),
];
const BOARD_GAP: f64 = 1.0 / 1024.0;
const BALL_RADIUS: f64 = 0.25;

/// A box's corners are numbered by bits: 1 for the high x, 2 for y and 4 for z. Its sides face
/// outward, and the bottom is the last.
const SIDES: [[usize; 4]; 6] = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [2, 6, 7, 3],
    [0, 1, 5, 4],
];

fn of_ball(triangles: u64) -> u64 {
    triangles.saturating_sub(FLAT_TRIANGLES)
}

fn generate(triangles: u64) -> Design {
    let mut mesh = Mesh::default();
    let room = add_corners(&mut mesh, corners(ROOM));
    let cabinet = add_corners(&mut mesh, corners(CABINET));
    let board = add_corners(&mut mesh, leaning_board());
    let [walls @ .., [a, b, c, d]] = SIDES;
    for side in walls {
        let [a, b, c, d] = side.map(|corner| room[corner]);
        add_quad(&mut mesh, [d, c, b, a], 0);
        add_quad(&mut mesh, side.map(|corner| cabinet[corner]), 1);
    }
    // The floor ends at the cabinet, which has no bottom.
    for [from, to] in [[a, b], [b, c], [c, d], [d, a]] {
        let piece = [room[to], room[from], cabinet[from], cabinet[to]];
        add_quad(&mut mesh, piece, 0);
    }
    for side in SIDES {
        add_quad(&mut mesh, side.map(|corner| board[corner]), 3);
    }
    add_ball(&mut mesh, icosphere::mesh(of_ball(triangles)));

    let mut design = Design::from(mesh);
    design.indoors = Some(Indoors {
        eye: DVec3::new(0.05, 0.7, 0.95),
        look_at: DVec3::new(0.0, 0.45, -1.0),
        lamp: DVec3::new(0.15, 1.0, 0.35),
    });
    design
}

fn corners([low, high]: [DVec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|bits| {
        let is_high = [1, 2, 4].map(|bit| bits & bit != 0);
        DVec3::select(is_high.into(), high, low)
    })
}

/// It touches the floor along one edge, and its top all but touches the right wall.
fn leaning_board() -> [DVec3; 8] {
    const SINE: f64 = 7.0 / 25.0;
    const COSINE: f64 = 24.0 / 25.0;
    const LENGTH: f64 = 0.875;
    let lean = DMat3::from_cols(
        DVec3::new(COSINE, -SINE, 0.0),
        DVec3::new(SINE, COSINE, 0.0),
        DVec3::Z,
    );
    let foot = DVec3::X * (ROOM[1].x - BOARD_GAP - SINE * LENGTH);
    let upright = [
        DVec3::new(-0.0625, 0.0, -0.8),
        DVec3::new(0.0, LENGTH, -0.3),
    ];
    corners(upright).map(|corner| foot + lean * corner)
}

fn add_corners(mesh: &mut Mesh, corners: [DVec3; 8]) -> [u32; 8] {
    let first = mesh.positions.len() as u32;
    mesh.positions.extend(corners);
    mesh.normals.extend([Vec3::ZERO; 8]);
    std::array::from_fn(|corner| first + corner as u32)
}

fn add_quad(mesh: &mut Mesh, [a, b, c, d]: [u32; 4], material: u32) {
    mesh.triangles.extend([[a, b, c], [a, c, d]]);
    mesh.materials.extend([material; 2]);
}

/// Its lowest vertex is exactly on the floor.
fn add_ball(mesh: &mut Mesh, ball: Mesh) {
    let lowest = ball.bounds()[0].y;
    let place = |&position: &DVec3| {
        (position - DVec3::Y * lowest) * BALL_RADIUS + DVec3::new(0.05, 0.0, -0.45)
    };
    let first = mesh.positions.len() as u32;
    mesh.positions.extend(ball.positions.iter().map(place));
    mesh.normals.extend(ball.normals);
    let triangles = ball.triangles.iter();
    mesh.triangles
        .extend(triangles.map(|corners| corners.map(|corner| first + corner)));
    mesh.materials.resize(mesh.triangles.len(), 4);
}
