//! The command among other processes: signals, streams that fail, and limits on memory.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::programs::SMALL;
use super::*;

const SWEEP: &str = "sweep --triangles 80 --ray-count 256 --no-timing --out out";
/// A tracer that starts a second process in its first run, and misses every ray once the file `go` is there.
const WAITING: &str =
    "[ -e started ] || { sleep 600 & echo $! >> pids; echo $$ >> pids; touch started; }
    until [ -e go ]; do sleep 0.01; done
    (echo ray,primitive,t; tail -n +2 \"$1\" | sed 's/,.*/,-1,0/') > \"$2\"";

/// Waits for what is sure to happen unless there is a fault.
#[track_caller]
fn eventually(has_happened: impl Fn() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(50));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(test)]
impl Desk {
    /// The command, after these lines of shell code.
    fn after(&self, preparation: &str, line: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{preparation}\nexec \"$0\" {line}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_raygauge")]);
        shell.current_dir(&self.0);
        shell
    }

    /// A sweep whose tracer is waiting. It leads a group of its own, as a job in a terminal does.
    fn waiting_sweep(&self, preparation: &str) -> Child {
        self.write("wait.sh", WAITING);
        std::fs::create_dir(self.path("tmp")).unwrap();
        let tracer = "--tracer 'wait=sh wait.sh {rays} {hits} {scene}'";
        let mut sweep = self.after(preparation, &format!("{SWEEP} {tracer}"));
        sweep.env("TMPDIR", self.path("tmp")).process_group(0);
        let sweep = sweep
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually(|| self.path("started").exists());
        sweep
    }

    /// Whether any process still runs whose number is in the file `pids`. It must have `count` of them.
    pub(super) fn has_survivor(&self, count: usize) -> bool {
        let pids = self.read("pids");
        assert_eq!(pids.lines().count(), count);
        pids.lines().any(|pid| {
            let pid = sysinfo::Pid::from_u32(pid.parse().unwrap());
            let mut system = sysinfo::System::new().unwrap();
            system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), true);
            let status = system.process(pid).map(sysinfo::Process::status);
            status.is_some_and(|status| status != sysinfo::ProcessStatus::Zombie)
        })
    }

    /// Whether the waiting tracer's processes and files are gone.
    fn is_tidy(&self) -> bool {
        !self.has_survivor(2) && std::fs::read_dir(self.path("tmp")).unwrap().count() == 0
    }
}

#[test]
fn ending_raygauge_ends_the_program_too() {
    let desk = Desk::new();
    let hang = desk.script(
        "hang",
        "sleep 600 & echo $! >> pids; echo $$ >> pids; touch started; wait",
    );
    let mut sweep = desk.command(&format!("sweep {hang} {SMALL} --out out"));
    let mut sweep = sweep.stderr(Stdio::null()).spawn().unwrap();
    eventually(|| desk.path("started").exists());
    kill_process(Pid::from_child(&sweep), Signal::TERM).unwrap();
    assert_eq!(sweep.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert!(!desk.has_survivor(2));
    assert!(desk.table("out/results.csv").is_empty());
}

#[test]
fn whatever_ends_raygauge_ends_the_tracer() {
    // These tests may run under `nohup`. A child inherits an ignored signal, but not a caught one.
    let caught = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(Signal::HUP.as_raw(), caught).unwrap();
    // A shell has its background jobs ignore SIGINT and SIGQUIT, and these tests may be one.
    for signal in [Signal::HUP, Signal::TERM, Signal::USR1, Signal::KILL] {
        let desk = Desk::new();
        let mut sweep = desk.waiting_sweep("");
        assert!(!desk.is_tidy());
        kill_process_group(Pid::from_child(&sweep), signal).unwrap();
        assert_eq!(sweep.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually(|| desk.is_tidy());
    }
}

#[test]
fn a_hang_up_under_nohup_ends_nothing() {
    let desk = Desk::new();
    let mut sweep = desk.waiting_sweep("trap '' HUP");
    kill_process_group(Pid::from_child(&sweep), Signal::HUP).unwrap();
    desk.write("go", "");
    assert!(sweep.wait().unwrap().success());
    assert_eq!(desk.table("out/results.csv")[0]["status"], "ok");
    eventually(|| desk.is_tidy());
}

#[test]
fn rows_are_saved_when_standard_error_is_closed_or_full() {
    let without_reader = || Stdio::from(std::io::pipe().unwrap().1);
    let mut redirections = vec!["", "exec 2>&-"];
    if cfg!(target_os = "linux") {
        redirections.push("exec 2>/dev/full");
    }
    for redirection in redirections {
        let desk = Desk::new();
        for (line, status) in [
            (&*format!("{SWEEP} --device cpu --scale 1,2"), 0),
            ("sweep --no-such-flag", 2),
            ("plot no-such-folder", 2),
        ] {
            let output = desk
                .after(redirection, line)
                .stderr(without_reader())
                .output();
            assert_eq!(
                output.unwrap().status.code(),
                Some(status),
                "{redirection}: {line}"
            );
        }
        assert_eq!(desk.table("out/results.csv").len(), 2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn pictures_that_do_not_fit_in_memory_are_refused_before_any_work() {
    let desk = Desk::new();
    desk.run(&format!("{SWEEP} --device cpu --scale 1,0.001"));
    desk.write("e.toml", "[[image]]\nname = 'view'\nsize = '8000x8000'");
    for limit in ["ulimit -v 700000", "ulimit -d 700000"] {
        let run = |line| Outcome::of(desk.after(limit, line).env("RAYON_NUM_THREADS", "2"));
        for line in [
            "render --device cpu --size 8000x8000 --out a.png",
            "render --device cpu --size 2000x2000 --scale 1..2:12 --out a.png",
            "render --device cpu --size 1x1 --scale 1..2:200 --epsilon 1..2:200 --out a.png",
            "plot out --size 8000x8000",
            "sweep --device cpu --size 8000x8000 --out new",
            "run e.toml --device cpu --out new",
        ] {
            let outcome = run(line);
            assert_eq!(outcome.status, Some(2), "{line}: {}", outcome.err);
            assert_says(
                &outcome.err,
                "`ulimit` allows only 0.67 GiB; ask for fewer pixels",
            );
        }
        assert!(!desk.path("new").exists());
        assert_eq!(
            run("render --device cpu --size 64x64 --out a.png").status,
            Some(0)
        );
    }
}
