//! What the other axes must be for an axis to make a difference. Both the rows of a sweep and the
//! messages about idle flags follow from these rules.

use super::axes::{Axes, Axis, Configuration};
use crate::devices::device::AUTO;
use crate::devices::named::NamedTracer;
use crate::tracer::cpu::CPU;

pub struct Need {
    /// The axis whose value decides it.
    on: Axis,
    pub holds: fn(&Configuration) -> bool,
    pub otherwise: Idle,
    /// Why the axis is idle if it does not hold. It follows "because".
    pub reason: &'static str,
}

#[derive(PartialEq)]
pub enum Idle {
    /// Something else is traced than was asked for, so the flag is refused.
    LeftOut,
    /// The chosen kernel or method lacks it. The flag gets a note, and adds no rows.
    Lacked,
    /// The flag gets a note, but each value keeps its row, to stand beside those of other devices.
    AllAlike,
}

pub const GENERATED_SCENE: Need = Need {
    on: Axis::Scene,
    holds: |values| values.scene.is_generated(),
    otherwise: Idle::LeftOut,
    reason: "a mesh file keeps its own triangles, and a CSV file its spheres",
};

pub const GENERATED_RAYS: Need = Need {
    on: Axis::Rays,
    holds: Configuration::generates_rays,
    otherwise: Idle::LeftOut,
    reason: "a ray file keeps its own rays",
};

pub const BOUNCE_RAYS: Need = Need {
    on: Axis::Rays,
    holds: |values| values.rays.is_bounce(),
    otherwise: Idle::LeftOut,
    reason: "only --rays bounce leaves a surface",
};

pub const DISTANT_RAYS: Need = Need {
    on: Axis::Rays,
    holds: |values| values.radii_in_use().is_some(),
    otherwise: Idle::LeftOut,
    reason: "only --rays distant have it",
};

pub const A_SCENE_WITH_SPHERES: Need = Need {
    on: Axis::Scene,
    holds: |values| values.scene.has_spheres(),
    otherwise: Idle::LeftOut,
    reason: "the scene has no spheres; try --scene spheres",
};

pub const A_SCENE_WITH_TRIANGLES: Need = Need {
    on: Axis::Scene,
    holds: |values| !values.scene.has_only_spheres(),
    otherwise: Idle::Lacked,
    reason: "the scene has no triangles",
};

pub const A_BIAS: Need = Need {
    on: Axis::Spawn,
    holds: |values| values.spawn.has_bias(),
    otherwise: Idle::Lacked,
    reason: "only --spawn t-min and --spawn normal have a bias",
};

pub const OUR_TRACER: Need = Need {
    on: Axis::Tracer,
    holds: |values| values.tracer == NamedTracer::Exhaustive,
    otherwise: Idle::LeftOut,
    reason: "only the exhaustive tracer has it, and --tracer does not name that one",
};

pub const A_TRACER_WITH_BOXES: Need = Need {
    on: Axis::Tracer,
    holds: |values| values.tracer.takes_a_box_test(),
    otherwise: Idle::LeftOut,
    reason: "only the tracers `exhaustive` and `cpu-tree` have it, and --tracer names neither",
};

pub const A_THRESHOLD: Need = Need {
    on: Axis::Kernel,
    holds: |values| values.kernel.uses_epsilon(),
    otherwise: Idle::Lacked,
    reason: "this kernel has no epsilon",
};

pub const A_DRIVER: Need = Need {
    on: Axis::Device,
    holds: |values| !values.device.eq_ignore_ascii_case(CPU),
    otherwise: Idle::AllAlike,
    reason: "`cpu` always uses strict arithmetic",
};

pub const A_TRACER_ON_A_DEVICE: Need = Need {
    on: Axis::Tracer,
    holds: |values| {
        values.tracer.takes_a_device() || [AUTO, CPU].contains(&&*values.device.to_lowercase())
    },
    otherwise: Idle::LeftOut,
    reason: "only the tracers `exhaustive` and `driver` can be put on a device",
};

pub const NO_PROGRAM: Need = Need {
    on: Axis::Tracer,
    holds: |values| !values.tracer.is_users(),
    otherwise: Idle::Lacked,
    reason: "an outside program or a function chooses its own device",
};

impl Axis {
    /// The first need that the first sweep leaves unmet, if each of them leaves one that `counts`.
    pub fn unmet_need(self, sweeps: &[&Axes], counts: fn(&Need) -> bool) -> Option<&'static Need> {
        let unmet_in = |axes: &&Axes| {
            let is_unmet = |need: &&Need| {
                axes.each(self, axes.first())
                    .any(|own| !axes.each(need.on, own).any(|values| (need.holds)(&values)))
            };
            let needs = self.description().needs.iter();
            needs.filter(|need| counts(need)).find(is_unmet)
        };
        let unmet: Option<Vec<_>> = sweeps.iter().map(unmet_in).collect();
        unmet?.first().copied()
    }
}
