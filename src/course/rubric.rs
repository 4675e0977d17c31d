//! Which checks count towards a mark, and how much.

use super::checks::{COURSE_CHECKS, CourseCheck};
use crate::base::Result;
use crate::base::error::invalid;

/// The weight of each check that counts.
#[derive(Debug, Clone)]
pub struct Rubric(Vec<(&'static str, f64)>);

impl Default for Rubric {
    fn default() -> Self {
        Self(
            COURSE_CHECKS
                .iter()
                .map(|check| (check.name, check.weight))
                .collect(),
        )
    }
}

impl Rubric {
    pub const EMPTY: Self = Self(Vec::new());

    pub fn set(&mut self, check: &str, weight: f64) -> Result<()> {
        let name = CourseCheck::named(check)?.name;
        if !(0.0..=1e9).contains(&weight) {
            return Err(invalid!(
                "the weight of `{name}` must be from 0 to 1e9, not {weight}"
            ));
        }
        self.0.retain(|entry| entry.0 != name);
        self.0.push((name, weight));
        Ok(())
    }

    pub fn weight(&self, check: &str) -> f64 {
        self.0
            .iter()
            .find(|entry| entry.0 == check)
            .map_or(0.0, |entry| entry.1)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|entry| entry.1 == 0.0)
    }
}
