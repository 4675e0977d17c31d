//! `cargo bench`: tests per second by device timestamps, on output that the truth has checked.
//!
//! `RAYGAUGE_DEVICE` chooses the device as `--device` does.

use std::cell::{OnceCell, RefCell};
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use glam::{Quat, Vec2, Vec3};
use raygauge::{
    Cull, Device, DriverTree, Error, Hit, Loop, Query, Ray, Result, Scene, Settings, Tracer, Truth,
    Verdict,
};

const KERNELS: [&str; 6] = [
    "lesson",
    "relative",
    "watertight",
    "plucker",
    "baldwin-weber",
    "lesson-f64",
];
/// At epsilon 0 a sound tracer gets about one random ray in a million wrong.
const MOST_WRONG: f64 = 1e-3;

/// How much work fills a device without taking all day.
struct Sizes {
    rays: usize,
    triangles: [u64; 4],
}

const GPU: Sizes = Sizes {
    rays: 2 << 20,
    triangles: [16, 256, 4 << 10, 64 << 10],
};
const SOFTWARE: Sizes = Sizes {
    rays: 16 << 10,
    triangles: [16, 256, 1 << 10, 4 << 10],
};
const CPU: Sizes = Sizes {
    rays: 16 << 10,
    triangles: [16, 256, 4 << 10, 16 << 10],
};

fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(1)
    })
}

/// Puts a scene on the device, and returns rays with hits that the truth has passed.
fn checked(
    device: &mut impl Tracer,
    triangles: u64,
    rays: usize,
    settings: &Settings,
) -> Result<(Vec<Ray>, Vec<Hit>)> {
    let scene = Scene::load("soup", triangles)?;
    let rays = raygauge::rays(&scene, "random", rays, 0)?;
    let mut hits = vec![Hit::MISS; rays.len()];
    device.prepare(&scene)?;
    device.trace(&rays, settings, &mut hits)?;
    let verdicts = Truth::new(&scene).verdicts(&rays, &hits, settings)?;
    let wrong = verdicts
        .iter()
        .filter(|verdict| !matches!(verdict, Verdict::Agree | Verdict::Neighbour))
        .count();
    let summary = format!("{wrong} of {} rays are wrong", rays.len());
    if wrong as f64 > MOST_WRONG * rays.len() as f64 {
        return Err(Error::Failed(summary));
    }
    eprintln!("\nChecked against the truth: {summary}.");
    Ok((rays, hits))
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

/// Criterion calls the closure only if the filter matches, so nothing is built for the rest.
fn bench(
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    device: &RefCell<impl Tracer>,
    triangles: u64,
    rays: usize,
    settings: &Settings,
) {
    let work = OnceCell::new();
    group.bench_function(format!("{name}/{triangles}"), |bencher| {
        let device = &mut *device.borrow_mut();
        let (rays, expected) =
            work.get_or_init(|| or_exit(checked(device, triangles, rays, settings)));
        let mut hits = vec![Hit::MISS; rays.len()];
        let mut trace = || {
            device.wake()?;
            match device.trace(rays, settings, &mut hits)? {
                timing if hits == *expected => Ok(timing.time()),
                _ => Err(Error::Failed(
                    "a timed run gave other hits than the checked one".into(),
                )),
            }
        };
        bencher.iter_custom(|runs| by_median(runs, &mut trace));
    });
}

/// The time of so many runs, by their median, since clocks can still drop between waking and working.
fn by_median(runs: u64, mut run: impl FnMut() -> Result<Duration>) -> Duration {
    // A median of two still shows one slow run, so short work gets more runs than it was asked for.
    const LEAST_RUNS: usize = 5;
    const SHORT: Duration = Duration::from_millis(20);
    let mut times = Vec::from_iter((0..runs).map(|_| or_exit(run())));
    while times.len() < LEAST_RUNS && times[0] < SHORT {
        times.push(or_exit(run()));
    }
    times.sort();
    times[times.len() / 2].mul_f64(runs as f64)
}

fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    settings.epsilon = 0.0;
    change(&mut settings);
    settings
}

fn sizes(device: &Device) -> Sizes {
    match device.name().as_str() {
        _ if device.is_gpu() => GPU,
        "cpu" => CPU,
        _ => SOFTWARE,
    }
}

