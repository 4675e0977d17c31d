//! Polygons, topology and inspection.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::json;

use super::*;
use crate::geometry::topology::{SharedEdge, Topology};
use crate::input::mesh::builder::Builder;

const TETRAHEDRON: [DVec3; 4] = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];
const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];

fn polygon(points: &[DVec3]) -> Mesh {
    let mut builder = Builder::default();
    let add = |&point| builder.vertex(point, glam::Vec3::ZERO).unwrap();
    let corners: Vec<u32> = points.iter().map(add).collect();
    builder.face(&corners, 0).unwrap();
    builder.finish(&[]).unwrap()
}

/// Triangles that share no index.
fn soup(triangles: &[[DVec3; 3]]) -> Mesh {
    let indices = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    Mesh {
        positions: triangles.concat(),
        triangles: indices.collect(),
        ..Mesh::default()
    }
}

#[test]
fn a_concave_polygon_keeps_its_area_and_winding_from_any_corner_at_any_scale() {
    // A U of area 5, with a corner in the middle of its base.
    let outline = [
        (0, 0),
        (1, 0),
        (3, 0),
        (3, 2),
        (2, 2),
        (2, 1),
        (1, 1),
        (1, 2),
        (0, 2),
    ];
    let planes = [
        (DVec3::X, DVec3::Y),
        (DVec3::Z, DVec3::Y),
        (DVec3::X, DVec3::NEG_Z),
    ];
    for ((right, up), scale) in planes
        .into_iter()
        .zip([1.0, 2_f64.powi(-600), 2_f64.powi(600)])
    {
        let mut points = outline.map(|(x, y)| (right * f64::from(x) + up * f64::from(y)) * scale);
        for _ in 0..points.len() {
            points.rotate_left(1);
            let mesh = polygon(&points);
            let areas = (0..mesh.triangles.len()).map(|at| {
                let [a, b, c] = mesh.corners(at).map(|corner| corner / scale);
                (b - a).cross(c - a).dot(right.cross(up)) / 2.0
            });
            assert_eq!(mesh.triangles.len(), 7);
            assert!(areas.clone().all(|area| area >= 0.0));
            assert_eq!(areas.sum::<f64>(), 5.0);
        }
    }
}

#[test]
fn a_polygon_with_a_bridged_hole_leaves_the_hole_open() {
    let ring = [
        (0, 0),
        (3, 0),
        (3, 3),
        (0, 3),
        (0, 0),
        (1, 1),
        (1, 2),
        (2, 2),
        (2, 1),
        (1, 1),
    ];
    let found = facts(&polygon(
        &ring.map(|(x, y)| DVec3::new(x.into(), y.into(), 0.0)),
    ));
    assert_eq!(
        (&found["triangles"], &found["area"]),
        (&json!(8), &json!(8.0))
    );
}

#[test]
fn any_polygon_gives_n_minus_two_triangles_with_its_own_outline() {
    let mut random = Pcg64::seed_from_u64(2);
    for corners in (4..24).cycle().take(2000) {
        // A coarse grid makes corners repeat, line up and cross.
        let mut point = || DVec3::from([(); 3].map(|()| f64::from(random.random_range(0..4))));
        let mesh = polygon(&(0..corners).map(|_| point()).collect::<Vec<_>>());
        assert_eq!(mesh.triangles.len(), corners as usize - 2);
        let sides: Vec<_> = mesh
            .triangles
            .iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
            .collect();
        let mut outline: Vec<_> = sides
            .iter()
            .filter(|&&(a, b)| !sides.contains(&(b, a)))
            .collect();
        outline.sort();
        assert!(
            outline
                .into_iter()
                .copied()
                .eq((0..corners).map(|at| (at, (at + 1) % corners)))
        );
    }
}

