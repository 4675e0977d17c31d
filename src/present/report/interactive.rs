//! The two figures that a reader can move: barycentric weights, and scale against epsilon.

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use crate::base::numbers::Notation::{Typed, Typeset};
use crate::base::numbers::round;
use crate::present::findings::loss;
use crate::present::names::{opening, test_of};
use crate::results::column::{Column, Value};
use crate::results::columns::{EPSILON, KERNEL, LOST_OR_MISPLACED, SCALE};
use crate::results::grouping::{axes_except, describe, group, is_usual};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub fn weights() -> Markup {
    PreEscaped(include_str!("barycentric.html").into())
}

/// Sliders over the largest set of rows that differ only in scale and epsilon.
pub fn sliders(rows: &[Row]) -> Option<Markup> {
    let measured: Vec<&Row> = rows
        .iter()
        .filter(|row| row.is_measured() && row.epsilon.is_some())
        .collect();
    let others = axes_except(&[SCALE, EPSILON]);
    let grid = group(&measured, &others)
        .into_iter()
        .min_by_key(|grid| std::cmp::Reverse(grid.len()))?;
    let scales = SCALE.distinct(&grid);
    let epsilons = EPSILON.distinct(&grid);

    let slider = |column: Column, values: &[Value], start: f64| {
        let distance = |place: &usize| {
            values[*place]
                .number()
                .map_or(f64::MAX, |value| (value / start).ln().abs())
        };
        json!({
            "labels": values.iter().map(|&value| column.write(value, Typeset, 3)).collect::<Vec<_>>(),
            // A screen reader passes over raised digits.
            "spoken": values.iter().map(|&value| column.write(value, Typed, 3)).collect::<Vec<_>>(),
            "start": (0..values.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))),
        })
    };
    let cell = |row: &&Row| {
        let scale = scales.binary_search(&SCALE.value(row)).ok()?;
        let epsilon = epsilons.binary_search(&EPSILON.value(row)).ok()?;
        Some((
            format!("{scale},{epsilon}"),
            json!([
                LOST_OR_MISPLACED.number(row).map(|rate| round(rate, 4)),
                loss(row)
            ]),
        ))
    };
    let setting: Vec<Column> = others
        .into_iter()
        .filter(|&axis| !is_usual(axis, grid[0]) && axis != KERNEL)
        .collect();
    let data = json!({
        "scale": slider(SCALE, &scales, 1.0),
        "ticks": ticks(&scales),
        "epsilon": slider(EPSILON, &epsilons, COURSE_EPSILON),
        "cells": grid.iter().filter_map(cell).collect::<serde_json::Map<_, _>>(),
        "test": opening(test_of(grid[0])),
        "setting": describe(grid[0], &setting),
    });
    Some(html! {
        figure #sliders data-rows=(data) { (PreEscaped(include_str!("sliders.html"))) }
    })
}

/// The places of the scales that the axis names: powers of ten, or else the two ends.
fn ticks(scales: &[Value]) -> Vec<usize> {
    const MOST_TICKS: usize = 6;
    let is_power = |place: &usize| {
        let log = scales[*place].number().unwrap_or(f64::NAN).log10();
        (log - log.round()).abs() < 1e-6
    };
    let powers = Vec::from_iter((0..scales.len()).filter(is_power));
    match powers.len() {
        0 | 1 => vec![0, scales.len() - 1],
        count => powers
            .into_iter()
            .step_by(count.div_ceil(MOST_TICKS))
            .collect(),
    }
}
