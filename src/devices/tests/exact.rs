//! The `exact` kernel equals the truth.

use itertools::Itertools;

use super::hard_pairs::HardPairs;
use super::*;
use crate::base::words::Cause;
use crate::tracer::diagnosis::Diagnosis;
use crate::{Cull, Query, Row};

fn exact() -> Settings {
    with_kernel("exact")
}

impl HardPairs {
    fn diagnosed(&self, device: &mut Device, settings: &Settings) -> Vec<Diagnosis> {
        device.prepare(&self.scene).unwrap();
        device.diagnose(&self.pairs, settings).unwrap()
    }

    /// The pairs whose answer is not the true one, with its t rounded to f32.
    fn wrong(&self, diagnoses: &[Diagnosis], cull: Cull) -> Vec<String> {
        let truth = Truth::new(&self.scene);
        let check = |(&(ray, triangle), found): (&(Ray, u32), &Diagnosis)| {
            let is_hit = truth.is_hit(&ray, triangle, cull);
            let at = truth
                .exactly_unbounded(&ray, triangle, 0.0)
                .filter(|_| is_hit);
            let is_near =
                |found: Option<f32>, weight: f64| (f64::from(found.unwrap()) - weight).abs() < 1e-6;
            let is_right = match at.and_then(|at| Some((at.t as f32, at.triangle?))) {
                Some((t, weights)) => {
                    (found.cause, found.t) == (None, Some(t))
                        && is_near(found.u, weights.u)
                        && is_near(found.v, weights.v)
                }
                None => found.cause.is_some(),
            };
            let corners = self.scene.corners(triangle as usize);
            (!is_right).then(|| format!("{ray:?} and {corners:?}: {found:?}, not {at:?}"))
        };
        self.pairs
            .iter()
            .zip_eq(diagnoses)
            .filter_map(check)
            .collect()
    }
}

#[test]
fn each_hard_pair_gets_the_true_answer_on_any_device_and_in_either_arithmetic() {
    let hard = HardPairs::new(0, 40_000);
    let mut device = test_device();
    for (&cull, &arithmetic) in Cull::ALL.iter().zip_eq(Arithmetic::ALL) {
        let settings = Settings {
            cull,
            arithmetic,
            ..exact()
        };
        let [found, on_cpu] =
            [&mut device, &mut cpu()].map(|device| hard.diagnosed(device, &settings));
        for diagnoses in [&found, &on_cpu] {
            assert_eq!(hard.wrong(diagnoses, cull).first(), None, "{settings:?}");
        }
        let is_same = |(a, b): (&Diagnosis, &Diagnosis)| a == b || a.cause.is_some();
        assert!(arithmetic == Arithmetic::Native || found.iter().zip_eq(&on_cpu).all(is_same));

        let count =
            |counts: &dyn Fn(&Diagnosis) -> bool| found.iter().filter(|one| counts(one)).count();
        for cause in [
            None,
            Some(Cause::Edge),
            Some(Cause::Determinant),
            Some(Cause::Interval),
        ] {
            assert!(count(&|one| one.cause == cause) > 200, "{cause:?}");
        }
        assert!(count(&|one| one.t.is_some_and(f32::is_subnormal)) > 10);
    }
}

#[test]
fn a_much_smaller_bound_in_the_filter_loses_hits() {
    let hard = HardPairs::new(0, 8000);
    let change = ["VIEW_ERROR = 20.0 /", "VIEW_ERROR = 0.002 /"];
    let diagnoses = planting(change, || hard.diagnosed(&mut test_device(), &exact()));
    assert!(hard.wrong(&diagnoses, Cull::None).len() > 10);
}

