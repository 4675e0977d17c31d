//! The records of the tables beside `results.csv`.

use serde::{Deserialize, Serialize};

use crate::base::saved_word::Word;
use crate::base::words::{Cause, Severity, Verdict};

/// A line of `samples.csv`: one timing sample of a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub row: usize,
    pub time_ms: f64,
    /// An outside program reports only its own clock.
    pub host_ms: Option<f64>,
    pub suspect: bool,
}

/// A line of `worst_rays.csv`. Each row's worst ray comes first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorstRay {
    pub row: usize,
    pub ray: u64,
    pub verdict: Word<Verdict>,
    pub cause: Option<Word<Cause>>,
    pub t_error_ulps: Option<f64>,
    #[serde(default)]
    pub severity: Option<Word<Severity>>,
    #[serde(default)]
    pub margin_ulps: Option<f64>,
    /// 1 or 0, for a `bounce` ray. So is `leak`.
    #[serde(default)]
    pub self_hit: Option<u8>,
    #[serde(default)]
    pub leak: Option<u8>,
}

/// A line of `determinants.csv`: how many of a row's true hits have an f64 determinant whose
/// log10 magnitude is in `[log10_low, log10_high)`. Empty bins are left out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeterminantBin {
    pub row: usize,
    pub log10_low: f64,
    pub log10_high: f64,
    pub true_hits: u64,
}
