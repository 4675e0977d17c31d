//! What a chart calls its series, slots and axes.

use itertools::Itertools;

use super::axis::ChartAxis;
use super::format::ValueFormat;
use super::labels::FloatingLabel;
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::Palette;
use crate::present::findings::title_of;
use crate::present::look::Look;
use crate::present::marks::Point;
use crate::present::names::{listed, plainly, tracer_of};
use crate::results::column::{Column, Value};
use crate::results::columns::{
    BOX_TEST, EPSILON, KERNEL, LOOP, OFFSET, PAIRS_SCREENED_PER_SECOND, RAYS, SCALE, SCENE, SLOTS,
    SPAWN, SPHERE_TEST, SWEEP, TESTS_PER_SECOND, THROUGHPUT, TRACER, TRIANGLES,
};
use crate::results::grouping::{Rows, is_course_epsilon, telling};
use crate::results::row::Row;

const THE_COURSES: &str = " (the course's)";

impl<'a> Selection<'a> {
    /// A user's own, or else what the rows show.
    pub fn title(&self) -> String {
        let own = self.request.title.clone();
        own.unwrap_or_else(|| title_of(self))
    }

    /// The name that the chart's table gives to a value.
    pub fn own_name(&self, axis: Column, value: Value) -> Option<&'a str> {
        self.styling.names.of_value(axis, value)
    }

    /// Whose time a row holds.
    pub fn tracer_name(&self, row: &Row) -> String {
        let axes: &[Column] = if row.is_exhaustive() {
            &[LOOP, TRACER]
        } else {
            &[TRACER]
        };
        let own = self.styling.names.of_row(row, axes);
        own.map_or_else(|| tracer_of(row), String::from)
    }

    /// A row's values on these axes, for use in a sentence.
    pub fn named(&self, row: &Row, axes: &[Column]) -> String {
        let with_article = |part: String| {
            let is_a_method = [KERNEL, LOOP, BOX_TEST, SPHERE_TEST]
                .iter()
                .any(|axis| part.ends_with(axis.label));
            let is_own = self.styling.names.of_row(row, axes) == Some(&part);
            match part {
                _ if is_own || part.starts_with("the ") || part.starts_with("no ") => part,
                _ if part.ends_with(THE_COURSES) => "the course's epsilon".into(),
                _ if is_a_method => format!("the {part}"),
                _ => part,
            }
        };
        listed(&Vec::from_iter(
            self.name_parts(row, axes).map(with_article),
        ))
    }

    /// ` with …`: what tells a row from the others, apart from the axes that have been `said`.
    pub fn setting(&self, row: &Row, said: &[Column]) -> String {
        let mut axes = self.varying();
        axes.retain(|axis| !said.contains(axis));
        linked(&axes, &self.named(row, &axes))
    }

    /// The label of a row's series, which may stand beside these `paths`.
    pub fn series_label(
        &self,
        row: &Row,
        paths: Vec<Vec<Point>>,
        palette: &Palette,
    ) -> FloatingLabel {
        let colour = match self.look(row, palette).colour {
            grey if grey == palette.subdued => palette.muted,
            own => own,
        };
        FloatingLabel::of_series(self.series_name(row), colour, paths, self.series_of(row))
    }

    /// A key for each series, if there are several.
    pub fn legend(
        &self,
        palette: &Palette,
        key: impl Fn(Look, String) -> LegendKey,
    ) -> Vec<LegendKey> {
        let leaders = self.leaders.iter().filter(|_| !self.series.is_empty());
        leaders
            .map(|row| key(self.look(row, palette), self.series_name(row)))
            .collect()
    }

    pub fn series_name(&self, row: &Row) -> String {
        self.name(row, &self.series) + self.unit_remark(row)
    }

    /// Whether an axis holds both tests and screened pairs.
    pub fn mixes_units(&self) -> bool {
        let request = self.request;
        let has = |column| request.columns().chain(request.beside).contains(&column);
        let is_mixed = self.rows.any(Row::screens) && self.rows.any(|row| !row.screens());
        let has_both = has(TESTS_PER_SECOND) && has(PAIRS_SCREENED_PER_SECOND);
        has_both || ((has(THROUGHPUT) || has(SLOTS)) && is_mixed)
    }

    /// What a row's line, point or bar must say on an axis that it shares with tests.
    pub fn unit_remark(&self, row: &Row) -> &'static str {
        match row.screens() && self.mixes_units() {
            true => " (pairs screened)",
            false => "",
        }
    }

    /// An axis with a slot for each value that the rows have.
    pub fn slots(&self, column: Column) -> Vec<(Value<'a>, String)> {
        // Beside the label "rays", a set's own word is plain enough, and fits.
        let plain = |value| plainly(column, value).filter(|_| column != RAYS);
        let label = |value| match self.own_name(column, value).or(plain(value)) {
            Some(name) => name.into(),
            None if value == Value::Missing && column == KERNEL => self.without_kernel(),
            None => self.write(column, value),
        };
        let place = |value: &Value| match value {
            Value::Missing => {
                let lacking = self.rows.iter().filter(|row| column.value(row) == *value);
                lacking
                    .filter_map(|row| self.styling.places.of_row(row, &[TRACER]))
                    .min()
            }
            _ => self.styling.places.of_value(column, *value),
        };
        let values = column.distinct(&self.rows).into_iter();
        let values = values.sorted_by_key(|value| place(value).unwrap_or(usize::MAX));
        values.map(|value| (value, label(value))).collect()
    }

    /// The same for a map, on whose upright axis names read from the top down.
    pub fn map_slots(&self, column: Column) -> Vec<(Value<'a>, String)> {
        let mut slots = self.slots(column);
        if self.request.along.get(1) == Some(&column)
            && slots.iter().all(|(value, _)| value.number().is_none())
        {
            slots.reverse();
        }
        slots
    }

    /// The tracers that have a test of their own, and so share one slot beside our kernels.
    fn without_kernel(&self) -> String {
        let others = self.rows.such_that(|row| !row.is_exhaustive());
        match TRACER.distinct(&others)[..] {
            [_] => self.tracer_name(others[0]),
            _ => "other tracers".into(),
        }
    }

    /// The axis of `x`, which is side 0, or of `y`, with the range that the chart gives it.
    pub fn on_side(&self, side: usize, axis: ChartAxis<'a>) -> ChartAxis<'a> {
        self.labelled(axis)
            .within(self.request.tailoring.ranges[side])
    }

    /// A column's label, which does not pass screened pairs off as tests.
    pub fn label_of(&self, column: Column) -> &'static str {
        let (alone, mixed) = match column {
            _ if [THROUGHPUT, TESTS_PER_SECOND, PAIRS_SCREENED_PER_SECOND].contains(&column) => (
                "pairs screened per second",
                "tests, or pairs screened, per second",
            ),
            _ if column == OFFSET => return "offset from the origin",
            _ if column == SCALE => return "scale of the scene",
            _ if column == SPAWN => return "spawn method",
            _ if column == TRIANGLES && self.has_only_spheres() => return "spheres",
            _ if column == SLOTS => (
                "instruction slots per pair screened",
                "instruction slots per test, or pair screened",
            ),
            _ => return column.label,
        };
        match self.rows.iter().all(|row| row.screens()) {
            _ if self.mixes_units() => mixed,
            true => alone,
            false => column.label,
        }
    }

    pub fn has_only_spheres(&self) -> bool {
        self.rows.iter().all(|row| row.has_only_spheres())
    }

    pub fn labelled(&self, mut axis: ChartAxis<'a>) -> ChartAxis<'a> {
        axis.label = self.label_of(axis.column).into();
        axis
    }

    pub fn write(&self, column: Column, value: Value) -> String {
        let format = self.formats.get(column.name);
        format.unwrap_or(&ValueFormat::USUAL).write(column, value)
    }

    /// A value that says which axis it is of.
    pub fn phrase(&self, column: Column, value: Value) -> String {
        match self.own_name(column, value).or(plainly(column, value)) {
            Some(name) => name.into(),
            _ if column == SWEEP => format!("the sweep “{}”", self.write(column, value)),
            _ => self.phrase_written(column, &self.write(column, value)) + remark(column, value),
        }
    }

    pub fn phrase_written(&self, column: Column, written: &str) -> String {
        match self.rows.first() {
            Some(row) if self.has_only_spheres() => column.phrase_in(row, written),
            _ => column.phrase(written),
        }
    }

    /// A row's values in these columns, as few as tell it from the others.
    pub fn name(&self, row: &Row, columns: &[Column]) -> String {
        self.name_parts(row, columns).join(", ")
    }

    fn name_parts(&self, row: &Row, columns: &[Column]) -> impl Iterator<Item = String> {
        let mut told = match columns {
            [only] => vec![*only],
            _ => telling(row, columns).copied().collect(),
        };
        // An epsilon that only one kernel has says no more than that kernel's name, and the reverse.
        let (with_epsilon, without_epsilon): (Vec<&Row>, Vec<&Row>) =
            self.rows.iter().partition(|row| row.epsilon.is_some());
        if told.contains(&KERNEL) && told.contains(&EPSILON) {
            if !EPSILON.varies(&with_epsilon) {
                told.retain(|column| *column != EPSILON);
            } else if !KERNEL.varies(&with_epsilon) {
                told.retain(|column| *column != KERNEL);
            }
        }
        if told.len() > 1 && row.is_exhaustive() {
            told.retain(|column| *column != TRACER);
        }
        let phrase = move |column: Column| match column.value(row) {
            _ if column == TRACER && row.is_exhaustive() => {
                match self.own_name(TRACER, TRACER.value(row)) {
                    Some(name) => name.into(),
                    None => self.phrase(LOOP, LOOP.value(row)),
                }
            }
            _ if column == TRACER => self.tracer_name(row),
            Value::Missing if !row.is_exhaustive() && [KERNEL, LOOP, EPSILON].contains(&column) => {
                self.tracer_name(row)
            }
            Value::Missing if column == EPSILON && !KERNEL.varies(&without_epsilon) => {
                self.phrase(KERNEL, KERNEL.value(row))
            }
            value => self.phrase(column, value),
        };
        told.into_iter().map(phrase)
    }
}

/// ` at scale 1` or ` with the exact kernel`, for a `name` that is made of values on these axes.
pub fn linked(axes: &[Column], name: &str) -> String {
    match axes {
        _ if name.is_empty() => String::new(),
        [only] if [SCALE, OFFSET].contains(only) => format!(" at {name}"),
        [only] if *only == SCENE => format!(" on {name}"),
        _ => format!(" with {name}"),
    }
}

/// What must be said wherever this value is named.
pub fn remark(column: Column, value: Value) -> &'static str {
    match value {
        Value::Number(epsilon) if column == EPSILON && is_course_epsilon(epsilon) => THE_COURSES,
        _ => "",
    }
}
