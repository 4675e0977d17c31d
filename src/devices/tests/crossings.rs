//! Counts of crossings: the `exact` kernel and the truth, against an oracle that really moves the ray.

use std::array::from_fn;
use std::collections::BTreeSet;

use num_rational::BigRational;
use num_traits::{Signed, Zero};

use super::hard_pairs::HardPairs;
use super::*;
use crate::base::random::{Purpose, Random};
use crate::judge::count::CountedRay;
use crate::{Cause, Cull, Kernel, Query, Severity, Verdict};

type RationalPoint = [BigRational; 3];

fn rational(point: [f32; 3]) -> RationalPoint {
    point.map(|value| BigRational::from_float(value).unwrap())
}

fn minus(a: &RationalPoint, b: &RationalPoint) -> RationalPoint {
    from_fn(|axis| &a[axis] - &b[axis])
}

fn volume(a: &RationalPoint, b: &RationalPoint, c: &RationalPoint) -> BigRational {
    let term =
        |i: usize| &a[i] * (&b[(i + 1) % 3] * &c[(i + 2) % 3] - &b[(i + 2) % 3] * &c[(i + 1) % 3]);
    term(0) + term(1) + term(2)
}

/// Whether the ray passes strictly inside the triangle, once it has taken this step. The interval is that of
/// the ray itself.
fn oracle(ray: &Ray, corners: [[f32; 3]; 3], step: &RationalPoint) -> bool {
    let d = rational(ray.direction());
    let seen = corners.map(|corner| minus(&rational(corner), &rational(ray.origin())));
    let [a, b, c] = seen.each_ref().map(|corner| minus(corner, step));
    let sides = [volume(&d, &b, &c), volume(&d, &c, &a), volume(&d, &a, &b)];
    if !(sides.iter().all(Signed::is_positive) || sides.iter().all(Signed::is_negative)) {
        return false;
    }
    let t = volume(&seen[0], &seen[1], &seen[2]) / sides.iter().sum::<BigRational>();
    let [first, last, _] = rational([ray.t_min(), ray.t_max(), 0.0]);
    first <= t && t <= last
}

fn oracle_count(scene: &Scene, ray: &Ray, step: &RationalPoint) -> u32 {
    scene
        .triangles()
        .filter(|&(_, corners)| oracle(ray, corners, step))
        .count() as u32
}

/// The usual rule, with a step that is small enough for numbers of so many bits.
fn usual_step(bits: i32) -> RationalPoint {
    from_fn(|axis| BigRational::from_integer(2.into()).pow(-bits * (axis as i32 + 1)))
}

fn counting(kernel: &str) -> Settings {
    Settings {
        query: Query::Crossings,
        ..with_kernel(kernel)
    }
}

/// Loose triangles and rays on one small lattice, so that nearly every ray has a tie.
fn on_small_lattice(seed: u64, triangles: usize, rays: usize) -> (Scene, Vec<Ray>) {
    let mut random = Random::new(Purpose::DeviceProbe, seed, 29);
    let mut point = || from_fn(|_| *random.pick(&[-1.0, 0.0, 1.0, 2.0]));
    let positions = Vec::from_iter((0..3 * triangles).map(|_| point()));
    let faces =
        Vec::from_iter((0..triangles as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)));
    let rays = (0..rays).map(|_| Ray::new(point(), point()).within(-0.37, 7.3));
    (
        Scene::from_triangles(&positions, &faces).unwrap(),
        rays.filter(Ray::is_usable).collect(),
    )
}

