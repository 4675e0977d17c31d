//! One glTF primitive that is made of triangles.

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, Asset};
use super::pose::Pose;
use crate::base::Result;
use crate::base::error::invalid;
use crate::input::mesh::builder::{Builder, vertex_index};

pub struct Surface<'a> {
    pub number: usize,
    mode: Mode,
    positions: Accessor<'a, 3>,
    normals: Option<Accessor<'a, 3>>,
    indices: Option<Accessor<'a, 1>>,
    material: u32,
}

impl<'a> Surface<'a> {
    pub fn open(asset: &'a Asset, primitive: &Primitive, number: usize) -> Result<Option<Self>> {
        let mode = match primitive.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => return Ok(None),
            _ => return Err(invalid!("its mode is unknown")),
        };
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let Some(positions) = asset.accessor(attribute(Semantic::Positions), None)? else {
            return Ok(None);
        };
        let surface = Self {
            number,
            mode,
            normals: asset.accessor(attribute(Semantic::Normals), Some(positions.count))?,
            indices: asset.accessor(primitive.indices, None)?,
            positions,
            material: primitive.material.map_or(0, |index| index.value() as u32),
        };
        let corners = surface.corners();
        if mode == Mode::Triangles && !corners.is_multiple_of(3) {
            return Err(invalid!("{corners} corners do not make whole triangles"));
        }
        Ok((surface.triangles() > 0).then_some(surface))
    }

    pub fn vertices(&self) -> usize {
        self.positions.count
    }

    /// How many vertices one placing of it adds. Primitives may share one large list of them, and
    /// copying that for each would be quadratic.
    pub fn placed_vertices(&self) -> usize {
        self.corners().min(self.positions.count)
    }

    fn corners(&self) -> usize {
        self.indices
            .as_ref()
            .map_or(self.positions.count, |indices| indices.count)
    }

    pub fn triangles(&self) -> usize {
        match self.mode {
            Mode::Triangles => self.corners() / 3,
            _ => self.corners().saturating_sub(2),
        }
    }

    fn vertex_at(&self, corner: usize) -> Result<usize> {
        let Some(indices) = &self.indices else {
            return Ok(corner);
        };
        let [index] = indices.get(corner);
        Ok(vertex_index(index, self.positions.count)? as usize)
    }

    pub fn add_to(&self, builder: &mut Builder, node: DAffine3, pose: &Pose) -> Result<()> {
        let of_first_corner = pose.skinning(self.vertex_at(0)?)?.unwrap_or(node);
        let mirrored = of_first_corner.matrix3.determinant() < 0.0;
        let for_normals = |transform: DAffine3| transform.matrix3.inverse().transpose();
        let node_for_normals = for_normals(node);
        let first = builder.mesh.positions.len();

        let by_corner = self.corners() < self.positions.count;
        for slot in 0..self.placed_vertices() {
            let vertex = match by_corner {
                true => self.vertex_at(slot)?,
                false => slot,
            };
            let skinning = pose.skinning(vertex)?;
            let position = pose.position(vertex, self.positions.get(vertex).into());
            let position = skinning.unwrap_or(node).transform_point3(position);
            let normal = self.normals.as_ref().map_or(Vec3::ZERO, |normals| {
                let normal = pose.normal(vertex, DVec3::from_array(normals.get(vertex)));
                let normal = skinning.map_or(node_for_normals, for_normals) * normal;
                normal.normalize_or_zero().as_vec3()
            });
            builder
                .vertex(position, normal)
                .map_err(|cause| invalid!("vertex {vertex}: {cause}"))?;
        }

        let index = |corner: usize| match by_corner {
            true => Ok((first + corner) as u32),
            false => self.vertex_at(corner).map(|vertex| (first + vertex) as u32),
        };
        if mirrored {
            let before = builder.mesh.triangles.len();
            let marks = &mut builder.mesh.mirrored;
            marks.resize(before, false);
            marks.resize(before + self.triangles(), true);
        }
        for at in 0..self.triangles() {
            let [a, b, c] = match self.mode {
                Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
                Mode::TriangleFan => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            // Mirroring turns the winding round, and the front must stay the front.
            let [b, c] = if mirrored { [c, b] } else { [b, c] };
            builder.face(&[index(a)?, index(b)?, index(c)?], self.material)?;
        }
        Ok(())
    }
}
