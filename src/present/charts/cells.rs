//! The grid of a map, which has a cell for each pair of values on two axes.

use super::axis::ChartAxis;
use super::figure::{Figure, Panel};
use super::legend::LegendKey;
use super::selection::Selection;
use super::theme::{Palette, legible_on};
use crate::present::look::Colour;
use crate::present::marks::{Mark, Point};
use crate::results::grouping::Rows;
use crate::results::row::Row;

/// The gap around a cell, as a part of the panel.
const SEAM: f64 = 0.001;

/// Half the width and half the height of a cell.
pub fn half_size(axes: &[ChartAxis; 2]) -> Point {
    axes.each_ref()
        .map(|axis| 0.5 / axis.slot_count().unwrap_or(1) as f64)
}

/// `fill` gives a row's colour, and what stands at the middle of its cell.
pub fn map<'a>(
    selection: &Selection<'a>,
    axes: [ChartAxis<'a>; 2],
    mut legend: Vec<LegendKey>,
    palette: &Palette,
    fill: impl Fn(&Row, Point) -> Option<(Colour, Option<Mark>)>,
) -> Figure<'a> {
    let half = half_size(&axes).map(|half| half - SEAM);
    let is_struck = |row: &Row| selection.request.measure.trial().is_some() && row.has_collapsed();
    let cell = |row: &Row| {
        let [x, y] = axes
            .each_ref()
            .map(|axis| axis.place(axis.column.value(row)));
        let at = [x?, y?];
        let (colour, content) = fill(row, at)?;
        let corners = [-1.0, 1.0].map(|side| [at[0] + side * half[0], at[1] + side * half[1]]);
        let stroke = is_struck(row).then(|| Mark::line(corners, legible_on(colour), 1.0));
        Some([Some(Mark::area(corners, colour)), content, stroke])
    };
    let panels = Vec::from_iter(selection.panels().map(|(heading, rows)| {
        let marks = rows.into_iter().filter_map(cell).flatten().flatten();
        Panel::new(heading, marks.collect())
    }));
    if selection.rows.any(is_struck) {
        let stroke = Mark::line([[-9.0, 6.0], [9.0, -6.0]], palette.ink, 1.0);
        let sample = [LegendKey::swatch(palette.strip), stroke];
        legend.push(LegendKey::new(sample, "triangles collapsed"));
    }
    let [x, y] = axes;
    Figure {
        panels,
        legend,
        ..Figure::new(x, y)
    }
}
