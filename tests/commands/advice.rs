//! What `audit` advises holds when it is followed.

use serde_json::Value;

use super::*;

const QUICK: &str = "--device cpu --ray-count 16k --max-loss 0.3%";
const LIMIT: f64 = 0.003;

#[cfg(test)]
impl Desk {
    fn with_reported(mesh: &str) -> Self {
        let desk = Self::new();
        desk.bring(&repository().join("tests/reported").join(mesh), mesh);
        desk
    }

    fn audit(&self, flags: &str) -> Value {
        self.json(&format!("audit {flags} {QUICK} --json"))[0].take()
    }

    /// What the check says on standard error.
    #[track_caller]
    fn audit_check(&self, status: i32, flags: &str) -> String {
        self.exits(status, &format!("audit {flags} {QUICK} --check"))
            .err
    }

    /// A rate of rays that no audit has seen.
    fn fresh_rate(&self, flags: &str, column: &str) -> f64 {
        self.run(&format!(
            "sweep {flags} --seed 99 --device cpu --no-timing --size 300x200 --overwrite --out out"
        ));
        number(&self.table("out/results.csv")[0], column)
    }
}

#[cfg(test)]
fn recommended_flags(answer: &Value) -> String {
    let flags = [
        ("kernel", &answer["recommended_kernel"]),
        ("epsilon", &answer["recommended_epsilon"]),
        ("spawn", &answer["bounce"]["recommended_spawn"]),
        ("bias", &answer["bounce"]["recommended_bias"]),
    ];
    let given = flags.iter().filter(|(_, value)| !value.is_null());
    String::from_iter(given.map(|(flag, value)| format!(" --{flag} {value}")))
}

/// A flat floor of 2 × `cells`² triangles that faces up, with sides of 1. Later faces count back from the end.
fn floor(cells: i32) -> String {
    let cell = |at: i32| {
        let [x, z] = [at % cells, at / cells].map(|corner| corner - cells / 2);
        let [far_x, far_z] = [x + 1, z + 1];
        format!(
            "v {x} 0 {z}\nv {x} 0 {far_z}\nv {far_x} 0 {far_z}\nv {far_x} 0 {z}\nf -4 -3 -2 -1\n"
        )
    };
    (0..cells * cells).map(cell).collect()
}

#[test]
fn what_is_recommended_passes_as_a_whole() {
    for mesh in ["road_ball.obj", "tile.obj"] {
        let desk = Desk::with_reported(mesh);
        let audit = format!("{mesh} --rays faces");
        let answer = desk.audit(&audit);
        let flags = recommended_flags(&answer);
        assert_says(&flags, "--kernel \"watertight\" --spawn");
        desk.audit_check(0, &format!("{audit}{flags}"));
        let bounces = format!("--scene {mesh} --rays bounce{flags}");
        assert!(desk.fresh_rate(&bounces, "self_hit_rate") < LIMIT);
        assert!(number(&desk.table("out/results.csv")[0], "leak_rate") < LIMIT);
        let halves = desk.audit_check(1, &format!("{audit} --kernel watertight --spawn bound"));
        assert_says(&halves, "acne may reach");
    }
}

#[test]
fn nothing_is_recommended_where_nothing_is_safe() {
    let desk = Desk::new();
    // A ULP is 1/128 there, so any lift that avoids acne leaks behind the cabinet.
    let audit = "room --triangles 120 --offset 1e5 --bias 0.01";
    assert_eq!(recommended_flags(&desk.audit(audit)), "");
    assert_says(
        &desk.run(&format!("audit {audit} {QUICK}")),
        "none of these: no kernel and spawn method were found",
    );
}

#[test]
fn a_safe_epsilon_and_scale_keep_a_small_object() {
    let desk = Desk::with_reported("ball_floor.obj");
    let answer = desk.audit("ball_floor.obj");
    for (flag, limit) in [("epsilon", "largest_epsilon"), ("scale", "smallest_scale")] {
        let value = answer[limit]["value"].as_f64().unwrap();
        let faces = format!("--scene ball_floor.obj --rays faces --{flag} {value}");
        assert!(
            desk.fresh_rate(&faces, "false_rejection_rate") < LIMIT,
            "{faces}"
        );
    }
    let refusal = desk.audit_check(1, "ball_floor.obj --epsilon 0.072");
    assert_says(&refusal, "lost with each triangle counted alike");
}

