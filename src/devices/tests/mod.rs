//! Our tracer on real Vulkan. Under test, any message of the validation layer is an error.

use itertools::Itertools;

use super::open::OpenTracer;
use crate::geometry::scene::tests::placed;
use crate::judge::tally::Tally;
use crate::judge::verdict::RayChunk;
use crate::system::device_record::MatrixRecord;
use crate::tracer::pass::JudgedChunk;
use crate::vulkan::tests::{planting, test_device};
use crate::{Arithmetic, Device, Hit, Loop, Ray, Scene, Settings, Tracer, Truth};

mod boxes;
mod crossings;
mod exact;
mod faults;
mod hard_pairs;
mod matrix;
mod precision;
mod pretest;
mod records;
mod same_bits;
mod spheres;

fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

/// The loops that this device can run.
fn loops_of(device: &mut Device) -> Vec<Loop> {
    let has_matrices = matches!(device.matrices().unwrap(), Some(MatrixRecord::Uses(_)));
    let all = Loop::ALL.iter().copied();
    Vec::from_iter(all.filter(|&schedule| has_matrices || schedule != Loop::Matrix))
}

fn with_kernel(name: &str) -> Settings {
    Settings {
        kernel: name.parse().unwrap(),
        ..Settings::default()
    }
}

fn strict() -> Settings {
    Settings {
        arithmetic: Arithmetic::Strict,
        ..Settings::default()
    }
}

fn rays(scene: &Scene, sets: &[&str], each: usize) -> Vec<Ray> {
    sets.iter()
        .flat_map(|set| crate::rays(scene, set, each, 0).unwrap())
        .collect()
}

fn trace(device: &mut Device, scene: &Scene, rays: &[Ray], settings: &Settings) -> Vec<Hit> {
    let mut hits = vec![Hit::MISS; rays.len()];
    device.prepare(scene).unwrap();
    device.trace(rays, settings, &mut hits).unwrap();
    hits
}

fn tally(device: &mut Device, scene: &Scene, rays: &[Ray], settings: &Settings) -> Tally {
    let truth = Truth::new(scene);
    let mut tally = Tally::default();
    let chunk = RayChunk::new(&truth, rays, settings.query, settings.cull);
    device.prepare(scene).unwrap();
    JudgedChunk::trace(&chunk, device, settings)
        .unwrap()
        .add_to(&mut tally);
    tally
}

#[track_caller]
fn assert_same_bits(found: &[Hit], expected: &[Hit], context: impl std::fmt::Debug) {
    let differs = |(a, b): (&Hit, &Hit)| bytemuck::bytes_of(a) != bytemuck::bytes_of(b);
    if let Some(ray) = found.iter().zip_eq(expected).position(differs) {
        panic!(
            "ray {ray}: {:?}, not {:?}, with {context:?}",
            found[ray], expected[ray]
        );
    }
    assert!(
        expected.iter().any(Hit::found),
        "nothing was hit with {context:?}"
    );
}
