//! A tracer that moves rays into each instance's space, in f32.

use glam::{Affine3A, DAffine3, DMat3, DVec3};

use super::*;
use crate::geometry::scene::tests::placed;
use crate::geometry::scene::{Instance, InstancedMeshes};
use crate::tracer::pass::JudgedChunk;
use crate::{CpuTracer, Result, Timing, Tracer};

/// It is exact in a mesh's own space, so the transform makes all its errors.
struct TwoLevels {
    meshes: InstancedMeshes,
    /// What it does to the inverse of each matrix.
    flaw: fn(Affine3A) -> Affine3A,
    admits_it: bool,
}

impl Tracer for TwoLevels {
    fn name(&self) -> String {
        "two levels".into()
    }

    fn prepare(&mut self, _: &Scene) -> Result<()> {
        Ok(())
    }

    fn takes_instances(&self) -> bool {
        self.admits_it
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        hits.fill(Hit::MISS);
        let meshes = &self.meshes;
        for (number, instance) in (0..).zip(meshes.instances()) {
            let inverse = instance.transform().inverse().to_cols_array();
            let inverse = (self.flaw)(Affine3A::from_cols_array(&inverse.map(|x| x as f32)));
            let moved = Vec::from_iter(rays.iter().map(|ray| Ray {
                origin: inverse.transform_point3(ray.origin),
                direction: inverse.transform_vector3(ray.direction),
                ..*ray
            }));
            let mesh = Scene::from_triangles(meshes.positions(), &meshes.faces()[instance.faces()]);
            let found = Truth::new(&mesh?).hits(&moved, settings.cull)?;
            for (best, hit) in hits.iter_mut().zip(found) {
                if hit.found() && (!best.found() || hit.t < best.t) {
                    *best = meshes.scene_hit(number, hit)?;
                }
            }
        }
        Ok(Timing::ZERO)
    }
}

fn sound(scene: &Scene) -> TwoLevels {
    TwoLevels {
        meshes: scene.instanced(),
        flaw: |inverse| inverse,
        admits_it: true,
    }
}

fn tally(scene: &Scene, set: &str, cull: Cull, tracer: &mut dyn Tracer) -> Tally {
    let rays = crate::rays(scene, set, 2000, 0).unwrap();
    let chunk = RayChunk::new(&Truth::new(scene), rays, Query::Closest, cull);
    let settings = Settings {
        cull,
        ..Settings::default()
    };
    let mut tally = Tally::default();
    let judged = JudgedChunk::trace(&chunk, tracer, &settings).unwrap();
    judged.add_to(&mut tally);
    tally
}

fn turn(angle: f64) -> DMat3 {
    DMat3::from_axis_angle(DVec3::new(0.48, 0.6, 0.64), angle)
}

/// Four balls, of which two are mirrored, from a mesh that is so far from its own origin.
fn balls(aside: f32, shape: impl Fn(f64) -> DMat3) -> Scene {
    let ball = Scene::load("icosphere", 80).unwrap().instanced();
    let positions = Vec::from_iter(ball.positions().iter().map(|at| at.map(|x| x + aside)));
    let instances = [1.0, -2.0, 3.0, -4.0].map(|number: f64| {
        let matrix = shape(number) * number.signum();
        let place = DVec3::new(0.7, 0.1, -0.2) * number - matrix * DVec3::splat(aside.into());
        Instance::rounding(&(0..80), DAffine3::from_mat3_translation(matrix, place))
    });
    Scene::from_instances(&positions, ball.faces(), &instances).unwrap()
}

#[test]
fn the_rounding_of_a_transform_is_no_fault() {
    let flat = DMat3::from_diagonal(DVec3::new(1.0, 0.002, 1.0));
    let scenes = [
        ("forest", placed("forest", 640, 1.0, 0.0)),
        ("moved", placed("forest", 640, 1e-3, 0.05)),
        ("huge", placed("forest", 640, 1e9, 0.0)),
        ("stretched", balls(0.0, |n| turn(n) * flat)),
        ("sheared", balls(0.0, |n| turn(n) * flat * turn(1.0))),
        (
            "decades",
            balls(0.0, |n| turn(n) * 10f64.powf(1.0 - n.abs())),
        ),
        ("aside", balls(300.0, turn)),
    ];
    for (name, scene) in &scenes {
        for set in ["faces", "edges", "vertices", "grazing", "segments"] {
            for cull in [Cull::None, Cull::Back] {
                let tally = tally(scene, set, cull, &mut sound(scene));
                assert_eq!(
                    [tally.faults, tally.coarse_hits],
                    [0, 0],
                    "{name}, {set}, {cull}"
                );
            }
        }
    }
}

#[test]
fn only_a_tracer_that_takes_instances_gets_the_allowance() {
    let scene = balls(300.0, turn);
    let mut tracer = TwoLevels {
        admits_it: false,
        ..sound(&scene)
    };
    assert!(tally(&scene, "faces", Cull::None, &mut tracer).faults > 100);

    let flattened = Scene {
        instanced: None,
        ..scene.clone()
    };
    let [with, without] = [&scene, &flattened].map(|scene| {
        let mut tracer = CpuTracer::default();
        tracer.prepare(scene).unwrap();
        format!("{:?}", tally(scene, "edges", Cull::None, &mut tracer))
    });
    assert_eq!(with, without);
}

#[test]
fn the_allowance_does_not_hide_a_transform_that_is_slightly_wrong() {
    let scene = placed("forest", 640, 1.0, 0.0);
    let mut tracer = TwoLevels {
        flaw: |inverse| inverse * Affine3A::from_rotation_x(1e-4),
        ..sound(&scene)
    };
    let tally = tally(&scene, "faces", Cull::None, &mut tracer);
    assert!(tally.faults > 500 && tally.coarse_hits < 100, "{tally:?}");
}

#[test]
fn a_ray_may_slip_between_two_instances_but_not_through_one() {
    let square = [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    let tiles = [0.0, 1.0].map(|x| {
        let mut matrix = Instance::IDENTITY;
        matrix[0][3] = x;
        Instance::new(0, 2, matrix)
    });
    let scene = Scene::from_instances(&square, &[[0, 1, 2], [0, 2, 3]], &tiles).unwrap();
    let rays = [1.0, 0.5].map(|x| Ray::new([x, 0.5, 1.0], [0.0, 0.0, -1.0]));
    let chunk = RayChunk::new(&Truth::new(&scene), &rays[..], Query::Closest, Cull::None);
    for (takes_instances, expected) in [(true, [false, true]), (false, [true, true])] {
        let chunk = chunk.for_tracer(takes_instances);
        let judgements = chunk.judge(&[Hit::MISS; 2], Detail::Distance, false);
        assert!(
            judgements
                .unwrap()
                .iter()
                .map(|one| one.is_fault())
                .eq(expected)
        );
    }
}
