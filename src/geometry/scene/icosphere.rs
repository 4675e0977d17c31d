//! A closed unit sphere: an icosahedron with each face cut into n² triangles.

use std::collections::HashMap;

use glam::{DMat3, DVec3};

use super::Design;
use super::source::Generator;
use crate::geometry::mesh::Mesh;

pub const GENERATOR: Generator = Generator {
    count: |asked| 20 * u64::from(cuts(asked)).pow(2),
    vertices: |triangles| triangles / 2,
    generate: |asked| Design::from(mesh(asked)),
};

fn cuts(triangles: u64) -> u32 {
    ((triangles as f64 / 20.0).sqrt().round() as u32).max(1)
}

/// The icosahedron's vertices, turned so that nothing lines up with an axis and rounds kindly.
fn vertices() -> Vec<DVec3> {
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    let x = DVec3::new(0.81, 0.47, -0.35).normalize();
    let y = x.cross(DVec3::new(0.13, -0.29, 0.95)).normalize();
    let rotation = DMat3::from_cols(x, y, x.cross(y));
    [
        (1.0, golden),
        (-1.0, golden),
        (1.0, -golden),
        (-1.0, -golden),
    ]
    .into_iter()
    .flat_map(|(a, b)| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]])
    .map(|vertex| rotation * DVec3::from(vertex))
    .collect()
}

/// The triples of mutual neighbours, counter-clockwise from outside.
fn faces(vertices: &[DVec3]) -> Vec<[usize; 3]> {
    let adjacent = |a: usize, b: usize| vertices[a].dot(vertices[b]) > 0.0;
    let triples = (0..12).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    triples
        .filter(|&[a, b, c]| adjacent(a, b) && adjacent(b, c) && adjacent(c, a))
        .map(|[a, b, c]| {
            let outward = vertices[a].dot(vertices[b].cross(vertices[c])) > 0.0;
            if outward { [a, b, c] } else { [a, c, b] }
        })
        .collect()
}

pub fn mesh(triangles: u64) -> Mesh {
    let cuts = cuts(triangles);
    let corners = vertices();
    let mut mesh = Mesh::default();
    // Points on a face's border are made once, and known by their weights on the corners.
    let mut border: HashMap<[u32; 12], u32> = HashMap::new();
    for face in faces(&corners) {
        let mut point = |row: u32, column: u32| {
            let mut weights = [0; 12];
            let mut sum = DVec3::ZERO;
            for (corner, weight) in face.into_iter().zip([cuts - row, row - column, column]) {
                weights[corner] = weight;
                sum += corners[corner] * f64::from(weight);
            }
            let next = mesh.positions.len() as u32;
            let on_border = row == cuts || column == 0 || column == row;
            let index = if on_border {
                *border.entry(weights).or_insert(next)
            } else {
                next
            };
            if index == next {
                mesh.positions.push(sum.normalize());
            }
            index
        };
        let mut above = vec![point(0, 0)];
        for row in 1..=cuts {
            let below: Vec<u32> = (0..=row).map(|column| point(row, column)).collect();
            for column in 0..above.len() {
                mesh.triangles
                    .push([above[column], below[column], below[column + 1]]);
                if let Some(&right) = above.get(column + 1) {
                    mesh.triangles
                        .push([above[column], below[column + 1], right]);
                }
            }
            above = below;
        }
    }
    mesh.normals = mesh
        .positions
        .iter()
        .map(|position| position.as_vec3())
        .collect();
    mesh
}
