//! Groups and describes rows by their axes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;

use super::column::{Column, Content, Value};
use super::columns::{COLUMNS, DEVICE, SPHERE_TEST, TRACER, TRIANGLES};
use super::row::Row;
use crate::base::numbers::Notation;
use crate::plan::axes::Configuration;
use crate::plan::axis::{AxisDescription, Level};
use crate::tracer::interface::COURSE_EPSILON;

/// What a study varies, in the order in which axes are mentioned.
pub static AXES: LazyLock<Vec<Column>> = LazyLock::new(|| axes_where(|_| true));
/// The axes that choose how a ray is traced. The others decide what is true.
pub static TRACER_AXES: LazyLock<Vec<Column>> =
    LazyLock::new(|| axes_where(|axis| axis.level >= Level::Device));
/// Those of them that only our own tracer has.
pub static METHOD_AXES: LazyLock<Vec<Column>> =
    LazyLock::new(|| axes_where(|axis| axis.level == Level::Method));
/// The axes that decide which rays and triangles were drawn.
pub static SAMPLE_AXES: LazyLock<Vec<Column>> =
    LazyLock::new(|| axes_where(|axis| axis.changes_sample));

fn axes_where(is_wanted: fn(&AxisDescription) -> bool) -> Vec<Column> {
    let description = |column: &Column| column.axis.map(|axis| axis.description());
    let mut axes = COLUMNS.to_vec();
    axes.retain(|column| description(column).is_some_and(|axis| is_wanted(&axis)));
    axes.sort_by_key(|column| description(column).map(|axis| axis.mention));
    axes
}

pub fn axes_except(left_out: &[Column]) -> Vec<Column> {
    AXES.iter()
        .copied()
        .filter(|axis| !left_out.contains(axis))
        .collect()
}

/// The axes that are `first`, and then every other that `is_wanted`.
pub fn axes_led_by(first: &[Column], is_wanted: fn(&Column) -> bool) -> Vec<Column> {
    let others = axes_except(first).into_iter().filter(is_wanted);
    first.iter().copied().chain(others).collect()
}

/// Whether an axis is an amount that errors can grow with.
pub fn is_quantity(axis: &Column) -> bool {
    matches!(axis.content, Content::Real(_)) || *axis == TRIANGLES
}

/// The values that a row has in these columns.
pub fn key<'a>(row: &'a Row, columns: &[Column]) -> Vec<Value<'a>> {
    columns.iter().map(|column| column.value(row)).collect()
}

/// The rows that agree in all these columns, in the order in which they first appear.
pub fn group<'a>(rows: &[&'a Row], columns: &[Column]) -> Vec<Vec<&'a Row>> {
    let mut places = BTreeMap::new();
    let mut groups: Vec<Vec<&Row>> = Vec::new();
    for &row in rows {
        let place = *places.entry(key(row, columns)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(row);
    }
    groups
}

/// Those of `axes` that say something of a row. A user's tracer is named once, though it is also
/// the row's device.
pub fn telling<'a>(row: &'a Row, axes: &'a [Column]) -> impl Iterator<Item = &'a Column> {
    let is_repeat = |axis: &Column| *axis == TRACER && row.is_users() && axes.contains(&DEVICE);
    axes.iter()
        .filter(move |axis| axis.value(row) != Value::Missing && !is_repeat(axis))
}

/// A row's values on these axes, in words. Those that it lacks are left out.
pub fn describe(row: &Row, axes: &[Column]) -> String {
    let phrase =
        |axis: &Column| axis.phrase_in(row, &axis.write(axis.value(row), Notation::Typed, 4));
    telling(row, axes).map(phrase).join(", ")
}

/// Whether a row lacks an axis, or is at a default that goes without saying.
pub fn is_usual(column: Column, row: &Row) -> bool {
    static DEFAULT: LazyLock<Row> =
        LazyLock::new(|| Row::planned(&Configuration::default(), Level::Method));
    let goes_unsaid = column
        .axis
        .is_some_and(|axis| axis.description().default_goes_unsaid);
    let value = column.value(row);
    if column == SPHERE_TEST {
        return !row.has_own_sphere_test();
    }
    value == Value::Missing || (goes_unsaid && value == column.value(&DEFAULT))
}

/// Whether the device receives this epsilon as the course's.
pub fn is_course_epsilon(epsilon: f64) -> bool {
    epsilon as f32 == COURSE_EPSILON as f32
}

/// What is done to lists of rows again and again.
pub trait Rows<'a> {
    fn such_that(&self, test: impl Fn(&Row) -> bool) -> Vec<&'a Row>;
    fn in_order_of(&self, column: Column) -> Vec<&'a Row>;
    fn any(&self, test: impl Fn(&Row) -> bool) -> bool;
    fn count(&self, test: impl Fn(&Row) -> bool) -> u64;
}

impl<'a> Rows<'a> for [&'a Row] {
    fn such_that(&self, test: impl Fn(&Row) -> bool) -> Vec<&'a Row> {
        self.iter().copied().filter(|row| test(row)).collect()
    }

    fn in_order_of(&self, column: Column) -> Vec<&'a Row> {
        let rows = self.iter().copied();
        rows.sorted_by_key(|row| column.value(row)).collect()
    }

    fn any(&self, test: impl Fn(&Row) -> bool) -> bool {
        self.iter().any(|row| test(row))
    }

    fn count(&self, test: impl Fn(&Row) -> bool) -> u64 {
        self.such_that(test).len() as u64
    }
}

/// Whether two rows agree in all these columns.
pub fn agree(a: &Row, b: &Row, columns: &[Column]) -> bool {
    key(a, columns) == key(b, columns)
}

/// Those of `axes` in which the rows differ.
pub fn varying(axes: &[Column], rows: &[&Row]) -> Vec<Column> {
    let axes = axes.iter().copied();
    axes.filter(|axis| axis.varies(rows)).collect()
}

/// Whether an axis varies on its own. One that only follows another, as triangles follow the mesh, does not.
pub fn is_swept(rows: &[&Row], axis: Column) -> bool {
    let lines = group(rows, &axes_except(&[axis]));
    lines.iter().any(|line| axis.varies(line))
}
