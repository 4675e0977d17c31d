//! The hit record.

use std::sync::Arc;

use glam::Vec3;
use itertools::Itertools;

use super::*;
use crate::geometry::scene::Triangle;

use crate::{Cull, HitRecord};

fn records(
    device: &mut Device,
    scene: &Scene,
    rays: &[Ray],
    settings: &Settings,
) -> Vec<HitRecord> {
    device.prepare(scene).unwrap();
    device.hit_records(rays, settings).unwrap()
}

#[test]
fn weights_rebuild_the_position_and_normals_face_the_ray() {
    let mut device = test_device();
    for scale in [1.0, 1e-8] {
        let scene = placed("lesson", 320, scale, 0.0);
        let settings = Settings {
            epsilon: 0.0,
            ..strict()
        };
        let rays = rays(&scene, &["random", "camera"], 1500);
        let found = records(&mut device, &scene, &rays, &settings);
        assert_eq!(found, records(&mut cpu(), &scene, &rays, &settings));
        assert!((0..6).all(|material| {
            found
                .iter()
                .any(|record| record.found && record.material == material)
        }));
        for (ray, record) in rays.iter().zip_eq(&found) {
            if !record.found {
                assert_eq!(*record, HitRecord::default());
                continue;
            }
            let [position, normal, shading, weights] = [
                record.position,
                record.normal,
                record.shading_normal,
                record.barycentrics,
            ]
            .map(Vec3::from);
            assert!(
                normal.is_normalized()
                    && shading.is_normalized()
                    && normal.dot(ray.direction) <= 0.0
                    && shading.dot(normal) > 0.9
            );
            let Some([a, b, c]) = scene.triangle(record.primitive) else {
                assert_eq!(weights, Vec3::ZERO);
                continue;
            };
            assert!((weights.element_sum() - 1.0).abs() < 1e-6 && weights.min_element() > -1e-6);
            assert!(
                (a * weights.x + b * weights.y + c * weights.z).distance(position)
                    < 1e-4 * scale as f32
            );
            if record.material == 4 {
                // Vertex normals of a sphere, weighted as the positions are, point from its centre.
                let outward = (position / scale as f32 - Vec3::new(0.9, 0.5, 0.25)).normalize();
                assert!(outward.cross(shading).length() < 1e-3);
            }
        }
    }
}

#[test]
fn reversed_winding_swaps_u_and_v_or_flips_the_outcome() {
    let mut device = test_device();
    let scene = placed("soup", 1, 1.0, 0.0);
    let reversed = Scene {
        triangles: Arc::new(vec![Triangle {
            indices: [0, 2, 1],
            material: 0,
        }]),
        ..scene.clone()
    };
    let rays = rays(&scene, &["random"], 3000);
    let culling = Settings {
        cull: Cull::Back,
        ..Settings::default()
    };
    let [forward, backward] =
        [&scene, &reversed].map(|scene| trace(&mut device, scene, &rays, &Settings::default()));
    let [front, back] = [&scene, &reversed].map(|scene| trace(&mut device, scene, &rays, &culling));
    let [a, b, c] = scene.corners(0);
    let is_clear = |hit: &Hit| hit.found() && hit.u.min(hit.v).min(1.0 - hit.u - hit.v) > 1e-3;
    let clear = Vec::from_iter((0..rays.len()).filter(|&ray| is_clear(&forward[ray])));
    assert!(clear.len() > 50);
    for ray in clear {
        assert!(
            (forward[ray].u - backward[ray].v).abs() < 1e-4
                && (forward[ray].v - backward[ray].u).abs() < 1e-4
        );
        let sees_counter_clockwise = (b - a).cross(c - a).dot(rays[ray].direction) < 0.0;
        assert_eq!(
            (front[ray].found(), back[ray].found()),
            (sees_counter_clockwise, !sees_counter_clockwise)
        );
    }
}
