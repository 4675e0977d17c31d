//! Values that a chart names, as in `where` and `highlight`, and the rows that have them.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::base::Result;
use crate::base::error::invalid;
use crate::base::numbers::Notation::Typed;
use crate::input::values::number;
use crate::plan::chart::{Scalar, Scalars};
use crate::results::column::{Column, Content, Value};
use crate::results::columns::{DEVICE, RELATIVE_EPSILON, SWEEP};
use crate::results::grouping::AXES;
use crate::results::row::Row;

/// Charts write three digits, and a value may be named as it is written.
const AS_WRITTEN: f64 = 0.005;
const MOST_LISTED: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Wanted {
    pub text: String,
    pub number: Option<f64>,
}

impl Wanted {
    pub fn read(scalar: &Scalar) -> Result<Self> {
        match scalar {
            &Scalar::Number(value) if value.is_finite() => Ok(Self {
                text: Typed.number(value, 9),
                number: Some(value + 0.0),
            }),
            Scalar::Number(value) => Err(invalid!("{value} is not a finite number")),
            Scalar::Text(text) => Ok(Self::typed(text)),
        }
    }

    /// A text may be a list, as on the command line.
    pub fn read_all(scalars: &Scalars) -> Result<Vec<Self>> {
        match scalars {
            Scalars::One(Scalar::Text(list)) => Ok(list.split(',').map(Self::typed).collect()),
            Scalars::One(one) => Ok(vec![Self::read(one)?]),
            Scalars::Many(many) => many.iter().map(Self::read).collect(),
        }
    }

    pub fn typed(text: &str) -> Self {
        let text = text.trim();
        let value = match text.strip_suffix('%') {
            Some(percent) => number(percent.trim()).map(|percent| percent / 100.0),
            None => number(text),
        };
        Self {
            text: text.into(),
            number: value.ok().filter(|value| value.is_finite()),
        }
    }

    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// Those of a column's `values` that it names.
    pub fn among<'a>(&self, column: Column, values: &[Value<'a>]) -> Vec<Value<'a>> {
        let tolerance = match column.content {
            Content::Count(_) => 0.0,
            _ => AS_WRITTEN,
        };
        let error = |value: &Value| {
            let [own, other] = [self.number?, value.number()?];
            Some((own - other).abs()).filter(|error| *error <= tolerance * own.abs())
        };
        let near = values
            .iter()
            .filter_map(|value| Some((error(value)?, *value)));
        let nearest = near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|found| found.1);
        let own = self.text.to_lowercase();
        let is_named = |value: &Value| match value {
            Value::Text(name) if column == DEVICE => name.to_lowercase().contains(&own),
            Value::Text(name) => name.to_lowercase() == own,
            _ => false,
        };
        Vec::from_iter(values.iter().copied().filter(is_named).chain(nearest))
    }
}

pub fn is_axis(column: &Column) -> bool {
    AXES.contains(column) || [SWEEP, RELATIVE_EPSILON].contains(column)
}

pub fn check_axis(column: &Column) -> Result<()> {
    let name = column.name;
    match is_axis(column) {
        true => Ok(()),
        false => Err(invalid!(
            "`{name}` is a result, where an axis such as `scale` is needed"
        )),
    }
}

/// For some axes, the values that a row may have.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RowFilter(pub Vec<(Column, Vec<Wanted>)>);

impl RowFilter {
    pub fn read(table: &BTreeMap<String, Scalars>) -> Result<Self> {
        let entry = |(name, scalars): (&String, &Scalars)| {
            let column = Column::named(&name.replace('-', "_"))?;
            check_axis(&column)?;
            Ok((column, Wanted::read_all(scalars)?))
        };
        table.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    /// The rows that have these values. With `or_lacking`, so does a row without the axis, as a
    /// kernel without an epsilon suits every epsilon.
    pub fn apply<'a>(&self, rows: &[&'a Row], or_lacking: bool) -> Vec<&'a Row> {
        let mut kept = rows.to_vec();
        for (column, wanted) in &self.0 {
            let all = column.distinct(rows);
            let mut values = Vec::from_iter(wanted.iter().flat_map(|one| one.among(*column, &all)));
            values.extend((or_lacking && !values.is_empty()).then_some(Value::Missing));
            kept.retain(|row| values.contains(&column.value(row)));
        }
        kept
    }

    /// Refuses a value that none of the rows has.
    pub fn check(&self, rows: &[&Row]) -> Result<()> {
        self.0
            .iter()
            .try_for_each(|(column, wanted)| check_among(wanted, &[*column], rows))
    }
}

/// Refuses a value that the rows have in none of these columns, and says which they do have.
pub fn check_among(wanted: &[Wanted], columns: &[Column], rows: &[&Row]) -> Result<()> {
    let is_in =
        |one: &Wanted, &column: &Column| !one.among(column, &column.distinct(rows)).is_empty();
    let is_unknown = |one: &&Wanted| !columns.iter().any(|column| is_in(one, column));
    let Some(unknown) = wanted.iter().find(is_unknown) else {
        return Ok(());
    };
    let choices = |column: &Column| {
        let mut values = column.distinct(rows);
        values.retain(|value| *value != Value::Missing);
        let mut values = Vec::from_iter(values.into_iter().map(|value| match value {
            Value::Number(number) if matches!(column.content, Content::Count(_)) => {
                number.to_string()
            }
            _ => column.write(value, Typed, 4),
        }));
        if values.len() > MOST_LISTED {
            let middle = MOST_LISTED / 2..values.len() - MOST_LISTED / 2;
            values.splice(middle, ["…".into()]);
        }
        match values.is_empty() {
            true => format!("they have no {}", column.name),
            false => format!("their {} is {}", column.name, values.join(", ")),
        }
    };
    let choices = match columns {
        [] => "the chart has no lines or bars that an axis tells apart".into(),
        _ => columns.iter().map(choices).join("; "),
    };
    let value = &unknown.text;
    Err(invalid!("none of the rows has `{value}`: {choices}"))
}
