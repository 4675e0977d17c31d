//! The checks of a sphere's test.

pub mod aims;
mod bugs;
mod slips;

use glam::DVec3;

use self::aims::AimAtSphere;
use self::bugs::*;
pub use self::slips::Slips;
use super::battery::{BatteryCheck, CheckRays, Family, Shapes, check};
use super::bugs::{Bug, LOSES_HITS, SHORTENS_INTERVAL, UNKNOWN};
use crate::base::Result;
use crate::base::random::{Purpose, Random};
use crate::geometry::scene::{Design, Placement, Scene};

/// The one check that judges normals. The others leave them out, so that such a bug fails only it.
pub const NORMALS: &str = "sphere-normals";
const SPHERES: u64 = 27;

const FAMILY: Family = Family {
    shapes: Shapes::Spheres,
    evident: &[
        &super::bugs::MISS_AS_HIT,
        &ACCEPTS_NAN,
        &WRONG_FACTOR,
        &TAKES_FAR_ROOT,
        &BEHIND_ORIGIN,
        &IGNORES_T_MIN,
        &IGNORES_T_MAX,
    ],
    vague: &[&WRONG_T, &FALSE_HITS, &LOSES_HITS, &UNKNOWN],
};

/// On a grid with this `pitch`. No radius is near 1, which would hide a division by it.
fn on_grid(pitch: f64, radius: f64) -> Result<Scene> {
    let sphere = |index: u64| {
        let mut random = Random::new(Purpose::Battery, 16, index);
        let cell = DVec3::from([1, 3, 9].map(|stride| (index / stride % 3) as f64)) - 1.0;
        (
            (cell + 0.1 * random.in_cube()) * pitch,
            radius * random.between(0.5, 1.0),
        )
    };
    Design::of_spheres((0..SPHERES).map(sphere)).place(Placement::AS_IS)
}

fn ground() -> Result<Scene> {
    Design::of_spheres([(DVec3::NEG_Y * 1000.0, 1000.0)].into_iter()).place(Placement::AS_IS)
}

pub const fn sphere_check(
    name: &'static str,
    about: &'static str,
    aim: AimAtSphere,
    suspects: &'static [&'static Bug],
) -> BatteryCheck {
    BatteryCheck {
        rays: CheckRays::AtSpheres(aim),
        family: &FAMILY,
        ..check(name, about, super::aims::plain, suspects).on(|| on_grid(2.0, 0.4))
    }
}

#[rustfmt::skip]
pub const CHECKS: &[BatteryCheck] = &[
    sphere_check(HITS, "Plain rays at spheres, from 1.05 to 6 radii away", aims::plain, &[]),
    sphere_check("sphere-misses", "Rays that pass well outside a sphere", aims::wide, &[]),
    sphere_check(OUTLINE, "Rays that pass just inside or outside its outline", aims::at_outline, &[]),
    sphere_check("sphere-closest", "Rays through several spheres, which overlap", aims::through_several, &[&NOT_CLOSEST])
        .on(|| on_grid(0.5, 0.5)),
    sphere_check(NORMALS, "Plain rays, with the normal judged", aims::plain, &[&UNDIVIDED_NORMAL, &WRONG_NORMAL]),
    sphere_check("sphere-behind", "Rays that have a sphere behind them", aims::leaving, &[]),
    sphere_check("sphere-inside", "Rays that start inside a sphere", aims::from_inside, &[&IGNORES_FAR_ROOT]),
    sphere_check("sphere-t-max", "Rays that end just before or after a hit", aims::ending_near_hit, &[&SHORTENS_INTERVAL]),
    sphere_check("sphere-t-min", "Rays whose t_min is just before or after the near root", aims::starting_near_hit, &[&IGNORES_FAR_ROOT]),
    sphere_check("sphere-direction", "Directions from 0.1 to 10 long", aims::not_unit, &[&ASSUMES_UNIT_LENGTH]),
    sphere_check("sphere-surface", "Rays that start on the surface, with a t_min of 0.001", aims::from_surface, &[&IGNORES_FAR_ROOT]),
    sphere_check("sphere-huge", "Rays from just above a sphere of radius 1,000", aims::onto_ground, &[]).on(ground),
    sphere_check("sphere-distant", "Rays from 1,000 to 20,000 radii away", aims::from_afar, &[&DISCRIMINANT_CANCELS])
        .on(|| on_grid(2.0, 0.02)),
];

/// Later checks go by whether these have passed.
pub const DECIDING: [&str; 3] = [HITS, OUTLINE, NORMALS];
