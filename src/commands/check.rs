//! The one gate behind `--check`, for `judge`, `sweep`, `run` and `audit`: whether a tracer's answers are good enough.

use serde::Serialize;

use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::base::statistics::Share;
use crate::base::{Error, Result};
use crate::present::findings::too_coarse;
use crate::present::names::spawn_method;
use crate::results::columns::{FALSE_ACCEPTANCE_RATE, LEAK_RATE, LOSS, SELF_HIT_RATE};
use crate::results::grouping::{AXES, describe, varying};
use crate::results::row::Row;

/// Under `--max-wrong`, a row counts as at most this many rays for each true hit. Otherwise the
/// rays that miss a thin mesh would pay for losing every hit on it.
const RAYS_FOR_EACH_HIT: u64 = 10;

#[derive(Debug, Clone, Copy)]
pub struct Check {
    pub rule: Rule,
    /// The share that may be wrong.
    pub limit: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rule {
    /// Of these very rays, all wrong answers together.
    WrongAnswers,
    /// The same, but not those that rounding explains.
    Faults,
    /// Each way to be wrong, over its whole 95% interval, so that it holds for other such rays too.
    EachRate,
}

/// What fails the check, or ends a range in which it passes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Loss,
    Collapsed,
    NeverHittable,
    Seams,
    Acne,
    Leaks,
    /// The rays cannot tell.
    TooFewHits,
    /// Nothing was tried beyond it.
    EndOfSearch,
}

#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Failure {
    #[serde(skip)]
    pub obstacle: Obstacle,
    pub why: String,
}

impl Obstacle {
    pub fn because(self, why: String) -> Failure {
        Failure {
            obstacle: self,
            why,
        }
    }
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
        self.failures(row, "")
            .into_iter()
            .next()
            .map(|first| first.why)
    }

    /// All the reasons. `place` follows a rate, and says where the rays were aimed.
    pub fn failures(&self, row: &Row, place: &str) -> Vec<Failure> {
        let why = match (row.faults, row.wrong_answers(), row.true_hits) {
            _ if !row.is_measured() => {
                Some(format!("it is {}, because {}", row.status, row.reason))
            }
            _ if self.rule == Rule::EachRate => return self.rates_over(row, place),
            (Some(faults), Some(wrong), Some(_)) => {
                self.excess(row, faults, wrong).or_else(|| blind_spot(row))
            }
            _ => Some("some of its counts are missing; measure it again with --overwrite".into()),
        };
        Vec::from_iter(why.map(|why| Obstacle::Loss.because(why)))
    }

    /// Whether this many events, in so many trials, are surely under the limit.
    pub fn allows(&self, events: u64, trials: u64) -> bool {
        Share::new(events, trials).is_some_and(|share| share.is_surely_under(self.limit))
    }

    /// Rays that leave a surface are held to their acne and leaks, and any others to their hits.
    fn rates_over(&self, row: &Row, place: &str) -> Vec<Failure> {
        let limit = Typed.percent(self.limit);
        let true_hits = row.true_hits.unwrap_or(0);
        let too_few = |why| vec![Obstacle::TooFewHits.because(why)];
        let rates = match row.is_bounce() {
            true if !self.allows(0, row.ray_count) => {
                let rays = counted(row.ray_count, "ray");
                return too_few(format!(
                    "{rays} cannot show acne and leaks under {limit}; raise --ray-count"
                ));
            }
            false if !self.allows(0, true_hits) => {
                let hits = counted(true_hits, "true hit");
                return too_few(format!(
                    "{hits}{place} cannot show a loss under {limit}; raise --ray-count, or try --rays faces"
                ));
            }
            true => vec![
                (Obstacle::Acne, SELF_HIT_RATE.share(row), "acne"),
                (Obstacle::Leaks, LEAK_RATE.share(row), "leaks"),
            ],
            false => vec![
                (Obstacle::Loss, LOSS.share(row), "true hits are lost"),
                (
                    Obstacle::Loss,
                    FALSE_ACCEPTANCE_RATE.share(row),
                    "rays get a false hit",
                ),
                (Obstacle::Loss, row.misplaced(), "true hits are misplaced"),
            ],
        };
        Vec::from_iter(rates.into_iter().filter_map(|(obstacle, share, what)| {
            let share = share.filter(|share| !share.is_surely_under(self.limit))?;
            let high = Typed.percent(share.interval()[1]);
            let excess = match row.is_bounce() {
                true => format!("{what} may reach {high}{place} under {}", spawn_method(row)),
                false => format!("up to {high} of {what}{place}"),
            };
            Some(obstacle.because(format!("{excess}, over --max-loss {limit}")))
        }))
    }

    /// How many answers are wrong, if that is more than is allowed.
    fn excess(&self, row: &Row, faults: u64, wrong: u64) -> Option<String> {
        let faults_only = self.rule == Rule::Faults;
        let wrong = if faults_only { faults } else { wrong };
        let true_hits = row.true_hits.unwrap_or_default();
        let rays = row.ray_count.min(RAYS_FOR_EACH_HIT * true_hits);
        if wrong as f64 <= self.limit * rays as f64 {
            return None;
        }
        let share = format!("{} of {}", count(wrong), counted(row.ray_count, "ray"));
        let mut limit = format!("over --max-wrong {}", short(self.limit));
        if rays < row.ray_count && self.limit > 0.0 {
            let hits = counted(true_hits, "true hit");
            limit += &format!(" (with {hits}, only {} of the rays count)", count(rays));
        }
        Some(match faults {
            _ if faults_only => format!("{share} with a fault, {limit}"),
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
        let failures = rows
            .iter()
            .filter_map(|row| Some((row, self.failure(row)?)));
        let mut failures = Vec::from_iter(failures);
        failures.sort_by_key(|(row, _)| std::cmp::Reverse(row.faults));
        let Some((row, why)) = failures.first() else {
            return Ok(());
        };
        let all = Vec::from_iter(rows);

        let setting = match describe(row, &varying(&AXES, &all)).as_str() {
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
