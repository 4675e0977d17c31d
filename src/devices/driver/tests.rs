//! The driver's tree on real Vulkan. A device without ray-tracing pipelines leaves these out.

use itertools::Itertools;

use super::*;
use crate::base::left_out::leave_out;
use crate::judge::verdict::RayChunk;
use crate::tracer::pass::JudgedChunk;
use crate::vulkan::tests::test_device;
use crate::{Cull, Query, Truth, Verdict};

fn tree_of(scene: &Scene) -> Option<DriverTree> {
    let mut tree = DriverTree::of(&test_device());
    if tree.adapter.is_none() {
        leave_out("driver", "the driver's tree; it needs a GPU or Mesa 24.1");
        return None;
    }
    tree.prepare(scene).unwrap();
    Some(tree)
}

fn judged(
    tree: &mut DriverTree,
    scene: &Scene,
    rays: &[Ray],
    settings: &Settings,
) -> Vec<(Hit, Verdict)> {
    let truth = Truth::new(scene);
    let chunk = RayChunk::new(&truth, rays, settings.query, settings.cull);
    let judged = JudgedChunk::trace(&chunk, tree, settings).unwrap();
    let verdicts = judged.judgements.iter().map(|judgement| judgement.verdict);
    judged.hits.iter().copied().zip_eq(verdicts).collect()
}

/// At z = 0 and z = −1, facing up.
fn two_floors() -> Scene {
    let corners = [0.0, -1.0].map(|z| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]]);
    Scene::from_triangles(corners.as_flattened(), &[[0, 1, 2], [3, 4, 5]]).unwrap()
}

fn down_from(height: f32) -> Ray {
    Ray::new([0.25, 0.5, height], [0.0, 0.0, -1.0])
}

#[test]
fn it_agrees_with_the_truth_for_each_query_and_culling() {
    let scene = Scene::load("soup", 300).unwrap();
    let Some(mut tree) = tree_of(&scene) else {
        return;
    };
    // More than the first submission holds.
    let rays = crate::rays(&scene, "random", 70_000, 0).unwrap();
    let mut found = Vec::new();
    for (query, cull) in [
        (Query::Closest, Cull::None),
        (Query::Closest, Cull::Back),
        (Query::Shadow, Cull::None),
        (Query::Shadow, Cull::Back),
        (Query::Crossings, Cull::None),
        (Query::Crossings, Cull::Back),
    ] {
        let settings = Settings {
            query,
            cull,
            ..Settings::default()
        };
        let answers = judged(&mut tree, &scene, &rays, &settings);
        assert!(answers.iter().all(|answer| answer.1 == Verdict::Agree));
        found.push(answers.iter().filter(|answer| answer.0.found()).count());
    }
    assert!(found[0] > found[1] && found[1] > 1000);
    assert!(found.chunks(2).all_equal());
}

#[test]
fn its_open_interval_is_not_held_against_it() {
    let scene = two_floors();
    let Some(mut tree) = tree_of(&scene) else {
        return;
    };
    let rays = [
        down_from(2.0).within(2.0, 2.5),
        down_from(2.0).within(0.5, 2.0),
        down_from(2.0).within(2.0, 2.0),
        down_from(2.0).within(2.5, 1.5),
        down_from(2.0).within(0.5, -1.0),
        down_from(0.0),
    ];
    let answers = judged(&mut tree, &scene, &rays, &Settings::default());
    assert!(
        answers.iter().all(|answer| answer.1 == Verdict::Agree),
        "{answers:?}"
    );
    assert_eq!(answers[0].0, Hit::new(0, 2.0, 0.25, 0.5));
    let distances = Vec::from_iter(answers[1..5].iter().map(|answer| answer.0.t()));
    assert_eq!(distances, [Some(2.0), Some(2.0), None, None]);

    let backward = [down_from(2.0).within(-1.0, 9.0)];
    let refusal = tree.trace(&backward, &Settings::default(), &mut [Hit::MISS]);
    assert!(matches!(refusal, Err(Error::Unsupported(why)) if why.contains("negative t_min")));
}

#[test]
fn only_the_hit_at_zero_is_excused() {
    let truth = Truth::new(&two_floors());
    let rays = [down_from(0.0); 3];
    let chunk = RayChunk::new(&truth, &rays[..], Query::Closest, Cull::None);
    let hits = [
        Hit::new(0, 0.0, 0.25, 0.5),
        Hit::new(1, 1.0, 0.25, 0.5),
        Hit::MISS,
    ];
    let detail = crate::judge::verdict::Detail::Weights;
    let verdicts = |judgements: Result<Vec<crate::Judgement>>| {
        Vec::from_iter(judgements.unwrap().iter().map(|one| one.verdict))
    };
    use Verdict::{Agree, FalseRejection};
    assert_eq!(
        verdicts(chunk.judge(&hits, detail, false)),
        [Agree, FalseRejection, FalseRejection]
    );
    assert_eq!(
        verdicts(chunk.judge(&hits, detail, true)),
        [Agree, Agree, FalseRejection]
    );
}

#[test]
fn a_new_scene_replaces_the_tree_and_a_refused_one_leaves_none() {
    let Some(mut tree) = tree_of(&two_floors()) else {
        return;
    };
    let small = tree.bytes().unwrap();
    tree.prepare(&Scene::load("soup", 4096).unwrap()).unwrap();
    assert!(tree.bytes().unwrap() > small + 4096 * 16);
    assert!(tree.build_time().unwrap() > Duration::ZERO);

    let refusal = tree.prepare(&Scene::load("lesson", 80).unwrap());
    assert!(matches!(refusal, Err(Error::Unsupported(why)) if why.contains("spheres")));
    let stale = tree.trace(&[down_from(1.0)], &Settings::default(), &mut [Hit::MISS]);
    assert!(stale.is_err() && tree.bytes().is_none());
}

#[test]
fn a_device_without_pipelines_is_unsupported() {
    let refusal = DriverTree::of(&Device::open("cpu").unwrap()).prepare(&two_floors());
    assert!(matches!(refusal, Err(Error::Unsupported(why)) if why.contains("cpu has no")));
}

#[test]
fn it_holds_each_mesh_once_and_keeps_the_front_of_mirrored_instances() {
    let scene = Scene::load("forest", 16_384).unwrap();
    let flattened = Scene {
        instanced: None,
        ..scene.clone()
    };
    let Some(mut tree) = tree_of(&flattened) else {
        return;
    };
    let flat_bytes = tree.bytes().unwrap();
    let rays = crate::rays(&scene, "camera", 20_000, 0).unwrap();
    let mut settings = Settings::default();
    // The pipeline of a scene without instances must not be used again.
    judged(&mut tree, &flattened, &rays[..1], &settings);
    tree.prepare(&scene).unwrap();
    assert!(tree.bytes().unwrap() < flat_bytes / 4);

    for cull in [Cull::None, Cull::Back] {
        settings.cull = cull;
        let answers = judged(&mut tree, &scene, &rays, &settings);
        let wrong = answers.iter().filter(|answer| answer.1 != Verdict::Agree);
        let mirrored = answers
            .iter()
            .filter(|answer| scene.is_mirrored(answer.0.primitive));
        assert!(wrong.count() < 20 && mirrored.count() > 500);
    }
    settings.query = Query::Crossings;
    let counts = judged(&mut tree, &scene, &rays, &settings);
    assert!(
        counts
            .iter()
            .filter(|count| count.1 != Verdict::Agree)
            .count()
            < 20
    );
}
