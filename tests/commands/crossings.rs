//! `--query crossings`, from the command line.

use super::*;

const CUBE: &str = "--scene cube.obj --rays cube.csv --query crossings";
const TRUE_COUNTS: [&str; 6] = ["1", "1", "1", "2", "2", "1"];

#[cfg(test)]
fn with_cube() -> Desk {
    let desk = Desk::new();
    for name in ["cube.obj", "cube.csv", "cube_double.hits.csv"] {
        desk.bring(&repository().join("tests/reported").join(name), name);
    }
    desk
}

#[cfg(test)]
fn column(desk: &Desk, name: &str) -> Vec<String> {
    Vec::from_iter(desk.table("rows.csv").iter().map(|row| row[name].clone()))
}

#[test]
fn exact_counts_the_cube_right_and_closed_edges_count_it_twice() {
    let desk = with_cube();
    desk.plant(&[]);
    let doubled = ["2", "2", "6", "4", "12", "1"];
    for (flags, counts) in [
        ("--kernel exact --device cpu", TRUE_COUNTS),
        ("--kernel exact --device VULKAN", TRUE_COUNTS),
        ("--kernel lesson --device VULKAN", doubled),
        ("--kernel watertight --device cpu", doubled),
        ("--kernel my.glsl --device VULKAN", doubled),
        ("--tracer cpu-tree", doubled),
    ] {
        desk.run(&format!("trace {CUBE} {flags} --out rows.csv"));
        assert_eq!(column(&desk, "count"), counts, "{flags}");
        assert_eq!(column(&desk, "true_count"), TRUE_COUNTS);
    }
    // Those rows are themselves a hits file.
    let again = desk.exits(0, &format!("judge {CUBE} --hits rows.csv"));
    assert_says(&again.out, "5 faults in 6 rays");
    assert_eq!(again.err, "");
}

#[test]
fn counts_and_lists_of_hits_are_judged_alike() {
    let desk = with_cube();
    let judged = desk.json(&format!("judge {CUBE} --hits cube_double.hits.csv --json"));
    let figures = ["faults", "false_acceptances", "duplicates", "wrong_parity"];
    assert_eq!(
        figures.map(|name| judged[name].as_u64().unwrap()),
        [5, 5, 5, 3]
    );
    let story = desk.run(&format!(
        "explain {CUBE} --hits cube_double.hits.csv --ray 2 --save corner"
    ));
    assert_says(&story, "6 crossings");
    assert_says(&story, "counted more than once");
    let again =
        "judge --scene corner.obj --rays corner.csv --hits corner.hits.csv --query crossings";
    assert_says(&desk.run(again), "1 fault in 1 ray");

    // Ray 1 has no row, ray 2 has a miss, and ray 5 lists one triangle twice.
    desk.write(
        "list.csv",
        "ray,primitive,t\n3,1,2\n0,3,1\n2,-1,0\n3,3,4\n4,9,2\n4,2,4\n5,3,1\n5,3,1\n",
    );
    desk.run(&format!("judge {CUBE} --hits list.csv --out rows.csv"));
    assert_eq!(column(&desk, "count"), ["1", "0", "0", "2", "2", "2"]);
    assert_eq!(
        column(&desk, "cause"),
        ["", "unnamed", "unnamed", "", "", "duplicate"]
    );

    for (text, cause) in [
        ("ray,count\n0,1\n", "no row for 5 of the 6 rays"),
        ("ray,count\n0,-1\n", "line 2"),
        ("ray,count\n0,1.5\n", "not a whole number"),
        ("ray,primitive,t\n6,1,1\n", "out of range"),
    ] {
        desk.write("bad.csv", text);
        desk.refuses(&format!("judge {CUBE} --hits bad.csv"), cause);
    }
    desk.refuses(
        "judge --scene cube.obj --rays cube.csv --hits cube_double.hits.csv",
        "add --query crossings",
    );
}

#[test]
fn a_list_is_refused_if_its_rays_could_be_numbered_in_two_ways() {
    let desk = with_cube();
    desk.write(
        "two.csv",
        "ray,ox,oy,oz,dx,dy,dz\n1,0.25,0.5,0,0,0,1\n2,5,5,5,0,0,1\n",
    );
    let judge = "judge --scene cube.obj --rays two.csv --query crossings --hits list.csv --check";
    desk.write("list.csv", "ray,primitive,t\n1,3,1\n");
    desk.refuses(judge, "may be numbered from 0");
    desk.write("list.csv", "ray,primitive,t\n1,3,1\n2,-1,0\n");
    desk.run(judge);
}

