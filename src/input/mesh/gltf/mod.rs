//! glTF 2.0 and GLB: the triangles of the default scene, placed by their nodes.

mod accessor;
mod document;
mod extensions;
mod instances;
mod meshopt;
mod nodes;
mod pose;
mod surface;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat4};
use gltf::json::mesh::Mode;
use gltf::json::validation::Checked::Valid;
use itertools::Itertools;

use self::accessor::Asset;
use self::document::Document;
use self::instances::{INSTANCE_BYTES, InstanceList};
use self::pose::{Pose, joint_matrices};
use self::surface::Surface;
use super::builder::{Builder, check_size};
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;
use crate::system::memory::{self, scene_bytes};

pub fn buffer_files(path: &Path) -> Result<Vec<PathBuf>> {
    let file = std::fs::read(path).map_err(Error::input)?;
    Document::parse(&file)?.0.buffer_files(path)
}

pub fn read(path: &Path) -> Result<Mesh> {
    let file = std::fs::read(path).map_err(Error::input)?;
    let (document, chunk) = Document::parse(&file)?;
    let notes = extensions::notes_on_unknown(&document, path);
    let buffers = document.read_buffers(path, chunk)?;
    let asset = Asset::new(document, buffers);
    let placements = nodes::placements(&asset)?;
    let meshes = &asset.document.meshes;

    // A small file can hold many instances, so they are counted before any is made.
    let mut opened: Vec<Option<OpenMesh>> = meshes.iter().map(|_| None).collect();
    let [mut triangles, mut vertices, mut instances] = [0_u64; 3];
    for placement in &placements {
        let mesh = match &mut opened[placement.mesh] {
            Some(known) => known,
            empty => empty.insert(open_mesh(&asset, placement.mesh)?),
        };
        let copies = placement.copies() as u64;
        triangles = triangles.saturating_add(mesh.triangles.saturating_mul(copies));
        vertices = vertices.saturating_add(mesh.vertices.saturating_mul(copies));
        instances = instances.saturating_add(copies * mesh.triangles.min(1));
    }
    check_size(triangles, vertices)?;
    memory::check(scene_bytes(triangles, vertices) + instances * INSTANCE_BYTES)?;

    let worlds = nodes::world_transforms(&asset.document);
    let mut skins = HashMap::new();
    let mut builder = Builder::default();
    let mut list = InstanceList::default();
    for placement in &placements {
        let open = opened[placement.mesh].as_ref();
        let Some(mesh) = open.filter(|mesh| mesh.triangles > 0) else {
            continue;
        };
        if let Some(skin) = placement.skin
            && let Entry::Vacant(slot) = skins.entry(skin)
        {
            slot.insert(joint_matrices(&asset, skin, &worlds)?);
        }
        let joints = placement.skin.map(|skin| skins[&skin].as_slice());
        let weights = placement.weights.unwrap_or(&meshes[placement.mesh].weights);
        let build = pose_mesh(&asset, placement.mesh, &mesh.surfaces, weights, joints)?;
        let posed = (
            placement.mesh,
            weights.iter().map(|it| it.to_bits()).collect(),
        );
        for transform in (0..placement.copies()).map(|copy| placement.transform(copy)) {
            build(&mut builder, transform)?;
            // One mesh that stays where it is makes a scene without instances.
            if instances > 1 || (joints.is_none() && transform != DAffine3::IDENTITY) {
                list.add(joints.is_none().then_some(&posed), transform, &build)?;
            }
        }
    }
    let primitives = meshes.iter().flat_map(|mesh| &mesh.primitives);
    let modes = primitives.map(|primitive| primitive.mode).collect_vec();
    let with_mode = |mode| modes.iter().filter(|&&it| it == Valid(mode)).count() as u64;
    let lines = [Mode::Lines, Mode::LineLoop, Mode::LineStrip].map(with_mode);
    let unplaced = opened.iter().filter(|mesh| mesh.is_none()).count();
    let mesh = builder.finish(&[
        (with_mode(Mode::Points), "sets of points"),
        (lines.iter().sum(), "sets of lines"),
        (unplaced as u64, "meshes outside the scene"),
        (asset.document.nodes.len() as u64, "nodes"),
    ])?;
    Ok(Mesh {
        notes,
        instanced: list.finish(),
        ..mesh
    })
}

/// What adds a mesh in this pose to a builder, under any transform.
fn pose_mesh<'a>(
    asset: &'a Asset<'a>,
    mesh: usize,
    surfaces: &'a [Surface<'a>],
    weights: &[f64],
    joints: Option<&'a [DMat4]>,
) -> Result<impl Fn(&mut Builder, DAffine3) -> Result<()> + use<'a>> {
    let pose = |surface: &Surface| {
        let primitive = &asset.document.meshes[mesh].primitives[surface.number];
        Pose::new(asset, primitive, surface.vertices(), weights, joints)
            .map_err(|cause| blame(mesh, surface.number, &cause))
    };
    let poses = surfaces.iter().map(pose).collect::<Result<Vec<_>>>()?;
    Ok(move |builder: &mut Builder, transform| {
        surfaces.iter().zip(&poses).try_for_each(|(surface, pose)| {
            let added = surface.add_to(builder, transform, pose);
            added.map_err(|cause| blame(mesh, surface.number, &cause))
        })
    })
}

fn blame(mesh: usize, primitive: usize, cause: &Error) -> Error {
    invalid!("mesh {mesh}, primitive {primitive}: {cause}")
}

/// The primitives of a mesh that have triangles, and what one placing of them adds in all.
struct OpenMesh<'a> {
    surfaces: Vec<Surface<'a>>,
    triangles: u64,
    vertices: u64,
}

fn open_mesh<'a>(asset: &'a Asset, mesh: usize) -> Result<OpenMesh<'a>> {
    let mut surfaces = Vec::new();
    for (number, primitive) in asset.document.meshes[mesh].primitives.iter().enumerate() {
        let surface = Surface::open(asset, primitive, number);
        surfaces.extend(surface.map_err(|cause| blame(mesh, number, &cause))?);
    }
    let total =
        |count: fn(&Surface<'a>) -> usize| surfaces.iter().map(|part| count(part) as u64).sum();
    Ok(OpenMesh {
        triangles: total(Surface::triangles),
        vertices: total(Surface::placed_vertices),
        surfaces,
    })
}
