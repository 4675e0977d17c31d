//! A scene on the device.

use std::ops::Range;

use super::layout::{PlaneRecord, SphereRecord, TraceControl, Vertex};
use super::pages;
use super::pages::TrianglePage;
use super::tuning::Tuning;
use crate::base::Result;
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Primitive;
use crate::tracer::cpu::Frame;
use crate::vulkan::buffer::{Buffer, Staging};

pub struct DevicePage {
    /// Which of the scene's triangles it holds.
    pub triangles: Range<usize>,
    pub vertices: Buffer,
    pub records: Buffer,
    pub normals: Buffer,
}

pub struct Geometry {
    pub scene: Scene,
    pub pages: Vec<DevicePage>,
    /// The size that they were cut to.
    pub page_bytes: usize,
    pub spheres: Buffer,
    pub planes: Buffer,
    /// What the control blocks of all pages have in common.
    shared: TraceControl,
}

impl Geometry {
    /// `Scene` has checked every index.
    pub fn upload(staging: &mut Staging, scene: &Scene, tuning: &Tuning) -> Result<Self> {
        let mut spheres = Vec::new();
        let mut planes = Vec::new();
        for shape in scene.analytic.iter() {
            match *shape {
                Primitive::Sphere(sphere) => spheres.push(SphereRecord {
                    centre: sphere.centre.as_vec3(),
                    radius: sphere.radius as f32,
                    material: sphere.material,
                    padding: [0; 3],
                }),
                Primitive::Plane(plane) => planes.push(PlaneRecord {
                    point: plane.point,
                    material: plane.material,
                    normal: plane.normal,
                    padding: 0,
                }),
                Primitive::Triangle(_) => {}
            }
        }
        let shared = TraceControl {
            frame: Frame::of(scene),
            sphere_count: spheres.len() as u32,
            plane_count: planes.len() as u32,
            has_normals: (!scene.normals.is_empty()).into(),
            ..TraceControl::default()
        };
        let spheres = staging.place(&spheres)?;
        let planes = staging.place(&planes)?;
        let mut pages = Vec::new();
        for range in pages::ranges(scene, tuning.page_bytes) {
            let page = TrianglePage::cut(scene, range.clone(), tuning.page_bytes);
            let vertices = staging.place(&page.pack(&scene.positions, tuning.vertex_stride))?;
            let records = staging.place(&page.triangles)?;
            let normals =
                (!scene.normals.is_empty()).then(|| page.pack(&scene.normals, size_of::<Vertex>()));
            let normals = staging.place(&normals.unwrap_or_default())?;
            pages.push(DevicePage {
                triangles: range,
                vertices,
                records,
                normals,
            });
        }
        Ok(Self {
            scene: scene.clone(),
            pages,
            page_bytes: tuning.page_bytes,
            spheres,
            planes,
            shared,
        })
    }

    /// The control block for all of a page, and the spheres and planes. It names no rays yet.
    pub fn control(&self, page: &DevicePage) -> TraceControl {
        TraceControl {
            end_triangle: page.triangles.len() as u32,
            page_primitive: self.scene.first_triangle() + page.triangles.start as u32,
            ..self.shared
        }
    }
}
