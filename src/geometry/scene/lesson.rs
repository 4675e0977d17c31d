//! The course's scene: three spheres, a floor, one large triangle and a smooth-shaded mesh.

use glam::{DVec3, Vec3};

use super::source::Generator;
use super::{Design, icosphere};
use crate::geometry::shapes::{Plane, Primitive, Sphere};

pub const GENERATOR: Generator = Generator {
    count: |asked| (icosphere::GENERATOR.count)(asked) + 1,
    vertices: |triangles| triangles / 2,
    generate,
};

/// The same on a huge sphere, which is how a first ray tracer often makes its floor.
pub const ON_SPHERE: Generator = Generator {
    generate: on_sphere,
    ..GENERATOR
};

const GROUND_RADIUS: f64 = 1000.0;

fn on_sphere(triangles: u64) -> Design {
    let mut design = generate(triangles);
    design.analytic.pop();
    design.analytic.push(Primitive::Sphere(Sphere {
        centre: DVec3::NEG_Y * GROUND_RADIUS,
        radius: GROUND_RADIUS,
        material: 0,
        is_ground: true,
    }));
    design
}

fn generate(triangles: u64) -> Design {
    let mut mesh = icosphere::mesh(triangles);
    for position in &mut mesh.positions {
        *position = *position * 0.5 + DVec3::new(0.9, 0.5, 0.25);
    }
    mesh.materials = vec![4; mesh.triangles.len()];

    // The large triangle comes first, so that it is triangle 0 at any size.
    let first = mesh.positions.len() as u32;
    mesh.positions
        .extend([[-1.25, 0.1, -0.7], [0.75, 0.1, -1.0], [-0.25, 1.7, -0.9]].map(DVec3::from));
    mesh.normals.extend([Vec3::ZERO; 3]);
    mesh.triangles.insert(0, [first, first + 1, first + 2]);
    mesh.materials.insert(0, 5);

    let mut design = Design::from(mesh);
    design.analytic = [
        (-1.0, 0.5, 0.375, 1),
        (-0.125, 0.875, 0.25, 2),
        (0.5, 1.125, 0.125, 3),
    ]
    .map(|(x, z, radius, material)| {
        Primitive::Sphere(Sphere {
            centre: DVec3::new(x, radius, z),
            radius,
            material,
            is_ground: false,
        })
    })
    .into();
    design.analytic.push(Primitive::Plane(Plane {
        point: Vec3::ZERO,
        normal: Vec3::Y,
        material: 0,
    }));
    design
}
