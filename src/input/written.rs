//! Scenes, rays and hits as the files that other tracers exchange with us.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DMat4, Vec3};
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::{Instance, InstancedMeshes, Scene};
use crate::input::hits_file::{FileHit, UNKNOWN};
use crate::input::mesh;
use crate::system::files::write_whole;

pub const RAY_COLUMNS: &str = "ox,oy,oz,dx,dy,dz,t_min,t_max";

/// The f64 that equals an f32 reads back exactly as either type. The f32's own digits may not.
fn exact(value: impl Into<f64>) -> String {
    format!("{:?}", value.into())
}

impl Ray {
    /// Its values in the order of [`RAY_COLUMNS`].
    pub(crate) fn in_file_order(&self) -> [f32; 8] {
        WideRay::from(self)
            .in_file_order()
            .map(|value| value as f32)
    }
}

impl Instance {
    /// Its first face, its face count, and its matrix row by row.
    pub(crate) fn as_row(&self) -> [f64; 14] {
        std::array::from_fn(|column| match column {
            0 => self.first_face.into(),
            1 => self.face_count.into(),
            _ => self.matrix.as_flattened()[column - 2].into(),
        })
    }
}

impl WideRay {
    fn in_file_order(&self) -> [f64; 8] {
        let [ox, oy, oz] = self.origin.into();
        let [dx, dy, dz] = self.direction.into();
        [ox, oy, oz, dx, dy, dz, self.t_min, self.t_max]
    }
}

pub fn ray_cells(ray: impl Into<WideRay>) -> String {
    ray.into().in_file_order().map(exact).join(",")
}

/// The cells `primitive,t,u,v`. NaN is written out, since it is an answer and no gap.
pub fn hit_cells(hit: &Hit) -> String {
    if hit.is_distance_alone() {
        return format!("{UNKNOWN},{},,", exact(hit.t));
    }
    hit.primitive().map_or(",,,".into(), |primitive| {
        let [u, v] = hit
            .weights()
            .map_or_else(Default::default, |both| both.map(exact));
        format!("{primitive},{},{u},{v}", exact(hit.t))
    })
}

/// Writes rays alone. The first is number `first`, and stands below the header if that is 0.
pub fn write_rays(out: &mut dyn Write, first: u64, rays: &[Ray]) -> std::io::Result<()> {
    if first == 0 {
        writeln!(out, "ray,{RAY_COLUMNS}")?;
    }
    let line = |(index, ray)| format!("{},{}\n", first + index as u64, ray_cells(ray));
    let lines: String = rays.par_iter().enumerate().map(line).collect();
    out.write_all(lines.as_bytes())
}

/// A hits file with these answers, in the order of their rays.
pub fn hits_text(hits: &[Hit], query: Query) -> String {
    if query.reducer().counts {
        let line =
            |(ray, hit): (usize, &Hit)| format!("{ray},{}\n", hit.count().unwrap_or_default());
        return "ray,count\n".to_owned() + &String::from_iter(hits.iter().enumerate().map(line));
    }
    if hits.iter().any(|hit| hit.normal().is_some()) {
        let line = |(ray, hit): (usize, &Hit)| {
            let normal = hit
                .normal()
                .map_or_else(Default::default, |normal| normal.to_array().map(exact));
            format!("{ray},{},{}\n", hit_cells(hit), normal.join(","))
        };
        return "ray,primitive,t,u,v,nx,ny,nz\n".to_owned()
            + &String::from_iter(hits.iter().enumerate().map(line));
    }
    let is_boolean = hits.contains(&Hit::BLOCKED);
    let header = if is_boolean {
        "ray,blocked"
    } else {
        "ray,primitive,t,u,v"
    };
    let line = |(ray, hit): (usize, &Hit)| match is_boolean {
        true => format!("{ray},{}\n", u8::from(hit.found())),
        false => format!("{ray},{}\n", hit_cells(hit)),
    };
    format!("{header}\n") + &String::from_iter(hits.iter().enumerate().map(line))
}

