//! Each self-check is shown to fail when it should.

use std::time::Duration;

use itertools::Itertools;

use super::*;
use crate::devices::compute::layout::{Capacity, STORAGE_BUFFERS, TraceControl};
use crate::devices::open::OpenTracer;
use crate::vulkan::features::FLOAT64;
use crate::{Error, Loop, Query};

#[test]
fn the_witness_catches_the_wrong_stride() {
    let mut device = test_device();
    let scene = placed("soup", 9, 1.0, 0.0);
    device.set_vertex_stride(12).unwrap();
    device.prepare(&scene).unwrap();
    let first = device.witness(&[0]).unwrap()[0];
    assert_eq!(
        [0, 1, 2].map(|corner| first.corner_agrees(corner)),
        [true, false, false]
    );
    assert_eq!(first.fetched.positions[1].x, first.sent.positions[1].y);
    assert!(
        device
            .check_prepared()
            .unwrap_err()
            .to_string()
            .contains("triangle 0")
    );
}

#[test]
fn loops_that_the_driver_cuts_short_never_pass_for_misses() {
    let mut device = test_device();
    let scene = placed("soup", 100_000, 1.0, 0.0);
    let tuning = &mut device.compute().unwrap().tuning;
    tuning.triangles_per_invocation = u32::MAX;
    tuning.first_pairs = 1 << 30;
    let rays = rays(&scene, &["faces"], 64);
    let settings = Settings {
        schedule: Loop::Simple,
        ..strict()
    };
    // Where a driver has such a limit, the trace starts again with shorter loops.
    let [found, expected] =
        [&mut device, &mut cpu()].map(|device| trace(device, &scene, &rays, &settings));
    assert_same_bits(&found, &expected, "one dispatch");
}

#[test]
fn a_device_that_times_out_is_opened_anew() {
    let mut device = test_device();
    let scene = placed("soup", 500, 1.0, 0.0);
    let rays = rays(&scene, &["random"], 2000);
    let mut hits = trace(&mut device, &scene, &rays, &strict());
    let tracer = device.compute().unwrap();
    tracer.close();
    tracer.tuning.timeout = Duration::ZERO;
    let error = device.trace(&rays, &strict(), &mut hits).unwrap_err();
    assert!(error.to_string().contains("did not answer"), "{error}");

    device.compute().unwrap().tuning.timeout = Duration::from_secs(60);
    hits.fill(Hit::MISS);
    device.trace(&rays, &strict(), &mut hits).unwrap();
    assert_same_bits(
        &hits,
        &trace(&mut cpu(), &scene, &rays, &strict()),
        "after a time-out",
    );
}

