//! The two figures that a reader can move: barycentric weights, and scale against epsilon.

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use crate::base::numbers::Notation::Typeset;
use crate::present::findings::loss;
use crate::results::column::{Column, Value};
use crate::results::columns::{EPSILON, LOST_OR_MISPLACED, SCALE};
use crate::results::grouping::{axes_except, describe, group, is_usual};
use crate::results::row::Row;
use crate::tracer::interface::COURSE_EPSILON;

pub fn figures(rows: &[Row]) -> Markup {
    html! {
        (PreEscaped(include_str!("barycentric.html")))
        (sliders(rows).unwrap_or_default())
    }
}

/// Sliders over the largest set of rows that differ only in scale and epsilon.
fn sliders(rows: &[Row]) -> Option<Markup> {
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
            "start": (0..values.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))),
        })
    };
    let cell = |row: &&Row| {
        let scale = scales.binary_search(&SCALE.value(row)).ok()?;
        let epsilon = epsilons.binary_search(&EPSILON.value(row)).ok()?;
        Some((
            format!("{scale},{epsilon}"),
            json!({ "rate": LOST_OR_MISPLACED.number(row), "words": loss(row) }),
        ))
    };
    let setting: Vec<Column> = others
        .into_iter()
        .filter(|&axis| !is_usual(axis, grid[0]))
        .collect();
    let data = json!({
        "scale": slider(SCALE, &scales, 1.0),
        "epsilon": slider(EPSILON, &epsilons, COURSE_EPSILON),
        "cells": grid.iter().filter_map(cell).collect::<serde_json::Map<_, _>>(),
        "setting": describe(grid[0], &setting),
    });
    Some(html! {
        figure #sliders data-rows=(data) { (PreEscaped(include_str!("sliders.html"))) }
    })
}
