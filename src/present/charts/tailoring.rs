//! What a `[[chart]]` table says about its rows, labels, ranges, highlight, footer and notes.

use super::styling::Styling;
use super::wanted::{RowFilter, Wanted};
use crate::base::Result;
use crate::base::error::invalid;
use crate::plan::chart::{
    ChartSpec, FooterSpec, HighlightSpec, NoteSpec, NoteSpecs, Scalar, Scalars,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tailoring {
    pub only: RowFilter,
    /// For `x` and `y`. An empty one leaves the column's own.
    pub labels: [String; 2],
    pub ranges: [Option<[f64; 2]>; 2],
    /// With none, the course's epsilon is highlighted among others.
    pub highlight: Option<Highlight>,
    /// In place of the one that is computed.
    pub footer: Option<String>,
    pub notes: Vec<ChartNote>,
    pub intervals: bool,
    pub styling: Styling,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Highlight {
    /// Of whichever axis tells the lines or bars apart.
    Values(Vec<Wanted>),
    Rows(RowFilter),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ChartNote {
    pub text: String,
    /// Its `x` and `y`.
    pub at: [Option<Wanted>; 2],
}

impl Tailoring {
    pub fn read(spec: &ChartSpec) -> Result<Self> {
        let highlight = |highlight: &HighlightSpec| match highlight {
            HighlightSpec::Values(values) => Wanted::read_all(values).map(Highlight::Values),
            HighlightSpec::ByAxis(table) => RowFilter::read(table).map(Highlight::Rows),
        };
        let notes = match &spec.notes {
            None => &[][..],
            Some(NoteSpecs::One(note)) => std::slice::from_ref(note),
            Some(NoteSpecs::Many(notes)) => notes,
        };
        Ok(Self {
            only: under("where", RowFilter::read(&spec.only))?,
            labels: [spec.x_label.clone(), spec.y_label.clone()],
            ranges: [
                under("x_range", spec.x_range.as_ref().map(range).transpose())?,
                under("y_range", spec.y_range.as_ref().map(range).transpose())?,
            ],
            highlight: under(
                "highlight",
                spec.highlight.as_ref().map(highlight).transpose(),
            )?,
            footer: match &spec.footer {
                None | Some(FooterSpec::Shown(true)) => None,
                Some(FooterSpec::Shown(false)) => Some(String::new()),
                Some(FooterSpec::Text(text)) => Some(text.clone()),
            },
            notes: under("notes", notes.iter().map(note).collect())?,
            intervals: spec.intervals,
            styling: Styling::read(spec)?,
        })
    }

    /// Whether a number is in the range of `x`, which is side 0, or of `y`.
    pub fn admits(&self, side: usize, number: f64) -> bool {
        /// A range of axis values is computed, so its 0.01 may differ from one that is typed.
        const SLACK: f64 = 1e-9;
        self.ranges[side].is_none_or(|[low, high]| {
            (low - SLACK * low.abs()..=high + SLACK * high.abs()).contains(&number)
        })
    }
}

/// Says which key an error is about.
pub fn under<T>(key: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|cause| invalid!("`{key}`: {cause}"))
}

fn range(ends: &Scalars) -> Result<[f64; 2]> {
    let ends = match ends {
        Scalars::One(Scalar::Text(text)) => {
            Wanted::read_all(&Scalars::One(Scalar::Text(text.replace("..", ","))))?
        }
        _ => Wanted::read_all(ends)?,
    };
    match Vec::from_iter(ends.iter().map(|end| end.number))[..] {
        [Some(low), Some(high)] if low < high && (high - low).is_finite() => Ok([low, high]),
        _ => Err(invalid!(
            "a range is two numbers, the smaller first, such as [0.001, 1] or [0, \"50%\"]"
        )),
    }
}

fn note(spec: &NoteSpec) -> Result<ChartNote> {
    let (text, x, y) = match spec {
        NoteSpec::Text(text) => (text, &None, &None),
        NoteSpec::Placed { text, x, y } => (text, x, y),
    };
    let [x, y] = [x, y].map(|place| place.as_ref().map(Wanted::read).transpose());
    Ok(ChartNote {
        text: text.clone(),
        at: [x?, y?],
    })
}
