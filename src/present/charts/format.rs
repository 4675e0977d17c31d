//! Writes all the values of an axis alike, and no two of them the same.

use itertools::Itertools;

use crate::base::numbers::Notation::Typeset;
use crate::base::numbers::{needs_power, round};
use crate::present::marks::without_middle;
use crate::results::column::{Column, Content, Value};
use crate::results::row::Row;

/// Letters of a name. A longer one loses its middle, since file names often differ at the end.
const LONGEST_NAME: usize = 48;

#[derive(Debug, Clone, Copy)]
pub struct ValueFormat {
    digits: usize,
    powers: bool,
}

impl ValueFormat {
    pub const USUAL: Self = Self {
        digits: 3,
        powers: false,
    };

    pub fn of(column: Column, rows: &[&Row]) -> Self {
        let values = column.distinct(rows).into_iter();
        let numbers = Vec::from_iter(values.filter_map(Value::number));
        let rounded = |digits| numbers.iter().map(move |&number| round(number, digits));
        let tell_apart = |&digits: &usize| rounded(digits).dedup().count() == numbers.len();
        // Values that agree in nine digits are one value to the device.
        let usual = Self::USUAL.digits;
        let digits = (usual..=9).find(tell_apart).unwrap_or(usual);
        let powers = rounded(digits).any(needs_power);
        Self { digits, powers }
    }

    pub fn write(self, column: Column, value: Value) -> String {
        match (value, column.content) {
            (Value::Number(number), Content::Real(_)) if self.powers => {
                Typeset.scientific(number, self.digits)
            }
            (Value::Text(name), _) if name.chars().count() > LONGEST_NAME => {
                without_middle(&Vec::from_iter(name.chars()), LONGEST_NAME - 1)
            }
            _ => column.write(value, Typeset, self.digits),
        }
    }
}
