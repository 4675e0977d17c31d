//! The fixed list of checks, from the plainest on. A bug that an early check finds is not blamed on
//! something else in a later one.

use itertools::Itertools;

use super::aims::{self, AimRay};
use super::bugs::{self, Bug};
use super::scenes;
use crate::base::Result;
use crate::base::words::{Cull, Query, look_up};
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Placement, Scene, SceneKind};
use crate::judge::truth::Truth;
use crate::rays::RaySet;

const RAYS: usize = 1024;
/// A test can be all but watertight, so cracks need more.
const RAYS_AT_SEAMS: usize = 8192;
/// The one check that judges u and v. The others leave them out, so that such a bug fails only it.
pub const BARYCENTRICS: &str = "barycentrics";

enum CheckRays {
    Aimed(AimRay),
    /// One of the sets of `--rays`.
    Set(RaySet),
}

pub struct BatteryCheck {
    pub name: &'static str,
    /// Which rays it sends.
    pub about: &'static str,
    pub scene: fn() -> Result<Scene>,
    rays: CheckRays,
    /// Other kinds of ray, each of which replaces a quarter of its own once the check named has passed.
    repeats: &'static [(&'static str, AimRay)],
    pub query: Query,
    pub cull: Cull,
    /// The bugs that it is there to find, likeliest first, apart from those that are evident anywhere.
    pub suspects: &'static [&'static Bug],
}

impl BatteryCheck {
    pub fn rays(&self, truth: &Truth, has_passed: impl Fn(&str) -> bool) -> Result<Vec<Ray>> {
        let mut rays = match self.rays {
            CheckRays::Aimed(aim) => aims::at_triangles(truth, RAYS, aim),
            CheckRays::Set(set) => set.first(RAYS_AT_SEAMS, truth, 0)?,
        };
        for (place, &(earlier, aim)) in self.repeats.iter().enumerate() {
            if has_passed(earlier) {
                let mut quarter = rays.iter_mut().skip(place).step_by(4);
                quarter.set_from(aims::at_triangles(truth, RAYS / 4, aim));
            }
        }
        Ok(rays)
    }

    const fn on(self, scene: fn() -> Result<Scene>) -> Self {
        Self { scene, ..self }
    }
}

const fn check(
    name: &'static str,
    about: &'static str,
    aim: AimRay,
    suspects: &'static [&'static Bug],
) -> BatteryCheck {
    BatteryCheck {
        name,
        about,
        scene: || scenes::apart(Placement::AS_IS),
        rays: CheckRays::Aimed(aim),
        repeats: &[],
        query: Query::Closest,
        cull: Cull::None,
        suspects,
    }
}

/// The rays of the `set`, from inside a closed mesh.
const fn at_seams(name: &'static str, about: &'static str, set: RaySet) -> BatteryCheck {
    BatteryCheck {
        rays: CheckRays::Set(set),
        ..check(name, about, aims::plain, &[&bugs::CRACKS])
    }
}

/// Fine enough that a test which is tight only on edges leaks at dozens of vertices.
fn fine_sphere() -> Result<Scene> {
    scenes::sphere(5120, 1.0)
}

fn cube() -> Result<Scene> {
    SceneKind::Boxes.scene(48)
}

fn placed(scale: f64, offset: f64) -> Result<Scene> {
    scenes::apart(Placement { scale, offset })
}

