//! A column that charts, findings and comparisons read by name, and the values in it.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use self::Content::{Count, Name, OfRays, OfTrueHits, Real, Speed, Timed};
use super::columns::COLUMNS;
use super::row::Row;
use crate::base::numbers::Notation;
use crate::base::statistics::Share;
use crate::base::words::look_up;
use crate::base::{Result, numbers};
use crate::plan::axes::Axis;
use crate::plan::axis::Phrase;

/// One cell of a row.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Missing,
    Number(f64),
    Text(&'a str),
}

impl Value<'_> {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Missing, Self::Missing) => Ordering::Equal,
            (Self::Missing, _) | (Self::Number(_), Self::Text(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}

/// What a column holds, and how it is got from a row.
#[derive(Debug, Clone, Copy)]
pub enum Content {
    Name(fn(&Row) -> &str),
    Count(fn(&Row) -> Option<u64>),
    Real(fn(&Row) -> Option<f64>),
    /// Rays of some kind, among the true hits.
    OfTrueHits(fn(&Row) -> Option<u64>),
    /// Rays of some kind, among all rays.
    OfRays(fn(&Row) -> Option<u64>),
    /// Milliseconds, or anything else that follows from the time of a trace.
    Timed(fn(&Row, f64) -> Option<f64>),
    /// Work per second.
    Speed(fn(&Row) -> Option<f64>),
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    /// For an axis or a legend, with the unit.
    pub label: &'static str,
    pub content: Content,
    phrase: Phrase,
    pub axis: Option<Axis>,
    /// Where it stands among the results in the report's table, if it is shown there.
    pub table_place: Option<u8>,
    /// What `compare` calls its events, if more of them is a regression.
    pub compared_as: Option<&'static str>,
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Column {
    pub(super) const fn new(name: &'static str, label: &'static str, content: Content) -> Self {
        Self {
            name,
            label,
            content,
            phrase: Phrase::LabelBefore,
            axis: None,
            table_place: None,
            compared_as: None,
        }
    }

    pub(super) const fn of_axis(axis: Axis, name: &'static str, content: Content) -> Self {
        let description = axis.description();
        Self {
            axis: Some(axis),
            phrase: description.phrase,
            ..Self::new(name, description.label, content)
        }
    }

    /// For a saved column that is best computed again, so that it has an interval.
    pub(super) const fn read_as(self, content: Content) -> Self {
        Self { content, ..self }
    }

    pub(super) const fn phrased(self, phrase: Phrase) -> Self {
        Self { phrase, ..self }
    }

    pub(super) const fn in_table(self, place: u8) -> Self {
        Self {
            table_place: Some(place),
            ..self
        }
    }

    pub(super) const fn compared_as(self, events: &'static str) -> Self {
        Self {
            compared_as: Some(events),
            ..self
        }
    }

    pub const fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub fn named(name: &str) -> Result<Self> {
        look_up(
            "column",
            name,
            COLUMNS.iter().map(|&column| (column.name, column)),
        )
    }

    /// A row's value with every digit, so that it reads back exactly.
    pub fn exact_text(self, row: &Row) -> Option<String> {
        match (self.content, self.value(row)) {
            (Count(read), _) => read(row).map(|count| count.to_string()),
            (_, Value::Number(number)) => Some(format!("{number:?}")),
            (_, Value::Text(text)) => Some(text.into()),
            (_, Value::Missing) => None,
        }
    }

    /// A written value that says which axis it is of: `scale 0.01`, `1,280 triangles`.
    pub fn phrase_in(self, row: &Row, written: &str) -> String {
        match self.axis {
            Some(Axis::Triangles) => self.phrased(Phrase::Counted(row.shape())).phrase(written),
            _ => self.phrase(written),
        }
    }

    /// The same without a row, which would say whether a size counts triangles or spheres.
    pub fn phrase(self, written: &str) -> String {
        match self.phrase {
            _ if written == "none" && self.axis != Some(Axis::Spawn) => {
                format!("no {}", self.label)
            }
            Phrase::Alone => written.into(),
            Phrase::LabelBefore => format!("{} {written}", self.label),
            Phrase::LabelAfter => format!("{written} {}", self.label),
            Phrase::Before(words) => format!("{written} {words}"),
            Phrase::Counted(noun) if written == "1" => format!("1 {noun}"),
            Phrase::Counted(noun) => format!("{written} {noun}s"),
        }
    }

    /// Numbers that are not finite count as missing, and −0 as 0.
    pub fn value(self, row: &Row) -> Value<'_> {
        let number = match self.content {
            Name(read) if read(row).is_empty() => None,
            Name(read) => return Value::Text(read(row)),
            Count(read) => read(row).map(|count| count as f64),
            Real(read) | Speed(read) => read(row),
            OfTrueHits(_) | OfRays(_) => self.share(row).map(Share::rate),
            Timed(read) => row.time_ms.and_then(|time| read(row, time)),
        };
        number
            .filter(|n| n.is_finite())
            .map_or(Value::Missing, |n| Value::Number(n + 0.0))
    }

    pub fn number(self, row: &Row) -> Option<f64> {
        self.value(row).number()
    }

    pub fn share(self, row: &Row) -> Option<Share> {
        match self.content {
            OfTrueHits(read) => Share::new(read(row)?, row.true_hits?),
            OfRays(read) => Share::new(read(row)?, row.ray_count),
            _ => None,
        }
    }

    /// What a share is a share of.
    pub fn trial(self) -> Option<&'static str> {
        match self.content {
            OfTrueHits(_) => Some("true hit"),
            OfRays(_) => Some("ray"),
            _ => None,
        }
    }

    pub fn has_intervals(self) -> bool {
        !matches!(self.content, Name(_) | Count(_) | Real(_))
    }

    /// The 95% interval of a share, a time or a speed.
    pub fn interval(self, row: &Row) -> Option<[f64; 2]> {
        let ends = match self.content {
            Timed(read) => [read(row, row.time_low_ms?)?, read(row, row.time_high_ms?)?],
            Speed(read) => {
                let work = read(row)? * row.time_ms?;
                [work / row.time_high_ms?, work / row.time_low_ms?]
            }
            _ => self.share(row)?.interval(),
        };
        ends.iter().all(|end| end.is_finite()).then_some(ends)
    }

    /// Whether the judge's gate would pass a share: its whole interval is within the limit.
    pub fn is_surely_under(self, limit: f64, row: &Row) -> bool {
        self.share(row)
            .is_some_and(|share| share.is_surely_under(limit))
    }

    /// A value of this column, with `digits` significant digits where it has a choice.
    pub fn write(self, value: Value, notation: Notation, digits: usize) -> String {
        match (value, self.content) {
            (Value::Missing, _) => "none".into(),
            (Value::Text(text), _) => text.into(),
            (Value::Number(n), Count(_)) => numbers::count(n as u64),
            (Value::Number(n), OfTrueHits(_) | OfRays(_)) => notation.percent(n),
            (Value::Number(n), Speed(_)) => notation.prefixed(n),
            (Value::Number(n), _) => notation.number(n, digits),
        }
    }

    /// Numbers in rising order, names in the order in which they first appear.
    pub fn distinct<'a>(self, rows: &[&'a Row]) -> Vec<Value<'a>> {
        let mut seen = BTreeSet::new();
        let in_order: Vec<_> = rows
            .iter()
            .map(|row| self.value(row))
            .filter(|&value| seen.insert(value))
            .collect();
        if matches!(self.content, Name(_)) {
            in_order
        } else {
            seen.into_iter().collect()
        }
    }

    pub fn varies(self, rows: &[&Row]) -> bool {
        rows.windows(2)
            .any(|pair| self.value(pair[0]) != self.value(pair[1]))
    }
}
