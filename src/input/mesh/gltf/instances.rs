//! Keeps each mesh of a glTF scene once, with the instances that place it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;

use crate::base::Result;
use crate::geometry::mesh::Instanced;
use crate::geometry::scene::Instance;
use crate::input::mesh::builder::Builder;

/// What an instance takes in the design and in the scene, besides its triangles.
pub const INSTANCE_BYTES: u64 = 320;

/// The number of a mesh, and the bits of the weights that morph it.
pub type PosedMesh = (usize, Vec<u64>);

#[derive(Default)]
pub struct InstanceList {
    meshes: Builder,
    known: HashMap<PosedMesh, Range<u32>>,
    placings: Vec<(Range<u32>, DAffine3)>,
}

impl InstanceList {
    /// Adds an instance of a mesh, which is `None` if it has a skin. `build` adds its triangles.
    ///
    /// No matrix can stand for a skin, and a tracer cannot undo one that flattens. Such an instance
    /// gets its own mesh, which is in its place already.
    pub fn add(
        &mut self,
        mesh: Option<&PosedMesh>,
        transform: DAffine3,
        build: impl Fn(&mut Builder, DAffine3) -> Result<()>,
    ) -> Result<()> {
        let mut add_faces = |transform| -> Result<Range<u32>> {
            let first = self.meshes.mesh.triangles.len() as u32;
            build(&mut self.meshes, transform)?;
            Ok(first..self.meshes.mesh.triangles.len() as u32)
        };
        let has_inverse = Instance::rounding(&(0..0), transform)
            .magnification()
            .is_some();
        let placing = match mesh.filter(|_| has_inverse) {
            None => (add_faces(transform)?, DAffine3::IDENTITY),
            Some(mesh) => {
                if !self.known.contains_key(mesh) {
                    self.known
                        .insert(mesh.clone(), add_faces(DAffine3::IDENTITY)?);
                }
                (self.known[mesh].clone(), transform)
            }
        };
        self.placings.push(placing);
        Ok(())
    }

    /// `None` if there is no instance, or if f32 cannot hold a mesh in its own space.
    pub fn finish(self) -> Option<Instanced> {
        let mesh = self.meshes.mesh;
        let positions = Vec::from_iter(mesh.positions.iter().map(|at| at.as_vec3()));
        let fits = positions.iter().all(|at| at.is_finite());
        (fits && !self.placings.is_empty()).then(|| Instanced {
            positions: Arc::new(positions),
            faces: Arc::new(mesh.triangles),
            placings: self.placings,
        })
    }
}
