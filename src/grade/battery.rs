//! The fixed list of checks, from the plainest on. A bug that an early check finds is not blamed on
//! something else in a later one.

use itertools::Itertools;

use super::aims::{self, AimRay};
use super::bugs::{self, Bug, in_instances, in_tree};
use super::spheres::aims::{AimAtSphere, at_spheres};
use super::{counts, scenes, spheres, tree_scenes};
use crate::base::Result;
use crate::base::error::invalid;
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
/// These decide what later checks send and judge, or find the hits that their faults are held against.
const DECIDING: [&str; 7] = [
    "front-faces",
    "back-faces",
    BARYCENTRICS,
    "t-min",
    "zero-components",
    "flat-boxes",
    "exact-edges",
];

/// What the scenes of a check are made of. It is only for a tracer that takes those.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shapes {
    Triangles,
    Instances,
    Spheres,
}

/// What some checks have in common.
pub struct Family {
    pub shapes: Shapes,
    /// The bugs that one answer gives away, whichever of the checks it is in.
    pub evident: &'static [&'static Bug],
    /// For the faults that nothing more particular fits. The last fits any.
    pub vague: &'static [&'static Bug],
}

const OF_TRIANGLES: Family = Family {
    shapes: Shapes::Triangles,
    evident: bugs::EVIDENT,
    vague: bugs::VAGUE,
};

pub enum CheckRays {
    Aimed(AimRay),
    AtSpheres(AimAtSphere),
    /// One of the sets of `--rays`.
    Set(RaySet),
}

pub enum CheckScenes {
    One(fn() -> Result<Scene>),
    /// One for each of these numbers.
    Each(&'static [i64], fn(i64) -> Result<Scene>),
}

pub struct BatteryCheck {
    pub name: &'static str,
    /// Which rays it sends.
    pub about: &'static str,
    pub scenes: CheckScenes,
    pub rays: CheckRays,
    pub ray_count: usize,
    pub family: &'static Family,
    /// Other kinds of ray, each of which replaces a quarter of its own once the check named has passed.
    pub repeats: &'static [(&'static str, AimRay)],
    pub query: Query,
    pub cull: Cull,
    /// The bugs that only its own faults can show, closest first.
    pub suspects: &'static [&'static Bug],
}

impl BatteryCheck {
    pub fn scenes(&self) -> Result<Vec<Scene>> {
        match self.scenes {
            CheckScenes::One(scene) => Ok(vec![scene()?]),
            CheckScenes::Each(numbers, scene) => numbers.iter().copied().map(scene).collect(),
        }
    }

    /// What [`Scene::of_check`] calls each of its scenes.
    pub fn scene_names(&self) -> Vec<String> {
        match self.scenes {
            CheckScenes::One(_) => vec![self.name.into()],
            CheckScenes::Each(numbers, _) => numbers
                .iter()
                .map(|number| format!("{}:{number}", self.name))
                .collect(),
        }
    }

    pub fn rays(&self, truth: &Truth, has_passed: impl Fn(&str) -> bool) -> Result<Vec<Ray>> {
        let mut rays = match self.rays {
            CheckRays::Aimed(aim) => aims::at_triangles(truth, self.ray_count, aim),
            CheckRays::AtSpheres(aim) => at_spheres(truth, self.ray_count, aim),
            CheckRays::Set(set) => set.first(self.ray_count, truth, 0)?,
        };
        for (place, &(earlier, aim)) in self.repeats.iter().enumerate() {
            if has_passed(earlier) {
                let mut quarter = rays.iter_mut().skip(place).step_by(4);
                quarter.set_from(aims::at_triangles(truth, RAYS / 4, aim));
            }
        }
        Ok(rays)
    }

    pub fn counts(&self) -> bool {
        self.query.reducer().counts
    }

    pub fn is_deciding(&self) -> bool {
        [&DECIDING[..], &spheres::DECIDING, &counts::DECIDING]
            .concat()
            .contains(&self.name)
    }

    pub const fn on(self, scene: fn() -> Result<Scene>) -> Self {
        Self {
            scenes: CheckScenes::One(scene),
            ..self
        }
    }

