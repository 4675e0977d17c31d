use glam::Vec3;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::geometry::scene::{Placement, SceneKind};

type Vector = [BigRational; 3];

fn rational(value: f32) -> BigRational {
    BigRational::from_float(value).unwrap()
}

fn minus(a: Vec3, b: Vec3) -> Vector {
    [0, 1, 2].map(|axis| rational(a[axis]) - rational(b[axis]))
}

fn determinant(a: &Vector, b: &Vector, c: &Vector) -> BigRational {
    [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
        .map(|(i, j, k)| &a[i] * (&b[j] * &c[k] - &b[k] * &c[j]))
        .into_iter()
        .sum()
}

/// Every triangle in turn, in fractions, with no code in common with the truth.
fn exhaustive(scene: &Scene, ray: &Ray, cull: Cull) -> Option<(u32, BigRational)> {
    let back = minus(Vec3::ZERO, ray.direction);
    let distance = |[a, b, c]: [Vec3; 3]| {
        let e1 = minus(b, a);
        let e2 = minus(c, a);
        let s = minus(ray.origin, a);
        let det = determinant(&back, &e1, &e2);
        if det.is_zero() || (cull == Cull::Back && det.is_negative()) {
            return None;
        }
        let [t, u, v] = [
            determinant(&s, &e1, &e2),
            determinant(&back, &s, &e2),
            determinant(&back, &e1, &s),
        ]
        .map(|x| x / &det);
        let inside = !u.is_negative() && !v.is_negative() && u + v <= BigInt::from(1).into();
        (inside && rational(ray.t_min) <= t && t <= rational(ray.t_max)).then_some(t)
    };
    let hits =
        (0..scene.triangles.len()).filter_map(|n| Some((n as u32, distance(scene.corners(n))?)));
    hits.min_by(|a, b| a.1.cmp(&b.1).then(b.0.cmp(&a.0)))
}

fn assert_exact(scene: &Scene, rays: &[Ray], cull: Cull) {
    let truth = Truth::new(scene);
    for ray in rays {
        let found = truth.closest(ray, cull);
        let expected = exhaustive(scene, ray, cull);
        assert_eq!(
            found.map(|hit| hit.primitive),
            expected.as_ref().map(|hit| hit.0),
            "{ray:?}"
        );
        if let Some((hit, (_, t))) = found.zip(expected) {
            assert!(
                (hit.at.t - t.to_f64().unwrap()).abs() <= hit.at.t_error,
                "{ray:?}"
            );
        }
    }
}

/// On a small lattice, rays often run exactly through edges and vertices, along faces and box
/// sides, and end exactly on a hit. Triangles often coincide or have no area.
fn lattice_point() -> impl Strategy<Value = Vec3> {
    [-2..=2i8, -2..=2, -2..=2].prop_map(|point: [i8; 3]| Vec3::from(point.map(f32::from)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn ties_edges_and_interval_ends_are_exact(
        points in prop::collection::vec(lattice_point(), 7),
        triangles in prop::collection::vec([0..7u32, 0..7, 0..7], 1..14),
        origins in prop::collection::vec(lattice_point(), 7),
        stretch in prop::sample::select(vec![1.0f32, 0.1, 3e-12, 7e11]),
        cull in prop::sample::select(Cull::ALL),
    ) {
        let positions = Vec::from_iter(points.iter().map(|&point| (point * stretch).to_array()));
        let scene = Scene::from_triangles(&positions, &triangles).unwrap();
        let mut rays = Vec::new();
        for (index, &origin) in origins.iter().enumerate() {
let vertex = points[index];
let edge = points[index].midpoint(points[(index + 1) % 7]);
            for target in [vertex, edge].into_iter().filter(|&target| target != origin) {
                let ray = Ray::new((origin * stretch).into(), (target - origin).into());
                rays.extend([ray, ray.within(0.0, stretch), ray.within(stretch, f32::MAX)]);
            }
        }
        assert_exact(&scene, &rays, cull);
    }
}

#[test]
fn every_ray_set_equals_the_exhaustive_loop() {
    for (name, scale, offset, sets) in [
        (
            "icosphere",
            1.0,
            0.0,
            &["random", "edges", "vertices", "grazing"][..],
        ),
        ("icosphere", 1e-9, 1e-5, &["edges", "vertices"]),
        ("slivers", 1e6, 0.0, &["faces", "grazing"]),
        ("mixed-sizes", 1.0, -100.0, &["faces"]),
    ] {
        let design = name.parse::<SceneKind>().unwrap().design(20).unwrap();
        let scene = design.place(Placement { scale, offset }).unwrap();
        for set in sets {
            assert_exact(
                &scene,
                &crate::rays(&scene, set, 40, 1).unwrap(),
                Cull::None,
            );
        }
    }
}

#[test]
fn rays_that_start_on_a_surface_equal_the_exhaustive_loop() {
    for name in ["icosphere", "room"] {
        let scene = Scene::load(name, 20).unwrap();
        let mut rays = crate::rays(&scene, "bounce", 60, 1).unwrap();
        rays.iter_mut().for_each(|ray| ray.t_min = 0.0);
        for &cull in Cull::ALL {
            assert_exact(&scene, &rays, cull);
        }
        let hits = Truth::new(&scene).hits(&rays, Cull::None).unwrap();
        assert!(hits.iter().all(|hit| hit.t.is_sign_positive()));
        assert!(hits.iter().filter(|hit| hit.t < 1e-5).count() > 15);
    }
}

#[test]
fn the_tree_hides_nothing_in_a_scene_built_in_parallel() {
    let truth = Truth::new(&Scene::load("soup", 70_000).unwrap());
    for ray in crate::rays(truth.scene(), "random", 60, 0).unwrap() {
        let all =
            (0..70_000).filter_map(|primitive| truth.meet(&(&ray).into(), primitive, Cull::None));
        assert_eq!(
            truth.closest(&ray, Cull::None),
            all.min_by(|a, b| a.at.t.total_cmp(&b.at.t))
        );
    }
}

#[test]
fn spheres_and_planes_are_exact_at_tangents_ties_and_interval_ends() {
    let truth = Truth::new(&Scene::load("lesson", 20).unwrap());
    let closest = |ray: Ray| {
        truth
            .closest(&ray, Cull::None)
            .map(|hit| (hit.primitive, hit.at.t))
    };
    // Sphere 0 has radius 0.375, and rests on the floor, primitive 3, at x = −1 and z = 0.5.
    let down = Ray::new([-1.0, 2.0, 0.5], [0.0, -1.0, 0.0]);
    assert_eq!(closest(down), Some((0, 1.25)));
    assert_eq!(closest(down.within(0.0, 1.25)), Some((0, 1.25)));
    assert_eq!(closest(down.within(0.0, 1.25f32.next_down())), None);
    assert_eq!(closest(down.within(1.5, 9.0)), Some((3, 2.0)));
    let tangent = |y: f32| Ray::new([-3.0, y, 0.5], [1.0, 0.0, 0.0]).within(0.0, 2.5);
    assert_eq!(
        (closest(tangent(0.75)), closest(tangent(0.75f32.next_up()))),
        (Some((0, 2.0)), None)
    );
    assert_eq!(closest(Ray::new([5.0, 0.0, 5.0], [1.0, 0.0, 0.0])), None);
}

/// A closed tube of long, thin triangles with a fan at each end, lying across all three axes.
fn tube(segments: u32, scale: f32, offset: f32) -> Scene {
    let turn = glam::Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    let rim = (0..segments).flat_map(|segment| {
        let (y, x) = (segment as f32 / segments as f32 * std::f32::consts::TAU).sin_cos();
        [Vec3::new(x, y, 0.0), Vec3::new(x, y, 10.0)]
    });
    let positions = Vec::from_iter(rim.map(|point| (turn * point * scale + offset).to_array()));
    let mut triangles = Vec::new();
    for at in (0..2 * segments).step_by(2) {
        let next = (at + 2) % (2 * segments);
        triangles.extend([[at, next, next + 1], [at, next + 1, at + 1]]);
        triangles.extend([[0, next, at], [1, at + 1, next + 1]]);
    }
    Scene::from_triangles(&positions, &triangles).unwrap()
}

fn tests_per_ray(truth: &Truth, rays: &[Ray]) -> usize {
    let tests = rays
        .iter()
        .map(|ray| truth.near(ray.into(), |_| 0.0).count());
    tests.sum::<usize>() / rays.len()
}

#[test]
fn oriented_boxes_hide_nothing_and_spare_most_thin_triangles() {
    for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (1e9, 0.0), (1.0, 300.0)] {
        let truth = Truth::new(&tube(600, scale, offset));
        let scene = truth.scene();
        let mut rays = Vec::new();
        for set in ["random", "edges", "vertices", "grazing"] {
            rays.extend(crate::rays(scene, set, 100, 0).unwrap());
        }
        // From a corner, so exactly on the sides of boxes: along an edge, and across the tube.
        for [a, b, c] in (0..2400)
            .step_by(61)
            .map(|triangle| scene.corners(triangle))
        {
            let directions = [b - a, c - a, Vec3::X]
                .into_iter()
                .filter(|way| *way != Vec3::ZERO);
            rays.extend(directions.map(|way| Ray::new(a.into(), way.into())));
        }
        for ray in &rays {
            let meets = |&triangle: &u32| truth.meet(&ray.into(), triangle, Cull::None).is_some();
            assert_eq!(
                truth.passages(&ray.into(), Cull::None).len(),
                (0..2400).filter(meets).count(),
                "{ray:?}"
            );
        }
        assert!(tests_per_ray(&truth, &rays[..100]) < 60);
    }
}

#[test]
fn equal_triangles_cost_one_test_and_the_last_wins() {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.1, 0.3], [0.2, 1.0, 0.7]];
    let triangles = [[0, 1, 2], [1, 2, 0], [2, 1, 0]].repeat(30);
    let truth = Truth::new(&Scene::from_triangles(&corners, &triangles).unwrap());
    let rays = crate::rays(truth.scene(), "faces", 20, 0).unwrap();
    for &cull in Cull::ALL {
        assert_exact(truth.scene(), &rays, cull);
    }
    assert_eq!(
        (
            tests_per_ray(&truth, &rays),
            truth.count(&rays[0], Cull::None)
        ),
        (2, 90)
    );
}

