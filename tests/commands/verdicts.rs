//! Answers that are easy to misjudge: beside large primitives, with odd weights, and in f64.

use super::*;

/// A desk with every file of `tests/reported` whose name begins so.
#[cfg(test)]
pub fn desk_with(case: &str) -> Desk {
    let desk = Desk::new();
    for file in std::fs::read_dir(repository().join("tests/reported")).unwrap() {
        let file = file.unwrap();
        let name = file.file_name().into_string().unwrap();
        if name.starts_with(case) {
            desk.bring(&file.path(), &name);
        }
    }
    desk
}

#[cfg(test)]
fn files(case: &str) -> String {
    format!("--scene {case}.obj --rays {case}.csv --hits {case}.hits.csv")
}

#[test]
fn a_large_ground_does_not_excuse_the_loss_of_a_pebble() {
    let desk = desk_with("pebble");
    let judged = desk.exits(1, &format!("judge {} --faults-only", files("pebble")));
    assert_says(&judged.out, "1 fault in 1 ray");

    let ray = |n: u32| format!("{},0,1,0,0,-1\n", f64::from(n) * 1e-4);
    desk.write("rays.csv", &String::from_iter((1..=100).map(ray)));
    let sweep = "sweep --scene pebble.obj --rays rays.csv --epsilon 0.1 --device cpu --no-timing";
    desk.exits(1, &format!("{sweep} --faults-only --out out"));
    assert_eq!(desk.table("out/results.csv")[0]["faults"], "100");
}

#[test]
fn sound_answers_are_rounding_at_flush_edges_and_along_a_tilted_grid() {
    let flush = "trace --scene flush.obj --rays flush.csv --kernel watertight --device cpu";
    let grid = format!("judge {}", files("tilted_grid"));
    for (case, command) in [("flush", flush), ("tilted_grid", &grid)] {
        let desk = desk_with(case);
        desk.run(&format!("{command} --out rows.csv"));
        let row = &desk.table("rows.csv")[0];
        assert_eq!(row["severity"], "rounding", "{row:?}");
        assert!(number(row, "margin_ulps") <= 1.0, "{row:?}");
    }
}

#[test]
fn weights_go_by_the_file_that_the_tracer_read() {
    let desk = desk_with("mirrored");
    let inputs = "--scene mirrored.gltf --rays mirrored.csv";
    desk.run(&format!(
        "judge {inputs} --hits mirrored.hits.csv --check --out judged.csv"
    ));
    desk.run(&format!("trace {inputs} --device cpu --out traced.csv"));
    for file in ["judged.csv", "traced.csv"] {
        let row = &desk.table(file)[1];
        assert_eq!([&row["u"], &row["v"]], ["0.5", "0.125"]);
    }
    desk.write(
        "swapped.csv",
        "ray,primitive,t,u,v\n0,0,1,0.5,0.125\n1,1,1,0.125,0.5\n",
    );
    desk.exits(1, &format!("judge {inputs} --hits swapped.csv --check"));
    let story = desk.run(&format!("explain {inputs} --hits swapped.csv"));
    assert_says(&story, "A node mirrors triangle 1");

    // A saved scene has the vertices as they are traced, so that its fronts stay fronts.
    desk.run(&format!(
        "trace {inputs} --device cpu --cull back --out rows.csv --save-scene saved.obj"
    ));
    let saved = "judge --scene saved.obj --rays mirrored.csv --cull back --check";
    desk.run(&format!("{saved} --hits rows.csv"));
    desk.run(&format!("{saved} --hits swapped.csv"));
}

#[test]
fn weights_that_are_given_are_judged() {
    let desk = desk_with("mirrored");
    let judge = "judge --scene mirrored.gltf --rays mirrored.csv --hits";
    let zeros = desk.json(&format!("{judge} mirrored_zero_weights.hits.csv --json"));
    assert_eq!(zeros["faults"], 2);
    for (first, second, faults) in [
        ("nan,nan", "-nan,NaN", 2),
        ("0.5,0.125", "0.5,nan", 1),
        // pandas writes NaN as an empty cell.
        ("0.5,0.125", ",", 1),
        (",", ",", 0),
        ("NA,NA", "NA,NA", 0),
    ] {
        desk.write(
            "hits.csv",
            &format!("ray,primitive,t,u,v\n0,0,1,{first}\n1,1,1,{second}\n"),
        );
        let summary = desk.run(&format!("{judge} hits.csv --out rows.csv"));
        let notes = summary
            .matches("weights of its hits were not judged")
            .count();
        assert_eq!(notes, usize::from(faults == 0), "{summary}");
        for file in ["hits.csv", "rows.csv"] {
            let judged = desk.json(&format!("{judge} {file} --json"));
            assert_eq!(judged["faults"], faults, "{file} with {first} and {second}");
            assert_eq!(judged["warnings"].as_array().unwrap().len(), notes);
        }
    }
}