/// The driver's own tree on the same rays and scenes as our loops, and its build apart.
fn driver(criterion: &mut Criterion, device: &Device) {
    let Sizes { rays, triangles } = sizes(device);
    let mut tree = DriverTree::of(device);
    if let Err(Error::Unsupported(why)) = tree.prepare(&or_exit(Scene::load("soup", 1))) {
        return eprintln!("The driver's tree is left out: {why}.");
    }
    let tree = RefCell::new(tree);
    let mut traces = group(criterion, &format!("{}, driver, rays", device.name()));
    traces.throughput(Throughput::Elements(rays as u64));
    for count in triangles {
        bench(
            &mut traces,
            "closest",
            &tree,
            count,
            rays,
            &Settings::default(),
        );
    }
    let shadow = settings(|settings| settings.query = Query::Shadow);
    bench(&mut traces, "shadow", &tree, triangles[2], rays, &shadow);
    drop(traces);

    let tree = &mut tree.into_inner();
    let mut builds = group(criterion, &format!("{}, driver, triangles", device.name()));
    for count in triangles {
        builds.throughput(Throughput::Elements(count));
        builds.bench_function(format!("build/{count}"), |bencher| {
            let scene = or_exit(Scene::load("soup", count));
            let mut build = || {
                tree.wake()?;
                tree.prepare(&scene)?;
                tree.build_time()
                    .ok_or_else(|| Error::Failed("no tree was built".into()))
            };
            bencher.iter_custom(|runs| by_median(runs, &mut build));
        });
    }
}

fn tracers(criterion: &mut Criterion, device: Device, with_kernels: bool) {
    let name = device.name();
    let Sizes { rays, triangles } = sizes(&device);
    let device = RefCell::new(device);
    for (unit, schedules) in [
        ("tests", &[Loop::Simple, Loop::Tuned][..]),
        ("pairs screened", &[Loop::Screened]),
    ] {
        let mut group = group(criterion, &format!("{name}, {unit}"));
        for (&schedule, count) in schedules
            .iter()
            .flat_map(|schedule| triangles.map(|count| (schedule, count)))
        {
            group.throughput(Throughput::Elements(rays as u64 * count));
            bench(
                &mut group,
                schedule.word(),
                &device,
                count,
                rays,
                &settings(|settings| settings.schedule = schedule),
            );
        }
    }
    let shadow = settings(|settings| settings.query = Query::Shadow);
    bench(
        group(criterion, &format!("{name}, rays")).throughput(Throughput::Elements(rays as u64)),
        "shadow",
        &device,
        triangles[2],
        rays,
        &shadow,
    );

    let mut group = group(criterion, &format!("{name}, tests by kernel"));
    group.throughput(Throughput::Elements(rays as u64 * triangles[2]));
    for kernel in KERNELS.into_iter().filter(|_| with_kernels) {
        let settings = settings(|settings| settings.kernel = or_exit(kernel.parse()));
        if kernel.ends_with("f64")
            && matches!(
                checked(&mut *device.borrow_mut(), 1, 1, &settings),
                Err(Error::Unsupported(_))
            )
        {
            continue;
        }
        bench(&mut group, kernel, &device, triangles[2], rays, &settings);
    }
}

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

/// On one core. The bunny is there if `RAYGAUGE_MESHES` names the folder that holds it.
fn truth(criterion: &mut Criterion) {
    const RAYS: usize = 64 << 10;
    let one_core = or_exit(
        rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .build()
            .map_err(|cause| Error::Failed(cause.to_string())),
    );
    let bunny = std::env::var("RAYGAUGE_MESHES")
        .ok()
        .map(|folder| format!("{folder}/bun_zipper.ply"));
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
    scenes.extend(bunny.map(|path| ("bunny", loaded(path, 0))));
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
fn severity(criterion: &mut Criterion) {
    const RAYS: usize = 64 << 10;
    let mesh = std::env::var("RAYGAUGE_MESHES").map(|folder| format!("{folder}/bun_zipper.ply"));
    let mesh = mesh.unwrap_or("icosphere".into());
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
fn rows(criterion: &mut Criterion, device: &Device) {
    let (name, rays) = match device.is_gpu() {
        true => (device.name(), GPU.rays),
        false => ("cpu".into(), 256 << 10),
    };
    let mut group = group(criterion, &format!("{name}, whole rows"));
    group.throughput(Throughput::Elements(rays as u64));
    let bounces = ["t-min", "none", "bound"].map(|spawn| ("bounce", spawn));
    for (set, spawn) in [("inside", "t-min")].into_iter().chain(bounces) {
        let flags = ["--rays", set, "--spawn", spawn, "--device", &name];
        let id = match set {
            "bounce" => format!("{set}, {spawn}"),
            _ => set.into(),
        };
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

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let device = or_exit(Device::open(
        &std::env::var("RAYGAUGE_DEVICE").unwrap_or("auto".into()),
    ));
    if let Some(notice) = device.notice() {
        eprintln!("{notice}");
    }
    let is_cpu = device.name() == "cpu";
    if !is_cpu {
        driver(&mut criterion, &device);
    }
    rows(&mut criterion, &device);
    tracers(&mut criterion, device, true);
    if !is_cpu {
        tracers(&mut criterion, or_exit(Device::open("cpu")), false);
    }
    truth(&mut criterion);
    severity(&mut criterion);
    criterion.final_summary();
}
