//! A check passes only what it looked at.

use super::*;

const SWEEP: &str = "sweep --device cpu --triangles 80 --ray-count 256 --no-timing";
const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

#[test]
fn judge_passes_no_scene_that_hides_a_bug() {
    let desk = Desk::new();
    desk.write("m.obj", TRIANGLE);
    desk.write("away.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,1\n");
    for (axes, why) in [
        ("--scene m.obj --rays away.csv", "no ray truly hits"),
        ("--offset 1e6 --ray-count 1k", "too coarse"),
    ] {
        desk.run(&format!(
            "trace {axes} --kernel exact --device cpu --out t.csv"
        ));
        let judge = format!("judge {axes} --hits t.csv");
        assert_says(&desk.exits(0, &judge).err, why);
        for check in ["--check", "--faults-only", "--max-wrong 1%"] {
            assert_says(&desk.exits(1, &format!("{judge} {check}")).err, why);
        }
    }
}

#[test]
fn rays_that_miss_do_not_pay_for_lost_hits() {
    let desk = Desk::new();
    desk.write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let rays = "0.2,0.2,1,0,0,-1\n".to_owned() + &"0.2,0.2,1,0,0,1\n".repeat(1999);
    desk.write("r.csv", &format!("ox,oy,oz,dx,dy,dz\n{rays}"));
    let sweep = "sweep --scene m.obj --rays r.csv --device cpu --no-timing --max-wrong 0.1%";
    desk.run(sweep);
    let refusal = desk.exits(1, &format!("{sweep} --epsilon 2")).err;
    assert_says(&refusal, "with 1 true hit, only 10 of the rays count");
}

#[test]
fn a_limit_on_wrong_answers_is_a_check() {
    let desk = Desk::new();
    let axes = "--triangles 80 --ray-count 256";
    desk.write("plan.toml", "timing = false");
    for (epsilon, status) in [(0, 0), (1, 1)] {
        let traced = format!("{axes} --epsilon {epsilon} --device cpu");
        desk.run(&format!("trace {traced} --out t.csv"));
        for command in [
            format!("judge {axes} --hits t.csv"),
            format!("sweep {traced} --no-timing"),
            format!("run plan.toml {traced}"),
        ] {
            for limit in ["0", "0.1%"] {
                desk.exits(status, &format!("{command} --max-wrong {limit}"));
            }
        }
    }
    for idle in ["sweep --dry-run", "run --list"] {
        desk.refuses(&format!("{idle} --max-wrong 0"), "cannot be used with");
    }
}

#[test]
fn a_check_covers_the_trees_and_loops_of_a_shipped_experiment() {
    let desk = Desk::new();
    let few =
        "--triangles 80 --ray-count 256 --kernel watertight --device cpu --no-timing --faults-only";
    for (run, lacking, without) in [
        ("run cracks", "ray-tracing pipelines", "--tracer exhaustive"),
        (
            "run break-even --tracer exhaustive",
            "`matrix` loop",
            "--loop tuned",
        ),
    ] {
        assert_says(&desk.exits(1, &format!("{run} {few}")).err, lacking);
        desk.run(&format!("{run} {few} {without}"));
    }
}

#[test]
fn a_row_whose_counts_were_deleted_passes_no_check() {
    let desk = Desk::new();
    let sweep = format!("{SWEEP} --epsilon 1 --faults-only --out out");
    desk.exits(1, &sweep);
    let rows = desk.read("out/results.csv");
    desk.write("out/results.csv", &rows.replacen(",faults,", ",bugs,", 1));
    assert_says(&desk.exits(1, &sweep).err, "counts are missing");
}

#[test]
fn compare_passes_only_the_rows_that_it_compared() {
    let desk = Desk::new();
    desk.write("away.csv", "ox,oy,oz,dx,dy,dz\n0,0,5,0,0,1\n");
    desk.run(&format!("{SWEEP} --scale 1,2,4 --out three"));
    desk.run(&format!("{SWEEP} --out one"));
    desk.run(&format!("{SWEEP} --rays random,away.csv --out blind"));
    desk.run("compare three three --errors-only --check");
    for (flags, why) in [
        ("three one --errors-only", "has no match"),
        ("blind blind --errors-only", "has no true hits"),
        ("one one", "--errors-only leaves speed out"),
    ] {
        desk.run(&format!("compare {flags}"));
        assert_says(&desk.exits(1, &format!("compare {flags} --check")).err, why);
    }
    desk.refuses(
        "compare one one --errors-only --speed-tolerance 5%",
        "cannot be used with",
    );
}

