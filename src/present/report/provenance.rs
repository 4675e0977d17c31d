//! What the rows were measured on, and how to measure them again.

use maud::{Markup, html};

use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{count, duration, short};
use crate::base::source::InputFile;
use crate::results::saved::Results;
use crate::system::device_record::{DeviceKind, DeviceRecord};

pub fn devices(results: &[Results]) -> Markup {
    let mut shown: Vec<&DeviceRecord> = Vec::new();

    for device in results.iter().flat_map(|folder| &folder.manifest.devices) {
        if !shown.contains(&device) {
            shown.push(device);
        }
    }
    html! { @for device in shown { h3 { (device.name) } (definitions(details(device))) } }
}

fn details(device: &DeviceRecord) -> Vec<(&'static str, String)> {
    let yes = |fact: bool| if fact { "yes" } else { "no" }.to_owned();
    let mut details = vec![
        ("kind", device.kind.to_string()),
        ("driver", device.driver.clone()),
    ];
    details.extend((device.kind != DeviceKind::External).then(|| ("has f64", yes(device.has_f64))));
    details.extend(
        device
            .has_driver_tree
            .map(|has| ("has ray-tracing pipelines", yes(has))),
    );
    if let Some(program) = &device.program {
        details.push(("command", program.command.clone()));
        details.extend(program.files.iter().map(|file| ("file", with_hash(file))));
    }
    details.extend(
        device
            .fma_per_second
            .map(|rate| ("fused multiply-adds per second", Typeset.prefixed(rate))),
    );
    if let Some(limits) = &device.limits {
        let timestamps = match limits.timestamp_bits {
            0 => "none".into(),
            bits => format!(
                "{bits} bits, {} ns a tick",
                short(limits.timestamp_period_ns.into())
            ),
        };
        details.extend([
            (
                "bytes in a storage buffer",
                count(limits.storage_buffer_bytes),
            ),
            ("workgroups in a dimension", count(limits.workgroups.into())),
            ("timestamps", timestamps),
        ]);
    }
    if let Some(seen) = &device.arithmetic {
        details.extend([
            ("fuses a × b + c", yes(seen.fuses_expressions)),
            ("fuses fma()", yes(seen.fuses_fma)),
            ("honours precise", yes(seen.honours_precise)),
            ("keeps subnormals", yes(seen.keeps_subnormals)),
            (
                "largest division error seen (ULPs)",
                short(seen.division_error_ulps),
            ),
            ("strict is correctly rounded", yes(seen.strict_is_exact)),
        ]);
        let rounding = seen.rounds_to_nearest;
        details.extend(rounding.map(|nearest| ("rounds to nearest", yes(nearest))));
    }
    details
}

pub fn commands(results: &[Results]) -> Markup {
    let of_folder = |folder: &Results| {
        let manifest = &folder.manifest;
        let mut details = vec![
            ("raygauge", manifest.version.clone()),
            ("date", manifest.date.clone()),
        ];
        for input in &manifest.inputs {
            details.push(("input", with_hash(input)));
        }
        if let Some(drift) = &manifest.drift {
            let [first, last] = [drift.first_ms, drift.last_ms].map(duration);
            details.push(("first timed row", format!("{first}, and {last} at the end")));
        }
        html! { pre { (manifest.command) } (definitions(details)) }
    };
    html! { @for folder in results { (of_folder(folder)) } }
}

fn with_hash(file: &InputFile) -> String {
    format!("{} (SHA-256 {})", file.path, file.sha256)
}

fn definitions(details: Vec<(&str, String)>) -> Markup {
    let known = details.iter().filter(|(_, value)| !value.is_empty());
    html! { dl { @for (term, value) in known { dt { (term) } dd { (value) } } } }
}
