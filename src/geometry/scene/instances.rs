//! Meshes that are held once and placed many times, beside the triangles that this makes.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use itertools::Itertools;

use super::{Design, Placement, Scene, check_triangles};
use crate::base::error::invalid;
use crate::base::limits::MAX_TRIANGLES;
use crate::base::{Error, Result};
use crate::geometry::mesh::{Instanced, Mesh};
use crate::geometry::ray::Hit;

/// A matrix that magnifies rounding more than this is as good as singular in f32.
const MOST_MAGNIFIED: f64 = 1.0 / f32::EPSILON as f64;

/// One placing of a mesh, which is a range of faces.
///
/// A mirrored instance keeps its front: a closed mesh faces outward however it is placed. So the
/// winding counts in the mesh's own space, as in Vulkan and glTF.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The first face of its mesh.
    pub first_face: u32,
    /// How many faces its mesh has.
    pub face_count: u32,
    /// From the mesh's space to the world, row by row. The last column is the translation.
    pub matrix: [[f32; 4]; 3],
}

impl Instance {
    /// The matrix that leaves a mesh where it is.
    pub const IDENTITY: [[f32; 4]; 3] = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.]];

    /// Places `face_count` faces, from `first_face` on, with this matrix.
    pub fn new(first_face: u32, face_count: u32, matrix: [[f32; 4]; 3]) -> Self {
        Self {
            first_face,
            face_count,
            matrix,
        }
    }

    /// The same, with the matrix rounded from f64.
    pub(crate) fn rounding(faces: &Range<u32>, transform: DAffine3) -> Self {
        let row = |row| DMat4::from(transform).row(row).as_vec4().into();
        Self::new(faces.start, faces.len() as u32, [0, 1, 2].map(row))
    }

    /// The faces of its mesh.
    pub fn faces(&self) -> Range<usize> {
        self.first_face as usize..self.first_face as usize + self.face_count as usize
    }

    /// Whether its matrix mirrors, which means that the determinant is negative.
    pub fn is_mirrored(&self) -> bool {
        self.transform().matrix3.determinant() < 0.0
    }

    pub(crate) fn transform(&self) -> DAffine3 {
        let column = |column: usize| self.matrix.map(|row| f64::from(row[column]));
        DAffine3::from_cols_array_2d(&[0, 1, 2, 3].map(column))
    }

    /// |M| |M⁻¹|, by which a trip into the mesh's space and back magnifies the rounding of each
    /// coordinate. It is `None` if f32 cannot make that trip.
    pub(crate) fn magnification(&self) -> Option<DMat3> {
        let forth = self.transform();
        (forth.is_finite() && forth.matrix3.determinant() != 0.0).then_some(())?;
        let back = forth.inverse();
        let fits = |value: &f64| (*value as f32).is_finite();
        let product = forth.matrix3.abs() * back.matrix3.abs();
        let is_mild = (product * DVec3::ONE).max_element() < MOST_MAGNIFIED;
        (back.to_cols_array().iter().all(fits) && is_mild).then_some(product)
    }
}

/// A scene's meshes, each once, and the instances that place them. Cloning shares them.
///
/// The scene's own triangles are those of instance 0, then those of instance 1, and so on.
#[derive(Debug, Clone)]
pub struct InstancedMeshes {
    positions: Arc<Vec<Vec3>>,
    faces: Arc<Vec<[u32; 3]>>,
    instances: Arc<Vec<Instance>>,
    derived: Arc<Vec<DerivedValues>>,
    /// The most that any instance reaches for a point at 0, and the most that any magnifies.
    least_reach: f64,
    most_magnified: f64,
}

/// What is worked out once for each instance.
#[derive(Debug)]
struct DerivedValues {
    first_primitive: u32,
    is_mirrored: bool,
    magnification: Option<DMat3>,
}

