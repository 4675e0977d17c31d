//! The pre-test of `tuned` rejects nothing that its kernel accepts, not even a false hit.

use super::*;
use crate::Kernel;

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
        simple.iter().zip(&tuned).filter(|(a, b)| a != b).count()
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
