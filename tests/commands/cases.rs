//! The cases in `tests/cases`, whose answers are known exactly.

use super::*;

#[test]
fn every_case_has_its_exact_truth_and_its_known_outcome() {
    let desk = Desk::new();
    let folder = repository().join("tests/cases");
    let cases = table(&folder.join("expected.csv"));
    assert_eq!(cases.len(), 16);
    for case in cases {
        let name = &case["case"];
        desk.bring(&folder.join(format!("{name}.obj")), "case.obj");
        desk.bring(&folder.join(format!("{name}.csv")), "case.csv");
        let mut ways = vec![
            "--device cpu",
            "--device VULKAN --arithmetic strict",
            "--device VULKAN --arithmetic strict --loop simple",
        ];
        ways.extend((case["on_any_device"] == "true").then_some("--device VULKAN"));
        for way in ways {
            desk.run(&format!(
                "trace --scene case.obj --rays case.csv --out traced.csv {way}"
            ));
            let ray = &desk.table("traced.csv")[0];
            // Of an exact tie, the truth names the highest number, as the loops do.
            assert_eq!(
                Some(ray["true_primitive"].as_str()),
                case["true_primitives"].split(' ').next_back(),
                "{name}"
            );
            assert_eq!(
                ray["true_t"].parse::<f64>().ok(),
                case["true_t"].parse().ok(),
                "{name}"
            );
            let outcome = if ["agree", "neighbour"].contains(&ray["verdict"].as_str()) {
                "right"
            } else {
                &ray["verdict"]
            };
            assert_eq!(outcome, case["lesson_strict"], "{name} with {way}");
        }
    }
}

#[test]
fn epsilon_zero_accepts_no_point_triangle_and_watertight_has_no_crack() {
    let desk = Desk::new();
    for (name, flags) in [
        ("degenerate_nan_hit", "--epsilon 0"),
        ("woop_fma_crack", "--kernel watertight"),
        ("shared_edge_crack", "--kernel watertight"),
        ("shared_vertex_leak", "--kernel watertight"),
    ] {
        for extension in ["obj", "csv"] {
            desk.bring(
                &repository().join(format!("tests/cases/{name}.{extension}")),
                &format!("case.{extension}"),
            );
        }
        let summary = desk.run(&format!(
            "trace --scene case.obj --rays case.csv --out traced.csv --device VULKAN {flags}"
        ));
        assert_says(&summary, "0 false_rejection, 0 false_acceptance");
    }
}
