//! Whether a row of `bounce` rays is safe, and the window of such rows along an axis.

use itertools::Itertools;

use super::onset::NOTICEABLE;
use crate::results::columns::{LEAK_RATE, SELF_HIT_RATE};
use crate::results::row::Row;

/// The share of rays that may have acne, and the share that may leak. It is `audit`'s default too.
pub const LIMIT: f64 = 0.001;

/// What the 95% intervals of a row's acne and leaks say about the limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SpawnOutcome {
    Safe,
    Acne,
    Leaks,
    Both,
    TooClose,
    /// The tracer loses so many hits or triangles that its lack of acne means nothing.
    Blind,
}

impl SpawnOutcome {
    pub fn is_surely_unsafe(self) -> bool {
        matches!(self, Self::Acne | Self::Leaks | Self::Both)
    }

    /// `None` for rays that leave no surface.
    pub fn of(row: &Row) -> Option<Self> {
        let flaws @ [acne, leaks] = [SELF_HIT_RATE.share(row)?, LEAK_RATE.share(row)?];
        Some(
            match (acne.is_surely_over(LIMIT), leaks.is_surely_over(LIMIT)) {
                (true, true) => Self::Both,
                (true, false) => Self::Acne,
                (false, true) => Self::Leaks,
                (false, false) if row.blind_share() > LIMIT || row.unseen_share() >= NOTICEABLE => {
                    Self::Blind
                }
                (false, false) if flaws.iter().all(|flaw| flaw.is_surely_under(LIMIT)) => {
                    Self::Safe
                }
                (false, false) => Self::TooClose,
            },
        )
    }
}

pub fn is_safe(row: &Row) -> bool {
    SpawnOutcome::of(row) == Some(SpawnOutcome::Safe)
}

/// The places of the first and the last row of the longest safe stretch in `curve`.
pub fn window(curve: &[&Row]) -> Option<[usize; 2]> {
    let safe = Vec::from_iter(curve.iter().positions(|row| is_safe(row)));
    let stretches = safe.chunk_by(|a, b| a + 1 == *b);
    let longest = stretches.rev().max_by_key(|stretch| stretch.len())?;
    Some([*longest.first()?, *longest.last()?])
}
