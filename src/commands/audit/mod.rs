//! Answers for one mesh: which kernel to use, which epsilons, scales and offsets are safe, and how
//! rays should leave it.
//!
//! A prediction tests each true hit's own triangle alone, which is cheap enough to search with.
//! A confirmation traces fresh rays against every triangle, as `--check` does.

mod answer;
mod gate;
mod search;
mod spawn;
mod spawn_text;
mod spawn_trial;
mod text;
mod trial;
mod triangles;

pub use self::answer::Audit;
use self::answer::{Cracks, EXACT, EngineLoss, KernelLoss, Seams, WATERTIGHT};
pub use self::gate::Gate;
use self::search::RangeSearch;
use self::spawn::audit_spawn;
use self::trial::{Auditor, PredictionRays};
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::geometry::scene::Placement;
use crate::plan::axes::Configuration;
use crate::tracer::device::Device;
use crate::tracer::interface::{Settings, Tracer};
use crate::tracer::kernels::Kernel;
use crate::workload::rays::inside::topology;
use crate::workload::rays::{RaySource, seams};
use crate::workload::spec::Workload;

/// The thresholds that well-known engines compare this determinant with, as read in their source.
/// Where an engine's determinant is not that of a unit direction in world space, a caveat says so.
const ENGINES: [(f64, &str, Option<&str>); 6] = [
    (
        1e-5,
        "Godot",
        Some("Godot's segment test does not normalise its direction"),
    ),
    (1e-6, "Möller's original, raylib, libigl", None),
    (1.19e-7, "Bevy", Some("Bevy tests in the mesh's own space")),
    (1e-12, "Jolt", Some("Jolt does not normalise its direction")),
    (1e-20, "DirectXMath", None),
    (0.0, "Embree, pbrt-v4, Cycles, parry", None),
];
/// Cracks take a few percent of aimed rays, so this many find them.
const AIMED_RAYS: u64 = 16 << 10;

pub fn audit(device: &mut Device, values: &Configuration, gate: Gate) -> Result<Audit> {
    let workload = &values.workload();
    let settings = &values.settings();
    let placement = workload.scene.placement;
    let epsilon = values.epsilon_in_use();
    let device_name = device.name();
    let (mut auditor, sample) = Auditor::new(device, values, workload, gate)?;
    let truth = auditor.truth(workload)?;
    let scene = truth.scene();
    let joins = topology(scene);
    let at_zero = Settings {
        epsilon: 0.0,
        ..settings.clone()
    };

    let own = auditor.check(&sample, settings)?;
    let without_epsilon = (epsilon.is_some() && settings.epsilon > 0.0)
        .then(|| auditor.check(&sample, &at_zero))
        .transpose()?;
    let engines = engines(&mut auditor, &sample, settings)?;
    let other_kernels = other_kernels(&mut auditor, &sample, settings)?;
    let cracks = cracks(&mut auditor, &at_zero)?;
    let gaps = Vec::from_iter(seams::find(&truth, &joins).iter().map(|seam| seam.gap));
    let seams = (!gaps.is_empty())
        .then(|| aim_at_seams(&mut auditor, &gaps, &at_zero))
        .transpose()?;

    let unmoved = Placement {
        offset: 0.0,
        ..placement
    };
    let may_collapse = auditor
        .lost_triangles_at_worst(unmoved, settings)?
        .collapsed;
    let mut search = RangeSearch::new(&mut auditor, &sample, settings, &own);
    let largest_epsilon = epsilon
        .map(|_| search.largest_epsilon())
        .transpose()?
        .flatten();
    let [smallest_scale, largest_scale] =
        search.scales()?.map_or([None, None], |ends| ends.map(Some));
    let largest_offset = search.largest_offset()?;
    // A larger epsilon only loses more hits and accepts fewer false ones, so all between two that pass do.
    let smallest_epsilon = largest_epsilon.as_ref().map(|largest| match epsilon {
        _ if without_epsilon.as_ref().unwrap_or(&own).failures.is_empty() => 0.0,
        Some(epsilon) if own.failures.is_empty() => epsilon.min(largest.value),
        _ => largest.value,
    });

    let mut answer = Audit {
        mesh: workload.scene.source.argument(),
        triangles: scene.triangles.len() as u64,
        scale: placement.scale,
        offset: placement.offset,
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
        may_collapse,
        never_hittable: own.triangles.never_hittable,
        closed: joins.closed,
        open_edges: joins.open.len() as u64,
        loss: own.loss,
        loss_at_zero: without_epsilon.map(|checked| checked.loss),
        engines,
        smallest_epsilon,
        largest_epsilon,
        smallest_scale,
        largest_scale,
        largest_offset,
        cracks,
        seams,
        other_kernels,
        recommended_kernel: None,
        recommended_speed: None,
        checks_spawn: gate.covers_spawn,
        bounce: audit_spawn(&mut auditor)?,
        failures: own.failures,
    };
    answer.recommended_kernel = answer.recommend();
    if let Some(other) = answer
        .recommended_kernel
        .as_ref()
        .filter(|&other| *other != answer.kernel)
    {
        answer.recommended_speed =
            auditor.relative_speed(&sample, settings, &with_kernel(other, settings)?)?;
    }
    Ok(answer)
}

