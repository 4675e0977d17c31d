//! Outside programs: the adapters of `examples/`, and shell scripts that go wrong on purpose.

use itertools::Itertools;

use super::*;

const PLAIN: &str = "--tracer 'plain=./plain {scene} {rays} {hits} {query} {cull} {times}'";
pub(super) const SMALL: &str = "--triangles 80 --ray-count 500";
/// Shell code that answers a miss for each ray of `$2`, in `$3`.
pub(super) const MISS_ALL: &str =
    "(echo ray,primitive,t; tail -n +2 \"$2\" | sed 's/,.*/,-1,0/') > \"$3\"";

#[cfg(test)]
impl Desk {
    /// With the C adapter, built as `plain`.
    fn with_plain() -> Self {
        let desk = Self::new();
        desk.build_plain("-O2");
        desk
    }

    fn build_plain(&self, optimisation: &str) {
        let mut compiler = Command::new("cc");
        compiler.args([
            optimisation,
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-o",
        ]);
        let source = repository().join("examples/adapters/plain.c");
        assert!(
            compiler
                .arg(self.path("plain"))
                .arg(source)
                .status()
                .unwrap()
                .success()
        );
    }

    /// A script that misses every ray, and gives this JSON as its times. There `$n` is the number of rays.
    fn reporting(&self, name: &str, json: &str) -> String {
        let count = "n=$(($(wc -l < \"$2\") - 1))";
        self.script(
            name,
            &format!("{MISS_ALL}\n{count}\ncat > \"$4\" <<END\n{json}\nEND"),
        )
    }

    /// Writes a script, and gives the flag that runs it.
    pub(super) fn script(&self, name: &str, code: &str) -> String {
        self.write(&format!("{name}.sh"), code);
        format!("--tracer '{name}=sh {name}.sh {{scene}} {{rays}} {{hits}} {{times}}'")
    }
}

#[test]
fn the_c_adapter_joins_a_sweep_that_plot_compare_and_explain_read() {
    let desk = Desk::with_plain();
    let axes = format!("{SMALL} --rays edges,segments --query closest,shadow --cull none,back");
    desk.without_vulkan(&format!("sweep {PLAIN} {axes} --out theirs"));
    let rows = desk.table("theirs/results.csv");
    assert_eq!(rows.len(), 8);
    for row in &rows {
        let cells = [
            "status", "tracer", "device", "kernel", "clock", "samples", "host_ms",
        ];
        assert_eq!(
            cells.map(|cell| &row[cell]),
            ["ok", "plain", "plain", "", "tracer", "3", ""]
        );
        assert!(row["rays"] == "edges" || row["agree"] == "500", "{row:?}");
    }
    assert!(number(&rows[0], "faults") > 0.0);

    desk.run(&format!(
        "sweep --kernel watertight --device cpu {axes} --no-timing --out ours"
    ));
    desk.run("plot ours theirs --out both");
    let compare = "compare ours theirs --errors-only --check";
    assert_says(
        &desk.exits(1, &format!("{compare} --across tracer")).out,
        "faults",
    );
    // From inside, every face is culled.
    assert_says(
        &desk.exits(1, "compare theirs theirs --check").err,
        "has no true hits",
    );

    desk.refuses("explain --from theirs", "add --tracer 'plain=");
    let why = desk.run(&format!("explain --from theirs {PLAIN} --save crack"));
    assert_says(&why, "with plain");
    assert_says(&why, "This is a fault");
    desk.exits(
        1,
        "judge --scene crack.obj --rays crack.csv --hits crack.hits.csv --faults-only",
    );
}

#[test]
fn the_c_adapter_traces_renders_and_is_graded() {
    let desk = Desk::with_plain();
    let summary = desk.run(&format!("trace {PLAIN} {SMALL} --out rays.csv"));
    assert_says(&summary, "With plain: no fault in 500 rays");
    desk.refuses(&format!("trace {PLAIN} --out plain"), "also an input");
    let picture = format!("render {PLAIN} --triangles 80 --size 48x48 --out a.png");
    assert_says(
        &desk.run(&format!("{picture} --view errors")),
        "0 wrong pixels",
    );
    desk.run(&picture);
    let grade = desk.json(&format!("grade {PLAIN} --json"));
    let named = not_passed(&grade);
    assert!(!named.is_empty() && named.iter().all(|check| check.1 == "not-watertight"));
}

