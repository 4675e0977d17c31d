//! The host's side of `shaders/contract.glsl`.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::base::limits::{CHUNK_RAYS, MAX_SPHERES};
use crate::base::shader::{ShaderFile, shader};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Triangle;
use crate::tracer::cpu::Frame;

pub const RAY_AND_HIT: ShaderFile = shader!("ray.glsl");

/// Also the number of triangles in a tile.
pub const WORKGROUP_SIZE: u32 = 128;
/// The size of a storage buffer that every device must allow.
pub const PAGE_BYTES: usize = 128 << 20;

/// Fills buffers before a shader writes them. It is no primitive's number and no cause's code.
pub const POISON: u32 = 0xfefe_fefe;
/// The most storage buffers that one of our shaders uses. Vulkan guarantees only four.
pub const STORAGE_BUFFERS: u32 = 8;

/// Fails unless a shader has written every one of these hits.
pub fn check_no_poison(hits: &[Hit]) -> Result<()> {
    match hits.iter().position(|hit| hit.primitive == POISON) {
        Some(ray) => Err(Error::Failed(format!(
            "the device wrote no hit for ray {ray}"
        ))),
        None => Ok(()),
    }
}

/// The sizes of the buffers that do not depend on the scene.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capacity {
    /// How many are on the device at once.
    pub rays: usize,
}

impl Capacity {
    /// 208 MiB in all.
    pub const FULL: Self = Self { rays: CHUNK_RAYS };
    /// What to try in turn where memory is short.
    pub const SMALLER: [Self; 2] = [
        Self {
            rays: CHUNK_RAYS / 4,
        },
        Self {
            rays: CHUNK_RAYS / 32,
        },
    ];

    /// Hits of slices that wait to be merged. They share a buffer with the rays' own hits.
    pub const fn partial_hits(self) -> usize {
        2 * self.rays
    }

    /// Transfers, and the answers of an untimed probe, go in pieces of this size.
    pub const fn piece_bytes(self) -> usize {
        8 * self.rays
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub spare: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SphereRecord {
    pub centre: Vec3,
    pub radius: f32,
    pub material: u32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PlaneRecord {
    pub point: Vec3,
    pub material: u32,
    pub normal: Vec3,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TraceControl {
    pub frame: Frame,
    pub first_ray: u32,
    pub ray_count: u32,
    pub first_sphere: u32,
    pub sphere_count: u32,
    pub plane_count: u32,
    pub first_triangle: u32,
    pub end_triangle: u32,
    pub page_primitive: u32,
    pub slice_length: u32,
    pub resumed_slices: u32,
    pub has_normals: u32,
    pub epsilon: f32,
}

// std430 aligns a vec3 to 16 bytes, and lets one scalar fill the gap after it.
const _: () = {
    assert!(size_of::<Vertex>() == 16 && offset_of!(Vertex, spare) == 12);
    assert!(size_of::<Triangle>() == 16 && offset_of!(Triangle, material) == 12);
    assert!(size_of::<Ray>() == 32 && offset_of!(Ray, t_min) == 12);
    assert!(offset_of!(Ray, direction) == 16 && offset_of!(Ray, t_max) == 28);
    assert!(size_of::<Hit>() == 16 && offset_of!(Hit, t) == 4);
    assert!(size_of::<SphereRecord>() == 32 && offset_of!(SphereRecord, material) == 16);
    assert!(size_of::<PlaneRecord>() == 32 && offset_of!(PlaneRecord, normal) == 16);
    assert!(size_of::<TraceControl>() == 64 && offset_of!(TraceControl, first_ray) == 16);
    assert!(MAX_SPHERES as usize * size_of::<SphereRecord>() <= PAGE_BYTES);
    assert!((CHUNK_RAYS + Capacity::FULL.partial_hits()) * size_of::<Hit>() <= PAGE_BYTES);
};
