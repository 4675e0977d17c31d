//! `--check` for `judge`, `sweep` and `run`: whether a tracer's answers are good enough.

use crate::base::numbers::{count, counted, short};
use crate::base::{Error, Result};
use crate::present::findings::too_coarse;
use crate::results::grouping::{AXES, describe};
use crate::results::row::Row;

/// Under `--max-wrong`, a row counts as at most this many rays for each true hit. Otherwise the
/// rays that miss a thin mesh would pay for losing every hit on it.
const RAYS_FOR_EACH_HIT: u64 = 10;

#[derive(Debug, Clone, Copy)]
pub struct Check {
    /// Wrong answers that rounding explains are not counted.
    pub faults_only: bool,
    /// The share of the rays that may be counted.
    pub max_wrong: f64,
}

/// Why a row would look fine even if its tracer had a bug.
pub fn blind_spot(row: &Row) -> Option<String> {
    if row.true_hits == Some(0) {
        return Some(
            "no ray truly hits anything, so a tracer that always misses would be right".into(),
        );
    }
    too_coarse(row)
}

impl Check {
    /// Why a row does not pass, unless it was measured, could have shown a bug, and shows none.
    pub fn failure(&self, row: &Row) -> Option<String> {
        if !row.is_measured() {
            return Some(format!("it is {}, because {}", row.status, row.reason));
        }
        match (row.faults, row.wrong_answers(), row.true_hits) {
            (Some(faults), Some(wrong), Some(_)) => {
                self.excess(row, faults, wrong).or_else(|| blind_spot(row))
            }
            _ => Some("some of its counts are missing; measure it again with --overwrite".into()),
        }
    }

    /// How many answers are wrong, if that is more than is allowed.
    fn excess(&self, row: &Row, faults: u64, wrong: u64) -> Option<String> {
        let wrong = if self.faults_only { faults } else { wrong };
        let true_hits = row.true_hits.unwrap_or_default();
        let rays = row.ray_count.min(RAYS_FOR_EACH_HIT * true_hits);
        if wrong as f64 <= self.max_wrong * rays as f64 {
            return None;
        }
        let share = format!("{} of {}", count(wrong), counted(row.ray_count, "ray"));
        let mut limit = format!("over --max-wrong {}", short(self.max_wrong));
        if rays < row.ray_count && self.max_wrong > 0.0 {
            let hits = counted(true_hits, "true hit");
            limit += &format!(" (with {hits}, only {} of the rays count)", count(rays));
        }
        Some(match faults {
            _ if self.faults_only => format!("{share} with a fault, {limit}"),
            0 => format!(
                "{share} wrong, {limit}; rounding explains them all, and --faults-only ignores that"
            ),
            _ => format!(
                "{share} wrong, {limit}, with {} among them",
                counted(faults, "fault")
            ),
        })
    }

    /// Fails unless every row passes.
    pub fn every_row(&self, rows: &[Row]) -> Result<()> {
        let mut failures = Vec::from_iter(
            rows.iter()
                .filter_map(|row| Some((row, self.failure(row)?))),
        );
        failures.sort_by_key(|(row, _)| std::cmp::Reverse(row.faults));
        let Some((row, why)) = failures.first() else {
            return Ok(());
        };
        let all = Vec::from_iter(rows);
        let varying = Vec::from_iter(AXES.iter().copied().filter(|axis| axis.varies(&all)));
        let setting = match describe(row, &varying).as_str() {
            "" => String::new(),
            setting => format!(" ({setting})"),
        };
        Err(Error::Failed(format!(
            "the check fails for {} of {}. The worst is row {}{setting}: {why}",
            count(failures.len() as u64),
            counted(rows.len() as u64, "row"),
            row.row
        )))
    }
}
