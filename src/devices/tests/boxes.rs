//! The box tests in front of the kernels, and in the CPU's tree.

use super::hard_pairs::HardPairs;
use super::*;
use crate::tracer::boxes::{BoxTestName, box_around};
use crate::tracer::cpu_tree::CpuTree;
use crate::{Cause, Query, Verdict};

const HARD_RAYS: [&str; 4] = ["edges", "vertices", "axial", "segments"];

fn behind(box_test: &str, kernel: &str) -> Settings {
    Settings {
        box_test: box_test.parse().unwrap(),
        ..with_kernel(kernel)
    }
}

#[test]
fn robust_rejects_no_pair_that_is_truly_hit() {
    let HardPairs { scene, pairs } = HardPairs::new(28, 60_000);
    let mut oracle = cpu();
    oracle.prepare(&scene).unwrap();
    let exact = oracle.diagnose(&pairs, &with_kernel("exact")).unwrap();
    for mut device in [cpu(), test_device()] {
        device.prepare(&scene).unwrap();
        for test in BoxTestName::ALL {
            let found = device.diagnose(&pairs, &behind(test.word(), "lesson"));
            let causes = found.unwrap().into_iter().map(|found| found.cause);
            let (mut lost, mut spared) = (Vec::new(), 0);
            for ((cause, exact), pair) in causes.zip(&exact).zip(&pairs) {
                match (cause, exact.cause) {
                    (Some(Cause::Box), None) => lost.push(pair),
                    (Some(Cause::Box), _) => spared += 1,
                    _ => {}
                }
            }
            let context = format!("{test} on {}: {:?}", device.name(), lost.first());
            assert_eq!(lost.is_empty(), *test == BoxTestName::Robust, "{context}");
            // A test that passed everything would lose nothing either.
            assert!(spared > 1000, "{spared} with {context}");
        }
    }
}

#[test]
fn robust_holds_at_the_ends_of_f32() {
    // Each ray meets the plane x = `plane` at y = z = 0.
    for (origin, step, plane) in [
        (-3e38, 4.0, 3e38),
        (0.0, 1e-42, 1e-10),
        (0.0, 3e38, 1e38),
        (1e-45, 1e-30, 4e-45),
        (0.0, 1.0, f32::MAX),
        (0.0, 1.0, f32::MIN),
        (0.0, 1e30, 1e-12),
    ] {
        let corners = [[plane, 0.0, 0.0], [plane, 1.0, 0.0], [plane, 0.0, 1.0]];
        let scene = Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap();
        let ray = Ray::new([origin, 0.0, 0.0], [step, -0.0, 0.0]).within(f32::MIN, f32::MAX);
        for mut device in [cpu(), test_device()] {
            device.prepare(&scene).unwrap();
            let found = device.diagnose(&[(ray, 0)], &behind("robust", "lesson"));
            assert_ne!(found.unwrap()[0].cause, Some(Cause::Box), "{ray:?}");
        }
    }
}

/// The rays cross many boxes, so a hit that a box rejects has others behind it.
#[test]
fn every_loop_gives_the_same_hits_behind_a_box_test() {
    let scene = placed("boxes", 300, 1.0, 30.0);
    let rays = rays(&scene, &HARD_RAYS, 150);
    let mut device = test_device();
    for (box_test, kernel, query) in [
        ("slab", "exact", Query::Closest),
        ("slab", "exact", Query::Shadow),
        ("fused", "lesson", Query::Closest),
        ("robust", "lesson", Query::Closest),
    ] {
        let in_loop = |schedule| Settings {
            query,
            schedule,
            arithmetic: Arithmetic::Strict,
            ..behind(box_test, kernel)
        };
        let simple = in_loop(Loop::Simple);
        let on_cpu = trace(&mut cpu(), &scene, &rays, &simple);
        let without = Settings {
            box_test: Default::default(),
            ..simple.clone()
        };
        assert!(box_test == "robust" || trace(&mut cpu(), &scene, &rays, &without) != on_cpu);

        let mut skipping = cpu();
        skipping.skip_hopeless_pairs();
        for (mut cpu, schedule) in [
            (cpu(), Loop::Tuned),
            (cpu(), Loop::Screened),
            (skipping, Loop::Tuned),
        ] {
            let settings = in_loop(schedule);
            assert_same_bits(
                &trace(&mut cpu, &scene, &rays, &settings),
                &on_cpu,
                settings,
            );
        }
        // Vulkan lets a driver round the product within an fma.
        let expected = match box_test {
            "fused" => trace(&mut device, &scene, &rays, &simple),
            _ => on_cpu,
        };
        for settings in loops_of(&mut device).into_iter().map(in_loop) {
            let found = trace(&mut device, &scene, &rays, &settings);
            assert_same_bits(&found, &expected, settings);
        }
    }
}

#[test]
fn a_device_reports_the_entries_and_exits_that_it_computed() {
    let scene = placed("icosphere", 80, 1.0, 5.0);
    let pairs = Vec::from_iter(rays(&scene, &["random"], 80).into_iter().zip(0..));
    let mut device = test_device();
    device.prepare(&scene).unwrap();
    for test in [None, Some(BoxTestName::Slab), Some(BoxTestName::Robust)] {
        let settings = Settings {
            arithmetic: Arithmetic::Strict,
            ..behind(test.map_or("none", BoxTestName::word), "lesson")
        };
        let found = device.diagnose(&pairs, &settings).unwrap();
        for (found, (ray, triangle)) in found.iter().zip(&pairs) {
            let bounds = box_around(scene.corners(*triangle as usize));
            assert_eq!(found.spans, test.map(|test| test.spans(ray, bounds)));
        }
    }
}

#[test]
fn the_tree_names_a_box_that_holds_the_triangle_and_rejects_the_ray() {
    let scene = placed("icosphere", 1280, 1.0, 100.0);
    let rays = rays(&scene, &["vertices"], 5000);
    let truth = Truth::new(&scene);
    let mut tree = CpuTree::default();
    tree.prepare(&scene).unwrap();
    let chunk = RayChunk::new(&truth, &rays[..], Query::Closest, crate::Cull::None);
    let mut judge = |name| JudgedChunk::trace(&chunk, &mut tree, &behind(name, "lesson")).unwrap();
    let [own, robust, fused] = ["none", "robust", "fused"].map(&mut judge);
    let is_boxed = |cause| cause == Some(Cause::Box);
    assert!(!robust.judgements.iter().any(|one| is_boxed(one.cause)));

    let mut boxed = 0;
    for (index, judgement) in fused.judgements.iter().enumerate() {
        let is_new = own.judgements[index].verdict == Verdict::Agree
            && judgement.verdict == Verdict::FalseRejection;
        assert!(!is_new || is_boxed(judgement.cause), "ray {index}");
        if is_boxed(judgement.cause) {
            let pair @ (ray, lost) = (rays[index], chunk.true_hits[index].unwrap().primitive);
            let found = tree.diagnose(&[pair], &behind("fused", "lesson")).unwrap();
            let Some(node @ [low, high]) = found[0].node else {
                // Then the box that was missed is that of the neighbour which gets the hit.
                assert_eq!(
                    own.judgements[index].verdict,
                    Verdict::Neighbour,
                    "ray {index}"
                );
                continue;
            };
            let corners = scene.corners(lost as usize);
            assert_eq!(corners.map(|corner| corner.clamp(low, high)), corners);
            assert!(!BoxTestName::Fused.meets(&ray, node));
            boxed += 1;
        }
    }
    assert!(boxed > 100, "{boxed}");
}
