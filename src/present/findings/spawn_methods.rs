//! Where one spawn method is safe, as its bias changes and the scene grows or moves.

use itertools::Itertools;

use super::acne::acne_and_leaks;
use super::chart::led_by;
use super::conditions::Conditions;
use crate::base::numbers::Notation::{self, Typed, Typeset};
use crate::present::charts::Selection;
use crate::present::names::{listed, test_of};
use crate::present::window::{LIMIT, SpawnOutcome, is_safe, window};
use crate::rays::spawn::Spawn;
use crate::results::column::{Column, Value};
use crate::results::columns::{BIAS, KERNEL, LEAK_RATE, OFFSET, SCALE, SELF_HIT_RATE, SPAWN};
use crate::results::grouping::{Rows, axes_except, group, is_quantity, is_usual, key, varying};
use crate::results::row::Row;

/// The rows of one method, which differ only along one axis and in those that are `moved`.
struct Method<'a> {
    rows: &'a [&'a Row],
    /// The axis along which safe stretches are sought, if the rows have one.
    along: Option<Column>,
    moved: Vec<Column>,
    /// The rows of each placement, in order along that axis.
    placements: Vec<Vec<&'a Row>>,
    notation: Notation,
}

/// `rows` differ only in bias, scale and offset.
pub fn line(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let first = *rows.first()?;
    let along = BIAS.varies(rows).then_some(BIAS);
    let mut method = Method::of(rows, along, varying(&[SCALE, OFFSET], rows), Typed);
    // A ULP grows with the size of the coordinates.
    let size = |row: &Row| Value::Number(row.scale + row.offset.abs());
    method.placements.sort_by_key(|curve| size(curve[0]));
    let goes_unsaid = |&axis: &Column| is_usual(axis, first) && is_usual(axis, conditions.row);
    let mut said = [&[KERNEL, SPAWN, BIAS][..], &method.moved].concat();
    said.extend([SCALE, OFFSET].into_iter().filter(goes_unsaid));
    let mut setting = conditions.aside(first, &said);
    if test_of(first) != test_of(conditions.row) {
        setting = format!(" under {}{setting}", test_of(first));
    }
    let sentences = [method.claim(&setting)?]
        .into_iter()
        .chain(method.end())
        .chain(method.examples());
    Some(sentences.map(|sentence| sentence + ".").join(" "))
}

/// On the method that is safe in the most rows of a chart.
pub fn title(chart: &Selection) -> Option<String> {
    let axes = chart.request.along.iter().copied().filter(is_quantity);
    let axes = Vec::from_iter(axes.sorted_by_key(|axis| *axis != BIAS));
    let (&along, moved) = axes.split_first()?;
    let rows = chart.rows.such_that(|row| along.number(row).is_some());
    if !rows.any(is_safe) {
        return Some(format!(
            "no {} here surely avoids both acne and leaks",
            along.label
        ));
    }
    let methods = group(&rows, &axes_except(&axes));
    let rows = methods
        .iter()
        .rev()
        .max_by_key(|rows| rows.count(is_safe))?;
    let method = Method::of(rows, Some(along), moved.into(), Typeset);
    let setting = chart.setting(rows[0], &[&axes[..], &[SPAWN, BIAS]].concat());
    // The end alone would pass over the other methods, or the placements that are unsafe before it.
    let is_the_whole_story = methods.len() == 1
        && method.open().tuple_windows().all(|(a, b)| a + 1 == b)
        && method.open().next() == Some(0);
    let end = method.end().filter(|_| is_the_whole_story);
    end.or_else(|| {
        let limit = Typeset.percent(LIMIT);
        let only = method.placements.iter().exactly_one().ok();
        let undecided = only.and_then(|curve| undecided(curve, along, Typeset));
        let safe = method.safe_stretches()?
            + &undecided.map_or(String::new(), |clause| format!(", and {clause}"));
        let way = match chart.varying().contains(&SPAWN) {
            true => format!(
                "{}{} keeps acne and leaks",
                way_of(chart, rows[0]),
                method.own_bias()
            ),
            false => "acne and leaks both stay".into(),
        };
        let setting = match chart.varying().contains(&BIAS) && !chart.varying().contains(&SPAWN) {
            true => method.own_bias() + &setting,
            false => setting,
        };
        Some(led_by(&setting, &format!("{way} under {limit} {safe}")))
    })
}

