//! Bugs that people really write, and the generated rays that find them.

use glam::Vec3;
use raygauge::{Hit, Ray, Result, Row, Scene, Settings, Study, Timing, Tracer};

use super::*;

/// The template with some text replaced, as the row of a sweep.
#[cfg(test)]
fn planted_kernel(changes: &[(&str, &str)], flags: &str) -> Record {
    let desk = Desk::new();
    desk.plant(changes);
    desk.run(&format!(
        "sweep --kernel my.glsl --triangles 96 --ray-count 2k --epsilon 0 {flags} --device VULKAN --no-timing --out out"
    ));
    desk.table("out/results.csv").remove(0)
}

#[test]
fn generated_rays_expose_kernels_that_random_rays_pass() {
    let accepts_nan = [
        (" || det == 0.0", ""),
        ("if (!is_finite(", "if (false && !is_finite("),
    ];
    let ignores_t_min = [("t < ray.t_min", "t < 0.0")];
    for (changes, rays, diagnosis) in [
        (&accepts_nan[..], "coplanar", "NaN"),
        (&ignores_t_min[..], "segments", "under t_min"),
    ] {
        let aimed = format!("--scene boxes --rays {rays}");
        assert_eq!(planted_kernel(&[], &aimed)["faults"], "0");
        assert_eq!(planted_kernel(changes, "--scene soup")["faults"], "0");
        let row = planted_kernel(changes, &aimed);
        assert!(number(&row, "faults") > 100.0, "{row:?}");
        assert_says(&row["diagnosis"], diagnosis);
    }
}

#[test]
fn a_kernels_weights_are_judged_if_it_sets_them() {
    let never_set = (
        "out float u, out float v) {",
        "out float no_u, out float no_v) { float u, v;",
    );
    // Spheres have weights of 0, which say nothing of the kernel.
    let row = planted_kernel(&[never_set], "--scene lesson");
    let cells = ["faults", "wrong_barycentrics", "barycentric_error_max"]
        .map(|column| row[column].as_str());
    assert_eq!(cells, ["0", "", ""]);
    let desk = Desk::new();
    desk.plant(&[never_set]);
    let sweep = "sweep --triangles 20,80 --ray-count 1k --device VULKAN --no-timing";
    let notes = |flags| {
        desk.run(&format!("{sweep} {flags}"))
            .matches("were not judged")
            .count()
    };
    assert_eq!(notes("--kernel my.glsl --out mine"), 1);
    assert_eq!(notes("--query shadow,closest --out ours"), 0);

    for value in ["0.0", "uintBitsToFloat(0x7fc00000u)"] {
        let sets = format!("u = v = {value}; return true;");
        let row = planted_kernel(&[("return true;", &sets)], "");
        assert_eq!(row["wrong_barycentrics"], row["true_hits"]);
        assert_eq!(row["faults"], row["true_hits"]);
    }
}

#[test]
fn a_diagnosis_says_when_it_covers_only_some_of_the_faults() {
    let ignores_t_min = ("t < ray.t_min", "t < 0.0");
    let names_its_losses = ("u + v > 1.0", "u + v > 0.7");
    let flags = "--scene boxes --rays segments";
    let whole = planted_kernel(&[ignores_t_min], flags);
    assert!(!whole["diagnosis"].contains("named cause"), "{whole:?}");
    let part = planted_kernel(&[ignores_t_min, names_its_losses], flags);
    assert_says(&part["diagnosis"], "faults without a named cause");
}

