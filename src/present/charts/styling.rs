//! The names, colours and order that a `[[chart]]` table gives to its lines, bars and panels.

use itertools::{Itertools, chain};
use plotters::style::RGBColor;

use super::tailoring::under;
use super::wanted::{Wanted, check_among};
use crate::base::Result;
use crate::base::error::invalid;
use crate::plan::chart::ChartSpec;
use crate::present::look::{Colour, Look};
use crate::results::column::{Column, Value};
use crate::results::columns::{DEVICE, KERNEL, LOOP, TRACER};
use crate::results::row::Row;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Styling {
    names: Vec<(Wanted, String)>,
    colours: Vec<(Wanted, Colour)>,
    order: Vec<Wanted>,
}

/// Something given to each of some values of the axes, in the order in which it was given.
pub struct ByValue<'a, T>(Vec<(Column, Value<'a>, T)>);

/// A [`Styling`] with its values found among a chart's rows.
pub struct RowStyling<'a> {
    pub names: ByValue<'a, &'a str>,
    pub colours: ByValue<'a, Colour>,
    pub places: ByValue<'a, usize>,
}

impl Styling {
    pub fn read(spec: &ChartSpec) -> Result<Self> {
        let name = |(value, name): (&String, &String)| match name.trim() {
            "" => Err(invalid!("the name for `{value}` is empty")),
            name => Ok((Wanted::typed(value), name.into())),
        };
        let colour = |(value, text): (&String, &String)| match text.parse() {
            Ok(svgtypes::Color {
                red,
                green,
                blue,
                alpha: u8::MAX,
            }) => Ok((Wanted::typed(value), RGBColor(red, green, blue))),
            _ => Err(invalid!(
                "`{text}` is not a solid colour; write one such as \"crimson\" or \"#005a9c\""
            )),
        };
        if let Some(twice) = spec
            .names
            .values()
            .map(|name| name.trim())
            .duplicates()
            .next()
        {
            return under(
                "names",
                Err(invalid!("two values are both named `{twice}`")),
            );
        }
        let order = spec.order.as_ref().map(Wanted::read_all).transpose();
        Ok(Self {
            names: under("names", spec.names.iter().map(name).collect())?,
            colours: under("colours", spec.colours.iter().map(colour).collect())?,
            order: under("order", order)?.unwrap_or_default(),
        })
    }

    pub fn among<'a>(&'a self, axes: &[Column], rows: &[&'a Row]) -> RowStyling<'a> {
        let names = self
            .names
            .iter()
            .map(|(value, name)| (value, name.as_str()));
        let colours = self.colours.iter().map(|(value, colour)| (value, *colour));
        RowStyling {
            names: ByValue::find(names, axes, rows),
            colours: ByValue::find(colours, axes, rows),
            places: ByValue::find(self.order.iter().zip(0..), axes, rows),
        }
    }

    /// Refuses a value that is neither on these axes nor one of the `parts` that the kind of chart has.
    /// Only the axes that are `coloured` can be given a colour.
    pub fn check(
        &self,
        [axes, coloured]: [&[Column]; 2],
        parts: &[&str],
        rows: &[&Row],
    ) -> Result<()> {
        let check = |key: &str, values: Vec<&Wanted>, axes: &[Column]| {
            let others = values
                .into_iter()
                .filter(|value| !parts.iter().any(|part| value.is(part)));
            let outcome = check_among(&Vec::from_iter(others.cloned()), axes, rows);
            under(
                key,
                outcome.map_err(|cause| match parts {
                    [] => cause,
                    _ => invalid!("{cause}; the parts of this chart are {}", parts.join(", ")),
                }),
            )
        };
        check(
            "names",
            self.names.iter().map(|entry| &entry.0).collect(),
            axes,
        )?;
        check(
            "colours",
            self.colours.iter().map(|entry| &entry.0).collect(),
            coloured,
        )?;
        under("order", check_among(&self.order, axes, rows))
    }

    /// The label and the look of a part that the kind of chart has, such as `acne`.
    pub fn part(&self, word: &str, label: &str, look: Look) -> (String, Look) {
        let name = self.names.iter().find(|(value, _)| value.is(word));
        let colour = self.colours.iter().find(|(value, _)| value.is(word));
        (
            name.map_or(label, |(_, name)| name).into(),
            colour.map_or(look, |&(_, colour)| look.in_colour(colour)),
        )
    }
}

impl<'a, T: Copy> ByValue<'a, T> {
    fn find(
        given: impl Iterator<Item = (&'a Wanted, T)>,
        axes: &[Column],
        rows: &[&'a Row],
    ) -> Self {
        let mut found = Vec::new();
        for (wanted, gift) in given {
            for &axis in axes {
                let values = wanted.among(axis, &axis.distinct(rows));
                found.extend(values.into_iter().map(|value| (axis, value, gift)));
            }
        }
        Self(found)
    }

    pub fn of_value(&self, axis: Column, value: Value) -> Option<T> {
        let found = self.0.iter().find(|own| own.0 == axis && own.1 == value);
        found.map(|own| own.2)
    }

    /// The first that one of a row's values has.
    pub fn of_row(&self, row: &Row, axes: &[Column]) -> Option<T> {
        let has = |own: &&(Column, Value, T)| axes.contains(&own.0) && own.0.value(row) == own.1;
        self.0.iter().find(has).map(|own| own.2)
    }
}

/// The axes by which series that differ in these may be named. A tracer and our loop beside it differ in several.
pub fn with_names_of_tracers(axes: &[Column]) -> Vec<Column> {
    let of_tracers = [TRACER, LOOP, KERNEL, DEVICE];
    let has_tracers = axes.iter().any(|axis| of_tracers.contains(axis));
    let more = of_tracers
        .into_iter()
        .filter(|axis| has_tracers && !axes.contains(axis));
    chain(axes.iter().copied(), more).collect()
}