#[test]
fn a_flag_is_refused_if_something_else_would_be_checked() {
    let desk = Desk::new();
    desk.write("m.obj", TRIANGLE);
    desk.plant(&[]);
    desk.run("trace --device cpu --ray-count 9 --out t.csv");
    let picture = "render --device cpu --size 8x8 --out a.png";
    let tree = "--tracer cpu-tree";
    let of_ours = "--kernel my.glsl --epsilon 1 --loop simple --arithmetic strict --device nvidia";
    for (used, ignored) in [
        (&*format!("sweep {tree} --dry-run"), of_ours),
        (&format!("run baseline {tree} --dry-run"), of_ours),
        (&format!("trace {tree} --ray-count 9"), of_ours),
        (&format!("explain {tree} --ray 0"), of_ours),
        (&format!("grade {tree}"), of_ours),
        ("sweep --device cpu --dry-run", "--spawn bound --bias 1"),
        (picture, "--rays edges --query shadow"),
        (&format!("{picture} --view depth"), "--spawn none"),
        (&format!("{picture} {tree}"), "--stride 12"),
        ("judge --ray-count 9 --hits t.csv", "--kernel plucker"),
        ("rays --ray-count 9 --rays bounce", "--kernel my.glsl"),
        ("explain --device cpu --ray 1 --seed 2", "--fov 20"),
        ("explain --device cpu --pixel 1,1", "--seed 2 --rays edges"),
        (
            "explain --ray-count 9 --hits t.csv --ray 0",
            "--kernel plucker --epsilon 1",
        ),
        (
            "trace --device cpu --scene m.obj --rays t.csv",
            "--triangles 80 --ray-count 5 --seed 1",
        ),
    ] {
        let plain = desk.exits(0, used);
        assert!(!plain.err.contains("no effect"), "{}", plain.err);
        for pair in Vec::from_iter(ignored.split(' ')).chunks(2) {
            let cause = format!("{} would be ignored", pair[0]);
            desk.refuses(&format!("{used} {}", pair.join(" ")), &cause);
        }
    }

    desk.write("tree.toml", "tracer = 'cpu-tree'\nkernel = 'my.glsl'");
    desk.refuses("run tree.toml --check", "the key `kernel` would be ignored");
    desk.refuses("run baseline tree.toml --check", "the key `kernel`");
    // One experiment that tries a flag is enough.
    desk.run("run acne epsilon --bias 1e-4 --device cpu --dry-run");
}

#[test]
fn a_setting_that_the_chosen_method_lacks_gets_a_note() {
    let desk = Desk::new();
    let sweep =
        "sweep --device cpu --dry-run --no-timing --kernel watertight --rays bounce --spawn bound";
    assert_eq!(desk.exits(0, sweep).err, "");
    let settings = "--epsilon 1 --bias 1 --arithmetic native --max-time 2 --timeout 2";
    let notes = desk.exits(0, &format!("{sweep} {settings}")).err;
    for flag in settings.split(' ').step_by(2) {
        assert_says(&notes, &format!("{flag} has no effect"));
    }
}

#[test]
fn a_command_lists_and_takes_only_the_axes_that_it_uses() {
    let desk = Desk::new();
    let axes_of = |command: &str| {
        let help = desk.run(&format!("{command} --help"));
        let section = help
            .split("\nAxes")
            .nth(1)
            .unwrap()
            .split("\n\n")
            .next()
            .unwrap();
        let flags = section
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        Vec::from_iter(
            flags
                .filter(|word| word.starts_with("--"))
                .map(String::from),
        )
    };
    assert_eq!(
        axes_of("grade").join(" "),
        "--query --epsilon --kernel --loop --arithmetic --device --tracer --box-test --sphere-test"
    );
    assert_eq!(
        axes_of("witness").join(" "),
        "--scene --triangles --scale --offset --device"
    );
    for (command, needs, one) in [
        ("grade", "--kernel exact", "--rays"),
        ("witness", "", "--kernel"),
        ("judge", "--hits t.csv", "--device"),
        ("rays", "", "--query"),
        ("render", "--out a.png", "--seed"),
    ] {
        let listed = axes_of(command);
        let mut others = axes_of("sweep");
        others.retain(|flag| !listed.contains(flag));
        assert!(others.iter().any(|flag| flag == one), "{command}");
        for flag in others {
            let line = format!("{command} {needs} {flag} 1");
            desk.refuses(&line, &format!("{flag} would be ignored"));
        }
    }
}

#[test]
fn a_grade_that_fails_in_any_way_leaves_no_earlier_one() {
    let desk = Desk::new();
    let saved = desk.path("results/local/grade-my/grade.json");
    desk.plant(&[]);
    let sound = desk.read("my.glsl");
    desk.run("grade --kernel watertight --device cpu --out passed");
    for (kernel, flags) in [
        (
            Some(&*sound.replace("return true;", "return true")),
            "--device VULKAN",
        ),
        (Some("#include \"gone.glsl\""), "--device VULKAN"),
        (None, "--device VULKAN"),
        (Some(&sound), "--device cpu"),
        (Some(&sound), "--device nonesuch"),
        (Some(&sound), "--epsilon 0,1"),
    ] {
        match kernel {
            Some(kernel) => desk.write("my.glsl", kernel),
            None => std::fs::remove_file(desk.path("my.glsl")).unwrap(),
        }
        for out in ["", "--out results/local/grade-my"] {
            std::fs::create_dir_all(saved.parent().unwrap()).unwrap();
            std::fs::copy(desk.path("passed/grade.json"), &saved).unwrap();
            desk.exits(2, &format!("grade --kernel my.glsl {flags} {out}"));
            assert!(!saved.exists(), "{kernel:?} {flags}");
        }
    }
}

