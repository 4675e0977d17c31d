//! The twin of `shaders/probes/hit_record.comp`.

use glam::Vec3;
use rayon::prelude::*;

use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::tested::{shrunk, unit};

pub fn hit_records(scene: &Scene, rays: &[Ray], hits: &[Hit]) -> Vec<HitRecord> {
    let record = |(ray, hit)| hit_record(scene, ray, hit);
    rays.par_iter().zip(hits).map(record).collect()
}

pub fn hit_record(scene: &Scene, ray: &Ray, hit: &Hit) -> HitRecord {
    if !hit.found() {
        return HitRecord::default();
    }
    let position = ray.origin + ray.direction * hit.t;
    let mut weights = [0.0; 3];
    let mut smooth = Vec3::ZERO;
    let primitive = scene.primitive(hit.primitive);
    let outward = primitive.outward(position);
    let (outward, material) = match primitive.analytic() {
        Some(shape) => (shrunk(outward), shape.material()),
        None => {
            let triangle = scene.triangles[(hit.primitive - scene.first_triangle()) as usize];
            weights = [1.0 - hit.u - hit.v, hit.u, hit.v];
            for (index, weight) in triangle.indices.into_iter().zip(weights) {
                smooth += scene
                    .normals
                    .get(index as usize)
                    .map_or(Vec3::ZERO, |&n| n * weight);
            }
            (outward, triangle.material)
        }
    };
    let normal = unit(if outward.dot(shrunk(ray.direction)) > 0.0 {
        -outward
    } else {
        outward
    });
    // Another tracer may give no weights, and is then shaded flat.
    let shading = if smooth == Vec3::ZERO || smooth.is_nan() {
        normal
    } else {
        unit(smooth)
    };
    HitRecord {
        found: true,
        t: hit.t,
        position: position.into(),
        normal: normal.into(),
        shading_normal: if shading.dot(normal) < 0.0 {
            -shading
        } else {
            shading
        }
        .into(),
        barycentrics: weights,
        material,
        primitive: hit.primitive,
    }
}