fn with_kernel(name: &str, settings: &Settings) -> Result<Settings> {
    Ok(Settings {
        kernel: name.parse()?,
        epsilon: Settings::default().epsilon,
        ..settings.clone()
    })
}

/// `exact` is the slowest, so it is tried only where `watertight` is not safe.
fn other_kernels(
    auditor: &mut Auditor,
    sample: &PredictionRays,
    settings: &Settings,
) -> Result<Vec<KernelLoss>> {
    let mut tried = Vec::new();
    for name in ["relative", WATERTIGHT, EXACT] {
        let loss = auditor.predict_and_trace(sample, &with_kernel(name, settings)?, false)?;
        let is_enough = name == WATERTIGHT && loss.is_safe(auditor.gate.max_loss);
        tried.push(KernelLoss {
            kernel: name.into(),
            loss,
        });
        if is_enough {
            break;
        }
    }
    Ok(tried)
}

fn engines(
    auditor: &mut Auditor,
    sample: &PredictionRays,
    settings: &Settings,
) -> Result<Vec<EngineLoss>> {
    let engine = |(epsilon, used_by, caveat)| {
        let settings = Settings {
            epsilon: epsilon as f32,
            kernel: Kernel::default(),
            ..settings.clone()
        };
        Ok(EngineLoss {
            epsilon,
            used_by,
            caveat,
            loss: auditor.predict_and_trace(sample, &settings, false)?,
        })
    };
    ENGINES.into_iter().map(engine).collect()
}

/// Closest hits without culling, for the rays of this set.
fn aimed(workload: &Workload, set: &str, settings: &Settings) -> Result<(Workload, Settings)> {
    let mut aimed = Workload {
        query: Query::Closest,
        cull: Cull::None,
        ..workload.clone()
    };
    aimed.rays.source = RaySource::parse(set, "".as_ref())?;
    aimed.rays.count = AIMED_RAYS;
    let settings = Settings {
        query: aimed.query,
        cull: aimed.cull,
        ..settings.clone()
    };
    Ok((aimed, settings))
}

/// Hits lost on shared edges at epsilon 0. `None` if no edge is shared.
fn cracks(auditor: &mut Auditor, at_zero: &Settings) -> Result<Option<Cracks>> {
    let (aimed, own) = aimed(auditor.workload, "edges", at_zero)?;
    let loss = match auditor.trace(&aimed, &own, false) {
        Err(Error::Unsupported(_)) => return Ok(None),
        traced => traced?,
    };
    let watertight = auditor.trace(&aimed, &with_kernel(WATERTIGHT, &own)?, false)?;
    Ok(Some(Cracks { loss, watertight }))
}

fn aim_at_seams(auditor: &mut Auditor, gaps: &[f64], at_zero: &Settings) -> Result<Seams> {
    let (aimed, own) = aimed(auditor.workload, "seams", at_zero)?;
    let loss = auditor.trace(&aimed, &own, false)?;
    let passed_through = loss.ray_count - loss.true_hits;
    Ok(Seams {
        count: gaps.len() as u64,
        widest_gap: gaps.iter().copied().fold(0.0, f64::max),
        passed_through,
        pass_through_rate: passed_through as f64 / loss.ray_count as f64,
        loss,
    })
}
