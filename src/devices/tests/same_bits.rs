//! Under `strict`, nothing but the kernel decides a hit.

use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::devices::compute::tuning::Tuning;
use crate::vulkan::tests::oldest_adapter;
use crate::{Cull, Kernel, Query};

const HARD_RAYS: [&str; 4] = ["random", "edges", "vertices", "grazing"];

#[test]
fn loop_and_device_change_no_bit_for_any_kernel() {
    let mut device = test_device();
    let scene = placed("lesson", 320, 1.0, 0.0);
    let rays = rays(&scene, &HARD_RAYS, 600);
    for (kernel, &cull) in Kernel::built_in().zip(Cull::ALL.iter().cycle()) {
        let simple = Settings {
            kernel,
            cull,
            schedule: Loop::Simple,
            ..strict()
        };
        let expected = trace(&mut cpu(), &scene, &rays, &simple);
        let tuned = Settings {
            schedule: Loop::Tuned,
            ..simple.clone()
        };
        assert_same_bits(&trace(&mut cpu(), &scene, &rays, &tuned), &expected, &tuned);
        for settings in [&simple, &tuned] {
            assert_same_bits(
                &trace(&mut device, &scene, &rays, settings),
                &expected,
                settings,
            );
        }
        let pairs = Vec::from_iter(
            rays.iter()
                .zip((0..scene.primitive_count()).cycle())
                .map(|(&ray, n)| (ray, n)),
        );
        let mut cpu = cpu();
        cpu.prepare(&scene).unwrap();
        assert_eq!(
            device.diagnose(&pairs, &tuned).unwrap(),
            cpu.diagnose(&pairs, &tuned).unwrap(),
            "{tuned:?}"
        );
    }
}

#[test]
fn batches_pages_and_slices_change_no_bit_and_no_tie() {
    // Every triangle is there twice, far apart in the order, so that every hit on one is a tie.
    let mut scene = placed("lesson", 500, 1.0, 0.0);
    scene.triangles = Arc::new(scene.triangles.repeat(2));
    let rays = rays(&scene, &["random", "faces"], 777);
    let mut device = test_device();
    for &query in Query::ALL {
        for schedule in loops_of(&mut device) {
            let settings = Settings {
                query,
                schedule,
                ..strict()
            };
            let expected = trace(
                &mut cpu(),
                &scene,
                &rays,
                &Settings {
                    schedule: Loop::Simple,
                    ..settings.clone()
                },
            );
            let is_second_copy = |hit: &&Hit| hit.primitive() > Some(504);
            assert_eq!(
                expected.iter().any(|hit| is_second_copy(&hit)),
                query == Query::Closest
            );
            for (most_pairs, page_bytes, wanted_workgroups) in [
                (1 << 14, 1 << 20, 1),
                (1 << 18, 14_000, 40),
                (1 << 30, 1 << 20, 4000),
            ] {
                let tuning = &mut device.compute().unwrap().tuning;
                tuning.most_pairs = most_pairs;
                tuning.page_bytes = page_bytes;
                tuning.wanted_workgroups = wanted_workgroups;
                assert_same_bits(
                    &trace(&mut device, &scene, &rays, &settings),
                    &expected,
                    (&settings, most_pairs),
                );
                device.check_prepared().unwrap();
            }
        }
    }
}

