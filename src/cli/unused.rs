//! Flags that have no effect. One is refused if the command would then trace or check something else
//! than was asked for. One that only sets what the chosen kernel, method or device lacks gets a note.

use super::terminal::tell;
use crate::base::Error;
use crate::base::error::invalid;
use crate::devices::device::AUTO;
use crate::devices::named::NamedTracer;
use crate::plan::axes::{Axes, Axis};
use crate::plan::axis::Level;
use crate::tracer::cpu::CPU;

/// Why a flag has no effect, if it has none. It follows "because".
pub type NoEffect = Option<&'static str>;

pub fn note_no_effect(flag: &str, why: &str) {
    tell!("note: {flag} has no effect, because {why}.");
}

pub fn refusal(flag: &str, why: &str) -> Error {
    invalid!("{flag} would be ignored, because {why}")
}

/// For a command that traces nothing. A built-in kernel still finds where `bounce` rays start.
pub fn ignored_kernel(axis: Axis, axes: &Axes) -> NoEffect {
    let starts_rays = axes.has_bounce() && axes.kernel[0].path().is_none();
    (axis == Axis::Kernel && !starts_rays).then_some(
        "nothing is traced here, except that a built-in kernel finds where --rays bounce start",
    )
}

/// Why the other axes of every one of these sweeps keep this one from being tried, if they do.
pub fn left_out(axis: Axis, sweeps: &[&Axes]) -> NoEffect {
    in_every(sweeps, |axes| left_out_of(axis, axes))
}

/// Why any value of this axis would give the same in every one of these sweeps, if it would.
pub fn makes_no_difference(axis: Axis, sweeps: &[&Axes]) -> NoEffect {
    in_every(sweeps, |axes| {
        left_out_of(axis, axes).or(lacked(axis, axes))
    })
}

fn in_every(sweeps: &[&Axes], why: impl Fn(&Axes) -> NoEffect) -> NoEffect {
    let reasons: Option<Vec<_>> = sweeps.iter().map(|axes| why(axes)).collect();
    reasons?.first().copied()
}

fn left_out_of(axis: Axis, axes: &Axes) -> NoEffect {
    let (is_left_out, why) = match axis {
        _ if axis.description().level == Level::Method => (
            !axes.has_exhaustive(),
            "only the exhaustive tracer has it, and --tracer does not name that one",
        ),
        Axis::Device => (
            !axes.tracer.iter().any(NamedTracer::takes_a_device) && !is_only_on(axes, &[AUTO, CPU]),
            "only the tracers `exhaustive` and `driver` can be put on a device",
        ),
        Axis::Triangles => (
            axes.scene.iter().all(|scene| scene.path().is_some()),
            "a mesh file keeps its own triangles",
        ),
        Axis::RayCount | Axis::Seed => (
            axes.rays.iter().all(|rays| rays.path().is_some()),
            "a ray file keeps its own rays",
        ),
        Axis::Spawn | Axis::Bias | Axis::ViewDistance => {
            (!axes.has_bounce(), "only --rays bounce leaves a surface")
        }
        _ => return None,
    };
    is_left_out.then_some(why)
}

fn lacked(axis: Axis, axes: &Axes) -> NoEffect {
    let (is_lacked, why) = match axis {
        Axis::Device => (
            axes.tracer.iter().all(NamedTracer::is_program),
            "an outside program chooses its own device",
        ),
        Axis::Bias => (
            axes.spawn.iter().all(|spawn| !spawn.has_bias()),
            "only --spawn t-min and --spawn normal have a bias",
        ),
        Axis::Epsilon => (
            axes.kernel.iter().all(|kernel| !kernel.uses_epsilon()),
            "this kernel has no epsilon",
        ),
        Axis::Arithmetic => (
            is_only_on(axes, &[CPU]),
            "`cpu` always uses strict arithmetic",
        ),
        _ => return None,
    };
    is_lacked.then_some(why)
}

fn is_only_on(axes: &Axes, devices: &[&str]) -> bool {
    let mut given = axes.device.iter();
    given.all(|device| devices.contains(&device.to_lowercase().as_str()))
}
