//! Puts off Ctrl-C, `kill` and a hang-up while an outside program runs, until it and its files are gone.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::signal;
use signal_hook::flag::{register_conditional_default, register_usize};
use signal_hook::low_level::emulate_default_handler;

use crate::base::{Error, Result};

static IS_IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
/// The signal that is waiting, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Only the command line calls this, since a library's user has their own say over signals.
pub fn watch_interrupts() -> Result<()> {
    let watch = |signal| {
        register_conditional_default(signal, IS_IDLE.clone())?;
        register_usize(signal, PENDING.clone(), signal as usize).map(drop)
    };
    ending_signals()
        .into_iter()
        .try_for_each(watch)
        .map_err(|cause| Error::Failed(format!("cannot watch for Ctrl-C: {cause}")))
}

/// The signals by which people end a command, without those that our caller has us ignore, as
/// `nohup` does.
fn ending_signals() -> Vec<i32> {
    #[cfg(target_os = "linux")]
    if let Some(ignored) = ignored_signals() {
        use signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let mut signals = vec![SIGHUP, SIGINT, SIGQUIT, SIGTERM];
        signals.retain(|signal| ignored & (1 << (signal - 1)) == 0);
        return signals;
    }
    // Only Linux tells safe code which those are. Elsewhere a hang-up ends us at once, and the program with us.
    vec![signal::SIGINT, signal::SIGTERM]
}

/// A bit for each signal, from signal 1 up.
#[cfg(target_os = "linux")]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    u128::from_str_radix(mask?.trim(), 16).ok()
}

pub fn is_pending() -> bool {
    PENDING.load(SeqCst) != 0
}

/// Runs `work`, and only then lets a signal that came meanwhile end this process.
pub fn put_off_during<T>(work: impl FnOnce() -> T) -> T {
    IS_IDLE.store(false, SeqCst);
    let value = work();
    IS_IDLE.store(true, SeqCst);
    if is_pending() {
        emulate_default_handler(PENDING.load(SeqCst) as i32).ok();
    }
    value
}
