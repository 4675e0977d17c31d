//! Scenes in f64, and the one step that scales, moves and rounds them.

use std::sync::{Arc, OnceLock};

use glam::DVec3;
use rayon::prelude::*;

use super::{Indoors, InstancedMeshes, Scene, Triangle, balls};
use crate::base::exact::has_no_area;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;
use crate::geometry::ray::WideRay;
use crate::geometry::shapes::Primitive;

/// Where a design is put: scaled about the origin, then moved along each axis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub scale: f64,
    pub offset: f64,
}

impl Placement {
    pub const AS_IS: Self = Self {
        scale: 1.0,
        offset: 0.0,
    };

    pub fn apply(self, point: DVec3) -> DVec3 {
        // Adding zero would turn −0 into +0, and a saved scene must replay bit for bit.
        if self.offset == 0.0 {
            point * self.scale
        } else {
            point * self.scale + self.offset
        }
    }

    /// A file's ray, moved with its scene, and with its direction `length` times as long.
    pub fn apply_to_ray(self, ray: &WideRay, length: f64) -> WideRay {
        let largest = f64::from(f32::MAX);
        let scaled = |end: f64| match end.abs() >= largest {
            true => end,
            false => (end * self.scale).clamp(-largest, largest),
        };
        WideRay {
            origin: self.apply(ray.origin),
            direction: ray.direction * length,
            t_min: scaled(ray.t_min),
            t_max: scaled(ray.t_max),
        }
    }
}

/// A scene before placement.
#[derive(Debug, Default)]
pub struct Design {
    pub mesh: Mesh,
    /// The spheres, and then the planes.
    pub analytic: Vec<Primitive>,
    pub indoors: Option<Indoors>,
    /// Which triangles have no area, decided once for all placements.
    flat: OnceLock<Vec<bool>>,
}

impl From<Mesh> for Design {
    fn from(mesh: Mesh) -> Self {
        Self {
            mesh,
            ..Self::default()
        }
    }
}

impl Design {
    /// Triangles that share no vertices.
    pub fn loose(count: u64, triangle: impl Fn(u64) -> [DVec3; 3] + Sync + Send) -> Self {
        let corners: Vec<_> = (0..count as usize)
            .into_par_iter()
            .map(|index| triangle(index as u64))
            .collect();
        let triangles = (0..count as u32)
            .map(|n| [3 * n, 3 * n + 1, 3 * n + 2])
            .collect();
        Mesh {
            positions: corners.into_flattened(),
            triangles,
            ..Mesh::default()
        }
        .into()
    }

    /// Whether each triangle is degenerate as designed.
    pub fn flat(&self) -> &[bool] {
        self.flat.get_or_init(|| {
            let triangles = (0..self.mesh.triangles.len()).into_par_iter();
            triangles
                .map(|triangle| has_no_area(self.mesh.corners(triangle)))
                .collect()
        })
    }

    /// Its triangles, or its spheres if it has only those.
    pub fn size(&self) -> u64 {
        match self.mesh.triangles.len() {
            0 => self.analytic.len() as u64,
            triangles => triangles as u64,
        }
    }

    pub fn degenerate(&self) -> u64 {
        self.flat().iter().filter(|&&flat| flat).count() as u64
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        balls(&self.analytic).fold(self.mesh.bounds(), |[low, high], (centre, radius)| {
            [low.min(centre - radius), high.max(centre + radius)]
        })
    }

    pub fn place(&self, placement: Placement) -> Result<Scene> {
        let bounds = self.bounds().map(|corner| placement.apply(corner));
        let round = |point: DVec3| placement.apply(point).as_vec3();
        let analytic = self
            .analytic
            .iter()
            .map(|shape| shape.analytic()?.placed(placement));
        let fits = bounds.iter().all(|corner| corner.as_vec3().is_finite());
        let (Some(analytic), true) = (analytic.collect(), fits) else {
            return Err(Error::Unsupported(format!(
                "at scale {:e} and offset {:e} the scene reaches beyond the largest f32, 3.4e38",
                placement.scale, placement.offset
            )));
        };
        let material = |triangle| self.mesh.materials.get(triangle).copied().unwrap_or(0);
        let triangles = self.mesh.triangles.iter().enumerate();
        let instanced = self.mesh.instanced.as_ref();
        let mut scene = Scene {
            analytic: Arc::new(analytic),
            positions: Arc::new(self.mesh.positions.par_iter().map(|&p| round(p)).collect()),
            unrounded: None,
            mirrored: Arc::new(self.mesh.mirrored.clone()),
            instanced: instanced.map(|design| InstancedMeshes::placed(design, placement)),
            normals: Arc::new(self.mesh.normals.clone()),
            triangles: Arc::new(Vec::from_iter(triangles.map(|(n, &indices)| Triangle {
                indices,
                material: material(n),
            }))),
            bounds,
            indoors: self.indoors.map(|indoors| Indoors {
                eye: placement.apply(indoors.eye),
                look_at: placement.apply(indoors.look_at),
                lamp: placement.apply(indoors.lamp),
            }),
            degenerate: self.degenerate(),
            collapsed: 0,
            notes: self.mesh.notes.clone(),
        };
        let collapsed = |&(n, &flat): &(usize, &bool)| !flat && has_no_area(scene.wide_corners(n));
        scene.collapsed = self.flat().par_iter().enumerate().filter(collapsed).count() as u64;
        Ok(scene)
    }
}
