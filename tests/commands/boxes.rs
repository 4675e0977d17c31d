//! `--box-test`, with the built-in tests and a user's own.

use super::*;

/// It demands entry < exit, and has names that our shaders have too.
const STRICT_SLAB: &str = "
    struct Beam { vec3 inverse; };
    float corner(vec3 v) { return max(max(v.x, v.y), v.z); }
    float exact_least(vec3 v) { return min(min(v.x, v.y), v.z); }
    bool intersectBox(Ray ray, vec3 low, vec3 high) {
        Beam beam = Beam(1.0 / ray.direction);
        vec3 a = (low - ray.origin) * beam.inverse, b = (high - ray.origin) * beam.inverse;
        return corner(min(a, b)) < exact_least(max(a, b));
    }";
const OWN_RAY: &str = "struct Ray { vec3 o; vec3 d; };
    bool intersectBox(Ray ray, vec3 low, vec3 high) { return ray.d.x > 0.0; }";
const COURSE_MISS: &str = "
    Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax) { return noHit(); }";

#[test]
fn a_sweep_counts_the_hits_that_each_box_test_loses() {
    let desk = Desk::new();
    desk.run(
        "sweep --triangles 320 --rays vertices --ray-count 2k --offset 1 --kernel exact --device cpu \
         --box-test none,slab,fused,robust --tracer exhaustive,cpu-tree --no-timing --out out",
    );
    let rows = desk.table("out/results.csv");
    assert_eq!(rows.len(), 8);
    for row in &rows {
        let is_lossy = ["slab", "fused"].contains(&row["box_test"].as_str());
        assert_eq!(number(row, "rejected_box") > 0.0, is_lossy, "{row:?}");
        if row["tracer"] == "exhaustive" {
            assert_eq!(row["rejected_box"], row["false_rejections"]);
        }
    }
    desk.refuses(
        "sweep --tracer driver --box-test slab",
        "`cpu-tree` have it",
    );
    desk.refuses("sweep --box-test slap", "did you mean `slab`");
    desk.refuses("audit icosphere --box-test slab", "about triangle tests");
}

