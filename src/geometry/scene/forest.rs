//! A few closed meshes that are placed many times: turned, mirrored, stretched and scaled.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};

use super::Design;
use super::source::Generator;
use crate::base::random::{Purpose, Random};
use crate::geometry::mesh::{Instanced, Mesh};

pub const GENERATOR: Generator = Generator {
    count: |asked| instances(asked) * faces_of_mesh(asked),
    vertices: |triangles| triangles,
    generate,
};

const RINGS: usize = 4;

/// For each mesh. Pictures show the ground in grey, the firs in green and the rest in yellow and red.
const MATERIALS: [u32; 4] = [0, 2, 3, 1];

/// A solid of revolution about the y axis.
struct Lathe {
    /// The radius and the height of each ring, from the bottom up.
    rings: [[f64; 2]; RINGS],
    /// The heights at which it is closed.
    poles: [f64; 2],
    /// Each is modelled in its own unit, as meshes from different sources are.
    unit: f64,
    /// How far it stands from its own origin along x, before that unit.
    aside: f64,
}

/// The ground, a fir, a broad tree and a rock.
const MESHES: [Lathe; 4] = [
    Lathe {
        rings: [[1.2, -0.15], [1.5, -0.06], [1.45, 0.0], [0.7, 0.01]],
        poles: [-0.2, 0.02],
        unit: 1.0,
        aside: 0.0,
    },
    Lathe {
        rings: [[0.07, 0.0], [0.05, 0.22], [0.33, 0.18], [0.13, 0.6]],
        poles: [-0.05, 1.0],
        unit: 100.0,
        aside: 0.0,
    },
    Lathe {
        rings: [[0.08, 0.0], [0.05, 0.35], [0.35, 0.45], [0.3, 0.75]],
        poles: [-0.05, 0.9],
        unit: 1.0,
        aside: 0.0,
    },
    Lathe {
        rings: [[0.2, -0.05], [0.3, 0.05], [0.26, 0.17], [0.14, 0.26]],
        poles: [-0.1, 0.28],
        unit: 0.01,
        aside: 8.0,
    },
];

/// The meshes and their instances both grow with the square root of the triangles. It is a power of
/// two, so that asking for the number that was made gives the same scene.
fn faces_of_mesh(asked: u64) -> u64 {
    (1 << (asked.max(1).ilog2() / 2)).max(32)
}

fn instances(asked: u64) -> u64 {
    (asked / faces_of_mesh(asked)).max(1)
}

impl Lathe {
    /// The vertices: the rings in turn, and then the poles. It leans, so that its mirror image differs.
    fn positions(&self, sides: u32) -> impl Iterator<Item = DVec3> {
        let on_ring = move |[radius, height]: [f64; 2]| {
            (0..sides).map(move |side| {
                let (sine, cosine) =
                    libm::sincos(TAU * f64::from(side) / f64::from(sides) + height);
                DVec3::new(radius * sine, height, radius * cosine)
            })
        };
        let poles = self.poles.map(|height| DVec3::Y * height);
        let upright = self.rings.into_iter().flat_map(on_ring).chain(poles);
        upright.map(|at| (at + DVec3::X * (self.aside + 0.1 * at.y * at.y)) * self.unit)
    }
}

/// The faces of a mesh whose vertices begin at `first`, facing outward.
fn faces(sides: u32, first: u32) -> impl Iterator<Item = [u32; 3]> {
    let rings = RINGS as u32;
    (0..sides).flat_map(move |side| {
        let [left, right] =
            [side, (side + 1) % sides].map(|side| move |ring: u32| first + ring * sides + side);
        let bottom = first + rings * sides;
        let caps = [
            [bottom, right(0), left(0)],
            [bottom + 1, left(rings - 1), right(rings - 1)],
        ];
        let band = move |ring| {
            [
                [left(ring), right(ring), right(ring + 1)],
                [left(ring), right(ring + 1), left(ring + 1)],
            ]
        };
        (0..rings - 1).flat_map(band).chain(caps)
    })
}

fn turn_about_y(angle: f64) -> DMat3 {
    let (sine, cosine) = libm::sincos(angle);
    DMat3::from_cols_array(&[cosine, 0.0, -sine, 0.0, 1.0, 0.0, sine, 0.0, cosine])
}

/// The mesh and the transform of one of so many instances. The first is the ground.
fn placing(number: u64, instances: u64) -> (usize, DAffine3) {
    let mut random = Random::new(Purpose::Scene, 4, number);
    let turn = turn_about_y(random.between(0.0, TAU));
    if number == 0 {
        return (0, DAffine3::from_mat3(turn));
    }
    let mesh = 1 + (number % 3) as usize;
    // Most are large enough to see, and the smallest are a hundredth of that.
    let largest = (4.0 / (instances as f64).sqrt()).min(0.8);
    let size = largest * libm::pow(100.0, -random.unit().powi(3));
    let mirror = DVec3::ONE.with_x(if number.is_multiple_of(2) { -1.0 } else { 1.0 });
    let [own_stretch, stretch] =
        [0; 2].map(|_| DVec3::from([0; 3].map(|_| random.decades(-0.15, 0.15))));
    // A stretch after the turn shears the mesh, and the tilt leaves no zero in the matrix.
    let tilt = DMat3::from_cols(random.in_cube(), random.in_cube(), random.in_cube()) * 0.08;
    let matrix = (DMat3::from_diagonal(stretch) + tilt)
        * turn
        * DMat3::from_diagonal(own_stretch * mirror * size);
    let place = random.across(DVec3::Y) * random.unit().sqrt() + DVec3::Y * 0.02;
    let Lathe { unit, aside, .. } = MESHES[mesh];
    let translation = place - matrix * DVec3::X * aside;
    (
        mesh,
        DAffine3::from_mat3_translation(matrix / unit, translation),
    )
}

fn generate(asked: u64) -> Design {
    let per_mesh = faces_of_mesh(asked) as u32;
    let sides = per_mesh / (2 * RINGS as u32);
    let mut positions = Vec::new();
    let mut all_faces = Vec::new();
    for lathe in &MESHES {
        all_faces.extend(faces(sides, positions.len() as u32));
        positions.extend(lathe.positions(sides).map(|at| at.as_vec3()));
    }
    let mut materials = Vec::new();
    let mut placings = Vec::new();
    for number in 0..instances(asked) {
        let (mesh, transform) = placing(number, instances(asked));
        let first = mesh as u32 * per_mesh;
        placings.push((first..first + per_mesh, transform));
        materials.extend(std::iter::repeat_n(MATERIALS[mesh], per_mesh as usize));
    }
    let mesh = Mesh::from(Instanced {
        positions: Arc::new(positions),
        faces: Arc::new(all_faces),
        placings,
    });
    Mesh { materials, ..mesh }.into()
}