#[test]
fn a_small_object_counts_however_few_of_the_triangles_it_has() {
    let desk = Desk::new();
    // Its determinant is 1e-4 head-on, so it loses (epsilon / 1e-4)² of its hits.
    let pebble = "v 0 1 0\nv 0 1 0.01\nv 0.01 1 0\nf -3 -2 -1\n";
    desk.write("pebble.obj", &(floor(24) + pebble));
    let answer = desk.audit("pebble.obj --epsilon 1e-5");
    let safe = answer["largest_epsilon"]["value"].as_f64().unwrap();
    assert!((2e-6..1e-4 * LIMIT.sqrt()).contains(&safe), "{safe}");
    assert_says(&answer["failures"].to_string(), "the smallest triangles");
    assert_eq!(answer["engines"][0]["loss"]["aimed_at"], "finest_objects");

    // The usual bias lifts rays through this lid.
    let lid = "v 0 1.0002 0\nv 0.01 1.0002 0\nv 0 1.0002 0.01\nf -3 -2 -1\n";
    desk.write("box.obj", &(floor(24) + pebble + lid));
    assert!(desk.fresh_rate("--scene box.obj --rays bounce", "leak_rate") < LIMIT / 10.0);
    assert_says(
        &desk.audit_check(1, "box.obj --bias 1e-3"),
        "leaks may reach",
    );

    // It still counts beside an object that is finer yet.
    let speck = "v 3 1 0\nv 3 1 0.002\nv 3.002 1 0\nf -3 -2 -1\n";
    desk.write("box.obj", &(floor(24) + pebble + lid + speck));
    let refusal = desk.audit_check(1, "box.obj --kernel watertight --bias 1e-3");
    assert_says(&refusal, "with objects of each size counted alike");

    // And where it touches the floor with a corner.
    let touching = "v 0 0 0\nv 0 0.01 0.01\nv 0.01 0.01 0\nf -3 -2 -1\n";
    desk.write("touching.obj", &(floor(24) + touching));
    let refusal = desk.audit_check(1, "touching.obj --epsilon 2e-5");
    assert_says(&refusal, "the smallest triangles");
}

#[test]
fn a_safe_offset_is_safe_in_both_directions() {
    let desk = Desk::with_reported("off_centre.obj");
    let audit = "off_centre.obj --bias 1e-3";
    let answer = desk.audit(audit);
    for reach in [
        &answer["largest_offset"]["value"],
        &answer["bounce"]["largest_offset"],
    ] {
        let reach = reach.as_f64().unwrap();
        assert!(reach > 500.0, "{reach}");
        for offset in [reach, -reach] {
            desk.audit_check(0, &format!("{audit} --offset={offset}"));
        }
    }
}

#[test]
fn an_open_seam_fails_the_check_and_nothing_is_called_safe() {
    let desk = Desk::with_reported("t_junction_seam.obj");
    let answer = desk.audit("t_junction_seam.obj");
    for advice in [
        "recommended_kernel",
        "largest_epsilon",
        "largest_scale",
        "largest_offset",
    ] {
        assert_eq!(answer[advice], Value::Null, "{advice}");
    }
    desk.audit_check(1, "t_junction_seam.obj --kernel exact --max-seams 6");
    desk.audit_check(0, "t_junction_seam.obj --max-seams 7");
}

#[test]
fn a_closed_seam_passes_but_has_safe_scales_only_if_rounding_cannot_open_it() {
    let desk = Desk::new();
    let faces = "f 1 2 3\nf 1 5 4\nf 4 5 2\n";
    for (vertices, stays_closed) in [
        ("v 0 0 0\nv 2 0 0\nv 1 1 0\nv 1 0 0\nv 1 -1 0\n", true),
        ("v 1 2 0\nv 4 8 0\nv 0 7 0\nv 2 4 0\nv 6 3 0\n", false),
    ] {
        desk.write("seam.obj", &format!("{vertices}{faces}"));
        let answer = desk.audit("seam.obj --check");
        assert_eq!(answer["seams"]["count"], 2);
        assert_eq!(answer["largest_scale"].is_object(), stays_closed);
    }
    // Triangles that lie on each other have no gap between them, and nor has a sharp fold.
    for height in [0.0, 0.03] {
        let fold =
            format!("v 0 0 0\nv 2 0 0\nv 1 1 0\nv 1 0 0\nv 1 1 {height}\nf 1 2 3\nf 1 5 4\n");
        desk.write("fold.obj", &fold);
        let answer = desk.audit("fold.obj --kernel exact --check");
        assert_eq!(answer["seams"].is_null(), height == 0.0);
    }
}

#[test]
fn neither_thin_triangles_nor_culling_excuse_a_flaw() {
    let desk = Desk::new();
    let slivers = "slivers --triangles 200 --kernel watertight";
    assert_says(&desk.audit_check(1, slivers), "true hits are misplaced");
    let culled = "icosphere --triangles 20 --cull back --spawn none";
    assert_says(&desk.audit_check(1, culled), "acne may reach");
}

