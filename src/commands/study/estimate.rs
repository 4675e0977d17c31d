//! A rough forecast of a run's time and memory, from a moment's tracing on each device.

use std::time::{Duration, Instant};

use super::measure::Measurer;
use super::participant::Participant;
use super::rows::{Job, PlannedRow};
use crate::base::Result;
use crate::geometry::ray::Hit;
use crate::geometry::scene::SceneKind;
use crate::judge::truth::Truth;
use crate::rays::RaySet;
use crate::system::device_record::DeviceKind;
use crate::tracer::interface::Settings;
use crate::tracer::loops::Loop;

/// Seconds on one core, as measured on a 2023 server. They only have to be about right.
const TRUTH_PER_RAY: f64 = 8e-7;
const BUILD_PER_TRIANGLE: f64 = 1.5e-6;
/// Moving and judging a ray's hit, little of which runs in parallel.
const HANDLING_PER_RAY: f64 = 3e-8;
/// In `simple`, lavapipe 22.3 runs the exact step for every pair.
const SLOWNESS_OF_EXACT_IN_SOFTWARE: f64 = 8.0;
const BYTES_PER_RAY: u64 = 220;
/// A `bounce` ray also keeps the place that it leaves.
const BYTES_PER_BOUNCE: u64 = BYTES_PER_RAY + 100;
const BASE_BYTES: u64 = 200 << 20;

/// Tests per second of the `tuned` loop. Any other tracer is assumed to cost nothing.
pub fn rate(participant: &mut Participant) -> Result<f64> {
    if !participant.is_exhaustive() {
        return Ok(f64::INFINITY);
    }
    let tracer = participant.open.tracer();
    let scene = SceneKind::Soup.scene(4096)?;
    let rays = RaySet::Random.first(1 << 16, &Truth::new(&scene), 0)?;
    tracer.prepare(&scene)?;
    let start = Instant::now();
    let mut fastest = 0.0;
    // The first trace also compiles, so there are always two.
    let counts = [1 << 10, 1 << 10, 1 << 13, 1 << 16, 1 << 16];
    for (turn, count) in counts.into_iter().enumerate() {
        if turn < 2 || start.elapsed() < Duration::from_millis(200) || fastest > 1e10 {
            let hits = &mut vec![Hit::MISS; count];
            let timing = tracer.trace(&rays[..count], &Settings::default(), hits)?;
            fastest = f64::max(fastest, 4096.0 * count as f64 / timing.time().as_secs_f64());
        }
    }
    Ok(fastest)
}

pub fn seconds(job: &Job, planned: &PlannedRow, participant: &Participant) -> f64 {
    let rays = planned.row.ray_count as f64;
    let triangles = planned.row.triangles as f64;
    let Settings {
        kernel, schedule, ..
    } = &planned.settings;
    let mut slowness = schedule.description().relative_time;
    if kernel.is_exact()
        && *schedule == Loop::Simple
        && participant.record.kind == DeviceKind::Software
    {
        slowness *= SLOWNESS_OF_EXACT_IN_SOFTWARE;
    }
    let trace = slowness * rays * triangles / participant.rate + rays * HANDLING_PER_RAY;
    let sampling = job.max_time.map_or(0.0, |allowed| {
        let allowed = allowed.as_secs_f64();
        allowed / 5.0 + (30.0 * trace).min(allowed).max(3.0 * trace)
    });
    let truth = (rays * TRUTH_PER_RAY + triangles * BUILD_PER_TRIANGLE)
        / rayon::current_num_threads() as f64;
    trace + sampling + truth / job.rows.len() as f64
}

pub fn bytes(jobs: &[Job], measurer: &Measurer) -> u64 {
    let needs = |job: &Job| {
        let bytes_per_ray = match job.workload.rays.source.is_bounce() {
            true => BYTES_PER_BOUNCE,
            false => BYTES_PER_RAY,
        };
        let (lanes, chunk_rays) = measurer.lanes_for(job);
        lanes as u64 * (job.scene_bytes + job.ray_count().min(chunk_rays as u64) * bytes_per_ray)
    };
    BASE_BYTES + jobs.iter().map(needs).max().unwrap_or(0)
}
