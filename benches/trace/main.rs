//! `cargo bench`: tests per second by device timestamps, on output that the truth has checked.
//!
//! `RAYGAUGE_DEVICE` chooses the device as `--device` does.

// Criterion's own printing panics on a closed stream too.
#![allow(clippy::print_stderr)]

mod driver;
mod judging;
mod loops;
mod measure;

use std::time::Duration;

use criterion::Criterion;
use raygauge::{Device, Tracer};

use self::measure::or_exit;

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
        driver::bench_tree(&mut criterion, &device);
    }
    judging::rows(&mut criterion, &device);
    loops::bench_all(&mut criterion, device, true);
    if !is_cpu {
        loops::bench_all(&mut criterion, or_exit(Device::open("cpu")), false);
    }
    judging::truth(&mut criterion);
    judging::severity(&mut criterion);
    criterion.final_summary();
}
