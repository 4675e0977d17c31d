//! Hits that are a distance alone.

use super::*;
use crate::geometry::scene::tests::placed;
use crate::{Clue, CpuTracer, Severity, Tracer};

#[test]
fn a_distance_is_judged_by_the_surface_that_it_lies_on() {
    use Verdict::{Agree, FalseAcceptance, FalseRejection, WrongDistance};
    let beside = Ray::new([0.75, 0.75, 0.0], [0.0, 0.0, 1.0]);
    for (ray, cull, t, verdict, clue) in [
        (ray(), Cull::None, 2.0, Agree, None),
        (ray(), Cull::None, 3.0, FalseRejection, Some(Clue::FlatBox)),
        (
            ray(),
            Cull::None,
            2.5,
            WrongDistance,
            Some(Clue::OffSurface),
        ),
        (
            ray(),
            Cull::None,
            1.0,
            FalseAcceptance,
            Some(Clue::BeforeInterval),
        ),
        (
            ray(),
            Cull::None,
            f32::NAN,
            WrongDistance,
            Some(Clue::NotFinite),
        ),
        (
            ray(),
            Cull::Back,
            2.0,
            FalseAcceptance,
            Some(Clue::BackFace),
        ),
        (
            beside,
            Cull::None,
            2.0,
            FalseAcceptance,
            Some(Clue::OffSurface),
        ),
    ] {
        let settings = Settings {
            cull,
            ..Settings::default()
        };
        let judged = stack().judgements(&[ray], &[Hit::at_distance(t)], &settings);
        let judged = judged.unwrap()[0];
        let found = (judged.verdict, judged.clues().next(), judged.is_fault());
        assert_eq!(found, (verdict, clue, verdict != Agree), "t = {t}");
    }
}

#[test]
fn any_distance_in_the_interval_blocks_a_shadow_ray() {
    let chunk = RayChunk::new(&stack(), vec![ray(); 3], Query::Shadow, Cull::None);
    let hits = [2.7, 1.0, 3.0].map(Hit::at_distance);
    let judgements = chunk.judge(&hits, Detail::Distance, false).unwrap();
    let expected = [Verdict::Agree, Verdict::WrongDistance, Verdict::Agree];
    assert!(judgements.iter().map(|one| one.verdict).eq(expected));
}

#[test]
fn a_hit_on_a_triangle_without_area_is_rounding() {
    for end in [0.0, 4.0] {
        let corners = [[end, 2.0, 1.0], [0.0, 2.0, 1.0]];
        let truth = Truth::new(&Scene::from_triangles(&corners, &[[0, 1, 1]]).unwrap());
        let rays = [2.0, 2.5].map(|y| Ray::new([0.0, y, 0.0], [0.0, 0.0, 1.0]));
        let hits = [Hit::at_distance(1.0); 2];
        let judged = truth
            .judgements(&rays, &hits, &Settings::default())
            .unwrap();
        let expected = [Severity::Rounding, Severity::Fault].map(Some);
        assert!(judged.iter().map(|one| one.severity()).eq(expected));
    }
}

#[test]
fn leaving_out_the_primitive_makes_no_new_fault_and_keeps_the_lost_hits() {
    let mut lost = 0;
    for (name, offset) in [
        ("icosphere", 0.0),
        ("room", 30.0),
        ("slivers", 0.0),
        ("lesson", 0.0),
    ] {
        let scene = placed(name, 200, 1.0, offset);
        let truth = Truth::new(&scene);
        let mut tracer = CpuTracer::default();
        tracer.prepare(&scene).unwrap();
        for set in ["faces", "vertices", "grazing", "coplanar", "segments"] {
            let Ok(rays) = crate::rays(&scene, set, 1500, 0) else {
                continue;
            };
            let settings = &Settings::default();
            let mut named = vec![Hit::MISS; rays.len()];
            tracer.trace(&rays, settings, &mut named).unwrap();
            let bare = Vec::from_iter(
                named
                    .iter()
                    .map(|hit| hit.t().map_or(*hit, Hit::at_distance)),
            );
            let [named, bare] =
                [named, bare].map(|hits| truth.judgements(&rays, &hits, settings).unwrap());
            for (named, bare) in named.iter().zip(bare) {
                let context = format!("{name}, {set}: {named:?}, {bare:?}");
                assert!(named.is_fault() || !bare.is_fault(), "{context}");
                assert_ne!(bare.verdict, Verdict::Neighbour);
                if named.is_fault() && named.clues.has(Clue::Vertex) && name == "icosphere" {
                    assert!(
                        bare.is_fault() && bare.verdict == named.verdict,
                        "{context}"
                    );
                    lost += 1;
                }
            }
        }
    }
    assert!(lost > 10);
}

#[test]
fn a_number_that_seems_to_stand_for_a_miss_is_refused() {
    let beside = Ray::new([0.75, 0.75, 0.0], [0.0, 0.0, 1.0]).within(0.0, 9.0);
    let judge =
        |hits: &[Hit]| stack().verdicts(&[ray(), beside, beside], hits, &Settings::default());
    for miss in [0.0, 9.0, 1e30, -2.0, 9999.0] {
        let mut hits = [2.0, miss, miss].map(Hit::at_distance);
        let refusal = judge(&hits).unwrap_err().to_string();
        assert!(refusal.contains("ray 1 meets nothing"), "{refusal}");
        // A tracer that has a way to write a miss means the number.
        hits[2] = Hit::MISS;
        assert_eq!(judge(&hits).unwrap()[1], Verdict::FalseAcceptance);
    }
}
