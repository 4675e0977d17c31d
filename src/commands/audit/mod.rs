//! Answers for one mesh: which epsilon is safe, at which scales, and which kernel to use.
//!
//! A prediction tests each true hit's own triangle alone, which is cheap enough to search with.
//! A confirmation traces fresh rays against every triangle.

mod answer;
mod search;
mod text;
mod trial;

pub use self::answer::{Audit, Gate};
use self::answer::{Cracks, EngineLoss, KernelLoss};
use self::trial::Auditor;
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::plan::axes::Configuration;
use crate::tracer::device::Device;
use crate::tracer::interface::{Settings, Tracer};
use crate::tracer::kernels::Kernel;
use crate::workload::rays::RaySource;
use crate::workload::rays::inside::topology;
use crate::workload::spec::Workload;

/// The thresholds that well-known engines compare this determinant with, as read in their source.
const ENGINES: [(f64, &str); 6] = [
    (1e-5, "Godot"),
    (1e-6, "Möller's original, raylib, libigl"),
    (1.19e-7, "Bevy"),
    (1e-12, "Jolt"),
    (1e-20, "DirectXMath"),
    (0.0, "Embree, pbrt-v4, Cycles, parry"),
];
/// Cracks take a few percent of aimed rays, so this many find them.
const CRACK_RAYS: u64 = 16 << 10;

pub fn audit(device: &mut Device, values: &Configuration, gate: &Gate) -> Result<Audit> {
    let workload = &values.workload();
    let settings = &values.settings();
    let epsilon = values.epsilon_in_use();
    let device_name = device.name();
    let mut auditor = Auditor::new(device, workload, gate.max_loss)?;
    let sample = auditor.sample(workload.scene.placement.scale, 4)?;
    let truth = auditor.truth(workload)?;
    let scene = truth.scene();
    let joins = topology(truth.scene());
    let at_zero = Settings {
        epsilon: 0.0,
        ..settings.clone()
    };

    let never_hittable =
        auditor.never_hittable(&sample, workload.scene.placement.scale, settings)?;
    let loss = auditor.predict_and_trace(&sample, settings, true)?;
    let loss_at_zero = (epsilon.is_some() && settings.epsilon > 0.0)
        .then(|| auditor.predict_and_trace(&sample, &at_zero, true))
        .transpose()?;
    let engine = |(epsilon, used_by): (f64, &'static str)| {
        let settings = Settings {
            epsilon: epsilon as f32,
            kernel: Kernel::default(),
            ..settings.clone()
        };
        Ok(EngineLoss {
            epsilon,
            used_by,
            loss: auditor.predict_and_trace(&sample, &settings, false)?,
        })
    };
    let engines = ENGINES.into_iter().map(engine).collect::<Result<_>>()?;
    let rival = |name: &str| {
        let settings = Settings {
            kernel: name.parse()?,
            epsilon: Settings::default().epsilon,
            ..settings.clone()
        };
        Ok(KernelLoss {
            kernel: name.into(),
            loss: auditor.predict_and_trace(&sample, &settings, false)?,
        })
    };
    let other_kernels = ["relative", "watertight"]
        .into_iter()
        .map(rival)
        .collect::<Result<_>>()?;
    let cracks = cracks(&mut auditor, workload, &at_zero)?;
    let largest_epsilon = epsilon
        .map(|_| auditor.largest_epsilon(&sample, settings, loss.true_hits))
        .transpose()?;
    let scales = auditor.scale_range(&sample, settings, loss.true_hits)?;

    let mut answer = Audit {
        mesh: workload.scene.source.argument(),
        triangles: scene.triangles.len() as u64,
        scale: workload.scene.placement.scale,
        offset: workload.scene.placement.offset,
        direction_length: workload.rays.direction_length,
        query: settings.query,
        cull: settings.cull,
        arithmetic: settings.arithmetic,
        kernel: settings.kernel.to_string(),
        epsilon,
        rays: workload.rays.source.label(),
        rays_are_fresh: workload.rays.source.path().is_none(),
        device: device_name,
        max_loss: gate.max_loss,
        degenerate: scene.degenerate,
        collapsed: scene.collapsed,
        never_hittable,
        closed: joins.closed,
        open_edges: joins.open.len() as u64,
        loss,
        loss_at_zero,
        engines,
        largest_epsilon: largest_epsilon.flatten(),
        smallest_scale: scales[0].clone(),
        largest_scale: scales[1].clone(),
        cracks,
        other_kernels,
        recommended_kernel: None,
        failures: Vec::new(),
    };
    answer.recommended_kernel = answer.recommend();
    answer.failures = answer.failures(gate);
    Ok(answer)
}

/// Hits lost on shared edges at epsilon 0. `None` if no edge is shared.
fn cracks(
    auditor: &mut Auditor,
    workload: &Workload,
    at_zero: &Settings,
) -> Result<Option<Cracks>> {
    let mut aimed = Workload {
        query: Query::Closest,
        cull: Cull::None,
        ..workload.clone()
    };
    aimed.rays.source = RaySource::parse("edges", "".as_ref())?;
    aimed.rays.count = CRACK_RAYS;
    let own = Settings {
        query: aimed.query,
        cull: aimed.cull,
        ..at_zero.clone()
    };
    let loss = match auditor.trace(&aimed, &own, false) {
        Err(Error::Unsupported(_)) => return Ok(None),
        traced => traced?,
    };
    let watertight = auditor.trace(
        &aimed,
        &Settings {
            kernel: "watertight".parse()?,
            ..own
        },
        false,
    )?;
    Ok(Some(Cracks { loss, watertight }))
}
