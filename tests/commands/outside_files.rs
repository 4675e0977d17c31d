//! Rays and hits as other programs hand them over: sorted, piped, or with columns of their own.

use std::process::Stdio;

use super::*;

const TRACE: &str = "trace --device cpu --kernel watertight --ray-count 500";

/// A desk with `t.csv`, and what `judge` says of it.
#[cfg(test)]
fn traced(flags: &str) -> (Desk, String) {
    let desk = Desk::new();
    desk.run(&format!("{TRACE} {flags} --out t.csv"));
    let verdicts = desk.run(&format!(
        "judge --ray-count 500 {flags} --hits t.csv --check"
    ));
    (desk, verdicts)
}

#[test]
fn rays_in_an_array_are_those_of_the_text_file() {
    let desk = Desk::new();
    // More than one chunk.
    for file in ["rays.npy", "rays.csv"] {
        desk.run(&format!(
            "rays --rays segments --triangles 20 --ray-count 300k --out {file}"
        ));
    }
    desk.run("rays --rays rays.npy --out again.csv");
    assert!(desk.read("again.csv") == desk.read("rays.csv"));
    desk.run("sweep --rays rays.npy --triangles 20 --device cpu --no-timing --out out");
    assert_eq!(desk.table("out/results.csv")[0]["ray_count"], "307200");

    desk.refuses(
        "judge --rays rays.npy --hits rays.npy",
        "307200 rows of 1 to 5 numbers",
    );
    desk.refuses("trace --out rows.npy", "the name must end in .csv");
    let bytes = std::fs::read(desk.path("rays.npy")).unwrap();
    std::fs::write(desk.path("short.npy"), &bytes[..bytes.len() - 1]).unwrap();
    desk.refuses(
        "rays --rays short.npy",
        "short.npy: row 307199: it is cut short",
    );
}

#[test]
fn a_sorted_trace_file_is_judged_as_it_was_before() {
    let (desk, verdicts) = traced("");
    let text = desk.read("t.csv");
    let mut lines = Vec::from_iter(text.lines());
    lines[1..].sort_by_key(|line| line.split(',').nth(9));
    desk.write("sorted.csv", &lines.join("\n"));
    for hits in ["t.csv", "sorted.csv"] {
        let outcome = desk.exits(0, &format!("judge --rays sorted.csv --hits {hits} --check"));
        assert_eq!(outcome.out, verdicts);
        assert_says(&outcome.err, "takes its number from the column `ray`");
    }
}

#[test]
fn hits_that_repeat_other_rays_are_refused() {
    let (desk, _) = traced("--rays edges");
    desk.refuses(
        "judge --ray-count 500 --hits t.csv --out v.csv",
        "name their ray file with --rays",
    );
    desk.refuses(
        "judge --rays t.csv --scale 2 --hits t.csv",
        "line 2: the row has the origin",
    );
    assert!(!desk.path("v.csv").exists());

    // Rays that were only printed with fewer digits are the same rays.
    let mut rounded = String::from("ray,primitive,t,ox,oy,oz,dx,dy,dz\n");
    for row in desk.table("t.csv") {
        let [ox, oy, oz, dx, dy, dz] =
            ["ox", "oy", "oz", "dx", "dy", "dz"].map(|column| number(&row, column));
        let hit = ["ray", "primitive", "t"]
            .map(|column| row[column].as_str())
            .join(",");
        rounded += &format!("{hit},{ox:.1},{oy:.3},{oz:.6},{dx:.2e},{dy:.4},{dz}\n");
    }
    desk.write("rounded.csv", &rounded);
    desk.run("judge --rays t.csv --hits rounded.csv --check");
}

#[test]
fn every_ignored_column_is_named_once() {
    let desk = Desk::new();
    desk.write("r.csv", "ox,oy,oz,dx,dy,dz,reach,pixel\n0,0,5,0,0,-1,2,7\n");
    desk.write("h.csv", "ray,primitive,t,steps\n0,,,9\n");
    let notes = desk.exits(0, "judge --rays r.csv --hits h.csv").err;
    assert_eq!(notes.matches("`reach`, `pixel` are ignored").count(), 1);
    assert_says(
        &notes,
        "in the hits of h.csv, the column `steps` is ignored",
    );
    assert_eq!(
        traced("").0.exits(0, "judge --rays t.csv --hits t.csv").err,
        ""
    );
}

#[test]
fn rays_and_hits_may_come_from_a_pipe() {
    let (desk, verdicts) = traced("");
    let piped = |line: &str| {
        let mut source = desk
            .command(TRACE)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let outcome = Outcome::of(desk.command(line).stdin(source.stdout.take().unwrap()));
        assert_eq!(outcome.status, Some(0), "{}", outcome.err);
        assert!(source.wait().unwrap().success());
        outcome.out
    };
    assert_eq!(piped("judge --rays - --hits -"), verdicts);
    if cfg!(unix) {
        assert_eq!(piped("judge --rays /dev/stdin --hits t.csv"), verdicts);
    }
    piped("sweep --rays - --scale 1,2 --device cpu --no-timing --out s");
    let counts = Vec::from_iter(
        desk.table("s/results.csv")
            .iter()
            .map(|row| number(row, "ray_count")),
    );
    assert_eq!(counts, [500.0, 500.0]);
}

#[test]
fn boolean_shadow_hits_are_judged_and_gain_no_made_up_primitive() {
    let (desk, verdicts) = traced("--query shadow");
    let rows = desk.table("t.csv");
    let lines = rows
        .iter()
        .map(|row| format!("{}\n", !row["primitive"].is_empty()));
    desk.write("b.txt", &String::from_iter(lines));
    let judge = "judge --ray-count 500 --query shadow --hits";
    assert_eq!(desk.run(&format!("{judge} b.txt --out v.csv")), verdicts);
    assert!(
        desk.table("v.csv")
            .iter()
            .all(|row| row["primitive"].is_empty())
    );
    assert_eq!(desk.run(&format!("{judge} v.csv")), verdicts);
}
