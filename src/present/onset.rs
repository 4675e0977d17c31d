//! Where along an axis a rate stops being negligible.

use std::cmp::Reverse;

use itertools::Itertools;

use super::names::has_fixed_threshold;
use crate::results::column::{Column, Value};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// The rate that marks where a test stops working.
pub const NOTICEABLE: f64 = 0.01;

/// Rows that differ only in one axis, of which the longest stretch is surely under a limit.
pub struct Onset<'a> {
    pub axis: Column,
    pub measure: Column,
    /// Under a limit of 0, a sound row has no event at all.
    pub limit: f64,
    /// In rising order.
    pub sound: Vec<&'a Row>,
    /// The rows below that stretch and those above it, each beginning with the nearest.
    pub beyond: [Vec<&'a Row>; 2],
}

impl<'a> Onset<'a> {
    /// `None` if no row is surely under [`NOTICEABLE`].
    pub fn of(curve: &[&'a Row], axis: Column, measure: Column) -> Option<Self> {
        Self::under(NOTICEABLE, curve, axis, measure)
    }

    pub fn under(limit: f64, curve: &[&'a Row], axis: Column, measure: Column) -> Option<Self> {
        let curve = curve.such_that(|row| measure.number(row).is_some());
        let curve = curve.in_order_of(axis);
        let is_sound = |row: &Row| match limit > 0.0 {
            true => measure.is_surely_under(limit, row),
            false => measure.number(row) == Some(0.0),
        };
        let stretches = Vec::from_iter(curve.chunk_by(|a, b| is_sound(a) == is_sound(b)));
        let sound = stretches
            .iter()
            .enumerate()
            .filter(|(_, stretch)| is_sound(stretch[0]));
        let (place, longest) = sound.max_by_key(|(_, stretch)| stretch.len())?;
        let mut below = stretches[..place].concat();
        below.reverse();
        Some(Self {
            axis,
            measure,
            limit,
            sound: longest.to_vec(),
            beyond: [below, stretches[place + 1..].concat()],
        })
    }

    pub fn ends(&self) -> [&'a Row; 2] {
        [self.sound[0], self.sound[self.sound.len() - 1]]
    }

    pub fn fails(&self) -> bool {
        self.failures().iter().any(Option::is_some)
    }

    /// The rate at which it first fails, to choose between sweeps that fail at the same place.
    pub fn steepness(&self) -> Option<Value<'a>> {
        self.failures()
            .into_iter()
            .flatten()
            .map(|[first, _]| self.measure.value(first))
            .max()
    }

    /// On each side that has them, the nearest row over the limit and the nearest with the highest rate.
    pub fn failures(&self) -> [Option<[&'a Row; 2]>; 2] {
        self.beyond.each_ref().map(|side| {
            let first = side
                .iter()
                .find(|row| self.measure.number(row) >= Some(self.limit.max(f64::MIN_POSITIVE)))?;
            Some([*first, highest(side, self.measure)?])
        })
    }
}

/// The first row with the highest value.
pub fn highest<'a>(rows: &[&'a Row], column: Column) -> Option<&'a Row> {
    let known = rows
        .iter()
        .copied()
        .filter(|row| column.number(row).is_some());
    known.min_by_key(|row| Reverse(column.value(row)))
}

/// The first row with the highest rate. Among rows with none, the one with the weakest bound.
pub fn worst<'a>(rows: &[&'a Row], column: Column) -> Option<&'a Row> {
    let weakest_bound_first = rows
        .iter()
        .copied()
        .sorted_by_key(|row| column.share(row).map(|share| share.trials));
    highest(&weakest_bound_first.collect_vec(), column)
}

/// The highest rate, if it is too high to leave out beside a speed.
pub fn noticeable(rows: &[&Row], column: Column) -> Option<f64> {
    column
        .number(worst(rows, column)?)
        .filter(|&rate| rate >= NOTICEABLE)
}

/// Whether a fixed epsilon is why the row loses most of the hits that it loses.
pub fn loses_to_epsilon(row: &Row) -> bool {
    let is_most =
        |part: Option<u64>| part.is_some_and(|part| part > row.false_rejections.unwrap_or(0) / 2);
    has_fixed_threshold(row)
        && row.epsilon > Some(0.0)
        && is_most(row.rejected_determinant)
        && is_most(row.predicted_determinant)
}