#[test]
fn the_last_of_over_200_000_triangles_is_found() {
    let mut positions = [[9.0, 9.0, 0.0], [9.5, 9.0, 0.0], [9.0, 9.5, 0.0]].to_vec();
    positions.extend([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let triangles = [vec![[0, 1, 2]; 210_000], vec![[3, 4, 5]]].concat();
    let scene = Scene::from_triangles(&positions, &triangles).unwrap();
    let mut device = test_device();
    // The second ray survives every filter, which takes the most iterations that a loop can.
    let rays = [0.25, 9.125]
        .map(|at| Ray::new([at, at, 1.0], [0.0, 0.0, -1.0]))
        .repeat(256);
    for schedule in loops_of(&mut device) {
        let hits = trace(
            &mut device,
            &scene,
            &rays,
            &Settings {
                schedule,
                ..Settings::default()
            },
        );
        assert_eq!(
            [hits[510].primitive, hits[511].primitive],
            [210_000, 209_999],
            "{schedule}"
        );
    }
}

#[test]
fn screening_loses_no_true_hit_at_any_scale_offset_or_distance() {
    let mut device = test_device();
    let keeps_subnormals = device
        .describe(false)
        .unwrap()
        .arithmetic
        .unwrap()
        .keeps_subnormals;
    let placements = [
        (1.0, 0.0),
        (1e-9, 0.0),
        (1e9, -3e11),
        (1.0, 3e4),
        (1e-4, 1.0),
    ];
    for (name, sets) in [
        ("icosphere", &HARD_RAYS[..]),
        ("slivers", &["faces"]),
        ("mixed-sizes", &["faces"]),
    ] {
        for (scale, offset) in placements {
            let scene = placed(name, 320, scale, offset);
            let mut rays = rays(&scene, sets, 500);
            // The same lines from far away, and along the axes, where the screen's frame is special.
            for (index, ray) in rays.clone().into_iter().enumerate() {
                let far = scale as f32 * 10f32.powi(index as i32 % 6);
                let axis = glam::Vec3::AXES[index % 3];
                let corner = scene.positions[index % scene.positions.len()];
                rays.push(Ray {
                    origin: ray.origin - ray.direction * far,
                    direction: ray.direction * 1e-3,
                    ..ray
                });
                rays.push(Ray::new((corner - axis * far).into(), axis.into()));
            }
            let tuned = Settings {
                epsilon: 0.0,
                ..strict()
            };
            let screened = Settings {
                schedule: Loop::Screened,
                ..tuned.clone()
            };
            let true_hits = Truth::new(&scene).hits(&rays, Cull::None).unwrap();
            let [on_device, on_cpu] = [&mut device, &mut cpu()].map(|device| {
                let [kept, all] =
                    [&screened, &tuned].map(|settings| trace(device, &scene, &rays, settings));
                for ray in
                    (0..rays.len()).filter(|&ray| all[ray].primitive == true_hits[ray].primitive)
                {
                    assert_eq!(
                        kept[ray], all[ray],
                        "{name} at {scale}, {offset}: {:?}",
                        rays[ray]
                    );
                }
                kept
            });
            // The cube of the smallest triangles is subnormal here, where `strict` promises nothing.
            if keeps_subnormals || (name, scale) != ("mixed-sizes", 1e-9) {
                assert_same_bits(&on_device, &on_cpu, (name, scale, offset));
            }
        }
    }
}

#[test]
fn order_changes_no_closest_hit() {
    let mut device = test_device();
    let scene = placed("lesson", 320, 1.0, 0.0);
    let rays = rays(&scene, &["random", "camera"], 2000);
    let expected = trace(&mut device, &scene, &rays, &strict());
    assert!((0..5).all(|primitive| expected.iter().any(|hit| hit.primitive == primitive)));
    device.compute().unwrap().tuning.triangles_first = true;
    assert_same_bits(
        &trace(&mut device, &scene, &rays, &strict()),
        &expected,
        "triangles first",
    );

    let mut order = Vec::from_iter(0..scene.triangles.len());
    order.sort_by_key(|&index| crate::base::random::scramble(index as u64));
    let shuffled = Scene {
        triangles: Arc::new(order.iter().map(|&index| scene.triangles[index]).collect()),
        ..scene.clone()
    };
    let mut hits = trace(&mut device, &shuffled, &rays, &strict());
    for hit in hits
        .iter_mut()
        .filter(|hit| hit.found() && hit.primitive >= 4)
    {
        hit.primitive = 4 + order[hit.primitive as usize - 4] as u32;
    }
    assert_same_bits(&hits, &expected, "shuffled");
}

#[test]
fn a_shadow_is_exactly_where_the_closest_hit_finds_something() {
    let mut device = test_device();
    let scene = placed("lesson", 320, 1.0, 0.0);
    let mut rays = rays(&scene, &HARD_RAYS, 500);
    // Intervals that end on a hit, and just short of it.
    for (ray, hit) in rays
        .clone()
        .iter()
        .zip_eq(trace(&mut device, &scene, &rays, &strict()))
    {
        rays.extend([
            ray.within(0.0, hit.t),
            ray.within(0.0, hit.t.next_down()),
            ray.within(hit.t.next_up(), 2.0),
        ]);
    }
    let mut found = |query| {
        Vec::from_iter(
            trace(&mut device, &scene, &rays, &Settings { query, ..strict() })
                .iter()
                .map(Hit::found),
        )
    };
    let closest = found(Query::Closest);
    assert!(closest.contains(&true) && closest.contains(&false));
    assert_eq!(found(Query::Shadow), closest);
}

/// GPUs get other shaders than software devices do. Each kind is tested on whichever device is here.
#[test]
fn the_shaders_for_gpus_and_for_software_give_the_same_bits() {
    // With spheres and a plane, and with a last tile that is partly filled.
    let scene = placed("lesson", 320, 1.0, 0.0);
    let rays = rays(&scene, &HARD_RAYS, 300);
    let mut device = test_device();
    let mut cases =
        Vec::from_iter(Kernel::built_in().map(|kernel| Settings { kernel, ..strict() }));
    for schedule in loops_of(&mut device) {
        cases.extend(Query::ALL.iter().map(|&query| Settings {
            schedule,
            query,
            ..strict()
        }));
    }
    for settings in cases {
        let on_cpu = Settings {
            schedule: if settings.schedule == Loop::Matrix {
                Loop::Screened
            } else {
                settings.schedule
            },
            ..settings.clone()
        };
        let expected = trace(&mut cpu(), &scene, &rays, &on_cpu);
        for tuning in [Tuning::for_gpu(), Tuning::for_software()] {
            // A device that wants few workgroups gets four rays in each invocation, and else one.
            for wanted_workgroups in [8, 8192] {
                let tuning = Tuning {
                    wanted_workgroups,
                    ..tuning.clone()
                };
                let shape = tuning.shape(
                    &Settings::default(),
                    None,
                    rays.len(),
                    scene.triangles.len(),
                );
                assert_eq!(shape.rays_per_invocation == 4, wanted_workgroups == 8);
                device.compute().unwrap().tuning = tuning.clone();
                assert_same_bits(
                    &trace(&mut device, &scene, &rays, &settings),
                    &expected,
                    (&settings, tuning),
                );
            }
        }
    }
}

#[test]
fn vulkan_1_1_is_enough_for_every_kernel_probe_and_loop_but_matrix() {
    let mut device = Device::on(oldest_adapter()).unwrap();
    let scene = placed("lesson", 320, 1.0, 0.0);
    let rays = rays(&scene, &["edges"], 500);
    let loops = loops_of(&mut device);
    assert_eq!(loops, [Loop::Tuned, Loop::Simple, Loop::Screened]);
    let with_each_loop = |kernel: Kernel| loops.iter().map(move |&one| (kernel.clone(), one));
    for (kernel, schedule) in Kernel::built_in().flat_map(with_each_loop) {
        let settings = Settings {
            kernel,
            schedule,
            ..strict()
        };
        let [found, expected] = [&mut device, &mut cpu()].map(|device| {
            let tally = tally(device, &scene, &rays, &settings);
            let records = device.hit_records(&rays, &settings).unwrap();
            (crate::Row::default().with_tally(&tally), records)
        });
        assert_eq!(found, expected, "{settings:?}");
    }
    device.check_prepared().unwrap();
    assert!(
        device
            .describe(false)
            .unwrap()
            .arithmetic
            .unwrap()
            .strict_is_exact
    );
}
