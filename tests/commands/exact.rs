//! `--kernel exact`.

use super::*;

#[test]
fn it_is_right_on_every_known_case() {
    let desk = Desk::new();
    let folder = repository().join("tests/cases");
    for case in table(&folder.join("expected.csv")) {
        let name = &case["case"];
        desk.bring(&folder.join(format!("{name}.obj")), "case.obj");
        desk.bring(&folder.join(format!("{name}.csv")), "case.csv");
        for device in ["cpu", "VULKAN"] {
            desk.run(&format!("trace --scene case.obj --rays case.csv --kernel exact --device {device} --out traced.csv"));
            let ray = &desk.table("traced.csv")[0];
            let true_t = case["true_t"].parse::<f64>().ok().map(|t| t as f32);
            assert_eq!(ray["t"].parse().ok(), true_t, "{name} on {device}");
            assert!(
                case["true_primitives"]
                    .split(' ')
                    .any(|one| one == ray["primitive"]),
                "{name} on {device}"
            );
        }
    }
}

#[test]
fn it_passes_every_check_with_no_wrong_answer_and_so_does_a_copy_of_its_files() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("exact")).unwrap();
    for file in std::fs::read_dir(repository().join("shaders/exact")).unwrap() {
        let file = file.unwrap();
        desk.bring(
            &file.path(),
            &format!("exact/{}", file.file_name().display()),
        );
    }
    let example =
        std::fs::read_to_string(repository().join("examples/kernels/exact.glsl")).unwrap();
    desk.write("copy.glsl", &example.replace("../../shaders/", ""));

    for device in ["cpu", "VULKAN"] {
        let grade = desk.json(&format!(
            "grade --kernel exact --device {device} --json --check"
        ));
        assert_eq!(not_passed(&grade), []);
    }
    desk.run(
        "sweep --kernel copy.glsl --triangles 20 --rays vertices,grazing,coplanar --ray-count 500 --scale 1e-15,1e15 \
         --loop simple --device VULKAN --no-timing --check --max-wrong 0 --out out",
    );
}

#[test]
fn rows_findings_and_traces_say_how_many_pairs_needed_the_exact_step() {
    let desk = Desk::new();
    let flags = "--triangles 320 --rays inside --ray-count 1k --device cpu";
    let findings = desk.run(&format!(
        "sweep {flags} --kernel lesson,exact --no-timing --details --out out"
    ));
    let rows = desk.table("out/results.csv");
    assert_eq!([&rows[0]["exact_pairs"], &rows[0]["exact_share"]], ["", ""]);
    // Each line crosses the sphere twice, and seldom passes within rounding of another triangle.
    let pairs = number(&rows[1], "exact_pairs");
    assert!((2048.0..2070.0).contains(&pairs), "{pairs}");
    assert_eq!(number(&rows[1], "exact_share"), pairs / 1024.0 / 320.0);
    assert_says(&findings, "filter lets through 0.62");
    let summary = desk.run(&format!("trace {flags} --kernel exact --out rays.csv"));
    assert_says(&summary, "filter let through 2,0");
}

#[test]
fn audit_recommends_it_only_where_watertight_is_not_enough() {
    let desk = Desk::new();
    let audit = "audit icosphere --triangles 80 --ray-count 16k --device cpu";
    for (flags, kernel) in [
        ("", "watertight"),
        ("--scale 1e16", "exact"),
        ("--kernel exact", "exact"),
    ] {
        assert_eq!(
            desk.json(&format!("{audit} {flags} --json"))[0]["recommended_kernel"],
            kernel,
            "{flags}"
        );
    }
    assert_says(
        &desk.run(&format!("{audit} --scale 1e16")),
        "exact, which finds every true hit",
    );
    assert_says(
        &desk.run(&format!("{audit} --kernel exact")),
        "e22 (the search ends there)",
    );
    let grazing = desk.exits(
        1,
        &format!("{audit} --rays grazing --kernel watertight --check"),
    );
    assert_says(&grazing.err, "true hits are misplaced");
    assert_says(&grazing.out, "exact, which finds every true hit");
}
