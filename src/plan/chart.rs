//! The `[[chart]]` tables of an experiment.

use serde::{Deserialize, Deserializer, Serialize};

/// One chart that an experiment asks for. `charts::check` says whether it makes sense.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartSpec {
    /// The stem of its files. With none, one is made from the columns.
    pub name: String,
    /// With none, one is made from the columns.
    pub title: String,
    /// With none, `lines`.
    pub kind: String,
    pub x: String,
    /// One column, or for `lines` two, the second of which is dashed.
    #[serde(deserialize_with = "one_or_many")]
    pub y: Vec<String>,
    /// The column that colours a heat map.
    pub value: String,
    /// The axes that tell lines or bars apart. Any other that varies is added.
    #[serde(deserialize_with = "one_or_many")]
    pub series: Vec<String>,
    /// The axes that tell panels apart.
    #[serde(deserialize_with = "one_or_many")]
    pub facets: Vec<String>,
    /// The names of the `[[sweep]]` tables whose rows are drawn. With none, all rows are.
    #[serde(deserialize_with = "one_or_many")]
    pub sweep: Vec<String>,
    /// Whether the measured quantity is on a log scale. With none, its range decides.
    pub log: Option<bool>,
}

impl ChartSpec {
    pub const KEYS: &[&str] = &[
        "name", "title", "kind", "x", "y", "value", "series", "facets", "sweep", "log",
    ];
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a name in quotes, or an array of names"
    )]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(deserializer)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}
