//! A `[[chart]]` table with its names looked up.

use std::mem::discriminant;

use itertools::Itertools;

use super::figure::Figure;
use super::selection::Selection;
use super::tailoring::Tailoring;
use super::theme::Palette;
use super::wanted::check_axis;
use super::{acne, bars, determinants, heat_map, points, stacks};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::words::vocabulary;
use crate::plan::chart::ChartSpec;
use crate::results::column::{Column, Content};
use crate::results::columns::{
    BIAS, FAULT_RATE, FRAME_TIME, HOST_TIME, LOSS, SELF_HIT_RATE, THROUGHPUT, TIME,
    TIME_WITH_BUILD, TIME_WITH_TREE, TRIANGLES, TRUE_HITS,
};

vocabulary! {
    /// The form of a chart.
    ChartKind as "chart kind" {
        /// A quantity against a numeric axis.
        Lines = "lines",
        /// A quantity as colour, over two axes.
        HeatMap = "heat-map",
        /// Lost hits, stacked by cause, against an axis.
        Causes = "causes",
        /// Wrong answers, stacked as faults and rounding, against an axis.
        Severity = "severity",
        /// A quantity for each value of an axis.
        Bars = "bars",
        /// How the determinants of true hits are distributed.
        Determinants = "determinants",
        /// One quantity against another, a point for each row.
        Scatter = "scatter",
        /// Acne and leaks against a numeric axis, with the safe window between them.
        Acne = "acne",
        /// Whether there is acne, there are leaks, or neither, over two axes.
        Window = "window",
    }
}

