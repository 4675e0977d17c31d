//! The two promises of a severity: a sound answer is never a fault, and a dropped hit always is.

use glam::{DQuat, DVec3, Vec3};

use crate::base::random::{Purpose, Random};
use crate::geometry::scene::{Design, Placement, Scene};

use crate::geometry::shapes::seen::{RayFrame, off_edge, sides};
use crate::judge::nearness::BUDGET_ULPS;
use crate::{Cull, Hit, Query, Ray, Settings, Severity, Truth};

type Corners = [DVec3; 3];

/// A square at z = 0, from −1 to 1, of `cells` × `cells` × 2 triangles.
fn grid(cells: u32) -> Vec<Corners> {
    let at = |x: u32, y: u32| {
        DVec3::new(x.into(), y.into(), 0.0) * 2.0 / f64::from(cells) - DVec3::new(1.0, 1.0, 0.0)
    };
    let cell = |number: u32| {
        let (x, y) = (number % cells, number / cells);
        let [a, b, c, d] = [at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)];
        [[a, b, c], [a, c, d]]
    };
    (0..cells * cells).flat_map(cell).collect()
}

fn moved(triangles: &[Corners], change: impl Fn(DVec3) -> DVec3) -> Vec<Corners> {
    Vec::from_iter(triangles.iter().map(|corners| corners.map(&change)))
}

/// Meshes that are flat or not, and of one size or many, each as it is and tilted.
fn scenes() -> Vec<(String, Scene)> {
    let generated = |name| {
        let scene = Scene::load(name, 300).unwrap();
        Vec::from_iter((0..scene.triangles.len()).map(|triangle| scene.wide_corners(triangle)))
    };
    let graded = moved(&grid(12), |point| point * point.abs().powf(5.0) * 1e3);
    let ground = moved(&grid(1), |point| point * 1e5 - DVec3::Z * 1.1);
    let sheets = [1.0, 30.0, 1e3].map(|size| moved(&grid(3), |point| point * size));
    let meshes = [
        ("flat", grid(12)),
        ("graded", graded),
        ("sheets in one plane", sheets.concat()),
        (
            "ball on a ground",
            [generated("icosphere"), ground].concat(),
        ),
        ("mixed-sizes", generated("mixed-sizes")),
        ("boxes", generated("boxes")),
        ("room", generated("room")),
    ];
    let tilt = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 1.1);
    let mut scenes = Vec::new();
    for (name, level) in meshes {
        let tilted = moved(&level, |point| tilt * point);
        for (pose, triangles) in [("level", level), ("tilted", tilted)] {
            let design = Design::loose(triangles.len() as u64, |n| triangles[n as usize]);
            let scene = design.place(Placement::AS_IS).unwrap();
            scenes.push((format!("{name}, {pose}"), scene));
        }
    }
    scenes
}

/// Each coordinate moves by up to 2 ULPs of the largest.
fn jitter(vector: Vec3, random: &mut Random) -> Vec3 {
    let largest = vector.abs().max_element();
    let ulp = largest.next_up() - largest;
    let mut step = || *random.pick(&[-2.0, -1.0, 0.0, 1.0, 2.0]) * ulp;
    vector + Vec3::new(step(), step(), step())
}

#[test]
fn the_exact_answer_for_a_ray_two_ulps_away_is_never_a_fault() {
    let mut random = Random::new(Purpose::Rays, 1, 0);
    let mut rounding = 0;
    for (name, scene) in scenes() {
        let truth = Truth::new(&scene);
        for set in ["coplanar", "grazing", "faces", "edges"] {
            // A mesh of loose triangles has no shared edge to aim at.
            if (set, name.starts_with("mixed-sizes")) == ("edges", true) {
                continue;
            }
            let rays = crate::rays(&scene, set, 400, 0).unwrap();
            let nearby = Vec::from_iter(rays.iter().enumerate().map(|(number, ray)| Ray {
                origin: jitter(ray.origin, &mut random),
                direction: match number % 2 {
                    0 => ray.direction,
                    _ => jitter(ray.direction, &mut random),
                },
                ..*ray
            }));
            for (query, cull) in [
                (Query::Closest, Cull::None),
                (Query::Closest, Cull::Back),
                (Query::Shadow, Cull::None),
            ] {
                let settings = Settings {
                    query,
                    cull,
                    ..Settings::default()
                };
                let hits = truth.hits(&nearby, cull).unwrap();
                let judgements = truth.judgements(&rays, &hits, &settings).unwrap();
                let fault = judgements.iter().position(|ray| ray.is_fault());
                assert_eq!(fault, None, "{name}, {set}, {query}, cull {cull}");
                rounding += judgements.iter().filter_map(|ray| ray.severity()).count();
            }
        }
    }
    assert!(rounding > 5000, "{rounding}");
}

