mod distances;
mod instances;
mod nearby;
mod severity;

use super::tally::Tally;
use super::verdict::{Detail, RayChunk};
use crate::geometry::scene::Scene;
use crate::{Cull, Hit, Query, Ray, Settings, Truth, Verdict};

/// Five triangles facing the ray at z = 1, 2, 2, 2 and 3. The fourth is off to the side, and a
/// sixth has no area.
fn stack() -> Truth {
    let layers = [(0.0, 1.0), (0.0, 2.0), (0.0, 2.0), (5.0, 2.0), (0.0, 3.0)];
    let positions = layers
        .map(|(x, z)| [[x, 0.0, z], [x + 1.0, 0.0, z], [x, 1.0, z]])
        .concat();
    let triangles = Vec::from_iter(
        (0..5)
            .map(|n| [3 * n, 3 * n + 1, 3 * n + 2])
            .chain([[0, 0, 0]]),
    );
    Truth::new(&Scene::from_triangles(&positions, &triangles).unwrap())
}

fn ray() -> Ray {
    Ray::new([0.25, 0.25, 0.0], [0.0, 0.0, 1.0]).within(1.5, 9.0)
}

fn at(primitive: u32, t: f32) -> Hit {
    Hit::new(primitive, t, 0.25, 0.25)
}

#[test]
fn each_ray_gets_the_first_verdict_that_applies() {
    let truth = stack();
    for (hit, closest, shadow) in [
        (at(2, 2.0), Verdict::Agree, Verdict::Agree),
        (at(1, 2.00001), Verdict::Agree, Verdict::Agree),
        (at(2, 2.0001), Verdict::WrongDistance, Verdict::Agree),
        (
            at(2, f32::NAN),
            Verdict::WrongDistance,
            Verdict::WrongDistance,
        ),
        (at(2, 1.0), Verdict::WrongDistance, Verdict::WrongDistance),
        (
            Hit::new(2, 2.0, 0.5, 0.25),
            Verdict::WrongDistance,
            Verdict::Agree,
        ),
        (
            Hit::new(2, 2.0, 0.0, 0.0),
            Verdict::WrongDistance,
            Verdict::Agree,
        ),
        (
            Hit::new(2, 2.0, 0.25, f32::NAN),
            Verdict::WrongDistance,
            Verdict::Agree,
        ),
        (
            Hit::new(2, 2.0, f32::NAN, f32::NAN),
            Verdict::Agree,
            Verdict::Agree,
        ),
        (
            at(3, 2.0),
            Verdict::FalseAcceptance,
            Verdict::FalseAcceptance,
        ),
        (at(4, 2.0), Verdict::FalseRejection, Verdict::Agree),
        (Hit::MISS, Verdict::FalseRejection, Verdict::FalseRejection),
        (
            at(0, 2.0),
            Verdict::FalseAcceptance,
            Verdict::FalseAcceptance,
        ),
        (
            at(5, 2.0),
            Verdict::FalseAcceptance,
            Verdict::FalseAcceptance,
        ),
    ] {
        for (query, expected) in [(Query::Closest, closest), (Query::Shadow, shadow)] {
            let settings = Settings {
                query,
                ..Settings::default()
            };
            assert_eq!(
                truth.verdicts(&[ray()], &[hit], &settings).unwrap(),
                [expected],
                "{hit:?}"
            );
        }
    }
    let culled = Settings {
        cull: Cull::Back,
        ..Settings::default()
    };
    let verdicts = truth
        .verdicts(&[ray(); 2], &[at(2, 2.0), Hit::MISS], &culled)
        .unwrap();
    assert_eq!(verdicts, [Verdict::FalseAcceptance, Verdict::Agree]);
}

#[test]
fn hits_and_rays_that_make_no_sense_are_errors() {
    let truth = stack();
    let settings = Settings::default();
    assert!(
        truth
            .verdicts(&[ray()], &[at(6, 2.0)], &settings)
            .unwrap_err()
            .to_string()
            .contains("no primitive 6")
    );
    assert!(truth.verdicts(&[ray()], &[], &settings).is_err());
    assert!(
        truth
            .hits(&[Ray::new([f32::NAN; 3], [1.0; 3])], Cull::None)
            .is_err()
    );
}

#[cfg(feature = "full")]
#[test]
fn a_tally_counts_across_chunks_and_ranks_the_worst() {
    let truth = stack();
    let rays = [ray(); 3];
    let mut tally = Tally::default();
    let mut chunk = RayChunk::new(&truth, &rays[..], Query::Closest, Cull::None);
    let three_ulps_off = 2.0 + 6.0 * f32::EPSILON;
    for hits in [
        [at(2, three_ulps_off), at(2, 2.0), at(2, 2.5)],
        [at(4, 3.0), Hit::MISS, at(3, 2.0)],
    ] {
        tally.add(
            &chunk,
            &hits,
            &chunk.judge(&hits, Detail::Weights, false).unwrap(),
        );
        chunk.first += 3;
    }
    let row = crate::Row::default().with_tally(&tally);
    assert_eq!(
        (row.true_hits, row.agree, row.false_rejections, row.escaped),
        (Some(6), Some(2), Some(2), Some(1))
    );
    assert_eq!(
        (row.t_error_max_ulps, row.barycentric_error_max),
        (Some(3.0), Some(0.0))
    );
    assert_eq!(
        Vec::from_iter(
            crate::results::records::WorstRay::all_of(&tally, 0)
                .iter()
                .map(|worst| worst.ray)
        ),
        [3, 4, 5, 2, 0]
    );
}
