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

/// Audits with these flags, and then checks points of every range that the audit calls safe.
#[cfg(test)]
fn audit_and_check_its_ranges(desk: &Desk, mesh_and_flags: &str) -> Value {
    let audit = format!("audit {mesh_and_flags} --ray-count 8k --max-loss 1% --device cpu");
    let answer =
        serde_json::from_str::<Value>(&desk.run(&format!("{audit} --json"))).unwrap()[0].take();
    let value = |limit: &str| answer[limit]["value"].as_f64().expect(limit);
    let [least, most] = ["smallest_scale", "largest_scale"].map(value);
    for (flag, points) in [
        (
            "epsilon",
            [0.0, 0.37, 1.0].map(|share| share * value("largest_epsilon")),
        ),
        ("scale", [least, 1.0137 * least, most]),
        (
            "offset",
            [-0.93, 0.41, 1.0].map(|share| share * value("largest_offset")),
        ),
    ] {
        for point in points {
            desk.run(&format!("{audit} --{flag} {point:e} --check"));
        }
    }
    answer
}

#[test]
fn whatever_is_called_safe_passes_the_check() {
    let desk = Desk::new();
    // A large triangle, a speck, and three points in a line, which most scales round off it.
    desk.write(
        "speck.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 3e-3 0 0\nv 0 0 3e-3\nf 1 2 3\nf 1 4 5\n\
         v 0.25 0.5 0.75\nv 0.5 0.625 0.375\nv 0.75 0.75 0\nf 6 7 8\n",
    );
    let strict = audit_and_check_its_ranges(&desk, "speck.obj");
    // The speck loses its slanting hits long before it is never hittable, at 9e-6.
    assert!(strict["largest_epsilon"]["value"].as_f64().unwrap() < 2e-6);
    assert_eq!(strict["largest_epsilon"]["limited_by"], "loss");
    let lenient =
        audit_and_check_its_ranges(&desk, "speck.obj --max-never-hittable 1 --max-collapsed 1");
    for limit in ["largest_epsilon", "largest_offset"] {
        let value = |answer: &Value| answer[limit]["value"].as_f64().unwrap();
        assert!(value(&lenient) > 100.0 * value(&strict), "{limit}");
    }
    let offset = strict["largest_offset"]["value"].as_f64().unwrap();
    desk.exits(
        1,
        &format!("audit speck.obj --offset {} --check", 32.0 * offset),
    );
}

#[test]
fn no_scales_are_promised_where_luck_decides_what_collapses() {
    let desk = Desk::new();
    desk.write(
        "needle.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 1.3 1 1\nv 1.3000001 1 1\nf 1 2 3\nf 3 4 1\nf 1 4 5\n",
    );
    let text = desk.run("audit needle.obj --kernel exact --ray-count 8k --max-loss 1% --check");
    assert_says(&text, "scales: none confirmed");
    assert_says(&text, "could flatten 1 triangle");
}

#[test]
fn a_sound_mesh_gets_a_short_answer_that_leads_with_advice() {
    let text = Desk::new().run(&format!("audit icosphere {QUICK}"));
    let lines = Vec::from_iter(text.lines());
    assert!(lines.len() <= 8, "{text}");
    assert_says(&text, "Point in mesh");
    assert_says(lines[1], "watertight");
    assert_says(lines[1], "times the speed of lesson");
    assert_says(&text, "do not carry over");
}

#[test]
fn a_seam_is_measured_and_a_plain_border_is_none() {
    let desk = Desk::new();
    let seams = |mesh: &str| {
        let json = desk.run(&format!(
            "audit {mesh} --kernel watertight --ray-count 1k --json"
        ));
        serde_json::from_str::<Value>(&json).unwrap()[0]["seams"].take()
    };
    desk.bring(
        &repository().join("tests/reported/t_junction_seam.obj"),
        "rounded.obj",
    );
    let rounded = seams("rounded.obj");
    assert!(
        (0.25..0.45).contains(&rounded["pass_through_rate"].as_f64().unwrap()),
        "{rounded}"
    );
    assert!((1e-8..5e-7).contains(&rounded["widest_gap"].as_f64().unwrap()));
    assert_says(
        &desk.exits(1, "audit rounded.obj --check").err,
        "rays pass through a mesh with 7 seams",
    );

    let junction = |gap: f64| {
        desk.write(
            "made.obj",
            &format!(
                "v 0 0 0\nv 2 0 0\nv 1 1 0\nv 1 -{gap} 0\nv 1 -1 0\nf 1 2 3\nf 1 5 4\nf 4 5 2\n"
            ),
        );
        seams("made.obj")
    };
    assert_eq!(junction(0.0)["passed_through"], 0);
    let open = junction(0.001);
    assert!(
        (open["widest_gap"].as_f64().unwrap() - 0.001).abs() < 1e-8,
        "{open}"
    );
    assert!(open["pass_through_rate"].as_f64() > Some(0.99), "{open}");
    assert_eq!(
        [junction(0.25), seams("slivers")],
        [Value::Null, Value::Null]
    );
}

#[test]
fn the_smallest_safe_scale_keeps_distances() {
    let desk = Desk::new();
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
    assert_says(&findings, "u or v is wrong");
    assert_says(&audit().err, "misplaced");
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