#[test]
fn the_closest_hit_is_the_true_one_in_every_loop_at_any_scale_and_offset() {
    let mut device = test_device();
    let loops = loops_of(&mut device);
    let aimed = [
        "edges", "vertices", "grazing", "axial", "coplanar", "segments",
    ];
    for (name, sets) in [
        ("icosphere", &aimed[..]),
        ("boxes", &aimed),
        ("slivers", &["faces", "grazing"]),
    ] {
        for (exponent, offset) in [
            (0, 0.0),
            (-60, 0.0),
            (60, 0.0),
            (-120, 0.0),
            (120, 0.0),
            (0, 3e4),
        ] {
            let scene = placed(name, 80, 2f64.powi(exponent), offset);
            let rays = rays(&scene, sets, 128);
            let true_hits = Truth::new(&scene).hits(&rays, Cull::None).unwrap();
            let expected = trace(&mut cpu(), &scene, &rays, &exact());
            // The truth's own t is only within 2^-30, so it can round to the next f32.
            for (hit, true_hit) in expected.iter().zip_eq(&true_hits) {
                let near = true_hit.t.next_down()..=true_hit.t.next_up();
                assert!(
                    hit.found() == true_hit.found() && near.contains(&hit.t),
                    "{hit:?}, not {true_hit:?}"
                );
            }
            let row = Row::default().with_tally(&tally(&mut cpu(), &scene, &rays, &exact()));
            assert_eq!(
                row.wrong_answers(),
                Some(0),
                "{name} at 2^{exponent}, {offset}"
            );

            for &schedule in &loops {
                let settings = Settings {
                    schedule,
                    ..exact()
                };
                let place = |hit: &Hit| Hit::new(hit.primitive, hit.t, 0.0, 0.0);
                let [found, expected] = [&trace(&mut device, &scene, &rays, &settings), &expected]
                    .map(|hits| Vec::from_iter(hits.iter().map(place)));
                assert_same_bits(&found, &expected, (name, exponent, offset, schedule));
            }
        }
    }
}

#[test]
fn no_loop_loses_a_hit_with_a_very_short_or_long_direction() {
    let scene = placed("icosphere", 80, 1.0, 0.0);
    let aimed = rays(&scene, &["vertices"], 8000);
    let mut device = test_device();
    for length in [1e-30, 1.1e-18, 2e-12, 9e17, 1e30] {
        let rays = Vec::from_iter(aimed.iter().map(|&ray| Ray {
            direction: ray.direction * length,
            ..ray
        }));
        for schedule in loops_of(&mut device) {
            let tally = tally(
                &mut device,
                &scene,
                &rays,
                &Settings {
                    schedule,
                    ..exact()
                },
            );
            assert_eq!(
                Row::default().with_tally(&tally).wrong_answers(),
                Some(0),
                "{length} in {schedule}"
            );
        }
    }
}

#[test]
fn the_nearest_f32_is_no_wrong_distance_even_among_subnormals() {
    let scene = placed("icosphere", 80, 1e-41, 0.0);
    let rays = rays(&scene, &["random"], 300);
    let row = Row::default().with_tally(&tally(&mut cpu(), &scene, &rays, &exact()));
    assert!(
        row.true_hits > Some(50) && row.wrong_answers() == Some(0),
        "{row:?}"
    );

    let mut hits = trace(&mut cpu(), &scene, &rays, &exact());
    hits.iter_mut()
        .for_each(|hit| hit.t = hit.t.next_up().next_up());
    let verdicts = Truth::new(&scene).verdicts(&rays, &hits, &exact()).unwrap();
    assert!(verdicts.contains(&crate::Verdict::WrongDistance));
}

#[test]
fn subnormal_distances_keep_their_order_across_slices() {
    // The first triangle is the nearest, and only its bits say so to a device that flushes subnormals.
    let corners = |layer: u32| {
        [[-1.0, -1.0], [2.0, -1.0], [-1.0, 2.0]].map(|[x, y]| [x, y, f32::from_bits(9 + layer)])
    };
    let mut positions = [[5.0, 5.0, 0.0], [6.0, 5.0, 0.0], [5.0, 6.0, 0.0]].to_vec();
    positions.extend((0..2).flat_map(corners));
    let triangles = [vec![[3, 4, 5]], vec![[0, 1, 2]; 1000], vec![[6, 7, 8]]].concat();
    let scene = Scene::from_triangles(&positions, &triangles).unwrap();
    let mut device = test_device();
    for schedule in loops_of(&mut device) {
        let ray = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
        let hit = trace(
            &mut device,
            &scene,
            &[ray],
            &Settings {
                schedule,
                ..exact()
            },
        )[0];
        assert_eq!((hit.primitive, hit.t.to_bits()), (0, 9), "{schedule}");
    }
}

