//! Geometry as tracers and the truth receive it: rounded to f32 once.

mod boxes;
mod design;
mod forest;
mod icosphere;
mod instances;
mod lesson;
mod loose;
mod room;
mod source;
pub mod spheres;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

pub use design::{Design, Placement};
pub use instances::{Instance, InstancedMeshes};
pub use source::{HELD_MESH, HELD_SPHERES, SceneKind, SceneSource, is_sphere_file};

use super::mesh::Mesh;
use super::ray::Hit;
use super::shapes::{Ball, Primitive};
use super::topology::Topology;
use crate::base::Result;
use crate::base::error::invalid;

/// Three vertex indices and a material index, as the shader reads them.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct Triangle {
    pub indices: [u32; 3],
    pub material: u32,
}

/// How a closed scene is seen and lit from within.
#[derive(Debug, Clone, Copy)]
pub struct Indoors {
    pub eye: DVec3,
    pub look_at: DVec3,
    pub lamp: DVec3,
}

/// The f32 geometry that is traced. Cloning shares it.
///
/// Primitives are numbered from 0: spheres, then planes, then triangles. Only the scenes `lesson`
/// and `ground` mix them.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The spheres, and then the planes.
    pub(crate) analytic: Arc<Vec<Primitive>>,
    pub(crate) positions: Arc<Vec<Vec3>>,
    /// The positions before rounding, where answers are judged against those instead.
    pub(crate) unrounded: Option<Arc<Vec<DVec3>>>,
    /// One for each position, or none at all.
    pub(crate) normals: Arc<Vec<Vec3>>,
    pub(crate) triangles: Arc<Vec<Triangle>>,
    /// As [`Mesh::mirrored`].
    pub(crate) mirrored: Arc<Vec<bool>>,
    /// The instances that make the triangles, if it has any.
    pub(crate) instanced: Option<InstancedMeshes>,
    /// The box around triangles and spheres before rounding.
    pub(crate) bounds: [DVec3; 2],
    pub(crate) indoors: Option<Indoors>,
    /// Triangles that had no area before rounding.
    pub(crate) degenerate: u64,
    /// Triangles that rounding flattened.
    pub(crate) collapsed: u64,
    pub(crate) notes: Vec<String>,
}

impl Scene {
    /// Indexed triangles. Every index must be in range and every coordinate finite.
    pub fn from_triangles(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        check_triangles(positions, triangles)?;
        let positions = positions
            .iter()
            .map(|&p| Vec3::from(p).as_dvec3())
            .collect();
        Design::from(Mesh {
            positions,
            triangles: triangles.to_vec(),
            ..Mesh::default()
        })
        .place(Placement::AS_IS)
    }

    /// Triangles that share no vertices.
    pub(crate) fn of_corners(triangles: impl Iterator<Item = [Vec3; 3]>) -> Result<Self> {
        let triangles = Vec::from_iter(triangles.map(widen));
        Design::loose(triangles.len() as u64, |index| triangles[index as usize])
            .place(Placement::AS_IS)
    }

    /// What was ignored in its file, such as an extension of glTF.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Spheres, planes and triangles together.
    pub fn primitive_count(&self) -> u32 {
        self.first_triangle() + self.triangles.len() as u32
    }

