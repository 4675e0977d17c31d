//! The bugs that wrong answers for spheres show.

use super::slips::{Slip, Slips};
use crate::grade::bugs::{Bug, Faults, bug};
use crate::grade::symptom::Symptom;
use crate::judge::clues::Clue;

pub const HITS: &str = "sphere-hits";
pub const OUTLINE: &str = "sphere-outline";

fn have_in_common(all: &Faults, slip: Slip) -> bool {
    Slips::is_common(slip, all.symptoms.iter().map(|fault| fault.slips))
}

/// Any slip can lose a hit, so only a wrong t tells one from another.
fn is_replayed(all: &Faults, slip: Slip) -> bool {
    have_in_common(all, slip)
        && all
            .symptoms
            .iter()
            .any(|fault| fault.hit.found() && fault.slips.has(slip))
}

pub const WRONG_FACTOR: Bug = bug(
    "wrong-factor",
    |fault| fault.slips.has(Slip::Factor),
    "A formula with a misplaced 2 or 4 gives the same answers. With b = 2 (origin − centre) · d, t is (−b ± √(b² − 4 a c)) / (2 a). With half that b, it is (−b ± √(b² − a c)) / a.",
)
.in_sphere_test()
.only_if(|all| is_replayed(all, Slip::Factor));

pub const ASSUMES_UNIT_LENGTH: Bug = bug(
    "assumes-unit-direction",
    |fault| fault.slips.has(Slip::UnitLength),
    "A formula that takes the direction to have length 1 gives the same answers. Use a = d · d, since t counts lengths of the direction as given.",
)
.in_sphere_test()
.only_if(|all| is_replayed(all, Slip::UnitLength));

pub const IGNORES_FAR_ROOT: Bug = bug(
    "ignores-far-root",
    |fault| fault.slips.has(Slip::NoFarRoot),
    "It loses the far root, where a ray leaves the sphere. Try that root whenever the near one is under t_min, even if the centre is behind the origin.",
)
.only_if(|all| {
    // A threshold on the discriminant loses far roots too, but only near the outline.
    let is_squarely_lost = |fault: &Symptom| !fault.hit.found() && fault.slips.is_central;
    all.has_passed(HITS) && have_in_common(all, Slip::NoFarRoot) && all.symptoms.iter().any(is_squarely_lost)
});

pub const DISCRIMINANT_CANCELS: Bug = bug(
    "discriminant-cancels",
    |fault| fault.slips.may_cancel,
    "It fails on a sphere that is small for its distance, by as much as rounding costs b² − a c, whose leading digits cancel. Compute it from how far the line passes from the centre, as shaders/spheres/stable.glsl does.",
)
.in_sphere_test()
.of_its_check()
.only_if(|all| {
    let share = |is: fn(&Symptom) -> bool| all.symptoms.iter().filter(|fault| is(fault)).count() as f64 / all.symptoms.len() as f64;
    // A threshold or a longest distance would only lose hits.
    share(|fault| fault.slips.may_cancel) >= 0.9 && share(|fault| fault.hit.found()) >= 0.1
});

pub const ACCEPTS_NAN: Bug = bug(
    "accepts-nan",
    |fault| fault.has(Clue::NotFinite),
    "It reports a t that is NaN or infinite. Reject a negative discriminant before you take its root.",
);

pub const TAKES_FAR_ROOT: Bug = bug(
    "takes-far-root",
    |fault| fault.has(Clue::FarSide),
    "It reports where the ray leaves a sphere, although it enters within its interval. Try the smaller root first.",
)
.only_if(|all| 2 * all.symptoms.iter().filter(|fault| fault.has(Clue::FarSide)).count() > all.symptoms.len());

pub const BEHIND_ORIGIN: Bug = bug(
    "hits-behind-origin",
    |fault| {
        fault.met_t() < 0.0 && fault.has(Clue::BeforeInterval) && fault.reports_t(fault.met_t())
    },
    "It reports a root that is behind the ray. Compare each of the two with t_min.",
);

pub const IGNORES_T_MIN: Bug = bug(
    "ignores-t-min",
    |fault| fault.has(Clue::BeforeInterval) && fault.hit.t >= 0.0,
    "It reports hits before t_min. It probably compares t with 0, or with an epsilon of its own.",
);

pub const IGNORES_T_MAX: Bug = bug(
    "ignores-t-max",
    |fault| fault.has(Clue::BeyondInterval),
    "It reports hits beyond t_max. It probably does not compare t with t_max.",
);

pub const NOT_CLOSEST: Bug = bug(
    "not-closest",
    |fault| fault.is_lost,
    "It reports a sphere that is not the closest. Keep the nearest hit so far, and compare t with it.",
)
.of_its_check()
.only_if(|all| all.has_passed(OUTLINE) && all.symptoms.iter().all(|fault| fault.hit.found()));

pub const UNDIVIDED_NORMAL: Bug = bug(
    "normal-not-divided",
    |fault| fault.has(Clue::Normal) && (fault.normal_length / fault.radius - 1.0).abs() < 0.01,
    "Its normal is as long as the radius. Divide position − centre by the radius.",
)
.in_sphere_test();

pub const WRONG_NORMAL: Bug = bug(
    "wrong-normal",
    |fault| fault.has(Clue::Normal),
    "Its normal is wrong. It should be (position − centre) / radius, or the opposite of that.",
);

pub const WRONG_T: Bug = bug(
    "wrong-t",
    |fault| fault.has(Clue::OffSurface),
    "The point at its t is not on its sphere.",
)
.vague();

pub const FALSE_HITS: Bug = bug(
    "false-hits",
    |fault| fault.has(Clue::PassesClear),
    "It reports spheres that the ray passes clear of.",
)
.vague();
