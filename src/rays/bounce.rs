//! Rays that leave a surface, from where an f32 renderer would have found it.

use std::sync::Arc;

use glam::DVec3;

use super::{Aim, RaySpec, Sampler, towards};
use crate::base::random::{Purpose, Random};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Ball;
use crate::judge::departure::Departure;
use crate::judge::truth::{SurfacePoint, Truth};
use crate::rays::spawn::Landing;
use crate::tracer::cpu::CpuRoutines;
use crate::tracer::interface::Settings;

/// A first ray that the test loses is drawn again. At least a quarter of this many trials must land,
/// so that as many attempts for one ray all but never run out.
const ATTEMPTS: u64 = 256;

pub(super) fn sampler(truth: &Truth, spec: &RaySpec) -> Result<Sampler> {
    let surfaces = Surfaces::of(truth.scene(), spec)?;
    if surfaces.areas.last() == Some(&0.0) {
        return Err(Error::Unsupported(
            "`bounce` rays need a surface to leave, and no triangle has any area after rounding"
                .into(),
        ));
    }
    let lands = |&trial: &u64| {
        let mut random = Random::new(Purpose::Rays, 0, trial);
        surfaces.land(&mut random).is_some()
    };
    if (0..ATTEMPTS).filter(lands).count() < ATTEMPTS as usize / 4 {
        return Err(Error::Unsupported(format!(
            "`bounce` rays need a first hit to leave from, and at this scale, offset and view \
             distance the {} kernel finds too few",
            spec.first_test
        )));
    }
    let protection = spec.protection;
    Ok(Box::new(move |_, random| {
        let Some((exact, landing)) = (0..ATTEMPTS).find_map(|_| surfaces.land(random)) else {
            return (DVec3::NAN, DVec3::NAN).into();
        };
        let direction = cosine_about(landing.primitive.normal_at(exact.estimate()), random);
        let ray = protection.ray(&landing, direction.as_vec3());
        Aim {
            line: (ray.origin.into(), direction),
            interval: Some([ray.t_min.into(), f64::INFINITY]),
            departure: Some(Departure {
                exact,
                computed: landing.point,
            }),
        }
    }))
}

/// A unit vector whose likelihood follows its cosine with `normal`, as a matte surface scatters light.
fn cosine_about(normal: DVec3, random: &mut Random) -> DVec3 {
    let sine_squared = random.unit();
    normal * (1.0 - sine_squared).sqrt() + random.across(normal) * sine_squared.sqrt()
}

/// The primitives of a scene, ready to be drawn and hit.
struct Surfaces {
    scene: Scene,
    test: &'static CpuRoutines,
    /// Those of that test, which has no threshold.
    settings: Settings,
    /// The area of each primitive and all before it.
    areas: Vec<f64>,
    targets: Option<Arc<[u32]>>,
    /// From where a first ray starts to where it is aimed.
    eye_distance: f64,
    bounds: Ball,
}

impl Surfaces {
    fn of(scene: &Scene, spec: &RaySpec) -> Result<Self> {
        let bounds @ (_, radius) = scene.bounding_sphere();
        let mut total = 0.0;
        let running_total = |number: u32| {
            total += scene.primitive(number).area(bounds);
            total
        };
        Ok(Self {
            scene: scene.clone(),
            test: spec.first_test.twin()?,
            settings: Settings {
                epsilon: 0.0,
                sphere_test: spec.first_sphere_test.clone(),
                ..Settings::default()
            },
            areas: (0..scene.primitive_count()).map(running_total).collect(),
            targets: spec.targets.clone(),
            eye_distance: 2.0 * radius * spec.view_distance,
            bounds,
        })
    }

    /// One of the targets, or else a primitive by its area.
    fn draw(&self, random: &mut Random) -> Option<u32> {
        if let Some(targets) = &self.targets {
            return Some(self.scene.first_triangle() + random.pick(targets));
        }
        let place = random.unit() * self.areas.last()?;
        let number = self.areas.partition_point(|&area| area <= place);
        (number < self.areas.len()).then_some(number as u32)
    }

    /// Aims a ray at a random point, and tests it against that primitive alone.
    fn land(&self, random: &mut Random) -> Option<(SurfacePoint, Landing)> {
        let number = self.draw(random)?;
        let primitive = self.scene.primitive(number);
        let target = primitive.draw_point(self.bounds, random);
        let normal = Some(primitive.normal_at(target)).filter(|&normal| normal != DVec3::ZERO)?;
        let eye = target + cosine_about(normal, random) * self.eye_distance;
        let (origin, direction) = towards(eye, target);
        let arrival = Some(Ray::rounding(origin, direction)).filter(Ray::is_usable)?;

        let found = (self.test.diagnose)(&self.scene, &(arrival, number), &self.settings);
        let t = found.t.filter(|_| found.cause.is_none())?;
        let [u, v] = [found.u, found.v].map(Option::unwrap_or_default);
        let landing = Landing::of(&arrival, &Hit::new(number, t, u, v), primitive);
        Some((SurfacePoint::of(&self.scene, &arrival, number)?, landing))
    }
}