    /// Each triangle's primitive number and vertices, degenerate ones included.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = (u32, [[f32; 3]; 3])> + '_ {
        (0..self.triangles.len()).map(|index| {
            (
                self.first_triangle() + index as u32,
                self.corners(index).map(Into::into),
            )
        })
    }

    /// Each triangle's three places in `positions`.
    pub(crate) fn indices(&self) -> Vec<[u32; 3]> {
        Vec::from_iter(self.triangles.iter().map(|triangle| triangle.indices))
    }

    /// How the triangles join up after rounding.
    pub(crate) fn topology(&self) -> Topology {
        let positions = Vec::from_iter(self.positions.iter().map(|point| point.as_dvec3()));
        Topology::of(&positions, &self.indices())
    }

    /// The primitive number of triangle 0.
    pub(crate) fn first_triangle(&self) -> u32 {
        self.analytic.len() as u32
    }

    #[inline(always)]
    pub(crate) fn corners(&self, triangle: usize) -> [Vec3; 3] {
        corners_of(&self.positions, self.triangles[triangle])
    }

    #[inline(always)]
    pub(crate) fn wide_corners(&self, triangle: usize) -> [DVec3; 3] {
        let Some(positions) = &self.unrounded else {
            return widen(self.corners(triangle));
        };
        corners_of(positions, self.triangles[triangle])
    }

    /// A primitive as it is judged.
    #[inline(always)]
    pub(crate) fn primitive(&self, number: u32) -> Primitive {
        match self.wide_triangle(number) {
            Some(corners) => Primitive::Triangle(corners),
            None => self.analytic[number as usize],
        }
    }

    /// The corners of a primitive as it is traced, if it is a triangle.
    #[inline]
    pub(crate) fn triangle(&self, primitive: u32) -> Option<[Vec3; 3]> {
        Some(self.corners(primitive.checked_sub(self.first_triangle())? as usize))
    }

    /// The same as it is judged.
    #[inline(always)]
    pub(crate) fn wide_triangle(&self, primitive: u32) -> Option<[DVec3; 3]> {
        Some(self.wide_corners(primitive.checked_sub(self.first_triangle())? as usize))
    }

    /// Refuses a primitive number that it does not have.
    pub(crate) fn check_primitive(&self, primitive: u32) -> Result<()> {
        match self.primitive_count() {
            count if primitive < count => Ok(()),
            count => Err(invalid!(
                "there is no primitive {primitive}: the {count} are numbered from 0"
            )),
        }
    }

    /// Whether a primitive has its B and C the other way round than its file.
    pub(crate) fn is_mirrored(&self, primitive: u32) -> bool {
        self.mirrored.get(primitive as usize) == Some(&true)
    }

    /// Turns weights in the order of the scene's file into ours, or ours into those.
    pub(crate) fn reorder_weights(&self, hit: Hit) -> Hit {
        match self.is_mirrored(hit.primitive) {
            true => hit.with_weights_swapped(),
            false => hit,
        }
    }

    /// Each triangle's corners with a radius of zero, and each sphere but the ground.
    pub(crate) fn extremes(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let corners = (0..self.triangles.len()).flat_map(|triangle| self.wide_corners(triangle));
        corners
            .map(|corner| (corner, 0.0))
            .chain(balls(&self.analytic))
    }

    /// The centre and radius of the sphere around the bounding box.
    pub(crate) fn bounding_sphere(&self) -> (DVec3, f64) {
        sphere_around(self.bounds)
    }
}

fn check_triangles(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<()> {
    let strays = |indices: &[u32; 3]| indices.iter().any(|&i| i as usize >= positions.len());
    if let Some(number) = triangles.iter().position(strays) {
        return Err(invalid!(
            "triangle {number} has the indices {:?}, but there are {} vertices",
            triangles[number],
            positions.len()
        ));
    }
    if let Some(number) = positions.iter().position(|&p| !Vec3::from(p).is_finite()) {
        return Err(invalid!("vertex {number} is not finite"));
    }
    if triangles.is_empty() {
        return Err(invalid!("a scene needs at least one triangle"));
    }
    Ok(())
}

/// It avoids `array::map`, which the compiler leaves as a call in the hottest loops.
#[inline(always)]
fn corners_of<T: Copy>(positions: &[T], triangle: Triangle) -> [T; 3] {
    let [a, b, c] = triangle.indices;
    [
        positions[a as usize],
        positions[b as usize],
        positions[c as usize],
    ]
}

#[inline(always)]
pub fn widen([a, b, c]: [Vec3; 3]) -> [DVec3; 3] {
    [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]
}

/// A box that is a single point gets a radius all the same, so that rays have a direction.
fn sphere_around([low, high]: [DVec3; 2]) -> (DVec3, f64) {
    let radius = (high - low).length() / 2.0;
    ((low + high) / 2.0, if radius > 0.0 { radius } else { 1.0 })
}

fn balls(analytic: &[Primitive]) -> impl Iterator<Item = Ball> {
    analytic
        .iter()
        .filter_map(|shape| shape.analytic()?.bounds())
}

#[cfg(test)]
pub mod tests;