#[test]
fn a_device_without_timestamps_or_f64_says_so() {
    let mut adapter = test_device().compute().unwrap().adapter.clone();
    adapter.limits.timestamp_bits = 0;
    adapter
        .features
        .retain(|feature| feature.name != FLOAT64.name);
    let mut device = Device::on(adapter).unwrap();
    let scene = placed("soup", 9, 1.0, 0.0);
    let mut hits = [Hit::MISS];
    let rays = rays(&scene, &["faces"], 1);
    device.prepare(&scene).unwrap();
    let timing = device.trace(&rays, &strict(), &mut hits).unwrap();
    assert!(timing.device.is_none() && timing.time() == timing.host && hits[0].found());
    let wide = Settings {
        kernel: "lesson-f64".parse().unwrap(),
        ..strict()
    };
    assert!(matches!(
        device.trace(&rays, &wide, &mut hits),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn strict_division_and_roots_are_observed_to_be_exact() {
    let record = test_device().describe(true).unwrap();
    let seen = record.arithmetic.unwrap();
    assert!(
        seen.strict_is_exact
            && seen.honours_precise
            && seen.rounds_to_nearest == Some(true)
            && (0.4..=2.5).contains(&seen.division_error_ulps)
    );
    assert!(record.fma_per_second > Some(0.0));
}

#[test]
fn what_relies_on_arithmetic_that_the_device_lacks_is_refused() {
    let scene = placed("soup", 9, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 9);
    let screened = Settings {
        schedule: Loop::Screened,
        ..Settings::default()
    };
    let all = [
        Settings::default(),
        with_kernel("exact"),
        screened,
        with_kernel("watertight"),
        strict(),
    ];
    // Each change makes the probe see what a faulty driver would compute.
    let fused = [
        "held.x * held.y + held.z",
        "-(held.x - 1.0) * (held.x - 1.0)",
    ];
    let reordered = ["split - (split - a)", "a"];
    let truncated = [
        "product = a * b",
        "product = uintBitsToFloat(floatBitsToUint(a * b) & ~1u)",
    ];
    let inexact = ["rounded_root(a), 0", "a, 0"];
    for (change, first_refused, cause) in [
        (truncated, 2, "nearest f32"),
        (fused, 3, "`precise`"),
        (reordered, 3, "`precise`"),
        (inexact, 4, "square root"),
    ] {
        let mut device = test_device();
        device.prepare(&scene).unwrap();
        for (place, settings) in all.iter().enumerate() {
            match planting(change, || device.hit_records(&rays, settings)) {
                Ok(_) => assert!(place < first_refused, "{change:?}: {settings:?}"),
                Err(Error::Unsupported(why)) => {
                    assert!(place >= first_refused && why.contains(cause), "{why}")
                }
                Err(other) => panic!("{other}"),
            }
        }
    }
}

#[test]
fn only_strict_arithmetic_asks_for_a_direction_of_rounding() {
    // Validation objects to the request on a device without float controls, which shows that it was made.
    let mut adapter = crate::vulkan::tests::adapter_without_features();
    adapter.rounded_widths = vec![32];
    let mut device = Device::on(adapter).unwrap();
    let scene = placed("soup", 9, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 9);
    trace(&mut device, &scene, &rays, &Settings::default());
    let objection = device.hit_records(&rays, &strict()).unwrap_err();
    assert!(
        objection.to_string().contains("float_controls"),
        "{objection}"
    );
}

#[test]
fn a_device_that_loses_the_sign_of_zero_is_not_said_to_keep_it() {
    let change = ["product = a * b", "product = a == 0.0 ? 0.0 : a * b"];
    let record = planting(change, || test_device().describe(false)).unwrap();
    assert_eq!(record.preserves_special_values, Some(false));
    assert_eq!(record.arithmetic.unwrap().flaw(true, true), None);
}

#[test]
fn only_a_gpu_is_woken() {
    let mut device = test_device();
    assert_eq!(device.wake().unwrap().is_some(), device.is_gpu());
    assert_eq!(cpu().wake().unwrap(), None);
}

/// From now on the device runs only the workgroups that `kept` leaves of each launch.
fn lose_workgroups(device: &mut Device, kept: fn(&TraceControl, [u32; 2]) -> [u32; 2]) {
    let tracer = device.compute().unwrap();
    tracer.workspace().unwrap().lose_workgroups = kept;
}

#[test]
fn a_dispatch_that_did_not_run_never_passes_on_earlier_hits() {
    let scene = placed("soup", 100, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 100);
    for schedule in loops_of(&mut test_device()) {
        let mut device = test_device();
        let settings = Settings {
            schedule,
            ..strict()
        };
        let mut hits = trace(&mut device, &scene, &rays, &settings);
        lose_workgroups(&mut device, |_, _| [0, 0]);
        let error = device.trace(&rays, &settings, &mut hits).unwrap_err();
        assert_eq!(error.to_string(), "the device wrote no hit for ray 0");
    }
}

#[test]
fn a_slice_that_did_not_run_never_passes_on_earlier_hits() {
    let scene = placed("soup", 1000, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 100);
    for &query in Query::ALL {
        let mut device = test_device();
        // Few rays, so that the triangles are cut into slices.
        let tuning = &mut device.compute().unwrap().tuning;
        tuning.first_pairs = 1 << 30;
        tuning.wanted_workgroups = 1 << 20;
        let settings = Settings { query, ..strict() };
        let mut hits = trace(&mut device, &scene, &rays, &settings);
        // This forgets the pace, which on a busy machine may have fallen too low for slices.
        device.prepare(&scene).unwrap();
        lose_workgroups(&mut device, |_, [columns, slices]| {
            [columns, (slices - 1).max(1)]
        });
        let error = device.trace(&rays, &settings, &mut hits).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the device wrote no hit for ray 0",
            "{query}"
        );
    }
}

#[test]
fn a_probe_that_did_not_run_never_passes_on_earlier_answers() {
    let mut device = test_device();
    let scene = placed("soup", 9, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 1);
    device.prepare(&scene).unwrap();
    let probe_all = |device: &mut Device| {
        [
            device.check_prepared(),
            device.diagnose(&[(rays[0], 0)], &strict()).map(drop),
            device.hit_records(&rays, &strict()).map(drop),
        ]
    };
    assert!(probe_all(&mut device).iter().all(Result::is_ok));
    // Only the loops are given a slice length.
    lose_workgroups(&mut device, |control, all| {
        if control.slice_length == 0 {
            [0, 0]
        } else {
            all
        }
    });
    for outcome in probe_all(&mut device) {
        assert_eq!(
            outcome.unwrap_err().to_string(),
            "the device wrote no answer about ray 0"
        );
    }
}

#[test]
fn buffers_shrink_where_memory_is_short_and_grow_again() {
    const MIB: u64 = 1 << 20;
    let open = |memory_bytes| {
        let mut adapter = test_device().compute().unwrap().adapter.clone();
        adapter.memory_bytes = memory_bytes;
        Device::on(adapter)
    };
    let capacity = |device: &mut Device| {
        let tracer = device.compute().unwrap();
        tracer.workspace().unwrap().capacity
    };
    assert!(open(MIB).err().unwrap().to_string().contains("no room"));

    let small = placed("soup", 600, 1.0, 0.0);
    let mut device = open(10 * MIB).unwrap();
    let rays = rays(&small, &["faces"], capacity(&mut device).rays + 100);
    let hits = trace(&mut device, &small, &rays, &strict());
    assert_same_bits(
        &hits,
        &trace(&mut cpu(), &small, &rays, &strict()),
        "small buffers",
    );
    let records = device.hit_records(&rays, &strict()).unwrap();
    assert!(
        records
            .iter()
            .zip_eq(&hits)
            .all(|(record, hit)| record.found == hit.found())
    );

    let mut device = open(210 * MIB).unwrap();
    device.prepare(&placed("soup", 50_000, 1.0, 0.0)).unwrap();
    assert_eq!(capacity(&mut device), Capacity::SMALLER[0]);
    device.check_prepared().unwrap();
    device.prepare(&small).unwrap();
    assert_eq!(capacity(&mut device), Capacity::FULL);
}

#[test]
fn every_shader_fits_the_storage_buffers_that_auto_asks_for() {
    let scene = placed("lesson", 20, 1.0, 0.0);
    let rays = rays(&scene, &["faces"], 9);
    let run_all = |storage_buffers| -> crate::Result<()> {
        let mut adapter = test_device().compute().unwrap().adapter.clone();
        adapter.limits.storage_buffers = storage_buffers;
        let mut device = Device::on(adapter)?;
        device.prepare(&scene)?;
        for schedule in loops_of(&mut test_device()) {
            device.hit_records(
                &rays,
                &Settings {
                    schedule,
                    ..with_kernel("exact")
                },
            )?;
        }
        device.diagnose(&[(rays[0], 0)], &strict())?;
        device.check_prepared()
    };
    run_all(STORAGE_BUFFERS).unwrap();
    assert!(matches!(run_all(4), Err(Error::Unsupported(why)) if why.contains("allows only 4")));
}
