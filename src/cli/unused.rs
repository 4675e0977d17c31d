//! Says when a flag has no effect. Such flags are accepted, so that one list can serve several
//! commands.

use super::flags::AxisFlags;
use crate::base::notice::note_once;
use crate::plan::axes::{Axes, Axis};
use crate::plan::axis::Level;
use crate::tracer::device::CPU;
use crate::tracer::named::NamedTracer;

/// `why` follows "has no effect, because".
pub fn note_no_effect(flag: &str, why: &str) {
    note_once(format!("{flag} has no effect, because {why}."));
}

/// For a command that makes its own rays.
pub fn chooses_rays(axis: Axis) -> bool {
    matches!(axis, Axis::Rays | Axis::RayCount | Axis::Seed)
}

/// For a command that traces nothing. A built-in kernel still finds where `bounce` rays start.
pub fn starts_rays(axis: Axis, axes: &Axes) -> bool {
    axis == Axis::Kernel && axes.has_bounce() && axes.kernel[0].path().is_none()
}

impl AxisFlags {
    /// Notes each flag that is of no use in any of the `sweeps`, or that the command `ignores` for
    /// the reason that it gives.
    pub fn note_unused(&self, sweeps: &[&Axes], ignores: impl Fn(Axis) -> Option<&'static str>) {
        for (axis, _) in self.given() {
            let in_each: Option<Vec<_>> = sweeps.iter().map(|axes| overruled(axis, axes)).collect();
            if let Some(why) = ignores(axis).or_else(|| in_each?.first().copied()) {
                note_no_effect(&axis.flag(), why);
            }
        }
    }
}

/// Why the other axes leave this one with nothing to decide, if they do.
fn overruled(axis: Axis, axes: &Axes) -> Option<&'static str> {
    let (is_overruled, why) = match axis {
        _ if axis.description().level == Level::Method && !axes.has_exhaustive() => (
            true,
            "only the exhaustive tracer has it; add --tracer exhaustive to run that too",
        ),
        Axis::Device => (
            axes.tracer.iter().all(NamedTracer::is_program),
            "an outside program chooses its own device",
        ),
        Axis::Triangles => (
            axes.scene.iter().all(|scene| scene.path().is_some()),
            "a mesh file keeps its own triangles",
        ),
        Axis::RayCount | Axis::Seed => (
            axes.rays.iter().all(|rays| rays.path().is_some()),
            "a ray file keeps its own rays",
        ),
        Axis::Spawn | Axis::Bias if !axes.has_bounce() => {
            (true, "only --rays bounce leaves a surface")
        }
        Axis::Bias => (
            axes.spawn.iter().all(|spawn| !spawn.has_bias()),
            "only --spawn t-min and --spawn normal have a bias",
        ),
        Axis::Epsilon => (
            axes.kernel.iter().all(|kernel| !kernel.uses_epsilon()),
            "this kernel has no epsilon",
        ),
        Axis::Arithmetic => (
            axes.device
                .iter()
                .all(|device| device.eq_ignore_ascii_case(CPU)),
            "`cpu` always uses strict arithmetic",
        ),
        _ => return None,
    };
    is_overruled.then_some(why)
}
