//! `audit`.

use serde_json::Value;

use super::*;

const QUICK: &str = "--triangles 80 --ray-count 16k";

#[test]
fn the_safe_epsilon_and_scales_pass_and_those_beyond_fail() {
    let desk = Desk::new();
    let answer = &serde_json::from_str::<Value>(
        &desk.run(&format!("audit icosphere {QUICK} --json --check")),
    )
    .unwrap()[0];
    let value = |limit: &str| answer[limit]["value"].as_f64().unwrap();
    // A face of area A loses (epsilon / 2A)² of its hits, and these have an area near 0.146.
    let predicted = answer["largest_epsilon"]["predicted_limit"]
        .as_f64()
        .unwrap();
    assert!(
        (predicted / (2.0 * 0.146 * 0.001f64.sqrt()) - 1.0).abs() < 0.3,
        "{predicted}"
    );
    assert_eq!(answer["recommended_kernel"], "watertight");

    let rate = |flags: String| {
        desk.run(&format!(
            "sweep --triangles 80 --seed 99 {flags} --device cpu --no-timing --overwrite --out out"
        ));
        number(&desk.table("out/results.csv")[0], "false_rejection_rate")
    };
    for (flag, limit, beyond) in [
        ("epsilon", "largest_epsilon", 8.0),
        ("scale", "smallest_scale", 0.25),
        ("scale", "largest_scale", 4.0),
    ] {
        assert!(
            rate(format!("--{flag} {}", value(limit))) < 0.001,
            "{limit}"
        );
        assert!(
            rate(format!("--{flag} {}", value(limit) * beyond)) > 0.001,
            "{limit}"
        );
    }
}

#[test]
fn the_gate_fails_what_no_rate_would_show() {
    let desk = Desk::new();
    let collapsed = desk.exits(
        1,
        &format!("audit icosphere {QUICK} --scale 0.01 --offset 1e7 --check"),
    );
    assert_says(&collapsed.err, "80 collapsed triangles");

    desk.write(
        "speck.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 1e-4 0 0\nv 0 0 1e-4\nf 1 2 3\nf 1 4 5\n",
    );
    assert_says(
        &desk.exits(1, "audit speck.obj --check").err,
        "1 never-hittable triangle",
    );
    desk.run("audit speck.obj --check --max-never-hittable 1");

    assert_says(
        &desk
            .exits(1, "audit icosphere --triangles 80 --ray-count 100 --check")
            .err,
        "cannot show a loss",
    );
    assert_says(
        &desk
            .exits(
                1,
                &format!("audit icosphere {QUICK} --epsilon 0.05 --check"),
            )
            .err,
        "over --max-loss",
    );
}

#[test]
fn a_safe_limit_names_the_triangles_that_vanish_and_keeps_distances() {
    let desk = Desk::new();
    desk.write(
        "speck.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 1e-3 0 0\nv 0 0 1e-3\nf 1 2 3\nf 1 4 5\n",
    );
    assert_says(
        &desk.run("audit speck.obj --check"),
        "1 triangle can never be hit",
    );

    let json = desk.run(&format!(
        "audit icosphere {QUICK} --kernel watertight --json"
    ));
    let least = &serde_json::from_str::<Value>(&json).unwrap()[0]["smallest_scale"]["value"];
    desk.run(&format!(
        "sweep {QUICK} --kernel watertight --scale {least} --device cpu --no-timing --out out"
    ));
    let row = &desk.table("out/results.csv")[0];
    assert!(
        number(row, "wrong_distance") < 0.002 * number(row, "true_hits"),
        "{row:?}"
    );
}

#[test]
fn a_kernel_that_loses_nothing_can_still_be_wrong() {
    let desk = Desk::new();
    let template = desk.run("template");
    desk.write("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
    let plant = |right: &str, wrong: &str| {
        assert_says(&template, right);
        desk.write("my.glsl", &template.replace(right, wrong));
    };
    let audit = || {
        desk.exits(
            1,
            "audit one.obj --kernel my.glsl --ray-count 4k --max-loss 2% --check",
        )
    };
    plant("u + v > 1.0", "v > 1.0");
    let outcome = audit();
    assert_says(&outcome.err, "rays get a false hit");
    assert!(!outcome.out.contains("as you do"));
    plant("return true;", "t *= 2.0; return true;");
    assert_says(&audit().err, "100% of true hits are misplaced");

    plant(
        "return true;",
        "float old = u; u = v; v = old; return true;",
    );
    let findings = desk.run("sweep --kernel my.glsl --ray-count 1k --no-timing --out out");
    assert_says(&findings, "has u or v off by");
    assert_says(
        &desk.run("explain --kernel my.glsl --ray 5"),
        "u or v is off by",
    );
}

#[test]
fn one_bad_file_does_not_hide_the_other_answers() {
    let outcome = Desk::new().exits(2, &format!("audit missing.obj soup {QUICK}"));
    assert_says(&outcome.err, "missing.obj");
    assert_says(&outcome.out, "no edge is shared");
}

#[test]
fn no_ray_escapes_a_real_closed_mesh_with_watertight() {
    for name in ["spot.obj", "fandisk.obj"] {
        let Some(mesh) = real_mesh(name) else {
            continue;
        };
        let desk = Desk::new();
        desk.bring(&mesh, "mesh.obj");
        desk.run("sweep --scene mesh.obj --rays edges,vertices --ray-count 4k --kernel lesson,watertight --device VULKAN --no-timing --out out");
        for row in desk.table("out/results.csv") {
            assert_eq!(row["true_hits"], "4096");
            assert_eq!(
                row["escaped"] == "0",
                row["kernel"] == "watertight",
                "{row:?}"
            );
        }
    }
}