#[test]
fn equal_positions_are_welded_whatever_the_sign_of_zero() {
    let mut mesh = soup(&FACES.map(|face| face.map(|at| TETRAHEDRON[at as usize])));
    mesh.positions[3] = -DVec3::ZERO;
    let topology = Topology::of(&mesh.positions, &mesh.triangles);
    assert!(topology.closed);
    assert_eq!((topology.vertices, topology.shared_edges.len()), (4, 6));
    assert_eq!(topology.shared_vertices, [0, 1, 2, 5]);
    assert_eq!(
        topology.shared_edges[0],
        SharedEdge {
            ends: [0, 1],
            opposite: [2, 5]
        }
    );
    for scale in [1e-30, 3.0, -7e20] {
        let scaled: Vec<_> = mesh
            .positions
            .iter()
            .map(|&position| position * scale)
            .collect();
        assert_eq!(Topology::of(&scaled, &mesh.triangles), topology);
    }
    mesh.positions[3].x = 1e-300;
    assert_eq!(Topology::of(&mesh.positions, &mesh.triangles).open.len(), 4);
}

#[test]
fn holes_and_crowded_edges_are_not_closed() {
    let summary = |triangles: &[[u32; 3]]| {
        let found = Topology::of(&TETRAHEDRON, triangles);
        let shared = (found.shared_edges.len(), found.shared_vertices.len());
        (
            found.closed,
            found.open.len(),
            found.non_manifold_edges,
            shared,
        )
    };
    assert_eq!(summary(&FACES[..2]), (false, 4, 0, (1, 2)));
    assert_eq!(
        summary(&[FACES.as_slice(), &FACES[..1]].concat()),
        (false, 0, 3, (6, 4))
    );
    assert_eq!(summary(&[[0, 1, 2], [0, 0, 1]]), (false, 3, 0, (0, 0)));
    assert_eq!(summary(&[[0; 3], [1, 1, 2]]), (false, 0, 0, (0, 0)));
}

#[test]
fn degenerate_triangles_are_told_exactly_from_tiny_and_thin_ones() {
    let zero = DVec3::ZERO;
    let x = DVec3::X;
    let y = DVec3::Y;
    let step = DVec3::new(1.0, 3.0, -1.0);
    let mesh = soup(&[
        [zero, x * 2.0, y],
        [x, y, x],
        [zero, x * 1e-200, y * 1e-200],
        [zero, step, step * 5.0],
        [zero, x, x * 0.5 + y * 1e-20],
    ]);
    let found = facts(&mesh);
    let degenerate =
        json!([{"triangle": 1, "kind": "repeated_vertex"}, {"triangle": 3, "kind": "collinear"}]);
    assert_eq!(found["degenerate"], degenerate);
    assert_eq!(found["slivers"], 1);
    assert_eq!(found["area"], 1.0);
    assert_eq!(found["sizes"]["median"], 5e-21);
    assert_eq!(
        found["bounds"],
        json!({"min": [0.0, 0.0, -5.0], "max": [5.0, 15.0, 0.0]})
    );
    let text = Inspection::of(&mesh).to_string();
    assert!(
        text.contains("1 with a repeated vertex: triangle 1\n"),
        "{text}"
    );
    assert!(text.contains("1 collinear: triangle 3"), "{text}");
    assert_eq!(facts(&soup(&[[x; 3]]))["sizes"], Value::Null);
}

#[test]
fn a_degenerate_triangle_opens_and_crowds_no_edge_but_may_stitch_one() {
    let [a, b, c] = FACES[0];
    let middle = TETRAHEDRON[a as usize].midpoint(TETRAHEDRON[b as usize]);
    let positions = [TETRAHEDRON.as_slice(), &[middle]].concat();
    let summary = |parts: &[&[[u32; 3]]]| {
        let found = Topology::of(&positions, &parts.concat());
        (found.closed, found.open.len(), found.non_manifold_edges)
    };
    let (repeated, collinear) = ([a, a, b], [a, b, 4]);
    assert_eq!(summary(&[&FACES, &[repeated, collinear]]), (true, 0, 0));
    assert_eq!(
        summary(&[&FACES[1..], &[repeated, collinear]]),
        (false, 3, 0)
    );
    let halves = [[a, 4, c], [4, b, c]];
    assert_eq!(summary(&[&FACES[1..], &halves]), (false, 3, 0));
    assert_eq!(summary(&[&FACES[1..], &halves, &[collinear]]), (true, 0, 0));
}
