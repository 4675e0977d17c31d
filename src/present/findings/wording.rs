//! A row's values as parts of a sentence. Findings are `Typed`, and titles are `Typeset`.

use crate::base::numbers::{Notation, round};
use crate::present::names::{COURSE_KERNEL, COURSE_TEST};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    ERROR_RATE, ESCAPE_RATE, FALSE_ACCEPTANCE_RATE, FAULT_RATE, KERNEL, LEAK_RATE, LOSS,
    LOST_OR_MISPLACED, ROUNDING_RATE, SELF_HIT_RATE, WRONG_DISTANCE_RATE, WRONG_PARITY_RATE,
};
use crate::results::row::Row;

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

    /// The same with the name of its axis: `scale 0.01`.
    pub fn at(self, axis: Column, row: &Row) -> String {
        match axis == KERNEL && row.kernel == COURSE_KERNEL {
            true => COURSE_TEST.into(),
            false => axis.phrase_in(row, &self.value(axis, row)),
        }
    }

    /// `from bias 1e-5 to 0.001`.
    pub fn stretch(self, axis: Column, [first, last]: [&Row; 2]) -> String {
        match first.row == last.row {
            true => format!("at {}", self.at(axis, first)),
            false => {
                let ends = [first, last].map(|row| self.value(axis, row));
                format!("from {}", axis.phrase_in(first, &ends.join(" to ")))
            }
        }
    }

    /// A rate as a clause: `6% of true hits are lost`.
    pub fn amount(self, measure: Column, row: &Row) -> String {
        let value = self.value(measure, row);
        match (predicate(measure, row), measure.number(row)) {
            (None, _) => format!("{}: {value}", measure.label),
            (Some(predicate), Some(0.0)) => format!("no {}", predicate.trim_start_matches("the ")),
            (Some(predicate), Some(1.0)) => format!("all {predicate}"),
            (Some(predicate), _) => format!("{value} of {predicate}"),
        }
    }

    /// Where along an axis a rate `first` matters, and where it is `highest` if that is clearly more.
    pub fn setting_in(self, measure: Column, axis: Column, [first, highest]: [&Row; 2]) -> String {
        let start = format!(
            "{} at {}",
            self.amount(measure, first),
            self.at(axis, first)
        );
        let clearly_more = measure.number(first).map(|rate| (1.25 * rate).min(1.0));
        if first.row == highest.row || measure.number(highest) < clearly_more {
            return start;
        }
        let most = self.value(measure, highest);
        format!("{start}, and {most} at {}", self.at(axis, highest))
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
    ];
    Some(predicates.iter().find(|known| known.0 == measure)?.1)
}
