//! Rays for the weak spots of a sphere's test, aimed at each sphere in turn.

use glam::DVec3;

use super::faces::turn;
use super::{Aim, MakeSampler, Sampler, towards};
use crate::base::random::Random;
use crate::base::{Error, Result};
use crate::geometry::shapes::{Ball, Shape, Sphere};
use crate::judge::truth::Truth;

/// The distance of `distant` rays, in radii, unless another is asked for.
pub const USUAL_RADII: f64 = 1e4;

/// From 1e-7 to 0.01 radii inside or outside the outline.
pub(super) const OUTLINE: MakeSampler = |truth, _| {
    at_each(truth, false, |sphere, _, random| {
        let aside = 1.0 + random.decades(-7.0, -2.0) * random.pick(&[-1.0, 1.0]);
        let distance = random.between(1.5, 4.0);
        passing(sphere, distance, aside, random).into()
    })
};

/// From far away. About two thirds of them hit.
pub(super) const DISTANT: MakeSampler = |truth, spec| {
    let radii = spec.radii;
    at_each(truth, false, move |sphere, _, random| {
        let aside = 1.25 * random.unit().sqrt();
        passing(sphere, radii, aside, random).into()
    })
};

/// From 1e-6 to 0.01 radii above the surface, which looks like a floor from there.
pub(super) const CLOSE: MakeSampler = |truth, _| {
    at_each(truth, true, |sphere, scene, random| {
        let point = sphere.draw_point(scene, random);
        let origin = sphere.centre + (point - sphere.centre) * (1.0 + random.decades(-6.0, -2.0));
        (origin, random.direction()).into()
    })
};

/// From the surface itself, outward or inward as through glass, and with a t_min of 1e-4 radii.
pub(super) const SURFACE: MakeSampler = |truth, _| {
    at_each(truth, true, |sphere, scene, random| Aim {
        interval: Some([1e-4 * sphere.radius, f64::INFINITY]),
        ..(sphere.draw_point(scene, random), random.direction()).into()
    })
};

pub(super) fn inside(truth: &Truth) -> Result<Sampler> {
    at_each(truth, false, |sphere, _, random| {
        let from_centre = 0.99 * sphere.radius * libm::cbrt(random.unit());
        (
            sphere.centre + random.direction() * from_centre,
            random.direction(),
        )
            .into()
    })
}

/// A line that starts about so many radii from the centre, and passes it so many radii `aside`.
pub fn passing(sphere: &Sphere, distance: f64, aside: f64, random: &mut Random) -> (DVec3, DVec3) {
    let along = random.direction();
    let nearest = sphere.centre + random.across(along) * (aside * sphere.radius);
    let before = (distance * distance - aside * aside).max(1e-6).sqrt();
    towards(nearest - along * (before * sphere.radius), nearest)
}

fn at_each(
    truth: &Truth,
    takes_ground: bool,
    aim: impl Fn(&Sphere, Ball, &mut Random) -> Aim + Send + Sync + 'static,
) -> Result<Sampler> {
    let scene = truth.scene();
    let spheres = scene
        .analytic
        .iter()
        .filter_map(|shape| shape.as_sphere().copied());
    let spheres = Vec::from_iter(
        spheres.filter(|sphere| sphere.radius > 0.0 && (takes_ground || !sphere.is_ground)),
    );
    if spheres.is_empty() {
        return Err(Error::Unsupported(
            "these rays need a scene with spheres, such as `spheres`".into(),
        ));
    }
    let bounds = scene.bounding_sphere();
    Ok(Box::new(move |index, random| {
        aim(&spheres[turn(index, spheres.len())], bounds, random)
    }))
}
