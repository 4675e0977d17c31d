use glam::DVec2;

use crate::base::random::{Purpose, Random};
use crate::base::words::Severity::{Fault, Rounding};
use crate::geometry::ray::WideRay;
use crate::geometry::scene::{Placement, Scene, SceneKind};
use crate::geometry::shapes::seen::RayFrame;
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::verdict::{Detail, RayChunk};
use crate::{Cull, Hit, Judgement, Query, Ray, Settings, Truth, Verdict};

/// The ULP of coordinates between 1 and 2.
const ULP: f32 = f32::EPSILON;

/// A unit square at z = 0 that faces up, cut from (1, 0) to (0, 1), above a floor at z = −1.
fn square_over_floor() -> Truth {
    let square = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [1.0, 1.0, 0.0],
    ];
    let floor = [[-1.5, -1.5, -1.0], [1.5, 0.0, -1.0], [-1.5, 1.5, -1.0]];
    let positions = [&square[..], &floor[..]].concat();
    Truth::new(&Scene::from_triangles(&positions, &[[0, 1, 2], [1, 3, 2], [4, 5, 6]]).unwrap())
}

fn down(x: f32, y: f32) -> Ray {
    Ray::new([x, y, 1.0], [0.0, 0.0, -1.0])
}

fn at(primitive: u32, t: f32) -> Hit {
    Hit::new(primitive, t, f32::NAN, f32::NAN)
}

fn judge(truth: &Truth, ray: Ray, hit: Hit) -> Judgement {
    truth
        .judgements(&[ray], &[hit], &Settings::default())
        .unwrap()[0]
}

#[track_caller]
fn assert_margin(judgement: Judgement, expected: f32) {
    let margin = judgement.margin_ulps();
    assert!(
        margin.is_some_and(|margin| (margin - expected).abs() < 0.01),
        "{judgement:?}"
    );
    assert_eq!(judgement.severity(), Some(Rounding));
}

#[test]
fn a_silhouette_is_rounding_within_the_budget_and_a_crack_is_not() {
    let truth = square_over_floor();
    let floor = at(2, 2.0);
    assert_margin(judge(&truth, down(3.0 * ULP, 0.5), floor), 3.0);
    assert_margin(judge(&truth, down(-5.0 * ULP, 0.5), at(0, 1.0)), 5.0);
    for (ray, hit) in [
        (down(17.0 * ULP, 0.5), floor),
        (down(-17.0 * ULP, 0.5), at(0, 1.0)),
        // The diagonal has a triangle on either side.
        (down(0.5, 0.5), floor),
        // Passing the square excuses no ray from hitting the floor.
        (down(3.0 * ULP, 0.5), Hit::MISS),
    ] {
        assert_eq!(judge(&truth, ray, hit).severity(), Some(Fault), "{ray:?}");
    }
}

#[test]
fn a_hit_at_an_end_of_the_interval_may_round_either_way() {
    let truth = square_over_floor();
    let until = |end: f32| down(0.25, 0.25).within(0.0, end);
    assert_margin(judge(&truth, until(1.0 + 3.0 * ULP), Hit::MISS), 4.0);
    assert_margin(
        judge(&truth, until(1.0 - 2.0 * ULP), at(0, 1.0 - 2.0 * ULP)),
        2.0,
    );
    for (ray, hit) in [
        (until(1.0 + 20.0 * ULP), Hit::MISS),
        (until(1.0 - 2.0 * ULP), at(0, 1.0)),
        (until(1.0), at(0, 1.0 + ULP)),
    ] {
        assert_eq!(judge(&truth, ray, hit).severity(), Some(Fault), "{ray:?}");
    }
}

#[test]
fn a_large_triangle_allows_its_own_rounding_and_no_more() {
    let corners = [[-1e3, -1e3, 0.0], [1e3, -1e3, 0.0], [0.0, 1e3, 0.0]];
    let truth = Truth::new(&Scene::from_triangles(&corners, &[[0, 1, 2]]).unwrap());
    assert_eq!(
        judge(&truth, down(0.0, 0.0), at(0, 1.0005)).verdict(),
        Verdict::Agree
    );
    let far_off = judge(&truth, down(0.0, 0.0), at(0, 1.005));
    assert_eq!(
        (far_off.verdict(), far_off.severity()),
        (Verdict::WrongDistance, Some(Fault))
    );
}