/// Writes the triangles as an OBJ file, bit for bit, or the spheres if it has only those.
pub fn write_scene(scene: &Scene, path: &Path) -> Result<()> {
    if scene.has_only_spheres() {
        return write_whole(path, |file| {
            write_spheres(file, scene).map_err(Error::writing(path))
        });
    }
    let triangles = scene.triangles.iter().map(|triangle| triangle.indices);
    mesh::write_obj(path, scene.positions.iter().copied(), triangles)
}

/// Writes spheres as a CSV file, bit for bit.
pub fn write_spheres(out: &mut dyn Write, scene: &Scene) -> std::io::Result<()> {
    writeln!(out, "x,y,z,radius")?;
    scene
        .spheres()
        .try_for_each(|sphere| writeln!(out, "{}", sphere.map(exact).join(",")))
}

impl FileHit {
    /// Its normal takes the place of the weights, as it does in a [`Hit`].
    pub(super) fn on_sphere(primitive: u32, t: f64, normal: [f64; 3]) -> Self {
        let Hit { u, v, .. } = Hit::with_normal(primitive, 0.0, normal.map(|part| part as f32));
        Self::At {
            primitive,
            t,
            weights: Some([u, v]),
        }
    }
}

impl From<FileHit> for Hit {
    #[inline]
    fn from(hit: FileHit) -> Self {
        match hit {
            FileHit::Miss | FileHit::MinusOne => Self::MISS,
            FileHit::Distance(t) => Self::at_distance(t as f32),
            FileHit::Blocked => Self::BLOCKED,
            FileHit::Count {
                count,
                repeats: false,
            } => Self::crossings(count),
            FileHit::Count {
                count,
                repeats: true,
            } => Self::crossings(count).with_repeated_place(),
            FileHit::At {
                primitive,
                t,
                weights,
            } => {
                let bare = Self::without_weights(primitive, t as f32);
                weights.map_or(bare, |[u, v]| Self { u, v, ..bare })
            }
        }
    }
}

/// A glTF file with a node for each instance. Its vertices are in the file itself.
pub fn gltf_text(meshes: &InstancedMeshes) -> String {
    const FLOAT: u32 = 5126;
    let ranges = Vec::from_iter(meshes.instances().iter().map(Instance::faces).unique());
    let corners = meshes.faces().as_flattened().iter();
    let corners =
        Vec::from_iter(corners.map(|&index| Vec3::from(meshes.positions()[index as usize])));
    let bytes: &[u8] = bytemuck::cast_slice(&corners);
    let accessor = |faces: &Range<usize>| {
        let own = &corners[3 * faces.start..3 * faces.end];
        let [low, high] =
            [Vec3::min, Vec3::max].map(|end| own.iter().copied().fold(own[0], end).to_array());
        let offset = 3 * faces.start * size_of::<Vec3>();
        json!({"bufferView": 0, "byteOffset": offset, "count": own.len(), "componentType": FLOAT, "type": "VEC3", "min": low, "max": high})
    };
    let node = |instance: &Instance| {
        let mesh = ranges.iter().position(|faces| *faces == instance.faces());
        json!({"mesh": mesh, "matrix": DMat4::from(instance.transform()).to_cols_array()})
    };
    let mesh = |number| json!({"primitives": [{"attributes": {"POSITION": number}}]});
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(bytes)
    );
    let file = json!({
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": Vec::from_iter(0..meshes.instances().len())}],
        "nodes": Vec::from_iter(meshes.instances().iter().map(node)),
        "meshes": Vec::from_iter((0..ranges.len()).map(mesh)),
        "accessors": Vec::from_iter(ranges.iter().map(accessor)),
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len(), "byteStride": size_of::<Vec3>()}],
        "buffers": [{"byteLength": bytes.len(), "uri": uri}],
    });
    format!("{file:#}\n")
}
