//! A tree in C with three bugs to switch on, as a user would bring it.

use raygauge::Scene;

use super::programs::MISS_ALL;
use super::*;

/// The flag for `tests/reported/tree.c`, with this bug.
fn tree(bug: &str) -> String {
    format!("--tracer 'tree=./tree {bug} {{scene}} {{rays}} {{hits}} {{query}} {{cull}}'")
}

#[cfg(test)]
fn desk_with_tree() -> Desk {
    let desk = Desk::new();
    for name in ["tree.c", "deep.obj", "deep.csv", "same_centres.obj"] {
        desk.bring(&repository().join("tests/reported").join(name), name);
    }
    let mut compiler = Command::new("cc");
    compiler
        .current_dir(desk.path(""))
        .args("-O2 -ffp-contract=off tree.c -o tree -lm".split(' '));
    assert!(compiler.status().unwrap().success());
    desk
}

#[test]
fn each_bug_fails_its_own_checks_and_the_sound_tree_none() {
    let desk = desk_with_tree();
    for (bug, checks, name, part) in [
        ("none", &[][..], "", ""),
        (
            "shallow-stack",
            &["deep-tree", "deep-by-area"],
            "deep-tree",
            "tree",
        ),
        ("equal-centres", &["same-centres"], "equal-centres", "tree"),
        (
            "fused-box",
            &["offset-edges", "offset-vertices"],
            "fused-box",
            "box_test",
        ),
    ] {
        let grade = desk.json(&format!("grade {} --json", tree(bug)));
        assert_eq!(
            not_passed(&grade),
            Vec::from_iter(checks.iter().map(|&check| (check, name)))
        );
        for check in grade["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|check| check["passed"] == false)
        {
            assert_eq!(check["part"], part);
            let command = check["reproducer"]["command"].as_str().unwrap();
            let story = desk.run(command.trim_start_matches("raygauge"));
            assert_says(&story, "This is a fault");
            assert_eq!(
                story.contains("lies in the tree"),
                part == "tree",
                "{story}"
            );
        }
    }
}

#[test]
fn a_diagnosis_names_what_was_shown_and_no_clue_that_misleads() {
    let desk = desk_with_tree();
    let mut cases = vec![
        (
            "shallow-stack",
            "--scene deep.obj --rays deep.csv",
            "lies in the tree",
        ),
        (
            "equal-centres",
            "--scene same_centres.obj --ray-count 2k",
            "lies in the tree",
        ),
        (
            "fused-box",
            "--scene boxes --rays edges --offset 100 --ray-count 8k",
            "A fused box test",
        ),
    ];
    if let Some(mesh) = real_mesh("fandisk.obj") {
        desk.bring(&mesh, "fandisk.obj");
        cases.push((
            "fused-box",
            "--scene fandisk.obj --rays edges --offset 100",
            "A fused box test",
        ));
    }
    for (bug, flags, cause) in cases {
        desk.run(&format!(
            "sweep {} {flags} --no-timing --overwrite --out {bug}",
            tree(bug)
        ));
        let diagnosis = &desk.table(&format!("{bug}/results.csv"))[0]["diagnosis"];
        assert_says(diagnosis, cause);
        assert!(
            !diagnosis.contains("flat") && diagnosis.matches("The fault lies").count() == 1,
            "{diagnosis}"
        );
    }
}

#[test]
fn hits_in_a_file_cannot_be_asked_for_again_so_their_cause_is_not_known() {
    let desk = desk_with_tree();
    let case = "--scene deep.obj --rays deep.csv";
    desk.run(&format!(
        "trace {} {case} --out hits.csv",
        tree("shallow-stack")
    ));
    let judged = desk.json(&format!("judge {case} --hits hits.csv --json"));
    let diagnosis = judged["diagnosis"].as_array().unwrap();
    assert!(
        diagnosis
            .iter()
            .all(|one| one["part"].is_null() && one["bug"].is_null())
    );
    assert_says(
        diagnosis.last().unwrap()["text"].as_str().unwrap(),
        "is not known",
    );
}

#[test]
fn a_reproducer_keeps_its_instances() {
    let desk = Desk::new();
    desk.write("miss.sh", MISS_ALL);
    let tracer = "'miss=sh miss.sh {vertices.npy} {rays} {hits} {faces.npy} {instances.npy}'";
    desk.run(&format!(
        "grade --tracer {tracer} --only mirrored,stretched --all-faults --out out"
    ));
    for check in ["mirrored", "stretched"] {
        let saved =
            Scene::load(desk.path(&format!("out/{check}.gltf")).to_str().unwrap(), 0).unwrap();
        let made = Scene::of_check(check).unwrap();
        assert!(saved.triangles().eq(made.triangles()));
        assert_eq!(saved.instanced().instances(), made.instanced().instances());
    }
}
