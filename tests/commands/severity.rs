//! Rounding or fault: in `judge`, `explain`, findings and the gates.

use serde_json::Value;

use super::*;

/// Brings a case of `tests/reported`, and gives the flags that name its three files.
#[cfg(test)]
fn case(desk: &Desk, name: &str) -> &'static str {
    for extension in ["obj", "csv", "hits.csv"] {
        let file = repository().join(format!("tests/reported/{name}.{extension}"));
        desk.bring(&file, &format!("case.{extension}"));
    }
    "--scene case.obj --rays case.csv --hits case.hits.csv"
}

#[test]
fn every_reported_case_is_a_fault_of_the_right_kind() {
    let desk = Desk::new();
    for (name, ray, verdict, clue) in [
        ("behind_origin", 0, "wrong_distance", "before_t_min"),
        ("through_floor", 0, "false_rejection", "flat_box"),
        ("stray_coplanar", 0, "false_acceptance", "passes_clear"),
        ("wrong_barycentrics", 0, "wrong_distance", "barycentrics"),
        ("nan_distance", 0, "wrong_distance", "not_finite"),
        ("box_negative_zero", 1, "false_rejection", "negative_zero"),
        ("box_flat", 1, "false_rejection", "flat_box"),
    ] {
        let files = case(&desk, name);
        desk.exits(1, &format!("judge {files} --check"));
        let outcome = desk.exits(
            1,
            &format!("judge {files} --faults-only --json --out rows.csv"),
        );
        let json: Value = serde_json::from_str(&outcome.out).unwrap();
        assert_eq!(json["diagnosis"][0]["clue"], clue, "{name}");
        let row = &desk.table("rows.csv")[ray];
        let cells = ["verdict", "severity", "margin_ulps"].map(|column| row[column].as_str());
        assert_eq!(cells, [verdict, "fault", ""], "{name}");
        assert_eq!(row["cause"] == "barycentrics", clue == "barycentrics");
        assert_says(&row["clues"], clue);

        // The rows are a hits file too, and so is a reproducer.
        let again = desk.run("judge --scene case.obj --rays rows.csv --hits rows.csv --json");
        assert_eq!(
            serde_json::from_str::<Value>(&again).unwrap()["faults"],
            json["faults"]
        );
        let story = desk
            .without_vulkan(&format!("explain {files} --save small"))
            .out;
        assert_says(&story, "This is a fault");
        assert_says(&story, "A clue: ");
        let command = story
            .lines()
            .last()
            .unwrap()
            .trim()
            .strip_prefix("raygauge ");
        let replayed = desk.run(command.unwrap());
        assert_says(&replayed, "1 fault in 1 ray");
        assert_says(&replayed, &format!("1 {verdict}"));
    }
}

#[test]
fn a_far_small_sphere_is_explained_as_a_sphere() {
    let desk = Desk::new();
    desk.bring(
        &repository().join("tests/reported/sphere_far_small.csv"),
        "rays.csv",
    );
    let story = desk.run("explain --scene lesson --rays rays.csv --ray 6 --device cpu");
    assert_says(&story, "discriminant");
    assert!(
        !story.contains("triangle") && !story.contains("no area"),
        "{story}"
    );
}

#[test]
fn watertight_has_no_fault_on_real_meshes_and_every_escape_of_lesson_is_one() {
    for name in ["spot.obj", "fandisk.obj"] {
        let Some(mesh) = real_mesh(name) else {
            continue;
        };
        let desk = Desk::new();
        desk.bring(&mesh, "mesh.obj");
        let common = "--scene mesh.obj --ray-count 4k --device VULKAN";
        desk.run(&format!(
            "sweep {common} --rays edges,vertices,grazing --kernel watertight --no-timing --faults-only --out out"
        ));
        assert!(number(&desk.table("out/results.csv")[2], "wrong_distance") > 100.0);

        desk.run(&format!(
            "trace {common} --rays edges --epsilon 0 --out rays.csv"
        ));
        let mut escaped = desk.table("rays.csv");
        escaped.retain(|ray| ray["primitive"].is_empty());
        assert!(escaped.len() > 100 && escaped.iter().all(|ray| ray["severity"] == "fault"));
    }
}

#[test]
fn only_the_plain_check_fails_on_rounding() {
    let desk = Desk::new();
    let grazing = "--rays grazing --ray-count 2k --kernel watertight --device cpu";
    desk.run(&format!(
        "trace {grazing} --out rows.csv --save-scene scene.obj"
    ));
    let mut wrong = desk.table("rows.csv");
    wrong.retain(|ray| !ray["severity"].is_empty());
    assert!(wrong.len() > 100);
    assert!(
        wrong
            .iter()
            .all(|ray| ray["severity"] == "rounding" && number(ray, "margin_ulps") < 4.0)
    );

    desk.write("plan.toml", "timing = false");
    for command in [
        "judge --scene scene.obj --rays rows.csv --hits rows.csv".into(),
        format!("sweep {grazing} --no-timing --out swept"),
        format!("run plan.toml {grazing} --out run"),
    ] {
        assert_says(
            &desk.exits(1, &format!("{command} --check")).err,
            "--faults-only",
        );
        desk.run(&format!("{command} --check --max-wrong 60%"));
        assert_says(
            &desk.run(&format!("{command} --check --faults-only")),
            "no fault",
        );
    }
    let story = desk.run(&format!("explain {grazing} --ray {}", wrong[0]["ray"]));
    assert_says(&story, "This is rounding");
    assert!(desk.path("swept/charts/severity-by-kernel.png").exists());
}

