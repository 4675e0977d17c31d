//! Which biases and spawn methods keep both acne and leaks away.

use super::conditions::{Conditions, at, value};
use super::phrases::share;
use super::{Draft, MeasuredRows, spawn_methods};
use crate::base::numbers::Notation::Typed;
use crate::plan::outline::Topic;
use crate::present::onset::highest;
use crate::present::window::{LIMIT, SpawnOutcome, window};
use crate::results::columns::{BIAS, LEAK_RATE, OFFSET, SCALE, SELF_HIT_RATE, SPAWN, SWEEP};
use crate::results::grouping::{axes_except, group};
use crate::results::row::Row;

pub const ACNE_AND_LEAK: &str = "Acne is a ray that hits the surface it leaves. A leak is a ray that \
    starts beyond something that should block it.";

/// `acne on 50% of 65,536 rays, and no leaks`. `None` for rays that leave no surface.
pub fn acne_and_leaks(row: &Row) -> Option<String> {
    let [acne, leaks] = [SELF_HIT_RATE.share(row)?, LEAK_RATE.share(row)?];
    let [acne_in_full, leaks_in_full] = [acne, leaks].map(|share| share.describe("ray", Typed));
    let found = match (acne.events, leaks.events) {
        (0, 0) => format!("neither acne nor leaks: {acne_in_full}"),
        (0, _) => format!("no acne, and leaks on {leaks_in_full}"),
        (_, 0) => format!("acne on {acne_in_full}, and no leaks"),
        _ => format!(
            "acne on {acne_in_full}, and leaks on {}",
            Typed.percent(leaks.rate())
        ),
    };
    Some(match SpawnOutcome::of(row)? {
        SpawnOutcome::Blind => format!(
            "{found}, but the tracer loses the true hit of {} of the rays, which can hide acne",
            Typed.percent(row.blind_share())
        ),
        _ => found,
    })
}

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let all = measured.such_that(|row| row.leaks.is_some());
    let curves = group(&all, &[axes_except(&[BIAS]), vec![SWEEP]].concat());
    let mut curve = curves
        .into_iter()
        .min_by_key(|curve| std::cmp::Reverse(curve.len()))?;
    curve.sort_by_key(|row| BIAS.value(row));
    let has_biases = curve.len() > 1;
    let rows = if has_biases { &curve } else { &all };
    let [acne, leaks] = [SELF_HIT_RATE, LEAK_RATE]
        .map(|flaw| highest(rows, flaw).filter(|row| flaw.number(row) > Some(LIMIT)));

    let is_safe = |row: &&Row| SpawnOutcome::of(row) == Some(SpawnOutcome::Safe);
    let claim = match (acne, leaks) {
        (Some(acne), Some(leaks)) if has_biases && acne.bias < leaks.bias => {
            "A small bias gives acne, and a large one lets light through."
        }
        (Some(_), Some(_)) => "Surfaces shadow themselves, and light leaks through.",
        (Some(_), None) => "Surfaces shadow themselves.",
        (None, Some(_)) => "Light leaks through.",
        (None, None) if all.iter().all(is_safe) => "Rays leave their surface safely.",
        (None, None) => "Acne and leaks cannot be ruled out everywhere.",
    };
    let said = if has_biases {
        vec![BIAS]
    } else {
        vec![SPAWN, BIAS]
    };
    let mut draft = Draft::new(
        Topic::Acne,
        claim,
        Conditions::of(acne.or(leaks).unwrap_or(rows[0]), &said),
    );
    let with = |row: &Row| {
        let method = said
            .iter()
            .filter(|axis| **axis == SPAWN || row.bias.is_some());
        let method = Vec::from_iter(method.map(|&axis| at(axis, row))).join(" and ");
        format!("With {method}{}", draft.conditions.aside(row, &said))
    };
    let mut sentences = Vec::from_iter(acne.map(|row| {
        format!(
            "{}, {} of the rays have acne: rounding starts them under the surface that they leave, so they hit it.",
            with(row),
            share(SELF_HIT_RATE, row)
        )
    }));
    sentences.extend(leaks.map(|row| {
        format!(
            "{}, {} of the rays leak: they start beyond something that should block them.",
            with(row),
            share(LEAK_RATE, row)
        )
    }));
    if sentences.is_empty() {
        sentences.push(ACNE_AND_LEAK.into());
    }
    let limit = Typed.percent(LIMIT);
    let safe_biases = window(&curve)
        .filter(|_| has_biases)
        .map(|ends| ends.map(|place| value(BIAS, curve[place])));
    let methods = group(&all, &[SPAWN, BIAS]);
    let safe_method = methods
        .iter()
        .find(|rows| rows.iter().all(is_safe))
        .map(|rows| rows[0]);
    sentences.push(match (&safe_biases, safe_method) {
        (Some([least, most]), _) if least == most => format!("A bias of {least} is safe: it keeps both acne and leaks under {limit}."),
        (Some([least, most]), _) => format!("Biases from {least} to {most} are safe: they keep both acne and leaks under {limit}."),
        (None, Some(row)) => format!("{}, it is safe: both acne and leaks stay under {limit}.", with(row)),
        (None, None) => format!("To keep both acne and leaks under {limit}, which is called safe, try other biases, or `--spawn bound`."),
    });

    let settings = group(
        &all,
        &[axes_except(&[BIAS, SCALE, OFFSET]), vec![SWEEP]].concat(),
    );
    let is_told = |rows: &&Vec<&Row>| {
        safe_biases.is_some()
            && rows
                .iter()
                .all(|row| curve.iter().any(|told| told.row == row.row))
    };
    let untold = settings.iter().filter(|rows| !is_told(rows));
    draft.more = untold
        .filter_map(|rows| spawn_methods::line(rows, &draft.conditions))
        .collect();
    draft.sentences = sentences;
    Some(draft)
}