/// What a row's spawn method does, as the subject of a sentence.
fn way_of(chart: &Selection, row: &Row) -> String {
    let built_in = row.spawn.known().map(|spawn| match spawn {
        Spawn::None => "doing nothing",
        Spawn::TMin => "raising t-min",
        Spawn::Normal => "stepping along the normal",
        Spawn::Ulps => "stepping by ULPs",
        Spawn::Bound => "stepping by the error bound",
    });
    let own = chart.own_name(SPAWN, SPAWN.value(row));
    own.or(built_in).unwrap_or(row.spawn.as_str()).into()
}

/// The rows next to the safe stretch that may be safe too, which a reader would take for unsafe.
pub fn undecided(curve: &[&Row], along: Column, notation: Notation) -> Option<String> {
    let [first, last] = window(curve)?;
    let next = [first.checked_sub(1), Some(last + 1)].into_iter().flatten();
    let next = next.filter_map(|place| curve.get(place));
    let close = next.filter(|row| SpawnOutcome::of(row) == Some(SpawnOutcome::TooClose));
    match &Vec::from_iter(close.map(|row| notation.value(along, row)))[..] {
        [] => None,
        [only] => Some(format!("{only} is too close to call")),
        both => Some(format!("{} are too close to call", listed(both))),
    }
}

/// For rows of which none is safe. More rays might still clear one that is close to the limit.
fn surely(rows: &[&Row]) -> &'static str {
    let is_settled = |row: &Row| SpawnOutcome::of(row).is_some_and(SpawnOutcome::is_surely_unsafe);
    match rows.any(|row| !is_settled(row)) {
        true => " surely",
        false => "",
    }
}