#[test]
fn a_shadow_ends_exactly_with_its_interval() {
    let scene = placed("boxes", 120, 1.0, 0.0);
    let mut rays = rays(&scene, &["faces", "axial"], 200);
    for (ray, hit) in rays
        .clone()
        .iter()
        .zip_eq(trace(&mut cpu(), &scene, &rays, &exact()))
    {
        rays.extend([hit.t.next_down(), hit.t, hit.t.next_up()].map(|end| ray.within(0.0, end)));
    }
    let settings = Settings {
        query: Query::Shadow,
        ..exact()
    };
    for mut device in [test_device(), cpu()] {
        let row = Row::default().with_tally(&tally(&mut device, &scene, &rays, &settings));
        assert_eq!(row.agree, Some(rays.len() as u64));
    }
}

#[test]
fn each_pair_that_passes_the_filter_is_counted_once() {
    // 701 rays fill no workgroup. They pass through the middle of three triangles, and far from the rest.
    let layer = |z: f32, x: f32| [[x, 0.0, z], [x + 1.0, 0.0, z], [x, 1.0, z]];
    let positions =
        Vec::from_iter((0..300).flat_map(|index| layer(index as f32, (index % 100 * 2) as f32)));
    let triangles =
        Vec::from_iter((0..300).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)));
    let scene = Scene::from_triangles(&positions, &triangles).unwrap();
    let rays = [Ray::new([0.25, 0.25, -1.0], [0.0, 0.0, 1.0]); 701];
    for mut device in [test_device(), cpu()] {
        for schedule in loops_of(&mut device) {
            let settings = Settings {
                schedule,
                ..exact()
            };
            assert_eq!(
                tally(&mut device, &scene, &rays, &settings).exact_pairs,
                Some(3 * 701),
                "{schedule}"
            );
        }
        assert_eq!(
            tally(&mut device, &scene, &rays, &strict()).exact_pairs,
            None
        );
    }
}

/// How many rays get another answer than on `cpu`, which gives every hit the exact step.
fn differences_in_layers() -> usize {
    use crate::base::random::{Purpose, Random};
    let mut device = test_device();
    let mut differences = 0;
    // Small triangles that cross each other, from far apart to within a few ULPs. They overfill a queue.
    for (seed, depth) in (0..).zip([1.0, 1e-3, 1e-5, 3e-7]) {
        let mut random = Random::new(Purpose::Scene, seed, 0);
        let mut corner = |[x, y]: [f32; 2]| [x, y, 1.0 + (depth * random.unit()) as f32];
        let shape = [[-0.1, -0.1], [0.1, -0.09], [0.01, 0.1]];
        let positions = Vec::from_iter((0..1200).flat_map(|_| shape.map(&mut corner)));
        let triangles = Vec::from_iter(
            (0..1200)
                .map(|index| [0, 1 + index % 2, 2 - index % 2].map(|corner| 3 * index + corner)),
        );
        let scene = Scene::from_triangles(&positions, &triangles).unwrap();
        let mut rays = rays(&scene, &["faces", "grazing"], 32);
        let first = trace(&mut cpu(), &scene, &rays, &exact());
        let beyond =
            |(ray, hit): (&Ray, &Hit)| ray.within(hit.t().unwrap_or(0.0).next_up(), f32::MAX);
        rays.extend(Vec::from_iter(rays.iter().zip(&first).map(beyond)));
        for &cull in Cull::ALL {
            let settings = Settings { cull, ..exact() };
            let [found, expected] =
                [&mut device, &mut cpu()].map(|device| trace(device, &scene, &rays, &settings));
            let differs = |(a, b): &(&Hit, &Hit)| (a.primitive, a.t) != (b.primitive, b.t);
            differences += found.iter().zip_eq(&expected).filter(differs).count();
        }
    }
    differences
}

#[test]
fn only_hidden_hits_are_spared_the_exact_step() {
    assert_eq!(differences_in_layers(), 0);
    let change = ["vec2(-error, error)", "vec2(0.0)"];
    assert!(planting(change, differences_in_layers) > 0);
}
