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
    let predicted = answer["largest_epsilon"]["predicted_limit"].as_f64().unwrap();
    assert!((predicted / (2.0 * 0.146 * 0.001f64.sqrt()) - 1.0).abs() < 0.3, "{predicted}");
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
        assert!(rate(format!("--{flag} {}", value(limit))) < 0.001, "{limit}");
        assert!(rate(format!("--{flag} {}", value(limit) * beyond)) > 0.001, "{limit}");
    }
}

#[test]
fn the_gate_fails_what_no_rate_would_show() {
    let desk = Desk::new();
    let collapsed =
        desk.exits(1, &format!("audit icosphere {QUICK} --scale 0.01 --offset 1e7 --check"));
    assert_says(&collapsed.err, "80 collapsed triangles");

    desk.write(
        "speck.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 1e-4 0 0\nv 0 0 1e-4\nf 1 2 3\nf 1 4 5\n",
    );
    assert_says(&desk.exits(1, "audit speck.obj --check").err, "1 never-hittable triangle");
    desk.run("audit speck.obj --check --max-never-hittable 1");

    assert_says(
        &desk.exits(1, "audit icosphere --triangles 80 --ray-count 100 --check").err,
        "cannot show a loss",
    );
    assert_says(
        &desk.exits(1, &format!("audit icosphere {QUICK} --epsilon 0.05 --check")).err,
        "over --max-loss",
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
        let (desk, Some(mesh)) = (Desk::new(), real_mesh(name)) else { return };
        desk.bring(&mesh, "mesh.obj");
        desk.run("sweep --scene mesh.obj --rays edges,vertices --ray-count 4k --kernel lesson,watertight --device lavapipe --no-timing --out out");
        for row in desk.table("out/results.csv") {
            assert_eq!(row["true_hits"], "4096");
            assert_eq!(row["escaped"] == "0", row["kernel"] == "watertight", "{row:?}");
        }
    }
}
