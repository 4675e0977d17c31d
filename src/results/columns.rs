//! The columns that charts, findings and comparisons read by name: saved ones and derived ones.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::row::Row;
use crate::Result;
use crate::numbers::{self, Notation, Share};
use crate::words::{Loop, Status, look_up};

/// The threshold of the course's test.
pub const COURSE_EPSILON: f64 = 1e-7;

/// Whether the device receives this epsilon as the course's.
pub fn is_course_epsilon(epsilon: f64) -> bool {
    epsilon as f32 == COURSE_EPSILON as f32
}

/// One cell of a row.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Missing,
    Number(f64),
    Text(&'a str),
}

impl Value<'_> {
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Missing, Self::Missing) => Ordering::Equal,
            (Self::Missing, _) | (Self::Number(_), Self::Text(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}

/// What a column holds, and how it is got from a row.
#[derive(Debug, Clone, Copy)]
pub enum Content {
    Name(fn(&Row) -> &str),
    Count(fn(&Row) -> Option<u64>),
    Real(fn(&Row) -> Option<f64>),
    /// Rays of some kind, among the true hits.
    OfTrueHits(fn(&Row) -> Option<u64>),
    /// Rays of some kind, among all rays.
    OfRays(fn(&Row) -> Option<u64>),
    /// Milliseconds, or anything else that follows from the time of a trace.
    Timed(fn(&Row, f64) -> Option<f64>),
    /// Work per second.
    Speed(fn(&Row) -> Option<f64>),
}

#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub name: &'static str,
    /// For an axis or a legend, with the unit.
    pub label: &'static str,
    pub content: Content,
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

use Content::{Count, Name, OfRays, OfTrueHits, Real, Speed, Timed};

const fn column(name: &'static str, label: &'static str, content: Content) -> Column {
    Column {
        name,
        label,
        content,
    }
}

pub const DEVICE: Column = column("device", "device", Name(|row| &row.device));
pub const SCENE: Column = column("scene", "scene", Name(|row| &row.scene));
pub const RAYS: Column = column("rays", "rays", Name(|row| &row.rays));
pub const KERNEL: Column = column("kernel", "kernel", Name(|row| &row.kernel));
pub const LOOP: Column = column("loop", "loop", Name(|row| &row.schedule));
pub const ARITHMETIC: Column = column("arithmetic", "arithmetic", Name(|row| &row.arithmetic));
pub const QUERY: Column = column("query", "query", Name(|row| &row.query));
pub const CULL: Column = column("cull", "culling", Name(|row| &row.cull));
pub const EPSILON: Column = column("epsilon", "epsilon", Real(|row| row.epsilon));
pub const SCALE: Column = column("scale", "scale", Real(|row| Some(row.scale)));
pub const OFFSET: Column = column("offset", "offset", Real(|row| Some(row.offset)));
pub const DIRECTION_LENGTH: Column = column(
    "direction_length",
    "direction length",
    Real(|row| Some(row.direction_length)),
);
pub const TRIANGLES: Column = column("triangles", "triangles", Count(|row| Some(row.triangles)));
pub const RAY_COUNT: Column = column("ray_count", "ray count", Count(|row| Some(row.ray_count)));
pub const SEED: Column = column("seed", "seed", Count(|row| Some(row.seed)));
pub const SWEEP: Column = column("sweep", "sweep", Name(|row| &row.sweep));

/// What a study varies. An axis that can decide another, as a mesh does its triangles, is earlier.
#[rustfmt::skip]
pub const AXES: [Column; 15] = [
    DEVICE, SCENE, RAYS, KERNEL, LOOP, ARITHMETIC, QUERY, CULL,
    EPSILON, SCALE, OFFSET, DIRECTION_LENGTH, TRIANGLES, RAY_COUNT, SEED,
];

/// The axes that choose how a ray is traced. The others decide what is true.
pub const TRACER_AXES: [Column; 5] = [DEVICE, KERNEL, LOOP, ARITHMETIC, EPSILON];

pub const RELATIVE_EPSILON: Column = column(
    "epsilon_over_scale_squared",
    "epsilon / scale²",
    Real(|row| Some(row.epsilon.filter(|&epsilon| epsilon > 0.0)? / row.scale / row.scale)),
);
pub const LOSS: Column = column(
    "false_rejection_rate",
    "true hits lost",
    OfTrueHits(|row| row.false_rejections),
);
pub const PREDICTED_LOSS: Column = column(
    "predicted_rate",
    "true hits under the threshold",
    OfTrueHits(|row| row.predicted_determinant),
);
pub const ESCAPE_RATE: Column = column(
    "escape_rate",
    "escaped rays per true hit",
    OfTrueHits(|row| row.escaped),
);
pub const FALSE_ACCEPTANCE_RATE: Column = column(
    "false_acceptance_rate",
    "rays with a false hit",
    OfRays(|row| row.false_acceptances),
);
pub const WRONG_DISTANCE_RATE: Column = column(
    "wrong_distance_rate",
    "rays with a wrong distance",
    OfRays(|row| row.wrong_distance),
);
pub const ERROR_RATE: Column = column(
    "error_rate",
    "rays with a wrong answer",
    OfRays(Row::wrong_answers),
);
pub const TRUE_HITS: Column = column("true_hits", "true hits", Count(|row| row.true_hits));
pub const COLLAPSED: Column = column(
    "collapsed",
    "collapsed triangles",
    Count(|row| row.collapsed),
);
pub const TIME: Column = column("time_ms", "time to trace (ms)", Timed(|_, time| Some(time)));
pub const TIME_WITH_BUILD: Column = column(
    "time_with_build_ms",
    "time to build and trace (ms)",
    Timed(|row, time| Some(time + row.prepare_ms?)),
);
pub const THROUGHPUT: Column = column(
    "throughput",
    "tests per second",
    Speed(|row| row.tests_per_second.or(row.pairs_screened_per_second)),
);
pub const RAYS_PER_SECOND: Column = column(
    "rays_per_second",
    "rays per second",
    Speed(|row| row.rays_per_second),
);
pub const SLOTS: Column = column(
    "slots_per_test",
    "instruction slots per test",
    Timed(|row, time| Some(row.slots_per_test? * (time / row.time_ms?))),
);

#[rustfmt::skip]
const OTHERS: &[Column] = &[
    SWEEP, RELATIVE_EPSILON, LOSS, PREDICTED_LOSS, FALSE_ACCEPTANCE_RATE, WRONG_DISTANCE_RATE,
    TRUE_HITS, COLLAPSED, TIME, TIME_WITH_BUILD, THROUGHPUT, RAYS_PER_SECOND, SLOTS,
    ESCAPE_RATE, ERROR_RATE,
    column("pairs", "rays × primitives", Real(|row| Some(row.pairs()))),
    column("false_rejections", "false rejections", Count(|row| row.false_rejections)),
    column("false_acceptances", "false acceptances", Count(|row| row.false_acceptances)),
    column("escaped", "escaped rays", Count(|row| row.escaped)),
    column("wrong_distance", "rays with a wrong distance", Count(|row| row.wrong_distance)),
    column("neighbour", "rays that hit a neighbour", Count(|row| row.neighbour)),
    column("tests_per_second", "tests per second", Speed(|row| row.tests_per_second)),
    column("pairs_screened_per_second", "pairs screened per second", Speed(|row| row.pairs_screened_per_second)),
    column("host_ms", "time that the host waited (ms)", Real(|row| row.host_ms)),
    column("prepare_ms", "time to prepare (ms)", Real(|row| row.prepare_ms)),
    column("upload_ms", "time to upload rays (ms)", Real(|row| row.upload_ms)),
    column("readback_ms", "time to read hits back (ms)", Real(|row| row.readback_ms)),
    column("truth_ms", "time for the truth (ms)", Real(|row| row.truth_ms)),
    column("t_error_median_ulps", "median error in t (ULPs)", Real(|row| row.t_error_median_ulps)),
    column("t_error_p99_ulps", "99th percentile of error in t (ULPs)", Real(|row| row.t_error_p99_ulps)),
    column("t_error_max_ulps", "largest error in t (ULPs)", Real(|row| row.t_error_max_ulps)),
    column("barycentric_error_median", "median barycentric error", Real(|row| row.barycentric_error_median)),
    column("barycentric_error_p99", "99th percentile of barycentric error", Real(|row| row.barycentric_error_p99)),
    column("barycentric_error_max", "largest barycentric error", Real(|row| row.barycentric_error_max)),
];

impl Column {
    pub fn named(name: &str) -> Result<Self> {
        look_up(
            "column",
            name,
            AXES.iter()
                .chain(OTHERS)
                .map(|&column| (column.name, column)),
        )
    }

    /// Numbers that are not finite count as missing, and −0 as 0.
    pub fn value(self, row: &Row) -> Value<'_> {
        let number = match self.content {
            Name(read) if read(row).is_empty() => None,
            Name(read) => return Value::Text(read(row)),
            Count(read) => read(row).map(|count| count as f64),
            Real(read) | Speed(read) => read(row),
            OfTrueHits(_) | OfRays(_) => self.share(row).map(Share::rate),
            Timed(read) => row.time_ms.and_then(|time| read(row, time)),
        };
        number
            .filter(|n| n.is_finite())
            .map_or(Value::Missing, |n| Value::Number(n + 0.0))
    }

    pub fn number(self, row: &Row) -> Option<f64> {
        self.value(row).number()
    }

    pub fn share(self, row: &Row) -> Option<Share> {
        match self.content {
            OfTrueHits(read) => Share::new(read(row)?, row.true_hits?),
            OfRays(read) => Share::new(read(row)?, row.ray_count),
            _ => None,
        }
    }

    /// What a share is a share of.
    pub fn trial(self) -> Option<&'static str> {
        match self.content {
            OfTrueHits(_) => Some("true hit"),
            OfRays(_) => Some("ray"),
            _ => None,
        }
    }

    /// The 95% interval of a share, a time or a speed.
    pub fn interval(self, row: &Row) -> Option<[f64; 2]> {
        let ends = match self.content {
            Timed(read) => [read(row, row.time_low_ms?)?, read(row, row.time_high_ms?)?],
            Speed(read) => {
                let work = read(row)? * row.time_ms?;
                [work / row.time_high_ms?, work / row.time_low_ms?]
            }
            _ => self.share(row)?.interval(),
        };
        ends.iter().all(|end| end.is_finite()).then_some(ends)
    }

    /// A value of this column, with `digits` significant digits where it has a choice.
    pub fn write(self, value: Value, notation: Notation, digits: usize) -> String {
        match (value, self.content) {
            (Value::Missing, _) => "none".into(),
            (Value::Text(text), _) => text.into(),
            (Value::Number(n), Count(_)) => numbers::count(n as u64),
            (Value::Number(n), OfTrueHits(_) | OfRays(_)) => notation.percent(n),
            (Value::Number(n), Speed(_)) => notation.prefixed(n),
            (Value::Number(n), _) => notation.number(n, digits),
        }
    }

    /// A written value that says which axis it is of: `scale 0.01`, `1,280 triangles`.
    pub fn phrase(self, written: &str) -> String {
        match self.name {
            _ if written == "none" => format!("no {}", self.label),
            "device" | "scene" | "sweep" => written.into(),
            "triangles" if written == "1" => "1 triangle".into(),
            "ray_count" if written == "1" => "1 ray".into(),
            "ray_count" => format!("{written} rays"),
            "triangles" | "rays" | "kernel" | "loop" | "arithmetic" | "query" | "cull" => {
                format!("{written} {}", self.label)
            }
            _ => format!("{} {written}", self.label),
        }
    }

    /// Numbers in rising order, names in the order in which they first appear.
    pub fn distinct<'a>(self, rows: &[&'a Row]) -> Vec<Value<'a>> {
        let mut seen = BTreeSet::new();
        let in_order: Vec<_> = rows
            .iter()
            .map(|row| self.value(row))
            .filter(|&value| seen.insert(value))
            .collect();
        if matches!(self.content, Name(_)) {
            in_order
        } else {
            seen.into_iter().collect()
        }
    }

    pub fn varies(self, rows: &[&Row]) -> bool {
        rows.windows(2)
            .any(|pair| self.value(pair[0]) != self.value(pair[1]))
    }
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

