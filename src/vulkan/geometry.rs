//! A scene on the device.

use std::ops::Range;
use std::sync::Arc;

use super::buffer::{Buffer, Staging};
use super::gpu::Gpu;
use super::layout::{Binding, Plane, Sphere, TraceControl, Vertex};
use super::pages::{self, Page};
use super::pipeline::BufferSet;
use super::session::Tuning;
use crate::Result;
use crate::cpu::Frame;
use crate::scene::Scene;

pub struct DevicePage {
    pub set: BufferSet,
    pub triangles: Range<usize>,
    _buffers: [Buffer; 3],
}

pub struct Geometry {
    pub scene: Scene,
    pub pages: Vec<DevicePage>,
    frame: Frame,
    _analytic: [Buffer; 2],
}

impl Geometry {
    /// `shared` are the bindings that do not depend on the scene. `Scene` has checked every index.
    pub fn upload(
        gpu: &Arc<Gpu>,
        staging: &mut Staging,
        shared: &[(Binding, &Buffer)],
        scene: &Scene,
        tuning: &Tuning,
    ) -> Result<Self> {
        let spheres = scene.spheres.iter().map(|sphere| Sphere {
            centre: sphere.centre,
            radius: sphere.radius,
            material: sphere.material,
            padding: [0; 3],
        });
        let planes = scene.planes.iter().map(|plane| Plane {
            point: plane.point,
            material: plane.material,
            normal: plane.normal,
            padding: 0,
        });
        let spheres = staging.place(&Vec::from_iter(spheres))?;
        let planes = staging.place(&Vec::from_iter(planes))?;
        let mut pages = Vec::new();
        for range in pages::ranges(scene, tuning.page_bytes) {
            let page = Page::cut(scene, range.clone(), tuning.page_bytes);
            let vertices = staging.place(&page.pack(&scene.positions, tuning.vertex_stride))?;
            let triangles = staging.place(&page.triangles)?;
            let normals =
                (!scene.normals.is_empty()).then(|| page.pack(&scene.normals, size_of::<Vertex>()));
            let normals = staging.place(&normals.unwrap_or_default())?;
            let own = [
                (Binding::Spheres, &spheres),
                (Binding::Planes, &planes),
                (Binding::Vertices, &vertices),
                (Binding::Triangles, &triangles),
                (Binding::Normals, &normals),
            ];
            let set = BufferSet::new(gpu, shared.iter().copied().chain(own))?;
            pages.push(DevicePage {
                set,
                triangles: range,
                _buffers: [vertices, triangles, normals],
            });
        }
        Ok(Self {
            scene: scene.clone(),
            pages,
            frame: Frame::of(scene),
            _analytic: [spheres, planes],
        })
    }

    /// The control block for all of a page, and the spheres and planes. It names no rays yet.
    pub fn control(&self, page: &DevicePage) -> TraceControl {
        TraceControl {
            frame: self.frame,
            sphere_count: self.scene.spheres.len() as u32,
            plane_count: self.scene.planes.len() as u32,
            end_triangle: page.triangles.len() as u32,
            page_primitive: self.scene.first_triangle() + page.triangles.start as u32,
            has_normals: (!self.scene.normals.is_empty()).into(),
            ..TraceControl::default()
        }
    }
}