#[test]
fn a_sweep_reports_the_parity_only_where_there_is_an_inside() {
    let desk = Desk::new();
    let said = desk.run("sweep --scene boxes,soup --triangles 96 --rays lattice --ray-count 2k --query crossings --kernel lesson,exact --device cpu --no-timing --out out");
    assert_says(&said, "wrong side");
    assert_says(&said, "Use the exact kernel");
    let rows = desk.table("out/results.csv");
    assert!(number(&rows[0], "wrong_parity") > 50.0);
    assert_eq!(
        [1, 2, 3].map(|row| &*rows[row]["wrong_parity"]),
        ["0", "", ""]
    );
    assert_says(&desk.run("explain --from out --row 0"), "crossings");
}

#[test]
fn grade_has_a_battery_for_crossings() {
    let desk = Desk::new();
    desk.run("grade --kernel exact --query crossings --device cpu --check");
    let grade = desk.json("grade --kernel watertight --query crossings --device cpu --json");
    assert_eq!(not_passed(&grade)[0], ("tied-edges", "closed-edges"));
    let checks = grade["checks"].as_array().unwrap().iter();
    let command = checks
        .filter_map(|check| check["reproducer"]["command"].as_str())
        .next()
        .unwrap();
    assert_says(
        &desk.run(command.strip_prefix("raygauge ").unwrap()),
        "This is a fault",
    );
    desk.refuses(
        "grade --kernel exact --only thin-walls --device cpu",
        "only for a grade of crossings",
    );
    desk.refuses("grade --kernel exact --query shadow", "only crossings");
}

#[test]
fn audit_says_whether_a_point_in_mesh_test_is_safe() {
    let desk = with_cube();
    let cube = desk.read("cube.obj");
    desk.write("open.obj", cube.trim_end().rsplit_once('\n').unwrap().0);
    let moved = cube.lines().map(|line| match line.split_once(' ') {
        Some(("v", place)) => format!("v {}\n", place.replace('1', "1.5").replace("-1.5", "-0.5")),
        _ => format!(
            "f{}\n",
            String::from_iter(
                line.split(' ')
                    .skip(1)
                    .map(|at| format!(" {}", at.parse::<i32>().unwrap() - 9))
            )
        ),
    });
    desk.write(
        "overlapping.obj",
        &(cube.clone() + &String::from_iter(moved)),
    );
    let turn = |line: &str| {
        format!(
            "f {}\n",
            line.split(' ')
                .skip(1)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .collect::<Vec<_>>()
                .join(" ")
        )
    };
    let both = desk.read("overlapping.obj");
    let turned = both[cube.len()..]
        .lines()
        .map(|line| match line.starts_with('f') {
            true => turn(line),
            false => format!("{line}\n"),
        });
    desk.write("turned.obj", &(cube.clone() + &String::from_iter(turned)));
    for (flags, status, answer) in [
        ("turned.obj --kernel exact", 1, "in doubt"),
        (
            "cube.obj --kernel watertight",
            1,
            "The exact kernel gets them all right",
        ),
        ("cube.obj --kernel exact", 0, "Point in mesh   safe."),
        (
            "open.obj --kernel exact",
            1,
            "because the mesh has 3 open edges",
        ),
        (
            "overlapping.obj --kernel exact",
            1,
            "parts of the mesh overlap",
        ),
    ] {
        let line = format!(
            "audit {flags} --query crossings --check --ray-count 4k --max-loss 1% --device cpu"
        );
        assert_says(&desk.exits(status, &line).out, answer);
    }
}

#[test]
fn pictures_mark_wrong_counts_and_wrong_sides() {
    let desk = with_cube();
    let slice = desk.run("render --scene cube.obj --view slice --kernel lesson,exact --size 40x40 --device cpu --out slice.png");
    // The face behind the slice is 33 points wide, and has one diagonal.
    let lines = Vec::from_iter(slice.lines());
    assert_says(lines[0], "31 wrong pixels");
    assert_says(lines[1], ": 0 wrong pixels");
    let errors = "render --scene cube.obj --view errors --query crossings --eye 0,0,5 --size 41x41 --device cpu --out errors.png";
    assert!(!desk.run(errors).contains(" 0 wrong"));
    assert!(
        desk.run(&format!("{errors} --kernel exact"))
            .contains(" 0 wrong")
    );
    desk.refuses(
        "render --scene soup --view slice --device cpu --out open.png",
        "closed",
    );
}

#[cfg(unix)]
#[test]
fn an_outside_program_counts_if_it_is_told_the_query() {
    let desk = with_cube();
    let line = format!(
        "trace {CUBE} --out rows.csv --tracer 'mine=sh count.sh {{scene}} {{rays}} {{hits}}"
    );
    desk.write(
        "count.sh",
        "test \"$4\" = crossings && cp cube_double.hits.csv \"$3\"",
    );
    assert_says(&desk.run(&format!("{line} {{query}}'")), "5 faults");
    desk.refuses(&format!("{line}'"), "cannot be asked for crossings");
}
