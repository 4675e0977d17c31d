//! Scenes that have spheres and nothing else.

use glam::DVec3;

use super::source::Generator;
use super::{Design, Placement, Scene};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::MAX_SPHERES;
use crate::base::random::{Purpose, Random};
use crate::geometry::shapes::{Ball, Primitive, Sphere};

/// Its size counts spheres, each of which takes about the memory of a triangle and two vertices.
pub const GENERATOR: Generator = Generator {
    count: |count| count,
    vertices: |spheres| 2 * spheres,
    generate,
};

/// Each stays within its own cell of a grid in [−1, 1]³, and the radii span a decade.
fn generate(count: u64) -> Design {
    let across = (1..)
        .find(|across: &u64| across.pow(3) >= count)
        .unwrap_or(1);
    let half_cell = 1.0 / across as f64;
    Design::of_spheres((0..count).map(|index| {
        let mut random = Random::new(Purpose::Scene, 16, index);
        let place = index * across.pow(3) / count;
        let cell = DVec3::from(
            [1, across, across * across].map(|stride| (place / stride % across) as f64),
        );
        let radius = 0.9 * half_cell * random.decades(-1.0, 0.0);
        (
            (2.0 * cell + 1.0) * half_cell - 1.0 + random.in_cube() * (0.95 * half_cell - radius),
            radius,
        )
    }))
}

impl Design {
    pub fn of_spheres(balls: impl Iterator<Item = Ball>) -> Self {
        let sphere = |((centre, radius), material)| {
            Primitive::Sphere(Sphere {
                centre,
                radius,
                material,
                is_ground: false,
            })
        };
        let mut design = Self::default();
        design.analytic = balls.zip((1..6).cycle()).map(sphere).collect();
        design
    }
}

impl Scene {
    /// Spheres, each as x, y, z and its radius. Every number must be finite, and no radius negative.
    pub fn from_spheres(spheres: &[[f32; 4]]) -> Result<Self> {
        let is_sound =
            |sphere: &[f32; 4]| sphere.iter().all(|value| value.is_finite()) && sphere[3] >= 0.0;
        if let Some(number) = spheres.iter().position(|sphere| !is_sound(sphere)) {
            return Err(invalid!(
                "sphere {number} is not finite, or has a negative radius"
            ));
        }
        check_sphere_count(spheres.len() as u64)?;
        let balls = spheres.iter().map(|sphere| sphere.map(f64::from));
        Design::of_spheres(balls.map(|[x, y, z, radius]| (DVec3::new(x, y, z), radius)))
            .place(Placement::AS_IS)
    }

    /// Each sphere as x, y, z and its radius. They are the first primitives, so each one's place is its number.
    pub fn spheres(&self) -> impl Iterator<Item = [f32; 4]> + '_ {
        let spheres = self.analytic.iter().map_while(Primitive::as_sphere);
        spheres.map(|sphere| sphere.centre.extend(sphere.radius).as_vec4().into())
    }

    pub(crate) fn sphere_count(&self) -> u32 {
        self.analytic
            .partition_point(|shape| shape.as_sphere().is_some()) as u32
    }

    pub(crate) fn has_only_spheres(&self) -> bool {
        self.sphere_count() == self.primitive_count()
    }
}

pub fn check_sphere_count(count: u64) -> Result<()> {
    match count {
        1..=MAX_SPHERES => Ok(()),
        _ => Err(invalid!(
            "a scene has 1 to {MAX_SPHERES} spheres, not {count}"
        )),
    }
}
