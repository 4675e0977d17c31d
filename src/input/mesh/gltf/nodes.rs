//! Walks the node tree of a glTF scene, to find where its meshes are placed.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use itertools::{Itertools, chain};

use super::accessor::{Accessor, Asset};
use super::document::{Document, GltfNode, InstanceAccessors, entry};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::MAX_NODE_DEPTH;

/// A mesh under one node.
#[derive(Default)]
pub struct PlacedMesh<'a> {
    pub mesh: usize,

    pub skin: Option<usize>,
    /// Of the mesh's morph targets, if the node has its own.
    pub weights: Option<&'a [f64]>,
    world: DAffine3,
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> PlacedMesh<'a> {
    fn new(asset: &'a Asset, node: &'a GltfNode, mesh: usize, world: DAffine3) -> Result<Self> {
        entry(&asset.document.meshes, mesh, "mesh")?;
        let table = match &node.extensions.instancing {
            Some(_) if node.skin.is_some() => {
                return Err(invalid!("a skinned mesh cannot have instances"));
            }
            Some(instancing) => &instancing.attributes,
            None => &InstanceAccessors::default(),
        };
        let placed = Self {
            mesh,
            skin: node.skin,
            weights: node.weights.as_deref(),
            world,
            translations: asset.accessor(table.translation, None)?,
            rotations: asset.accessor(table.rotation, None)?,
            scales: asset.accessor(table.scale, None)?,
        };
        if !placed.instance_counts().all_equal() {
            return Err(invalid!("the attributes of its instances differ in length"));
        }
        Ok(placed)
    }

    fn instance_counts(&self) -> impl Iterator<Item = usize> {
        let vectors = chain(&self.translations, &self.scales).map(|values| values.count);
        vectors.chain(self.rotations.iter().map(|values| values.count))
    }

    /// More than one where the node has a table of instances.
    pub fn copies(&self) -> usize {
        self.instance_counts().next().unwrap_or(1)
    }

    pub fn transform(&self, copy: usize) -> DAffine3 {
        self.world
            * compose(
                self.translations.as_ref().map(|values| values.get(copy)),
                self.rotations.as_ref().map(|values| values.get(copy)),
                self.scales.as_ref().map(|values| values.get(copy)),
            )
    }
}

/// The meshes of the default scene, depth first.
pub fn placements<'a>(asset: &'a Asset) -> Result<Vec<PlacedMesh<'a>>> {
    let document = &asset.document;
    if document.nodes.is_empty() && document.scenes.is_empty() {
        let in_place = |mesh| PlacedMesh {
            mesh,
            ..PlacedMesh::default()
        };
        return Ok((0..document.meshes.len()).map(in_place).collect());
    }
    let roots = roots(document)?.into_iter().rev();
    let mut pending: Vec<_> = roots.map(|root| (root, DAffine3::IDENTITY, 1)).collect();
    let mut visited = vec![false; document.nodes.len()];
    let mut placements = Vec::new();
    while let Some((index, parent, depth)) = pending.pop() {
        let node = entry(&document.nodes, index, "node")?;
        if std::mem::replace(&mut visited[index], true) {
            return Err(invalid!("node {index} is in a cycle, or has two parents"));
        }
        if depth > MAX_NODE_DEPTH {
            return Err(invalid!(
                "node {index} is nested deeper than the limit of {MAX_NODE_DEPTH}"
            ));
        }
        let visibility = node.extensions.visibility.as_ref();
        if visibility.is_some_and(|extension| extension.visible == Some(false)) {
            continue;
        }
        let world = parent * local_transform(node);
        let children = node.children.iter().rev();
        pending.extend(children.map(|&child| (child, world, depth + 1)));
        let Some(mesh) = node.mesh else { continue };
        let placement = PlacedMesh::new(asset, node, mesh, world);
        placements.push(placement.map_err(|cause| invalid!("node {index}: {cause}"))?);
    }
    Ok(placements)
}

/// The top nodes of the default scene, else of the first. Without scenes, every node with no parent.
fn roots(document: &Document) -> Result<Vec<usize>> {
    if document.scenes.is_empty() {
        return Ok(parentless(document).collect());
    }
    let scene = entry(&document.scenes, document.scene.unwrap_or(0), "scene")?;
    Ok(scene.nodes.clone())
}

fn parentless(document: &Document) -> impl Iterator<Item = usize> {
    let children = document.nodes.iter().flat_map(|node| &node.children);
    let children: HashSet<_> = children.collect();
    (0..document.nodes.len()).filter(move |node| !children.contains(node))
}

/// Where each node is, in the scene or not. A node in a cycle is nowhere.
pub fn world_transforms(document: &Document) -> Vec<Option<DAffine3>> {
    let mut worlds = vec![None; document.nodes.len()];
    let mut pending = Vec::from_iter(parentless(document).map(|root| (root, DAffine3::IDENTITY)));
    while let Some((index, parent)) = pending.pop() {
        if let Some(slot @ None) = worlds.get_mut(index) {
            let node = &document.nodes[index];
            let world = *slot.insert(parent * local_transform(node));
            pending.extend(node.children.iter().map(|&child| (child, world)));
        }
    }
    worlds
}

fn local_transform(node: &GltfNode) -> DAffine3 {
    match &node.matrix {
        Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(columns)),
        None => compose(node.translation, node.rotation, node.scale),
    }
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // Files round their quaternions, and one that is not of unit length would distort the mesh.
    let rotation = rotation.and_then(|rotation| DVec4::from_array(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from_array),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from_array),
    )
}