#[test]
fn a_grazing_ray_excuses_no_point_far_from_its_triangle() {
    let truth = square_over_floor();
    let along = Ray::new([-1.0, 0.5, 0.0], [1.0, 0.0, 0.0]);
    assert_margin(judge(&truth, along, at(0, 1.25)), 0.0);
    assert_eq!(judge(&truth, along, at(0, 1.9)).severity(), Some(Fault));
}

#[test]
fn a_culled_face_and_wrong_weights_are_faults_on_a_neighbour_too() {
    let truth = square_over_floor();
    let near_diagonal = down(0.5, 0.5 - ULP);
    assert_eq!(
        judge(&truth, near_diagonal, Hit::new(1, 1.0, 0.0, 0.5)).verdict(),
        Verdict::Neighbour
    );
    assert_eq!(
        judge(&truth, near_diagonal, Hit::new(1, 1.0, 0.5, 0.0)).severity(),
        Some(Fault)
    );
    assert_eq!(
        judge(&truth, near_diagonal, Hit::new(0, 1.0, f32::INFINITY, 0.5)).severity(),
        Some(Fault)
    );

    let from_below = [Ray::new([0.75, 0.75, -0.5], [0.0, 0.0, 1.0])];
    let culled = RayChunk::new(&truth, &from_below[..], Query::Closest, Cull::Back);
    assert!(
        culled
            .judge(&[at(1, 0.5)], Detail::Distance, false)
            .unwrap()[0]
            .is_fault()
    );
}

#[test]
fn a_shadow_without_a_blocker_is_rounding_only_beside_one() {
    let truth = square_over_floor();
    let rays = [-4.0, -40.0].map(|ulps| down(ulps * ULP, 0.5).within(0.0, 1.5));
    let chunk = RayChunk::new(&truth, &rays[..], Query::Shadow, Cull::None);
    let judgements = chunk
        .judge(&[at(2, 0.0); 2], Detail::Boolean, false)
        .unwrap();
    assert_margin(judgements[0], 4.0);
    assert!(judgements[1].is_fault());
}

#[test]
fn a_sphere_has_a_silhouette_too() {
    let truth = Truth::new(&Scene::load("lesson", 20).unwrap());
    // Sphere 2 has its rim at x = 0.625, and the floor is primitive 3.
    let inside_rim = |ulps: f32| Ray::new([0.625 - ulps * ULP, 1.0, 1.125], [0.0, -1.0, 0.0]);
    assert_margin(judge(&truth, inside_rim(2.0), at(3, 1.0)), 2.0);
    assert!(judge(&truth, inside_rim(30.0), at(3, 1.0)).is_fault());
}

/// Far from the origin the budget spans many edges, so the search has a lot to get wrong.
#[test]
fn the_search_finds_a_way_past_wherever_random_trials_do() {
    let mut excused = 0;
    for (name, set, cull) in [
        ("soup", "random", Cull::None),
        ("icosphere", "grazing", Cull::None),
        ("boxes", "coplanar", Cull::Back),
        ("lesson", "segments", Cull::None),
    ] {
        let design = name.parse::<SceneKind>().unwrap().design(200).unwrap();
        let scene = design
            .place(Placement {
                scale: 1.0,
                offset: 2e4,
            })
            .unwrap();
        let truth = Truth::new(&scene);
        for (number, ray) in (0..).zip(crate::rays(&scene, set, 400, 0).unwrap()) {
            let Some(lost) = truth.closest(&ray, cull) else {
                continue;
            };
            let chunk = RayChunk::new(&truth, vec![ray], Query::Closest, cull);
            let margin = chunk.judge(&[Hit::MISS], Detail::Distance, false).unwrap()[0].margin_ulps;
            excused += u32::from(margin.is_some());

            // No ray nearer than the margin may miss everything.
            let limit = margin.map_or(BUDGET_ULPS, f64::from) - 0.01;
            let radius = limit.max(0.0) * truth.ulp(&(&ray).into(), lost.primitive);
            let mut random = Random::new(Purpose::Rays, 1, number);
            for _ in 0..100 {
                let step =
                    DVec2::from_angle(random.between(0.0, 7.0)) * radius * random.unit().sqrt();
                let nearby = WideRay {
                    origin: ray.origin.as_dvec3() + RayFrame::of(&(&ray).into()).sideways(step),
                    ..(&ray).into()
                };
                assert!(
                    truth.closest(nearby, cull).is_some(),
                    "{name}, ray {number}: {margin:?}"
                );
            }
        }
    }
    assert!(excused > 200, "{excused}");
}
