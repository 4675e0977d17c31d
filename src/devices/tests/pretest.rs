//! The pre-test of `tuned` rejects nothing that its kernel accepts, not even a false hit.

use glam::Vec3;
use itertools::Itertools;

use super::*;
use crate::Kernel;
use crate::base::random::{Purpose, Random};

/// Cases in which rounding decides what a kernel accepts, and in which it overflows or underflows.
fn hard_cases() -> impl Iterator<Item = (Scene, Vec<Ray>)> {
    let aimed = &["coplanar", "grazing", "vertices", "axial"][..];
    let faces = &["coplanar", "grazing", "faces"][..];
    let cases = [
        ("icosphere", aimed, 0, 0.0),
        ("icosphere", aimed, 0, 3e4),
        ("icosphere", aimed, 26, 0.0),
        ("icosphere", aimed, 43, 0.0),
        ("boxes", aimed, -26, 0.0),
        ("boxes", aimed, -40, 0.0),
        ("slivers", faces, 0, 0.0),
        ("mixed-sizes", faces, 0, 0.0),
    ];
    cases.into_iter().map(|(name, sets, exponent, offset)| {
        let scale = 2f32.powi(exponent);
        let scene = placed(name, 120, scale.into(), offset);
        let mut rays = rays(&scene, sets, 250);
        // The same lines from far away, and with directions of other lengths.
        for (index, ray) in (0..).zip(rays.clone()) {
            rays.push(Ray {
                origin: ray.origin - ray.direction * scale * 10f32.powi(index % 8),
                direction: ray.direction * 10f32.powi(index % 21 - 10),
                ..ray
            });
        }
        (scene, rays)
    })
}

/// How many hits of `tuned` are not those of `simple`.
fn differences(device: &mut Device, kernel: &Kernel) -> usize {
    let of_case = |(scene, rays): (Scene, Vec<Ray>)| {
        let [simple, tuned] = [Loop::Simple, Loop::Tuned].map(|schedule| {
            let settings = Settings {
                kernel: kernel.clone(),
                schedule,
                epsilon: 0.0,
                ..strict()
            };
            trace(device, &scene, &rays, &settings)
        });
        assert!(!simple.is_empty());
        simple.iter().zip_eq(&tuned).filter(|(a, b)| a != b).count()
    };
    hard_cases().map(of_case).sum()
}

#[test]
fn tuned_gives_the_hits_of_simple_where_rounding_decides() {
    let mut device = test_device();
    // `exact` is held against the truth in every loop.
    for kernel in Kernel::built_in().filter(|kernel| !kernel.is_exact()) {
        assert_eq!(differences(&mut device, &kernel), 0, "{kernel}");
    }
}

#[test]
fn a_much_smaller_margin_changes_hits() {
    let change = ["PRETEST_MARGIN = 1.0 / 32768.0", "PRETEST_MARGIN = 1e-9"];
    assert!(
        planting(change, || differences(
            &mut test_device(),
            &Kernel::default()
        )) > 10
    );
}

/// One needle with rays through it: a reported pair first, and then seeded ones of every slenderness.
fn needles() -> impl Iterator<Item = (Scene, Vec<Ray>)> {
    let reported = [
        [0.169_129_2, -0.094_704_57, -0.234_841_75],
        [0.134_987_41, -0.145_531_74, -0.222_380_73],
        [0.169_137_57, -0.094_692_156, -0.234_844_8],
    ];
    let ray = Ray::new(
        [0.256_151_9, -0.005_590_822, -0.384_574_26],
        [-0.487_157_82, -0.555_077_55, 0.674_215_2],
    );
    let scene = Scene::from_triangles(&reported, &[[0, 1, 2]]).unwrap();
    let seeded = (0..40).map(|index| {
        let mut random = Random::new(Purpose::DeviceProbe, 1, index);
        let width = random.decades(-7.0, -3.0) as f32;
        let mut point = || Vec3::from([(); 3].map(|()| random.decades(-1.0, 0.0) as f32));
        let [a, b, aside] = [point(), point(), point()];
        let corners = [a, b, a + aside * width].map(Into::into);
        let scene = Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap();
        let rays = rays(&scene, &["faces"], 1000);
        (scene, rays)
    });
    [(scene, vec![ray])].into_iter().chain(seeded)
}

/// How many hits on needles `baldwin-weber` finds in `other`, and how many of those `tuned` loses.
fn found_and_lost(arithmetic: Arithmetic, other: Loop) -> [usize; 2] {
    let mut device = test_device();
    let [mut found, mut lost] = [0; 2];
    for (scene, rays) in needles() {
        let [expected, tuned] = [other, Loop::Tuned].map(|schedule| {
            let settings = Settings {
                schedule,
                arithmetic,
                ..with_kernel("baldwin-weber")
            };
            trace(&mut device, &scene, &rays, &settings)
        });
        for (_, tuned) in expected.iter().zip_eq(tuned).filter(|(hit, _)| hit.found()) {
            found += 1;
            lost += usize::from(!tuned.found());
        }
    }
    [found, lost]
}

#[test]
fn the_pretest_of_baldwin_weber_loses_no_hit_on_a_needle() {
    // Under `native` a driver may round the kernel itself differently in `simple`. `screened` calls
    // it from the same code as `tuned` does.
    for (arithmetic, other) in [
        (Arithmetic::Strict, Loop::Simple),
        (Arithmetic::Native, Loop::Screened),
    ] {
        let [found, lost] = found_and_lost(arithmetic, other);
        assert!(found > 2000 && lost == 0, "{arithmetic}: {lost} of {found}");
    }
    let change = ["PRETEST_MARGIN = 1.0 / 32768.0", "PRETEST_MARGIN = 0.0"];
    let [_, lost] = planting(change, || found_and_lost(Arithmetic::Strict, Loop::Simple));
    assert!(lost > 10);
}

#[test]
fn skipping_hopeless_pairs_changes_no_hit_not_even_a_false_one() {
    let mut skipping = cpu();
    skipping.skip_hopeless_pairs();
    // With many tiles, most are skipped.
    let large = [
        ("icosphere", 1.0, 0.0),
        ("icosphere", 7e14, 0.0),
        ("room", 1.0, 0.0),
        ("boxes", 1.0, 100.0),
        ("slivers", 1.0, 0.0),
    ]
    .map(|(name, scale, offset)| {
        let scene = placed(name, 1500, scale, offset);
        // The course's test overflows before it finds a hit to leave from.
        let last = if scale == 1.0 { "bounce" } else { "faces" };
        let rays = rays(&scene, &["coplanar", "grazing", "random", last], 500);
        (scene, rays)
    });
    for (scene, mut rays) in hard_cases().chain(large) {
        // A single ray that is out of range would leave all of them to the plain loop.
        let sorted = crate::tracer::cpu::SortedScene::of(&scene);
        rays.retain(|ray| sorted.suits(ray));
        assert!(rays.len() > 500);
        for (kernel, query) in Kernel::built_in().cartesian_product(crate::Query::ALL) {
            let settings = Settings {
                kernel,
                query: *query,
                epsilon: 0.0,
                ..Settings::default()
            };
            let [found, expected] =
                [&mut skipping, &mut cpu()].map(|device| trace(device, &scene, &rays, &settings));
            let bits = bytemuck::cast_slice::<Hit, u32>;
            assert!(bits(&found) == bits(&expected), "{settings:?}");
        }
    }
}
