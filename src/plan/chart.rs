//! The `[[chart]]` tables of an experiment.

use serde::{Deserialize, Serialize};

/// One chart that an experiment asks for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartSpec {
    pub name: String,
}
