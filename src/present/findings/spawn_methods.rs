//! Where one spawn method is safe, as its bias changes and the scene grows or moves.

use super::acne::acne_and_leaks;
use super::conditions::Conditions;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::present::names::test_of;
use crate::present::window::{LIMIT, SpawnOutcome, window};
use crate::results::column::Column;
use crate::results::columns::{BIAS, KERNEL, LEAK_RATE, OFFSET, SCALE, SELF_HIT_RATE, SPAWN};
use crate::results::grouping::{describe, group, is_usual};
use crate::results::row::Row;

/// `rows` differ only in bias, scale and offset.
pub fn line(rows: &[&Row], conditions: &Conditions) -> Option<String> {
    let first = *rows.first()?;
    let moved = Vec::from_iter([SCALE, OFFSET].into_iter().filter(|axis| axis.varies(rows)));
    let mut placements = group(rows, &moved);
    // A ULP grows with the size of the coordinates.
    let size = |curve: &Vec<&Row>| curve[0].scale + curve[0].offset.abs();
    placements.sort_by(|a, b| size(a).total_cmp(&size(b)));
    for curve in &mut placements {
        curve.sort_by_key(|row| BIAS.value(row));
    }

    let mut said = [&[KERNEL, SPAWN, BIAS][..], &moved].concat();
    said.extend(
        [SCALE, OFFSET]
            .into_iter()
            .filter(|&axis| is_usual(axis, first) && is_usual(axis, conditions.row)),
    );
    let mut setting = conditions.aside(first, &said);
    if test_of(first) != test_of(conditions.row) {
        setting = format!(" under {}{setting}", test_of(first));
    }
    let spawn = &first.spawn;
    Some(match (BIAS.varies(rows), first.bias) {
        (true, _) => format!(
            "Spawn {spawn}{setting} {}",
            over_biases(&placements, &moved)?
        ),
        (false, bias) => {
            let bias = bias.map_or(String::new(), |bias| {
                format!(" with a bias of {}", short(bias))
            });
            let outcome = over_placements(&placements.concat(), &moved)?;
            format!("Spawn {spawn}{bias}{setting} {outcome}")
        }
    })
}

/// ` at offset 100`, if that tells the row from others.
fn at(row: &Row, moved: &[Column]) -> String {
    match moved {
        [] => String::new(),
        _ => format!(" at {}", describe(row, moved)),
    }
}

/// For rows of which none is safe. More rays might still clear one that is close to the limit.
fn not_safe(rows: &[&Row]) -> &'static str {
    let is_settled = |row: &&Row| SpawnOutcome::of(row).is_some_and(SpawnOutcome::is_surely_unsafe);
    if rows.iter().all(is_settled) {
        "not safe"
    } else {
        "not surely safe"
    }
}

fn safe_biases(curve: &[&Row], moved: &[Column]) -> Option<String> {
    let [least, most] = window(curve)?.map(|place| curve[place].bias.map(short));
    let place = at(curve[0], moved);
    Some(match least == most {
        true => format!("with a bias of {}{place}", least?),
        false => format!("with biases from {} to {}{place}", least?, most?),
    })
}

/// Each curve has the rows of one placement, in order of bias.
fn over_biases(placements: &[Vec<&Row>], moved: &[Column]) -> Option<String> {
    let is_open = |curve: &Vec<&Row>| window(curve).is_some();
    let Some(first) = placements.iter().position(is_open) else {
        let flawed = |row: &&Row| {
            row.self_hits
                .unwrap_or(0)
                .saturating_add(row.leaks.unwrap_or(0))
        };
        let best = placements.concat().into_iter().min_by_key(flawed)?;
        return Some(format!(
            "is {} with any of these biases. The best is {}{}, which gives {}.",
            not_safe(&placements.concat()),
            short(best.bias?),
            at(best, moved),
            acne_and_leaks(best)?
        ));
    };
    let last = placements.iter().rposition(is_open)?;
    let mut line = format!("is safe {}", safe_biases(&placements[first], moved)?);
    if last > first {
        line += &format!(", and {}", safe_biases(&placements[last], moved)?);
    }
    line += ".";
    if let Some(closed) = placements.get(last + 1) {
        let has_both_signs = placements[last + 1..]
            .iter()
            .any(|other| other[0].offset * closed[0].offset < 0.0);
        line += &format!(
            " None of these biases is safe{} or beyond{}.",
            at(closed[0], moved),
            if has_both_signs {
                ", on either side of the origin"
            } else {
                ""
            }
        );
    }
    if let [curve] = placements {
        let ends = [
            (curve.first()?, SELF_HIT_RATE, "acne"),
            (curve.last()?, LEAK_RATE, "leaks"),
        ];
        for (row, column, flaw) in ends {
            if let Some(rate) = column.number(row).filter(|&rate| rate > LIMIT) {
                let [bias, rate] = [short(row.bias?), Typed.percent(rate)];
                line += &format!(" A bias of {bias} gives {flaw} on {rate} of rays.");
            }
        }
    }
    Some(line)
}

/// The rows have one bias or none, and are in order of size.
fn over_placements(curve: &[&Row], moved: &[Column]) -> Option<String> {
    let at_place = |row: &Row| {
        Some(format!(
            " At {} it gives {}.",
            describe(row, moved),
            acne_and_leaks(row)?
        ))
    };
    let is_decided = |row: &&&Row| SpawnOutcome::of(row) != Some(SpawnOutcome::TooClose);
    let (claim, examples) = match (curve, window(curve)) {
        ([only], _) => return Some(format!("gives {}.", acne_and_leaks(only)?)),
        (_, None) => (
            format!("is {} in any row", not_safe(curve)),
            [curve.first(), curve.last()],
        ),
        (_, Some([first, last])) => {
            let [from, to] = [first, last].map(|place| describe(curve[place], moved));
            let claim = match first == last {
                true => format!("is safe at {from}"),
                false => format!("is safe from {from} to {to}"),
            };
            let before = curve[..first].iter().rfind(is_decided);
            (claim, [before, curve[last + 1..].iter().find(is_decided)])
        }
    };
    let examples = examples
        .into_iter()
        .flatten()
        .filter_map(|row| at_place(row));
    Some(format!("{claim}.{}", String::from_iter(examples)))
}