    const fn on_each(self, numbers: &'static [i64], scene: fn(i64) -> Result<Scene>) -> Self {
        Self {
            scenes: CheckScenes::Each(numbers, scene),
            ..self
        }
    }

    const fn on_instances(self, scene: fn() -> Result<Scene>) -> Self {
        Self {
            family: &Family {
                shapes: Shapes::Instances,
                ..OF_TRIANGLES
            },
            ..self.on(scene)
        }
    }
}

pub const fn check(
    name: &'static str,
    about: &'static str,
    aim: AimRay,
    suspects: &'static [&'static Bug],
) -> BatteryCheck {
    BatteryCheck {
        name,
        about,
        scenes: CheckScenes::One(|| scenes::apart(Placement::AS_IS)),
        rays: CheckRays::Aimed(aim),
        ray_count: RAYS,
        family: &OF_TRIANGLES,
        repeats: &[],
        query: Query::Closest,
        cull: Cull::None,
        suspects,
    }
}

/// The rays of the `set`, from inside a closed mesh.
pub const fn at_seams(name: &'static str, about: &'static str, set: RaySet) -> BatteryCheck {
    BatteryCheck {
        rays: CheckRays::Set(set),
        ray_count: RAYS_AT_SEAMS,
        ..check(name, about, aims::plain, &[])
    }
}

/// Fine enough that a test which is tight only on edges leaks at dozens of vertices.
pub fn fine_sphere() -> Result<Scene> {
    scenes::sphere(5120, 1.0)
}

pub fn cube() -> Result<Scene> {
    SceneKind::Boxes.scene(48)
}

fn distant_cube() -> Result<Scene> {
    SceneKind::Boxes.design(48)?.place(Placement {
        scale: 1.0,
        offset: 1e3,
    })
}

fn placed(scale: f64, offset: f64) -> Result<Scene> {
    scenes::apart(Placement { scale, offset })
}

// A stack grows on only one side of a tree, so the deep scenes run each way.
const DEEP_TREE: Bug = in_tree(
    "deep-tree",
    "It loses hits in a scene that makes a tree deep. Look at the size of the stack, and at what the builder does at its greatest depth.",
);

/// A fused box test fails on a component of 0 only for a box that reaches across 0 on that axis.
fn across_axes() -> Result<Scene> {
    placed(1.0, 0.25)
}