#[rustfmt::skip]
pub const BATTERY: &[BatteryCheck] = &[
    check("front-faces", "Plain rays at the fronts of triangles", aims::plain,
        &[&bugs::NO_FRONT_HITS, &bugs::NEGATIVE_DIRECTION, &bugs::DROPS_TRIANGLES]),
    check("back-faces", "The same at their backs, without culling", aims::at_back,
        &[&bugs::ALWAYS_CULLS]),
    check("misses", "Rays that pass well outside an edge", aims::wide_of_edge, &[]),
    check("near-edges", "Rays that pass just inside or outside an edge", aims::close_to_edge,
        &[&bugs::THIN_TRIANGLES]),
    check("closest", "Rays through several triangles", aims::through_several,
        &[&bugs::NOT_CLOSEST]).on(scenes::tangle),
    check(BARYCENTRICS, "The same at fronts and backs, with u and v judged", aims::among_others,
        &[&bugs::SWAPPED_WEIGHTS, &bugs::SHIFTED_WEIGHTS, &bugs::WRONG_WEIGHTS]).on(scenes::tangle),
    BatteryCheck { cull: Cull::Back,
        ..check("culling", "Fronts and backs, with back faces culled", aims::at_either_side,
            &[&bugs::CULLS_FRONTS, &bugs::IGNORES_CULLING]) },
    check("behind-origin", "Rays that have a triangle behind them", aims::leaving, &[]),
    check("t-max", "Rays that end just before or after a hit", aims::ending_near_hit,
        &[&bugs::SHORTENS_INTERVAL]),
    check("t-min", "Rays whose t_min is just before or after their first hit", aims::starting_near_hit,
        &[&bugs::FILTERS_LATE, &bugs::SHORTENS_INTERVAL]).on(scenes::tangle),
    // A tree often has a second search for shadows, which can have the bugs that the first one lacks.
    BatteryCheck { query: Query::Shadow,
        repeats: &[("back-faces", aims::at_back), ("t-min", aims::starting_near_only_hit)],
        ..check("shadows", "Shadow rays that begin or end just before or after a blocker", aims::ending_near_hit,
            &[&bugs::SHADOWS_FROM_ZERO, &bugs::SHADOWS_UNBOUNDED, &bugs::ALWAYS_CULLS, &bugs::SHADOWS_LEAK]) },
    check("inside-boxes", "Rays that start inside their triangle's bounding box", aims::from_inside_box,
        &[&bugs::ORIGIN_IN_BOX]),
    check("near-origin", "Hits from 0.00001 to 0.01 away", aims::from_very_near,
        &[&bugs::HIDDEN_T_MIN]),
    check("direction-length", "Directions from 0.01 to 100 long", aims::not_unit,
        &[&bugs::THRESHOLD, &bugs::ASSUMES_UNIT]),
    check("grazing", "Rays from 0.001 to 0.1 radians above a triangle", aims::grazing,
        &[&bugs::TAKEN_FOR_PARALLEL]),
    check("zero-components", "Directions with one or two components of 0", aims::with_zeros,
        &[&bugs::DIVIDES_BY_ZERO]),
    check("negative-zero", "The same with −0", aims::with_negative_zeros,
        &[&bugs::NEGATIVE_ZERO]),
    check("flat-boxes", "Walls of triangles that lie across an axis", aims::plain,
        &[&bugs::FLAT_BOX]).on(scenes::walls),
    check("coplanar", "Rays exactly in the plane of a triangle that lies across an axis", aims::in_plane,
        &[&bugs::PHANTOM]).on(scenes::flat),
    check("degenerate", "Triangles without area, among others", aims::through_box,
        &[&bugs::PHANTOM]).on(scenes::with_degenerates),
    check("exact-edges", "Rays through shared edges, where f32 is exact", aims::at_sheet_edge,
        &[&bugs::EXCLUDES_EDGES, &bugs::CRACKS]).on(scenes::sheet),
    check("exact-vertices", "The same through shared vertices", aims::at_sheet_vertex,
        &[&bugs::EXCLUDES_EDGES, &bugs::CRACKS]).on(scenes::sheet),
    check("box-planes", "The same edges, along a side of their bounding boxes", aims::within_box_side,
        &[&bugs::ZERO_TIMES_INFINITY, &bugs::CRACKS]).on(scenes::sheet),
    at_seams("edges", "Rays at the edges of a sphere, from inside", RaySet::Edges).on(fine_sphere),
    at_seams("vertices", "The same at its vertices", RaySet::Vertices).on(fine_sphere),
    at_seams("cube-edges", "Rays at the edges of a box whose corners f32 holds exactly", RaySet::Edges).on(cube),
    at_seams("cube-vertices", "The same at its vertices", RaySet::Vertices).on(cube),
    check("small-scene", "Plain rays at scale 0.001", aims::plain,
        &[&bugs::THRESHOLD, &bugs::FIXED_TOLERANCE]).on(|| placed(1e-3, 0.0)),
    check("tiny-scene", "Plain rays at scale 0.000001", aims::plain,
        &[&bugs::THRESHOLD, &bugs::FIXED_TOLERANCE]).on(|| placed(1e-6, 0.0)),
    check("large-scene", "Plain rays at scale 1,000,000", aims::plain,
        &[&bugs::FAR_LIMIT]).on(|| placed(1e6, 0.0)),
    check("distant-scene", "Plain rays 10,000 from the origin along each axis", aims::plain,
        &[&bugs::CANCELLATION]).on(|| placed(1.0, 1e4)),
    // More than 16 bits can number, with triangles as large as those of the other scenes.
    check("many-triangles", "A closed mesh of 72,000 triangles", aims::among_others,
        &[&bugs::DEEP_TREE]).on(|| scenes::sphere(72_000, 16.0)),
];

pub fn check_named(name: &str) -> Result<&'static BatteryCheck> {
    look_up(
        "check",
        name.trim(),
        BATTERY.iter().map(|check| (check.name, check)),
    )
}

impl Scene {
    /// The scene of one of the checks of [`grade`](crate::grade()), such as `many-triangles`.
    pub fn of_check(name: &str) -> Result<Self> {
        (check_named(name)?.scene)()
    }
}