#[test]
fn exact_and_the_truth_count_as_the_oracle_does_in_every_loop() {
    let mut device = test_device();
    let boxes = placed("boxes", 48, 1.0, 0.0);
    let at_boxes = rays(
        &boxes,
        &["lattice", "edges", "vertices", "axial", "coplanar"],
        30,
    );
    for (scene, rays) in [on_small_lattice(0, 30, 250), (boxes, at_boxes)] {
        let step = usual_step(300);
        let expected = Vec::from_iter(rays.iter().map(|ray| oracle_count(&scene, ray, &step)));
        assert_eq!(
            Truth::new(&scene).crossings(&rays, Cull::None).unwrap(),
            expected
        );
        let expected = Vec::from_iter(expected.into_iter().map(Hit::crossings));
        assert_same_bits(
            &trace(&mut cpu(), &scene, &rays, &counting("exact")),
            &expected,
            "cpu",
        );
        for schedule in loops_of(&mut device) {
            let settings = Settings {
                schedule,
                ..counting("exact")
            };
            assert_same_bits(
                &trace(&mut device, &scene, &rays, &settings),
                &expected,
                schedule,
            );
        }
        let copied = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kernels/exact.glsl");
        assert_same_bits(
            &trace(&mut device, &scene, &rays, &counting(copied)),
            &expected,
            copied,
        );
        assert_ne!(
            trace(&mut cpu(), &scene, &rays, &counting("watertight")),
            expected
        );
    }
}

#[test]
fn ties_are_broken_alike_for_numbers_of_every_size() {
    let HardPairs { scene, pairs } = HardPairs::new(1, 20_000);
    let truth = Truth::new(&scene);
    let truly = |&(ray, number): &(Ray, u32)| {
        let mut passages = Vec::new();
        truth.add_passages(&(&ray).into(), number, Cull::None, &mut passages);
        passages
            .first()
            .map(|one| (one.is_on_edge(), one.times() > 0))
    };
    let expected = Vec::from_iter(pairs.iter().map(truly));
    let step = usual_step(1200);
    let ties = pairs
        .iter()
        .zip(&expected)
        .filter(|(_, one)| one.is_some_and(|(is_tie, _)| is_tie));
    assert!(ties.clone().count() > 1000);
    for ((ray, number), one) in ties.take(60) {
        let corners = scene.corners(*number as usize).map(Into::into);
        assert_eq!(Some((true, oracle(ray, corners, &step))), *one, "{ray:?}");
    }
    for mut device in [test_device(), cpu()] {
        device.prepare(&scene).unwrap();
        let found = device.diagnose(&pairs, &counting("exact")).unwrap();
        for ((found, expected), pair) in found.iter().zip_eq(&expected).zip(&pairs) {
            assert_eq!(
                found.cause.is_none(),
                expected.is_some_and(|(_, counts)| counts),
                "{pair:?}"
            );
        }
    }
}

#[test]
fn the_right_counts_are_those_of_rays_moved_every_way() {
    let (scene, rays) = on_small_lattice(1, 8, 60);
    let truth = Truth::new(&scene);
    let tiny = BigRational::from_integer(2.into()).pow(-40);
    let mut with_choice = 0;
    for ray in &rays {
        // Each sector around the ray begins at the shadow of an edge, so a step just beside each is in all of them.
        let mut counts = BTreeSet::new();
        let touched = scene
            .triangles()
            .filter(|&(number, _)| truth.is_hit(ray, number, Cull::None));
        let touched = Vec::from_iter(touched.map(|(_, corners)| corners));
        for (from, to) in touched
            .iter()
            .flat_map(|corners| corners.iter().cartesian_product(corners))
        {
            let edge = minus(&rational(*to), &rational(*from));
            for aside in [[1.0, 17.0, 289.0], [-1.0, -17.0, -289.0]].map(rational) {
                let step = from_fn(|axis| (&edge[axis] + &aside[axis] * &tiny) * &tiny);
                if !edge.iter().all(Zero::is_zero) {
                    counts.insert(
                        touched
                            .iter()
                            .filter(|&&corners| oracle(ray, corners, &step))
                            .count() as u32,
                    );
                }
            }
        }
        counts.extend(touched.is_empty().then_some(0));
        with_choice += usize::from(counts.len() > 1);
        let right = CountedRay::new(&truth, ray.into(), Cull::None).right_counts();
        assert_eq!(right, Vec::from_iter(counts), "{ray:?}");
    }
    assert!(with_choice > 15, "{with_choice}");
}

