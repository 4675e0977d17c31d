//! What the truth and the verdicts cost.

use std::cell::OnceCell;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::{Criterion, Throughput};
use glam::{Quat, Vec2, Vec3};
use raygauge::{Cull, Device, Error, Hit, Result, Scene, Settings, Tracer, Truth};

use crate::measure::{GPU, bunny, by_median, group, or_exit};

type MakeScene = Box<dyn Fn() -> Result<Scene>>;

/// One triangle a hundred times over, as in a part that was exported again and again.
fn coincident() -> Result<Scene> {
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.1, 0.3], [0.2, 1.0, 0.7]];
    Scene::from_triangles(&corners, &[[0, 1, 2]; 100])
}

/// A cylinder as CAD programs export it: 10,000 long, thin triangles, lying across all three axes.
fn thin_cylinder() -> Result<Scene> {
    const CORNERS: u32 = 5000;
    let turn = Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    let position = |corner: u32| {
        let rim = Vec2::from_angle((corner & !1) as f32 / CORNERS as f32 * std::f32::consts::TAU);
        (turn * rim.extend((corner % 2 * 10) as f32)).to_array()
    };
    let segment = |at: u32| {
        let next = (at + 2) % CORNERS;
        let [side, other_side] = [[at, next, next + 1], [at, next + 1, at + 1]];
        [side, other_side, [0, next, at], [1, at + 1, next + 1]]
    };
    Scene::from_triangles(
        &Vec::from_iter((0..CORNERS).map(position)),
        &Vec::from_iter((0..CORNERS).step_by(2).flat_map(segment)),
    )
}

/// On one core.
pub fn truth(criterion: &mut Criterion) {
    const RAYS: usize = 64 << 10;
    let one_core = or_exit(
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .map_err(|cause| Error::Failed(cause.to_string())),
    );
    let mut group = group(criterion, "truth, rays on one core");
    group.throughput(Throughput::Elements(RAYS as u64));
    let loaded = |source: String, triangles| -> MakeScene {
        Box::new(move || Scene::load(&source, triangles))
    };
    let mut scenes: Vec<(&str, MakeScene)> = vec![
        ("soup", loaded("soup".into(), 64 << 10)),
        ("icosphere", loaded("icosphere".into(), 10_000)),
        ("coincident", Box::new(coincident)),
        ("thin cylinder", Box::new(thin_cylinder)),
    ];
    scenes.extend(bunny().map(|path| ("bunny", loaded(path, 0))));
    for (name, make_scene) in scenes {
        let work = OnceCell::new();
        group.bench_function(name, |bencher| {
            let (truth, rays) = work.get_or_init(|| {
                let scene = or_exit(make_scene());
                (
                    Truth::new(&scene),
                    or_exit(raygauge::rays(&scene, "random", RAYS, 0)),
                )
            });
            bencher.iter(|| one_core.install(|| or_exit(truth.hits(rays, Cull::None))));
        });
    }
}

/// What a verdict with its severity costs, the truth included, when no hit is lost and when all are.
pub fn severity(criterion: &mut Criterion) {
    const RAYS: usize = 64 << 10;
    let mesh = bunny().unwrap_or("icosphere".into());
    let mut group = group(criterion, "severity, rays");
    group.throughput(Throughput::Elements(RAYS as u64));
    for (set, loses_all) in [("random", false), ("random", true), ("edges", true)] {
        let work = OnceCell::new();
        let name = format!(
            "{set}, {}",
            if loses_all { "all lost" } else { "none lost" }
        );
        group.bench_function(name, |bencher| {
            let (truth, rays, hits) = work.get_or_init(|| {
                let scene = or_exit(Scene::load(&mesh, 64 << 10));
                let truth = Truth::new(&scene);
                let rays = or_exit(raygauge::rays(&scene, set, RAYS, 0));
                let hits = match loses_all {
                    true => vec![Hit::MISS; RAYS],
                    false => or_exit(truth.hits(&rays, Cull::None)),
                };
                (truth, rays, hits)
            });
            bencher.iter(|| or_exit(truth.judgements(rays, hits, &Settings::default())));
        });
    }
}

/// What a whole row costs by the wall clock, without its timing samples: the rays, their truth, the
/// trace and the verdicts. A row of one ray is subtracted, which leaves out the charts and the set-up.
pub fn rows(criterion: &mut Criterion, device: &Device) {
    let (name, rays) = match device.is_gpu() {
        true => (device.name(), GPU.rays),
        false => ("cpu".into(), 256 << 10),
    };
    let mut group = group(criterion, &format!("{name}, whole rows"));
    group.throughput(Throughput::Elements(rays as u64));
    for spawn in [None, Some("t-min"), Some("none"), Some("bound")] {
        let (id, mut flags) = match spawn {
            Some(spawn) => (
                format!("bounce, {spawn}"),
                vec!["--rays", "bounce", "--spawn", spawn],
            ),
            None => ("inside".into(), vec!["--rays", "inside"]),
        };
        flags.extend(["--device", &name]);
        let set_up = OnceCell::new();
        group.bench_function(id, |bencher| {
            let set_up = *set_up.get_or_init(|| by_median(3, || sweep_time(&flags, 1)) / 3);
            let row = || Ok(sweep_time(&flags, rays)?.saturating_sub(set_up));
            bencher.iter_custom(|runs| by_median(runs, row));
        });
    }
}

/// The wall time of `raygauge sweep` with one row. As a program of its own, it keeps its messages to itself.
fn sweep_time(flags: &[&str], rays: usize) -> Result<Duration> {
    let failed = |cause: std::io::Error| Error::Failed(cause.to_string());
    let folder = tempfile::tempdir().map_err(failed)?;
    let mut sweep = Command::new(env!("CARGO_BIN_EXE_raygauge"));
    sweep.args(["sweep", "--scene", "room", "--no-timing"]);
    sweep.args(flags).args(["--ray-count", &rays.to_string()]);
    sweep.arg("--out").arg(folder.path());
    let start = Instant::now();
    let output = sweep.output().map_err(failed)?;
    match output.status.success() {
        true => Ok(start.elapsed()),
        false => Err(Error::Failed(
            String::from_utf8_lossy(&output.stderr).into(),
        )),
    }
}