impl ChartKind {
    pub fn draw<'a>(self, selection: &Selection<'a>, palette: &Palette) -> Figure<'a> {
        match self {
            Self::Lines | Self::Scatter => points::draw(selection, palette),
            Self::HeatMap => heat_map::draw(selection, palette),
            Self::Causes | Self::Severity => stacks::draw(selection, palette),
            Self::Bars => bars::draw(selection, palette),
            Self::Determinants => determinants::draw(selection, palette),
            Self::Acne => acne::lines(selection, palette),
            Self::Window => acne::map(selection, palette),
        }
    }

    /// The words for what it tells apart by colours of its own.
    pub fn parts(self) -> Vec<&'static str> {
        match self {
            Self::Acne => acne::PARTS.into(),
            Self::Causes | Self::Severity => stacks::parts(self),
            _ => Vec::new(),
        }
    }

    pub fn shows_acne_and_leaks(self) -> bool {
        matches!(self, Self::Acne | Self::Window)
    }

    pub fn draws_intervals(self) -> bool {
        matches!(self, Self::Lines | Self::Scatter | Self::Bars | Self::Acne)
    }

    /// Whether its colours tell series apart.
    pub fn has_series(self) -> bool {
        self.has_y() || self == Self::Determinants
    }

    fn has_y(self) -> bool {
        matches!(self, Self::Lines | Self::Scatter | Self::Bars)
    }

    /// Whether it draws any measure that it is given, and none of its own.
    pub fn names_its_measure(self) -> bool {
        self.has_y() || self == Self::HeatMap
    }

    /// Whether `x` is a number, as opposed to an axis with a slot for each value.
    pub fn has_numeric_x(self) -> bool {
        matches!(self, Self::Lines | Self::Scatter | Self::Acne)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ChartRequest {
    pub name: String,
    /// With none, the title states what the rows show.
    pub title: Option<String>,
    pub kind: ChartKind,
    /// The columns that place a row in a panel: none, `x`, or a heat map's `x` and `y`.
    pub along: Vec<Column>,
    pub measure: Column,
    /// A second measure, drawn dashed.
    pub beside: Option<Column>,
    pub series: Vec<Column>,
    pub facets: Vec<Column>,
    pub sweeps: Vec<String>,
    pub log: Option<bool>,
    pub tailoring: Tailoring,
}

const RACED_TIMES: [Column; 4] = [TIME, FRAME_TIME, TIME_WITH_BUILD, TIME_WITH_TREE];
const LONGEST_NAME: usize = 100;
/// A range may leave room above 100%. One that ends higher than this was meant in percent.
const MOST_SHARE: f64 = 1.5;

impl ChartRequest {
    /// A chart of all rows.
    pub fn new(name: &str, kind: ChartKind, along: &[Column], measure: Column) -> Self {
        Self {
            name: name.into(),
            title: None,
            kind,
            along: along.into(),
            measure,
            beside: None,
            series: Vec::new(),
            facets: Vec::new(),
            sweeps: Vec::new(),
            log: None,
            tailoring: Tailoring::default(),
        }
    }

    /// What it plots, for a title where the rows give no finding.
    pub fn subject(&self) -> String {
        let measure = &self.measure;
        let bare = |column: &Column| match *column == THROUGHPUT {
            true => column.name,
            false => column.label.split(" (").next().unwrap_or_default(),
        };
        let axes = self.along.iter().map(bare).join(" and ");
        match self.kind {
            ChartKind::Lines | ChartKind::Scatter => format!("{} against {axes}", bare(measure)),
            ChartKind::HeatMap | ChartKind::Bars => format!("{} by {axes}", bare(measure)),
            ChartKind::Causes => format!("causes of lost hits by {axes}"),
            ChartKind::Severity => format!("faults and rounding by {axes}"),
            ChartKind::Determinants => "determinants of the true hits".into(),
            ChartKind::Acne => format!("acne and leaks against {axes}"),
            ChartKind::Window => format!("acne and leaks by {axes}"),
        }
    }

    /// Refuses a range that the chart has no axis for, or that would make bars lie.
    fn check_ranges(&self) -> Result<()> {
        for (side, key) in ["x_range", "y_range"].into_iter().enumerate() {
            let Some([low, high]) = self.tailoring.ranges[side] else {
                continue;
            };
            let column = self.along.get(side).unwrap_or(&self.measure);
            let has_bars = !self.kind.has_numeric_x() && self.along.len() == 1;
            let name = column.name;
            let fault = if matches!(column.content, Content::Name(_)) {
                format!("`{name}` is not a number; choose its values with `where`")
            } else if side == 1 && has_bars && low != 0.0 {
                "bars begin at 0, so their range must too".into()
            } else if column.trial().is_some() && high > MOST_SHARE {
                "a rate is a share of 1; write 0.5, or \"50%\" in quotes".into()
            } else {
                continue;
            };
            return Err(invalid!("`{key}`: {fault}"));
        }
        Ok(())
    }

    /// Whether its measure is a time that can be held against a frame's.
    pub fn shows_trace_time(&self) -> bool {
        self.measure == HOST_TIME || RACED_TIMES.contains(&self.measure)
    }

    /// Its columns in which tracers can be raced.
    pub fn raced_times(&self) -> Vec<Column> {
        let is_race = self.kind == ChartKind::Lines && self.along == [TRIANGLES];
        let times = [self.measure].into_iter().chain(self.beside);
        Vec::from_iter(times.filter(|time| is_race && RACED_TIMES.contains(time)))
    }

    /// The columns that place a row, and then its measure.
    pub fn columns(&self) -> impl Iterator<Item = Column> + Clone {
        self.along.iter().copied().chain([self.measure])
    }

    /// Whether rows without a bias are left out. A map gives them a slot of their own.
    pub fn needs_bias(&self) -> bool {
        self.along.contains(&BIAS) && self.kind != ChartKind::Window
    }

    pub fn read(spec: &ChartSpec) -> Result<Self> {
        Self::look_up(spec).map_err(|cause| match spec.name.as_str() {
            "" => invalid!("chart: {cause}"),
            name => invalid!("chart `{name}`: {cause}"),
        })
    }

    fn look_up(spec: &ChartSpec) -> Result<Self> {
        let fit_for_file = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        if spec.name.len() > LONGEST_NAME || !spec.name.chars().all(fit_for_file) {
            return Err(invalid!(
                "`name` names its files, so it takes up to {LONGEST_NAME} letters, digits, `-` or `_`"
            ));
        }
        let kind = match spec.kind.as_str() {
            "" => ChartKind::Lines,
            word => word.parse()?,
        };
        let columns = |names: &[String]| -> Result<Vec<Column>> {
            let given = names.iter().filter(|name| !name.is_empty());
            given.map(|name| Column::named(name)).collect()
        };
        let x = columns(std::slice::from_ref(&spec.x))?;
        let value = columns(std::slice::from_ref(&spec.value))?;
        let (along, measure, beside) = match (kind, &x[..], &columns(&spec.y)?[..], &value[..]) {
            (ChartKind::Lines | ChartKind::Bars | ChartKind::Scatter, &[x], &[y], []) => {
                (vec![x], y, None)
            }
            (ChartKind::Lines, &[x], &[y, second], []) => (vec![x], y, Some(second)),
            (ChartKind::HeatMap, &[x], &[y], &[] | &[_]) if x != y => {
                (vec![x, y], value.first().copied().unwrap_or(LOSS), None)
            }
            (ChartKind::Causes, &[x], [], []) => (vec![x], LOSS, None),
            (ChartKind::Severity, &[x], [], []) => (vec![x], FAULT_RATE, None),
            (ChartKind::Acne, &[x], [], []) => (vec![x], SELF_HIT_RATE, None),
            (ChartKind::Window, &[x], &[y], []) if x != y => (vec![x, y], SELF_HIT_RATE, None),
            (ChartKind::Determinants, [], [], []) => (vec![], TRUE_HITS, None),
            _ => return Err(invalid!("the kind `{kind}` takes {}", columns_taken(kind))),
        };
        let series = columns(&spec.series)?;
        let facets = columns(&spec.facets)?;

        let numeric_x = along.iter().filter(|_| kind.has_numeric_x());
        let mut numeric = numeric_x.chain([&measure]).chain(&beside);
        if let Some(column) = numeric.find(|column| matches!(column.content, Content::Name(_))) {
            let name = column.name;
            return Err(invalid!(
                "`{name}` is not a number; use it as a series, or as the `x` of bars"
            ));
        }
        if beside
            .is_some_and(|second| discriminant(&second.content) != discriminant(&measure.content))
        {
            return Err(invalid!(
                "the two `y` columns share an axis, so they need the same unit"
            ));
        }
        let slotted = along.iter().filter(|_| !kind.has_numeric_x());
        slotted
            .chain(&series)
            .chain(&facets)
            .try_for_each(check_axis)?;

        let mut columns = [&measure].into_iter().chain(&along).map(|one| one.name);
        let name = match spec.name.as_str() {
            "" => &columns.join("-by-").replace('_', "-"),
            name => name,
        };
        let request = Self {
            title: Some(spec.title.clone()).filter(|title| !title.is_empty()),
            beside,
            series,
            facets,
            sweeps: spec.sweep.clone(),
            log: spec.log,
            tailoring: Tailoring::read(spec)?,
            ..Self::new(name, kind, &along, measure)
        };
        request.check_ranges().map(|()| request)
    }
}

fn columns_taken(kind: ChartKind) -> &'static str {
    match kind {
        ChartKind::Lines => "an `x` and one or two `y` columns, and no `value`",
        ChartKind::Bars | ChartKind::Scatter => "an `x` and one `y` column, and no `value`",
        ChartKind::HeatMap => "different axes as `x` and `y`, and optionally a `value`",
        ChartKind::Window => "different axes as `x` and `y`, and no `value`",
        ChartKind::Causes | ChartKind::Severity | ChartKind::Acne => {
            "an `x`, and no `y` or `value`"
        }
        ChartKind::Determinants => "no `x`, `y` or `value`",
    }
}
