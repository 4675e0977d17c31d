//! Ends work early, for a caller that cannot let Ctrl-C end its process.
//!
//! The work unwinds, so that no half-made result can pass for a whole one, or for a tracer's failure.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local!(static OBEYED: OnceCell<StopSwitch> = const { OnceCell::new() });

/// What the work unwinds with.
pub struct Stopped;

/// Its clones share one state.
#[derive(Clone, Default)]
pub struct StopSwitch(Arc<AtomicBool>);

impl StopSwitch {
    /// The one that this thread obeys, to hand to a thread that it starts.
    pub fn of_this_thread() -> Self {
        OBEYED.with(|switch| switch.get().cloned().unwrap_or_default())
    }

    /// Makes this thread obey it for the rest of its life.
    pub fn obey(&self) {
        OBEYED.with(|switch| switch.set(self.clone()).ok());
    }

    pub fn press(&self) {
        self.0.store(true, Relaxed);
    }
}

/// Unwinds if this thread's switch has been pressed. Every long loop calls it.
#[inline]
pub fn stop_point() {
    if OBEYED.with(|switch| switch.get().is_some_and(|switch| switch.0.load(Relaxed))) {
        std::panic::resume_unwind(Box::new(Stopped));
    }
}
