//! Only what raygauge wrote, or the user named, is replaced; and never an input.

use super::*;

const SWEEP: &str = "sweep --device cpu --ray-count 256 --triangles 80 --no-timing";
const FORMATS: [&str; 4] = ["svg", "png", "pdf", "csv"];

#[cfg(test)]
fn charts(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path(folder).join("charts")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

/// Copies a chart in all its formats, as a user keeps one for a paper.
#[cfg(test)]
fn keep_a_copy(desk: &Desk, folder: &str) {
    for format in FORMATS {
        let chart = desk.path(&format!("{folder}/charts/loss-by-scale.{format}"));
        desk.bring(&chart, &format!("{folder}/charts/for-paper.{format}"));
    }
}

#[test]
fn stale_charts_go_and_a_users_copies_stay() {
    let desk = Desk::new();
    desk.run(&format!("{SWEEP} --scale 1,0.001 --out a"));
    desk.run(&format!("{SWEEP} --epsilon 1e-7,1 --out b"));
    desk.run("plot a --out slides");
    keep_a_copy(&desk, "a");
    keep_a_copy(&desk, "slides");

    desk.run(&format!("{SWEEP} --epsilon 1e-7,1 --out a --overwrite"));
    desk.run("plot b --out slides");
    let mut expected = charts(&desk, "b");
    assert!(!expected.contains(&"loss-by-scale.svg".into()));
    expected.extend(FORMATS.map(|format| format!("for-paper.{format}")));
    expected.sort();
    assert_eq!(charts(&desk, "a"), expected);
    assert_eq!(charts(&desk, "slides"), expected);
}

#[test]
fn a_report_or_chart_of_someone_else_is_not_replaced() {
    let desk = Desk::new();
    let sweep = format!("{SWEEP} --scale 1,0.001 --out a");
    desk.run(&sweep);
    std::fs::create_dir_all(desk.path("site/charts")).unwrap();
    for mine in ["site/report.html", "site/charts/loss-by-scale.png"] {
        desk.write(mine, "mine");
        desk.refuses("plot a --out site", "raygauge did not write this file");
        assert_eq!(desk.read(mine), "mine");
        std::fs::remove_file(desk.path(mine)).unwrap();
        assert!(charts(&desk, "site").is_empty());
    }

    desk.write("a/report.html", "mine");
    desk.refuses(&format!("{sweep} --overwrite"), "report.html");
    assert_eq!(desk.table("a/results.csv").len(), 2);
    // Without their report, our charts are still known to be ours.
    std::fs::remove_file(desk.path("a/report.html")).unwrap();
    desk.run("plot a --theme dark");

    // A copy is the user's, even under a name that a later chart wants.
    let copy = "a/charts/loss-by-epsilon.svg";
    desk.bring(&desk.path("a/charts/loss-by-scale.svg"), copy);
    desk.refuses(
        &format!("{SWEEP} --epsilon 1e-7,1 --out a --overwrite"),
        "loss-by-epsilon.svg",
    );

    std::fs::create_dir(desk.path("a/images")).unwrap();
    desk.write("a/images/view.png", "mine");
    desk.write("e.toml", "[[image]]\nname = 'view'");
    desk.refuses("run e.toml --device cpu --out a --overwrite", "view.png");
}

#[test]
fn no_command_writes_over_an_input() {
    let desk = Desk::new();
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    desk.write("hits.csv", "ray,primitive,t\n0,,\n");
    for (buffer, command) in [
        ("b.bin", "trace --device cpu --out ./b.bin"),
        ("b.obj", "trace --device cpu --save-scene b.obj"),
        ("b.bin", "judge --hits hits.csv --ray-count 1 --out b.bin"),
        ("b.png", "render --device cpu --out b.png"),
        (
            "b.csv",
            "explain --device cpu --rays faces --ray 0 --save b",
        ),
    ] {
        std::fs::write(desk.path(buffer), corners.as_flattened()).unwrap();
        let gltf = serde_json::json!({
            "asset": {"version": "2.0"},
            "buffers": [{"uri": buffer, "byteLength": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        });
        desk.write("m.gltf", &gltf.to_string());
        desk.refuses(&format!("{command} --scene m.gltf"), "also an input");
        assert_eq!(
            std::fs::read(desk.path(buffer)).unwrap(),
            corners.as_flattened()
        );
    }

    desk.refuses(
        "trace --out new/../s.obj --save-scene ./s.obj",
        "the same file",
    );
    assert!(!desk.path("s.obj").exists());

    desk.run(&format!("{SWEEP} --out a"));
    desk.write("a/worst_rays.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,-1\n");
    desk.refuses(
        "sweep --triangles 20 --device cpu --rays a/worst_rays.csv --out a --overwrite",
        "also an input",
    );
}

#[cfg(unix)]
#[test]
fn a_scene_that_cannot_be_saved_whole_leaves_the_old_one() {
    let desk = Desk::new();
    desk.write("s.obj", "old");
    // The limit on a file's size stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" trace --device cpu --save-scene s.obj";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_raygauge")]);
    let outcome = Outcome::of(shell.current_dir(&desk.0));
    assert_says(&outcome.err, "cannot write s.obj");
    assert_eq!(desk.read("s.obj"), "old");
}

#[cfg(unix)]
#[test]
fn output_through_a_descriptor_reaches_the_file_that_the_caller_holds() {
    let desk = Desk::new();
    let held = std::fs::File::create(desk.path("held.csv")).unwrap();
    let mut trace = desk.command("trace --device cpu --ray-count 99 --out /dev/fd/2");
    assert!(
        trace
            .stderr(held.try_clone().unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(desk.table("held.csv").len(), 99);
    assert_eq!(
        held.metadata().unwrap().len(),
        desk.read("held.csv").len() as u64
    );
}
