//! Where a value lies along a chart, and which values are labelled.

use crate::base::numbers;
use crate::base::numbers::Notation::Typeset;
use crate::results::column::{Column, Content, Value};

/// The part of a log axis that is set apart for zero.
pub const ZERO_STRIP: f64 = 0.1;
/// The part of an axis that keeps the outermost markers off its ends.
const PADDING: f64 = 0.035;
/// A quantity whose values span a larger ratio than this is put on a log axis.
const LINEAR_SPAN: f64 = 30.0;
const LEAST_DECADES: f64 = 0.8;

#[derive(Debug, Clone)]
enum Spacing<'a> {
    Linear {
        low: f64,
        high: f64,
    },
    /// The ends are log10 values, since plotters' own log axes drop small ticks and misplace zero.
    Log {
        low: f64,
        high: f64,
        has_zero: bool,
    },
    /// Evenly spaced values, with their labels.
    Slots(Vec<(Value<'a>, String)>),
}

#[derive(Debug, Clone)]
pub struct ChartAxis<'a> {
    pub label: String,
    column: Column,
    scale: Spacing<'a>,
}

/// A labelled position, from 0 to 1.
pub type Tick = (f64, String);

impl<'a> ChartAxis<'a> {
    fn new(column: Column, scale: Spacing<'a>) -> Self {
        Self {
            label: column.label.into(),
            column,
            scale,
        }
    }

    pub fn slots(column: Column, slots: Vec<(Value<'a>, String)>) -> Self {
        Self::new(column, Spacing::Slots(slots))
    }

    pub fn linear(column: Column, values: &[f64]) -> Self {
        let high = values.iter().copied().fold(0.0, f64::max);
        Self::new(
            column,
            Spacing::Linear {
                low: 0.0,
                high: if high > 0.0 { high } else { 1.0 },
            },
        )
    }

    pub fn log(column: Column, values: &[f64]) -> Self {
        let logs = || {
            values
                .iter()
                .filter(|&&value| value > 0.0)
                .map(|value| value.log10())
        };
        let if_empty = if column.trial().is_some() {
            [-3.0, 0.0]
        } else {
            [0.0, 1.0]
        };
        let mut low = logs().reduce(f64::min).unwrap_or(if_empty[0]);
        let mut high = logs().reduce(f64::max).unwrap_or(if_empty[1]);
        // A narrower axis might hold fewer than two ticks.
        let lack = (LEAST_DECADES - (high - low)).max(0.0);
        high += lack / 2.0;
        if column.trial().is_some() {
            high = high.min(0.0);
        }
        low = low.min(high - LEAST_DECADES);
        Self::new(
            column,
            Spacing::Log {
                low,
                high,
                has_zero: values.contains(&0.0),
            },
        )
    }

    /// For something measured: log if asked, or else if it is a share or spans a wide range.
    pub fn measure(column: Column, values: &[f64], log: Option<bool>) -> Self {
        let least = values
            .iter()
            .copied()
            .filter(|&value| value > 0.0)
            .fold(f64::MAX, f64::min);
        let wide = values.iter().any(|value| value / LINEAR_SPAN > least);
        match log.unwrap_or(wide || column.trial().is_some()) {
            true => Self::log(column, values),
            false => Self::linear(column, values),
        }
    }

    /// With these ends, if any are given. A log axis cannot begin at zero, so it then keeps its start.
    pub fn within(mut self, range: Option<[f64; 2]>) -> Self {
        match (&mut self.scale, range) {
            (Spacing::Linear { low, high }, Some(ends)) => [*low, *high] = ends,
            (Spacing::Log { low, high, .. }, Some([from, to])) if to > 0.0 => {
                *high = to.log10();
                *low = match from > 0.0 {
                    true => from.log10(),
                    false => low.min(*high - LEAST_DECADES),
                };
            }
            _ => {}
        }
        self
    }

    pub fn has_zero_strip(&self) -> bool {
        matches!(self.scale, Spacing::Log { has_zero: true, .. })
    }

    pub fn slot_count(&self) -> Option<usize> {
        if let Spacing::Slots(slots) = &self.scale {
            Some(slots.len())
        } else {
            None
        }
    }

    /// From 0 to 1, or `None` for a value that is not on the axis.
    pub fn place(&self, value: Value) -> Option<f64> {
        let [start, end] = self.span();
        let is_apart = self.has_zero_strip() && value == Value::Number(0.0);
        let is_on_axis = |place: &f64| is_apart || (start - 1e-6..=end + 1e-6).contains(place);
        self.place_beyond(value).filter(is_on_axis)
    }

    /// The same, but a number outside the range gets a place too.
    pub fn place_beyond(&self, value: Value) -> Option<f64> {
        let along = match self.scale {
            Spacing::Slots(ref slots) => {
                (slots.iter().position(|slot| slot.0 == value)? as f64 + 0.5) / slots.len() as f64
            }
            Spacing::Linear { low, high } => (value.number()? - low) / (high - low),
            Spacing::Log { has_zero: true, .. } if value.number()? == 0.0 => {
                return Some(ZERO_STRIP / 2.0);
            }
            Spacing::Log { low, high, .. } => (value.number()?.log10() - low) / (high - low),
        };
        let [start, end] = self.span();
        Some(start + along * (end - start)).filter(|place| place.is_finite())
    }

    /// The places of the two ends of the range.
    pub fn span(&self) -> [f64; 2] {
        match self.scale {
            Spacing::Slots(_) => [0.0, 1.0],
            Spacing::Linear { .. } => [0.0, 1.0 - PADDING],
            Spacing::Log { has_zero: true, .. } => [ZERO_STRIP + PADDING, 1.0 - PADDING],
            Spacing::Log { .. } => [PADDING, 1.0 - PADDING],
        }
    }

    /// The values of its slots, if it has slots.
    pub fn values(&self) -> Vec<Value<'a>> {
        match &self.scale {
            Spacing::Slots(slots) => slots.iter().map(|slot| slot.0).collect(),
            _ => Vec::new(),
        }
    }

