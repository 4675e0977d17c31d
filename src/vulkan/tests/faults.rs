//! Each self-check is shown to fail when it should.

use std::time::Duration;

use gpu_allocator::MemoryLocation;

use super::*;
use crate::vulkan::buffer::Buffer;
use crate::vulkan::{VulkanTracer, adapters};
use crate::{Error, Loop};

fn altered(change: impl FnOnce(&mut crate::vulkan::Adapter)) -> Device {
    let mut adapter = lavapipe().vulkan().unwrap().adapter.clone();
    change(&mut adapter);
    Device::on(adapter).unwrap()
}

#[test]
fn the_witness_catches_the_wrong_stride() {
    let mut device = lavapipe();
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
            .check_upload()
            .unwrap_err()
            .to_string()
            .contains("triangle 0")
    );
}

#[test]
fn validation_messages_are_errors_and_synchronization_is_checked() {
    let mut tracer = VulkanTracer::open(
        adapters()
            .unwrap()
            .into_iter()
            .find(|adapter| adapter.is_software())
            .unwrap(),
    )
    .unwrap();
    let outcome = tracer.with(|session, _| {
        let gpu = &session.gpu;
        let buffer = Buffer::new(&session.gpu, 64, MemoryLocation::GpuOnly)?;
        // SAFETY: both fills are within the buffer. That they race is the point.
        let fill = |commands, word| unsafe {
            gpu.device
                .cmd_fill_buffer(commands, buffer.handle, 0, 64, word)
        };
        gpu.submit(|commands| (1..=2).for_each(|word| fill(commands, word)))
    });
    assert!(
        outcome
            .unwrap_err()
            .to_string()
            .contains("SYNC-HAZARD-WRITE")
    );
}

#[test]
fn loops_that_the_driver_cuts_short_never_pass_for_misses() {
    let mut device = lavapipe();
    let scene = placed("soup", 100_000, 1.0, 0.0);
    let tuning = &mut device.vulkan().unwrap().tuning;
    tuning.triangles_per_invocation = u32::MAX;
    tuning.first_pairs = 1 << 30;
    let rays = rays(&scene, &["faces"], 64);
    let settings = Settings {
        schedule: Loop::Simple,
        ..strict()
    };
    let mut hits = vec![Hit::MISS; rays.len()];
    device.prepare(&scene).unwrap();
    // Newer versions of Mesa have no such limit, and must then be right.
    match device.trace(&rays, &settings, &mut hits) {
        Ok(_) => assert_same_bits(
            &hits,
            &trace(&mut cpu(), &scene, &rays, &settings),
            "one dispatch",
        ),
        Err(error) => {
            assert!(
                error.to_string().contains("cut the shader's loops short"),
                "{error}"
            )
        }
    }
}

#[test]
fn a_device_that_times_out_is_opened_anew() {
    let mut device = lavapipe();
    let scene = placed("soup", 500, 1.0, 0.0);
    let rays = rays(&scene, &["random"], 2000);
    let mut hits = trace(&mut device, &scene, &rays, &strict());
    let tracer = device.vulkan().unwrap();
    tracer.session = None;
    tracer.tuning.timeout = Duration::ZERO;
    let error = device.trace(&rays, &strict(), &mut hits).unwrap_err();
    assert!(error.to_string().contains("did not answer"), "{error}");

    device.vulkan().unwrap().tuning.timeout = Duration::from_secs(60);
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
    let mut device =
        altered(|adapter| (adapter.limits.timestamp_bits, adapter.record.has_f64) = (0, false));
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
    let record = lavapipe().describe(true).unwrap();
    let seen = record.arithmetic.unwrap();
    assert!(
        seen.strict_is_exact
            && seen.honours_precise
            && (0.4..=2.5).contains(&seen.division_error_ulps)
    );
    assert!(record.fma_per_second > Some(0.0));
}

#[test]
fn waking_runs_on_a_device_and_leaves_software_alone() {
    let mut device = lavapipe();
    assert_eq!(device.wake().unwrap(), None);
    let share = device
        .vulkan()
        .unwrap()
        .with(|session, tuning| session.wake(tuning))
        .unwrap();
    assert!(share > 0.0 && share.is_finite());
}
