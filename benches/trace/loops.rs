//! Our own loops and kernels.

use std::cell::RefCell;

use criterion::{Criterion, Throughput};
use raygauge::{Device, Error, Hit, Loop, Query, Ray, Scene, Settings, Tracer};

use crate::measure::{Sizes, Task, bench, bunny, group, or_exit, settings, sizes};

const KERNELS: [&str; 7] = [
    "lesson",
    "relative",
    "watertight",
    "plucker",
    "baldwin-weber",
    "lesson-f64",
    "exact",
];
/// Each unit has a group of its own, so that screened pairs never pass for tests.
const UNITS: [(&str, [Loop; 2]); 2] = [
    ("tests", [Loop::Simple, Loop::Tuned]),
    ("pairs screened", [Loop::Screened, Loop::Matrix]),
];

fn method(kernel: &str, schedule: Loop) -> Settings {
    settings(|settings| {
        settings.kernel = or_exit(kernel.parse());
        settings.schedule = schedule;
    })
}

struct LoopBench<'a> {
    criterion: &'a mut Criterion,
    device: RefCell<Device>,
    /// The kernels and loops that this device cannot run.
    left_out: Vec<&'static str>,
}

impl LoopBench<'_> {
    /// Leaves out what is called `name`, if the device cannot run these settings.
    fn try_out(&mut self, name: &'static str, settings: &Settings) {
        let device = self.device.get_mut();
        or_exit(device.prepare(&or_exit(Scene::load("soup", 1))));
        let outcome = device.trace(&[Ray::new([0.0; 3], [1.0; 3])], settings, &mut [Hit::MISS]);
        if let Err(Error::Unsupported(why)) = outcome {
            eprintln!("`{name}` is left out on {}: {why}.", device.name());
            self.left_out.push(name);
        }
    }

    /// Adds one benchmark to the group `title`, counted in pairs.
    fn add(&mut self, title: &str, name: &str, task: Task, kernel: &str, schedule: Loop) {
        self.add_with(title, name, task, &method(kernel, schedule));
    }

    fn add_with(&mut self, title: &str, name: &str, task: Task, settings: &Settings) {
        let kernel = settings.kernel.to_string();
        if self.left_out.contains(&kernel.as_str())
            || self.left_out.contains(&settings.schedule.word())
        {
            return;
        }
        let mut group = group(
            self.criterion,
            &format!("{}, {title}", self.device.borrow().name()),
        );
        group.throughput(Throughput::Elements(task.rays as u64 * task.triangles));
        bench(&mut group, name, &self.device, task, settings);
    }

    /// Every loop with `lesson`, and every loop but `simple` with `exact`.
    fn compare_loops(&mut self, about: &str, task: Task) {
        for (unit, schedules) in UNITS {
            let title = format!("{unit}{about}");
            for schedule in schedules {
                self.add(&title, schedule.word(), task, "lesson", schedule);
                if schedule != Loop::Simple {
                    self.add(
                        &title,
                        &format!("{schedule}, exact"),
                        task,
                        "exact",
                        schedule,
                    );
                }
            }
        }
    }

    /// Counting in the two fastest loops, to be held against the closest hit on the same task.
    fn crossings(&mut self, about: &str, task: Task) {
        for (unit, [_, schedule]) in UNITS {
            for (kernel, suffix) in [("lesson", ""), ("exact", ", exact")] {
                let mut settings = method(kernel, schedule);
                settings.query = Query::Crossings;
                self.add_with(
                    &format!("{unit}{about}"),
                    &format!("{schedule}{suffix}, crossings"),
                    task,
                    &settings,
                );
            }
        }
    }

    /// A real mesh, rays that need the exact step, and few rays against many triangles.
    fn other_tasks(&mut self, rays: usize) {
        let (name, scene) = bunny().map_or(("an icosphere", "icosphere".into()), |path| {
            ("the bunny", path)
        });
        let triangles = or_exit(Scene::load(&scene, 64 << 10))
            .primitive_count()
            .into();
        for ray_set in ["random", "edges"] {
            let task = Task {
                scene: &scene,
                triangles,
                ray_set,
                rays,
            };
            let about = format!(", {ray_set} rays on {name}");
            self.compare_loops(&about, task);
            self.crossings(&about, task);
        }
        self.compare_loops(", 16k rays", Task::soup(1 << 20, 16 << 10));
    }

    /// Only in `simple` does every pair meet the kernel. An old lavapipe is very slow there with `exact`.
    fn kernels(&mut self, task: Task) {
        for kernel in KERNELS {
            self.add("tests by kernel", kernel, task, kernel, Loop::Tuned);
            let rays = if self.device.borrow().is_gpu() {
                task.rays
            } else {
                task.rays / 16
            };
            self.add(
                "tests by kernel in simple",
                kernel,
                Task { rays, ..task },
                kernel,
                Loop::Simple,
            );
        }
    }
}

pub fn bench_all(criterion: &mut Criterion, device: Device, with_kernels: bool) {
    let Sizes { rays, triangles } = sizes(&device);
    let is_gpu = device.is_gpu();
    let title = format!("{}, rays", device.name());
    let mut all = LoopBench {
        criterion,
        device: RefCell::new(device),
        left_out: Vec::new(),
    };
    all.try_out("matrix", &method("lesson", Loop::Matrix));
    all.try_out("lesson-f64", &method("lesson-f64", Loop::Simple));

    for count in triangles {
        all.compare_loops("", Task::soup(count, rays));
    }
    // These would take many minutes anywhere else.
    if is_gpu {
        all.other_tasks(rays);
        let task = Task::soup(triangles[3], rays);
        all.crossings("", task);
        all.add(
            "tests",
            "tuned, watertight",
            task,
            "watertight",
            Loop::Tuned,
        );
    }
    let task = Task::soup(triangles[2], rays);
    all.crossings("", task);
    let shadow = settings(|settings| settings.query = Query::Shadow);
    let mut shadows = group(all.criterion, &title);
    shadows.throughput(Throughput::Elements(rays as u64));
    bench(&mut shadows, "shadow", &all.device, task, &shadow);
    drop(shadows);
    if with_kernels {
        all.kernels(task);
    }
}
