//! The host's side of `shaders/contract.glsl`.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::cpu::Frame;
use crate::ray::{Hit, Ray};
use crate::scene::Triangle;

/// Also the number of triangles in a tile.
pub const WORKGROUP_SIZE: u32 = 128;
/// Rays on the device at a time: enough to fill the largest GPU, in 64 MiB.
pub const CHUNK_RAYS: usize = 1 << 21;
/// Hits of slices that wait to be merged. With the answers they fill 96 MiB of one buffer.
pub const PARTIAL_HITS: u32 = 1 << 22;
/// The size of a storage buffer that every device must allow.
pub const PAGE_BYTES: usize = 128 << 20;
/// Multiply-adds in one turn of the loop in `ceiling.comp`.
pub const CEILING_STEP: u32 = 512;

#[derive(Clone, Copy)]
pub enum Binding {
    Rays = 0,
    Hits = 1,
    Alarm = 2,
    Spheres = 3,
    Planes = 4,
    Vertices = 5,
    Triangles = 6,
    Normals = 7,
    Answers = 8,
}

pub const BINDINGS: u32 = Binding::Answers as u32 + 1;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub spare: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub material: u32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Plane {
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
    assert!(size_of::<Sphere>() == 32 && offset_of!(Sphere, material) == 16);
    assert!(size_of::<Plane>() == 32 && offset_of!(Plane, normal) == 16);
    assert!(size_of::<TraceControl>() == 60 && offset_of!(TraceControl, first_ray) == 16);
    assert!((CHUNK_RAYS + PARTIAL_HITS as usize) * size_of::<Hit>() <= PAGE_BYTES);
};