#[rustfmt::skip]
pub const BATTERY: &[BatteryCheck] = &[
    check("front-faces", "Plain rays at the fronts of triangles", aims::plain,
        &[&bugs::NO_FRONT_HITS, &bugs::DROPS_TRIANGLES]),
    check("back-faces", "The same at their backs, without culling", aims::at_back, &[]),
    check("misses", "Rays that pass well outside an edge", aims::wide_of_edge, &[]),
    check("near-edges", "Rays that pass just inside or outside an edge", aims::close_to_edge, &[]),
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
            &[&bugs::SHADOWS_FROM_ZERO, &bugs::SHADOWS_UNBOUNDED]) },
    check("inside-boxes", "Rays that start inside their triangle's bounding box", aims::from_inside_box, &[]),
    check("near-origin", "Hits from 0.00001 to 0.01 away", aims::from_very_near, &[]),
    check("direction-length", "Directions from 0.01 to 100 long", aims::not_unit, &[]),
    check("grazing", "Rays from 0.001 to 0.1 radians above a triangle", aims::grazing, &[]),
    check("zero-components", "Directions with one or two components of 0", aims::with_zeros, &[]).on(across_axes),
    check("negative-zero", "The same with −0", aims::with_negative_zeros, &[]).on(across_axes),
    check("flat-boxes", "Walls of triangles that lie across an axis", aims::plain, &[]).on(scenes::walls),
    check("coplanar", "Rays exactly in the plane of a triangle that lies across an axis", aims::in_plane,
        &[&bugs::PHANTOM]).on(scenes::flat),
    check("degenerate", "Triangles without area, among others", aims::through_box,
        &[&bugs::PHANTOM]).on(scenes::with_degenerates),
    check("exact-edges", "Rays through shared edges, where f32 is exact", aims::at_sheet_edge, &[]).on(scenes::sheet),
    check("exact-vertices", "The same through shared vertices", aims::at_sheet_vertex, &[]).on(scenes::sheet),
    check("box-planes", "The same edges, along a side of their bounding boxes", aims::within_box_side, &[]).on(scenes::sheet),
    at_seams("edges", "Rays at the edges of a sphere, from inside", RaySet::Edges).on(fine_sphere),
    at_seams("vertices", "The same at its vertices", RaySet::Vertices).on(fine_sphere),
    at_seams("cube-edges", "Rays at the edges of a box whose corners f32 holds exactly", RaySet::Edges).on(cube),
    at_seams("cube-vertices", "The same at its vertices", RaySet::Vertices).on(cube),
    check("small-scene", "Plain rays at scale 0.001", aims::plain, &[]).on(|| placed(1e-3, 0.0)),
    check("tiny-scene", "Plain rays at scale 0.000001", aims::plain, &[]).on(|| placed(1e-6, 0.0)),
    check("large-scene", "Plain rays at scale 1,000,000", aims::plain, &[]).on(|| placed(1e6, 0.0)),
    check("distant-scene", "Plain rays 10,000 from the origin along each axis", aims::plain,
        &[&bugs::CANCELLATION]).on(|| placed(1.0, 1e4)),
    // More than 16 bits can number, with triangles as large as those of the other scenes.
    check("many-triangles", "A closed mesh of 72,000 triangles", aims::among_others,
        &[&in_tree("too-many-triangles", "It loses hits in a large mesh. Look at the size of the stack, and of the numbers in a node.")])
        .on(|| scenes::sphere(72_000, 16.0)),
    // A prime, so that no size of packet or workgroup divides it.
    BatteryCheck { ray_count: 1021, ..check("odd-ray-count", "1,021 plain rays", aims::plain, &[]) },
    check("tiny-components", "Directions with components from 1e-37 to 1e-9", aims::with_tiny_components, &[]),
    check("box-corners", "Rays that pass just inside a vertex", aims::close_to_vertex, &[]),
    check("offset-edges", "Rays very near the edges of a box 1,000 from the origin", aims::nearly_at_edge, &[]).on(distant_cube),
    check("offset-vertices", "The same near its vertices", aims::nearly_at_vertex, &[]).on(distant_cube),
    check("few-triangles", "Scenes of 1 to 5 triangles", aims::plain,
        &[&in_tree("few-triangles", "It loses hits in a scene of very few triangles. Look at a root that is itself a leaf, and at nodes that are not full.")])
        .on_each(&[1, 2, 3, 4, 5], tree_scenes::counted),
    check("node-sizes", "Scenes that just fill or overfill a leaf or a node", aims::plain,
        &[&in_tree("node-sizes", "It loses hits at one number of triangles. Look at a leaf or a node that is exactly full, or has one left over.")])
        .on_each(&[8, 9, 16, 17, 32, 33, 64, 65, 256, 257], tree_scenes::counted),
    check("flat-scene", "Triangles that all lie in one plane", aims::plain,
        &[&in_tree("flat-scene", "It loses hits in a scene with no thickness. Look for a division by the size of a box.")])
        .on(tree_scenes::in_one_plane),
    check("overlapping", "600 triangles whose boxes nearly coincide", aims::among_others,
        &[&in_tree("overlapping-boxes", "It loses hits where boxes overlap heavily. Look at the largest leaf, and at any limit on the nodes that a ray visits.")])
        .on(tree_scenes::overlapping),
    check("same-centres", "600 triangles that share one centre", aims::among_others,
        &[&in_tree("equal-centres", "It loses triangles that share one centre. Look at what the builder does when a split leaves one side empty.")])
        .on(tree_scenes::same_centres),
    check("pruning", "Directions from 0.1 to 10 long, through several triangles", aims::not_unit_through_several,
        &[&in_tree("prunes-by-distance", "It skips the closest hit only when the direction is not of length 1. Look for a t that is compared with a distance.")])
        .on(scenes::tangle),
    check("huge-triangle", "Small triangles beside one that is 50,000 times as wide", aims::from_nearby,
        &[&in_tree("huge-triangle", "It loses hits in a scene of very unequal triangles. Look at bins, codes or boxes that are measured in parts of the whole scene.")])
        .on(tree_scenes::with_huge_triangle),
    check("deep-tree", "A scene that a split at the middle makes about 40 levels deep", aims::along_chain, &[&DEEP_TREE])
        .on_each(&[1, -1], tree_scenes::deep_by_middle),
    check("deep-by-area", "A scene that a split by surface area makes over 32 levels deep", aims::along_chain, &[&DEEP_TREE])
        .on_each(&[1, -1], tree_scenes::deep_by_area),
    check("instances", "Plain rays at instances that are turned and moved", aims::plain,
        &[&in_instances("instance-transform", "It fails on instances that are only turned and moved. Look at the order of the matrix, at its inverse, and at the box around each instance.")])
        .on_instances(|| tree_scenes::instanced(4.0, tree_scenes::unscaled)),
    check("nearest-instance", "Rays through several such instances, which overlap", aims::through_several,
        &[&in_instances("nearest-instance", "It fails where a ray meets several instances. Carry the closest hit, and its instance, from each to the next.")])
        .on_instances(|| tree_scenes::instanced(0.5, tree_scenes::unscaled)),
    BatteryCheck { repeats: &[("t-min", aims::starting_near_only_hit)],
        ..check("scaled", "Rays that begin or end near their hit, on instances that are scaled", aims::ending_near_hit,
        &[&in_instances("scaled-instance", "It fails on scaled instances. Both t and the ray's interval are the same in each space, if the direction is not normalised.")])
        .on_instances(|| tree_scenes::instanced(8.0, tree_scenes::scaled)) },
    check("stretched", "Plain rays at instances with another scale on each axis", aims::plain,
        &[&in_instances("stretched-instance", "It fails on stretched instances. Look for an inverse that takes one scale for all axes, or a direction that is moved as a normal is.")])
        .on_instances(|| tree_scenes::instanced(8.0, tree_scenes::stretched)),
    check("mirrored", "Plain rays at mirrored instances", aims::plain,
        &[&in_instances("mirrored-instance", "It fails on mirrored instances. Look for a box whose low and high sides have changed places, or a scale that has lost its sign.")])
        .on_instances(|| tree_scenes::instanced(4.0, tree_scenes::mirrored)),
    BatteryCheck { cull: Cull::Back,
        ..check("mirrored-culling", "Their fronts and backs, with back faces culled", aims::at_either_side,
            &[&in_instances("mirrored-culling", "It culls the wrong side of mirrored instances. The front is decided in the mesh's own space.")])
            .on_instances(|| tree_scenes::instanced(4.0, tree_scenes::mirrored)) },
];

/// Those of triangles and instances, then of spheres, and last those that count crossings.
pub fn all_checks() -> impl Iterator<Item = &'static BatteryCheck> {
    [BATTERY, spheres::CHECKS, counts::CHECKS]
        .into_iter()
        .flatten()
}

pub fn check_named(name: &str) -> Result<&'static BatteryCheck> {
    look_up(
        "check",
        name.trim(),
        all_checks().map(|check| (check.name, check)),
    )
}

impl Scene {
    /// The scene of one of the checks of [`grade`](crate::grade()), such as `many-triangles`. Of a check that has
    /// several, name one as its grade does, as in `few-triangles:3`.
    pub fn of_check(name: &str) -> Result<Self> {
        let check = check_named(name.split(':').next().unwrap_or(name))?;
        let names = check.scene_names();
        match names
            .iter()
            .position(|own| own.eq_ignore_ascii_case(name.trim()))
        {
            Some(place) => Ok(check.scenes()?.swap_remove(place)),
            None => Err(invalid!(
                "the scenes of that check are {}",
                names.join(", ")
            )),
        }
    }
}