#[test]
fn a_threshold_is_found_from_the_lost_hits_alone() {
    let silent = [(
        "abs(det) < epsilon || det == 0.0) return reject(DETERMINANT)",
        "abs(det) < 9e-7) return false",
    )];
    let row = planted_kernel(&silent, "--scale 0.003");
    assert_says(
        &row["diagnosis"],
        "threshold between 8.9e-7 and 9.1e-7 on the determinant",
    );
    let unnamed = [
        ("return reject(DETERMINANT)", "return false"),
        ("return reject(NON_FINITE)", "return false"),
    ];
    assert_says(
        &planted_kernel(&unnamed, "--scale 1e-24")["diagnosis"],
        "underflow",
    );
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum BoxBug {
    None,
    NegativeZero,
    ZeroTimesInfinity,
    Flat,
}

/// Tests each triangle's box, and then the triangle in f64. It gives no barycentrics.
struct BoxTracer {
    bug: BoxBug,
    triangles: Vec<[Vec3; 3]>,
}

impl BoxTracer {
    fn meets_box(&self, ray: &Ray, [a, b, c]: [Vec3; 3]) -> bool {
        let [low, high] = [a.min(b).min(c), a.max(b).max(c)];
        let [mut entry, mut exit] = [ray.t_min(), ray.t_max()];
        for axis in 0..3 {
            let direction = ray.direction()[axis];
            let is_backward = match self.bug {
                BoxBug::NegativeZero => direction < 0.0,
                _ => direction.is_sign_negative(),
            };
            let sides = if is_backward {
                [high, low]
            } else {
                [low, high]
            };
            let [near, far] =
                sides.map(|side| (side[axis] - ray.origin()[axis]) * (1.0 / direction));
            if self.bug == BoxBug::ZeroTimesInfinity && (near.is_nan() || far.is_nan()) {
                return false;
            }
            entry = entry.max(near);
            exit = exit.min(far);
        }
        match self.bug {
            BoxBug::Flat => entry < exit,
            _ => entry <= exit * 1.000001,
        }
    }

    fn distance(ray: &Ray, corners: [Vec3; 3]) -> Option<f32> {
        let direction = Vec3::from(ray.direction()).as_dvec3();
        let [a, b, c] =
            corners.map(|corner| corner.as_dvec3() - Vec3::from(ray.origin()).as_dvec3());
        let normal = (b - a).cross(c - a);
        let det = direction.dot(normal);
        let is_inside = [[a, b], [b, c], [c, a]]
            .iter()
            .all(|[from, to]| direction.dot(from.cross(*to)) / det >= -1e-12);
        Some((a.dot(normal) / det) as f32)
            .filter(|t| is_inside && (ray.t_min()..=ray.t_max()).contains(t))
    }
}

impl Tracer for BoxTracer {
    fn name(&self) -> String {
        format!("{:?}", self.bug)
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.triangles = scene
            .triangles()
            .map(|(_, corners)| corners.map(Vec3::from))
            .collect();
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], _: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let closest = |ray: &Ray| {
            let boxed = (0..)
                .zip(&self.triangles)
                .filter(|(_, corners)| self.meets_box(ray, **corners));
            let found = boxed
                .filter_map(|(number, &corners)| Some((Self::distance(ray, corners)?, number)));
            let best = found.min_by(|a, b| a.0.total_cmp(&b.0));
            best.map_or(Hit::MISS, |(t, number)| {
                Hit::new(number, t, f32::NAN, f32::NAN)
            })
        };
        Ok(Timing::of(|| {
            hits.iter_mut()
                .zip(rays)
                .for_each(|(hit, ray)| *hit = closest(ray))
        }))
    }
}

#[cfg(test)]
fn box_row(bug: BoxBug, scene: &str, rays: &str) -> Row {
    let axes = [
        ("scene", scene),
        ("rays", rays),
        ("triangles", "96"),
        ("ray_count", "2k"),
    ];
    let study = axes
        .iter()
        .try_fold(Study::new("Boxes"), |study, (axis, value)| {
            study.axis(axis, value)
        });
    let tracer = BoxTracer {
        bug,
        triangles: Vec::new(),
    };
    let study = study
        .unwrap()
        .tracer(tracer)
        .exhaustive(false)
        .timing(false);
    study.run(tempfile::tempdir().unwrap()).unwrap().rows()[0].clone()
}

#[test]
fn generated_rays_expose_box_tests_that_random_rays_pass() {
    for rays in ["axial", "coplanar", "segments", "random"] {
        assert_eq!(
            box_row(BoxBug::None, "boxes", rays).faults,
            Some(0),
            "{rays}"
        );
    }
    for (bug, rays, diagnosis) in [
        (BoxBug::NegativeZero, "axial", "takes −0 for positive"),
        // A strict edge test would lose the same rays here, so there is only a clue.
        (BoxBug::ZeroTimesInfinity, "axial", "runs within a side"),
        (BoxBug::Flat, "random", "entry < exit"),
    ] {
        assert_eq!(box_row(bug, "icosphere", "random").faults, Some(0));
        let row = box_row(bug, "boxes", rays);
        assert!(row.faults > Some(100), "{row:?}");
        assert_says(&row.diagnosis, diagnosis);
        assert_eq!(
            row.diagnosis
                .matches("The fault lies in the box test")
                .count(),
            usize::from(bug != BoxBug::ZeroTimesInfinity),
            "{}",
            row.diagnosis
        );
    }
}

#[test]
fn rays_are_exported_as_they_are_traced_but_without_answers() {
    let desk = Desk::new();
    for set in ["axial", "coplanar", "segments"] {
        let axes =
            format!("--scene boxes --rays {set} --ray-count 200 --scale 0.3 --direction-length 2");
        let exported = desk.without_vulkan(&format!(
            "rays {axes} --out rays.csv --save-scene scene.obj"
        ));
        assert_says(&exported.out, "200 rays");
        let rays = desk.read("rays.csv");
        assert!(rays.starts_with("ray,ox,oy,oz,dx,dy,dz,t_min,t_max\n"));
        assert_eq!(desk.run(&format!("rays {axes}")), rays);
        let replayed = desk.run("trace --scene scene.obj --rays rays.csv --device cpu");
        assert!(replayed == desk.run(&format!("trace {axes} --device cpu")));
    }
    desk.refuses("rays --rays rays.csv --out rays.csv", "also an input");
}
