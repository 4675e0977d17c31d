//! Puts off Ctrl-C and `kill` while an outside program runs, until it and its files are gone.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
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
    [SIGINT, SIGTERM]
        .into_iter()
        .try_for_each(watch)
        .map_err(|cause| Error::Failed(format!("cannot watch for Ctrl-C: {cause}")))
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
