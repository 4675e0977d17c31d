//! The conditions of a finding, which are stated once. A line names only those that differ.

use itertools::Itertools;

use crate::base::numbers::Notation::Typed;
use crate::present::names::COURSE_KERNEL;
use crate::results::column::{Column, Value};
use crate::results::columns::{
    BOX_TEST, DEVICE, EPSILON, KERNEL, LOOP, RAY_COUNT, SPHERE_TEST, TRACER,
};
use crate::results::grouping::{AXES, Rows, is_usual};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

#[derive(Clone)]
pub struct Conditions<'a> {
    pub row: &'a Row,
    /// The axes that the finding's own sentences name.
    said: Vec<Column>,
}

impl<'a> Conditions<'a> {
    pub fn of(row: &'a Row, said: &[Column]) -> Self {
        let said = with_other_tests(said);
        Self { row, said }
    }

    /// A usual value is stated too, where one of the `rows` has another.
    pub fn in_full(&self, rows: &[&Row]) -> String {
        let has_rival = |axis: Column| {
            rows.any(|row| has_condition(axis, row) && axis.value(row) != axis.value(self.row))
        };
        let is_told = |axis| !goes_unsaid(axis, self.row) || (axis != LOOP && has_rival(axis));
        words(self.row, |axis| !self.said.contains(&axis) && is_told(axis))
    }

    /// Those that differ from the `usual` ones.
    pub fn apart_from(&self, usual: &Self) -> String {
        words(self.row, |axis| {
            !self.said.contains(&axis) && usual.differs(axis, self.row)
        })
    }

    /// ` (…)`: how a row differs from these conditions, apart from the axes that its line has `said`.
    /// A line that names a kernel is about its answers: only a screen can change those, and a share
    /// states its own number of rays.
    pub fn aside(&self, row: &Row, said: &[Column]) -> String {
        let said = with_other_tests(said);
        let is_moot =
            |axis| axis == RAY_COUNT || (axis == LOOP && !row.screens() && !self.row.screens());
        let is_new = |axis| !said.contains(&axis) && self.differs(axis, row);
        match words(row, |axis| {
            is_new(axis) && !(is_moot(axis) && said.contains(&KERNEL))
        }) {
            same if same.is_empty() => same,
            other => format!(" ({other})"),
        }
    }

    fn differs(&self, axis: Column, row: &Row) -> bool {
        let is_stated = !self.said.contains(&axis) && has_condition(axis, self.row);

        match is_stated {
            true => axis.value(row) != axis.value(self.row),
            false if axis == EPSILON => {
                !(row.has_course_epsilon() && self.row.has_course_epsilon())
            }
            false => !goes_unsaid(axis, row),
        }
    }
}

/// Whatever names a row's kernel names its other tests too.
fn with_other_tests(said: &[Column]) -> Vec<Column> {
    let others = said.contains(&KERNEL).then_some([BOX_TEST, SPHERE_TEST]);
    said.iter()
        .copied()
        .chain(others.into_iter().flatten())
        .collect()
}

/// A tracer is the subject of its sentence, and a user's tracer stands in for its device.
fn has_condition(axis: Column, row: &Row) -> bool {
    axis.value(row) != Value::Missing && axis != TRACER && !(axis == DEVICE && row.is_users())
}

fn goes_unsaid(axis: Column, row: &Row) -> bool {
    is_usual(axis, row)
        || (axis == LOOP && row.schedule == Loop::Tuned)
        || (axis == KERNEL && row.kernel == COURSE_KERNEL)
}

fn words(row: &Row, is_told: impl Fn(Column) -> bool) -> String {
    let axes = AXES
        .iter()
        .filter(|&&axis| has_condition(axis, row) && is_told(axis));
    axes.map(|&axis| Typed.at(axis, row)).join(", ")
}