/// Fails unless the tree gives every triangle that the ray hits, and gives their number.
fn hits_in_tree(truth: &Truth, ray: &Ray) -> usize {
    let all = 0..truth.scene().primitive_count();
    let hits = Vec::from_iter(all.filter(|&triangle| truth.is_hit(ray, triangle, Cull::None)));
    let near = Vec::from_iter(truth.near(ray.into(), |_| 0.0));
    assert!(hits.iter().all(|hit| near.contains(hit)), "{ray:?}");
    hits.len()
}

#[test]
fn boxes_in_f32_hide_nothing_from_any_distance_at_any_scale() {
    for (name, scale, offset) in [
        ("boxes", 1.0, 0.0),
        ("boxes", 0.3, 777.7),
        ("boxes", 1e-42, 0.0),
        ("boxes", 1e36, 0.0),
        ("icosphere", 1e-3, -5.0),
        ("icosphere", 1e-30, 0.0),
    ] {
        let truth = Truth::new(&crate::geometry::scene::tests::placed(
            name, 80, scale, offset,
        ));
        let scene = truth.scene();
        let mut hits = 0;
        // A vertex lies on the sides of boxes, and these rays meet it exactly.
        for (index, &vertex) in (0..).zip(scene.positions.iter()) {
            let far = 10f32.powi(index % 38);
            let along = |axis: usize| {
                let mut origin = vertex;
                origin[axis] = far;
                Ray::new(origin.into(), (Vec3::AXES[axis] * -far).into())
            };
            let tiny = Vec3::new(1.0, f32::from_bits(1), -0.0);
            let mut rays = vec![along(0), along(1), along(2)];
            rays.push(Ray::new(vertex.into(), tiny.into()).within(0.0, 0.0));
            let to_vertex = Ray::new([0.0; 3], vertex.into()).within(1.0, 1.0);
            let from_far = Ray::new((vertex * 2f32.powi(index % 60)).into(), (-vertex).into());
            rays.extend([to_vertex, from_far]);
            let usable = rays.iter().filter(|ray| ray.is_usable());
            hits += usable.map(|ray| hits_in_tree(&truth, ray)).sum::<usize>();
        }
        assert!(hits > 10 * scene.positions.len(), "{name} at {scale}");
    }
}

