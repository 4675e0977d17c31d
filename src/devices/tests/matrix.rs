//! The `matrix` loop. A device without cooperative matrices leaves most of these out.

use glam::Vec3;
use itertools::Itertools;

use super::*;
use crate::base::left_out::leave_out;
use crate::devices::compute::tuning::Tuning;
use crate::vulkan::matrices::passing_shapes;
use crate::vulkan::tests::oldest_adapter;
use crate::{Error, Query};

fn with_matrices() -> Option<Device> {
    let mut device = test_device();
    if loops_of(&mut device).contains(&Loop::Matrix) {
        return Some(device);
    }
    leave_out(
        "matrix",
        "--loop matrix; it needs cooperative matrices, as Mesa 26 has",
    );
    None
}

fn exact_in(schedule: Loop) -> Settings {
    Settings {
        schedule,
        arithmetic: Arithmetic::Strict,
        ..with_kernel("exact")
    }
}

/// Rays through vertices, which are what lies farthest from the centre of a triangle's sphere. They
/// come from near and from very far, and some run along the axes.
fn through_vertices(scene: &Scene, scale: f32, count: usize) -> Vec<Ray> {
    let aimed = rays(scene, &["faces"], count).into_iter().enumerate();
    Vec::from_iter(aimed.map(|(index, ray)| {
        let vertex = scene.positions[index * 7 % scene.positions.len()];
        let way = if index % 2 == 0 {
            ray.direction
        } else {
            Vec3::AXES[index % 3]
        };
        let origin = vertex - way * scale * 10f32.powi(index as i32 % 5);
        Ray::new(origin.into(), (vertex - origin).into())
    }))
}

#[test]
fn it_gives_the_hits_of_simple_at_any_scale_and_with_counts_that_fill_no_tile() {
    let Some(mut device) = with_matrices() else {
        return;
    };
    let placements = [
        (0, 0.0),
        (-60, 0.0),
        (60, 0.0),
        (-110, 0.0),
        (105, 0.0),
        (0, 3e4),
        (-12, -1.0),
    ];
    let sizes = [(1, 1), (7, 131), (129, 17), (333, 1031), (1001, 513)];
    for name in ["soup", "slivers", "mixed-sizes"] {
        for (&(triangles, count), (exponent, offset)) in
            sizes.iter().cycle().skip(name.len()).zip(placements)
        {
            let scale = 2f32.powi(exponent);
            let scene = placed(name, triangles, scale.into(), offset);
            let rays = [
                rays(&scene, &["faces"], 2 * count),
                through_vertices(&scene, scale, count),
            ]
            .concat();
            let expected = trace(&mut cpu(), &scene, &rays, &exact_in(Loop::Simple));
            // A device that wants few workgroups gets several rays in each invocation.
            for wanted_workgroups in [1, 8192] {
                device.compute().unwrap().tuning.wanted_workgroups = wanted_workgroups;
                let found = trace(&mut device, &scene, &rays, &exact_in(Loop::Matrix));
                assert_same_bits(
                    &found,
                    &expected,
                    (name, triangles, exponent, offset, wanted_workgroups),
                );
            }
        }
    }
}

#[test]
fn every_shape_that_passes_the_probe_gives_the_same_hits() {
    let Some(mut device) = with_matrices() else {
        return;
    };
    let scene = placed("soup", 1001, 1.0, 0.0);
    let rays = [
        rays(&scene, &["faces"], 900),
        through_vertices(&scene, 1.0, 900),
    ]
    .concat();
    let expected = trace(&mut cpu(), &scene, &rays, &exact_in(Loop::Simple));
    let workspace = device.compute().unwrap().workspace().unwrap();
    for shape in passing_shapes(&mut workspace.staging) {
        for wanted_workgroups in [1, 8192] {
            let tracer = device.compute().unwrap();
            tracer.tuning.wanted_workgroups = wanted_workgroups;
            tracer.workspace().unwrap().matrices = Some(Ok(shape));
            assert_same_bits(
                &trace(&mut device, &scene, &rays, &exact_in(Loop::Matrix)),
                &expected,
                shape,
            );
        }
    }
}

/// How many hits are not those of `simple`, on triangles that are far smaller than f16 can place.
fn differences_on_specks(device: &mut Device) -> usize {
    let mut scene = placed("soup", 600, 1.0, 0.0);
    let shrunk = scene
        .positions
        .chunks(3)
        .flat_map(|corners| corners.iter().map(|&corner| corners[0].lerp(corner, 1e-4)));
    scene.positions = Vec::from_iter(shrunk).into();
    let rays = rays(&scene, &["faces"], 3000);
    let expected = trace(&mut cpu(), &scene, &rays, &exact_in(Loop::Simple));
    assert!(expected.iter().filter(|hit| hit.found()).count() > 2000);
    let found = trace(device, &scene, &rays, &exact_in(Loop::Matrix));
    found
        .iter()
        .zip_eq(&expected)
        .filter(|(a, b)| a != b)
        .count()
}

#[test]
fn its_margin_keeps_tiny_triangles_and_a_much_smaller_one_loses_them() {
    let Some(mut device) = with_matrices() else {
        return;
    };
    assert_eq!(differences_on_specks(&mut device), 0);
    let change = [
        "FEATURE_MARGIN = 1.0 / 512.0",
        "FEATURE_MARGIN = 1.0 / 51200.0",
    ];
    assert!(planting(change, || differences_on_specks(&mut test_device())) > 10);
}

#[test]
fn it_gives_the_hits_of_screened_for_a_kernel_with_false_hits_too() {
    let Some(mut device) = with_matrices() else {
        return;
    };
    device.compute().unwrap().tuning = Tuning {
        wanted_workgroups: 1,
        ..Tuning::for_software()
    };
    let scene = placed("lesson", 320, 1.0, 0.0);
    let rays = rays(&scene, &["coplanar", "grazing", "vertices"], 700);
    for &query in Query::ALL {
        let [screened, matrix] = [Loop::Screened, Loop::Matrix].map(|schedule| Settings {
            schedule,
            query,
            epsilon: 0.0,
            ..strict()
        });
        let expected = trace(&mut cpu(), &scene, &rays, &screened);
        assert_same_bits(
            &trace(&mut device, &scene, &rays, &matrix),
            &expected,
            query,
        );
    }
}

fn refusal(mut device: Device) -> String {
    let scene = placed("soup", 9, 1.0, 0.0);
    device.prepare(&scene).unwrap();
    match device.trace(
        &rays(&scene, &["faces"], 1),
        &exact_in(Loop::Matrix),
        &mut [Hit::MISS],
    ) {
        Err(Error::Unsupported(why)) => why,
        other => panic!("{other:?}"),
    }
}

#[test]
fn it_is_unsupported_on_cpu_without_the_extension_and_where_the_probe_fails() {
    assert!(refusal(cpu()).contains("needs a Vulkan device"));
    assert!(refusal(Device::on(oldest_adapter()).unwrap()).contains("needs cooperative matrices"));
    if let Some(_capable) = with_matrices() {
        let change = ["SumMatrix(0.0)", "SumMatrix(0.01)"];
        assert!(planting(change, || refusal(test_device())).contains("in a probe"));
    }
}
