//! Titles for charts of acne and leaks.

use super::{at, named, preposition, stretch};
use crate::present::charts::selection::Selection;
use crate::present::window::window;
use crate::results::column::Value;
use crate::results::columns::{BIAS, SPAWN};
use crate::results::grouping::group;
use crate::results::row::Row;

/// Where the safe stretches lie, along the bias if the chart has it.
pub fn windows(selection: &Selection) -> Option<String> {
    let along = &selection.request.along;
    let axis = if along.contains(&BIAS) {
        BIAS
    } else {
        *along.iter().find(|axis| **axis != SPAWN)?
    };
    let others = Vec::from_iter(
        along
            .iter()
            .chain(&selection.facets)
            .copied()
            .filter(|other| *other != axis),
    );
    let mut rows = selection.rows.clone();
    rows.retain(|row| axis.number(row).is_some());
    rows.sort_by_key(|row| {
        (
            others
                .first()
                .and_then(|other| other.number(row))
                .map(Value::Number),
            axis.value(row),
        )
    });
    let curves = group(&rows, &others);
    let open = Vec::from_iter(
        curves
            .iter()
            .filter_map(|curve| Some((curve, window(curve)?))),
    );
    let told = |(curve, ends): &(&Vec<&Row>, [usize; 2])| {
        let [first, last] = ends.map(|place| curve[place]);
        let whose = match named(selection, first, &others) {
            name if name.is_empty() => name,
            name => format!(" {} {name}", preposition(&others)),
        };
        format!("{}{whose}", stretch(axis, [first, last]))
    };
    let Some(first) = open.first() else {
        return Some(format!(
            "no {} here surely avoids both acne and leaks",
            axis.label
        ));
    };
    let is_ordered = others.len() == 1 && others[0].number(rows[0]).is_some();
    if !is_ordered {
        let longest = open
            .iter()
            .rev()
            .max_by_key(|(_, [first, last])| last - first)?;
        let is_longest = |other: &&(&Vec<&Row>, [usize; 2])| {
            other.1[1] - other.1[0] == longest.1[1] - longest.1[0]
        };
        let lead = match open.iter().filter(is_longest).count() {
            1 if open.len() > 1 => "the widest safe stretch runs",
            _ => "acne and leaks are both rare",
        };
        return Some(format!("{lead} {}", told(longest)));
    }
    let last = open.last()?;
    let closed = curves
        .iter()
        .skip_while(|curve| curve[0].row != last.0[0].row)
        .nth(1);
    let is_closed_before = curves[0][0].row != first.0[0].row;
    Some(match closed {
        Some(_) if is_closed_before => format!(
            "only {} is any {} here surely safe",
            stretch(others[0], [first.0[0], last.0[0]]),
            axis.label
        ),
        Some(closed) => format!(
            "from {} on, no {} here is surely safe",
            at(others[0], closed[0]),
            axis.label
        ),
        None if open.len() == 1 => format!("acne and leaks are both rare only {}", told(first)),
        None => format!(
            "acne and leaks are both rare {}, and {}",
            told(first),
            told(last)
        ),
    })
}
