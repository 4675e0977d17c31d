//! The Vulkan driver's own tree.

use std::cell::RefCell;

use criterion::{Criterion, Throughput};
use raygauge::{Device, DriverTree, Error, Query, Scene, Settings, Tracer};

use crate::measure::{Sizes, Task, bench, by_median, group, or_exit, settings, sizes};

/// The driver's own tree on the same rays and scenes as our loops, and its build apart.
pub fn bench_tree(criterion: &mut Criterion, device: &Device) {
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
            Task::soup(count, rays),
            &Settings::default(),
        );
    }
    let shadow = settings(|settings| settings.query = Query::Shadow);
    bench(
        &mut traces,
        "shadow",
        &tree,
        Task::soup(triangles[2], rays),
        &shadow,
    );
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
