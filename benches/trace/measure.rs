//! How much work a benchmark has, and how it is checked and timed.

use std::cell::{OnceCell, RefCell};
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use raygauge::{Device, Error, Hit, Query, Ray, Result, Scene, Settings, Tracer, Truth, Verdict};

/// How much work fills a device without taking all day.
pub struct Sizes {
    pub rays: usize,
    pub triangles: [u64; 4],
}

pub const GPU: Sizes = Sizes {
    rays: 2 << 20,
    triangles: [16, 256, 4 << 10, 64 << 10],
};
pub const SOFTWARE: Sizes = Sizes {
    rays: 16 << 10,
    triangles: [16, 256, 1 << 10, 4 << 10],
};
pub const CPU: Sizes = Sizes {
    rays: 16 << 10,
    triangles: [16, 256, 4 << 10, 16 << 10],
};

pub fn sizes(device: &Device) -> Sizes {
    match device.name().as_str() {
        _ if device.is_gpu() => GPU,
        "cpu" => CPU,
        _ => SOFTWARE,
    }
}

/// A scene and its rays.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub scene: &'a str,
    pub triangles: u64,
    pub ray_set: &'a str,
    pub rays: usize,
}

impl Task<'_> {
    pub fn soup(triangles: u64, rays: usize) -> Self {
        Self {
            scene: "soup",
            triangles,
            ray_set: "random",
            rays,
        }
    }

    /// The share of wrong answers above which a tracer is taken to be broken.
    fn most_wrong(self, settings: &Settings) -> f64 {
        match (settings.kernel.to_string().as_str(), self.ray_set) {
            ("exact", _) => 0.0,
            // The course's test also counts about as many edges twice as it counts once.
            (_, "edges") if settings.query == Query::Crossings => 0.6,
            // The course's test has cracks, and lets up to a quarter of these rays through.
            (_, "edges") => 0.3,
            // At epsilon 0 a sound tracer gets about one random ray in a million wrong.
            _ => 1e-3,
        }
    }
}

/// The bunny, if `RAYGAUGE_MESHES` names the folder that holds it.
pub fn bunny() -> Option<String> {
    let folder = std::env::var("RAYGAUGE_MESHES").ok()?;
    Some(format!("{folder}/bun_zipper.ply"))
}

pub fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(1)
    })
}

/// Puts a scene on the device, and returns rays with hits that the truth has passed.
fn checked(
    device: &mut impl Tracer,
    task: Task,
    settings: &Settings,
) -> Result<(Vec<Ray>, Vec<Hit>)> {
    let scene = Scene::load(task.scene, task.triangles)?;
    let rays = raygauge::rays(&scene, task.ray_set, task.rays, 0)?;
    let mut hits = vec![Hit::MISS; rays.len()];
    device.prepare(&scene)?;
    device.trace(&rays, settings, &mut hits)?;
    let verdicts = Truth::new(&scene).verdicts(&rays, &hits, settings)?;
    let wrong = verdicts
        .iter()
        .filter(|verdict| !matches!(verdict, Verdict::Agree | Verdict::Neighbour))
        .count();
    let summary = format!("{wrong} of {} rays are wrong", rays.len());
    if wrong as f64 > task.most_wrong(settings) * rays.len() as f64 {
        return Err(Error::Failed(summary));
    }
    eprintln!("\nChecked against the truth: {summary}.");
    Ok((rays, hits))
}

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

/// Criterion calls the closure only if the filter matches, so nothing is built for the rest.
pub fn bench(
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    device: &RefCell<impl Tracer>,
    task: Task,
    settings: &Settings,
) {
    let work = OnceCell::new();
    group.bench_function(format!("{name}/{}", task.triangles), |bencher| {
        let device = &mut *device.borrow_mut();
        let (rays, expected) = work.get_or_init(|| or_exit(checked(device, task, settings)));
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
pub fn by_median(runs: u64, mut run: impl FnMut() -> Result<Duration>) -> Duration {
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

pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    settings.epsilon = 0.0;
    change(&mut settings);
    settings
}
