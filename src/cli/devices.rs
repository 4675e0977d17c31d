//! `devices`.

use super::terminal::tell;
use super::{say, say_json};
use crate::base::Result;
use crate::base::listener::Listener;
use crate::base::numbers::{count, short};
use crate::devices::device::{AUTO, Device};
use crate::devices::open::OpenTracer;
use crate::system::device_record::{DeviceRecord, MatrixRecord};
use crate::tracer::cpu::CPU;
use crate::vulkan::adapter::adapters;

#[derive(serde::Serialize)]
struct Listing {
    /// What to give to `--device`.
    choice: String,
    #[serde(flatten)]
    record: DeviceRecord,
}

pub fn run(json: bool, listener: &Listener) -> Result<()> {
    let mut listings = Vec::new();
    // Without Vulkan there is still `cpu`, and `auto` says what is missing.
    Device::open_with(AUTO, listener)?;
    for (index, adapter) in adapters().unwrap_or_default().into_iter().enumerate() {
        let listed = DeviceRecord::of(&adapter);
        let observed = Device::on(adapter).and_then(observe);
        let record = observed
            .inspect_err(|error| tell!("warning: device {index}: {error}"))
            .unwrap_or(listed);
        listings.push(Listing {
            choice: index.to_string(),
            record,
        });
    }
    listings.push(Listing {
        choice: CPU.into(),
        record: observe(Device::open(CPU)?)?,
    });
    if json {
        say_json(&listings)
    } else {
        listings.iter().try_for_each(describe)
    }
}

fn observe(mut device: Device) -> Result<DeviceRecord> {
    Ok(DeviceRecord {
        matrices: device.matrices()?,
        ..device.describe(false)?
    })
}

fn describe(Listing { choice, record }: &Listing) -> Result<()> {
    let answer = |yes: bool| if yes { "yes" } else { "no" };
    say(format!(
        "{choice}: {} ({}; {})",
        record.name, record.kind, record.driver
    ))?;
    say(match record.has_driver_tree {
        Some(true) => {
            "  own tree    yes: it has ray-tracing pipelines, so --tracer driver runs here"
        }
        _ => "  own tree    no: it has no ray-tracing pipelines, so --tracer driver is unsupported",
    })?;
    match &record.matrices {
        Some(MatrixRecord::Uses(shape)) => say(format!(
            "  matrices    yes: --loop matrix multiplies {shape}"
        ))?,
        Some(MatrixRecord::Needs(needs)) => {
            say(format!("  matrices    no: --loop matrix needs {needs}"))?
        }
        None => {}
    }
    if let Some(limits) = &record.limits {
        let buffer = count(limits.storage_buffer_bytes >> 20);
        let workgroups = count(limits.workgroups.into());
        say(format!(
            "  limits      {} storage buffers of {buffer} MiB; {workgroups} workgroups; f64: {}",
            count(limits.storage_buffers.into()),
            answer(record.has_f64)
        ))?;
        say(match limits.timestamp_bits {
            0 => "  timestamps  none, so the host's clock is used".into(),
            bits => format!(
                "  timestamps  {bits} bits, every {} ns",
                short(limits.timestamp_period_ns.into())
            ),
        })?;
    }
    let Some(seen) = &record.arithmetic else {
        return Ok(());
    };
    say(format!(
        "  native      rounds to nearest: {}; fuses a*b+c: {}; fuses fma(): {}; keeps subnormals: {}; division off by up to {:.2} ULP",
        answer(seen.rounds_to_nearest == Some(true)),
        answer(seen.fuses_expressions),
        answer(seen.fuses_fma),
        answer(seen.keeps_subnormals),
        seen.division_error_ulps
    ))?;
    say(format!(
        "  strict      honours precise: {}; division and square root correctly rounded: {}; keeps -0, infinity and NaN: {}",
        answer(seen.honours_precise),
        answer(seen.strict_is_exact),
        if record.preserves_special_values == Some(true) {
            "yes"
        } else {
            "not promised"
        }
    ))
}
