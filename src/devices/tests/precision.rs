//! What the kernels get wrong, and what they must not.

use itertools::Itertools;

use super::*;
use crate::base::words::{Cause, Verdict};
use crate::system::test_files::with_file;
use crate::tracer::kernels::TEMPLATE;
use crate::{Cull, Kernel, Row};

fn user_kernel(glsl: &str) -> Settings {
    with_file("mine.glsl", glsl, |path| {
        with_kernel(path.to_str().unwrap())
    })
}

fn verdicts_at(device: &mut Device, exponent: i32, settings: &Settings) -> Vec<Verdict> {
    let scene = placed("icosphere", 80, 2f64.powi(exponent), 0.0);
    let rays = rays(&scene, &["random", "edges", "grazing"], 400);
    Truth::new(&scene)
        .verdicts(&rays, &trace(device, &scene, &rays, settings), settings)
        .unwrap()
}

#[test]
fn powers_of_two_change_no_verdict() {
    let mut device = test_device();
    for (kernel, epsilon_power) in [("lesson", 2), ("relative", 0)] {
        let settings = |k: i32| Settings {
            epsilon: 0.03 * 2f32.powi(epsilon_power * k),
            ..with_kernel(kernel)
        };
        let expected = verdicts_at(&mut device, 0, &settings(0));
        assert!(
            [Verdict::Agree, Verdict::FalseRejection, Verdict::Neighbour]
                .iter()
                .all(|verdict| expected.contains(verdict))
        );
        for k in -20..=20 {
            assert_eq!(
                verdicts_at(&mut device, k, &settings(k)),
                expected,
                "{kernel} at 2^{k}"
            );
        }
    }
}

#[test]
fn no_ray_escapes_watertight_while_lesson_leaks() {
    let mut device = test_device();
    let scene = placed("icosphere", 320, 1.0, 0.0);
    let rays = rays(&scene, &["edges", "vertices"], 40_000);
    let mut escaped = |kernel| tally(&mut device, &scene, &rays, &with_kernel(kernel)).escaped;
    assert_eq!(escaped("watertight"), 0);
    assert!(escaped("lesson") > 1600);
}

#[test]
fn every_kernel_is_right_for_rays_clear_of_edges() {
    let scene = placed("soup", 300, 1.0, 0.0);
    let rays = rays(&scene, &["random"], 4000);
    for kernel in Kernel::built_in() {
        for &cull in Cull::ALL {
            let row = Row::default().with_tally(&tally(
                &mut cpu(),
                &scene,
                &rays,
                &Settings {
                    kernel: kernel.clone(),
                    cull,
                    ..strict()
                },
            ));
            assert!(
                row.agree >= Some(3999) && row.true_hits > Some(200),
                "{kernel}: {row:?}"
            );
            assert!(
                row.barycentric_error_p99.unwrap() < 1e-4 && row.t_error_median_ulps.unwrap() < 2.0,
                "{kernel}: {row:?}"
            );
        }
    }
}

#[test]
fn the_device_names_each_cause() {
    let mut device = test_device();
    for (scale, set, cause) in [
        (1e-4, "random", Cause::Determinant),
        (1.0, "edges", Cause::Edge),
        (1e15, "random", Cause::NonFinite),
        (1e25, "random", Cause::NonFinite),
    ] {
        let scene = placed("icosphere", 80, scale, 0.0);
        let tally = tally(&mut device, &scene, &rays(&scene, &[set], 1000), &strict());
        assert!(
            tally.with_cause(cause) > 20
                && tally.with_cause(cause) == tally.count(Verdict::FalseRejection),
            "{cause} at {scale}"
        );
    }
    let scene = placed("icosphere", 80, 1.0, 0.0);
    let mut rays = rays(&scene, &["inside"], 1000);
    for (ray, hit) in rays.iter_mut().zip_eq(
        Truth::new(&scene)
            .hits(&super::rays(&scene, &["inside"], 1000), Cull::None)
            .unwrap(),
    ) {
        ray.t_max = hit.t;
    }
    assert!(tally(&mut device, &scene, &rays, &strict()).with_cause(Cause::Interval) > 20);
}

#[test]
fn an_honest_copy_scores_as_lesson_and_a_planted_fault_is_caught() {
    let mut device = test_device();
    let scene = placed("icosphere", 320, 0.002, 0.0);
    let rays = rays(&scene, &["random", "edges"], 1500);
    let mut row = |settings: Settings| {
        Row::default().with_tally(&tally(
            &mut device,
            &scene,
            &rays,
            &Settings {
                arithmetic: Arithmetic::Strict,
                ..settings
            },
        ))
    };
    let lesson = row(Settings::default());
    assert!(lesson.rejected_determinant > Some(0) && lesson.rejected_edge > Some(0));
    assert_eq!(
        row(user_kernel(&format!(
            "\u{feff}#version 450\r\n{}",
            TEMPLATE.replace('\n', "\r\n")
        ))),
        lesson
    );

    let parallelogram = row(user_kernel(&TEMPLATE.replace("u + v > 1.0", "v > 1.0")));
    assert!(parallelogram.false_acceptances.unwrap() > lesson.false_acceptances.unwrap() + 100);
    let one_sided = row(user_kernel(&TEMPLATE.replace(
        "if (CULL_BACK && det < 0.0) return reject(CULLED)",
        "if (det < 0.0) return false",
    )));
    assert!(one_sided.rejected_unnamed > Some(1000));
}

#[test]
fn compile_errors_point_to_the_users_file_and_line() {
    let error = |glsl: &str| {
        crate::devices::compute::check_glsl(&user_kernel(glsl))
            .unwrap_err()
            .to_string()
    };
    let line = 1 + TEMPLATE
        .lines()
        .position(|line| line.contains("vec3 q ="))
        .unwrap();
    let typo = error(&TEMPLATE.replace("cross(s, e1)", "cross(s, edge)"));
    assert!(
        typo.contains(&format!("mine.glsl:{line}: 'edge'")),
        "{typo}"
    );
    assert!(error("// nothing here").contains("must define `bool intersect("));
    assert!(error("#include \"user's file\"\n\0").contains("mine.glsl"));
}
