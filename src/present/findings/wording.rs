//! A row's values as parts of a sentence. Findings are `Typed`, and titles are `Typeset`.

use crate::base::numbers::{Notation, round, round_towards};
use crate::present::names::plainly;
use crate::present::onset::{Onset, highest};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    COLLAPSED, ERROR_RATE, ESCAPE_RATE, FALSE_ACCEPTANCE_RATE, FAULT_RATE, LEAK_RATE, LOSS,
    LOST_OR_MISPLACED, ROUNDING_RATE, SELF_HIT_RATE, WRONG_DISTANCE_RATE, WRONG_PARITY_RATE,
};
use crate::results::row::Row;

const NEARLY_ALL: f64 = 0.99;

impl Notation {
    /// A row's value in a column: `0.01`, `6.14%`, `none` or `all`.
    pub fn value(self, column: Column, row: &Row) -> String {
        // A value from a range has endless digits, of which three will do. One that was typed keeps its own.
        let is_typed = |number: f64| (round(number, 7) - number).abs() <= 1e-12 * number.abs();
        match column.value(row) {
            Value::Number(0.0) if column.trial().is_some() => "none".into(),
            Value::Number(1.0) if column.trial().is_some() => "all".into(),
            typed @ Value::Number(number) if column.axis.is_some() && is_typed(number) => {
                column.write(typed, self, 7)
            }
            value => column.write(value, self, 3),
        }
    }

    /// The same to two digits, which is all that a reader keeps of it.
    pub fn roughly(self, column: Column, row: &Row) -> String {
        match column.number(row) {
            Some(rate) if column.trial().is_some() && 0.0 < rate && rate < 1.0 => {
                self.percent_to(2, rate)
            }
            Some(number) if column.trial().is_none() => {
                column.write(Value::Number(round(number, 2)), self, 2)
            }
            _ => self.value(column, row),
        }
    }

    /// A value with the name of its axis: `scale 0.01`.
    pub fn at(self, axis: Column, row: &Row) -> String {
        let plain = plainly(axis, axis.value(row)).map(String::from);
        plain.unwrap_or_else(|| axis.phrase_in(row, &self.value(axis, row)))
    }

    /// The ends of a stretch of rows, rounded inward, so that what holds for it holds between them.
    pub fn ends(self, axis: Column, rows: [&Row; 2]) -> [String; 2] {
        match rows.map(|row| axis.number(row)) {
            [Some(low), Some(high)] if low != high => [low, high].map(|end| {
                let inward = round_towards(end, low.midpoint(high));
                axis.write(Value::Number(inward), self, 7)
            }),
            _ => rows.map(|row| self.value(axis, row)),
        }
    }

    /// `from bias 1e-5 to 0.001`.
    pub fn stretch(self, axis: Column, rows: [&Row; 2]) -> String {
        match self.ends(axis, rows) {
            [low, high] if low == high => format!("at {}", axis.phrase_in(rows[0], &low)),
            ends => format!("from {}", axis.phrase_in(rows[1], &ends.join(" to "))),
        }
    }

    /// The place of a row that lies beyond the sound stretch, rounded away from that, to follow "by".
    pub fn by(self, onset: &Onset, row: &Row) -> String {
        let axis = onset.axis;
        // To move it by more than a third would misplace what the reader sees.
        let way = match axis.value(row) > axis.value(onset.sound[0]) {
            true => 1.0 / 3.0,
            false => -1.0 / 3.0,
        };
        let place = axis
            .number(row)
            .map(|place| round_towards(place, place + way * place.abs()));
        axis.write(place.map_or(Value::Missing, Value::Number), self, 7)
    }

    /// A rate as a clause: `6% of true hits are lost`.
    pub fn amount(self, measure: Column, row: &Row) -> String {
        let value = self.roughly(measure, row);
        match (predicate(measure, row), measure.number(row)) {
            (None, _) => format!("{}: {value}", measure.label),
            (Some(predicate), Some(0.0)) => format!("no {}", predicate.trim_start_matches("the ")),
            (Some(predicate), Some(1.0)) => format!("all {predicate}"),
            (Some(predicate), _) => format!("{value} of {predicate}"),
        }
    }

    /// What holds in the sound stretch: `under 1% of true hits are lost`.
    pub fn negligible(self, onset: &Onset) -> Option<String> {
        let predicate = predicate(onset.measure, onset.sound[0])?;
        Some(match onset.limit > 0.0 {
            true => format!("under {} of {predicate}", self.percent(onset.limit)),
            false => self.amount(onset.measure, onset.sound[0]),
        })
    }

    /// `under 1% of true hits are lost down to scale 0.01, and all by 0.001`, for the `side` below, which
    /// is 0, or that above. It says nothing of the gap between two rows, so a coarse sweep cannot make it false.
    pub fn onset(self, onset: &Onset, side: usize) -> Option<String> {
        let Onset { axis, measure, .. } = *onset;
        let ends = self.ends(axis, onset.ends());
        let reach = match ends[0] != ends[1] && onset.beyond[1 - side].is_empty() {
            true => {
                let end = axis.phrase_in(onset.ends()[side], &ends[side]);
                format!("{} to {end}", ["down", "up"][side])
            }
            false => self.stretch(axis, onset.ends()),
        };
        let is_total =
            |row: &&&Row| measure.trial().is_some() && measure.number(row) >= Some(NEARLY_ALL);
        let total = Vec::from_iter(onset.beyond[side].iter().rev().take_while(is_total));
        let [first, _] = onset.failures()[side]?;
        let is_steep = measure.trial().is_some() && measure.number(first) > Some(0.5);
        let outcome = match total.last() {
            // To name only a far end would hide that the rate jumps at once.
            Some(_) if is_steep && onset.beyond[side].len() > total.len() + 2 => {
                format!("most by {}", self.by(onset, first))
            }
            Some(nearest) => {
                let is_all = total.iter().all(|row| measure.number(row) == Some(1.0));
                let nearly = if is_all { "" } else { "nearly " };
                format!("{nearly}all by {}", self.by(onset, nearest))
            }
            None => {
                let worst = self.roughly(measure, highest(&onset.beyond[side], measure)?);
                format!("at worst {worst} {} that", ["below", "beyond"][side])
            }
        };
        Some(format!(
            "{} {reach}, and {outcome}",
            self.negligible(onset)?
        ))
    }
}

/// What a rate counts: `true hits are lost`.
pub fn predicate(measure: Column, row: &Row) -> Option<&'static str> {
    let escape = match row.true_hits == Some(row.ray_count) {
        true => "rays escape",
        false => "the rays that should hit escape",
    };
    let [too_few, too_many] = match row.has_counts() {
        true => [
            "the rays that hit count too few crossings",
            "rays count too many crossings",
        ],
        false => ["true hits are lost", "rays get a false hit"],
    };
    let predicates = [
        (LOSS, too_few),
        (WRONG_PARITY_RATE, "rays give the wrong side"),
        (LOST_OR_MISPLACED, "true hits are lost or misplaced"),
        (ESCAPE_RATE, escape),
        (FALSE_ACCEPTANCE_RATE, too_many),
        (WRONG_DISTANCE_RATE, "rays get a misplaced hit"),
        (FAULT_RATE, "rays get a fault"),
        (ROUNDING_RATE, "rays are wrong by rounding"),
        (ERROR_RATE, "rays get a wrong answer"),
        (SELF_HIT_RATE, "rays have acne"),
        (LEAK_RATE, "rays leak"),
        (COLLAPSED, "triangles collapse"),
    ];
    Some(predicates.iter().find(|known| known.0 == measure)?.1)
}
