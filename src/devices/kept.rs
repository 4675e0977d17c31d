//! A value that is made when it is first needed, by work that may fail.

use crate::base::Result;

/// What `place` holds, or else what `make` gives, which it then holds.
pub fn kept<T>(place: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match place {
        Some(known) => Ok(known),
        empty => Ok(empty.insert(make()?)),
    }
}