/// A wall that faces the ray, `gap` beyond its hit at `t`.
fn wall_behind(ray: &Ray, t: f64, gap: f64, size: f64) -> Corners {
    let along = ray.direction.as_dvec3();
    let centre = ray.origin.as_dvec3() + along * (t + gap);
    let (right, up) = along.normalize().any_orthonormal_pair();
    [-right - up, right - up, up].map(|corner| centre + corner * size)
}

#[test]
fn a_hit_dropped_from_the_middle_of_a_wide_triangle_is_always_a_fault() {
    let mut dropped = 0;
    for number in 0..3000 {
        let mut random = Random::new(Purpose::Rays, 2, number);
        let size = random.decades(-3.0, 1.0);
        let small = [(); 3].map(|()| random.direction() * size);
        let target = random.on_triangle(small);
        let direction = random.direction();
        let distance = size * random.decades(0.0, 4.0);
        let origin = (target - direction * distance).as_vec3();
        let ray = Ray::new(origin.into(), direction.as_vec3().into());

        // Walls of any size stand behind it, and some have an edge beside the ray.
        let mut triangles = vec![small];
        for _ in 0..number % 4 {
            let (gap, size) = (
                distance * random.decades(-6.0, 0.0),
                random.decades(0.0, 6.0),
            );
            let [a, b, c] = wall_behind(&ray, distance, gap, size);
            triangles.push(*random.pick(&[[a, b, c], [(a + b) / 2.0, b, c]]));
        }
        let truth_of = |triangles: &[Corners]| {
            let design = Design::loose(triangles.len() as u64, |n| triangles[n as usize]);
            Truth::new(&design.place(Placement::AS_IS).unwrap())
        };
        let truth = truth_of(&triangles);
        triangles[0] = [DVec3::ZERO; 3];
        let answer = truth_of(&triangles).hits(&[ray], Cull::None).unwrap()[0];

        let Some(lost) = truth
            .closest(&ray, Cull::None)
            .filter(|hit| hit.primitive == 0)
        else {
            continue;
        };
        let budget = 1.01 * BUDGET_ULPS * truth.ulp(&(&ray).into(), 0);
        let frame = RayFrame::of(&(&ray).into());
        let seen = truth.scene().primitive(0).seen(&frame);
        let corners = seen.triangle().unwrap().corners;
        let is_in_the_middle = sides(corners)
            .into_iter()
            .all(|edge| off_edge(edge) > budget);
        // A wall within the triangle's own budget is the same surface, for all that f32 can tell.
        let is_apart = |t: f32| seen.off_surface(f64::from(t) * frame.speed) > Some(1.5 * budget);
        if !is_in_the_middle || !answer.t().is_none_or(is_apart) {
            continue;
        }
        dropped += 1;
        for (query, hit) in [(Query::Closest, answer), (Query::Shadow, Hit::MISS)] {
            let settings = Settings {
                query,
                ..Settings::default()
            };
            let judgement = truth.judgements(&[ray], &[hit], &settings).unwrap()[0];
            let case = format!("case {number}, {lost:?}, {hit:?}");
            assert_eq!(judgement.severity(), Some(Severity::Fault), "{case}");
        }
    }
    assert!(dropped > 1500, "{dropped}");
}

#[test]
fn a_crack_in_a_small_mesh_is_a_fault_at_the_edge_of_a_large_one() {
    let small = moved(&grid(1), |point| point * 0.01);
    let large = [[0.0, -1e5, -1.0], [1e5, 0.0, -1.0], [0.0, 1e5, -1.0]].map(DVec3::from);
    let triangles = [small[0], small[1], large];
    let design = Design::loose(3, |n| triangles[n as usize]);
    let truth = Truth::new(&design.place(Placement::AS_IS).unwrap());
    let rays = [0.0, 0.01].map(|y| Ray::new([0.0, y, 1.0], [0.0, 0.0, -1.0]));
    let judgements = truth.judgements(&rays, &[Hit::MISS; 2], &Settings::default());
    let severities = Vec::from_iter(judgements.unwrap().iter().map(|ray| ray.severity()));
    assert_eq!(severities, [Severity::Fault, Severity::Rounding].map(Some));
}
