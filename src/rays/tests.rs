use super::*;
use crate::base::listener::Listener;
use crate::base::words::Cull;
use crate::geometry::scene::{Placement, Scene};
use crate::workload::stream::RayStream;

fn stream(truth: &Truth, set: &str, count: u64) -> RayStream {
    let source = RaySource::parse(set, "".as_ref()).unwrap();
    RayStream::open(
        &RaySpec::new(source, count, 7),
        truth,
        Placement::AS_IS,
        &Listener::default(),
    )
    .unwrap()
}

#[test]
fn a_ray_depends_only_on_the_seed_and_its_number() {
    // A closed mesh has no seams.
    for set in RaySet::ALL.iter().filter(|&&set| set != RaySet::Seams) {
        let scene = match set {
            RaySet::Outline | RaySet::Distant | RaySet::Close | RaySet::Surface => "spheres",
            _ => "icosphere",
        };
        let truth = Truth::new(&Scene::load(scene, 80).unwrap());
        let all = crate::rays(truth.scene(), set.word(), 300, 7).unwrap();
        let mut chunks = stream(&truth, set.word(), 200);
        for range in [0..150, 150..200] {
            let batch = chunks.next_chunk(150).unwrap().unwrap();
            assert_eq!(batch.first, range.start as u64);
            assert_eq!(batch.rays, all[range]);
        }
        assert!(chunks.next_chunk(150).unwrap().is_none());
        assert_eq!(
            stream(&truth, set.word(), 300).nth(299).unwrap().0,
            all[299]
        );
        assert_ne!(
            crate::rays(truth.scene(), set.word(), 1, 8).unwrap()[0],
            all[0]
        );
        let size = |ray: &crate::Ray| match set {
            RaySet::Lattice => ray.direction.abs().max_element(),
            _ => ray.direction.length(),
        };
        assert!(all.iter().all(|ray| (size(ray) - 1.0).abs() < 1e-6));
    }
}

#[test]
fn rays_from_inside_always_hit() {
    let truth = Truth::new(&Scene::load("icosphere", 320).unwrap());
    for set in ["inside", "edges", "vertices"] {
        let rays = crate::rays(truth.scene(), set, 2000, 0).unwrap();
        assert!(
            truth.trace(&rays, Cull::None).iter().all(Option::is_some),
            "{set}"
        );
        assert!(
            truth.trace(&rays, Cull::Back).iter().all(Option::is_none),
            "{set}"
        );
    }
}

#[test]
fn faces_reaches_every_triangle_once() {
    let truth = Truth::new(&Scene::load("icosphere", 320).unwrap());
    let hits = truth.trace(
        &crate::rays(truth.scene(), "faces", 320, 0).unwrap(),
        Cull::Back,
    );
    let mut primitives: Vec<u32> = hits.iter().map(|hit| hit.unwrap().primitive).collect();
    primitives.sort_unstable();
    assert_eq!(primitives, Vec::from_iter(0..320));
}

#[test]
fn sets_that_a_scene_cannot_serve_say_why() {
    let soup = Scene::load("soup", 50).unwrap();
    for (set, cause) in [
        ("inside", "closed"),
        ("edges", "share edges"),
        ("vertices", "share"),
        ("seams", "open edges"),
    ] {
        let error = crate::rays(&soup, set, 1, 0).unwrap_err();
        assert!(
            matches!(&error, crate::base::Error::Unsupported(why) if why.contains(cause)),
            "{error}"
        );
    }
}

#[test]
fn segments_end_just_before_or_after_a_hit_at_either_end() {
    let truth = Truth::new(&Scene::load("icosphere", 80).unwrap());
    let mut kinds = std::collections::BTreeSet::new();
    for ray in crate::rays(truth.scene(), "segments", 200, 0).unwrap() {
        assert!(0.0 < ray.t_min && ray.t_min < ray.t_max && ray.t_max < 100.0);
        let t = truth
            .closest(&ray.within(0.0, f32::MAX), Cull::None)
            .unwrap()
            .at
            .t as f32;
        let end = [ray.t_min, ray.t_max]
            .into_iter()
            .find(|end| (end / t - 1.0).abs() < 0.0101)
            .unwrap();
        kinds.insert((end == ray.t_min, end < t));
    }
    assert_eq!(kinds.len(), 4);
}