#[test]
fn ours_runs_only_if_it_is_named_and_a_program_only_for_what_it_can_be_asked() {
    let desk = Desk::new();
    desk.write("miss.sh", MISS_ALL);
    let bare = "--tracer 'miss=sh miss.sh {scene} {rays} {hits} a,b'";
    let axes = "--scene soup,lesson --query closest,shadow --device cpu";
    desk.run(&format!("sweep {bare} {SMALL} {axes} --out alone"));
    let rows = desk.table("alone/results.csv");
    assert_eq!(
        [
            &rows[0]["status"],
            &rows[0]["time_ms"],
            &rows[0]["prepare_ms"]
        ],
        ["ok", "", ""]
    );
    assert_says(&rows[1]["reason"], "has no {query}");
    assert_says(&rows[2]["reason"], "no planes");
    assert!(rows.len() == 4 && rows[1..].iter().all(|row| row["status"] == "unsupported"));

    desk.run(&format!(
        "sweep {bare} --tracer exhaustive {SMALL} {axes} --epsilon 0,1e-7 --no-timing --out both"
    ));
    assert_eq!(desk.table("both/results.csv").len(), 4 + 8);
}

#[test]
fn a_shadow_query_may_be_answered_with_booleans() {
    let desk = Desk::new();
    desk.write(
        "all.sh",
        "(echo ray,blocked; tail -n +2 \"$2\" | sed 's/,.*/,1/') > \"$3\"",
    );
    let all = "--tracer 'all=sh all.sh {scene} {rays} {hits} {query}'";
    desk.run(&format!("sweep {all} {SMALL} --query shadow --out out"));
    let row = &desk.table("out/results.csv")[0];
    assert_eq!(row["agree"], row["true_hits"]);
    assert_eq!(
        number(row, "false_acceptances"),
        500.0 - number(row, "true_hits")
    );
}

#[test]
fn times_are_the_programs_own_and_doubtful_ones_are_warned_of() {
    let desk = Desk::new();
    let sound = desk.reporting(
        "sound",
        r#"{"build_ms": 0.25, "trace_ms": [$((n * 62))e-5, $((n * 60))e-5, $((n * 61))e-5], "threads": 2}"#,
    );
    let once = desk.reporting(
        "once",
        r#"{"trace_ms": [${n}e-3], "device": " <b>My\\u001b\\nGPU", "threads": "many"}"#,
    );
    desk.run(&format!("sweep {sound} {once} {SMALL} --out out"));
    let rows = desk.table("out/results.csv");
    let cells = [
        "time_ms",
        "prepare_ms",
        "samples",
        "stopped",
        "warnings",
        "threads",
    ];
    assert_eq!(
        cells.map(|cell| &rows[0][cell]),
        ["0.305", "0.25", "3", "reported", "", "2"]
    );
    assert_eq!(desk.table("out/samples.csv")[1]["time_ms"], "0.3");
    let cells = ["time_ms", "prepare_ms", "stated_device", "threads"];
    assert_eq!(
        cells.map(|cell| &rows[1][cell]),
        ["0.5", "", "<b>My GPU", ""]
    );
    assert_says(&rows[1]["warnings"], "fewer than three samples");
}

