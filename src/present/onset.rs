//! Where along an axis a rate stops being negligible.

use super::names::has_fixed_threshold;
use crate::results::column::{Column, Value};
use crate::results::row::Row;

/// The rate that marks where a test stops working.
pub const NOTICEABLE: f64 = 0.01;

/// Rows that differ only in one axis, of which the longest stretch is surely under [`NOTICEABLE`].
pub struct Onset<'a> {
    pub axis: Column,
    measure: Column,
    /// In rising order.
    pub sound: Vec<&'a Row>,
    /// The rows below that stretch and those above it, each beginning with the nearest.
    pub beyond: [Vec<&'a Row>; 2],
}

impl<'a> Onset<'a> {
    /// `None` if no row is surely under the limit.
    pub fn of(curve: &[&'a Row], axis: Column, measure: Column) -> Option<Self> {
        let mut curve = Vec::from_iter(
            curve
                .iter()
                .copied()
                .filter(|row| measure.number(row).is_some()),
        );
        curve.sort_by_key(|row| axis.value(row));
        let is_sound = |row: &Row| {
            measure
                .interval(row)
                .is_some_and(|[_, high]| high < NOTICEABLE)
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
            sound: longest.to_vec(),
            beyond: [below, stretches[place + 1..].concat()],
        })
    }

    pub fn ends(&self) -> [&'a Row; 2] {
        [self.sound[0], self.sound[self.sound.len() - 1]]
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
                .find(|row| self.measure.number(row) >= Some(NOTICEABLE))?;
            Some([*first, highest(side, self.measure)?])
        })
    }
}

/// The first row with the highest value.
pub fn highest<'a>(rows: &[&'a Row], column: Column) -> Option<&'a Row> {
    let values = rows
        .iter()
        .filter_map(|&row| Some((column.number(row)?, row)));
    values
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, row)| row)
}

/// The first row with the highest rate. Among rows with none, the one with the weakest bound.
pub fn worst<'a>(rows: &[&'a Row], column: Column) -> Option<&'a Row> {
    let shares = rows
        .iter()
        .filter_map(|&row| Some((column.share(row)?, row)));
    shares
        .min_by(|(a, _), (b, _)| b.rate().total_cmp(&a.rate()).then(a.trials.cmp(&b.trials)))
        .map(|(_, row)| row)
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
