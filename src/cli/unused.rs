//! Flags that have no effect. One is refused if the command would then trace or check something else
//! than was asked for. One that only sets what the chosen kernel, method or device lacks gets a note.

use crate::base::Error;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::plan::axes::{Axes, Axis};
use crate::plan::needs::Idle;

/// Why a flag has no effect, if it has none. It follows "because".
pub type NoEffect = Option<&'static str>;

pub fn note_no_effect(listener: &Listener, flag: &str, why: &str) {
    listener.note(format!("{flag} has no effect, because {why}."));
}

pub fn refusal(flag: &str, why: &str) -> Error {
    invalid!("{flag} would be ignored, because {why}")
}

/// For a command that traces nothing. A built-in kernel or sphere test still finds where `bounce` rays start.
pub fn ignored_kernel(axis: Axis, axes: &Axes) -> NoEffect {
    let file = match axis {
        Axis::Kernel => axes.kernel[0].path(),
        Axis::SphereTest => axes.sphere_test[0].path(),
        _ => return None,
    };
    (!axes.has_bounce() || file.is_some()).then_some(
        "nothing is traced here, except that a built-in kernel finds where --rays bounce start",
    )
}

/// Why the other axes of every one of these sweeps keep this one from being tried, if they do.
pub fn left_out(axis: Axis, sweeps: &[&Axes]) -> NoEffect {
    let need = axis.unmet_need(sweeps, |need| need.otherwise == Idle::LeftOut);
    need.map(|need| need.reason)
}

/// Why any value of this axis would give the same in every one of these sweeps, if it would.
pub fn makes_no_difference(axis: Axis, sweeps: &[&Axes]) -> NoEffect {
    axis.unmet_need(sweeps, |_| true).map(|need| need.reason)
}