#[test]
fn kernel_files_of_one_name_get_a_folder_each() {
    let desk = Desk::new();
    desk.plant(&[]);
    let reproducers = ["ada", "bo"].map(|student| {
        std::fs::create_dir(desk.path(student)).unwrap();
        desk.bring(&desk.path("my.glsl"), &format!("{student}/my.glsl"));
        let grade = desk.json(&format!(
            "grade --kernel {student}/my.glsl --device VULKAN --json"
        ));
        let mut checks = grade["checks"].as_array().unwrap().iter();
        desk.path(
            checks
                .find_map(|check| check["reproducer"]["rays"].as_str())
                .unwrap(),
        )
    });
    assert!(reproducers[0] != reproducers[1] && reproducers.iter().all(|file| file.exists()));
}

#[test]
fn resuming_keeps_what_a_user_added_to_the_tables_and_the_manifest() {
    let desk = Desk::new();
    let sweep = format!("{SWEEP} --epsilon 1 --scale 1,0.5,0.25 --out out");
    desk.run(&sweep);
    let whole = desk.table("out/results.csv");
    // The last row is left to be measured. Some spreadsheets end the file without a line break.
    let annotate = |name: &str, lines: usize| {
        let text = desk.read(name);
        let cells = ["first,{},last", "\"a, b\",{},=1+1"]
            .into_iter()
            .chain(["c,{},d"; 99]);
        let edited = text
            .lines()
            .take(lines)
            .zip(cells)
            .map(|(line, cells)| cells.replace("{}", line));
        desk.write(name, &Vec::from_iter(edited).join("\r\n"));
    };
    annotate("out/results.csv", 3);
    annotate("out/worst_rays.csv", 100);
    let manifest = desk.read("out/manifest.json");
    desk.write(
        "out/manifest.json",
        &manifest.replacen('{', "{\"room\": \"lab 2\",", 1),
    );

    assert_says(&desk.exits(0, &sweep).err, "Resuming after 2 rows");
    let mut rows = desk.table("out/results.csv");
    let added = rows
        .iter_mut()
        .map(|row| ["first", "last"].map(|name| row.remove(name).unwrap()));
    assert_eq!(
        Vec::from_iter(added),
        [["a, b", "=1+1"], ["c", "d"], ["", ""]]
    );
    rows[2].insert("truth_ms".into(), whole[2]["truth_ms"].clone());
    assert_eq!(rows, whole);
    assert!(desk.read("out/results.csv").starts_with("first,scene,"));
    assert_eq!(desk.table("out/worst_rays.csv")[0]["first"], "a, b");
    assert_says(&desk.read("out/manifest.json"), "lab 2");
}

/// A row's worst ray is explained with the verdict that was saved, so the same scene and ray were made.
#[test]
fn explain_takes_a_row_of_every_scene_ray_set_and_tracer() {
    let desk = Desk::new();
    desk.write("m.obj", TRIANGLE);
    desk.write("r.csv", "ox,oy,oz,dx,dy,dz\n0.1,0.2,5,0,0,-1\n");
    let rays =
        "random,camera,inside,edges,vertices,faces,grazing,axial,coplanar,segments,bounce,r.csv";
    desk.write(
        "all.toml",
        &format!(
            "timing = false\ndevice = 'cpu'\ntriangles = 130\nray_count = 256\nepsilon = 1e3\n\
             [[sweep]]\nscene = 'icosphere,soup,slivers,mixed-sizes,lesson,ground,boxes,room,m.obj'\n\
             [[sweep]]\nrays = '{rays}'\nscale = 0.5\n\
             [[sweep]]\ntracer = 'cpu-tree'\nrays = 'edges,bounce'\nbias = 0\nquery = 'closest,shadow'\n"
        ),
    );
    desk.run("run all.toml --out out");
    let worst = desk.table("out/worst_rays.csv");
    let mut explained = Vec::new();
    for row in desk.table("out/results.csv") {
        let explain = format!("explain --from out --row {}", row["row"]);
        let Some(ray) = worst.iter().find(|ray| ray["row"] == row["row"]) else {
            desk.refuses(&explain, "name one with --ray");
            desk.run(&format!("{explain} --ray 0"));
            continue;
        };
        let story = desk.run(&explain);
        assert_says(&story, &format!("Ray {}, with", ray["ray"]));
        assert_says(&story, &ray["verdict"]);
        assert_eq!(story.contains("with cpu-tree"), row["tracer"] == "cpu-tree");
        explained.push(row["tracer"].clone());
    }
    assert!(
        explained.len() > 20 && explained.contains(&"cpu-tree".into()),
        "{explained:?}"
    );
}

#[test]
fn explain_uses_no_file_that_the_manifest_does_not_list() {
    let desk = Desk::new();
    desk.write("m.obj", TRIANGLE);
    desk.run(&format!("{SWEEP} --out out"));
    desk.write(
        "out/results.csv",
        &desk.read("out/results.csv").replace("icosphere", "m.obj"),
    );
    desk.refuses("explain --from out --ray 0", "does not list `m.obj`");
}
