//! One sentence on the `tuned` loop that holds all its conditions, and so can be quoted alone.

use super::phrases::loss;
use super::speed::{rate, row_to_quote};
use crate::base::numbers::{count, counted, duration};
use crate::results::column::Column;
use crate::results::columns::{
    ARITHMETIC, DEVICE, KERNEL, LOOP, RAY_COUNT, RAYS, SCENE, TRIANGLES,
};
use crate::results::grouping::{axes_except, describe, group, is_usual};
use crate::results::row::{Clock, Row};
use crate::results::saved::Results;
use crate::system::device_record::DeviceKind;
use crate::tracer::loops::Loop;

/// For each device, one sentence with the `tuned` figure and what was timed.
pub fn quotes(folder: &Results) -> Vec<String> {
    let is_quotable =
        |row: &&Row| row.is_measured() && row.schedule == Loop::Tuned && rate(row).is_some();
    let rows: Vec<&Row> = folder.rows.iter().filter(is_quotable).collect();
    group(&rows, &[DEVICE])
        .iter()
        .filter_map(|rows| quote(row_to_quote(rows)?, folder))
        .collect()
}

fn quote(row: &Row, folder: &Results) -> Option<String> {
    // `cpu` says too little to quote, and has only one arithmetic.
    let mut devices = folder.manifest.devices.iter();
    let cpu = devices.find(|device| device.name == row.device && device.kind == DeviceKind::Cpu);
    let device = cpu.map_or(row.device.clone(), |cpu| format!("a CPU ({})", cpu.driver));
    let is_notable = |axis: &Column| match *axis == ARITHMETIC {
        true => cpu.is_none(),
        false => *axis == KERNEL || !is_usual(*axis, row),
    };
    let said = [DEVICE, LOOP, SCENE, RAYS, TRIANGLES, RAY_COUNT];
    let rest: Vec<_> = axes_except(&said).into_iter().filter(is_notable).collect();
    let clock = match row.clock.known() {
        Some(Clock::Device) => "device timestamps".into(),
        Some(Clock::Host) => "the host clock".into(),
        _ => format!("the clock `{}`", row.clock),
    };
    let warning = match row.warnings.as_str() {
        "" => String::new(),
        warnings => format!(" (warning: {warnings})"),
    };
    Some(format!(
        "On {device}, raygauge's tuned exhaustive loop reaches {}, tracing {} {} rays against the {} of {} in {} \
         ({}; median of {} by {clock}, without upload or readback), and {}{warning}.",
        rate(row)?,
        count(row.ray_count),
        row.rays,
        row.size(),
        row.scene,
        duration(row.time_ms?),
        describe(row, &rest),
        counted(row.samples?, "sample"),
        loss(row),
    ))
}