#[test]
fn the_camera_may_be_as_far_away_as_audit_says() {
    let desk = Desk::new();
    let audit = "icosphere --triangles 80 --kernel watertight --bias 1e-3";
    let answer = desk.audit(audit);
    let reach = answer["bounce"]["largest_view_distance"].as_f64().unwrap();
    assert_eq!(
        answer["bounce"]["recommended_view_distance"]["value"],
        reach
    );
    let acne = |distance: f64| {
        let rays = format!("--scene {audit} --rays bounce --view-distance {distance}");
        desk.fresh_rate(&rays, "self_hit_rate")
    };
    assert!(acne(reach) < LIMIT && acne(4.0 * reach) > LIMIT, "{reach}");
    let said = desk.run(&format!(
        "audit {audit} {QUICK} --view-distance {reach} --check"
    ));
    assert_says(&said, "Together they pass --check, with the camera up to");

    // To give a view distance is to ask about acne. `bound` does not use the first ray's t.
    let far = desk.audit("icosphere --triangles 80 --view-distance 3000");
    assert_says(&far["failures"].to_string(), "acne may reach");
    assert_eq!(far["bounce"]["recommended_spawn"], "bound");
    assert!(far["bounce"]["recommended_view_distance"]["value"].as_f64() > Some(3000.0));
}

#[test]
fn the_view_distance_moves_only_the_origins_and_is_one_unless_it_is_given() {
    let desk = Desk::new();
    let rays = "rays --rays bounce --scene room --ray-count 1";
    // The ray that was released before this axis.
    let origin = "0,0.2781698703765869,0.6320924758911133,-1.0000001192092896,";
    let direction = "-0.35142651200294495,0.7902867794036865,0.5019423961639404";
    assert_says(&desk.run(rays), &format!("{origin}{direction}"));
    let far = desk.run(&format!("{rays} --view-distance 100"));
    assert!(far.contains(direction) && !far.contains(origin), "{far}");
    desk.refuses(&format!("{rays} --view-distance 0"), "above 0");

    let rows = desk.bounces("--rays random --view-distance 1,1e4 --triangles 20 --ray-count 500");
    let cells = Vec::from_iter(rows.iter().map(|row| row["view_distance"].as_str()));
    assert_eq!(cells, ["1.0", "10000.0", ""]);
    assert_says(&desk.run("explain --from out --row 1"), "This is acne");

    let saved = desk.read("out/results.csv");
    desk.write(
        "out/results.csv",
        &saved.replacen("view_distance", "notes", 1),
    );
    let old = raygauge::Results::open(desk.path("out")).unwrap();
    let distances = Vec::from_iter(old.rows().iter().map(|row| row.view_distance));
    assert_eq!(distances, [Some(1.0), Some(1.0), None]);
}

#[test]
fn bound_leaves_a_needle() {
    let desk = Desk::with_reported("needle.obj");
    let flags = "--scene needle.obj --spawn bound --kernel exact --ray-count 500";
    let rays = desk.run(&format!("rays --rays bounce {flags}"));
    assert_eq!(rays.lines().count(), 501);
    for row in desk.bounces(&format!("{flags} --scale 2^-100,1,2^100")) {
        assert_eq!(row["self_hits"], "0", "{row:?}");
    }
}

#[test]
fn bound_has_acne_only_on_a_longer_neighbour_and_none_with_exact() {
    let desk = Desk::with_reported("tile.obj");
    let acne = |kernel: &str| {
        desk.run(&format!(
            "trace --scene tile.obj --rays bounce --spawn bound --kernel {kernel} --device cpu --out rays.csv"
        ));
        let rays = desk.table("rays.csv").into_iter();
        Vec::from_iter(rays.filter(|ray| ray["self_hit"] == "1"))
    };
    let is_from_tile_to_road =
        |ray: &Record| number(ray, "start_primitive") < 2.0 && number(ray, "primitive") >= 2.0;
    let found = acne("watertight");
    assert!(!found.is_empty() && found.iter().all(is_from_tile_to_road));
    assert!(acne("exact").is_empty());
}

#[test]
fn no_finding_or_title_passes_over_the_rows_that_fail() {
    for (flags, chart, says) in [
        (
            "--scene spheres --triangles 16 --rays distant --radii 1,100,1e4,1e6 --sphere-test stable",
            "",
            "from 100 to 10000 radii away, and at worst for 5.9% at other distances",
        ),
        (
            "--scale 0.0019..0.0031:5",
            "",
            ", and at worst all (scale 0.0019).",
        ),
        (
            "--epsilon 1e-3,1e-2,1e-1 --kernel lesson,relative",
            "",
            "use the relative kernel with epsilon 0.001, which loses none",
        ),
        (
            "--offset -1e4,-100,0,1,1e4 --kernel baldwin-weber --triangles 320",
            "",
            "It fails by offset -100, where",
        ),
        (
            "--scale 1e-2,1 --epsilon 1e-9..1e-3:4 --triangles 320",
            "loss-by-epsilon",
            "but at worst all at scale 0.01",
        ),
        (
            "--offset -1e6,-1e3,-10 --triangles 320 --rays edges",
            "severity-by-offset",
            "8.9% at offset −10³",
        ),
    ] {
        let desk = Desk::new();
        let printed = desk.run(&format!(
            "sweep {flags} --device cpu --ray-count 4k --no-timing --out out"
        ));
        let text = match chart {
            "" => printed,
            _ => desk.read(&format!("out/charts/{chart}.svg")),
        };
        assert_says(&text, says);
    }
}
