//! What moves a glTF vertex before anything is animated: morph targets, then a skin's joints.

use glam::{DAffine3, DMat4, DVec3};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked::Valid;

use super::accessor::{Accessor, Asset};
use super::document::entry;
use crate::base::Result;
use crate::base::error::invalid;

/// For each joint of a skin, the way from the mesh's own space to the world.
pub fn joint_matrices(
    asset: &Asset,
    skin: usize,
    worlds: &[Option<DAffine3>],
) -> Result<Vec<DMat4>> {
    let skin = entry(&asset.document.skins, skin, "skin")?;
    let binds = asset.accessor::<16>(skin.inverse_bind_matrices, None)?;
    let matrix = |(joint, &node): (usize, &usize)| {
        let world =
            entry(worlds, node, "node")?.ok_or_else(|| invalid!("node {node} is in a cycle"))?;
        let bind = match &binds {
            None => DMat4::IDENTITY,
            Some(binds) if joint < binds.count => DMat4::from_cols_array(&binds.get(joint)),
            Some(_) => return Err(invalid!("a skin has too few inverse bind matrices")),
        };
        Ok(DMat4::from(world) * bind)
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}

/// How one primitive is posed under one node.
#[derive(Default)]
pub struct Pose<'a> {
    /// The weight and the offsets of each morph target that is in use.
    position_offsets: Vec<(f64, Accessor<'a, 3>)>,
    normal_offsets: Vec<(f64, Accessor<'a, 3>)>,
    /// Sets of four joints and their weights. There are none without a skin.
    influences: Vec<[Accessor<'a, 4>; 2]>,
    joints: &'a [DMat4],
}

impl<'a> Pose<'a> {
    pub fn new(
        asset: &'a Asset,
        primitive: &Primitive,
        vertices: usize,
        weights: &[f64],
        joints: Option<&'a [DMat4]>,
    ) -> Result<Self> {
        let mut pose = Self {
            joints: joints.unwrap_or_default(),
            ..Self::default()
        };
        let targets = primitive.targets.iter().flatten().zip(weights);
        for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            for (index, offsets) in [
                (target.positions, &mut pose.position_offsets),
                (target.normals, &mut pose.normal_offsets),
            ] {
                let opened = asset.accessor(index, Some(vertices))?;
                offsets.extend(opened.map(|accessor| (weight, accessor)));
            }
        }
        let attribute = |semantic| {
            let index = primitive.attributes.get(&Valid(semantic));
            asset.accessor(index.copied(), Some(vertices))
        };
        for set in (0..).take_while(|_| joints.is_some()) {
            let of_joints = attribute(Semantic::Joints(set))?;
            match [of_joints, attribute(Semantic::Weights(set))?] {
                [None, None] => break,
                [Some(joints), Some(weights)] => pose.influences.push([joints, weights]),
                _ => return Err(invalid!("it needs both JOINTS_{set} and WEIGHTS_{set}")),
            }
        }
        Ok(pose)
    }

    pub fn position(&self, vertex: usize, unposed: DVec3) -> DVec3 {
        morphed(&self.position_offsets, vertex, unposed)
    }

    pub fn normal(&self, vertex: usize, unposed: DVec3) -> DVec3 {
        morphed(&self.normal_offsets, vertex, unposed)
    }

    /// For a skinned vertex, the blend of its joints. It takes the place of its node's transform.
    pub fn skinning(&self, vertex: usize) -> Result<Option<DAffine3>> {
        let Some([first_joints, _]) = self.influences.first() else {
            return Ok(None);
        };
        let matrix = |joint: f64| entry(self.joints, joint as usize, "joint").copied();
        let mut blend = DMat4::ZERO;
        let mut total = 0.0;
        for [joints, weights] in &self.influences {
            for (joint, weight) in joints.get(vertex).into_iter().zip(weights.get(vertex)) {
                if weight != 0.0 {
                    blend += matrix(joint)? * weight;
                    total += weight;
                }
            }
        }
        // Files round their weights, and some leave a vertex with none.
        Ok(Some(DAffine3::from_mat4(match total {
            0.0 => matrix(first_joints.get(vertex)[0])?,
            _ => blend / total,
        })))
    }
}

fn morphed(targets: &[(f64, Accessor<3>)], vertex: usize, unposed: DVec3) -> DVec3 {
    targets.iter().fold(unposed, |sum, (weight, offsets)| {
        sum + DVec3::from_array(offsets.get(vertex)) * *weight
    })
}