    pub fn place_number(&self, number: f64) -> Option<f64> {
        self.place(Value::Number(number))
    }

    /// The finest ticks that do not collide on an axis `length` long, if a label needs `room`.
    pub fn ticks(&self, length: f64, room: impl Fn(&str) -> f64) -> Vec<Tick> {
        let apart = |a: &Tick, b: &Tick| (b.0 - a.0) * length >= (room(&a.1) + room(&b.1)) / 2.0;
        let mut ticks = (self.choices().into_iter())
            .find(|ticks| ticks.windows(2).all(|pair| apart(&pair[0], &pair[1])))
            .unwrap_or_default();
        if self.has_zero_strip() {
            let word = if self.column.trial().is_some() {
                "none"
            } else {
                "0"
            };
            let zero = (ZERO_STRIP / 2.0, word.to_owned());
            ticks.retain(|tick| (tick.0 - zero.0) * length >= 0.35 * (room(word) + room(&tick.1)));
            ticks.insert(0, zero);
        }
        ticks
    }

    /// Sets of ticks, from fine to coarse.
    fn choices(&self) -> Vec<Vec<Tick>> {
        match &self.scale {
            Spacing::Slots(slots) => {
                let tick = |(place, slot): (usize, &(Value, String))| {
                    ((place as f64 + 0.5) / slots.len() as f64, slot.1.clone())
                };
                // Each set has the whole power of ten that is nearest to 1, if there is one.
                let whole_power = |(place, slot): (usize, &(Value, String))| {
                    let log = slot.0.number()?.log10();
                    ((log - log.round()).abs() < 1e-6).then_some((log.round().abs() as u32, place))
                };
                let powers: Vec<_> = slots.iter().enumerate().filter_map(whole_power).collect();
                let round = powers.iter().min().map_or(0, |nearest| nearest.1);
                let decade = powers
                    .windows(2)
                    .next()
                    .map_or(1, |pair| pair[1].1 - pair[0].1);
                let every = |step: usize| {
                    slots
                        .iter()
                        .enumerate()
                        .skip(round % step)
                        .step_by(step)
                        .map(tick)
                        .collect()
                };
                let steps = [1, 2, 3, 4, 6, 8, 12, 24, 48].map(|decades| decades * decade);
                [1].into_iter()
                    .chain(steps)
                    .chain([slots.len().max(1)])
                    .map(every)
                    .collect()
            }
            Spacing::Linear { low, high } => {
                let unit = power_of_ten((high - low).log10().floor() as i32 - 1);
                let whole = matches!(self.column.content, Content::Count(_));
                [2.0, 5.0, 10.0, 20.0, 50.0, 100.0]
                    .into_iter()
                    .map(|multiple| multiple * unit)
                    .filter(|&step| (high - low) / step <= 10.0 && (step >= 1.0 || !whole))
                    .map(|step| {
                        self.labelled(
                            (0..=10).map(|n| ((low / step).ceil() + f64::from(n)) * step),
                            false,
                        )
                    })
                    .collect()
            }
            &Spacing::Log { low, high, .. } => {
                let decades = low.floor() as i32..=high.ceil() as i32;
                let is_count = matches!(self.column.content, Content::Count(_));
                let powers = low < -3.5 || high > if is_count { 6.5 } else { 4.5 };
                let within = decades
                    .clone()
                    .flat_map(|n| [1.0, 2.0, 5.0].map(|m| m * power_of_ten(n)));
                let fine = (high - low < 2.5).then(|| self.labelled(within, powers));
                let every = |step: i32| {
                    self.labelled(
                        decades.clone().filter(|n| n % step == 0).map(power_of_ten),
                        powers,
                    )
                };
                // A range that a user chose may be too narrow to hold a round number.
                let ends =
                    self.labelled([low, high].into_iter().map(|log| 10_f64.powf(log)), powers);
                let mut choices = Vec::from_iter(
                    fine.into_iter()
                        .chain([1, 2, 3, 5, 10, 20, 50, 100, 300].map(every)),
                );
                if choices[0].len() < 2 {
                    choices.insert(0, ends);
                }
                choices
            }
        }
    }

    fn labelled(&self, values: impl Iterator<Item = f64>, powers: bool) -> Vec<Tick> {
        let tick = |value: f64| {
            let label = match self.column.content {
                Content::Count(_) if value.fract() != 0.0 => return None,
                Content::OfTrueHits(_) | Content::OfRays(_) if value > 1.0 => return None,
                Content::Count(_) | Content::Real(_) | Content::Timed(_) if powers => {
                    Typeset.scientific(value, 3)
                }
                _ => self.column.write(Value::Number(value), Typeset, 3),
            };
            Some((self.place_number(value)?, label))
        };
        values
            .map(|value| numbers::round(value, 6))
            .filter_map(tick)
            .collect()
    }
}

fn power_of_ten(exponent: i32) -> f64 {
    10_f64.powi(exponent)
}
