//! `grade`, and the bugs that people really write into kernels. Those of trees are planted in
//! `src/grade/tests`.

use super::*;

/// What the template, which is the course's test, gets wrong at epsilon 0.
const CRACKS: [&str; 4] = ["edges", "vertices", "cube-edges", "cube-vertices"];
const GRADE_MINE: &str = "grade --kernel my.glsl --epsilon 0 --device VULKAN --json --out grade";

type Planting<'a> = (&'a [(&'a str, &'a str)], &'a str, &'a str);

/// Each bug must fail the given check, and be the one bug named wherever the template passes.
/// After plain rays have failed, no cause is sought.
#[cfg(test)]
fn assert_named(plantings: &[Planting]) {
    let mut wrong = Vec::new();
    for &(changes, check, bug) in plantings {
        let desk = Desk::new();
        desk.plant(changes);
        let grade = desk.json(GRADE_MINE);
        let mut named = not_passed(&grade);
        named.retain(|(check, _)| !CRACKS.contains(check));
        if bug == "excludes-edges" {
            // There a box test would lose the same rays, so only the symptom is named.
            named.retain(|&other| other != ("box-planes", "not-watertight"));
        }
        if check == "front-faces" {
            named.retain(|other| other.1 != "unknown");
        }
        if !named.contains(&(check, bug)) || named.iter().any(|other| other.1 != bug) {
            wrong.push(format!("{changes:?}: {named:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_template_has_only_cracks_and_watertight_passes() {
    let desk = Desk::new();
    desk.plant(&[]);
    assert_eq!(
        not_passed(&desk.json(GRADE_MINE)),
        CRACKS.map(|check| (check, "not-watertight"))
    );
    let grade = desk.json("grade --kernel watertight --device VULKAN --json --check");
    let checks = grade["checks"].as_array().unwrap();
    assert!(
        checks
            .iter()
            .all(|check| check["passed"] == true && check["faults"] == 0)
    );
    assert!(
        checks
            .iter()
            .any(|check| check["rounding"].as_u64() > Some(0))
    );
}

#[test]
fn bugs_of_facing_and_weights_are_named() {
    assert_named(&[
        (
            &[("abs(det) < epsilon", "det < epsilon")],
            "back-faces",
            "always-culls",
        ),
        (
            &[("CULL_BACK && det < 0.0", "false")],
            "culling",
            "ignores-culling",
        ),
        (
            &[("CULL_BACK && det < 0.0", "CULL_BACK && det > 0.0")],
            "culling",
            "culls-fronts",
        ),
        (
            &[(
                "return true;",
                "float was = u; u = v; v = was; return true;",
            )],
            "barycentrics",
            "swapped-barycentrics",
        ),
        (
            &[(
                "return true;",
                "float w = 1.0 - u - v; v = u; u = w; return true;",
            )],
            "barycentrics",
            "shifted-barycentrics",
        ),
        (
            &[("return true;", "u *= det; v *= det; return true;")],
            "barycentrics",
            "wrong-barycentrics",
        ),
    ]);
}

#[test]
fn bugs_of_edges_and_zeros_are_named() {
    assert_named(&[
        (
            &[("u + v > 1.0", "v > 1.0")],
            "front-faces",
            "parallelogram",
        ),
        (&[("v < 0.0 || ", "")], "front-faces", "missing-edge-test"),
        (
            &[("u < 0.0", "u < -1e-3"), ("v < 0.0", "v < -1e-3")],
            "near-edges",
            "fat-triangles",
        ),
        (
            &[("u < 0.0", "u < 1e-3"), ("v < 0.0", "v < 1e-3")],
            "near-edges",
            "thin-triangles",
        ),
        (
            &[("u < 0.0", "u <= 0.0"), ("v < 0.0", "v <= 0.0")],
            "exact-edges",
            "excludes-edges",
        ),
        (
            &[
                (" || det == 0.0", ""),
                ("if (!is_finite(", "if (false && !is_finite("),
            ],
            "coplanar",
            "accepts-nan",
        ),
    ]);
}

#[test]
fn bugs_of_distance_and_scale_are_named() {
    assert_named(&[
        (&[("t < ray.t_min", "t < 0.0")], "t-min", "ignores-t-min"),
        (
            &[("t < ray.t_min", "t < ray.t_min || t < 1e-4")],
            "near-origin",
            "hidden-t-min",
        ),
        (
            &[("t = dot(e2, q) * inv", "t = abs(dot(e2, q) * inv)")],
            "behind-origin",
            "hits-behind-origin",
        ),
        (
            &[(
                "vec3 e1 = b - a",
                "ray.direction = normalize(ray.direction); vec3 e1 = b - a",
            )],
            "direction-length",
            "normalises-direction",
        ),
        (
            &[("abs(det) < epsilon", "abs(det) < 1e-6")],
            "small-scene",
            "determinant-threshold",
        ),
        (
            &[("t > ray.t_max", "t > min(ray.t_max, 1e5)")],
            "large-scene",
            "far-limit",
        ),
    ]);
}

#[test]
fn cancellation_is_named_and_also_spoils_the_weights_of_small_triangles() {
    let desk = Desk::new();
    let expanded = "vec3 q = cross(ray.origin, b) - cross(ray.origin, a) - cross(a, b)";
    desk.plant(&[("vec3 q = cross(s, e1)", expanded)]);
    let grade = desk.json(GRADE_MINE);
    let mut named = not_passed(&grade);
    named.retain(|(check, _)| !CRACKS.contains(check));
    assert_eq!(
        named,
        [
            ("distant-scene", "cancellation"),
            ("many-triangles", "some-barycentrics"),
            ("offset-edges", "wrong-t"),
            ("offset-vertices", "wrong-t")
        ]
    );
}

#[test]
fn a_bug_that_spoils_plain_rays_is_not_taken_for_others() {
    assert_named(&[
        (
            &[("t = dot(e2, q) * inv", "t = dot(e2, q)")],
            "front-faces",
            "wrong-t",
        ),
        (
            &[("return true;", "return false;")],
            "front-faces",
            "no-front-hits",
        ),
    ]);
}

#[test]
fn two_bugs_are_told_apart() {
    let desk = Desk::new();
    desk.plant(&[
        (" || t > ray.t_max", ""),
        ("abs(det) < epsilon", "abs(det) < 1e-6"),
    ]);
    let grade = desk.json(GRADE_MINE);
    let named = not_passed(&grade);
    for expected in [
        ("closest", "not-closest"),
        ("t-max", "ignores-t-max"),
        ("small-scene", "determinant-threshold"),
    ] {
        assert!(named.contains(&expected), "{named:?}");
    }
}

#[test]
fn each_reproducer_shows_its_fault_again() {
    let desk = Desk::new();
    desk.plant(&[
        ("CULL_BACK && det < 0.0", "false"),
        ("t < ray.t_min", "t < 0.0"),
    ]);
    let grade = desk.json(GRADE_MINE);
    let checks = grade["checks"].as_array().unwrap().iter();
    let reproducers = Vec::from_iter(checks.filter_map(|check| check["reproducer"].as_object()));
    assert_eq!(reproducers.len(), 2 + CRACKS.len());
    for files in reproducers {
        let command = files["command"].as_str().unwrap();
        assert_says(
            &desk.run(command.trim_start_matches("raygauge")),
            "This is a fault",
        );
        assert!(desk.read(files["scene"].as_str().unwrap()).lines().count() < 40);
    }
    let every = desk.json(&format!("{GRADE_MINE} --all-faults"));
    let mut checks = every["checks"].as_array().unwrap().iter();
    let faults = &checks.find(|check| check["name"] == "t-min").unwrap()["faults"];
    let judged = desk.json(
        "judge --scene grade/t-min.obj --rays grade/t-min.csv --hits grade/t-min.hits.csv --json",
    );
    assert_eq!([&judged["faults"], &judged["ray_count"]], [faults; 2]);
}

#[test]
fn the_script_that_confirms_faults_refuses_right_answers_and_rounding() {
    let Ok(python) = std::env::var("RAYGAUGE_PYTHON") else {
        return leave_out(
            "python",
            "scripts/confirm_faults.py; RAYGAUGE_PYTHON names a Python",
        );
    };
    let desk = Desk::new();
    for (kernel, rays) in [("lesson", "edges"), ("watertight", "grazing")] {
        desk.run(&format!("trace --kernel {kernel} --rays {rays} --triangles 80 --ray-count 300 --device cpu --out all.csv --save-scene all.obj"));
        desk.bring(&desk.path("all.csv"), "all.hits.csv");
        let rows = desk.table("all.csv");
        let count = |severity: &str| {
            rows.iter()
                .filter(|row| row["severity"] == severity)
                .count()
        };
        assert!(count("fault") + count("rounding") > 10);
        let mut script = Command::new(&python);
        script
            .arg(repository().join("scripts/confirm_faults.py"))
            .arg(desk.path(""))
            .arg("all");
        assert_eq!(
            Outcome::of(&mut script).out.trim(),
            format!("all: {} confirmed", count("fault"))
        );
    }
}

#[test]
fn only_a_check_fails_the_command_and_a_waiver_lifts_that() {
    let desk = Desk::new();
    let line = "grade --kernel relative --device cpu";
    let printed = desk.run(line);
    let of_edges = printed
        .lines()
        .find(|line| line.starts_with("edges"))
        .unwrap();
    for part in [
        "% of 8,192 rays",
        "not watertight",
        "results/local/grade-relative/edges.csv",
    ] {
        assert_says(of_edges, part);
    }
    let failure = desk.exits(1, &format!("{line} --check --waive edges")).err;
    assert_says(&failure, "--waive vertices,cube-edges,cube-vertices");
    let waived = desk.json(&format!(
        "{line} --check --json --waive {}",
        CRACKS.join(",")
    ));
    assert!(waived["passed"] == true && not_passed(&waived).len() == CRACKS.len());

    desk.refuses(&format!("{line} --waive vertex"), "unknown check `vertex`");
    desk.refuses("grade", "say what to grade");
    desk.refuses(
        "grade --tracer driver --device cpu",
        "no Vulkan ray-tracing pipelines",
    );
}

#[test]
fn a_new_grade_replaces_only_the_files_of_the_last() {
    let desk = Desk::new();
    desk.run("grade --kernel lesson --device cpu --out out");
    desk.write("out/notes.csv", "mine");
    desk.run("grade --kernel watertight --device cpu --out out");
    assert_eq!(std::fs::read_dir(desk.path("out")).unwrap().count(), 2);

    desk.write("out/edges.obj", "mine too");
    desk.refuses("grade --kernel lesson --device cpu --out out", "edges.obj");
    desk.write("grade.json", "{}");
    desk.refuses(
        "grade --kernel watertight --device cpu --out .",
        "did not write",
    );
    let kept = ["out/notes.csv", "out/edges.obj", "grade.json"].map(|name| desk.read(name));
    assert_eq!(kept, ["mine", "mine too", "{}"]);
}
