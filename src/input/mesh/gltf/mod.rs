//! glTF 2.0 and GLB: the triangles of the default scene, placed by their nodes.

mod accessor;
mod document;
mod nodes;

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3, Vec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use self::accessor::{Accessor, Asset};
use self::document::Document;
use super::Mesh;
use super::builder::{Builder, check_triangle_count};
use crate::input::text::Parsed;

pub fn buffer_files(path: &Path) -> Parsed<Vec<PathBuf>> {
    let file = std::fs::read(path).map_err(|cause| cause.to_string())?;
    Document::parse(&file)?.0.buffer_files(path)
}

pub fn read(path: &Path) -> Parsed<Mesh> {
    let file = std::fs::read(path).map_err(|cause| cause.to_string())?;
    let (document, chunk) = Document::parse(&file)?;
    let asset = Asset {
        buffers: document.read_buffers(path, chunk)?,
        document,
    };
    let placements = nodes::placements(&asset)?;
    let meshes = &asset.document.meshes;

    // A small file can hold many instances, so they are counted before any is made.
    let mut opened: Vec<Option<(Vec<Surface>, u64)>> = meshes.iter().map(|_| None).collect();
    let mut total = 0_u64;
    for placement in &placements {
        let (_, triangles) = match &mut opened[placement.mesh] {
            Some(known) => known,
            empty => empty.insert(open_mesh(&asset, placement.mesh)?),
        };
        total = total.saturating_add(triangles.saturating_mul(placement.copies as u64));
    }
    check_triangle_count(total)?;

    let mut builder = Builder::default();
    for placement in &placements {
        let Some((surfaces, 1..)) = &opened[placement.mesh] else {
            continue;
        };
        for transform in (0..placement.copies).map(|copy| placement.transform(copy)) {
            for surface in surfaces {
                let added = surface.add_to(&mut builder, transform);
                added.map_err(|cause| blame(placement.mesh, surface.number, &cause))?;
            }
        }
    }
    let primitives = || meshes.iter().flat_map(|mesh| &mesh.primitives);
    let with_mode = |modes: &[Mode]| {
        primitives()
            .filter(|part| modes.iter().any(|&mode| part.mode == Valid(mode)))
            .count() as u64
    };
    builder.finish(&[
        (with_mode(&[Mode::Points]), "sets of points"),
        (
            with_mode(&[Mode::Lines, Mode::LineLoop, Mode::LineStrip]),
            "sets of lines",
        ),
        (
            opened.iter().filter(|mesh| mesh.is_none()).count() as u64,
            "meshes outside the scene",
        ),
        (asset.document.nodes.len() as u64, "nodes"),
    ])
}

fn blame(mesh: usize, primitive: usize, cause: &str) -> String {
    format!("mesh {mesh}, primitive {primitive}: {cause}")
}

/// The primitives of a mesh that have triangles, and how many they have in all.
fn open_mesh<'a>(asset: &'a Asset, mesh: usize) -> Parsed<(Vec<Surface<'a>>, u64)> {
    let mut surfaces = Vec::new();
    for (number, primitive) in asset.document.meshes[mesh].primitives.iter().enumerate() {
        let surface = Surface::open(asset, primitive, number);
        surfaces.extend(surface.map_err(|cause| blame(mesh, number, &cause))?);
    }
    let triangles = surfaces
        .iter()
        .map(|surface| surface.triangles() as u64)
        .sum();
    Ok((surfaces, triangles))
}

/// A primitive made of triangles.
struct Surface<'a> {
    number: usize,
    mode: Mode,
    positions: Accessor<'a, 3>,
    normals: Option<Accessor<'a, 3>>,
    indices: Option<Accessor<'a, 1>>,
    material: u32,
}

impl<'a> Surface<'a> {
    fn open(asset: &'a Asset, primitive: &Primitive, number: usize) -> Parsed<Option<Self>> {
        let mode = match primitive.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => return Ok(None),
            _ => return Err("its mode is unknown".into()),
        };
        let attribute = |semantic| {
            let index = primitive.attributes.get(&Valid(semantic));
            index.map(|index| asset.accessor(index.value())).transpose()
        };
        let Some(positions) = attribute(Semantic::Positions)? else {
            return Ok(None);
        };
        let normals = attribute(Semantic::Normals)?;
        if normals
            .as_ref()
            .is_some_and(|normals| normals.count != positions.count)
        {
            return Err("its positions and normals differ in number".into());
        }
        let indices = primitive
            .indices
            .map(|index| asset.accessor(index.value()))
            .transpose()?;
        let material = primitive.material.map_or(0, |index| index.value() as u32);
        let surface = Self {
            number,
            mode,
            positions,
            normals,
            indices,
            material,
        };
        if mode == Mode::Triangles && !surface.corners().is_multiple_of(3) {
            return Err(format!(
                "{} corners do not make whole triangles",
                surface.corners()
            ));
        }
        Ok((surface.triangles() > 0).then_some(surface))
    }

    fn corners(&self) -> usize {
        self.indices
            .as_ref()
            .map_or(self.positions.count, |indices| indices.count)
    }

    fn triangles(&self) -> usize {
        match self.mode {
            Mode::Triangles => self.corners() / 3,
            _ => self.corners().saturating_sub(2),
        }
    }

    fn vertex_at(&self, corner: usize) -> Parsed<usize> {
        let Some(indices) = &self.indices else {
            return Ok(corner);
        };
        let [index] = indices.get(corner);
        let count = self.positions.count;
        match index as usize {
            vertex if vertex as f64 == index && vertex < count => Ok(vertex),
            _ => Err(format!(
                "vertex {index} is out of range: there are {count}, from 0"
            )),
        }
    }

    fn add_to(&self, builder: &mut Builder, transform: DAffine3) -> Parsed<()> {
        let mirrored = transform.matrix3.determinant() < 0.0;
        let normal_transform = transform.matrix3.inverse().transpose();
        let first = builder.mesh.positions.len();

        // Primitives may share one large list of vertices. Copying it for each would be quadratic.
        let by_corner = self.corners() < self.positions.count;
        for slot in 0..self.corners().min(self.positions.count) {
            let vertex = if by_corner {
                self.vertex_at(slot)?
            } else {
                slot
            };
            let position = transform.transform_point3(self.positions.get(vertex).into());
            let normal = self.normals.as_ref().map_or(Vec3::ZERO, |normals| {
                let normal = normal_transform * DVec3::from_array(normals.get(vertex));
                normal.normalize_or_zero().as_vec3()
            });
            builder
                .vertex(position, normal)
                .map_err(|cause| format!("vertex {vertex}: {cause}"))?;
        }

        let index = |corner: usize| -> Parsed<u32> {
            Ok((first
                + if by_corner {
                    corner
                } else {
                    self.vertex_at(corner)?
                }) as u32)
        };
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
