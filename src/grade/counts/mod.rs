//! The battery of `grade --query crossings`.

mod bugs;
mod miscount;

use self::bugs::*;
pub use self::miscount::{Miscount, finds_each_alone};
use super::aims::{self, Target};
use super::battery::{BatteryCheck, CheckRays, Family, Shapes, at_seams, check, cube, fine_sphere};
use super::{scenes, spheres};
use crate::base::words::{Cull, Query};
use crate::geometry::ray::Ray;
use crate::rays::RaySet;

const FAMILY: Family = Family {
    shapes: Shapes::Triangles,
    evident: &[&TWO_LEAVES],
    vague: &[&UNEVEN_TIES, &TOO_FEW, &TOO_MANY],
};
const OF_SPHERES: Family = Family {
    shapes: Shapes::Spheres,
    evident: &[],
    vague: &[&TOO_FEW, &TOO_MANY],
};

/// Crossings that are this far apart are distinct for any epsilon in use.
const CLEAR_GAP: f64 = 0.02;

const fn counting(check: BatteryCheck) -> BatteryCheck {
    BatteryCheck {
        query: Query::Crossings,
        family: &FAMILY,
        ..check
    }
}

/// Through several triangles, each well apart from the next and well inside its edges.
fn through_spaced(target: &mut Target) -> Option<Ray> {
    let ray = aims::among_others(target)?;
    let passages = target.truth.passages(&(&ray).into(), Cull::None);
    let is_plain = passages
        .iter()
        .filter_map(|one| one.at.triangle)
        .all(|values| values.least_weight() > 1e-3 && values.det.abs() > 1e-3);
    (passages.len() > 1 && is_plain && miscount::least_gap(&passages) > CLEAR_GAP).then_some(ray)
}

fn through_layers(target: &mut Target) -> Option<Ray> {
    let point = target.inner_point();
    let direction = (target.normal() + 0.01 * target.random.direction()).normalize()
        * *target.random.pick(&[-1.0, 1.0]);
    Some(Target::any_ray(point, direction, target.reach()))
}

/// From near by, where f32 can still tell the two values of t apart.
fn through_wall(target: &mut Target) -> Option<Ray> {
    Some(Target::any_ray(target.inner_point(), target.steep(), 0.03))
}

fn with_an_end_near_hit(target: &mut Target) -> Option<Ray> {
    target
        .random
        .pick(&[aims::starting_near_only_hit, aims::ending_near_hit])(target)
}

#[rustfmt::skip]
pub const CHECKS: &[BatteryCheck] = &[
    counting(check(MISSES, "Rays that pass well outside an edge", aims::wide_of_edge, &[])),
    counting(check(FRONTS, "Plain rays through the front of one triangle", aims::plain, &[])),
    counting(check("count-backs", "The same through its back", aims::at_back, &[&SKIPS_BACKS])),
    counting(check("count-behind", "Rays that have a triangle behind them", aims::leaving, &[&COUNTS_BEHIND])),
    counting(check("count-interval", "Rays that begin or end just before or after a triangle", with_an_end_near_hit, &[&IGNORES_INTERVAL])),
    counting(check(SEVERAL, "Rays through several triangles that are well apart", through_spaced, &[&STOPS_EARLY])).on(scenes::tangle),
    counting(check("count-large", "The same among 512 small triangles and 16 that span the scene", through_spaced, &[&STOPS_EARLY])).on(scenes::large_among_small),
    counting(check("count-layers", "Rays through about 100 layers", through_layers, &[&STOPS_EARLY])).on(scenes::layers),
    counting(check("thin-walls", "Rays through walls from 1e-7 to 0.01 thick", through_wall, &[&MERGES_BY_EPSILON])).on(scenes::thin_walls),
    counting(check(TIED_EDGES, "Rays through shared edges, where f32 is exact", aims::at_sheet_edge, &[&CLOSED_EDGES, &OPEN_EDGES])).on(scenes::sheet),
    counting(check("tied-vertices", "The same through shared vertices", aims::at_sheet_vertex, &[&CLOSED_EDGES, &OPEN_EDGES])).on(scenes::sheet),
    BatteryCheck { rays: CheckRays::Set(RaySet::Lattice),
        ..counting(check("count-lattice", "Rays along a grid through boxes, which touch outlines and run in faces", aims::plain, &[&MERGES_EQUAL_T])).on(scenes::two_boxes) },
    counting(at_seams("count-cube-edges", "Rays at the edges of a box, from inside", RaySet::Edges)).on(cube),
    counting(at_seams("count-edges", "The same in a sphere of triangles", RaySet::Edges)).on(fine_sphere),
    counting(at_seams("count-vertices", "The same at its vertices", RaySet::Vertices)).on(fine_sphere),
    BatteryCheck { query: Query::Crossings, family: &OF_SPHERES,
        ..spheres::sphere_check("count-spheres", "Rays through spheres, from outside and from inside", spheres::aims::from_either_side, &[]) },
];

/// Later checks go by whether these have passed.
pub const DECIDING: [&str; 4] = [MISSES, FRONTS, SEVERAL, TIED_EDGES];