#[test]
fn one_triangle_far_away_does_not_blur_the_rest() {
    let ball = crate::geometry::scene::tests::placed("icosphere", 1280, 0.01, 0.0);
    let rays = crate::rays(&ball, "edges", 50, 0).unwrap();
    for far in [1e10, 1e30, f32::MAX] {
        let mut positions = Vec::from_iter(ball.positions.iter().map(|at| at.to_array()));
        let next = positions.len() as u32;
        positions.extend(Vec3::AXES.map(|axis| (far * (1.0 - axis / 2.0)).to_array()));
        let mut triangles = Vec::from_iter(ball.triangles.iter().map(|triangle| triangle.indices));
        triangles.push([next, next + 1, next + 2]);
        let truth = Truth::new(&Scene::from_triangles(&positions, &triangles).unwrap());
        assert!(rays.iter().all(|ray| hits_in_tree(&truth, ray) > 0));
        assert!(tests_per_ray(&truth, &rays) < 20, "{far}");
    }
}

#[test]
fn a_ray_that_drifts_by_a_subnormal_step_is_followed() {
    // It starts beside the triangle's box, and has moved into it by the time that it gets there.
    let corners = [[1e30, 1e-12, -1.0], [1e30, 1e-12, 1.0], [1e30, 1.0, 0.0]];
    let truth = Truth::new(&Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap());
    let ray = Ray::new([0.0; 3], [1.0, 1e-41, 0.0]);
    assert_eq!(hits_in_tree(&truth, &ray), 1);
}

