//! The `[[chart]]` tables of an experiment.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

/// One chart that an experiment asks for. `charts::check` says whether it makes sense.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChartSpec {
    /// The stem of its files. With none, one is made from the columns.
    pub name: String,
    /// With none, it states what the rows show.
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
    /// For each axis that it names, the values whose rows are drawn.
    #[serde(rename = "where")]
    pub only: BTreeMap<String, Scalars>,
    #[serde(alias = "x-label")]
    pub x_label: String,
    #[serde(alias = "y-label")]
    pub y_label: String,
    #[serde(alias = "x-range")]
    pub x_range: Option<Scalars>,
    #[serde(alias = "y-range")]
    pub y_range: Option<Scalars>,
    pub highlight: Option<HighlightSpec>,
    pub footer: Option<FooterSpec>,
    #[serde(alias = "note")]
    pub notes: Option<NoteSpecs>,
    /// Whether 95% intervals are drawn.
    pub intervals: bool,
    /// For the value of a line, a bar or a panel, the name that it is shown under.
    #[serde(deserialize_with = "texts_by_value")]
    pub names: BTreeMap<String, String>,
    #[serde(alias = "colors", deserialize_with = "texts_by_value")]
    pub colours: BTreeMap<String, String>,
    /// The values that come first.
    pub order: Option<Scalars>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a text in quotes")]
pub enum Scalar {
    Number(f64),
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a number, a text in quotes, or an array of those"
)]
pub enum Scalars {
    One(Scalar),
    Many(Vec<Scalar>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`highlight` takes a value, an array of values, or a table such as { epsilon = 1e-7 }"
)]
pub enum HighlightSpec {
    Values(Scalars),
    ByAxis(BTreeMap<String, Scalars>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`footer` takes true, false, or a text in quotes"
)]
pub enum FooterSpec {
    Shown(bool),
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a note is a text in quotes, or a table with `text` and optionally `x` and `y`"
)]
pub enum NoteSpecs {
    Many(Vec<NoteSpec>),
    One(NoteSpec),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum NoteSpec {
    Text(String),
    Placed {
        text: String,
        x: Option<Scalar>,
        y: Option<Scalar>,
    },
}

impl ChartSpec {
    pub const KEYS: &[&str] = &[
        "name",
        "title",
        "kind",
        "x",
        "y",
        "value",
        "series",
        "facets",
        "sweep",
        "log",
        "where",
        "x_label",
        "y_label",
        "x_range",
        "y_range",
        "highlight",
        "footer",
        "notes",
        "intervals",
        "names",
        "colours",
        "order",
        // Other spellings.
        "note",
        "colors",
    ];
}

fn texts_by_value<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "expected a table of texts such as { lesson = \"…\", \"0.01\" = \"…\" }, where a value with a point in it needs quotes"
    )]
    enum TextsByValue {
        Table(BTreeMap<String, String>),
    }
    let TextsByValue::Table(texts) = TextsByValue::deserialize(deserializer)?;
    Ok(texts)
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
