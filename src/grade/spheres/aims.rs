//! The rays of the sphere checks. A plain one starts outside its sphere, has unit length and no limits, hits
//! well inside the outline, and has no other sphere anywhere on its line.

use glam::DVec3;

use crate::base::random::{Purpose, Random};
use crate::base::words::Cull;
use crate::geometry::ray::Ray;
use crate::geometry::shapes::Sphere;
use crate::grade::aims::DRAWS;
use crate::judge::truth::Truth;
use crate::rays::spheres::passing;

/// One sphere of a scene, and the random numbers of one ray.
pub struct SphereTarget<'a> {
    truth: &'a Truth,
    number: u32,
    sphere: Sphere,
    random: Random,
}

/// Draws a ray, or none if this draw will not do.
pub type AimAtSphere = fn(&mut SphereTarget) -> Option<Ray>;

/// About `count` rays, at each sphere in turn.
pub fn at_spheres(truth: &Truth, count: usize, aim: AimAtSphere) -> Vec<Ray> {
    let ray = |index: u32| {
        let number = index % truth.scene().sphere_count();
        let mut target = SphereTarget {
            truth,
            number,
            sphere: *truth.scene().primitive(number).as_sphere()?,
            random: Random::new(Purpose::Battery, 17, index.into()),
        };
        (0..DRAWS).find_map(|_| aim(&mut target))
    };
    (0..count as u32).filter_map(ray).collect()
}

impl SphereTarget<'_> {
    /// The ray of this line, if it meets no other sphere.
    fn alone(&self, (origin, direction): (DVec3, DVec3)) -> Option<Ray> {
        let ray = Ray::rounding(origin, direction);
        let passages = self
            .truth
            .passages(&(&ray.within(f32::MIN, f32::MAX)).into(), Cull::None);
        passages
            .iter()
            .all(|one| one.primitive == self.number)
            .then_some(ray)
    }

    fn passing(&mut self, distance: f64, aside: f64) -> Option<Ray> {
        let line = passing(&self.sphere, distance, aside, &mut self.random);
        self.alone(line)
    }

    /// From 0.1% to 10% before or after the ray's first hit.
    fn near_hit(&mut self, ray: &Ray) -> Option<f32> {
        let t = self.truth.closest(ray, Cull::None)?.at.t;
        Some((t * (1.0 + self.random.decades(-3.0, -1.0) * self.random.pick(&[-1.0, 1.0]))) as f32)
    }
}

/// Some come from so near that even a wrong discriminant is positive, and its roots give it away.
pub fn plain(target: &mut SphereTarget) -> Option<Ray> {
    let distance = 1.0 + target.random.decades(-1.3, 0.7);
    let aside = 0.9 * target.random.unit().sqrt();
    target.passing(distance, aside)
}

pub fn wide(target: &mut SphereTarget) -> Option<Ray> {
    let aside = target.random.between(1.1, 2.0);
    target.passing(4.0, aside)
}

pub fn at_outline(target: &mut SphereTarget) -> Option<Ray> {
    let aside = 1.0 + target.random.decades(-3.5, -2.0) * target.random.pick(&[-1.0, 1.0]);
    target.passing(3.0, aside)
}

pub fn through_several(target: &mut SphereTarget) -> Option<Ray> {
    let (origin, direction) = passing(
        &target.sphere,
        2.5 / target.sphere.radius,
        0.5,
        &mut target.random,
    );
    let ray = Ray::rounding(origin, direction);
    let [ahead, on_line] =
        [ray, ray.within(f32::MIN, f32::MAX)].map(|ray| target.truth.count(&ray, Cull::None));
    (ahead > 2 && ahead == on_line).then_some(ray)
}

pub fn leaving(target: &mut SphereTarget) -> Option<Ray> {
    let ray = plain(target)?;
    Some(Ray {
        direction: -ray.direction,
        ..ray
    })
}

pub fn from_inside(target: &mut SphereTarget) -> Option<Ray> {
    let from_centre =
        target.random.direction() * (0.9 * target.sphere.radius * target.random.unit());
    let line = (
        target.sphere.centre + from_centre,
        target.random.direction(),
    );
    target.alone(line)
}

pub fn from_either_side(target: &mut SphereTarget) -> Option<Ray> {
    target
        .random
        .pick(&[plain, plain, from_inside, wide, leaving])(target)
}

pub fn ending_near_hit(target: &mut SphereTarget) -> Option<Ray> {
    let ray = plain(target)?;
    Some(ray.within(0.0, target.near_hit(&ray)?))
}

pub fn starting_near_hit(target: &mut SphereTarget) -> Option<Ray> {
    let ray = plain(target)?;
    Some(ray.within(target.near_hit(&ray)?, f32::MAX))
}

pub fn not_unit(target: &mut SphereTarget) -> Option<Ray> {
    let ray = plain(target)?;
    let direction = ray.direction * target.random.decades(-1.0, 1.0) as f32;
    Some(Ray { direction, ..ray })
}

pub fn from_surface(target: &mut SphereTarget) -> Option<Ray> {
    let [normal, direction] = [0; 2].map(|_| target.random.direction());
    let ray = target.alone((
        target.sphere.centre + normal * target.sphere.radius,
        direction,
    ))?;
    (normal.dot(direction).abs() > 0.1).then(|| ray.within(1e-3, f32::MAX))
}

pub fn onto_ground(target: &mut SphereTarget) -> Option<Ray> {
    let origin = (10.0 * target.random.in_cube()).with_y(target.random.decades(-1.5, 0.5));
    let direction = target.random.direction();
    (direction.y < -0.1).then(|| Ray::rounding(origin, direction))
}

pub fn from_afar(target: &mut SphereTarget) -> Option<Ray> {
    let distance = target.random.decades(3.0, 4.3);
    let aside = 1.25 * target.random.unit().sqrt();
    target.passing(distance, aside)
}