#[test]
fn findings_lead_with_faults_and_a_cracks_reproducer_is_still_one() {
    let desk = Desk::new();
    let sweep = "sweep --rays edges --ray-count 1k --kernel watertight,lesson --device cpu --max-time 0.01 --out out";
    let outcome = desk.exits(1, &format!("{sweep} --faults-only"));
    assert!(
        outcome
            .out
            .starts_with("Rays slip between triangles. The course's test"),
        "{}",
        outcome.out
    );
    assert_says(&outcome.err, "fails for 1 of 2 rows");
    assert_says(
        &desk.read("out/worst_rays.csv"),
        "false_rejection,edge,,fault,",
    );

    desk.run("explain --from out --row 1 --save crack");
    let replayed = desk.run("trace --scene crack.obj --rays crack.csv --device cpu");
    assert_says(&replayed, "false_rejection,edge,fault");
}

#[test]
fn no_gate_passes_on_nothing() {
    let desk = Desk::new();
    desk.write("away.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,1\n");
    for (axes, why) in [
        ("--rays away.csv", "no ray truly hits"),
        ("--offset 1e6 --ray-count 1k", "too coarse"),
    ] {
        let traced = format!("{axes} --kernel watertight --device cpu");
        desk.run(&format!("trace {traced} --out rows.csv"));
        let judge = format!("judge {axes} --hits rows.csv");
        assert_says(
            &desk.exits(1, &format!("{judge} --check --faults-only")).err,
            why,
        );
        assert_says(&desk.exits(1, &format!("{judge} --check")).err, why);
        for gate in ["--check", "--faults-only"] {
            let sweep = format!("sweep {traced} --no-timing --overwrite --out out {gate}");
            assert_says(&desk.exits(1, &sweep).err, why);
        }
    }
    assert_says(
        &desk.run("plot out"),
        "too coarse to tell faults from rounding",
    );
    let unsupported = "sweep --scene soup --rays inside --device cpu --out none --check";
    assert_says(&desk.exits(1, unsupported).err, "it is unsupported");
    desk.refuses("sweep --dry-run --check", "cannot be used with");
}

#[test]
fn misplaced_hits_are_never_called_no_loss() {
    let desk = Desk::new();
    let findings = desk.run(
        "sweep --kernel watertight --scale 2^-44,2^-30,2^-20,2^-10,1,2^10 --ray-count 4k --device cpu --no-timing --out out",
    );
    assert_says(&findings, "misplaces 9");
    assert_says(&findings, "over 99% of the true hits right from scale 1e-9");
    assert!(!findings.contains("loses no"), "{findings}");
}

#[test]
fn compare_sees_an_edited_mesh_and_worse_barycentrics() {
    let desk = Desk::new();
    let sweep = |flags: &str, out: &str| {
        desk.run(&format!(
            "sweep {flags} --ray-count 1k --no-timing --overwrite --out {out}"
        ))
    };
    desk.write("part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
    sweep("--scene icosphere,part.obj --device cpu", "old");
    desk.write(
        "part.obj",
        "v 0 0 0\nv 1e-5 0 0\nv 0 1e-5 0\nv 0 0 1e-5\nf 1 2 3\nf 1 2 4\n",
    );
    sweep("--scene icosphere,part.obj --device cpu", "new");
    assert_says(
        &desk.exits(1, "compare old new --check").err,
        "false rejections none in",
    );

    let template = desk.run("template");
    desk.write("my.glsl", &template);
    sweep("--kernel my.glsl --device VULKAN", "old");
    for (change, complaint) in [
        ("float w = u; u = v; v = w;", "wrong barycentrics 0 →"),
        ("u += 4e-4;", "barycentric error"),
    ] {
        desk.write(
            "my.glsl",
            &template.replace("return true;", &format!("{change} return true;")),
        );
        sweep("--kernel my.glsl --device VULKAN", "new");
        assert_says(&desk.exits(1, "compare old new --check").err, complaint);
    }
    desk.plant(&[(
        "out float u, out float v) {",
        "out float no_u, out float no_v) { float u, v;",
    )]);
    sweep("--kernel my.glsl --device VULKAN", "new");
    assert_says(&desk.exits(1, "compare old new --check").err, "not given");
}