impl InstancedMeshes {
    fn new(
        positions: Arc<Vec<Vec3>>,
        faces: Arc<Vec<[u32; 3]>>,
        instances: Vec<Instance>,
        first_triangle: u32,
    ) -> Self {
        let derived = instances.iter().scan(first_triangle, |next, instance| {
            Some(DerivedValues {
                first_primitive: std::mem::replace(next, *next + instance.face_count),
                is_mirrored: instance.is_mirrored(),
                magnification: instance.magnification(),
            })
        });
        let derived = Vec::from_iter(derived);
        let magnifications = derived.iter().filter_map(|values| values.magnification);
        let row_sums = magnifications.map(|matrix| (matrix * DVec3::ONE).max_element());
        let mut meshes = Self {
            most_magnified: row_sums.fold(1.0, f64::max),
            least_reach: 0.0,
            derived: Arc::new(derived),
            instances: Arc::new(instances),
            positions,
            faces,
        };
        let reaches = (0..meshes.derived.len()).map(|one| meshes.reach(one as u32, DVec3::ZERO));
        meshes.least_reach = reaches.fold(0.0, f64::max);
        meshes
    }

    /// The placement goes into the matrices, and the meshes stay as they are.
    pub(super) fn placed(design: &Instanced, placement: Placement) -> Self {
        let place = |(faces, transform): &(Range<u32>, DAffine3)| {
            let placed = DAffine3 {
                matrix3: transform.matrix3 * placement.scale,
                translation: placement.apply(transform.translation),
            };
            Instance::rounding(faces, placed)
        };
        let instances = design.placings.iter().map(place).collect();
        Self::new(design.positions.clone(), design.faces.clone(), instances, 0)
    }

    /// The vertices of all meshes, each in its own mesh's space.
    pub fn positions(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(&self.positions[..])
    }

    /// The faces of all meshes, as three places in [`positions`](Self::positions).
    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// The instances, in the order of their numbers.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// The scene's own hit for one on an instance. The primitive of `hit` counts from 0 within that
    /// instance's mesh, and its weights follow the face's vertices. A hit that names no primitive stays as it is.
    pub fn scene_hit(&self, instance: u32, hit: Hit) -> Result<Hit> {
        let Some(face) = hit.primitive().filter(|_| hit != Hit::BLOCKED) else {
            return Ok(hit);
        };
        let primitive = self.primitive(instance, face)?;
        Ok(self.with_scene_weights(Hit { primitive, ..hit }))
    }

    /// The same for a hit that has its number in the scene already.
    pub(crate) fn with_scene_weights(&self, hit: Hit) -> Hit {
        match self.locate(hit.primitive) {
            Some((instance, _)) if self.derived[instance as usize].is_mirrored => {
                hit.with_weights_swapped()
            }
            _ => hit,
        }
    }

    /// The scene's number for a face that counts from 0 within the mesh of an instance.
    pub fn primitive(&self, instance: u32, face: u32) -> Result<u32> {
        match self.instances.get(instance as usize) {
            None => Err(invalid!(
                "there is no instance {instance}: the scene has {}, numbered from 0",
                self.instances.len()
            )),
            Some(Instance { face_count, .. }) if face >= *face_count => Err(invalid!(
                "instance {instance} has no primitive {face}: its mesh has {face_count}, which \
                 count from 0 within that mesh"
            )),
            Some(_) => Ok(self.derived[instance as usize].first_primitive + face),
        }
    }

    /// The instance that a triangle of the scene belongs to, and its face within that mesh.
    pub fn locate(&self, primitive: u32) -> Option<(u32, u32)> {
        let has_begun = |values: &DerivedValues| values.first_primitive <= primitive;
        let instance = self.derived.partition_point(has_begun).checked_sub(1)?;
        let face = primitive - self.derived[instance].first_primitive;
        (face < self.instances[instance].face_count).then_some((instance as u32, face))
    }

    /// Refuses a scene that was placed where a tracer in f32 cannot move rays into a mesh's space.
    pub(crate) fn check_invertible(&self) -> Result<()> {
        let is_singular = |values: &DerivedValues| values.magnification.is_none();
        match self.derived.iter().position(is_singular) {
            Some(number) => Err(Error::Unsupported(singular(number))),
            None => Ok(()),
        }
    }