#[test]
fn explain_shows_the_entries_and_exits_beside_the_true_ones() {
    let desk = Desk::new();
    desk.write("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desk.write("along.csv", "ox,oy,oz,dx,dy,dz\n0,0.5,2,0,0,-1\n");
    desk.write("own.glsl", OWN_RAY);
    let explain = |flags: &str| {
        let story = desk.run(&format!(
            "explain --scene one.obj --rays along.csv --ray 0 {flags}"
        ));
        Vec::from_iter(story.split_whitespace()).join(" ")
    };
    for tracer in ["--device cpu", "--device VULKAN", "--tracer cpu-tree"] {
        let story = explain(&format!("--box-test slab {tracer}"));
        assert_says(&story, "false_rejection, cause box");
        assert_says(&story, "x inf -inf inf inf y -inf -inf inf inf z 2 2 2 2");
        assert_says(&story, "the entry on x, inf, is after the exit on z, 2");
        assert_says(&story, "0 × ∞");
    }
    let sound = explain("--box-test robust --device cpu");
    assert_says(
        &sound,
        "passed device entry true entry device exit true exit",
    );
    assert_says(&sound, "Nothing went wrong");

    let own = explain("--box-test own.glsl --device VULKAN --save lost");
    assert_says(&own, "rejected true entry true exit x -inf inf");
    assert_says(&own, "the ray is in the box from t = 2 to 2");
    assert_says(&own, "--box-test own.glsl");
}

#[test]
fn a_users_box_test_stands_beside_any_kernel() {
    let desk = Desk::new();
    let template = desk.run("template");
    desk.write("strict.glsl", STRICT_SLAB);
    desk.write("own.glsl", OWN_RAY);
    desk.write("both.glsl", &(template + STRICT_SLAB));
    desk.write("course.glsl", &format!("{OWN_RAY}{COURSE_MISS}"));
    desk.run(
        "sweep --scene boxes --triangles 48 --ray-count 256 --device VULKAN --no-timing --out out \
         --kernel watertight,both.glsl,course.glsl --box-test own.glsl,both.glsl,course.glsl",
    );
    for row in desk.table("out/results.csv") {
        let share = number(&row, "rejected_box") / number(&row, "true_hits");
        match row["box_test"].as_str() {
            // Every box is flat, so no entry is before its exit.
            "both.glsl" => assert_eq!(share, 1.0, "{row:?}"),
            _ => assert!((0.3..0.7).contains(&share), "{row:?}"),
        }
    }
    assert_says(&desk.run("explain --from out --row 0"), "cause box");

    desk.run("sweep --box-test own.glsl --tracer exhaustive,cpu-tree --device cpu --device VULKAN --triangles 20 --ray-count 8 --no-timing --out cpu");
    let rows = desk.table("cpu/results.csv");
    let statuses = Vec::from_iter(rows.iter().map(|row| row["status"].as_str()));
    assert_eq!(statuses, ["unsupported", "ok", "unsupported"]);

    desk.write("wrong.glsl", &OWN_RAY.replace("ray.d.x", "slope"));
    desk.refuses(
        "sweep --kernel both.glsl --box-test wrong.glsl",
        "wrong.glsl:2: 'slope'",
    );
    desk.write("none.glsl", "float nothing;");
    desk.refuses(
        "sweep --box-test none.glsl",
        "must define `bool intersectBox(",
    );
    desk.refuses("sweep --kernel strict.glsl", "give it to --box-test");
}

#[test]
fn grade_takes_each_test_that_a_file_defines() {
    let desk = Desk::new();
    let template = desk.run("template");
    let another_form = "bool intersectBox(vec3 centre) { return false; }";
    desk.write("box.glsl", STRICT_SLAB);
    desk.write("both.glsl", &(template.clone() + STRICT_SLAB));
    desk.write("other.glsl", &(template + another_form));
    for (flags, kernel, box_test) in [
        ("--kernel box.glsl", "exact", Some("box.glsl")),
        ("--box-test box.glsl", "exact", Some("box.glsl")),
        ("--kernel both.glsl", "both.glsl", Some("both.glsl")),
        ("--kernel other.glsl", "other.glsl", None),
    ] {
        let grade = desk.json(&format!(
            "grade {flags} --only flat-boxes --device VULKAN --json"
        ));
        let told = grade["flags"].as_str().unwrap();
        assert_says(told, &format!("--kernel {kernel}"));
        assert_eq!(told.split("--box-test ").nth(1), box_test);
        assert_eq!(grade["passed"], box_test.is_none(), "{flags}");
        if let Some(command) = grade["checks"][0]["reproducer"]["command"].as_str() {
            assert_says(&desk.run(&command["raygauge ".len()..]), "cause box");
        }
    }
    desk.run("grade --box-test robust --device cpu --check");
    desk.exits(1, "grade --box-test fused --device cpu --check");
    for (box_test, names) in [
        ("fused", &["fused-box"][..]),
        ("slab", &["zero-times-infinity", "box-rounding"]),
    ] {
        let grade = desk.json(&format!("grade --box-test {box_test} --device cpu --json"));
        let mut named = Vec::from_iter(not_passed(&grade).into_iter().map(|(_, name)| name));
        named.dedup();
        assert_eq!(named, names);
    }
}

#[test]
fn a_finding_blames_the_box_test_and_not_the_kernel_behind_it() {
    let printed = Desk::new().run(
        "sweep --kernel exact --box-test slab,fused,robust --rays vertices --triangles 80 --ray-count 2k --device cpu --no-timing --out out",
    );
    for part in [
        "exact kernel behind the fused box test has faults",
        "exact kernel behind the slab box test has faults",
        "Use the robust box test",
    ] {
        assert_says(&printed, part);
    }
    assert!(!printed.contains("use the exact kernel"), "{printed}");
}

#[test]
fn what_a_tight_kernel_loses_behind_a_box_test_is_all_the_box_tests() {
    let desk = Desk::new();
    let printed = desk.run("sweep --kernel watertight --box-test slab --rays vertices --triangles 80 --ray-count 8k --device cpu --no-timing --out out");
    let row = &desk.table("out/results.csv")[0];
    assert!(number(row, "false_rejections") > 50.0);
    assert_eq!(row["rejected_box"], row["false_rejections"]);
    assert!(!printed.contains("slip between"), "{printed}");
}
