//! A user's mesh and ray files with all their digits, which is how a tracer in f64 reads them.

use std::sync::Arc;

use glam::DVec3;

use super::scene_cache::SceneCache;
use super::spec::Workload;
use crate::base::Result;
use crate::geometry::ray::WideRay;
use crate::geometry::scene::{Placement, Scene};
use crate::geometry::shapes::{Primitive, Sphere};
use crate::input::ray_file::RayFile;
use crate::rays::RaySource;

pub struct UnroundedFiles {
    pub scene: Scene,
    /// Empty if the rays are in f32, as generated ones are.
    pub rays: Vec<WideRay>,
}

impl UnroundedFiles {
    /// `None` if rounding to f32 changes nothing, or if the rays leave the f32 scene's surface.
    pub fn read(workload: &Workload, scenes: &mut SceneCache) -> Result<Option<Self>> {
        let Workload {
            scene: spec, rays, ..
        } = workload;
        if rays.source.is_bounce() {
            return Ok(None);
        }
        let scene = scenes.truth(spec)?.scene().clone();
        let rounded = scene.positions.iter().map(|point| point.as_dvec3());
        let positions: Vec<DVec3> = match spec.source.is_generated() {
            false => {
                let mesh = &scenes.design(&spec.source, spec.triangles)?.mesh;
                Vec::from_iter(mesh.positions.iter().map(|&at| spec.placement.apply(at)))
            }
            true => rounded.clone().collect(),
        };
        let mut analytic = scene.analytic.clone();
        if !spec.source.is_generated() {
            let spheres = scenes
                .design(&spec.source, spec.triangles)?
                .analytic
                .iter()
                .filter_map(Primitive::as_sphere);
            let placed = |sphere: &Sphere| {
                Primitive::Sphere(Sphere {
                    centre: spec.placement.apply(sphere.centre),
                    radius: sphere.radius * spec.placement.scale,
                    ..*sphere
                })
            };
            analytic = Arc::new(spheres.map(placed).collect());
        }
        let placed = |ray| spec.placement.apply_to_ray(&ray, rays.direction_length);
        let are_moved = spec.placement != Placement::AS_IS || rays.direction_length != 1.0;
        let rays: Vec<WideRay> = match &rays.source {
            RaySource::File(path) => {
                let file = RayFile::open(path, &scenes.listener)?.with_progress();
                file.map(|ray| ray.map(placed)).collect::<Result<_>>()?
            }
            RaySource::Held { content, .. } if are_moved || !content.unrounded.is_empty() => (0
                ..content.rounded.len())
                .map(|index| placed(content.get(index)))
                .collect(),
            _ => Vec::new(),
        };

        let fits_f32 = rounded.eq(positions.iter().copied())
            && analytic == scene.analytic
            && rays.iter().all(|ray| WideRay::from(&ray.rounded()) == *ray);
        let scene = Scene {
            unrounded: Some(Arc::new(positions)),
            analytic,
            collapsed: 0,
            ..scene
        };
        Ok((!fits_f32).then_some(Self { scene, rays }))
    }
}
