//! `run`, `sweep`, `plot` and `compare`.

use std::process::Stdio;
use std::time::Duration;

use itertools::Itertools;
use raygauge::Tracer;

use super::*;

#[test]
fn the_bunny_loses_the_known_shares_to_the_determinant() {
    let Some(bunny) = real_mesh("bun_zipper.ply") else {
        return;
    };
    let desk = Desk::new();
    desk.bring(&bunny, "bunny.ply");
    desk.run(
        "sweep --scene bunny.ply --epsilon 0,1e-7,1e-6,1e-5 --device cpu --no-timing --out out",
    );
    let rows = desk.table("out/results.csv");
    for (row, share) in rows.iter().zip_eq([0.0, 0.0022, 0.353, 0.9999]) {
        assert!(
            (number(row, "rate_low")..=number(row, "rate_high")).contains(&share),
            "{row:?}"
        );
        assert_eq!(row["rejected_determinant"], row["false_rejections"]);
        assert!(
            (number(row, "predicted_determinant") - number(row, "false_rejections")).abs() <= 2.0
        );
    }
}

#[test]
fn a_timed_sweep_has_every_column_of_the_design_and_its_files() {
    let desk = Desk::new();
    let printed = desk.run("sweep --scene soup --triangles 64,256 --ray-count 2k --loop tuned,simple --max-time 0.02 --device VULKAN --out out");
    let device = raygauge::Device::open(&test_device()).unwrap();
    assert_says(&printed, &device.name());
    // Later releases may add columns between the released ones, but never drop or reorder those.
    let released = std::fs::read_to_string(repository().join("tests/saved/1/results.csv")).unwrap();
    let saved = desk.read("out/results.csv");
    let [released, mut headings] =
        [&released, &saved].map(|text| Vec::from_iter(text.lines().next().unwrap().split(',')));
    headings.retain(|heading| released.contains(heading));
    assert_eq!(headings, released);
    let rows = desk.table("out/results.csv");
    let samples = desk.table("out/samples.csv");
    assert_eq!(
        rows.iter().map(|row| number(row, "samples")).sum::<f64>(),
        samples.len() as f64
    );
    for row in &rows {
        let tests = 2048.0 * number(row, "triangles");
        assert!(
            (number(row, "tests_per_second") * number(row, "time_ms") / 1e3 / tests - 1.0).abs()
                < 1e-9
        );
        assert!(row["clock"] == "device" && number(row, "time_ms") <= number(row, "host_ms"));
    }
    assert_says(&desk.read("out/report.html"), "raygauge sweep --scene soup");
    assert_says(&desk.read("out/manifest.json"), "keeps_subnormals");
}

#[test]
fn the_tour_runs_without_vulkan_and_says_so() {
    let outcome = Desk::new().without_vulkan("run --ray-count 1k --max-time 0");
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    assert_says(&outcome.err, "No GPU is in use");
    assert_says(&outcome.out, "Charts: results/local/tour-");
}

#[test]
fn a_sweep_killed_and_resumed_has_the_counts_of_an_unbroken_one() {
    let desk = Desk::new();
    let sweep = "sweep --scale 1e-3..1e-2:12 --epsilon 1e-7,1e-6 --ray-count 16k --loop simple --device cpu --no-timing --out";
    desk.run(&format!("{sweep} unbroken"));
    let lines = || {
        std::fs::read_to_string(desk.path("broken/results.csv"))
            .map_or(0, |text| text.lines().count())
    };
    for rows in [1, 5, 12] {
        let mut child = desk
            .command(&format!("{sweep} broken"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while lines() <= rows && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_says(
        &desk.exits(0, &format!("{sweep} broken")).err,
        "Resuming after",
    );
    let counts = |folder| {
        let mut rows = desk.table(&format!("{folder}/results.csv"));
        rows.iter_mut().for_each(|row| drop(row.remove("truth_ms")));
        (
            rows,
            desk.read(&format!("{folder}/worst_rays.csv")),
            desk.read(&format!("{folder}/determinants.csv")),
        )
    };
    assert_eq!(counts("broken"), counts("unbroken"));
}

#[test]
fn a_dry_run_lists_the_plan_and_bad_input_touches_nothing() {
    let desk = Desk::new();
    let plan = desk.run("sweep --kernel lesson,watertight --epsilon 0,1e-7 --offset -5 --device cpu --dry-run --out out");
    assert_says(&plan, "3 rows on cpu: about");
    desk.write("broken.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n");
    desk.write("rays.csv", "ox,oy,oz,dx,dy,dz,tmax\n0,0,0,1,0,0,5\n");
    desk.refuses(
        "sweep --scene soup,broken.obj --out out",
        "broken.obj: line 4",
    );
    desk.refuses("sweep --rays rays.csv --out out", "t_max");
    desk.refuses("sweep --device nonesuch --out out", "no device matches");
    desk.refuses("run basline --out out", "did you mean `baseline`");
    assert!(!desk.path("out").exists());
}

#[test]
fn compare_gates_on_errors() {
    let desk = Desk::new();
    for (folder, epsilon) in [("tight", "0"), ("loose", "1e-7")] {
        desk.run(&format!("sweep --scale 0.003 --ray-count 4k --epsilon {epsilon} --device cpu --no-timing --out {folder}"));
    }
    desk.run("compare loose tight --across epsilon --errors-only --check");
    desk.exits(
        1,
        "compare tight loose --across epsilon --errors-only --check",
    );
    desk.exits(1, "compare tight loose --check");
}

#[cfg(target_os = "linux")]
#[test]
fn work_that_cannot_fit_in_memory_is_refused_at_once() {
    let desk = Desk::new();
    for (command, status) in [("sweep --out big", 2), ("trace", 2), ("sweep --dry-run", 0)] {
        let script =
            format!("ulimit -d 1000000; exec \"$0\" {command} --device cpu --triangles 20M");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_raygauge")]);
        let outcome = Outcome::of(shell.current_dir(&desk.0).env("RAYON_NUM_THREADS", "2"));
        assert_says(&outcome.err, "`ulimit` allows only 0.95 GiB");
        assert_eq!(outcome.status, Some(status));
    }
    assert!(!desk.path("big").exists());
}
