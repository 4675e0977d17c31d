//! The tests of a sphere and of a plane.

use std::sync::Arc;

use glam::DVec3;

use super::*;
use crate::base::random::{Purpose, Random};
use crate::geometry::shapes::{Plane, Primitive, exactly};
use crate::{Cull, Query};

const WEAK_SPOTS: [&str; 6] = ["outline", "distant", "close", "inside", "surface", "random"];

fn with_sphere_test(name: &str) -> Settings {
    Settings {
        sphere_test: name.parse().unwrap(),
        ..strict()
    }
}

/// On a lattice, where rays touch and start on surfaces exactly, or with numbers of very unlike sizes.
fn hard_pair(random: &mut Random) -> (Ray, [f32; 4], DVec3) {
    let spread = *random.pick(&[0.0, 0.0, 0.0, 3.0, 12.0, 60.0]);
    let [scale, length] = [0; 2].map(|_| match random.unit() < 0.5 {
        true => 1.0,
        false => (random.between(-1.0, 1.0) * (140.0 - spread))
            .min(120.0 - spread)
            .round()
            .exp2(),
    });
    let mut number = || match spread {
        0.0 => random.between(-3.5, 3.5).round(),
        _ => random.between(-1.0, 1.0) * random.between(-spread, spread).exp2(),
    };
    let [origin, centre, other] = [0; 3].map(|_| DVec3::new(number(), number(), number()));
    let radius = number().abs();
    let direction = match spread {
        0.0 => other,
        _ => centre + other.normalize() * radius - origin,
    };
    let ends =
        [0.0, 0.0, -1.0, 1.0, 2.0, f64::NEG_INFINITY].map(|end| (end * scale / length) as f32);
    let t_min = *random.pick(&ends);
    let t_max = random
        .pick(&[f32::MAX, f32::MAX, ends[3], ends[4]])
        .max(t_min);
    let ray = Ray::rounding(origin * scale, direction * length).within(t_min, t_max);
    (
        ray,
        (centre.extend(radius) * scale).as_vec4().into(),
        origin + other,
    )
}

#[test]
fn each_hard_pair_gets_the_true_answer_from_the_exact_tests() {
    let drawn = (0..6000).map(|index| hard_pair(&mut Random::new(Purpose::DeviceProbe, 29, index)));
    let drawn = Vec::from_iter(drawn.filter(|(ray, ..)| ray.is_usable()));
    let spheres = Scene::from_spheres(&Vec::from_iter(drawn.iter().map(|pair| pair.1))).unwrap();
    let plane = |&(_, [x, y, z, _], normal): &(Ray, [f32; 4], DVec3)| {
        Primitive::Plane(Plane {
            point: [x, y, z].into(),
            normal: normal.as_vec3(),
            material: 0,
        })
    };
    let planes = Scene {
        analytic: Arc::new(drawn.iter().map(plane).collect()),
        ..spheres.clone()
    };
    let pairs = Vec::from_iter(drawn.iter().map(|pair| pair.0).zip(0..));
    for scene in [spheres, planes] {
        let truly = |(ray, number): &(Ray, u32)| {
            let at = exactly::meet(&ray.into(), &*scene.primitive(*number), Cull::None);
            at.map(|at| at.distance.rounded() as f32)
        };
        let expected = Vec::from_iter(pairs.iter().map(truly));
        assert!((1000..5000).contains(&expected.iter().flatten().count()));
        assert!(expected.iter().filter(|&&t| t == Some(0.0)).count() > 10);
        for mut device in [test_device(), cpu()] {
            device.prepare(&scene).unwrap();
            let found = device.diagnose(&pairs, &with_kernel("exact")).unwrap();
            for ((found, &expected), pair) in found.iter().zip_eq(&expected).zip(&pairs) {
                let t = found.t.filter(|_| found.cause.is_none());
                // Under 2⁻¹⁰², half a step is no normal f32, so such a t is rounded up.
                let is_rounded_up =
                    expected.is_some_and(|truly| truly.abs() < 1e-30 && t == Some(truly.next_up()));
                assert!(
                    t == expected || is_rounded_up,
                    "{pair:?} and {:?}: {t:?}, not {expected:?}",
                    scene.primitive(pair.1)
                );
            }
        }
    }
}

#[test]
fn the_exact_kernel_has_no_wrong_answer_on_any_scene_with_spheres() {
    for mut device in [test_device(), cpu()] {
        for (name, scale, offset) in [
            ("spheres", 1.0, 0.0),
            ("spheres", 1e-25, 0.0),
            ("lesson", 1e25, 0.0),
            ("lesson", 1.0, 300.0),
            ("ground", 1.0, 0.0),
        ] {
            let scene = placed(name, 20, scale, offset);
            let rays = rays(&scene, &WEAK_SPOTS, 100);
            for &query in Query::ALL {
                let all = tally(
                    &mut device,
                    &scene,
                    &rays,
                    &Settings {
                        query,
                        ..with_kernel("exact")
                    },
                );
                assert_eq!(
                    (all.faults, all.largest_margin),
                    (0, None),
                    "{name} {scale} {query}"
                );
                assert!(all.true_hits > 300);
            }
        }
    }
}

#[test]
fn devices_give_the_same_bits_however_the_spheres_are_cut_into_dispatches() {
    let mut device = test_device();
    device.compute().unwrap().tuning.triangles_per_invocation = 128;
    for scene in [
        placed("spheres", 300, 1.0, 0.0),
        placed("lesson", 20, 1.0, 0.0),
    ] {
        let rays = rays(&scene, &WEAK_SPOTS, 60);
        for (name, &query) in ["lesson", "stable", "exact"]
            .into_iter()
            .cartesian_product(Query::ALL)
        {
            let settings = Settings {
                query,
                ..with_sphere_test(name)
            };
            let expected = trace(&mut cpu(), &scene, &rays, &settings);
            assert_same_bits(
                &trace(&mut device, &scene, &rays, &settings),
                &expected,
                &settings,
            );
        }
    }
}

#[test]
fn only_the_courses_test_has_faults_on_distant_spheres() {
    let scene = placed("spheres", 8, 1.0, 0.0);
    let rays = rays(&scene, &["distant"], 1000);
    let faults = ["lesson", "stable"]
        .map(|name| tally(&mut cpu(), &scene, &rays, &with_sphere_test(name)).faults);
    assert!(faults[0] > 500 && faults[1] == 0, "{faults:?}");
}

#[test]
fn the_truths_tree_hides_no_sphere() {
    for (scale, offset) in [(1.0, 0.0), (1e-30, 0.0), (1.0, 1e5)] {
        let scene = placed("spheres", 200, scale, offset);
        let truth = Truth::new(&scene);
        for ray in rays(&scene, &WEAK_SPOTS, 50) {
            let all = (0..200).filter_map(|number| truth.meet(&(&ray).into(), number, Cull::None));
            let nearest = all.map(|hit| hit.at.t).reduce(f64::min);
            assert_eq!(truth.closest(&ray, Cull::None).map(|hit| hit.at.t), nearest);
        }
    }
}