pub fn axes_except(left_out: &[Column]) -> Vec<Column> {
    AXES.into_iter()
        .filter(|axis| !left_out.contains(axis))
        .collect()
}

/// A row's values on these axes, in words. Those that it lacks are left out.
pub fn describe(row: &Row, axes: &[Column]) -> String {
    let present = axes.iter().filter(|axis| axis.value(row) != Value::Missing);
    let phrases = present.map(|axis| axis.phrase(&axis.write(axis.value(row), Notation::Typed, 4)));
    phrases.collect::<Vec<_>>().join(", ")
}

/// Whether a row is on an axis's default, which goes without saying.
pub fn is_usual(axis: Column, row: &Row) -> bool {
    matches!(
        (axis.name, axis.value(row)),
        ("scale" | "direction_length", Value::Number(1.0))
            | ("offset" | "seed", Value::Number(0.0))
            | (
                "query" | "cull" | "arithmetic",
                Value::Text("closest" | "none" | "native")
            )
            | (_, Value::Missing)
    )
}

impl Row {
    pub(crate) fn is_measured(&self) -> bool {
        self.status == Status::Ok
    }

    /// Whether the row is of a user's tracer.
    pub(crate) fn is_external(&self) -> bool {
        self.kernel.is_empty()
    }

    pub(crate) fn runs_in(&self, schedule: Loop) -> bool {
        self.schedule == schedule.word()
    }

    pub(crate) fn has_collapsed(&self) -> bool {
        self.collapsed.is_some_and(|collapsed| collapsed > 0)
    }

    pub(crate) fn pairs(&self) -> f64 {
        self.ray_count as f64 * self.primitives as f64
    }

    fn wrong_answers(&self) -> Option<u64> {
        self.false_rejections?
            .checked_add(self.false_acceptances?)?
            .checked_add(self.wrong_distance?)
    }
}