#[test]
fn every_kernel_counts_the_same_in_every_loop_and_on_either_device() {
    let mut device = test_device();
    let scene = placed("soup", 300, 1.0, 0.0);
    let rays = rays(&scene, &["random", "segments"], 300);
    let loops = loops_of(&mut device);
    for (kernel, &schedule) in Kernel::built_in().zip(loops.iter().cycle()) {
        for cull in [Cull::None, Cull::Back] {
            let settings = Settings {
                kernel: kernel.clone(),
                cull,
                ..counting("exact")
            };
            let expected = Truth::new(&scene).crossings(&rays, cull).unwrap();
            assert!(expected.iter().any(|&count| count > 1));
            let expected = Vec::from_iter(expected.into_iter().map(Hit::crossings));
            assert_same_bits(
                &trace(&mut cpu(), &scene, &rays, &settings),
                &expected,
                &settings,
            );
            let settings = Settings {
                schedule,
                ..settings
            };
            assert_same_bits(
                &trace(&mut device, &scene, &rays, &settings),
                &expected,
                &settings,
            );
        }
    }
}

#[test]
fn a_wrong_parity_from_inside_is_always_a_fault() {
    for name in ["icosphere", "boxes"] {
        let scene = placed(name, 320, 1.0, 0.3);
        let truth = Truth::new(&scene);
        let rays = rays(&scene, &["edges", "vertices", "inside"], 300);
        let counts = truth.crossings(&rays, Cull::None).unwrap();
        for change in [-1, 1, 3] {
            let hits = Vec::from_iter(
                counts
                    .iter()
                    .map(|count| Hit::crossings(count.strict_add_signed(change))),
            );
            let judgements = truth.judgements(&rays, &hits, &counting("lesson")).unwrap();
            assert!(
                judgements
                    .iter()
                    .all(|one| one.is_fault() && one.has_wrong_parity)
            );
        }
    }
}

#[test]
fn a_count_is_rounding_only_within_the_budget_of_an_outline_or_an_end() {
    let tent = [
        [0.0, -1.0, 0.0],
        [0.0, 1.0, 0.0],
        [-1.0, 0.0, 1.0],
        [-1.0, 0.0, -1.0],
    ];
    let truth = Truth::new(&Scene::from_triangles(&tent, &[[0, 1, 2], [1, 0, 3]]).unwrap());
    let ulp = 2.0 * f32::EPSILON;
    let at = |x: f32| Ray::new([x, 0.0, -2.0], [0.0, 0.0, 1.0]);
    let [few, many] = [Verdict::FalseRejection, Verdict::FalseAcceptance];
    let [rounding, fault] = [Severity::Rounding, Severity::Fault].map(Some);
    for (ray, count, verdict, severity) in [
        (at(0.0), 0, Verdict::Agree, None),
        (at(0.0), 2, Verdict::Agree, None),
        (at(0.0), 1, many, fault),
        (at(3.0 * ulp), 2, many, rounding),
        (at(3.0 * ulp), 1, many, fault),
        (at(20.0 * ulp), 2, many, fault),
        (at(-3.0 * ulp), 0, few, rounding),
        (at(-20.0 * ulp), 0, few, fault),
        (at(-0.5).within(1.5, 2.5), 0, Verdict::Agree, None),
        (at(-0.5).within(1.5 + 3.0 * ulp, 9.0), 2, many, rounding),
        // That takes 14 ULPs aside and 14 along the ray, though the surface is 20 from the origin.
        (at(-0.5).within(1.5 + 28.0 * ulp, 9.0), 2, many, rounding),
        (at(-0.5).within(1.5 + 64.0 * ulp, 9.0), 2, many, fault),
    ] {
        let judgement = truth
            .judgements(&[ray], &[Hit::crossings(count)], &counting("lesson"))
            .unwrap()[0];
        assert_eq!(
            (judgement.verdict, judgement.severity()),
            (verdict, severity),
            "{ray:?} {count}"
        );
        assert_ne!(judgement.cause, Some(Cause::Duplicate));
    }
    let hit = Hit::at_distance(1.5);
    assert!(
        truth
            .judgements(&[at(-0.5)], &[hit], &counting("lesson"))
            .is_err()
    );
    assert!(
        truth
            .judgements(&[at(-0.5)], &[Hit::crossings(2)], &Settings::default())
            .is_err()
    );
}
