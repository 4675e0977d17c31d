//! Runs a program to its end or to a deadline, and leaves none of its processes behind.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::interrupts;
use crate::input::text::Parsed;

/// Every process of one run inherits this variable. So it can be found even after its parent has
/// gone, or if it has left the process group.
const MARK: &str = "RAYGAUGE_RUN";
const POLL: Duration = Duration::from_millis(2);
/// How much of the error output a message shows.
const TAIL_BYTES: usize = 1000;
const TAIL_LINES: usize = 6;
/// Ending the processes, and then their error output, may each take this long.
const GRACE: Duration = Duration::from_secs(2);

pub struct EndedRun {
    /// How long it ran, or what went wrong, as the rest of a sentence about the program.
    pub outcome: Parsed<Duration>,
    /// The last lines of its error output.
    pub tail: String,
}

/// `folder` is this run's own, and so marks its processes.
pub fn run(mut command: Command, folder: &Path, timeout: Duration) -> EndedRun {
    let command = command
        .env(MARK, folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(cause) => {
            return EndedRun {
                outcome: Err(format!("could not be started: {cause}")),
                tail: String::new(),
            };
        }
    };
    let kept = Arc::new(Mutex::new(Vec::new()));
    let reader = child.stderr.take().map(|errors| {
        let kept = kept.clone();
        thread::spawn(move || keep_tail(errors, &kept))
    });
    let outcome = wait(&mut child, timeout);
    end_all(&mut child, folder);

    // A process that could not be ended would hold the pipe open for ever.
    let start = Instant::now();
    while reader.as_ref().is_some_and(|reader| !reader.is_finished()) && start.elapsed() < GRACE {
        thread::sleep(POLL);
    }
    let bytes = kept.lock().unwrap_or_else(PoisonError::into_inner);
    let text = String::from_utf8_lossy(&bytes);
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
    EndedRun { outcome, tail }
}

fn keep_tail(mut errors: impl Read, kept: &Mutex<Vec<u8>>) {
    let mut piece = [0; 1 << 16];
    while let Ok(count @ 1..) = errors.read(&mut piece) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&piece[..count]);
        let excess = kept.len().saturating_sub(TAIL_BYTES);
        kept.drain(..excess);
    }
}

fn wait(child: &mut Child, timeout: Duration) -> Parsed<Duration> {
    let start = Instant::now();
    loop {
        match child.try_wait() {
            Err(cause) => return Err(format!("could not be waited for: {cause}")),
            Ok(Some(status)) if status.success() => return Ok(start.elapsed()),
            Ok(Some(status)) => return Err(format!("failed ({status})")),
            Ok(None) if interrupts::is_pending() => return Err("was interrupted".into()),
            Ok(None) if start.elapsed() > timeout => {
                return Err(format!(
                    "was stopped after {} s without an answer; if it is only slow, raise --timeout",
                    timeout.as_secs_f64()
                ));
            }
            Ok(None) => thread::sleep(POLL),
        }
    }
}

/// Kills the program, and all that it started. They may start more meanwhile, so it looks again.
fn end_all(child: &mut Child, folder: &Path) {
    let mut mark = OsString::from(format!("{MARK}="));
    mark.push(folder);
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_environ(UpdateKind::Always);
    let start = Instant::now();
    while let (Ok(mut system), true) = (System::new(), start.elapsed() < GRACE) {
        // The number of a process that has been waited for may already be another's.
        let root = matches!(child.try_wait(), Ok(None)).then(|| Pid::from_u32(child.id()));
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let family = family(&system, |process| {
            Some(process.pid()) == root || process.environ().contains(&mark)
        });
        if family.is_empty() {
            break;
        }
        for process in family.iter().filter_map(|&pid| system.process(pid)) {
            process.kill();
        }
        thread::sleep(POLL);
    }
    child.kill().ok();
    child.wait().ok();
}

/// The processes that are `ours`, with their descendants, which may have cleared their environment.
fn family(system: &System, is_ours: impl Fn(&Process) -> bool) -> HashSet<Pid> {
    let mut family = HashSet::new();
    loop {
        let belongs = |process: &&Process| {
            is_ours(process) || process.parent().is_some_and(|pid| family.contains(&pid))
        };
        let members = system.processes().values().filter(belongs);
        let grown = HashSet::from_iter(members.map(Process::pid));
        if grown == family {
            return family;
        }
        family = grown;
    }
}
