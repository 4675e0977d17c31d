//! The spheres and planes, which come before the triangles in every loop.

use super::loops::{TILE, TileColumns, lanes};
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::geometry::shapes::tested::{TestOutcome, TestValues};
use crate::tracer::interface::Settings;
use crate::tracer::reducer::Reduction;
use crate::tracer::spheres::{SphereTestName, TracedSphere};

/// The caller has refused a test that is not built in.
fn test_of(settings: &Settings) -> SphereTestName {
    settings
        .sphere_test_in_use()
        .twin()
        .unwrap_or(SphereTestName::Lesson)
}

pub fn test_alone(
    scene: &Scene,
    (ray, number): &(Ray, u32),
    settings: &Settings,
    x: &mut TestValues,
) -> TestOutcome {
    x.wants_both_roots = settings.query.reducer().counts;
    test_of(settings).test(&scene.primitive(*number), ray, ray.t_max, x)
}

/// Each ray's answer, once it has met them all.
pub fn meet_all(scene: &Scene, rays: &[Ray], settings: &Settings) -> Vec<Reduction> {
    let test = test_of(settings);
    let mut all = Vec::from_iter(rays.iter().map(|ray| Reduction::begin(ray, settings.query)));
    let visit = |number: usize, ray: &Ray, found: &mut Reduction| {
        let mut x = TestValues {
            wants_both_roots: settings.query.reducer().counts,
            ..TestValues::default()
        };
        if !found.is_done()
            && test
                .test(&scene.analytic[number], &found.ray, ray.t_max, &mut x)
                .is_ok()
        {
            found.keep(number as u32, x);
        }
    };
    let spheres = scene.sphere_count() as usize;
    for first in (0..spheres).step_by(TILE) {
        let count = TILE.min(spheres - first);
        let tile = scene.analytic[first..first + count].iter();
        let tile =
            TileColumns::of(tile.filter_map(|shape| shape.as_sphere().map(TracedSphere::from)));
        for (ray, found) in rays.iter().zip(&mut all) {
            for lane in lanes(survivors(&tile, test, ray), count) {
                visit(first + lane, ray, found);
            }
        }
    }
    for plane in spheres..scene.analytic.len() {
        rays.iter()
            .zip(&mut all)
            .for_each(|(ray, found)| visit(plane, ray, found));
    }
    all
}

/// The spheres that get past the test's own first step.
fn survivors(tile: &TileColumns, test: SphereTestName, ray: &Ray) -> u64 {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || match test {
            SphereTestName::Lesson => tile.filter(
                #[inline(always)]
                |sphere: &TracedSphere| sphere.usual_discriminant(ray) >= 0.0,
            ),
            SphereTestName::Stable => tile.filter(
                #[inline(always)]
                |sphere: &TracedSphere| sphere.stable_discriminant(ray) >= 0.0,
            ),
            SphereTestName::Exact => tile.filter(
                #[inline(always)]
                |sphere: &TracedSphere| !sphere.is_clearly_missed(ray),
            ),
        },
    )
}
