//! Bugs that people really write when they count crossings.

use glam::{DVec3, Vec3};
use itertools::Itertools;

use super::*;
use crate::grade::closure::ClosureTracer;
use crate::{Cull, Query};

/// Each hit on the ray's whole line with closed edges, as its t, its least weight and its determinant.
fn hits_on_line(scene: &Scene, ray: &Ray) -> Vec<[f64; 3]> {
    let [origin, d] = [ray.origin, ray.direction].map(|vector| vector.as_dvec3());
    let hit = |(_, corners): (u32, [[f32; 3]; 3])| {
        let [a, b, c] = corners.map(|corner| DVec3::from(Vec3::from(corner)) - origin);
        let weights = DVec3::new(d.dot(b.cross(c)), d.dot(c.cross(a)), d.dot(a.cross(b)));
        let sum = weights.element_sum();
        let least = (weights / sum).min_element();
        (sum != 0.0 && least >= 0.0).then(|| [a.dot(b.cross(c)) / sum, least, -sum])
    };
    scene.triangles().filter_map(hit).collect()
}

/// It is given the hits in the ray's interval, and those on its whole line.
type Counter = fn(Vec<[f64; 3]>, Vec<[f64; 3]>) -> usize;

fn failures_of(
    trace: impl FnMut(&Scene, &[Ray], &Settings) -> Vec<Hit>,
    only: &[&str],
) -> Vec<(&'static str, &'static str)> {
    let settings = Settings {
        query: Query::Crossings,
        ..Settings::default()
    };
    let tracer = &mut ClosureTracer { trace, scene: None };
    let grade = Grader::new(tracer, &settings)
        .only(only)
        .unwrap()
        .finish()
        .unwrap();
    assert!(
        grade.checks.iter().all(|check| check.ray_count > Some(800)),
        "{grade}"
    );
    Vec::from_iter(
        grade
            .failures()
            .map(|check| (check.name, check.bug.unwrap())),
    )
}

fn merged(hits: Vec<[f64; 3]>, epsilon: f64) -> usize {
    let sorted = hits.iter().map(|hit| hit[0]).sorted_by(f64::total_cmp);
    sorted.dedup_by(|a, b| b - a <= epsilon).count()
}

#[test]
fn the_true_counts_pass_every_check() {
    let truly = |scene: &Scene, rays: &[Ray], _: &Settings| {
        let counts = Truth::new(scene).crossings(rays, Cull::None).unwrap();
        counts.into_iter().map(Hit::crossings).collect()
    };
    assert_eq!(failures_of(truly, &[]), []);
}

#[test]
#[rustfmt::skip]
fn each_way_to_miscount_is_named_by_its_first_check_and_never_as_another() {
    let plantings: [(Counter, &str, &str); 12] = [
        (|hits, _| hits.len(), "tied-edges", "closed-edges"),
        (|hits, _| hits.iter().filter(|hit| hit[1] > 0.0).count(), "tied-edges", "open-edges"),
        (|hits, _| merged(hits, 1e-4), "thin-walls", "merges-by-epsilon"),
        (|hits, _| merged(hits, 1e-6), "thin-walls", "merges-by-epsilon"),
        (|hits, _| merged(hits, 0.0), "count-lattice", "merges-equal-t"),
        // Only a large triangle lies in two leaves.
        (|hits, _| hits.len() + hits.iter().filter(|hit| hit[2].abs() > 0.3 && hit[1] > 0.1).count(), "count-several", "counts-in-two-leaves"),
        (|hits, _| 2 * hits.len(), "count-fronts", "counts-in-two-leaves"),
        (|hits, _| hits.len().min(1), "count-several", "stops-early"),
        (|hits, _| hits.len().min(64), "count-layers", "stops-early"),
        // Its t_max shrinks to each hit.
        (|hits, _| hits.iter().map(|hit| hit[0]).fold((0, f64::MAX), |(count, end), t| (count + usize::from(t <= end), end.min(t))).0, "count-several", "stops-early"),
        (|hits, _| hits.iter().filter(|hit| hit[2] > 0.0).count(), "count-backs", "culls-back-faces"),
        (|_, line| line.len(), "count-behind", "hits-behind-origin"),
    ];
    // All of them also have closed edges, and an epsilon merges equal distances too.
    let also_true = ["closed-edges", "merges-equal-t", "uneven-ties", "counts-too-few", "counts-too-many"];
    let quick = ["count-fronts", "count-backs", "count-behind", "count-interval", "count-several", "count-large", "count-layers", "thin-walls", "tied-edges", "tied-vertices", "count-lattice", "count-cube-edges"];
    for (count, check, bug) in plantings {
        let trace = |scene: &Scene, rays: &[Ray], _: &Settings| {
            let one = |ray: &Ray| {
                let line = hits_on_line(scene, ray);
                let within = line.iter().copied().filter(|hit| (ray.t_min.into()..=ray.t_max.into()).contains(&hit[0]));
                Hit::crossings(count(within.collect(), line) as u32)
            };
            rays.iter().map(one).collect()
        };
        let named = failures_of(trace, &quick);
        assert_eq!(named.first(), Some(&(check, bug)), "{named:?}");
        assert!(named.iter().all(|(_, name)| *name == bug || also_true.contains(name)), "{named:?}");
    }
}
