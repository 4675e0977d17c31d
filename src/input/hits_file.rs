//! The answers of another tracer, from a file of either format.

use std::path::Path;

use glam::Vec3;

use super::arrays::is_array_file;
use super::hit_columns::read_array;
use super::hits_table::read_table;
use super::ray_file::RayNumbers;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{InstancedMeshes, Scene};

/// In place of a primitive, for a hit that is a distance alone.
pub(super) const UNKNOWN: &str = "unknown";

/// −1, also as a u32 or a u64, and that u32 with the six digits of `%g`. Each is rounded to f32,
/// since it may have passed through one.
const MISSES: [f32; 4] = [-1.0, u32::MAX as f32, u64::MAX as f32, 4.29497e9];
/// Of each component. `%.4g` keeps four digits, and drops the zeros that would show it.
const PRINTING_ERROR: f32 = 5e-4;
/// Of a vector's largest component, for a tracer that computes it anew.
const COMPUTING_ERROR: f32 = 1e-5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FileHit {
    Miss,
    /// A miss that is written as a t of −1.
    MinusOne,
    /// A hit of which only t is known.
    Distance(f64),
    /// The primitive exists, and has its number in the whole scene. The numbers may be anything.
    At {
        primitive: u32,
        t: f64,
        weights: Option<[f32; 2]>,
    },
    /// A shadow ray's hit, of which no more is known.
    Blocked,
    /// Of crossings. If they were listed, `repeats` says whether one place was there twice.
    Count {
        count: u32,
        repeats: bool,
    },
}

/// A ray's origin or direction, as a row of hits repeats it. A component that it lacks is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Echo {
    pub vector: Vec3,
    pub(super) rounding: Vec3,
}

impl Echo {
    /// Whether it differs from `actual` by more than its own last digit can explain.
    pub fn differs_at_all(&self, actual: Vec3) -> bool {
        // `%g` writes 10000.001 as `10000`, which has no decimals to tell its precision.
        let has_decimals = self.rounding.cmpgt(Vec3::ZERO);
        let tolerance = Vec3::select(
            has_decimals,
            2.0 * self.rounding,
            PRINTING_ERROR * actual.abs(),
        );
        (self.vector - actual).abs().cmpgt(tolerance).any()
    }

    pub fn contradicts(&self, actual: Vec3) -> bool {
        let tolerance = self.rounding
            + PRINTING_ERROR * actual.abs()
            + COMPUTING_ERROR * actual.abs().max_element();
        (self.vector - actual).abs().cmpgt(tolerance).any()
    }
}

#[derive(Debug)]
pub struct HitsFile {
    /// One for each ray, in the order of the rays.
    pub hits: Vec<FileHit>,
    /// The line of each in a text file, and what that repeats of its ray. An array has none.
    pub lines: Vec<(u64, Option<Box<[Echo; 2]>>)>,
    /// Whether its primitives counted within their instances' meshes.
    pub names_instances: bool,
}

impl HitsFile {
    pub fn read(
        path: &Path,
        rays: &RayNumbers,
        scene: &Scene,
        query: Query,
        listener: &Listener,
    ) -> Result<Self> {
        if is_array_file(path) {
            return read_array(path, rays.count, scene, query)
                .map_err(|cause| Error::in_file(path, cause));
        }
        read_table(path, rays, scene, query, listener)
    }

    /// The answers of a tracer that was given these `meshes` and `rays`, as hits on the scene's own triangles.
    pub fn in_scene(&self, meshes: &InstancedMeshes, rays: &[Ray]) -> Result<Vec<Hit>> {
        let instances = meshes.instances().len();
        let in_scene = |(number, (&hit, ray)): (usize, (&FileHit, &Ray))| {
            hit.check_meaning(ray)
                .map_err(|cause| invalid!("ray {number}: {cause}"))?;
            match hit {
                FileHit::At { .. } if instances > 1 && !self.names_instances => Err(invalid!(
                    "it names primitives, but not which of the {instances} instances they are in"
                )),
                hit => Ok(meshes.with_scene_weights(hit.into())),
            }
        };
        self.hits
            .iter()
            .zip(rays)
            .enumerate()
            .map(in_scene)
            .collect()
    }
}

pub(super) fn means_miss(primitive: f64) -> bool {
    MISSES.contains(&(primitive as f32))
}

/// How a file's primitives count: in the whole scene, or within the meshes of these instances.
#[derive(Clone, Copy)]
pub(super) struct Numbering<'a> {
    pub count: u64,
    pub spheres: u32,
    meshes: Option<&'a InstancedMeshes>,
}

impl<'a> Numbering<'a> {
    pub fn new(scene: &Scene, meshes: Option<&'a InstancedMeshes>) -> Self {
        Self {
            count: scene.primitive_count().into(),
            spheres: scene.sphere_count(),
            meshes,
        }
    }

    pub fn in_scene(&self, instance: f64, primitive: u32) -> Result<u32> {
        let Some(meshes) = self.meshes else {
            return Ok(primitive);
        };
        match meshes.instances().len() {
            // A library has no instance to name where the scene has none.
            1 if instance == 0.0 || instance.is_nan() || means_miss(instance) => Ok(primitive),
            _ if f64::from(instance as u32) == instance => {
                meshes.primitive(instance as u32, primitive)
            }
            count => Err(invalid!(
                "a hit needs one of the {count} instances, numbered from 0, and not {instance}"
            )),
        }
    }
}
