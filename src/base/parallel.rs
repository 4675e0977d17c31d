//! Small helpers for work that is shared among threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Fewer items than this are not worth waking another thread for.
pub const TASK_ITEMS: usize = 1 << 15;

/// The numbers of some rays. Rayon's own tasks would be so long that most cores wait for the last.
pub fn in_tasks(rays: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..rays)
        .into_par_iter()
        .with_min_len(256)
        .with_max_len(2048)
}

/// The place of the first item that `is_wanted`.
pub fn first_where<T: Sync>(items: &[T], is_wanted: impl Fn(&T) -> bool + Sync) -> Option<usize> {
    let parts = items.par_chunks(TASK_ITEMS).enumerate();
    parts.find_map_first(|(part, items)| {
        Some(part * TASK_ITEMS + items.iter().position(&is_wanted)?)
    })
}

/// A thread that panicked has already ended the work, so what it left behind does no harm.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
