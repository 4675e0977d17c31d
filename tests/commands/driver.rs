//! `--tracer driver`. A device without ray-tracing pipelines leaves most of these out.

use super::*;

/// What `devices` says of the device under test.
#[cfg(test)]
fn has_tree(desk: &Desk) -> bool {
    desk.run("sweep --triangles 20 --ray-count 1 --device VULKAN --no-timing --out probe");
    let name = &desk.table("probe/results.csv")[0]["device"];
    let devices = desk.json("devices --json");
    let mut devices = devices.as_array().unwrap().iter();
    devices.find(|device| device["name"] == **name).unwrap()["has_driver_tree"] == true
}

fn desk_with_tree() -> Option<Desk> {
    let desk = Some(Desk::new()).filter(has_tree);
    if desk.is_none() {
        leave_out("driver", "--tracer driver; it needs a GPU or Mesa 24.1");
    }
    desk
}

#[test]
fn a_row_is_unsupported_exactly_where_there_is_no_tree() {
    let desk = Desk::new();
    desk.run("sweep --tracer driver --scene soup,lesson --triangles 80 --ray-count 1k --device VULKAN --device cpu --no-timing --out out");
    let rows = desk.table("out/results.csv");
    let on_vulkan = if has_tree(&desk) { "ok" } else { "unsupported" };
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["status"])),
        [on_vulkan, "unsupported", "unsupported", "unsupported"]
    );
    assert!(
        rows.iter()
            .all(|row| row["tracer"] == "driver" && row["kernel"].is_empty())
    );
    assert_says(
        &rows[1]["reason"],
        "cpu has no Vulkan ray-tracing pipelines",
    );
}

#[test]
fn break_even_times_it_beside_our_loops_with_its_build_and_memory() {
    let Some(desk) = desk_with_tree() else {
        return;
    };
    let findings = desk.run(
        "run break-even --triangles 16,1k --ray-count 2k --max-time 0.02 --device VULKAN --out out",
    );
    for part in [
        "the driver's tree is",
        "if its build counts",
        "Against the screened loop",
        "Against the tuned loop (exact kernel)",
        "to build, and needs",
    ] {
        assert_says(&findings, part);
    }
    let mut rows = desk.table("out/results.csv");
    rows.retain(|row| row["sweep"] == "lesson");
    let (theirs, ours): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row["tracer"] == "driver");
    assert_eq!([ours.len(), theirs.len()], [8, 2]);
    for row in &theirs {
        assert_eq!(
            [&row["clock"], &row["device"]],
            ["device", &ours[0]["device"]]
        );
        assert_eq!(row["faults"], "0");
        assert!(number(row, "time_ms") > 0.0 && number(row, "prepare_ms") > 0.0);
        assert_eq!([&row["tests_per_second"], &row["epsilon"]], ["", ""]);
    }
    assert!(number(theirs[1], "tree_bytes") > number(theirs[0], "tree_bytes"));
    assert!(ours.iter().all(|row| row["tree_bytes"].is_empty()));
    assert!(desk.path("out/charts/with-build.png").is_file());
    assert_says(
        &desk.run("explain --from out --row 4 --ray 0"),
        "with the driver's tree on",
    );
}

#[test]
fn it_traces_renders_and_is_graded() {
    let Some(desk) = desk_with_tree() else {
        return;
    };
    let driver = "--tracer driver --device VULKAN";
    let summary = desk.run(&format!(
        "trace {driver} --rays edges --ray-count 4k --out rays.csv"
    ));
    assert_says(&summary, "no fault in 4,096 rays");
    let picture = format!("render {driver} --size 64x64 --out a.png");
    assert_says(
        &desk.run(&format!("{picture} --view errors")),
        "0 wrong pixels",
    );
    desk.run(&picture);
    desk.refuses(&format!("{picture} --scene lesson"), "spheres and planes");

    // What a driver gets wrong at its edges is its own affair. The plain checks test our use of it.
    let grade = desk.json(&format!("grade {driver} --json"));
    assert!(
        not_passed(&grade)
            .iter()
            .all(|check| check.1 == "not-watertight"),
        "{grade}"
    );
}

#[test]
fn it_has_acne_without_protection_and_leaks_as_ours_does() {
    let Some(desk) = desk_with_tree() else {
        return;
    };
    let rows = desk.bounces(
        "--scene room --triangles 120 --ray-count 2k --bias 0,0.02 --query closest,shadow \
         --tracer exhaustive,driver --device VULKAN",
    );
    for pair in rows.chunks(2) {
        assert_eq!(pair[0]["leaks"], pair[1]["leaks"]);
        let has_acne = number(&pair[1], "self_hit_rate") > 0.1;
        assert_eq!(has_acne, pair[1]["bias"] == "0.0", "{pair:?}");
    }
    assert!(number(&rows[7], "leaks") > 20.0);
}