#[test]
fn only_what_is_truly_near_is_within_a_radius() {
    // The ray goes through the box of each triangle, and passes the first at a distance of 0.35.
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let truth = Truth::new(&Scene::from_triangles(&corners, &[[0, 1, 2], [1, 3, 2]]).unwrap());
    let ray = WideRay::from(&Ray::new([0.75, 0.75, 1.0], [0.0, 0.0, -1.0]));
    assert_eq!(truth.near(ray, |_| 0.3).count(), 2);
    assert_eq!(Vec::from_iter(truth.within(ray, 0.3)), [1]);
    assert_eq!(truth.within(ray, 0.4).count(), 2);
}

#[test]
fn the_shortcuts_to_what_is_within_a_radius_agree_with_measuring_every_triangle() {
    for (name, radius) in [("icosphere", 0.3), ("slivers", 0.05)] {
        let scene = crate::geometry::scene::tests::placed(name, 320, 1.0, 0.0);
        let truth = Truth::new(&scene);
        let mut all = 0;
        for ray in crate::rays(&scene, "segments", 100, 0).unwrap() {
            let ray = WideRay::from(&ray);
            let frame = RayFrame::of(&ray);
            let clearance = |number| scene.primitive(number).seen(&frame).clearance(frame.depths);
            let expected = (0..scene.primitive_count()).filter(|&at| clearance(at) <= radius);
            let mut found = Vec::from_iter(truth.within(ray, radius));
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter(expected), "{name}");
            all += found.len();
        }
        assert!(all > 200, "{name}: {all}");
    }
}

#[test]
fn no_scene_makes_a_tree_too_deep_for_its_stack() {
    fn levels(node: &bvh::BvhNode) -> usize {
        1 + node.children.iter().map(levels).max().unwrap_or(0)
    }
    // Each is a little larger than the last, so a cut by area takes off only a few, and one ray meets all.
    let corners = |index: i32| {
        let size = 1.02f32.powi(index - 4000);
        [
            [size, -size, -size],
            [size, 3.0 * size, -size],
            [size, -size, 3.0 * size],
        ]
    };
    let positions = Vec::from_iter((0..8000).flat_map(corners));
    let triangles = Vec::from_iter((0..8000).map(|index| [0, 1, 2].map(|at| 3 * index + at)));
    let truth = Truth::new(&Scene::from_triangles(&positions, &triangles).unwrap());
    assert!((17..=bvh::MAX_DEPTH).contains(&levels(&truth.bvh.root)));
    for (ray, first) in [
        (Ray::new([0.0; 3], [1.0, 0.0, 0.0]), 0),
        (Ray::new([1e36, 0.0, 0.0], [-1.0, 0.0, 0.0]), 7999),
    ] {
        assert_eq!(truth.count(&ray, Cull::None), 8000);
        assert_eq!(truth.closest(&ray, Cull::None).unwrap().primitive, first);
    }
}
