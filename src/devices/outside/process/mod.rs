//! Runs a program to its end or to a deadline, and leaves none of its processes behind.

mod group;

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use self::group::ProcessGroup;
use super::interrupts;
use crate::base::parallel::lock;
use crate::base::stop::stop_point;

const POLL: Duration = Duration::from_millis(2);
/// How much of the error output a message shows.
const TAIL_BYTES: usize = 1000;
const TAIL_LINES: usize = 6;
/// The error output may take this long to end.
const GRACE: Duration = Duration::from_secs(2);

/// The exit status of a program that cannot be asked this, as of a skipped test in Automake and Meson.
const UNSUPPORTED_STATUS: i32 = 77;

pub enum RunOutcome {
    Answered(Duration),
    Unsupported,
    /// What went wrong, as the rest of a sentence about the program.
    Failed(String),
}

pub struct EndedRun {
    pub outcome: RunOutcome,
    /// The last lines of its error output.
    pub tail: String,
}

/// `folder` is this run's own, and may be removed if we are killed.
pub fn run(mut command: Command, folder: &Path, timeout: Duration) -> EndedRun {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    // Before the program can begin, so that its own times always fit in ours.
    let start = Instant::now();
    let mut group = match ProcessGroup::start(command, folder) {
        Ok(group) => group,
        Err(cause) => {
            return EndedRun {
                outcome: RunOutcome::Failed(format!("could not be started: {cause}")),
                tail: String::new(),
            };
        }
    };
    let kept = Arc::new(Mutex::new(Vec::new()));
    let reader = group.errors().map(|errors| {
        let kept = kept.clone();
        thread::spawn(move || keep_tail(errors, &kept))
    });
    let outcome = wait(&mut group, start, timeout);
    drop(group);

    // A process that has left the group would hold the pipe open for ever.
    let start = Instant::now();
    while reader.as_ref().is_some_and(|reader| !reader.is_finished()) && start.elapsed() < GRACE {
        thread::sleep(POLL);
    }
    let bytes = lock(&kept);
    let text = String::from_utf8_lossy(&bytes);
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let tail = lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
    EndedRun { outcome, tail }
}

fn keep_tail(mut errors: impl Read, kept: &Mutex<Vec<u8>>) {
    let mut piece = [0; 1 << 16];
    while let Ok(count @ 1..) = errors.read(&mut piece) {
        let mut kept = lock(kept);
        kept.extend(&piece[..count]);
        let excess = kept.len().saturating_sub(TAIL_BYTES);
        kept.drain(..excess);
    }
}

fn wait(group: &mut ProcessGroup, start: Instant, timeout: Duration) -> RunOutcome {
    let failure = loop {
        stop_point();
        match group.program_status() {
            Err(cause) => break format!("could not be waited for: {cause}"),
            Ok(Some(status)) => match status.code() {
                Some(0) => return RunOutcome::Answered(start.elapsed()),
                Some(UNSUPPORTED_STATUS) => return RunOutcome::Unsupported,
                _ => break format!("failed ({status})"),
            },
            Ok(None) if interrupts::is_pending() => break "was interrupted".into(),
            Ok(None) if start.elapsed() > timeout => {
                break format!(
                    "was stopped after {} s without an answer; if it is only slow, raise --timeout",
                    timeout.as_secs_f64()
                );
            }
            Ok(None) => thread::sleep(POLL),
        }
    };
    RunOutcome::Failed(failure)
}
