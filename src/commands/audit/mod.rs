//! Answers for one mesh: which kernel to use, which epsilons, scales and offsets are safe, and how
//! rays should leave it.
//!
//! A prediction tests each true hit's own triangle alone, which is cheap enough to search with.
//! A confirmation traces fresh rays against every triangle, as `--check` does.

mod advice;
mod advice_text;
mod answer;
mod limits;
mod parity;
mod samples;
mod search;
mod spawn;
mod spawn_text;
mod spawn_trial;
mod stages;
mod text;
mod trial;
mod triangles;

use self::advice::{Advice, cracks, relative_speed};
pub use self::answer::Audit;
use self::answer::{EngineLoss, SafeLimit};
pub use self::limits::{AuditLimits, Scope};
use self::parity::PointInMesh;
use self::samples::AimedSample;
use self::search::{LARGEST_EPSILON, Limit, RangeSearch, Varied};
use self::spawn::audit_spawn;
use self::trial::Auditor;
use crate::base::Result;
use crate::base::listener::Listener;
use crate::base::words::Query;
use crate::commands::check::Obstacle;
use crate::devices::device::Device;
use crate::plan::axes::Configuration;
use crate::tracer::interface::Tracer;
use crate::tracer::kernels::Kernel;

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

pub fn audit(
    device: &mut Device,
    values: &Configuration,
    limits: AuditLimits,
    listener: &Listener,
) -> Result<Audit> {
    let device_name = device.name();
    // A count needs each of its hits, so the rest of the audit is about those.
    let (asked, counts) = (values.query, values.query.reducer().counts);
    let values = &Configuration {
        query: if counts { Query::Closest } else { asked },
        ..values.clone()
    };
    let auditor = &mut Auditor::new(device, values, limits, listener)?;
    let truth = auditor.truth(&values.workload())?;
    let scene = truth.scene();
    let joins = scene.topology();
    let epsilon = values.epsilon_in_use();
    let scope = limits.scope;

    let mut failures = auditor.check(values, scope)?;
    let point_in_mesh = PointInMesh::of(auditor, &joins)?;
    if counts && !point_in_mesh.safe {
        let why = point_in_mesh.describe(&values.kernel.to_string());
        failures.push(Obstacle::Loss.because(format!(
            "a point-in-mesh test is {}",
            why.trim_end_matches('.')
        )));
    }
    let loss = auditor.loss_in_full(values, &AimedSample::SCENE, true)?;
    let small = auditor.samples.clone().into_iter().skip(1);
    let small_losses = small.map(|sample| auditor.loss_in_full(values, &sample, true));
    let small_losses = small_losses.collect::<Result<_>>()?;
    let at_zero = Varied::Epsilon.set(values, 0.0);
    let loss_at_zero = (epsilon > Some(0.0))
        .then(|| auditor.loss_in_full(&at_zero, &AimedSample::SCENE, true))
        .transpose()?;
    auditor.progress.begin(stages::EPSILONS);
    let engines = engines(auditor)?;
    let epsilons = match epsilon {
        Some(_) => RangeSearch::new(auditor, values, Varied::Epsilon, scope)?.epsilons()?,
        None => None,
    };
    let largest_epsilon = describe(auditor, Varied::Epsilon, epsilons.map(|range| range.1))?;

    auditor.progress.begin(stages::KERNELS);
    let advice = Advice::of(auditor)?;
    let recommended = advice.values.as_ref();
    let recommended_speed = match recommended {
        Some(other) if other.kernel != values.kernel => relative_speed(auditor, other)?,
        _ => None,
    };
    auditor.progress.begin(stages::SCALES);
    let scales = RangeSearch::new(auditor, values, Varied::Scale, scope)?.scales()?;
    let smallest_scale = describe(auditor, Varied::Scale, scales.map(|ends| ends[0]))?;
    let largest_scale = describe(auditor, Varied::Scale, scales.map(|ends| ends[1]))?;
    auditor.progress.begin(stages::OFFSETS);
    let offset = RangeSearch::new(auditor, values, Varied::Offset, scope)?.offset()?;
    let largest_offset = describe(auditor, Varied::Offset, offset)?;
    auditor.progress.begin(stages::BOUNCES);
    let unmoved = Varied::Offset.set(values, 0.0);
    let mut audit = Audit {
        subject: text::subject(values, &device_name),
        mesh: values.scene.argument(),
        triangles: scene.triangles.len() as u64,
        size: auditor.size()?,
        scale: values.scale,
        offset: values.offset,
        direction_length: values.direction_length,
        view_distance: values.view_distance,
        query: asked,
        cull: values.cull,
        arithmetic: values.arithmetic,
        kernel: values.kernel.to_string(),
        epsilon,
        rays: values.rays.label(),
        rays_are_fresh: values.generates_rays(),
        device: device_name,
        max_loss: limits.check.limit,
        degenerate: scene.degenerate,
        collapsed: scene.collapsed,
        may_collapse: auditor.lost_triangles_at_worst(&unmoved)?.collapsed,
        closed: joins.closed,
        open_edges: joins.open.len() as u64,
        loss,
        small_losses,
        loss_at_zero,
        engines,
        smallest_epsilon: epsilons.map(|range| range.0),
        largest_epsilon,
        smallest_scale,
        largest_scale,
        largest_offset,
        never_hittable: auditor.lost_triangles(values)?.never_hittable,
        cracks: cracks(auditor, values)?,
        point_in_mesh,
        seams: auditor.seams(values)?,
        recommended_kernel: recommended.map(|other| other.kernel.to_string()),
        recommended_epsilon: recommended.and_then(Configuration::epsilon_in_use),
        recommended_speed,
        checks_spawn: limits.covers_spawn(),
        bounce: audit_spawn(auditor, &advice)?,
        other_kernels: advice.other_kernels,
        failures,
        findings: Vec::new(),
    };
    audit.findings = audit.findings();
    Ok(audit)
}

/// The end of a safe range, with what was measured there.
fn describe(
    auditor: &mut Auditor,
    varied: Varied,
    end: Option<Limit>,
) -> Result<Option<SafeLimit>> {
    let Some(end) = end else {
        return Ok(None);
    };
    let there = varied.set(auditor.values, end.value);
    let over_limit = |auditor: &mut Auditor, values: &Configuration| {
        let predicted = auditor.predict(values, &AimedSample::SCENE)?;
        Ok((predicted > Some(auditor.limits.check.limit)).then_some(Obstacle::Loss))
    };
    let predicted_limit = match varied {
        Varied::Epsilon => RangeSearch::new(auditor, &there, varied, auditor.limits.scope)?
            .bisect([0.0, LARGEST_EPSILON], &over_limit)?,
        _ => None,
    };
    Ok(Some(SafeLimit {
        end,
        loss: auditor.loss_in_full(&there, &AimedSample::SCENE, true)?,
        predicted_limit: predicted_limit.map(|limit| limit.value),
        never_hittable: auditor.lost_triangles(&there)?.never_hittable,
    }))
}

fn engines(auditor: &mut Auditor) -> Result<Vec<EngineLoss>> {
    let engine = |(epsilon, used_by, caveat)| {
        let values = Configuration {
            epsilon,
            kernel: Kernel::default(),
            ..auditor.values.clone()
        };
        Ok(EngineLoss {
            epsilon,
            used_by,
            caveat,
            loss: auditor.telling_loss(&values, false)?,
        })
    };
    ENGINES.into_iter().map(engine).collect()
}
