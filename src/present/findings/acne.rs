//! Which biases and spawn methods keep both acne and leaks away.

use itertools::Itertools;

use super::conditions::Conditions;
use super::{Draft, MeasuredRows, spawn_methods};
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::onset::{NOTICEABLE, highest};
use crate::present::window::{LIMIT, SpawnOutcome, is_safe, window};
use crate::results::columns::{BIAS, LEAK_RATE, OFFSET, SCALE, SELF_HIT_RATE, SPAWN, SWEEP};
use crate::results::grouping::{Rows, axes_except, group, telling};
use crate::results::row::Row;

pub const ACNE_AND_LEAK: &str = "Acne is a ray that hits the surface it leaves. A leak is a ray that \
    starts beyond something that should block it.";

const HAVE_ACNE: &str =
    "have acne: rounding starts them under the surface that they leave, so they hit it";
const LEAK: &str = "leak: they start beyond something that should block them";

/// `acne on 50% of 65,536 rays, and no leaks`. `None` for rays that leave no surface.
pub fn acne_and_leaks(row: &Row) -> Option<String> {
    let [acne, leaks] = [SELF_HIT_RATE.share(row)?, LEAK_RATE.share(row)?];
    let [acne_in_full, leaks_in_full] = [acne, leaks].map(|share| share.describe("ray", Typed));
    let leak_rate = Typed.percent(leaks.rate());
    let found = match (acne.events, leaks.events) {
        (0, 0) => format!("neither acne nor leaks: {acne_in_full}"),
        (0, _) => format!("no acne, and leaks on {leaks_in_full}"),
        (_, 0) => format!("acne on {acne_in_full}, and no leaks"),
        _ => format!("acne on {acne_in_full}, and leaks on {leak_rate}"),
    };
    Some(match blindness(row) {
        Some(blindness) => format!("{found}, but {blindness}"),
        None => found,
    })
}

/// Why a row's lack of acne means nothing, if that is so.
fn blindness(row: &Row) -> Option<String> {
    let [unseen, lost] = [row.unseen_share(), row.blind_share()];
    let cause = match unseen >= NOTICEABLE {
        true => format!(
            "epsilon rejects the very triangle that {} of the rays leave",
            Typed.percent(unseen)
        ),
        false => format!(
            "the tracer loses the true hit of {} of the rays",
            Typed.percent(lost)
        ),
    };
    (SpawnOutcome::of(row)? == SpawnOutcome::Blind).then(|| cause + ", which can hide acne")
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let all = measured.such_that(|row| row.leaks.is_some());
    let curves = group(&all, &[axes_except(&[BIAS]), vec![SWEEP]].concat());
    let longest = curves.iter().rev().max_by_key(|curve| curve.len())?;
    let curve = longest.in_order_of(BIAS);
    let has_biases = curve.len() > 1;
    let (rows, said) = match has_biases {
        true => (&curve, &[BIAS][..]),
        false => (&all, &[SPAWN, BIAS][..]),
    };
    let [acne, leaks] = [SELF_HIT_RATE, LEAK_RATE]
        .map(|flaw| highest(rows, flaw).filter(|row| flaw.number(row) > Some(LIMIT)));
    let are_safe = |rows: &[&Row]| rows.iter().all(|row| is_safe(row));
    let claim = match (acne, leaks) {
        (Some(acne), Some(leaks)) if has_biases && acne.bias < leaks.bias => {
            "A small bias gives acne, and a large one lets light through."
        }
        (Some(_), Some(_)) => "Surfaces shadow themselves, and light leaks through.",
        (Some(_), None) => "Surfaces shadow themselves.",
        (None, Some(_)) => "Light leaks through.",
        (None, None) if are_safe(&all) => "Rays leave their surface safely.",
        (None, None) => "Acne and leaks cannot be ruled out everywhere.",
    };
    let conditions = Conditions::of(acne.or(leaks).unwrap_or(rows[0]), said);
    let with = |row: &Row| {
        let method = telling(row, said)
            .map(|&axis| Typed.at(axis, row))
            .join(" and ");
        format!("With {method}{}", conditions.aside(row, said))
    };
    let mut sentences = Vec::new();
    let safe = window(&curve)
        .filter(|_| has_biases)
        .map(|ends| ends.map(|place| curve[place]));
    for (row, flaw, meaning) in [(acne, SELF_HIT_RATE, HAVE_ACNE), (leaks, LEAK_RATE, LEAK)] {
        let rays = row.map(|row| match safe {
            Some([least, _]) => {
                let size = if row.bias < least.bias {
                    "small"
                } else {
                    "large"
                };
                format!("With too {size} a bias, up to {}", Typed.roughly(flaw, row))
            }
            None => format!("{}, {}", with(row), Typed.value(flaw, row)),
        });
        sentences.extend(rays.map(|rays| format!("{rays} of the rays {meaning}.")));
    }
    if sentences.is_empty() {
        sentences.push(ACNE_AND_LEAK.into());
    }
    let blind = (all.iter()).find_map(|row| Some(format!("{}, {}.", with(row), blindness(row)?)));
    sentences.extend(blind);
    let limit = Typed.percent(LIMIT);
    let safe_biases = safe.map(|ends| Typed.ends(BIAS, ends));
    let methods = group(&all, &[SPAWN, BIAS]);
    let safe_method = methods.iter().find(|rows| are_safe(rows));
    sentences.push(match (&safe_biases, safe_method) {
        (Some([least, most]), _) if least == most => format!("A bias of {least} is safe: it keeps both acne and leaks under {limit}."),
        (Some([least, most]), _) => format!("Biases from {least} to {most} are safe: they keep both acne and leaks under {limit}."),
        (None, Some(rows)) => format!("{}, it is safe: both acne and leaks stay under {limit}.", with(rows[0])),
        (None, None) if !all.any(|row| row.unseen_share() < NOTICEABLE) => "Make epsilon smaller, or use the watertight kernel, before you choose a bias.".into(),
        (None, None) => format!("To keep both acne and leaks under {limit}, which is called safe, try other biases, or `--spawn bound`."),
    });
    let undecided = spawn_methods::undecided(&curve, BIAS, Typed).filter(|_| has_biases);
    sentences.extend(undecided.map(|clause| format!("With these rays, {clause}.")));
    let rest = [axes_except(&[BIAS, SCALE, OFFSET]), vec![SWEEP]].concat();
    let is_told = |row: &Row| safe_biases.is_some() && curve.any(|told| told.row == row.row);
    let more = group(&all, &rest)
        .iter()
        .filter(|rows| rows.any(|row| !is_told(row)))
        .filter_map(|rows| spawn_methods::line(rows, &conditions))
        .collect_vec();
    Some(Draft::new(Topic::Acne, claim, sentences, conditions).with_more(more))
}