#[test]
fn a_tracer_in_f64_is_judged_by_the_numbers_in_its_files() {
    let desk = desk_with("far_f64");
    let files = files("far_f64");
    let judged = desk.json(&format!("judge {files} --check --json --out rows.csv"));
    assert_eq!([&judged["agree"], &judged["true_hits"]], [3, 2]);
    assert_eq!(judged["precision"], "f64");
    assert_eq!(desk.table("rows.csv")[1]["ox"], "6378137.05");
    desk.run(&format!("judge {files} --faults-only"));
    assert_says(
        &desk.run(&format!("explain {files} --ray 0")),
        "Nothing went wrong",
    );

    // Its digits show its precision, however few the rays are, so a lost hit is a fault.
    let [rays, hits] = ["far_f64.csv", "far_f64.hits.csv"].map(|name| desk.read(name));
    desk.write("four.csv", &format!("{rays}6378137.2,0.25,0.25,-1,0,0\n"));
    desk.write("four.hits.csv", &format!("{hits}3,,\n"));
    let judged = desk.json("judge --scene far_f64.obj --rays four.csv --hits four.hits.csv --json");
    assert_eq!([&judged["agree"], &judged["faults"]], [3, 1]);

    // A tracer in f32 is still judged by what it was given.
    let inputs = "--scene far_f64.obj --rays far_f64.csv";
    desk.run(&format!("trace {inputs} --device cpu --out rows.csv"));
    let judged = desk.json(&format!("judge {inputs} --hits rows.csv --json"));
    assert_eq!(judged["agree"], 3);
    assert_eq!(judged["precision"], "f32");
}

#[test]
fn round_distances_do_not_make_a_tracer_one_in_f64() {
    let desk = Desk::new();
    desk.write("m.obj", "v 0 0 0.1\nv 1 0 0.1\nv 0 1 0.1\nf 1 2 3\n");
    desk.write(
        "r.csv",
        "ox,oy,oz,dx,dy,dz\n0.2,0.2,0.4,0,0,-1\n0.3,0.2,0.4,0,0,-1\n0.5,0.4999999,0.4,0,0,-1\n",
    );
    desk.write("h.csv", "ray,primitive,t\n0,0,0.3\n1,0,0.3\n2,,\n");
    let judged = desk.json("judge --scene m.obj --rays r.csv --hits h.csv --json");
    assert_eq!(judged["precision"], "f32");
    assert_eq!([&judged["rounding"], &judged["faults"]], [1, 0]);
}

#[test]
fn the_rounding_of_f32_excuses_no_bug_of_a_tracer_in_f64() {
    let desk = desk_with("far_f64");
    let starts = (1..=40).map(|n| 6378137.1 + 0.37 * f64::from(n));
    let rays = starts.clone().map(|x| format!("{x},0.25,0.25,-1,0,0\n"));
    let hits = starts.enumerate().map(|(ray, x)| match ray {
        7 => "7,,\n".into(),
        _ => format!("{ray},0,{}\n", x - 6378137.1),
    });
    desk.write("far_f64.csv", &String::from_iter(rays));
    desk.write("far_f64.hits.csv", &String::from_iter(hits));
    let judged = desk.json(&format!("judge {} --json", files("far_f64")));
    assert_eq!([&judged["agree"], &judged["faults"]], [39, 1]);
    let story = desk.run(&format!("explain {}", files("far_f64")));
    assert_says(&story, "This is a fault");
}

#[cfg(unix)]
#[test]
fn instances_that_would_not_fit_in_memory_are_refused_before_any_is_made() {
    let desk = Desk::new();
    // 1,000 triangles, placed 123,000 times.
    let zeros = |count: u32| serde_json::json!({"bufferView": 0, "count": count, "type": "VEC3", "componentType": 5126});
    let instances = serde_json::json!({"attributes": {"TRANSLATION": 1}});
    let document = serde_json::json!({
        "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": instances}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [zeros(3000), zeros(123_000)],
        "bufferViews": [{"buffer": 0, "byteLength": 1_476_000}],
        "buffers": [{"byteLength": 1_476_000, "uri": "zeros.bin"}],
    });
    desk.write("forest.gltf", &document.to_string());
    desk.write("zeros.bin", &"\0".repeat(1_476_000));
    let limited = r#"ulimit -v 4000000 && exec "$0" inspect forest.gltf"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_raygauge")]);
    let outcome = Outcome::of(shell.current_dir(&desk.0));
    assert_eq!(outcome.status, Some(2), "{}", outcome.err);
    assert_says(&outcome.err, "GiB of memory");
}