impl<'a> Method<'a> {
    fn of(
        rows: &'a [&'a Row],
        along: Option<Column>,
        moved: Vec<Column>,
        notation: Notation,
    ) -> Self {
        let mut placements = group(&rows.in_order_of(along.unwrap_or(BIAS)), &moved);
        placements.sort_by_key(|curve| key(curve[0], &moved));
        Self {
            rows,
            along,
            moved,
            placements,
            notation,
        }
    }

    /// `offset 100`.
    fn place(&self, row: &Row) -> String {
        let mut values = self.moved.iter().map(|&axis| self.notation.at(axis, row));
        values.join(", ")
    }

    /// ` at offset 100`, if that tells the row from others.
    fn at(&self, row: &Row) -> String {
        match self.moved[..] {
            [] => String::new(),
            _ => format!(" at {}", self.place(row)),
        }
    }

    fn bias(&self, row: &Row) -> String {
        self.notation.value(BIAS, row)
    }

    /// The placements that have a safe bias, by their place.
    fn open(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.placements.iter().positions(|curve| curve.any(is_safe))
    }

    fn claim(&self, setting: &str) -> Option<String> {
        let surely = surely(self.rows);
        let first = self.rows[0];
        let has_biases = self.along == Some(BIAS);
        let in_order = self.placements.concat();
        let outcome = match (self.safe_stretches(), window(&in_order)) {
            (None, _) if has_biases => format!("is not{surely} safe with any of these biases"),
            (Some(stretches), _) => format!("is safe {stretches}"),
            _ if self.rows.len() == 1 => format!("gives {}", acne_and_leaks(first)?),
            (_, None) => format!("is not{surely} safe in any row"),
            (_, Some(ends)) => match ends.map(|end| self.place(in_order[end])) {
                [from, to] if from == to => format!("is safe at {from}"),
                [from, to] => format!("is safe from {from} to {to}"),
            },
        };
        Some(format!(
            "Spawn {}{}{setting} {outcome}",
            first.spawn,
            self.own_bias()
        ))
    }

    /// ` with a bias of 0.001`, if all its rows have that one.
    fn own_bias(&self) -> String {
        match self.rows[0].bias {
            Some(_) if self.along != Some(BIAS) => {
                format!(" with a bias of {}", self.bias(self.rows[0]))
            }
            _ => String::new(),
        }
    }

    /// Those of the first and the last placement that have one.
    fn safe_stretches(&self) -> Option<String> {
        let ends = [self.open().next()?, self.open().next_back()?]
            .into_iter()
            .dedup();
        let stretches: Option<Vec<_>> = ends
            .map(|place| self.safe_stretch(&self.placements[place]))
            .collect();
        Some(stretches?.join(", and "))
    }

    fn safe_stretch(&self, curve: &[&Row]) -> Option<String> {
        let ends = window(curve)?.map(|end| curve[end]);
        let stretch = match (self.along?, self.notation.ends(BIAS, ends)) {
            (axis, _) if axis != BIAS => self.notation.stretch(axis, ends),
            (_, [least, most]) if least == most => format!("with a bias of {least}"),
            (_, [least, most]) => format!("with biases from {least} to {most}"),
        };
        Some(stretch + &self.at(curve[0]))
    }

    /// The placement from which nothing is safe.
    fn end(&self) -> Option<String> {
        let closed = &self.placements[self.open().next_back()? + 1..];
        let first = closed.first()?[0];
        let values = match self.along? {
            axis if axis == BIAS => "biases".into(),
            axis => format!("values of {}", axis.label),
        };
        let sides = match closed
            .iter()
            .any(|other| other[0].offset * first.offset < 0.0)
        {
            true => ", on either side of the origin",
            false => "",
        };
        let surely = surely(&closed.concat());
        let place = self.at(first);
        Some(format!(
            "None of these {values} is{surely} safe{place} or beyond{sides}"
        ))
    }

    /// What happens where it is not safe.
    fn examples(&self) -> Vec<String> {
        let rows = self.placements.concat();
        if !BIAS.varies(&rows) {
            return self.unsafe_places(&rows);
        }
        let flawed = |row: &&&Row| {
            row.self_hits
                .unwrap_or(0)
                .saturating_add(row.leaks.unwrap_or(0))
        };
        if !rows.any(is_safe)
            && let Some(best) = rows.iter().min_by_key(flawed)
        {
            let name = self.bias(best) + &self.at(best);
            let flaws = acne_and_leaks(best).unwrap_or_default();
            return vec![format!("The best is {name}, which gives {flaws}")];
        }
        let ends = [
            (rows[0], SELF_HIT_RATE, "acne"),
            (rows[rows.len() - 1], LEAK_RATE, "leaks"),
        ];
        let example = |(row, column, flaw): (&Row, Column, &str)| {
            let rate = Typed.percent(column.number(row).filter(|&rate| rate > LIMIT)?);
            let bias = self.bias(row);
            (self.placements.len() == 1)
                .then(|| format!("A bias of {bias} gives {flaw} on {rate} of rays"))
        };
        ends.into_iter().filter_map(example).collect()
    }

    /// The nearest row on each side of the safe stretch. The rows have one bias or none.
    fn unsafe_places(&self, rows: &[&Row]) -> Vec<String> {
        let is_decided = |row: &&&Row| SpawnOutcome::of(row) != Some(SpawnOutcome::TooClose);
        let examples = match window(rows) {
            _ if rows.len() == 1 => [None, None],
            None => [rows.first(), rows.last()],
            Some([first, last]) => [
                rows[..first].iter().rfind(is_decided),
                rows[last + 1..].iter().find(is_decided),
            ],
        };
        let example = |row: &&Row| {
            Some(format!(
                "At {} it gives {}",
                self.place(row),
                acne_and_leaks(row)?
            ))
        };
        examples.into_iter().flatten().filter_map(example).collect()
    }
}