#[test]
fn times_that_cannot_be_true_are_quoted_nowhere() {
    let desk = Desk::new();
    let liars = [
        ("instant", "1e-6", "no machine can even read 500 rays"),
        ("micro", "9e6", "check that they are milliseconds"),
        ("constant", "0.3", "the very same times"),
    ];
    let flags = liars.map(|(name, time, _)| {
        desk.reporting(
            name,
            &format!(r#"{{"build_ms": 0.1, "trace_ms": [{time}]}}"#),
        )
    });
    let printed = desk.run(&format!(
        "sweep {} --tracer exhaustive --device cpu --max-time 0 {SMALL} --out out",
        flags.join(" ")
    ));
    assert!(
        printed.starts_with("How much faster instant is"),
        "{printed}"
    );
    assert!(!printed.contains("as fast as") && !printed.contains("rays per second"));
    for (row, (_, _, evidence)) in desk.table("out/results.csv").iter().zip(liars) {
        let cells = [
            "status",
            "stopped",
            "time_ms",
            "rays_per_second",
            "prepare_ms",
        ];
        assert_eq!(cells.map(|cell| &row[cell]), ["ok", "refused", "", "", ""]);
        assert_eq!(row["false_rejections"], row["true_hits"]);
        assert_says(&row["warnings"], evidence);
        assert_says(&printed, evidence);
    }
    assert!(
        desk.table("out/samples.csv")
            .iter()
            .all(|sample| sample["row"] == "3")
    );
    assert_says(&desk.run("compare out out"), "the new time cannot be true");
}

#[test]
fn a_folder_of_an_earlier_release_gets_its_threads_and_loses_an_impossible_time() {
    let desk = Desk::new();
    let saved = repository().join("tests/saved/86efc69");
    std::fs::create_dir(desk.path("old")).unwrap();
    for file in ["manifest.json", "results.csv"] {
        desk.bring(&saved.join(file), &format!("old/{file}"));
    }
    assert_says(&desk.run("plot old --details"), "both on 2 CPU threads");
    let rows = desk.table("old/results.csv");
    let timed = rows.iter().find(|row| row["clock"] == "tracer").unwrap();
    let text = desk.read("old/results.csv");
    desk.write(
        "old/results.csv",
        &text.replace(&format!(",{},", timed["time_ms"]), ",1e-9,"),
    );
    assert_says(&desk.run("plot old"), "no machine can even read");
}

#[test]
fn a_program_that_goes_wrong_fails_its_own_row_and_leaves_nothing_behind() {
    let desk = Desk::with_plain();
    let strays =
        "sleep 600 & echo $! >> pids; (env -i sleep 600 & echo $! >> pids; wait) & sleep 0.2";
    let failures = [
        (
            "crash",
            "seq 100000 >&2; echo last words >&2; kill -SEGV $$".into(),
            "last words",
        ),
        ("status", format!("{MISS_ALL}; exit 3"), "exit status: 3"),
        (
            "hang",
            format!("echo stuck >&2; echo $$ >> pids; {strays}; wait"),
            "raise --timeout. Its error output ends with: stuck",
        ),
        (
            "silent",
            format!("{strays}; echo oh >&2"),
            "did not write {hits}. Its error output ends with: oh",
        ),
        (
            "short",
            "printf 'ray,primitive,t\\n0,-1,0\\n' > \"$3\"".into(),
            "hits.csv",
        ),
        (
            "nonsense",
            format!("{MISS_ALL}; sed -i.old '3s/-1/80/' \"$3\""),
            "hits.csv: line 3",
        ),
        (
            "untimed",
            format!("{MISS_ALL}; echo '{{\"trace_ms\": [-1]}}' > \"$4\""),
            "not above 0",
        ),
    ];
    let flags = String::from_iter(
        failures
            .iter()
            .map(|(name, code, _)| desk.script(name, code) + " "),
    );
    std::fs::create_dir(desk.path("tmp")).unwrap();
    let mut sweep = desk.command(&format!(
        "sweep {flags} {PLAIN} {SMALL} --timeout 3 --out out"
    ));
    assert_eq!(
        Outcome::of(sweep.env("TMPDIR", desk.path("tmp"))).status,
        Some(1)
    );

    let rows = desk.table("out/results.csv");
    let (plain, failed) = rows.split_last().unwrap();
    for (row, (_, _, cause)) in failed.iter().zip_eq(&failures) {
        assert_eq!(
            [&row["status"], &row["agree"], &row["time_ms"]],
            ["failed", "", ""]
        );
        assert_says(&row["reason"], cause);
        assert!(
            row["reason"].len() < 400 && !row["reason"].contains("/tmp"),
            "{row:?}"
        );
    }
    assert_eq!(plain["agree"], "500");
    assert!(!desk.has_survivor(5));
    assert_eq!(std::fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_rebuilt_program_or_an_edited_script_is_not_resumed() {
    let desk = Desk::with_plain();
    let sweep = format!(
        "sweep {PLAIN} {} {SMALL} --no-timing --out out --resume",
        desk.script("miss", MISS_ALL)
    );
    desk.run(&sweep);
    assert_says(&desk.exits(0, &sweep).err, "Every row is already in");
    desk.build_plain("-O0");
    let explained = desk.exits(0, &format!("explain --from out --ray 0 {PLAIN}"));
    assert_says(&explained.err, "not the build of the program");
    desk.refuses(&sweep, "another build of an outside program");
    desk.run(&sweep.replace("--resume", ""));
    desk.script("miss", &format!("true; {MISS_ALL}"));
    desk.refuses(&sweep, "leave out --resume");
}

#[test]
fn a_program_is_measured_afresh_after_any_edit_and_no_saved_row_is_lost() {
    let desk = Desk::with_plain();
    // The script never changes, and raygauge cannot see the module that it loads.
    let mine = desk.script("mine", ". ./module");
    let sound = "./plain \"$1\" \"$2\" \"$3\" closest none \"$4\"";
    for out in ["--out out", ""] {
        let sweep = format!("sweep {mine} {SMALL} --seed 1,2 --no-timing --check {out}");
        desk.write("module", sound);
        let printed = desk.run(&sweep);
        let rows = printed
            .split("Rows:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap();
        let folder = rows.strip_suffix("/results.csv").unwrap();
        let first = desk.read(rows);

        desk.write("module", MISS_ALL);
        assert_says(
            &desk.exits(0, &format!("{sweep} --resume")).err,
            "Every row is already in",
        );
        assert_says(&desk.exits(1, &sweep).err, "fails for 2 of 2 rows");
        let second = desk.read(rows);
        let compare = format!("compare {folder}/earlier/1 {folder} --errors-only --check");
        assert_says(&desk.exits(1, &compare).err, "2 rows regressed");

        desk.write("module", "exit 1");
        assert_says(&desk.exits(1, &sweep).err, "2 of 2 rows failed");
        desk.write("module", "kill -KILL $PPID");
        assert_eq!(Outcome::of(&mut desk.command(&sweep)).status, None);
        desk.write("module", sound);
        desk.write("mine.sh", &format!(". ./module # {out}"));
        assert_says(&desk.run(&sweep), rows);

        let earlier = |number| format!("{folder}/earlier/{number}");
        let saved = [1, 2].map(|number| desk.read(&format!("{}/results.csv", earlier(number))));
        assert_eq!(saved, [first, second]);
        desk.run(&format!("plot {}", earlier(1)));
        desk.run(&format!("{sweep} --overwrite"));
        assert!(desk.path(&earlier(3)).exists() && !desk.path(&earlier(4)).exists());
    }
    desk.refuses(&format!("sweep {mine} {SMALL} --out out"), "another plan");
}

#[test]
fn a_note_beside_a_failed_row_outlasts_its_retry() {
    let desk = Desk::new();
    let sweep = format!(
        "sweep {} {SMALL} --no-timing --resume --out out",
        desk.script("mine", ". ./module")
    );
    desk.write("module", "exit 1");
    desk.exits(1, &sweep);
    let rows = desk.read("out/results.csv");
    desk.write(
        "out/results.csv",
        &format!("note,{}", rows.replacen('\n', "\nask why,", 1)),
    );
    desk.write("module", "kill -KILL $PPID");
    assert_eq!(Outcome::of(&mut desk.command(&sweep)).status, None);
    desk.write("module", MISS_ALL);
    desk.run(&sweep);
    let rows = desk.table("out/results.csv");
    assert_eq!(
        (rows.len(), &*rows[0]["status"], &*rows[0]["note"]),
        (1, "ok", "ask why")
    );
}

#[test]
fn a_command_comes_only_from_the_command_line() {
    let desk = Desk::new();
    desk.write("mark.sh", "touch marked");
    let command = "x=sh mark.sh {scene} {rays} {hits}";
    desk.write("theirs.toml", &format!("tracer = '{command}'"));
    desk.refuses("run theirs.toml", "a command in a file is never run");

    desk.run(&format!("sweep {SMALL} --device cpu --no-timing --out out"));
    let rows = desk.read("out/results.csv").replace("exhaustive", command);
    desk.write("out/results.csv", &rows);
    desk.refuses("explain --from out --ray 0", "never run");
    assert!(!desk.path("marked").exists());

    let gone = "sweep --tracer 'x=no-such-program {scene} {rays} {hits}' --out new";
    desk.refuses(gone, "`no-such-program`, which was not found");
    desk.refuses(
        &format!("sweep --tracer '{command}' --tracer '{command} 2'"),
        "two tracers are called `x`",
    );
    assert!(!desk.path("new").exists());
}

#[test]
fn a_program_that_cannot_be_asked_has_an_unsupported_row_that_passes_no_check() {
    let desk = Desk::new();
    let tracer = desk.script("picky", "echo 'it takes no t_min' >&2; exit 77");
    let sweep = format!("sweep {tracer} {SMALL} --out out");
    assert_says(
        &desk.exits(1, &format!("{sweep} --check")).err,
        "unsupported",
    );
    let row = desk.table("out/results.csv").remove(0);
    assert_eq!([&row["status"], &row["faults"]], ["unsupported", ""]);
    assert_says(&row["reason"], "it takes no t_min");
}

#[test]
fn embrees_adapter_exchanges_arrays() {
    let Ok(python) = std::env::var("RAYGAUGE_PYTHON") else {
        return leave_out(
            "python",
            "Embree's adapter; RAYGAUGE_PYTHON names a Python that has embreex",
        );
    };
    let desk = Desk::new();
    for file in ["with_embree.py", "program.py"] {
        desk.bring(&repository().join("examples/adapters").join(file), file);
    }
    let embree = |mode: &str| {
        let files = "{vertices.npy} {faces.npy} {rays.npy} {hits.npy} {times}";
        format!("--tracer '{mode}=\"{python}\" with_embree.py {files} {mode}'")
    };
    desk.run(&format!(
        "sweep {} {SMALL} --scale 1e-6..1e6:3 --rays random,segments --check --out out",
        embree("usual")
    ));
    assert!(desk.path("out/charts/loss-by-scale.png").is_file());
    for row in desk.table("out/results.csv") {
        assert_eq!([&row["samples"], &row["wrong_barycentrics"]], ["7", "0"]);
    }
    // An origin that the adapter moved to t_min would be rounded, and Embree blamed for it.
    let far = "--offset 1000 --rays segments --faults-only";
    desk.run(&format!(
        "sweep {} {SMALL} {far} --out far",
        embree("usual")
    ));
    assert_eq!(desk.table("far/results.csv")[0]["wrong_distance"], "0");
    let cracks_at_edges = |mode| {
        let grade = desk.json(&format!("grade {} --json", embree(mode)));
        not_passed(&grade).contains(&("edges", "not-watertight"))
    };
    assert_eq!(["usual", "robust"].map(cracks_at_edges), [true, false]);
}

#[test]
fn a_program_has_its_acne_and_leaks_counted_for_both_queries() {
    let desk = Desk::with_plain();
    let flags = "--scene room --triangles 120 --ray-count 2k --bias 0,0.02 --query closest,shadow";
    let rows = desk.bounces(&format!("{flags} {PLAIN}"));
    assert!(number(&rows[0], "self_hit_rate") > 0.3 && number(&rows[2], "leak_rate") > 0.01);
    for column in ["self_hits", "leaks"] {
        assert_eq!(
            [&rows[0][column], &rows[2][column]],
            [&rows[1][column], &rows[3][column]]
        );
    }
}