    /// The largest coordinate, as the world measures it, that is rounded when a point is moved into
    /// the space of an instance. `extent` bounds the point's coordinates, whatever their signs.
    pub(crate) fn reach(&self, instance: u32, extent: DVec3) -> f64 {
        let translation = self.instances[instance as usize].matrix.map(|row| row[3]);
        let extent = extent.max(Vec3::from(translation).abs().into());
        let magnification = self.derived[instance as usize].magnification;
        (magnification.unwrap_or(DMat3::IDENTITY) * extent).max_element()
    }

    /// A bound on the [`reach`](Self::reach) of every instance, for coordinates up to `size`.
    pub(crate) fn most_reach(&self, size: f64) -> f64 {
        self.least_reach + self.most_magnified * size
    }
}

fn singular(instance: usize) -> String {
    format!("the matrix of instance {instance} has no inverse that f32 can hold")
}

impl Scene {
    /// Meshes that are each given once, and placed by these instances. Every matrix needs an inverse.
    ///
    /// The scene's own triangles are placed in f64 and then rounded, and the truth is theirs. Those
    /// of a mirrored instance have their second and third vertex swapped, which keeps their front.
    pub fn from_instances(
        positions: &[[f32; 3]],
        triangles: &[[u32; 3]],
        instances: &[Instance],
    ) -> Result<Self> {
        check_triangles(positions, triangles)?;
        Design::of_instances(positions, triangles, instances)?.place(Placement::AS_IS)
    }

    /// Without its instances, unless the tracer takes them.
    pub(crate) fn for_tracer(&self, takes_instances: bool) -> Result<Self> {
        let instanced = self.instanced.clone().filter(|_| takes_instances);
        instanced
            .iter()
            .try_for_each(InstancedMeshes::check_invertible)?;
        Ok(Self {
            instanced,
            ..self.clone()
        })
    }

    /// Its meshes and their instances. A scene without instances has one, with the identity.
    pub fn instanced(&self) -> InstancedMeshes {
        self.instanced.clone().unwrap_or_else(|| {
            let all = Instance::new(0, self.triangles.len() as u32, Instance::IDENTITY);
            let faces = Arc::new(self.indices());
            InstancedMeshes::new(
                self.positions.clone(),
                faces,
                vec![all],
                self.first_triangle(),
            )
        })
    }
}

impl Design {
    /// Every index of the `triangles` must be in range, and every coordinate finite.
    pub fn of_instances(
        positions: &[[f32; 3]],
        triangles: &[[u32; 3]],
        instances: &[Instance],
    ) -> Result<Self> {
        for (number, instance) in instances.iter().enumerate() {
            let [first, count] = [instance.first_face, instance.face_count].map(u64::from);
            if count == 0 || first + count > triangles.len() as u64 {
                return Err(invalid!(
                    "instance {number} has {count} faces from face {first} on, but it needs at \
                     least one, and there are {} in all",
                    triangles.len()
                ));
            }
            if instance.magnification().is_none() {
                return Err(Error::Input(singular(number)));
            }
        }
        let total: u64 = instances.iter().map(|one| u64::from(one.face_count)).sum();
        if !(1..=MAX_TRIANGLES).contains(&total) {
            return Err(invalid!(
                "a scene has 1 to {MAX_TRIANGLES} triangles, but these instances make {total}"
            ));
        }
        Ok(Mesh::from(Instanced::new(positions, triangles, instances)).into())
    }
}

impl Instanced {
    pub fn new(positions: &[[f32; 3]], faces: &[[u32; 3]], instances: &[Instance]) -> Self {
        let placing = |one: &Instance| (one.first_face..one.faces().end as u32, one.transform());
        Self {
            positions: Arc::new(positions.iter().map(|&at| at.into()).collect()),
            faces: Arc::new(faces.to_vec()),
            placings: instances.iter().map(placing).collect_vec(),
        }
    }
}
