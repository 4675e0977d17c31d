//! Where a value lies along a chart, and which values are labelled.

use itertools::{Itertools, chain};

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
    pub column: Column,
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
        let high = if high > 0.0 { high } else { 1.0 };
        Self::new(column, Spacing::Linear { low: 0.0, high })
    }

    pub fn log(column: Column, values: &[f64]) -> Self {
        let positive = values.iter().filter(|&&value| value > 0.0);
        let (mut low, mut high) = match positive.map(|value| value.log10()).minmax().into_option() {
            Some(ends) => ends,
            None if column.trial().is_some() => (-3.0, 0.0),
            None => (0.0, 1.0),
        };
        // A narrower axis might hold fewer than two ticks.
        let lack = (LEAST_DECADES - (high - low)).max(0.0);
        high += lack / 2.0;
        if column.trial().is_some() {
            high = high.min(0.0);
        }
        low = low.min(high - LEAST_DECADES);
        let has_zero = values.contains(&0.0);
        Self::new(
            column,
            Spacing::Log {
                low,
                high,
                has_zero,
            },
        )
    }

    /// For something measured: log if asked, or else if it is a share or spans a wide range.
    pub fn measure(column: Column, values: &[f64], log: Option<bool>) -> Self {
        let positive = values.iter().copied().filter(|&value| value > 0.0);
        let least = positive.fold(f64::MAX, f64::min);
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
        matches!(self.scale, Spacing::Slots(_)).then(|| self.values().len())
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
            let word = self.column.trial().map_or("0", |_| "none");
            let zero = (ZERO_STRIP / 2.0, word.to_owned());
            ticks.retain(|tick| (tick.0 - zero.0) * length >= 0.35 * (room(word) + room(&tick.1)));
            ticks.insert(0, zero);
        }
        ticks
    }

    /// Sets of ticks, from fine to coarse.
    fn choices(&self) -> Vec<Vec<Tick>> {
        match self.scale {
            Spacing::Slots(ref slots) => slot_ticks(slots),
            Spacing::Linear { low, high } => self.linear_ticks(low, high),
            Spacing::Log { low, high, .. } => self.log_ticks(low, high),
        }
    }

    fn linear_ticks(&self, low: f64, high: f64) -> Vec<Vec<Tick>> {
        let unit = power_of_ten((high - low).log10().floor() as i32 - 1);
        let is_count = matches!(self.column.content, Content::Count(_));
        let multiples =
            |step: f64| (0..=10).map(move |n| ((low / step).ceil() + f64::from(n)) * step);
        let steps = [2.0, 5.0, 10.0, 20.0, 50.0, 100.0].map(|units| units * unit);
        let fits = |&step: &f64| (high - low) / step <= 10.0 && (step >= 1.0 || !is_count);
        let steps = steps.into_iter().filter(fits);
        Vec::from_iter(steps.map(|step| self.labelled(multiples(step), false)))
    }

    fn log_ticks(&self, low: f64, high: f64) -> Vec<Vec<Tick>> {
        let decades = || low.floor() as i32..=high.ceil() as i32;
        let is_count = matches!(self.column.content, Content::Count(_));
        let powers = low < -3.5 || high > if is_count { 6.5 } else { 4.5 };
        let within = decades().flat_map(|n| [1.0, 2.0, 5.0].map(|m| m * power_of_ten(n)));
        let every = |step| decades().filter(move |n| n % step == 0).map(power_of_ten);
        let steps = [1, 2, 3, 5, 10, 20, 50, 100, 300];
        let mut choices = Vec::from_iter((high - low < 2.5).then(|| self.labelled(within, powers)));
        choices.extend(steps.map(|step| self.labelled(every(step), powers)));
        // A range that a user chose may be too narrow to hold a round number.
        if choices[0].len() < 2 {
            let ends = [low, high].into_iter().map(|log| 10_f64.powf(log));
            choices.insert(0, self.labelled(ends, powers));
        }
        choices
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

/// Each set has the whole power of ten that is nearest to 1, if there is one.
fn slot_ticks(slots: &[(Value, String)]) -> Vec<Vec<Tick>> {
    let whole_power = |place: usize| {
        let log = slots[place].0.number()?.log10();
        ((log - log.round()).abs() < 1e-6).then_some((log.round().abs() as u32, place))
    };
    let powers = Vec::from_iter((0..slots.len()).filter_map(whole_power));
    let round = powers.iter().min().map_or(0, |nearest| nearest.1);
    let decade = powers.get(1).map_or(1, |second| second.1 - powers[0].1);
    let tick = |place: usize| {
        (
            (place as f64 + 0.5) / slots.len() as f64,
            slots[place].1.clone(),
        )
    };
    let every = |step| Vec::from_iter((round % step..slots.len()).step_by(step).map(tick));
    let steps = [1, 2, 3, 4, 6, 8, 12, 24, 48].map(|decades| decades * decade);
    Vec::from_iter(chain!([1], steps, [slots.len().max(1)]).map(every))
}
